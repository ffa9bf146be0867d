//! Models that hear and speak for themselves, each reduced to one kind of session.
//!
//! A file here holds only its vendor's messages. Who has the floor is for the call to decide.

mod gemini_live;
mod gpt_live;
mod realtime;

use std::collections::VecDeque;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use earwitness_media_core::{Audio, SampleRate};
use futures_util::{SinkExt, StreamExt};
use serde_json::Value as Json;
use tokio_tungstenite::tungstenite::protocol::CloseFrame;

use crate::Meter;
use crate::cloud::{Message, Pcm16, Socket, VendorError};
use crate::model::{Endpoint, Tokens};
use crate::vendors::closed;

/// Every one of them speaks at this rate.
const RATE: SampleRate = SampleRate::HZ_24000;

/// Which protocol a model speaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// OpenAI Realtime.
    Realtime,
    /// OpenAI's GPT-Live.
    GptLive,
    /// Gemini Live.
    GeminiLive,
}

impl Dialect {
    /// Whether it listens throughout and speaks when it sees fit. Any other is handed each turn.
    pub fn is_continuous(self) -> bool {
        self == Self::GptLive
    }
}

/// What a session begins with.
#[derive(Debug, Clone, Copy)]
pub struct Opening<'a> {
    /// The system prompt.
    pub instructions: &'a str,
    /// One of the vendor's voices, if not the usual one.
    pub voice: Option<&'a str>,
}

/// A piece of an answer.
#[derive(Debug, Clone, PartialEq)]
pub enum Output {
    /// More of its sound, which may come faster than it plays.
    Audio(Audio),
    /// More of the model's own transcript of it, which may be ahead of the sound or behind.
    Words(String),
    /// It is over.
    Done {
        /// False if the sound or the words may have stopped short.
        is_whole: bool,
    },
}

/// One vendor's messages.
trait Protocol: Send {
    /// Takes a message from the vendor.
    fn read(&mut self, message: &Json, wire: &mut Wire) -> Result<(), VendorError>;

    fn note(&mut self, text: &str, wire: &mut Wire);

    fn ask(&mut self, turn: Option<&Audio>, wire: &mut Wire);

    fn cut(&mut self, played: Duration, wire: &mut Wire);

    fn follow(&mut self, _audio: &Audio, _wire: &mut Wire) {}
}

/// What a protocol writes to.
struct Wire {
    endpoint: Endpoint,
    meter: Meter,
    unsent: VecDeque<Json>,
    outputs: VecDeque<Output>,
    pcm: Pcm16,
    /// The vendor has accepted the session.
    is_ready: bool,
}

impl Wire {
    fn send(&mut self, message: Json) {
        self.unsent.push_back(message);
    }

    fn give(&mut self, output: Output) {
        self.outputs.push_back(output);
    }

    fn decode(&mut self, base64: &Json) -> Result<Audio, VendorError> {
        let bytes = base64.as_str().and_then(|text| BASE64_STANDARD.decode(text).ok());
        let bytes = bytes.ok_or_else(|| VendorError::Protocol("its audio is not base64".into()))?;
        Ok(Audio::new(RATE, self.pcm.push(&bytes)))
    }

    fn charge(&self, counts: [&Json; 3]) {
        let [input, cached, output] = counts.map(|count| count.as_u64().unwrap_or(0));
        self.endpoint.charge(&self.meter, Tokens { input, cached, output });
    }
}

/// One call's connection to a model. What it is told goes out at the next [`Session::flush`].
pub struct Session {
    socket: Socket,
    protocol: Box<dyn Protocol>,
    wire: Wire,
}

impl Session {
    /// Connects, and waits until the vendor has accepted the session.
    pub async fn open(
        dialect: Dialect,
        endpoint: &Endpoint,
        opening: Opening<'_>,
        meter: &Meter,
    ) -> Result<Self, VendorError> {
        let (socket, first, protocol) = match dialect {
            Dialect::Realtime => realtime::open(endpoint, opening).await?,
            Dialect::GptLive => gpt_live::open(endpoint, opening).await?,
            Dialect::GeminiLive => gemini_live::open(endpoint, opening).await?,
        };
        let (endpoint, meter, (outputs, pcm, is_ready)) = (endpoint.clone(), meter.clone(), Default::default());
        let wire = Wire { endpoint, meter, unsent: [first].into(), outputs, pcm, is_ready };
        let mut session = Self { socket, protocol, wire };
        session.flush().await?;
        while !session.wire.is_ready {
            session.read().await?;
        }
        Ok(session)
    }

    /// Tells the model something that it is not to read out.
    pub fn note(&mut self, text: &str) {
        self.protocol.note(text, &mut self.wire);
    }

    /// Asks for an answer: to this turn of the other party's, or else to the notes.
    pub fn ask(&mut self, turn: Option<&Audio>) {
        self.protocol.ask(turn, &mut self.wire);
    }

    /// Stops the latest answer, of which only this much was heard. No more of it is given.
    pub fn cut(&mut self, played: Duration) {
        self.wire.outputs.clear();
        self.protocol.cut(played, &mut self.wire);
    }

    /// Passes the line's latest audio to a model that listens throughout. Call it every 20 ms, even with none.
    pub fn follow(&mut self, audio: &Audio) {
        self.protocol.follow(audio, &mut self.wire);
    }

    /// Sends what is waiting.
    pub async fn flush(&mut self) -> Result<(), VendorError> {
        while let Some(message) = self.wire.unsent.pop_front() {
            self.socket.feed(Message::text(message.to_string())).await?;
        }
        Ok(self.socket.flush().await?)
    }

    /// The next piece of an answer. Cancel-safe.
    pub async fn next(&mut self) -> Result<Output, VendorError> {
        loop {
            match self.wire.outputs.pop_front() {
                Some(output) => return Ok(output),
                None => self.read().await?,
            }
        }
    }

    /// Ends the session in good order.
    pub async fn close(mut self) {
        _ = self.socket.close(None).await;
    }

    async fn read(&mut self) -> Result<(), VendorError> {
        match self.socket.next().await.ok_or_else(closed)?? {
            // Gemini sends its JSON in binary frames.
            message @ (Message::Text(_) | Message::Binary(_)) => {
                self.protocol.read(&serde_json::from_slice(&message.into_data())?, &mut self.wire)
            }
            Message::Close(frame) => Err(frame.map_or_else(closed, |frame| why_closed(&frame))),
            _ => Ok(()),
        }
    }
}

/// An open socket, the first message for it, and its protocol.
type Opened = Result<(Socket, Json, Box<dyn Protocol>), VendorError>;

async fn connect_to_openai(endpoint: &Endpoint, url: &url::Url) -> Result<Socket, VendorError> {
    let bearer = endpoint.key.as_ref().map(|key| format!("Bearer {}", key.expose()));
    crate::cloud::connect(url, bearer.as_deref().map(|bearer| ("authorization", bearer)).as_slice()).await
}

fn encode(samples: &[f32]) -> String {
    BASE64_STANDARD.encode(Pcm16::encode(samples))
}

/// Gemini accepts any socket, and refuses by closing it.
fn why_closed(frame: &CloseFrame) -> VendorError {
    let reason = frame.reason.to_ascii_lowercase();
    match u16::from(frame.code) {
        _ if reason.contains("api key") => VendorError::Refused(401),
        _ if reason.contains("quota") || reason.contains("exhausted") => VendorError::Busy { retry_after: None },
        1007 => VendorError::Rejected(400),
        _ => closed(),
    }
}
