//! The calls on this node: the lines that they hold, each on its own task, and the way in to each.

mod observer;
mod operator;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use earwitness_call::{Agent, BuiltIn, EndReason, Event, Input, Setup};
use earwitness_engines::Meter;
use earwitness_media_core::G711;
use earwitness_sip_bridge::{Direction, Leg};
use earwitness_store::{CallLog, Live, Node, Status, Store, StoreError};
use tokio::sync::{broadcast, mpsc, watch};
use tracing::Instrument;
use tracing::field::Empty;

use crate::admission::{self, Busy, Line, Lines};
use crate::agents;
use crate::config::Config;
use crate::engines::Engines;
use crate::job::Job;
use crate::metrics::{Metrics, Now};
use crate::session::Session;
use observer::Observer;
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
    pub metrics: Arc<Metrics>,
    pub lines: Arc<Lines>,
    engines: OnceLock<Engines>,
    draining: AtomicBool,
    /// Each call's way in.
    live: watch::Sender<HashMap<Arc<str>, mpsc::Sender<Input>>>,
    notices: broadcast::Sender<Notice>,
}

impl Switchboard {
    pub async fn new(config: Config, store: Store) -> Result<Arc<Self>, StoreError> {
        Ok(Arc::new(Self {
            lines: Arc::new(Lines::new(config.max_calls)),
            node: store.join(LEASE).await?,
            config,
            store,
            metrics: Arc::new(Metrics::new()),
            engines: OnceLock::new(),
            draining: AtomicBool::new(false),
            live: watch::Sender::default(),
            notices: broadcast::Sender::new(NOTICES),
        }))
    }

    /// Measures the engines and renders the first lines of each job, then takes calls.
    pub async fn open(&self, engines: Engines, jobs: Vec<&Job>) {
        let turn = admission::cost_of_a_turn(&engines).await;
        let mut later = Vec::new();
        for job in jobs {
            let agent = BuiltIn::new(job.contract.clone(), job.today.unwrap_or_else(|| self.config.today()));
            let mut lines = agent.map(|agent| agent.likely_lines()).unwrap_or_default().into_iter();
            let speech = &engines.speaking(job.contract.language).speech;
            speech.prepare_now(lines.by_ref().take(LINES_BEFORE_READY).collect()).await;
            later.extend(lines.map(|line| (speech, line)));
        }
        later.into_iter().for_each(|(speech, line)| speech.prepare(&line, G711::MuLaw.into(), &Meter::unlimited()));
        tokio::spawn(admission::watch(&self.lines, engines.pool.clone(), turn, self.metrics.clone()));
        _ = self.engines.set(engines);
    }

    pub fn engines(&self) -> Option<&Engines> {
        self.engines.get()
    }

    /// Why no call can be accepted, even for later. It never waits on the database.
    pub fn accepting(&self) -> Result<(), Busy> {
        if self.draining.load(Ordering::Relaxed) {
            return Err(Busy::Stopping);
        }
        Ok(self.store.health()?)
    }

    /// Why no call can be held now.
    pub fn readiness(&self) -> Result<(), Busy> {
        self.accepting()?;
        self.engines.get().map(drop).ok_or(Busy::Loading)
    }

    pub fn take_line(&self) -> Result<Line, Busy> {
        self.accepting()?;
        self.lines.take()
    }

    /// The page's type and text, for a request with this `Accept` header.
    pub fn render_metrics(&self, accept: &str) -> (&'static str, String) {
        let ready = self.readiness().is_ok();
        let now = Now {
            ready,
            live_calls: self.live.borrow().len(),
            call_limit: if ready { self.lines.limit().0 } else { 0 },
            pool: self.engines.get().map(|engines| engines.pool.load()),
        };
        self.metrics.render(&now, accept)
    }

    pub fn notices(&self) -> broadcast::Receiver<Notice> {
        self.notices.subscribe()
    }

    pub fn stop_admitting(&self) {
        self.draining.store(true, Ordering::Relaxed);
    }

    pub async fn all_ended(&self) {
        // A call holds its line from its webhook on, before it is live.
        self.lines.all_free().await;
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
        let span = tracing::info_span!(parent: None, "call", id = &*id, carrier = Empty, reason = Empty);
        let call = tokio::spawn(call(inputs).instrument(span));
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
        let has_pin = job.asker.as_ref().is_some_and(|asker| !asker.may_be_recorded());
        let (log, tap) = self.node.begin(row, leg.rate(), record && !has_pin);
        let today = job.today.unwrap_or_else(|| self.config.today());
        let (contract, incoming) = (job.contract.clone(), leg.call().direction == Direction::Inbound);
        let setup = Setup { call_id: id.to_string(), contract, today, transport: transport.into(), incoming };
        if let Some(engines) = self.engines.get()
            && let Some(staff) = agents::staff(self, setup, &job, &leg)
        {
            let engines = engines.speaking(job.contract.language);
            let engines = &if has_pin { engines.hearing_privately() } else { engines.clone() };
            let mut observer = Observer::new(&self.metrics, job.contract, today);
            let note = |event: Event| {
                observer.observe(&event.kind);
                let event = Arc::new(event);
                _ = self.notices.send(Notice::Event(id.clone(), event.clone()));
                log.append(event);
            };
            tracing::Span::current().record("carrier", transport);
            tracing::info!(call_sid = leg.call().sid, "call started");
            let _talking = self.lines.talk();
            let session = Session::new(leg, staff, engines, tap);
            self.metrics.underruns.inc_by(session.run(control, note).await);
        } else {
            drop((leg, tap));
        }
        self.save(id, log).await;
    }

    /// Waits until a call's log is stored, through any outage.
    pub async fn save(&self, id: Arc<str>, log: CallLog) {
        self.metrics.saving.inc();
        let saved = log.finish().await.map_err(|error| error.with_cause());
        self.metrics.saving.dec();
        if let Err(error) = &saved {
            self.metrics.store_errors.inc();
            tracing::error!("{error}");
        }
        _ = self.notices.send(Notice::Saved(id, saved));
    }
}
