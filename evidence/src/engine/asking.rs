//! The caller's questions about a number: which are due, and which have really been played.

use super::Engine;
use super::memory::letters;
use super::slot::{Claim, Slot};
use super::turn::{Said, Turn, cross};
use crate::lang::{Prompt, Query, Step};
use crate::read::spelled::runs;
use crate::speech::{Marks, Sense};
use crate::text::Folded;
use crate::value::{Kind, Value};

/// A question that is due about a number that the callee gave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check {
    /// The field's name.
    pub field: String,
    /// The words to end the next turn with. The engine counts them as asked when it hears the caller say them whole.
    pub question: String,
    /// How many questions about this number the callee has answered.
    pub asked: usize,
    /// The field stays open until this is answered. Otherwise it is a code or a price that both recognisers agreed
    /// on, which is still worth reading back, as they heard the same audio and share its gaps.
    pub in_doubt: bool,
}

/// A question about a number, which the callee has heard.
#[derive(Clone, Debug)]
pub(super) struct Asked {
    pub slot: usize,
    pub step: Step,
    /// Nothing else was asked, so the answer says nothing of the job.
    pub alone: bool,
}

impl Engine {
    /// The questions that are due about the callee's numbers, those in doubt first.
    pub fn checks(&self) -> Vec<Check> {
        let check = |slot: &Slot| {
            let question = self.worded(slot, &due(slot)?);
            Some(Check { field: slot.name.clone(), question, asked: slot.doubt.asked(), in_doubt: slot.doubt.open })
        };
        let mut checks: Vec<Check> = self.slots.iter().filter_map(check).collect();
        checks.sort_by_key(|check| !check.in_doubt);
        checks
    }

    /// The kind of value that the caller has just asked for. A read-back asks only for a yes or a no.
    pub fn expects(&self) -> Option<Kind> {
        let reads_back = self.floor.checks.iter().any(|asked| matches!(asked.step, Step::ReadBack { .. }));
        let asked = self.floor.asked.first().filter(|_| self.floor.answered == self.turns && !reads_back);
        asked.map(|&slot| self.slots[slot].kind)
    }

    /// Whether the caller has just asked for a number that the callee may key in.
    pub fn awaits_keys(&self) -> bool {
        match self.floor.checks.as_slice() {
            _ if self.ask.as_ref().is_some_and(super::Ask::takes_keys) => true,
            [asked] => matches!(asked.step, Step::Keypad | Step::Slowly),
            _ => self.expects().is_some_and(Kind::is_code),
        }
    }

    /// The question that would settle the doubt about a slot, if it has one.
    pub(super) fn doubt_question(&self, index: usize) -> Option<String> {
        let slot = Some(&self.slots[index]).filter(|slot| slot.doubt.open)?;
        Some(self.worded(slot, &due(slot)?))
    }

    fn worded(&self, slot: &Slot, step: &Step) -> String {
        let query = Query { field: &slot.name, kind: slot.kind, step, lettered: slot.doubt.is_lettered() };
        Prompt::Check(query).spoken(self.contract.language)
    }

    /// What the caller's `turn` asks about the callee's numbers, in our words or as a read-back in its own.
    pub(super) fn hear_checks(&self, turn: &mut Turn) -> Vec<Asked> {
        let mut asked = Vec::new();
        for (index, slot) in self.slots.iter().enumerate() {
            let Some(step) = due(slot) else { continue };
            if let Some(start) = ends_with(turn, &self.worded(slot, &step)).filter(|_| !turn.unclear) {
                let leads_in = |said: &Said| matches!(said.sense, Sense::Check | Sense::Recap) && said.terms.is_empty();
                turn.spend(|said| said.frame.range.end > start || leads_in(said));
                turn.drop_terms(|term| term.range.end > start);
                return vec![Asked { slot: index, step, alone: true }];
            }
            let value = self.read_back_in(turn, index).filter(|_| !turn.unclear);
            // Digits that a model made up are no proposal of ours.
            if slot.doubt.open && (value.is_some() || slot.is_code() || turn.any(&[Sense::ReadBack])) {
                turn.drop_terms(|term| term.slot == index);
            }
            asked.extend(value.map(|value| Asked {
                slot: index,
                step: Step::ReadBack { value, plainly: false },
                alone: false,
            }));
        }
        asked
    }

    /// The one stored reading of a slot that `turn` ends by asking about.
    fn read_back_in(&self, turn: &Turn, index: usize) -> Option<Value> {
        let (slot, last) = (&self.slots[index], turn.clauses.last()?);
        let mut said: Vec<_> = match slot.is_code() {
            true => runs(turn.folded, &[]).into_iter().map(|run| (vec![Value::Text(run.chars)], run.range)).collect(),
            false => turn.terms_for(index).into_iter().map(|term| (term.readings, term.range)).collect(),
        };
        let stored = slot.doubt.candidates();
        if slot.is_code() {
            said.retain(|(code, _)| stored.contains(&code[0]));
        }
        let [(readings, range)] = said.as_slice() else { return None };
        let [value] = readings.as_slice() else { return None };
        let asks_about_it = (last.is_question() || last.has(Marks::TAG)) && cross(&last.frame.range, range);
        let ends_in_check = last.sense == Sense::ReadBack && !last.has(Marks::BOOKING | Marks::NEGATIVE);
        stored.into_iter().find(|stored| stored.agrees(value)).filter(|_| asks_about_it || ends_in_check)
    }
}

/// The next question about the number in `slot`, if one is due.
fn due(slot: &Slot) -> Option<Step> {
    let doubt = &slot.doubt;
    let stands = |value: &Value| slot.claims().next().and_then(Claim::value) == Some(value);
    let unconfirmed = (slot.is_code() || slot.kind == Kind::Price)
        && !doubt.confirmed
        && doubt.candidates().first().is_some_and(stands);
    (doubt.open || unconfirmed).then(|| doubt.step(slot.kind))
}

/// Where `words` start in the folded text of `turn`, if it ends with them. Marks and spaces are not compared.
pub(super) fn ends_with(turn: &Turn, words: &str) -> Option<usize> {
    let mut said = turn.folded.as_str().char_indices().rev().filter(|(_, c)| c.is_alphanumeric());
    let wanted = letters(Folded::new(words).as_str());
    let start =
        wanted.chars().rev().try_fold(None, |_, c| said.next().filter(|(_, said)| *said == c).map(|(at, _)| Some(at)));
    start.flatten()
}
