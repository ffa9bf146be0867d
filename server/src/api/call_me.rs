//! The /call-me service's wire API, for clients that were written for it. They send no token, so the path is the secret.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Path, Query, Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use earwitness_store::{Medium, Reply, Thread};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::body::Body;
use super::problem::Problem;
use super::{AtDesk, owner};
use crate::desk::{Desk, Refusal};
use crate::owner::{AskStatus, Outcome, Question, Text};

/// Nothing but these words marks a request for approval.
const APPROVAL: &str = "Say yes to allow it, or no to deny.";
/// Clients give up 45 seconds after their timeout.
const RINGING: Duration = Duration::from_secs(38);

pub(super) fn router(desk: Arc<Desk>) -> Router<Arc<Desk>> {
    Router::new()
        .route("/call-me/{secret}/ring", post(ring))
        .route("/call-me/{secret}/text", post(text))
        .route("/call-me/{secret}/sessions/events", get(events))
        // A phone has no name for a thread, and each request brings its own.
        .route("/call-me/{secret}/sessions/label", post(async || Json(json!({}))))
        .route_layer(from_fn_with_state(desk, check_secret))
}

async fn check_secret(State(desk): AtDesk, Path(given): Path<String>, request: Request, next: Next) -> Response {
    if desk.board.config.call_me_secret.as_ref().is_some_and(|secret| secret.is(&given)) {
        next.run(request).await
    } else {
        StatusCode::NOT_FOUND.into_response()
    }
}

/// The thread for a client's ten-digit number and label, and its token.
fn thread(desk: &Desk, number: &str, label: Option<&str>) -> Result<(Thread, String), Refusal> {
    let known = desk.board.config.contacts.find(|contact| contact.short_number() == number);
    let (thread, _) = desk.thread(Some(known.ok_or(Refusal::NoContact)?.0), label)?;
    let token = BASE64_URL_SAFE_NO_PAD.encode(format!("{number} {}", thread.from));
    Ok((thread, token))
}

#[derive(Deserialize)]
struct Ring {
    to: String,
    text: String,
    from: Option<String>,
    timeout_s: Option<u32>,
}

async fn ring(State(desk): AtDesk, body: Body) -> Result<Response, Problem> {
    let ring: Ring = body.parse()?;
    let (Thread { contact, from }, token) = thread(&desk, &ring.to, ring.from.as_deref())?;
    let approve = ring.text.contains(APPROVAL);
    let question = Question {
        to: Some(contact),
        question: ring.text.replace(APPROVAL, ""),
        approve,
        from: Some(from.clone()),
        timeout_seconds: ring.timeout_s,
        quiet_seconds: 0,
    };
    let call = desk.ask(&question, None, None).await?;
    let patience = Duration::from_secs(question.timeout().into()) + RINGING;
    let write = move |outcome: Outcome| {
        // The plugin allows the tool if "yes", "sure" or "do it" is anywhere in this, so it never gets the real words.
        let transcript = match approve {
            true if outcome.approved => "yes",
            true if outcome.is_refused() => "no",
            false if outcome.status == AskStatus::Completed => outcome.answer.as_str(),
            _ => "",
        };
        json!({"status": outcome.status, "transcript": transcript, "session_token": token, "from": from})
    };
    Ok(owner::answer(desk, call, patience, false, write))
}

#[derive(Deserialize)]
struct Message {
    to: String,
    body: String,
    from: Option<String>,
}

async fn text(State(desk): AtDesk, body: Body) -> Result<Json<Value>, Problem> {
    let message: Message = body.parse()?;
    let (Thread { contact, from }, token) = thread(&desk, &message.to, message.from.as_deref())?;
    let text = Text { to: Some(contact), body: message.body, from: Some(from), quiet_seconds: 0 };
    let sent = desk.text_contact(&text).await?;
    Ok(Json(json!({"delivered": sent.delivered, "message_id": sent.id, "session_token": token, "from": text.from})))
}

#[derive(Deserialize)]
struct Poll {
    session_token: String,
    #[serde(default)]
    cursor: u64,
    wait: Option<u64>,
}

async fn events(State(desk): AtDesk, Query(poll): Query<Poll>) -> Result<Json<Value>, Problem> {
    let wait = owner::wait(poll.wait)?;
    let token = BASE64_URL_SAFE_NO_PAD.decode(&poll.session_token).unwrap_or_default();
    let token = String::from_utf8_lossy(&token).into_owned();
    let (number, label) = token.split_once(' ').unwrap_or_default();
    // A client keeps another server's token until it next rings or texts.
    let Ok((thread, _)) = thread(&desk, number, Some(label)) else {
        sleep(wait).await;
        return Ok(Json(json!({"events": [], "cursor": poll.cursor})));
    };
    let (replies, cursor) = desk.replies(&thread, poll.cursor, wait).await?;
    let event = |reply: &Reply| match reply.medium {
        Medium::Text => json!({"type": "message", "payload": {"from": number, "body": reply.text}}),
        Medium::Voice => json!({"type": "voicemail", "payload": {"from": number, "transcript": reply.text}}),
    };
    Ok(Json(json!({"events": replies.iter().map(event).collect::<Vec<_>>(), "cursor": cursor})))
}
