//! Placing, reading and deleting calls.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::header::LOCATION;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use earwitness_call::EndReason;
use earwitness_store::{self as store, Filter, Idempotency};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::value::RawValue;
use utoipa::IntoParams;

use super::AtDesk;
use super::auth::{Manage, May, Place, Read};
use super::body::Body;
use super::problem::Problem;
use super::view::{Call, CallStatus, Direction, Page, page_size};
use crate::desk::Order;

const MAX_KEY_BYTES: usize = 255;
const MAX_SEARCH_CHARS: usize = 200;

/// Place a call
///
/// The call is on disk before this answers, and is never dialled twice by accident.
#[utoipa::path(post, path = "/v1/calls", tag = "calls", request_body = Order,
    params(("Idempotency-Key" = Option<String>, Header, nullable = false, min_length = 1, max_length = 255,
        description = "The same key with the same body gives the same call")),
    responses((status = CREATED, description = "The call", body = Call,
        headers(("Idempotent-Replayed" = bool, description = "Whether an earlier request made it")))))]
pub(super) async fn create_call(
    State(desk): AtDesk,
    may: May<Place>,
    headers: HeaderMap,
    body: Body,
) -> Result<impl IntoResponse, Problem> {
    let order: Order = body.parse()?;
    let idempotency =
        idempotency_key(&headers)?.map(|key| Idempotency { owner: may.confined_to(), key, request: body.0 });
    let created = desk.place(order, may.token(), idempotency).await?;
    let location = [(LOCATION, format!("/v1/calls/{}", created.call.id))];
    let replayed = [("idempotent-replayed", (!created.fresh).to_string())];
    Ok((StatusCode::CREATED, location, replayed, Json(Call::from(created.call))))
}

/// An empty key is refused, not ignored: it is a variable that was never set, and a retry would ring again.
pub(super) fn idempotency_key(headers: &HeaderMap) -> Result<Option<String>, Problem> {
    let Some(key) = headers.get("idempotency-key") else { return Ok(None) };
    match key.to_str() {
        Ok(key) if (1..=MAX_KEY_BYTES).contains(&key.len()) => Ok(Some(key.into())),
        _ => Err(Problem::invalid(format!("Idempotency-Key must be from 1 to {MAX_KEY_BYTES} ASCII characters"))),
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub(super) struct Listing {
    /// Words or parts of words in its numbers, job, result or speech. Each page then covers 2,000 calls at most, so it
    /// can be short or empty and still have a `next`.
    #[param(max_length = 200)]
    q: Option<String>,
    #[param(value_type = Option<CallStatus>)]
    status: Option<store::Status>,
    #[param(value_type = Option<Direction>)]
    direction: Option<store::Direction>,
    /// The other party's number, in E.164.
    number: Option<String>,
    #[param(value_type = Option<String>, example = "no_answer")]
    end_reason: Option<EndReason>,
    /// The verdict's status.
    #[param(value_type = Option<String>, example = "completed")]
    outcome: Option<earwitness_evidence::Status>,
    /// Calls made from this time on.
    #[param(value_type = Option<String>, format = DateTime)]
    since: Option<Timestamp>,
    /// Calls made before this time.
    #[param(value_type = Option<String>, format = DateTime)]
    until: Option<Timestamp>,
    /// The last page's `next`.
    cursor: Option<String>,
    #[param(minimum = 1, maximum = 100, default = 20)]
    limit: Option<u32>,
}

/// List calls, newest first
#[utoipa::path(get, path = "/v1/calls", tag = "calls", params(Listing),
    responses((status = OK, description = "A page of calls", body = Page<Call>)))]
pub(super) async fn list_calls(
    State(desk): AtDesk,
    may: May<Read>,
    Query(listing): Query<Listing>,
) -> Result<Json<Page<Call>>, Problem> {
    let Listing { q, status, direction, number, end_reason, outcome, since, until, cursor, limit } = listing;
    // A plus that was not escaped arrives as a space.
    let number = number.map(|number| number.replacen(' ', "+", 1));
    if q.as_ref().is_some_and(|q| q.chars().count() > MAX_SEARCH_CHARS) {
        return Err(Problem::invalid(format!("q has at most {MAX_SEARCH_CHARS} characters")));
    }
    let token_id = may.confined_to();
    let filter = Filter { status, direction, number, token_id, end_reason, outcome, since, until, words: q };
    let page = desk.store().list_as::<Box<RawValue>>(&filter, cursor.as_deref(), page_size(limit)?).await?;
    Ok(Json(page.into()))
}

/// Get a call
#[utoipa::path(get, path = "/v1/calls/{id}", tag = "calls", params(("id" = String, Path)),
    responses((status = OK, description = "The call", body = Call)))]
pub(super) async fn get_call(
    State(desk): AtDesk,
    may: May<Read>,
    Path(id): Path<String>,
) -> Result<Json<Call>, Problem> {
    Ok(Json(may.call(desk.store(), &id).await?.into()))
}

/// Delete a call, with its events and audio
///
/// A call in progress must be cancelled first.
#[utoipa::path(delete, path = "/v1/calls/{id}", tag = "calls", params(("id" = String, Path)),
    responses((status = NO_CONTENT, description = "It is gone")))]
pub(super) async fn delete_call(
    State(desk): AtDesk,
    _: May<Manage>,
    Path(id): Path<String>,
) -> Result<StatusCode, Problem> {
    desk.store().delete(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}
