//! A carrier's WebSocket: small buffers, typed errors and an orderly close.

use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use futures_util::StreamExt;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Error as WsError;
use tokio_tungstenite::tungstenite::error::ProtocolError;

use crate::{Fault, Limits};

/// Room for a few frames. The library's 128 KiB would be kept per call, and zeroed for every read.
pub(crate) const READ_BUFFER_BYTES: usize = 2_048;
/// How long the other end has to answer our close frame.
pub(crate) const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) fn configure(upgrade: WebSocketUpgrade, limits: &Limits) -> WebSocketUpgrade {
    let limit = limits.max_message_bytes;
    upgrade.read_buffer_size(READ_BUFFER_BYTES).write_buffer_size(0).max_message_size(limit).max_frame_size(limit)
}

pub(super) fn poll_next(socket: &mut WebSocket, cx: &mut Context<'_>, limits: &Limits) -> Poll<Result<Message, Fault>> {
    let Some(message) = ready!(socket.poll_next_unpin(cx)) else { return Poll::Ready(Err(Fault::ConnectionLost)) };
    Poll::Ready(message.map_err(|error| match error.into_inner().downcast_ref() {
        Some(WsError::Capacity(_)) => Fault::TooLarge { limit: limits.max_message_bytes },
        Some(WsError::Protocol(ProtocolError::ResetWithoutClosingHandshake)) => Fault::ConnectionLost,
        Some(WsError::Protocol(_) | WsError::Utf8(_)) => Fault::Protocol("an invalid WebSocket frame"),
        _ => Fault::ConnectionLost,
    }))
}

/// Closes the socket in the background, giving the fault as the reason if there is one.
pub(super) fn close(socket: WebSocket, fault: Option<&Fault>) {
    close_after(Duration::ZERO, socket, fault);
}

/// The same, but the carrier first has `patience` to close it itself.
pub(super) fn close_after(patience: Duration, mut socket: WebSocket, fault: Option<&Fault>) {
    let code = match fault {
        None => close_code::NORMAL,
        Some(Fault::TooLarge { .. }) => close_code::SIZE,
        Some(Fault::MalformedJson { .. } | Fault::MalformedBase64) => close_code::INVALID,
        Some(_) => close_code::POLICY,
    };
    let frame = CloseFrame { code, reason: fault.map(Fault::to_string).unwrap_or_default().into() };
    // With no runtime left, dropping the socket ends the call all the same.
    let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
    runtime.spawn(async move {
        if !patience.is_zero() {
            _ = timeout(patience, drain(&mut socket)).await;
        }
        // Reading on matters: closing with frames unread resets the connection, which can lose the reason.
        _ = timeout(CLOSE_TIMEOUT, async {
            (socket.send(Message::Close(Some(frame))).await, drain(&mut socket).await)
        })
        .await;
    });
}

async fn drain(socket: &mut WebSocket) {
    while let Some(Ok(_)) = socket.recv().await {}
}
