//! Joins a browser's socket to the far end of a private line.
//!
//! The line's stand-in plays the carrier: it paces the agent's audio, echoes its marks and obeys `clear`. So the
//! browser gets only what is due now, and an interruption leaves it nothing to throw away.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use earwitness_call::{EndReason, Input};
use earwitness_media_core::{G711, sample_to_i16};
use earwitness_sip_bridge::twilio::StandInCall;
use futures_util::FutureExt;
use serde::Deserialize;
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::microphone::Microphone;

const MAX_TYPED_CHARS: usize = 1000;
/// The most messages taken in one frame's time. The rest wait in the socket.
const MESSAGES: usize = 32;
/// A browser that reads nothing for this long has not heard the agent.
const STALL: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", deny_unknown_fields)]
enum Keyboard {
    Say { text: String },
    Typing {},
}

/// The person's end of a practice call.
pub(crate) struct Handset {
    pub call_id: Arc<str>,
    pub(super) phone: StandInCall,
    pub(super) control: mpsc::Sender<Input>,
    pub(super) microphone: Microphone,
}

impl Handset {
    /// Carries the call until either side hangs up. A socket that breaks or misbehaves fails it.
    pub async fn carry(mut self, socket: &mut WebSocket) {
        if let Err(fault) = self.pass_frames(socket).await {
            _ = self.control.send(Input::Failed(EndReason::CarrierError, fault)).await;
            self.phone.closed().await;
        } else {
            _ = self.phone.stop().await;
        }
    }

    async fn pass_frames(&mut self, socket: &mut WebSocket) -> Result<(), String> {
        let mut has_left = false;
        // Whatever was said before hanging up is still heard, as it may be a retraction.
        while !has_left || self.microphone.has_more() {
            for _ in 0..if has_left { 0 } else { MESSAGES } {
                match socket.recv().now_or_never() {
                    None => break,
                    Some(Some(Ok(Message::Binary(audio)))) => self.microphone.push(&audio)?,
                    Some(Some(Ok(Message::Text(text)))) => _ = self.control.send(typed(&text)?).await,
                    Some(Some(Ok(Message::Close(_)))) => {
                        has_left = true;
                        break;
                    }
                    Some(Some(Ok(_))) => {}
                    Some(_) => return Err("the browser's connection broke".into()),
                }
            }
            let Ok(heard) = self.phone.tick(&self.microphone.frame()).await else { break };
            let heard = heard.map(|byte| sample_to_i16(G711::MuLaw.decode_sample(byte)).to_le_bytes());
            if !has_left && timeout(STALL, socket.send(Message::binary(heard.concat()))).await.is_err() {
                return Err("the browser stopped taking audio".into());
            }
        }
        // The call takes typed words before it learns of the hang-up.
        _ = self.control.reserve_many(self.control.max_capacity()).await;
        Ok(())
    }
}

fn typed(message: &str) -> Result<Input, String> {
    match serde_json::from_str(message) {
        Ok(Keyboard::Typing {}) => Ok(Input::Typing),
        Ok(Keyboard::Say { text }) if text.chars().count() <= MAX_TYPED_CHARS => {
            Ok(Input::Typed(text.replace(char::is_control, " ")))
        }
        Ok(Keyboard::Say { .. }) => Err(format!("a typed turn has at most {MAX_TYPED_CHARS} characters")),
        Err(_) => Err(r#"a text message must be {"type": "say", "text": ...} or {"type": "typing"}"#.into()),
    }
}
