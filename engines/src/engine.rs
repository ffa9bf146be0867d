//! What every recogniser and voice offers, wherever it runs.

use std::fmt::Display;
use std::time::Duration;

use earwitness_media_core::Audio;

use crate::cloud::VendorError;
use crate::recognition::DOUBTFUL;
use crate::{Job, Priority};

/// Turns speech into text.
pub trait Recogniser: Send + Sync {
    /// A short name for logs and records, such as `moonshine-base`.
    fn name(&self) -> &str;

    /// Starts recognising one utterance, at any sample rate. It never blocks.
    ///
    /// `draft` is a guess at the text, usually the transcript of the same utterance when it was shorter.
    /// It can make the job quicker, and never changes the result.
    fn recognise(&self, audio: Audio, draft: Option<&str>, priority: Priority) -> Job<Transcript>;

    /// Like [`Self::recognise`], for speech that is likely to hold a value of some kind.
    ///
    /// A number that is too close to a rival comes back with a confidence under 0.5. An engine that cannot use the
    /// hint ignores it.
    fn recognise_as(&self, audio: Audio, expect: Expect, draft: Option<&str>, priority: Priority) -> Job<Transcript> {
        let _ = expect;
        self.recognise(audio, draft, priority)
    }
}

/// What an utterance is likely to hold. It is a hint: speech with no such value is still written as it was said.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Expect {
    /// Anything.
    #[default]
    Words,
    /// A string of digits, such as a phone number.
    Digits,
    /// A price or a quantity.
    Amount,
    /// Letters and digits, spelled out.
    Code,
}

/// The language of a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// `en`
    English,
    /// `ja`
    Japanese,
}

impl Language {
    /// Its ISO 639-1 code.
    pub const fn code(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Japanese => "ja",
        }
    }
}

/// Turns text into speech.
pub trait Voice: Send + Sync {
    /// A short name for logs and records, such as `en_US-ljspeech-medium`.
    fn name(&self) -> &str;

    /// Starts rendering `text`, at the voice's own sample rate. It never blocks.
    ///
    /// Text with nothing to say in it gives empty audio.
    fn speak(&self, text: &str, priority: Priority) -> Job<Audio>;
}

/// What a recogniser heard.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Transcript {
    /// The words, or nothing if there was no speech.
    pub text: String,
    /// How sure the recogniser is of the words, from 0 to 1. It is 0 when there are none.
    pub confidence: f32,
}

impl Transcript {
    /// The same words, with too little confidence to settle anything.
    pub(crate) fn doubted(self) -> Self {
        Self { confidence: self.confidence.min(DOUBTFUL), ..self }
    }
}

/// Why a job gave no result. The engine stays usable after each of these.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EngineError {
    /// The queue for the job's priority was full.
    #[error("the speech engines are overloaded: their queue is full")]
    Overloaded,
    /// The audio is longer than the recogniser takes at once.
    #[error("{length:.1?} of audio is more than the {limit:?} that can be recognised at once; split it at pauses")]
    AudioTooLong {
        /// The length given.
        length: Duration,
        /// The longest allowed.
        limit: Duration,
    },
    /// The text is longer than the voice takes at once.
    #[error("{length} characters are more than the {limit} that can be spoken at once; send a sentence at a time")]
    TextTooLong {
        /// The characters given.
        length: usize,
        /// The most allowed.
        limit: usize,
    },
    /// The model failed on this input.
    #[error("inference failed: {0}")]
    Inference(String),
    /// No engine is set up for the job, or none may be asked now.
    #[error("no engine is available for this")]
    Unavailable,
    /// An engine across the network failed.
    #[error(transparent)]
    Vendor(#[from] VendorError),
    /// The job panicked, which is a bug.
    #[error("the speech engine crashed on this job")]
    Panicked,
    /// The pool was dropped before the job finished.
    #[error("the speech engines have shut down")]
    ShutDown,
}

impl EngineError {
    pub(crate) fn inference(cause: impl Display) -> Self {
        Self::Inference(cause.to_string())
    }
}
