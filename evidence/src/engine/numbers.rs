//! Bare numbers: "seven" may be an hour, a party or a price, and only the call around it can tell.

use super::Engine;
use super::slot::Slot;
use crate::read::{Mention, Reading};
use crate::speech::{Frame, Lead, Marks, Placed, Stem, Subject};
use crate::value::{Kind, Value};

/// Whether a number that follows the words `before` is the next in a list of the kind `listed`:
/// "six or nine", "I have six thirty, eight".
pub(super) fn continues_list(frame: &Frame, listed: Option<Kind>, before: &str) -> bool {
    let offers_times = listed == Some(Kind::Time) && (Some(Stem::Have)..=Some(Stem::Free)).contains(&frame.stem);
    matches!(before.trim_matches([' ', ',', '、']), "or" | "and" | "か" | "と")
        || (offers_times && before.trim() == ",")
}

impl Engine {
    /// Whether a reference is wanted and is due: the job is done, or one has just been given.
    fn awaits_reference(&self) -> bool {
        let begun = self.main_slot(Kind::Reference).is_some_and(|slot| self.slots[slot].anchor.is_some());
        self.wants(Kind::Reference) && (begun || self.confirmation().is_ok())
    }

    /// The kind of field that a bare number fills, if anything shows it.
    pub(super) fn kind_of_number(
        &self,
        mention: &Mention,
        placed: &Placed,
        frame: &Frame,
        has_count: bool,
        has_time: bool,
    ) -> Option<Kind> {
        let Reading::Number { amount, clock } = mention.reading else { return None };
        let slot = |kind| self.main_slot(kind).map(|slot| &self.slots[slot]);
        let in_play = |kind| slot(kind).is_some_and(|slot| slot.wanted || slot.anchor.is_some() || slot.raised);
        let repeats = |kind: &Kind| {
            let mut known = slot(*kind).into_iter().flat_map(Slot::claims).flat_map(|claim| &claim.readings);
            known.any(|value| mention.reading.fits(*kind, value))
        };
        let possible = |kind: &Kind| match kind {
            Kind::Time => clock.is_some(),
            Kind::Count => !has_count && amount.fract() == 0.0 && (1.0..100.0).contains(&amount),
            Kind::Price | Kind::Quantity => true,
            Kind::Reference => amount >= 100.0,
            _ => false,
        };
        let asked = || self.floor.asked.iter().map(|&slot| self.slots[slot].kind).find(possible);
        let named = || {
            frame.subjects.iter().find_map(|subject| match subject {
                Subject::Field(kind) if possible(kind) => Some(*kind),
                _ => None,
            })
        };
        let first = |kinds: &[Kind], test: &dyn Fn(&Kind) -> bool| kinds.iter().copied().filter(possible).find(test);
        // "Make that five" corrects whichever of the party and the hour it is nearer to.
        let recounts = || {
            let ours = |kind| slot(kind).and_then(Slot::position).and_then(|claim| claim.value());
            let (Some(Value::Count(count)), Some(Value::Time(time))) = (ours(Kind::Count), ours(Kind::Time)) else {
                return false;
            };
            let hour = (time.hour() + 11) % 12 + 1;
            frame.has(Marks::REPAIR) && (amount - f64::from(*count)).abs() < (amount - f64::from(hour)).abs()
        };
        let stands_alone = frame.stem.is_none()
            && frame.values.len() == 1
            && frame.unknown.is_empty()
            && !frame.has(Marks::SIDE | Marks::BOOKING | Marks::HINT);
        match placed.lead {
            Lead::Counting => first(&[Kind::Quantity], &repeats),
            Lead::Until => None,
            // "Thirty kilos at eighteen" is a rate.
            Lead::At
                if self.slots.iter().any(|slot| slot.kind == Kind::Quantity && slot.raised) && !in_play(Kind::Time) =>
            {
                None
            }
            Lead::At => first(&[Kind::Time], &|_| true).or_else(|| first(&[Kind::Price], &|&kind| in_play(kind))),
            Lead::For => first(&[Kind::Count, Kind::Time, Kind::Price], &repeats)
                .or_else(asked)
                .or_else(|| first(&[Kind::Count], &|&kind| in_play(kind) || has_time || !in_play(Kind::Time)))
                .or_else(|| first(&[Kind::Time, Kind::Price], &|&kind| in_play(kind))),
            // "One" is mostly a pronoun.
            Lead::None if amount == 1.0 && (frame.values.len() == 1 || has_time && !repeats(&Kind::Count)) => {
                asked().or_else(|| first(&[Kind::Time], &repeats))
            }
            // Once the job is done, a long number by itself is the reference that is wanted.
            Lead::None if amount >= 1000.0 && stands_alone && self.awaits_reference() && !repeats(&Kind::Price) => {
                asked().or_else(named).or(Some(Kind::Reference))
            }
            Lead::None if self.floor.callee_aside && !frame.has(Marks::WISH) && asked().is_none() => None,
            Lead::None => asked()
                .or_else(named)
                .or_else(|| first(&[Kind::Time, Kind::Count, Kind::Quantity, Kind::Price], &repeats))
                .or_else(|| first(&[Kind::Count], &|&kind| (has_time || recounts()) && in_play(kind)))
                .or_else(|| {
                    first(&[Kind::Time, Kind::Quantity, Kind::Price], &|&kind| in_play(kind))
                        .filter(|_| frame.unknown.is_empty())
                }),
        }
    }
}
