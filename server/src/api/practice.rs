//! The socket over which a person answers the agent's call.

use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use futures_util::StreamExt;
use serde_json::json;
use tokio::time::timeout;

use super::AtDesk;
use super::auth::{Manage, May};
use super::body::{self, Body};
use super::problem::Problem;
use crate::desk::Desk;
use crate::practice::{self, Handset};

const OPENING: Duration = Duration::from_secs(10);

/// Answer the agent's call yourself, over a WebSocket
///
/// Send `{contract, rate?}` first, and get `{callId}` or `{problem}`. Then binary messages carry 16-bit little-endian
/// mono audio: yours at `rate`, and the agent's at 8 kHz. `{type: "say", text}` is a typed turn, and `{type: "typing"}`
/// asks the agent to wait. Closing the socket hangs up.
#[utoipa::path(get, path = "/v1/practice", tag = "practice",
    responses((status = SWITCHING_PROTOCOLS, description = "The socket is open")))]
pub(super) async fn practise(State(desk): AtDesk, _: May<Manage>, upgrade: WebSocketUpgrade) -> Response {
    upgrade.max_message_size(body::MAX_BYTES).max_frame_size(body::MAX_BYTES).on_upgrade(|mut socket| async move {
        let (answer, handset) = match ring(&desk, &mut socket).await {
            Ok(handset) => (json!({"callId": *handset.call_id}), Some(handset)),
            Err(problem) => (json!({"problem": problem}), None),
        };
        _ = socket.send(Message::text(answer.to_string())).await;
        if let Some(handset) = handset {
            handset.carry(&mut socket).await;
        }
        // Closing with audio unread would reset the connection, and the last messages might be lost.
        let close = async {
            _ = socket.send(Message::Close(None)).await;
            socket.take_while(|message| std::future::ready(message.is_ok())).count().await
        };
        _ = timeout(OPENING, close).await;
    })
}

async fn ring(desk: &Desk, socket: &mut WebSocket) -> Result<Handset, Problem> {
    let Ok(Some(Ok(Message::Text(opening)))) = timeout(OPENING, socket.recv()).await else {
        return Err(Problem::invalid("the first message must be text: {\"contract\": ...}"));
    };
    let order = Body(serde_json::from_str(&opening).map_err(Problem::invalid)?).parse()?;
    Ok(practice::ring(&desk.board, order).await?)
}
