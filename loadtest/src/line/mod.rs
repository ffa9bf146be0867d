//! One Media Stream from Twilio's side. A frame costs one timer and one write.
//!
//! The stand-in that tests use checks every message and hands back every sample, which a thousand calls cannot afford.

mod speaker;

use std::borrow::Cow;
use std::fmt::Write;
use std::pin::Pin;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use earwitness_media_core::G711;
use earwitness_simulator::{BadLine, Delivery};
use earwitness_sip_bridge::twilio::Invitation;
use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use tokio::time::{Instant, Sleep, sleep, timeout};
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::{Error as WsError, Message};

use crate::sound::{FRAME, Frame};
use crate::target::Socket;
use speaker::Speaker;

/// The longest that the server may leave the socket unread, or take to close it.
const PATIENCE: Duration = Duration::from_secs(5);
const MEDIA_MESSAGE_BYTES: usize = 416;

/// Why a line carries no more.
pub(crate) enum End {
    /// The server closed the stream in good order.
    HungUp,
    Dropped(String),
    /// The user stopped the run.
    Interrupted,
}

pub(crate) struct Line {
    socket: Socket,
    stream_sid: String,
    ids: Json,
    started: Instant,
    frames: u32,
    sequence: u64,
    timer: Pin<Box<Sleep>>,
    damage: Option<BadLine>,
    pub speaker: Speaker,
}

#[derive(Deserialize)]
struct Incoming<'a> {
    #[serde(borrow)]
    event: Cow<'a, str>,
    #[serde(borrow)]
    media: Option<Media<'a>>,
    mark: Option<Mark>,
}

#[derive(Deserialize)]
struct Media<'a> {
    #[serde(borrow)]
    payload: Cow<'a, str>,
}

#[derive(Deserialize)]
struct Mark {
    name: String,
}

impl Line {
    pub fn new(socket: Socket, account_sid: &str, call_sid: &str, damage: Option<BadLine>) -> Self {
        Self {
            socket,
            stream_sid: call_sid.replacen("CA", "MZ", 1),
            ids: json!({"accountSid": account_sid, "callSid": call_sid}),
            started: Instant::now(),
            frames: 0,
            sequence: 0,
            timer: Box::pin(sleep(Duration::ZERO)),
            damage,
            speaker: Speaker::default(),
        }
    }

    /// Sends the opening messages, and starts the 20 ms clock.
    pub async fn start(&mut self, invitation: &Invitation) -> Result<(), End> {
        self.send(json!({"event": "connected", "protocol": "Call", "version": "1.0.0"}).to_string()).await?;
        let mut start = self.ids.clone();
        start["streamSid"] = json!(self.stream_sid);
        start["tracks"] = json!(["inbound"]);
        start["customParameters"] = json!(invitation.parameters);
        start["mediaFormat"] = json!({"encoding": "audio/x-mulaw", "sampleRate": 8000, "channels": 1});
        self.started = Instant::now();
        self.send_event("start", start).await
    }

    /// When the last frame was due to leave. It follows the far end's clock, however late the frame really was.
    pub fn position(&self) -> Duration {
        FRAME * self.frames
    }

    /// Lives through the next 20 ms, in which the far end says `frame`. Returns how late this process woke for it.
    pub async fn tick(&mut self, frame: &Frame) -> Result<Duration, End> {
        let (frame, delivery) = self.carry(frame);
        let delay = if let Delivery::Late(delay) = delivery { delay } else { Duration::ZERO };
        let stamp = self.position().as_millis();
        self.frames += 1;
        let due = self.started + self.position() + delay;
        self.timer.as_mut().reset(due);
        loop {
            tokio::select! {
                biased;
                message = self.socket.next() => self.hear(message).await?,
                () = &mut self.timer => break,
            }
        }
        let now = Instant::now();
        if delivery != Delivery::Lost {
            self.sequence += 1;
            let (sequence, sid, chunk) = (self.sequence, &self.stream_sid, self.frames);
            let mut text = String::with_capacity(MEDIA_MESSAGE_BYTES);
            _ = write!(text, r#"{{"event":"media","sequenceNumber":"{sequence}","media":{{"track":"inbound","#);
            _ = write!(text, r#""chunk":"{chunk}","timestamp":"{stamp}","payload":""#);
            BASE64_STANDARD.encode_string(frame, &mut text);
            _ = write!(text, r#""}},"streamSid":"{sid}"}}"#);
            self.send(text).await?;
        }
        while let Some(name) = self.speaker.due_mark(now - self.started) {
            self.send_event("mark", json!({"name": name})).await?;
        }
        Ok(now - due)
    }

    /// The far end hangs up.
    pub async fn stop(&mut self) -> Result<(), End> {
        self.send_event("stop", self.ids.clone()).await?;
        _ = self.socket.close(None).await;
        // Closing with frames unread would reset the connection, and the server might never see the stop.
        _ = timeout(PATIENCE, self.closed()).await;
        Ok(())
    }

    /// Sends nothing more, and waits for the server to end the call.
    pub async fn closed(&mut self) -> End {
        loop {
            let message = self.socket.next().await;
            if let Err(end) = self.hear(message).await {
                return end;
            }
        }
    }

    pub async fn send(&mut self, text: String) -> Result<(), End> {
        match timeout(PATIENCE, self.socket.send(text.into())).await {
            Ok(Ok(())) => Ok(()),
            // The server may have hung up just before.
            Ok(Err(error)) => Err(timeout(PATIENCE, self.closed()).await.unwrap_or(End::Dropped(error.to_string()))),
            Err(_) => Err(End::Dropped("the server stopped reading the stream".into())),
        }
    }

    async fn send_event(&mut self, event: &str, body: Json) -> Result<(), End> {
        self.sequence += 1;
        let (sequence, sid) = (self.sequence.to_string(), &self.stream_sid);
        self.send(json!({"event": event, "sequenceNumber": sequence, event: body, "streamSid": sid}).to_string()).await
    }

    /// A clean line passes the frame on as it was encoded.
    fn carry(&mut self, frame: &Frame) -> (Frame, Delivery) {
        let Some(damage) = &mut self.damage else { return (*frame, Delivery::Late(Duration::ZERO)) };
        let mut samples = frame.map(|byte| G711::MuLaw.decode_sample(byte));
        let delivery = damage.pass(&mut samples, &[]);
        (samples.map(|sample| G711::MuLaw.encode_sample(sample)), delivery)
    }

    async fn hear(&mut self, message: Option<Result<Message, WsError>>) -> Result<(), End> {
        match message.unwrap_or(Err(WsError::AlreadyClosed)) {
            Ok(Message::Text(text)) => {
                self.obey(&text).ok_or_else(|| End::Dropped("the server sent a bad message".into()))
            }
            Ok(Message::Close(frame)) => {
                // Sends the answering close frame.
                _ = timeout(PATIENCE, self.socket.flush()).await;
                let fault = frame.filter(|frame| frame.code != CloseCode::Normal);
                Err(fault.map_or(End::HungUp, |it| End::Dropped(format!("closed with {}: {}", it.code, it.reason))))
            }
            Ok(_) => Ok(()),
            Err(error) => Err(End::Dropped(error.to_string())),
        }
    }

    fn obey(&mut self, text: &str) -> Option<()> {
        let (message, now): (Incoming, _) = (serde_json::from_str(text).ok()?, self.started.elapsed());
        match &*message.event {
            "media" => self.speaker.queue(now, &BASE64_STANDARD.decode(&*message.media?.payload).ok()?),
            "mark" => self.speaker.mark(message.mark?.name),
            "clear" => self.speaker.clear(now),
            _ => return None,
        }
        Some(())
    }
}
