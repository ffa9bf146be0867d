//! Hearing English, typed or from a recogniser.

use super::{Bound, Ear, Figure, each_figure, ends, figure_after, has, last_sentence, starts, ungrouped};
use crate::spoken::{MONTHS, ORDINALS, SMALL, TENS};

pub(super) fn listen<'a>(mut ear: Ear<'a>, said: &str) -> Ear<'a> {
    let text = &normalise(said);
    each_figure(text, |figure| read_figure(&mut ear, figure));
    if has(text, " tomorrow ") {
        ear.days_ahead(if has(text, " day after ") { 2 } else { 1 });
    } else if has(text, " tonight | for today | this evening ") {
        ear.days_ahead(0);
    }
    let heard = &mut ear.heard;
    if has(text, " breakfast ") {
        heard.terms.breakfast = Some(!has(text, " no breakfast | without breakfast | don't need breakfast "));
    }
    if has(text, "smoking ") {
        heard.terms.smoking = Some(!has(text, " non smoking | nonsmoking | no smoking | none smoking | not smoking "));
    }
    heard.yes = has(text, " yes | yeah | yep | ok | okay | sure | works | that's right | correct | fine | perfect ")
        || has(text, " great | sounds good | i'll take | we'll take | go ahead | deal | please do | got it ");
    heard.no |= (starts(text, " no ") && !starts(text, " no problem | no worries "))
        || has(text, " won't | doesn't work | can't | cannot | unable | not right | not correct | not able ")
        || has(text, " not quite | too late | too early | too much | too high | too expensive | wrong | don't have ");
    heard.question = has(text, " do you | can you | could you | would you | is there | is that | what | how much ");
    heard.checking = has(text, " is that right | is that correct | did you say ");
    heard.quoting = has(text, " you say ");
    heard.query = super::query::english(text, said);
    heard.about_amount = has(text, " price ");
    heard.wants_confirmation = has(text, " confirm| is it booked | is that booked | definite| count on | all set ");
    heard.wants_discount = has(text, " discount | lower | cheaper | price down | budget | any better | or less ");
    heard.wants_repeat = has(text, " that again | repeat | pardon | didn't catch | once more | 1 more time ");
    heard.goodbye = has(&normalise(last_sentence(said)), " goodbye | bye | have a good | have a nice | have a great ");
    heard.name = name(said);
    heard.spelled = text.split(' ').filter(is_spelled).collect::<String>().to_uppercase();
    ear
}

/// Lower case, numbers in digits, and a space on both sides of every word.
fn normalise(said: &str) -> String {
    let text = ungrouped(&said.to_lowercase()).replace('’', "'").replace("p.m", "pm").replace("a.m", "am");
    let mut spaced = String::new();
    for (at, c) in text.char_indices() {
        let after_digit = spaced.ends_with(|c: char| c.is_ascii_digit());
        let in_number = after_digit && text[at + c.len_utf8()..].starts_with(|c: char| c.is_ascii_digit());
        match c {
            ':' | '.' if in_number => spaced.push(':'),
            '-' if in_number && text[..at].split(' ').next_back().is_some_and(|word| word.starts_with("20")) => {
                spaced.push('/')
            }
            '$' | '¥' | '£' | '€' => spaced.push_str(" $ "),
            'a' | 'p' if after_digit && starts(&text[at..], "am|pm") => spaced.extend([' ', c]),
            '\'' => spaced.push(c),
            _ => spaced.push(if c.is_alphanumeric() { c } else { ' ' }),
        }
    }
    let words: Vec<&str> = spaced.split_whitespace().collect();
    let (mut out, mut rest) = (String::from(" "), words.as_slice());
    while let [word, others @ ..] = rest {
        let (text, used) = match (*word, others) {
            ("to" | "too", ["people" | "guests" | "persons", ..]) => ("2".to_owned(), 1),
            ("for", ["people" | "guests" | "persons", ..]) => ("4".to_owned(), 1),
            ("p" | "a", ["m", ..]) => (format!("{word}m"), 2),
            ("noon" | "midday", _) => ("12 pm".to_owned(), 1),
            _ => number_in_words(rest).unwrap_or(((*word).to_owned(), 1)),
        };
        out.extend([text.as_str(), " "]);
        rest = &rest[used..];
    }
    out
}

/// The number that `words` begin with, and how many of them it takes. "Seven thirty" is two numbers.
fn number_in_words(words: &[&str]) -> Option<(String, usize)> {
    let place = |names: &[&str], word: &str| names.iter().position(|name| *name == word).map(|n| n as u64);
    let (mut thousands, mut group, mut used) = (0u64, 0u64, 0);
    for (index, word) in words.iter().enumerate().take(12) {
        let takes_units = used == 0 || (group % 10 == 0 && group % 100 != 10 && group + thousands > 0);
        let takes_tens = used == 0 || (group % 100 == 0 && group + thousands > 0);
        let fits = |n: &u64| if *n < 10 { takes_units } else { takes_tens };
        if let Some(n) = place(&ORDINALS, word).filter(fits).or((*word == "thirtieth").then_some(30)) {
            return Some((format!("{}th", thousands + group + n), index + 1));
        }
        match (*word, place(&SMALL, word).or(place(&TENS, word).map(|tens| tens * 10)).filter(fits)) {
            (_, Some(n)) => group += n,
            ("hundred", _) if group < 100 => group = group.max(1) * 100,
            ("thousand", _) => (thousands, group) = (group.max(1) * 1000, 0),
            ("and", _) if used > 0 && takes_tens => continue,
            _ => break,
        }
        used = index + 1;
    }
    (used > 0).then(|| ((thousands + group).to_string(), used))
}

fn read_figure<'a>(ear: &mut Ear, figure: Figure<'a>) -> &'a str {
    let Figure { value, before, after, .. } = figure;
    let month_in = |word: Option<&str>| {
        let word = word.filter(|word| word.len() >= 3)?;
        MONTHS.iter().position(|month| month.to_lowercase().starts_with(word)).map(|index| index as u64 + 1)
    };
    let ordinal = starts(after, "st |nd |rd |th ");
    let month = month_in(before.split_whitespace().rfind(|word| *word != "the"))
        .or(month_in(after.split_whitespace().skip(usize::from(ordinal)).find(|word| *word != "of")));
    let terms = &mut ear.heard.terms;
    if let Some((month, day)) = figure_after(after, "/").and_then(|m| Some((m.value, figure_after(m.after, "/")?))) {
        ear.date(Some(month), day.value);
        return day.after;
    } else if ends(before, " not ") && !starts(after, ":| pm | am ") {
        ear.heard.no = true;
    } else if ends(before, "$ ") || starts(after, " dollar| yen | buck| euro| pound") {
        terms.price = Some(terms.price.map_or(value, |other| other.min(value)));
    } else if starts(after, " people | person| guest| adult| of us ")
        || ends(before, " table for | party of ") && !is_time(after)
    {
        terms.party = Some(value);
    } else if starts(after, " unit| piece| case| box| item| set| pack| of them | of those ") {
        terms.quantity = Some(value);
    } else if ordinal || (month.is_some() && figure.digits <= 2 && !is_time(after)) {
        ear.date(month, value);
    } else if !starts(after, " night| moment | second | minute| more | room") && before.ends_with(' ') {
        return read_time(ear, figure);
    }
    after
}

fn is_time(after: &str) -> bool {
    starts(after, ":| pm | am | o'clock | oclock ")
}

fn read_time<'a>(ear: &mut Ear, figure: Figure<'a>) -> &'a str {
    let Figure { value, digits, before, after } = figure;
    let minutes = figure_after(after, ":").or(figure_after(after, " ")).filter(|minutes| minutes.digits == 2);
    let run_together = (3..=4).contains(&digits) && value % 5 == 0 && value % 100 < 60 && value < 2400;
    let (hour, minute, rest) = match minutes {
        Some(minutes) if digits <= 2 => (value, minutes.value, minutes.after),
        _ if run_together && !(2020..2040).contains(&value) | is_time(after) => (value / 100, value % 100, after),
        _ if ends(before, " half past ") => (value, 30, after),
        _ if ends(before, " quarter past ") => (value, 15, after),
        _ if ends(before, " quarter to ") => (value.saturating_sub(1), 45, after),
        _ if is_time(after) || (digits <= 2 && ends(before, " at | around | between | and | after | before | by ")) => {
            (value, 0, after)
        }
        _ => {
            ear.heard.number = Some(value);
            return after;
        }
    };
    if run_together && !is_time(after) {
        ear.heard.number = Some(value);
    }
    let rest = rest.trim_start_matches(" o'clock");
    let afternoon = starts(rest, " pm | in the evening | in the afternoon | tonight ").then_some(true);
    let afternoon = afternoon.or(starts(rest, " am | in the morning ").then_some(false));
    let next = rest.trim_start_matches(" pm").trim_start_matches(" am");
    let ranges = figure_after(next, " to ").or(figure_after(next, " until ")).is_some();
    let bound = if ends(before, " not ") || starts(next, " won't | doesn't | is too | isn't | is no ") {
        Bound::Unwanted
    } else if ends(before, " before | by | until | no later than ")
        || starts(next, " or earlier | or before | at the latest ")
    {
        Bound::Latest
    } else if ranges
        || ends(before, " between | after | from | earlier than ")
        || starts(next, " or later | or after | onward")
    {
        Bound::Earliest
    } else if ear.earliest.is_some() && ends(before, " and | to ") {
        Bound::Latest
    } else {
        Bound::Exact
    };
    ear.time(hour, minute, afternoon, bound);
    rest
}

/// The capitalised words after "the name is" or "under".
fn name(said: &str) -> Option<String> {
    let rest =
        ["name is ", "name's ", "name of ", "under "].into_iter().find_map(|cue| Some(said.split_once(cue)?.1))?;
    let words = rest.split(['.', ',', '?', '!']).next()?.split(' ');
    let name: Vec<&str> = words.take_while(|word| word.starts_with(char::is_uppercase)).take(3).collect();
    (!name.is_empty()).then(|| name.join(" "))
}

/// "R as in Romeo" gives its letter once: the code word is passed over.
fn is_spelled(word: &&str) -> bool {
    word.len() == 1 || word.contains(|c: char| c.is_ascii_digit())
}
