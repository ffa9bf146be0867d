//! The calls on this node: the lines that they hold, each on its own task, and the way in to each.

mod operator;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use earwitness_call::{Agent, BuiltIn, Call, EndReason, Event, EventKind, Input, Setup};
use earwitness_engines::Priority;
use earwitness_media_core::G711;
use earwitness_sip_bridge::{Direction, Leg};
use earwitness_store::{CallLog, Live, Node, Status, Store, StoreError};
use futures_util::future::join_all;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, broadcast, mpsc, watch};
use tracing::Instrument;

use crate::config::Config;
use crate::engines::Engines;
use crate::job::Job;
use crate::metrics::Metrics;
use crate::session::Session;
pub(crate) use operator::Operator;

/// This many of the agent's likely lines are rendered before the first call is taken.
const LINES_BEFORE_READY: usize = 14;
const NOTICES: usize = 1024;
/// Commands that can wait for one call. Any more are refused.
const COMMANDS: usize = 8;
/// Other nodes close this one's calls once it has been silent for this long.
const LEASE: Duration = Duration::from_secs(10);

/// Something that happened on a call. Unlike what is stored, it is not masked.
#[derive(Debug, Clone)]
pub enum Notice {
    /// An event was logged for the call with this id.
    Event(Arc<str>, Arc<Event>),
    /// The call is over and is saved, in this folder unless recordings go to an object store; or it could not be.
    Saved(Arc<str>, Result<Option<PathBuf>, String>),
}

/// One of the `max_calls` places.
pub(crate) type Line = OwnedSemaphorePermit;

/// A call whose audio has begun.
pub(crate) struct Connected {
    pub id: Arc<str>,
    pub leg: Leg,
    pub job: Job,
    pub transport: &'static str,
    pub row: Live,
    pub record: bool,
}

pub(crate) struct Switchboard {
    pub config: Config,
    pub store: Store,
    pub node: Node,
    pub metrics: Metrics,
    engines: OnceLock<Engines>,
    draining: AtomicBool,
    lines: Arc<Semaphore>,
    /// Each call's way in.
    live: watch::Sender<HashMap<Arc<str>, mpsc::Sender<Input>>>,
    notices: broadcast::Sender<Notice>,
}

impl Switchboard {
    pub async fn new(config: Config, store: Store) -> Result<Arc<Self>, StoreError> {
        Ok(Arc::new(Self {
            lines: Arc::new(Semaphore::new(line_count(&config) as usize)),
            node: store.join(LEASE).await?,
            config,
            store,
            metrics: Metrics::new(),
            engines: OnceLock::new(),
            draining: AtomicBool::new(false),
            live: watch::Sender::default(),
            notices: broadcast::Sender::new(NOTICES),
        }))
    }

    /// Renders the first lines of each job, then takes calls.
    pub async fn open(&self, engines: Engines, jobs: Vec<&Job>) {
        let render = |line, priority| engines.speech.render(line, G711::MuLaw, priority);
        let mut later = Vec::new();
        for job in jobs {
            let agent = BuiltIn::new(job.contract.clone(), job.today.unwrap_or_else(|| self.config.today()));
            let mut lines = agent.map(|agent| agent.likely_lines()).unwrap_or_default().into_iter();
            join_all(lines.by_ref().take(LINES_BEFORE_READY).map(|line| render(line, Priority::Live))).await;
            later.extend(lines);
        }
        later.into_iter().for_each(|line| drop(render(line, Priority::Speculative)));
        _ = self.engines.set(engines);
    }

    pub fn engines(&self) -> Option<&Engines> {
        self.engines.get()
    }

    /// Why no call can be accepted, even for later. It never waits on the database.
    pub fn accepting(&self) -> Result<(), String> {
        if self.draining.load(Ordering::Relaxed) {
            return Err("the server is stopping".into());
        }
        self.store.health().map_err(|why| why.to_string())
    }

    /// Why no call can be held now.
    pub fn readiness(&self) -> Result<(), String> {
        self.accepting()?;
        self.engines.get().map(drop).ok_or_else(|| "the models are loading".into())
    }

    pub fn has_free_line(&self) -> bool {
        self.lines.available_permits() > 0
    }

    pub fn take_line(&self) -> Result<Line, String> {
        self.accepting()?;
        self.lines.clone().try_acquire_owned().map_err(|_| "max_calls are in progress".into())
    }

    pub fn render_metrics(&self) -> String {
        self.metrics.live_calls.set(self.live.borrow().len() as i64);
        self.metrics.render(self.engines.get().map(|engines| engines.pool.load()))
    }

    pub fn notices(&self) -> broadcast::Receiver<Notice> {
        self.notices.subscribe()
    }

    pub fn stop_admitting(&self) {
        self.draining.store(true, Ordering::Relaxed);
    }

    pub async fn all_ended(&self) {
        // A call holds its line from its webhook on, before it is live.
        _ = self.lines.acquire_many(line_count(&self.config)).await;
        _ = self.live.subscribe().wait_for(HashMap::is_empty).await;
    }

    pub fn cancel_calls(&self) {
        self.lines.close();
        for call in self.live.borrow().values() {
            _ = call.try_send(Input::Ended(EndReason::Cancelled));
        }
    }

    /// The way in to a call that is on this node.
    pub fn control(&self, id: &str) -> Option<mpsc::Sender<Input>> {
        self.live.borrow().get(id).filter(|control| !control.is_closed()).cloned()
    }

    /// Runs a call's whole time on this node, on a task of its own, so that a panic costs only that call.
    pub fn start<F>(self: &Arc<Self>, id: Arc<str>, line: Line, call: impl FnOnce(mpsc::Receiver<Input>) -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let (board, (control, inputs)) = (self.clone(), mpsc::channel(COMMANDS));
        board.live.send_modify(|live| _ = live.insert(id.clone(), control.clone()));
        let call = tokio::spawn(call(inputs).instrument(tracing::info_span!("call", id = &*id)));
        tokio::spawn(async move {
            if let Err(panic) = call.await {
                tracing::error!(id = &*id, "the call crashed: {panic}");
                // A live call's log closes itself when it is dropped.
                _ = board.store.close(&id, &[Status::Dialling], EndReason::Error, Some("the call crashed")).await;
                _ = board.notices.send(Notice::Saved(id.clone(), Err(panic.to_string())));
            }
            drop(line);
            // A redial may already have taken this id's place.
            board.live.send_modify(|live| {
                if live.get(&id).is_some_and(|current| current.same_channel(&control)) {
                    live.remove(&id);
                }
            });
        });
    }

    /// Holds the conversation, and saves it.
    pub async fn talk(&self, call: Connected, control: mpsc::Receiver<Input>) {
        let Connected { id, leg, job, transport, row, record } = call;
        let (log, tap) = self.node.begin(row, leg.rate(), record);
        let today = job.today.unwrap_or_else(|| self.config.today());
        if let (Some(engines), Ok(agent)) = (self.engines.get(), BuiltIn::new(job.contract.clone(), today)) {
            let incoming = leg.call().direction == Direction::Inbound;
            let setup =
                Setup { call_id: id.to_string(), contract: job.contract, today, transport: transport.into(), incoming };
            let note = |event: Event| {
                self.metrics.observe(&event.kind);
                if let EventKind::CallEnded { reason, duration_ms } = &event.kind {
                    tracing::info!(reason = reason.as_str(), duration_ms, "call ended");
                }
                let event = Arc::new(event);
                _ = self.notices.send(Notice::Event(id.clone(), event.clone()));
                log.append(event);
            };
            tracing::info!(call_sid = leg.call().sid, "call started");
            let session = Session::new(leg, Call::new(setup, Box::new(agent)), engines.clone(), tap);
            self.metrics.underruns.inc_by(session.run(control, note).await);
        } else {
            drop((leg, tap));
        }
        self.save(id, log).await;
    }

    /// Waits until a call's log is stored, through any outage.
    pub async fn save(&self, id: Arc<str>, log: CallLog) {
        let saved = log.finish().await.map_err(|error| error.with_cause());
        if let Err(error) = &saved {
            self.metrics.store_errors.inc();
            tracing::error!("{error}");
        }
        _ = self.notices.send(Notice::Saved(id, saved));
    }
}

fn line_count(config: &Config) -> u32 {
    config.max_calls.get().min(1 << 24) as u32
}
