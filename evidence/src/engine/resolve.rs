//! Places each mention in a field.

use std::cmp::Ordering;

use super::Engine;
use super::numbers::continues_list;
use super::slot::Slot;
use super::turn::Term;
use crate::document::Source;
use crate::lang::name_words;
use crate::read::{self, Aside, Bound, DayPart, Mention, Reading, Role};
use crate::speech::{Frame, Lead, Marks, Stem, Subject};
use crate::text::{Folded, is_japanese};
use crate::value::{Kind, Value};

/// What holds for all the mentions of one utterance.
pub(super) struct Setting<'a> {
    pub text: &'a str,
    mentions: &'a [Mention],
    pub speaker: Source,
    pub japanese: bool,
    /// The part of the day that it names.
    pub part: Option<DayPart>,
}

/// What a clause says of the fields.
pub(super) struct Found {
    pub terms: Vec<Term>,
    /// Limits that leave out the caller's value, and starts of ranges. They are terms only in a commitment.
    pub limits: Vec<Term>,
    /// It names a time too loosely to be a value.
    pub loose: bool,
}

impl Engine {
    /// Takes in the part of the day that an utterance names, which also places any hour left in doubt.
    pub(super) fn setting<'a>(
        &mut self,
        text: &'a str,
        mentions: &'a [Mention],
        frames: &[Frame],
        speaker: Source,
    ) -> Setting<'a> {
        let meant = |frame: &&Frame| {
            let wonders = speaker == Source::Callee && frame.has(Marks::QUESTION) && frame.values.len() == 1;
            let beside =
                frame.has(Marks::NEGATIVE | Marks::SIDE) || matches!(frame.stem, Some(Stem::Full | Stem::Courtesy));
            !(wonders || beside)
        };
        let placed = frames.iter().filter(meant).flat_map(|frame| &frame.values).filter(|placed| !placed.denied);
        let mut parts = placed.filter_map(|placed| match mentions[placed.mention].reading {
            Reading::DayPart(part) => Some(part),
            _ => None,
        });
        let part = parts.next().filter(|&first| parts.all(|part| part == first));
        if let Some(part) = part {
            self.day_part = Some(part);
            for slot in self.slots.iter_mut().filter(|slot| slot.kind == Kind::Time) {
                slot.narrow(|value| matches!(value, Value::Time(time) if part.contains(*time)));
            }
        }
        Setting { text, mentions, speaker, japanese: text.chars().any(is_japanese), part }
    }

    /// The values of `frame`.
    pub(super) fn terms(&mut self, frame: &mut Frame, setting: &Setting) -> Found {
        let (mut terms, mut limits, mut loose) = (Vec::<Term>::new(), Vec::new(), false);
        let (mut listed, mut asks_half) = (None, false);
        let mut after = frame.range.start;
        let gives =
            |kind| frame.values.iter().any(|placed| setting.mentions[placed.mention].reading.kind() == Some(kind));
        let (mut has_count, mut has_time) = (gives(Kind::Count), gives(Kind::Time));
        for placed in &frame.values {
            let mention = &setting.mentions[placed.mention];
            let before = &setting.text[after.min(mention.range.start)..mention.range.start];
            after = mention.range.end;
            limits.extend(self.limit(mention, setting));
            terms.extend(self.declared_aside(mention, before, setting));
            let kind = match mention.reading {
                Reading::Number { .. } if listed.is_some() && continues_list(frame, listed, before) => listed,
                Reading::Number { .. } => self.kind_of_number(mention, placed, frame, has_count, has_time),
                Reading::DayPart(part) => {
                    let ours = self.main_slot(Kind::Time).and_then(|slot| self.slots[slot].position()?.value());
                    asks_half |= frame.has(Marks::QUESTION) && !has_time;
                    loose |= (!frame.has(Marks::QUESTION) || frame.stem.is_some())
                        && matches!(ours, Some(Value::Time(time)) if !part.contains(*time));
                    None
                }
                Reading::Aside(Aside::Model) => {
                    let model = &setting.text[mention.range.clone()];
                    match setting.speaker {
                        Source::Caller => self.memory.learn_model(model),
                        Source::Callee if !self.memory.knows_model(model) => frame.marks |= Marks::OTHER,
                        Source::Callee => {}
                    }
                    None
                }
                // "Next week" is no day, and the hour of check-in is the hotel's rule.
                Reading::Uncertain { kind: Kind::Date, ref readings } if readings.len() > 2 => {
                    loose = true;
                    None
                }
                // A code with no word for what it is answers whichever kind of code is wanted.
                Reading::Serial(_) | Reading::Uncertain { kind: Kind::Serial, .. }
                    if self.wants(Kind::Reference) && !self.wants(Kind::Serial) =>
                {
                    Some(Kind::Reference)
                }
                Reading::Time(_) if mention.role == Role::CheckIn => None,
                _ => mention.reading.kind(),
            };
            let Some(slot) = kind.and_then(|kind| self.route(kind, mention, placed.lead, before)) else { continue };
            listed = kind;
            has_count |= kind == Some(Kind::Count);
            has_time |= kind == Some(Kind::Time);
            let readings = self.readings(&self.slots[slot], mention, setting);
            let exact = match mention.bound {
                Bound::Exact | Bound::About => true,
                // A delivery "by Friday" is agreed for Friday, and a stay "from the 3rd" starts on it.
                Bound::AtMost | Bound::RangeStart | Bound::RangeEnd => kind == Some(Kind::Date),
                Bound::AtLeast => false,
            };
            if exact {
                terms.push(Term { denied: placed.denied, ..Term::new(slot, readings, mention.range.clone()) });
            } else {
                loose = true;
                if let ([value], false) = (readings.as_slice(), frame.has(Marks::SIDE)) {
                    self.slots[slot].anchor = Some(value.clone());
                }
            }
        }
        // "Is that for lunch or dinner?"
        if asks_half && terms.is_empty() && frame.stem.is_none() {
            frame.add_subject(Subject::Field(Kind::Time));
        }
        self.choices(frame, setting.text, &mut terms);
        Found { terms, limits, loose }
    }

    /// What `mention` leaves of the caller's value, if it is a limit or a span: nothing where it
    /// excludes that value, as "after nine" does seven, or else the start of a range.
    fn limit(&self, mention: &Mention, setting: &Setting) -> Option<Term> {
        let kind = if matches!(mention.reading, Reading::DayPart(_)) { Kind::Time } else { mention.reading.kind()? };
        let slot = self.main_slot(kind).filter(|_| mention.role == Role::Plain)?;
        let ours = self.slots[slot].position()?.value()?;
        let term = |readings| Term::new(slot, readings, mention.range.clone());
        let readings = || self.readings(&self.slots[slot], mention, setting);
        let all = |order| readings().iter().all(|limit| limit.compare(ours) == Some(order));
        let excludes = match (&mention.reading, mention.bound) {
            (Reading::DayPart(part), _) => matches!(ours, Value::Time(time) if !part.contains(*time)),
            (Reading::Uncertain { readings, .. }, _) => readings.len() > 2 && !readings.contains(ours),
            (_, Bound::RangeStart) if kind == Kind::Time => return Some(term(readings())),
            (_, Bound::AtLeast | Bound::RangeStart) => all(Ordering::Greater),
            (_, Bound::AtMost | Bound::RangeEnd) => all(Ordering::Less),
            (_, Bound::Exact | Bound::About) => false,
        };
        excludes.then(|| term(Vec::new()))
    }

    /// A number of nights or rooms, or a fee, for a contract that declares a field of that name.
    fn declared_aside(&self, mention: &Mention, before: &str, setting: &Setting) -> Option<Term> {
        let (slot, value) = match mention.reading {
            Reading::Aside(Aside::Nights(count)) => (self.named_slot(Kind::Count, "nights")?, Value::Count(count)),
            Reading::Aside(Aside::Rooms(count)) => (self.named_slot(Kind::Count, "rooms")?, Value::Count(count)),
            Reading::Aside(Aside::Other) => {
                let slot = self.named_slot(Kind::Price, before)?;
                let alone = read::mentions(&Folded::new(&setting.text[mention.range.clone()]), self.today);
                (slot, alone.first()?.reading.candidates(Kind::Price).pop()?)
            }
            _ => return None,
        };
        Some(Term::new(slot, vec![value], mention.range.clone()))
    }

    /// Whether the contract or the last question wants a value of `kind`.
    pub(super) fn wants(&self, kind: Kind) -> bool {
        self.main_slot(kind).is_some_and(|slot| self.slots[slot].wanted || self.floor.asked.contains(&slot))
    }

    /// The built-in field of `kind`. A declared one takes a value only when it is named or asked for.
    pub(super) fn main_slot(&self, kind: Kind) -> Option<usize> {
        Kind::BUILT_IN.iter().position(|&(_, built_in)| built_in == kind)
    }

    /// The declared field of `kind` that `words` name: "returning" names `returnDate`.
    pub(super) fn named_slot(&self, kind: Kind, words: &str) -> Option<usize> {
        let mut declared = self.slots.iter().enumerate().skip(Kind::BUILT_IN.len());
        let telling = |word: &str| word.len() > 2 && !matches!(word, "date" | "time" | "price" | "number" | "count");
        let named = |slot: &Slot| {
            let name = name_words(&slot.name);
            let mut parts = name.split(' ').filter(|word| telling(word)).peekable();
            parts.peek().is_some() && parts.all(|word| words.contains(word))
        };
        declared.find(|(_, slot)| slot.kind == kind && named(slot)).map(|(index, _)| index)
    }

    /// The field that `mention` fills, where `before` is the words that lead up to it.
    fn route(&self, kind: Kind, mention: &Mention, lead: Lead, before: &str) -> Option<usize> {
        if let Some(slot) = self.named_slot(kind, before) {
            return Some(slot);
        }
        let ends = lead == Lead::Until || mention.bound == Bound::RangeEnd;
        if mention.role == Role::CheckOut || (ends && mention.role == Role::Plain && kind == Kind::Date) {
            return self.named_slot(kind, "check out checkout return departure end");
        }
        let of_kind = |&slot: &usize| self.slots[slot].kind == kind;
        let repeated = |&slot: &usize| {
            self.slots[slot].claims().flat_map(|claim| &claim.readings).any(|value| mention.reading.fits(kind, value))
        };
        let asked = self.floor.asked.iter().copied().find(of_kind);
        asked.or_else(|| (0..self.slots.len()).filter(of_kind).find(repeated)).or_else(|| self.main_slot(kind))
    }
}
