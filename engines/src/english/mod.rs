//! From written English to the phonemes that Piper's voices were trained on.

mod lexicon;
mod normalise;
pub(crate) mod numbers;
mod phonemes;

pub use normalise::spoken_form;
pub(crate) use phonemes::{Accent, phonemes};

/// About ten seconds of speech. A voice's memory grows with the length of what it renders at once.
const CLAUSE_BYTES: usize = 160;

/// Splits a [`spoken_form`] into sentences, and long sentences at a comma or else between words.
pub(crate) fn clauses(spoken: &str) -> Vec<String> {
    let mut clauses = Vec::new();
    for sentence in spoken.split_inclusive(['.', '?', '!']) {
        let mut rest = sentence.trim();
        while rest.len() > CLAUSE_BYTES {
            // A spoken form is ASCII, so any byte is a character boundary.
            let head = &rest[..CLAUSE_BYTES];
            let cut = head.rfind([',', ';', ':']).or(head.rfind(' ')).map_or(CLAUSE_BYTES, |at| at + 1);
            clauses.push(rest[..cut].trim().to_owned());
            rest = rest[cut..].trim();
        }
        clauses.push(rest.to_owned());
    }
    clauses.retain(|clause| clause.contains(char::is_alphabetic));
    clauses
}
