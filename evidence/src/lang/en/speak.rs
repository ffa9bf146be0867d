//! Values and questions in English, worded so that the engine reads them back as they were meant.

use super::check;
use crate::lang::{Prompt, name_words, spelled};
use crate::value::{Currency, Kind, Value};

/// `value` in words that a voice can say.
pub(crate) fn spoken(value: &Value) -> String {
    match value {
        Value::Date(date) => {
            let suffix = match date.day() {
                1 | 21 | 31 => "st",
                2 | 22 => "nd",
                3 | 23 => "rd",
                _ => "th",
            };
            format!("{}{suffix}", date.strftime("%B %-d"))
        }
        Value::Time(time) if time.minute() == 0 => time.strftime("%-I %p").to_string(),
        Value::Time(time) => time.strftime("%-I:%M %p").to_string(),
        Value::Count(1) => "1 person".into(),
        Value::Count(count) => format!("{count} people"),
        Value::Price { amount, currency } => {
            let amount = if amount.fract() == 0.0 { amount.to_string() } else { format!("{amount:.2}") };
            match currency {
                None => amount,
                Some(Currency::Usd) => format!("${amount}"),
                Some(currency) => format!("{amount} {}", currency_name(*currency)),
            }
        }
        Value::Quantity { amount, unit } => format!("{amount} {unit}").trim_end().to_owned(),
        Value::Text(text) => spelled(text, " ").replacen("+ ", "plus ", 1),
        Value::Flag(flag) => if *flag { "yes" } else { "no" }.into(),
    }
}

fn currency_name(currency: Currency) -> &'static str {
    match currency {
        Currency::Usd => "dollars",
        Currency::Jpy => "yen",
        Currency::Eur => "euros",
        Currency::Gbp => "pounds",
        Currency::Cad => "Canadian dollars",
        Currency::Aud => "Australian dollars",
        Currency::Cny => "yuan",
        Currency::Krw => "won",
        Currency::Inr => "rupees",
        Currency::Chf => "Swiss francs",
    }
}

/// The words of `prompt`.
pub(crate) fn question(prompt: Prompt) -> String {
    match prompt {
        Prompt::Value { choices: [first @ .., last], .. } if !first.is_empty() => {
            format!("Would that be {} or {last}?", first.join(", "))
        }
        Prompt::Value { field, kind, .. } => match (field, kind) {
            (_, Kind::Name) if matches!(field, "who" | "name") => "May I have your name, please?".into(),
            ("date", _) => "What day would that be?".into(),
            ("time", _) => "What time would that be?".into(),
            ("partySize", _) => "How many people would that be for?".into(),
            ("breakfast", _) => "Is breakfast included?".into(),
            ("smoking", _) => "Is that a non-smoking room?".into(),
            ("phone" | "serial" | "reference", _) => format!("What is the {field} number?"),
            _ => format!("What is the {}?", name_words(field)),
        },
        Prompt::Alternative(Kind::Date) => "What other day do you have?".into(),
        Prompt::Alternative(Kind::Time) => "What other time do you have?".into(),
        Prompt::Alternative(Kind::Price) => "What price could you do?".into(),
        Prompt::Alternative(_) => "What could you do instead?".into(),
        Prompt::ReadBack(kind, value) => format!("{}, is that right?", statement(kind, value)),
        Prompt::Proposal(value) => format!("Would {} be okay?", spoken(value)),
        Prompt::Booked => "Can you confirm that the booking is made?".into(),
        Prompt::Agreed => "Can you confirm that this is agreed?".into(),
        Prompt::Check(query) => check::question(query),
        Prompt::Item { field: "who", value, .. } => format!("The name is {value}."),
        Prompt::Item { field, kind, value } => match kind {
            Kind::Name => format!("The {} is {value}.", name_words(field)),
            Kind::Text => format!("The {} is: {}.", name_words(field), value.to_string().trim_end_matches('.')),
            _ if kind.is_code() => {
                format!("The {} is {}.", check::noun(field), check::spelled(&value.to_string(), false))
            }
            _ if Kind::BUILT_IN.contains(&(field, kind)) => format!("{}.", statement(kind, value)),
            _ => format!("For the {}, it's {}.", name_words(field), spoken(value)),
        },
        Prompt::AllRight => "Have I got all of that?".into(),
        Prompt::WhichPart => "Which part should I change?".into(),
        Prompt::Received => "Did you get that message?".into(),
    }
}

fn statement(kind: Kind, value: &Value) -> String {
    match (kind, value) {
        (Kind::Breakfast, Value::Flag(true)) => "That's with breakfast".into(),
        (Kind::Breakfast, _) => "That's without breakfast".into(),
        (Kind::Smoking, Value::Flag(true)) => "That's a smoking room".into(),
        (Kind::Smoking, _) => "That's a non-smoking room".into(),
        (Kind::Phone, _) => format!("The phone number is {}", spoken(value)),
        (Kind::Serial, _) => format!("The serial number is {}", spoken(value)),
        (Kind::Reference, _) => format!("The reference number is {}", spoken(value)),
        (Kind::Price, _) => format!("The price is {}", spoken(value)),
        _ => format!("That's {}", spoken(value)),
    }
}
