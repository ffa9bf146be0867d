//! Numbers in figures, kanji and kana, and mixtures such as 1万8800.

use super::words;
use crate::read::cursor::Cursor;
use crate::read::grammar::Found;
use crate::read::{Reading, figures, whole};
use crate::text::Lexicon;

/// How a number was written, which says how far to trust that it is one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Script {
    Figures,
    Kanji,
    Kana,
    /// Kana that is more often something else: に, ご, さん.
    Doubtful,
}

#[derive(Clone, Copy)]
pub(super) struct Number {
    pub amount: f64,
    pub script: Script,
}

impl Number {
    pub fn whole(self) -> Option<u32> {
        whole(self.amount)
    }
}

#[rustfmt::skip]
static DIGITS: Lexicon<u32> = Lexicon::new(&[
    ("〇|零|ゼロ|れい", 0), ("一|壱|いち|いっ", 1), ("二|弐|に", 2), ("三|さん", 3), ("四|よん|よ|し", 4), ("五|ご", 5),
    ("六|ろく|ろっ", 6), ("七|なな|しち", 7), ("八|はち|はっ", 8), ("九|きゅう|きゅー|く", 9),
]);
static POWERS: Lexicon<u32> =
    Lexicon::new(&[("十|じゅう|じゅー|じゅっ|じっ", 10), ("百|(ひゃ|びゃ|ぴゃ)(く|っ)", 100), ("千|せん|ぜん", 1000)]);
static MYRIADS: Lexicon<f64> = Lexicon::new(&[("万|まん", 1e4), ("億", 1e8), ("兆", 1e12)]);

/// The counters before which 4 is し or よ and 9 is く. Anywhere else those kana are something else.
static SHORT_FORMS: Lexicon<()> =
    Lexicon::new(&[("しがつ|し月|よ(じ|時|にん|人|えん|円|ねん)|く(じ|時|がつ|月|にち|日|にん|人)", ())]);

pub(super) fn is_kanji(c: char) -> bool {
    matches!(c, '㐀'..='鿿' | '〇' | '々')
}

pub(super) fn number(cursor: &mut Cursor) -> Option<Number> {
    let start = *cursor;
    let first = cursor.peek()?;
    let mut amount = cursor.attempt(positional).or_else(|| section(cursor))?;
    let (mut total, mut ceiling) = (0.0, f64::INFINITY);
    while let Some(scale) = cursor.attempt(|cursor| cursor.take(&MYRIADS).filter(|&scale| scale < ceiling)) {
        (total, ceiling) = (total + figures::scaled(amount, scale), scale);
        let rest = |cursor: &mut Cursor| {
            // It stands for the zeros of 20,500.
            cursor.eat_any(&["飛んで", "とんで"]);
            same_script(cursor, first).then(|| section(cursor))?
        };
        amount = cursor.attempt(rest).unwrap_or(0.0);
    }
    let tenths = |cursor: &mut Cursor| cursor.eat_any(&["点", "てん"]).then(|| digit(cursor, first))?;
    let amount = cursor.attempt(tenths).map_or(amount, |tenths| figures::with_fraction(amount, tenths, 1));
    let script = match &start.rest()[..cursor.end - start.at] {
        _ if first.is_ascii_digit() => Script::Figures,
        _ if is_kanji(first) => Script::Kanji,
        "に" | "ご" | "く" | "し" | "よ" | "さん" | "せん" | "ぜん" | "れい" | "いっ" | "はっ" | "じっ" => {
            Script::Doubtful
        }
        _ => Script::Kana,
    };
    Some(Number { amount: total + amount, script })
}

/// A number in kana goes on in kana, and no other does: the に of 1万に is a particle.
fn same_script(cursor: &Cursor, first: char) -> bool {
    let kana = |c: char| matches!(c, 'ぁ'..='ゟ');
    cursor.peek().is_some_and(|next| kana(next) == kana(first))
}

fn digit(cursor: &mut Cursor, first: char) -> Option<u32> {
    let short = cursor.rest().starts_with(['し', 'よ', 'く']) && !cursor.ahead(|c| c.eat_any(&["しち", "よん"]));
    (same_script(cursor, first) && (!short || cursor.sees(&SHORT_FORMS))).then(|| cursor.take(&DIGITS))?
}

/// Kanji used as figures: 二〇二七. Two without a zero, as in 二三人, mean "two or three".
fn positional(cursor: &mut Cursor) -> Option<f64> {
    let run = cursor.rest().chars().take(9).take_while(|&c| "〇一二三四五六七八九".contains(c)).count();
    (run > 2 || run == 2 && cursor.rest().chars().nth(1) == Some('〇')).then_some(())?;
    (0..run).try_fold(0.0, |amount, _| Some(amount * 10.0 + f64::from(cursor.take(&DIGITS)?)))
}

/// A number below ten thousand, or any in figures.
fn section(cursor: &mut Cursor) -> Option<f64> {
    let first = cursor.peek()?;
    let (mut total, mut ceiling) = (None, u32::MAX);
    loop {
        let mut ahead = *cursor;
        let figures =
            (first.is_ascii_digit() && (total.is_none() || ahead.touching())).then(|| figures::decimal(&mut ahead));
        let count = figures.flatten().or_else(|| digit(&mut ahead, first).map(f64::from));
        let after_count = ahead;
        let power = same_script(&ahead, first).then(|| ahead.take(&POWERS)).flatten();
        match (count, power) {
            (_, Some(power)) if power < ceiling => {
                total = Some(total.unwrap_or(0.0) + figures::scaled(count.unwrap_or(1.0), power.into()));
                (*cursor, ceiling) = (ahead, power);
            }
            (Some(count), None) if count < f64::from(ceiling) => {
                *cursor = after_count;
                return Some(total.unwrap_or(0.0) + count);
            }
            _ => return total,
        }
    }
}

pub(super) fn is_impossible(found: &Found) -> bool {
    match &found.reading {
        Reading::Uncertain { readings, .. } => readings.is_empty(),
        Reading::Party(people) => *people >= 1000,
        _ => false,
    }
}

/// Whether the cursor stands inside a syllable, as after the じ of じゃ.
pub(super) fn splits_syllable(cursor: &Cursor) -> bool {
    cursor.touching() && cursor.rest().starts_with(['ゃ', 'ゅ', 'ょ', 'ぇ'])
}

/// Whether what comes next could begin a new word.
pub(super) fn ends_word(cursor: &Cursor) -> bool {
    let runs_on = cursor.touching() && cursor.peek().is_some_and(|c| matches!(c, 'ぁ'..='ゟ' | 'ー'));
    !runs_on || cursor.sees(&words::PARTICLES) || cursor.sees(&super::amount::NATIVE) || cursor.ahead(number).is_some()
}
