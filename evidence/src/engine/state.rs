//! A field as the engine's users see it: settled, or open with the reason and the question to ask.

use super::Engine;
use super::slot::{Claim, Slot};
use crate::contract::Confirmation;
use crate::lang::Prompt;
use crate::value::{Kind, Value};

/// Whether a field is settled.
#[derive(Clone, Debug, PartialEq)]
pub enum FieldState {
    /// One side stated this value and the other agreed.
    Settled(Value),
    /// Not yet.
    Open(Open),
}

/// Why a field is open, and what would settle it.
#[derive(Clone, Debug, PartialEq)]
pub struct Open {
    /// Why.
    pub reason: Reason,
    /// What to ask, in the contract's language. Where it names a value, a clear yes settles the field.
    pub question: String,
}

/// Why a field is open. The variants from [`Reason::NotStated`] on are those of `confirmed`.
#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    /// Nobody has given a value.
    NeverMentioned,
    /// The caller asked for this, and the callee has not agreed.
    Proposed(Value),
    /// The callee offered these, and the caller has not taken one.
    Offered(Vec<Value>),
    /// The callee turned this down.
    Refused(Value),
    /// What was said could be any of these, or could not be read if there are none.
    Ambiguous(Vec<Value>),
    /// The recogniser was unsure that it heard this.
    Unclear(Value),
    /// The callee's number was heard as each of these, the likeliest first.
    Disputed(Vec<Value>),
    /// The callee's number was heard as this, but not surely by two recognisers.
    Unchecked(Value),
    /// The callee said that the number read back was wrong, and no other has been heard.
    Misheard,
    /// The callee has not said that the job is done.
    NotStated,
    /// The callee doubted it, set a condition, or made it provisional.
    Hedged,
    /// The callee turned the job down.
    Declined,
    /// The callee took the confirmation back.
    Retracted,
    /// A term changed after the confirmation.
    Voided,
    /// The callee confirmed terms that the caller has not accepted.
    AwaitsTerms,
}

impl Reason {
    /// The values that it is about.
    pub fn values(&self) -> &[Value] {
        match self {
            Self::Proposed(value) | Self::Refused(value) | Self::Unclear(value) | Self::Unchecked(value) => {
                std::slice::from_ref(value)
            }
            Self::Offered(values) | Self::Ambiguous(values) | Self::Disputed(values) => values,
            _ => &[],
        }
    }
}

impl Engine {
    /// The state of the field called `name`. One that the contract does not know is never mentioned.
    pub fn field(&self, name: &str) -> FieldState {
        let index = self.slots.iter().position(|slot| slot.name == name);
        let reason = match index.map_or(Err(Reason::NeverMentioned), |index| self.value(index)) {
            Ok(value) => return FieldState::Settled(value),
            Err(reason) => reason,
        };
        if let Some(ask) = index.and_then(|index| self.ask_of(index)) {
            return FieldState::Open(Open { reason, question: ask.prompt(self.contract.language).into() });
        }
        if let Some(question) =
            index.and_then(|index| self.doubt_question(index).or_else(|| self.dictation_question(index)))
        {
            return FieldState::Open(Open { reason, question });
        }
        let kind = index.map_or(Kind::Choice, |index| self.slots[index].kind);
        let negotiable =
            index.is_some_and(|index| self.slots[index].is_schedule()) || matches!(kind, Kind::Price | Kind::Choice);
        let allowed = |values: &'_ [Value]| values.iter().rposition(|value| self.contract.allows(name, value));
        let prompt = match (&reason, self.contract.confirmation) {
            (_, Confirmation::CalleeStatement) if kind == Kind::Confirmed => Prompt::Booked,
            (_, Confirmation::CalleeAcceptance) if kind == Kind::Confirmed => Prompt::Agreed,
            (Reason::Proposed(value), _) if negotiable => Prompt::Proposal(value),
            (Reason::Refused(_), _) if self.contract.errand().takes_down() => {
                Prompt::Value { field: name, kind, choices: self.contract.choices(name) }
            }
            (Reason::Refused(_), _) => Prompt::Alternative(kind),
            (reason, _) => match reason.values() {
                [] => Prompt::Value { field: name, kind, choices: self.contract.choices(name) },
                values => Prompt::ReadBack(kind, &values[allowed(values).unwrap_or(values.len() - 1)]),
            },
        };
        let question = prompt.spoken(self.contract.language);
        FieldState::Open(Open { reason, question })
    }

    /// The settled value of a slot, or why it has none.
    pub(super) fn value(&self, index: usize) -> Result<Value, Reason> {
        if let Some(ask) = self.ask_of(index) {
            return self.asked_value(ask);
        }
        match &self.slots[index] {
            slot if slot.kind == Kind::Confirmed => self.confirmation().map(|_| Value::Flag(true)),
            slot if slot.doubt.open => Err(slot.doubt.reason()),
            slot => settled(slot),
        }
    }
}

fn settled(slot: &Slot) -> Result<Value, Reason> {
    let certain = |claim: &Claim| match claim.value() {
        Some(value) if claim.unclear => Err(Reason::Unclear(value.clone())),
        Some(value) => Ok(value.clone()),
        None => Err(Reason::Ambiguous(claim.readings.clone())),
    };
    let only_read_back = |ours: &Claim| slot.offers.iter().all(|offer| offer.claim.matches(&ours.readings));
    if let Some(proposal) = slot.proposal.as_ref().filter(|ours| only_read_back(ours)) {
        return Err(Reason::Proposed(certain(proposal)?));
    }
    if !slot.offers.is_empty() {
        let offered: Result<_, _> = slot.offers.iter().map(|offer| certain(&offer.claim)).collect();
        return Err(Reason::Offered(offered?));
    }
    match (&slot.agreed, &slot.refusal) {
        (Some(agreed), _) => certain(agreed),
        (None, Some(refusal)) => {
            Err(refusal.claim.readings.last().cloned().map_or(Reason::NeverMentioned, Reason::Refused))
        }
        (None, None) => Err(Reason::NeverMentioned),
    }
}
