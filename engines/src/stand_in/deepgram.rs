//! Deepgram's two sockets.

use std::collections::HashMap;
use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket};
use axum::extract::{State, WebSocketUpgrade};
use axum::http::{HeaderMap, Uri};
use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::sounds::{self, Heard};
use super::wire::{Answer, Outbox, PAGE, Refusal, UUID, query};
use super::{Fault, Shared};
use crate::cloud::Pcm16;

const IDLE_LIMIT: Duration = Duration::from_secs(10);
/// In seconds of audio: between two partial results, and the silence that ends a turn by itself.
const NOVA: (f64, f64) = (1.0, 0.3);
const FLUX: (f64, f64) = (0.24, 0.5);

pub(super) async fn nova(State(shared): State<Shared>, headers: HeaderMap, uri: Uri, ws: WebSocketUpgrade) -> Answer {
    let query = query(&uri);
    shared.authorise(&headers, "authorization", "Token ")?;
    check_nova(&shared, &query, &["encoding", "sample_rate", "interim_results", "endpointing"])?;
    accept(shared, &query, false, ws).await
}

pub(super) fn check_nova(shared: &Shared, query: &HashMap<String, String>, more: &[&str]) -> Result<(), Refusal> {
    shared.only(query.keys(), &[&["model", "language", "punctuate"][..], more].concat())?;
    shared.require(query.get("model").is_some_and(|model| ["nova-2", "nova-3"].contains(&&**model)), "no such model")
}

pub(super) async fn flux(State(shared): State<Shared>, headers: HeaderMap, uri: Uri, ws: WebSocketUpgrade) -> Answer {
    let query = query(&uri);
    shared.authorise(&headers, "authorization", "Token ")?;
    let model = query.get("model").map_or("", String::as_str);
    shared.require(["flux-general-en", "flux-general-multi"].contains(&model), "no such model")?;
    let hint = if model.ends_with("multi") { "language_hint" } else { "model" };
    shared.only(query.keys(), &["model", "encoding", "sample_rate", hint])?;
    accept(shared, &query, true, ws).await
}

async fn accept(shared: Shared, query: &HashMap<String, String>, is_flux: bool, ws: WebSocketUpgrade) -> Answer {
    shared.require(query.get("encoding").is_some_and(|it| it == "linear16"), "raw audio needs its encoding")?;
    let rate = query.get("sample_rate").and_then(|rate| rate.parse().ok()).filter(|rate| *rate >= 8_000);
    let rate = rate.ok_or_else(|| shared.refuse("raw audio needs its sample_rate"))?;
    let partials = is_flux || query.get("interim_results").is_some_and(|it| it == "true");
    shared.admit().await?;
    Ok(ws.on_upgrade(move |socket| listen(shared, socket, rate, is_flux, partials)))
}

/// Places are numbers of samples.
struct Listening {
    shared: Shared,
    out: Outbox,
    fault: Option<Fault>,
    is_flux: bool,
    partials: bool,
    rate: usize,
    audio: Vec<f32>,
    final_to: usize,
    read_to: usize,
    sequence: usize,
    turns: usize,
}

async fn listen(shared: Shared, socket: WebSocket, rate: usize, is_flux: bool, partials: bool) {
    let ((mut incoming, out), fault, mut pcm) = (shared.split(socket), shared.next_fault(), Pcm16::default());
    let index = {
        let streams = &mut shared.lock().log.streams;
        streams.push(Vec::new());
        streams.len() - 1
    };
    let (audio, final_to, read_to, sequence, turns) = Default::default();
    let mut it = Listening { shared, out, fault, is_flux, partials, rate, audio, final_to, read_to, sequence, turns };
    if is_flux {
        it.send(json!({"type": "Connected"}));
    }
    let mut idle_at = Instant::now() + IDLE_LIMIT;
    let reason = loop {
        let Ok(message) = timeout_at(idle_at, incoming.next()).await else { break "NET-0001" };
        match message {
            Some(Ok(Message::Binary(bytes))) if !bytes.is_empty() => {
                let samples = pcm.push(&bytes);
                it.shared.lock().log.streams[index].extend(&samples);
                if !it.hear(&samples) {
                    return;
                }
            }
            Some(Ok(Message::Text(text))) => {
                match (serde_json::from_str::<Value>(text.as_str()).unwrap_or_default()["type"].as_str(), is_flux) {
                    (Some("KeepAlive"), false) => {}
                    (Some("Finalize"), false) => it.finalise(it.audio.len(), true),
                    (Some("ForceEndTurn"), true) => it.finalise(it.read_to, true),
                    (Some("CloseStream"), _) => return it.out.send_message(Message::Close(None)),
                    _ => break "DATA-0000",
                }
            }
            Some(Ok(Message::Ping(_))) if is_flux => {}
            Some(Ok(Message::Ping(_) | Message::Pong(_))) => continue,
            _ => return,
        }
        idle_at = Instant::now() + IDLE_LIMIT;
    };
    it.shared.refuse(reason);
    it.out.send_message(Message::Close(Some(CloseFrame { code: 1011, reason: reason.into() })));
}

impl Listening {
    fn seconds(&self, samples: usize) -> f64 {
        samples as f64 / self.rate as f64
    }

    fn words(&self, to: usize) -> Vec<Heard> {
        let (samples, told) = (&self.audio[self.final_to..to], self.shared.lock().told.clone());
        sounds::words(samples, self.rate, self.seconds(self.final_to), told.as_deref())
    }

    /// False if the connection is to be cut now.
    fn hear(&mut self, samples: &[f32]) -> bool {
        self.audio.extend(samples);
        let ((every, endpoint), now) = (if self.is_flux { FLUX } else { NOVA }, self.audio.len());
        let words = self.words(now);
        let silence = words.last().map(|last| self.seconds(now) - last.at.end);
        if self.fault == Some(Fault::Cut) && words.len() > 1 && silence < Some(0.01) {
            return false;
        }
        let every = if self.is_flux && self.shared.lock().is_eager { 0.01 } else { every };
        let step = (every * self.rate as f64).round() as usize;
        if now / step * step > self.read_to.max(self.final_to) {
            self.read_to = now / step * step;
            self.report(self.read_to, "Update");
        }
        if silence >= Some(endpoint) || (!self.is_flux && words.is_empty() && now - self.final_to >= 3 * self.rate) {
            self.finalise(now, false);
        }
        true
    }

    fn finalise(&mut self, to: usize, is_asked: bool) {
        let has_words = to > self.final_to && !self.words(to).is_empty();
        if self.is_flux && !has_words {
            let description = "There is no turn to end.";
            self.send(json!({"type": "Warning", "code": "FORCE_END_TURN_NO_ACTIVE_TURN", "description": description}));
        } else if to > self.final_to && self.fault != Some(Fault::NeverFinal) {
            self.report(to, if is_asked { "manual" } else { "model" });
            (self.final_to, self.turns) = (to, self.turns + 1);
            self.shared.lock().told.iter_mut().filter(|_| has_words).for_each(String::clear);
        }
    }

    /// `cause` is "Update", or else what ended the turn.
    fn report(&mut self, to: usize, cause: &str) {
        let (words, is_final) = (self.words(to), cause != "Update");
        let (start, end) = (self.seconds(self.final_to), self.seconds(to));
        if self.is_flux {
            let event = if is_final { "EndOfTurn" } else { cause };
            let mut turn = json!({
                "type": "TurnInfo", "event": event, "turn_index": self.turns, "end_of_turn_confidence": 0.5,
                "audio_window_start": start, "audio_window_end": end, "transcript": sounds::text(&words),
                "words": words.iter().map(word).collect::<Vec<_>>(),
            });
            if is_final {
                turn["trigger"] = cause.into();
            }
            self.send(turn);
        } else if is_final || self.partials {
            let model_info = json!({"name": "general", "version": "1", "arch": "nova-3"});
            self.send(json!({
                "type": "Results", "channel_index": [0, 1], "start": start, "duration": end - start,
                "is_final": is_final, "speech_final": cause == "model", "from_finalize": cause == "manual",
                "channel": channel(&words),
                "metadata": {"request_id": UUID, "model_info": model_info, "model_uuid": UUID},
            }));
        }
    }

    fn send(&mut self, mut event: Value) {
        if self.is_flux {
            (event["request_id"], event["sequence_id"]) = (UUID.into(), self.sequence.into());
            self.sequence += 1;
        }
        match self.fault {
            Some(Fault::Stall) => {}
            Some(Fault::Garbage) => self.out.send_message(Message::text(PAGE)),
            _ => self.out.send(event),
        }
    }
}

fn word(heard: &Heard) -> Value {
    json!({"word": heard.word, "start": heard.at.start, "end": heard.at.end, "confidence": 0.9})
}

pub(super) fn channel(words: &[Heard]) -> Value {
    let listed: Vec<_> = words.iter().map(word).collect();
    json!({"alternatives": [{"transcript": sounds::text(words), "confidence": 0.9, "words": listed}]})
}
