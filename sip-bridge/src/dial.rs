//! Placing a call: the request, its progress, and how it can fail.

use std::time::Duration;

use tokio::sync::{mpsc, watch};

use crate::{CarrierError, Leg};

/// A call to place.
#[derive(Clone, PartialEq, Eq)]
pub struct Dial {
    /// Our own id for the call, for logs and for naming things at the carrier.
    pub call_id: String,
    /// An E.164 number or a `sip:` address.
    pub to: String,
    /// The caller id, if not the carrier's [own](crate::Carrier::caller_id).
    pub from: Option<String>,
    /// How long to let it ring. Carriers allow 5 seconds to 10 minutes.
    pub ring_timeout: Duration,
    /// When the carrier should cut the answered call, in case we are no longer there to. Carriers allow
    /// 30 seconds to 4 hours.
    pub time_limit: Option<Duration>,
    /// Asks for [`LegEvent::AnsweredBy`](crate::LegEvent::AnsweredBy), where the carrier has it. Carriers charge
    /// for it.
    pub detect_machine: bool,
}

impl Dial {
    /// A call that rings for 45 seconds.
    pub fn new(call_id: impl Into<String>, to: impl Into<String>) -> Self {
        let (call_id, to, ring_timeout) = (call_id.into(), to.into(), Duration::from_secs(45));
        Self { call_id, to, from: None, ring_timeout, time_limit: None, detect_machine: false }
    }
}

/// News of a call that is being placed.
#[derive(Debug)]
pub enum DialEvent {
    /// A carrier has taken the call. Keep both, for [`Carrier::hang_up`](crate::Carrier::hang_up) after a restart.
    Placed {
        /// The carrier's name.
        carrier: &'static str,
        /// The carrier's id for the call.
        sid: String,
    },
    /// The phone is ringing.
    Ringing,
    /// The last event: it was answered, and audio can flow.
    Answered(Box<Leg>),
    /// The last event: there will be no conversation.
    Failed(DialError),
}

/// Whether the other party's phone rang.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rang {
    /// Certainly not.
    No,
    /// It may have.
    Maybe,
    /// It did.
    Yes,
}

/// Why a call was not connected.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DialFailure {
    /// The line was busy, or the call was declined.
    Busy,
    /// Nobody picked up.
    NoAnswer,
    /// It was withdrawn.
    Cancelled,
    /// The carrier refused it, could not connect it, or connected no audio.
    Failed,
    /// The carrier never said what became of it.
    Unknown,
}

/// A call that was not connected.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{detail}")]
pub struct DialError {
    /// Why.
    pub reason: DialFailure,
    /// Whether the phone rang.
    pub rang: Rang,
    /// The cause in words, fit for a log.
    pub detail: String,
}

impl DialError {
    /// A failure with its explanation.
    pub fn new(reason: DialFailure, rang: Rang, detail: impl Into<String>) -> Self {
        Self { reason, rang, detail: detail.into() }
    }
}

impl From<CarrierError> for DialError {
    /// For an error from the request that creates the call.
    fn from(error: CarrierError) -> Self {
        let (reason, rang) =
            if error.may_have_acted() { (DialFailure::Unknown, Rang::Maybe) } else { (DialFailure::Failed, Rang::No) };
        Self::new(reason, rang, error.to_string())
    }
}

/// A call that is being placed. It always comes to a last event. Dropping it cancels the call.
#[derive(Debug)]
pub struct Dialling {
    events: mpsc::UnboundedReceiver<DialEvent>,
    cancel: watch::Sender<bool>,
}

impl Dialling {
    /// For carriers: runs `place` on a task of its own, so that it can tidy up after the `Dialling` is dropped.
    pub fn spawn<F>(place: impl FnOnce(DialProgress) -> F) -> Self
    where
        F: Future<Output = Result<Leg, DialError>> + Send + 'static,
    {
        let ((sender, events), (cancel, cancelled)) = (mpsc::unbounded_channel(), watch::channel(false));
        let outcome = place(DialProgress { events: sender.clone(), cancelled });
        tokio::spawn(async move {
            _ = sender.send(outcome.await.map_or_else(DialEvent::Failed, |leg| DialEvent::Answered(Box::new(leg))));
        });
        Self { events, cancel }
    }

    /// The next event. Cancel-safe. Do not ask again after the last.
    pub async fn next(&mut self) -> DialEvent {
        let lost = || DialError::new(DialFailure::Unknown, Rang::Maybe, "the task that placed the call stopped");
        self.events.recv().await.unwrap_or_else(|| DialEvent::Failed(lost()))
    }

    /// Waits for the last event.
    pub async fn answered(mut self) -> Result<Leg, DialError> {
        loop {
            match self.next().await {
                DialEvent::Placed { .. } | DialEvent::Ringing => {}
                DialEvent::Answered(leg) => return Ok(*leg),
                DialEvent::Failed(error) => return Err(error),
            }
        }
    }

    /// Stops the ringing. The last event still comes, and is `Answered` if the answer came first.
    pub fn cancel(&self) {
        self.cancel.send_replace(true);
    }
}

/// A carrier's end of a [`Dialling`].
#[derive(Debug)]
pub struct DialProgress {
    events: mpsc::UnboundedSender<DialEvent>,
    cancelled: watch::Receiver<bool>,
}

impl DialProgress {
    /// Reports [`DialEvent::Placed`].
    pub fn placed(&self, carrier: &'static str, sid: &str) {
        _ = self.events.send(DialEvent::Placed { carrier, sid: sid.into() });
    }

    /// Reports [`DialEvent::Ringing`].
    pub fn ringing(&self) {
        _ = self.events.send(DialEvent::Ringing);
    }

    /// Whether the call is no longer wanted.
    pub fn is_cancelled(&self) -> bool {
        *self.cancelled.borrow() || self.events.is_closed()
    }

    /// Waits until the call is no longer wanted. Cancel-safe.
    pub async fn cancelled(&self) {
        _ = self.cancelled.clone().wait_for(|cancelled| *cancelled).await;
    }
}
