//! The contract as the agent uses it: what to ask for, what it may accept, and what it may tell.

use earwitness_evidence::{Action, Contract, Errand, Kind, Value};
use jiff::ToSpan;
use jiff::civil::Date;
use serde_json::Value as Json;

use super::fact::{self, Fact};
use super::line::Line;
use crate::topic::Topic;

/// What the call is about, going by the words of its goal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    Table,
    Room,
    Appointment,
    Order,
    Meeting,
    Outing,
    Booking,
    /// Nothing is booked: the callee is asked for values.
    Enquiry,
    /// One of the special goals.
    Errand(Errand),
}

const SUBJECTS: [(&[&str], Subject); 6] = [
    (&["restaurant", "cafe", "table", "dinner", "lunch"], Subject::Table),
    (&["hotel", "room", "stay"], Subject::Room),
    (&["friend", "hangout", "invite"], Subject::Outing),
    (&["meeting", "sales", "demo", "interview"], Subject::Meeting),
    (&["appointment", "clinic", "dentist", "doctor", "salon", "garage"], Subject::Appointment),
    (&["order", "shop", "buy", "purchase", "supplier"], Subject::Order),
];

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Job {
    pub subject: Subject,
    /// False when the agent may only ask what is possible.
    pub books: bool,
    /// The values to ask for, by field.
    pub terms: Vec<(String, Value)>,
    pub facts: Vec<Fact>,
    pub today: Date,
    /// Another agent has been talking, in words of its own.
    pub stands_in: bool,
}

pub(super) fn goal_has(contract: &Contract, words: &[&str]) -> bool {
    contract.goal.to_lowercase().split(|c: char| !c.is_alphanumeric()).any(|word| words.contains(&word))
}

impl Job {
    pub fn new(contract: &Contract, today: Date) -> Self {
        let errand = contract.errand();
        let confirms = contract.required().any(|field| contract.kind(field) == Some(Kind::Confirmed));
        let books = confirms && errand != Errand::Message;
        let named = SUBJECTS.iter().find(|(words, _)| goal_has(contract, words)).map(|(_, subject)| *subject);
        let named = if errand == Errand::Request { named } else { Some(Subject::Errand(errand)) };
        let subject = named.unwrap_or(if books { Subject::Booking } else { Subject::Enquiry });
        // The callee supplies these. A phone number in `input` is the user's own, and a fact.
        let ours =
            |kind: Kind| !(kind == Kind::Confirmed || kind.is_code() || kind.is_dictated() || errand.takes_down());
        let terms: Vec<(String, Value)> = (contract.known_fields().filter(|(_, kind)| ours(*kind)))
            .filter_map(|(field, kind)| {
                let value = contract.wanted_on(field, today).filter(|value| contract.allows(field, value));
                Some((field.to_owned(), value.or_else(|| first_choice(contract, field, kind))?))
            })
            .collect();
        let is_term = |key: &str| terms.iter().any(|(field, _)| field == key);
        let is_script =
            |key: &str| matches!(key, "voicemail" | "department") || (key == "message" && errand == Errand::Message);
        let facts = fact::facts(contract, contract.input.iter().filter(|(key, _)| !is_term(key) && !is_script(key)));
        Self { subject, books: books || contract.permits(Action::Reserve), terms, facts, today, stands_in: false }
    }

    /// A required term of a booking whose entry in `input` gives nothing to ask for.
    pub fn unreadable<'a>(&self, contract: &'a Contract) -> Option<&'a str> {
        // "Friday" reads on any day but a Friday, and a contract that loads must not fail later in the week.
        let reads =
            |field: &str| self.today.series(1.day()).take(2).any(|day| contract.wanted_on(field, day).is_some());
        let is_term = |field: &&str| matches!(contract.kind(field), Some(Kind::Date | Kind::Time | Kind::Count));
        let books = self.books && contract.errand() == Errand::Request;
        let mut terms =
            contract.required().filter(is_term).filter(|field| books && contract.input.contains_key(*field));
        terms.find(|field| !reads(field) && self.wanted(field).is_none())
    }

    /// The terms of the opening request. A price is for the callee to name first.
    pub fn opening_terms(&self) -> impl Iterator<Item = (&str, &Value)> {
        let named = self.terms.iter().filter(|(_, value)| !matches!(value, Value::Price { .. }));
        named.map(|(field, value)| (field.as_str(), value))
    }

    pub fn wanted(&self, field: &str) -> Option<&Value> {
        self.terms.iter().find(|(name, _)| name == field).map(|(_, value)| value)
    }

    /// Whether the contract says anything about what this field may be.
    pub fn minds(&self, contract: &Contract, field: &str) -> bool {
        contract.constraints.contains_key(field) || self.wanted(field).is_some()
    }

    /// Only a constraint gives room to move. Without one, nothing but the wanted value will do.
    pub fn accepts(&self, contract: &Contract, field: &str, value: &Value) -> bool {
        match self.wanted(field) {
            Some(wanted) if !contract.constraints.contains_key(field) => wanted.agrees(value),
            _ => contract.allows(field, value),
        }
    }

    pub fn detail(&self, topic: Topic) -> Option<&Fact> {
        self.facts.iter().find(|fact| fact.topic == Some(topic))
    }

    /// The user's name, if it may be told.
    pub fn name(&self) -> Option<&str> {
        self.detail(Topic::Name).filter(|fact| fact.shareable).map(|fact| fact.text.as_str())
    }

    /// The entry of `input` with this label, such as the `item` of an order.
    pub fn fact(&self, label: &str) -> Option<&str> {
        self.facts.iter().find(|fact| fact.label == label && fact.shareable).map(|fact| fact.text.as_str())
    }

    /// The question that asks for something else within the constraints, if they leave any room.
    pub fn alternatives(&self, contract: &Contract, field: &str) -> Option<Line<'static>> {
        let rule = contract.constraints.get(field).filter(|rule| rule.eq.is_none())?;
        match (&rule.one_of, bounds(contract, field)) {
            (Some(choices), _) => Some(Line::AnyOf(choices.iter().filter_map(|c| contract.typed(field, c)).collect())),
            (None, (None, None)) => None,
            (None, (low, high)) => Some(Line::Within(low, high)),
        }
    }
}

/// What to ask for when the contract gives limits but no value.
fn first_choice(contract: &Contract, field: &str, kind: Kind) -> Option<Value> {
    let listed = contract.constraints.get(field)?.one_of.iter().flatten().filter_map(|c| contract.typed(field, c));
    let (low, high) = bounds(contract, field);
    let latest = high.filter(|_| matches!(kind, Kind::Date | Kind::Time));
    listed.chain(low).chain(latest).find(|value| kind != Kind::Price && contract.allows(field, value))
}

/// The lower and upper limits on a field.
pub(super) fn bounds(contract: &Contract, field: &str) -> (Option<Value>, Option<Value>) {
    let Some(rule) = contract.constraints.get(field) else { return (None, None) };
    let typed = |a: &Option<Json>, b: &Option<Json>| contract.typed(field, a.as_ref().or(b.as_ref())?);
    (typed(&rule.gte, &rule.gt), typed(&rule.lte, &rule.lt))
}
