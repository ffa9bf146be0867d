//! Why a vendor gave no answer.

use std::error::Error;
use std::iter::successors;
use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::StatusCode;
use reqwest::header::{HeaderMap, RETRY_AFTER};
use tokio_tungstenite::tungstenite;

/// Why a vendor gave no answer. No message holds a key, an address or the vendor's own text, which may quote
/// what was said.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum VendorError {
    /// The key is wrong, or its account may not do this.
    #[error("the key was refused (HTTP {0})")]
    Refused(u16),
    /// The vendor is at a limit.
    #[error("the service is busy")]
    Busy {
        /// How long it asked us to wait.
        retry_after: Option<Duration>,
    },
    /// The request is wrong, usually in a model's or a voice's name.
    #[error("the request was rejected (HTTP {0}); check the names in the config")]
    Rejected(u16),
    /// There was no connection, it was cut, or the vendor's server failed.
    #[error("the connection failed: {0}")]
    Unreachable(String),
    /// Nothing came in time.
    #[error("the service did not answer in time")]
    Stalled,
    /// What came is not what the protocol allows.
    #[error("the answer cannot be used: {0}")]
    Protocol(String),
}

impl VendorError {
    pub(super) fn of_status(status: StatusCode, headers: &HeaderMap) -> Self {
        match status.as_u16() {
            code @ 401..=403 => Self::Refused(code),
            429 | 503 => Self::Busy { retry_after: retry_after(headers) },
            408 | 500.. => Self::Unreachable(format!("HTTP {}", status.as_u16())),
            code => Self::Rejected(code),
        }
    }

    /// Only the innermost error names the cause, and it holds no address.
    fn unreachable(error: &dyn Error) -> Self {
        let root = successors(Some(error), |&error| error.source()).last();
        Self::Unreachable(root.map(ToString::to_string).unwrap_or_default())
    }
}

/// The wait that an answer asks for, in seconds or as a date.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let asked = headers.get(RETRY_AFTER)?.to_str().ok()?;
    let until_date =
        || Timestamp::now().duration_until(DateTimeParser::new().parse_timestamp(asked).ok()?).try_into().ok();
    asked.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(until_date)
}

impl From<reqwest::Error> for VendorError {
    fn from(error: reqwest::Error) -> Self {
        if error.is_timeout() { Self::Stalled } else { Self::unreachable(&error.without_url()) }
    }
}

impl From<tungstenite::Error> for VendorError {
    fn from(error: tungstenite::Error) -> Self {
        match error {
            tungstenite::Error::Http(response) => Self::of_status(response.status(), response.headers()),
            tungstenite::Error::Url(_) => Self::Unreachable("the address cannot be used".into()),
            tungstenite::Error::Utf8(_) => Self::Protocol("a message is not UTF-8".into()),
            other => Self::unreachable(&other),
        }
    }
}

impl From<serde_json::Error> for VendorError {
    fn from(_: serde_json::Error) -> Self {
        Self::Protocol("it is not the JSON that the protocol describes".into())
    }
}
