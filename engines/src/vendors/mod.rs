//! Recognisers and voices across a network. Each is one file here, and one line in a list below.
//!
//! A file holds only its vendor's protocol. Time limits, retries, falling back and the bill are the same for all.

mod deepgram_flux;
mod deepgram_nova;
mod elevenlabs;
pub(crate) mod openai_realtime;
mod openai_speech;
mod openai_transcription;
mod service;

use std::io::Cursor;
use std::sync::Arc;

use earwitness_media_core::{Audio, SampleRate, sample_to_i16};
use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use reqwest::RequestBuilder;
use reqwest::header::CONTENT_TYPE;

use crate::cloud::{self, Message, Socket, Vendor, VendorError};
use crate::{Choice, Language, ModelError, Transcript};
pub(crate) use service::{Price, Service};

pub(crate) const RECOGNISERS: &[Kind<dyn CloudRecogniser>] =
    &[deepgram_flux::KIND, deepgram_nova::KIND, openai_transcription::KIND];
pub(crate) const VOICES: &[Kind<dyn CloudVoice>] = &[elevenlabs::KIND, openai_realtime::KIND, openai_speech::KIND];

/// A kind of engine that the config can name.
pub(crate) struct Kind<T: ?Sized> {
    /// How its names start. The first kind in a list that fits is taken.
    prefix: &'static str,
    vendor: Vendor,
    /// What is counted unless the config gives a price. It errs high.
    price: Price,
    new: fn(Service) -> Arc<T>,
}

pub(crate) trait CloudRecogniser: Send + Sync {
    fn service(&self) -> &Service;

    /// Recognises one whole utterance.
    fn transcribe<'a>(&'a self, audio: &'a Audio) -> BoxFuture<'a, Result<Transcript, VendorError>>;

    /// Its protocol for following a call as it goes, if it has one.
    fn streaming(self: Arc<Self>) -> Option<Arc<dyn Streaming>> {
        None
    }
}

/// A socket that takes 16-bit audio in binary messages, and answers in text.
pub(crate) trait Streaming: CloudRecogniser {
    fn connect(&self, rate: SampleRate) -> BoxFuture<'_, Result<Socket, VendorError>>;

    /// The words in a message, if it is about words.
    fn read(&self, message: &str) -> Result<Option<Stretch>, VendorError>;

    /// What asks for the final words. `is_read` says whether a partial result already reaches past the speech.
    fn finalise(&self, is_read: bool) -> Option<Message>;

    /// What holds the socket open while there is no audio.
    fn keep_alive(&self) -> Message;
}

/// The words since the last final stretch. Times are seconds of the socket's own audio.
pub(crate) struct Stretch {
    pub words: Vec<Word>,
    pub end: f64,
    pub is_final: bool,
}

#[derive(serde::Deserialize)]
pub(crate) struct Word {
    word: String,
    punctuated_word: Option<String>,
    pub confidence: f32,
    pub start: Option<f64>,
    pub end: Option<f64>,
}

impl Word {
    pub fn text(&self) -> &str {
        self.punctuated_word.as_ref().unwrap_or(&self.word)
    }
}

/// 16-bit samples as they arrive, in chunks of any length. The stream ends only when the sentence is whole.
pub(crate) type Chunks<'a> = BoxStream<'a, Result<Vec<u8>, VendorError>>;

pub(crate) trait CloudVoice: Send + Sync {
    fn service(&self) -> &Service;

    fn rate(&self) -> SampleRate;

    fn speak<'a>(&'a self, text: &'a str) -> Chunks<'a>;

    /// Connects ahead of need.
    fn warm(self: Arc<Self>) {
        self.service().warm();
    }
}

/// The engines that `choices` name. Nothing is sent to a vendor yet.
pub(crate) fn open<T: ?Sized>(
    kinds: &[Kind<T>],
    choices: &[Choice],
    language: Language,
) -> Result<Vec<Arc<T>>, ModelError> {
    let open = |choice: &Choice| {
        let Some(kind) = kinds.iter().find(|kind| choice.name.starts_with(kind.prefix)) else {
            let known: Vec<_> = kinds.iter().map(|kind| kind.prefix).filter(|prefix| prefix.ends_with(':')).collect();
            return Err(format!("for this job, a vendor's engine starts with one of {}", known.join(" ")));
        };
        if !knows(&choice.name, language) {
            return Err("it hears English only".to_owned());
        }
        Service::new(choice, kind.vendor, kind.price, language).map(kind.new)
    };
    choices.iter().map(|choice| open(choice).map_err(|problem| ModelError::setting(&choice.name, problem))).collect()
}

/// Only a name such as `deepgram:flux-general-en` shows that an engine lacks a language.
pub(crate) fn knows(name: &str, language: Language) -> bool {
    language == Language::English || !name.ends_with("-en")
}

/// Several words as one transcript.
pub(crate) fn transcript<'a>(words: impl IntoIterator<Item = &'a Word>, language: Language) -> Transcript {
    let (texts, scores): (Vec<_>, Vec<_>) = words.into_iter().map(|word| (word.text(), word.confidence)).unzip();
    let log_mean = scores.iter().map(|score| score.clamp(0.0, 1.0).ln()).sum::<f32>() / scores.len() as f32;
    let confidence = if scores.is_empty() { 0.0 } else { log_mean.exp() };
    Transcript { text: texts.join(if language == Language::Japanese { "" } else { " " }), confidence }
}

fn wav(audio: &Audio) -> Vec<u8> {
    let (sample_rate, sample_format) = (audio.rate().hz(), hound::SampleFormat::Int);
    let (spec, mut file) =
        (hound::WavSpec { channels: 1, sample_rate, bits_per_sample: 16, sample_format }, Vec::new());
    let written = hound::WavWriter::new(Cursor::new(&mut file), spec).and_then(|mut writer| {
        audio.samples().iter().try_for_each(|&sample| writer.write_sample(sample_to_i16(sample)))?;
        writer.finalize()
    });
    written.expect("memory can always be written");
    file
}

/// Posts `body`, and streams the raw samples that come back.
fn post_for_samples(request: RequestBuilder, body: &serde_json::Value) -> Chunks<'static> {
    let request = request.header(CONTENT_TYPE, "application/json").body(body.to_string());
    let chunks = async {
        let response = cloud::send(request).await?;
        // A server that ignores the format that was asked for would put loud noise on the line.
        let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
        if ["mpeg", "mp3", "wav", "ogg", "json", "text"].iter().any(|other| kind.contains(other)) {
            return Err(VendorError::Protocol("it is not raw audio".into()));
        }
        Ok(stream::try_unfold(response, |mut response: reqwest::Response| async move {
            Ok::<_, VendorError>(response.chunk().await?.map(|chunk| (chunk.to_vec(), response)))
        }))
    };
    stream::once(chunks).try_flatten().boxed()
}

/// The next text message, or nothing once the socket has closed.
pub(crate) async fn next_text(socket: &mut Socket) -> Result<Option<String>, VendorError> {
    loop {
        match socket.next().await.transpose()? {
            Some(Message::Text(text)) => return Ok(Some(text.as_str().to_owned())),
            Some(Message::Close(_)) | None => return Ok(None),
            Some(_) => {}
        }
    }
}

pub(crate) fn closed() -> VendorError {
    VendorError::Unreachable("the socket was closed".into())
}
