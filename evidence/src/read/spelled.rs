//! Runs of spelled characters, for when a code is known to be coming and no cue word says so.

use std::ops::Range;

use super::code::{MAX_LENGTH, Piece, can_end, piece};
use super::cursor::Cursor;
use super::grammar::Spelled;
use super::scan::longest;
use crate::text::Folded;

/// Characters that were said one after another.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Run {
    /// Digits and capitals.
    pub chars: String,
    /// Where they are in the folded text.
    pub range: Range<usize>,
}

/// The runs in `text`. A recogniser writes any mark at a pause, so marks never end one.
pub(crate) fn runs(text: &Folded) -> Vec<Run> {
    let (mut cursor, mut runs) = (Cursor::after(text, 0), Vec::new());
    while let Some(next) = cursor.peek() {
        match cursor.attempt(run) {
            Some(run) => runs.push(run),
            None => cursor.advance(cursor.word().len().max(next.len_utf8())),
        }
    }
    runs
}

fn run(cursor: &mut Cursor) -> Option<Run> {
    let mut pieces: Vec<Piece> = Vec::new();
    let mut ahead = *cursor;
    while pieces.len() < MAX_LENGTH
        && let Some(next) = piece(&mut ahead, pieces.last().copied(), true)
    {
        pieces.push(next);
        skip_pause(&mut ahead);
    }
    while pieces.pop_if(|last| last.doubtful && !can_end(last.end)).is_some() {}
    let range = pieces.first()?.start.at..pieces.last()?.end.end;
    *cursor = pieces.last()?.end;
    let chars = pieces.iter().map(|piece| piece.chars.repeat(piece.repeat).to_ascii_uppercase()).collect();
    Some(Run { chars, range })
}

fn skip_pause(cursor: &mut Cursor) {
    for _ in 0..6 {
        match longest(cursor.rest(), |grammar| grammar.spelling) {
            Some((Spelled::Separator, length)) => cursor.advance(length),
            _ if cursor.eat_any(&[",", ".", "-", ":", ";", "?", "!", "/", "(", ")", "、", "。", "・", "ー"]) => {}
            _ => return,
        }
    }
}
