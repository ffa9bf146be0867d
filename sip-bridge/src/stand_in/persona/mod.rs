//! What makes a stand-in one carrier rather than another.

mod plivo;
mod request;
mod sinch;
mod telnyx;
mod twilio;
mod twilio_api;
mod wavix;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use earwitness_media_core::{G711, sample_from_i16, sample_to_i16};
use serde_json::Value;
use tokio_tungstenite::tungstenite::Message as Frame;

pub(super) use self::plivo::Plivo;
pub(super) use self::request::{Refusal, Request, Served};
pub(super) use self::sinch::Sinch;
pub(super) use self::telnyx::Telnyx;
pub(super) use self::twilio::Twilio;
pub(super) use self::wavix::Wavix;
use super::exchange::{Call, Exchange};
use super::network::{Headers, Post};
use crate::secret::random_hex;
use crate::{CallState, Fault};

/// Stands for every time in a stand-in's messages.
const SOME_TIME: &str = "2026-01-15T10:30:00Z";

pub(super) trait Persona: Send + Sync + 'static {
    /// The start of its environment variables' names, and the rest of each with its value.
    fn credentials(&self) -> (&'static str, Vec<(&'static str, String)>);

    fn new_sid(&self) -> String {
        let hex = random_hex();
        [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
    }

    /// Checks a request to the API, and carries out any but a create.
    fn serve(&self, exchange: &Arc<Exchange>, request: &Request) -> Result<Served, Refusal>;

    /// The body of an error.
    fn error(&self, refusal: &Refusal) -> Value;

    /// The webhook that tells of this, if the carrier has one and was asked for it.
    fn notice(&self, call: &Call, happening: Happening) -> Option<Post>;

    /// Reads the instructions in the answer to a webhook.
    fn obey(&self, _answer: &str) -> Result<Vec<Step>, Refusal> {
        Ok(Vec::new())
    }

    /// A placed call gets its instructions from the webhook that says it is answered.
    fn asks_on_answer(&self) -> bool {
        false
    }

    /// A placed call's stream starts while it rings.
    fn streams_early(&self) -> bool {
        false
    }

    /// How long the server may send nothing on a stream.
    fn idle_limit(&self) -> Duration {
        Duration::MAX
    }

    fn upgrade_headers(&self, _url: &str) -> Headers {
        Vec::new()
    }

    /// The messages that start a stream.
    fn opening(&self, ids: &Ids) -> Vec<Value>;

    /// The frame that tells the server of this, if the carrier has one.
    fn say(&self, ids: &Ids, said: Said<'_>) -> Option<Frame>;

    /// Reads a frame from the server, strictly.
    fn hear(&self, ids: &Ids, frame: Frame) -> Result<Heard, Fault>;
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Happening {
    Incoming,
    State(CallState),
    /// The carrier has made up its mind whether a machine answered.
    Verdict,
}

/// One instruction to a call.
#[derive(Clone)]
pub(super) enum Step {
    Answer,
    Digits(String),
    /// A URL and its parameters. The steps after it run when the stream has ended.
    Stream(String, BTreeMap<String, String>),
    Transfer(String),
    /// Ask a webhook for the rest.
    Ask(Arc<dyn Fn() -> Post + Send + Sync>),
    Busy,
    HangUp,
}

pub(super) struct Ids {
    pub call: String,
    pub stream: String,
    pub parameters: BTreeMap<String, String>,
    pub sequence: u64,
    /// The server has accepted the stream, where it has to.
    pub is_accepted: bool,
}

pub(super) enum Said<'a> {
    /// 20 ms of μ-law.
    Audio {
        audio: &'a [u8],
        chunk: u64,
        millis: u64,
    },
    Mark(&'a str),
    Digit(char),
    Stop,
}

pub(super) enum Heard {
    /// In μ-law.
    Audio(Vec<u8>),
    Mark(String),
    Clear {
        echo_marks: bool,
    },
    Acceptance,
    Nothing,
}

fn text_frame(message: Value) -> Option<Frame> {
    Some(message.to_string().into())
}

/// A message in a text frame, which must name the stream if `id` gives the field for that.
fn json_of(frame: &Frame, id: Option<(&str, &Ids)>) -> Result<Value, Fault> {
    let Frame::Text(text) = frame else { return Err(Fault::Protocol("a binary frame")) };
    let message: Value = serde_json::from_str(text).map_err(|error| Fault::MalformedJson { column: error.column() })?;
    match id {
        Some((field, ids)) if message[field] != ids.stream => Err(Fault::Protocol("a message without the stream's id")),
        _ => Ok(message),
    }
}

fn payload_of(message: &Value) -> Result<Vec<u8>, Fault> {
    BASE64_STANDARD.decode(string_of(&message["media"]["payload"])?).map_err(|_| Fault::MalformedBase64)
}

fn string_of(value: &Value) -> Result<String, Fault> {
    value.as_str().map(String::from).ok_or(Fault::Protocol("an event without its body"))
}

/// The three messages that Twilio takes, and that others have copied.
fn media_mark_or_clear(message: &Value, echo_marks: bool) -> Result<Heard, Fault> {
    match message["event"].as_str() {
        Some("media") => Ok(Heard::Audio(payload_of(message)?)),
        Some("mark") => Ok(Heard::Mark(string_of(&message["mark"]["name"])?)),
        Some("clear") => Ok(Heard::Clear { echo_marks }),
        _ => Err(Fault::Protocol("an event other than media, mark or clear")),
    }
}

/// PCM at `times` 8 kHz, by repeating samples: crude, and so independent of the server's resampler.
fn to_pcm(mu_law: &[u8], times: usize) -> Vec<u8> {
    mu_law.iter().flat_map(|&byte| sample_to_i16(G711::MuLaw.decode_sample(byte)).to_le_bytes().repeat(times)).collect()
}

/// The reverse, for exactly 20 ms.
fn from_pcm(pcm: &[u8], times: usize) -> Result<Heard, Fault> {
    if pcm.len() != 2 * times * super::FRAME_BYTES {
        return Err(Fault::Protocol("audio that is not a 20 ms frame"));
    }
    let samples = pcm.as_chunks().0.iter().step_by(times).map(|&bytes| sample_from_i16(i16::from_le_bytes(bytes)));
    Ok(Heard::Audio(samples.map(|sample| G711::MuLaw.encode_sample(sample)).collect()))
}
