//! What the far end says in a call, turn by turn.

pub(crate) mod bookings;
mod phrases;
pub(crate) mod recorded;
pub(crate) mod simulated;

use std::sync::Arc;

use earwitness_evidence::{Contract, Verdict};

use crate::sound::Frame;
pub(crate) use phrases::PhraseBook;

/// The number that is dialled when a call has none of its own. It is reserved for fiction.
pub(crate) const USUAL_NUMBER: &str = "+12025550100";

/// Questions that the built-in agent answers without coming any nearer to the end of its call.
pub(crate) const QUESTIONS: [&str; 6] = [
    "What day would you like to come in?",
    "And how many people will that be?",
    "What time were you thinking of?",
    "Can I have a name for the booking?",
    "Would you like to sit inside or outside?",
    "Could you spell the last name for me?",
];

/// Speech that is ready for the wire.
#[derive(Clone)]
pub(crate) struct Phrase {
    /// Empty if the words are not known.
    pub text: String,
    pub frames: Arc<[Frame]>,
}

#[derive(Clone)]
pub(crate) struct Turn {
    pub phrase: Phrase,
    /// The agent answered it in the original call.
    pub is_answered: bool,
}

/// One call's far end.
#[derive(Clone)]
pub(crate) struct Script {
    /// The server's number, which decides its contract.
    pub to: String,
    pub turns: Vec<Turn>,
    /// How the original call came out, if that is known.
    pub original: Option<Original>,
}

#[derive(Clone)]
pub(crate) struct Original {
    pub contract: Arc<Contract>,
    pub verdict: Arc<Verdict>,
}
