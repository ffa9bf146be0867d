//! Twilio's webhooks, TwiML and Media Streams.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message as Frame;

use super::request::{keys, require};
use super::{Happening, Heard, Ids, Persona, Refusal, Request, Said, Served, Step};
use super::{json_of, media_mark_or_clear, text_frame, twilio_api};
use crate::rest::{FORM, form};
use crate::secret::random_hex;
use crate::stand_in::FarEnd;
use crate::stand_in::exchange::{Call, Exchange};
use crate::stand_in::network::{Headers, Post};
use crate::twilio::{AuthToken, SIGNATURE_HEADER};
use crate::{CallInfo, CallState, Direction, Fault};

pub(in crate::stand_in) struct Twilio {
    pub account_sid: String,
    pub auth_token: AuthToken,
}

#[derive(Deserialize)]
struct Twiml {
    #[serde(rename = "$value", default)]
    verbs: Vec<Verb>,
}

#[derive(Deserialize)]
enum Verb {
    Reject {},
    Hangup {},
    Play {
        #[serde(rename = "@digits")]
        digits: String,
    },
    Connect {
        #[serde(rename = "Stream")]
        stream: Stream,
    },
    Dial {
        #[serde(rename = "Number", alias = "Sip")]
        target: String,
    },
}

#[derive(Deserialize)]
struct Stream {
    #[serde(rename = "@url")]
    url: String,
    #[serde(rename = "Parameter", default)]
    parameters: Vec<Parameter>,
}

#[derive(Deserialize)]
struct Parameter {
    #[serde(rename = "@name")]
    name: String,
    #[serde(rename = "@value")]
    value: String,
}

pub(super) fn status(state: CallState) -> &'static str {
    match state {
        CallState::Queued => "queued",
        CallState::Ringing => "ringing",
        CallState::Answered => "in-progress",
        CallState::Completed => "completed",
        CallState::Busy => "busy",
        CallState::NoAnswer => "no-answer",
        CallState::Cancelled => "canceled",
        CallState::Failed => "failed",
    }
}

impl Twilio {
    pub(in crate::stand_in) fn new(account_sid: String, auth_token: AuthToken) -> Self {
        Self { account_sid, auth_token }
    }

    pub(in crate::stand_in) fn voice_webhook(&self, url: &str, call: &CallInfo) -> Post {
        let (direction, status) = match call.direction {
            Direction::Inbound => ("inbound", "ringing"),
            Direction::Outbound => ("outbound-api", "in-progress"),
        };
        let fields = [("From", &*call.from), ("To", &call.to), ("Direction", direction), ("CallStatus", status)];
        self.post(url, &call.sid, &fields)
    }

    fn post(&self, url: &str, sid: &str, fields: &[(&str, &str)]) -> Post {
        let body = form(
            &[&[("AccountSid", &*self.account_sid), ("CallSid", sid), ("ApiVersion", "2010-04-01")], fields].concat(),
        );
        let headers =
            vec![(SIGNATURE_HEADER, self.auth_token.sign(url, body.as_bytes())), ("content-type", FORM.into())];
        Post { url: url.into(), headers, body }
    }
}

impl Persona for Twilio {
    fn credentials(&self) -> (&'static str, Vec<(&'static str, String)>) {
        ("TWILIO", vec![("ACCOUNT_SID", self.account_sid.clone()), ("AUTH_TOKEN", self.auth_token.expose().into())])
    }

    fn new_sid(&self) -> String {
        format!("CA{}", random_hex())
    }

    fn serve(&self, exchange: &Arc<Exchange>, request: &Request) -> Result<Served, Refusal> {
        twilio_api::serve(self, exchange, request)
    }

    fn error(&self, Refusal { status, code, message }: &Refusal) -> Value {
        let more_info = format!("https://www.twilio.com/docs/errors/{code}");
        json!({"code": code, "message": message, "more_info": more_info, "status": status})
    }

    fn notice(&self, call: &Call, happening: Happening) -> Option<Post> {
        let (order, record) = (&call.order, &call.record);
        match happening {
            Happening::Incoming => {
                let (sid, from, to) = (record.sid.clone(), record.from.clone(), record.to.clone());
                let info = CallInfo { sid, from, to, direction: Direction::Inbound };
                Some(self.voice_webhook(order["webhook"].as_str()?, &info))
            }
            Happening::Verdict => {
                let verdict = match (call.script.far_end, order["MachineDetection"].as_str()?) {
                    (FarEnd::Machine, "Enable") => "machine_start",
                    (FarEnd::Machine, _) => "machine_end_beep",
                    _ => "human",
                };
                let url = order["AsyncAmdStatusCallback"].as_str().filter(|_| order["AsyncAmd"] == "true")?;
                Some(self.post(url, &record.sid, &[("AnsweredBy", verdict), ("MachineDetectionDuration", "2400")]))
            }
            Happening::State(state) => {
                let (event, status) = match state {
                    CallState::Queued => ("initiated", "initiated"),
                    CallState::Ringing => ("ringing", "ringing"),
                    CallState::Answered => ("answered", status(state)),
                    _ => ("completed", status(state)),
                };
                order["StatusCallbackEvent"]
                    .as_str()
                    .unwrap_or("completed")
                    .split('|')
                    .find(|asked| *asked == event)?;
                let sequence = call.callbacks_sent.to_string();
                let fields = [
                    ("From", &*record.from),
                    ("To", &record.to),
                    ("Direction", "outbound-api"),
                    ("CallStatus", status),
                    ("SequenceNumber", &sequence),
                    ("CallbackSource", "call-progress-events"),
                ];
                Some(self.post(order["StatusCallback"].as_str()?, &record.sid, &fields))
            }
        }
    }

    fn obey(&self, answer: &str) -> Result<Vec<Step>, Refusal> {
        let twiml: Twiml =
            quick_xml::de::from_str(answer).map_err(|_| Refusal::new(400, 12100, "Document parse failure"))?;
        let step = |verb| match verb {
            Verb::Reject {} => Ok(Step::Busy),
            Verb::Hangup {} => Ok(Step::HangUp),
            Verb::Play { digits } => keys(&digits).map(Step::Digits),
            Verb::Dial { target } => Ok(Step::Transfer(target)),
            Verb::Connect { stream: Stream { url, parameters } } => {
                require(url.starts_with("ws") && !url.contains('?'), "Stream url")?;
                require(parameters.iter().all(|it| it.name.len() + it.value.len() < 500), "Parameter")?;
                Ok(Step::Stream(url, parameters.into_iter().map(|it| (it.name, it.value)).collect()))
            }
        };
        // A call ends when it runs out of verbs.
        twiml.verbs.into_iter().map(step).chain([Ok(Step::HangUp)]).collect()
    }

    fn upgrade_headers(&self, url: &str) -> Headers {
        vec![(SIGNATURE_HEADER, self.auth_token.sign(url, &[]))]
    }

    fn opening(&self, ids: &Ids) -> Vec<Value> {
        let start = json!({
            "accountSid": self.account_sid,
            "callSid": ids.call,
            "streamSid": ids.stream,
            "tracks": ["inbound"],
            "customParameters": ids.parameters,
            "mediaFormat": {"encoding": "audio/x-mulaw", "sampleRate": 8000, "channels": 1},
        });
        vec![
            json!({"event": "connected", "protocol": "Call", "version": "1.0.0"}),
            json!({"event": "start", "sequenceNumber": "1", "streamSid": ids.stream, "start": start}),
        ]
    }

    fn say(&self, ids: &Ids, said: Said<'_>) -> Option<Frame> {
        let (event, body) = match said {
            Said::Audio { audio, chunk, millis } => {
                let (chunk, timestamp, payload) =
                    (chunk.to_string(), millis.to_string(), BASE64_STANDARD.encode(audio));
                ("media", json!({"track": "inbound", "chunk": chunk, "timestamp": timestamp, "payload": payload}))
            }
            Said::Mark(name) => ("mark", json!({"name": name})),
            Said::Digit(digit) => ("dtmf", json!({"track": "inbound_track", "digit": digit})),
            Said::Stop => ("stop", json!({"accountSid": self.account_sid, "callSid": ids.call})),
        };
        text_frame(
            json!({"event": event, "sequenceNumber": ids.sequence.to_string(), "streamSid": ids.stream, event: body}),
        )
    }

    fn hear(&self, ids: &Ids, frame: Frame) -> Result<Heard, Fault> {
        media_mark_or_clear(&json_of(&frame, Some(("streamSid", ids)))?, true)
    }
}
