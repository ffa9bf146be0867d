//! What the server can ask of any carrier.

use axum::Router;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, ready};
use url::Url;

use crate::{Dial, Dialling};

/// The answer to a request to a carrier.
pub type Reply<'a, T> = BoxFuture<'a, Result<T, CarrierError>>;

/// One configured carrier. Incoming calls go to the [`Host`](crate::Host) that it was opened with.
pub trait Carrier: Send + Sync + 'static {
    /// A fixed lower-case name, such as `twilio`. Its routes are under `/<name>/`.
    fn name(&self) -> &'static str;

    /// Its webhooks and streams. Each checks the carrier's own credential.
    fn routes(&self) -> Router;

    /// Where the carrier must send word of incoming calls. It may hold a secret.
    fn webhook(&self) -> Option<Url> {
        None
    }

    /// False if its calls need the public URL, and that is plainly not one that it could reach.
    fn can_reach_us(&self) -> bool {
        true
    }

    /// The number that calls come from, unless a [`Dial`] names another.
    fn caller_id(&self) -> Option<&str>;

    /// Starts a call. The carrier is asked once, and never again whatever happens.
    fn dial(&self, dial: Dial) -> Dialling;

    /// Ends a call by the carrier's id, ringing or answered, such as one left by a server that stopped.
    /// A call that is already over is no error.
    fn hang_up<'a>(&'a self, sid: &'a str) -> Reply<'a, ()>;

    /// Asks what has become of a call.
    fn call_state<'a>(&'a self, _sid: &'a str) -> Reply<'a, CallState> {
        unsupported("looking up a call")
    }

    /// Sends a text message once, and returns the carrier's id for it.
    fn send_sms<'a>(&'a self, _sms: &'a Sms) -> Reply<'a, String> {
        unsupported("SMS")
    }

    /// Asks whether a text message has arrived.
    fn sms_status<'a>(&'a self, _id: &'a str) -> Reply<'a, SmsStatus> {
        unsupported("SMS")
    }

    /// Tries the credentials with a request that changes nothing and costs nothing.
    fn check(&self) -> Reply<'_, ()>;

    /// Waits a moment for hang-ups that are on their way to the carrier. Call it before the process exits.
    fn settle(&self) -> BoxFuture<'_, ()> {
        ready(()).boxed()
    }
}

pub(crate) fn unsupported<'a, T: Send + 'a>(what: &'static str) -> Reply<'a, T> {
    ready(Err(CarrierError::Unsupported(what))).boxed()
}

/// Why a request to a carrier failed. The messages hold no secrets and no whole phone numbers.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CarrierError {
    /// The carrier has no such feature, or we do not use it.
    #[error("{0} is not supported on this carrier")]
    Unsupported(&'static str),
    /// A setting is missing or the request is wrong. Nothing was sent.
    #[error("{0}")]
    Invalid(String),
    /// No connection was made, so nothing was sent.
    #[error("cannot reach the carrier: {0}")]
    Unreachable(String),
    /// The carrier said that it did not do it.
    #[error("the carrier refused the request (HTTP {status}{}): {message}", code.as_ref().map(|code| format!(", code {code}")).unwrap_or_default())]
    Refused {
        /// The HTTP status.
        status: u16,
        /// The carrier's own error code.
        code: Option<String>,
        /// The carrier's explanation.
        message: String,
    },
    /// The request was sent and no clear answer came, so the carrier may have acted on it.
    #[error("the carrier gave no clear answer: {0}")]
    Uncertain(String),
}

impl CarrierError {
    /// Whether the request may have taken effect: a phone may have rung, or a message may have gone.
    pub fn may_have_acted(&self) -> bool {
        matches!(self, Self::Uncertain(_))
    }
}

/// Where a call stands at its carrier.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CallState {
    /// Not ringing yet.
    Queued,
    /// Ringing.
    Ringing,
    /// Answered, and still up.
    Answered,
    /// Over, after it was answered, or with no word on how.
    Completed,
    /// Over: the line was busy, or the call was declined.
    Busy,
    /// Over: nobody picked up.
    NoAnswer,
    /// Over: withdrawn before it was answered.
    Cancelled,
    /// Over: it could not be connected.
    Failed,
}

impl CallState {
    /// Whether the call is over.
    pub fn is_over(self) -> bool {
        !matches!(self, Self::Queued | Self::Ringing | Self::Answered)
    }
}

/// A text message to send.
#[derive(Clone, PartialEq, Eq)]
pub struct Sms {
    /// An E.164 number.
    pub to: String,
    /// The sender, if not the carrier's [`caller_id`](Carrier::caller_id).
    pub from: Option<String>,
    /// Up to 1,600 characters.
    pub body: String,
}

/// How far a text message has got.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SmsStatus {
    /// The carrier still has it.
    Queued,
    /// The next network took it. Some never report more.
    Sent,
    /// The handset has it.
    Delivered,
    /// It will not arrive.
    Failed {
        /// The carrier's own error code.
        code: Option<String>,
    },
}
