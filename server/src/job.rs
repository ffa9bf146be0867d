//! The jobs that calls do, and which one an incoming call gets.

use std::collections::HashMap;
use std::sync::Arc;

use earwitness_call::{Asker, BuiltIn, Unsupported};
use earwitness_evidence::Contract;
use jiff::civil::Date;

use crate::agents::{self, AgentSettings};
use crate::engines::{EngineSettings, japanese_advice};

/// Preparing more jobs than this would hold up the start, and overflow the speech cache.
const PREPARED_NUMBERS: usize = 8;

/// Why a contract cannot be run on a phone call.
#[derive(Debug, thiserror::Error)]
pub enum JobError {
    /// The agent cannot do it.
    #[error(transparent)]
    Agent(#[from] Unsupported),
    /// There is no voice for it.
    #[error(
        "Japanese calls have no voice here: {}. For English, set `language: en` in the contract (its default is `ja`)",
        japanese_advice()
    )]
    Language,
}

/// A contract that its agent can carry out with the engines that there are.
#[derive(Debug, Clone)]
pub struct Job {
    pub(crate) contract: Arc<Contract>,
    pub(crate) today: Option<Date>,
    /// The agent for a question to an owner, which no other may put.
    pub(crate) asker: Option<Asker>,
    /// Whether its agent may transfer the call and run the user's tools. Practice and trial calls may not.
    pub(crate) may_act: bool,
}

impl Job {
    /// Checks the contract for the built-in agent.
    pub fn new(contract: Arc<Contract>) -> Result<Self, JobError> {
        Self::for_agents(contract, &[], "")
    }

    /// Checks the contract for whichever of `agents` gets it on our number `ours`, which is empty for any number.
    pub fn for_agents(contract: Arc<Contract>, agents: &[AgentSettings], ours: &str) -> Result<Self, JobError> {
        match BuiltIn::new(contract.clone(), jiff::ZonedDateTime::now().date()) {
            // No agent may take a cancellation or a change, as `confirmed` would say that the booking stands.
            Err(Unsupported::Goal(goal)) if goal.starts_with("chat.") && agents::is_taken(agents, &goal, ours) => {}
            checked => drop(checked?),
        }
        Ok(Self { contract, today: None, asker: None, may_act: false })
    }

    pub(crate) fn asking(contract: Arc<Contract>, asker: Asker) -> Self {
        Self { contract, today: None, asker: Some(asker), may_act: false }
    }

    /// Holds every call on this date, as a scenario asks.
    pub fn on(self, today: Date) -> Self {
        Self { today: Some(today), ..self }
    }

    /// The job, if the engines have a voice for its language.
    pub(crate) fn voiced_by(self, engines: &EngineSettings) -> Result<Self, JobError> {
        if engines.speaks(self.contract.language) { Ok(self) } else { Err(JobError::Language) }
    }
}

/// The jobs for calls that come in, by which of our numbers they are on.
#[derive(Debug, Clone)]
pub struct Answering {
    usual: Job,
    by_number: HashMap<String, Job>,
}

impl From<Option<Job>> for Answering {
    /// One job for every number. With none, the agent takes a message.
    fn from(job: Option<Job>) -> Self {
        let take_a_message = || Job {
            contract: Arc::new(Contract::parse("{goal: phone.inbound, language: en}").expect("it is valid")),
            today: None,
            asker: None,
            may_act: false,
        };
        Self { usual: job.unwrap_or_else(take_a_message), by_number: HashMap::new() }
    }
}

impl Answering {
    /// Gives one number a job of its own.
    pub fn add(&mut self, number: &str, job: Job) {
        self.by_number.insert(digits(number), job);
    }

    pub(crate) fn job(&self, number: &str) -> &Job {
        self.by_number.get(&digits(number)).unwrap_or(&self.usual)
    }

    /// The jobs whose first lines are rendered before any call is taken.
    pub(crate) fn worth_preparing(&self) -> impl Iterator<Item = &Job> {
        let are_few = self.by_number.len() <= PREPARED_NUMBERS;
        self.by_number.values().filter(move |_| are_few).chain([&self.usual])
    }
}

/// People put spaces in numbers, and some carriers leave out the plus.
pub(crate) fn digits(number: &str) -> String {
    number.chars().filter(char::is_ascii_digit).collect()
}
