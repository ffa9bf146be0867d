//! What expecting a number changes: how a word is weighed against a digit, and how the text is punctuated.

use super::figures::{self, STRING, begins_number};
use crate::Expect;

/// Words that deny, correct or accept a number. Nothing is ever favoured over them.
#[rustfmt::skip]
const REMARKS: &[&str] = &[
    "no", "nope", "not", "never", "sorry", "mean", "meant", "wait", "actually", "rather", "instead", "wrong", "oops",
    "hang", "hold", "but", "was", "isn", "isn't", "wasn", "wasn't", "maybe", "about", "if", "unless", "um", "uh", "yes",
    "yeah", "yep", "okay", "ok", "right", "sure", "please", "thank", "thanks", "correct", "again",
];
/// Other words that people say beside a number.
#[rustfmt::skip]
const NEIGHBOURS: &[&str] = &[
    "order", "call", "dial", "press", "room", "phone", "dash", "point", "plus", "double", "triple", "dollar", "dollars",
    "pounds", "cents", "each", "per", "people",
];
/// Words that join a number to a sentence. With no more sentence than that, one may be a misheard digit.
#[rustfmt::skip]
const JOINERS: &[&str] = &[
    "and", "or", "so", "well", "it", "that", "be", "are", "then", "the", "your", "we", "which", "with", "under", "at",
    "on", "in", "as", "of",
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
        _ if is_digits(last_word) => WITHIN,
        _ => 1.0,
    }
}

/// Whether `word`, in lower case, has no business beside a number.
pub(super) fn is_stray(word: &str, expect: Expect) -> bool {
    let is_letter = expect == Expect::Code && (word.len() == 1 || ALPHABET.contains(&word));
    // A model may write "seventeen" in pieces.
    let is_number = word.len() >= 3 && word != "second" && begins_number(word);
    !is_letter
        && !is_number
        && ![REMARKS, LEADS_IN, NEIGHBOURS, JOINERS, LIKE_A_DIGIT].iter().any(|it| it.contains(&word))
}

/// Whether `word`, in lower case, says something about the number, or ends the call.
pub(super) fn is_remark(word: &str) -> bool {
    word == "bye" || REMARKS.contains(&word)
}

/// Whether a string of figures touches a word that could be one more of them, misheard.
pub(super) fn has_loose_end(text: &str, expect: Expect) -> bool {
    let words = figures::words(text);
    let word = |index: usize| words.get(index).map(|place| text[place.clone()].to_ascii_lowercase());
    // `beyond` is the word on the far side from the string.
    let is_suspect = |index: usize, beyond: Option<String>| match word(index).as_deref() {
        None => false,
        // "P as in Peter".
        Some(_) if beyond.as_deref() == Some("in") => false,
        Some(it) if JOINERS.contains(&it) => beyond.is_none_or(|beyond| is_digits(&beyond)),
        Some(it) => LIKE_A_DIGIT.contains(&it) || it.len() <= LONGEST_LOOKALIKE && is_stray(it, expect),
    };
    strings(text, expect).any(|run| {
        let before = run.words.start.checked_sub(1);
        before.is_some_and(|index| is_suspect(index, index.checked_sub(1).and_then(word)))
            || is_suspect(run.words.end, word(run.words.end + 1))
    })
}

fn is_digits(word: &str) -> bool {
    word.starts_with(|symbol: char| symbol.is_ascii_digit()) || figures::digit(word).is_some()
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
        for (text, loose) in [
            ("Ace, 1, 4, 8.", true),
            ("5 0 6 all", true),
            ("The 3 4 6", true),
            ("Five and 8905", true),
            ("It's 506, not 507, thanks.", false),
            ("Call us on 506 and ask.", false),
            ("P as in Peter, 6094", false),
        ] {
            assert_eq!(has_loose_end(text, Expect::Digits), loose, "{text}");
        }
    }
}
