//! The languages: each is a folder of lexicons and grammars, and of the words that the agent says.

mod check;
pub(crate) mod en;
pub(crate) mod ja;
pub(crate) mod names;

pub(crate) use check::{Query, Step};

use crate::contract::Language;
use crate::document::Source;
use crate::read::Mention;
use crate::speech::{Frame, Marks};
use crate::text::{Folded, is_japanese};
use crate::value::{Kind, Value};

/// The clauses of an utterance, in whichever language it is.
pub(crate) fn frames(folded: &Folded, mentions: &[Mention], speaker: Source) -> Vec<Frame> {
    let text = folded.as_str();
    let (mut frames, starts) = match text.chars().any(is_japanese) {
        true => (ja::frames(folded, mentions), &ja::STARTS),
        false => (en::frames(text, mentions, speaker), &en::STARTS),
    };
    if starts.longest(text.trim_start()).is_some_and(|(startled, _)| startled) {
        frames.iter_mut().for_each(|frame| frame.marks |= Marks::STARTLED);
    }
    frames
}

/// Whether the words around a choice rule it out: "anywhere but the bar", テラス以外.
pub(crate) fn rules_out(before: &str, after: &str) -> bool {
    let before = [" the", " a", " at", " in", " on"]
        .iter()
        .fold(before.trim_end(), |words, small| words.trim_end_matches(small));
    let excepts = ["not", "anywhere but", "anything but", "except", "instead of", "rather than", "other than"];
    excepts.iter().any(|words| before.ends_with(words))
        || ["以外", "ではなく", "じゃなく"].iter().any(|words| after.starts_with(words))
}

/// Whether `between` makes alternatives of the values on either side of it.
pub(crate) fn is_or(between: &str) -> bool {
    matches!(
        between.trim_matches([' ', ',', '、']),
        "or" | "or on" | "or at" | "or maybe" | "か" | "または" | "もしくは"
    )
}

/// A question that would settle an open field.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Prompt<'a> {
    /// Asks for a value of the named field; `choices` is empty unless it has some.
    Value { field: &'a str, kind: Kind, choices: &'a [String] },
    /// Asks for one other than a value that was refused.
    Alternative(Kind),
    /// Asks whether our value is acceptable.
    Proposal(&'a Value),
    /// Reads the callee's value back.
    ReadBack(Kind, &'a Value),
    /// Asks whether the booking is made.
    Booked,
    /// Asks whether the proposal is agreed.
    Agreed,
    /// Asks about a number that may have been misheard.
    Check(Query<'a>),
    /// States one field of a summary.
    Item { field: &'a str, kind: Kind, value: &'a Value },
    /// Asks whether the summary is right.
    AllRight,
    /// Asks what was wrong with it.
    WhichPart,
    /// Asks whether our message was heard.
    Received,
}

impl Prompt<'_> {
    /// The question in words.
    pub fn spoken(self, language: Language) -> String {
        match language {
            Language::En => en::question(self),
            Language::Ja => ja::question(self),
        }
    }
}

impl Value {
    /// The value as the agent says it: "September 12th", "7:30 PM", "2 people", a code character by character.
    pub fn spoken(&self, language: Language) -> String {
        match language {
            Language::En => en::spoken(self),
            Language::Ja => ja::spoken(self),
        }
    }
}

/// The characters of a phone number or a code with `gap` between them; any other text as it is.
fn spelled(text: &str, gap: &str) -> String {
    let is_code = text.contains(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_digit() || c.is_ascii_uppercase() || c == '+');
    if is_code { text.chars().map(String::from).collect::<Vec<_>>().join(gap) } else { text.to_owned() }
}

/// The words of a field's name: `returnDate` and `return_date` give "return date".
pub(crate) fn name_words(field: &str) -> String {
    let mut words = String::new();
    for c in field.chars() {
        if c.is_uppercase() || !c.is_alphanumeric() {
            words.push(' ');
        }
        words.extend(c.to_lowercase().filter(|c| c.is_alphanumeric()));
    }
    words.trim().to_owned()
}
