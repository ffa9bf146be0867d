//! An agent's way to its owner: questions by phone, texts, and what comes back. `docs/owner.md` describes it.

mod ask;
mod contact;
mod outcome;
mod replies;
mod simulated;
mod speakable;
mod text;

pub(crate) use ask::{Question, job};
pub use contact::{Contact, Contacts, PathSecret};
pub(crate) use contact::{SIMULATED, USUAL_SENDER};
pub(crate) use outcome::{AskStatus, Outcome};
pub(crate) use replies::{MAX_WAIT_SECONDS, hear_text, keep_message, message_job};
pub(crate) use simulated::ring as ring_simulated;
pub(crate) use text::{Sent, Text};
