//! Closing the calls of nodes that have died.

use std::fs;
use std::time::Duration;

use earwitness_call::EndReason;
use jiff::Timestamp;

use super::Node;
use crate::calls::Ending;
use crate::db::sql;
use crate::{Result, Status, StoreError, StoredCall};

/// No phone rings this long. A call that is still dialling was claimed by a node that never heard the commit.
const LONGEST_DIAL: Duration = Duration::from_mins(15);

impl Node {
    /// Ends the calls of dead nodes, and returns them. Call it at the start and every few seconds.
    ///
    /// A live call ends as `server_lost`. One that was dialling ends as `dial_unknown`, and is never dialled again.
    pub async fn recover(&self) -> Result<Vec<StoredCall>> {
        let (store, now) = (self.store(), Timestamp::now());
        let mut dead = Vec::new();
        for node in store.db().query(sql!("SELECT id, alive_until FROM nodes WHERE id <> $1", self.id())).await? {
            let id: String = node.get("id")?;
            if self.is_dead(&id, node.time("alive_until")? < now) {
                dead.push(id);
            }
        }
        for id in dead {
            store.db().write(sql!("DELETE FROM nodes WHERE id = $1", id)).await?;
            _ = fs::remove_file(store.node_file(&id));
        }
        let orphans = sql!(
            "SELECT id, status, owner FROM calls WHERE status IN ('dialling', 'live')
             AND (status = 'dialling' AND due_at < $1 OR owner <> $2 AND owner NOT IN (SELECT id FROM nodes))",
            now - LONGEST_DIAL,
            self.id(),
        );
        let mut closed = Vec::new();
        for orphan in store.db().query(orphans).await? {
            let (id, owner, status): (String, String, _) =
                (orphan.get("id")?, orphan.get("owner")?, orphan.get("status")?);
            let reason = if status == Status::Live { EndReason::ServerLost } else { EndReason::DialUnknown };
            match store.end(&id, &[status], Some(&owner), Ending::Cut { reason, message: None }).await {
                Ok((call, chore)) => {
                    store.try_chore(&id, chore).await;
                    closed.push(call);
                }
                // Another node was quicker.
                Err(StoreError::WrongStatus(_) | StoreError::NotFound) => {}
                Err(error) => tracing::error!(id, "a cut call could not be closed: {}", error.with_cause()),
            }
        }
        Ok(closed)
    }

    fn is_dead(&self, id: &str, lease_lapsed: bool) -> bool {
        match self.store().holds_its_lock(id) {
            Some(false) => true,
            // On one machine the lock is the truth, even if the machine has been asleep.
            Some(true) if !self.store().db().spans_machines() => false,
            _ => lease_lapsed && self.life.may_judge_leases(),
        }
    }
}
