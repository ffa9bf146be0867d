//! What each node does over and over, besides its calls.

use std::sync::Arc;
use std::time::Duration;

use earwitness_sip_bridge::{Carrier, CarrierError};
use earwitness_store::StoreError;
use tokio::time::sleep;

use crate::desk::Desk;

const COMMANDS: Duration = Duration::from_millis(200);
const RECOVERY: Duration = Duration::from_secs(1);
const SWEEP: Duration = Duration::from_secs(60);
/// The waits before each try at hanging up, in seconds. After them, the carrier's own time limit ends the call.
const HANG_UP_WAITS: [u64; 4] = [0, 1, 5, 25];

/// Delivers commands from other nodes, closes dead nodes' calls, and applies retention.
pub(crate) async fn run(desk: Arc<Desk>) {
    tokio::join!(
        every(COMMANDS, "collect commands", || desk.collect_commands()),
        every(RECOVERY, "look for calls that were cut", || recover(&desk)),
        every(SWEEP, "make older calls searchable", || desk.store().digest_older_calls()),
        every(SWEEP, "delete old calls", || desk.store().sweep()),
    );
}

async fn every<T, F: Future<Output = Result<T, StoreError>>>(period: Duration, what: &str, chore: impl Fn() -> F) {
    let mut failing = false;
    loop {
        let failure = chore().await.err();
        // An outage is logged once.
        if let (Some(error), false) = (&failure, failing) {
            tracing::warn!("cannot {what}: {error}");
        }
        failing = failure.is_some();
        sleep(period).await;
    }
}

async fn recover(desk: &Desk) -> Result<(), StoreError> {
    for call in desk.board.node.recover().await? {
        if let Some(reason) = call.end_reason {
            desk.board.metrics.ended(reason);
            tracing::warn!(id = call.id, reason = reason.as_str(), "closed a call whose server was lost");
        }
        if let (Some(carrier), Some(sid)) = (call.route.and_then(|name| desk.carrier(&name)), call.carrier_id) {
            tokio::spawn(hang_up(carrier.clone(), sid));
        }
    }
    Ok(())
}

async fn hang_up(carrier: Arc<dyn Carrier>, sid: String) {
    for wait in HANG_UP_WAITS {
        sleep(Duration::from_secs(wait)).await;
        let Err(error) = carrier.hang_up(&sid).await else { return };
        tracing::warn!(call_sid = sid, "cannot hang up a call that was cut: {error}");
        if matches!(error, CarrierError::Invalid(_) | CarrierError::Unsupported(_)) {
            return;
        }
    }
}
