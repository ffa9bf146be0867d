//! What differs between carriers' streams.

use earwitness_media_core::{G711, SampleRate};
use serde_json::Value;

use crate::rest::text_at;

/// How one carrier's stream behaves.
pub(crate) struct Dialect {
    /// In both directions.
    pub encoding: Encoding,
    pub timing: Timing,
    /// Audio that we send is a whole number of this many bytes.
    pub unit_bytes: usize,
    /// The most audio in one message. A multiple of the unit.
    pub max_bytes: usize,
    /// The token is the last part of the stream's URL, and not in its start message.
    pub token_in_path: bool,
    /// The stream can start while the phone still rings.
    pub starts_early: bool,
    /// The carrier says `stop` before it closes the socket, so that a close without one is a fault.
    pub says_stop: bool,
    /// The call ends when its stream does.
    pub ends_with_stream: bool,
    /// Pressing keys ends the stream, and another takes its place.
    pub keys_replace_stream: bool,
    /// Sent every few seconds.
    pub heartbeat: Option<&'static str>,
}

impl Dialect {
    /// What most carriers do.
    pub(crate) const USUAL: Self = Self {
        encoding: Encoding::MuLaw,
        timing: Timing::Arrival,
        unit_bytes: 1,
        max_bytes: 8_000,
        token_in_path: true,
        starts_early: false,
        says_stop: true,
        ends_with_stream: true,
        keys_replace_stream: false,
        heartbeat: None,
    };
}

#[derive(Clone, Copy)]
pub(crate) enum Encoding {
    MuLaw,
    /// 16 bits, little-endian.
    Pcm(SampleRate),
}

impl Encoding {
    pub(crate) fn rate(self) -> SampleRate {
        match self {
            Self::MuLaw => G711::RATE,
            Self::Pcm(rate) => rate,
        }
    }
}

/// What says where a frame belongs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Timing {
    /// Its timestamp, in milliseconds from the start of the stream.
    Millis,
    /// Its number. Frames may come out of order.
    Chunks,
    /// Nothing that can be relied on, so it follows the one before.
    Arrival,
}

/// What the first message of a stream says.
pub(crate) struct Start {
    /// The call, if the message names it as the webhooks do.
    pub sid: Option<String>,
    pub token: Option<String>,
    /// The audio is in the dialect's encoding.
    pub is_usable: bool,
    pub phrases: Phrases,
}

/// Stands in a message for the audio, or for a mark's name. No id can hold it.
pub(crate) const SLOT: &str = "<>";

/// The messages for one stream, written out once.
pub(crate) struct Phrases {
    /// Sent first.
    pub greeting: Option<&'static str>,
    /// Without this, audio goes in binary frames.
    pub audio: Option<Template>,
    /// Without this, marks are timed by the clock.
    pub mark: Option<Template>,
    pub clear: String,
}

impl Phrases {
    pub(crate) fn json(audio: Value, mark: Value, clear: Value) -> Self {
        let (audio, mark) = (Some(Template::new(&audio)), Some(Template::new(&mark)));
        Self { greeting: None, audio, mark, clear: clear.to_string() }
    }
}

/// A message's text on either side of its [`SLOT`], which is filled with text that needs no escaping.
pub(crate) struct Template {
    pub before: String,
    pub after: String,
}

impl Template {
    fn new(message: &Value) -> Self {
        let text = message.to_string();
        let (before, after) = text.split_once(SLOT).expect("every dialect's messages have a slot");
        Self { before: before.into(), after: after.into() }
    }
}

/// Whether each of these fields, if a start message has it, has the value that we asked for.
pub(crate) fn agrees(format: &Value, asked: &[(&str, &str)]) -> bool {
    asked.iter().all(|(name, value)| text_at(format, &format!("/{name}")).is_none_or(|given| given == *value))
}
