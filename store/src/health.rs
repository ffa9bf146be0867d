//! Whether a new call could be saved.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use crate::db::sql;
use crate::error::disk;
use crate::{Result, Store, files};

/// How often the disk and the database are probed, and how long the database has to answer.
const EVERY: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(3);

/// Why new calls must be refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Unhealthy {
    /// The data folder's disk has less room than `min_free_mb`.
    #[error("the disk is full")]
    DiskFull,
    /// The database does not answer, or refuses writes.
    #[error("the database is down")]
    DatabaseDown,
}

#[derive(Default)]
pub(crate) struct Health {
    disk_full: AtomicBool,
    reads_fail: AtomicBool,
    writes_fail: AtomicBool,
}

impl Store {
    /// Whether new calls can be taken, as last probed. It costs nothing and never waits.
    pub fn health(&self) -> Result<(), Unhealthy> {
        self.check_disk()?;
        let Health { reads_fail, writes_fail, .. } = &self.0.health;
        if reads_fail.load(Relaxed) || writes_fail.load(Relaxed) { Err(Unhealthy::DatabaseDown) } else { Ok(()) }
    }

    pub(crate) fn check_disk(&self) -> Result<(), Unhealthy> {
        if self.0.health.disk_full.load(Relaxed) { Err(Unhealthy::DiskFull) } else { Ok(()) }
    }

    /// Takes note of how a routine write went, and logs each change.
    pub(crate) fn note_write<T>(&self, outcome: &Result<T>) {
        match (self.0.health.writes_fail.swap(outcome.is_err(), Relaxed), outcome) {
            (false, Err(error)) => tracing::error!("new calls are refused: {}", error.with_cause()),
            (true, Ok(_)) => tracing::info!("the database is back"),
            _ => {}
        }
    }

    /// Probes now, and then until the store is dropped.
    pub(crate) async fn watch_health(&self) {
        self.probe().await;
        let shared = Arc::downgrade(&self.0);
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(EVERY).await;
                let Some(shared) = shared.upgrade() else { return };
                Store(shared).probe().await;
            }
        });
    }

    async fn probe(&self) {
        let root = self.0.root.clone();
        let free = files::blocking(move || fs4::available_space(&root).map_err(disk(&root))).await;
        let least = self.0.settings.min_free_mb;
        let is_full = free.is_ok_and(|free| free >> 20 < least);
        match (self.0.health.disk_full.swap(is_full, Relaxed), is_full) {
            (false, true) => tracing::error!("new calls are refused: the data folder has under {least} MiB free"),
            (true, false) => tracing::info!("the disk has room again"),
            _ => {}
        }
        let answer = tokio::time::timeout(PATIENCE, self.db().query(sql!("SELECT version FROM migrations"))).await;
        self.0.health.reads_fail.store(!matches!(answer, Ok(Ok(_))), Relaxed);
    }
}
