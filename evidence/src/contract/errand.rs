//! The goals that change what a call is, and not only what it is about.

use super::{Contract, Field};
use crate::text::sentences;
use crate::value::Kind;

/// What sort of call a contract's goal makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Errand {
    /// Any other goal: the agent asks for something.
    Request,
    /// `phone.reception`: the agent takes down the other party's request.
    Reception,
    /// `phone.inbound`: the agent takes a message.
    Inbound,
    /// `phone.message`: the agent delivers one.
    Message,
}

impl Errand {
    /// Whether the other party gives every value, and the agent only takes them down.
    pub fn takes_down(self) -> bool {
        matches!(self, Self::Reception | Self::Inbound)
    }
}

impl Contract {
    /// What sort of call this is.
    pub fn errand(&self) -> Errand {
        match self.goal.as_str() {
            "phone.reception" => Errand::Reception,
            "phone.inbound" => Errand::Inbound,
            "phone.message" => Errand::Message,
            _ => Errand::Request,
        }
    }

    /// The sentences of `input.message`, if the job is to deliver it.
    pub fn message(&self) -> Vec<&str> {
        let message = self.input.get("message").filter(|_| self.errand() == Errand::Message);
        message.and_then(|message| message.as_str()).map(sentences).unwrap_or_default()
    }

    /// Fills in what a message needs, where the contract requires nothing. It would otherwise be complete at once.
    pub(super) fn with_usual_fields(mut self) -> Self {
        let usual: &[(&str, Option<Kind>)] = match self.errand() {
            _ if !self.require.is_empty() => &[],
            Errand::Inbound => &[("who", Some(Kind::Name)), ("message", Some(Kind::Text)), ("phone", None)],
            Errand::Message => &[("confirmed", None)],
            Errand::Request | Errand::Reception => &[],
        };
        for &(name, kind) in usual {
            self.require.insert(name.into(), true);
            if let Some(kind) = kind {
                self.fields.entry(name.into()).or_insert(Field::Kind(kind));
            }
        }
        self
    }
}
