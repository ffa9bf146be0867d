//! OpenAI Realtime, which speaks faster than it plays and must be told how much was heard.

use earwitness_media_core::G711;
use serde_json::{Value, json};

use super::super::{ensure, only};
use super::{EACH_LETTER_MS, Peer, Vendor, bytes, event};

#[derive(Default)]
pub struct Realtime {
    is_set_up: bool,
    buffered: usize,
    /// The length of each answer in milliseconds. Its place is its id.
    items: Vec<usize>,
    is_stalled: bool,
}

pub fn open(peer: &mut Peer) -> Realtime {
    peer.send(event("session.created", json!({"session": {"type": "realtime"}})));
    Realtime::default()
}

fn done(status: &str) -> Value {
    let usage = json!({"input_tokens": 100, "output_tokens": 50, "input_token_details": {"cached_tokens": 20}});
    event("response.done", json!({"response": {"id": "resp_1", "status": status, "output": [], "usage": usage}}))
}

impl Vendor for Realtime {
    fn read(&mut self, message: &Value, peer: &mut Peer) -> Result<(), String> {
        let is_active = self.is_stalled
            || peer
                .queue
                .iter()
                .any(|(_, it)| it["type"] == "response.done" && it["response"]["status"] == "completed");
        match message["type"].as_str().unwrap_or_default() {
            "session.update" => {
                let (session, audio) = (&message["session"], &message["session"]["audio"]);
                only(session, "type instructions output_modalities audio")?;
                ensure(session["type"] == "realtime", "Missing required parameter: 'session.type'")?;
                ensure(
                    audio["input"] == json!({"format": {"type": "audio/pcmu"}, "turn_detection": null}),
                    "Unexpected input",
                )?;
                ensure(audio["output"]["format"] == json!({"type": "audio/pcm", "rate": 24_000}), "PCM is at 24 kHz")?;
                self.is_set_up = true;
                peer.send(event("session.updated", json!({"session": session})));
            }
            _ if !self.is_set_up => return Err("The session has its default formats".into()),
            "conversation.item.create" => {
                only(&message["item"], "type role content")?;
                ensure(message["item"]["content"][0]["type"] == "input_text", "Invalid content type")?;
            }
            "input_audio_buffer.append" => {
                let audio = G711::MuLaw.decode(&bytes(&message["audio"])?);
                self.buffered += audio.samples().len();
                peer.hear(audio.samples(), 8_000);
            }
            "input_audio_buffer.commit" => ensure(std::mem::take(&mut self.buffered) >= 800, "Buffer too small")?,
            "response.create" => {
                ensure(!is_active, "Conversation already has an active response")?;
                let answer = peer.answer(4);
                self.is_stalled = answer.is_none();
                let Some(answer) = answer else { return Ok(()) };
                let delta = |kind: &str, delta: &str| {
                    let item = self.items.len().to_string();
                    event(
                        kind,
                        json!({"response_id": "resp_1", "item_id": item, "output_index": 0, "content_index": 0, "delta": delta}),
                    )
                };
                for word in answer.text.split_inclusive(' ') {
                    peer.send_at(answer.chunks[0].0, delta("response.output_audio_transcript.delta", word));
                }
                answer
                    .chunks
                    .iter()
                    .for_each(|(at, chunk)| peer.send_at(*at, delta("response.output_audio.delta", chunk)));
                peer.send_at(answer.ends, if answer.is_cut { Value::Null } else { done("completed") });
                self.items.push(answer.text.len() * EACH_LETTER_MS);
            }
            "response.cancel" if is_active => {
                self.is_stalled = false;
                peer.queue.clear();
                peer.send(done("cancelled"));
            }
            "response.cancel" => {
                let error =
                    json!({"type": "invalid_request_error", "code": "response_cancel_not_active", "message": "None"});
                peer.send(event("error", json!({"error": error})));
            }
            "conversation.item.truncate" => {
                let item = message["item_id"].as_str().and_then(|id| self.items.get(id.parse::<usize>().ok()?));
                let fits =
                    item.zip(message["audio_end_ms"].as_u64()).is_some_and(|(length, end)| end <= *length as u64);
                ensure(fits && message["content_index"] == 0, "The audio is shorter than that")?;
            }
            other => return Err(format!("Invalid value: '{other}'")),
        }
        Ok(())
    }
}
