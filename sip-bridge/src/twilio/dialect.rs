//! A running Twilio stream, in the leg's terms.

use bytes::{BufMut, BytesMut};
use earwitness_media_core::{G711, MarkId, MediaTime};

use super::messages::{Event, INBOUND, Mark, Media, Message, body};
use crate::dialect::{Dialect, Incoming};
use crate::{Fault, LegCommand};

pub(super) struct TwilioDialect {
    stream_sid: String,
    base64: String,
}

impl TwilioDialect {
    pub(super) fn new(stream_sid: String) -> Self {
        Self { stream_sid, base64: String::new() }
    }
}

impl Dialect for TwilioDialect {
    fn codec(&self) -> G711 {
        G711::MuLaw
    }

    fn read(&self, text: &str, payload: &mut Vec<u8>) -> Result<Incoming, Fault> {
        let message = Message::parse(text)?;
        Ok(match message.event {
            Event::Media => {
                let media = body(message.media)?;
                // Any other track is our own voice, which must never pass for the other party's.
                if media.track.as_ref().is_some_and(|track| track.0 != INBOUND) {
                    return Ok(Incoming::Other);
                }
                media.decode(payload)?;
                Incoming::Audio(media.timestamp.map(|millis| MediaTime::from_millis(millis.0)))
            }
            Event::Mark => body(message.mark)?.name.parse().map_or(Incoming::Other, |id| Incoming::Mark(MarkId(id))),
            Event::Dtmf => match body(message.dtmf)?.digit.parse() {
                Ok(key @ ('0'..='9' | '*' | '#' | 'A'..='D')) => Incoming::Digit(key),
                _ => Incoming::Other,
            },
            Event::Stop => Incoming::Stop,
            Event::Connected | Event::Start | Event::Clear | Event::Unknown => Incoming::Other,
        })
    }

    fn write(&mut self, command: LegCommand<'_>, text: &mut BytesMut) {
        let mut message = match command {
            LegCommand::Audio(audio) => {
                Message { media: Some(Media::encode(audio, &mut self.base64)), ..Message::of(Event::Media) }
            }
            LegCommand::Mark(MarkId(id)) => {
                Message { mark: Some(Mark { name: id.to_string().into() }), ..Message::of(Event::Mark) }
            }
            LegCommand::Clear => Message::of(Event::Clear),
            // Closing the socket does it, through the `<Hangup/>` after the stream.
            LegCommand::HangUp | LegCommand::Digits(_) | LegCommand::Transfer(_) => return,
        };
        message.stream_sid = Some(self.stream_sid.as_str().into());
        serde_json::to_writer(text.writer(), &message).expect("writing to memory cannot fail");
    }
}
