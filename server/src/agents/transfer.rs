//! An agent's one transfer, held to the same rules as one that is asked for through the API.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use earwitness_call::Part;
use earwitness_store::Store;

use super::settings::Address;
use crate::policy::Policy;
use crate::switchboard::Switchboard;

pub(super) struct Transfer {
    policy: Arc<Policy>,
    store: Store,
    ours: String,
    is_left: AtomicBool,
}

impl Transfer {
    pub fn new(board: &Switchboard, ours: &str, is_allowed: bool) -> Self {
        let policy = Policy::new(board.config.dialling.clone(), Vec::new(), None);
        Self { policy, store: board.store.clone(), ours: ours.into(), is_left: is_allowed.into() }
    }

    /// Notes that a phone has been rung, so that a transfer that fails is not tried again.
    pub fn spend(&self) {
        self.is_left.store(false, Ordering::Relaxed);
    }

    /// What has the call put through, or why it may not be. A SIP address is the operator's own.
    pub async fn to(&self, Address(to): &Address) -> Result<Part, String> {
        if !self.is_left.load(Ordering::Relaxed) {
            return Err("this call cannot be transferred".into());
        }
        if !to.starts_with("sip:") {
            let number = self.policy.permit_transfer(to, self.ours.clone()).await.map_err(|why| why.to_string())?;
            if self.store.is_blocked(&number).await.map_err(|error| error.to_string())? {
                return Err("the number is on the do-not-call list".into());
            }
        }
        Ok(Part::Transfer(to.clone()))
    }
}
