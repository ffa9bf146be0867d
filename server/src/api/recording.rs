//! A call's audio.

use std::ops::Range;
use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::header::{ACCEPT_RANGES, CONTENT_LENGTH, CONTENT_RANGE, CONTENT_TYPE, IF_RANGE, RANGE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use http_range_header::{RangeUnsatisfiableError, parse_range_header};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::AtDesk;
use super::auth::{May, Read};
use super::problem::Problem;

const STEP_MS: u64 = 50;

/// Get a call's recording
///
/// A stereo WAV file with the callee on the left. A live call's has what is recorded so far.
#[utoipa::path(get, path = "/v1/calls/{id}/recording", tag = "calls",
    params(("id" = String, Path),
        ("Range" = Option<String>, Header, nullable = false, description = "One range", example = "bytes=0-1023")),
    responses((status = OK, description = "The whole file", content_type = "audio/wav"),
        (status = PARTIAL_CONTENT, description = "That range", content_type = "audio/wav")))]
pub(super) async fn get_recording(
    State(desk): AtDesk,
    may: May<Read>,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    may.call(desk.store(), &id).await?;
    let none = || Problem::new(StatusCode::NOT_FOUND, "no_recording", "the call has no recording");
    let recording = desk.store().recording(&id).await?.ok_or_else(none)?;
    let size = recording.size();
    let Ok(part) = part(&headers, size) else {
        let problem = Problem::new(StatusCode::RANGE_NOT_SATISFIABLE, "bad_range", format!("it has {size} bytes"));
        return Ok(([(CONTENT_RANGE, format!("bytes */{size}"))], problem).into_response());
    };
    let status = if part.is_some() { StatusCode::PARTIAL_CONTENT } else { StatusCode::OK };
    let place = part.as_ref().map(|part| [(CONTENT_RANGE, format!("bytes {}-{}/{size}", part.start, part.end - 1))]);
    let range = part.unwrap_or(0..size);
    let kind = [(CONTENT_TYPE, "audio/wav"), (ACCEPT_RANGES, "bytes")];
    let length = [(CONTENT_LENGTH, range.end - range.start)];
    Ok((status, kind, length, place, Body::from_stream(recording.read(range))).into_response())
}

/// The one range that is asked for. HTTP lets a server answer anything else with the whole file.
fn part(headers: &HeaderMap, size: u64) -> Result<Option<Range<u64>>, RangeUnsatisfiableError> {
    let asked = headers.get(RANGE).filter(|_| !headers.contains_key(IF_RANGE));
    let Some(ranges) = asked.and_then(|range| parse_range_header(range.to_str().ok()?).ok()) else { return Ok(None) };
    match ranges.validate(size).as_deref() {
        Ok([range]) => Ok(Some(*range.start()..range.end() + 1)),
        Err(past_the_end @ RangeUnsatisfiableError::Unsatisfiable) => Err(*past_the_end),
        _ => Ok(None),
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Skip {
    /// Leaves out this many steps, for following a live call.
    from: Option<u32>,
}

/// Each channel's loudest sample in each step, from 0 to 255.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Waveform {
    step_ms: u64,
    #[schema(value_type = Vec<u32>)]
    callee: Vec<u8>,
    #[schema(value_type = Vec<u32>)]
    caller: Vec<u8>,
}

/// Get the outline of a call's recording
#[utoipa::path(get, path = "/v1/calls/{id}/waveform", tag = "calls", params(("id" = String, Path), Skip),
    responses((status = OK, description = "It is empty if nothing is recorded", body = Waveform)))]
pub(super) async fn get_waveform(
    State(desk): AtDesk,
    may: May<Read>,
    Path(id): Path<String>,
    Query(Skip { from }): Query<Skip>,
) -> Result<Json<Waveform>, Problem> {
    may.call(desk.store(), &id).await?;
    let peaks = match desk.store().recording(&id).await? {
        Some(recording) => recording.peaks(Duration::from_millis(STEP_MS), from.unwrap_or_default()).await?,
        None => Vec::new(),
    };
    let (callee, caller) = peaks.into_iter().map(|[callee, caller]| (callee, caller)).unzip();
    Ok(Json(Waveform { step_ms: STEP_MS, callee, caller }))
}
