//! Questions about a number in Japanese.

use super::speak::spoken;
use crate::lang::check::{groups, name_of};
use crate::lang::{Query, Step, name_words};
use crate::value::Kind;

/// The readings that are used on the telephone: never シ or シチ, which sound like イチ.
const NAMES: &str = "ゼロ イチ ニー サン ヨン ゴー ロク ナナ ハチ キュウ アメリカ ブラジル チャイナ デンマーク \
    イングランド フランス ゴルフ ホンコン インド ジャパン キング ロンドン メキシコ ニューヨーク オオサカ パリ クイーン \
    ローマ スペイン トウキョウ ユニオン ビクトリー ワシントン エックス線 ヨコハマ ゼブラ";

pub(super) fn question(Query { field, kind, step, lettered }: Query) -> String {
    let (noun, unit) = (noun(field), if lettered { "文字" } else { "桁" });
    match step {
        Step::GoOn => format!("{noun}の続きをお願いできますか？"),
        Step::Which { at, of, options: [first, second] } => {
            let place = if at + 1 < *of { format!("{}{unit}目", at + 1) } else { "最後".into() };
            format!("{place}は、{}と、{}のどちらでしょうか？", character(*first), character(*second))
        }
        Step::Head(length) => format!("最初の{length}{unit}をお願いできますか？"),
        Step::Tail(length) => format!("最後の{length}{unit}をお願いできますか？"),
        Step::ReadBack { value, plainly } => {
            let words = if kind.is_code() { spelled(&value.to_string(), *plainly) } else { spoken(value) };
            let lead = if *plainly { "はい、か、いいえ、でお答えください。" } else { "" };
            format!("{lead}{noun}は、{words}、でしょうか？")
        }
        Step::Slowly if matches!(kind, Kind::Date | Kind::Time) => format!("{noun}をゆっくりお願いできますか？"),
        Step::Slowly => format!("{noun}を1{unit}ずつお願いできますか？"),
        Step::Keypad => format!("{noun}をダイヤルボタンで入力し、シャープを押していただけますか？"),
    }
}

pub(super) fn noun(field: &str) -> String {
    match field {
        "date" => "お日にち",
        "time" => "お時間",
        "partySize" => "人数",
        "price" => "お値段",
        "quantity" => "数量",
        "phone" => "電話番号",
        "serial" => "シリアル番号",
        "reference" => "予約番号",
        "who" | "name" => "お名前",
        "message" => "ご用件",
        _ => return name_words(field),
    }
    .into()
}

/// A code in kana, so that no voice can read it as an amount.
pub(super) fn spelled(code: &str, singly: bool) -> String {
    let said = |group: &str| group.chars().map(character).collect::<Vec<_>>().join("・");
    groups(code, singly).into_iter().map(said).collect::<Vec<_>>().join("、")
}

fn character(c: char) -> String {
    match name_of(c, NAMES) {
        Some(word) if c.is_ascii_alphabetic() => format!("{word}の{c}"),
        word => word.unwrap_or("プラス").into(),
    }
}
