//! What expecting a number changes: how a word is weighed against a digit, and how the text is punctuated.

use super::figures::{self, STRING, begins_number};
use crate::Expect;

/// Words that people say beside a number. They are never weighed down, so a denial or a correction is kept.
#[rustfmt::skip]
const BESIDE_A_NUMBER: &[&str] = &[
    "no", "nope", "not", "never", "sorry", "mean", "meant", "wait", "actually", "rather", "instead", "wrong", "oops",
    "hang", "hold", "but", "or", "was", "isn", "isn't", "wasn", "wasn't", "maybe", "about", "if", "unless", "um", "uh",
    "yes", "yeah", "yep", "okay", "ok", "right", "sure", "so", "well", "please", "thank", "thanks", "correct", "again",
    "is", "it", "it's", "that", "that's", "be", "are", "and", "then", "the", "your", "we", "which", "with", "under",
    "at", "on", "in", "as", "of", "number", "code", "reference", "order", "call", "dial", "press", "room", "phone",
    "dash", "point", "plus", "double", "triple", "dollar", "dollars", "pounds", "cents", "each", "per", "people",
];
/// Words that are said beside a number too, but sound like a digit. They are kept, and the number is in doubt.
const LIKE_A_DIGIT: &[&str] = &["for", "to", "too", "bye"];
/// Words that name a letter of a code.
#[rustfmt::skip]
const ALPHABET: &[&str] = &[
    "alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel", "india", "juliet", "kilo", "lima", "mike",
    "november", "oscar", "papa", "quebec", "romeo", "sierra", "tango", "uniform", "victor", "whiskey", "ray", "yankee",
    "zulu", "zed",
];
/// Words after which an expected number is likely to start.
const LEADS_IN: &[&str] = &["is", "it's", "that's", "number", "code", "reference"];

/// How many times likelier a digit is taken to be against a stray word: after a digit, and where a number may start.
const WITHIN: f32 = 150.0;
const AT_THE_START: f32 = 5.0;
/// A misheard digit comes out as a word no longer than this: "all", "nice", "trees".
const LONGEST_LOOKALIKE: usize = 5;

/// How many times likelier a digit is taken to be, against a stray word, after `last_word`.
pub(super) fn lean(last_word: &str, expect: Expect) -> f32 {
    match expect {
        Expect::Words | Expect::Amount => 1.0,
        _ if last_word.is_empty() || LEADS_IN.contains(&last_word) => AT_THE_START,
        _ if last_word.parse::<u64>().is_ok() || figures::digit(last_word).is_some() => WITHIN,
        _ => 1.0,
    }
}

/// Whether `word`, in lower case, has no business beside a number.
pub(super) fn is_stray(word: &str, expect: Expect) -> bool {
    let is_letter = expect == Expect::Code && (word.len() == 1 || ALPHABET.contains(&word));
    // A model may write "seventeen" in pieces.
    let is_number = word.len() >= 3 && word != "second" && begins_number(word);
    !is_letter && !is_number && !BESIDE_A_NUMBER.contains(&word) && !LIKE_A_DIGIT.contains(&word)
}

/// Whether a string of figures touches a word that could be one more of them, misheard.
pub(super) fn has_loose_end(text: &str, expect: Expect) -> bool {
    let words = figures::words(text);
    let word = |index: usize| words.get(index).map(|place| text[place.clone()].to_ascii_lowercase());
    let is_lookalike = |word: &str| word.len() <= LONGEST_LOOKALIKE && is_stray(word, expect);
    // "P as in Peter".
    let is_example = |index: usize| index.checked_sub(1).and_then(word).is_some_and(|before| before == "in");
    let suspect =
        |index| word(index).is_some_and(|it| is_lookalike(&it) || LIKE_A_DIGIT.contains(&&*it)) && !is_example(index);
    let mut strings = strings(text, expect);
    strings.any(|run| run.words.start.checked_sub(1).is_some_and(suspect) || suspect(run.words.end))
}

/// Turns the full stops that a model puts between spelled figures into commas.
pub(super) fn punctuated(text: &str, expect: Expect) -> String {
    let words = figures::words(text);
    let is_single = |word: &str| word.len() == 1 || figures::digit(&word.to_ascii_lowercase()).is_some();
    let (mut tidy, mut copied) = (String::new(), 0);
    for pair in strings(text, expect).flat_map(|run| words[run.words].windows(2)) {
        let gap = &text[pair[0].end..pair[1].start];
        if gap.starts_with('.') && gap != "." && pair.iter().all(|place| is_single(&text[place.clone()])) {
            tidy.extend([&text[copied..pair[0].end], ", "]);
            copied = pair[1].start;
        }
    }
    tidy + &text[copied..]
}

/// The strings of figures in `text`, where one is expected.
pub(super) fn strings(text: &str, expect: Expect) -> impl Iterator<Item = figures::Run> + use<> {
    let expected = matches!(expect, Expect::Digits | Expect::Code);
    figures::runs(text, expect).into_iter().filter(move |run| expected && run.figures.len() >= STRING)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_stops_inside_a_spelled_code_become_commas() {
        let text = "Yes. It's B. Four... 7. 1. That's $4.50. 2 of them.";
        assert_eq!(punctuated(text, Expect::Code), "Yes. It's B, Four, 7, 1. That's $4.50. 2 of them.");
        assert_eq!(punctuated(text, Expect::Amount), text);
    }

    #[test]
    fn a_short_stray_word_at_either_end_of_a_string_may_be_a_digit() {
        for (text, loose) in [("Ace, 1, 4, 8.", true), ("5 0 6 all", true), ("It's 506, not 507, thanks.", false)] {
            assert_eq!(has_loose_end(text, Expect::Digits), loose, "{text}");
        }
    }
}
