//! A call's verdict as it stands, or as it stood.

use axum::Json;
use axum::extract::{Path, Query, State};
use earwitness_call::Record;
use earwitness_evidence::Verdict;
use earwitness_store::StoreError;
use serde::Deserialize;
use tokio::task::spawn_blocking;
use utoipa::IntoParams;

use super::AtDesk;
use super::auth::{May, Read};
use super::problem::Problem;
use super::view::VerdictSchema;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Moment {
    /// Judges only the turns that were over this many milliseconds into the recording.
    at: Option<u32>,
}

/// Get a call's verdict, now or at one moment
///
/// Only the final verdict, of a call that has ended and with no `at`, can be complete.
#[utoipa::path(get, path = "/v1/calls/{id}/verdict", tag = "calls", params(("id" = String, Path), Moment),
    responses((status = OK, description = "The verdict", body = VerdictSchema)))]
pub(super) async fn get_verdict(
    State(desk): AtDesk,
    may: May<Read>,
    Path(id): Path<String>,
    Query(Moment { at }): Query<Moment>,
) -> Result<Json<Verdict>, Problem> {
    let call = may.call(desk.store(), &id).await?;
    if let (Some(verdict), None) = (call.result, at) {
        return Ok(Json(verdict));
    }
    let lines = desk.store().events(&id, 0, u32::MAX).await?;
    if lines.is_empty() {
        return Err(StoreError::WrongStatus(call.status).into());
    }
    // A long log takes more than a frame to read.
    let judge = move || {
        let log = lines.iter().map(|line| serde_json::from_str(&line.json)).collect::<Result<Vec<_>, _>>()?;
        Ok::<_, StoreError>(Record::verdict_at(&log, at.map_or(u64::MAX, u64::from))?)
    };
    Ok(Json(spawn_blocking(judge).await.map_err(Problem::crashed)??))
}
