//! Text messages.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use earwitness_sip_bridge::SmsStatus;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::AtDesk;
use super::auth::{Inspect, Manage, May};
use super::body::Body;
use super::problem::Problem;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewMessage {
    #[schema(example = "+12025550143")]
    to: String,
    #[schema(min_length = 1, max_length = 1600, example = "Your table is booked.")]
    body: String,
}

/// A text message, as its carrier reports it.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Message {
    id: String,
    /// `queued`, `sent`, `delivered` or `failed`. Some networks never report more than `sent`.
    status: &'static str,
    /// The carrier's code for a failure.
    error_code: Option<String>,
}

impl Message {
    fn new(id: String, status: SmsStatus) -> Self {
        let (status, error_code) = match status {
            SmsStatus::Queued => ("queued", None),
            SmsStatus::Sent => ("sent", None),
            SmsStatus::Delivered => ("delivered", None),
            SmsStatus::Failed { code } => ("failed", code),
        };
        Self { id, status, error_code }
    }
}

/// Send a text message
///
/// Each request sends one: messages are not stored, and have no idempotency key.
#[utoipa::path(post, path = "/v1/messages", tag = "messages", request_body = NewMessage,
    responses((status = ACCEPTED, description = "A carrier has it", body = Message)))]
pub(super) async fn send_message(
    State(desk): AtDesk,
    _: May<Manage>,
    body: Body,
) -> Result<(StatusCode, Json<Message>), Problem> {
    let NewMessage { to, body } = body.parse()?;
    Ok((StatusCode::ACCEPTED, Json(Message::new(desk.text(&to, body).await?, SmsStatus::Queued))))
}

/// Ask whether a text message has arrived
#[utoipa::path(get, path = "/v1/messages/{id}", tag = "messages", params(("id" = String, Path)),
    responses((status = OK, description = "The message", body = Message)))]
pub(super) async fn get_message(
    State(desk): AtDesk,
    _: May<Inspect>,
    Path(id): Path<String>,
) -> Result<Json<Message>, Problem> {
    let status = desk.text_status(&id).await?;
    Ok(Json(Message::new(id, status)))
}
