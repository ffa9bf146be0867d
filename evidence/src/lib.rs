//! Decides from the other party's words whether a phone call did its job.
//!
//! A [`Contract`] says what the call must settle. [`verify`] judges a finished [`Document`], and an
//! [`Engine`] follows a live call one [`Utterance`] at a time. Both give a [`Verdict`] that quotes the
//! words behind each value and says why each open field is open. English and Japanese are both read,
//! typed or as a recogniser writes them. There is no model, I/O or clock: the same words always give
//! the same verdict.
//!
//! ```
//! use std::sync::Arc;
//! use earwitness_evidence::{Connection, Contract, Engine, Source, Utterance};
//!
//! let contract = Contract::parse("{goal: table, language: en, require: {time: true, confirmed: true}}")?;
//! let mut engine = Engine::new(Arc::new(contract), jiff::civil::date(2027, 3, 1));
//! engine.hear(Utterance::new("1", Source::Caller, "A table for two at 7 pm, please.", 0.0));
//! engine.hear(Utterance::new("2", Source::Callee, "um yeah you're booked for seven", 2800.0));
//! assert!(engine.verdict(Connection::Completed).complete);
//!
//! engine.hear(Utterance::new("3", Source::Callee, "oh wait sorry we're closed that night", 6100.0));
//! assert_eq!(engine.verdict(Connection::Completed).open["confirmed"].reason, "retracted");
//! # Ok::<(), earwitness_evidence::ContractError>(())
//! ```

pub mod contract;
pub mod document;
mod engine;
mod error;
mod lang;
pub mod proof;
pub mod read;
mod speech;
mod stance;
pub mod text;
pub mod transcript;
mod value;
pub mod verdict;

pub use contract::{Action, Asking, Budget, Confirmation, Contract, ContractError, Errand, Language, Violation};
pub use document::{Asr, AudioSpan, Connection, Document, Second, Source, Utterance};
pub use engine::{Ask, Check, Engine, FieldState, IntakeProgress, LOWEST_SCORE, Open, Reason, Wish, verify};
pub use error::FormatError;
pub use read::{agreed_value, value_in};
pub use speech::{Act, Clause, Reading};
pub use value::{Currency, Kind, Value};
pub use verdict::{Evidence, IntakeStatus, IntakeView, Status, Verdict};
