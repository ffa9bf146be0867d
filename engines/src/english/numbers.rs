//! Numbers as words.

#[rustfmt::skip]
const SMALL: [&str; 20] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
];
const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const SCALES: [(u64, &str); 5] = [
    (1_000_000_000_000, "trillion"),
    (1_000_000_000, "billion"),
    (1_000_000, "million"),
    (1_000, "thousand"),
    (100, "hundred"),
];

pub(crate) fn cardinal(number: u64) -> String {
    let (head, rest) = match SCALES.iter().find(|(size, _)| number >= *size) {
        Some((size, name)) => (format!("{} {name}", cardinal(number / size)), number % size),
        None if number < 20 => (SMALL[number as usize].to_owned(), 0),
        None => (TENS[number as usize / 10 - 2].to_owned(), number % 10),
    };
    if rest == 0 { head } else { format!("{head} {}", cardinal(rest)) }
}

pub(crate) fn ordinal(number: u64) -> String {
    const ENDINGS: [(&str, &str); 7] = [
        ("one", "first"),
        ("two", "second"),
        ("three", "third"),
        ("ve", "fth"),
        ("eight", "eighth"),
        ("nine", "ninth"),
        ("y", "ieth"),
    ];
    let words = cardinal(number);
    let irregular = ENDINGS.iter().find_map(|(end, new)| Some(format!("{}{new}", words.strip_suffix(end)?)));
    irregular.unwrap_or_else(|| words + "th")
}

/// The minutes of a time or the end of a year: "oh five", "thirty".
pub(super) fn pair(number: u64) -> String {
    if number < 10 { format!("oh {}", cardinal(number)) } else { cardinal(number) }
}

pub(super) fn year(year: u64) -> String {
    match (year / 100, year % 100) {
        _ if year % 1_000 < 10 => cardinal(year),
        (century, 0) => format!("{} hundred", cardinal(century)),
        (century, rest) => format!("{} {}", cardinal(century), pair(rest)),
    }
}

/// A number as it is written, such as `12,800` or `3.25`.
pub(super) fn decimal(written: &str) -> String {
    let (whole, fraction) = written.split_once('.').unwrap_or((written, ""));
    let whole = whole.replace(',', "").parse().map_or_else(|_| spelled(whole), cardinal);
    if fraction.is_empty() { whole } else { format!("{whole} point {}", spelled(fraction)) }
}

/// Each digit as a word and each letter as a capital. Anything else is left out.
pub(super) fn spelled(code: &str) -> String {
    let say = |symbol: char| match symbol.to_digit(10) {
        Some(digit) => SMALL[digit as usize].to_owned(),
        None => symbol.to_ascii_uppercase().to_string(),
    };
    code.chars().filter(char::is_ascii_alphanumeric).map(say).collect::<Vec<_>>().join(" ")
}
