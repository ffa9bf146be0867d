//! Values, in the several ways that people say each.

use earwitness_evidence::Language;
use jiff::civil::{Date, Time};

use super::{Term, Terms, Voice};
use crate::scenario::Domain;
use crate::spoken::{KANA_DIGITS, KANA_LETTERS, NATO, grouped, in_words};

impl Voice {
    pub(super) fn term(&mut self, term: &Term) -> String {
        let forms = match self.language {
            Language::En => self.english(term),
            Language::Ja => self.japanese(term),
        };
        self.dice.pick(&forms).clone()
    }

    /// The whole booking as a noun phrase.
    pub(super) fn terms(&mut self, terms: &Terms) -> String {
        let mut terms = terms.clone();
        terms.party = terms.party.filter(|_| self.domain != Domain::Hotel);
        if self.language == Language::Ja {
            return terms.list().iter().map(|term| self.term(term)).collect::<Vec<_>>().join("、");
        }
        let table =
            terms.party.filter(|_| self.dice.chance(0.5)).map(|party| format!("a table for {}", in_words(party)));
        let room = (self.domain == Domain::Hotel && terms.smoking.is_none()).then(|| "a room".to_owned());
        let party = terms.party.filter(|_| table.is_none());
        let mut phrase = table.or(room).unwrap_or_default();
        let parts = [
            ("", party.map(Term::Party)),
            ("", terms.smoking.map(Term::Smoking)),
            ("", terms.quantity.map(Term::Quantity)),
            ("", terms.serial.map(Term::Serial)),
            (" on ", terms.date.map(Term::Date)),
            (" at ", terms.time.map(Term::Time)),
            (", ", terms.breakfast.map(Term::Breakfast)),
            (if self.domain == Domain::Hotel { ", at " } else { " at " }, terms.price.map(Term::Price)),
        ];
        for (link, term) in parts {
            if let Some(term) = term {
                phrase += if phrase.is_empty() { "" } else { link };
                phrase += &self.term(&term);
            }
        }
        phrase
    }

    fn english(&self, term: &Term) -> Vec<String> {
        let each = if self.domain == Domain::Shop { " each" } else { "" };
        match term {
            Term::Date(date) => english_date(*date),
            Term::Time(time) => english_time(*time),
            Term::Party(1) => vec!["one person".into()],
            Term::Party(party) => vec![
                format!("{party} people"),
                format!("{} people", in_words(*party)),
                format!("{} guests", in_words(*party)),
            ],
            Term::Quantity(count) => {
                vec![format!("{count} {}", self.unit), format!("{} {}", in_words(*count), self.unit)]
            }
            Term::Price(price) => {
                let in_full = format!("{} {}{each}", grouped(*price), self.currency);
                if self.currency == "dollars" {
                    vec![format!("${}{each}", grouped(*price)), in_full]
                } else {
                    vec![in_full]
                }
            }
            Term::Breakfast(true) => vec!["with breakfast".into(), "breakfast included".into()],
            Term::Breakfast(false) => vec!["without breakfast".into(), "no breakfast".into()],
            Term::Smoking(true) => vec!["a smoking room".into()],
            Term::Smoking(false) => vec!["a non-smoking room".into()],
            Term::Spelled(characters) => vec![spell(characters, ", ", code_word)],
            Term::Serial(serial) => {
                vec![
                    serial.clone(),
                    spell(serial, " ", String::from),
                    spell(serial, ", ", String::from),
                    spell(serial, ", ", code_word),
                ]
            }
        }
    }

    fn japanese(&self, term: &Term) -> Vec<String> {
        match term {
            Term::Date(date) => {
                let day = format!("{}月{}日", date.month(), date.day());
                let weekday =
                    ["月", "火", "水", "木", "金", "土", "日"][date.weekday().to_monday_zero_offset() as usize];
                vec![day.clone(), format!("{day}の{weekday}曜日"), day]
            }
            Term::Time(time) => {
                let (hour, minute) = (time.hour(), time.minute());
                let exact = if minute == 0 { String::new() } else { format!("{minute}分") };
                let loose = if minute == 30 { "半" } else { &exact };
                let part = match hour {
                    ..12 => "午前",
                    12..18 => "午後",
                    _ => "夜の",
                };
                vec![format!("{hour}時{exact}"), format!("{hour}時{loose}"), format!("{part}{}時{loose}", hour % 12)]
            }
            Term::Party(party) => vec![format!("{party}名様"), format!("{party}名")],
            Term::Quantity(count) => vec![format!("{count}{}", self.unit)],
            Term::Price(price) => {
                let each = if self.domain == Domain::Shop { "単価" } else { "" };
                let in_man = match (price / 10_000, price % 10_000) {
                    (0, rest) => rest.to_string(),
                    (man, 0) => format!("{man}万"),
                    (man, rest) => format!("{man}万{rest}"),
                };
                [grouped(*price), in_man].map(|amount| format!("{each}{amount}{}", self.currency)).into()
            }
            Term::Breakfast(true) => vec!["朝食付き".into(), "ご朝食込み".into()],
            Term::Breakfast(false) => vec!["朝食なし".into(), "素泊まり".into()],
            Term::Smoking(true) => vec!["喫煙のお部屋".into(), "喫煙ルーム".into()],
            Term::Smoking(false) => vec!["禁煙のお部屋".into(), "禁煙ルーム".into()],
            Term::Spelled(characters) => vec![spell(characters, "、", String::from)],
            Term::Serial(serial) => {
                let kana = |c: char| match letter(c) {
                    Some(index) => KANA_LETTERS[index].to_owned(),
                    None => KANA_DIGITS[c.to_digit(10).unwrap_or(0) as usize].to_owned(),
                };
                vec![serial.clone(), spell(serial, "、", String::from), spell(serial, "、", kana)]
            }
        }
    }
}

fn english_date(date: Date) -> Vec<String> {
    let ending = match (date.day() % 10, date.day() / 10) {
        (_, 1) => "th",
        (1, _) => "st",
        (2, _) => "nd",
        (3, _) => "rd",
        _ => "th",
    };
    let (day, month) = (format!("{}{ending}", date.day()), date.strftime("%B"));
    let plain = format!("{month} {day}");
    vec![plain.clone(), format!("the {day} of {month}"), format!("{}, {plain}", date.strftime("%A")), plain]
}

fn english_time(time: Time) -> Vec<String> {
    let hour = (time.hour() as u64 + 11) % 12 + 1;
    let (clock, loose) = match time.minute() {
        0 => (hour.to_string(), format!("{} o'clock", in_words(hour))),
        30 => (format!("{hour}:30"), format!("half past {}", in_words(hour))),
        minute => (format!("{hour}:{minute:02}"), format!("{hour}:{minute:02}")),
    };
    let (half, part) = match time.hour() {
        ..12 => ("AM", "morning"),
        12..17 => ("PM", "afternoon"),
        _ => ("PM", "evening"),
    };
    let bare = if time.minute() == 0 { loose.clone() } else { clock.clone() };
    vec![format!("{clock} {half}"), format!("{clock} {half}"), bare, loose, format!("{clock} in the {part}")]
}

fn code_word(c: char) -> String {
    letter(c).map_or(c.to_string(), |index| format!("{c} as in {}", NATO[index]))
}

/// A capital letter's place in the alphabet.
fn letter(c: char) -> Option<usize> {
    c.is_ascii_uppercase().then(|| c as usize - 'A' as usize)
}

fn spell(serial: &str, gap: &str, name: impl Fn(char) -> String) -> String {
    serial.chars().map(name).collect::<Vec<_>>().join(gap)
}
