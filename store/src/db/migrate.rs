//! Brings a database up to this release's version.

use sqlx::Executor;

use super::{Database, commit, sql};
use crate::{Result, StoreError};

/// Step `n` makes version `n + 1`. A step that has been released is never edited.
const STEPS: [&str; 2] = [include_str!("../../migrations/1.sql"), include_str!("../../migrations/2.sql")];

impl Database {
    /// All steps go in one transaction that runs alone, so a crash or a second process sees all of them or none.
    pub(super) async fn migrated(self) -> Result<Self> {
        let mut tx = self.begin_alone().await?;
        sql!("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)").run(&mut tx).await?;
        let found = sql!("SELECT COALESCE(MAX(version), 0) AS n FROM migrations").number(&mut tx).await?;
        let known = STEPS.len() as i64;
        if found > known {
            return Err(StoreError::TooNew { found, known });
        }
        for version in found + 1..=known {
            tx.execute(STEPS[version as usize - 1]).await?;
            sql!("INSERT INTO migrations (version) VALUES ($1)", version).run(&mut tx).await?;
        }
        commit(tx).await?;
        Ok(self)
    }
}
