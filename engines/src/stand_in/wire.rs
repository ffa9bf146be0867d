//! What the stand-in's endpoints share: keys, refusals, faults, and answers that are late or cut.

use std::collections::HashMap;
use std::future::pending;
use std::io;
use std::time::Duration;

use axum::body::Body;
use axum::extract::ws::{Message, WebSocket};
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use futures_util::stream::{self, SplitStream};
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until};

use super::{Fault, Shared, StandIn};

pub(super) const UUID: &str = "00000000-0000-4000-8000-000000000000";
pub(super) const PAGE: &str = "<html>Sign in to this network</html>";

/// A status, and the seconds for `Retry-After`.
pub(super) struct Refusal(StatusCode, Option<u64>);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let error = json!({"error": {"message": self.0.to_string(), "type": "invalid_request_error"}});
        (self.0, self.1.map(|seconds| [(RETRY_AFTER, seconds.to_string())]), axum::Json(error)).into_response()
    }
}

pub(super) type Answer = Result<Response, Refusal>;

pub(super) fn query(uri: &Uri) -> HashMap<String, String> {
    url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()).into_owned().collect()
}

impl Shared {
    /// Counts a request, and checks that `header` has `scheme` and then the key.
    pub(super) fn authorise(&self, headers: &HeaderMap, header: &str, scheme: &str) -> Result<(), Refusal> {
        self.lock().log.requests += 1;
        let given = headers.get(header).and_then(|value| value.to_str().ok());
        let is_right = given.and_then(|value| value.strip_prefix(scheme)) == Some(StandIn::KEY);
        self.require(is_right, "the key is wrong").map_err(|_| Refusal(StatusCode::UNAUTHORIZED, None))
    }

    pub(super) fn require(&self, holds: bool, otherwise: &str) -> Result<(), Refusal> {
        if holds { Ok(()) } else { Err(self.refuse(otherwise)) }
    }

    pub(super) fn refuse(&self, why: &str) -> Refusal {
        self.lock().log.refusals.push(why.to_owned());
        Refusal(StatusCode::BAD_REQUEST, None)
    }

    pub(super) fn only<'a>(&self, mut names: impl Iterator<Item = &'a String>, known: &[&str]) -> Result<(), Refusal> {
        names.try_for_each(|name| self.require(known.contains(&name.as_str()), &format!("{name} is not a parameter")))
    }

    /// Takes the next fault if it is one of accepting a request.
    pub(super) async fn admit(&self) -> Result<(), Refusal> {
        let fault = self.lock().faults.pop_front_if(|fault| matches!(fault, Fault::Busy(_) | Fault::Slow(_)));
        match fault {
            Some(Fault::Busy(seconds)) => return Err(Refusal(StatusCode::TOO_MANY_REQUESTS, Some(seconds))),
            Some(Fault::Slow(wait)) => sleep(wait).await,
            _ => {}
        }
        Ok(())
    }

    pub(super) fn next_fault(&self) -> Option<Fault> {
        self.lock().faults.pop_front()
    }

    /// Answers with `body` in chunks of an odd length, after the delay and with the next fault.
    pub(super) async fn respond(&self, kind: &'static str, body: Vec<u8>) -> Answer {
        self.admit().await?;
        let (fault, delay) = (self.next_fault(), self.lock().delay);
        sleep(delay).await;
        let length = match fault {
            Some(Fault::Garbage) => return Ok(([(CONTENT_TYPE, "text/html")], PAGE).into_response()),
            Some(Fault::Stall) => return pending().await,
            Some(Fault::Cut | Fault::StallMidway) => body.len() / 2,
            _ => body.len(),
        };
        let chunks: Vec<_> = body[..length].chunks(CHUNK).map(|chunk| Ok(chunk.to_vec())).collect();
        let failure = stream::once(async move {
            match fault {
                Some(Fault::StallMidway) => pending().await,
                Some(Fault::Cut) => sleep(BEFORE_CUT).await,
                _ => return None,
            }
            Some(Err(io::Error::other("cut")))
        });
        let body = Body::from_stream(stream::iter(chunks).chain(failure.filter_map(std::future::ready)));
        Ok(([(CONTENT_TYPE, kind)], body).into_response())
    }

    /// Splits a socket into what comes in, and a way out on which every message is late by the delay.
    pub(super) fn split(&self, socket: WebSocket) -> (SplitStream<WebSocket>, Outbox) {
        let ((mut sink, incoming), (sender, mut queue)) = (socket.split(), mpsc::unbounded_channel());
        tokio::spawn(async move {
            while let Some((due, message)) = queue.recv().await {
                sleep_until(due).await;
                _ = sink.send(message).await;
            }
        });
        self.lock().log.open_sockets += 1;
        (incoming, Outbox { sender, shared: self.clone() })
    }
}

/// Bytes. No chunk ends on a whole sample but every second one.
pub(super) const CHUNK: usize = 3_001;
/// What was sent before a cut has this long to arrive.
pub(super) const BEFORE_CUT: Duration = Duration::from_millis(50);

pub(super) struct Outbox {
    sender: mpsc::UnboundedSender<(Instant, Message)>,
    shared: Shared,
}

impl Outbox {
    pub fn send(&self, event: Value) {
        self.send_message(Message::text(event.to_string()));
    }

    pub fn send_message(&self, message: Message) {
        _ = self.sender.send((Instant::now() + self.shared.lock().delay, message));
    }
}

impl Drop for Outbox {
    fn drop(&mut self) {
        self.shared.lock().log.open_sockets -= 1;
    }
}
