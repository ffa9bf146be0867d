//! Deleting calls, and the work on their files that follows a commit.
//!
//! Files cannot join a transaction. So the transaction notes a chore, which is done at once and then struck off.
//! If the process dies in between, a later sweep by any node does it.

use std::io::ErrorKind;
use std::time::Duration;

use jiff::Timestamp;

use crate::calls::new_id;
use crate::db::{Transaction, commit, sql};
use crate::error::disk;
use crate::outbox::after;
use crate::{Result, Status, Store, StoreError};

/// How long a chore is left to the process that took it.
const CHORE_LEASE: Duration = Duration::from_mins(5);

/// Returns the chore's id.
pub(crate) async fn add_chore(tx: &mut Transaction, call_id: &str) -> Result<String> {
    let id = new_id("chore");
    sql!("INSERT INTO chores (id, call_id, due_at) VALUES ($1, $2, $3)", id, call_id, after(CHORE_LEASE))
        .run(tx)
        .await?;
    Ok(id)
}

impl Store {
    /// Deletes a call with its log, audio, folder, outside records and undelivered webhooks.
    ///
    /// One that is dialling or live must end first. Its idempotency key stays spent.
    pub async fn delete(&self, id: &str) -> Result<()> {
        let mut tx = self.db().begin().await?;
        self.hold(&mut tx, id, &[Status::Draft, Status::Queued, Status::Ended]).await?;
        sql!("DELETE FROM calls WHERE id = $1", id).run(&mut tx).await?;
        // A message that a contact left on the call.
        sql!("DELETE FROM replies WHERE id = $1", id).run(&mut tx).await?;
        sql!("UPDATE idempotency_keys SET fingerprint = NULL, sealed_request = NULL WHERE call_id = $1", id)
            .run(&mut tx)
            .await?;
        let chore = add_chore(&mut tx, id).await?;
        commit(tx).await?;
        self.try_chore(id, Some(chore)).await;
        Ok(())
    }

    /// Deletes the calls that are past their retention, and does the chores that were left. Returns how many it deleted.
    pub async fn sweep(&self) -> Result<u64> {
        let left = sql!("SELECT id, call_id FROM chores WHERE due_at <= $1 LIMIT 1000", Timestamp::now());
        for chore in self.db().query(left).await? {
            let (id, call_id): (String, String) = (chore.get("id")?, chore.get("call_id")?);
            let take = sql!(
                "UPDATE chores SET due_at = $3 WHERE id = $1 AND due_at <= $2 RETURNING id",
                id,
                Timestamp::now(),
                after(CHORE_LEASE),
            );
            if !self.db().write(take).await?.is_empty() {
                self.try_chore(&call_id, Some(id)).await;
            }
        }
        self.forget_old_threads().await?;
        match self.0.settings.retention_days {
            Some(days) => self.delete_older_than(Duration::from_hours(24 * u64::from(days.get()))).await,
            None => Ok(0),
        }
    }

    /// One call to a transaction, so that live calls' writes get their turns in between.
    async fn delete_older_than(&self, age: Duration) -> Result<u64> {
        let (cutoff, mut deleted) = (Timestamp::now().checked_sub(age).unwrap_or(Timestamp::MIN), 0);
        loop {
            // A result that is still on its way is not taken from under its receiver.
            let old = sql!(
                "SELECT id FROM calls c WHERE ended_at <= $1
                 AND NOT EXISTS (SELECT 1 FROM webhooks w WHERE w.call_id = c.id AND w.due_at IS NOT NULL) LIMIT 100",
                cutoff
            );
            let old = self.db().query(old).await?;
            if old.is_empty() {
                return Ok(deleted);
            }
            for call in old {
                match self.delete(&call.get::<String>("id")?).await {
                    Ok(()) => deleted += 1,
                    Err(StoreError::NotFound) => {}
                    Err(error) => return Err(error),
                }
            }
        }
    }

    /// Does a chore. A failure is only logged, as the chore stays for a later sweep.
    pub(crate) async fn try_chore(&self, call_id: &str, chore: Option<String>) {
        let Some(chore) = chore else { return };
        if let Err(error) = self.do_chore(call_id, &chore).await {
            tracing::warn!(id = call_id, "the call's files are left for later: {}", error.with_cause());
        }
    }

    pub(crate) async fn do_chore(&self, call_id: &str, chore: &str) -> Result<()> {
        self.settle_files(call_id).await?;
        self.db().write(sql!("DELETE FROM chores WHERE id = $1", chore)).await.map(drop)
    }

    /// Completes the files of a call that has ended, or removes those of one that is gone.
    pub(crate) async fn settle_files(&self, id: &str) -> Result<()> {
        let completed = self.complete_files(id).await;
        // Asked afterwards, as the call may have been deleted while they were being written.
        match self.status(id).await {
            Err(StoreError::NotFound) => self.remove_files(id).await,
            status => status.and(completed),
        }
    }

    async fn complete_files(&self, id: &str) -> Result<()> {
        if self.0.audio.uses_s3() {
            self.join_recording(id).await
        } else {
            let hushed = self.hush_recording(id).await;
            self.write_folder(id, self.folder(id)).await.and(hushed)
        }
    }

    async fn remove_files(&self, id: &str) -> Result<()> {
        let folder = self.folder(id);
        match tokio::fs::remove_dir_all(&folder).await {
            Err(cause) if cause.kind() != ErrorKind::NotFound => Err(disk(&folder)(cause)),
            _ => self.0.audio.remove_from_s3(id).await,
        }
    }
}
