//! What the built-in agent lends to any other that holds its call: the lines that need no thought.

use std::sync::Arc;

use earwitness_evidence::{Contract, FieldState, Open, Reason, Value};
use jiff::civil::Date;
use serde_json::Value as Json;

use super::BuiltIn;
use super::job::Job;
use super::line::Line;
use super::plan::{PATIENCE, Plan};
use crate::agent::{Cue, Part, Then};
use crate::dialogue::Dialogue;
use crate::machine::HOLD_LIMIT;
use crate::stock::Stock;

/// One contract's job, for an agent other than the built-in one. It takes any goal.
#[derive(Debug, Clone)]
pub struct Brief {
    pub(super) contract: Arc<Contract>,
    pub(super) job: Job,
    /// The built-in agent can do this job.
    pub(super) has_stand_in: bool,
}

impl Brief {
    /// `today` anchors an input such as "tomorrow".
    pub fn new(contract: Arc<Contract>, today: Date) -> Self {
        let has_stand_in = BuiltIn::new(contract.clone(), today).is_ok();
        Self { job: Job { stands_in: true, ..Job::new(&contract, today) }, contract, has_stand_in }
    }

    /// That an AI is speaking and that the call is recorded, as far as the listener has yet to hear it.
    pub fn disclosure(&self, dialogue: &Dialogue) -> Vec<String> {
        let lines = disclosure(&self.job).map(|line| self.text(&line));
        lines.into_iter().filter(|line| dialogue.times_said(line) == 0).collect()
    }

    /// Asks the callee to say it again.
    pub fn pardon(&self) -> String {
        self.text(&Line::Pardon)
    }

    /// The whole reply to a cue that leaves the agent nothing to decide.
    pub fn routine(&self, cue: Cue, dialogue: &Dialogue) -> Option<Vec<Part>> {
        let (lines, then) = match cue {
            Cue::Unheard if dialogue.sentences_heard().next().is_some() => (vec![Line::Pardon], Then::Listen(PATIENCE)),
            Cue::GivingUp | Cue::OutOfBudget => (vec![Line::MustGo, Line::Goodbye], Then::HangUp),
            _ => return None,
        };
        Some(lines.iter().map(|line| Part::Say(self.text(line).into())).chain([Part::End(then)]).collect())
    }

    /// What to say while a tool runs.
    pub fn one_moment(&self) -> &'static str {
        Stock::OneMoment.text(self.contract.language)
    }

    /// What follows a reply to `dialogue` that is no goodbye.
    pub fn listen(&self, dialogue: &Dialogue) -> Then {
        if Plan::new(&self.job, dialogue).is_asked_to_wait() { Then::Hold(HOLD_LIMIT) } else { Then::Listen(PATIENCE) }
    }

    /// Whether each of a tool's `arguments` that is named after a field has a value that the contract allows.
    pub fn allows(&self, arguments: &Json) -> bool {
        let mut minded =
            arguments.as_object().into_iter().flatten().filter(|(name, _)| self.job.minds(&self.contract, name));
        minded.all(|(name, written)| self.contract.typed(name, written).is_some_and(|value| self.accepts(name, &value)))
    }

    pub(super) fn accepts(&self, field: &str, value: &Value) -> bool {
        self.job.accepts(&self.contract, field, value)
    }

    /// False for free conversation.
    pub(super) fn has_job(&self) -> bool {
        self.contract.required().next().is_some()
    }

    pub(super) fn text(&self, line: &Line) -> String {
        line.text(self.contract.language)
    }
}

fn disclosure(job: &Job) -> [Line<'_>; 2] {
    [Line::Introduction(job.name()), Line::Recorded]
}

impl Plan<'_> {
    /// Whether the agent that we stand in for has put the request. To put it again could book twice.
    pub(super) fn was_requested_for_us(&self) -> bool {
        if !self.job.stands_in {
            return false;
        }
        let is_raised = |field| {
            !matches!(
                self.dialogue.evidence().field(field),
                FieldState::Open(Open { reason: Reason::NeverMentioned, .. })
            )
        };
        let has_spoken = || {
            let disclosure = disclosure(self.job).map(|line| self.text(&line));
            self.dialogue.sentences_heard().any(|said| !disclosure.contains(said))
        };
        let mut terms = self.job.opening_terms().map(|(field, _)| field).peekable();
        has_spoken() && (self.dialogue.is_promised() || (terms.peek().is_some() && terms.all(is_raised)))
    }
}
