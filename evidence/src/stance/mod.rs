//! Where an answer stands on a request. It is a yes only if every word of it is accounted for.

mod restated;
mod words;

use crate::text::{Folded, is_japanese, is_latin, word_length};
use restated::Request;
pub(crate) use words::Cue;
use words::{CUES, WORDS, Word, Word::*};

/// An answer of more bytes than this is no plain yes, so it is not searched for the request's words.
const LONGEST_YES: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stance {
    Approves,
    Refuses,
    Conditional,
    /// A doubt, half a sentence, or words that nothing explains.
    Unclear,
    /// A question of the callee's own.
    Asks,
    WantsRepeat,
    WantsTime,
    /// Only "um" or "hmm".
    Musing,
    /// Only a greeting, thanks or a goodbye.
    Nothing,
}

/// The least that counts as a yes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bar {
    Okay,
    Yes,
    /// "Go ahead".
    Order,
}

/// An answer as a run of phrases.
pub(crate) struct Answer {
    words: Vec<Word>,
    /// It has a question mark that no phrase of it calls for.
    queries: bool,
    trails_off: bool,
}

/// `text` in the spelling of the tables.
fn plain(text: &str) -> String {
    let text = Folded::new(text).as_str().replace("we'll", "we will").replace(['\'', 'を'], "").replace("環境", "");
    let joins = |at: usize| text[..at].ends_with(is_japanese) || text[at + 1..].starts_with(is_japanese);
    text.char_indices().filter(|&(at, c)| c != ' ' || !joins(at)).map(|(_, c)| c).collect::<String>().trim().into()
}

/// The last thing that the caller's `text` asks for.
pub(crate) fn cue(text: &str) -> Option<Cue> {
    let text = plain(text);
    let cues: Vec<Cue> = CUES.find_all(&text).map(|(cue, _)| cue).collect();
    let plainest = cues.iter().rfind(|cue| !matches!(cue, Cue::Topic | Cue::Withdrawal)).copied();
    let adds =
        ["and ", "also", "plus ", "あと", "それと", "それから", "ついでに"].iter().any(|it| text.starts_with(it));
    // "Is this Sam?" has no cue of its own, since "is this okay?" starts in the same way.
    let last = text.trim_end_matches('?').rsplit(['.', ',', '?', '!']).next().unwrap_or_default().trim();
    let greets = last.starts_with("is this ") || last.starts_with("is that ") || last == "hello";
    match plainest {
        _ if greets && !last.contains("approved") && CUES.find_all(last).next().is_none() => Some(Cue::Check),
        None if text.contains('?') => Some(Cue::Request),
        None if cues.contains(&Cue::Withdrawal) => Some(Cue::Withdrawal),
        None if adds => Some(Cue::Request),
        _ => plainest.or(cues.last().copied()),
    }
}

/// Whether a yes to the last sentence of `request` could be a refusal: "Do you mind?", "Now or later?"
pub(crate) fn is_two_edged(request: &str) -> bool {
    let request = plain(request);
    let last = request.trim_end_matches(['?', '.', '。']).rsplit(['.', '?', '。']).next().unwrap_or_default();
    let has = |any: &[&str]| any.iter().any(|words| last.contains(words));
    has(&["mind if", "you mind", "objection", "any reason", "問題あります", "問題はあります", "それとも"])
        || (has(&[" or "]) && !has(&["yes", " or no", " or deny", " or reject", " or press"]))
}

impl Answer {
    pub fn new(text: &str, request: &str) -> Self {
        let (text, asked) = (plain(text), plain(request));
        let request = Request::new(if text.len() <= LONGEST_YES { &asked } else { "" });
        let (mut words, mut rest) = (Vec::new(), text.as_str());
        let (mut queries, trails_off) = (false, text.ends_with("..") || text.ends_with(['-', ',', '、']));
        while let Some(first) = rest.chars().next() {
            let restated = if text.len() <= LONGEST_YES { request.restated(rest) } else { None };
            // Of two as long, the restatement is taken: "stop" is no refusal if that is the request.
            let found = WORDS.longest(rest).into_iter().chain(restated).max_by_key(|(_, length)| *length);
            let (word, length) = match found {
                Some((OrderFor, length)) => match request.named(rest[length..].trim_start()) {
                    Some(name) => (Some(Order), rest.len() - rest[length..].trim_start().len() + name),
                    None => (Some(Unknown), length),
                },
                Some((word, length)) => (Some(word), length),
                None if first == '?' => {
                    queries |= !matches!(words.last(), Some(WhyNot | Hello));
                    (None, 1)
                }
                None if " ,.!;:-~\"、。ー・「」っ".contains(first) => (None, first.len_utf8()),
                // A phrase that may end in で has taken half of です.
                None if first == 'す' && text[..text.len() - rest.len()].ends_with('で') => (None, first.len_utf8()),
                None if is_latin(first) => (Some(Unknown), word_length(rest)),
                None => (Some(Unknown), first.len_utf8()),
            };
            words.extend(word);
            rest = &rest[length..];
        }
        Self { words, queries, trails_off }
    }

    fn has(&self, any: &[Word]) -> bool {
        self.words.iter().any(|word| any.contains(word))
    }

    /// Whether it has nothing but these, and sounds that mean nothing.
    fn is_only(&self, these: &[Word]) -> bool {
        self.words.iter().all(|word| these.contains(word) || matches!(word, Link | Muse | Hello | Here))
    }

    pub fn stance(&self, bar: Bar) -> Stance {
        let (agrees, refuses) = (self.has(&[Order, Yes, WhyNot, Okay]), self.has(&[Nope, Refusal]));
        let first = self.words.iter().find(|word| !matches!(word, Link | Muse | Hello | Here | Courtesy | Wait));
        let is_enough = match bar {
            _ if self.has(&[Here]) => false,
            _ if self.has(&[Order]) => true,
            _ if self.has(&[Muse, Hello, Shrug]) => false,
            Bar::Okay if !self.has(&[Think, Done]) => true,
            Bar::Okay | Bar::Yes => self.has(&[Yes, WhyNot]),
            Bar::Order => false,
        };
        // "Sorry?" or "What?" is all that many people say when they did not hear.
        let is_lost = self.is_only(&[What]) && (self.has(&[What]) || (self.queries && self.has(&[Link])));
        match first {
            _ if self.has(&[Repeat]) && self.is_only(&[Repeat, What, Wait, Courtesy]) => Stance::WantsRepeat,
            _ if is_lost => Stance::WantsRepeat,
            Some(What) if !agrees && !refuses => Stance::Asks,
            Some(Nope | Refusal) => Stance::Refuses,
            _ if self.has(&[Condition]) || (refuses && agrees && self.has(&[Unknown])) => Stance::Conditional,
            _ if refuses => Stance::Refuses,
            _ if self.has(&[Wait, Think]) && self.is_only(&[Wait, Think, Courtesy, Okay]) => Stance::WantsTime,
            _ if !self.is_only(&[Order, Yes, WhyNot, Okay, Courtesy, Shrug, Done, Think]) => Stance::Unclear,
            _ if !agrees && (self.has(&[Muse]) || self.words.last() == Some(&Link)) => Stance::Musing,
            _ if !agrees => Stance::Nothing,
            _ if self.queries || self.trails_off || !is_enough => Stance::Unclear,
            _ if matches!(self.words.last(), Some(Link | Muse | Think)) => Stance::Unclear,
            _ => Stance::Approves,
        }
    }

    /// Whether it only says that the callee is there and listening.
    pub fn only_attends(&self) -> bool {
        self.is_only(&[Order, Yes, Okay, Courtesy]) && self.words.len() <= 2
    }

    /// Whether it has no words but greetings and sounds.
    pub fn is_empty(&self) -> bool {
        self.is_only(&[])
    }

    /// Whether it only winds the call up. `asked_for_more` says that a no would do so too.
    pub fn only_closes(&self, asked_for_more: bool) -> bool {
        !self.is_empty() && self.is_only(&[Courtesy, Done, Okay, if asked_for_more { Nope } else { Done }])
    }

    /// Whether it is a bare yes.
    pub fn only_agrees(&self) -> bool {
        self.has(&[Yes]) && self.is_only(&[Yes])
    }
}
