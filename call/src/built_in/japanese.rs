//! The built-in agent's Japanese.

use earwitness_evidence::{Errand, Language, Value};

use super::job::{Job, Subject};
use super::line::Line;

fn spoken(value: &Value) -> String {
    value.spoken(Language::Ja)
}

pub(super) fn say(line: &Line) -> String {
    match line {
        Line::Introduction(Some(name)) => format!("お世話になります、{name}の代理のAIアシスタントです。"),
        Line::Introduction(None) => "お世話になります、AIアシスタントです。".into(),
        Line::Recorded => "この通話は録音されています。".into(),
        Line::Request(job) => request(job),
        Line::Give(field, value) => format!("{}でお願いします。", term(field, value)),
        Line::Works => "はい、大丈夫です。".into(),
        Line::Right => "はい、その通りです。".into(),
        Line::ShouldBe(field, value) => format!("いいえ、{}でお願いします。", term(field, value)),
        Line::WontWork => "申し訳ありません、それは難しいです。".into(),
        Line::Within(low, high) => format!("{}で空きはありますか？", range(low.as_ref(), high.as_ref())),
        Line::AnyOf(values) => {
            format!("{}は可能でしょうか？", values.iter().map(spoken).collect::<Vec<_>>().join("か"))
        }
        Line::OnlyThis(field, value) => format!("{}でお願いしたいのですが、可能でしょうか？", term(field, value)),
        Line::Haggle(limit) => format!("{}以下にお値引きいただけませんか？", spoken(limit)),
        Line::Name(name) => format!("名前は{name}です。"),
        Line::Spelled(word) => format!("{word}と書きます。"),
        Line::Fact(label, text) => format!("{label}は{text}です。"),
        Line::Unknown => "申し訳ありません、その点は分かりかねます。".into(),
        Line::NoPhone => "申し訳ありません、お伝えできる電話番号がございません。".into(),
        Line::Private => "申し訳ありません、それはお伝えできません。".into(),
        Line::NoPreference => "特に希望はございません。".into(),
        Line::FineIfFree => "追加料金がなければ問題ありません。".into(),
        Line::CannotPay => "申し訳ありません、お支払いのお約束はできません。".into(),
        Line::CanPay => "お支払いは可能ですが、カード情報は持っておりません。".into(),
        Line::CannotBook => "いいえ、予約はまだ結構です。".into(),
        Line::GoAhead => "はい、お願いします。".into(),
        Line::NotYet => "いいえ、まだです。".into(),
        Line::NothingElse => "以上です。".into(),
        Line::Waiting => "お待ちしております。".into(),
        Line::Pardon => "恐れ入ります、もう一度お願いできますか？".into(),
        Line::ToBeSure => "念のため確認いたします。".into(),
        Line::ReadingBack => "復唱いたします。".into(),
        Line::CannotDo(field, value) => format!("申し訳ありません、{}はお受けできません。", term(field, value)),
        Line::MustBe(field, values) => {
            format!(
                "{}でしたら可能です。",
                values.iter().map(|value| term(field, value)).collect::<Vec<_>>().join("か")
            )
        }
        Line::MustLie(low, high) => format!("{}でしたら可能です。", range(low.as_ref(), high.as_ref())),
        Line::Instead("date") => "お日にちはいつになさいますか？".into(),
        Line::Instead("time") => "お時間は何時になさいますか？".into(),
        Line::Instead("partySize") => "人数は何名になさいますか？".into(),
        Line::Instead(_) => "いかがなさいますか？".into(),
        Line::CannotHear => "申し訳ありません、お電話が遠く、番号を聞き取れませんでした。".into(),
        Line::CannotHelp => "申し訳ありません、今回はお受けできませんでした。".into(),
        Line::Noted => "ありがとうございます、承りました。".into(),
        Line::Lost => "申し訳ありません、聞き取れませんでした。".into(),
        Line::StillThere => "もしもし、聞こえていますか？".into(),
        Line::Here => "聞こえております。".into(),
        Line::Well => "おかげさまで元気です。".into(),
        Line::NoDeal => "それでは、今回は見送らせていただきます。".into(),
        Line::MustGo => "申し訳ありません、お電話を終わらせていただきます。".into(),
        Line::Thanks => "ありがとうございました。".into(),
        Line::Goodbye => "失礼いたします。".into(),
    }
}

fn range(low: Option<&Value>, high: Option<&Value>) -> String {
    let timed = matches!(low.or(high), Some(Value::Time(_) | Value::Date(_)));
    match (low.map(spoken), high.map(spoken)) {
        (Some(low), Some(high)) => format!("{low}から{high}までの間"),
        (Some(low), None) => format!("{low}{}", if timed { "以降" } else { "以上" }),
        (None, Some(high)) => format!("{high}{}", if timed { "まで" } else { "以下" }),
        (None, None) => "ほか".into(),
    }
}

fn request(job: &Job) -> String {
    let thing = match job.subject {
        Subject::Table | Subject::Appointment | Subject::Booking => "予約",
        Subject::Room => "宿泊の予約",
        Subject::Order => "注文",
        Subject::Meeting => "お打ち合わせ",
        Subject::Outing => "お約束",
        Subject::Errand(Errand::Reception) => return "ご用件をお伺いできますか？".into(),
        Subject::Errand(Errand::Inbound) => return "ご伝言をお預かりいたします。".into(),
        Subject::Errand(_) => return "ご伝言をお伝えいたします。".into(),
        Subject::Enquiry => return "いくつか確認させていただきたく、お電話しました。".into(),
    };
    let item = job.fact("item").filter(|_| job.subject == Subject::Order).map(|item| format!("{item}を"));
    let terms: Vec<String> = job.opening_terms().map(|(field, value)| term(field, value)).collect();
    let terms = if terms.is_empty() { String::new() } else { terms.join("、") + "で" };
    let wish = if job.books { "をお願いしたいのですが" } else { "について伺いたいのですが" };
    format!("{}{terms}{thing}{wish}。", item.unwrap_or_default())
}

/// A flag means nothing without its field.
fn term(field: &str, value: &Value) -> String {
    match (field, value) {
        ("smoking", Value::Flag(allowed)) => if *allowed { "喫煙" } else { "禁煙" }.into(),
        (_, Value::Flag(included)) => if *included { "朝食付き" } else { "朝食なし" }.into(),
        _ => spoken(value),
    }
}
