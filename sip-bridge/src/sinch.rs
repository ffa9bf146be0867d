//! Sinch Voice API v2. A call is a session of two legs on one bridge: the phone, and a stream of 8 kHz PCM.

use std::sync::Arc;

use axum::http::Method;
use base64::prelude::{BASE64_STANDARD, Engine};
use earwitness_media_core::G711;
use futures_util::{FutureExt, TryFutureExt};
use md5::{Digest, Md5};
use ring::hmac::HMAC_SHA256;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::rest::{Auth, ErrorShape, JSON, Rest, expect_at, or_gone, text_at};
use crate::secret::{check_age, mac, same};
use crate::settings::{api_url, base64, given, phone_number, required, set};
use crate::streaming::{
    self, Dialect, Encoding, Instruction, Invite, Notice, Order, Phrases, Profile, Start, Vendor, Webhook, checked_id,
};
use crate::{
    CallInfo, CallState, Carrier, CarrierSettings, Direction, Fault, Limits, PublicUrl, Reception, Reply, SettingsError,
};

/// Our names for the two legs.
const PHONE: &str = "phone";
const STREAM: &str = "stream";

const DIALECT: Dialect = Dialect {
    encoding: Encoding::Pcm(G711::RATE),
    unit_bytes: 320,
    max_bytes: 320,
    says_stop: false,
    heartbeat: Some(r#"{"command":"heartbeat"}"#),
    ..Dialect::USUAL
};

/// The `[sinch]` table. It has no `Debug`, since it holds secrets.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// `SINCH_PROJECT_ID`.
    pub project_id: Option<String>,
    /// `SINCH_KEY_ID`.
    pub key_id: Option<String>,
    /// `SINCH_KEY_SECRET`.
    pub key_secret: Option<String>,
    /// `SINCH_SERVICE_ID`: the voice service that the number belongs to.
    pub service_id: Option<String>,
    /// `SINCH_SERVICE_SECRET`, in base64. It checks webhooks.
    pub service_secret: Option<String>,
    /// `SINCH_PHONE_NUMBER`: the caller id.
    pub phone_number: Option<String>,
    /// `EARWITNESS_SINCH_API_URL`.
    pub api_url: Option<String>,
    /// Deadlines and sizes.
    #[serde(skip)]
    pub limits: Limits,
}

impl CarrierSettings for Settings {
    fn read_env(&mut self, env: &dyn Fn(&str) -> Option<String>) {
        set(&mut self.project_id, env, "SINCH_PROJECT_ID");
        set(&mut self.key_id, env, "SINCH_KEY_ID");
        set(&mut self.key_secret, env, "SINCH_KEY_SECRET");
        set(&mut self.service_id, env, "SINCH_SERVICE_ID");
        set(&mut self.service_secret, env, "SINCH_SERVICE_SECRET");
        set(&mut self.phone_number, env, "SINCH_PHONE_NUMBER");
        set(&mut self.api_url, env, "EARWITNESS_SINCH_API_URL");
    }

    fn open(&self, public_url: &PublicUrl, reception: Reception) -> Result<Option<Arc<dyn Carrier>>, SettingsError> {
        let Some(key_secret) = given(&self.key_secret) else { return Ok(None) };
        let auth = Auth::Basic(required(&self.key_id, "SINCH_KEY_ID")?, key_secret);
        let project = required(&self.project_id, "SINCH_PROJECT_ID")?;
        let service_id = required(&self.service_id, "SINCH_SERVICE_ID")?;
        let service_secret = base64(&self.service_secret, "SINCH_SERVICE_SECRET")?;
        let url = api_url(&self.api_url, "https://voice.api.sinch.com", "EARWITNESS_SINCH_API_URL")?;
        let caller_id = phone_number(&self.phone_number, "SINCH_PHONE_NUMBER")?;
        let profile = Profile::new("sinch", &DIALECT, public_url, Some(&url), self.limits, caller_id, JSON);
        let errors = ErrorShape { code: "/title", message: "/detail" };
        let rest = Rest::new(url, &["v2", "projects", &project], auth, errors, self.limits.request_timeout);
        Ok(Some(streaming::carrier(profile, Sinch { rest, service_id, service_secret }, reception)))
    }
}

struct Sinch {
    rest: Rest,
    service_id: String,
    service_secret: Vec<u8>,
}

/// The signature of a body that is posted to `path`.
pub(crate) fn signature(secret: &[u8], path: &str, content_type: &str, timestamp: &str, body: &[u8]) -> String {
    let digest = BASE64_STANDARD.encode(Md5::digest(body));
    mac(HMAC_SHA256, secret, &format!("POST\n{digest}\n{content_type}\nx-timestamp:{timestamp}\n{path}"))
}

impl Sinch {
    fn check_signature(&self, webhook: &Webhook<'_>) -> Result<(), Fault> {
        let credential = webhook.header("authorization").and_then(|header| header.split_once(' '));
        let credential = credential.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("service"));
        let (service, theirs) = credential.and_then(|(_, rest)| rest.split_once(':')).ok_or(Fault::MissingSignature)?;
        let (content_type, timestamp) =
            webhook.header("content-type").zip(webhook.header("x-timestamp")).ok_or(Fault::WrongSignature)?;
        let ours = signature(&self.service_secret, webhook.url.path(), content_type, timestamp, webhook.body);
        same(ours, theirs).then_some(()).ok_or(Fault::WrongSignature)?;
        (service == self.service_id).then_some(()).ok_or(Fault::WrongAccount)?;
        check_age(timestamp.parse().ok())
    }
}

fn hang_up(leg: &str) -> Value {
    json!({"command": "hangup", "callName": leg})
}

/// Bridges the phone to a new stream. The phone is hung up however the stream ends.
fn connect(invite: &Invite) -> [Value; 2] {
    let (bridge, end) = (json!({"command": "bridgeCall", "bridgeName": "earwitness"}), [hang_up(PHONE)]);
    let stream = json!({"endpoint": invite.url, "streamOptions": {"version": 1, "codec": "PCM", "sampleRate": 8000}});
    let dial = json!({
        "command": "dial",
        "callName": STREAM,
        "to": {"type": "STREAM", "stream": stream},
        "dialTimeoutDurationSeconds": 10,
        "events": {"onAnswer": [bridge], "onBusy": end, "onReject": end, "onTimeout": end, "onFailure": end, "onHangup": end},
    });
    [bridge, dial]
}

fn party(address: &str) -> Value {
    match address.starts_with("sip:") {
        true => json!({"type": "SIP", "sip": {"endpoint": address}}),
        false => json!({"type": "PHONE", "phone": {"number": address}}),
    }
}

impl Vendor for Sinch {
    fn read_webhook(&self, webhook: &Webhook<'_>) -> Result<Notice, Fault> {
        self.check_signature(webhook)?;
        let body = webhook.json()?;
        let sid = checked_id(text_at(&body, "/call/sessionId"))?;
        let state = match body["event"].as_str().unwrap_or_default() {
            "call.incoming" => {
                let party = |side| text_at(&body["call"][side], "/phone/number").unwrap_or_default();
                let (from, to) = (party("from"), party("to"));
                return Ok(Notice::Incoming(CallInfo { sid, from, to, direction: Direction::Inbound }));
            }
            "call.webhook.answer" => CallState::Answered,
            "call.webhook.busy" => CallState::Busy,
            "call.webhook.timeout" => CallState::NoAnswer,
            "call.webhook.failure" => CallState::Failed,
            "call.webhook.hangup" => CallState::Completed,
            _ => return Ok(Notice::Other),
        };
        Ok(Notice::Progress { sid, state: Some(state), answered_by: None })
    }

    fn instruct(&self, instruction: Instruction<'_>) -> String {
        match instruction {
            Instruction::Connect(invite) => {
                let [bridge, dial] = connect(invite);
                let commands = [json!({"command": "answer"}), bridge, dial];
                json!({"callName": PHONE, "commands": commands, "events": {"onHangup": [hang_up(STREAM)]}})
            }
            Instruction::Busy => json!({"commands": [{"command": "hangup"}]}),
            Instruction::Nothing => json!({"commands": []}),
        }
        .to_string()
    }

    fn read_start(&self, message: &Value) -> Result<Start, Fault> {
        let (greeting, clear) = (Some(r#"{"command":"answer"}"#), r#"{"command":"clear"}"#.into());
        let is_usable = streaming::agrees(message, &[("codec", "PCM"), ("sampleRate", "8000")]);
        // The message names the stream's own leg, and not the session.
        Ok(Start { sid: None, token: None, is_usable, phrases: Phrases { greeting, audio: None, mark: None, clear } })
    }

    fn create<'a>(&'a self, order: &'a Order<'a>) -> Reply<'a, String> {
        // A leg with events of its own sends no webhooks but those that it asks for.
        let tell = |name| json!({"command": "webhook", "webhookName": name, "url": order.callback});
        let [bridge, stream] = connect(order.invite);
        let dial = json!({
            "command": "dial",
            "callName": PHONE,
            "from": party(order.from),
            "to": party(&order.dial.to),
            "dialTimeoutDurationSeconds": order.ring_seconds,
            "maxCallDurationSeconds": order.limit_seconds,
            "events": {
                "onAnswer": [bridge, stream, tell("answer")],
                "onBusy": [tell("busy")],
                "onReject": [tell("busy")],
                "onTimeout": [tell("timeout")],
                "onFailure": [tell("failure")],
                "onHangup": [hang_up(STREAM), tell("hangup")],
            },
        });
        let mut url = self.rest.url(&["calls"]);
        url.query_pairs_mut().append_pair("serviceId", &self.service_id);
        self.rest
            .json(Method::POST, url, json!({"commands": [dial]}))
            .map(|reply| expect_at(&reply?, "/sessionId"))
            .boxed()
    }

    fn hang_up<'a>(&'a self, sid: &'a str) -> Reply<'a, ()> {
        let (url, body) = (self.rest.url(&["sessions", sid, "calls", PHONE]), json!({"commands": [hang_up(PHONE)]}));
        self.rest.json(Method::PATCH, url, body).map(|reply| or_gone(reply, &[])).boxed()
    }

    fn check(&self) -> Reply<'_, ()> {
        self.rest.get(self.rest.url(&["services", &self.service_id])).map_ok(drop).boxed()
    }
}
