//! One phone call as a state machine with no I/O, and the built-in agent.
//!
//! A [`Call`] opens no socket and reads no clock. Its driver follows one rule: after
//! [`Call::new`], [`Call::handle`] or [`Call::handle_timeout`], carry out every
//! [`Call::poll_command`], then sleep until the next input or [`Call::poll_timeout`].
//!
//! Everything that happens is logged as an [`Event`], and a [`Record`] rebuilds the transcript,
//! the verdict and the metrics from those events alone.

mod agent;
mod asker;
mod built_in;
mod classifier;
mod closing;
mod dialogue;
mod ending;
mod event;
mod hearing;
mod machine;
mod message;
mod outbox;
mod party;
mod record;
mod remark;
mod reply;
mod sentences;
mod spelled;
mod spending;
mod stock;
mod time;
mod topic;
mod turn_end;
mod words;

pub use agent::{Agent, Cue, Heard, News, OwnAudio, Part, Speech, Then};
pub use asker::Asker;
pub use built_in::{Breach, Brief, BuiltIn, Unsupported, Vetting};
pub use closing::close_log;
pub use dialogue::{Dialogue, Turn};
pub use ending::EndReason;
pub use event::{Event, EventKind, LOG_FORMAT, Said, Trace};
pub use machine::{Call, HOLD_LIMIT, Setup};
pub use message::{AnsweredBy, Command, Cut, Ear, Input, JobId, LineId, ReplyId, Transcript};
pub use party::menu::{Choice, choose as choose_at_menu};
pub use party::{Party, Signs};
pub use record::{Latency, Metrics, REPLY_BUDGET_MS, Record, RecordError};
pub use remark::{AlertCategory, AlertLevel, Remarks};
pub use reply::UNKNOWN_WORDS;
pub use sentences::{Sentences, time_to_say};
pub use spending::Usage;
pub use time::{CallTime, Moment};

/// Builds the phrase tables and classifiers that calls share, which the first call would otherwise wait for.
pub fn warm_up() {
    Party::of("", Signs::default());
    Remarks::of("");
    earwitness_evidence::Ask::warm_up();
}
