//! How a stand-in's call fails or ends.

use tokio_tungstenite::tungstenite;

use super::TIMEOUT;
use crate::Fault;

/// Why the stand-in could not place a call, or why its call is over.
#[derive(Debug, thiserror::Error)]
pub enum StandInError {
    /// The server closed the stream in good order. Code 1000 with no reason is an ordinary hang-up.
    #[error("the server hung up (code {code}) {reason}")]
    HungUp {
        /// The close frame's code.
        code: u16,
        /// The close frame's reason.
        reason: String,
    },
    /// The server handed the call to someone else.
    #[error("the server transferred the call")]
    Transferred,
    /// The server gave a busy signal.
    #[error("the server refused the call as busy")]
    Busy,
    /// The server answered the webhook or the upgrade with an HTTP error.
    #[error("the server answered {status}: {body}")]
    Refused {
        /// The HTTP status.
        status: u16,
        /// The response's body.
        body: String,
    },
    /// The webhook's answer does not connect a stream.
    #[error("the webhook's answer connects no stream")]
    NoStream,
    /// The server sent something that the carrier would not take.
    #[error("bad message from the server: {0}")]
    BadMessage(#[from] Fault),
    /// The server did not take the connection, or what was sent, in time.
    #[error("the server did not respond within {TIMEOUT:?}")]
    TimedOut(#[from] tokio::time::error::Elapsed),
    /// The extra root is not a certificate.
    #[error("the root certificate is not a valid PEM certificate")]
    BadCertificate,
    /// The webhook could not be posted.
    #[error("could not post the webhook")]
    Http(#[from] reqwest::Error),
    /// The socket could not be opened, or broke.
    #[error("the stream's connection failed")]
    Socket(#[source] Box<tungstenite::Error>),
}

impl From<tungstenite::Error> for StandInError {
    fn from(error: tungstenite::Error) -> Self {
        match error {
            tungstenite::Error::Http(response) => Self::Refused {
                status: response.status().as_u16(),
                body: String::from_utf8_lossy(response.body().as_deref().unwrap_or_default()).into_owned(),
            },
            error => Self::Socket(Box::new(error)),
        }
    }
}
