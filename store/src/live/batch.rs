//! The task that writes live calls to the database: one transaction a round, however many calls there are.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use earwitness_call::{EndReason, Event};
use earwitness_media_core::SampleRate;
use jiff::Timestamp;
use serde_json::json;
use tokio::sync::{Semaphore, mpsc, oneshot};
use tokio::time::{Instant, sleep, sleep_until};

use super::Backlog;
use super::files::Link;
use crate::calls::{Ending, forget_secrets, is_simulated, load, settle_attempt};
use crate::db::{Transaction, commit, name_of, sql};
use crate::error::check_name;
use crate::events::{self, BATCH};
use crate::journal::Journal;
use crate::node::Life;
use crate::{NewCall, Result, Status, Store, StoreError, do_not_call};

/// The least time between two rounds, and so the most that an event waits.
const ROUND: Duration = Duration::from_millis(200);
/// The pause before a failed write is tried again.
const RETRY: Duration = Duration::from_millis(500);

/// Calls that end together take turns, so that they leave connections for the batches, the heartbeat and the API.
struct Turns {
    ending: Semaphore,
    /// Apart, so that no result waits for another call's upload.
    filing: Semaphore,
}

pub(super) enum Message {
    Open(Box<OpenCall>),
    Event(Arc<Backlog>, Arc<Event>),
    Close(Arc<Backlog>),
}

/// What the database must be told before a call's first event.
pub(super) struct Start {
    pub new: Option<Box<NewCall>>,
    pub at: Timestamp,
    pub recording: Option<SampleRate>,
}

pub(super) struct OpenCall {
    life: Arc<Life>,
    backlog: Arc<Backlog>,
    start: Option<Start>,
    journal: Journal,
    /// Events received since the last commit.
    received: usize,
    /// How many of the journal's lines have gone to the call's folder.
    copied: usize,
    closed: bool,
    /// It was ended by another node, which took this one for dead.
    lost: bool,
    files: Link,
    report: oneshot::Sender<Result<Option<PathBuf>>>,
}

impl OpenCall {
    pub fn new(
        life: &Arc<Life>,
        backlog: &Arc<Backlog>,
        start: Start,
        files: Link,
        report: oneshot::Sender<Result<Option<PathBuf>>>,
    ) -> Self {
        let (life, backlog, start, journal) = (life.clone(), backlog.clone(), Some(start), Journal::default());
        Self { life, backlog, start, journal, received: 0, copied: 0, closed: false, lost: false, files, report }
    }

    fn id(&self) -> &str {
        &self.backlog.id
    }

    fn is_waiting(&self) -> bool {
        self.start.is_some() || self.received > 0
    }

    fn copy_to_folder(&mut self) {
        self.files.append(&self.journal.lines[self.copied..]);
        self.copied = self.journal.lines.len();
    }

    fn committed(&mut self) {
        self.backlog.waiting.fetch_sub(self.received, Relaxed);
        (self.start, self.received, self.copied) = (None, 0, 0);
        self.journal.lines.clear();
        self.journal.revised.clear();
    }

    async fn mark_live(&self, store: &Store, tx: &mut Transaction, start: &Start) -> Result<()> {
        if let Some(new) = &start.new
            && store.insert(tx, new, Status::Dialling, start.at).await?
        {
            sql!("UPDATE calls SET owner = $2 WHERE id = $1", self.id(), self.life.id).run(tx).await?;
        }
        let update = sql!(
            "UPDATE calls SET status = 'live', started_at = $3, recording_place = $4, recording_rate = $5
             WHERE id = $1 AND owner = $2 AND status = 'dialling'",
            self.id(),
            self.life.id,
            start.at,
            start.recording.map(|_| name_of(store.0.audio.place())),
            start.recording.map(SampleRate::hz),
        );
        if update.run(tx).await? > 0 {
            forget_secrets(tx, self.id()).await?;
            settle_attempt(tx, self.id(), "answered").await?;
        }
        Ok(())
    }

    /// Stores what its new events call for besides themselves.
    async fn write_effects(&self, store: &Store, tx: &mut Transaction) -> Result<()> {
        for line in &self.journal.revised {
            events::put(tx, self.id(), line).await?;
        }
        for line in self.journal.lines.iter().filter(|line| matches!(&*line.kind, "alert" | "do_not_call")) {
            let call = load(tx, self.id()).await?;
            let real = |number: &&str| !is_simulated(number) && check_name("a number", number).is_ok();
            if line.kind == "alert" {
                store.queue_webhook(tx, &call, Some(line)).await?;
            } else if let Some(number) = call.number().filter(real) {
                do_not_call::add(tx, number, "callee", None, Some(self.id())).await?;
            }
        }
        Ok(())
    }

    /// Ends the call, once all its events are stored.
    async fn finish(self, turns: Arc<Turns>) {
        let Self { life, backlog, journal, files, report, lost, .. } = self;
        let (store, id, whole) = (&life.store, &*backlog.id, journal.judged());
        let logged = if backlog.overflowed.load(Relaxed) { Err(StoreError::Behind) } else { Ok(()) };
        let ending = whole.map_or_else(|| Ending::cut(EndReason::Error, "the call's log stops short"), Ending::Judged);
        // First, so that a call which is seen to have ended has all its audio.
        let written = files.finish().await;
        let (turn, mut retried) = (turns.ending.acquire().await, false);
        let ended = loop {
            match store.end(id, &[Status::Live], Some(&life.id), ending.clone()).await {
                Err(StoreError::Database(_)) => sleep(RETRY).await,
                // The commit went through, and only its answer was lost.
                Err(StoreError::WrongStatus(Status::Ended)) if retried && !lost => break Ok(None),
                ended => break ended.map(|(_, chore)| chore),
            }
            retried = true;
        };
        drop(turn);
        let _turn = turns.filing.acquire().await;
        let ended = match ended {
            Ok(Some(chore)) => store.do_chore(id, &chore).await,
            Ok(None) => store.settle_files(id).await,
            // This node has gone on writing files since another ended or deleted the call.
            Err(error @ (StoreError::WrongStatus(Status::Ended) | StoreError::NotFound)) => {
                store.settle_files(id).await.and(Err(error))
            }
            Err(error) => Err(error),
        };
        let folder = (!store.0.audio.uses_s3()).then(|| store.folder(id));
        drop(life);
        _ = report.send(logged.and(ended).and(written).map(|()| folder));
    }
}

/// Runs until the node and all its logs are dropped and everything is written.
pub(super) async fn run(store: Store, mut inbox: mpsc::UnboundedReceiver<Message>) {
    // By the address of the backlog, which unlike an id cannot be given twice.
    let mut calls: HashMap<usize, Box<OpenCall>> = HashMap::new();
    let (mut messages, mut failing) = (Vec::new(), false);
    let turns = Arc::new(Turns { ending: Semaphore::new(2), filing: Semaphore::new(3) });
    loop {
        if !(failing && inbox.is_empty()) && inbox.recv_many(&mut messages, usize::MAX).await == 0 {
            return;
        }
        let began = Instant::now();
        messages.drain(..).for_each(|message| receive(&mut calls, message));
        let mut waiting: Vec<_> = calls.values_mut().map(|call| &mut **call).filter(|call| call.is_waiting()).collect();
        waiting.iter_mut().for_each(|call| call.copy_to_folder());
        if !waiting.is_empty() {
            let written = write(&store, &mut waiting).await;
            store.note_write(&written);
            failing = written.is_err();
        }
        for (_, call) in calls.extract_if(|_, call| call.closed && !call.is_waiting()) {
            tokio::spawn(call.finish(turns.clone()));
        }
        sleep_until(began + if failing { RETRY } else { ROUND }).await;
    }
}

fn receive(calls: &mut HashMap<usize, Box<OpenCall>>, message: Message) {
    let key = |backlog: &Arc<Backlog>| Arc::as_ptr(backlog).addr();
    match message {
        Message::Open(call) => _ = calls.insert(key(&call.backlog), call),
        Message::Event(backlog, event) => {
            if let Some(call) = calls.get_mut(&key(&backlog)) {
                call.journal.push(json!(event));
                call.received += 1;
            }
        }
        Message::Close(backlog) => calls.get_mut(&key(&backlog)).into_iter().for_each(|call| call.closed = true),
    }
}

/// Writes all that is waiting. Every step can be repeated, since a commit that seemed to fail may have gone through.
async fn write(store: &Store, calls: &mut [&mut OpenCall]) -> Result<()> {
    let mut tx = store.db().begin().await?;
    for call in calls.iter() {
        if let Some(start) = &call.start {
            call.mark_live(store, &mut tx, start).await?;
        }
    }
    let held = hold_own(store, &mut tx, calls).await?;
    let mut lines = Vec::new();
    for call in calls.iter().filter(|call| held.contains(call.id())) {
        call.write_effects(store, &mut tx).await?;
        lines.extend(call.journal.lines.iter().map(|line| (call.id(), line)));
    }
    events::append(&mut tx, &lines).await?;
    commit(tx).await?;
    for call in calls {
        if !held.contains(call.id()) && !std::mem::replace(&mut call.lost, true) {
            tracing::error!(id = call.id(), "the call is no longer this node's, so the rest of it is not stored");
            call.files.stop_log();
        }
        call.committed();
    }
    store.0.logged.send_replace(());
    Ok(())
}

/// Holds those of the calls that are still live here, so that nothing is ever added to a log that another has closed.
async fn hold_own(store: &Store, tx: &mut Transaction, calls: &[&mut OpenCall]) -> Result<HashSet<String>> {
    let mut held = HashSet::new();
    for calls in calls.chunks(BATCH) {
        let hint = store.db().without_index();
        let mut query =
            sql!("SELECT id FROM calls WHERE {hint}status = 'live' AND owner = $1 AND id IN (", calls[0].life.id);
        // Filled with repeats, so that there are few statements to prepare.
        for (place, call) in calls.iter().cycle().take(calls.len().next_power_of_two()).enumerate() {
            query.push(if place == 0 { "" } else { ", " }).push_value(call.id());
        }
        query.push(") ").push(store.db().for_update());
        for row in query.all(tx).await? {
            held.insert(row.get("id")?);
        }
    }
    Ok(held)
}
