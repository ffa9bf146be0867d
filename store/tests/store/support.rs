//! A store on either database, and calls to put in it.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use earwitness_call::{EndReason, Event, EventKind, LOG_FORMAT, Record};
use earwitness_evidence::Contract;
use earwitness_media_core::{MediaTime, RecordingTap, SampleRate};
use earwitness_store::testing::Postgres;
use earwitness_store::{CallLog, Direction, Limits, Live, NewCall, Node, Settings, Store, StoredCall};
use futures_util::TryStreamExt;
use serde_json::{Value as Json, json};
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor, Row};
use tempfile::TempDir;

/// Runs each of these `async fn(Rig)` on both databases.
macro_rules! on_both {
    ($($test:ident),+ $(,)?) => {
        mod sqlite {
            $(#[tokio::test]
            async fn $test() {
                super::$test($crate::support::Rig::new(None).await).await;
            })+
        }
        mod postgres {
            $(#[tokio::test]
            async fn $test() {
                super::$test($crate::support::Rig::new(Some($crate::support::POSTGRES.new_database())).await).await;
            })+
        }
    };
}

/// Asserts that a result is this error.
macro_rules! refused {
    ($result:expr, $error:pat) => {
        match $result {
            Err($error) => {}
            other => panic!("expected {}, got {:?}", stringify!($error), other.map(drop)),
        }
    };
}

pub static POSTGRES: LazyLock<Postgres> = LazyLock::new(Postgres::start);
pub const NUMBER: &str = "+14155550132";
pub const RATE: SampleRate = SampleRate::HZ_8000;
pub const LIMITS: Limits = Limits { at_once: 1000, per_number: 1000, per_number_window: Duration::from_hours(24) };
/// Too long to lapse in a test.
pub const LEASE: Duration = Duration::from_mins(10);
/// A talk in which the job is done. The agent speaks first, and the sides take turns.
pub const BOOKED: [&str; 2] = ["A table for two at 7 pm, please.", "Yes, you're booked for 7 pm."];

pub struct Rig {
    pub folder: TempDir,
    pub settings: Settings,
    pub store: Store,
}

impl Rig {
    pub async fn new(database_url: Option<String>) -> Self {
        // Nothing is posted to the address: it only turns the outbox on.
        let webhook_url = "http://127.0.0.1/hook".parse().ok();
        let settings = Settings { database_url, webhook_url, min_free_mb: 0, ..Settings::default() };
        let folder = tempfile::Builder::new().prefix("data 100%?").tempdir().unwrap();
        Self { store: Store::open(folder.path(), &settings).await.unwrap(), folder, settings }
    }

    /// The store as another process would open it.
    pub async fn open(&self, change: impl FnOnce(&mut Settings)) -> Store {
        let mut settings = self.settings.clone();
        change(&mut settings);
        Store::open(self.folder.path(), &settings).await.unwrap()
    }

    pub async fn node(&self) -> Node {
        self.store.join(LEASE).await.unwrap()
    }

    pub async fn create(&self, call: NewCall) -> StoredCall {
        self.store.create(call, &LIMITS).await.unwrap().call
    }

    /// Queues a call, and has the node claim it.
    pub async fn dial(&self, node: &Node, call: NewCall) -> String {
        let id = self.create(call).await.id;
        node.claim_call(&id, &LIMITS).await.unwrap().unwrap().id
    }

    /// Carries an incoming call with this log and a second of audio.
    pub async fn carry(&self, log: Vec<Event>) -> StoredCall {
        self.store.get(&carry(&self.node().await, log).await).await.unwrap()
    }

    /// Runs SQL behind the store's back, and returns every text in its rows.
    pub async fn sql(&self, statement: &str) -> String {
        let file = url::Url::from_file_path(self.folder.path().join("earwitness.db")).unwrap();
        let url = self.settings.database_url.clone().unwrap_or(format!("sqlite://{}", file.path()));
        let mut connection = AnyConnection::connect(&url).await.unwrap();
        let rows = connection.fetch_all(AssertSqlSafe(statement)).await.unwrap();
        rows.iter().flat_map(|row| (0..row.len()).filter_map(|column| row.try_get::<String, _>(column).ok())).collect()
    }

    /// All the text in the database and in the calls' folders.
    pub async fn all_text(&self) -> String {
        let mut text = String::new();
        for table in
            ["calls", "documents", "events", "idempotency_keys", "proofs", "commands", "tokens", "webhooks", "digests"]
        {
            text += &self.sql(&format!("SELECT * FROM {table}")).await;
        }
        let files = entries(&self.folder.path().join("calls")).into_iter().flat_map(|call| entries(&call));
        text + &files.filter_map(|file| std::fs::read_to_string(file).ok()).collect::<String>()
    }
}

pub fn entries(folder: &Path) -> Vec<std::path::PathBuf> {
    let mut paths: Vec<_> =
        std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

pub fn contract(input: Json) -> Arc<Contract> {
    let contract =
        json!({"goal": "table", "language": "en", "input": input, "require": {"time": true, "confirmed": true}});
    Arc::new(serde_json::from_value(contract).unwrap())
}

pub fn call_to(number: &str) -> NewCall {
    NewCall::new(number, contract(json!({})))
}

pub fn incoming() -> NewCall {
    NewCall { direction: Direction::Inbound, from: Some(NUMBER.into()), ..call_to("+14155550100") }
}

pub fn turn(source: &str, text: &str) -> Json {
    json!({"type": "transcript.final", "source": source, "text": text})
}

pub fn turns(talk: &[&str]) -> Vec<Json> {
    talk.iter().zip(["caller", "callee"].into_iter().cycle()).map(|(text, source)| turn(source, text)).collect()
}

/// A whole log around these events, with the verdict that the call core would give.
pub fn log_of(contract: &Contract, events: Vec<Json>) -> Vec<Event> {
    let started = json!({"type": "call.started", "format": LOG_FORMAT, "callId": "call", "contract": contract,
        "referenceDate": "2027-03-01", "transport": "test", "brain": "test"});
    let ended = json!({"type": "call.ended", "reason": EndReason::AgentHangup, "durationMs": 1000});
    let number = |(seq, mut event): (usize, Json)| {
        let (start, id) = (seq * 2000, format!("t{seq}"));
        let place = json!({"seq": seq, "t": start + 1500, "turnId": id, "startMs": start, "endMs": start + 1500});
        event.as_object_mut().unwrap().extend(place.as_object().unwrap().clone());
        serde_json::from_value(event).unwrap()
    };
    let mut log: Vec<Event> = [started].into_iter().chain(events).chain([ended]).enumerate().map(number).collect();
    let result = Box::new(Record::from_events(&log).unwrap().result);
    log.push(Event { seq: log.len() as u64, t: log[log.len() - 1].t, kind: EventKind::Result { result } });
    log
}

pub fn log(talk: &[&str]) -> Vec<Event> {
    log_of(&contract(json!({})), turns(talk))
}

pub fn append(log: &CallLog, events: &[Event]) {
    events.iter().for_each(|event| log.append(Arc::new(event.clone())));
}

/// The callee's and the agent's samples at this place in a test's audio.
pub fn sample(at: usize) -> [i16; 2] {
    [(at % 9973) as i16 + 1, -((at % 997) as i16)]
}

/// Records these 20 ms frames.
pub fn speak(tap: &mut RecordingTap, frames: Range<usize>) {
    for start in frames.map(|frame| frame * 160) {
        let side = |side: usize| -> Vec<f32> {
            (start..start + 160).map(|at| earwitness_media_core::sample_from_i16(sample(at)[side])).collect()
        };
        tap.push(MediaTime::from_samples(start, RATE), &side(0), &side(1));
    }
}

pub async fn carry(node: &Node, events: Vec<Event>) -> String {
    let call = incoming();
    let id = call.id.clone();
    let (log, mut tap) = node.begin(Live::New(Box::new(call)), RATE, true);
    append(&log, &events);
    speak(&mut tap, 0..50);
    drop(tap);
    log.finish().await.unwrap();
    id
}

/// These bytes of a call's recording.
pub async fn audio(store: &Store, id: &str, range: Range<u64>) -> Vec<u8> {
    let Ok(Some(recording)) = store.recording(id).await else { return Vec::new() };
    recording.read(range).try_collect::<Vec<_>>().await.unwrap().concat()
}

/// Asserts that a WAV file holds exactly the first `frames` that [`speak`] records.
pub fn assert_audio(wav: &[u8], frames: usize) {
    let mut reader = hound::WavReader::new(wav).unwrap();
    assert_eq!((reader.spec().channels, reader.spec().sample_rate, reader.duration()), (2, 8000, frames as u32 * 160));
    assert!(reader.samples::<i16>().map(Result::unwrap).eq((0..frames * 160).flat_map(sample)));
}

/// Waits for something that is sure to happen.
pub async fn until(mut happened: impl AsyncFnMut() -> bool) {
    for _ in 0..3000 {
        if happened().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    panic!("it never happened");
}

pub async fn until_logged(store: &Store, id: &str, events: usize) {
    until(async || store.log(id).await.is_ok_and(|log| log.len() >= events)).await;
}

/// Runs `work` on a node of its own, which then dies with no chance to tidy up.
pub async fn on_doomed_node<T: Send + 'static>(
    folder: &Path,
    settings: &Settings,
    work: impl AsyncFnOnce(Store, &Node) -> (T, Option<(CallLog, RecordingTap)>) + Send + 'static,
) -> T {
    let (folder, settings) = (folder.to_owned(), settings.clone());
    let run = move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let (node, (outcome, call)) = runtime.block_on(async {
            let store = Store::open(&folder, &settings).await.unwrap();
            let node = store.join(Duration::from_secs(1)).await.unwrap();
            let done = work(store, &node).await;
            (node, done)
        });
        drop(runtime);
        drop((node, call));
        outcome
    };
    tokio::task::spawn_blocking(run).await.unwrap()
}
