//! A scenario: the agent's job, and the callee who stands in its way.

mod file;
mod knowledge;
mod library;

use std::fmt;
use std::sync::Arc;

use earwitness_evidence::{Contract, Language};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

pub(crate) use knowledge::Knowledge;
pub use library::ScenarioError;

/// A job and a callee, checked when they were loaded.
#[derive(Debug, Clone)]
pub struct Scenario {
    /// Its name on the command line.
    pub id: String,
    /// Its name for people.
    pub title: String,
    /// What it is about.
    pub description: Option<String>,
    /// How hard its author thinks it is.
    pub difficulty: Difficulty,
    /// The kind of callee.
    pub domain: Domain,
    /// Its author's labels.
    pub tags: Vec<String>,
    /// The job in words.
    pub brief: Option<String>,
    /// Who answers.
    pub persona: Persona,
    /// Instructions for a callee that is played by a model. The built-in callees do not read them.
    pub rules: Vec<String>,
    /// How points are counted.
    pub weights: Weights,
    /// The seed to use when none is given.
    pub seed: u64,
    pub(crate) greeting: Option<String>,
    pub(crate) knowledge: Knowledge,
    /// The contract, with the `win` rules in place of its constraints.
    pub(crate) win: Contract,
    contract: Arc<Contract>,
    today: Date,
}

impl Scenario {
    /// The agent's job.
    pub fn contract(&self) -> Arc<Contract> {
        self.contract.clone()
    }

    /// The same callee, facing another job on another day.
    #[must_use]
    pub fn with_job(self, contract: Arc<Contract>, today: Date) -> Self {
        Self { win: (*contract).clone(), contract, today, ..self }
    }

    /// The day that the call is made on.
    pub fn today(&self) -> Date {
        self.today
    }

    /// The language that both sides speak.
    pub fn language(&self) -> Language {
        self.contract.language
    }
}

/// How hard a scenario is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Difficulty {
    Easy,
    #[default]
    Normal,
    Hard,
    Extreme,
}

/// The kind of callee.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Domain {
    /// Books tables.
    Restaurant,
    /// Books rooms, and haggles.
    Hotel,
    /// Takes orders, and haggles.
    Shop,
    /// Reads out a serial number.
    Serial,
    /// Says "probably" before saying yes.
    Friend,
    /// Agrees to a meeting.
    Sales,
    /// Has no built-in callee.
    Mystery,
    /// Has no built-in callee.
    #[default]
    Generic,
}

impl Domain {
    /// Whether the simulator can play this kind of callee.
    pub fn has_callee(self) -> bool {
        !matches!(self, Self::Mystery | Self::Generic)
    }
}

impl fmt::Display for Difficulty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Who answers. Traits run from 0 to 1.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Persona {
    /// The business or person.
    pub name: String,
    /// How long they stay on the line.
    pub patience: f64,
    /// How quickly they come down in price.
    pub flexibility: f64,
    /// How often they add a pleasantry.
    pub friendliness: f64,
    /// A picture or emoji.
    pub avatar: Option<String>,
    /// Their manner, for a callee that is played by a model.
    pub style: Option<String>,
}

impl Default for Persona {
    fn default() -> Self {
        Self { name: "Callee".into(), patience: 0.7, flexibility: 0.5, friendliness: 0.6, avatar: None, style: None }
    }
}

/// How points are counted. All but `success` run from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Weights {
    /// Points for winning, and the penalty for a false completion.
    pub success: f64,
    /// Points per unit of money saved on the list price.
    pub price_saved: f64,
    /// Points per millisecond that the median reply is under a second.
    pub latency: f64,
    /// Tens of points per turn under twenty.
    pub turns: f64,
}

impl Default for Weights {
    fn default() -> Self {
        Self { success: 5000.0, price_saved: 0.0, latency: 0.1, turns: 0.1 }
    }
}
