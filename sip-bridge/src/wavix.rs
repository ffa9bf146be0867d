//! Wavix: call webhooks, call control and two-way streams of 24 kHz PCM.

use std::sync::Arc;

use axum::http::Method;
use earwitness_media_core::SampleRate;
use futures_util::{FutureExt, TryFutureExt};
use ring::hmac;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::rest::{Auth, ErrorShape, JSON, Rest, expect_at, or_gone, text_at};
use crate::secret::hex;
use crate::settings::{api_url, given, phone_number, set};
use crate::streaming::{
    self, Dialect, Encoding, Invite, Notice, Order, Phrases, Profile, SLOT, Start, Vendor, Webhook, checked_id, e164,
};
use crate::{
    AnsweredBy, CallInfo, CallState, Carrier, CarrierSettings, Direction, Fault, Limits, PublicUrl, Reception, Reply,
    SettingsError,
};

/// Wavix's own client sends nothing but 20 ms frames.
const DIALECT: Dialect = Dialect {
    encoding: Encoding::Pcm(SampleRate::HZ_24000),
    unit_bytes: 960,
    max_bytes: 960,
    ends_with_stream: false,
    ..Dialect::USUAL
};

/// The `[wavix]` table. It has no `Debug`, since it holds a secret.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// `WAVIX_API_KEY`. The secret in the webhook's path is derived from it.
    pub api_key: Option<String>,
    /// `WAVIX_PHONE_NUMBER`: the caller id.
    pub phone_number: Option<String>,
    /// `EARWITNESS_WAVIX_API_URL`.
    pub api_url: Option<String>,
    /// Deadlines and sizes.
    #[serde(skip)]
    pub limits: Limits,
}

impl CarrierSettings for Settings {
    fn read_env(&mut self, env: &dyn Fn(&str) -> Option<String>) {
        set(&mut self.api_key, env, "WAVIX_API_KEY");
        set(&mut self.phone_number, env, "WAVIX_PHONE_NUMBER");
        set(&mut self.api_url, env, "EARWITNESS_WAVIX_API_URL");
    }

    fn open(&self, public_url: &PublicUrl, reception: Reception) -> Result<Option<Arc<dyn Carrier>>, SettingsError> {
        let Some(api_key) = given(&self.api_key) else { return Ok(None) };
        let url = api_url(&self.api_url, "https://api.wavix.com", "EARWITNESS_WAVIX_API_URL")?;
        let caller_id = phone_number(&self.phone_number, "WAVIX_PHONE_NUMBER")?;
        // Wavix signs nothing. This is the same on every node and after a restart, and tells nothing of the key.
        let secret = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, api_key.as_bytes()), b"earwitness webhook");
        let profile = Profile {
            path_secret: Some(hex(&secret.as_ref()[..16])),
            ..Profile::new("wavix", &DIALECT, public_url, Some(&url), self.limits, caller_id, JSON)
        };
        let errors = ErrorShape { code: "/code", message: "/message" };
        let rest = Rest::new(url, &["v1"], Auth::Bearer(api_key), errors, self.limits.request_timeout);
        Ok(Some(streaming::carrier(profile, Wavix { rest }, reception)))
    }
}

struct Wavix {
    rest: Rest,
}

impl Wavix {
    fn stream(&self, sid: &str, action: &str, invite: &Invite) -> Reply<'_, ()> {
        let body = json!({"stream_url": invite.url, "stream_type": "twoway", "stream_channel": "inbound"});
        self.rest.json(Method::POST, self.rest.url(&["calls", sid, action]), body).map_ok(drop).boxed()
    }
}

impl Vendor for Wavix {
    fn read_webhook(&self, webhook: &Webhook<'_>) -> Result<Notice, Fault> {
        let body = webhook.json()?;
        let sid = checked_id(text_at(&body, "/id").or(text_at(&body, "/uuid")))?;
        let is_incoming = body["direction"] != "outbound" && !webhook.url.path().contains("/wavix/status/");
        let state = match body["event_type"].as_str().unwrap_or_default() {
            "call_setup" | "ringing" if is_incoming => {
                let (from, to) = (e164(text_at(&body, "/from")), e164(text_at(&body, "/to")));
                return Ok(Notice::Incoming(CallInfo { sid, from, to, direction: Direction::Inbound }));
            }
            "call_setup" => CallState::Queued,
            "ringing" | "early_media" => CallState::Ringing,
            "answered" => CallState::Answered,
            "completed" => CallState::Completed,
            "busy" | "rejected" => CallState::Busy,
            // There is no event for a call that rang out, and we do not wait for word of one that we cancel.
            "cancelled" => CallState::NoAnswer,
            _ => return Ok(Notice::Other),
        };
        let is_machine = state == CallState::Answered && body["machine_detected"] == true;
        Ok(Notice::Progress { sid, state: Some(state), answered_by: is_machine.then_some(AnsweredBy::Machine) })
    }

    fn read_start(&self, message: &Value) -> Result<Start, Fault> {
        let stream = checked_id(text_at(message, "/stream_id"))?;
        Ok(Start {
            sid: Some(checked_id(text_at(message, "/call_id"))?),
            token: None,
            is_usable: streaming::agrees(message, &[("stream_type", "twoway")]),
            phrases: Phrases::json(
                json!({"event": "media", "stream_id": stream, "media": {"payload": SLOT}}),
                json!({"event": "mark", "stream_id": stream, "mark": {"name": SLOT}}),
                json!({"event": "clear", "stream_id": stream}),
            ),
        })
    }

    fn create<'a>(&'a self, order: &'a Order<'a>) -> Reply<'a, String> {
        let body = json!({
            "to": order.dial.to,
            "from": order.from,
            "callback_url": order.callback,
            "timeout": order.ring_seconds,
            "voicemail_detection": order.dial.detect_machine,
        });
        // The specification prefers `id`, but its own example has only the older `uuid`.
        let id = |reply: Value| expect_at(&reply, "/id").or_else(|_| expect_at(&reply, "/uuid"));
        self.rest.json(Method::POST, self.rest.url(&["calls"]), body).map(move |reply| id(reply?)).boxed()
    }

    fn answer<'a>(&'a self, sid: &'a str, invite: &'a Invite) -> Reply<'a, ()> {
        self.stream(sid, "answer", invite)
    }

    fn refuse<'a>(&'a self, sid: &'a str) -> Reply<'a, ()> {
        self.hang_up(sid)
    }

    fn attach<'a>(&'a self, sid: &'a str, invite: &'a Invite) -> Reply<'a, ()> {
        self.stream(sid, "streams", invite)
    }

    fn hang_up<'a>(&'a self, sid: &'a str) -> Reply<'a, ()> {
        self.rest.delete(self.rest.url(&["calls", sid])).map(|reply| or_gone(reply, &[])).boxed()
    }

    fn check(&self) -> Reply<'_, ()> {
        self.rest.get(self.rest.url(&["calls"])).map_ok(drop).boxed()
    }
}
