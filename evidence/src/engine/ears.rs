//! Two recognisers on one utterance. A number that the callee brings in counts only if both are sure of it.

use std::ops::Range;
use std::sync::Arc;

use super::Engine;
use super::answer::{clean_yes, only_answers};
use super::doubt::{Doubt, Ear, Heard};
use super::record::{NodeId, Relation};
use super::slot::{Claim, overlap};
use super::turn::{Term, Turn};
use crate::document::{Source, Utterance};
use crate::speech::Sense;
use crate::text::Folded;
use crate::value::{Kind, Value};

/// `utterance` as the second recogniser heard it.
pub(super) fn second_utterance(utterance: &Utterance) -> Option<Arc<Utterance>> {
    let text = utterance.second_text().filter(|_| utterance.source == Source::Callee)?.to_owned();
    Some(Arc::new(Utterance { text, ..utterance.clone() }))
}

impl Engine {
    /// Reads the second recogniser's words against the call so far, and leaves no trace of them.
    pub(super) fn trial_turn<'a>(&mut self, utterance: &'a Arc<Utterance>, folded: &'a Folded<'a>) -> Turn<'a> {
        let before = (self.slots.clone(), self.day_part);
        let turn = self.turn(utterance, folded);
        (self.slots, self.day_part) = before;
        let score = utterance.asr.and_then(|asr| asr.secondary);
        Turn { unclear: score.is_some_and(|score| score < self.lowest_score), ..turn }
    }

    /// Decides which of the callee's numbers can be believed. Returns the kind of one that needed a second reading.
    pub(super) fn weigh_numbers<'a>(&mut self, turn: &mut Turn<'a>, mut second: Option<Turn<'a>>) -> Option<Kind> {
        let asked = std::mem::take(&mut self.floor.checks);
        if turn.any(&[Sense::Machine]) {
            return None;
        }
        // A sure and plain yes or no is taken on the first recogniser's word, so the reply need not wait for the second.
        let bare = || turn.clauses.iter().all(|said| !said.strange && only_answers(said, turn.folded.as_str()));
        let plain = !turn.unclear && turn.mentions.is_empty() && (clean_yes(turn).is_some() || bare());
        let answered = self.hear_answers(&asked, turn, second.as_mut());
        let spoken = turn.utterance.second.is_some();
        for turn in [Some(&mut *turn), second.as_mut()].into_iter().flatten().filter(|_| spoken) {
            if answered.is_none_or(|slot| !self.slots[slot].is_code() && self.named_code(turn, None).is_some()) {
                self.mend_code(turn);
            }
            self.mend_amount(turn, None);
        }
        let numbers = (0..self.slots.len()).filter(|&slot| self.slots[slot].kind.is_number() && Some(slot) != answered);
        let numbers: Vec<usize> = numbers.collect();
        let new: Vec<usize> = numbers.into_iter().filter(|&slot| self.compare(turn, second.as_ref(), slot)).collect();
        // A code that was named and not made out may have been caught by the other recogniser.
        let lost = self.named_code(turn, None).filter(|&slot| self.slots[slot].wanted && self.value(slot).is_err());
        new.into_iter().chain(answered.filter(|_| !plain)).chain(lost).map(|slot| self.slots[slot].kind).max()
    }

    /// Holds the two readings of one field against each other. Returns whether either had a new value.
    fn compare(&mut self, turn: &mut Turn, second: Option<&Turn>, index: usize) -> bool {
        let slot = &self.slots[index];
        let (ours, theirs) = (turn.terms_for(index), second.map(|turn| turn.terms_for(index)).unwrap_or_default());
        let is_new = |term: &&Term| {
            let known = !slot.doubt.open && slot.claims().any(|claim| !claim.unclear && claim.matches(&term.readings));
            !known && !term.readings.is_empty()
        };
        let named_in = |turn: &Turn, term: &Term| {
            turn.mentions.iter().any(|mention| overlap(&mention.reading.candidates(slot.kind), &term.readings))
        };
        // The second may know a number without knowing what it is for, and the first may have set it aside.
        let in_play = slot.wanted || slot.claims().next().is_some() || !ours.is_empty();
        let unshared = |term: &&Term| !ours.iter().any(|ours| overlap(&ours.readings, &term.readings));
        let extra: Vec<&Term> = (theirs.iter().filter(is_new).filter(unshared))
            .filter(|term| in_play && (slot.is_code() || !named_in(turn, term)))
            .collect();
        let seconded = |term: &Term| {
            let exactly = |other: &[Value]| overlap(other, &term.readings) && other.len() <= term.readings.len();
            second.is_some_and(|second| match theirs.is_empty() {
                true => !slot.is_code() && second.mentions.iter().any(|m| exactly(&m.reading.candidates(slot.kind))),
                false => theirs.iter().any(|other| !other.unsure && exactly(&other.readings)),
            })
        };
        let both_sure = !turn.unclear && second.is_some_and(|second| !second.unclear);
        let believed = |term: &Term| {
            let denied = term.readings.iter().any(|value| slot.doubt.was_denied(value));
            both_sure && !term.unsure && seconded(term) && !denied
        };
        let new: Vec<&Term> = ours.iter().filter(is_new).collect();
        let doubtful = !extra.is_empty() || new.iter().any(|term| !believed(term));
        if turn.utterance.second.is_none() || (new.is_empty() && !doubtful) {
            // Typed text is taken as written.
            if !new.is_empty() {
                self.lift_doubt(index);
                self.slots[index].doubt = Doubt::default();
            }
            set_unsure(turn, index, |_| false);
            return !new.is_empty();
        }
        // Among alternatives, those that both heard stay on offer.
        let keeps = |term: &Term| ours.len() > 1 && (believed(term) || !is_new(&term));
        let kept: Vec<Term> = ours.iter().filter(|term| doubtful && keeps(term)).cloned().collect();
        let is_kept = |term: &Term| kept.iter().any(|kept| overlap(&kept.readings, &term.readings));
        let standing = slot.agreed.clone().filter(|_| ours.is_empty());
        if !slot.doubt.open && (slot.doubt.confirmed || !slot.is_code()) {
            self.slots[index].doubt.start_again();
        }
        for (ear, turn, terms) in [(Ear::First, Some(&*turn), &ours), (Ear::Second, second, &theirs)] {
            let Some(turn) = turn else { continue };
            for term in terms.iter().filter(|term| !is_kept(term)) {
                let sure = !term.unsure && term.readings.len() == 1;
                for value in term.readings.iter().rev() {
                    self.take_reading(turn, ear, index, value.clone(), term.range.clone(), sure);
                }
            }
        }
        // The first recogniser heard no change.
        if let Some((claim, value)) = standing.as_ref().and_then(|claim| Some((claim, claim.value()?.clone()))) {
            self.slots[index].doubt.add(Heard {
                value,
                ear: Ear::First,
                turn: self.turns,
                sure: false,
                node: claim.node,
            });
        }
        let doubt = &mut self.slots[index].doubt;
        let believed = !doubtful || (ours.len() == 1 && doubt.agreed(self.turns).is_some());
        if let Some(old) = doubt.vouched.clone().filter(|old| !believed && doubt.of(&old.value).next().is_none()) {
            doubt.add(Heard { ear: Ear::Second, turn: self.turns, sure: false, ..old });
        }
        if believed {
            self.lift_doubt(index);
        } else {
            self.slots[index].doubt.raise(self.turns);
        }
        self.slots[index].doubt.opening = None;
        set_unsure(turn, index, |term| !believed && !is_kept(term));
        true
    }

    /// Enters one recogniser's reading in the record, and among what has been heard of `slot`.
    pub(super) fn take_reading(
        &mut self,
        turn: &Turn,
        ear: Ear,
        slot: usize,
        value: Value,
        at: Range<usize>,
        whole: bool,
    ) {
        let node = self.note(turn, slot, Some(value.clone()), at, true);
        self.record.nodes[node].note = Some(match ear {
            Ear::First => "the first recogniser's reading",
            Ear::Second => "the second recogniser's reading",
            Ear::Keypad => "pressed on the keypad",
        });
        self.slots[slot].doubt.add(Heard { value, ear, turn: self.turns, sure: whole && !turn.unclear, node });
    }

    fn lift_doubt(&mut self, index: usize) {
        let slot = &mut self.slots[index];
        slot.doubt.open = false;
        slot.offers.retain(|offer| !offer.claim.doubted);
    }

    /// Unsettles each field whose number this utterance has left in doubt.
    pub(super) fn hold_doubts(&mut self) {
        for slot in self.slots.iter_mut().filter(|slot| slot.doubt.open && slot.doubt.turn == self.turns) {
            let Some(node) = slot.doubt.latest().map(|heard| heard.node) else { continue };
            slot.hold(Claim { readings: slot.doubt.all(), node, turn: self.turns, unclear: true, doubted: true });
        }
    }

    /// Forgets a doubt about an amount or a day that either side has since put aside for another.
    pub(super) fn drop_stale_doubts(&mut self) {
        for slot in self.slots.iter_mut().filter(|slot| slot.doubt.open && !slot.is_code()) {
            let heard = slot.doubt.all();
            let stands = slot.offers.iter().any(|offer| offer.claim.doubted)
                || slot.proposal.iter().chain(&slot.agreed).any(|claim| claim.matches(&heard));
            if !stands {
                slot.doubt.start_again();
            }
        }
    }

    /// `value` is what the callee said, by their own word `by` if they gave it. That settles the field,
    /// unless the value is an offer that the caller has still to weigh.
    pub(super) fn believe(&mut self, index: usize, value: Value, by: Option<NodeId>) {
        self.lift_doubt(index);
        let name = &self.slots[index].name;
        let unwelcome = !self.contract.allows(name, &value)
            || self.contract.wanted_on(name, self.today).is_some_and(|wanted| !wanted.agrees(&value));
        let slot = &mut self.slots[index];
        let Some(heard) = slot.doubt.of(&value).max_by_key(|heard| (heard.turn, heard.ear)) else { return };
        let confirmed = by.is_some() || heard.ear == Ear::Keypad;
        let claim = Claim::clear(value.clone(), heard.node, self.turns);
        if confirmed {
            slot.doubt.vouched = Some(heard.clone());
        }
        let settles = match slot.position() {
            _ if slot.is_code() => confirmed || slot.kind == Kind::Reference,
            Some(ours) => ours.matches(&claim.readings),
            None => confirmed && !unwelcome && slot.offers.is_empty() && slot.refusal.is_none(),
        };
        (slot.doubt.confirmed, slot.anchor) = (confirmed, Some(value));
        if settles {
            slot.agree(claim, by.map(|by| (by, Relation::ConfirmedBy)), &mut self.record);
        } else {
            // It takes its place among the alternatives that it was said with.
            let since = slot.doubt.since;
            let others = slot.offers.iter_mut().filter(|offer| offer.claim.turn >= since);
            others.for_each(|offer| offer.claim.turn = claim.turn);
            slot.offer(claim, false, &mut self.record);
            self.changed = self.turns;
        }
    }
}

fn set_unsure(turn: &mut Turn, slot: usize, test: impl Fn(&Term) -> bool) {
    let terms = turn.clauses.iter_mut().flat_map(|said| &mut said.terms);
    terms.filter(|term| term.slot == slot).for_each(|term| term.unsure = test(term));
}
