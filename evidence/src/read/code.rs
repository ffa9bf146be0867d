//! Phone numbers, serials and references: written in one piece, in groups, or spelled aloud.

use super::cursor::Cursor;
use super::grammar::{Context, Found, Spelled, Subject};
use super::scan::{longest, spoken_value};
use super::{Aside, Clock, Reading};
use crate::text::{is_japanese, is_latin};
use crate::value::{Kind, Value};

/// The longest code. The bound keeps reading linear.
pub(super) const MAX_LENGTH: usize = 40;
/// The most pieces that a time can be mistaken for: "seven forty five p m".
const VALUE_PIECES: usize = 5;

/// Characters that were said or written together.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub chars: &'a str,
    pub repeat: usize,
    /// It was said as a word, not written as itself.
    named: bool,
    pub doubtful: bool,
    hesitant: bool,
    /// A word was given for it: "C as in Charlie".
    explained: bool,
    start: Cursor<'a>,
    end: Cursor<'a>,
}

pub(super) fn code(cursor: &mut Cursor, context: &Context) -> Option<Found> {
    let subject = context.cues.subject;
    let lettered = matches!(subject, Some(Subject::Serial | Subject::Reference));
    let mut start = *cursor;
    let plus = start.eat_any(&["+", "plus", "ぷらす"]);
    if start.peek() == Some('(') {
        start.advance(1);
    }
    let Some(mut pieces) = pieces(start, lettered) else { return model(cursor) };
    let cued = lettered || subject == Some(Subject::Phone);
    // Most numbers are short, and are settled here without building a string.
    let length = |pieces: &[Piece]| pieces.iter().map(|piece| piece.chars.len() * piece.repeat).sum::<usize>();
    if !cued && length(&pieces) < 4 && !(pieces.len() > 1 && subject == Some(Subject::Aside(Aside::Address))) {
        return model(cursor);
    }
    let end = pieces.last()?.end;
    let mut tail = pieces.len().saturating_sub(VALUE_PIECES)..pieces.len();
    pieces.truncate(tail.find(|&at| starts_value(pieces[at].start, end, context)).unwrap_or(pieces.len()));
    while pieces.pop_if(|last| last.doubtful && !can_end(last.end)).is_some() {}
    let Some(last) = pieces.last() else { return model(cursor) };
    if !cued && is_list_of_times(&pieces, context) {
        return None;
    }
    let text: String = pieces.iter().map(|piece| piece.chars.repeat(piece.repeat).to_ascii_uppercase()).collect();
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    let singles = pieces.iter().filter(|piece| piece.chars.len() == 1).count();
    let spelled = singles >= 4 && singles + 2 >= pieces.len();
    let maybe = |kind, text| Reading::Uncertain { kind, readings: vec![Value::Text(text)] };

    let reading = match subject {
        Some(Subject::Reference) if text.len() >= 3 => Reading::Reference(text),
        Some(Subject::Serial) if text.len() >= 6 => Reading::Serial(text),
        Some(Subject::Serial) if text.len() >= 3 => maybe(Kind::Serial, text),
        Some(Subject::Aside(aside)) if digits > 0 && digits < 10 && pieces.len() <= 3 => Reading::Aside(aside),
        _ if digits == text.len() => match (digits, plus, cued) {
            (8..=15, true, _) => Reading::Phone(format!("+{text}")),
            // A Japanese or British number that stops short was cut off.
            (7..=9, _, true) if text.starts_with('0') => maybe(Kind::Phone, text),
            (7..=15, _, true) | (10..=11, _, _) => Reading::Phone(text),
            (7, _, _)
                if pieces.len() == 2
                    && last.chars.len() == 4
                    && (joined_by_hyphen(last)
                        || last.start.before().ends_with(' ') && !last.start.before().ends_with(", ")) =>
            {
                Reading::Phone(text)
            }
            (3.., _, true) | (7.., _, _) if cued || pieces.len() > 2 => maybe(Kind::Phone, text),
            _ if spelled && !text.starts_with('0') => Reading::Number { amount: text.parse().ok()?, clock: None },
            _ if spelled || digits >= 5 && text.starts_with('0') => maybe(Kind::Reference, text),
            _ => return None,
        },
        _ if digits > 0 && text.len() >= 6 && spelled => Reading::Serial(text),
        _ if digits > 0 && (spelled || text.len() >= 6 && is_code_word(pieces[0].chars)) => maybe(Kind::Serial, text),
        // "C as in Charlie, 5581."
        _ if digits >= 4 && pieces[0].explained => maybe(Kind::Serial, text),
        _ => return model(cursor),
    };
    *cursor = last.end;
    Some(reading.into())
}

/// The pieces in a row from `cursor`; `None` if there is none.
fn pieces(mut cursor: Cursor<'_>, lettered: bool) -> Option<Vec<Piece<'_>>> {
    let first = piece(&mut cursor, None, lettered)?;
    let mut length = first.chars.len();
    let mut pieces = vec![first];
    while let Some(&last) = pieces.last().filter(|_| length < MAX_LENGTH) {
        let dotted = cursor.touching() && cursor.rest().strip_prefix('.').is_some_and(|r| r.starts_with(is_code_char));
        let hyphen = cursor.eat("-") || dotted && last.chars.len() <= 4 && cursor.eat(".") || cursor.eat(")");
        let pause = !hyphen && cursor.eat_any(&[",", "、", "・"]);
        let word = longest(cursor.rest(), |grammar| grammar.spelling).filter(|word| word.0 == Spelled::Separator);
        if let Some((_, length)) = word {
            cursor.advance(length);
            cursor.eat_any(&[",", "、"]);
        }
        let hyphen = hyphen || cursor.eat("ー") || word.is_some();
        // "12,500" is one number.
        let thousands = pause && cursor.touching() && cursor.before().ends_with(',') && last.chars.len() > 1;
        let Some(next) = piece(&mut cursor, Some(last), lettered) else { break };
        let firm = hyphen || joined_by_hyphen(&next);
        let whole_already = last.chars.len() > 4 && !last.named || pause && length >= 10 && next.chars.len() != 1;
        // In "gate 3, 202-555-0143" a short figure is no part of the long one after it.
        let stray = pause && length <= 2 && !last.named && next.chars.len() > 2 && !lettered;
        if thousands || stray || whole_already && !firm {
            break;
        }
        length += next.chars.len() * next.repeat;
        pieces.push(next);
    }
    if !pieces.iter().any(|piece| piece.named && !piece.hesitant && piece.chars.starts_with(is_latin)) {
        pieces.retain(|piece| !piece.hesitant);
    }
    (!pieces.is_empty()).then_some(pieces)
}

pub(super) fn piece<'a>(cursor: &mut Cursor<'a>, last: Option<Piece>, lettered: bool) -> Option<Piece<'a>> {
    let start = *cursor;
    let name = |cursor: &Cursor| longest(cursor.rest(), |grammar| grammar.spelling);
    let (mut repeat, mut word) = (1, name(cursor));
    if let Some((Spelled::Repeat(times), length)) = word {
        cursor.advance(length);
        (repeat, word) = (times, name(cursor));
    }
    let run =
        &cursor.rest()[..cursor.rest().bytes().take(MAX_LENGTH + 1).take_while(u8::is_ascii_alphanumeric).count()];
    let (chars, doubtful) = match word.filter(|word| word.1 >= run.len() && cursor.word().len() <= word.1) {
        Some((word, length)) => {
            cursor.advance(length);
            match word {
                Spelled::Chars(chars) | Spelled::Hesitant(chars) => (chars, false),
                // After figures, に is a particle and never a 2.
                Spelled::Doubtful(_) if run.is_empty() && last.is_some_and(|last| !last.named) => return None,
                Spelled::Doubtful(chars) => (chars, true),
                Spelled::Zeros(zeros) if last.is_some() => (zeros, false),
                Spelled::Tens(tens) => match name(cursor) {
                    Some((Spelled::Chars(unit), _)) if matches!(unit.as_bytes(), [b'1'..=b'9']) => (&tens[..1], false),
                    _ => (tens, false),
                },
                _ => return None,
            }
        }
        None => {
            let letter = run.len() == 1 && cursor.word().len() <= 1;
            let usable = letter || run.bytes().any(|b| b.is_ascii_digit()) || are_letters(cursor, run, last, lettered);
            (usable && run.len() <= MAX_LENGTH).then(|| cursor.advance(run.len()))?;
            (run, false)
        }
    };
    let explained = cursor.attempt(|cursor| {
        let (_, length) = name(cursor).filter(|word| word.0 == Spelled::AsIn)?;
        cursor.advance(length);
        let example = cursor.word();
        // "X-ray" is two words.
        let length = example.len().max(name(cursor).map_or(0, |word| word.1));
        (length > 1 && example.starts_with(chars)).then(|| cursor.advance(length))
    });
    let (named, doubtful) = (chars != run, doubtful && explained.is_none() && repeat == 1);
    let hesitant = matches!(word, Some((Spelled::Hesitant(_), _))) && start.written(3).starts_with(is_japanese);
    Some(Piece { chars, repeat, named, doubtful, hesitant, explained: explained.is_some(), start, end: *cursor })
}

/// Whether `run`, which comes next, is letters of a code rather than a word: the RZ of "RZ 7K3".
fn are_letters(cursor: &Cursor, run: &str, last: Option<Piece>, lettered: bool) -> bool {
    if run.len() < 2 || matches!(run, "ok" | "am" | "pm" | "id" | "mr" | "mrs" | "ms" | "dr") {
        return false;
    }
    let capitals = || cursor.written(run.len()).chars().all(char::is_uppercase) && !cursor.is_shouted();
    if !lettered {
        return run.len() <= 4 && last.is_none_or(|last| last.chars.len() == 1) && capitals();
    }
    let prefix = cursor.rest()[run.len()..].strip_prefix('-').is_some_and(|rest| rest.starts_with(char::is_numeric));
    prefix || !run.contains(['a', 'e', 'i', 'o', 'u', 'y']) || capitals()
}

fn is_code_char(c: char) -> bool {
    c.is_ascii_alphanumeric()
}

fn joined_by_hyphen(piece: &Piece) -> bool {
    piece.start.before().ends_with('-')
}

/// Whether a code could end here, rather than a sentence go on.
pub(super) fn can_end(cursor: Cursor) -> bool {
    !cursor.peek().is_some_and(|c| is_latin(c) || is_japanese(c))
        || longest(cursor.rest(), |grammar| grammar.code_ends).is_some()
}

/// Whether the pieces from `start` to `end` are really a value with a unit: the 2 of "48219, 2 people".
fn starts_value(start: Cursor, end: Cursor, context: &Context) -> bool {
    let uncued = Context { cues: Default::default(), ..*context };
    spoken_value(start, &uncued).is_some_and(|(found, after)| match found.reading {
        Reading::Number { .. } | Reading::Aside(Aside::Address | Aside::Other) => false,
        // The reference 1234G is no weight, and a phone number may end as "five thirty" does.
        Reading::Time(Clock::Either { .. }) | Reading::Uncertain { .. } => after.end > end.end,
        _ => after.end > end.end || after.end == end.end && context.cues.subject.is_none(),
    })
}

/// Whether the pieces are times on offer: "a nine a m, a ten fifteen", "five thirty six fifteen".
fn is_list_of_times<'a>(pieces: &[Piece<'a>], context: &Context) -> bool {
    let time_at = |start| spoken_value(start, context).filter(|(found, _)| matches!(found.reading, Reading::Time(_)));
    let mut letters = pieces.iter().filter(|piece| piece.chars.starts_with(is_latin)).peekable();
    if letters.peek().is_none() {
        return pieces[0].named && time_at(pieces[0].start).and_then(|(_, after)| time_at(after)).is_some();
    }
    let has_meridiem = |piece: &Piece<'a>| time_at(piece.start).is_some_and(|(time, _)| time.reading.value().is_some());
    letters.all(|letter| letter.doubtful) || pieces.iter().any(has_meridiem)
}

/// Whether letters and digits are mixed as no number with a unit is.
fn is_code_word(run: &str) -> bool {
    let turns = run.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count();
    turns >= 2 || turns == 1 && run.starts_with(is_latin)
}

/// A product's name with figures in it, such as `A4` or `XR-200`.
fn model(cursor: &mut Cursor) -> Option<Found> {
    let letters = cursor.word();
    let tail = &cursor.rest()[letters.len()..];
    let numbered = tail.strip_prefix('-').unwrap_or(tail).starts_with(|c: char| c.is_ascii_digit());
    let a_word = matches!(letters, "am" | "pm" | "at" | "to" | "for" | "on" | "usd" | "jpy" | "eur" | "gbp");
    let capitals = || letters.len() <= 2 || cursor.written(letters.len()).chars().all(char::is_uppercase);
    (numbered && !letters.is_empty() && !a_word && capitals()).then_some(())?;
    let length = tail.bytes().take(MAX_LENGTH).take_while(|b| b.is_ascii_alphanumeric() || *b == b'-').count();
    cursor.advance(letters.len() + length);
    Some(Aside::Model.into())
}
