//! The connection to SQLite or PostgreSQL. All that differs between the two is in this file.

mod migrate;
mod sql;

use std::io::ErrorKind;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyConnection, AnyPool, ConnectOptions, Connection, Executor};
use url::Url;

pub(crate) use sql::{Row, Sql, name_of, sql};

use crate::error::disk;
use crate::{Result, StoreError, files};

pub(crate) type Transaction = sqlx::Transaction<'static, Any>;

/// How long a connection is waited for.
const CONNECT_LIMIT: Duration = Duration::from_secs(5);
/// How long an answer is waited for. It is above SQLite's own wait for another process.
const ANSWER_LIMIT: Duration = Duration::from_secs(15);

/// A commit reaches the disk before it returns, and what is deleted is overwritten.
const SQLITE_SETUP: &str =
    "PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON";
/// A node that freezes must not keep its locks.
const POSTGRES_SETUP: &str = "SET idle_in_transaction_session_timeout = '30s'; SET client_min_messages = warning";

pub(crate) struct Database {
    readers: AnyPool,
    /// SQLite has one writer at a time. With one connection they queue in order, rather than poll for its lock.
    writers: AnyPool,
    postgres: bool,
}

impl Database {
    pub async fn open(root: &Path, url: Option<&str>) -> Result<Self> {
        sqlx::any::install_default_drivers();
        match url.filter(|url| !url.is_empty()) {
            Some(url) => Self::postgres(url).await,
            None => Self::sqlite(root).await,
        }
    }

    async fn postgres(url: &str) -> Result<Self> {
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(StoreError::Invalid("the database URL must start with postgres://".into()));
        }
        let options = AnyConnectOptions::from_str(url)?;
        // A pool reports only that it timed out, where one connection says why.
        in_time(AnyConnection::connect_with(&options)).await?.close().await?;
        let (readers, writers) = (pool(&options, 5, POSTGRES_SETUP), pool(&options, 5, POSTGRES_SETUP));
        Self { readers, writers, postgres: true }.migrated().await
    }

    async fn sqlite(root: &Path) -> Result<Self> {
        let (path, lock) = (root.join("earwitness.db"), root.join("earwitness.lock"));
        let url = Url::from_file_path(&path).expect("the data folder's path is absolute");
        // SQLite does not wait for another process that is turning a new file to WAL, so they take turns here.
        let _turn = files::blocking(move || {
            let turn = files::private_file().open(&lock).and_then(|file| file.lock().map(|()| file));
            // Its other files inherit this one's mode. An existing one is left shut, as closing it would drop locks.
            match files::private_file().create_new(true).open(&path).map(drop) {
                Err(cause) if cause.kind() != ErrorKind::AlreadyExists => Err(disk(&path)(cause)),
                _ => turn.map_err(disk(&lock)),
            }
        })
        .await?;
        let options = AnyConnectOptions::from_str(&format!("sqlite://{}", url.path()))?;
        let mut first = AnyConnection::connect_with(&options).await?;
        first.execute(SQLITE_SETUP).await?;
        let (readers, writers) = (pool(&options, 4, SQLITE_SETUP), pool(&options, 1, SQLITE_SETUP));
        Self { readers, writers, postgres: false }.migrated().await
    }

    /// Whether nodes on other machines may be using the database.
    pub fn spans_machines(&self) -> bool {
        self.postgres
    }

    pub async fn read(&self) -> Result<PoolConnection<Any>> {
        Ok(self.readers.acquire().await?)
    }

    pub async fn begin(&self) -> Result<Transaction> {
        in_time(self.writers.begin_with(if self.postgres { "BEGIN" } else { "BEGIN IMMEDIATE" })).await
    }

    /// Begins a transaction that no other such transaction overlaps, on any node. Limits are checked in these.
    pub async fn begin_alone(&self) -> Result<Transaction> {
        let mut tx = self.begin().await?;
        if self.postgres {
            // The key is "earwitns" in ASCII.
            sql!("SELECT pg_advisory_xact_lock(7305245890047143539)").run(&mut tx).await?;
        }
        Ok(tx)
    }

    /// Runs one statement that writes, and returns its rows.
    pub async fn write(&self, statement: Sql) -> Result<Vec<Row>> {
        let mut tx = self.begin().await?;
        let rows = statement.all(&mut tx).await?;
        commit(tx).await?;
        Ok(rows)
    }

    /// Runs one query.
    pub async fn query(&self, query: Sql) -> Result<Vec<Row>> {
        query.all(&mut *self.read().await?).await
    }

    /// Ends a query that holds its rows until the transaction ends. SQLite's one writer holds them all.
    pub fn for_update(&self) -> &'static str {
        if self.postgres { "FOR UPDATE" } else { "" }
    }

    /// Ends a query that holds its rows, and passes over those that others hold.
    pub fn skip_locked(&self) -> &'static str {
        if self.postgres { "FOR UPDATE SKIP LOCKED" } else { "" }
    }

    /// Goes before a column whose index would be a poor choice. PostgreSQL knows that from its statistics.
    pub fn without_index(&self) -> &'static str {
        if self.postgres { "" } else { "+" }
    }
}

fn pool(options: &AnyConnectOptions, size: u32, setup: &'static str) -> AnyPool {
    AnyPoolOptions::new()
        .max_connections(size)
        .acquire_timeout(CONNECT_LIMIT)
        .after_connect(move |connection, _| Box::pin(async move { connection.execute(setup).await.map(drop) }))
        .connect_lazy_with(options.clone().disable_statement_logging())
}

pub(crate) async fn commit(tx: Transaction) -> Result<()> {
    in_time(tx.commit()).await
}

async fn in_time<T>(answer: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
    Ok(tokio::time::timeout(ANSWER_LIMIT, answer).await.map_err(|late| sqlx::Error::Io(late.into()))??)
}
