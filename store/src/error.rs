//! What can go wrong.

use std::io;
use std::path::{Path, PathBuf};

use earwitness_call::RecordError;

use crate::{Result, Status, TrialRefusal, Unhealthy};

/// The longest name, number or id, in bytes.
const MAX_NAME: usize = 255;

/// Why something could not be stored or read back.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// There is no such call or token.
    #[error("nothing has that id")]
    NotFound,
    /// The call's status, given here, does not allow this.
    #[error("the call's status is {}", .0.as_str())]
    WrongStatus(Status),
    /// An idempotency key or a proof's id came again with other content.
    #[error("that key was already used for a different request")]
    KeyReused,
    /// The idempotency key belongs to a call that was deleted.
    #[error("the call that was made with this key has been deleted")]
    Deleted,
    /// The number is on the do-not-call list.
    #[error("the number is on the do-not-call list")]
    DoNotCall,
    /// The number has had as many calls as it may.
    #[error("the limit on calls to this number has been reached")]
    NumberLimit,
    /// A trial token does not cover the call.
    #[error(transparent)]
    Trial(#[from] TrialRefusal),
    /// An argument or a setting cannot be used.
    #[error("{0}")]
    Invalid(String),
    /// A later release has changed the database.
    #[error("the database has version {found}, and this release reads up to {known}; upgrade Earwitness")]
    TooNew {
        /// The database's version.
        found: i64,
        /// The latest that this release knows.
        known: i64,
    },
    /// No new call can be taken.
    #[error(transparent)]
    Unhealthy(#[from] Unhealthy),
    /// The database refused or did not answer.
    #[error("cannot use the database")]
    Database(#[from] sqlx::Error),
    /// The place where recordings are kept refused or did not answer.
    #[error("cannot reach the recordings")]
    Objects(#[from] object_store::Error),
    /// The disk refused.
    #[error("cannot use {}", .0.display())]
    Disk(PathBuf, #[source] io::Error),
    /// A log file has a line that is no event.
    #[error("{}, line {}: not an event", .0.display(), .1)]
    Corrupt(PathBuf, usize, #[source] serde_json::Error),
    /// Something in the database is not what this release wrote.
    #[error("a stored value cannot be read")]
    Unreadable(#[from] serde_json::Error),
    /// A log cannot be judged.
    #[error(transparent)]
    Log(#[from] RecordError),
    /// A live call's events came faster than they could be stored.
    #[error("the store fell behind, and the call's log stops short")]
    Behind,
}

impl StoreError {
    /// Whether the fault lies with the database, the disk or S3, so that the same request may work later.
    pub fn is_unavailable(&self) -> bool {
        matches!(self, Self::Unhealthy(_) | Self::Database(_) | Self::Objects(_) | Self::Disk(..))
    }

    /// The message with its direct cause, for a log line.
    pub fn with_cause(&self) -> String {
        std::error::Error::source(self).map_or_else(|| self.to_string(), |cause| format!("{self}: {cause}"))
    }
}

pub(crate) fn disk(path: &Path) -> impl FnOnce(io::Error) -> StoreError {
    move |cause| StoreError::Disk(path.to_owned(), cause)
}

pub(crate) fn check_name(what: &str, name: &str) -> Result<()> {
    if (1..=MAX_NAME).contains(&name.len()) {
        return Ok(());
    }
    Err(StoreError::Invalid(format!("{what} must be 1 to {MAX_NAME} bytes long")))
}
