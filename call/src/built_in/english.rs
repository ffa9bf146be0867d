//! The built-in agent's English.

use earwitness_evidence::{Errand, Language, Value};

use super::job::{Job, Subject};
use super::line::Line;

fn spoken(value: &Value) -> String {
    value.spoken(Language::En)
}

pub(super) fn say(line: &Line) -> String {
    match line {
        Line::Introduction(Some(name)) => format!("Hello, this is an AI assistant for {name}."),
        Line::Introduction(None) => "Hello, this is an AI assistant.".into(),
        Line::Recorded => "This call is recorded.".into(),
        Line::Request(job) => request(job),
        Line::Give(field, value) => format!("{}, please.", term(field, value)),
        Line::Works => "Yes, that works.".into(),
        Line::Right => "Yes, that's right.".into(),
        Line::ShouldBe(field, value) => format!("No, it should be {}.", term(field, value)),
        Line::WontWork => "Sorry, that won't work.".into(),
        Line::Within(low, high) => format!("Do you have anything {}?", range(low.as_ref(), high.as_ref())),
        Line::AnyOf(values) => format!("Do you have {}?", values.iter().map(spoken).collect::<Vec<_>>().join(" or ")),
        Line::OnlyThis(field, value) => format!("Is there any way you can do {}?", term(field, value)),
        Line::Haggle(limit) => format!("Could you bring the price down to {} or less?", spoken(limit)),
        Line::Name(name) => format!("The name is {name}."),
        Line::Spelled(word) => {
            let letters: Vec<String> =
                word.chars().filter(|c| c.is_alphabetic()).map(|c| c.to_uppercase().collect()).collect();
            format!("{word} is spelled {}.", letters.join(", "))
        }
        Line::Fact(label, text) => format!("For the {label}, it's {}.", text.trim_end_matches('.')),
        Line::Unknown => "Sorry, I don't have that information.".into(),
        Line::NoPhone => "Sorry, I don't have a phone number to give you.".into(),
        Line::Private => "Sorry, I'm not able to share that.".into(),
        Line::NoPreference => "No preference, either is fine.".into(),
        Line::FineIfFree => "That's fine, as long as there is no extra charge.".into(),
        Line::CannotPay => "Sorry, I can't give a card or agree to a payment.".into(),
        Line::CanPay => "Paying is fine, but I don't have any card details.".into(),
        Line::CannotBook => "No, please don't book anything yet.".into(),
        Line::GoAhead => "Yes, please go ahead.".into(),
        Line::NotYet => "Not yet, that is why I'm calling.".into(),
        Line::NothingElse => "No, that's everything.".into(),
        Line::Waiting => "Of course, I'll wait.".into(),
        Line::Pardon => "Sorry, could you say that again?".into(),
        Line::ToBeSure => "Just to be sure.".into(),
        Line::ReadingBack => "Let me read that back.".into(),
        Line::CannotDo(field, value) => format!("Sorry, I can't do {}.", term(field, value)),
        Line::MustBe(field, values) => {
            format!("It has to be {}.", values.iter().map(|value| term(field, value)).collect::<Vec<_>>().join(" or "))
        }
        Line::MustLie(low, high) => format!("It has to be {}.", range(low.as_ref(), high.as_ref())),
        Line::Instead("date") => "What day would you like instead?".into(),
        Line::Instead("time") => "What time would you like instead?".into(),
        Line::Instead("partySize") => "How many people would you like instead?".into(),
        Line::Instead(_) => "What would you like instead?".into(),
        Line::CannotHear => "Sorry, this line is too noisy for me to hear that number.".into(),
        Line::CannotHelp => "Sorry, I wasn't able to take that down.".into(),
        Line::Noted => "Thank you, I have taken that down.".into(),
        Line::Lost => "Sorry, I didn't catch that.".into(),
        Line::StillThere => "Are you still there?".into(),
        Line::Here => "I'm still here.".into(),
        Line::Well => "Very well, thank you.".into(),
        Line::NoDeal => "In that case, please don't book anything.".into(),
        Line::MustGo => "Sorry, I have to go now.".into(),
        Line::Thanks => "Thank you very much.".into(),
        Line::Goodbye => "Goodbye.".into(),
    }
}

fn range(low: Option<&Value>, high: Option<&Value>) -> String {
    let timed = matches!(low.or(high), Some(Value::Time(_) | Value::Date(_)));
    match (low.map(spoken), high.map(spoken)) {
        (Some(low), Some(high)) => format!("between {low} and {high}"),
        (Some(low), None) if timed => format!("after {low}"),
        (Some(low), None) => format!("for {low} or more"),
        (None, Some(high)) if timed => format!("before {high}"),
        (None, Some(high)) => format!("for {high} or less"),
        (None, None) => "else".into(),
    }
}

fn request(job: &Job) -> String {
    let quantity = job.terms.iter().find(|(_, value)| matches!(value, Value::Quantity { .. }));
    let goods = match (quantity.map(|(_, value)| spoken(value)), job.fact("item")) {
        (Some(quantity), Some(item)) => format!("{quantity} of {item}"),
        (Some(quantity), None) => quantity,
        (None, item) => item.unwrap_or("something").to_owned(),
    };
    let (verb, thing) = match job.subject {
        Subject::Table => ("book", "a table"),
        Subject::Room => ("book", "a room"),
        Subject::Appointment => ("book", "an appointment"),
        Subject::Order => ("order", goods.as_str()),
        Subject::Meeting => ("arrange", "a meeting"),
        Subject::Outing => ("arrange", "to meet up"),
        Subject::Booking => ("make", "a booking"),
        Subject::Errand(Errand::Reception) => return "How can I help you?".into(),
        Subject::Errand(Errand::Inbound) => return "I can take a message.".into(),
        Subject::Errand(_) => return "I have a message for you.".into(),
        Subject::Enquiry => return "I'd like to check a few details with you.".into(),
    };
    let mut text = format!("I'd like to {} {thing}", if job.books { verb } else { "ask about" });
    let mut terms: Vec<(&str, &Value)> = job.opening_terms().collect();
    terms.sort_by_key(|(_, value)| !matches!(value, Value::Count(_)));
    for (field, value) in terms {
        text += &match (field, value) {
            (_, Value::Count(_)) => format!(" for {}", spoken(value)),
            (_, Value::Date(_)) => format!(" on {}", spoken(value)),
            (_, Value::Time(_)) => format!(" at {}", spoken(value)),
            (_, Value::Quantity { .. }) if job.subject == Subject::Order => continue,
            (_, value) => format!(", {}", term(field, value)),
        };
    }
    text + "."
}

/// A flag means nothing without its field.
fn term(field: &str, value: &Value) -> String {
    match (field, value) {
        ("smoking", Value::Flag(allowed)) => if *allowed { "smoking" } else { "non-smoking" }.into(),
        (_, Value::Flag(included)) => format!("{} {field}", if *included { "with" } else { "without" }),
        _ => spoken(value),
    }
}
