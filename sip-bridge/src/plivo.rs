//! Plivo: answer URLs, the Voice API and two-way audio streams. For Plivo's SIP trunks, use LiveKit.

use std::sync::Arc;

use axum::http::Method;
use futures_util::{FutureExt, TryFutureExt};
use ring::hmac::HMAC_SHA256;
use serde::Deserialize;
use serde_json::{Value, json};
use url::{Position, Url, form_urlencoded};

use crate::leg::is_address;
use crate::rest::{Auth, ErrorShape, Rest, expect_at, or_gone, text_at};
use crate::secret::{mac, same};
use crate::settings::{api_url, given, phone_number, required, set};
use crate::streaming::{
    self, Dialect, Instruction, Invite, Notice, Order, Phrases, Profile, SLOT, Start, Vendor, Webhook, checked_id, e164,
};
use crate::xml::{self, element, response, text};
use crate::{
    AnsweredBy, CallInfo, CallState, Carrier, CarrierError, CarrierSettings, Direction, Fault, Limits, PublicUrl,
    Reception, Reply, SettingsError,
};

const MU_LAW: &str = "audio/x-mulaw";
const DIALECT: Dialect = Dialect { says_stop: false, ..Dialect::USUAL };

/// The `[plivo]` table. It has no `Debug`, since it holds a secret.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// `PLIVO_AUTH_ID`.
    pub auth_id: Option<String>,
    /// `PLIVO_AUTH_TOKEN`.
    pub auth_token: Option<String>,
    /// `PLIVO_PHONE_NUMBER`: the caller id.
    pub phone_number: Option<String>,
    /// `EARWITNESS_PLIVO_API_URL`.
    pub api_url: Option<String>,
    /// Deadlines and sizes.
    #[serde(skip)]
    pub limits: Limits,
}

impl CarrierSettings for Settings {
    fn read_env(&mut self, env: &dyn Fn(&str) -> Option<String>) {
        set(&mut self.auth_id, env, "PLIVO_AUTH_ID");
        set(&mut self.auth_token, env, "PLIVO_AUTH_TOKEN");
        set(&mut self.phone_number, env, "PLIVO_PHONE_NUMBER");
        set(&mut self.api_url, env, "EARWITNESS_PLIVO_API_URL");
    }

    fn open(&self, public_url: &PublicUrl, reception: Reception) -> Result<Option<Arc<dyn Carrier>>, SettingsError> {
        let Some(auth_token) = given(&self.auth_token) else { return Ok(None) };
        let auth_id = required(&self.auth_id, "PLIVO_AUTH_ID")?;
        let url = api_url(&self.api_url, "https://api.plivo.com", "EARWITNESS_PLIVO_API_URL")?;
        let caller_id = phone_number(&self.phone_number, "PLIVO_PHONE_NUMBER")?;
        let profile =
            Profile::new("plivo", &DIALECT, public_url, Some(&url), self.limits, caller_id, xml::CONTENT_TYPE);
        let (auth, errors) =
            (Auth::Basic(auth_id.clone(), auth_token.clone()), ErrorShape { code: "/code", message: "/error" });
        let rest = Rest::new(url, &["v1", "Account", &auth_id], auth, errors, self.limits.request_timeout);
        Ok(Some(streaming::carrier(profile, Plivo { rest, auth_token }, reception)))
    }
}

struct Plivo {
    rest: Rest,
    auth_token: String,
}

/// `X-Plivo-Signature-V3` for a form that is posted to `url`.
pub(crate) fn signature(auth_token: &str, url: &Url, form: &[u8], nonce: &str) -> String {
    let sorted = |text: &[u8], between: &str| {
        let mut pairs: Vec<_> = form_urlencoded::parse(text).collect();
        pairs.sort();
        pairs.iter().map(|(name, value)| format!("{name}{between}{value}")).collect::<Vec<_>>()
    };
    let (query, fields) =
        (sorted(url.query().unwrap_or_default().as_bytes(), "=").join("&"), sorted(form, "").concat());
    let (mark, dot) = match (query.is_empty(), fields.is_empty()) {
        (true, true) => ("", ""),
        (false, false) => ("?", "."),
        _ => ("?", ""),
    };
    mac(
        HMAC_SHA256,
        auth_token.as_bytes(),
        &format!("{}{mark}{query}{dot}{fields}.{nonce}", &url[..Position::AfterPath]),
    )
}

impl Plivo {
    fn check_signature(&self, webhook: &Webhook<'_>) -> Result<(), Fault> {
        let headers = webhook.header("x-plivo-signature-v3").zip(webhook.header("x-plivo-signature-v3-nonce"));
        let (signatures, nonce) = headers.ok_or(Fault::MissingSignature)?;
        let ours = signature(&self.auth_token, &webhook.url, webhook.body, nonce);
        // There is one for each of the account's tokens.
        signatures.split(',').any(|theirs| same(&ours, theirs.trim())).then_some(()).ok_or(Fault::WrongSignature)
    }

    /// Plivo's paths end with a slash.
    fn url(&self, path: &[&str]) -> Url {
        self.rest.url(&[path, &[""]].concat())
    }

    fn post(&self, path: &[&str], body: Value) -> Reply<'_, Value> {
        self.rest.json(Method::POST, self.url(path), body).boxed()
    }
}

/// A transfer is a redirect to our own webhook, with the target in the query, which the signature covers.
fn transfer_xml(url: &Url) -> Option<String> {
    let query = |name| url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value);
    let (target, from) = (query("transfer").filter(|target| is_address(target))?, query("from")?);
    let noun = element(if target.starts_with("sip:") { "User" } else { "Number" }, &[], &[text(&target)]);
    Some(response(&[element("Dial", &[("callerId", &from)], &[noun])]))
}

impl Vendor for Plivo {
    fn read_webhook(&self, webhook: &Webhook<'_>) -> Result<Notice, Fault> {
        self.check_signature(webhook)?;
        if let Some(xml) = transfer_xml(&webhook.url) {
            return Ok(Notice::Reply(xml));
        }
        let sid = checked_id(webhook.field("CallUUID").or(webhook.field("RequestUUID")))?;
        if let Some(machine) = webhook.field("Machine").filter(|_| webhook.field("HangupCause").is_none()) {
            let verdict = if machine.eq_ignore_ascii_case("true") { AnsweredBy::Machine } else { AnsweredBy::Human };
            return Ok(Notice::Progress { sid, state: None, answered_by: Some(verdict) });
        }
        let state = match &*webhook.field("CallStatus").unwrap_or_default() {
            "ringing" | "in-progress" if webhook.url.path().ends_with("/voice") => {
                let is_outbound = webhook.field("Direction").is_some_and(|direction| direction == "outbound");
                let direction = if is_outbound { Direction::Outbound } else { Direction::Inbound };
                let (from, to) = (e164(webhook.field("From")), e164(webhook.field("To")));
                return Ok(Notice::Incoming(CallInfo { sid, from, to, direction }));
            }
            "in-progress" => return Ok(Notice::Answered { sid }),
            "ringing" => CallState::Ringing,
            "completed" => CallState::Completed,
            "busy" => CallState::Busy,
            "no-answer" => CallState::NoAnswer,
            "cancel" => CallState::Cancelled,
            "failed" | "timeout" => CallState::Failed,
            _ => return Ok(Notice::Other),
        };
        Ok(Notice::Progress { sid, state: Some(state), answered_by: None })
    }

    fn instruct(&self, instruction: Instruction<'_>) -> String {
        let stream = [("bidirectional", "true"), ("keepCallAlive", "true"), ("contentType", "audio/x-mulaw;rate=8000")];
        match instruction {
            Instruction::Connect(invite) => {
                response(&[element("Stream", &stream, &[text(&invite.url)]), element("Hangup", &[], &[])])
            }
            Instruction::Busy => response(&[element("Hangup", &[("reason", "busy")], &[])]),
            Instruction::Nothing => response(&[]),
        }
    }

    fn read_start(&self, message: &Value) -> Result<Start, Fault> {
        let start = &message["start"];
        let stream = checked_id(text_at(start, "/streamId"))?;
        Ok(Start {
            sid: Some(checked_id(text_at(start, "/callId"))?),
            token: None,
            is_usable: streaming::agrees(&start["mediaFormat"], &[("encoding", MU_LAW), ("sampleRate", "8000")]),
            phrases: Phrases::json(
                json!({"event": "playAudio", "media": {"contentType": MU_LAW, "sampleRate": 8000, "payload": SLOT}}),
                json!({"event": "checkpoint", "streamId": stream, "name": SLOT}),
                json!({"event": "clearAudio", "streamId": stream}),
            ),
        })
    }

    fn create<'a>(&'a self, order: &'a Order<'a>) -> Reply<'a, String> {
        let detect = order.dial.detect_machine;
        let body = json!({
            "to": order.dial.to,
            "from": order.from,
            "answer_url": order.callback,
            "ring_url": order.callback,
            "hangup_url": order.callback,
            "ring_timeout": order.ring_seconds,
            "time_limit": order.limit_seconds,
            "machine_detection": detect.then_some("true"),
            "machine_detection_url": detect.then_some(order.callback),
        });
        // `<` would make it a list of destinations.
        if order.dial.to.contains('<') {
            return async { Err(CarrierError::Invalid("a SIP address must not hold <".into())) }.boxed();
        }
        self.post(&["Call"], body).map(|reply| expect_at(&reply?, "/request_uuid")).boxed()
    }

    fn press<'a>(&'a self, sid: &'a str, digits: &'a str, _: Option<&'a Invite>) -> Reply<'a, ()> {
        self.post(&["Call", sid, "DTMF"], json!({"digits": digits, "leg": "aleg"})).map_ok(drop).boxed()
    }

    fn transfer<'a>(&'a self, sid: &'a str, target: &'a str, from: &'a str, mut webhook: Url) -> Reply<'a, ()> {
        webhook.query_pairs_mut().append_pair("transfer", target).append_pair("from", from);
        self.post(&["Call", sid], json!({"legs": "aleg", "aleg_url": webhook})).map_ok(drop).boxed()
    }

    fn hang_up<'a>(&'a self, sid: &'a str) -> Reply<'a, ()> {
        async move {
            match self.rest.delete(self.url(&["Call", sid])).await {
                // Until it is answered, a call is only a request.
                Err(CarrierError::Refused { status: 404, .. }) => {
                    or_gone(self.rest.delete(self.url(&["Request", sid])).await, &[])
                }
                reply => reply.map(drop),
            }
        }
        .boxed()
    }

    fn check(&self) -> Reply<'_, ()> {
        self.rest.get(self.url(&[])).map_ok(drop).boxed()
    }
}
