//! Fields that hold one of the contract's own words.

use std::ops::Range;

use super::Engine;
use super::turn::Term;
use crate::lang::{name_words, rules_out};
use crate::speech::{Frame, Marks, Stem};
use crate::text::{Folded, is_latin};
use crate::value::{Kind, Value};

impl Engine {
    /// Adds a term for each of the contract's choices that `frame` names in folded `text`.
    pub(super) fn choices(&self, frame: &mut Frame, text: &str, terms: &mut Vec<Term>) {
        let (start, words) = (frame.range.start, &text[frame.range.clone()]);
        for (slot, field) in self.slots.iter().enumerate().filter(|(_, slot)| slot.kind == Kind::Choice) {
            let in_question = self.floor.asked.contains(&slot) || words.contains(&name_words(&field.name));
            for (choice, place) in find_choices(self.contract.choices(&field.name), words) {
                // "A" and "yes" are too common to be a choice unless the field is being spoken of.
                let common = place.len() <= 2 || &words[place.clone()] == "yes";
                if common && !in_question {
                    continue;
                }
                // A choice is no side matter, except in "you can wait at the bar".
                if frame.stem.is_some_and(|stem| stem != Stem::Wait)
                    || !frame.has(Marks::FINITE)
                    || frame.has(Marks::WISH)
                {
                    frame.marks.remove(Marks::SIDE | Marks::UNRELATED);
                }
                let range = start + place.start..start + place.end;
                let denied = rules_out(&text[..range.start], &text[range.end..]);
                terms.push(Term { denied, ..Term::new(slot, vec![Value::Text(choice.clone())], range) });
            }
        }
    }
}

/// Each of `choices` that folded `text` has as whole words, with its place. One inside a longer one is left out.
pub(super) fn find_choices<'a>(choices: &'a [String], text: &str) -> Vec<(&'a String, Range<usize>)> {
    let find = |choice: &'a String| {
        let folded = Folded::new(choice.trim());
        let mut places = text.match_indices(folded.as_str()).map(|(at, words)| at..at + words.len());
        let joined = |c: char| is_latin(c) || c.is_ascii_digit();
        let whole =
            places.find(|place| !text[..place.start].ends_with(joined) && !text[place.end..].starts_with(joined));
        Some((choice, whole?))
    };
    let all: Vec<_> = choices.iter().filter_map(find).collect();
    let inside = |place: &Range<usize>| {
        all.iter().any(|(_, other)| other != place && other.start <= place.start && place.end <= other.end)
    };
    all.iter().filter(|(_, place)| !inside(place)).cloned().collect()
}
