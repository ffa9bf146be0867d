//! A scenario played in real audio: the real server on loopback, and a simulated callee that connects as Twilio would.

mod far_end;
mod stage;

use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::time::Duration;

use earwitness_call::{Event, EventKind, Latency, Record, RecordError, Said};
use earwitness_engines::EngineError;
use earwitness_evidence::Source;
use earwitness_media_core::G711;
use earwitness_simulator::{BadImpairment, BadLine, Callee, Impairments, NoCallee, Scenario, Truth};
use earwitness_sip_bridge::twilio::{AuthToken, StandIn, StandInError};
use earwitness_sip_bridge::{CallInfo, Direction};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, watch};
use uuid::Uuid;

use crate::config::{Config, TwilioSettings};
use crate::server::{ServeError, Server};
use crate::store::{Store, StoreError};
use crate::switchboard::{Job, JobError, Notice};
use far_end::FarEnd;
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
    /// Only the folders and engines of `config` are used: the server is private to this call.
    pub async fn run(
        &self,
        config: &Config,
        on_turn: impl FnMut(&Said, Option<Duration>),
    ) -> Result<Rehearsed, RehearsalError> {
        // A mistake is reported before the models load.
        BadLine::new(self.line, G711::RATE, self.seed)?;
        Callee::new(self.scenario, self.seed)?;
        Job::new(self.scenario.contract())?;
        self.run_on(&Stage::load(config).await?, config, on_turn).await
    }

    /// As [`Rehearsal::run`], with models that are already loaded. Many can run at once on one stage.
    pub async fn run_on(
        &self,
        stage: &Stage,
        config: &Config,
        on_turn: impl FnMut(&Said, Option<Duration>),
    ) -> Result<Rehearsed, RehearsalError> {
        let job = Job::new(self.scenario.contract())?.on(self.scenario.today());
        let (callee, line) = (Callee::new(self.scenario, self.seed)?, BadLine::new(self.line, G711::RATE, self.seed)?);
        let secret = Uuid::new_v4().simple().to_string();
        let config = Config {
            listen: (Ipv4Addr::LOCALHOST, 0).into(),
            public_url: None,
            api_token: Some(Uuid::new_v4().simple().to_string()),
            twilio: TwilioSettings { auth_token: Some(secret.clone()), account_sid: None },
            ..config.clone()
        };
        let server = Server::start(Server::bind(&config).await?, &config, Some(job))?;
        let far_end = FarEnd::new(callee, line, stage.callee_ear.clone(), stage.callee_voice.clone());
        server.open(stage.engines.clone()).await;

        let (notices, reply_times) = (server.notices(), watch::Sender::default());
        let token = AuthToken::new(&secret).expect("a UUID is not empty");
        let call = CallInfo { direction: Direction::Outbound, ..StandIn::new_call() };
        let call = StandIn::new(server.webhook(), token, None)?.dial(&call).await?;
        let (truth, saved) =
            tokio::try_join!(far_end.talk(call, &reply_times), follow(notices, &reply_times, on_turn))?;

        let events = Store::read_events(&saved)?;
        let mut record = Record::from_events(&events)?;
        record.metrics.latency = Latency::of(reply_times.borrow().iter().map(|time| time.as_millis() as u64).collect());
        Ok(Rehearsed { events, record, truth, saved })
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
            Ok(Notice::Saved(_, saved)) => return saved.map_err(RehearsalError::NotSaved),
            Err(RecvError::Lagged(_)) => {}
            Err(closed @ RecvError::Closed) => return Err(RehearsalError::NotSaved(closed.to_string())),
        }
    }
}
