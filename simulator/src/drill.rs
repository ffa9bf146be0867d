//! A short call that is all about numbers: the callee names a price and a reference, new for each seed.

use earwitness_evidence::{Language, Verdict};
use serde_json::json;

use crate::dice::Dice;
use crate::scenario::Scenario;

/// The share of references that start with two letters.
const LETTERED: f64 = 0.2;
/// Issuers leave out I and O, which look like digits.
const LETTERS: &[u8] = b"ABCDEFGHJKLMNPQRSTUVWXYZ";

/// An order at a shop, and the two numbers that the agent must bring back.
#[derive(Debug, Clone)]
pub struct Drill {
    /// The call to play.
    pub scenario: Scenario,
    /// From 11 to 999, in dollars or yen.
    pub price: u64,
    /// Five to seven digits, or two letters and four digits.
    pub reference: String,
}

/// How a verdict stands against the numbers that the callee gave.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grade {
    /// Both are settled, and right.
    Verified,
    /// One is open, and neither is wrong.
    Open,
    /// One is settled as something else, whether or not the call is complete.
    Wrong,
}

impl Drill {
    /// The drill for `seed`.
    pub fn new(seed: u64, language: Language) -> Self {
        let mut dice = Dice::new(seed, "drill");
        let price = if dice.chance(0.5) { dice.between(11..=99) } else { dice.between(100..=999) };
        let (letters, digits) = if dice.chance(LETTERED) { (2, 4) } else { (0, dice.between(5..=7)) };
        let mut reference: String = (0..letters).map(|_| char::from(*dice.pick(LETTERS))).collect();
        reference.extend((0..digits).map(|_| char::from(b'0' + dice.between(0..=9) as u8)));
        let (item, unit, greeting) = match language {
            Language::En => ("paper", "cases", "Hello, Northside Supplies."),
            Language::Ja => ("コピー用紙", "箱", "はい、北山商店です。"),
        };
        let written = json!({
            "version": 1, "id": "numbers", "title": "A price and a reference", "language": language, "domain": "shop",
            "mission": {
                "objective": "shop.order",
                "input": {"item": item, "quantity": format!("3 {unit}")},
                "require": {"price": true, "confirmed": true, "reference": true},
                "permissions": {"ask": true, "reserve": true},
            },
            "callee": {
                "greeting": greeting,
                "persona": {"friendliness": 0.2},
                "knowledge": {
                    "now": "2027-03-01", "item": item, "unit": unit, "read_back": false,
                    "list_price": price, "reference": reference,
                },
            },
        });
        let scenario = Scenario::parse(&written.to_string()).expect("the drill is a valid scenario for any seed");
        Self { scenario, price, reference }
    }

    /// Holds `verdict` against the two numbers.
    pub fn grade(&self, verdict: &Verdict) -> Grade {
        let truth = [("price", json!(self.price)), ("reference", json!(self.reference))];
        match truth.map(|(field, truth)| verdict.fields.get(field).map(|value| *value == truth)) {
            [Some(true), Some(true)] => Grade::Verified,
            right if right.contains(&Some(false)) => Grade::Wrong,
            _ => Grade::Open,
        }
    }
}
