//! ElevenLabs' streamed speech.

use std::sync::Arc;

use earwitness_media_core::SampleRate;
use serde_json::json;

use super::{Chunks, CloudVoice, Kind, Price, Service, post_for_samples};
use crate::cloud::Vendor;

pub(super) const KIND: Kind<dyn CloudVoice> = Kind {
    prefix: "elevenlabs:",
    vendor: Vendor {
        url: "https://api.elevenlabs.io",
        url_env: "EARWITNESS_ELEVENLABS_API_URL",
        key_env: "ELEVENLABS_API_KEY",
    },
    price: Price::ThousandCharacters(0.10),
    new: |it| Arc::new(ElevenLabs(it)),
};

const MODEL: &str = "eleven_flash_v2_5";

struct ElevenLabs(Service);

impl CloudVoice for ElevenLabs {
    fn service(&self) -> &Service {
        &self.0
    }

    fn rate(&self) -> SampleRate {
        SampleRate::HZ_8000
    }

    fn speak<'a>(&'a self, text: &'a str) -> Chunks<'a> {
        let model = self.0.model.as_deref().unwrap_or(MODEL);
        let mut body = json!({"text": text, "model_id": model});
        if model != "eleven_multilingual_v2" {
            body["language_code"] = self.0.language.code().into();
        }
        let path = ["v1", "text-to-speech", self.0.item(), "stream"];
        post_for_samples(self.0.post(&path, &[("output_format", "pcm_8000")], ("xi-api-key", "")), &body)
    }
}
