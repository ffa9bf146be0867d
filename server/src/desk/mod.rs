//! What can be asked of the server, whatever way it is asked. Any node's desk serves any call.

mod control;
mod order;
mod proof;
mod refusal;
mod text;

use std::sync::Arc;
use std::time::Duration;

use earwitness_call::EndReason;
use earwitness_sip_bridge::Carrier;
use earwitness_store::{Limits, Status, Store, StoreError, StoredCall};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use tokio::sync::{Mutex, Notify};

use crate::policy::{Permitted, Policy};
use crate::switchboard::Switchboard;
pub(crate) use order::{Options, Order, SIMULATOR, Simulation};
pub(crate) use refusal::Refusal;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub(crate) struct Desk {
    pub board: Arc<Switchboard>,
    pub policy: Arc<Policy>,
    pub carriers: Vec<Arc<dyn Carrier>>,
    /// Tells this node's dialler that a call may be due. Other nodes' diallers find it at their next look.
    pub due: Notify,
    /// Held while an uploaded recording is judged, as one takes a core and up to half a gigabyte.
    pub upload: Arc<Mutex<()>>,
}

impl Desk {
    pub fn new(board: Arc<Switchboard>, policy: Arc<Policy>, carriers: Vec<Arc<dyn Carrier>>) -> Arc<Self> {
        Arc::new(Self { board, policy, carriers, due: Notify::new(), upload: Arc::default() })
    }

    pub fn store(&self) -> &Store {
        &self.board.store
    }

    pub fn carrier(&self, name: &str) -> Option<&Arc<dyn Carrier>> {
        self.carriers.iter().find(|carrier| carrier.name() == name)
    }

    pub fn limits(&self) -> Limits {
        let settings = &self.policy.settings;
        let at_once = u32::try_from(settings.max_at_once.get()).unwrap_or(u32::MAX);
        Limits { at_once, per_number: settings.max_per_number.get(), per_number_window: DAY }
    }

    /// The callee's date at `at`. The server's own stands in only while their possible zones disagree.
    pub fn day_of(&self, callee: &Permitted, at: Timestamp) -> Date {
        let day_in = |zone: &TimeZone| zone.to_datetime(at).date();
        let first = callee.zones.first().map(day_in);
        let agreed = first.filter(|day| callee.zones.iter().all(|zone| day_in(zone) == *day));
        agreed.unwrap_or_else(|| self.board.config.day_at(at))
    }

    /// Ends a call that has no conversation, if its status is one of `from`.
    pub async fn close(
        &self,
        id: &str,
        from: &[Status],
        reason: EndReason,
        why: Option<&str>,
    ) -> Result<StoredCall, StoreError> {
        let call = self.store().close(id, from, reason, why).await?;
        self.board.metrics.ended(reason);
        tracing::info!(id, reason = reason.as_str(), why, "call ended");
        Ok(call)
    }

    pub async fn refuse_if_blocked(&self, number: &str) -> Result<(), Refusal> {
        if self.store().is_blocked(number).await? { Err(StoreError::DoNotCall.into()) } else { Ok(()) }
    }
}
