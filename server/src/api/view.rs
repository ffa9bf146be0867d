//! A call, as the API shows it.

use std::sync::Arc;

use earwitness_call::EndReason;
use earwitness_evidence::Contract;
use earwitness_store::{self as store, StoredCall};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value as Json;
use serde_json::value::{RawValue, to_raw_value};
use utoipa::ToSchema;

use crate::desk::Options;

/// A call at any stage.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Call {
    id: String,
    #[schema(value_type = CallStatus)]
    status: store::Status,
    #[schema(value_type = Direction)]
    direction: store::Direction,
    /// The number that was dialled.
    to: String,
    /// The caller id.
    from: Option<String>,
    /// The job, with card numbers and PINs masked.
    #[schema(value_type = Object)]
    contract: Arc<Contract>,
    /// Empty for a call that came in.
    #[schema(value_type = Options)]
    options: Json,
    /// The earliest time of its next or last attempt.
    #[schema(value_type = Option<String>, format = DateTime)]
    not_before: Option<Timestamp>,
    /// How many times it has been dialled.
    attempts: u32,
    /// The carrier of its last attempt.
    route: Option<String>,
    /// That carrier's id for it.
    carrier_id: Option<String>,
    /// The stored token that placed it.
    token_id: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
    /// When its audio began.
    #[schema(value_type = Option<String>, format = DateTime)]
    started_at: Option<Timestamp>,
    #[schema(value_type = Option<String>, format = DateTime)]
    ended_at: Option<Timestamp>,
    /// Why it ended. Later releases may add reasons.
    #[schema(value_type = Option<String>, examples("agent_hangup", "no_answer", "server_lost"))]
    end_reason: Option<EndReason>,
    /// The verdict, once it has ended.
    #[schema(value_type = Option<VerdictSchema>)]
    result: Option<Box<RawValue>>,
    /// Whether it has a recording.
    recorded: bool,
}

impl<V: Serialize> From<StoredCall<V>> for Call {
    fn from(call: StoredCall<V>) -> Self {
        Self {
            options: call.options,
            id: call.id,
            status: call.status,
            direction: call.direction,
            to: call.to,
            from: call.from,
            contract: call.contract,
            not_before: call.not_before,
            attempts: call.attempts,
            route: call.route,
            carrier_id: call.carrier_id,
            token_id: call.token_id,
            created_at: call.created_at,
            started_at: call.started_at,
            ended_at: call.ended_at,
            end_reason: call.end_reason,
            result: call.result.map(|verdict| to_raw_value(&verdict).expect("a verdict is plain data")),
            recorded: call.recorded,
        }
    }
}

/// Schemas for other crates' types, which know nothing of OpenAPI.
#[expect(dead_code, reason = "only their schemas are used")]
mod schemas {
    use serde_json::{Map, Value as Json};
    use utoipa::ToSchema;

    /// Where a call stands. A redial goes back from `dialling` to `queued`.
    #[derive(ToSchema)]
    #[schema(rename_all = "lowercase")]
    pub enum CallStatus {
        Draft,
        Queued,
        Dialling,
        Live,
        Ended,
    }

    /// Who dialled.
    #[derive(ToSchema)]
    #[schema(rename_all = "lowercase")]
    pub enum Direction {
        Outbound,
        Inbound,
    }

    /// Whether the job was done. Its other keys quote the words behind each value.
    #[derive(ToSchema)]
    #[schema(as = Verdict)]
    pub struct VerdictSchema {
        /// `completed`, `incomplete`, `constraint_violation` or `failed`.
        status: String,
        /// True only if the callee's own words show that the job was done.
        complete: bool,
        /// Every settled value.
        #[schema(value_type = Object)]
        fields: Map<String, Json>,
        /// The required fields that are not settled.
        missing: Vec<String>,
        /// Why each is open, and the question that would settle it.
        #[schema(value_type = Object)]
        open: Map<String, Json>,
        confidence: f64,
    }
}
pub(super) use schemas::{CallStatus, Direction, VerdictSchema};

/// One page of a list.
#[derive(Serialize, ToSchema)]
pub(super) struct Page<T> {
    items: Vec<T>,
    /// The `cursor` for the next page, or null on the last.
    next: Option<String>,
}

impl<Stored, T: From<Stored>> From<store::Page<Stored>> for Page<T> {
    fn from(page: store::Page<Stored>) -> Self {
        Self { items: page.items.into_iter().map(T::from).collect(), next: page.next }
    }
}

/// How many items a page holds, given the `limit` that was asked for.
pub(super) fn page_size(limit: Option<u32>) -> Result<u32, super::problem::Problem> {
    match limit.unwrap_or(20) {
        size @ 1..=100 => Ok(size),
        _ => Err(super::problem::Problem::invalid("limit must be from 1 to 100")),
    }
}

/// A list that is always given whole.
#[derive(Serialize, ToSchema)]
pub(super) struct Items<T> {
    pub items: Vec<T>,
}
