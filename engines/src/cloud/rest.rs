//! Leaves a failing vendor alone for a while, so that calls do not each wait to learn the same thing.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

use super::VendorError;

/// The first rest. It doubles with each failure in a row.
const SHORTEST: Duration = Duration::from_secs(1);
/// A stall has cost a callee a wait, so the next try comes later.
const AFTER_STALL: Duration = Duration::from_secs(10);
const LONGEST: Duration = Duration::from_secs(60);
const LONGEST_ASKED: Duration = Duration::from_secs(3_600);

/// Whether one engine may be asked now. All calls share it.
///
/// A first broken connection brings no rest, so the rule for a retry is: try again unless it is resting.
#[derive(Debug, Default)]
pub struct Rest(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    failures: u32,
    until: Option<Instant>,
    cause: Option<VendorError>,
}

impl Rest {
    /// How long until the engine may be asked again.
    pub fn remaining(&self) -> Duration {
        self.state().remaining()
    }

    /// Whether the engine must be passed over now.
    pub fn is_resting(&self) -> bool {
        !self.remaining().is_zero()
    }

    /// Why the engine is resting, if it is.
    pub fn cause(&self) -> Option<VendorError> {
        let state = self.state();
        state.cause.clone().filter(|_| !state.remaining().is_zero())
    }

    /// Notes a failure. A `Retry-After` is obeyed up to an hour.
    pub fn failed(&self, error: &VendorError) {
        let mut state = self.state();
        // Requests that were under way together fail together, and that is one failure.
        let is_new = state.remaining().is_zero();
        state.failures = state.failures.saturating_add(is_new.into());
        let backed_off = |first: Duration| (first * (1 << state.failures.saturating_sub(1).min(8))).min(LONGEST);
        let rest = match error {
            VendorError::Busy { retry_after: Some(asked) } => (*asked).clamp(SHORTEST, LONGEST_ASKED),
            VendorError::Refused(_) => LONGEST,
            VendorError::Stalled => backed_off(AFTER_STALL),
            VendorError::Unreachable(_) if state.failures == 1 => Duration::ZERO,
            VendorError::Unreachable(_) => backed_off(SHORTEST / 2),
            _ => backed_off(SHORTEST),
        };
        state.cause = Some(error.clone());
        state.until = state.until.max(Some(Instant::now() + rest));
    }

    /// Notes that a request was answered. A rest that has begun still runs its time.
    pub fn succeeded(&self) {
        self.state().failures = 0;
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn remaining(&self) -> Duration {
        self.until.map_or(Duration::ZERO, |until| until.saturating_duration_since(Instant::now()))
    }
}
