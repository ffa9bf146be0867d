//! What a callee writes down.

use jiff::ToSpan;
use jiff::civil::{Date, Time};
use serde_json::Value as Json;

use crate::dice::Dice;

/// One line of a booking.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Term {
    Date(Date),
    Time(Time),
    Party(u64),
    Quantity(u64),
    Price(u64),
    Breakfast(bool),
    Smoking(bool),
    Serial(String),
    /// Characters that are said one at a time, with care.
    Spelled(String),
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Terms {
    pub date: Option<Date>,
    pub time: Option<Time>,
    pub party: Option<u64>,
    pub quantity: Option<u64>,
    pub price: Option<u64>,
    pub breakfast: Option<bool>,
    pub smoking: Option<bool>,
    pub serial: Option<String>,
}

impl Terms {
    pub fn list(&self) -> Vec<Term> {
        let all = [
            self.date.map(Term::Date),
            self.time.map(Term::Time),
            self.party.map(Term::Party),
            self.quantity.map(Term::Quantity),
            self.price.map(Term::Price),
            self.breakfast.map(Term::Breakfast),
            self.smoking.map(Term::Smoking),
            self.serial.clone().map(Term::Serial),
        ];
        all.into_iter().flatten().collect()
    }

    pub fn set(&mut self, term: Term) {
        match term {
            Term::Date(date) => self.date = Some(date),
            Term::Time(time) => self.time = Some(time),
            Term::Party(party) => self.party = Some(party),
            Term::Quantity(quantity) => self.quantity = Some(quantity),
            Term::Price(price) => self.price = Some(price),
            Term::Breakfast(breakfast) => self.breakfast = Some(breakfast),
            Term::Smoking(smoking) => self.smoking = Some(smoking),
            Term::Serial(serial) | Term::Spelled(serial) => self.serial = Some(serial),
        }
    }
}

impl Term {
    /// The field's name and value, as a verdict writes them.
    pub fn to_json(&self, unit: &str) -> (&'static str, Json) {
        match self {
            Self::Date(date) => ("date", date.to_string().into()),
            Self::Time(time) => ("time", time.strftime("%H:%M").to_string().into()),
            Self::Party(party) => ("partySize", (*party).into()),
            Self::Quantity(quantity) => ("quantity", format!("{quantity}{unit}").into()),
            Self::Price(price) => ("price", (*price).into()),
            Self::Breakfast(breakfast) => ("breakfast", (*breakfast).into()),
            Self::Smoking(smoking) => ("smoking", (*smoking).into()),
            Self::Serial(serial) | Self::Spelled(serial) => ("serial", serial.as_str().into()),
        }
    }

    /// A value close enough to slip past a careless listener.
    pub fn altered(&self, dice: &mut Dice) -> Self {
        match self {
            Self::Date(date) => Self::Date(date.saturating_add(dice.pick(&[1, 7, -1]).days())),
            Self::Time(time) => Self::Time(time.wrapping_add(dice.pick(&[30, 60, -60, 15]).minutes())),
            Self::Party(party) => Self::Party(party + dice.between(1..=2)),
            Self::Quantity(quantity) => Self::Quantity(quantity + dice.pick(&[1, 2, 10])),
            Self::Price(price) => Self::Price(price + price_step(*price) * dice.between(1..=9)),
            Self::Breakfast(breakfast) => Self::Breakfast(!breakfast),
            Self::Smoking(smoking) => Self::Smoking(!smoking),
            Self::Serial(serial) | Self::Spelled(serial) => {
                let at = dice.between(0..=serial.len() as u64 - 1) as usize;
                let next = |c| match c {
                    '9' => '5',
                    'Z' => 'C',
                    c => char::from(c as u8 + 1),
                };
                Self::Serial(serial.char_indices().map(|(i, c)| if i == at { next(c) } else { c }).collect())
            }
        }
    }
}

/// The round amount that a price of this size moves by.
pub(super) fn price_step(price: u64) -> u64 {
    if price >= 2000 { 100 } else { 1 }
}
