//! What the callee's words do to the fields: they agree, offer and refuse.

use std::cmp::Ordering;

use super::Engine;
use super::confirmation::Standing;
use super::floor::Pending;
use super::objection::Objection;
use super::record::Relation;
use super::slot::{Claim, Slot};
use super::turn::{Said, Term, Turn};
use crate::speech::{Marks, Sense, Stem};
use crate::value::{Kind, Value};

/// The fields that a refusal is laid on when it names several or none, the likeliest first.
const BLAME: [Kind; 5] = [Kind::Time, Kind::Date, Kind::Quantity, Kind::Price, Kind::Count];

impl Engine {
    pub(super) fn hear_callee(&mut self, turn: &mut Turn) {
        if turn.any(&[Sense::Machine]) {
            self.floor.pending = Pending::Nothing;
            // After a confirmation it is more likely a person who uses a machine's words.
            return self.object(Objection::Unknown);
        }
        self.reread(turn);
        if turn.utterance.second.is_none() {
            self.unsettle_broken_code(turn);
        }
        let objection = self.objection(turn);
        self.take_back(turn, objection);
        let refused = self.take_refusals(turn);
        // A refused value sinks the turn unless another is put in its place.
        let replaced = |&slot: &usize| {
            let refusal = self.slots[slot].refusal.as_ref();
            turn.stated()
                .any(|term| term.slot == slot && refusal.is_none_or(|refusal| !refusal.claim.matches(&term.readings)))
        };
        let objection = objection.max((!refused.iter().all(replaced)).then_some(Objection::Refusal));
        let agrees = objection.is_none() && !turn.unclear;
        self.take_values(turn, agrees);
        self.hold_doubts();
        if agrees && self.floor.has_terms() {
            self.take_assent(turn);
        }
        // A low score for nothing but a number is dealt with by reading the number back.
        let only_number = |said: &Said| {
            said.sense == Sense::State && !said.terms.is_empty() && said.terms.iter().all(|term| term.unsure)
        };
        let only_manners = (turn.clauses.iter())
            .all(|said| matches!(said.sense, Sense::Thanks | Sense::Goodbye | Sense::Courtesy) || only_number(said));
        match objection {
            Some(objection) => self.object(objection),
            // Words that the recogniser was unsure of could be a change of mind.
            None if turn.unclear && !only_manners => self.object(Objection::Unknown),
            None if turn.unclear => {}
            None if self.reopens(turn) => self.withdraw(Standing::NotStated),
            None => self.take_commitment(turn),
        }
        self.floor.callee_spoke(turn);
    }

    /// A code that is followed at once by more digits was only its first part.
    fn unsettle_broken_code(&mut self, turn: &mut Turn) {
        let only_values = matches!(&turn.clauses[..], [said] if said.frame.stem.is_none() && said.frame.subjects.is_empty() && !said.frame.values.is_empty());
        for (index, slot) in self.slots.iter_mut().enumerate().filter(|(_, slot)| only_values && slot.is_code()) {
            let repeats = |claim: &Claim| turn.stated().any(|term| term.slot == index && claim.matches(&term.readings));
            let other_field =
                turn.stated().any(|term| matches!(term.readings.first(), Some(Value::Date(_) | Value::Price { .. })));
            if slot.agreed.take_if(|code| code.turn + 1 == self.turns && !repeats(code) && !other_field).is_some() {
                turn.clauses[0].terms.clear();
            }
        }
    }

    /// Unsettles what the callee takes back, denies or did not hear. The caller's own schedule stays proposed.
    fn take_back(&mut self, turn: &Turn, objection: Option<Objection>) {
        let denies = objection.is_some() && turn.any(&[Sense::No]);
        // Someone who says hello after a "one moment" has only now come to the phone.
        let newcomer = self.floor.callee_away
            && turn.find(|said| matches!(said.frame.stem, Some(Stem::Greeting | Stem::Listening))).is_some();
        let unheard = (newcomer || turn.any(&[Sense::Repeat])) && turn.stated().next().is_none();
        let given = matches!(self.standing, Standing::Given(_));
        let asked: Vec<usize> =
            turn.clauses.iter().flat_map(|said| self.asked_slots(turn, said)).take(self.slots.len()).collect();
        for (index, slot) in self.slots.iter_mut().enumerate() {
            let just_stated = self.floor.stated.get(index) == Some(&true);
            let is_code = slot.is_code();
            if slot.is_schedule() {
                if objection == Some(Objection::Retraction) && !given {
                    slot.proposal = slot.proposal.take().or(slot.agreed.take());
                }
            } else if objection == Some(Objection::Retraction)
                || (denies && (just_stated || (is_code && !self.floor.side_matter)))
            {
                (slot.agreed, slot.proposal) = (None, None);
                slot.offers.clear();
            } else if !is_code && ((unheard && (just_stated || self.floor.callee_away)) || asked.contains(&index)) {
                slot.proposal = None;
            }
        }
    }

    /// Lays each refusal on a field, and returns the slots that lost the value which the caller wanted.
    fn take_refusals(&mut self, turn: &Turn) -> Vec<usize> {
        let mut refused = Vec::new();
        for said in &turn.clauses {
            let rank =
                |term: &&Term| BLAME.iter().position(|&kind| kind == self.slots[term.slot].kind).unwrap_or(BLAME.len());
            let blamed =
                said.terms.iter().min_by_key(rank).map(|term| term.slot).filter(|_| said.sense == Sense::Refuse);
            let alone = said.terms.iter().all(|term| Some(term.slot) == blamed);
            for term in said.terms.iter().filter(|term| term.denied || Some(term.slot) == blamed) {
                if self.slots[term.slot].refuse(&term.readings, self.turns, alone || term.denied) {
                    refused.push(term.slot);
                }
            }
        }
        if let Some(said) = turn.clauses.iter().find(|said| said.sense == Sense::Refuse && said.terms.is_empty())
            && !self.is_side_answer(said)
        {
            self.refuse_unnamed(turn);
        }
        refused
    }

    /// "We're full": refuses the change that was just asked for, or else the likeliest term.
    fn refuse_unnamed(&mut self, turn: &Turn) {
        if self.slots.iter().any(|slot| slot.is_changing()) {
            return self.slots.iter_mut().filter(|slot| slot.is_changing()).for_each(|slot| slot.proposal = None);
        }
        let replaced = turn.stated().find(|term| self.is_rival(term)).map(|term| term.slot);
        let mut likely = BLAME.iter().filter_map(|&kind| self.main_slot(kind));
        let Some(slot) = replaced.or_else(|| likely.find(|&slot| self.slots[slot].position().is_some())) else {
            return;
        };
        if let Some(readings) = self.slots[slot].position().map(|claim| claim.readings.clone()) {
            self.slots[slot].refuse(&readings, self.turns, false);
        }
    }

    /// Whether `term` differs from what the caller wants for its field.
    pub(super) fn is_rival(&self, term: &Term) -> bool {
        self.slots[term.slot].position().is_some_and(|ours| !ours.matches(&term.readings))
    }

    fn take_values(&mut self, turn: &Turn, agrees: bool) {
        let wholehearted = agrees && turn.find(|said| said.sense == Sense::No || said.has(Marks::NEGATIVE)).is_none();
        let mut granted = vec![false; self.slots.len()];
        for said in turn.clauses.iter().filter(|said| asserts(said) || said.sense == Sense::ReadBack) {
            for term in said.stated() {
                granted[term.slot] |=
                    wholehearted && self.slots[term.slot].position().is_some() && !self.is_rival(term);
            }
        }
        for said in &turn.clauses {
            for term in said.stated().filter(|term| !term.unsure) {
                if !(granted[term.slot] && self.is_rival(term) && is_extra(said, term, &self.slots[term.slot])) {
                    self.callee_states(turn, said, term, agrees && asserts(said));
                }
            }
        }
    }

    fn callee_states(&mut self, turn: &Turn, said: &Said, term: &Term, agrees: bool) {
        let ours = self.slots[term.slot].position().filter(|ours| ours.matches(&term.readings)).cloned();
        let read_back =
            matches!(said.sense, Sense::ReadBack | Sense::AskToBook | Sense::Request | Sense::State | Sense::Promise);
        // A value in words that were not understood can unsettle another, but supports none.
        if ours.is_some()
            && matches!(said.sense, Sense::Courtesy | Sense::Remark | Sense::Hedge | Sense::Provisional | Sense::Cancel)
            && !turn.any(&[Sense::ReadBack])
        {
            return;
        }
        let claim = self.claim(turn, term);
        let slot = &mut self.slots[term.slot];
        match ours {
            Some(ours) if agrees && !ours.unclear => {
                let node = claim.node;
                slot.offer(claim, false, &mut self.record);
                if slot.proposal.is_some() || slot.agreed.is_none() {
                    slot.agree(ours, Some((node, Relation::ConfirmedBy)), &mut self.record);
                }
            }
            // A reference is the callee's to give, and needs nobody's agreement.
            _ if slot.kind == Kind::Reference
                && !turn.unclear
                && !said.is_question()
                && !said.has(Marks::DOUBT | Marks::OTHER) =>
            {
                slot.agree(claim, None, &mut self.record);
            }
            _ => {
                if ours.is_none() {
                    self.changed = self.turns;
                }
                slot.offer(claim, read_back || turn.any(&[Sense::ReadBack, Sense::Recap]), &mut self.record);
            }
        }
    }

    /// A yes settles each proposal that the callee has put nothing against.
    fn take_assent(&mut self, turn: &Turn) {
        let loose = turn.clauses.iter().any(|said| said.loose || said.sense == Sense::Remark && said.strange);
        let puts_off = turn.any(&[Sense::Wait, Sense::Check, Sense::Repeat, Sense::ReadBack]);
        let assent = turn.clauses.iter().find(|said| match said.sense {
            Sense::Okay | Sense::Yes => self.floor.fresh && !puts_off,
            Sense::Understood => !puts_off,
            Sense::Agree | Sense::Able | Sense::Available => !said.has(Marks::OTHER | Marks::LIMIT),
            _ => false,
        });
        let Some(said) = assent.filter(|_| !loose) else { return };
        let countered = self.slots.iter().any(|slot| slot.offers.iter().any(|o| o.rival && o.claim.turn == self.turns));
        for slot in 0..self.slots.len() {
            let offered_now = self.slots[slot].offers.iter().any(|offer| offer.claim.turn == self.turns);
            if !countered && !offered_now {
                self.grant(turn, said, slot);
            }
        }
    }

    /// Settles the caller's proposal for `slot`, if there is one, on the strength of `said`.
    pub(super) fn grant(&mut self, turn: &Turn, said: &Said, slot: usize) {
        let Some(proposal) = self.slots[slot].proposal.clone().filter(|proposal| !proposal.unclear) else { return };
        let field = &self.slots[slot];
        let within_reach = match field.kind {
            // It is the callee's to give, so a yes settles only a read-back of theirs.
            Kind::Reference => !field.offers.is_empty(),
            // An extra is easily lost in a long call, so only a direct answer grants it.
            Kind::Breakfast | Kind::Smoking => !field.offers.is_empty() || self.floor.stated.get(slot) == Some(&true),
            _ => true,
        };
        if within_reach && !field.doubt.open && field.offers.iter().all(|offer| offer.claim.matches(&proposal.readings))
        {
            let node = self.note(turn, slot, None, said.frame.range.clone(), false);
            self.slots[slot].agree(proposal, Some((node, Relation::ConfirmedBy)), &mut self.record);
        }
    }

    fn object(&mut self, objection: Objection) {
        let given = matches!(self.standing, Standing::Given(_) | Standing::Promised(_));
        let standing = match objection {
            Objection::Unknown if !given => return,
            Objection::Unknown | Objection::Doubt
                if matches!(self.standing, Standing::Provisional | Standing::Declined) =>
            {
                return;
            }
            Objection::Unknown | Objection::Doubt => Standing::Hedged,
            Objection::Provisional => Standing::Provisional,
            Objection::Refusal if !given => Standing::Declined,
            Objection::Refusal | Objection::Retraction => Standing::Retracted,
        };
        self.floor.requested &= objection < Objection::Refusal;
        self.floor.pending = Pending::Nothing;
        self.withdraw(standing);
    }
}

/// Whether the clause stands behind its values, rather than asking about them or doubting them.
fn asserts(said: &Said) -> bool {
    use Sense::*;
    !said.is_question()
        && matches!(
            said.sense,
            State | Agree | Understood | Able | Available | Booked | Set | Promise | Expect | Request
        )
}

/// Whether `term`, said beside the value that the caller wants, is no counter-offer to it: the eight of
/// "we have seven or eight", a total beside a rate, or the end of a stay beside its start.
fn is_extra(said: &Said, term: &Term, slot: &Slot) -> bool {
    let after_first = || {
        let first = said.terms.first().and_then(|first| first.readings.first());
        first.zip(term.readings.first()).is_some_and(|(first, this)| first.compare(this).is_some_and(Ordering::is_lt))
    };
    !said.has(Marks::REPAIR | Marks::CONTRAST)
        && match said.sense {
            Sense::Available | Sense::Able => true,
            Sense::State | Sense::ReadBack if slot.kind == Kind::Date => after_first(),
            _ => match (slot.position().and_then(Claim::value), term.readings.first()) {
                (Some(Value::Price { amount: ours, .. }), Some(Value::Price { amount, .. })) => {
                    amount.max(*ours) % amount.min(*ours) == 0.0
                }
                _ => false,
            },
        }
}
