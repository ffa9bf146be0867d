//! Webhooks that are yet to be delivered. Each is written in the transaction that stores what it reports.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value as Json, json};

use crate::db::{Row, Transaction, sql};
use crate::events::StoredEvent;
use crate::{Result, Store, StoredCall, secret};

const HOUR: u64 = 3600;
/// Seconds to wait after each failure: three days in all.
const BACKOFF: [u64; 12] = [1, 5, 15, 60, 300, 1800, 2 * HOUR, 5 * HOUR, 10 * HOUR, 14 * HOUR, 20 * HOUR, 24 * HOUR];
/// The longest wait that a receiver can ask for.
const LONGEST_WAIT: Duration = Duration::from_hours(24);

/// A message that its holder is to post.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Webhook {
    /// The same at every attempt, so that a receiver can drop repeats.
    pub id: String,
    /// JSON.
    pub body: String,
    /// Which attempt this is, from 1.
    pub attempt: u32,
}

/// How many webhooks are undelivered.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Outbox {
    /// Those that will be tried.
    pub pending: u64,
    /// Those that failed every attempt.
    pub given_up: u64,
}

pub(crate) fn after(wait: Duration) -> Timestamp {
    Timestamp::now().checked_add(wait).unwrap_or(Timestamp::MAX)
}

impl Store {
    /// Queues the call's result or, given its event, an alert.
    pub(crate) async fn queue_webhook(
        &self,
        tx: &mut Transaction,
        call: &StoredCall,
        alert: Option<&StoredEvent>,
    ) -> Result<()> {
        // A command that was run without the server's settings can be the one that closes a call after a crash.
        let wanted = sql!("SELECT wants_webhooks AS n FROM documents WHERE call_id = $1", call.id);
        if self.0.settings.webhook_url.is_none() && wanted.number(tx).await? == 0 {
            return Ok(());
        }
        let (now, mut data) = (Timestamp::now(), json!(call));
        let (kind, id) = match alert {
            Some(alert) => {
                data["alert"] = serde_json::from_str::<Json>(&alert.json)?;
                ("call.alert", format!("msg_{}_{}", call.id, alert.seq))
            }
            None => ("call.ended", format!("msg_{}_ended", call.id)),
        };
        let insert = sql!(
            "INSERT INTO webhooks (id, call_id, body, due_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
            id,
            call.id,
            json!({"type": kind, "timestamp": now, "data": data}).to_string(),
            now,
        );
        insert.run(tx).await.map(drop)
    }

    /// Takes up to `limit` webhooks that are due. One that is not reported on within `lease` comes due again.
    pub async fn lease_webhooks(&self, limit: u32, lease: Duration) -> Result<Vec<Webhook>> {
        let (now, skip_locked) = (Timestamp::now(), self.db().skip_locked());
        if self.db().query(sql!("SELECT id FROM webhooks WHERE due_at <= $1 LIMIT 1", now)).await?.is_empty() {
            return Ok(Vec::new());
        }
        let take = sql!(
            "WITH due AS MATERIALIZED (SELECT id FROM webhooks WHERE due_at <= $1 ORDER BY due_at LIMIT $2 {skip_locked})
             UPDATE webhooks SET due_at = $3, attempts = attempts + 1 WHERE id IN (SELECT id FROM due)
             RETURNING id, body, attempts",
            now,
            limit,
            after(lease),
        );
        let webhook =
            |row: &Row| Ok(Webhook { id: row.get("id")?, body: row.get("body")?, attempt: row.get("attempts")? });
        self.db().write(take).await?.iter().map(webhook).collect()
    }

    /// Forgets a webhook that has arrived.
    pub async fn webhook_delivered(&self, webhook: &Webhook) -> Result<()> {
        self.db().write(sql!("DELETE FROM webhooks WHERE id = $1", webhook.id)).await.map(drop)
    }

    /// Schedules the next attempt, no sooner than the receiver asked. Returns its time, or `None` on giving up.
    pub async fn webhook_failed(&self, webhook: &Webhook, retry_after: Option<Duration>) -> Result<Option<Timestamp>> {
        // Up to a fifth longer, so that the retries after an outage do not all come at once.
        let spread = 1.0 + f64::from(secret::random_bytes::<4>()[0]) / 255.0 / 5.0;
        let due = BACKOFF.get(webhook.attempt.saturating_sub(1) as usize).map(|seconds| {
            after(Duration::from_secs(*seconds).mul_f64(spread).max(retry_after.unwrap_or_default().min(LONGEST_WAIT)))
        });
        let update =
            sql!("UPDATE webhooks SET due_at = $3 WHERE id = $1 AND attempts = $2", webhook.id, webhook.attempt, due);
        self.db().write(update).await?;
        Ok(due)
    }

    /// Starts afresh with the webhooks that were given up. Returns how many there were.
    pub async fn retry_webhooks(&self) -> Result<usize> {
        let retry =
            sql!("UPDATE webhooks SET due_at = $1, attempts = 0 WHERE due_at IS NULL RETURNING id", Timestamp::now());
        Ok(self.db().write(retry).await?.len())
    }

    /// Counts the webhooks that are undelivered.
    pub async fn outbox(&self) -> Result<Outbox> {
        let count = sql!("SELECT COUNT(due_at) AS pending, COUNT(*) - COUNT(due_at) AS given_up FROM webhooks");
        let counts = |row: &Row| Ok(Outbox { pending: row.get("pending")?, given_up: row.get("given_up")? });
        self.db().query(count).await?.first().map_or(Ok(Outbox::default()), counts)
    }
}
