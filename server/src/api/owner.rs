//! Questions and texts for a contact, and their replies.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::{Query, State};
use axum::http::HeaderMap;
use axum::http::header::{CONTENT_TYPE, LOCATION};
use axum::response::{IntoResponse, Response};
use earwitness_store::{Idempotency, Medium, StoredCall};
use futures_util::stream;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::timeout;
use utoipa::{IntoParams, ToSchema};

use super::AtDesk;
use super::auth::{Inspect, Manage, May};
use super::body::Body;
use super::calls::idempotency_key;
use super::problem::Problem;
use crate::desk::Desk;
use crate::owner::{MAX_WAIT_SECONDS, Outcome, Question, Sent, Text};

/// Proxies and HTTP clients give up on a response that is silent for minutes.
const KEEP_ALIVE: Duration = Duration::from_secs(10);

/// Ask a contact a question by phone
///
/// The headers come at once and the JSON when the call is over, with spaces between to keep the connection open.
/// Closing it hangs up, unless the request has an `Idempotency-Key` with which to come back for the answer.
#[utoipa::path(post, path = "/v1/ask", tag = "owner", request_body = Question,
    params(("Idempotency-Key" = Option<String>, Header, nullable = false, min_length = 1, max_length = 255,
        description = "The same key with the same body gives the same call")),
    responses((status = OK, description = "What came of it", body = Outcome,
        headers(("Location" = String, description = "The call")))))]
pub(super) async fn ask(
    State(desk): AtDesk,
    may: May<Manage>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    let question: Question = body.parse()?;
    let idempotency = idempotency_key(&headers)?.map(|key| Idempotency { owner: None, key, request: body.0 });
    let may_return = idempotency.is_some();
    let call = desk.ask(&question, may.token(), idempotency).await?;
    let patience = desk.longest_ask(&call);
    Ok(answer(desk, call, patience, may_return, |outcome| json!(outcome)))
}

/// Hangs up a call that nobody is waiting on any more.
struct Waiting(Arc<Desk>, Option<String>);

impl Drop for Waiting {
    fn drop(&mut self) {
        if let (Some(id), Ok(runtime)) = (self.1.take(), tokio::runtime::Handle::try_current()) {
            let desk = self.0.clone();
            runtime.spawn(async move { desk.cancel(&id).await });
        }
    }
}

/// A response that is held open until `call` is over.
pub(super) fn answer(
    desk: Arc<Desk>,
    call: StoredCall,
    patience: Duration,
    may_return: bool,
    write: impl FnOnce(Outcome) -> Value + Send + 'static,
) -> Response {
    let headers = [(CONTENT_TYPE, "application/json".to_owned()), (LOCATION, format!("/v1/calls/{}", call.id))];
    let waiting = Waiting(desk, Some(call.id.clone()).filter(|_| !may_return));
    let outcome = Box::pin(async move {
        let mut waiting = waiting;
        let outcome = waiting.0.outcome(&call, patience).await;
        waiting.1.take_if(|_| outcome.end_reason.is_some());
        write(outcome).to_string()
    });
    let chunks = stream::unfold(Some(outcome), |outcome| async move {
        let mut outcome = outcome?;
        Some(match timeout(KEEP_ALIVE, &mut outcome).await {
            Ok(json) => (Ok::<_, Infallible>(json), None),
            Err(_) => (Ok(" ".to_owned()), Some(outcome)),
        })
    });
    (headers, axum::body::Body::from_stream(chunks)).into_response()
}

/// Text a contact
///
/// It waits up to ten seconds for the carrier to report delivery.
#[utoipa::path(post, path = "/v1/text", tag = "owner", request_body = Text,
    responses((status = OK, description = "A carrier has it", body = Sent)))]
pub(super) async fn text(State(desk): AtDesk, _: May<Manage>, body: Body) -> Result<Json<Sent>, Problem> {
    let text: Text = body.parse()?;
    Ok(Json(desk.text_contact(&text).await?))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Poll {
    /// The contact, as in the question or text.
    to: Option<String>,
    /// The agent, likewise.
    from: Option<String>,
    /// The last answer's `cursor`.
    cursor: Option<u64>,
    /// How many seconds to wait if there is nothing yet.
    #[param(maximum = 55, default = 0)]
    wait: Option<u64>,
}

/// What a contact has sent back, oldest first.
#[derive(Serialize, ToSchema)]
pub(super) struct Replies {
    items: Vec<ContactReply>,
    cursor: u64,
}

#[derive(Serialize, ToSchema)]
struct ContactReply {
    /// `text`, or `voice` for a message left by calling back.
    #[schema(value_type = String)]
    medium: Medium,
    text: String,
    #[schema(value_type = String, format = DateTime)]
    at: Timestamp,
}

/// Wait for a contact's replies
#[utoipa::path(get, path = "/v1/replies", tag = "owner", params(Poll),
    responses((status = OK, description = "The replies after the cursor, if any", body = Replies)))]
pub(super) async fn replies(
    State(desk): AtDesk,
    _: May<Inspect>,
    Query(poll): Query<Poll>,
) -> Result<Json<Replies>, Problem> {
    let (thread, _) = desk.thread(poll.to.as_deref(), poll.from.as_deref())?;
    let (replies, cursor) = desk.replies(&thread, poll.cursor.unwrap_or_default(), wait(poll.wait)?).await?;
    let items = replies.into_iter().map(|reply| ContactReply { medium: reply.medium, text: reply.text, at: reply.at });
    Ok(Json(Replies { items: items.collect(), cursor }))
}

pub(super) fn wait(seconds: Option<u64>) -> Result<Duration, Problem> {
    match seconds.unwrap_or_default() {
        seconds @ ..=MAX_WAIT_SECONDS => Ok(Duration::from_secs(seconds)),
        _ => Err(Problem::invalid(format!("wait is at most {MAX_WAIT_SECONDS} seconds"))),
    }
}
