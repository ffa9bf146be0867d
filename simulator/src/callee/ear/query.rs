//! Hearing a question about a number that the callee gave: a read-back, or a request for some or all of it.

use super::has;
use crate::spoken::{KANA_DIGITS, NATO, ORDINALS, SMALL, TENS};

/// What the caller wants to know of a number.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::callee) enum Query {
    /// Whether the code is this.
    Is(String),
    /// The character at this index.
    At(usize),
    /// This many characters at the start.
    First(usize),
    /// This many at the end.
    Last(usize),
    /// What follows the part that they have.
    Rest,
    Whole,
    Slowly,
    Keypad,
}

/// The query in English `text`, which is in lower case with a space on both sides of each word.
pub(super) fn english(text: &str, said: &str) -> Option<Query> {
    let text = &text.replace("1st", "1th").replace("2nd", "2th").replace("3rd", "3th");
    let after = |word: &str| text.split_once(word).map(|(_, rest)| rest);
    let count = |rest: &str| rest.split(' ').next().and_then(|word| word.parse().ok()).unwrap_or(1);
    let of_part = has(text, " digit| character| letter");
    let place = (2..ORDINALS.len()).find(|place| has(text, &format!(" the {place}th ")));
    let cue = [" reference ", " serial ", " number "].into_iter().find(|cue| text.contains(cue));
    let lower = said.to_lowercase();
    let code =
        cue.and_then(|cue| lower.rsplit_once(cue.trim())).map(|(_, rest)| english_code(rest)).unwrap_or_default();
    Some(match (after(" the last "), after(" the 1th "), place) {
        _ if has(text, " keypad | key pad | press pound ") => Query::Keypad,
        _ if has(text, " at a time | each letter | slowly ") => Query::Slowly,
        (Some(rest), ..) if of_part => Query::Last(count(rest)),
        (_, Some(rest), _) if of_part => Query::First(count(rest)),
        (.., Some(place)) if of_part => Query::At(place - 1),
        _ if has(text, " the rest of ") => Query::Rest,
        _ if code.len() > 1 && has(text, " reference | serial | is the ") => Query::Is(code),
        _ if has(text, " reference ") => Query::Whole,
        _ => return None,
    })
}

/// The letters and digits that are spelled in `said`. Other words are passed over.
fn english_code(said: &str) -> String {
    let words: Vec<&str> =
        said.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty()).collect();
    let place = |names: &[&str], word: &str| names.iter().position(|name| name.eq_ignore_ascii_case(word));
    let initial = |word: &str| word.chars().take(1).collect::<String>().to_uppercase();
    // Bare letters wait in `letters`, as "in Bravo" may yet replace them.
    let (mut code, mut letters) = (String::new(), String::new());
    for (index, &word) in words.iter().enumerate() {
        let back = |count: usize| index.checked_sub(count).map_or("", |at| words[at]);
        let next = words.get(index + 1).copied().unwrap_or_default();
        let (is_code_word, is_example) = (place(&NATO, word).is_some(), back(1) == "in");
        let piece = match (word, place(&SMALL, word), place(&TENS, word)) {
            // The word is the better heard, unless it is none of the usual ones.
            _ if is_example && !is_code_word && back(2) == "as" && !letters.is_empty() => String::new(),
            _ if is_example || (is_code_word && letters.ends_with(&initial(word))) => {
                letters.clear();
                initial(word)
            }
            _ if is_code_word => initial(word),
            (_, Some(number), _) => number.to_string(),
            (_, _, Some(tens)) => (if place(&SMALL[1..10], next).is_some() { tens } else { tens * 10 }).to_string(),
            ("oh", ..) if !matches!(next, "as" | "is") => "0".into(),
            ("to" | "too", ..) => "2".into(),
            ("for", ..) => "4".into(),
            _ if word.contains(|c: char| c.is_ascii_digit()) => word.to_uppercase(),
            _ => {
                letters += &if word.len() == 1 { initial(word) } else { String::new() };
                continue;
            }
        };
        code.extend([std::mem::take(&mut letters), piece]);
    }
    code + &letters
}

/// The query in Japanese `text`.
pub(super) fn japanese(text: &str) -> Option<Query> {
    let digit = |c: Option<char>| c.and_then(|c| c.to_digit(10)).map(|digit| digit as usize);
    let after = |word: &str| text.split_once(word).and_then(|(_, rest)| digit(rest.chars().next()));
    let place = ["桁目", "文字目"].into_iter().find_map(|unit| digit(text.split_once(unit)?.0.chars().next_back()));
    let character = |word: &str| match word.chars().next_back() {
        Some(last) if last.is_ascii_alphanumeric() => Some(last),
        _ => word
            .starts_with(|c: char| c.is_ascii_alphanumeric())
            .then(|| word.chars().next())
            .flatten()
            .or_else(|| char::from_digit(KANA_DIGITS.iter().position(|name| word.starts_with(name))? as u32, 10)),
    };
    let code: String = text
        .split_once("番号は")
        .into_iter()
        .flat_map(|(_, rest)| rest.split(['、', '・']))
        .filter_map(character)
        .collect();
    Some(match (after("最後の"), after("最初の"), place) {
        _ if has(text, "ボタン") => Query::Keypad,
        _ if has(text, "ずつ|ゆっくり") => Query::Slowly,
        _ if has(text, "最後は") => Query::Last(1),
        (Some(count), ..) => Query::Last(count),
        (_, Some(count), _) => Query::First(count),
        (.., Some(place)) => Query::At(place.saturating_sub(1)),
        _ if has(text, "の続き") => Query::Rest,
        _ if code.len() > 1 => Query::Is(code),
        _ if has(text, "予約番号") => Query::Whole,
        _ => return None,
    })
}
