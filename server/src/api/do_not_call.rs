//! The numbers that are never called, texted or transferred to.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::AtDesk;
use super::auth::{Inspect, Manage, May};
use super::body::Body;
use super::problem::Problem;
use super::view::{Page, page_size};
use crate::desk::Refusal;

const MAX_REASON_CHARS: usize = 500;

/// A number on the list.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Blocked {
    number: String,
    /// `api`, or how the callee asked.
    source: String,
    reason: Option<String>,
    /// The call in which they asked.
    call_id: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
}

impl From<earwitness_store::Blocked> for Blocked {
    fn from(entry: earwitness_store::Blocked) -> Self {
        let earwitness_store::Blocked { number, source, reason, call_id, created_at } = entry;
        Self { number, source, reason, call_id, created_at }
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Block {
    #[schema(example = "+12025550199")]
    number: String,
    #[schema(max_length = 500)]
    reason: Option<String>,
}

/// Add a number to the do-not-call list
///
/// Calls to it that are still waiting will not be dialled.
#[utoipa::path(post, path = "/v1/do-not-call", tag = "do-not-call", request_body = Block,
    responses((status = CREATED, description = "Its entry", body = Blocked)))]
pub(super) async fn block_number(
    State(desk): AtDesk,
    _: May<Manage>,
    body: Body,
) -> Result<(StatusCode, Json<Blocked>), Problem> {
    let Block { number, reason } = body.parse()?;
    if reason.as_ref().is_some_and(|reason| reason.chars().count() > MAX_REASON_CHARS) {
        return Err(Problem::invalid(format!("reason is over {MAX_REASON_CHARS} characters")));
    }
    let number = desk.policy.normalise(&number).await.map_err(Refusal::from)?;
    Ok((StatusCode::CREATED, Json(desk.store().block(&number, "api", reason.as_deref(), None).await?.into())))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Paging {
    /// The last page's `next`.
    cursor: Option<String>,
    #[param(minimum = 1, maximum = 100, default = 20)]
    limit: Option<u32>,
}

/// List the do-not-call list
#[utoipa::path(get, path = "/v1/do-not-call", tag = "do-not-call", params(Paging),
    responses((status = OK, description = "A page of numbers", body = Page<Blocked>)))]
pub(super) async fn list_blocked(
    State(desk): AtDesk,
    _: May<Inspect>,
    Query(Paging { cursor, limit }): Query<Paging>,
) -> Result<Json<Page<Blocked>>, Problem> {
    Ok(Json(desk.store().blocked(cursor.as_deref(), page_size(limit)?).await?.into()))
}

/// Take a number off the do-not-call list
#[utoipa::path(delete, path = "/v1/do-not-call/{number}", tag = "do-not-call",
    params(("number" = String, Path, example = "+12025550199")),
    responses((status = NO_CONTENT, description = "It may be called again")))]
pub(super) async fn unblock_number(
    State(desk): AtDesk,
    _: May<Manage>,
    Path(number): Path<String>,
) -> Result<StatusCode, Problem> {
    // Someone who rang us is listed as their carrier named them, which need not be a valid number.
    let number = desk.policy.normalise(&number).await.unwrap_or(number);
    let unlisted = || Problem::new(StatusCode::NOT_FOUND, "not_found", "that number is not on the list");
    desk.store().unblock(&number).await?.then_some(StatusCode::NO_CONTENT).ok_or_else(unlisted)
}
