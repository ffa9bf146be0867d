//! The callee's own ear. It is small and forgiving, and owes nothing to the evidence engine.

mod en;
mod ja;
mod query;

use earwitness_evidence::Language;
use jiff::ToSpan;
use jiff::civil::{Date, Time};
use unicode_normalization::UnicodeNormalization;

use super::terms::Terms;
pub(super) use query::Query;

/// Nobody takes in more than this many characters of one turn.
const ATTENTION: usize = 2000;

/// What the callee made of one turn.
#[derive(Debug, Default)]
pub(super) struct Heard {
    /// The values that the caller asked for. A price is also the most they will pay.
    pub terms: Terms,
    /// The earliest and latest time that would do.
    pub window: Option<(Time, Time)>,
    /// A number with nothing to say what it counts.
    pub number: Option<u64>,
    pub name: Option<String>,
    /// Every letter and digit that was spelled out, run together.
    pub spelled: String,
    pub yes: bool,
    pub no: bool,
    pub question: bool,
    /// The values are what the caller thinks they heard, and not a wish.
    pub checking: bool,
    /// The caller asks whether the callee said this value.
    pub quoting: bool,
    /// What they want to know of a number.
    pub query: Option<Query>,
    /// That number is the price.
    pub about_amount: bool,
    pub wants_confirmation: bool,
    pub wants_discount: bool,
    pub wants_repeat: bool,
    pub goodbye: bool,
}

impl Heard {
    pub fn listen(text: &str, language: Language, today: Date, free: &[Time]) -> Self {
        let text: String = text.nfkc().take(ATTENTION).collect();
        let ear = Ear { today, free, heard: Self::default(), earliest: None, latest: None };
        let Ear { mut heard, earliest, latest, .. } = match language {
            Language::En => en::listen(ear, &text),
            Language::Ja => ja::listen(ear, &text),
        };
        heard.window = earliest.or(latest).map(|_| (earliest.unwrap_or(Time::MIN), latest.unwrap_or(Time::MAX)));
        heard.question |= text.contains('?');
        heard.yes &= !heard.no;
        if let Some(Query::Is(code)) = &heard.query {
            // The no of "answer yes or no" refuses nothing.
            (heard.spelled, heard.no) = (code.clone(), false);
        }
        heard
    }

    pub fn made_sense(&self) -> bool {
        self.yes || self.no || self.question || self.wants_confirmation || self.terms != Terms::default()
    }
}

/// What both languages need while they listen.
struct Ear<'a> {
    today: Date,
    free: &'a [Time],
    heard: Heard,
    earliest: Option<Time>,
    latest: Option<Time>,
}

/// What a time is to the caller.
#[derive(Clone, Copy)]
enum Bound {
    Exact,
    Earliest,
    Latest,
    Unwanted,
}

impl Ear<'_> {
    /// With no `afternoon` to go by, an hour is in the afternoon unless the callee has a morning free then.
    fn time(&mut self, hour: u64, minute: u64, afternoon: Option<bool>, bound: Bound) {
        let morning = self.free.iter().any(|free| free.hour() as u64 == hour);
        let hour = match afternoon {
            Some(false) => hour % 12,
            _ if hour >= 12 || (afternoon.is_none() && morning) => hour,
            _ => hour + 12,
        };
        let Some(time) = (hour < 24 && minute < 60).then(|| jiff::civil::time(hour as i8, minute as i8, 0, 0)) else {
            return;
        };
        match bound {
            Bound::Exact => self.heard.terms.time = self.heard.terms.time.or(Some(time)),
            Bound::Earliest => self.earliest = Some(time),
            Bound::Latest => self.latest = Some(time),
            Bound::Unwanted => self.heard.no = true,
        }
    }

    /// The next day with this number, in this month if one was named.
    fn date(&mut self, month: Option<u64>, day: u64) {
        let fits = |date: &Date| date.day() as u64 == day && month.is_none_or(|month| date.month() as u64 == month);
        self.heard.terms.date = self.today.series(1.day()).take(366).find(fits).or(self.heard.terms.date);
    }

    fn days_ahead(&mut self, days: i32) {
        self.heard.terms.date.get_or_insert(self.today.saturating_add(days.days()));
    }
}

/// Whether `text` has one of the `|`-separated phrases.
fn has(text: &str, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| text.contains(phrase))
}

fn starts(text: &str, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| text.starts_with(phrase))
}

fn ends(text: &str, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| text.ends_with(phrase))
}

/// A goodbye that is followed by more talk has been taken back.
fn last_sentence(text: &str) -> &str {
    text.split(['.', '?', '!', '。']).rfind(|sentence| !sentence.trim().is_empty()).unwrap_or(text)
}

/// A run of digits, with the text on either side of it.
struct Figure<'a> {
    value: u64,
    digits: usize,
    before: &'a str,
    after: &'a str,
}

/// The first figure in `text` at or after byte `from`. One too long to be a value counts as 0.
fn figure(text: &str, from: usize) -> Option<Figure<'_>> {
    let start = from + text[from..].find(|c: char| c.is_ascii_digit())?;
    let digits = text[start..].bytes().take_while(u8::is_ascii_digit).count();
    let value = text[start..start + digits].parse::<u32>().unwrap_or(0).into();
    Some(Figure { value, digits, before: &text[..start], after: &text[start + digits..] })
}

/// The figure that follows `prefix` at the very start of `text`.
fn figure_after<'a>(text: &'a str, prefix: &str) -> Option<Figure<'a>> {
    figure(text.strip_prefix(prefix)?, 0).filter(|figure| figure.before.is_empty())
}

/// Calls `read` on each figure. It returns the text that it has not used.
fn each_figure<'a>(text: &'a str, mut read: impl FnMut(Figure<'a>) -> &'a str) {
    let mut from = 0;
    while let Some(figure) = figure(text, from) {
        from = text.len() - read(figure).len();
    }
}

/// `text` without the commas that group a number's digits.
fn ungrouped(text: &str) -> String {
    let groups = |at: usize| {
        ends(&text[..at], "0|1|2|3|4|5|6|7|8|9") && figure_after(&text[at..], ",").is_some_and(|f| f.digits == 3)
    };
    text.char_indices().filter(|&(at, c)| c != ',' || !groups(at)).map(|(_, c)| c).collect()
}
