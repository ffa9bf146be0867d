//! Days. A weekday, a week or "this month" next to a day is joined to it afterwards.

use jiff::civil::{Date, Weekday};

use super::{amount, number, time, words};
use crate::read::calendar::{self, Period};
use crate::read::cursor::Cursor;
use crate::read::grammar::{Context, Found, Note, Subject, Tie, unreadable};
use crate::read::{Aside, DayPart, Reading};
use crate::text::Lexicon;
use crate::value::{Kind, Value};

#[derive(Clone, Copy)]
enum Named {
    /// So many days from today.
    Day(i64),
    /// A part of today.
    Today(DayPart),
    Holiday(u32, u32),
    Period(Period),
    /// The last day of the month so many months on.
    MonthEnd(i64),
}

static NAMED: Lexicon<Named> = Lexicon::new(&[
    ("[later] today['s]|to day", Named::Day(0)),
    ("(tomorrow|to morrow|tommorow|tomorow|tommorrow|tmrw|tmr)['s]", Named::Day(1)),
    ("[the] day after (tomorrow|tommorow|tomorow)|overmorrow", Named::Day(2)),
    ("yesterday|last night", Named::Day(-1)),
    ("[the] day before yesterday", Named::Day(-2)),
    ("this morning", Named::Today(DayPart::Morning)),
    ("this afternoon", Named::Today(DayPart::Afternoon)),
    ("tonight['s]|tonite|to night|this evening", Named::Today(DayPart::Evening)),
    ("new (year's|years) day", Named::Holiday(1, 1)),
    ("(valentine's|valentines) day", Named::Holiday(2, 14)),
    ("halloween", Named::Holiday(10, 31)),
    ("(christmas|xmas) eve", Named::Holiday(12, 24)),
    ("(christmas|xmas) day", Named::Holiday(12, 25)),
    ("boxing day", Named::Holiday(12, 26)),
    ("new (year's|years) eve", Named::Holiday(12, 31)),
    ("(this|the current) week", Named::Period(Period::Week(0))),
    ("[the] next week|(the|this) (coming|upcoming) week", Named::Period(Period::Week(1))),
    ("[the] week after next", Named::Period(Period::Week(2))),
    ("last week", Named::Period(Period::Week(-1))),
    ("this [coming] weekend", Named::Period(Period::Weekend(0))),
    ("next weekend", Named::Period(Period::Weekend(1))),
    ("(this|[the] current) month", Named::Period(Period::Month(0))),
    ("[the] next month", Named::Period(Period::Month(1))),
    ("[the] month after next", Named::Period(Period::Month(2))),
    ("last month", Named::Period(Period::Month(-1))),
    ("[the] last day of (the|this) month", Named::MonthEnd(0)),
    ("[the] last day of next month", Named::MonthEnd(1)),
]);

#[rustfmt::skip]
static MONTHS: Lexicon<u32> = Lexicon::new(&[
    ("january|jan[.]", 1), ("february|febuary|feb[.]", 2), ("march|mar[.]", 3), ("april|apr[.]", 4), ("may", 5),
    ("june|jun[.]", 6), ("july|jul[.]", 7), ("august|aug[.]", 8), ("september|sep[t][.]", 9), ("october|oct[.]", 10),
    ("november|nov[.]", 11), ("december|dec[.]", 12),
]);

static WEEKDAYS: Lexicon<Weekday> = Lexicon::new(&[
    ("monday['s]|mon", Weekday::Monday),
    ("tuesday['s]|tue[s]", Weekday::Tuesday),
    ("wednesday['s]|wed[s]", Weekday::Wednesday),
    ("thursday['s]|thu[r[s]]", Weekday::Thursday),
    ("friday['s]|fri", Weekday::Friday),
    ("saturday['s]|sat", Weekday::Saturday),
    ("sunday['s]|sun", Weekday::Sunday),
]);

#[derive(Clone, Copy)]
enum Which {
    This,
    Coming,
    /// In the week so many weeks on.
    Week(i64),
    Last,
    /// Counted from a day that this utterance does not name.
    Following,
}

static WHICH: Lexicon<Which> = Lexicon::new(&[
    ("this", Which::This),
    ("[this|the] (coming|upcoming)", Which::Coming),
    ("[the|this] next|next week's", Which::Week(1)),
    ("last|this past", Which::Last),
    ("the following", Which::Following),
]);

static SPANS: Lexicon<i64> =
    Lexicon::new(&[("day[s]['][ time]", 1), ("week[s|'s]['][ time]", 7), ("fortnight[s]", 14)]);

/// What shows that "may" is the verb.
static AFTER_THE_VERB: Lexicon<()> =
    Lexicon::new(&[("i|we|be|not|have|work|need|come|want|also|still|well|take|join|suit", ())]);

pub(super) fn date(cursor: &mut Cursor, context: &Context) -> Option<Found> {
    cursor.attempt(|cursor| counted(cursor, context)).or_else(|| simple(cursor, context))
}

fn simple(cursor: &mut Cursor, context: &Context) -> Option<Found> {
    let today = context.today;
    (cursor.take(&NAMED).map(|name| named(name, today)))
        .or_else(|| cursor.attempt(|cursor| weekday(cursor, today)))
        .or_else(|| cursor.attempt(|cursor| month_first(cursor, context)))
        .or_else(|| cursor.attempt(|cursor| nth_weekday(cursor, today)))
        .or_else(|| day_first(cursor, context))
}

fn named(name: Named, today: Date) -> Found {
    match name {
        Named::Day(days) => calendar::date(calendar::add_days(today, days)),
        Named::Today(part) => Found::noted(Reading::Date(today), Note::Part(part, Tie::Loose)),
        Named::Holiday(month, day) => calendar::date(calendar::month_day(today, None, month, day)),
        Named::Period(period) => period.found(today),
        Named::MonthEnd(months) => calendar::date(calendar::add_months(today, months).map(Date::last_of_month)),
    }
}

/// "In three days", "two weeks from tomorrow", "a week on Friday".
fn counted(cursor: &mut Cursor, context: &Context) -> Option<Found> {
    let within = cursor.eat("in");
    let article = cursor.eat("a");
    let count = if article { 1 } else { number::short(cursor)? };
    let span = cursor.take(&SPANS)?;
    let count = i64::from(count);
    let from = |start, count| calendar::counted(start, count, span);
    if cursor.eat("from now") {
        return Some(from(Some(context.today), count));
    }
    if cursor.eat("ago") {
        return Some(from(Some(context.today), -count));
    }
    // "For three days from Monday" is a stay that starts on Monday.
    let stay = context.cues.preposition.is_some() && span == 1 && !within;
    let anchored = cursor.attempt(|cursor| {
        let back = cursor.eat("before");
        let british = article && span > 1 && context.cues.preposition.is_none();
        let linked = back || cursor.eat_any(&["from", "after"]) || british && cursor.eat("on");
        let near = cursor.ahead(|c| c.eat_any(&["today", "tomorrow"]));
        (linked && !stay || near && (linked || british)).then_some(())?;
        let start = match simple(cursor, context)?.reading.value() {
            Some(Value::Date(start)) => Some(start),
            _ => None,
        };
        Some(from(start, if back { -count } else { count }))
    });
    anchored.or_else(|| within.then(|| from(Some(context.today), count)))
}

/// "Friday", "next Friday", "the Friday after next".
fn weekday(cursor: &mut Cursor, today: Date) -> Option<Found> {
    let which = cursor.take(&WHICH);
    let also_a_word = matches!(cursor.word(), "sat" | "sun" | "wed" | "mon");
    let weekday = cursor.take(&WEEKDAYS)?;
    let dated = |c: &mut Cursor| {
        c.eat_any(&[",", "."]);
        c.sees(&MONTHS) || c.peek().is_some_and(|c| c.is_ascii_digit()) || c.eat("the") && number::ordinal(c).is_some()
    };
    (!also_a_word || which.is_some() || cursor.ahead(dated)).then_some(())?;
    let day = match if cursor.eat("after next") { Some(Which::Week(2)) } else { which } {
        // "Tuesday week" is a week after the coming one.
        None if cursor.eat("week") => today.nth_weekday(2, weekday).ok(),
        None => return Some(calendar::weekday(today, weekday)),
        Some(Which::This) => calendar::coming(today, weekday),
        Some(Which::Coming) => today.nth_weekday(1, weekday).ok(),
        Some(Which::Week(weeks)) => calendar::in_week(today, weeks, weekday),
        Some(Which::Last) => today.nth_weekday(-1, weekday).ok(),
        Some(Which::Following) => None,
    };
    Some(calendar::by_weekday(day, weekday))
}

/// "March 5th", "March the fifth, 2027", "in March".
fn month_first(cursor: &mut Cursor, context: &Context) -> Option<Found> {
    let today = context.today;
    let vague = cursor.eat_any(&["in", "early", "mid", "late"]);
    let month = cursor.take(&MONTHS)?;
    // "June, second" is a breath that a recogniser wrote as a comma. "If I may, first" is not.
    let after_comma = |cursor: &mut Cursor| {
        cursor.need(",").filter(|()| !vague && month != 5)?;
        number::ordinal(cursor).filter(|_| words::ends_value(cursor) && !cursor.sees(&MONTHS))
    };
    match cursor.attempt(day_after_month).or_else(|| cursor.attempt(after_comma)) {
        Some(day) => Some(calendar::date(calendar::month_day(today, cursor.attempt(|c| year(c, context)), month, day))),
        None => vague.then(|| Period::named_month(today, month).found(today)),
    }
}

fn day_after_month(cursor: &mut Cursor) -> Option<u32> {
    cursor.eat("the");
    // "The twenty, twenty-first" begins the day twice.
    cursor.attempt(|c| {
        let tens = number::small(c)?;
        c.eat(",");
        c.ahead(number::ordinal).filter(|day| tens >= 20 && day / 10 * 10 == tens)
    });
    number::ordinal(cursor)
        .or_else(|| number::short(cursor).filter(|_| !time::is_marked(cursor) && !amount::is_counted(cursor)))
}

/// "2027", "twenty twenty-seven" or "next year" after a month and day.
fn year(cursor: &mut Cursor, context: &Context) -> Option<u32> {
    cursor.eat_any(&[",", "of"]);
    let this_year = u32::try_from(context.today.year()).ok()?;
    let year = match cursor.digits() {
        Some((year, _)) => year,
        None if cursor.eat("this year") => this_year,
        None if cursor.eat("next year") => this_year + 1,
        None if cursor.eat_any(&["twenty", "two thousand and", "two thousand"]) => 2000 + number::small(cursor)?,
        None if cursor.eat("nineteen") => 1900 + number::small(cursor)?,
        None => return None,
    };
    // 1930 and 2000 are more likely times.
    let near =
        (1960..2100).contains(&year) && year != 2000 || context.cues.subject == Some(Subject::Birth) && year >= 1900;
    (near && !amount::is_counted(cursor) && !time::is_marked(cursor)).then_some(year)
}

/// "The first Monday of next month", "the last Friday in May".
fn nth_weekday(cursor: &mut Cursor, today: Date) -> Option<Found> {
    cursor.need("the")?;
    let nth = if cursor.eat("last") { -1 } else { i8::try_from(number::ordinal(cursor)?).ok()? };
    let weekday = cursor.take(&WEEKDAYS)?;
    cursor.eat_any(&["of", "in"]).then_some(())?;
    let month = match (cursor.take(&MONTHS), cursor.take(&NAMED)) {
        (Some(month), _) => Period::named_month(today, month),
        (_, Some(Named::Period(month @ Period::Month(_)))) => month,
        _ => return Some(unreadable(Kind::Date).into()),
    };
    Some(calendar::nth_weekday(month.first(today), nth, weekday))
}

/// "The 5th of March", "5 March", "the twelfth".
fn day_first(cursor: &mut Cursor, context: &Context) -> Option<Found> {
    let after_weekday = ["day ", "day, "].iter().any(|ending| cursor.before().ends_with(ending));
    let article = cursor.eat("the");
    let in_figures = cursor.peek()?.is_ascii_digit();
    let ordinal = number::ordinal(cursor);
    let day = ordinal.or_else(|| number::short(cursor))?;
    let month = cursor.attempt(|cursor| {
        let of = cursor.eat_any(&["of", "day of"]);
        let verb = cursor.word() == "may";
        let month = cursor.take(&MONTHS)?;
        // In "for two March 5th" the month goes with what follows.
        let taken = ordinal.is_none() && !of && cursor.ahead(day_after_month).is_some();
        let party = ordinal.is_none() && context.cues.subject == Some(Subject::Party);
        (!taken && !party && (of || !verb || !cursor.sees(&AFTER_THE_VERB))).then_some(month)
    });
    if let Some(month) = month {
        let year = cursor.attempt(|cursor| year(cursor, context));
        return Some(calendar::date(calendar::month_day(context.today, year, month, day)));
    }
    let of_month = cursor.eat("of the month") || cursor.ahead(|c| c.eat("of") && c.sees(&NAMED));
    if !of_month {
        ordinal?;
        if cursor.sees(&words::RANKED) || amount::is_address(cursor) {
            return Some(Aside::Address.into());
        }
        // "The first available" and "a second" rank things; "the first at seven" is a day.
        let free =
            words::ends_value(cursor) || day > 5 && (cursor.sees(&WEEKDAYS) || cursor.ahead(number::small).is_some());
        let introduced = article || after_weekday || in_figures || day > 10;
        (introduced && (free || day > 3 && (article || after_weekday)) && day <= 31).then_some(())?;
    }
    Some(calendar::day_of_month(context.today, day))
}
