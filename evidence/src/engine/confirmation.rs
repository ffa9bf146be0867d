//! The confirmation: what it is tied to, and when it lapses.

use std::ops::Range;

use super::Engine;
use super::floor::Pending;
use super::record::{NodeId, Relation};
use super::slot::{Claim, Slot, overlap};
use super::state::Reason;
use super::turn::{Said, Turn};
use crate::contract::Confirmation;
use crate::speech::{Marks, Sense, Stem, Subject};
use crate::value::{Kind, Value};

/// Where the callee stands on the job as a whole.
#[derive(Clone, Debug, Default)]
pub(super) enum Standing {
    #[default]
    NotStated,
    Hedged,
    /// On a waiting list, pencilled in, or waiting for someone's word.
    Provisional,
    Declined,
    Retracted,
    Voided,
    /// Said in the future tense, with something still to be checked. The callee's next assent completes it.
    Promised(Given),
    Given(Given),
}

/// A confirmation, and the terms that it was for.
#[derive(Clone, Debug)]
pub(super) struct Given {
    pub node: NodeId,
    pub turn: usize,
    /// It rests on a future form alone.
    pub promised: bool,
    /// It rests on a yes, and not on words that say that the job is done.
    pub bare: bool,
    /// Each slot's possible values when it was given.
    terms: Vec<(usize, Vec<Value>)>,
}

impl Engine {
    /// The words that confirm the job as it now stands, or why none do.
    pub(super) fn confirmation(&self) -> Result<NodeId, Reason> {
        let given = match &self.standing {
            Standing::Given(given) => given,
            Standing::NotStated | Standing::Promised(_) => return Err(Reason::NotStated),
            Standing::Hedged | Standing::Provisional => return Err(Reason::Hedged),
            Standing::Declined => return Err(Reason::Declined),
            Standing::Retracted => return Err(Reason::Retracted),
            Standing::Voided => return Err(Reason::Voided),
        };
        let slots = || given.terms.iter().map(|(slot, _)| &self.slots[*slot]);
        let is_new = |(index, slot): (usize, &Slot)| {
            let raised_since = slot.raised && slot.position().is_some_and(|claim| claim.turn > given.turn);
            slot.is_schedule() && raised_since && given.terms.iter().all(|(term, _)| *term != index)
        };
        if slots().any(Slot::is_changing) || self.slots.iter().enumerate().any(is_new) {
            return Err(Reason::Voided);
        }
        if slots().any(|slot| slot.agreed.is_none() || slot.doubt.open) {
            return Err(Reason::AwaitsTerms);
        }
        Ok(given.node)
    }

    /// Voids the confirmation if a term that it was given for has gone.
    pub(super) fn review_confirmation(&mut self) {
        let (Standing::Given(given) | Standing::Promised(given)) = &self.standing else { return };
        let stands = |(slot, readings): &(usize, Vec<Value>)| {
            let slot = &self.slots[*slot];
            match &slot.agreed {
                Some(agreed) => overlap(&agreed.readings, readings),
                None => !slot.offers.is_empty() && slot.offers.iter().all(|offer| offer.claim.matches(readings)),
            }
        };
        if !given.terms.iter().all(stands) {
            self.withdraw(Standing::Voided);
        }
    }

    /// Replaces the standing, and notes on a confirmation why it no longer counts.
    pub(super) fn withdraw(&mut self, standing: Standing) {
        if let Standing::Given(given) | Standing::Promised(given) = &self.standing {
            self.record.nodes[given.node].note = Some(match standing {
                Standing::Voided => "voided by a later change",
                Standing::Retracted => "retracted",
                _ => "put in doubt by later words",
            });
        }
        self.standing = standing;
    }

    /// Whether `turn` shows that what was taken as a confirmation was not one yet: the callee goes straight
    /// on to check it, or follows a bare yes by asking for what a booking needs.
    pub(super) fn reopens(&self, turn: &Turn) -> bool {
        let Standing::Given(given) = &self.standing else { return false };
        let needs = |subject: &Subject| {
            matches!(subject, Subject::Field(Kind::Date | Kind::Time | Kind::Count | Kind::Quantity))
                || (!self.accepts() && *subject == Subject::Name)
        };
        let reopens = |said: &Said| match said.sense {
            Sense::ReadBack | Sense::AskToBook if said.has(Marks::DONE) && said.frame.stem >= Some(Stem::Set) => true,
            Sense::ReadBack | Sense::Suggest | Sense::AskToBook if given.bare => {
                said.terms.iter().all(|term| self.slots[term.slot].is_term()) && !said.has(Marks::SIDE)
            }
            Sense::ReadBack => given.turn + 1 == self.turns && said.terms.is_empty(),
            Sense::Ask => given.bare && said.frame.subjects.iter().any(needs),
            _ => false,
        };
        turn.clauses.iter().any(reopens) && !turn.any(&[Sense::Booked, Sense::Set])
    }

    /// Confirms the job if `turn`, which holds nothing against it, commits to it.
    pub(super) fn take_commitment(&mut self, turn: &Turn) {
        let Some(said) = self.commitment(turn).filter(|_| self.may_commit()) else { return };
        let implied = matches!(said.sense, Sense::Promise | Sense::Expect)
            && !self.accepts()
            && !self.floor.just(Pending::Confirmation);
        let promised = implied && said.sense == Sense::Promise;
        let had =
            self.confirmation().ok().filter(|_| !matches!(&self.standing, Standing::Given(given) if given.promised));
        let mut terms = Vec::new();
        for index in 0..self.slots.len() {
            if !self.slots[index].is_term() {
                continue;
            }
            self.close_term(turn, said, index);
            let slot = &self.slots[index];
            let barred = |claim: &Claim| claim.value().is_some_and(|value| !self.contract.allows(&slot.name, value));
            let offered = slot
                .offers
                .iter()
                .filter(|offer| offer.rival || offer.claim.unclear || barred(&offer.claim))
                .map(|offer| &offer.claim);
            let readings: Vec<Value> =
                slot.agreed.iter().chain(offered).flat_map(|claim| claim.readings.clone()).collect();
            if !readings.is_empty() || slot.has_rival() || slot.refusal.is_some() {
                terms.push((index, readings));
            }
        }
        let explicit = matches!(said.sense, Sense::Booked | Sense::Set);
        let bare =
            !said.sense.commits() && (had.is_none() || matches!(&self.standing, Standing::Given(given) if given.bare));
        let node = had.unwrap_or_else(|| {
            self.note(turn, self.confirmed, Some(Value::Flag(true)), said.frame.range.clone(), explicit)
        });
        let given = Given { node, turn: self.turns, promised, bare, terms };
        // "See you at seven. What name is it under?" is done once they have the name.
        let lacks_detail = implied && had.is_none() && turn.clauses.iter().any(Said::asks_who);
        self.standing = if lacks_detail { Standing::Promised(given) } else { Standing::Given(given) };
    }

    /// Whoever rings a receptionist commits only by agreeing to a read-back of every term.
    fn may_commit(&self) -> bool {
        let was_read = |(index, slot): (usize, &Slot)| {
            !(slot.wanted && slot.is_term()) || self.floor.stated.get(index) == Some(&true)
        };
        !self.contract.errand().takes_down() || (self.floor.fresh && self.slots.iter().enumerate().all(was_read))
    }

    /// Confirms the job on the strength of the words at folded `range`, for the agreed values of `slots`.
    pub(super) fn confirm(&mut self, turn: &Turn, range: Range<usize>, slots: &[usize]) {
        let agreed = |&slot: &usize| Some((slot, self.slots[slot].agreed.as_ref()?.readings.clone()));
        let terms = slots.iter().filter_map(agreed).collect();
        let node = self.note(turn, self.confirmed, Some(Value::Flag(true)), range, false);
        self.standing = Standing::Given(Given { node, turn: self.turns, promised: false, bare: false, terms });
    }

    /// A commitment settles the caller's proposal, or a value of the callee's that nobody has disputed.
    fn close_term(&mut self, turn: &Turn, said: &Said, index: usize) {
        let slot = &mut self.slots[index];
        if !slot.has_rival() && slot.position().is_none() {
            // What was refused for one day may be booked for another.
            let lifted = slot.refusal.take_if(|refusal| !refusal.named || self.changed >= refusal.turn);
            slot.proposal = lifted.map(|refusal| refusal.claim);
        }
        self.grant(turn, said, index);
        let slot = &self.slots[index];
        if let [offer] = slot.offers.as_slice()
            && !offer.rival
            && !offer.claim.unclear
            // The caller heard it and went on, or else it is a detail that comes with the booking.
            && (offer.claim.turn < self.floor.answered || offer.repeated || slot.is_schedule())
        {
            let claim = offer.claim.clone();
            let node = self.note(turn, index, None, said.frame.range.clone(), false);
            self.slots[index].agree(claim, Some((node, Relation::ConfirmedBy)), &mut self.record);
        }
    }

    /// Whether the contract takes a clear acceptance for a confirmation.
    pub(super) fn accepts(&self) -> bool {
        self.contract.confirmation == Confirmation::CalleeAcceptance || self.contract.errand().takes_down()
    }

    /// Whether the callee last left the job refused or not final.
    pub(super) fn is_held(&self) -> bool {
        matches!(self.standing, Standing::Provisional | Standing::Declined | Standing::Retracted)
    }
}
