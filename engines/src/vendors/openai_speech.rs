//! `POST /audio/speech`, at any server that is compatible with OpenAI's.

use std::sync::Arc;

use earwitness_media_core::SampleRate;
use serde_json::json;

use super::service::BEARER;
use super::{Chunks, CloudVoice, Kind, Price, Service, post_for_samples};
use crate::cloud::Vendor;

pub(super) const KIND: Kind<dyn CloudVoice> = Kind {
    prefix: "openai-speech:",
    vendor: Vendor::OPENAI,
    price: Price::ThousandCharacters(0.03),
    new: |it| Arc::new(Speech(it)),
};

const MODEL: &str = "gpt-4o-mini-tts";

struct Speech(Service);

impl CloudVoice for Speech {
    fn service(&self) -> &Service {
        &self.0
    }

    fn rate(&self) -> SampleRate {
        SampleRate::HZ_24000
    }

    fn speak<'a>(&'a self, text: &'a str) -> Chunks<'a> {
        let model = self.0.model.as_deref().unwrap_or(MODEL);
        let body = json!({"model": model, "voice": self.0.item(), "input": text, "response_format": "pcm"});
        post_for_samples(self.0.post(&["audio", "speech"], &[], BEARER), &body)
    }
}
