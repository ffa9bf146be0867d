//! What has passed between agents and their owners: when each contact was reached, and what they sent back.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::db::{commit, name_of, sql};
use crate::{Result, Store, mask};

/// How long both are kept, unless calls are kept for less.
const KEPT_DAYS: u32 = 7;
const PAGE: u32 = 100;

/// How a contact was reached, or reached us.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Medium {
    /// By SMS.
    Text,
    /// On a call.
    Voice,
}

/// One agent's exchanges with one contact.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Thread {
    /// The contact's name.
    pub contact: String,
    /// The name that the agent gives itself.
    pub from: String,
}

/// How often a contact may be reached.
#[derive(Debug, Clone, Copy)]
pub struct Pace {
    /// The most times in any hour, by one medium.
    pub per_hour: u32,
    /// The least time since they were last reached at all.
    pub quiet: Duration,
}

/// Why a contact is left alone for now.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum TooSoon {
    /// [`Pace::per_hour`].
    #[error("the contact has been reached as often as their limit for an hour allows")]
    Hourly,
    /// [`Pace::quiet`].
    #[error("the contact was last reached within the quiet period")]
    Quiet,
}

/// Something that a contact sent to a thread.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reply {
    /// Its place among all replies. It is about the time in milliseconds, so another server's small cursor hides none.
    pub cursor: u64,
    /// How it came.
    pub medium: Medium,
    /// Its words, masked.
    pub text: String,
    /// When it came.
    pub at: Timestamp,
}

impl Store {
    /// Notes that a contact is about to be reached, if their pace allows it on all nodes together.
    ///
    /// A call whose id is noted here is not held to [`Limits::per_number`](crate::Limits) when it is claimed.
    pub async fn reach(&self, id: &str, thread: &Thread, medium: Medium, pace: Pace) -> Result<Result<(), TooSoon>> {
        let mut tx = self.db().begin_alone().await?;
        let (now, medium) = (Timestamp::now(), name_of(medium));
        let lately = sql!(
            "SELECT COUNT(*) AS n FROM outreach WHERE contact = $1 AND medium = $2 AND created_at > $3",
            thread.contact,
            medium,
            now - SignedDuration::from_hours(1),
        );
        if lately.number(&mut tx).await? >= i64::from(pace.per_hour) {
            return Ok(Err(TooSoon::Hourly));
        }
        let since = now.checked_sub(pace.quiet).unwrap_or(Timestamp::MIN);
        let just =
            sql!("SELECT COUNT(*) AS n FROM outreach WHERE contact = $1 AND created_at > $2", thread.contact, since);
        if !pace.quiet.is_zero() && just.number(&mut tx).await? > 0 {
            return Ok(Err(TooSoon::Quiet));
        }
        let insert = sql!(
            "INSERT INTO outreach (id, contact, thread, medium, created_at) VALUES ($1, $2, $3, $4, $5)",
            id,
            thread.contact,
            thread.from,
            medium,
            now,
        );
        insert.run(&mut tx).await?;
        commit(tx).await.map(Ok)
    }

    /// The agents that have reached a contact lately, the latest first.
    pub async fn threads(&self, contact: &str) -> Result<Vec<String>> {
        let query = sql!(
            "SELECT thread FROM outreach WHERE contact = $1 GROUP BY thread ORDER BY MAX(created_at) DESC",
            contact
        );
        self.db().query(query).await?.iter().map(|row| row.get("thread")).collect()
    }

    /// Adds a reply to a thread, unless one with this id is there.
    pub async fn add_reply(&self, id: &str, thread: &Thread, medium: Medium, text: &str) -> Result<()> {
        // One at a time, so that no reader's cursor passes a reply that is yet to be committed.
        let mut tx = self.db().begin_alone().await?;
        let last = sql!("SELECT COALESCE(MAX(seq), 0) AS n FROM replies").number(&mut tx).await?;
        let now = Timestamp::now();
        let insert = sql!(
            "INSERT INTO replies (seq, id, contact, thread, medium, body, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING",
            now.as_millisecond().max(last + 1),
            id,
            thread.contact,
            thread.from,
            name_of(medium),
            mask::text(text),
            now,
        );
        insert.run(&mut tx).await?;
        commit(tx).await
    }

    /// The thread's first hundred replies after `cursor`.
    pub async fn replies(&self, thread: &Thread, cursor: u64) -> Result<Vec<Reply>> {
        let query = sql!(
            "SELECT * FROM replies WHERE contact = $1 AND thread = $2 AND seq > $3 ORDER BY seq LIMIT {PAGE}",
            thread.contact,
            thread.from,
            cursor,
        );
        let mut replies = Vec::new();
        for row in self.db().query(query).await? {
            let (cursor, medium, text) = (row.get("seq")?, row.get("medium")?, row.get("body")?);
            replies.push(Reply { cursor, medium, text, at: row.time("created_at")? });
        }
        Ok(replies)
    }

    /// A cursor that only later replies come after.
    pub async fn latest_reply(&self) -> Result<u64> {
        let query = sql!("SELECT COALESCE(MAX(seq), 0) AS n FROM replies");
        Ok(query.number(&mut *self.db().read().await?).await?.unsigned_abs())
    }

    pub(crate) async fn forget_old_threads(&self) -> Result<()> {
        let days = self.0.settings.retention_days.map_or(KEPT_DAYS, |days| days.get().min(KEPT_DAYS));
        let cutoff = Timestamp::now() - SignedDuration::from_hours(24 * i64::from(days));
        for table in ["outreach", "replies"] {
            self.db().write(sql!("DELETE FROM {table} WHERE created_at < $1", cutoff)).await?;
        }
        Ok(())
    }
}
