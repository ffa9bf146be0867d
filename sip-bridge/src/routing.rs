//! Tries carriers in order, without ever ringing a phone twice.

use std::sync::Arc;

use crate::{Carrier, Dial, DialError, DialEvent, DialFailure, Dialling, Rang};

/// Places a call through the first of `routes` that can take it.
///
/// The next is tried only when one failed and it is certain that the phone did not ring. Each that takes the
/// call reports its own [`DialEvent::Placed`].
pub fn dial_in_order(routes: Vec<Arc<dyn Carrier>>, dial: Dial) -> Dialling {
    Dialling::spawn(async move |progress| {
        let mut failures = Vec::new();
        for carrier in routes {
            if progress.is_cancelled() {
                return Err(DialError::new(DialFailure::Cancelled, Rang::No, "the call was cancelled"));
            }
            let (mut dialling, mut cancelled) = (carrier.dial(dial.clone()), false);
            let error = loop {
                tokio::select! {
                    event = dialling.next() => match event {
                        DialEvent::Placed { carrier, sid } => progress.placed(carrier, &sid),
                        DialEvent::Ringing => progress.ringing(),
                        DialEvent::Answered(leg) => return Ok(*leg),
                        DialEvent::Failed(error) => break error,
                    },
                    () = progress.cancelled(), if !cancelled => {
                        cancelled = true;
                        dialling.cancel();
                    }
                }
            };
            failures.push(format!("{}: {error}", carrier.name()));
            if (error.reason, error.rang) != (DialFailure::Failed, Rang::No) {
                return Err(DialError { detail: failures.join("; "), ..error });
            }
            tracing::warn!(call_id = dial.call_id, carrier = carrier.name(), "the route failed: {error}");
        }
        let detail =
            if failures.is_empty() { "no carrier is set up to place calls".into() } else { failures.join("; ") };
        Err(DialError::new(DialFailure::Failed, Rang::No, detail))
    })
}
