//! A scenario played in real audio: a real call, with a simulated callee that connects over loopback as Twilio would.

mod far_end;
mod line;
mod stage;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use earwitness_call::{BuiltIn, Event, EventKind, Latency, Record, RecordError, Said, Setup};
use earwitness_engines::EngineError;
use earwitness_evidence::Source;
use earwitness_media_core::{G711, recording_tap};
use earwitness_simulator::{BadImpairment, BadLine, Callee, Impairments, NoCallee, Scenario, Truth};
use earwitness_sip_bridge::twilio::StandInError;
use earwitness_sip_bridge::{Direction, Leg};
use earwitness_store::{Live, NewCall, Settings, Store, StoreError};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, mpsc, watch};
use tokio::task::{JoinError, JoinHandle};

use crate::agents::{self, Staff};
use crate::config::Config;
use crate::desk::SIMULATOR;
use crate::job::{Job, JobError};
use crate::server::ServeError;
use crate::session::Session;
use crate::switchboard::{Connected, Notice, Switchboard};
pub(crate) use far_end::is_audible;
pub use far_end::{FarEnd, Telephone};
pub(crate) use line::connect;
pub use stage::Stage;

/// Why a rehearsal did not take place.
#[derive(Debug, thiserror::Error)]
pub enum RehearsalError {
    /// The server did not start.
    #[error(transparent)]
    Serve(#[from] ServeError),
    /// The agent cannot do the scenario's job in audio.
    #[error(transparent)]
    Job(#[from] JobError),
    /// Nobody can play the callee.
    #[error(transparent)]
    Callee(#[from] NoCallee),
    /// The line's settings are out of range.
    #[error(transparent)]
    Line(#[from] BadImpairment),
    /// The call did not connect, or broke.
    #[error("the simulated call failed")]
    Call(#[from] StandInError),
    /// The callee could not hear or speak.
    #[error("the simulated callee failed")]
    Engine(#[from] EngineError),
    /// The call could not be read back.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// Its log is not whole.
    #[error(transparent)]
    Record(#[from] RecordError),
    /// One side of the call crashed.
    #[error("the simulated call crashed")]
    Crashed(#[from] JoinError),
    /// The call was not saved.
    #[error("the call was not saved: {0}")]
    NotSaved(String),
}

/// What to play.
#[derive(Debug, Clone)]
pub struct Rehearsal<'a> {
    /// The job and the callee.
    pub scenario: &'a Scenario,
    /// Decides the callee's wording and the line's damage.
    pub seed: u64,
    /// What is wrong with the line.
    pub line: Impairments,
}

/// How a rehearsal went.
#[derive(Debug, Clone)]
pub struct Rehearsed {
    /// The saved log.
    pub events: Vec<Event>,
    /// What that log says, with reply times as the callee measured them at the wire.
    pub record: Record,
    /// What the callee wrote down.
    pub truth: Truth,
    /// The call's folder.
    pub saved: PathBuf,
}

impl Rehearsal<'_> {
    /// Holds the call in real time. `on_turn` gets each turn, with the reply time of the agent's.
    ///
    /// Only the folders, engines and agents of `config` are used.
    pub async fn run(
        &self,
        config: &Config,
        on_turn: impl FnMut(&Said, Option<Duration>),
    ) -> Result<Rehearsed, RehearsalError> {
        // A mistake is reported before the models load.
        self.job()?.voiced_by(&config.engines)?;
        self.far_side()?;
        agents::check(&config.agents).map_err(ServeError::from)?;
        self.run_on(&Stage::load(config).await?, config, on_turn).await
    }

    /// As [`Rehearsal::run`], with models that are already loaded. Many can run at once on one stage.
    pub async fn run_on(
        &self,
        stage: &Stage,
        config: &Config,
        on_turn: impl FnMut(&Said, Option<Duration>),
    ) -> Result<Rehearsed, RehearsalError> {
        // The default settings keep practice on this machine, and out of anyone's webhooks.
        let store = Store::open(&config.data_dir().map_err(ServeError::from)?, &Settings::default()).await?;
        let board = Switchboard::new(config.clone(), store).await?;
        board.open(stage.engines.clone(), vec![&self.job()?]).await;

        let (notices, reply_times) = (board.notices(), watch::Sender::default());
        let (leg, job, callee) = self.ring(stage, reply_times.clone()).await?;
        let row = NewCall::new(format!("{SIMULATOR}{}", self.scenario.id), job.contract.clone());
        let (id, transport) = (Arc::from(row.id.as_str()), leg.carrier());
        let call = Connected { id, leg, job, transport, row: Live::New(row.into()), record: true };
        let agent = tokio::spawn(async move { board.talk(call, mpsc::channel(1).1).await });
        let (truth, (), saved) = tokio::try_join!(
            async { callee.await? },
            async { Ok(agent.await?) },
            follow(notices, &reply_times, on_turn)
        )?;

        let events = earwitness_store::read_events(&saved)?;
        let mut record = Record::from_events(&events)?;
        record.metrics.latency = Latency::of(reply_times.borrow().iter().map(|time| time.as_millis() as u64).collect());
        Ok(Rehearsed { events, record, truth, saved })
    }

    /// Holds the call between the two ends of any line, and returns its log. Nothing is stored.
    pub async fn run_over(&self, stage: &Stage, leg: Leg, phone: impl Telephone) -> Result<Vec<Event>, RehearsalError> {
        let (contract, today, (callee, line)) = (self.job()?.contract, self.scenario.today(), self.far_side()?);
        let far_end = FarEnd::new(callee, line, stage.callee_ear.clone(), stage.callee_voice.clone());
        let agent = BuiltIn::new(contract.clone(), today).map_err(JobError::from)?;
        let (call_id, transport) = (leg.call().sid.clone(), leg.carrier().into());
        let staff = Staff::alone(Setup { call_id, contract, today, transport, incoming: false }, agent);
        let (tap, _) = recording_tap(leg.rate(), Duration::ZERO);
        let (mut events, reply_times) = (Vec::new(), watch::Sender::default());
        let session = Session::new(leg, staff, &stage.engines, tap);
        let agent = session.run(mpsc::channel(1).1, |event| events.push(event));
        tokio::join!(far_end.talk(phone, &reply_times), agent).0?;
        Ok(events)
    }

    /// Rings the callee, who talks on a task of its own. Returns the agent's end of the line, and its job.
    pub(crate) async fn ring(
        &self,
        stage: &Stage,
        reply_times: watch::Sender<Vec<Duration>>,
    ) -> Result<(Leg, Job, JoinHandle<Result<Truth, RehearsalError>>), RehearsalError> {
        let (job, (callee, line)) = (self.job()?, self.far_side()?);
        let (ear, voice) = stage.callee(job.contract.language).ok_or(JobError::Language)?;
        let far_end = FarEnd::new(callee, line, ear, voice);
        let (leg, phone) = line::connect(Direction::Outbound).await?;
        Ok((leg, job, tokio::spawn(async move { far_end.talk(phone, &reply_times).await })))
    }

    fn job(&self) -> Result<Job, JobError> {
        Ok(Job::new(self.scenario.contract())?.on(self.scenario.today()))
    }

    fn far_side(&self) -> Result<(Callee, BadLine), RehearsalError> {
        Ok((Callee::new(self.scenario, self.seed)?, BadLine::new(self.line, G711::RATE, self.seed)?))
    }
}

/// Reports each turn as the server logs it, until the call is saved.
async fn follow(
    mut notices: broadcast::Receiver<Notice>,
    reply_times: &watch::Sender<Vec<Duration>>,
    mut on_turn: impl FnMut(&Said, Option<Duration>),
) -> Result<PathBuf, RehearsalError> {
    let mut reported = 0;
    loop {
        match notices.recv().await {
            Ok(Notice::Event(_, event)) => {
                let EventKind::Final(said) = &event.kind else { continue };
                let times = reply_times.borrow().clone();
                let is_new =
                    said.source == Source::Caller && std::mem::replace(&mut reported, times.len()) < times.len();
                on_turn(said, times.last().copied().filter(|_| is_new));
            }
            Ok(Notice::Saved(_, saved)) => {
                return saved
                    .and_then(|folder| folder.ok_or("it has no folder".into()))
                    .map_err(RehearsalError::NotSaved);
            }
            Err(RecvError::Lagged(_)) => {}
            Err(closed @ RecvError::Closed) => return Err(RehearsalError::NotSaved(closed.to_string())),
        }
    }
}
