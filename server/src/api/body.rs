//! JSON request bodies.

use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use earwitness_evidence::contract::MAX_CONTRACT_BYTES;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use tokio::time::timeout;

use super::problem::Problem;

pub(super) const MAX_BYTES: usize = MAX_CONTRACT_BYTES;
const ARRIVAL: Duration = Duration::from_secs(30);

/// A JSON object, whatever its `Content-Type` says, since `curl -d` calls everything a form.
pub(super) struct Body(pub Json);

impl<S: Send + Sync> FromRequest<S> for Body {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        let bad = |detail: String| Problem::new(StatusCode::BAD_REQUEST, "bad_json", detail);
        let bytes = match timeout(ARRIVAL, Bytes::from_request(request, state)).await {
            Ok(Ok(bytes)) => bytes,
            Ok(Err(refusal)) if refusal.status() == StatusCode::PAYLOAD_TOO_LARGE => {
                let detail = format!("the body is over the limit of {MAX_BYTES} bytes");
                return Err(Problem::new(refusal.status(), "too_large", detail));
            }
            _ => return Err(bad("the body did not arrive whole".into())),
        };
        let text = str::from_utf8(&bytes).map_err(|_| bad("the body is not UTF-8; send it as UTF-8".into()))?;
        match serde_json::from_str(text.trim_start_matches('\u{feff}')) {
            Ok(object @ Json::Object(_)) => Ok(Self(object)),
            Ok(_) => Err(bad("the body must be a JSON object".into())),
            Err(error) => Err(bad(format!("the body is not JSON: {error}"))),
        }
    }
}

impl Body {
    /// Its content, or the path to the first thing that is wrong with it.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        serde_path_to_error::deserialize(&self.0).map_err(Problem::invalid)
    }
}
