//! Runs of spelled characters, for when a code is known to be coming and no cue word says so.

use std::ops::Range;

use super::code::{self, MAX_LENGTH, can_end};
use super::cursor::Cursor;
use super::grammar::Spelled;
use super::scan::longest;
use crate::lang::en::letter_like;
use crate::text::{Folded, Lexicon};

/// The most runs that are taken from one utterance. The last ones count.
const MOST_RUNS: usize = 16;

/// What a recogniser writes for a digit that it took for a word.
static SOUND_ALIKES: Lexicon<&str> = Lexicon::new(&[("to|too", "2"), ("for|fore", "4"), ("won", "1"), ("ate", "8")]);
/// What is left of "as in" between a letter and its word.
static AS_IN: Lexicon<()> = Lexicon::new(&[("(as|is|and|was) [in|an|and|if]|in", ())]);
/// The forms of it that can mean nothing else, so that the word after them counts even if it does not fit the letter.
static PLAIN_AS_IN: Lexicon<()> = Lexicon::new(&[("as [in|an|and]|is (in|an)", ())]);
/// Around these, "one" is no digit.
static BEFORE_PRONOUN: [&str; 6] = ["the ", "that ", "this ", "which ", "right ", "wrong "];
static AFTER_PRONOUN: Lexicon<()> = Lexicon::new(&[("moment|second|sec|minute|more|of|(digit|letter|number) at", ())]);

/// Characters that were said one after another.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Run {
    /// Digits and capitals.
    pub chars: String,
    /// Where they are in the folded text.
    pub range: Range<usize>,
    /// Some of it is a guess, which two recognisers could well share: the "for" of "for 8 2".
    pub guessed: bool,
    /// The digits at its end that were said one by one, and where they start: the "one five" of "fifteen, one five".
    pub tail: Option<(String, usize)>,
}

/// Characters that were said or written together.
struct Part {
    chars: String,
    range: Range<usize>,
    /// It is also an everyday word.
    everyday: bool,
    /// A sentence goes on after it.
    leads_on: bool,
    /// It is one digit that belongs to no longer number, as the 5 of "ninety five" and of "1.5" do.
    single: bool,
}

/// The runs in `text` that lie outside `barred`, which is in order. A recogniser writes any mark at a
/// pause, so marks never end a run.
pub(crate) fn runs(text: &Folded, barred: &[Range<usize>]) -> Vec<Run> {
    let (mut cursor, mut runs) = (Cursor::after(text, 0), Vec::new());
    while let Some(next) = cursor.peek() {
        let parts = parts(&mut cursor, barred);
        if parts.is_empty() {
            cursor.advance(cursor.word().len().max(next.len_utf8()));
        }
        runs.extend(join(parts, text));
    }
    runs.split_off(runs.len().saturating_sub(MOST_RUNS))
}

/// The run that is most likely a whole code. It is a guess if digits that it does not explain were said too.
pub(crate) fn code_among(runs: &[Run]) -> Option<Run> {
    let mut code = runs.iter().filter(|run| run.has_digit()).max_by_key(|run| run.chars.len())?.clone();
    code.guessed |= runs.iter().any(|run| !code.chars.contains(&run.chars));
    Some(code)
}

/// All that was spelled in `text`, where the words for its letters may be misheard and run together.
pub(crate) fn loosely(text: &Folded) -> String {
    let runs = runs(text, &[]);
    let (mut pieces, mut at) = (Vec::<(usize, String)>::new(), 0);
    for word in text.as_str().split_inclusive(|c: char| !c.is_ascii_alphabetic()) {
        let is_free = !runs.iter().any(|run| run.range.contains(&at));
        let letter = letter_like(word.trim_end_matches(|c: char| !c.is_ascii_alphabetic())).filter(|_| is_free);
        pieces.extend(letter.map(|letter| (at, letter.to_string())));
        at += word.len();
    }
    pieces.extend(runs.into_iter().map(|run| (run.range.start, run.chars)));
    pieces.sort();
    pieces.into_iter().map(|(_, chars)| chars).collect()
}

impl Run {
    pub fn has_digit(&self) -> bool {
        self.chars.contains(|c: char| c.is_ascii_digit())
    }
}

fn parts(cursor: &mut Cursor, barred: &[Range<usize>]) -> Vec<Part> {
    let is_free = |at: usize| barred.get(barred.partition_point(|bar| bar.end <= at)).is_none_or(|bar| bar.start > at);
    let (mut parts, mut ahead, mut last, mut tens) = (Vec::<Part>::new(), *cursor, None, false);
    while parts.len() < MAX_LENGTH && is_free(ahead.at) {
        let start = ahead;
        let (mut chars, everyday) = match ahead.attempt(|ahead| code::piece(ahead, last, true)) {
            Some(piece) => {
                last = Some(piece);
                (piece.chars.repeat(piece.repeat).to_ascii_uppercase(), piece.doubtful)
            }
            None => match ahead.attempt(|ahead| ahead.take(&SOUND_ALIKES)) {
                Some(digit) => (digit.to_owned(), true),
                None => break,
            },
        };
        let pointed = start.before().ends_with(['.', ':']) || ahead.touching() && is_point(ahead.rest());
        let follows_tens = std::mem::replace(&mut tens, start.word().ends_with("ty") && chars.len() == 1);
        let single = matches!(chars.as_bytes(), [b'0'..=b'9']) && !(tens || follows_tens || pointed);
        let (range, leads_on) = (start.at..ahead.end, !can_end(ahead));
        skip_pause(&mut ahead);
        let end = if start.word().len() == 1 { skip_example(&mut ahead, &mut chars) } else { None };
        let everyday = everyday && end.is_none();
        parts.push(Part { chars, range: range.start..end.unwrap_or(range.end), everyday, leads_on, single });
    }
    if let Some(last) = parts.last() {
        cursor.advance(last.range.end - cursor.at);
    }
    parts
}

fn is_point(text: &str) -> bool {
    text.strip_prefix(['.', ':']).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

fn skip_pause(cursor: &mut Cursor) {
    let marks = [",", ".", "-", ":", ";", "?", "!", "/", "(", ")", "、", "。", "・", "ー", "and"];
    for _ in 0..6 {
        match longest(cursor.rest(), |grammar| grammar.spelling) {
            Some((Spelled::Separator, length)) => cursor.advance(length),
            _ if cursor.eat_any(&marks) => {}
            _ => return,
        }
    }
}

/// Passes over the "Bravo" of "B, Bravo" and "B is in Bravo", and gives its end. The word is the better heard, so
/// "V as in Bravo" is a B, while "T as entango" stays a T.
fn skip_example(cursor: &mut Cursor, letter: &mut String) -> Option<usize> {
    let end = cursor.attempt(|cursor| {
        let plain = letter.contains(char::is_alphabetic) && cursor.take(&PLAIN_AS_IN).is_some();
        if !plain {
            cursor.take(&AS_IN);
        }
        if cursor.word().len() <= 3 && !cursor.rest().starts_with("x-ray") {
            return None;
        }
        match cursor.attempt(|cursor| code::piece(cursor, None, false)) {
            Some(example) if example.chars.eq_ignore_ascii_case(letter) => {}
            Some(example) if plain && example.chars.len() == 1 && example.chars.contains(char::is_alphabetic) => {
                *letter = example.chars.to_ascii_uppercase();
            }
            None if plain => cursor.advance(cursor.word().len()),
            _ => return None,
        }
        Some(cursor.end)
    })?;
    skip_pause(cursor);
    Some(end)
}

fn join(mut parts: Vec<Part>, text: &Folded) -> Option<Run> {
    while parts.pop_if(|last| last.everyday && last.leads_on).is_some() {}
    let words = |part: &Part| &text.as_str()[part.range.clone()];
    let before = |part: &Part| &text.as_str()[..part.range.start];
    let mut guessed = false;
    // "It's a 7" and "a table for 2" open with a word, where "it is for 8 2" opens with a 4.
    while let [first, _, ..] = parts.as_slice()
        && first.everyday
    {
        let opens = ["is", "'s", ",", "."].iter().any(|word| before(first).trim_end().ends_with(word));
        let is_character = match words(first) {
            "a" => text.quote(first.range.clone()) == "A",
            "i" | "oh" | "hotel" => true,
            _ => opens || first.range.start == 0,
        };
        guessed = words(first) != "oh" || first.range.start == 0;
        if is_character {
            break;
        }
        parts.remove(0);
    }
    if let [only] = parts.as_slice() {
        let after = text.as_str()[only.range.end..].trim_start();
        let pronoun =
            BEFORE_PRONOUN.iter().any(|word| before(only).ends_with(word)) || AFTER_PRONOUN.longest(after).is_some();
        let exclaims = only.everyday && only.range.start == 0 && after.contains(char::is_alphanumeric);
        if exclaims || (pronoun && words(only) == "one") {
            return None;
        }
    }
    let range = parts.first()?.range.start..parts.last()?.range.end;
    let singly = &parts[parts.iter().rposition(|part| !part.single).map_or(0, |last| last + 1)..];
    let tail = (singly.len() > 1).then(|| (singly.iter().map(|part| &*part.chars).collect(), singly[0].range.start));
    let mut chars = String::new();
    for (index, part) in parts.iter().enumerate() {
        let next: String =
            parts[index + 1..].iter().take(2).filter(|part| part.single).map(|part| &*part.chars).collect();
        let spelled_next = next.len() == 2 && next == part.chars;
        // "Two hundred six" may be 206 or 2006.
        let scaled = matches!(words(part), "hundred" | "thousand") && index + 1 < parts.len();
        guessed |= spelled_next || scaled || (part.everyday && SOUND_ALIKES.longest(words(part)).is_some());
        chars += if spelled_next { "" } else { &part.chars };
    }
    if chars.len() > 2
        && chars.contains(|c: char| c.is_ascii_digit())
        && chars.bytes().all(|b| b == b'O' || b.is_ascii_digit())
    {
        guessed |= chars.contains('O');
        chars = chars.replace('O', "0");
    }
    let (first, second) = chars.split_at(chars.len() / 2);
    if first.len() > 3 && first == second {
        (chars, guessed) = (first.to_owned(), true);
    }
    (chars.len() <= MAX_LENGTH).then_some(Run { chars, range, guessed, tail })
}
