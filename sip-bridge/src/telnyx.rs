//! Telnyx: Call Control webhooks and commands, with two-way media streaming.

use std::sync::Arc;

use axum::http::Method;
use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::{FutureExt, TryFutureExt};
use ring::signature::{ED25519, UnparsedPublicKey};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::rest::{Auth, ErrorShape, JSON, Rest, expect_at, or_gone, text_at};
use crate::secret::check_age;
use crate::settings::{api_url, base64, given, phone_number, set};
use crate::streaming::{
    self, Dialect, Invite, Notice, Order, Phrases, Profile, SLOT, Start, Timing, Vendor, Webhook, checked_id,
};
use crate::{
    AnsweredBy, CallInfo, CallState, Carrier, CarrierError, CarrierSettings, Direction, Fault, Limits, PublicUrl,
    Reception, Reply, SettingsError,
};

/// "Call has already ended."
const CALL_IS_OVER: &str = "90018";
/// Starts the client state of a transfer's new leg. The id of the call that was transferred follows.
const TRANSFER_OF: &str = "transfer of ";

const DIALECT: Dialect =
    Dialect { timing: Timing::Chunks, unit_bytes: 160, starts_early: true, ends_with_stream: false, ..Dialect::USUAL };

/// The `[telnyx]` table. It has no `Debug`, since it holds a secret.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// `TELNYX_API_KEY`.
    pub api_key: Option<String>,
    /// `TELNYX_PUBLIC_KEY`, in base64. It checks webhooks.
    pub public_key: Option<String>,
    /// `TELNYX_CONNECTION_ID`: the Voice API application that places calls.
    pub connection_id: Option<String>,
    /// `TELNYX_PHONE_NUMBER`: the caller id.
    pub phone_number: Option<String>,
    /// `EARWITNESS_TELNYX_API_URL`.
    pub api_url: Option<String>,
    /// Deadlines and sizes.
    #[serde(skip)]
    pub limits: Limits,
}

impl CarrierSettings for Settings {
    fn read_env(&mut self, env: &dyn Fn(&str) -> Option<String>) {
        set(&mut self.api_key, env, "TELNYX_API_KEY");
        set(&mut self.public_key, env, "TELNYX_PUBLIC_KEY");
        set(&mut self.connection_id, env, "TELNYX_CONNECTION_ID");
        set(&mut self.phone_number, env, "TELNYX_PHONE_NUMBER");
        set(&mut self.api_url, env, "EARWITNESS_TELNYX_API_URL");
    }

    fn open(&self, public_url: &PublicUrl, reception: Reception) -> Result<Option<Arc<dyn Carrier>>, SettingsError> {
        let Some(api_key) = given(&self.api_key) else { return Ok(None) };
        let public_key = base64(&self.public_key, "TELNYX_PUBLIC_KEY")?.try_into();
        let public_key = public_key.map_err(|_| SettingsError("TELNYX_PUBLIC_KEY is not a 32-byte key".into()))?;
        let url = api_url(&self.api_url, "https://api.telnyx.com", "EARWITNESS_TELNYX_API_URL")?;
        let caller_id = phone_number(&self.phone_number, "TELNYX_PHONE_NUMBER")?;
        let profile = Profile::new("telnyx", &DIALECT, public_url, Some(&url), self.limits, caller_id, JSON);
        let errors = ErrorShape { code: "/errors/0/code", message: "/errors/0/detail" };
        let rest = Rest::new(url, &["v2"], Auth::Bearer(api_key), errors, self.limits.request_timeout);
        let telnyx = Telnyx { rest, public_key, connection_id: given(&self.connection_id) };
        Ok(Some(streaming::carrier(profile, telnyx, reception)))
    }
}

struct Telnyx {
    rest: Rest,
    public_key: [u8; 32],
    connection_id: Option<String>,
}

impl Telnyx {
    fn check_signature(&self, webhook: &Webhook<'_>) -> Result<(), Fault> {
        let headers = webhook.header("telnyx-signature-ed25519").zip(webhook.header("telnyx-timestamp"));
        let (signature, timestamp) = headers.ok_or(Fault::MissingSignature)?;
        let signature = BASE64_STANDARD.decode(signature).map_err(|_| Fault::WrongSignature)?;
        let signed = [timestamp.as_bytes(), b"|", webhook.body].concat();
        let key = UnparsedPublicKey::new(&ED25519, self.public_key);
        key.verify(&signed, &signature).map_err(|_| Fault::WrongSignature)?;
        check_age(timestamp.parse().ok().and_then(|second| jiff::Timestamp::from_second(second).ok()))
    }

    fn command(&self, sid: &str, action: &str, body: Value) -> Reply<'_, ()> {
        self.rest.json(Method::POST, self.rest.url(&["calls", sid, "actions", action]), body).map_ok(drop).boxed()
    }
}

/// Without `rtp` mode, Telnyx takes what we send for MP3.
fn stream_fields(invite: &Invite) -> Value {
    json!({
        "stream_url": invite.url,
        "stream_track": "inbound_track",
        "stream_codec": "PCMU",
        "stream_bidirectional_mode": "rtp",
        "stream_bidirectional_codec": "PCMU",
        "stream_bidirectional_target_legs": "both",
    })
}

/// The call whose transfer made the leg that this webhook is about, if one did.
fn transferred_call(payload: &Value) -> Option<String> {
    let state = String::from_utf8(BASE64_STANDARD.decode(payload["client_state"].as_str()?).ok()?).ok()?;
    checked_id(state.strip_prefix(TRANSFER_OF).map(String::from)).ok()
}

impl Vendor for Telnyx {
    fn read_webhook(&self, webhook: &Webhook<'_>) -> Result<Notice, Fault> {
        self.check_signature(webhook)?;
        let body = webhook.json()?;
        let (event, payload) = (body["data"]["event_type"].as_str().unwrap_or_default(), &body["data"]["payload"]);
        if !event.starts_with("call.") {
            return Ok(Notice::Other);
        }
        // Telnyx leaves a call up when the party that it was transferred to is busy, or has gone.
        if let Some(sid) = transferred_call(payload) {
            return Ok(if event == "call.hangup" { Notice::Abandoned { sid } } else { Notice::Other });
        }
        let sid = checked_id(text_at(payload, "/call_control_id"))?;
        let field = |name: &str| payload[name].as_str().unwrap_or_default();
        let (state, answered_by) = match (event, field("hangup_cause"), field("result")) {
            ("call.initiated", ..) if field("direction") == "incoming" => {
                let (from, to) = (field("from").into(), field("to").into());
                return Ok(Notice::Incoming(CallInfo { sid, from, to, direction: Direction::Inbound }));
            }
            ("call.initiated", ..) => (Some(CallState::Queued), None),
            ("call.answered", ..) => (Some(CallState::Answered), None),
            ("call.hangup", "user_busy" | "call_rejected", _) => (Some(CallState::Busy), None),
            ("call.hangup", "timeout" | "no_answer", _) => (Some(CallState::NoAnswer), None),
            ("call.hangup", "originator_cancel", _) => (Some(CallState::Cancelled), None),
            ("call.hangup", "normal_clearing" | "time_limit", _) => (Some(CallState::Completed), None),
            ("call.hangup", ..) => (Some(CallState::Failed), None),
            ("call.machine.detection.ended", _, "human") => (None, Some(AnsweredBy::Human)),
            ("call.machine.detection.ended", _, "machine") => (None, Some(AnsweredBy::Machine)),
            ("call.machine.detection.ended", ..) => (None, Some(AnsweredBy::Unknown)),
            ("call.machine.greeting.ended", _, "beep_detected" | "ended") => (None, Some(AnsweredBy::MachineReady)),
            _ => return Ok(Notice::Other),
        };
        Ok(Notice::Progress { sid, state, answered_by })
    }

    fn read_start(&self, message: &Value) -> Result<Start, Fault> {
        let format = [("encoding", "PCMU"), ("sample_rate", "8000"), ("channels", "1")];
        Ok(Start {
            sid: Some(checked_id(text_at(message, "/start/call_control_id"))?),
            token: None,
            is_usable: streaming::agrees(&message["start"]["media_format"], &format),
            phrases: Phrases::json(
                json!({"event": "media", "media": {"payload": SLOT}}),
                json!({"event": "mark", "mark": {"name": SLOT}}),
                json!({"event": "clear"}),
            ),
        })
    }

    fn create<'a>(&'a self, order: &'a Order<'a>) -> Reply<'a, String> {
        async move {
            let unset = || CarrierError::Invalid("placing calls needs TELNYX_CONNECTION_ID".into());
            let mut body = stream_fields(order.invite);
            body["connection_id"] = json!(self.connection_id.as_ref().ok_or_else(unset)?);
            (body["to"], body["from"]) = (json!(order.dial.to), json!(order.from));
            (body["timeout_secs"], body["time_limit_secs"]) = (json!(order.ring_seconds), json!(order.limit_seconds));
            body["webhook_url"] = json!(order.callback);
            body["answering_machine_detection"] = json!(order.dial.detect_machine.then_some("detect_beep"));
            expect_at(&self.rest.json(Method::POST, self.rest.url(&["calls"]), body).await?, "/data/call_control_id")
        }
        .boxed()
    }

    fn answer<'a>(&'a self, sid: &'a str, invite: &'a Invite) -> Reply<'a, ()> {
        self.command(sid, "answer", stream_fields(invite))
    }

    fn refuse<'a>(&'a self, sid: &'a str) -> Reply<'a, ()> {
        self.command(sid, "reject", json!({"cause": "USER_BUSY"}))
    }

    fn press<'a>(&'a self, sid: &'a str, digits: &'a str, _: Option<&'a Invite>) -> Reply<'a, ()> {
        self.command(sid, "send_dtmf", json!({"digits": digits}))
    }

    fn transfer<'a>(&'a self, sid: &'a str, target: &'a str, from: &'a str, webhook: Url) -> Reply<'a, ()> {
        let state = BASE64_STANDARD.encode(format!("{TRANSFER_OF}{sid}"));
        let from = from.starts_with('+').then_some(from);
        let body = json!({"to": target, "from": from, "webhook_url": webhook, "target_leg_client_state": state});
        self.command(sid, "transfer", body)
    }

    fn hang_up<'a>(&'a self, sid: &'a str) -> Reply<'a, ()> {
        self.command(sid, "hangup", json!({})).map(|reply| or_gone(reply, &[CALL_IS_OVER])).boxed()
    }

    fn check(&self) -> Reply<'_, ()> {
        self.rest.get(self.rest.url(&["balance"])).map_ok(drop).boxed()
    }
}
