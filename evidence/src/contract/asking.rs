//! Contracts that put one question to the callee, and want nothing but the answer.

use super::{Contract, ContractError};
use crate::error::FormatError;
use crate::text::sentences;
use crate::value::Kind;

/// What a question is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asking {
    /// `require: {approved: true}`: a clear, unconditional yes.
    Approval,
    /// The goal `phone.ask` with `require: {answer: true}`: whatever the callee says.
    Answer,
}

impl Asking {
    /// The name of the field that it settles.
    pub fn field(self) -> &'static str {
        match self {
            Self::Approval => "approved",
            Self::Answer => "answer",
        }
    }

    pub(super) fn kind(self) -> Kind {
        match self {
            Self::Approval => Kind::Confirmed,
            Self::Answer => Kind::Text,
        }
    }
}

impl Contract {
    /// What the contract asks for, if it is a question. A declared field of the same name keeps its own meaning.
    pub fn asking(&self) -> Option<Asking> {
        let wants = |asking: &Asking| {
            self.require.get(asking.field()) == Some(&true)
                && !self.fields.contains_key(asking.field())
                && (*asking == Asking::Approval || self.goal == "phone.ask")
        };
        [Asking::Approval, Asking::Answer].into_iter().find(wants)
    }

    /// The sentences of `input.question`.
    pub fn question(&self) -> Vec<&str> {
        self.input.get("question").and_then(|question| question.as_str()).map(sentences).unwrap_or_default()
    }

    pub(super) fn check_asking(&self) -> Result<(), ContractError> {
        let Some(asking) = self.asking() else { return Ok(()) };
        let is_alone = self.required().count() == 1 && self.constraints.is_empty() && self.intake.is_none();
        let problem = "this is a job of its own: it goes with no other required field, constraint or intake";
        FormatError::unless(is_alone, format_args!("require.{}", asking.field()), problem)?;
        let is_said = !self.input.contains_key("question") || !self.question().is_empty();
        FormatError::unless(is_said, "input.question", "must be text with words in it")
    }
}
