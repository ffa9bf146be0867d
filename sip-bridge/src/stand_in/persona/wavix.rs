//! Wavix. It signs nothing, streams only when told to, and leaves the call up when the stream closes.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message as Frame;

use super::request::{destination, live, number, own_number, require, served, url};
use super::{Happening, Heard, Ids, Persona, Refusal, Request, SOME_TIME, Said, Served, Step};
use super::{from_pcm, json_of, media_mark_or_clear, text_frame, to_pcm};
use crate::rest::JSON;
use crate::stand_in::FarEnd;
use crate::stand_in::exchange::{Call, Exchange, Plan};
use crate::stand_in::network::Post;
use crate::{CallState, Fault};

/// 24 kHz.
const TIMES: usize = 3;

pub(in crate::stand_in) struct Wavix {
    pub api_key: String,
}

impl Persona for Wavix {
    fn credentials(&self) -> (&'static str, Vec<(&'static str, String)>) {
        ("WAVIX", vec![("API_KEY", self.api_key.clone())])
    }

    fn serve(&self, exchange: &Arc<Exchange>, request: &Request) -> Result<Served, Refusal> {
        request.check_authorization(&format!("Bearer {}", self.api_key))?;
        let (method, path) = request.route("/v1/")?;
        match (method, &*path) {
            ("GET", ["calls"]) => return served(200, json!({"calls": [], "success": true})),
            ("POST", ["calls"]) => {
                let order = request.json("from to callback_url timeout voicemail_detection")?;
                url(&order, "/callback_url", "http")?;
                let (to, from) = (destination(&order, "/to")?, own_number(exchange, &order, "/from")?);
                let (sid, ring_seconds) = (self.new_sid(), number(&order, "/timeout", 1..=600, 60)?);
                let body = json!({"uuid": sid, "event_type": "call_setup"});
                return Ok(Served {
                    status: 200,
                    body,
                    plan: Some(Plan { sid, from, to, order, ring_seconds, steps: vec![] }),
                });
            }
            ("POST", ["calls", sid, action @ ("answer" | "streams")]) => {
                let body = request.json("stream_url stream_type stream_channel")?;
                require(body["stream_type"] == "twoway" && body["stream_channel"] == "inbound", "stream_type")?;
                require((live(exchange, sid)? == CallState::Answered) == (*action == "streams"), "call state")?;
                exchange.spawn(
                    sid,
                    vec![Step::Answer, Step::Stream(url(&body, "/stream_url", "ws")?, <_>::default())],
                    false,
                );
            }
            ("DELETE", ["calls", sid]) => live(exchange, sid).map(|_| exchange.finish(sid, CallState::Completed))?,
            _ => return Err(Refusal::not_found()),
        }
        served(200, json!({"success": true}))
    }

    fn error(&self, refusal: &Refusal) -> Value {
        json!({"success": false, "message": refusal.message})
    }

    fn notice(&self, call: &Call, happening: Happening) -> Option<Post> {
        let event = match happening {
            Happening::Incoming | Happening::State(CallState::Queued) => "call_setup",
            Happening::State(CallState::Ringing) => "ringing",
            Happening::State(CallState::Answered) => "answered",
            Happening::State(CallState::Completed | CallState::Failed) => "completed",
            Happening::State(CallState::Busy) => "busy",
            Happening::State(CallState::NoAnswer | CallState::Cancelled) => "cancelled",
            Happening::Verdict => return None,
        };
        let (record, order) = (&call.record, &call.order);
        let body = json!({
            "id": record.sid,
            "uuid": record.sid,
            "direction": if order["webhook"].is_string() { "inbound" } else { "outbound" },
            "event_type": event,
            "event_time": SOME_TIME,
            "event_payload": null,
            "from": record.from,
            "to": record.to.trim_start_matches('+'),
            "call_started": SOME_TIME,
            "call_answered": null,
            "call_completed": null,
            "machine_detected": order["voicemail_detection"] == true && call.script.far_end == FarEnd::Machine,
            "tag": "",
        });
        let url = order["callback_url"].as_str().or(order["webhook"].as_str())?.into();
        Some(Post { url, headers: vec![("content-type", JSON.into())], body: body.to_string() })
    }

    fn opening(&self, ids: &Ids) -> Vec<Value> {
        let mut start = head("start", ids);
        (start["stream_type"], start["channel"]) = (json!("twoway"), json!("inbound"));
        vec![json!({"event": "connected", "event_time": SOME_TIME}), start]
    }

    fn say(&self, ids: &Ids, said: Said<'_>) -> Option<Frame> {
        let (event, body) = match said {
            Said::Audio { audio, chunk, millis } => {
                let payload = BASE64_STANDARD.encode(to_pcm(audio, TIMES));
                (
                    "media",
                    json!({"payload": payload, "track": "inbound", "timestamp": 90_000 + 8 * millis, "chunk": chunk}),
                )
            }
            Said::Mark(name) => ("mark", json!({"name": name})),
            Said::Digit(_) => return None,
            Said::Stop => return text_frame(head("stop", ids)),
        };
        let mut message = head(event, ids);
        message[event] = body;
        text_frame(message)
    }

    fn hear(&self, ids: &Ids, frame: Frame) -> Result<Heard, Fault> {
        match media_mark_or_clear(&json_of(&frame, Some(("stream_id", ids)))?, false)? {
            Heard::Audio(pcm) => from_pcm(&pcm, TIMES),
            heard => Ok(heard),
        }
    }
}

fn head(event: &str, ids: &Ids) -> Value {
    json!({"event": event, "event_time": SOME_TIME, "call_id": ids.call, "stream_id": ids.stream, "sequence_number": ids.sequence})
}
