//! Splits text for the voice, as it arrives.

use std::time::Duration;

/// A longer run with no full stop is spoken in parts, as voices take only so much at once. In bytes.
const LONG: usize = 200;

const STOPS: &str = "?!。？！\n";
const CLOSERS: &str = "\"')]”’」』）";
/// A point after one of these does not end a sentence.
#[rustfmt::skip]
const ABBREVIATIONS: &[&str] = &[
    "mr", "mrs", "ms", "dr", "prof", "st", "mt", "jr", "sr", "vs", "approx", "ext", "apt", "ave", "jan", "feb", "apr",
    "aug", "sep", "sept", "oct", "nov", "dec", "mon", "tue", "tues", "thu", "thur", "thurs", "fri",
];

/// About how long text of this many bytes takes to say.
pub fn time_to_say(bytes: usize) -> Duration {
    Duration::from_millis(65).saturating_mul(bytes.try_into().unwrap_or(u32::MAX))
}

/// Turns a stream of text into sentences. Any split of the text gives the same ones.
///
/// A question mark, an exclamation mark or "。" ends a sentence at once. A point waits for the next word, so that
/// "$3.50", "Dr. Lee" and "7 p.m. on Friday" stay whole.
#[derive(Debug, Clone, Default)]
pub struct Sentences {
    open: String,
}

impl Sentences {
    /// The sentences of a text that is whole.
    pub fn of(text: &str) -> Vec<String> {
        let mut splitter = Self::default();
        splitter.push(text).into_iter().chain(splitter.finish()).collect()
    }

    /// Takes more text, and returns the sentences that are now whole.
    pub fn push(&mut self, text: &str) -> Vec<String> {
        let mut whole = Vec::new();
        for next in text.chars() {
            if self.ends_before(next) {
                whole.extend(self.finish());
            }
            // What trails a sentence that has already gone has no sound.
            if self.open.is_empty() && (next.is_whitespace() || STOPS.contains(next) || "」』）”)".contains(next))
            {
                continue;
            }
            self.open.push(next);
            if STOPS.contains(next) {
                whole.extend(self.finish());
            }
        }
        whole
    }

    /// Returns what is left, and starts afresh.
    pub fn finish(&mut self) -> Option<String> {
        let rest = std::mem::take(&mut self.open);
        rest.contains(char::is_alphanumeric).then(|| rest.trim().to_owned())
    }

    fn ends_before(&self, next: char) -> bool {
        let Some(last) = self.open.chars().next_back() else { return false };
        let in_amount = |letter: char| letter.is_numeric() || "$£€¥￥,.，．千万億".contains(letter);
        match self.open.len() {
            _ if last.is_whitespace() && !next.is_whitespace() && self.has_full_stop(next) => true,
            ..LONG => false,
            length if length < 2 * LONG => last.is_whitespace() || (last == '、' && !next.is_numeric()),
            length => length >= 3 * LONG || !in_amount(last),
        }
    }

    fn has_full_stop(&self, next: char) -> bool {
        let word = self.open.split_whitespace().next_back().unwrap_or_default();
        let Some(word) = word.trim_end_matches(|letter| CLOSERS.contains(letter)).strip_suffix('.') else {
            return false;
        };
        let word = word.trim_start_matches(|letter: char| !letter.is_alphanumeric()).to_ascii_lowercase();
        let is_initials = word.split('.').all(|part| matches!(part.as_bytes(), [b'a'..=b'z']));
        let is_short = is_initials || ABBREVIATIONS.contains(&word.as_str()) || (word == "no" && next.is_numeric());
        !is_short && !next.is_lowercase()
    }
}
