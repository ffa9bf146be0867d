//! Readiness and metrics.

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;

use super::AtDesk;
use super::auth::{May, Scrape};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(super) async fn ready(State(desk): AtDesk) -> (StatusCode, String) {
    match desk.board.readiness() {
        Ok(()) => (StatusCode::OK, "ready\n".into()),
        Err(why) => (StatusCode::SERVICE_UNAVAILABLE, format!("{why}\n")),
    }
}

pub(super) async fn metrics(State(desk): AtDesk, _: May<Scrape>) -> impl IntoResponse {
    ([(CONTENT_TYPE, OPEN_METRICS)], desk.board.render_metrics())
}
