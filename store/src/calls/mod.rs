//! A call's row, from its creation to its end.

mod close;
mod create;
mod list;

use std::sync::Arc;
use std::time::Duration;

use earwitness_call::EndReason;
use earwitness_evidence::{Contract, Verdict};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use sqlx::AnyConnection;
use uuid::Uuid;

pub(crate) use close::{Ending, Judged, forget_secrets};
pub use create::{Created, Idempotency, NewCall};
pub(crate) use create::{check_id, is_simulated};
pub use list::{Filter, MAX_PAGE, Page, SEARCH_WINDOW};

use crate::db::{Row, Transaction, commit, sql};
use crate::{Result, Store, StoreError};

/// What [`StoredCall::from_row`] reads, from `calls c` joined with `documents d`.
const COLUMNS: &str = "c.id, c.status, c.direction, c.to_number, c.from_number, c.token_id, c.not_before, c.attempts,
    c.route, c.carrier_id, c.owner, c.created_at, c.started_at, c.ended_at, c.end_reason, c.recording_place,
    d.contract, d.options, d.result";

/// An id that sorts by the time it was made.
pub fn new_call_id() -> String {
    new_id("call")
}

pub(crate) fn new_id(kind: &str) -> String {
    format!("{kind}_{}", Uuid::now_v7().simple())
}

/// How far a call has got.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It waits for approval.
    Draft,
    /// It waits for its time and for a free line.
    Queued,
    /// A node has claimed it, and the phone may be ringing.
    Dialling,
    /// It was answered.
    Live,
    /// It has its end reason and its result.
    Ended,
}

impl Status {
    /// The name in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Draft => "draft",
            Self::Queued => "queued",
            Self::Dialling => "dialling",
            Self::Live => "live",
            Self::Ended => "ended",
        }
    }
}

/// Who dialled.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// We did.
    Outbound,
    /// The other party did.
    Inbound,
}

/// Limits on outgoing calls, over all nodes. Also, a number is never in two calls at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// The most that are dialling or live.
    pub at_once: u32,
    /// The most times that one number is dialled in `per_number_window`. `sim:` numbers have no limit.
    pub per_number: u32,
    /// See `per_number`.
    pub per_number_window: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { at_once: 100, per_number: 5, per_number_window: Duration::from_hours(24) }
    }
}

impl Limits {
    /// The start of the window that ends at `end`.
    pub(crate) fn window_before(&self, end: Timestamp) -> Timestamp {
        end.checked_sub(self.per_number_window).unwrap_or(Timestamp::MIN)
    }
}

/// A call as it is stored. `V` is what its verdict is read as.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredCall<V = Verdict> {
    /// Its id.
    pub id: String,
    /// How far it has got.
    pub status: Status,
    /// Who dialled.
    pub direction: Direction,
    /// The number that was dialled.
    pub to: String,
    /// The number that it came from.
    pub from: Option<String>,
    /// Its job, masked.
    pub contract: Arc<Contract>,
    /// Whatever else its creator kept with it, masked.
    pub options: Json,
    /// The earliest time for its next attempt.
    pub not_before: Option<Timestamp>,
    /// How many times it has been dialled.
    pub attempts: u32,
    /// The carrier of its present attempt.
    pub route: Option<String>,
    /// That carrier's id for it.
    pub carrier_id: Option<String>,
    /// The node that carries or carried it.
    #[serde(skip)]
    pub owner: Option<String>,
    /// The stored token that created it.
    pub token_id: Option<String>,
    /// When it was accepted.
    pub created_at: Timestamp,
    /// When it was answered.
    pub started_at: Option<Timestamp>,
    /// When it ended.
    pub ended_at: Option<Timestamp>,
    /// Why it ended.
    pub end_reason: Option<EndReason>,
    /// Its verdict, once it has ended.
    pub result: Option<V>,
    /// Whether its audio is kept.
    pub recorded: bool,
}

impl<V: DeserializeOwned> StoredCall<V> {
    /// The other party's number, which a caller may have withheld.
    pub fn number(&self) -> Option<&str> {
        other_party(self.direction, &self.to, self.from.as_deref())
    }

    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            status: row.get("status")?,
            direction: row.get("direction")?,
            to: row.get("to_number")?,
            from: row.get("from_number")?,
            contract: row.document("contract")?,
            options: row.document("options")?,
            not_before: row.optional_time("not_before")?,
            attempts: row.get("attempts")?,
            route: row.get("route")?,
            carrier_id: row.get("carrier_id")?,
            owner: row.get("owner")?,
            token_id: row.get("token_id")?,
            created_at: row.time("created_at")?,
            started_at: row.optional_time("started_at")?,
            ended_at: row.optional_time("ended_at")?,
            end_reason: row.get("end_reason")?,
            result: row.document("result")?,
            recorded: row.get::<Option<String>>("recording_place")?.is_some(),
        })
    }
}

fn other_party<'a>(direction: Direction, to: &'a str, from: Option<&'a str>) -> Option<&'a str> {
    if direction == Direction::Outbound { Some(to) } else { from }
}

/// One time that a call was dialled.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Attempt {
    /// Its place, from 1.
    pub attempt: u32,
    /// When it was claimed.
    pub started_at: Timestamp,
    /// Its carrier.
    pub route: Option<String>,
    /// That carrier's id for it.
    pub carrier_id: Option<String>,
    /// `answered`, an end reason, or why it was queued again. `None` while it is dialling.
    pub outcome: Option<String>,
}

pub(crate) async fn load(connection: &mut AnyConnection, id: &str) -> Result<StoredCall> {
    let query = sql!("SELECT {COLUMNS} FROM calls c JOIN documents d ON d.call_id = c.id WHERE c.id = $1", id);
    StoredCall::from_row(&query.optional(connection).await?.ok_or(StoreError::NotFound)?)
}

pub(crate) async fn count_active(connection: &mut AnyConnection) -> Result<u64> {
    // By status alone, which is the index that keeps this short.
    let query = sql!(
        "SELECT COUNT(CASE WHEN direction = 'outbound' THEN 1 END) AS n FROM calls WHERE status IN ('dialling', 'live')"
    );
    Ok(query.number(connection).await?.unsigned_abs())
}

/// Gives the attempt that is under way its outcome.
pub(crate) async fn settle_attempt(tx: &mut Transaction, id: &str, outcome: &str) -> Result<()> {
    sql!("UPDATE attempts SET outcome = $2 WHERE call_id = $1 AND outcome IS NULL", id, outcome).run(tx).await.map(drop)
}

impl Store {
    /// The call with this id.
    pub async fn get(&self, id: &str) -> Result<StoredCall> {
        load(&mut *self.db().read().await?, id).await
    }

    /// Queues a draft, for now or for its own time if that is later.
    pub async fn approve(&self, id: &str) -> Result<StoredCall> {
        let mut tx = self.db().begin().await?;
        let due = self.hold(&mut tx, id, &[Status::Draft]).await?.not_before.max(Some(Timestamp::now()));
        sql!("UPDATE calls SET status = 'queued', not_before = $2, due_at = $2 WHERE id = $1", id, due)
            .run(&mut tx)
            .await?;
        let call = load(&mut tx, id).await?;
        commit(tx).await?;
        Ok(call)
    }

    /// Each time that the call was dialled, in order.
    pub async fn attempts(&self, id: &str) -> Result<Vec<Attempt>> {
        let rows = self.db().query(sql!("SELECT * FROM attempts WHERE call_id = $1 ORDER BY attempt", id)).await?;
        let attempt = |row: &Row| {
            Ok(Attempt {
                attempt: row.get("attempt")?,
                started_at: row.time("started_at")?,
                route: row.get("route")?,
                carrier_id: row.get("carrier_id")?,
                outcome: row.get("outcome")?,
            })
        };
        rows.iter().map(attempt).collect()
    }

    pub(crate) async fn status(&self, id: &str) -> Result<Status> {
        let rows = self.db().query(sql!("SELECT status FROM calls WHERE id = $1", id)).await?;
        rows.first().ok_or(StoreError::NotFound)?.get("status")
    }

    /// Keeps others from changing the call until `tx` ends, provided that its status is one of `allowed`.
    pub(crate) async fn hold(&self, tx: &mut Transaction, id: &str, allowed: &[Status]) -> Result<StoredCall> {
        let for_update = self.db().for_update();
        sql!("SELECT id FROM calls WHERE id = $1 {for_update}", id).all(tx).await?;
        let call = load(tx, id).await?;
        if allowed.contains(&call.status) { Ok(call) } else { Err(StoreError::WrongStatus(call.status)) }
    }
}
