//! Gemini Live, whose turn stays open for as long as its audio would take to play.

use std::time::Duration;

use serde_json::{Value, json};

use super::super::{ensure, only};
use super::{EACH_LETTER_MS, Peer, Vendor, pcm};

pub const PATH: &str = "/ws/google.ai.generativelanguage.v1beta.GenerativeService.BidiGenerateContent";

#[derive(Default)]
pub struct Gemini {
    is_set_up: bool,
    is_active: bool,
}

fn content(content: Value) -> Value {
    json!({"serverContent": content})
}

fn complete() -> Value {
    json!({"serverContent": {"turnComplete": true}, "usageMetadata": {"promptTokenCount": 100, "responseTokenCount": 50}})
}

/// Anything new from the client stops an answer.
fn interrupt(peer: &mut Peer) {
    if peer.queue.iter().any(|(_, message)| *message == complete()) {
        peer.queue.clear();
        peer.send(content(json!({"interrupted": true})));
        peer.send(complete());
    }
}

fn answer(peer: &mut Peer) {
    let Some(answer) = peer.answer(4) else { return };
    let Some(&(start, _)) = answer.chunks.first() else { return peer.send(complete()) };
    peer.send_at(start, content(json!({"outputTranscription": {"text": answer.text}})));
    for (at, data) in answer.chunks {
        let part = json!({"inlineData": {"mimeType": "audio/pcm;rate=24000", "data": data}});
        peer.send_at(at, content(json!({"modelTurn": {"parts": [part]}})));
    }
    peer.send_at(answer.ends, if answer.is_cut { Value::Null } else { content(json!({"generationComplete": true})) });
    let played = start + Duration::from_millis((answer.text.len() * EACH_LETTER_MS) as u64);
    peer.send_at(played.max(answer.ends), complete());
}

impl Vendor for Gemini {
    fn read(&mut self, message: &Value, peer: &mut Peer) -> Result<(), String> {
        only(message, if self.is_set_up { "realtimeInput" } else { "setup" })?;
        let (setup, input) = (&message["setup"], &message["realtimeInput"]);
        if !self.is_set_up {
            only(setup, "model generationConfig systemInstruction outputAudioTranscription realtimeInputConfig")?;
            ensure(setup["model"].as_str().is_some_and(|model| model.starts_with("models/gemini")), "No such model")?;
            ensure(
                setup["realtimeInputConfig"]["automaticActivityDetection"]["disabled"] == true,
                "Explicit activity is not allowed",
            )?;
            self.is_set_up = true;
            peer.send(json!({"setupComplete": {}}));
        } else if input["text"].is_string() {
            ensure(self.is_active, "No activity has begun")?;
        } else if input["activityStart"].is_object() {
            ensure(!std::mem::replace(&mut self.is_active, true), "An activity has begun")?;
            interrupt(peer);
        } else if input["activityEnd"].is_object() {
            ensure(std::mem::take(&mut self.is_active), "No activity has begun")?;
            answer(peer);
        } else {
            ensure(self.is_active && input["audio"]["mimeType"] == "audio/pcm;rate=16000", "Invalid audio")?;
            peer.hear(&pcm(&input["audio"]["data"])?, 16_000);
        }
        Ok(())
    }
}
