//! Times of day. Parts of the day, as in "7 in the evening", are joined on afterwards.

use jiff::civil::Time;

use super::{amount, number, words};
use crate::read::cursor::Cursor;
use crate::read::grammar::{Context, Found, Note, Preposition, Subject, Tie};
use crate::read::{Clock, DayPart, Reading, figures};
use crate::text::Lexicon;

static MERIDIEM: Lexicon<DayPart> =
    Lexicon::new(&[("am|a m|a.m|a. m|ay em", DayPart::Morning), ("pm|p m|p.m|p. m|pee em", DayPart::Afternoon)]);
static O_CLOCK: Lexicon<()> =
    Lexicon::new(&[("o'clock|oclock|o clock|o' clock|o\"clock|oh clock|sharp|on the dot", ())]);
static NAMED: Lexicon<u32> = Lexicon::new(&[
    ("[12|twelve|12:00] [o'clock] (noon|midday|mid day)|noontime|high noon", 12),
    ("[12|twelve|12:00] [o'clock] (midnight|mid night)", 0),
]);
static PORTIONS: Lexicon<u32> = Lexicon::new(&[("[a] quarter", 15), ("half", 30)]);
static DIRECTIONS: Lexicon<i64> = Lexicon::new(&[("past|after", 1), ("to|till|til|before", -1)]);

pub(super) fn time(cursor: &mut Cursor, context: &Context) -> Option<Found> {
    if let Some(clock) = cursor.attempt(|cursor| relative(cursor, context)) {
        return Some(figures::time(clock));
    }
    // "PM 7:30", as it is written in Japanese.
    if let Some(part) =
        cursor.attempt(|c| c.take(&MERIDIEM).filter(|_| c.ahead(figures::clock).is_some() || c.touching()))
        && cursor.peek().is_some_and(|c| c.is_ascii_digit())
    {
        return Some(Found::noted(Reading::DayPart(part), Note::Part(part, Tie::Next)));
    }
    let (clock, marked) = plain(cursor, context)?;
    cursor.attempt(|cursor| spelled_minutes(cursor, clock));
    marked.then(|| figures::time(clock))
}

/// Whether words that only follow an hour come next.
pub(super) fn is_marked(cursor: &Cursor) -> bool {
    cursor.sees(&MERIDIEM) || cursor.sees(&O_CLOCK) || cursor.ahead(|c| c.joined_digits(':').is_some())
}

/// "Half past seven", "ten to eight pm", and the British "half seven".
fn relative(cursor: &mut Cursor, context: &Context) -> Option<Option<Clock>> {
    let in_words = !cursor.peek()?.is_ascii_digit();
    let portion = cursor.take(&PORTIONS);
    let minutes = portion.or_else(|| number::short(cursor)).filter(|minutes| (1..60).contains(minutes))?;
    let counted = cursor.eat_any(&["minutes", "minute", "mins", "min"]);
    let american = |cursor: &mut Cursor| (portion == Some(15) && cursor.eat("of")).then_some(-1);
    let direction = cursor.take(&DIRECTIONS).or_else(|| american(cursor)).or((portion == Some(30)).then_some(1))?;
    // "Five to ten" may be a range, and "for two after six" is a party and a bound.
    let round = minutes % 5 == 0 && minutes <= 25;
    let past = cursor.before().trim_end().ends_with("past");
    let loose = matches!(context.cues.preposition, Some(Preposition::From | Preposition::Between | Preposition::For));
    let free = !loose && context.cues.subject.is_none() && !context.cues.change;
    let at = context.cues.preposition == Some(Preposition::At);
    let free = free && (at || !cursor.before().trim_end().ends_with("till"));
    (portion.is_some() || counted || past || round && free && (in_words || at || minutes > 12)).then_some(())?;
    let (clock, _) = plain(cursor, context)?;
    let on_the_hour = clock.is_some_and(|clock| clock.readings().all(|time| time.minute() == 0));
    (on_the_hour && !amount::is_counted(cursor))
        .then(|| clock.map(|c| figures::shifted(c, direction * i64::from(minutes))))
}

/// An hour with any minutes and "am" or "pm", and whether anything shows that it is a time.
fn plain(cursor: &mut Cursor, context: &Context) -> Option<(Option<Clock>, bool)> {
    if let Some(hour) = cursor.take(&NAMED) {
        return Some((Time::new(hour as i8, 0, 0, 0).ok().map(Clock::Known), true));
    }
    let (clock, mut marked) = match figures::clock(cursor) {
        Some(clock) => (clock, true),
        None => cursor.attempt(military).or_else(|| spoken(cursor, context))?,
    };
    marked |= cursor.take(&O_CLOCK).is_some();
    // "For two, am I right?"
    let Some(half) =
        cursor.attempt(|cursor| cursor.take(&MERIDIEM).filter(|&half| half != DayPart::Morning || !asks(cursor)))
    else {
        return Some((clock, marked));
    };
    if cursor.touching() && cursor.before().ends_with(".m") {
        // The dot of "p.m." is also the full stop when a new sentence follows.
        cursor
            .attempt(|c| c.need(".").filter(|()| c.peek().is_none() || !c.written(1).starts_with(char::is_uppercase)));
    }
    Some((clock.and_then(|clock| clock.within(half)).map(Clock::Known), true))
}

fn asks(cursor: &Cursor) -> bool {
    cursor.ahead(|c| c.eat("i") && c.eat_any(&["right", "correct", "able"]))
}

/// "Nineteen hundred hours", "oh eight thirty", "1930 hours".
fn military(cursor: &mut Cursor) -> Option<(Option<Clock>, bool)> {
    let zero = cursor.eat_any(&["oh", "zero"]);
    let (hour, minute) = match cursor.digits() {
        Some((both, 4)) => (both / 100, both % 100),
        Some(_) => return None,
        None => (number::small(cursor)?, if cursor.eat("hundred") { 0 } else { minutes(cursor)? }),
    };
    let hours = cursor.eat_any(&["hours", "hrs"]);
    // "Oh, eight thirty" is more often a sigh than a zero.
    (hours || zero && minute == 0).then_some(())?;
    Some((Some(Clock::Known(Time::new(i8::try_from(hour).ok()?, minute as i8, 0, 0).ok()?)), true))
}

/// "Seven", "seven thirty", "7 30", "730" or "7.30".
fn spoken(cursor: &mut Cursor, context: &Context) -> Option<(Option<Clock>, bool)> {
    let start = *cursor;
    let Some(hour) = number::short(cursor).filter(|_| !cursor.ahead(|c| c.joined_digits('.').is_some())) else {
        *cursor = start;
        let amount = figures::decimal(cursor)?;
        return Some((figures::as_clock(amount, &start.rest()[..cursor.end - start.at]), false));
    };
    let minute = cursor.attempt(|cursor| {
        let minute = minutes(cursor).filter(|_| hour <= 24 && !amount::is_counted(cursor))?;
        // In "for two eleven thirty" and "table for two ten pm" the second number is the hour.
        let party = context.cues.subject == Some(Subject::Party) && minute <= 12 && is_marked(cursor);
        let hour_again = minute <= 12 && (cursor.ahead(minutes).is_some() || cursor.sees(&O_CLOCK));
        let part_of_more = cursor.ahead(|c| c.joined_digits(':').or(c.joined_digits('/')).is_some());
        (!party && !hour_again && !part_of_more).then_some(minute)
    });
    let minute =
        minute.or_else(|| cursor.attempt(|cursor| minutes_after_comma(cursor, context).filter(|_| hour <= 12)));
    let money = context.cues.subject == Some(Subject::Price) || amount::is_rate(cursor);
    Some((Clock::new(hour, minute.unwrap_or(0)), minute.is_some() && !money))
}

/// The minutes of "at five, twenty", where a recogniser wrote a breath as a comma. They cannot be an hour themselves.
fn minutes_after_comma(cursor: &mut Cursor, context: &Context) -> Option<u32> {
    cursor.need(",")?;
    let in_words = !cursor.peek()?.is_ascii_digit();
    let minute = minutes(cursor).filter(|minute| minute % 5 == 0 && !(10..=12).contains(minute))?;
    let is_whole = words::ends_value(cursor) && !cursor.sees(&DIRECTIONS) && !amount::is_counted(cursor);
    let at = context.cues.preposition == Some(Preposition::At);
    (cursor.sees(&MERIDIEM) || at && in_words && is_whole).then_some(minute)
}

/// "Thirty", "oh five" or "05". The "twenty" of "twenty-first" is not one.
fn minutes(cursor: &mut Cursor) -> Option<u32> {
    cursor.ahead(number::ordinal).is_none().then_some(())?;
    if cursor.eat_any(&["oh", "o", "zero"]) {
        return number::short(cursor).filter(|minute| (1..10).contains(minute));
    }
    if let Some(tens) = cursor.attempt(tens_alone) {
        return Some(tens);
    }
    match cursor.digits() {
        Some((minute, width)) => (width == 2 && minute < 60).then_some(minute),
        None => number::small(cursor).filter(|minute| (10..60).contains(minute)),
    }
}

/// Minutes whose next word starts another value: "six thirty seven thirty", "seven thirty two people".
fn tens_alone(cursor: &mut Cursor) -> Option<u32> {
    let mut after = *cursor;
    let both = number::small(&mut after).filter(|both| (21..60).contains(both) && both % 10 != 0)?;
    let hour = both % 5 != 0 && (after.ahead(number::small) >= Some(15) || after.sees(&O_CLOCK));
    (hour || amount::counts_people(&after)).then(|| cursor.advance(cursor.word().len()))?;
    Some(both / 10 * 10)
}

/// The "one-five" of "1:15, one-five", which repeats the minutes so that they are not misheard.
fn spelled_minutes(cursor: &mut Cursor, clock: Option<Clock>) -> Option<()> {
    let minute = u32::try_from(clock?.readings().next()?.minute()).ok().filter(|minute| *minute >= 10)?;
    cursor.eat(",");
    cursor.eat("that's");
    let (tens, unit) = (number::small(cursor)?, cursor.eat("oh").then_some(0).or_else(|| number::small(cursor))?);
    ((tens, unit) == (minute / 10, minute % 10) && !is_marked(cursor) && !amount::is_counted(cursor)).then_some(())
}
