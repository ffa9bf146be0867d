//! Numbers as a recogniser writes them: a code broken up by full stops, an amount followed by its digits.

use std::ops::Range;

use super::Engine;
use super::doubt::stops_short;
use super::turn::{Said, Term, Turn, cross};
use crate::read::spelled::{Run, code_among, runs};
use crate::read::{Aside, Clock, Mention, Reading, SHORTEST_CODE};
use crate::speech::{Sense, Subject};
use crate::value::{Kind, Value};

/// Digits this many bytes or fewer after an amount spell it out: "fifteen dollars, that's one five".
const NEAR: usize = 12;
/// A bare figure this long is more likely the reference that is wanted than a price.
const LONG_FIGURE: usize = 5;

impl Engine {
    /// The places in `turn` that plainly hold something other than a value of `slot`, in order.
    pub(super) fn foreign(&self, turn: &Turn, slot: usize) -> Vec<Range<usize>> {
        let kind = self.slots[slot].kind;
        // "See you at seven" repeats another field.
        let repeats = |mention: &Mention| {
            let known = |term: &Term| self.slots[term.slot].claims().any(|claim| claim.matches(&term.readings));
            let before = turn.folded.as_str()[..mention.range.start].trim_end();
            (before.ends_with(" at") || before.ends_with(" on"))
                && turn.stated().any(|term| term.slot != slot && term.range == mention.range && known(term))
        };
        let is_foreign = |mention: &&Mention| match mention.reading {
            _ if mention.reading.kind() == Some(kind) => false,
            Reading::Price { .. } | Reading::Party(_) | Reading::Date(_) | Reading::Reference(_) => true,
            // "Four G" and "two kilo" are parts of a code, and no weights.
            Reading::Quantity { unit, .. } => unit.len() > 2 || !unit.is_ascii() || !kind.is_code(),
            Reading::Time(Clock::Known(_)) => turn.folded.as_str()[mention.range.clone()].contains(char::is_alphabetic),
            Reading::Aside(Aside::Duration | Aside::Nights(_) | Aside::Rooms(_)) => true,
            Reading::Phone(_) | Reading::Serial(_) => {
                !kind.is_code() || self.named_code(turn, mention.reading.kind()).is_some()
            }
            _ => repeats(mention),
        };
        turn.mentions.iter().filter(is_foreign).map(|mention| mention.range.clone()).collect()
    }

    /// The slot of a code that `turn` names without asking for it, of the given kind if there is one.
    pub(super) fn named_code(&self, turn: &Turn, only: Option<Kind>) -> Option<usize> {
        let tells = |said: &&Said| said.sense != Sense::Ask && !said.spent;
        let mut subjects = turn.clauses.iter().filter(tells).flat_map(|said| &said.frame.subjects);
        subjects.find_map(|subject| match *subject {
            Subject::Field(kind) if kind.is_code() && only.is_none_or(|only| only == kind) => {
                self.named_slot(kind, turn.folded.as_str()).or(self.main_slot(kind))
            }
            _ => None,
        })
    }

    /// Reads the code in `turn` again, across whatever marks the recogniser put in it.
    pub(super) fn mend_code(&self, turn: &mut Turn) {
        let is_code = |slot: &usize| self.slots[*slot].is_code();
        let read: Vec<&Term> = turn.stated().filter(|term| is_code(&term.slot)).collect();
        let named =
            self.named_code(turn, None).filter(|&slot| self.slots[slot].wanted || read.iter().any(|t| t.slot == slot));
        let expected = named.or(self.floor.asked.iter().copied().find(is_code));
        let due = self
            .main_slot(Kind::Reference)
            .filter(|&slot| self.slots[slot].wanted && self.slots[slot].agreed.is_none());
        let Some(slot) = expected.or(read.first().map(|term| term.slot)).or(due) else { return };
        let mut barred = self.foreign(turn, slot);
        barred.extend(
            turn.clauses.iter().flat_map(|said| &said.terms).filter(|term| term.denied).map(|t| t.range.clone()),
        );
        barred.sort_by_key(|range| range.start);
        let mut found = runs(turn.folded, &barred);
        // Where the speaker corrected themselves, the reader has kept only the last code.
        let kept = read.iter().rfind(|term| term.slot == slot).map(|term| term.range.clone());
        found.retain(|run| kept.as_ref().is_none_or(|kept| run.range.end > kept.start));
        let Some(Run { mut chars, range, guessed, .. }) = code_among(&found) else { return };
        let has_price = self.main_slot(Kind::Price).is_some_and(|price| self.slots[price].agreed.is_some());
        let shortest = match (expected, &kept) {
            (_, Some(_)) => 1,
            (Some(_), _) => SHORTEST_CODE - 1,
            (None, None) => LONG_FIGURE - usize::from(has_price),
        };
        let kind = self.slots[slot].kind;
        if chars.len() < shortest || (kind == Kind::Phone && chars.contains(char::is_alphabetic)) {
            // The reader's own code stands, but stray letters may be digits that were lost.
            let stated = turn.clauses.iter_mut().flat_map(|said| &mut said.terms);
            return stated.filter(|term| term.slot == slot).for_each(|term| term.unsure = true);
        }
        if read.iter().any(|term| matches!(&term.readings[..], [Value::Text(number)] if number.starts_with('+'))) {
            chars.insert(0, '+');
        }
        let value = Value::Text(chars);
        let unsure = guessed || stops_short(kind, &value) || (expected.is_none() && kept.is_none());
        put(turn, Term { unsure, ..Term::new(slot, vec![value], range) });
    }

    /// Takes digits that were said one by one for the amount just before them. Failing that, they are
    /// a new value `like` the one that was asked about.
    pub(super) fn mend_amount(&self, turn: &mut Turn, like: Option<(usize, &Value)>) {
        for run in runs(turn.folded, &[]) {
            let Some((digits, start)) = run.tail else { continue };
            let is_spelled_out = |term: &&Term| {
                let written = term.readings.first().and_then(Value::characters);
                let leads = term.range.start < start && start <= term.range.end + NEAR;
                self.slots[term.slot].kind.is_amount() && leads && written.is_some_and(|all| all.len() == digits.len())
            };
            let term = match (turn.stated().filter(is_spelled_out).last(), like) {
                (Some(term), _) => term.readings[0].with_characters(&digits).map(|value| Term {
                    unsure: !value.agrees(&term.readings[0]),
                    ..Term::new(term.slot, vec![value], term.range.start..run.range.end)
                }),
                (None, Some((slot, like)))
                    if !self.foreign(turn, slot).iter().any(|other| cross(other, &run.range)) =>
                {
                    let value = like.with_characters(&digits);
                    value.map(|value| Term { unsure: digits != run.chars, ..Term::new(slot, vec![value], run.range) })
                }
                _ => None,
            };
            term.into_iter().for_each(|term| put(turn, term));
        }
    }
}

/// Puts `term` in the place of whatever else its words were read as.
fn put(turn: &mut Turn, term: Term) {
    turn.drop_terms(|other| cross(&other.range, &term.range));
    let mut covered = turn.clauses.iter_mut().filter(|said| !said.spent && cross(&said.frame.range, &term.range));
    let Some(first) = covered.next() else { return };
    // The clauses that it was cut into say nothing more.
    covered.filter(|said| said.terms.is_empty() && said.frame.stem.is_none()).for_each(|said| said.spent = true);
    if first.sense == Sense::Remark
        && first.frame.stem.is_none()
        && first.frame.unknown.iter().all(|word| cross(word, &term.range))
    {
        (first.sense, first.strange) = (Sense::State, false);
    }
    first.terms.push(term);
}
