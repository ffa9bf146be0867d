//! Why the desk says no.

use earwitness_sip_bridge::CarrierError;
use earwitness_store::{StoreError, TooSoon};

use crate::admission::Busy;
use crate::job::JobError;
use crate::policy::Forbidden;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    /// The request makes no sense as it stands.
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Job(#[from] JobError),
    #[error(transparent)]
    Number(#[from] Forbidden),
    #[error("{0}")]
    Hours(String),
    #[error(
        "there is no such contact; set EARWITNESS_OWNER_PHONE or add [contacts.NAME] to the server's settings, or try `sim:owner`"
    )]
    NoContact,
    #[error(transparent)]
    TooSoon(#[from] TooSoon),
    /// It cannot be done to this call, or not yet.
    #[error("{0}")]
    Conflict(String),
    #[error("the call has too many commands waiting; try again in a moment")]
    Flooded,
    #[error("no new calls are taken: {0}")]
    Unavailable(String),
    #[error(transparent)]
    Carrier(#[from] CarrierError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl From<Busy> for Refusal {
    fn from(why: Busy) -> Self {
        Self::Unavailable(why.to_string())
    }
}
