//! Taking a queued call to dial it, and giving it back.

use std::sync::Arc;

use earwitness_call::EndReason;
use earwitness_evidence::Contract;
use jiff::Timestamp;
use sqlx::AnyConnection;

use super::Node;
use crate::calls::{Ending, count_active, load, settle_attempt};
use crate::db::{Transaction, commit, sql};
use crate::error::check_name;
use crate::{Limits, Result, Status, StoreError, StoredCall, do_not_call, tokens};

/// The queued call that has waited longest of those that `limits` let go now.
async fn next_due(connection: &mut AnyConnection, only: Option<&str>, limits: &Limits) -> Result<Option<String>> {
    let now = Timestamp::now();
    let mut query = sql!(
        "SELECT id FROM calls c WHERE status = 'queued' AND due_at <= $1 AND (number LIKE 'sim:%' OR (
            NOT EXISTS (SELECT 1 FROM calls o WHERE o.number = c.number AND o.status IN ('dialling', 'live'))
            AND ((SELECT COUNT(*) FROM attempts a WHERE a.number = c.number AND a.started_at > $2) < $3
                OR EXISTS (SELECT 1 FROM outreach r WHERE r.id = c.id))))",
        now,
        limits.window_before(now),
        limits.per_number,
    );
    if let Some(id) = only {
        query.push(" AND id = ").push_value(id);
    }
    query.push(" ORDER BY due_at, id LIMIT 1");
    match query.optional(connection).await? {
        Some(row) if count_active(connection).await? < limits.at_once.into() => row.get("id"),
        _ => Ok(None),
    }
}

impl Node {
    /// Takes the next call that is due and within the limits. Ask the carrier only after this returns.
    ///
    /// By then the call is durably [`Status::Dialling`], so no crash can have it dialled again. This is the one place
    /// where its contract comes back unmasked. A call that may no longer be dialled is ended instead.
    pub async fn claim(&self, limits: &Limits) -> Result<Option<StoredCall>> {
        self.claim_next(None, limits).await
    }

    /// As [`Node::claim`], but takes only the call with this id.
    pub async fn claim_call(&self, id: &str, limits: &Limits) -> Result<Option<StoredCall>> {
        self.claim_next(Some(id), limits).await
    }

    async fn claim_next(&self, only: Option<&str>, limits: &Limits) -> Result<Option<StoredCall>> {
        let (store, db) = (self.store(), self.store().db());
        // The first look takes no lock, as there is mostly nothing to do.
        while store.check_disk().is_ok() && next_due(&mut *db.read().await?, only, limits).await?.is_some() {
            let mut tx = db.begin_alone().await?;
            let Some(id) = next_due(&mut tx, only, limits).await? else { break };
            let call = match store.hold(&mut tx, &id, &[Status::Queued]).await {
                // It was cancelled or deleted this instant.
                Err(StoreError::WrongStatus(_) | StoreError::NotFound) => continue,
                call => call?,
            };
            match self.contract_to_dial(&mut tx, &call).await? {
                Ok(contract) => {
                    let call = self.mark_dialling(&mut tx, &call).await?;
                    commit(tx).await?;
                    return Ok(Some(StoredCall { contract, ..call }));
                }
                Err(ending) => {
                    store.end_and_report(&mut tx, call, ending).await?;
                    commit(tx).await?;
                }
            }
        }
        Ok(None)
    }

    /// The contract with its secrets, or why the call must end undialled.
    async fn contract_to_dial(&self, tx: &mut Transaction, call: &StoredCall) -> Result<Result<Arc<Contract>, Ending>> {
        if do_not_call::contains(tx, &call.to).await? {
            return Ok(Err(Ending::Cut { reason: EndReason::DoNotCall, message: None }));
        }
        if tokens::trial_is_over(tx, call.token_id.as_deref()).await? {
            return Ok(Err(Ending::cut(EndReason::Cancelled, "the trial ended before the call was dialled")));
        }
        let sealed =
            sql!("SELECT sealed_contract FROM documents WHERE call_id = $1 AND sealed_contract IS NOT NULL", call.id);
        let Some(sealed) = sealed.optional(tx).await? else { return Ok(Ok(call.contract.clone())) };
        Ok(match self.store().0.seal.open(&call.id, &sealed.get::<String>("sealed_contract")?) {
            Some(whole) => Ok(serde_json::from_str(&whole)?),
            None => Err(Ending::cut(EndReason::Error, "the contract was encrypted with a secret that this node lacks")),
        })
    }

    async fn mark_dialling(&self, tx: &mut Transaction, call: &StoredCall) -> Result<StoredCall> {
        let (attempt, now) = (call.attempts + 1, Timestamp::now());
        sql!(
            "UPDATE calls SET status = 'dialling', owner = $2, attempts = $3, due_at = $4 WHERE id = $1",
            call.id,
            self.id(),
            attempt,
            now
        )
        .run(tx)
        .await?;
        sql!(
            "INSERT INTO attempts (call_id, attempt, number, started_at) VALUES ($1, $2, $3, $4)",
            call.id,
            attempt,
            call.to,
            now
        )
        .run(tx)
        .await?;
        load(tx, &call.id).await
    }

    /// Notes which carrier has this node's call and, once it is known, the carrier's id for it.
    pub async fn set_route(&self, id: &str, route: &str, carrier_id: Option<&str>) -> Result<()> {
        carrier_id.map_or(Ok(()), |carrier_id| check_name("a carrier's id", carrier_id))?;
        let mut tx = self.store().db().begin().await?;
        // A short call can be over before the carrier's answer arrives.
        let call = self.hold_own(&mut tx, id, &[Status::Dialling, Status::Live, Status::Ended]).await?;
        sql!("UPDATE calls SET route = $2, carrier_id = $3 WHERE id = $1", id, route, carrier_id).run(&mut tx).await?;
        sql!(
            "UPDATE attempts SET route = $2, carrier_id = $3 WHERE call_id = $1 AND attempt = $4",
            id,
            route,
            carrier_id,
            call.attempts
        )
        .run(&mut tx)
        .await?;
        commit(tx).await
    }

    /// Queues a call that this node is dialling again, for `not_before`.
    ///
    /// If `counted`, the attempt stands with `why` as its outcome. If not, no phone rang, and it is forgotten.
    /// Commands that were left for the call still come to this node.
    pub async fn requeue(&self, id: &str, not_before: Timestamp, counted: bool, why: &str) -> Result<()> {
        let mut tx = self.store().db().begin().await?;
        let attempts = self.hold_own(&mut tx, id, &[Status::Dialling]).await?.attempts - u32::from(!counted);
        sql!("DELETE FROM attempts WHERE call_id = $1 AND attempt > $2", id, attempts).run(&mut tx).await?;
        settle_attempt(&mut tx, id, why).await?;
        sql!(
            "UPDATE calls SET status = 'queued', owner = NULL, route = NULL, carrier_id = NULL, attempts = $2,
                not_before = $3, due_at = $3 WHERE id = $1",
            id,
            attempts,
            not_before,
        )
        .run(&mut tx)
        .await?;
        commit(tx).await
    }

    async fn hold_own(&self, tx: &mut Transaction, id: &str, allowed: &[Status]) -> Result<StoredCall> {
        let call = self.store().hold(tx, id, allowed).await?;
        if call.owner.as_deref() == Some(self.id()) { Ok(call) } else { Err(StoreError::WrongStatus(call.status)) }
    }
}
