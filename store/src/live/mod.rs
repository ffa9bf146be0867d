//! Saving calls as they go. A call hands over its events and audio and never waits.
//!
//! For each node, one task writes every call's events to the database in batches, and one thread writes their files.

mod batch;
mod files;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread::{self, Thread};
use std::time::Duration;

use earwitness_call::Event;
use earwitness_media_core::{RecordingTap, SampleRate, recording_tap};
use jiff::Timestamp;
use tokio::sync::{mpsc, oneshot};

use crate::calls::check_id;
use crate::error::disk;
use crate::node::Life;
use crate::{NewCall, Node, Result, StoreError};
use batch::{Message, OpenCall, Start};
use files::CallFiles;

/// Audio that can wait for a slow disk. Beyond it, the recording gets silence and the call goes on.
const AUDIO_BACKLOG: Duration = Duration::from_secs(5);
/// How many of a call's events can wait for the database: over half an hour of talk.
pub const EVENT_BACKLOG: usize = 2048;

/// The call that has been answered.
#[derive(Debug, Clone)]
pub enum Live {
    /// The one with this id, which this node has claimed.
    Claimed(String),
    /// One that is not stored yet, such as an incoming call.
    New(Box<NewCall>),
}

/// The way in to a node's task and thread. They stop once it is dropped and the last call is saved.
#[derive(Clone)]
pub(crate) struct Writer {
    /// Unbounded, as each call bounds its own share.
    messages: mpsc::UnboundedSender<Message>,
    files: std::sync::mpsc::Sender<CallFiles>,
    thread: Thread,
    runtime: tokio::runtime::Handle,
}

impl Writer {
    pub fn start(life: &Arc<Life>) -> Result<Self> {
        let ((messages, inbox), (files, arrivals)) = (mpsc::unbounded_channel(), std::sync::mpsc::channel());
        let thread = thread::Builder::new().name("store".into()).spawn(move || files::run(&arrivals));
        let thread = thread.map_err(disk(&life.store.0.root))?.thread().clone();
        tokio::spawn(batch::run(life.store.clone(), inbox));
        Ok(Self { messages, files, thread, runtime: tokio::runtime::Handle::current() })
    }
}

/// What a call's end of its log shares with the writer.
struct Backlog {
    id: String,
    /// Events that are not in the database yet.
    waiting: AtomicUsize,
    overflowed: AtomicBool,
}

/// The call's end of its log. If it is dropped before the `result` event, the call ends as an `error`.
///
/// **Overflow:** once [`EVENT_BACKLOG`] events are waiting, the log stops there and the call ends as an `error`.
/// A log with a hole could prove a booking that was later retracted, while one that stops short is never complete.
pub struct CallLog {
    sender: Sender,
    saved: oneshot::Receiver<Result<Option<PathBuf>>>,
}

struct Sender {
    backlog: Arc<Backlog>,
    messages: mpsc::UnboundedSender<Message>,
}

impl Drop for Sender {
    fn drop(&mut self) {
        _ = self.messages.send(Message::Close(self.backlog.clone()));
    }
}

impl CallLog {
    /// Adds the next event. It never waits.
    pub fn append(&self, event: Arc<Event>) {
        let Sender { backlog, messages } = &self.sender;
        if backlog.overflowed.load(Relaxed) || backlog.waiting.fetch_add(1, Relaxed) >= EVENT_BACKLOG {
            return backlog.overflowed.store(true, Relaxed);
        }
        _ = messages.send(Message::Event(backlog.clone(), event));
    }

    /// Waits until the call is stored as ended, through any outage of the database. Drop the recording's tap first.
    ///
    /// Returns the call's folder, unless recordings go to S3. Saving goes on even if this is no longer awaited.
    pub async fn finish(self) -> Result<Option<PathBuf>> {
        drop(self.sender);
        self.saved.await.unwrap_or(Err(StoreError::Behind))
    }
}

impl Node {
    /// Starts saving a call that has been answered. Neither this nor the two ends that it returns ever wait.
    ///
    /// Audio is kept if both `record` and the store's settings say so.
    pub fn begin(&self, call: Live, rate: SampleRate, record: bool) -> (CallLog, RecordingTap) {
        let (store, writer) = (self.store(), &self.writer);
        let (id, new) = match call {
            Live::Claimed(id) => (id, None),
            Live::New(new) => (new.id.clone(), Some(new)),
        };
        let record = record && store.0.settings.record;
        let (tap, drain) = recording_tap(rate, if record { AUDIO_BACKLOG } else { Duration::ZERO });
        let backlog = Arc::new(Backlog { id, waiting: AtomicUsize::new(0), overflowed: AtomicBool::new(false) });
        let (report, saved) = oneshot::channel();
        if let Err(error) = check_id(&backlog.id) {
            _ = report.send(Err(error));
        } else {
            let (files, link) = CallFiles::new(store, &backlog.id, record.then_some(drain), writer);
            let start = Start { new, at: Timestamp::now(), recording: record.then_some(rate) };
            _ = writer.files.send(files);
            _ = writer.messages.send(Message::Open(Box::new(OpenCall::new(&self.life, &backlog, start, link, report))));
        }
        (CallLog { sender: Sender { backlog, messages: writer.messages.clone() }, saved }, tap)
    }
}
