//! Tells a line with no audio, as on hold, from a socket that is dead.
//!
//! While no audio comes, the socket is pinged. A pong shows that it is alive, and that no audio was stuck ahead
//! of it, so that the time before can be filled with silence.

use std::time::Duration;

use tokio::time::Instant;

const PING_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct Pulse {
    timeout: Duration,
    /// When to ping, or to give up on the ping that is out.
    due: Instant,
    unanswered: Option<Instant>,
    /// The last ping that was answered, if no audio has come since.
    answered: Option<Instant>,
}

pub(super) enum Check {
    Wait,
    Ping,
    Dead,
}

impl Pulse {
    pub(super) fn new(timeout: Duration, now: Instant) -> Self {
        Self { timeout, due: now + PING_INTERVAL.min(timeout), unanswered: None, answered: None }
    }

    pub(super) fn heard_audio(&mut self, now: Instant) {
        *self = Self::new(self.timeout, now);
    }

    /// If this answers a ping with no audio between: the time up to which there surely was none, if any yet.
    /// It trails by one ping, to leave room for audio that is late inside the carrier.
    pub(super) fn heard_pong(&mut self, now: Instant) -> Option<Option<Instant>> {
        let (ping, before) = (self.unanswered?, self.answered);
        *self = Self { answered: Some(ping), ..Self::new(self.timeout, now) };
        Some(before)
    }

    pub(super) fn due(&self) -> Instant {
        self.due
    }

    /// The wait is counted from the ping, so that our own lateness is never blamed on the carrier.
    pub(super) fn check(&mut self, now: Instant) -> Check {
        if now < self.due {
            return Check::Wait;
        }
        self.due = now + self.timeout;
        if self.unanswered.replace(now).is_some() { Check::Dead } else { Check::Ping }
    }
}
