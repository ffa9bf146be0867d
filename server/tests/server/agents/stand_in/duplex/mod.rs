//! OpenAI Realtime, GPT-Live and Gemini Live. Each speaks a tone, 30 ms for each letter, with its transcript.

mod gemini;
mod live;
mod realtime;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use axum::Router;
use axum::extract::ws::{CloseFrame, Message, WebSocket};
use axum::extract::{State, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use base64::prelude::{BASE64_STANDARD, Engine};
use earwitness_engines::cloud::Pcm16;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};

use super::{KEY, serve};

pub const EACH_LETTER_MS: usize = 30;

/// What the model does when it is its turn.
#[derive(Clone)]
pub enum Move {
    Say(String),
    /// The connection breaks half way through the audio.
    Cut(String),
    Stall,
}

#[derive(Clone, Default)]
pub struct Log {
    pub sockets: usize,
    /// What came in and what went out, in order.
    pub received: Vec<Value>,
    pub sent: Vec<Value>,
    /// Why each message was refused that the vendor would refuse.
    pub refusals: Vec<String>,
    /// The seconds of the other party's sound that it was given.
    pub heard: f64,
    /// When each answer's first audio was sent.
    pub began: Vec<Instant>,
}

#[derive(Default)]
struct Inner {
    moves: VecDeque<Move>,
    /// The seconds in the `Retry-After` for each of the next sockets.
    busy: VecDeque<u32>,
    delay: Duration,
    log: Log,
}

#[derive(Clone)]
pub struct Duplex {
    name: &'static str,
    url: String,
    inner: Arc<Mutex<Inner>>,
}

impl Duplex {
    /// `name` is the agent's `use`. Once the moves have run out, it stalls.
    pub async fn start(name: &'static str, moves: impl IntoIterator<Item = Move>) -> Self {
        let inner = Arc::new(Mutex::new(Inner { moves: moves.into_iter().collect(), ..Inner::default() }));
        let it = Self { name, url: String::new(), inner };
        Self { url: serve(Router::new().fallback(get(accept)).with_state(it.clone())).await, ..it }
    }

    /// Its entry in `[[agents]]`.
    pub fn agent(&self) -> Value {
        let url = format!("{}{}", self.url, if self.is_gemini() { "" } else { "/v1" });
        json!({"use": self.name, "url": url, "key": KEY})
    }

    pub fn be_busy(&self, seconds: u32) {
        self.lock().busy.push_back(seconds);
    }

    /// Has each answer begin this long after its cue.
    #[allow(dead_code, reason = "the benchmark uses it")]
    pub fn set_delay(&self, delay: Duration) {
        self.lock().delay = delay;
    }

    pub fn log(&self) -> Log {
        self.lock().log.clone()
    }

    fn is_gemini(&self) -> bool {
        self.name.starts_with("gemini")
    }

    fn lock(&self) -> MutexGuard<'_, Inner> {
        self.inner.lock().unwrap()
    }
}

/// One vendor's side of a socket. An error is a message that the vendor would refuse.
trait Vendor: Send {
    fn read(&mut self, message: &Value, peer: &mut Peer) -> Result<(), String>;
}

/// What a vendor has to send, each message at its time. `null` breaks the connection.
struct Peer {
    duplex: Duplex,
    queue: VecDeque<(Instant, Value)>,
}

/// An answer's words, and its audio in chunks that end in mid-sample.
struct Answer {
    text: String,
    chunks: Vec<(Instant, String)>,
    ends: Instant,
    is_cut: bool,
}

impl Peer {
    fn send(&mut self, message: Value) {
        self.send_at(Instant::now(), message);
    }

    fn send_at(&mut self, at: Instant, message: Value) {
        self.queue.insert(self.queue.partition_point(|(other, _)| *other <= at), (at, message));
    }

    /// The next move, spoken `speed` times as fast as it plays.
    fn answer(&mut self, speed: u32) -> Option<Answer> {
        let mut inner = self.duplex.lock();
        let (text, is_cut) = match inner.moves.pop_front()? {
            Move::Say(text) => (text, false),
            Move::Cut(text) => (text, true),
            Move::Stall => return None,
        };
        let (start, samples) = (Instant::now() + inner.delay, text.len() * EACH_LETTER_MS * 24);
        inner.log.began.push(start);
        let tone: Vec<f32> = (0..samples / (1 + usize::from(is_cut))).map(|n| 0.3 * (n as f32 * 0.115).cos()).collect();
        let at = |index: usize| start + Duration::from_micros(62_520) * index as u32 / speed;
        let bytes = Pcm16::encode(&tone);
        let chunks: Vec<_> =
            bytes.chunks(3_001).enumerate().map(|(n, it)| (at(n), BASE64_STANDARD.encode(it))).collect();
        Some(Answer { text, ends: at(chunks.len()), chunks, is_cut })
    }

    /// Takes the other party's audio, and says whether there is sound in it.
    fn hear(&mut self, samples: &[f32], rate: usize) -> bool {
        let loud = samples.chunks(rate / 100).filter(|frame| frame.iter().any(|it| it.abs() > 0.02)).count();
        self.duplex.lock().log.heard += loud as f64 / 100.0;
        loud > 0
    }
}

fn bytes(base64: &Value) -> Result<Vec<u8>, String> {
    base64.as_str().and_then(|text| BASE64_STANDARD.decode(text).ok()).ok_or_else(|| "Invalid audio".into())
}

fn pcm(base64: &Value) -> Result<Vec<f32>, String> {
    let bytes = bytes(base64)?;
    super::ensure(bytes.len().is_multiple_of(2), "Audio must be whole samples")?;
    Ok(Pcm16::default().push(&bytes))
}

fn event(kind: &str, mut fields: Value) -> Value {
    (fields["type"], fields["event_id"]) = (json!(kind), json!("event_1"));
    fields
}

async fn accept(State(duplex): State<Duplex>, uri: Uri, headers: HeaderMap, upgrade: WebSocketUpgrade) -> Response {
    let has = |name: &str, value: &str| headers.get(name).is_some_and(|given| given == value);
    let mut peer = Peer { duplex: duplex.clone(), queue: VecDeque::new() };
    let vendor: Box<dyn Vendor> = match (uri.path(), uri.query()) {
        ("/v1/realtime", Some(query)) if query.starts_with("model=gpt-realtime") => Box::new(realtime::open(&mut peer)),
        ("/v1/live/sessions", None) => Box::<live::Live>::default(),
        (gemini::PATH, None) => Box::<gemini::Gemini>::default(),
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    duplex.lock().log.sockets += 1;
    if let Some(seconds) = duplex.lock().busy.pop_front() {
        return (StatusCode::TOO_MANY_REQUESTS, [("retry-after", seconds.to_string())]).into_response();
    }
    match duplex.is_gemini() {
        true if !has("x-goog-api-key", KEY) => upgrade.on_upgrade(|socket| close(socket, "API key not valid.".into())),
        false if !has("authorization", &format!("Bearer {KEY}")) => StatusCode::UNAUTHORIZED.into_response(),
        _ => upgrade.on_upgrade(|socket| converse(socket, vendor, peer)),
    }
}

async fn close(mut socket: WebSocket, reason: String) {
    _ = socket.send(Message::Close(Some(CloseFrame { code: 1007, reason: reason.into() }))).await;
    while let Some(Ok(_)) = socket.recv().await {}
}

async fn converse(mut socket: WebSocket, mut vendor: Box<dyn Vendor>, mut peer: Peer) {
    let duplex = peer.duplex.clone();
    loop {
        let due = peer.queue.front().map(|(at, _)| *at);
        tokio::select! {
            biased;
            () = sleep_until(due.unwrap_or_else(Instant::now)), if due.is_some() => {
                let (_, message) = peer.queue.pop_front().unwrap();
                let frame = if duplex.is_gemini() { Message::binary(message.to_string()) } else { Message::text(message.to_string()) };
                if message.is_null() || socket.send(frame).await.is_err() {
                    return;
                }
                duplex.lock().log.sent.push(message);
            }
            message = socket.recv() => {
                let Some(Ok(Message::Text(text))) = message else { return };
                let message: Value = serde_json::from_str(&text).unwrap();
                let outcome = vendor.read(&message, &mut peer);
                duplex.lock().log.received.push(message);
                let Err(problem) = outcome else { continue };
                duplex.lock().log.refusals.push(problem.clone());
                if duplex.is_gemini() {
                    return close(socket, problem).await;
                }
                peer.send(event("error", json!({"error": {"type": "invalid_request_error", "code": "invalid_value", "message": problem}})));
            }
        }
    }
}
