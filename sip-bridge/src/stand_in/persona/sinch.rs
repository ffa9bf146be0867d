//! Sinch. It runs SVAML, streams binary frames and has no marks.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message as Frame;

use super::request::{destination, live, number, only, own_number, require, served, url};
use super::{Happening, Heard, Ids, Persona, Refusal, Request, SOME_TIME, Said, Served, Step};
use super::{from_pcm, json_of, to_pcm};
use crate::rest::JSON;
use crate::secret::random_hex;
use crate::stand_in::exchange::{Call, Exchange, Plan};
use crate::stand_in::network::Post;
use crate::{CallState, Fault};

const PROJECT_ID: &str = "00000000-0000-4000-8000-000000000001";
const SERVICE_ID: &str = "00000000-0000-4000-8000-000000000002";
const KEY_ID: &str = "00000000-0000-4000-8000-000000000003";
const DIAL_FIELDS: &str = "command callName from to dialTimeoutDurationSeconds maxCallDurationSeconds events";

pub(in crate::stand_in) struct Sinch {
    /// Serves as the key's secret and the service's.
    pub secret: String,
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Reads the commands for the phone's leg, which has this name.
fn steps(commands: &Value, phone: &Value) -> Result<Vec<Step>, Refusal> {
    let (mut steps, mut bridge) = (Vec::new(), None);
    for command in items(commands) {
        match command["command"].as_str() {
            Some("answer") => steps.push(Step::Answer),
            Some("hangup") => steps.push(Step::HangUp),
            Some("webhook") => _ = url(command, "/url", "http")?,
            Some("bridgeCall") => bridge = Some(command),
            Some("dial") if command["to"]["type"] == "STREAM" => {
                only(command, DIAL_FIELDS)?;
                let (options, events) = (&command["to"]["stream"]["streamOptions"], &command["events"]);
                require(options["codec"] == "PCM" && options["sampleRate"] == 8000, "streamOptions")?;
                require(items(&events["onAnswer"]).any(|joined| Some(joined) == bridge), "bridgeName")?;
                steps.push(Step::Stream(url(command, "/to/stream/endpoint", "ws")?, <_>::default()));
                let ends_phone = |it: &Value| it["command"] == "hangup" && it["callName"] == *phone;
                steps.extend(items(&events["onHangup"]).any(ends_phone).then_some(Step::HangUp));
            }
            _ => return Err(Refusal::invalid("command")),
        }
    }
    Ok(steps)
}

impl Persona for Sinch {
    fn credentials(&self) -> (&'static str, Vec<(&'static str, String)>) {
        let ids =
            [("PROJECT_ID", PROJECT_ID), ("SERVICE_ID", SERVICE_ID), ("KEY_ID", KEY_ID), ("KEY_SECRET", &self.secret)];
        let signing = ("SERVICE_SECRET", BASE64_STANDARD.encode(&self.secret));
        ("SINCH", ids.into_iter().map(|(name, value)| (name, value.into())).chain([signing]).collect())
    }

    fn serve(&self, exchange: &Arc<Exchange>, request: &Request) -> Result<Served, Refusal> {
        request.check_basic(KEY_ID, &self.secret)?;
        let (method, path) = request.route(&format!("/v2/projects/{PROJECT_ID}/"))?;
        match (method, &*path) {
            ("GET", ["services", SERVICE_ID]) => served(200, json!({"serviceId": SERVICE_ID, "projectId": PROJECT_ID})),
            ("POST", ["calls"]) => {
                require(request.query("serviceId").is_none_or(|id| id == SERVICE_ID), "serviceId")?;
                let order = request.json("commands")?["commands"][0].take();
                only(&order, DIAL_FIELDS)?;
                let to = destination(&order, "/to/phone/number")?;
                let from = own_number(exchange, &order, "/from/phone/number")?;
                let ring_seconds = number(&order, "/dialTimeoutDurationSeconds", 1..=600, 60)?;
                let (sid, steps) = (self.new_sid(), steps(&order["events"]["onAnswer"], &order["callName"])?);
                let body = json!({"projectId": PROJECT_ID, "serviceId": SERVICE_ID, "sessionId": sid});
                Ok(Served { status: 201, body, plan: Some(Plan { sid, from, to, order, ring_seconds, steps }) })
            }
            ("PATCH", ["sessions", sid, "calls", name]) => {
                live(exchange, sid)?;
                let is_named = |call: &mut Call| call.order["callName"].as_str().is_none_or(|given| given == *name);
                exchange.with(sid, is_named).filter(|named| *named).ok_or_else(Refusal::not_found)?;
                exchange.spawn(sid, steps(&request.json("commands")?["commands"], &json!(name))?, false);
                served(202, Value::Null)
            }
            _ => Err(Refusal::not_found()),
        }
    }

    fn error(&self, refusal: &Refusal) -> Value {
        json!({"type": "about:blank", "title": "Request failed", "detail": refusal.message})
    }

    fn notice(&self, call: &Call, happening: Happening) -> Option<Post> {
        let (trigger, result) = match happening {
            Happening::Incoming => ("", "INITIATED"),
            Happening::State(CallState::Answered) => ("onAnswer", "IN_PROGRESS"),
            Happening::State(CallState::Busy) => ("onBusy", "BUSY"),
            Happening::State(CallState::NoAnswer) => ("onTimeout", "NO_ANSWER"),
            Happening::State(CallState::Failed) => ("onFailure", "FAILED"),
            Happening::State(CallState::Completed) => ("onHangup", "COMPLETED"),
            Happening::State(CallState::Cancelled) => ("onHangup", "CANCEL"),
            Happening::State(CallState::Queued | CallState::Ringing) | Happening::Verdict => return None,
        };
        let (event, url, direction, origin) = if happening == Happening::Incoming {
            ("call.incoming".into(), &call.order["webhook"], "INBOUND", "PHONE")
        } else {
            let command = items(&call.order["events"][trigger]).find(|command| command["command"] == "webhook")?;
            (format!("call.webhook.{}", command["webhookName"].as_str()?), &command["url"], "OUTBOUND", "SERVER")
        };
        let (url, phone) =
            (url::Url::parse(url.as_str()?).ok()?, |number| json!({"type": "PHONE", "phone": {"number": number}}));
        let details = json!({
            "callId": random_hex(),
            "sessionId": call.record.sid,
            "projectId": PROJECT_ID,
            "serviceId": SERVICE_ID,
            "from": phone(&call.record.from),
            "to": phone(&call.record.to),
            "direction": direction,
            "originationType": origin,
            "callType": "PHONE",
            "callResult": result,
            "startTime": SOME_TIME,
            "callRate": {"currencyCode": "USD", "amount": "0.01"},
            "callResourceUrl": "https://voice.example.com/",
        });
        let body = json!({"event": event, "call": details}).to_string();
        let now = jiff::Timestamp::now().to_string();
        let signature = crate::sinch::signature(self.secret.as_bytes(), url.path(), JSON, &now, body.as_bytes());
        let headers = vec![
            ("authorization", format!("service {SERVICE_ID}:{signature}")),
            ("x-timestamp", now),
            ("content-type", JSON.into()),
        ];
        Some(Post { url: url.into(), headers, body })
    }

    fn obey(&self, answer: &str) -> Result<Vec<Step>, Refusal> {
        let answer = serde_json::from_str(answer).map_err(|_| Refusal::invalid("SVAML"))?;
        only(&answer, "commands callName events")?;
        steps(&answer["commands"], &answer["callName"])
    }

    fn idle_limit(&self) -> Duration {
        Duration::from_secs(60)
    }

    fn opening(&self, ids: &Ids) -> Vec<Value> {
        vec![json!({"command": "connect", "version": 1, "callId": ids.stream, "applicationKey": SERVICE_ID,
            "codec": "PCM", "sampleRate": 8000, "callHeaders": {}})]
    }

    fn say(&self, _: &Ids, said: Said<'_>) -> Option<Frame> {
        if let Said::Audio { audio, .. } = said { Some(to_pcm(audio, 1).into()) } else { None }
    }

    fn hear(&self, ids: &Ids, frame: Frame) -> Result<Heard, Fault> {
        if let Frame::Binary(pcm) = &frame {
            return if ids.is_accepted { from_pcm(pcm, 1) } else { Err(Fault::Protocol("audio before the answer")) };
        }
        match json_of(&frame, None)?["command"].as_str() {
            Some("answer") => Ok(Heard::Acceptance),
            Some("heartbeat") => Ok(Heard::Nothing),
            Some("clear") => Ok(Heard::Clear { echo_marks: false }),
            _ => Err(Fault::Protocol("a command other than answer, heartbeat or clear")),
        }
    }
}
