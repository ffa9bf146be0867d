//! Where a person's name is in what they say of themselves. No list of names is used.

use std::ops::Range;

use crate::text::{Lexicon, is_japanese};

/// The most words in a name.
const MOST_WORDS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cue {
    /// A name follows, whatever was asked.
    Announces,
    /// It may come before a name that was asked for.
    Leads,
    /// A name has just ended, whatever was asked.
    Concludes,
    /// It is no part of a name.
    Stops,
}

static CUES: Lexicon<Cue> = Lexicon::new(&[
    ("name is|name's|name should be|under the name [of]|[お]名前は", Cue::Announces),
    (
        "yes|yeah|sure|okay|ok|of course|oh|um|uh|well|hi|hello|hey|good (morning|afternoon|evening)|sorry|\
         this is|it's|it is|i'm|i am|that's|that would be|[put it] under|はい|ええ|もしもし|あの[ー]|えーと|えっと|\
         (私|わたし|わたくし)[は]|こちら[は]|お世話になっております",
        Cue::Leads,
    ),
    ("と(申します|もうします|いいます|言います)", Cue::Concludes),
    (
        "and|from|with|at|for|here|speaking|calling|please|not|i|i'd|i'll|we|we'd|can|could|is|are|was|just|thank[s]|\
         my|the|a|to|you|no|です|でございます|でお願い|ではなく|じゃなく",
        Cue::Stops,
    ),
]);

/// The name in folded `text`. Unless it was `asked` for, a cue such as "my name is" must announce it.
pub(crate) fn name_in(text: &str, asked: bool) -> Option<Range<usize>> {
    let is_mark = |c: char| !c.is_alphanumeric() && !matches!(c, ' ' | '-' | '\'' | '・' | 'ー');
    let is_whole = |at: &Range<usize>| !text[at.end..].starts_with(['\'', '-']);
    let cue = CUES.find_all(text).find(|(cue, _)| matches!(cue, Cue::Announces | Cue::Concludes));
    let mut start = match cue {
        Some((Cue::Announces, at)) => at.end,
        Some((_, at)) => text[..at.start].trim_end_matches(|c| !is_mark(c)).len(),
        None if asked => 0,
        None => return None,
    };
    loop {
        start = text.len() - text[start..].trim_start_matches(|c: char| !c.is_alphanumeric()).len();
        match CUES.longest(&text[start..]) {
            Some((Cue::Leads, length)) => start += length,
            _ => break,
        }
    }
    let rest = &text[start..];
    let stop = CUES.find_all(rest).find(|(cue, at)| {
        let ends_name = matches!(cue, Cue::Stops | Cue::Concludes);
        ends_name && is_whole(&(start + at.start..start + at.end))
    });
    let rest = &rest[..stop.map_or(rest.len(), |(_, at)| at.start)];
    // The full stop of "Dr." or of an initial ends nothing.
    let is_short = |at: usize| {
        rest[..at].rsplit(' ').next().is_some_and(|word| word.len() < 2 || ["dr", "mr", "mrs", "ms"].contains(&word))
    };
    let mark = rest.char_indices().find(|&(at, c)| is_mark(c) && !(c == '.' && is_short(at)));
    let name = rest[..mark.map_or(rest.len(), |(at, _)| at)].trim_end();
    let fits =
        if name.contains(is_japanese) { name.chars().count() <= 20 } else { name.split(' ').count() <= MOST_WORDS };
    (fits && !name.is_empty() && !name.contains(|c: char| c.is_ascii_digit())).then(|| start..start + name.len())
}
