//! The contract: what a call must achieve, and what the agent may do to get there.

mod asking;
mod check;
mod errand;
mod field;
mod intake;
mod rule;

use indexmap::IndexMap;
use jiff::civil::Date;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value as Json};

pub use asking::Asking;
pub use errand::Errand;
pub use field::Field;
pub use intake::{Intake, IntakeField};
pub use rule::{Operator, Rule, Violation};

use crate::error::FormatError;
pub use crate::error::{from_yaml, suggestion};
use crate::value::{Kind, Value};

/// Why a contract did not load.
pub type ContractError = FormatError;

/// The largest contract file that is read, in bytes.
pub const MAX_CONTRACT_BYTES: usize = 256 * 1024;

/// What a call must achieve. However it is deserialised, it is also validated.
///
/// ```
/// use earwitness_evidence::{Contract, Value};
///
/// let contract = Contract::parse("
/// goal: restaurant.booking
/// require: {time: true, confirmed: true}
/// constraints:
///   time: {gte: 7:00 PM}
/// ")?;
/// assert!(contract.allows("time", &Value::Time(jiff::civil::time(19, 30, 0, 0))));
/// # Ok::<(), earwitness_evidence::ContractError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Contract {
    /// The job's name, dotted by convention: `restaurant.booking`.
    pub goal: String,
    /// Who is called.
    pub target: Target,
    /// What the agent knows and asks for.
    pub input: Map<String, Json>,
    /// The fields that must settle; only `true` entries count.
    pub require: IndexMap<String, bool>,
    /// The limits on each field's value.
    pub constraints: IndexMap<String, Rule>,
    /// What the agent may do; anything absent is denied.
    pub permissions: IndexMap<Action, bool>,
    /// The language that the agent speaks. Both are always understood.
    pub language: Language,
    /// When to give up.
    pub budget: Budget,
    /// Questions to ask, with consent, once the job is done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intake: Option<Intake>,
    /// What counts as the callee's confirmation.
    pub confirmation: Confirmation,
    /// Fields beyond the built-in ones.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub fields: IndexMap<String, Field>,
}

/// The file's shape. It is private so that nothing outside can skip validation.
#[derive(Deserialize)]
#[serde(remote = "Contract", deny_unknown_fields, expecting = "a contract: a map with at least a `goal`")]
struct Unchecked {
    goal: String,
    #[serde(default)]
    target: Target,
    #[serde(default)]
    input: Map<String, Json>,
    #[serde(default)]
    require: IndexMap<String, bool>,
    #[serde(default)]
    constraints: IndexMap<String, Rule>,
    #[serde(default)]
    permissions: IndexMap<Action, bool>,
    #[serde(default)]
    language: Language,
    #[serde(default)]
    budget: Budget,
    #[serde(default)]
    intake: Option<Intake>,
    #[serde(default)]
    confirmation: Confirmation,
    #[serde(default)]
    fields: IndexMap<String, Field>,
}

impl<'de> Deserialize<'de> for Contract {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let contract = Unchecked::deserialize(deserializer)?.with_usual_fields();
        contract.validate().map_err(serde::de::Error::custom)?;
        Ok(contract)
    }
}

impl Contract {
    /// Reads a contract in JSON or YAML.
    pub fn parse(text: &str) -> Result<Contract, ContractError> {
        #[derive(Deserialize)]
        #[serde(transparent)]
        struct Shape(#[serde(with = "Unchecked")] Contract);

        let Shape(contract) = from_yaml(text, MAX_CONTRACT_BYTES)?;
        let contract = contract.with_usual_fields();
        contract.validate().map_err(|error| error.located(text))?;
        Ok(contract)
    }

    /// The required fields, in the order they were declared.
    pub fn required(&self) -> impl Iterator<Item = &str> {
        self.require.iter().filter(|(_, required)| **required).map(|(name, _)| name.as_str())
    }

    /// Every field that a call can settle: the built-in ones, then the declared ones.
    pub fn known_fields(&self) -> impl Iterator<Item = (&str, Kind)> {
        let declared = self.fields.iter().map(|(name, field)| (name.as_str(), field.kind()));
        let asked = self.asking().map(|asking| (asking.field(), asking.kind()));
        Kind::BUILT_IN.iter().map(|&(name, kind)| (name, kind)).chain(declared).chain(asked)
    }

    /// Whether the agent may take `action`.
    pub fn permits(&self, action: Action) -> bool {
        self.permissions.get(&action) == Some(&true)
    }

    /// The kind of `field`, if there is such a field.
    pub fn kind(&self, field: &str) -> Option<Kind> {
        self.known_fields().find(|(name, _)| *name == field).map(|(_, kind)| kind)
    }

    /// The choices declared for `field`; empty unless its kind is [`Kind::Choice`].
    pub fn choices(&self, field: &str) -> &[String] {
        match self.fields.get(field) {
            Some(Field::Choices(choices)) => choices,
            _ => &[],
        }
    }

    /// The value to ask for: the one in `input`, or else that of an `eq` rule.
    pub fn wanted(&self, field: &str) -> Option<Value> {
        self.wanted_from(field, None)
    }

    /// As [`Contract::wanted`], but an input such as "tomorrow" or "March 3" is read from `today`.
    pub fn wanted_on(&self, field: &str, today: Date) -> Option<Value> {
        self.wanted_from(field, Some(today))
    }

    fn wanted_from(&self, field: &str, today: Option<Date>) -> Option<Value> {
        let given = self.input.get(field).and_then(|written| {
            let mut readings = self.readings(field, written, today);
            if readings.len() > 1 {
                readings.retain(|reading| self.allows(field, reading));
            }
            field::only(readings)
        });
        given.or_else(|| self.typed(field, self.constraints.get(field)?.eq.as_ref()?))
    }

    /// Whether `value` breaks none of the constraints on `field`.
    pub fn allows(&self, field: &str, value: &Value) -> bool {
        self.violations(field, value).is_empty()
    }
}

/// Who is called.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    /// The number to dial.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phone: Option<String>,
    /// The name of the business or person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The simulated scenario to play instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scenario: Option<String>,
}

/// Something that the agent needs permission for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Ask questions.
    Ask,
    /// Make a booking or an order.
    Reserve,
    /// Cancel one.
    Cancel,
    /// Change one.
    Modify,
    /// Agree to pay.
    Payment,
    /// Bargain.
    Negotiate,
    /// Give out the user's address.
    ShareAddress,
    /// Give out the user's phone number.
    SharePhone,
    /// Give out the user's name.
    ShareName,
    /// Put the other party through to a person.
    Transfer,
    /// Press keys.
    Keypad,
}

/// A language that calls are held in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    /// Japanese, the format's default.
    #[default]
    Ja,
    /// English.
    En,
}

/// When to give up on a call.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Budget {
    /// The longest call, in milliseconds.
    pub max_duration_ms: u64,
    /// The most turns that the agent may take.
    pub max_turns: u32,
    /// The most that the call may cost, in US dollars.
    pub max_cost_usd: f64,
}

impl Default for Budget {
    fn default() -> Self {
        Self { max_duration_ms: 600_000, max_turns: 60, max_cost_usd: 1.0 }
    }
}

/// What counts as the callee's confirmation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Confirmation {
    /// The callee says that the booking is made.
    #[default]
    CalleeStatement,
    /// The callee clearly accepts what was proposed.
    CalleeAcceptance,
}
