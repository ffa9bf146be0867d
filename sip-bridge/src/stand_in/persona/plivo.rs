//! Plivo. It asks the answer URL what to do, confirms no checkpoint that it cleared, and closes without a word.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message as Frame;

use super::request::{destination, keys, live, number, own_number, require, served, text, url};
use super::{Happening, Heard, Ids, Persona, Refusal, Request, Said, Served, Step};
use super::{json_of, payload_of, string_of, text_frame};
use crate::rest::{FORM, form};
use crate::secret::random_hex;
use crate::stand_in::FarEnd;
use crate::stand_in::exchange::{Call, Exchange, Plan};
use crate::stand_in::network::Post;
use crate::{CallState, Fault};

const AUTH_ID: &str = "MA000000000000000000";
const CREATE_FIELDS: &str =
    "to from answer_url ring_url hangup_url ring_timeout time_limit machine_detection machine_detection_url";

#[derive(Clone)]
pub(in crate::stand_in) struct Plivo {
    pub auth_token: String,
}

#[derive(Deserialize)]
struct Document {
    #[serde(rename = "$value", default)]
    elements: Vec<Element>,
}

#[derive(Deserialize)]
enum Element {
    Hangup {
        #[serde(rename = "@reason")]
        reason: Option<String>,
    },
    Stream {
        #[serde(rename = "@bidirectional")]
        bidirectional: bool,
        #[serde(rename = "@keepCallAlive")]
        keep_call_alive: bool,
        #[serde(rename = "@contentType")]
        content_type: String,
        #[serde(rename = "$text")]
        url: String,
    },
    Dial {
        #[serde(rename = "Number", alias = "User")]
        target: String,
    },
}

impl Plivo {
    fn post(&self, url: &str, fields: &[(&str, &str)]) -> Post {
        let (body, nonce, parsed) = (form(fields), random_hex(), url.parse().expect("it was checked"));
        let signature = crate::plivo::signature(&self.auth_token, &parsed, body.as_bytes(), &nonce);
        let headers = vec![
            ("x-plivo-signature-v3", signature),
            ("x-plivo-signature-v3-nonce", nonce),
            ("content-type", FORM.into()),
        ];
        Post { url: url.into(), headers, body }
    }

    fn create(&self, exchange: &Exchange, order: Value) -> Result<Served, Refusal> {
        url(&order, "/answer_url", "http")?;
        let (to, from) = (destination(&order, "/to")?, own_number(exchange, &order, "/from")?);
        let (sid, ring_seconds) = (self.new_sid(), number(&order, "/ring_timeout", 1..=600, 120)?);
        let body = json!({"message": "call fired", "request_uuid": sid, "api_id": self.new_sid()});
        Ok(Served { status: 201, body, plan: Some(Plan { sid, from, to, order, ring_seconds, steps: Vec::new() }) })
    }
}

impl Persona for Plivo {
    fn credentials(&self) -> (&'static str, Vec<(&'static str, String)>) {
        ("PLIVO", vec![("AUTH_ID", AUTH_ID.into()), ("AUTH_TOKEN", self.auth_token.clone())])
    }

    fn serve(&self, exchange: &Arc<Exchange>, request: &Request) -> Result<Served, Refusal> {
        request.check_basic(AUTH_ID, &self.auth_token)?;
        let (method, path) = request.route(&format!("/v1/Account/{AUTH_ID}/"))?;
        let is_answered = |sid| live(exchange, sid).is_ok_and(|state| state == CallState::Answered);
        match (method, &*path) {
            ("GET", [""]) => return served(200, json!({"auth_id": AUTH_ID, "cash_credits": "10.00"})),
            ("POST", ["Call", ""]) => return self.create(exchange, request.json(CREATE_FIELDS)?),
            ("DELETE", [kind @ ("Call" | "Request"), sid, ""]) if (*kind == "Call") == is_answered(sid) => {
                live(exchange, sid)?;
                exchange.finish(sid, CallState::Completed);
                return served(204, Value::Null);
            }
            ("POST", ["Call", sid, "DTMF", ""]) if is_answered(sid) => {
                exchange.spawn(sid, vec![Step::Digits(keys(&text(&request.json("digits leg")?, "/digits")?)?)], false);
            }
            ("POST", ["Call", sid, ""]) if is_answered(sid) => {
                let (url, plivo, id) =
                    (url(&request.json("legs aleg_url")?, "/aleg_url", "http")?, self.clone(), sid.to_string());
                let post = move || plivo.post(&url, &[("CallUUID", &id), ("CallStatus", "in-progress")]);
                exchange.spawn(sid, vec![Step::Ask(Arc::new(post))], true);
            }
            _ => return Err(Refusal::not_found()),
        }
        served(202, json!({"message": "accepted", "api_id": self.new_sid()}))
    }

    fn error(&self, refusal: &Refusal) -> Value {
        json!({"api_id": self.new_sid(), "error": refusal.message})
    }

    fn notice(&self, call: &Call, happening: Happening) -> Option<Post> {
        let hangup = |status| ("hangup_url", "Hangup", status, Some(("HangupCause", "NORMAL_CLEARING")));
        let (url, event, status, extra) = match happening {
            Happening::Incoming => ("webhook", "StartApp", "ringing", None),
            Happening::State(CallState::Queued) => return None,
            Happening::State(CallState::Ringing) => ("ring_url", "Ring", "ringing", None),
            Happening::State(CallState::Answered) => ("answer_url", "StartApp", "in-progress", None),
            Happening::State(CallState::Completed) => hangup("completed"),
            Happening::State(CallState::Busy) => hangup("busy"),
            Happening::State(CallState::NoAnswer) => hangup("no-answer"),
            Happening::State(CallState::Cancelled) => hangup("cancel"),
            Happening::State(CallState::Failed) => hangup("failed"),
            Happening::Verdict => {
                let machine = if call.script.far_end == FarEnd::Machine { "true" } else { "false" };
                ("machine_detection_url", "MachineDetection", "in-progress", Some(("Machine", machine)))
            }
        };
        let direction = if call.order["webhook"].is_string() { "inbound" } else { "outbound" };
        let record = &call.record;
        let mut fields =
            vec![("CallUUID", &*record.sid), ("Event", event), ("CallStatus", status), ("Direction", direction)];
        fields.extend([("From", record.from.trim_start_matches('+')), ("To", record.to.trim_start_matches('+'))]);
        fields.extend(extra);
        Some(self.post(call.order[url].as_str()?, &fields))
    }

    fn obey(&self, answer: &str) -> Result<Vec<Step>, Refusal> {
        let document: Document = quick_xml::de::from_str(answer).map_err(|_| Refusal::invalid("XML"))?;
        let step = |element| match element {
            Element::Hangup { reason: Some(reason) } if reason == "busy" => Ok(Step::Busy),
            Element::Hangup { .. } => Ok(Step::HangUp),
            Element::Dial { target } => Ok(Step::Transfer(target)),
            Element::Stream { bidirectional, keep_call_alive, content_type, url } => {
                require(bidirectional && keep_call_alive && content_type == "audio/x-mulaw;rate=8000", "Stream")?;
                Ok(Step::Stream(url, <_>::default()))
            }
        };
        document.elements.into_iter().map(step).chain([Ok(Step::HangUp)]).collect()
    }

    fn asks_on_answer(&self) -> bool {
        true
    }

    fn opening(&self, ids: &Ids) -> Vec<Value> {
        let start = json!({"callId": ids.call, "streamId": ids.stream, "accountId": AUTH_ID, "tracks": ["inbound"],
            "mediaFormat": {"encoding": "audio/x-mulaw", "sampleRate": 8000}});
        vec![json!({"event": "start", "sequenceNumber": 1, "start": start})]
    }

    fn say(&self, ids: &Ids, said: Said<'_>) -> Option<Frame> {
        let unix = |millis: u64| (1_768_473_000_000_u64 + millis).to_string();
        let (event, field, body) = match said {
            Said::Audio { audio, chunk, millis } => {
                let payload = BASE64_STANDARD.encode(audio);
                (
                    "media",
                    "media",
                    json!({"track": "inbound", "timestamp": unix(millis), "chunk": chunk, "payload": payload}),
                )
            }
            Said::Mark(name) => ("playedStream", "name", json!(name)),
            Said::Digit(digit) => ("dtmf", "dtmf", json!({"track": "inbound", "digit": digit, "timestamp": unix(0)})),
            Said::Stop => return None,
        };
        text_frame(json!({"event": event, "sequenceNumber": ids.sequence, "streamId": ids.stream, field: body}))
    }

    fn hear(&self, ids: &Ids, frame: Frame) -> Result<Heard, Fault> {
        let message = json_of(&frame, None)?;
        let is_mu_law = message["media"]["contentType"] == "audio/x-mulaw" && message["media"]["sampleRate"] == 8000;
        match (message["event"].as_str(), message["streamId"] == ids.stream) {
            (Some("playAudio"), _) if is_mu_law => Ok(Heard::Audio(payload_of(&message)?)),
            (Some("checkpoint"), true) => Ok(Heard::Mark(string_of(&message["name"])?)),
            (Some("clearAudio"), true) => Ok(Heard::Clear { echo_marks: false }),
            _ => Err(Fault::Protocol("not a whole playAudio, checkpoint or clearAudio")),
        }
    }
}
