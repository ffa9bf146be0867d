//! GPT-Live, which listens throughout, answers a pause by itself, and speaks no faster than it plays.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::super::{ensure, only};
use super::{EACH_LETTER_MS, Peer, Vendor, event, pcm};

/// The silence that it answers: 400 ms, in samples.
const PAUSE: usize = 9_600;

#[derive(Default)]
pub struct Live {
    is_started: bool,
    /// The silence since the other party's last sound, until it has been answered.
    quiet: Option<usize>,
}

fn delta(audio: &str) -> Value {
    json!({"type": "session.output_audio.delta", "delta": audio})
}

/// Its transcript is a little behind its audio, and stops at a `~`.
fn answer(peer: &mut Peer) {
    let Some(answer) = peer.answer(1) else { return };
    peer.send(delta(&BASE64_STANDARD.encode([0; 960])));
    answer.chunks.iter().for_each(|(at, chunk)| peer.send_at(*at, delta(chunk)));
    let mut written = 0;
    for word in answer.text.split('~').next().unwrap().split_inclusive(' ') {
        let [start_ms, end_ms] = [written, written + word.len()].map(|at| 60_000 + at * EACH_LETTER_MS);
        written += word.len();
        let at =
            answer.chunks.get(written * answer.chunks.len() / answer.text.len()).map_or(answer.ends, |(at, _)| *at);
        peer.send_at(
            at,
            event("session.output_transcript.delta", json!({"delta": word, "start_ms": start_ms, "end_ms": end_ms})),
        );
    }
    peer.send_at(answer.ends, if answer.is_cut { Value::Null } else { delta(&BASE64_STANDARD.encode([0; 960])) });
}

impl Vendor for Live {
    fn read(&mut self, message: &Value, peer: &mut Peer) -> Result<(), String> {
        match message["type"].as_str().unwrap_or_default() {
            "session.start" if !self.is_started => {
                let mut session = message["session"].clone();
                only(&session, "model instructions audio delegation")?;
                ensure(session["model"].as_str().is_some_and(|model| model.starts_with("gpt-live")), "No such model")?;
                ensure(session["audio"]["format"] == json!({"type": "audio/pcm", "rate": 24_000}), "Invalid format")?;
                (session["id"], session["expires_at"], session["status"]) =
                    (json!("live_1"), json!(1), json!("active"));
                self.is_started = true;
                peer.send(event("session.started", json!({"session": session})));
            }
            _ if !self.is_started => return Err("Send session.start first".into()),
            "session.input_audio.append" => {
                let samples = pcm(&message["audio"])?;
                let has_sound = peer.hear(&samples, 24_000);
                self.quiet = if has_sound { Some(0) } else { self.quiet.map(|quiet| quiet + samples.len()) };
                if self.quiet.take_if(|quiet| *quiet >= PAUSE).is_some() {
                    answer(peer);
                }
            }
            kind @ ("session.thinking.append" | "session.commentary.append" | "session.instructions.append") => {
                only(message, "type delegation_id content")?;
                ensure(message.get("delegation_id").is_some(), "Missing required parameter: 'delegation_id'")?;
                ensure(message["content"].as_str().is_some_and(|text| text.chars().count() <= 500), "Too long")?;
                if kind.contains("instructions") {
                    // It stops on a whole sample.
                    let sent = peer.queue.drain(..).filter(|(_, it)| it["type"] == "session.output_audio.delta");
                    let unsent: usize = sent.map(|(_, it)| super::bytes(&it["delta"]).unwrap().len()).sum();
                    peer.send(delta(&BASE64_STANDARD.encode(vec![0; 960 + unsent % 2])));
                }
                peer.send(event(&format!("{kind}ed"), json!({"start_ms": 0, "end_ms": 0})));
                if kind.contains("commentary") {
                    answer(peer);
                }
            }
            other => return Err(format!("Invalid value: '{other}'")),
        }
        Ok(())
    }
}
