//! One socket whose stream has started. A call may have several, one after another.

use std::fmt::Write;
use std::task::{Context, Poll, ready};

use axum::extract::ws::{Message, Utf8Bytes, WebSocket};
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::{Bytes, BytesMut};
use earwitness_media_core::MarkId;
use futures_util::{FutureExt, SinkExt};
use tokio::task::unconstrained;
use tokio::time::Instant;

use super::Phrases;

pub(super) struct Link {
    pub socket: WebSocket,
    pub started: Instant,
    phrases: Phrases,
    text: String,
    /// Its room is used again once the messages cut from it have gone.
    outgoing: BytesMut,
    unflushed: bool,
}

impl Link {
    pub(super) fn new(socket: WebSocket, phrases: Phrases) -> Self {
        let (started, text, outgoing) = (Instant::now(), String::new(), BytesMut::new());
        let mut link = Self { socket, started, phrases, text, outgoing, unflushed: false };
        if let Some(greeting) = link.phrases.greeting {
            link.say(greeting);
        }
        link
    }

    /// Drops what has come so far, and counts the stream from now.
    pub(super) fn start_again(&mut self) {
        while let Some(Some(Ok(_))) = unconstrained(self.socket.recv()).now_or_never() {}
        self.started = Instant::now();
    }

    pub(super) fn audio(&mut self, payload: &[u8]) {
        let Some(template) = &self.phrases.audio else {
            self.outgoing.extend_from_slice(payload);
            let frame = self.outgoing.split().freeze();
            return self.send(Message::Binary(frame));
        };
        self.text.push_str(&template.before);
        BASE64_STANDARD.encode_string(payload, &mut self.text);
        self.text.push_str(&template.after);
        self.send_text();
    }

    pub(super) fn echoes_marks(&self) -> bool {
        self.phrases.mark.is_some()
    }

    pub(super) fn mark(&mut self, MarkId(id): MarkId) {
        if let Some(template) = &self.phrases.mark {
            _ = write!(self.text, "{}{id}{}", template.before, template.after);
            self.send_text();
        }
    }

    pub(super) fn clear(&mut self) {
        self.text.push_str(&self.phrases.clear);
        self.send_text();
    }

    pub(super) fn say(&mut self, text: &'static str) {
        self.send(Message::Text(Utf8Bytes::from_static(text)));
    }

    pub(super) fn ping(&mut self) {
        self.send(Message::Ping(Bytes::new()));
    }

    pub(super) fn poll_flush(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        if self.unflushed {
            _ = ready!(self.socket.poll_flush_unpin(cx));
            self.unflushed = false;
        }
        Poll::Ready(())
    }

    fn send_text(&mut self) {
        self.outgoing.extend_from_slice(self.text.as_bytes());
        self.text.clear();
        let text = Utf8Bytes::try_from(self.outgoing.split().freeze()).expect("it was a string");
        self.send(Message::Text(text));
    }

    /// The socket buffers what it cannot write yet. A failed write is left for the next read to explain: the
    /// carrier's stop message may be waiting.
    fn send(&mut self, message: Message) {
        self.unflushed = true;
        _ = self.socket.start_send_unpin(message);
    }
}
