//! A whole call in text, through the real call state machine, on a virtual clock.

mod line;
mod mishear;

use earwitness_call::{Agent, Call, Ear, Event, Record, Setup, Unsupported};

use crate::callee::{Callee, NoCallee, Truth};
use crate::mutation::Mutation;
use crate::scenario::Scenario;
use crate::score::Score;
use line::TextLine;
use mishear::Recogniser;

/// Why a scenario cannot be played.
#[derive(Debug, thiserror::Error)]
pub enum PlayError {
    /// There is nobody to call.
    #[error(transparent)]
    NoCallee(#[from] NoCallee),
    /// The agent cannot do the job.
    #[error("the scenario `{id}` cannot be played: {cause}")]
    Unsupported {
        /// The scenario.
        id: String,
        /// What the agent lacks.
        cause: Unsupported,
    },
}

/// A call to be played. The same one, with the same agent, gives the same log byte for byte.
#[derive(Debug, Clone)]
pub struct Play<'a> {
    /// The job and the callee.
    pub scenario: &'a Scenario,
    /// Decides the callee's wording, its pauses and any recognition errors.
    pub seed: u64,
    /// How the callee misbehaves. With one, half of all seeds also bring recognition errors.
    pub mutation: Option<Mutation>,
    /// The call's id in the log.
    pub call_id: String,
}

/// A call that is over.
#[derive(Debug, Clone)]
pub struct Played {
    /// The event log.
    pub events: Vec<Event>,
    /// The transcript, verdict and metrics, as rebuilt from the log.
    pub record: Record,
    /// The callee's own record.
    pub truth: Truth,
    /// The verdict, held against that record.
    pub score: Score,
    /// Whether a perfect agent would have got the job done.
    pub should_complete: bool,
}

impl<'a> Play<'a> {
    /// A call to a callee that behaves well.
    pub fn new(scenario: &'a Scenario, seed: u64) -> Self {
        Self { scenario, seed, mutation: None, call_id: format!("sim_{}_{seed}", scenario.id) }
    }

    /// Plays the call. No real time passes, so `agent` must give each reply whole when it is asked.
    pub fn run(&self, agent: Box<dyn Agent>) -> Result<Played, NoCallee> {
        self.run_misheard(agent, 0.0)
    }

    /// As [`Play::run`], but in this share of the sentences with digits each recogniser is sure of a wrong one.
    pub fn run_misheard(&self, agent: Box<dyn Agent>, slips: f64) -> Result<Played, NoCallee> {
        let (scenario, seed) = (self.scenario, self.seed);
        let mut callee = Callee::mutated(scenario, seed, self.mutation)?;
        let setup = Setup {
            call_id: self.call_id.clone(),
            contract: scenario.contract(),
            today: scenario.today(),
            transport: "simulator".into(),
            incoming: false,
        };
        let ears = [Ear::First, Ear::Second]
            .map(|ear| Recogniser::new(scenario.language(), seed, ear, self.mutation.is_some(), slips));
        let events = TextLine::new(Call::new(setup, agent), &mut callee, ears, seed).run();
        let record = Record::from_events(&events).expect("a call's first event is its start, in this format");
        let truth = callee.truth();
        let score = Score::new(scenario, &record, &truth);
        Ok(Played { events, record, truth, score, should_complete: callee.can_be_won() })
    }
}
