//! Questions about a number in English. None ends in a word of agreement, which an echo could turn into a yes.

use super::speak::spoken;
use crate::lang::check::{groups, name_of};
use crate::lang::{Query, Step, name_words};
use crate::value::{Kind, Value};

const NAMES: &str = "zero one two three four five six seven eight nine Alpha Bravo Charlie Delta Echo Foxtrot Golf \
    Hotel India Juliet Kilo Lima Mike November Oscar Papa Quebec Romeo Sierra Tango Uniform Victor Whiskey X-ray \
    Yankee Zulu";
const ORDINALS: [&str; 9] = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"];

pub(super) fn question(Query { field, kind, step, lettered }: Query) -> String {
    let (noun, unit) = (noun(field), if lettered { "character" } else { "digit" });
    let count = |count: usize| spelled(&count.to_string(), false);
    match step {
        Step::GoOn => format!("And the rest of the {noun}?"),
        Step::Which { at, of, options: [first, second] } => {
            let place = ORDINALS.get(*at).filter(|_| at + 1 < *of).unwrap_or(&"last");
            format!("Was the {place} {unit} {}, or {}?", character(*first), character(*second))
        }
        Step::Head(length) => format!("What were the first {} {unit}s?", count(*length)),
        Step::Tail(length) => format!("What were the last {} {unit}s?", count(*length)),
        Step::ReadBack { value, plainly } => {
            let question = match kind.is_code() {
                true => format!("Is the {noun} {}?", spelled(&value.to_string(), *plainly)),
                false => format!("Did you say {}?", amount(value, *plainly)),
            };
            if *plainly { format!("Please answer yes or no. {question}") } else { question }
        }
        Step::Slowly if lettered => format!("Could you spell the {noun}, with a word for each letter?"),
        Step::Slowly if matches!(kind, Kind::Date | Kind::Time) => format!("Could you give me the {noun} slowly?"),
        Step::Slowly => format!("Could you give me the {noun} one digit at a time?"),
        Step::Keypad => format!("Could you type the {noun} on your keypad, then press pound?"),
    }
}

pub(super) fn noun(field: &str) -> String {
    match field {
        "phone" | "serial" | "reference" => format!("{field} number"),
        "partySize" => "number of people".into(),
        _ => name_words(field),
    }
}

/// A code in words, so that no voice can read it as an amount or run its letters together.
pub(super) fn spelled(code: &str, singly: bool) -> String {
    let said = |group: &str| group.chars().map(character).collect::<Vec<_>>().join(" ");
    groups(code, singly).into_iter().map(said).collect::<Vec<_>>().join(", ")
}

/// The letter whose word `heard`, in lower case, is near to or ends in: "limer", "zanzulu", "brovo".
pub(crate) fn letter_like(heard: &str) -> Option<char> {
    let sound =
        |word: &str| format!("{word} ").replace("er ", "a").replace("ar", "a").replace("ch", "c").replace(' ', "");
    let heard = sound(heard);
    let is_near = |name: &&str| {
        let name = sound(&name.to_lowercase());
        let from = heard.len().saturating_sub(name.len());
        heard.get(from..).is_some_and(|end| strsim::levenshtein(end, &name) <= usize::from(name.len() > 4))
    };
    NAMES.split_whitespace().skip(10).find(is_near)?.chars().next()
}

fn character(c: char) -> String {
    match name_of(c, NAMES) {
        Some(word) if c.is_ascii_alphabetic() => format!("{c} as in {word}"),
        word => word.unwrap_or("plus").into(),
    }
}

/// A listener takes fifteen for fifty as readily as a recogniser does, so such amounts come with their digits.
fn amount(value: &Value, plainly: bool) -> String {
    let confusable = |digits: &str| matches!(digits.as_bytes(), [.., b'1', b'3'..=b'9'] | [.., b'3'..=b'9', b'0']);
    match value.characters().filter(|digits| digits.len() > 1 && (plainly || confusable(digits))) {
        Some(digits) => format!("{}, that's {}", spoken(value), spelled(&digits, false)),
        None => spoken(value),
    }
}
