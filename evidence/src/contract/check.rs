//! The checks that refuse a contract which no call could fulfil as its author meant.

use super::{Contract, ContractError, Field, Operator, Rule};
use crate::error::{FormatError, suggestion};
use crate::text::Folded;
use crate::value::Kind;

/// The most fields that a contract may declare, and the most choices or `oneOf` items in a list.
const MAX_ITEMS: usize = 64;

impl Contract {
    /// Checks a contract that was built or changed in code. Loading one does this already.
    pub fn validate(&self) -> Result<(), ContractError> {
        FormatError::unless(!self.goal.trim().is_empty(), "goal", "must not be empty")?;
        FormatError::unless(self.budget.max_duration_ms > 0, "budget.maxDurationMs", "must be above 0")?;
        FormatError::unless(self.budget.max_turns > 0, "budget.maxTurns", "must be above 0")?;
        FormatError::unless(self.budget.max_cost_usd >= 0.0, "budget.maxCostUsd", "must be 0 or more")?;
        FormatError::unless(self.fields.len() <= MAX_ITEMS, "fields", "at most 64 fields can be declared")?;
        for (name, field) in &self.fields {
            check_field(name, field)?;
        }
        self.check_asking()?;
        for name in self.required() {
            self.kind_or_error("require", name)?;
        }
        for (name, rule) in &self.constraints {
            self.check_rule(name, rule)?;
        }
        self.intake.as_ref().map_or(Ok(()), |intake| intake.check(self))
    }

    fn kind_or_error(&self, section: &str, name: &str) -> Result<Kind, ContractError> {
        self.kind(name).ok_or_else(|| {
            let hint = suggestion(name, self.known_fields().map(|(name, _)| name));
            let problem = format!("no call could fill this field, as it is not built in or declared in `fields`{hint}");
            FormatError::new(format!("{section}.{name}"), problem)
        })
    }

    fn check_rule(&self, name: &str, rule: &Rule) -> Result<(), ContractError> {
        let kind = self.kind_or_error("constraints", name)?;
        let ordered = matches!(kind, Kind::Date | Kind::Time | Kind::Count | Kind::Price | Kind::Quantity);
        let mut limits = Vec::new();
        for (operator, operands) in rule.parts() {
            let key = format!("constraints.{name}.{}", operator.name());
            let orders = !matches!(operator, Operator::Eq | Operator::Ne | Operator::OneOf);
            FormatError::unless(ordered || !orders, &key, "this field has no order; use eq, ne or oneOf")?;
            FormatError::unless((1..=MAX_ITEMS).contains(&operands.len()), &key, "must list 1 to 64 values")?;
            for operand in operands {
                let unreadable = || FormatError::new(&key, format!("{operand} is not {}", self.form(name, kind)));
                limits.push((operator, self.typed(name, operand).ok_or_else(unreadable)?));
            }
        }
        let given = |wanted: [Operator; 2]| limits.iter().filter(move |(operator, _)| wanted.contains(operator));
        let crossed = given([Operator::Gte, Operator::Gt]).any(|(above, low)| {
            given([Operator::Lte, Operator::Lt]).any(|(below, high)| !above.holds(high, low) || !below.holds(low, high))
        });
        let mut named = given([Operator::Eq, Operator::OneOf]).peekable();
        let reachable = named.peek().is_none() || named.any(|(_, value)| self.allows(name, value));
        FormatError::unless(
            !crossed && reachable,
            format_args!("constraints.{name}"),
            "no value could meet all of this",
        )
    }

    /// How a value of this field is written.
    fn form(&self, name: &str, kind: Kind) -> String {
        match kind {
            Kind::Date => "a full date; write it as 2027-03-14",
            Kind::Time => "a time with a clear half of the day; write it as 09:30, 21:30 or 9:30 pm",
            Kind::Count => "a whole number",
            Kind::Price => "an amount, such as 120 or $120",
            Kind::Quantity => "an amount in a known unit, such as 20kg",
            Kind::Phone => "a phone number",
            Kind::Serial | Kind::Reference => "a code of letters and digits",
            Kind::Breakfast | Kind::Smoking | Kind::Confirmed => "true or false",
            Kind::Name | Kind::Text => "text",
            Kind::Choice => return format!("one of the choices: {}", self.choices(name).join(", ")),
        }
        .to_owned()
    }
}

fn check_field(name: &str, field: &Field) -> Result<(), ContractError> {
    let key = format!("fields.{name}");
    FormatError::unless(!name.trim().is_empty(), &key, "a field needs a name")?;
    let built_in = Kind::BUILT_IN.iter().any(|(built_in, _)| *built_in == name);
    FormatError::unless(!built_in, &key, "this field is built in and cannot be declared again")?;
    match field {
        Field::Kind(Kind::Choice) => Err(FormatError::new(key, "list the choices, as in [bar, terrace]")),
        Field::Kind(Kind::Confirmed) => Err(FormatError::new(key, "a call has one confirmation: require `confirmed`")),
        Field::Kind(_) => Ok(()),
        Field::Choices(choices) => check_choices(&key, choices, MAX_ITEMS),
    }
}

/// Checks that there are 1 to `most` choices, and that they can be told apart.
pub(super) fn check_choices(key: &str, choices: &[String], most: usize) -> Result<(), ContractError> {
    FormatError::unless((1..=most).contains(&choices.len()), key, &format!("must list 1 to {most} choices"))?;
    let mut seen = Vec::new();
    for choice in choices {
        check_length(key, choice, 120)?;
        let folded = Folded::new(choice.trim()).as_str().to_owned();
        FormatError::unless(!seen.contains(&folded), key, &format!("the choice {choice:?} is listed twice"))?;
        seen.push(folded);
    }
    Ok(())
}

pub(super) fn check_length(key: &str, text: &str, most: usize) -> Result<(), ContractError> {
    let fits = (1..=most).contains(&text.trim().chars().count());
    FormatError::unless(fits, key, &format!("must be 1 to {most} characters long"))
}
