//! A stand-in for a recogniser: the callee's words, with the seeded errors that a real one makes.
//!
//! Errors of form keep the meaning and come with high confidence. Errors that may change the
//! meaning come with low confidence, except for slips: wrong digits that it is sure of.

use earwitness_call::{Ear, Transcript};
use earwitness_evidence::Language;

use crate::dice::Dice;
use crate::spoken::{KANJI_DIGITS, ORDINALS, in_words};

/// The share of sentences whose meaning may be damaged, on a call with errors.
const DAMAGED: f64 = 0.06;

const SOUND_ALIKE: [(&str, &str); 16] = [
    ("can't", "can"),
    ("can ", "can't "),
    ("not ", "now "),
    ("isn't", "is"),
    ("booked", "looked"),
    ("confirmed", "concerned"),
    ("seven", "eleven"),
    ("two", "ten"),
    ("three", "thirty"),
    ("ません", "ました"),
    ("ました", "ません"),
    ("満席", "まあ席"),
    ("仮", "かり"),
    ("予約", "ようやく"),
    ("禁煙", "近年"),
    ("半", "は"),
];

/// Longer spellings come first.
const KANA: [(&str, &str); 24] = [
    ("申し訳", "もうしわけ"),
    ("大丈夫", "だいじょうぶ"),
    ("取り消", "とりけ"),
    ("予約", "よやく"),
    ("確定", "かくてい"),
    ("確認", "かくにん"),
    ("承り", "うけたまわり"),
    ("満席", "まんせき"),
    ("注文", "ちゅうもん"),
    ("名前", "なまえ"),
    ("案内", "あんない"),
    ("用意", "ようい"),
    ("失礼", "しつれい"),
    ("無理", "むり"),
    ("絶対", "ぜったい"),
    ("多分", "たぶん"),
    ("少々", "しょうしょう"),
    ("名様", "めいさま"),
    ("時半", "じはん"),
    ("お取り", "おとり"),
    ("お待ち", "おまち"),
    ("お願い", "おねがい"),
    ("難し", "むずかし"),
    ("仮", "かり"),
];

/// The habits of one recogniser, which hold for a whole call.
#[derive(Default)]
struct Habits {
    lower_case: bool,
    no_punctuation: bool,
    fillers: bool,
    numbers_in_words: bool,
    kana: bool,
}

pub(super) struct Recogniser {
    english: bool,
    dice: Dice,
    /// `None` for one that makes no errors.
    habits: Option<Habits>,
    ear: Ear,
    /// The share of sentences with digits in them that get a slip.
    slips: f64,
}

impl Recogniser {
    /// If it `may_err`, it does so for half of all seeds.
    pub fn new(language: Language, seed: u64, ear: Ear, may_err: bool, slips: f64) -> Self {
        let mut dice = Dice::new(seed, if ear == Ear::First { "recogniser" } else { "second recogniser" });
        let habits = (may_err && dice.chance(0.5)).then(|| Habits {
            lower_case: dice.chance(0.6),
            no_punctuation: dice.chance(0.6),
            fillers: dice.chance(0.5),
            numbers_in_words: dice.chance(0.4),
            kana: dice.chance(0.4),
        });
        Self { english: language == Language::En, dice, habits, ear, slips }
    }

    pub fn transcribe(&mut self, sentence: &str) -> Transcript {
        let mut text = sentence.to_owned();
        if self.slips > 0.0 && self.dice.chance(self.slips) {
            text = self.slip(&text).unwrap_or(text);
        }
        let Some(Habits { lower_case, no_punctuation, fillers, numbers_in_words, kana }) = self.habits else {
            return Transcript { text, confidence: None };
        };
        let damaged = self.dice.chance(DAMAGED);
        if damaged {
            text = self.damage(&text);
        }
        if fillers && self.dice.chance(0.4) {
            text = self.hesitate(&text);
        }
        if numbers_in_words {
            text = if self.english { english_numbers(&text) } else { kanji_numbers(&text) };
        }
        if kana {
            text = KANA.iter().fold(text, |text, (kanji, kana)| text.replace(kanji, kana));
        }
        if no_punctuation {
            text.retain(|c| !",.?!、。？！".contains(c));
        }
        if lower_case {
            text = text.to_lowercase();
        }
        let percent = self.dice.between(if damaged { 15..=45 } else { 75..=98 });
        Transcript { text, confidence: Some(percent as f64 / 100.0) }
    }

    /// Several sentences recognised in one go. The worst decides the confidence.
    pub fn join<'a>(&self, parts: impl Iterator<Item = &'a Transcript> + Clone) -> Transcript {
        let text = parts.clone().map(|part| part.text.as_str()).collect::<Vec<_>>();
        let confidence = parts.filter_map(|part| part.confidence).reduce(f64::min);
        Transcript { text: text.join(if self.english { " " } else { "" }), confidence }
    }

    /// Changes one digit. The two recognisers never change it to the same one: nothing in text could catch that.
    fn slip(&mut self, text: &str) -> Option<String> {
        let digits: Vec<usize> = text.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at).collect();
        let at = *(!digits.is_empty()).then(|| self.dice.pick(&digits))?;
        let by = 2 * self.dice.between(1..=4) - u64::from(self.ear == Ear::First);
        let other = (u64::from(text.as_bytes()[at] - b'0') + by) % 10;
        Some(format!("{}{other}{}", &text[..at], &text[at + 1..]))
    }

    /// Confuses a digit or a word, or drops a word.
    fn damage(&mut self, text: &str) -> String {
        let alike: Vec<_> = SOUND_ALIKE.iter().filter(|(word, _)| text.contains(word)).collect();
        if let Some(slipped) = self.slip(text).filter(|_| self.dice.chance(0.6)) {
            slipped
        } else if !alike.is_empty() && self.dice.chance(0.6) {
            let (word, other) = self.dice.pick(&alike);
            text.replacen(word, other, 1)
        } else {
            let mut words: Vec<&str> = text.split_inclusive([' ', '、', 'で', 'は', 'を', 'が']).collect();
            words.remove(self.dice.between(0..=words.len() as u64 - 1) as usize);
            words.concat()
        }
    }

    /// Puts a filler at the start, or after a comma.
    fn hesitate(&mut self, text: &str) -> String {
        let (comma, fillers) = match self.english {
            true => (", ", ["um, ", "uh, ", "er, ", "you know, "]),
            false => ("、", ["えーと、", "あの、", "えー、", "まあ、"]),
        };
        let places: Vec<usize> = text.match_indices(comma).map(|(at, _)| at + comma.len()).chain([0]).collect();
        let (before, after) = text.split_at(*self.dice.pick(&places));
        [before, *self.dice.pick(&fillers), after].concat()
    }
}

/// Rewrites each number that is no part of a code. `write` gets its digits and the text after it,
/// and returns the words and the text that is left.
fn rewrite_numbers(text: &str, write: impl for<'t> Fn(&str, &'t str) -> (String, &'t str)) -> String {
    let (mut out, mut rest) = (String::new(), text);
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        out += &rest[..start];
        let run = rest[start..].split(|c: char| !c.is_ascii_digit() && c != ',').next().unwrap_or_default();
        let (digits, after) = rest[start..].split_at(run.trim_end_matches(',').len());
        let in_code =
            out.ends_with(|c: char| c.is_ascii_uppercase()) || after.starts_with(|c: char| c.is_ascii_uppercase());
        let (words, left) = if in_code { (digits.to_owned(), after) } else { write(&digits.replace(',', ""), after) };
        out += &words;
        rest = left;
    }
    out + rest
}

fn english_numbers(text: &str) -> String {
    let spoken = rewrite_numbers(text, |digits, after| {
        let Ok(number) = digits.parse::<u64>() else { return (digits.to_owned(), after) };
        let ordinal = ["st", "nd", "rd", "th"].into_iter().find_map(|ending| after.strip_prefix(ending));
        match (ordinal, after.strip_prefix(':')) {
            (Some(rest), _) if number <= 20 => (ORDINALS[number as usize].to_owned(), rest),
            (Some(rest), _) if number % 10 > 0 => {
                (format!("{} {}", in_words(number / 10 * 10), ORDINALS[number as usize % 10]), rest)
            }
            (Some(_), _) => (digits.to_owned(), after),
            (_, Some(rest)) => (in_words(number) + " ", rest),
            _ => (in_words(number), after),
        }
    });
    // The sign comes before the amount, and the word after it.
    let mut pieces = spoken.split('$');
    let head = pieces.next().unwrap_or_default().to_owned();
    pieces.zip(text.split('$').skip(1)).fold(head, |out, (piece, written)| {
        let digits: String =
            written.chars().take_while(|c| c.is_ascii_digit() || *c == ',').filter(|c| *c != ',').collect();
        let amount = digits.parse().map(in_words).unwrap_or_default();
        out + &piece.replacen(&amount, &format!("{amount} dollars"), 1)
    })
}

fn kanji_numbers(text: &str) -> String {
    rewrite_numbers(text, |digits, after| (digits.parse().map_or(digits.to_owned(), in_kanji), after))
}

fn in_kanji(number: u64) -> String {
    let scales = [(10_000, '万'), (1000, '千'), (100, '百'), (10, '十')];
    let Some((scale, sign)) = scales.into_iter().find(|(scale, _)| number >= *scale) else {
        return KANJI_DIGITS[number as usize].into();
    };
    let head = if number / scale > 1 || sign == '万' { in_kanji(number / scale) } else { String::new() };
    let tail = if number.is_multiple_of(scale) { String::new() } else { in_kanji(number % scale) };
    format!("{head}{sign}{tail}")
}
