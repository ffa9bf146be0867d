//! An utterance as the state machine takes it: clauses, each with its sense and its values in context.

use std::ops::Range;
use std::sync::Arc;

use super::Engine;
use super::record::{Node, NodeId};
use super::resolve::{Found, Setting};
use super::slot::Claim;
use crate::document::{Asr, Source, Utterance};
use crate::read::Mention;
use crate::speech::{Clause, Context, Frame, Marks, Sense, Stem, Subject};
use crate::text::Folded;
use crate::value::{Kind, Value};
use crate::{lang, read};

/// The most values that one utterance gives for one field. Earlier ones give way to later ones.
const MOST_TERMS: usize = 8;

/// A value for a field.
#[derive(Clone, Debug)]
pub(super) struct Term {
    pub slot: usize,
    /// One value, unless it is ambiguous or unreadable.
    pub readings: Vec<Value>,
    /// In the folded text.
    pub range: Range<usize>,
    /// It is named in order to rule it out.
    pub denied: bool,
    /// It may have been misheard, so it settles nothing.
    pub unsure: bool,
}

impl Term {
    pub fn new(slot: usize, readings: Vec<Value>, range: Range<usize>) -> Self {
        Self { slot, readings, range, denied: false, unsure: false }
    }
}

/// Whether two ranges of text share a byte.
pub(super) fn cross(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

/// A clause in context.
#[derive(Clone, Debug)]
pub(super) struct Said {
    pub frame: Frame,
    pub sense: Sense,
    pub terms: Vec<Term>,
    /// It names a time only loosely, or one that is not ours: "after six", "in the morning".
    pub loose: bool,
    /// It has words that nothing explains.
    pub strange: bool,
    /// It is part of a read-back or a dictation, and says nothing else of the job.
    pub spent: bool,
}

impl Said {
    pub fn has(&self, marks: Marks) -> bool {
        self.frame.has(marks)
    }

    pub fn is_question(&self) -> bool {
        self.has(Marks::QUESTION) || self.sense == Sense::ReadBack
    }

    /// Whether it asks for the guest's name or number.
    pub fn asks_who(&self) -> bool {
        let identifies = |subject: &Subject| matches!(subject, Subject::Name | Subject::Field(Kind::Phone));
        self.sense == Sense::Ask && self.frame.subjects.iter().any(identifies)
    }

    /// The values that it puts forward.
    pub fn stated(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().filter(|term| !term.denied && self.sense != Sense::Refuse)
    }
}

pub(super) struct Turn<'a> {
    pub utterance: &'a Arc<Utterance>,
    pub folded: &'a Folded<'a>,
    pub mentions: Vec<Mention>,
    pub clauses: Vec<Said>,
    /// The recogniser was unsure of it.
    pub unclear: bool,
}

impl Turn<'_> {
    pub fn any(&self, senses: &[Sense]) -> bool {
        self.find(|said| senses.contains(&said.sense)).is_some()
    }

    /// The first clause that passes `test`.
    pub fn find(&self, test: impl Fn(&Said) -> bool) -> Option<&Said> {
        self.clauses.iter().find(|said| test(said))
    }

    pub fn stated(&self) -> impl Iterator<Item = &Term> {
        self.clauses.iter().flat_map(Said::stated)
    }

    /// The values that it puts forward for `slot`.
    pub fn terms_for(&self, slot: usize) -> Vec<Term> {
        self.stated().filter(|term| term.slot == slot).cloned().collect()
    }

    pub fn drop_terms(&mut self, test: impl Fn(&Term) -> bool) {
        self.clauses.iter_mut().for_each(|said| said.terms.retain(|term| !test(term)));
    }

    /// Marks the clauses that pass `test` as spent.
    pub fn spend(&mut self, test: impl Fn(&Said) -> bool) {
        self.clauses.iter_mut().for_each(|said| said.spent |= test(said));
    }
}

impl Engine {
    /// Reads `utterance` against the call so far, and changes nothing but what later words are placed by.
    pub(super) fn turn<'a>(&mut self, utterance: &'a Arc<Utterance>, folded: &'a Folded<'a>) -> Turn<'a> {
        let speaker = utterance.source;
        let mentions = read::mentions(folded, self.today);
        let frames = lang::frames(folded, &mentions, speaker);
        let setting = self.setting(folded.as_str(), &mentions, &frames, speaker);
        let mut clauses: Vec<Said> = frames.into_iter().map(|frame| self.said(frame, &setting)).collect();
        self.repair(&mut clauses);
        drop_workings(&mut clauses);
        Turn { utterance, folded, mentions, clauses, unclear: self.is_unclear(utterance) }
    }

    fn said(&mut self, mut frame: Frame, setting: &Setting) -> Said {
        let speaker = setting.speaker;
        let Found { mut terms, mut limits, loose } = self.terms(&mut frame, setting);
        let mut strange = !frame.unknown.is_empty();
        if speaker == Source::Callee {
            self.ask_between_flags(&mut frame, &mut terms);
            let words = |range: &Range<usize>| &setting.text[range.clone()];
            // A finished booking may name the place or the dish that the callee brought up earlier.
            let finished = frame.marks.contains(Marks::BOOKING | Marks::DONE) && frame.stem.is_some();
            let known = |words| self.memory.knows(words) || (finished && self.callee_words.knows(words));
            strange = !frame.unknown.iter().map(words).all(known);
            let ours = frame.names.is_empty() || frame.names.iter().map(words).any(|name| self.memory.knows_name(name));
            frame.mark_if(!ours, Marks::OTHER);
        }
        let values = terms.iter().any(|term| self.slots[term.slot].is_schedule() || !frame.has(Marks::SIDE));
        let context = Context { speaker, values, strange, confirmed: self.confirmation().is_ok() };
        let sense = Sense::of(&frame, context);
        terms.retain(|term| self.bears_on(&frame, sense, context, term));
        for term in terms.iter().filter(|term| term.readings.len() == 1) {
            self.slots[term.slot].anchor = term.readings.first().cloned();
        }
        match speaker {
            Source::Callee if sense.binds() => {
                let named: Vec<bool> =
                    (0..self.slots.len()).map(|slot| terms.iter().any(|term| term.slot == slot)).collect();
                limits.retain(|limit| !named[limit.slot]);
                terms.extend(limits.into_iter().take(1));
            }
            Source::Callee => {}
            // "Friday or Saturday" is one proposal, which the callee has still to narrow.
            Source::Caller => terms.dedup_by(|next, first| {
                let either = next.slot == first.slot
                    && setting.text.get(first.range.end..next.range.start).is_some_and(lang::is_or);
                if either && first.readings.len() < MOST_TERMS {
                    first.readings.append(&mut next.readings);
                    first.range.end = next.range.end;
                }
                either
            }),
        }
        Said { frame, sense, terms, loose, strange, spent: false }
    }

    /// "Smoking or non-smoking?" asks for the field, and offers neither value.
    fn ask_between_flags(&self, frame: &mut Frame, terms: &mut Vec<Term>) {
        let opposed = |pair: &&[Term]| {
            let is_flag = matches!(pair[0].readings[..], [Value::Flag(_)]);
            is_flag
                && !pair[0].denied
                && !pair[1].denied
                && pair[0].slot == pair[1].slot
                && pair[0].readings != pair[1].readings
        };
        if let Some(slot) = terms.windows(2).find(opposed).map(|pair| pair[0].slot) {
            terms.retain(|term| term.slot != slot);
            frame.add_subject(Subject::Field(self.slots[slot].kind));
            frame.marks |= Marks::QUESTION | Marks::OPEN_QUESTION;
        }
    }

    /// Whether a recogniser was unsure of `utterance`. Where a second one gave words, its score is for those.
    pub(super) fn is_unclear(&self, utterance: &Utterance) -> bool {
        let secondary = |asr: Asr| asr.secondary.filter(|_| utterance.second.is_none()).unwrap_or(1.0);
        utterance.asr.is_some_and(|asr| asr.primary.min(secondary(asr)) < self.lowest_score)
    }

    /// Whether `term` is about the job, and not the hour that the kitchen closes or the price of parking.
    fn bears_on(&self, frame: &Frame, sense: Sense, context: Context, term: &Term) -> bool {
        let slot = &self.slots[term.slot];
        let named = frame.subjects.contains(&Subject::Field(slot.kind)) && !slot.is_schedule();
        match sense {
            // "Anything else today?" names no day, but "8:30, can't wait" names the time.
            Sense::Courtesy => term.readings != [Value::Date(self.today)] && !frame.has(Marks::QUESTION),
            // The price that the caller asked about, with what it includes.
            Sense::Aside
                if slot.kind == Kind::Price
                    && slot.claims().next().is_none()
                    && (slot.wanted || self.floor.asked.contains(&term.slot)) =>
            {
                true
            }
            Sense::Aside | Sense::Greeting | Sense::Goodbye | Sense::Thanks | Sense::Machine => named || slot.is_code(),
            Sense::Wait | Sense::Remark if slot.kind == Kind::Choice => !frame.has(Marks::SIDE),
            // A date of birth or a card number, given because the callee asked.
            Sense::State | Sense::Remark if context.speaker == Source::Caller => {
                let asked = &self.floor.asked;
                let wants_code = !asked.is_empty() && asked.iter().all(|&asked| self.slots[asked].is_code());
                !(slot.is_schedule() && (self.floor.callee_aside || wants_code))
            }
            // "We stop serving at four" has a subject of its own.
            Sense::Remark if context.strange && frame.stem.is_none() && !self.accepts() => {
                let ours =
                    Marks::BOOKING | Marks::HEARER | Marks::REPAIR | Marks::REGRET | Marks::CONTRAST | Marks::DELIVERY;
                frame.has(ours)
                    || (frame.values.len() > 1
                        && !context.confirmed
                        && !frame.has(Marks::HINT)
                        && (slot.kind == Kind::Date || !frame.has(Marks::UNRELATED)))
                    || slot.position().is_none_or(|ours| ours.matches(&term.readings))
                    || slot.agreed.is_none() && slot.refusal.is_some()
            }
            _ => true,
        }
    }

    /// Drops each value that the speaker went on to correct, and the "no" or "sorry" that did it:
    /// "for Tuesday, sorry, Wednesday".
    fn repair(&self, clauses: &mut [Said]) {
        let mut corrected = vec![false; self.slots.len()];
        let mut later = vec![0; self.slots.len()];
        let mut bare_values_follow = false;
        for said in clauses.iter_mut().rev() {
            let keeps = said.sense == Sense::Refuse;
            let repaired = said.has(Marks::REPAIR);
            let mut within = vec![false; if repaired { self.slots.len() } else { 0 }];
            said.terms.reverse();
            said.terms.retain(|term| {
                let restated = repaired && !term.denied && std::mem::replace(&mut within[term.slot], true);
                later[term.slot] += usize::from(!term.denied && !keeps);
                later[term.slot] <= MOST_TERMS && (keeps || term.denied || !(corrected[term.slot] || restated))
            });
            said.terms.reverse();
            said.terms.truncate(MOST_TERMS * 4);
            let signals = matches!(said.sense, Sense::No | Sense::Apology) || (said.sense == Sense::Remark && repaired);
            if repaired || (signals && bare_values_follow) {
                corrected.iter_mut().zip(&later).for_each(|(corrected, &count)| *corrected = count > 0);
            }
            if signals && bare_values_follow && !said.strange && said.frame.stem != Some(Stem::No) {
                said.sense = Sense::Courtesy;
            }
            bare_values_follow =
                (signals && bare_values_follow) || (said.sense == Sense::State && !said.terms.is_empty());
        }
    }

    /// Enters `term` in the record as a claim of this turn.
    pub(super) fn claim(&mut self, turn: &Turn, term: &Term) -> Claim {
        let value = Some(&term.readings).filter(|readings| readings.len() == 1).map(|readings| readings[0].clone());
        let node = self.note(turn, term.slot, value, term.range.clone(), true);
        Claim { readings: term.readings.clone(), node, turn: self.turns, unclear: turn.unclear, doubted: false }
    }

    /// Enters the words at folded `range` in the record.
    pub(super) fn note(
        &mut self,
        turn: &Turn,
        slot: usize,
        value: Option<Value>,
        range: Range<usize>,
        explicit: bool,
    ) -> NodeId {
        let (utterance, span) = (Arc::clone(turn.utterance), turn.folded.original_range(range));
        self.record.add(Node { slot, value, utterance, span, explicit, agreed_by: None, note: None })
    }

    /// The slots that `said` asks the other side to fill.
    pub(super) fn asked_slots<'a>(&'a self, turn: &'a Turn, said: &'a Said) -> impl Iterator<Item = usize> + 'a {
        let words = &turn.folded.as_str()[said.frame.range.clone()];
        said.frame.subjects.iter().filter_map(move |subject| match subject {
            // "How many?" asks for goods when the job is an order.
            Subject::Field(Kind::Count)
                if said.sense == Sense::Ask && self.wants(Kind::Quantity) && !self.wants(Kind::Count) =>
            {
                self.main_slot(Kind::Quantity)
            }
            Subject::Field(kind) if said.sense == Sense::Ask => self.named_slot(*kind, words).or(self.main_slot(*kind)),
            _ => None,
        })
    }

    /// `said` as the library's users see it.
    pub(super) fn clause(&self, turn: &Turn, said: &Said) -> Clause {
        let name = |slot: usize| self.slots[slot].name.clone();
        let mut asks: Vec<String> = self.asked_slots(turn, said).map(name).collect();
        if said.sense == Sense::Ask && said.frame.subjects.contains(&Subject::Name) && said.frame.names.is_empty() {
            asks.push("name".into());
        }
        let certain = said.terms.iter().filter(|term| !term.denied && term.readings.len() == 1);
        Clause {
            text: turn.folded.quote(said.frame.range.clone()).to_owned(),
            act: said.sense.act(),
            question: said.is_question(),
            asks,
            values: certain.map(|term| (name(term.slot), term.readings[0].clone())).collect(),
        }
    }
}

/// Drops the bare figures that lead up to a sum of money: "six at forty, that's 240 pounds".
fn drop_workings(clauses: &mut [Said]) {
    let mut sum = None;
    for said in clauses.iter_mut().rev().filter(|said| said.sense != Sense::Refuse) {
        said.terms.reverse();
        said.terms.retain(|term| match term.readings[..] {
            [Value::Price { currency: None, .. }] => term.denied || sum != Some(term.slot),
            [Value::Price { .. }] if !term.denied => {
                sum = Some(term.slot);
                true
            }
            _ => true,
        });
        said.terms.reverse();
    }
}
