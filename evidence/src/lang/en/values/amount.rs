//! Numbers with what they count: people, money, goods, and the things that are no field's value.

use super::{number, words};
use crate::read::cursor::Cursor;
use crate::read::grammar::{Context, Counter, Found, Preposition, Subject, unreadable};
use crate::read::{Aside, Reading, figures};
use crate::text::{Lexicon, is_latin};
use crate::value::{Currency, Kind, Value};

static COUNTERS: Lexicon<Counter> = Lexicon::new(&[
    ("people|person[s]|ppl|pax|guest[s]|diner[s]|cover[s]|seat[s]|attendees|participants", Counter::People),
    (
        "of (us|you)|in (the|our|my|your) (party|group)|top|travel[l]ers|passengers|folks|including (me|myself)",
        Counter::People,
    ),
    ("adult[s]|grown ups|child|children|kid[s]|infant[s]|baby|babies|toddler[s]|senior[s]", Counter::Share),
    ("[us|u.s.|u s|american|united states] dollar[s]|buck[s]|usd|$", Counter::Money(Currency::Usd)),
    ("[japanese] yen|jpy", Counter::Money(Currency::Jpy)),
    ("euro[s]|eur|€", Counter::Money(Currency::Eur)),
    ("[british] pound[s] [sterling]|quid|gbp", Counter::Money(Currency::Gbp)),
    ("canadian [dollar[s]]|cad", Counter::Money(Currency::Cad)),
    ("(australian|aussie) dollar[s]|aud", Counter::Money(Currency::Aud)),
    ("[chinese] yuan|rmb|renminbi|cny", Counter::Money(Currency::Cny)),
    ("korean won|krw", Counter::Money(Currency::Krw)),
    ("[indian] rupee[s]|inr", Counter::Money(Currency::Inr)),
    ("swiss franc[s]|chf", Counter::Money(Currency::Chf)),
    ("kg[s]|kilo[s]|kilogram[s|me[s]]", Counter::Measure("kg")),
    ("g|gram[s|me[s]]", Counter::Measure("g")),
    ("t|[metric] (ton[s]|tonne[s])", Counter::Measure("t")),
    ("l|liter[s]|litre[s]", Counter::Measure("L")),
    ("ml|millilit(er|re)[s]|cc", Counter::Measure("mL")),
    ("lb[s]", Counter::Measure("lb")),
    ("oz|ounce[s]", Counter::Measure("oz")),
    ("gal|gallon[s]", Counter::Measure("gal")),
    ("m|meter[s]|metre[s]", Counter::Measure("m")),
    ("piece[s]|pc[s]", Counter::Unit("pieces")),
    ("case[s]", Counter::Unit("cases")),
    ("box[es]", Counter::Unit("boxes")),
    ("unit[s]", Counter::Unit("units")),
    ("item[s]", Counter::Unit("items")),
    ("bottle[s]", Counter::Unit("bottles")),
    ("packs|packet[s]|package[s]", Counter::Unit("packs")),
    ("bag[s]|sack[s]", Counter::Unit("bags")),
    ("cans|tins", Counter::Unit("cans")),
    ("sets", Counter::Unit("sets")),
    ("roll[s]", Counter::Unit("rolls")),
    ("sheet[s]", Counter::Unit("sheets")),
    ("pallet[s]", Counter::Unit("pallets")),
    ("carton[s]", Counter::Unit("cartons")),
    ("crate[s]", Counter::Unit("crates")),
    ("ream[s]", Counter::Unit("reams")),
    ("pair[s]", Counter::Unit("pairs")),
    ("copy|copies", Counter::Unit("copies")),
    ("tray[s]", Counter::Unit("trays")),
    ("keg[s]", Counter::Unit("kegs")),
    ("bundle[s]", Counter::Unit("bundles")),
    ("jar[s]", Counter::Unit("jars")),
    ("night[s]|nite[s]", Counter::Nights),
    ("[double|single|twin|king|queen|hotel|standard|deluxe] room[s]|suites", Counter::Rooms),
    (
        "[business|working|more|full] (second[s]|sec[s]|minute[s]|min[s]|hour[s]|hr[s]|day[s])",
        Counter::Aside(Aside::Duration),
    ),
    ("week[s]|month[s]|year[s]", Counter::Aside(Aside::Duration)),
    ("(year[s]|yr[s]|month[s]) old[s]|years of age", Counter::Aside(Aside::Age)),
    ("star[s]|rating|rated|out of (5|five|10|ten)|/(5|10)", Counter::Aside(Aside::Rating)),
    ("pack|count|ct", Counter::Aside(Aside::PackSize)),
    ("%|percent|per cent|degrees|mile[s]|km|block[s]|feet|foot|inch[es]|cm|mm|times", Counter::Aside(Aside::Other)),
    ("table[s]|bed[s]|bedroom[s]|bath[s]|course|high chair[s]|option|result|slot|spot", Counter::Aside(Aside::Other)),
]);

static SIGNS: Lexicon<Currency> = Lexicon::new(&[
    ("$|us$|us $|usd", Currency::Usd),
    ("¥|jpy", Currency::Jpy),
    ("€|eur", Currency::Eur),
    ("£|gbp", Currency::Gbp),
    ("c$|ca$|cad", Currency::Cad),
    ("a$|au$|aud", Currency::Aud),
    ("₩", Currency::Krw),
    ("₹", Currency::Inr),
]);

static CENTS: Lexicon<Currency> = Lexicon::new(&[("cent[s]|¢", Currency::Usd), ("pence", Currency::Gbp)]);

/// What shows that a number is a rate of money.
static RATES: Lexicon<()> = Lexicon::new(&[(
    "(a|per|/|each) (night|head|person|month)|/night|nightly|each|apiece|plus tax|(including|with|before) tax",
    (),
)]);

/// People, counted without a number.
static ALONE: Lexicon<u32> = Lexicon::new(&[
    ("(just|only) (me|myself)|by myself|a single (person|guest|diner)", 1),
    ("both of us|me and my (wife|husband|partner)|my (wife|husband|partner) and (i|me)", 2),
]);

/// The start of "me and three friends"; `true` where a bare number may follow.
static ME_AND: Lexicon<bool> = Lexicon::new(&[("(me|myself) and", false), ("(me|myself) plus", true)]);
static AND_A_CHILD: Lexicon<()> = Lexicon::new(&[("(and|plus) (a|an) (child|kid|baby|infant|toddler|adult)", ())]);

static STREETS: Lexicon<()> = Lexicon::new(&[(
    "street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|drive|way|court|place|square|circle|plaza|highway|\
     parkway|terrace|broadway|real|row",
    (),
)]);

/// The words before which "one" is a number and not "that one".
static BEFORE_ONE: [&str; 13] =
    ["for", "at", "just", "only", "about", "around", "or", "to", "until", "by", "after", "before", "from"];

/// Whether the word that comes next says what a number counts.
pub(super) fn is_counted(cursor: &Cursor) -> bool {
    cursor.sees(&COUNTERS) || cursor.sees(&CENTS)
}

pub(super) fn counts_people(cursor: &Cursor) -> bool {
    matches!(cursor.ahead(|cursor| cursor.take(&COUNTERS)), Some(Counter::People | Counter::Share))
}

pub(super) fn is_rate(cursor: &Cursor) -> bool {
    cursor.sees(&RATES)
}

/// Whether a street's name comes next.
pub(super) fn is_address(cursor: &Cursor) -> bool {
    let mut ahead = *cursor;
    for _ in 0..4 {
        if ahead.sees(&words::GRAMMATICAL) {
            return false;
        } else if ahead.sees(&STREETS) {
            return true;
        } else if number::ordinal(&mut ahead).is_none() {
            ahead = past_word(ahead);
        }
    }
    false
}

pub(super) fn amount(cursor: &mut Cursor, context: &Context) -> Option<Found> {
    if let Some(people) = cursor.take(&ALONE) {
        return (!cursor.ahead(|c| c.eat_any(&["and", "plus"]))).then(|| Reading::Party(people).into());
    }
    if let Some(found) = cursor.attempt(with_companions) {
        return Some(found);
    }
    if let Some(currency) = cursor.take(&SIGNS) {
        let amount = number::cardinal(cursor)?;
        let amount = if cursor.touching() && cursor.eat("m") { figures::scaled(amount, 1e6) } else { amount };
        let named = cursor.attempt(|cursor| match cursor.take(&COUNTERS)? {
            Counter::Money(named) if named != Currency::Usd => Some(named),
            Counter::Money(_) => Some(currency),
            _ => None,
        });
        return Some(Counter::Money(named.unwrap_or(currency)).of(amount));
    }
    if let Some(rest) = cursor.attempt(|cursor| cursor.eat("a buck").then(|| number::small(cursor))?) {
        return Some(either_price(
            [figures::with_fraction(1.0, rest, 2), 100.0 + f64::from(rest)],
            Some(Currency::Usd),
        ));
    }
    let start = *cursor;
    let amount = number::cardinal(cursor)?;
    let written = &start.rest()[..cursor.end - start.at];
    if let Some(found) = (cursor.attempt(|cursor| in_pairs(cursor, amount, context)))
        .or_else(|| cursor.attempt(|cursor| across_comma(cursor, amount, context)))
        .or_else(|| cursor.attempt(added_people))
    {
        return Some(found);
    }
    if let Some(currency) = cursor.take(&CENTS) {
        return Some(Counter::Money(currency).of(amount / 100.0));
    }
    // "One of us" is somebody, and "12 G Street" is no weight.
    let somebody = amount == 1.0 && cursor.word() == "of";
    match cursor.attempt(counter).filter(|_| !somebody) {
        Some(Counter::Measure(_)) if cursor.sees(&STREETS) => Some(Aside::Address.into()),
        Some(Counter::Money(Currency::Gbp)) if cursor.word() == "of" => Some(Counter::Measure("lb").of(amount)),
        Some(Counter::Money(currency)) => {
            let cents = cursor.attempt(cents).filter(|_| amount.fract() == 0.0);
            Some(Counter::Money(currency).of(cents.map_or(amount, |cents| figures::with_fraction(amount, cents, 2))))
        }
        // "500 ml bottles" are a size of bottle.
        Some(Counter::Measure(_)) if matches!(cursor.ahead(|c| c.take(&COUNTERS)), Some(Counter::Unit(_))) => {
            Some(Aside::PackSize.into())
        }
        Some(people @ (Counter::People | Counter::Share)) if cursor.take(&AND_A_CHILD).is_some() => {
            Some(people.of(amount + 1.0))
        }
        Some(counter) => Some(counter.of(amount)),
        None => bare(start, cursor, amount, written, context),
    }
}

/// "Me and three friends".
fn with_companions(cursor: &mut Cursor) -> Option<Found> {
    let plus = cursor.take(&ME_AND)?;
    let others = number::short(cursor)?;
    let people = cursor.eat_any(&["friends", "friend", "others", "other people", "colleagues", "guests", "people"]);
    (people || plus && !is_counted(cursor)).then(|| Reading::Party(others + 1).into())
}

fn counter(cursor: &mut Cursor) -> Option<Counter> {
    cursor.eat_any(&["large", "small", "full", "total"]);
    let letter = cursor.word().len() == 1;
    // The "t" of "2 t-shirts" is no ton.
    cursor.take(&COUNTERS).filter(|_| !(letter && cursor.before().ends_with('-')))
}

/// "Two more people" changes a party without saying what it becomes.
fn added_people(cursor: &mut Cursor) -> Option<Found> {
    cursor.eat_any(&["more", "extra", "additional", "fewer", "less"]).then_some(())?;
    matches!(cursor.take(&COUNTERS)?, Counter::People | Counter::Share).then(|| unreadable(Kind::Count).into())
}

/// The "and fifty cents" or "fifty" after "five dollars".
fn cents(cursor: &mut Cursor) -> Option<u32> {
    let and = cursor.eat("and");
    let cents = number::short(cursor)?;
    let bare =
        (!and || cursor.word().is_empty()) && cents >= 10 && !is_counted(cursor) && !super::time::is_marked(cursor);
    (cursor.take(&CENTS).is_some() || bare && cursor.ahead(number::short).is_none()).then_some(cents)
}

/// A price said in two halves: "one twenty-nine a night" is 129, but "twelve fifty" may be 12.50.
fn in_pairs(cursor: &mut Cursor, first: f64, context: &Context) -> Option<Found> {
    let has_oh = cursor.eat_any(&["oh", "o"]);
    let second =
        number::small(cursor).filter(|second| (*second < 10) == has_oh && first < 100.0 && first.fract() == 0.0)?;
    let currency = cursor.attempt(currency);
    let readings = [figures::with_fraction(first, second, 2), first * 100.0 + f64::from(second)];
    if first < 10.0 && cursor.ahead(|c| c.eat_any(&["a night", "per night"])) {
        return Some(Reading::Price { amount: readings[1], currency }.into());
    }
    // "One eighty" is no time, and must never be taken for a one and an eighty.
    let alone = second >= 60 && context.cues.subject.is_none() && !is_counted(cursor) && !is_address(cursor);
    let money = currency.is_some() || is_rate(cursor) || context.cues.subject == Some(Subject::Price) || alone;
    money.then(|| either_price(readings, currency))
}

/// "One hundred, eighty dollars" and "one, eighty a night", where a recogniser may have written a breath as a comma.
fn across_comma(cursor: &mut Cursor, first: f64, context: &Context) -> Option<Found> {
    let hundreds = if first < 10.0 { first * 100.0 } else { first };
    let is_free = context.cues.preposition.is_none() && matches!(context.cues.subject, None | Some(Subject::Price));
    (is_free && hundreds > 0.0 && hundreds % 100.0 == 0.0 && cursor.eat(",")).then_some(())?;
    let second = f64::from(number::small(cursor).filter(|second| *second >= 10)?);
    let currency = cursor.attempt(currency);
    (currency.is_some() || is_rate(cursor)).then(|| either_price([second, hundreds + second], currency))
}

fn currency(cursor: &mut Cursor) -> Option<Currency> {
    if let Counter::Money(currency) = cursor.take(&COUNTERS)? { Some(currency) } else { None }
}

fn either_price(amounts: [f64; 2], currency: Option<Currency>) -> Found {
    let readings = amounts.map(|amount| Value::Price { amount, currency }).into();
    Reading::Uncertain { kind: Kind::Price, readings }.into()
}

/// A number that no unit follows.
fn bare(start: Cursor, cursor: &Cursor, amount: f64, written: &str, context: &Context) -> Option<Found> {
    let next = cursor.word();
    let grammatical = next.is_empty() || cursor.sees(&words::GRAMMATICAL);
    if written == "one" {
        let before = start.before().trim_end();
        let last = &before[before.trim_end_matches(is_latin).len()..];
        let counts = BEFORE_ONE.contains(&last) || before.ends_with("make it") || context.cues.subject.is_some();
        let opens = last.is_empty() && matches!(next, "" | "please" | "or" | "to" | "works" | "thanks");
        (grammatical && next != "of" && (counts || opens) || cursor.rest().starts_with("in the ") && !last.is_empty())
            .then_some(())?;
    }
    if is_rate(cursor) && amount > 9.0 {
        return Some(Reading::Price { amount, currency: None }.into());
    }
    let at = context.cues.preposition == Some(Preposition::At);
    if !grammatical {
        let named = context.cues.subject.is_none() && context.cues.preposition != Some(Preposition::For);
        // "At 7 Sarah" may be a goodbye; "at 1 Canal House" is a place.
        let name = named && capitalised(cursor) && (!at || amount > 12.0 || capitalised(&past_word(*cursor)));
        if is_address(cursor) || name {
            return Some(Aside::Address.into());
        } else if cursor.touching() || !at && counts_things(*cursor) {
            return Some(context.counting_unknown(amount));
        }
    }
    let clock = figures::as_clock(amount, written);
    context.cued(amount).or_else(|| match clock {
        Some(clock) if at && grammatical => Some(Reading::Time(clock).into()),
        _ => Some(Reading::Number { amount, clock }.into()),
    })
}

fn capitalised(cursor: &Cursor) -> bool {
    !cursor.word().is_empty() && cursor.written(1).starts_with(char::is_uppercase)
}

fn past_word(mut cursor: Cursor<'_>) -> Cursor<'_> {
    cursor.advance(cursor.word().len());
    cursor
}

/// Whether a plural noun comes next, perhaps after adjectives: "ten nearby hotels".
fn counts_things(cursor: Cursor) -> bool {
    let words = std::iter::successors(Some(cursor), |&cursor| Some(past_word(cursor)));
    let plural = |word: &str| word.ends_with('s') && !word.ends_with("ss") && !word.contains('\'');
    words.take(3).take_while(|cursor| !cursor.sees(&words::GRAMMATICAL)).any(|cursor| plural(cursor.word()))
}
