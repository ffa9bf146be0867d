//! Declared fields, and values as people write them in a contract.

use jiff::civil::{Date, Time, date};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::Contract;
use crate::read::{self, Bound, Reading};
use crate::text::Folded;
use crate::value::{Kind, Value};

/// A field that a contract declares: `returnDate: date` or `seating: [bar, terrace]`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, try_from = "Json")]
pub enum Field {
    /// It is read as a built-in field of this kind is.
    Kind(Kind),
    /// It holds one of these words.
    Choices(Vec<String>),
}

impl Field {
    /// What it holds.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Kind(kind) => *kind,
            Self::Choices(_) => Kind::Choice,
        }
    }
}

impl TryFrom<Json> for Field {
    type Error = String;

    fn try_from(written: Json) -> Result<Self, String> {
        const SHAPE: &str = "expected a kind, such as `date`, or a list of choices";
        match written {
            Json::String(_) => Kind::deserialize(written).map(Self::Kind).map_err(|error| error.to_string()),
            Json::Array(items) => {
                items.iter().map(scalar).collect::<Option<_>>().map(Self::Choices).ok_or(SHAPE.into())
            }
            Json::Object(map) if map.len() == 1 => match map.get("kind").or(map.get("choices")) {
                Some(inner) => Self::try_from(inner.clone()),
                None => Err(SHAPE.into()),
            },
            _ => Err(SHAPE.into()),
        }
    }
}

impl Contract {
    /// `written` as a value of `field`, if it has exactly one meaning on any day.
    pub fn typed(&self, field: &str, written: &Json) -> Option<Value> {
        only(self.readings(field, written, None))
    }

    /// Everything that `written` could mean for `field`.
    pub(super) fn readings(&self, field: &str, written: &Json, today: Option<Date>) -> Vec<Value> {
        let (Some(kind), Some(text)) = (self.kind(field), scalar(written)) else { return Vec::new() };
        let folded = Folded::new(text.trim());
        let text = folded.as_str();
        let value = match kind {
            Kind::Choice => {
                let same = |choice: &&String| Folded::new(choice.trim()).as_str() == text;
                self.choices(field).iter().find(same).cloned().map(Value::Text)
            }
            Kind::Breakfast | Kind::Smoking | Kind::Confirmed => match text {
                "true" | "yes" => Some(Value::Flag(true)),
                "false" | "no" => Some(Value::Flag(false)),
                _ => None,
            },
            Kind::Name | Kind::Text => scalar(written).map(Value::Text),
            Kind::Phone => {
                let number = text.replace([' ', '-', '.', '(', ')'], "");
                let digits = number.strip_prefix('+').unwrap_or(&number);
                (!digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit())).then_some(Value::Text(number))
            }
            Kind::Serial | Kind::Reference => {
                let code = text.replace([' ', '-'], "").to_ascii_uppercase();
                (!code.is_empty() && code.bytes().all(|b| b.is_ascii_alphanumeric())).then_some(Value::Text(code))
            }
            // Files write the 24-hour clock, so two digits of hour are never in doubt.
            Kind::Time if text.find(':') == Some(2) => text.parse::<Time>().ok().map(Value::Time),
            _ => None,
        };
        match (value, today) {
            (Some(value), _) => vec![value],
            (None, Some(today)) => spoken(kind, &folded, today),
            (None, None) if kind != Kind::Date => spoken(kind, &folded, Date::ZERO),
            // A date that moves with the day it is read on is no fixed value.
            (None, None) => {
                let [first, second] = [date(2001, 1, 1), date(2011, 7, 7)].map(|day| spoken(kind, &folded, day));
                if first == second { first } else { Vec::new() }
            }
        }
    }
}

/// What the whole of `folded` means when read as speech is.
fn spoken(kind: Kind, folded: &Folded, today: Date) -> Vec<Value> {
    let mentions = read::mentions(folded, today);
    let [mention] = mentions.as_slice() else { return Vec::new() };
    if mention.range != (0..folded.as_str().len()) || mention.bound != Bound::Exact {
        return Vec::new();
    }
    match mention.reading {
        Reading::Number { amount, .. } if kind == Kind::Quantity => vec![Value::Quantity { amount, unit: "" }],
        _ => mention.reading.candidates(kind),
    }
}

fn scalar(written: &Json) -> Option<String> {
    match written {
        Json::String(text) => Some(text.clone()),
        Json::Number(_) | Json::Bool(_) => Some(written.to_string()),
        _ => None,
    }
}

/// The one item of `values`, if there is just one.
pub(super) fn only(mut values: Vec<Value>) -> Option<Value> {
    values.pop().filter(|_| values.is_empty())
}
