//! Records from outside a call, and what they prove.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use earwitness_evidence::proof::{ActionProof, Channel, Fields, Observation};
use jiff::Timestamp;
use serde::Deserialize;
use utoipa::ToSchema;

use super::AtDesk;
use super::auth::{Manage, May, Read};
use super::body::Body;
use super::problem::Problem;

/// One record of what was done. By posting it, the token's holder vouches for its origin.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[schema(as = Observation, example = json!({
    "id": "mail-1", "source": "email", "referenceId": "HX2291", "observedAt": "2026-09-01T12:00:00Z",
    "fields": {"date": "2026-09-12", "time": "19:30", "partySize": 2}
}))]
struct Record {
    /// Your name for it. The same record may be posted again.
    id: String,
    /// `email`, `sms`, `webhook`, `reservation_api`, `browser`, `calendar`, `pos`, `manual` or `operator`.
    #[schema(value_type = String, example = "email")]
    source: Channel,
    /// The other party's own number for it.
    reference_id: String,
    #[schema(value_type = String, format = DateTime)]
    observed_at: Timestamp,
    #[schema(value_type = Option<String>, format = DateTime)]
    expires_at: Option<Timestamp>,
    /// What it says, written as in a verdict.
    #[schema(value_type = Object)]
    fields: Fields,
    /// False keeps the record without trusting it.
    source_verified: Option<bool>,
}

/// How far a call's job is proved. Its other keys give the check of each record.
#[derive(ToSchema)]
#[schema(as = ActionProof)]
#[expect(dead_code, reason = "only its schema is used")]
struct ProofSchema {
    /// `claimed`, `conversation`, `confirmation`, `system` or `outcome`.
    level: String,
    /// Whether a record passed and none conflicts.
    verified: bool,
    /// The values that a record must hold.
    #[schema(value_type = Object)]
    expected: Fields,
    /// The ids of trusted records that hold other values.
    conflicts: Vec<String>,
}

/// Add an outside record to a call that has ended
#[utoipa::path(post, path = "/v1/calls/{id}/proofs", tag = "proofs", params(("id" = String, Path)),
    request_body = Record,
    responses((status = CREATED, description = "The proof, with this record", body = ProofSchema),
        (status = OK, description = "The proof; the record was already there", body = ProofSchema)))]
pub(super) async fn add_proof(
    State(desk): AtDesk,
    may: May<Manage>,
    Path(id): Path<String>,
    body: Body,
) -> Result<(StatusCode, Json<ActionProof>), Problem> {
    let record: Record = body.parse()?;
    let record = Observation {
        source_verified: record.source_verified != Some(false),
        reference_id: Some(record.reference_id),
        expires_at: record.expires_at,
        ..Observation::new(record.id, record.source, record.observed_at, record.fields)
    };
    let call = may.call(desk.store(), &id).await?;
    let status = if desk.add_proof(&call, &record).await? { StatusCode::CREATED } else { StatusCode::OK };
    Ok((status, Json(desk.prove(&call).await?)))
}

/// Get the proof of a call that has ended
#[utoipa::path(get, path = "/v1/calls/{id}/proofs", tag = "proofs", params(("id" = String, Path)),
    responses((status = OK, description = "The proof, as of now", body = ProofSchema)))]
pub(super) async fn get_proof(
    State(desk): AtDesk,
    may: May<Read>,
    Path(id): Path<String>,
) -> Result<Json<ActionProof>, Problem> {
    Ok(Json(desk.prove(&may.call(desk.store(), &id).await?).await?))
}
