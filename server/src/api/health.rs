//! Readiness and metrics.

use axum::extract::State;
use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;

use super::AtDesk;
use super::auth::{May, Scrape};

pub(super) async fn ready(State(desk): AtDesk) -> (StatusCode, String) {
    match desk.board.readiness() {
        Ok(()) => (StatusCode::OK, "ready\n".into()),
        Err(why) => (StatusCode::SERVICE_UNAVAILABLE, format!("{why}\n")),
    }
}

pub(super) async fn metrics(State(desk): AtDesk, _: May<Scrape>, headers: HeaderMap) -> impl IntoResponse {
    let accept = headers.get(ACCEPT).and_then(|accept| accept.to_str().ok()).unwrap_or_default();
    let (kind, page) = desk.board.render_metrics(accept);
    ([(CONTENT_TYPE, kind)], page)
}
