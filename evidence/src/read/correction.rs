//! How people put a number right: "five, not nine", "the last digit is a 7", "B as in bravo".

use std::ops::Range;

use super::spelled::{Run, runs};
use crate::lang::rules_out;
use crate::text::{Folded, Lexicon};

/// Characters that sound alike on a telephone.
const RHYMES: [&str; 6] = ["BCDEGPTVZ3", "MN", "FSX6", "AHJK8", "IY59", "QU2"];

/// Where in a code the characters that follow belong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// After this many others.
    After(usize),
    /// Before this many others.
    Before(usize),
}

#[rustfmt::skip]
static PLACES: Lexicon<Place> = Lexicon::new(&[
    ("first|1st|former|(start|begin)[s] with|at the (start|beginning)|最初|さいしょ|先頭|(1|一)(桁|番|文字)目", Place::After(0)),
    ("second|2nd|latter|(2|二)(桁|番|文字)目", Place::After(1)), ("third|3rd|(3|三)(桁|番|文字)目", Place::After(2)),
    ("fourth|4th|(4|四)(桁|番|文字)目", Place::After(3)), ("fifth|5th|(5|五)(桁|番|文字)目", Place::After(4)),
    ("sixth|6th|(6|六)(桁|番|文字)目", Place::After(5)), ("seventh|7th|(7|七)(桁|番|文字)目", Place::After(6)),
    ("eighth|8th|(8|八)(桁|番|文字)目", Place::After(7)), ("ninth|9th|(9|九)(桁|番|文字)目", Place::After(8)),
    ("last|final|end[s] (in|with)|at the end|最後|さいご|末尾|下(1|2|3|4|一|二|三|四)桁", Place::Before(0)),
    ("(second|next) [to |from ]last|最後から(2|二)(桁|番|文字)目", Place::Before(1)),
]);
/// What may follow a place and is no part of the code.
static UNITS: Lexicon<()> = Lexicon::new(&[
    ("[two |three |four |2 |3 |4 ](digit|number|letter|character)[s]|one|(two|three|four|2|3|4) (are|is|were)", ()),
    ("の(1|2|3|4|一|二|三|四)(桁|文字)", ()),
]);
/// Words that may come with the next group of a code, and add nothing to it.
static LINKS: Lexicon<()> = Lexicon::new(&[
    ("yes|yeah|yep|ok|okay|sure|right|correct|and|then|followed by|it's|it is|that's|is|so|um|uh|er|the rest", ()),
    ("はい|ええ|そうです|それから|そのあと|続いて|続きは|残りは|次[は|が]|です|で|えーと", ()),
]);

/// What an utterance says of the characters of a number.
#[derive(Debug)]
pub(crate) struct Correction {
    pub place: Option<Place>,
    /// What is said to be there.
    pub right: Option<Run>,
    /// What is said not to be.
    pub wrong: Option<String>,
    /// Nothing was said but the characters.
    pub bare: bool,
    /// The words that all this was read from.
    pub ranges: Vec<Range<usize>>,
}

impl Correction {
    /// Reads the words of `folded` that lie outside `barred`.
    pub fn read(folded: &Folded, mut barred: Vec<Range<usize>>) -> Self {
        let text = folded.as_str();
        let is_free = |at: &Range<usize>| !barred.iter().any(|bar| bar.contains(&at.start));
        let place = PLACES.find_all(text).find(|(_, at)| is_free(at)).map(|(place, at)| {
            let after = text[at.end..].trim_start();
            (place, at.start..UNITS.longest(after).map_or(at.end, |((), unit)| text.len() - after.len() + unit))
        });
        let mut ranges = Vec::from_iter(place.clone().map(|(_, at)| at));
        barred.extend(ranges.clone());
        barred.sort_by_key(|bar| bar.start);
        let found = runs(folded, &barred);
        ranges.extend(found.iter().map(|run| run.range.clone()));
        let linked: Vec<_> = LINKS.find_all(text).map(|((), at)| at).collect();
        let explained = |at: usize| {
            let link = linked.get(linked.partition_point(|link| link.end <= at));
            ranges.iter().chain(link).any(|range| range.contains(&at))
        };
        let bare = place.is_none() && text.char_indices().all(|(at, c)| !c.is_alphanumeric() || explained(at));
        let (mut wrong, said): (Vec<Run>, Vec<Run>) =
            found.into_iter().partition(|run| rules_out(&text[..run.range.start], &text[run.range.end..]));
        let mut right = said.iter().max_by_key(|run| run.chars.len()).cloned();
        if let Some(right) = &mut right {
            right.guessed |= said.iter().any(|run| !right.chars.contains(&run.chars));
        }
        // "Not nine, five" is one run.
        if let (None, [run]) = (&right, wrong.as_mut_slice())
            && run.chars.len() == 2
        {
            right = Some(Run { chars: run.chars.split_off(1), ..run.clone() });
        }
        Self { place: place.map(|(place, _)| place), right, wrong: wrong.pop().map(|run| run.chars), bare, ranges }
    }

    /// Whether it says which part of `code` it is about.
    pub fn points_into(&self, code: &str) -> bool {
        let is_part = |chars: &str| chars.len() < code.len();
        self.right.as_ref().is_some_and(|right| is_part(&right.chars))
            && (self.place.is_some() || self.wrong.as_deref().is_some_and(is_part))
    }

    /// `code` with the correction made, if there is just one way to make it. `rivals` are other readings of it.
    pub fn apply(&self, code: &str, rivals: &[String]) -> Option<String> {
        let right = &self.right.as_ref()?.chars;
        let width = self.wrong.as_ref().map_or(right.len(), String::len);
        let last = code.len().checked_sub(width)?;
        let patched = |at: usize| format!("{}{right}{}", &code[..at], &code[at + width..]);
        let misses = |at: usize| code[at..at + width].bytes().zip(right.bytes()).filter(|(a, b)| a != b).count();
        let rhymes = |at: usize| RHYMES.iter().any(|set| set.contains(right.as_str()) && set.contains(&code[at..=at]));
        let places = |test: &dyn Fn(usize) -> bool| (0..=last).filter(|&at| test(at)).collect::<Vec<_>>();
        let is_rival = |at: usize| misses(at) > 0 && rivals.contains(&patched(at));
        let mut found = match (self.place, &self.wrong) {
            (Some(Place::After(others)), _) => places(&|at| at == others),
            (Some(Place::Before(others)), _) => places(&|at| at + others == last),
            (None, Some(wrong)) => places(&|at| code[at..].starts_with(wrong)),
            (None, None) if (0..=last).any(is_rival) => places(&is_rival),
            (None, None) if width == 1 => places(&|at| misses(at) == 1 && rhymes(at)),
            (None, None) => {
                let fewest = (0..=last).map(misses).min()?;
                places(&|at| misses(at) == fewest && fewest * 2 <= width)
            }
        };
        if found.len() > 1 {
            found.retain(|&at| is_rival(at));
        }
        (found.len() == 1).then(|| patched(found[0]))
    }
}

/// Whether two codes are so alike that one is the other said again, or heard again.
pub(crate) fn are_alike(a: &str, b: &str) -> bool {
    let longest = a.len().max(b.len());
    longest > 3 && strsim::levenshtein(a, b) * 5 <= longest * 2
}
