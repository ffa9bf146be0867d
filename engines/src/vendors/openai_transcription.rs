//! `POST /audio/transcriptions`, at OpenAI or at any server that is compatible with it.

use std::sync::Arc;

use earwitness_media_core::Audio;
use futures_util::future::BoxFuture;
use reqwest::header::CONTENT_TYPE;
use serde::Deserialize;

use super::service::BEARER;
use super::{CloudRecogniser, Kind, Price, Service, wav};
use crate::Transcript;
use crate::cloud::{self, Vendor, VendorError};

pub(super) const KIND: Kind<dyn CloudRecogniser> = Kind {
    prefix: "openai:",
    vendor: Vendor::OPENAI,
    price: Price::Minute(0.01),
    new: |it| Arc::new(Transcriptions(it)),
};

const BOUNDARY: &str = "earwitness-5c0e7d1b94a3f6287e4bd09a";
/// The confidence in text that comes with no score. A number still needs the other recogniser.
const UNSCORED: f32 = 0.7;
/// Whisper makes up words for noise, and this is its own sign of that.
const NO_SPEECH: f32 = 0.6;

struct Transcriptions(Service);

#[derive(Deserialize)]
struct Answer {
    text: String,
    logprobs: Option<Vec<Score>>,
    segments: Option<Vec<Score>>,
}

#[derive(Deserialize)]
struct Score {
    #[serde(alias = "avg_logprob")]
    logprob: Option<f32>,
    no_speech_prob: Option<f32>,
}

impl Transcriptions {
    fn form(&self, audio: &Audio) -> Vec<u8> {
        let model = self.0.item();
        let language = if model.starts_with("gpt-transcribe") { "languages[]" } else { "language" };
        let mut fields = vec![("model", model), (language, self.0.language.code())];
        // Each family gives its scores in its own way, and refuses the other's.
        let is_whisper = model.to_ascii_lowercase().contains("whisper");
        fields.push(("response_format", if is_whisper { "verbose_json" } else { "json" }));
        fields.extend((model.starts_with("gpt-") && !model.contains("diarize")).then_some(("include[]", "logprobs")));

        let part = format!("--{BOUNDARY}\r\nContent-Disposition: form-data; name=");
        let mut head =
            fields.iter().map(|(name, value)| format!("{part}\"{name}\"\r\n\r\n{value}\r\n")).collect::<Vec<_>>();
        head.push(format!("{part}\"file\"; filename=\"speech.wav\"\r\nContent-Type: audio/wav\r\n\r\n"));
        [head.concat().into_bytes(), wav(audio), format!("\r\n--{BOUNDARY}--\r\n").into_bytes()].concat()
    }
}

impl CloudRecogniser for Transcriptions {
    fn service(&self) -> &Service {
        &self.0
    }

    fn transcribe<'a>(&'a self, audio: &'a Audio) -> BoxFuture<'a, Result<Transcript, VendorError>> {
        Box::pin(async move {
            let request = self.0.post(&["audio", "transcriptions"], &[], BEARER);
            let request = request.header(CONTENT_TYPE, format!("multipart/form-data; boundary={BOUNDARY}"));
            let body = cloud::body(cloud::send(request.body(self.form(audio))).await?).await?;
            Ok(serde_json::from_slice::<Answer>(&body)?.transcript())
        })
    }
}

impl Answer {
    fn transcript(self) -> Transcript {
        let (text, scores) = (self.text.trim(), self.logprobs.or(self.segments).unwrap_or_default());
        if text.is_empty() {
            return Transcript::default();
        }
        let logs: Vec<f32> = scores.iter().filter_map(|score| score.logprob).collect();
        let mean = if logs.is_empty() { UNSCORED } else { (logs.iter().sum::<f32>() / logs.len() as f32).exp() };
        let is_noise = scores.iter().any(|score| score.no_speech_prob > Some(NO_SPEECH));
        let heard = Transcript { text: text.to_owned(), confidence: mean.min(1.0) };
        if is_noise { heard.doubted() } else { heard }
    }
}
