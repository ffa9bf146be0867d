//! The JSON that carriers send on a stream. They differ so little that one reader does for all.

use std::borrow::Cow;
use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use earwitness_media_core::{MarkId, MediaTime};
use serde::Deserialize;
use serde::de::{self, Deserializer, Visitor};

use super::Timing;
use super::inbound::Stamp;
use crate::Fault;
use crate::leg::is_key;

/// What a message means.
pub(super) enum Incoming {
    Start,
    /// The payload holds audio.
    Audio(Stamp),
    Mark(MarkId),
    Digit(char),
    Stop,
    /// Nothing that we act on.
    Other,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Event {
    #[serde(alias = "connect")]
    Start,
    Media,
    Mark,
    PlayedStream,
    Dtmf,
    Stop,
    Error,
    #[default]
    #[serde(other)]
    Unknown,
}

/// Any message, borrowed from its frame. It is flat because serde would copy a tagged enum's fields.
#[derive(Default, Deserialize)]
struct Message<'a> {
    #[serde(alias = "command", default)]
    event: Event,
    #[serde(borrow)]
    media: Option<Media<'a>>,
    #[serde(borrow)]
    mark: Option<Mark<'a>>,
    #[serde(borrow)]
    name: Option<Text<'a>>,
    #[serde(borrow)]
    dtmf: Option<Dtmf<'a>>,
}

impl<'a> Message<'a> {
    fn parse(text: &'a str) -> Result<Self, Fault> {
        #[derive(Deserialize)]
        struct Head {
            #[serde(alias = "command")]
            event: Event,
        }
        serde_json::from_str(text).or_else(|error| match serde_json::from_str(text) {
            // An event that we do not know may use our field names in its own way.
            Ok(Head { event: Event::Unknown }) => Ok(Self::default()),
            _ => Err(Fault::MalformedJson { column: error.column() }),
        })
    }
}

/// Reads one message, appending any audio to `payload`.
pub(super) fn read(text: &str, timing: Timing, payload: &mut Vec<u8>) -> Result<Incoming, Fault> {
    let message = Message::parse(text)?;
    let mark = |name: Text<'_>| name.0.parse().map_or(Incoming::Other, |id| Incoming::Mark(MarkId(id)));
    Ok(match message.event {
        Event::Start => Incoming::Start,
        Event::Media => {
            let media = body(message.media)?;
            // Any other track is our own voice, which must never pass for the other party's.
            if media.track.is_some_and(|track| track.0 != "inbound") {
                return Ok(Incoming::Other);
            }
            BASE64_STANDARD.decode_vec(&*media.payload.0, payload).map_err(|_| Fault::MalformedBase64)?;
            Incoming::Audio(match (timing, media.timestamp, media.chunk) {
                (Timing::Millis, Some(Counter(millis)), _) => Stamp::At(MediaTime::from_millis(millis)),
                (Timing::Chunks, _, Some(Counter(number))) => Stamp::Chunk(number),
                _ => Stamp::None,
            })
        }
        Event::Mark => mark(body(message.mark)?.name),
        Event::PlayedStream => mark(body(message.name)?),
        Event::Dtmf => match body(message.dtmf)?.digit.0.parse() {
            Ok(key) if is_key(key) => Incoming::Digit(key),
            _ => Incoming::Other,
        },
        Event::Stop => Incoming::Stop,
        // Audio that it refused would still count as played.
        Event::Error => return Err(Fault::Protocol("the carrier reported an error on the stream")),
        Event::Unknown => Incoming::Other,
    })
}

/// The body that an event's name promised.
fn body<T>(body: Option<T>) -> Result<T, Fault> {
    body.ok_or(Fault::Protocol("an event without its body"))
}

#[derive(Deserialize)]
struct Media<'a> {
    #[serde(borrow)]
    track: Option<Text<'a>>,
    chunk: Option<Counter>,
    timestamp: Option<Counter>,
    #[serde(borrow)]
    payload: Text<'a>,
}

#[derive(Deserialize)]
struct Mark<'a> {
    #[serde(borrow)]
    name: Text<'a>,
}

#[derive(Deserialize)]
struct Dtmf<'a> {
    #[serde(borrow)]
    digit: Text<'a>,
}

/// Serde borrows a `Cow` only where it is a field by itself, and not inside an `Option`.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// A whole number. Some carriers write them as strings.
struct Counter(u64);

impl<'de> Deserialize<'de> for Counter {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(CounterVisitor)
    }
}

struct CounterVisitor;

impl Visitor<'_> for CounterVisitor {
    type Value = Counter;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a whole number, bare or in a string")
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Counter, E> {
        Ok(Counter(number))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Counter, E> {
        text.parse().map(Counter).map_err(E::custom)
    }
}
