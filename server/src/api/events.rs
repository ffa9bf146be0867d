//! A call's event log, as server-sent events.

use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use earwitness_store::Status;
use futures_util::TryStreamExt;

use super::AtDesk;
use super::auth::{May, Read};
use super::problem::Problem;

/// Follow a call's events
///
/// Each message's `id` is the event's `seq` and its `data` is the event. The stream ends after `result`.
#[utoipa::path(get, path = "/v1/calls/{id}/events", tag = "calls",
    params(("id" = String, Path),
        ("Last-Event-ID" = Option<u32>, Header, nullable = false, description = "Resume after this event")),
    responses((status = OK, description = "The events", content_type = "text/event-stream"),
        (status = NO_CONTENT, description = "The call has ended, and has no later event")))]
pub(super) async fn follow_events(
    State(desk): AtDesk,
    may: May<Read>,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let from = match headers.get("last-event-id").filter(|last| !last.is_empty()) {
        None => 0,
        Some(last) => {
            let last = last.to_str().ok().and_then(|last| last.parse::<u32>().ok());
            u64::from(last.ok_or_else(|| Problem::invalid("Last-Event-ID must be an event's seq"))?) + 1
        }
    };
    let store = desk.store();
    // Only a 204 stops a browser from connecting again.
    if may.call(store, &id).await?.status == Status::Ended && store.events(&id, from, 1).await?.is_empty() {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    // Messages have no name, since a browser would take our `error` event for a failed connection.
    let events = store.follow(&id, from).map_ok(|event| Event::default().id(event.seq.to_string()).data(event.json));
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())).into_response())
}
