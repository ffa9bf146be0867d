//! The thread that writes live calls' audio, and the copy of each log in its folder.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use earwitness_media_core::{RecordingDrain, SampleRate};
use serde_json::Value as Json;
use tokio::sync::oneshot;

use super::Writer;
use crate::audio::{Upload, wav};
use crate::error::disk;
use crate::events::StoredEvent;
use crate::files::CONTRACT;
use crate::{EVENTS, RECORDING, Result, Store, StoreError, files};

/// How often every live call is written. A crash loses at most this much.
const ROUND: Duration = Duration::from_millis(500);
/// How many bytes of a log can wait for a slow disk. Beyond it, the copy stops until the call is over.
const LOG_BACKLOG: usize = 1 << 20;
/// How long a call's result waits for the last of its audio.
const LAST_AUDIO_LIMIT: Duration = Duration::from_secs(10);

#[derive(Default)]
struct Shared {
    lines: Mutex<String>,
    closed: AtomicBool,
}

/// The database task's end of a call's files.
pub(super) struct Link {
    shared: Arc<Shared>,
    copies_log: bool,
    thread: Thread,
    written: oneshot::Receiver<Result<()>>,
    uploaded: Option<tokio::task::JoinHandle<Result<()>>>,
}

impl Link {
    pub fn append(&mut self, lines: &[StoredEvent]) {
        let mut waiting = self.shared.lines.lock().unwrap_or_else(PoisonError::into_inner);
        self.copies_log &= waiting.len() < LOG_BACKLOG;
        if self.copies_log {
            waiting.extend(lines.iter().flat_map(|line| [&line.json, "\n"]));
        }
    }

    pub fn stop_log(&mut self) {
        self.copies_log = false;
    }

    /// Has the rest written now, and waits for it.
    pub async fn finish(self) -> Result<()> {
        self.shared.closed.store(true, Ordering::Release);
        self.thread.unpark();
        let all = async {
            let written = self.written.await.unwrap_or(Err(StoreError::Behind));
            match self.uploaded {
                Some(uploaded) => uploaded.await.unwrap_or(Err(StoreError::Behind)).and(written),
                None => written,
            }
        };
        tokio::time::timeout(LAST_AUDIO_LIMIT, all).await.unwrap_or(Err(StoreError::Behind))
    }
}

/// The thread's end of a call's files. A failure ends that one file, and never the call.
pub(super) struct CallFiles {
    folder: PathBuf,
    shared: Arc<Shared>,
    audio: Option<RecordingDrain>,
    upload: Option<Upload>,
    recording: Option<File>,
    /// Bytes of audio so far.
    recorded: u64,
    log_begun: bool,
    log_failed: bool,
    outcome: Result<()>,
    written: oneshot::Sender<Result<()>>,
}

impl CallFiles {
    pub fn new(store: &Store, id: &str, audio: Option<RecordingDrain>, writer: &Writer) -> (Self, Link) {
        let (shared, (sender, written)) = (Arc::<Shared>::default(), oneshot::channel());
        let (upload, sending) = audio.as_ref().and_then(|_| store.0.audio.upload(id)).unzip();
        let link = Link {
            shared: shared.clone(),
            copies_log: !store.0.audio.uses_s3(),
            thread: writer.thread.clone(),
            written,
            uploaded: sending.map(|sending| writer.runtime.spawn(sending)),
        };
        let (folder, outcome) = (store.folder(id), Ok(()));
        let files = Self {
            folder,
            shared,
            audio,
            upload,
            recording: None,
            recorded: 0,
            log_begun: false,
            log_failed: false,
            outcome,
            written: sender,
        };
        (files, link)
    }

    fn write(&mut self, audio: &mut Vec<u8>) {
        let lines = std::mem::take(&mut *self.shared.lines.lock().unwrap_or_else(PoisonError::into_inner));
        if !lines.is_empty() && !self.log_failed {
            // Opened each time, so that a call holds one file descriptor and not two.
            let appended = self.open(EVENTS, true).and_then(|mut file| file.write_all(lines.as_bytes()));
            self.log_failed = appended.is_err();
            if !std::mem::replace(&mut self.log_begun, true) {
                // It is written again at the call's end, where a failure is reported.
                _ = self.write_contract(&lines);
            }
        }
        let Some(drain) = &mut self.audio else { return };
        audio.clear();
        drain.drain(|block| wav::encode(block, audio));
        let rate = drain.rate();
        if let Some(upload) = &self.upload {
            upload.send(self.recorded, audio);
        } else if let Err(cause) = self.record(rate, audio) {
            tracing::error!("the recording in {} stops here: {cause}", self.folder.display());
            (self.audio, self.outcome) = (None, Err(disk(&self.folder)(cause)));
        }
        self.recorded += audio.len() as u64;
    }

    /// Copies the contract out of the log's first line.
    fn write_contract(&self, lines: &str) -> Result<()> {
        let started: Json = serde_json::from_str(lines.lines().next().unwrap_or_default())?;
        files::replace(&self.folder, CONTRACT, &format!("{:#}\n", started["contract"]))
    }

    /// Adds to the WAV file and brings its header up to date, so that it can be played at any time.
    fn record(&mut self, rate: SampleRate, audio: &[u8]) -> io::Result<()> {
        let file = match self.recording.take() {
            Some(file) => file,
            None => self.open(RECORDING, false)?,
        };
        let file = self.recording.insert(file);
        file.seek(SeekFrom::Start(wav::HEADER + self.recorded))?;
        file.write_all(audio)?;
        file.rewind()?;
        file.write_all(&wav::header(rate, 2, self.recorded + audio.len() as u64))
    }

    fn open(&self, name: &str, append: bool) -> io::Result<File> {
        files::create_private_dir(&self.folder).map_err(|error| io::Error::other(error.with_cause()))?;
        files::private_file().append(append).open(self.folder.join(name))
    }
}

/// Runs until the node is dropped and its last call is written.
pub(super) fn run(arrivals: &Receiver<CallFiles>) {
    let (mut calls, mut audio, mut next_round) = (Vec::new(), Vec::new(), Instant::now());
    loop {
        if calls.is_empty() {
            let Ok(call) = arrivals.recv() else { return };
            calls.push(call);
        }
        calls.extend(arrivals.try_iter());
        // Woken between rounds, it writes only the calls that are over.
        let whole_round = Instant::now() >= next_round;
        if whole_round {
            next_round = Instant::now() + ROUND;
        }
        let over = calls.extract_if(.., |call| {
            let closed = call.shared.closed.load(Ordering::Acquire) || call.written.is_closed();
            if closed || whole_round {
                call.write(&mut audio);
            }
            closed
        });
        over.for_each(|call| _ = call.written.send(call.outcome));
        thread::park_timeout(next_round.saturating_duration_since(Instant::now()));
    }
}
