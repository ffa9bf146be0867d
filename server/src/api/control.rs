//! Steering a call.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use earwitness_store::Status;
use serde::Deserialize;
use utoipa::ToSchema;

use super::AtDesk;
use super::auth::{Manage, May, Place};
use super::body::Body;
use super::problem::Problem;
use super::view::Call;

/// Approve a draft
#[utoipa::path(post, path = "/v1/calls/{id}/approve", tag = "calls", params(("id" = String, Path)),
    responses((status = OK, description = "The call, now queued", body = Call)))]
pub(super) async fn approve_call(
    State(desk): AtDesk,
    _: May<Manage>,
    Path(id): Path<String>,
) -> Result<Json<Call>, Problem> {
    Ok(Json(desk.approve(&id).await?.into()))
}

/// Cancel a call at any stage
#[utoipa::path(post, path = "/v1/calls/{id}/cancel", tag = "calls", params(("id" = String, Path)),
    responses((status = OK, description = "The call has ended", body = Call),
        (status = ACCEPTED, description = "The call is being hung up", body = Call)))]
pub(super) async fn cancel_call(
    State(desk): AtDesk,
    may: May<Place>,
    Path(id): Path<String>,
) -> Result<(StatusCode, Json<Call>), Problem> {
    if may.confined_to().is_some() {
        may.call(desk.store(), &id).await?;
    }
    desk.cancel(&id).await?;
    let call = desk.store().get(&id).await?;
    Ok((if call.status == Status::Ended { StatusCode::OK } else { StatusCode::ACCEPTED }, Json(call.into())))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Say {
    #[schema(min_length = 1, max_length = 500, example = "One of us uses a wheelchair.")]
    text: String,
}

/// Have the agent say something in a live call
#[utoipa::path(post, path = "/v1/calls/{id}/say", tag = "calls", params(("id" = String, Path)), request_body = Say,
    responses((status = ACCEPTED, description = "It will be said; the events show when")))]
pub(super) async fn say(
    State(desk): AtDesk,
    may: May<Place>,
    Path(id): Path<String>,
    body: Body,
) -> Result<StatusCode, Problem> {
    let Say { text } = body.parse()?;
    desk.say(&may.call(desk.store(), &id).await?, &text).await?;
    Ok(StatusCode::ACCEPTED)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Transfer {
    /// A person's phone number.
    #[schema(example = "+12025550188")]
    to: String,
}

/// Transfer a live call to a person
#[utoipa::path(post, path = "/v1/calls/{id}/transfer", tag = "calls", params(("id" = String, Path)),
    request_body = Transfer,
    responses((status = ACCEPTED, description = "The call will end as `transferred`, or go on if the carrier refuses")))]
pub(super) async fn transfer_call(
    State(desk): AtDesk,
    may: May<Manage>,
    Path(id): Path<String>,
    body: Body,
) -> Result<StatusCode, Problem> {
    let Transfer { to } = body.parse()?;
    desk.transfer(&may.call(desk.store(), &id).await?, &to).await?;
    Ok(StatusCode::ACCEPTED)
}
