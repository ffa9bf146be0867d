//! What can go wrong between us and a carrier.

use std::time::Duration;

use axum::http::StatusCode;

/// Why a request was refused or a stream was closed. It costs at most the one call.
///
/// The messages go to logs, HTTP bodies and close frames. So they repeat none of the sender's text, and each
/// fits the 123 bytes of a close frame.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The request has no signature header.
    #[error("the request is not signed")]
    MissingSignature,
    /// The signature does not match.
    #[error("wrong signature: check the auth token, and that the public URL is the one the carrier was given")]
    WrongSignature,
    /// The signature names a shared key or an algorithm that we do not have.
    #[error("the request is signed with a shared key or algorithm that is not configured")]
    UnknownSigningKey,
    /// The carrier signs nothing, and the secret in the webhook's path is not ours.
    #[error("wrong secret in the path: give the carrier the webhook that `earwitness setup` shows")]
    WrongSecret,
    /// The signature is right, but its time is too far from ours.
    #[error("the signature is too old: check this machine's clock")]
    StaleSignature,
    /// The request is for another account than the configured one.
    #[error("the request is for another account")]
    WrongAccount,
    /// The HTTP request is not what the route takes.
    #[error("bad request: {0}")]
    BadRequest(&'static str),
    /// A request body or a WebSocket message is over the limit.
    #[error("a message is larger than the limit of {limit} bytes")]
    TooLarge {
        /// The limit in bytes.
        limit: usize,
    },
    /// Too many calls or sockets are waiting to start.
    #[error("too many calls are waiting to start")]
    TooManyPending,
    /// A webhook was answered, but its stream did not come in time.
    #[error("no stream followed the webhook: check that the public URL is reachable and passes WebSockets")]
    NeverConnected,
    /// The carrier's API refused to answer an incoming call.
    #[error("the carrier refused to answer the call: check the API key")]
    NotAnswered,
    /// Keypad digits ended the stream, and no new one came in time.
    #[error("no new stream came after the keypad digits")]
    NeverRejoined,
    /// A socket opened but did not start a stream in time.
    #[error("the socket did not start a stream within {0:?}")]
    NeverStarted(Duration),
    /// The stream started without a token.
    #[error("the stream has no token")]
    MissingToken,
    /// The token is not this call's, or has been used, or has expired.
    #[error("the stream's token is wrong, used or expired")]
    WrongToken,
    /// The stream is not in the audio format that was agreed.
    #[error("the stream is not in the audio format that was asked for")]
    UnsupportedFormat,
    /// A message is not JSON, or a field that we need has the wrong shape.
    #[error("malformed JSON message, at column {column}")]
    MalformedJson {
        /// Where reading stopped.
        column: usize,
    },
    /// An audio payload is not base64.
    #[error("an audio payload is not valid base64")]
    MalformedBase64,
    /// A message has no place in the protocol.
    #[error("protocol error: {0}")]
    Protocol(&'static str),
    /// A frame's timestamp is too far from the audio before it, or from the clock.
    #[error("an audio timestamp of {got_ms} ms is too far from the expected {expected_ms} ms")]
    AbsurdTimestamp {
        /// Where the audio had got to.
        expected_ms: u64,
        /// What the frame said.
        got_ms: u64,
    },
    /// The socket is open, but carries no audio and answers no ping.
    #[error("no audio arrived, and a ping went unanswered for {0:?}")]
    MediaStopped(Duration),
    /// The carrier stopped reading what we send.
    #[error("the carrier took no data for {0:?}")]
    SendStalled(Duration),
    /// The socket closed without the carrier ending the stream.
    #[error("the connection was lost")]
    ConnectionLost,
    /// A LiveKit server could not be reached, or a call through it could not be joined or kept up.
    #[error("{0}")]
    LiveKit(String),
    /// A LiveKit webhook's token is not ours, has expired, or is for another body.
    #[error("wrong signature: LiveKit must sign its webhooks with the key in LIVEKIT_API_KEY")]
    WrongLiveKitKey,
}

impl Fault {
    /// A fixed name for the kind of fault, fit for a metric's label.
    pub fn label(&self) -> &'static str {
        match self {
            Self::MissingSignature => "missing_signature",
            Self::WrongSignature | Self::WrongLiveKitKey => "wrong_signature",
            Self::UnknownSigningKey => "unknown_signing_key",
            Self::WrongSecret => "wrong_secret",
            Self::StaleSignature => "stale_signature",
            Self::NotAnswered => "not_answered",
            Self::NeverRejoined => "never_rejoined",
            Self::WrongAccount => "wrong_account",
            Self::BadRequest(_) => "bad_request",
            Self::TooLarge { .. } => "too_large",
            Self::TooManyPending => "too_many_pending",
            Self::NeverConnected => "never_connected",
            Self::NeverStarted(_) => "never_started",
            Self::MissingToken => "missing_token",
            Self::WrongToken => "wrong_token",
            Self::UnsupportedFormat => "unsupported_format",
            Self::MalformedJson { .. } => "malformed_json",
            Self::MalformedBase64 => "malformed_base64",
            Self::Protocol(_) => "protocol",
            Self::AbsurdTimestamp { .. } => "absurd_timestamp",
            Self::MediaStopped(_) => "media_stopped",
            Self::SendStalled(_) => "send_stalled",
            Self::ConnectionLost => "connection_lost",
            Self::LiveKit(_) => "livekit",
        }
    }

    pub(crate) fn status(&self) -> StatusCode {
        match self {
            Self::MissingSignature
            | Self::WrongSignature
            | Self::WrongLiveKitKey
            | Self::UnknownSigningKey
            | Self::WrongAccount
            | Self::WrongSecret
            | Self::StaleSignature
            | Self::WrongToken => StatusCode::FORBIDDEN,
            Self::TooLarge { .. } => StatusCode::PAYLOAD_TOO_LARGE,
            Self::TooManyPending => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::BAD_REQUEST,
        }
    }
}
