//! The event log in the database. Events are kept as the JSON that was logged, so unknown ones pass through whole.

use std::time::Duration;

use earwitness_call::Event;
use futures_util::{Stream, TryStreamExt, stream};
use serde_json::Value as Json;
use sqlx::AnyConnection;

use crate::db::{Transaction, sql};
use crate::{MAX_PAGE, Result, Status, Store, StoreError};

/// How often a follower looks for what another process has logged.
const POLL: Duration = Duration::from_millis(250);
/// The most rows in one statement.
pub(crate) const BATCH: usize = 32;

/// One line of a call's log, masked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoredEvent {
    /// Its place in the log, from 0.
    pub seq: u64,
    /// Its `type`.
    pub kind: String,
    /// The whole event, as one line of JSON.
    pub json: String,
}

impl StoredEvent {
    pub(crate) fn of(event: &Json) -> Self {
        let kind = event["type"].as_str().unwrap_or_default().to_owned();
        Self { seq: event["seq"].as_u64().unwrap_or_default(), kind, json: event.to_string() }
    }
}

pub(crate) fn parse(lines: &[StoredEvent]) -> Result<Vec<Event>> {
    lines.iter().map(|line| Ok(serde_json::from_str(&line.json)?)).collect()
}

async fn read(connection: &mut AnyConnection, id: &str, from_seq: u64, limit: u32) -> Result<Vec<StoredEvent>> {
    let query = sql!(
        "SELECT seq, kind, json FROM events WHERE call_id = $1 AND seq >= $2 ORDER BY seq LIMIT $3",
        id,
        from_seq,
        limit
    );
    let rows = query.all(connection).await?;
    rows.iter()
        .map(|row| Ok(StoredEvent { seq: row.get("seq")?, kind: row.get("kind")?, json: row.get("json")? }))
        .collect()
}

pub(crate) async fn all(connection: &mut AnyConnection, id: &str) -> Result<Vec<StoredEvent>> {
    read(connection, id, 0, u32::MAX).await
}

/// The call's turns and reply times, without any that cannot be read.
pub(crate) async fn talk(connection: &mut AnyConnection, id: &str) -> Result<Vec<Event>> {
    let query = sql!(
        "SELECT json FROM events
         WHERE call_id = $1 AND kind IN ('transcript.final', 'transcript.machine', 'turn.trace') ORDER BY seq",
        id
    );
    Ok(query.all(connection).await?.iter().filter_map(|row| row.document("json").ok()).collect())
}

/// Adds an event, or replaces the one in its place.
pub(crate) async fn put(tx: &mut Transaction, id: &str, event: &StoredEvent) -> Result<()> {
    let statement = sql!(
        "INSERT INTO events (call_id, seq, kind, json) VALUES ($1, $2, $3, $4)
         ON CONFLICT (call_id, seq) DO UPDATE SET kind = excluded.kind, json = excluded.json",
        id,
        event.seq,
        event.kind,
        event.json,
    );
    statement.run(tx).await.map(drop)
}

/// Adds events of any calls. Those that are there already are left, so a batch can safely be sent again.
pub(crate) async fn append(tx: &mut Transaction, mut events: &[(&str, &StoredEvent)]) -> Result<()> {
    while !events.is_empty() {
        // In powers of two, so that there are few statements to prepare.
        let (batch, rest) = events.split_at(1 << events.len().min(BATCH).ilog2());
        let mut insert = sql!("INSERT INTO events (call_id, seq, kind, json) VALUES ");
        for (place, (id, event)) in batch.iter().enumerate() {
            insert.push(if place == 0 { "(" } else { ", (" }).push_value(id).push(", ").push_value(event.seq);
            insert.push(", ").push_value(&event.kind).push(", ").push_value(&event.json).push(")");
        }
        insert.push(" ON CONFLICT DO NOTHING");
        insert.run(tx).await?;
        events = rest;
    }
    Ok(())
}

impl Store {
    /// Up to `limit` of the call's events, from `from_seq` on.
    pub async fn events(&self, id: &str, from_seq: u64, limit: u32) -> Result<Vec<StoredEvent>> {
        let events = read(&mut *self.db().read().await?, id, from_seq, limit).await?;
        if events.is_empty() {
            self.status(id).await?;
        }
        Ok(events)
    }

    /// The call's whole log so far.
    pub async fn log(&self, id: &str) -> Result<Vec<Event>> {
        parse(&self.events(id, 0, u32::MAX).await?)
    }

    /// The call's events from `from_seq` on, as they are stored by any node. It ends with the call, or at an error.
    pub fn follow(&self, id: &str, from_seq: u64) -> impl Stream<Item = Result<StoredEvent>> + Send + use<> {
        let pages = stream::try_unfold((self.clone(), id.to_owned(), from_seq), |(store, id, from_seq)| async move {
            let page = store.next_events(&id, from_seq).await?;
            let next = page.last().map(|last| last.seq + 1);
            Ok::<_, StoreError>(next.map(|next| (stream::iter(page.into_iter().map(Ok)), (store, id, next))))
        });
        pages.try_flatten()
    }

    /// Waits for more events. Returns none once the call is over.
    async fn next_events(&self, id: &str, from_seq: u64) -> Result<Vec<StoredEvent>> {
        let mut logged = self.0.logged.subscribe();
        loop {
            // Asked first, as the last events and the end arrive together.
            let ended = self.status(id).await? == Status::Ended;
            let page = read(&mut *self.db().read().await?, id, from_seq, MAX_PAGE).await?;
            if ended || !page.is_empty() {
                return Ok(page);
            }
            _ = tokio::time::timeout(POLL, logged.changed()).await;
        }
    }
}
