//! Values and questions in Japanese, worded so that the engine reads them back as they were meant.

use super::check;
use crate::lang::{Prompt, spelled};
use crate::value::{Currency, Kind, Value};

/// `value` in words that a voice can say.
pub(crate) fn spoken(value: &Value) -> String {
    match value {
        Value::Date(date) => format!("{}月{}日", date.month(), date.day()),
        Value::Time(time) => {
            let half = if time.hour() < 12 { "午前" } else { "" };
            match time.minute() {
                0 => format!("{half}{}時", time.hour()),
                30 => format!("{half}{}時半", time.hour()),
                minute => format!("{half}{}時{minute}分", time.hour()),
            }
        }
        Value::Count(count) => format!("{count}名"),
        Value::Price { amount, currency } => format!("{amount}{}", currency.map_or("", currency_name)),
        Value::Quantity { amount, unit } => format!("{amount}{unit}"),
        Value::Text(text) => spelled(text, "、"),
        Value::Flag(flag) => if *flag { "あり" } else { "なし" }.into(),
    }
}

fn currency_name(currency: Currency) -> &'static str {
    match currency {
        Currency::Usd => "ドル",
        Currency::Jpy => "円",
        Currency::Eur => "ユーロ",
        Currency::Gbp => "ポンド",
        Currency::Cad => "カナダドル",
        Currency::Aud => "オーストラリアドル",
        Currency::Cny => "元",
        Currency::Krw => "ウォン",
        Currency::Inr => "ルピー",
        Currency::Chf => "スイスフラン",
    }
}

/// The words of `prompt`.
pub(crate) fn question(prompt: Prompt) -> String {
    match prompt {
        Prompt::Value { choices: choices @ [_, _, ..], .. } => format!("{}のどちらでしょうか。", choices.join("か")),
        Prompt::Value { field, .. } => match field {
            "date" => "お日にちはいつになりますでしょうか。".into(),
            "time" => "お時間は何時になりますでしょうか。".into(),
            "partySize" => "人数は何名になりますでしょうか。".into(),
            "price" => "お値段はおいくらでしょうか。".into(),
            "quantity" => "数量はおいくつになりますでしょうか。".into(),
            "phone" => "お電話番号を教えていただけますか。".into(),
            "serial" => "シリアル番号を教えていただけますか。".into(),
            "reference" => "予約番号を教えていただけますか。".into(),
            "breakfast" => "朝食付きでしょうか。".into(),
            "smoking" => "禁煙のお部屋でしょうか。".into(),
            _ => format!("{}を教えていただけますか。", check::noun(field)),
        },
        Prompt::Alternative(Kind::Date) => "何日でしたら空いていますでしょうか。".into(),
        Prompt::Alternative(Kind::Time) => "何時でしたら空いていますでしょうか。".into(),
        Prompt::Alternative(Kind::Price) => "おいくらでしたら可能でしょうか。".into(),
        Prompt::Alternative(_) => "どのような内容でしたら可能でしょうか。".into(),
        Prompt::Proposal(value) => format!("{}でお願いできますでしょうか。", spoken(value)),
        Prompt::ReadBack(kind, value) => format!("{}でお間違いないでしょうか。", statement(kind, value)),
        Prompt::Booked => "この内容で予約を確定してもよろしいでしょうか。".into(),
        Prompt::Agreed => "この内容で確定してもよろしいでしょうか。".into(),
        Prompt::Check(query) => check::question(query),
        Prompt::Item { field, kind, value } => match kind {
            Kind::Name => format!("{}は{value}様。", check::noun(field)),
            Kind::Text => format!("{}は、{}。", check::noun(field), value.to_string().trim_end_matches('。')),
            _ if kind.is_code() => format!("{}は{}。", check::noun(field), check::spelled(&value.to_string(), false)),
            Kind::Breakfast | Kind::Smoking => format!("{}。", statement(kind, value)),
            _ => format!("{}は{}。", check::noun(field), spoken(value)),
        },
        Prompt::AllRight => "以上でお間違いないでしょうか？".into(),
        Prompt::WhichPart => "どちらを訂正いたしましょうか？".into(),
        Prompt::Received => "ご伝言は以上ですが、伝わりましたでしょうか？".into(),
    }
}

fn statement(kind: Kind, value: &Value) -> String {
    match (kind, value) {
        (Kind::Breakfast, Value::Flag(true)) => "朝食付き".into(),
        (Kind::Breakfast, _) => "朝食なし".into(),
        (Kind::Smoking, Value::Flag(true)) => "喫煙".into(),
        (Kind::Smoking, _) => "禁煙".into(),
        (Kind::Phone, _) => format!("電話番号は{}", spoken(value)),
        (Kind::Serial, _) => format!("シリアル番号は{}", spoken(value)),
        (Kind::Reference, _) => format!("予約番号は{}", spoken(value)),
        _ => spoken(value),
    }
}
