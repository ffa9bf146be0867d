//! How long and how much a carrier is allowed.

use std::time::Duration;

/// Deadlines and sizes for one carrier. Passing one is a [`Fault`](crate::Fault).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// From answering a webhook to the start of its stream. The stream's token expires with it.
    pub connect_timeout: Duration,
    /// From opening a socket to its start message; also for reading a webhook's body.
    pub start_timeout: Duration,
    /// From the last keypad digit being played to the start of the stream that replaces the old one.
    pub rejoin_timeout: Duration,
    /// For one request to the carrier's API. After a create with no clear answer, also the wait for a callback.
    pub request_timeout: Duration,
    /// A stream that carries no audio is pinged, and is dead if a ping goes this long unanswered.
    pub media_timeout: Duration,
    /// The longest one send may wait for the carrier to read.
    pub send_timeout: Duration,
    /// The furthest that timestamps may run ahead of the clock, or step back.
    pub max_gap: Duration,
    /// The largest webhook body or WebSocket message. A 20 ms frame is under 500 bytes.
    pub max_message_bytes: usize,
    /// The most calls waiting for their streams, and the most sockets waiting to start.
    pub max_pending: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            // Twilio may retry a webhook for 15 s, and every try must get the same token.
            connect_timeout: Duration::from_secs(30),
            start_timeout: Duration::from_secs(5),
            rejoin_timeout: Duration::from_secs(10),
            request_timeout: Duration::from_secs(10),
            media_timeout: Duration::from_secs(10),
            send_timeout: Duration::from_secs(5),
            max_gap: Duration::from_secs(10),
            max_message_bytes: 64 * 1024,
            max_pending: 1_024,
        }
    }
}
