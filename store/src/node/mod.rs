//! A process that carries calls, and how others know that it is alive.
//!
//! A node holds a lock on a file in the data folder, which the system frees the moment that it dies. Nodes on other
//! machines cannot see that, so it also renews a lease in the database.

mod claim;
mod commands;
mod recover;

use std::fmt;
use std::fs::{self, File, TryLockError};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::calls::new_id;
use crate::db::sql;
use crate::error::disk;
use crate::live::Writer;
use crate::outbox::after;
use crate::{Result, Store, files};

/// A process that carries calls. It lives until its last clone is dropped and its last call is saved.
#[derive(Clone)]
pub struct Node {
    pub(crate) life: Arc<Life>,
    pub(crate) writer: Writer,
}

pub(crate) struct Life {
    pub id: String,
    pub store: Store,
    lease: Duration,
    /// The first and the latest of the heartbeats that have gone through without a break.
    unbroken: Mutex<Option<(Instant, Instant)>>,
    _lock: File,
}

impl Store {
    /// Starts a node. Other machines take it for dead once it has not reached the database for `lease`.
    pub async fn join(&self, lease: Duration) -> Result<Node> {
        if self.0.settings.record {
            self.0.audio.check().await?;
        }
        let id = new_id("node");
        let path = self.node_file(&id);
        files::create_private_dir(&self.nodes_dir())?;
        let lock =
            files::private_file().open(&path).and_then(|file| file.lock().map(|()| file)).map_err(disk(&path))?;
        let life = Arc::new(Life { id, store: self.clone(), lease, unbroken: Mutex::default(), _lock: lock });
        life.beat().await?;
        let weak = Arc::downgrade(&life);
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(lease / 5).await;
                let Some(life) = weak.upgrade() else { return };
                life.store.note_write(&life.beat().await);
            }
        });
        Ok(Node { writer: Writer::start(&life)?, life })
    }

    /// The ids of the nodes that run on this data folder.
    pub(crate) fn nodes_running_here(&self) -> impl Iterator<Item = String> {
        let files = fs::read_dir(self.nodes_dir()).into_iter().flatten().flatten();
        files.filter_map(|file| file.file_name().into_string().ok()).filter(|id| self.holds_its_lock(id) == Some(true))
    }

    /// `None` if the node has no file here.
    fn holds_its_lock(&self, id: &str) -> Option<bool> {
        match File::open(self.node_file(id)).ok()?.try_lock_shared() {
            Ok(()) => Some(false),
            Err(TryLockError::WouldBlock) => Some(true),
            Err(TryLockError::Error(_)) => None,
        }
    }

    fn nodes_dir(&self) -> PathBuf {
        self.0.root.join("nodes")
    }

    fn node_file(&self, id: &str) -> PathBuf {
        self.nodes_dir().join(id)
    }
}

impl Life {
    async fn beat(&self) -> Result<()> {
        let renew = sql!(
            "INSERT INTO nodes (id, alive_until) VALUES ($1, $2)
             ON CONFLICT (id) DO UPDATE SET alive_until = excluded.alive_until",
            self.id,
            after(self.lease),
        );
        let renewed = self.store.db().write(renew).await;
        let since = self.unbroken_since().unwrap_or_else(Instant::now);
        *self.unbroken.lock().unwrap_or_else(PoisonError::into_inner) =
            renewed.is_ok().then(|| (since, Instant::now()));
        renewed.map(drop)
    }

    fn unbroken_since(&self) -> Option<Instant> {
        let (first, latest) = (*self.unbroken.lock().unwrap_or_else(PoisonError::into_inner))?;
        (latest.elapsed() < self.lease / 2).then_some(first)
    }

    /// Whether others have had a whole lease in which to renew theirs. An outage of the database lets every lease
    /// lapse, and the first node back must not take all the rest for dead.
    fn may_judge_leases(&self) -> bool {
        self.unbroken_since().is_some_and(|since| since.elapsed() >= self.lease)
    }
}

impl Node {
    /// Its id, which is new at each start.
    pub fn id(&self) -> &str {
        &self.life.id
    }

    /// Whether another node is dialling or carrying the call that has this carrier's id.
    pub async fn is_held_elsewhere(&self, carrier_id: &str) -> Result<bool> {
        let held = sql!(
            "SELECT id FROM calls WHERE carrier_id = $1 AND owner <> $2 AND status IN ('dialling', 'live')",
            carrier_id,
            self.id(),
        );
        Ok(!self.store().db().query(held).await?.is_empty())
    }

    pub(crate) fn store(&self) -> &Store {
        &self.life.store
    }
}

impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Node").field(&self.id()).finish()
    }
}
