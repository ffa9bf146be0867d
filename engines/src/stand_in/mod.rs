//! Deepgram, OpenAI and ElevenLabs on loopback, for tests. They refuse what the vendors' references rule out, and
//! fail on request. `make test-sdks` drives them with the vendors' own SDKs.

mod deepgram;
mod sounds;
mod transcription;
mod voices;
mod wire;

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::Router;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use url::Url;

use crate::Choice;
pub use sounds::{WORDS, speech, tones};

/// Something that goes wrong with one request or socket.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// HTTP 429, with this many seconds in `Retry-After`.
    Busy(u64),
    /// The connection is cut in the middle of a word.
    Cut,
    /// It is accepted, and nothing comes.
    Stall,
    /// Half of a voice's audio comes, and then nothing.
    StallMidway,
    /// It is accepted only after this long.
    Slow(Duration),
    /// A stream gives partial results alone.
    NeverFinal,
    /// The answer is a web page.
    Garbage,
    /// A Realtime model says something else.
    Reword,
}

/// What the stand-in has seen.
#[derive(Debug, Clone, Default)]
pub struct Log {
    /// Requests and sockets, accepted or not.
    pub requests: usize,
    /// Why each was refused that the vendor would refuse.
    pub refusals: Vec<String>,
    /// The audio that each recogniser's socket was sent.
    pub streams: Vec<Vec<f32>>,
    /// The sockets that are open now.
    pub open_sockets: usize,
    /// The texts that voices were given.
    pub texts: Vec<String>,
}

#[derive(Default)]
struct State {
    faults: VecDeque<Fault>,
    delay: Duration,
    is_eager: bool,
    told: Option<String>,
    log: Log,
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<State>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// All three vendors on one port. Dropping it stops the listening.
pub struct StandIn {
    url: Url,
    shared: Shared,
    _server: JoinSet<io::Result<()>>,
}

impl StandIn {
    /// The one key that it takes.
    pub const KEY: &str = "stand-in-key";
    /// The one ElevenLabs voice that it has.
    pub const VOICE_ID: &str = "stand1nVoice00000000";

    /// Listens on a free port.
    pub async fn start() -> io::Result<Self> {
        let (listener, shared) = (TcpListener::bind("127.0.0.1:0").await?, Shared::default());
        let url = format!("http://{}", listener.local_addr()?).parse().map_err(io::Error::other)?;
        let routes = Router::new()
            .route("/v1/listen", get(deepgram::nova).post(transcription::deepgram))
            .route("/v2/listen", get(deepgram::flux))
            .route("/v1/audio/transcriptions", post(transcription::openai))
            .route("/v1/audio/speech", post(voices::openai))
            .route("/v1/realtime", get(voices::realtime))
            .route("/v1/text-to-speech/{voice}/stream", post(voices::elevenlabs))
            .with_state(shared.clone());
        let mut server = JoinSet::new();
        server.spawn(axum::serve(listener.tap_io(|socket| _ = socket.set_nodelay(true)), routes).into_future());
        Ok(Self { url, shared, _server: server })
    }

    /// Its address. OpenAI's API is under `/v1`.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// The config for the engine `name`, such as `deepgram:nova-3`, pointed here.
    pub fn choice(&self, name: &str) -> Choice {
        let url = self.url.join(if name.starts_with("openai") { "/v1" } else { "/" }).ok();
        Choice { url, key: Some(Self::KEY.into()), ..name.into() }
    }

    /// Makes the next request or socket that has no fault yet fail so.
    pub fn fail(&self, fault: Fault) {
        self.shared.lock().faults.push_back(fault);
    }

    /// Holds each answer back for this long.
    pub fn set_delay(&self, delay: Duration) {
        self.shared.lock().delay = delay;
    }

    /// Has Flux answer every 10 ms of audio, and not every 240, so that the delay is all of its time.
    pub fn update_at_every_frame(&self) {
        self.shared.lock().is_eager = true;
    }

    /// Has the next sound heard as `text`, whatever it is. Until this is called, only [`tones`] make words.
    pub fn tell(&self, text: &str) {
        self.shared.lock().told = Some(text.to_owned());
    }

    /// What it has seen so far.
    pub fn log(&self) -> Log {
        self.shared.lock().log.clone()
    }
}
