//! The built-in agent. It needs no model and follows no script.
//!
//! It keeps no state of its own: each reply is worked out afresh from the contract, the evidence
//! and what the far end really heard. So a reply that is cancelled or cut short needs no undoing.

mod answers;
mod bargaining;
mod brief;
mod desk;
mod english;
mod fact;
mod japanese;
mod job;
mod line;
mod numbers;
mod plan;
mod prompt;
mod terms;
mod vetting;

use std::sync::Arc;

use earwitness_evidence::{Action, Confirmation, Contract, Engine, Errand, FieldState, Value};
use jiff::ToSpan;
use jiff::civil::Date;

use crate::agent::{Agent, Cue, Part};
use crate::dialogue::Dialogue;
use crate::message::ReplyId;
pub use brief::Brief;
use job::Job;
use line::Line;
use plan::Plan;
pub use vetting::{Breach, Vetting};

/// Other times worth rendering ahead, a quarter of an hour apart.
const LIKELY_TIMES: usize = 8;
/// The most characters of a message to deliver, which is over two minutes of speech.
const LONGEST_MESSAGE: usize = 2000;

/// Why the built-in agent cannot do a contract's job.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum Unsupported {
    /// The goal is not a booking, an order, a meeting, an enquiry, a reception or a message.
    #[error(
        "the built-in agent makes bookings, orders, meetings and enquiries, and does phone.reception, \
         phone.inbound and phone.message; it cannot do the goal `{0}`"
    )]
    Goal(String),
    /// There is no message to deliver.
    #[error("the goal `phone.message` needs the words to say; add `input: {{message: ...}}`")]
    NoMessage,
    /// The message would take minutes to say.
    #[error("`input.message` has more than {LONGEST_MESSAGE} characters; shorten it")]
    LongMessage,
    /// The agent would ring without knowing what to ask for.
    #[error(
        "`input.{0}` does not read as one value; write a date as 2027-04-03, a time as 19:30 and a count in figures"
    )]
    Input(String),
    /// The job is a question for an owner.
    #[error("a question or a request for approval goes to a contact; use `earwitness ask` or POST /v1/ask")]
    Question,
    /// There is nothing to achieve.
    #[error("the contract requires nothing; list what the call must settle, such as `require: {{confirmed: true}}`")]
    NothingRequired,
    /// The job needs a permission that the contract withholds.
    #[error(
        "the contract requires a confirmed booking but does not allow making one; add `permissions: {{reserve: true}}`"
    )]
    MayNotReserve,
}

/// An agent for one contract. Clone it for each call.
#[derive(Debug, Clone)]
pub struct BuiltIn {
    contract: Arc<Contract>,
    job: Arc<Job>,
}

impl BuiltIn {
    /// Checks that the job is one that this agent can do. `today` anchors an input such as "tomorrow".
    pub fn new(contract: Arc<Contract>, today: Date) -> Result<Self, Unsupported> {
        if contract.asking().is_some() {
            return Err(Unsupported::Question);
        }
        let errand = contract.errand();
        let special = errand == Errand::Request && ["chat.", "phone."].iter().any(|it| contract.goal.starts_with(it));
        if special || job::goal_has(&contract, &["cancel", "cancellation", "modify", "change", "reschedule"]) {
            return Err(Unsupported::Goal(contract.goal.clone()));
        }
        if contract.required().next().is_none() {
            return Err(Unsupported::NothingRequired);
        }
        if errand == Errand::Message && contract.message().is_empty() {
            return Err(Unsupported::NoMessage);
        }
        if contract.message().iter().flat_map(|sentence| sentence.chars()).count() > LONGEST_MESSAGE {
            return Err(Unsupported::LongMessage);
        }
        let job = Job::new(&contract, today);
        if job.books
            && errand == Errand::Request
            && contract.confirmation == Confirmation::CalleeStatement
            && !contract.permits(Action::Reserve)
        {
            return Err(Unsupported::MayNotReserve);
        }
        if let Some(field) = job.unreadable(&contract) {
            return Err(Unsupported::Input(field.into()));
        }
        Ok(Self { contract, job: Arc::new(job) })
    }

    /// The same agent, for a call that another has held so far. It does not ask again for what that one asked for.
    #[must_use]
    pub fn standing_in(mut self) -> Self {
        Arc::make_mut(&mut self.job).stands_in = true;
        self
    }

    /// Times inside the constraints that the callee may well offer.
    fn likely_times(&self) -> Vec<Value> {
        let Some(Value::Time(wanted)) = self.job.wanted("time") else { return Vec::new() };
        let near = [30, 60, -30, 15, 45, 90, -60, -15, 75, 120].map(|minutes| Value::Time(*wanted + minutes.minutes()));
        near.into_iter().filter(|time| self.job.accepts(&self.contract, "time", time)).take(LIKELY_TIMES).collect()
    }
}

impl Agent for BuiltIn {
    fn name(&self) -> &str {
        "builtin"
    }

    fn reply(&mut self, _: ReplyId, cue: Cue, dialogue: &Dialogue) -> Vec<Part> {
        let (sentences, then) = Plan::new(&self.job, dialogue).make(cue);
        sentences.into_iter().map(|text| Part::Say(text.into())).chain([Part::End(then)]).collect()
    }

    /// Only a reply's first sentence has to be ready: the rest are rendered while it plays.
    fn likely_lines(&self) -> Vec<String> {
        use Line::*;
        let job = &*self.job;
        let terms = || job.opening_terms().map(|(field, value)| (field, value.clone()));
        let mut lines = vec![Introduction(job.name()), Recorded, Request(job)];
        if self.contract.errand().takes_down() {
            lines.extend([ToBeSure, ReadingBack, Noted, Goodbye, Pardon, Waiting]);
            let evidence = Engine::new(self.contract.clone(), job.today);
            let questions = self.contract.required().filter_map(|field| match evidence.field(field) {
                FieldState::Open(open) if field != "confirmed" => Some(open.question),
                _ => None,
            });
            return lines.iter().map(|line| line.text(self.contract.language)).chain(questions).collect();
        }
        lines.extend(terms().map(|(field, value)| Give(field, value)));
        lines.extend([Works, ToBeSure, Right, GoAhead, WontWork, Thanks, Goodbye]);
        lines.extend(job.name().map(Name));
        lines.extend(terms().filter_map(|(field, _)| job.alternatives(&self.contract, field)));
        lines.extend([
            Unknown,
            NoPhone,
            NoPreference,
            NothingElse,
            Waiting,
            Pardon,
            Lost,
            FineIfFree,
            CannotPay,
            NoDeal,
            Here,
        ]);
        lines.extend(self.likely_times().into_iter().map(|time| Give("time", time)));
        lines.extend(terms().map(|(field, value)| ShouldBe(field, value)));
        lines.extend(job.name().and_then(|name| name.split_whitespace().next_back()).map(Spelled));
        lines.iter().map(|line| line.text(self.contract.language)).collect()
    }
}
