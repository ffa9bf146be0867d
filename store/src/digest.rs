//! Each call's words and reply times, kept apart so that a search or a chart reads no logs.
//!
//! A digest is made of what is stored, so it is masked. Speech joins it when the call ends.

use std::collections::HashSet;

use earwitness_call::{EventKind, Trace};
use earwitness_evidence::text::Folded;
use jiff::Timestamp;
use serde_json::{Value as Json, json};

use crate::calls::{is_simulated, load};
use crate::db::{Transaction, commit, sql};
use crate::{NewCall, Result, Status, Store, StoreError, StoredCall, events};

/// Older calls that are read in one transaction. Live calls' writes get their turns in between.
const CATCH_UP: u32 = 25;

/// The timed replies of one call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Replies {
    /// The call.
    pub call_id: String,
    /// When it was accepted.
    pub created_at: Timestamp,
    /// The milliseconds that each reply spent in each of [`Trace::stages_ms`].
    pub stages: Vec<[u64; 3]>,
}

/// Each different word of `text`, folded. They hold only letters and digits, so none is special to `LIKE`.
pub(crate) fn words(text: &str) -> Vec<String> {
    let (folded, mut seen) = (Folded::new(text), HashSet::new());
    let words = folded.as_str().split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty() && seen.insert(*word)).map(str::to_owned).collect()
}

fn add_values(json: &Json, text: &mut Vec<String>) {
    match json {
        Json::String(value) => text.push(value.clone()),
        Json::Number(value) => text.push(value.to_string()),
        Json::Array(items) => items.iter().for_each(|item| add_values(item, text)),
        Json::Object(entries) => entries.values().for_each(|value| add_values(value, text)),
        Json::Null | Json::Bool(_) => {}
    }
}

/// What can be searched for in a call's order.
fn order_text(to: &str, from: Option<&str>, contract: &Json, options: &Json) -> Vec<String> {
    let mut text: Vec<String> = [to].into_iter().chain(from).map(str::to_owned).collect();
    for part in [&contract["goal"], &contract["target"]["name"], &contract["input"], &options["metadata"]] {
        add_values(part, &mut text);
    }
    text
}

/// Starts a new call's digest, given its contract and options as they are stored.
pub(crate) async fn begin(
    tx: &mut Transaction,
    call: &NewCall,
    contract: &Json,
    options: &Json,
    at: Timestamp,
) -> Result<()> {
    let words = words(&order_text(&call.to, call.from.as_deref(), contract, options).join(" ")).join(" ");
    let insert = sql!("INSERT INTO digests (call_id, created_at, words) VALUES ($1, $2, $3)", call.id, at, words);
    insert.run(tx).await.map(drop)
}

/// Makes the call's digest from all that is stored of it.
pub(crate) async fn write(tx: &mut Transaction, call: &StoredCall) -> Result<()> {
    let mut text = order_text(&call.to, call.from.as_deref(), &json!(call.contract), &call.options);
    for value in call.result.iter().flat_map(|verdict| verdict.fields.values()) {
        add_values(value, &mut text);
    }
    let (mut unspoken, mut traces) = (HashSet::new(), Vec::new());
    // Until then, a later turn can still show that an earlier one must be masked.
    if call.status == Status::Ended {
        for event in events::talk(tx, &call.id).await? {
            match event.kind {
                EventKind::Final(said) | EventKind::Machine(said) => {
                    unspoken.extend((said.start_ms == said.end_ms).then_some(said.turn_id));
                    text.push(said.text);
                }
                EventKind::Trace { trace } => traces.push(trace),
                _ => {}
            }
        }
    }
    // A call in text runs on a virtual clock, and typed words skip recognition. Neither is a measurement.
    let in_text = is_simulated(&call.to) && !call.recorded && call.options["audio"] != true;
    traces.retain(|trace| !in_text && !unspoken.contains(&trace.turn_id));
    let stages: Vec<_> = traces.iter().map(Trace::stages_ms).collect();
    let statement = sql!(
        "INSERT INTO digests (call_id, created_at, words, simulated, replies) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (call_id) DO UPDATE
         SET words = excluded.words, simulated = excluded.simulated, replies = excluded.replies",
        call.id,
        call.created_at,
        words(&text.join(" ")).join(" "),
        u32::from(is_simulated(&call.to)),
        (!stages.is_empty()).then(|| json!(stages).to_string()),
    );
    statement.run(tx).await.map(drop)
}

impl Store {
    /// The replies of the latest `limit` real or simulated calls that have any, from `since` on. The newest is first.
    pub async fn reply_times(&self, simulated: bool, since: Timestamp, limit: u32) -> Result<Vec<Replies>> {
        let query = sql!(
            "SELECT call_id, created_at, replies FROM digests
             WHERE replies IS NOT NULL AND simulated = $1 AND created_at >= $2 ORDER BY created_at DESC LIMIT $3",
            u32::from(simulated),
            since,
            limit,
        );
        let rows = self.db().query(query).await?;
        let read = move || {
            let replies = rows.iter().map(|row| {
                let (call_id, created_at) = (row.get("call_id")?, row.time("created_at")?);
                Ok(Replies { call_id, created_at, stages: row.document("replies")? })
            });
            replies.collect()
        };
        crate::files::blocking(read).await
    }

    /// Makes the digests of the calls that an earlier release stored, newest first.
    pub async fn digest_older_calls(&self) -> Result<()> {
        let next = || sql!("SELECT call_id FROM digests WHERE words IS NULL ORDER BY created_at DESC LIMIT {CATCH_UP}");
        loop {
            let older = self.db().query(next()).await?;
            if older.is_empty() {
                return Ok(());
            }
            let (mut tx, for_update) = (self.db().begin().await?, self.db().for_update());
            for row in older {
                let id: String = row.get("call_id")?;
                sql!("SELECT id FROM calls WHERE id = $1 {for_update}", id).all(&mut tx).await?;
                match load(&mut tx, &id).await {
                    Ok(call) => write(&mut tx, &call).await?,
                    // One call that is gone or damaged must not hold up the rest.
                    Err(StoreError::NotFound | StoreError::Unreadable(_)) => {
                        sql!("UPDATE digests SET words = '' WHERE call_id = $1", id).run(&mut tx).await?;
                    }
                    Err(error) => return Err(error),
                }
            }
            commit(tx).await?;
        }
    }
}
