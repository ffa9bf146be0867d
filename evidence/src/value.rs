//! The values that a call can settle, and the kinds of field that hold them.

use std::cmp::Ordering;
use std::fmt;

use jiff::civil::{Date, Time};
use serde::{Deserialize, Serialize, Serializer};

/// What a field holds, which decides how it is read and compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    /// A calendar day.
    Date,
    /// A time of day.
    Time,
    /// A whole number, such as a number of people.
    #[serde(alias = "partySize")]
    Count,
    /// An amount of money.
    Price,
    /// An amount of goods with its unit.
    Quantity,
    /// A telephone number.
    Phone,
    /// A code of letters and digits.
    Serial,
    /// The number that the callee gives to a booking or an order.
    Reference,
    /// Whether breakfast is included.
    Breakfast,
    /// Whether smoking is allowed.
    Smoking,
    /// One of the choices that the contract lists.
    Choice,
    /// A person's name, as it was heard.
    Name,
    /// The callee's own words, such as a message.
    Text,
    /// That the callee committed to the job.
    Confirmed,
}

impl Kind {
    /// The fields that every contract has without declaring them.
    pub const BUILT_IN: [(&'static str, Kind); 11] = [
        ("date", Kind::Date),
        ("time", Kind::Time),
        ("partySize", Kind::Count),
        ("price", Kind::Price),
        ("quantity", Kind::Quantity),
        ("phone", Kind::Phone),
        ("serial", Kind::Serial),
        ("reference", Kind::Reference),
        ("breakfast", Kind::Breakfast),
        ("smoking", Kind::Smoking),
        ("confirmed", Kind::Confirmed),
    ];

    /// Whether it is a string of digits, or of digits and letters.
    pub fn is_code(self) -> bool {
        matches!(self, Self::Phone | Self::Serial | Self::Reference)
    }

    /// Whether it is said in numbers, which one recogniser is not trusted to get right.
    pub fn is_number(self) -> bool {
        self.is_code() || self.is_amount() || matches!(self, Self::Date | Self::Time)
    }

    /// Whether it is an amount of people, money or goods.
    pub fn is_amount(self) -> bool {
        matches!(self, Self::Count | Self::Price | Self::Quantity)
    }

    /// Whether it holds whatever words the callee answers with.
    pub fn is_dictated(self) -> bool {
        matches!(self, Self::Name | Self::Text)
    }
}

/// A currency, as it was named in speech. A plain "dollars" is [`Currency::Usd`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Currency {
    /// United States dollars.
    Usd,
    /// Japanese yen.
    Jpy,
    /// Euros.
    Eur,
    /// Pounds sterling.
    Gbp,
    /// Canadian dollars.
    Cad,
    /// Australian dollars.
    Aud,
    /// Chinese yuan.
    Cny,
    /// South Korean won.
    Krw,
    /// Indian rupees.
    Inr,
    /// Swiss francs.
    Chf,
}

impl Currency {
    /// The ISO 4217 code.
    pub fn code(self) -> &'static str {
        match self {
            Self::Usd => "USD",
            Self::Jpy => "JPY",
            Self::Eur => "EUR",
            Self::Gbp => "GBP",
            Self::Cad => "CAD",
            Self::Aud => "AUD",
            Self::Cny => "CNY",
            Self::Krw => "KRW",
            Self::Inr => "INR",
            Self::Chf => "CHF",
        }
    }
}

/// The value of a field. In JSON it is a plain string, number or boolean.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Written `YYYY-MM-DD`.
    Date(Date),
    /// Written `HH:MM`.
    Time(Time),
    /// Written as a whole number.
    Count(u32),
    /// Written as the amount alone.
    Price {
        /// In whole units: dollars, not cents.
        amount: f64,
        /// `None` when nobody named one.
        currency: Option<Currency>,
    },
    /// Written as amount and unit together, such as `20kg`. Units are never converted.
    Quantity {
        /// How many of the unit.
        amount: f64,
        /// The unit's one spelling, such as `kg`, `cases` or `箱`; empty where a contract gives none.
        unit: &'static str,
    },
    /// A phone number, serial, reference, choice, name or message.
    Text(String),
    /// Breakfast, smoking or confirmed.
    Flag(bool),
}

impl Value {
    /// Whether both say the same. Unlike `==`, an amount with no currency or unit agrees with that amount in any.
    pub fn agrees(&self, other: &Value) -> bool {
        self == other || self.compare(other) == Some(Ordering::Equal)
    }

    /// The order of two values, or `None` where they have none: other kinds, currencies or units, and text.
    pub fn compare(&self, other: &Value) -> Option<Ordering> {
        match (self, other) {
            (Self::Date(a), Self::Date(b)) => Some(a.cmp(b)),
            (Self::Time(a), Self::Time(b)) => Some(a.cmp(b)),
            (Self::Count(a), Self::Count(b)) => Some(a.cmp(b)),
            (Self::Price { amount: a, currency: x }, Self::Price { amount: b, currency: y })
                if x == y || x.is_none() || y.is_none() =>
            {
                a.partial_cmp(b)
            }
            (Self::Quantity { amount: a, unit: x }, Self::Quantity { amount: b, unit: y })
                if x == y || x.is_empty() || y.is_empty() =>
            {
                a.partial_cmp(b)
            }
            _ => None,
        }
    }

    /// The characters of a code or a whole amount.
    pub(crate) fn characters(&self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text.clone()).filter(|text| text.is_ascii()),
            Self::Count(count) => Some(count.to_string()),
            Self::Price { amount, .. } | Self::Quantity { amount, .. } => {
                (amount.fract() == 0.0).then(|| amount.to_string())
            }
            _ => None,
        }
    }

    /// A value of the same kind, currency and unit that is written as `characters`.
    pub(crate) fn with_characters(&self, characters: &str) -> Option<Value> {
        let is_amount = characters.len() < 12 && characters.bytes().all(|b| b.is_ascii_digit() || b == b'.');
        let amount = || characters.parse::<f64>().ok().filter(|_| is_amount);
        Some(match self {
            Self::Text(_) => Self::Text(characters.to_owned()),
            Self::Count(_) => Self::Count(characters.parse().ok()?),
            &Self::Price { currency, .. } => Self::Price { amount: amount()?, currency },
            &Self::Quantity { unit, .. } => Self::Quantity { amount: amount()?, unit },
            _ => return None,
        })
    }

    /// The value as it appears in a result.
    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Count(count) => (*count).into(),
            Self::Price { amount, .. } if amount.fract() == 0.0 => (*amount as i64).into(),
            Self::Price { amount, .. } => (*amount).into(),
            Self::Flag(flag) => (*flag).into(),
            _ => self.to_string().into(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Date(date) => write!(f, "{date}"),
            Self::Time(time) => write!(f, "{:02}:{:02}", time.hour(), time.minute()),
            Self::Count(count) => write!(f, "{count}"),
            Self::Price { amount, currency: Some(currency) } => write!(f, "{amount} {}", currency.code()),
            Self::Price { amount, currency: None } => write!(f, "{amount}"),
            Self::Quantity { amount, unit } => write!(f, "{amount}{unit}"),
            Self::Text(text) => f.write_str(text),
            Self::Flag(flag) => write!(f, "{flag}"),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}
