//! From words to acts: a language cuts an utterance into [`Frame`]s, and one set of rules gives each its [`Sense`].

mod frame;
mod scan;
mod sense;

pub(crate) use frame::{Frame, Lead, Marks, Placed, Stem, Subject};
pub(crate) use scan::{Piece, Token, scan};
pub(crate) use sense::{Context, Sense};

use crate::value::{Kind, Value};

/// What a clause does in the conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Act {
    /// Asks for information: "What name is that under?"
    Question,
    /// Repeats terms to be checked: "So that's two at 7:30, right?"
    ReadBack,
    /// Asks whether to book, or whether it is booked: "Shall I put that through?"
    AskToBook,
    /// Says or asks what is possible: "I can do 7:30", "How about 8?"
    Offer,
    /// Says what the speaker wants: "7:30, please."
    Request,
    /// States values and no more: "It's $45."
    Statement,
    /// Turns down a value or the whole job: "Seven is full."
    Refusal,
    /// Agrees or acknowledges: "Yes", "Okay", "That works."
    Yes,
    /// "No."
    No,
    /// Says that the booking is made: "You're all set."
    Commitment,
    /// Says that it will be: "I'll put you down", "See you then."
    Promise,
    /// A doubt, a condition, a waiting list or a provisional hold.
    Hedge,
    /// Cancels, or takes back what was said.
    Retraction,
    /// "One moment."
    Wait,
    /// "Could you say that again?"
    Repeat,
    /// "Hello."
    Greeting,
    /// "Thank you."
    Thanks,
    /// "Goodbye."
    Goodbye,
    /// "I'm sorry."
    Apology,
    /// A voicemail greeting, a menu or a carrier's announcement.
    Machine,
    /// Anything else.
    Other,
}

/// One clause of an utterance, as the engine understood it.
#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    /// The words as they were given.
    pub text: String,
    /// What it does.
    pub act: Act,
    /// Whether it is put as a question.
    pub question: bool,
    /// The fields that it asks the other side for, and `name` if it asks for one.
    pub asks: Vec<String>,
    /// Its values by field, resolved in context. One that could be read two ways is left out.
    pub values: Vec<(String, Value)>,
}

/// What the engine made of an utterance.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    /// The clauses in order.
    pub clauses: Vec<Clause>,
    /// The callee's words only repeat the caller's, as a line echo does, and were not taken as evidence.
    pub echo: bool,
    /// The kind of a value that the callee brought in with these words, which needs a second reading.
    pub new_number: Option<Kind>,
    /// These spoken words grant a request for approval, which needs one too: "no" is easily heard as "go".
    pub approves: bool,
}

impl Reading {
    /// The kind of value for which a second recogniser should read the same speech.
    pub fn to_check(&self) -> Option<Kind> {
        self.new_number.or(self.approves.then_some(Kind::Confirmed))
    }
}
