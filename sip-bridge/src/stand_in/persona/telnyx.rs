//! Telnyx. Closing the stream leaves the call up, and the stream is taken to start before the answer.

use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use base64::prelude::{BASE64_STANDARD, Engine};
use ring::signature::{Ed25519KeyPair, KeyPair};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message as Frame;

use super::request::{destination, keys, live, number, own_number, require, served, text, url};
use super::{Happening, Heard, Ids, Persona, Refusal, Request, SOME_TIME, Said, Served, Step};
use super::{json_of, media_mark_or_clear, text_frame};
use crate::rest::JSON;
use crate::secret::random_hex;
use crate::stand_in::FarEnd;
use crate::stand_in::exchange::{Call, Exchange, Plan};
use crate::stand_in::network::Post;
use crate::{CallState, Fault};

const CONNECTION_ID: &str = "1234567890";
const STREAM_FIELDS: &str = "stream_url stream_track stream_codec stream_bidirectional_mode \
    stream_bidirectional_codec stream_bidirectional_target_legs";
const DIAL_FIELDS: &str = "connection_id to from timeout_secs time_limit_secs webhook_url answering_machine_detection";

pub(in crate::stand_in) struct Telnyx {
    api_key: String,
    keys: Ed25519KeyPair,
}

impl Telnyx {
    pub(in crate::stand_in) fn new() -> Self {
        let keys = Ed25519KeyPair::from_seed_unchecked(random_hex().as_bytes()).expect("the seed has 32 bytes");
        Self { api_key: format!("KEY{}", random_hex()), keys }
    }

    fn post(&self, url: &str, event: &str, payload: Value) -> Option<Post> {
        let data = json!({"record_type": "event", "event_type": event, "id": random_hex(), "occurred_at": SOME_TIME,
            "payload": payload});
        let (body, now) =
            (json!({"data": data}).to_string(), SystemTime::now().duration_since(UNIX_EPOCH).ok()?.as_secs());
        let signature = BASE64_STANDARD.encode(self.keys.sign(format!("{now}|{body}").as_bytes()));
        let headers = vec![
            ("telnyx-signature-ed25519", signature),
            ("telnyx-timestamp", now.to_string()),
            ("content-type", JSON.into()),
        ];
        Some(Post { url: url.into(), headers, body })
    }

    fn command(&self, exchange: &Arc<Exchange>, sid: &str, action: &str, request: &Request) -> Result<Served, Refusal> {
        let state = live(exchange, sid).map_err(|_| Refusal::new(422, 90018, "This call is no longer active"))?;
        let steps = match (action, state) {
            ("hangup", _) => vec![Step::HangUp],
            ("answer", CallState::Ringing) => vec![Step::Answer, stream(&request.json(STREAM_FIELDS)?)?],
            ("reject", CallState::Ringing) if request.json("cause")?["cause"] == "USER_BUSY" => vec![Step::Busy],
            ("send_dtmf", CallState::Answered) => {
                vec![Step::Digits(keys(&text(&request.json("digits")?, "/digits")?)?)]
            }
            ("transfer", CallState::Answered) => {
                self.transfer(exchange, &request.json("to from webhook_url target_leg_client_state")?)?
            }
            _ => return Err(Refusal::new(422, 90034, "The call is not in a state for this command")),
        };
        exchange.spawn(sid, steps, false);
        served(200, json!({"data": {"result": "ok"}}))
    }

    /// If the target is busy, only the new leg ends.
    fn transfer(&self, exchange: &Exchange, body: &Value) -> Result<Vec<Step>, Refusal> {
        let target = destination(body, "/to")?;
        if exchange.book().scripts.get(&target).is_some_and(|script| script.far_end == FarEnd::Busy) {
            let leg = json!({"call_control_id": self.new_sid(), "hangup_cause": "user_busy",
                "client_state": body["target_leg_client_state"]});
            let (post, network) =
                (self.post(&url(body, "/webhook_url", "http")?, "call.hangup", leg), exchange.network.clone());
            tokio::spawn(async move { network.post(post?).await.ok() });
        }
        Ok(vec![Step::Transfer(target)])
    }

    fn dial(&self, exchange: &Exchange, order: Value) -> Result<Served, Refusal> {
        require(order["connection_id"] == CONNECTION_ID, "connection_id")?;
        number(&order, "/time_limit_secs", 30..=14_400, 14_400)?;
        let (to, from) = (destination(&order, "/to")?, own_number(exchange, &order, "/from")?);
        let (sid, steps, ring_seconds) =
            (self.new_sid(), vec![stream(&order)?], number(&order, "/timeout_secs", 5..=600, 30)?);
        let data = json!({"call_control_id": sid, "call_leg_id": random_hex(), "call_session_id": random_hex(),
            "is_alive": false, "record_type": "call"});
        Ok(Served {
            status: 200,
            body: json!({"data": data}),
            plan: Some(Plan { sid, from, to, order, ring_seconds, steps }),
        })
    }
}

fn stream(body: &Value) -> Result<Step, Refusal> {
    require(body["stream_bidirectional_mode"] == "rtp" && body["stream_bidirectional_codec"] == "PCMU", "stream mode")?;
    Ok(Step::Stream(url(body, "/stream_url", "ws")?, <_>::default()))
}

impl Persona for Telnyx {
    fn credentials(&self) -> (&'static str, Vec<(&'static str, String)>) {
        let (api_key, public_key) = (self.api_key.clone(), BASE64_STANDARD.encode(self.keys.public_key()));
        ("TELNYX", vec![("API_KEY", api_key), ("PUBLIC_KEY", public_key), ("CONNECTION_ID", CONNECTION_ID.into())])
    }

    fn new_sid(&self) -> String {
        format!("v3:{}-_", random_hex())
    }

    fn serve(&self, exchange: &Arc<Exchange>, request: &Request) -> Result<Served, Refusal> {
        request.check_authorization(&format!("Bearer {}", self.api_key))?;
        let (method, path) = request.route("/v2/")?;
        match (method, &*path) {
            ("GET", ["balance"]) => served(200, json!({"data": {"record_type": "balance", "balance": "10.00"}})),
            ("POST", ["calls"]) => self.dial(exchange, request.json(&format!("{DIAL_FIELDS} {STREAM_FIELDS}"))?),
            ("POST", ["calls", sid, "actions", action]) => self.command(exchange, sid, action, request),
            _ => Err(Refusal::not_found()),
        }
    }

    fn error(&self, refusal: &Refusal) -> Value {
        json!({"errors": [{"code": refusal.code.to_string(), "title": "Request failed", "detail": refusal.message}]})
    }

    fn notice(&self, call: &Call, happening: Happening) -> Option<Post> {
        let hangup = |cause| ("call.hangup", "hangup_cause", cause);
        let (event, field, value) = match happening {
            Happening::Incoming => ("call.initiated", "direction", "incoming"),
            Happening::State(CallState::Queued) => ("call.initiated", "direction", "outgoing"),
            Happening::State(CallState::Ringing) => return None,
            Happening::State(CallState::Answered) => ("call.answered", "state", "answered"),
            Happening::State(CallState::Completed) => hangup("normal_clearing"),
            Happening::State(CallState::Busy) => hangup("user_busy"),
            Happening::State(CallState::NoAnswer) => hangup("timeout"),
            Happening::State(CallState::Cancelled) => hangup("originator_cancel"),
            Happening::State(CallState::Failed) => hangup("not_found"),
            Happening::Verdict => {
                call.order.get("answering_machine_detection")?;
                let result = if call.script.far_end == FarEnd::Machine { "machine" } else { "human" };
                ("call.machine.detection.ended", "result", result)
            }
        };
        let payload = json!({"call_control_id": call.record.sid, "connection_id": CONNECTION_ID,
            "from": call.record.from, "to": call.record.to, field: value});
        self.post(call.order["webhook_url"].as_str().or(call.order["webhook"].as_str())?, event, payload)
    }

    fn streams_early(&self) -> bool {
        true
    }

    fn opening(&self, ids: &Ids) -> Vec<Value> {
        let format = json!({"encoding": "PCMU", "sample_rate": 8000, "channels": 1});
        let start = json!({"call_control_id": ids.call, "media_format": format});
        vec![
            json!({"event": "connected", "version": "1.0.0"}),
            json!({"event": "start", "sequence_number": "1", "stream_id": ids.stream, "start": start}),
        ]
    }

    fn say(&self, ids: &Ids, said: Said<'_>) -> Option<Frame> {
        let mut message = match said {
            Said::Audio { audio, chunk, millis } => json!({"event": "media", "media": {"track": "inbound",
                "chunk": chunk.to_string(), "timestamp": millis.to_string(), "payload": BASE64_STANDARD.encode(audio)}}),
            Said::Mark(name) => json!({"event": "mark", "mark": {"name": name}}),
            Said::Digit(digit) => json!({"event": "dtmf", "occurred_at": SOME_TIME, "dtmf": {"digit": digit}}),
            Said::Stop => json!({"event": "stop", "stop": {"call_control_id": ids.call}}),
        };
        (message["sequence_number"], message["stream_id"]) = (json!(ids.sequence.to_string()), json!(ids.stream));
        text_frame(message)
    }

    fn hear(&self, _: &Ids, frame: Frame) -> Result<Heard, Fault> {
        match media_mark_or_clear(&json_of(&frame, None)?, true)? {
            Heard::Audio(audio) if !(160..=240_000).contains(&audio.len()) => {
                Err(Fault::Protocol("audio outside 20 ms to 30 s"))
            }
            heard => Ok(heard),
        }
    }
}
