//! Every error, as RFC 9457 problem details.

use axum::Json;
use axum::body::to_bytes;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use earwitness_sip_bridge::CarrierError;
use earwitness_store::StoreError;
use serde::Serialize;
use serde_json::json;
use tokio::task::JoinError;
use utoipa::ToSchema;

use crate::desk::Refusal;
use crate::policy::Forbidden;

pub(super) const PROBLEM_JSON: &str = "application/problem+json";
/// The framework's own refusals are a sentence long.
const PLAIN_BYTES: usize = 4096;

/// Why a request failed.
#[derive(Serialize, ToSchema)]
pub(super) struct Problem {
    /// Always `about:blank`.
    r#type: &'static str,
    /// The name of the HTTP status.
    title: &'static str,
    status: u16,
    /// A stable name for the cause, such as `do_not_call`.
    code: &'static str,
    /// The cause for people, often with the way out.
    detail: String,
}

impl Problem {
    pub fn new(status: StatusCode, code: &'static str, detail: impl ToString) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        Self { r#type: "about:blank", title, status: status.as_u16(), code, detail: detail.to_string() }
    }

    /// Work that was sent to another thread panicked.
    pub fn crashed(_: JoinError) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", "the request crashed; the server's log says why")
    }

    pub fn invalid(detail: impl ToString) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid", detail)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let hint = match status {
            StatusCode::UNAUTHORIZED => Some([(WWW_AUTHENTICATE, "Bearer")]),
            StatusCode::SERVICE_UNAVAILABLE => Some([(RETRY_AFTER, "5")]),
            _ => None,
        };
        (status, hint, [(CONTENT_TYPE, PROBLEM_JSON)], Json(self)).into_response()
    }
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        use StatusCode as Http;
        let (status, code) = match refusal {
            Refusal::Store(error) => return error.into(),
            Refusal::Invalid(_) => (Http::UNPROCESSABLE_ENTITY, "invalid"),
            Refusal::Job(_) => (Http::UNPROCESSABLE_ENTITY, "unsupported_job"),
            Refusal::Number(Forbidden::NotANumber) => (Http::UNPROCESSABLE_ENTITY, "invalid_number"),
            Refusal::Number(Forbidden::NoRoute | Forbidden::NoTextRoute)
            | Refusal::Carrier(CarrierError::Unsupported(_)) => (Http::UNPROCESSABLE_ENTITY, "no_route"),
            Refusal::Number(Forbidden::ShortCode | Forbidden::Premium) => (Http::FORBIDDEN, "forbidden_number"),
            Refusal::Number(Forbidden::Country(_)) => (Http::FORBIDDEN, "forbidden_country"),
            Refusal::NoContact => (Http::UNPROCESSABLE_ENTITY, "no_contact"),
            Refusal::TooSoon(_) => (Http::TOO_MANY_REQUESTS, "too_soon"),
            Refusal::Hours(_) => (Http::UNPROCESSABLE_ENTITY, "calling_hours"),
            Refusal::Conflict(_) => (Http::CONFLICT, "conflict"),
            Refusal::Flooded => (Http::TOO_MANY_REQUESTS, "too_many_commands"),
            Refusal::Unavailable(_) => (Http::SERVICE_UNAVAILABLE, "unavailable"),
            Refusal::Carrier(CarrierError::Uncertain(_)) => (Http::BAD_GATEWAY, "carrier_uncertain"),
            Refusal::Carrier(_) => (Http::BAD_GATEWAY, "carrier_failed"),
        };
        Self::new(status, code, refusal)
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        use StatusCode as Http;
        let (status, code) = match error {
            StoreError::NotFound => (Http::NOT_FOUND, "not_found"),
            StoreError::WrongStatus(_) => (Http::CONFLICT, "wrong_status"),
            StoreError::KeyReused => (Http::UNPROCESSABLE_ENTITY, "key_reused"),
            StoreError::Deleted => (Http::GONE, "deleted"),
            StoreError::DoNotCall => (Http::FORBIDDEN, "do_not_call"),
            StoreError::NumberLimit => (Http::TOO_MANY_REQUESTS, "number_limit"),
            StoreError::Trial(_) => (Http::FORBIDDEN, "trial"),
            StoreError::Invalid(_) => (Http::UNPROCESSABLE_ENTITY, "invalid"),
            // The cause may name paths and hosts, so it goes to the log alone.
            _ => {
                tracing::error!("a request failed: {}", error.with_cause());
                return if error.is_unavailable() {
                    Self::new(Http::SERVICE_UNAVAILABLE, "unavailable", "the database is down or the disk is full")
                } else {
                    Self::new(Http::INTERNAL_SERVER_ERROR, "internal", "the store failed; the server's log says why")
                };
            }
        };
        Self::new(status, code, error)
    }
}

/// Rewrites the errors that the router and its extractors make, keeping headers such as `Allow`.
pub(super) async fn from_plain(response: Response) -> Response {
    let status = response.status();
    if status.as_u16() < 400 || response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind == PROBLEM_JSON) {
        return response;
    }
    let (mut parts, body) = response.into_parts();
    let text = to_bytes(body, PLAIN_BYTES).await.unwrap_or_default();
    let problem = match status {
        StatusCode::NOT_FOUND => Problem::new(status, "not_found", "there is no such route; see /openapi.json"),
        StatusCode::METHOD_NOT_ALLOWED => Problem::new(status, "wrong_method", "use a method in the Allow header"),
        _ => Problem::new(status, "bad_request", String::from_utf8_lossy(&text)),
    };
    parts.headers.insert(CONTENT_TYPE, HeaderValue::from_static(PROBLEM_JSON));
    parts.headers.remove(CONTENT_LENGTH);
    Response::from_parts(parts, json!(problem).to_string().into())
}
