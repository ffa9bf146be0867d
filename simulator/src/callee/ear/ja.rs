//! Hearing Japanese.

use super::{Bound, Ear, Figure, each_figure, ends, figure_after, has, last_sentence, starts, ungrouped};
use crate::spoken::{KANA_DIGITS, KANA_LETTERS, KANJI_DIGITS};

pub(super) fn listen<'a>(mut ear: Ear<'a>, said: &str) -> Ear<'a> {
    let text = &in_digits(&ungrouped(said).replace(' ', "").replace("ふたり", "2人").replace("ひとり", "1人"));
    each_figure(text, |figure| read_figure(&mut ear, figure));
    for (words, days) in [("明後日|あさって", 2), ("明日|あした", 1), ("今夜|今晩", 0)] {
        if has(text, words) {
            ear.days_ahead(days);
        }
    }
    let heard = &mut ear.heard;
    if has(text, "朝食|朝ごはん|素泊") {
        heard.terms.breakfast =
            Some(!has(text, "素泊|朝食なし|朝食無し|朝食は不要|朝食はなし|朝食はいりません|朝食は結構"));
    }
    if has(text, "禁煙|喫煙") {
        heard.terms.smoking = Some(!has(text, "禁煙"));
    }
    heard.yes = has(
        text,
        "はい、|はい。|ええ、|うん|大丈夫です。|でお願い|それで|構いません|間違いありません|その通り|そのとおり|承知|了解",
    ) || text.starts_with("はい");
    heard.no |= has(
        text,
        "いいえ|違い、|違います|難し|できません|できかね|合いません|合わな|厳し|無理|超えて|ではなく|分かりかね|わかりかね",
    );
    heard.question = has(text, "ますか|ですか|でしょうか|ませんか|かな");
    heard.checking = has(text, "間違いないで|合っていますか|とおっしゃいましたか");
    // In audio the comma is often lost.
    heard.quoting = has(text, "、でしょうか")
        || (has(text, "のため確認") && has(text, "時でしょう|分でしょう|半でしょう|日でしょう|円でしょう"));
    heard.query = super::query::japanese(said);
    heard.about_amount = has(text, "値段");
    heard.wants_confirmation = has(text, "確定|確実|確認|取れて|完了|成立|決まり|決定|よろしいで|間違いな");
    heard.wants_discount = has(text, "値引|安く|下げ|割引|予算|勉強|以下");
    heard.wants_repeat = has(text, "もう1度|もう1回|聞き取れ|繰り返して");
    heard.goodbye = has(last_sentence(said), "失礼いたします|失礼します|さようなら|またね|じゃあね");
    heard.name = name(said);
    heard.spelled = spelled(said);
    ear
}

/// `text` with numbers such as 二万 and 1万8千 in plain digits.
fn in_digits(text: &str) -> String {
    let mut out = String::new();
    let (mut total, mut group, mut run, mut digits) = (0u64, 0u64, None::<u64>, String::new());
    for c in text.chars().chain(['\n']) {
        let digit = c.to_digit(10).map(u64::from).or(KANJI_DIGITS.iter().position(|k| *k == c).map(|n| n as u64));
        let scale = [('十', 10), ('百', 100), ('千', 1000), ('万', 10_000)].into_iter().find(|(k, _)| *k == c);
        match (digit, scale) {
            (Some(digit), _) => {
                run = Some((run.unwrap_or(0) * 10 + digit).min(u32::MAX.into()));
                digits += &digit.to_string();
            }
            (_, Some((_, 10_000))) => total += (std::mem::take(&mut group) + run.take().unwrap_or(0)) * 10_000,
            (_, Some((_, scale))) => group += run.take().unwrap_or(1) * scale,
            _ => {
                // Plain digits are copied as they are, which keeps the zeros of "19:00".
                out += &if total + group > 0 { (total + group + run.unwrap_or(0)).to_string() } else { digits };
                out.push(c);
                (total, group, run, digits) = (0, 0, None, String::new());
            }
        }
    }
    out
}

fn read_figure<'a>(ear: &mut Ear, figure: Figure<'a>) -> &'a str {
    let Figure { value, before, after, .. } = figure;
    let unwanted = |rest: &str| {
        let rest = rest.trim_start_matches(['日', '名', '様', '人', '円', '台', '個', '箱']);
        starts(rest, "ではなく|じゃなく|は難し|では難し|ですと|だと|は都合|は無理")
    };
    let terms = &mut ear.heard.terms;
    if let Some(day) = figure_after(after, "月") {
        if !unwanted(day.after) {
            ear.date(Some(value), day.value);
        }
        return day.after;
    } else if starts(after, "時|:") && !starts(after, "時間") {
        let minutes = figure_after(after, "時").or(figure_after(after, ":"));
        let (minute, rest) = match (minutes, after.strip_prefix("時半")) {
            (Some(minutes), _) if after.starts_with(':') || minutes.after.starts_with('分') => {
                (minutes.value, minutes.after.trim_start_matches('分'))
            }
            (_, Some(rest)) => (30, rest),
            _ => (0, after.trim_start_matches('時')),
        };
        let ranges = starts(rest, "から|〜|~") && has(rest.split('。').next().unwrap_or(rest), "まで|の間");
        let bound = match () {
            () if unwanted(rest) => Bound::Unwanted,
            () if ranges || starts(rest, "以降|以後|より後") => Bound::Earliest,
            () if starts(rest, "まで|の間|以前|より前") => Bound::Latest,
            () => Bound::Exact,
        };
        let afternoon =
            ends(before, "午後|夜|夜の|夕方").then_some(true).or(ends(before, "午前|朝|朝の").then_some(false));
        ear.time(value, minute, afternoon, bound);
        return rest;
    } else if unwanted(after) {
        ear.heard.no = true;
    } else if starts(after, "円|ドル") || ends(before, "¥") {
        terms.price = Some(terms.price.map_or(value, |other| other.min(value)));
    } else if starts(after, "名|人") {
        terms.party = Some(value);
    } else if starts(after, "台|個|箱|本|点|枚|脚|ケース|セット")
        && !has(&after.chars().take(6).collect::<String>(), "あたり|当たり|につき")
    {
        terms.quantity = terms.quantity.max(Some(value));
    } else if starts(after, "日") {
        ear.date(None, value);
    } else if !starts(after, "泊|度|回|年|部屋|室") {
        ear.heard.number = Some(value);
    }
    after
}

/// The words between 名前は and the end of its sentence.
fn name(said: &str) -> Option<String> {
    let rest = said.split_once("名前は")?.1.split('。').next()?.trim_start_matches('、');
    let name = ["と申します", "でお願い", "です"].into_iter().find_map(|ending| Some(rest.split_once(ending)?.0))?;
    (1..=10).contains(&name.chars().count()).then(|| name.to_owned())
}

fn spelled(said: &str) -> String {
    let names = KANA_LETTERS.into_iter().zip('A'..='Z').chain(KANA_DIGITS.into_iter().zip('0'..='9'));
    let character = |(at, c): (usize, char)| match c.is_ascii_alphanumeric() {
        true => Some((c.to_ascii_uppercase(), at + 1)),
        false => names.clone().find(|(name, _)| said[at..].starts_with(name)).map(|(name, c)| (c, at + name.len())),
    };
    let mut next = 0;
    let unread = said.char_indices().filter(|(_, c)| c.is_ascii() || ('ァ'..='ヶ').contains(c));
    unread
        .filter_map(|(at, c)| {
            let (found, end) = character((at, c)).filter(|_| at >= next)?;
            next = end;
            Some(found)
        })
        .collect()
}
