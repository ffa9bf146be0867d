//! What the server learns about a call, and what it decides.

use std::fmt;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, ready};

use crate::{CarrierError, Fault, Leg};

/// Who dialled.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// The other party called our number.
    Inbound,
    /// The call was placed from our account.
    Outbound,
}

/// A call as its carrier announced it. `Debug` leaves out the numbers, so that they stay out of logs.
#[derive(Clone, PartialEq, Eq)]
pub struct CallInfo {
    /// The carrier's id for the call: up to 128 ASCII letters, digits and `-_:=`.
    pub sid: String,
    /// The calling party. Not always a phone number, and empty if the carrier gave none.
    pub from: String,
    /// The called party, likewise.
    pub to: String,
    /// Who dialled.
    pub direction: Direction,
}

impl fmt::Debug for CallInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CallInfo").field("sid", &self.sid).field("direction", &self.direction).finish_non_exhaustive()
    }
}

/// A text message that has come in.
#[derive(Clone, PartialEq, Eq)]
pub struct IncomingText {
    /// The carrier's id for it. A webhook that is repeated has the same one.
    pub id: String,
    /// The sender, as the network gave it.
    pub from: String,
    /// The words.
    pub body: String,
}

/// The server's side of a carrier, for calls that it did not [dial](crate::Carrier::dial) itself.
/// Its methods run on the async runtime and must not block.
pub trait Host: Send + Sync + 'static {
    /// Whatever holds a call's place from its webhook to its stream, such as a semaphore permit.
    /// It is dropped if the stream never comes.
    type Ticket: Send + 'static;

    /// Decides whether to take a call; `None` gives the other party a busy signal.
    /// A repeated webhook for a call that was admitted is not asked about again.
    fn admit(&self, call: &CallInfo) -> Option<Self::Ticket>;

    /// Takes an admitted call whose stream has started, usually by spawning its task.
    fn accept(&self, leg: Leg, ticket: Self::Ticket);

    /// Told of every fault once, before or during a call, for metrics. It has already been logged.
    fn fault(&self, fault: &Fault);

    /// Takes a text message. Returns false if it could not be kept, and the carrier is then told so.
    fn text<'a>(&'a self, _: &'a IncomingText) -> BoxFuture<'a, bool> {
        ready(true).boxed()
    }

    /// Told of each request to this carrier's API that failed, for metrics.
    fn request_failed(&self, _carrier: &'static str) {}

    /// Whether some node may be holding the call with this carrier's id. Only [shared](crate::PublicUrl::is_shared)
    /// carriers ask, before they hang up a call that they have no stream for.
    fn is_held<'a>(&'a self, _sid: &'a str) -> BoxFuture<'a, bool> {
        ready(false).boxed()
    }
}

/// A call's place with the host. Call it with the call's leg, or drop it to give the place back.
pub type Admission = Box<dyn FnOnce(Leg) + Send>;

/// Any [`Host`], as a carrier holds it.
#[derive(Clone)]
pub struct Reception(Arc<dyn AnyHost>);

impl Reception {
    /// Hides the host's type.
    pub fn new(host: Arc<impl Host>) -> Self {
        Self(host)
    }

    /// Asks the host to take a call.
    pub fn admit(&self, call: &CallInfo) -> Option<Admission> {
        Arc::clone(&self.0).admission(call)
    }

    /// Logs a fault and tells the host of it.
    pub fn report(&self, call_sid: Option<&str>, fault: &Fault) {
        tracing::warn!(call_sid, fault = fault.label(), "{fault}");
        self.0.tell(fault);
    }

    /// Passes on a carrier's reply, and tells the host if it is a failure.
    pub(crate) fn noted<T>(&self, carrier: &'static str, reply: Result<T, CarrierError>) -> Result<T, CarrierError> {
        // These two are refused before any request is made.
        if reply.as_ref().is_err_and(|error| !matches!(error, CarrierError::Invalid(_) | CarrierError::Unsupported(_)))
        {
            self.0.tell_failure(carrier);
        }
        reply
    }

    pub(crate) async fn text(&self, text: &IncomingText) -> bool {
        self.0.take_text(text).await
    }

    pub(crate) async fn is_held(&self, sid: &str) -> bool {
        self.0.holds(sid).await
    }
}

trait AnyHost: Send + Sync {
    fn admission(self: Arc<Self>, call: &CallInfo) -> Option<Admission>;
    fn tell(&self, fault: &Fault);
    fn take_text<'a>(&'a self, text: &'a IncomingText) -> BoxFuture<'a, bool>;
    fn tell_failure(&self, carrier: &'static str);
    fn holds<'a>(&'a self, sid: &'a str) -> BoxFuture<'a, bool>;
}

impl<H: Host> AnyHost for H {
    fn admission(self: Arc<Self>, call: &CallInfo) -> Option<Admission> {
        let ticket = self.admit(call)?;
        Some(Box::new(move |leg| self.accept(leg, ticket)))
    }

    fn take_text<'a>(&'a self, text: &'a IncomingText) -> BoxFuture<'a, bool> {
        self.text(text)
    }

    fn tell(&self, fault: &Fault) {
        self.fault(fault);
    }

    fn tell_failure(&self, carrier: &'static str) {
        self.request_failed(carrier);
    }

    fn holds<'a>(&'a self, sid: &'a str) -> BoxFuture<'a, bool> {
        self.is_held(sid)
    }
}
