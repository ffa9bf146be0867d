//! Finds the figures in a reading, so that "forty-five fifty" and "$45.50" are not taken for rivals.
//!
//! What they mean is for the evidence engine to say.

use std::collections::BTreeMap;
use std::ops::{Bound, Range};
use std::sync::LazyLock;

use crate::Expect;
use crate::english::numbers::{cardinal, ordinal};

/// The fewest figures in a row that make a string of them.
pub(super) const STRING: usize = 3;

static NUMBERS: LazyLock<BTreeMap<String, u64>> = LazyLock::new(|| {
    let values = (0..20).chain((20..=100).step_by(10)).chain([1_000, 1_000_000]);
    let last_word = |words: String| words.rsplit(' ').next().unwrap_or_default().to_owned();
    values.flat_map(|value| [cardinal(value), ordinal(value)].map(|words| (last_word(words), value))).collect()
});

/// The digit that a word in lower case names.
pub(super) fn digit(word: &str) -> Option<u64> {
    let plain = |value: &u64| *value < 10 && cardinal(*value) == word;
    NUMBERS.get(word).copied().filter(plain).or((word == "oh").then_some(0))
}

/// Whether `word`, in lower case, is a number or could grow into one.
pub(super) fn begins_number(word: &str) -> bool {
    let next = NUMBERS.range::<str, _>((Bound::Included(word), Bound::Unbounded)).next();
    word.starts_with(|symbol: char| symbol.is_ascii_digit()) || next.is_some_and(|(name, _)| name.starts_with(word))
}

/// Where each word and each run of digits is. An apostrophe is part of its word.
pub(super) fn words(text: &str) -> Vec<Range<usize>> {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_alphabetic() || *byte == b'\'');
    let mut end = 0;
    let runs = text.as_bytes().chunk_by(|a, b| class(a) == class(b)).filter_map(|run| {
        end += run.len();
        (class(&run[0]) != (false, false)).then_some(end - run.len()..end)
    });
    runs.collect()
}

/// Figures that were said in a row.
#[derive(Default)]
pub(super) struct Run {
    /// Digits, and a code's letters.
    pub figures: String,
    /// Its place among the text's [`words`].
    pub words: Range<usize>,
    /// The number being built from words, such as "two hundred and six".
    open: Option<u64>,
    repeat: usize,
    has_number: bool,
}

/// Each run of figures in `text`. "Oh" and letters count only beside a number.
pub(super) fn runs(text: &str, expect: Expect) -> Vec<Run> {
    let (mut runs, mut run) = (Vec::new(), Run::default());
    for (index, place) in words(text).into_iter().enumerate() {
        let is_padding = &text[place.clone()] == "00" && text[..place.start].ends_with(['.', ':']);
        if is_padding || run.take(&text[place], expect) {
            run.words.end = index + 1;
        } else {
            runs.push(std::mem::replace(&mut run, Run { words: index + 1..index + 1, ..Run::default() }));
        }
    }
    runs.push(run);
    runs.retain(|run| run.has_number);
    runs.iter_mut().for_each(|run| run.write(""));
    runs
}

/// All the figures of `text`. Two readings are rivals when these differ.
pub(super) fn figures(text: &str, expect: Expect) -> String {
    runs(text, expect).into_iter().map(|run| run.figures).collect()
}

impl Run {
    /// Adds `written`, if it can be part of a run.
    fn take(&mut self, written: &str, expect: Expect) -> bool {
        let word = written.to_ascii_lowercase();
        let is_letters = word.len() == 1 || word.len() <= 4 && written.bytes().all(|byte| byte.is_ascii_uppercase());
        match (word.as_str(), NUMBERS.get(&word)) {
            (_, Some(&value)) => self.say(value),
            ("oh", _) => self.write("0"),
            ("double", _) => self.repeat = 1,
            ("triple", _) => self.repeat = 2,
            ("and", _) => return self.open.is_some_and(|open| open >= 100 && open % 100 == 0),
            _ if word.starts_with(|symbol: char| symbol.is_ascii_digit()) => {
                self.has_number = true;
                self.write(&word);
            }
            _ if is_letters && expect == Expect::Code => self.write(&word),
            _ => return false,
        }
        true
    }

    fn say(&mut self, value: u64) {
        self.has_number = true;
        let room =
            |open: u64| [1_000_000, 1_000, 100, 10].into_iter().find(|size| open > 10 && open.is_multiple_of(*size));
        match self.open {
            _ if self.repeat > 0 => self.write(&value.to_string()),
            // "Hundred" and the like multiply what is smaller than they are.
            Some(open) if value >= 100 => self.open = Some(open - open % value + (open % value).max(1) * value),
            Some(open) if value > 0 && room(open).is_some_and(|room| value < room) => self.open = Some(open + value),
            _ => {
                self.write("");
                self.open = Some(value);
            }
        }
    }

    /// Ends the open number, and adds `figures`.
    fn write(&mut self, figures: &str) {
        self.figures.extend(self.open.take().map(|open| open.to_string()));
        self.figures += &figures.repeat(1 + std::mem::take(&mut self.repeat));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_has_the_same_figures_however_it_is_written() {
        let groups: [(&str, &[&str]); 7] = [
            ("4550", &["$45.50", "It's forty-five fifty.", "Forty five dollars and fifty cents"]),
            ("4077", &["4077", "Four, oh, double seven", "4-0-7-7", "forty seventy-seven"]),
            ("1206", &["1,206", "one thousand two hundred and six", "twelve hundred six"]),
            ("7", &["7:00", "$7.00", "Oh, it's seven."]),
            ("21", &["the 21st", "the twenty-first"]),
            ("105", &["ten five", "a hundred and five"]),
            ("", &["Oh, I see.", "A double room"]),
        ];
        for (expected, texts) in groups {
            texts.iter().for_each(|text| assert_eq!(figures(text, Expect::Amount), expected, "{text}"));
        }
    }

    #[test]
    fn letters_count_only_in_a_code() {
        assert_eq!(figures("I have a code, BK 4. 7, x", Expect::Code), "bk47x");
        assert_eq!(figures("I have a code, BK 4. 7, x", Expect::Digits), "47");
    }
}
