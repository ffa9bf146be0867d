//! Whether a turn stops in the middle of a number that is being read out.

use earwitness_evidence::Kind;
use earwitness_evidence::text::{Folded, Lexicon};

use crate::dialogue::Dialogue;

/// How much of a code has been said.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Progress {
    /// More may follow.
    Partial,
    /// It has all the digits that its numbering plan allows.
    Whole,
}

#[derive(Debug, Clone, Copy)]
enum Piece {
    Digits(&'static str),
    /// Says the next digit this many times.
    Times(usize),
    /// Part of a code, with no digit of its own or with an unsure number of them.
    Other,
    /// Says that a code follows.
    Cue(Kind),
}

use Piece::*;

#[rustfmt::skip]
static PIECES: Lexicon<Piece> = Lexicon::new(&[
    ("zero|oh|o|nought", Digits("0")), ("one", Digits("1")), ("two", Digits("2")), ("three", Digits("3")), ("four", Digits("4")),
    ("five", Digits("5")), ("six", Digits("6")), ("seven", Digits("7")), ("eight", Digits("8")), ("nine", Digits("9")),
    ("double", Times(2)), ("triple|treble", Times(3)),
    ("ten|eleven|twelve|(thir|four|fif|six|seven|eigh|nine)teen|(twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|plus|dash|hyphen", Other),
    ("alpha|alfa|bravo|charlie|delta|echo|foxtrot|golf|india|juliet|kilo|lima|mike|oscar|papa|quebec|romeo|sierra|tango|uniform|victor|whiskey|x ray|yankee|zulu", Other),
    ("(phone|telephone|mobile|cell|fax|callback|direct) [number|line]|(my|our) number|(call|reach|ring) (me|us) (on|at)|電話番号", Cue(Kind::Phone)),
    ("reference|(confirmation|booking|reservation|order|serial|tracking|ticket|case) (number|code|id)|serial|code|番号", Cue(Kind::Reference)),
]);

/// How far the code at the end of the last turn has got, if the turn ends in one.
pub(crate) fn progress(dialogue: &Dialogue) -> Option<Progress> {
    let turn = dialogue.turns().last()?;
    let folded = Folded::new(&turn.said.text);
    let text = folded.as_str();
    let cued = PIECES
        .find_all(text)
        .filter_map(|(piece, at)| if let Cue(kind) = piece { Some((kind, at.end)) } else { None })
        .last();
    let kind = cued.map(|(kind, _)| kind).or(turn.expected.filter(|kind| kind.is_code()))?;
    let words = text[cued.map_or(0, |(_, end)| end)..]
        .split(|c: char| c.is_ascii_punctuation() && !"+'".contains(c) || " 、。の".contains(c));
    // `None` where the count of digits is unsure.
    let (mut digits, mut times, mut is_code) = (Some(String::new()), 1, false);
    for word in words.filter(|word| !word.is_empty()) {
        let tail = &word[word.trim_end_matches(|c: char| c.is_ascii_digit()).len()..];
        is_code = true;
        match PIECES.longest(word).filter(|(_, length)| *length == word.len()) {
            Some((Digits(digit), _)) => {
                digits.iter_mut().for_each(|digits| *digits += &digit.repeat(std::mem::replace(&mut times, 1)))
            }
            Some((Times(count), _)) => times = count,
            Some((Other, _)) => digits = None,
            _ if word.starts_with('+') || word.len() == 1 && tail.is_empty() => digits = None,
            _ if !tail.is_empty() => digits.iter_mut().for_each(|digits| *digits += tail),
            _ if word.is_ascii() && word.contains(|c: char| c.is_ascii_digit()) => digits = None,
            _ => (digits, is_code) = (Some(String::new()), false),
        }
    }
    // A cue far back says nothing of a time or a price at the end.
    let last = turn.reading.clauses.last().and_then(|clause| clause.values.last());
    let is_other = turn.expected.is_none_or(|kind| !kind.is_code())
        && last.is_some_and(|(field, _)| dialogue.contract().kind(field).is_some_and(|kind| !kind.is_code()))
        && text.len() - cued.map_or(0, |(_, end)| end) > 30;
    let is_whole = kind == Kind::Phone && digits.is_some_and(|digits| digits.len() == phone_length(&digits));
    (is_code && !is_other).then_some(if is_whole { Progress::Whole } else { Progress::Partial })
}

/// Ten digits in North America, or eleven with its leading 1; at most eleven after a trunk 0 in Britain and Japan.
fn phone_length(digits: &str) -> usize {
    match digits.as_bytes() {
        [b'0', b'0', ..] | [b'0', b'1', b'1', ..] => usize::MAX,
        [b'0' | b'1', ..] => 11,
        _ => 10,
    }
}
