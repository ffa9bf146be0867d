//! Twilio's webhooks and stream, in the terms that all carriers share.

use std::sync::Arc;

use axum::Router;
use futures_util::FutureExt;
use ring::hmac;
use serde_json::{Value, json};
use url::Url;

use super::api::{Api, call_state};
use super::signature::{AuthToken, SHA1, SIGNATURE_HEADER};
use super::{Config, twiml};
use crate::rest::text_at;
use crate::streaming::{
    self, Dialect, Instruction, Invite, Notice, Order, Phrases, Profile, SLOT, Start, Timing, Vendor, Webhook,
    checked_id,
};
use crate::{
    AnsweredBy, CallInfo, CallState, Carrier, CarrierError, Direction, Fault, Host, IncomingText, Reception, Reply,
    Sms, SmsStatus, xml,
};

/// The route to set as a Twilio number's voice webhook, with the method POST.
pub const VOICE_PATH: &str = "/twilio/voice";
/// The route that the webhook's answer sends the stream to.
pub const STREAM_PATH: &str = "/twilio/stream";

/// Present when an account signs with a shared key: `key=<id>,algorithm=<name>`.
const SETTINGS_HEADER: &str = "x-twilio-webhooks-signature-settings";

const DIALECT: Dialect =
    Dialect { timing: Timing::Millis, token_in_path: false, keys_replace_stream: true, ..Dialect::USUAL };

struct Twilio {
    config: Config,
    api: Option<Api>,
}

/// Twilio as a [`Carrier`].
pub fn carrier(config: Config, reception: Reception) -> Arc<dyn Carrier> {
    let account = config.api_url.clone().zip(config.account_sid.as_ref());
    let api = account.map(|(url, sid)| Api::new(url, sid, &config.auth_token, config.limits.request_timeout));
    let (api_url, caller_id) = (config.api_url.as_ref(), config.phone_number.clone());
    let profile =
        Profile::new("twilio", &DIALECT, &config.public_url, api_url, config.limits, caller_id, xml::CONTENT_TYPE);
    streaming::carrier(profile, Twilio { config, api }, reception)
}

/// Only the routes, for a server that places no calls. Each refuses any request without Twilio's signature.
pub fn router<H: Host>(config: Config, host: Arc<H>) -> Router {
    carrier(config, Reception::new(host)).routes()
}

impl Twilio {
    fn api(&self) -> Result<&Api, CarrierError> {
        self.api.as_ref().ok_or_else(|| CarrierError::Invalid("Twilio's API needs TWILIO_ACCOUNT_SID".into()))
    }

    fn check_signature(&self, request: &Webhook<'_>) -> Result<(), Fault> {
        let signature = request.headers.get(SIGNATURE_HEADER).ok_or(Fault::MissingSignature)?;
        let settings = request.header(SETTINGS_HEADER).unwrap_or_default();
        let (secret, algorithm) = self.signing_key(settings).ok_or(Fault::UnknownSigningKey)?;
        let is_right = secret.verify_with(algorithm, &request.url, request.body, signature.as_bytes());
        is_right.then_some(()).ok_or(Fault::WrongSignature)
    }

    fn signing_key(&self, settings: &str) -> Option<(&AuthToken, hmac::Algorithm)> {
        let setting = |prefix| settings.split(',').find_map(|setting| setting.trim().strip_prefix(prefix));
        let algorithm = match setting("algorithm=") {
            None | Some("HMAC_SHA1") => SHA1,
            Some("HMAC_SHA256") => hmac::HMAC_SHA256,
            _ => return None,
        };
        Some((setting("key=").map_or(Some(&self.config.auth_token), |id| self.config.shared_keys.get(id))?, algorithm))
    }

    fn check_account(&self, sid: Option<String>) -> Result<(), Fault> {
        let ours = &self.config.account_sid;
        (ours.is_none() || *ours == sid).then_some(()).ok_or(Fault::WrongAccount)
    }
}

impl Vendor for Twilio {
    fn read_webhook(&self, webhook: &Webhook<'_>) -> Result<Notice, Fault> {
        self.check_signature(webhook)?;
        self.check_account(webhook.field("AccountSid"))?;
        let field = |name| webhook.field(name).unwrap_or_default();
        if let id @ Some(_) = webhook.field("MessageSid") {
            return Ok(Notice::Text(IncomingText { id: checked_id(id)?, from: field("From"), body: field("Body") }));
        }
        let sid = checked_id(webhook.field("CallSid"))?;
        let state = call_state(&field("CallStatus"));
        // A status callback pointed at the voice route by mistake must not hold a place for a call that is over.
        if webhook.url.path().ends_with(VOICE_PATH) && !state.is_some_and(CallState::is_over) {
            let direction =
                if field("Direction").starts_with("outbound") { Direction::Outbound } else { Direction::Inbound };
            return Ok(Notice::Incoming(CallInfo { sid, from: field("From"), to: field("To"), direction }));
        }
        // Status callbacks repeat the verdict, which has a callback of its own.
        let verdict = webhook.field("AnsweredBy").filter(|_| webhook.field("SequenceNumber").is_none());
        let answered_by = verdict.map(|verdict| match &*verdict {
            "human" => AnsweredBy::Human,
            "machine_start" => AnsweredBy::Machine,
            "machine_end_beep" | "machine_end_silence" | "machine_end_other" => AnsweredBy::MachineReady,
            "fax" => AnsweredBy::Fax,
            _ => AnsweredBy::Unknown,
        });
        Ok(Notice::Progress { sid, state, answered_by })
    }

    fn instruct(&self, instruction: Instruction<'_>) -> String {
        match instruction {
            Instruction::Connect(invite) => twiml::stream(None, invite),
            Instruction::Busy => twiml::busy(),
            Instruction::Nothing => xml::response(&[]),
        }
    }

    fn check_upgrade(&self, request: &Webhook<'_>) -> Result<(), Fault> {
        self.check_signature(request)
    }

    fn read_start(&self, message: &Value) -> Result<Start, Fault> {
        let start = &message["start"];
        self.check_account(text_at(start, "/accountSid"))?;
        let stream = checked_id(text_at(start, "/streamSid"))?;
        let format = [("encoding", "audio/x-mulaw"), ("sampleRate", "8000"), ("channels", "1")];
        Ok(Start {
            sid: Some(checked_id(text_at(start, "/callSid"))?),
            token: start["customParameters"][twiml::TOKEN_PARAMETER].as_str().map(String::from),
            is_usable: streaming::agrees(&start["mediaFormat"], &format),
            phrases: Phrases::json(
                json!({"event": "media", "streamSid": stream, "media": {"payload": SLOT}}),
                json!({"event": "mark", "streamSid": stream, "mark": {"name": SLOT}}),
                json!({"event": "clear", "streamSid": stream}),
            ),
        })
    }

    fn create<'a>(&'a self, order: &'a Order<'a>) -> Reply<'a, String> {
        async move { self.api()?.create(order).await }.boxed()
    }

    fn press<'a>(&'a self, sid: &'a str, digits: &'a str, invite: Option<&'a Invite>) -> Reply<'a, ()> {
        let twiml = twiml::stream(Some(digits), invite.expect("the dialect says that keys replace the stream"));
        async move { self.api()?.redirect(sid, &twiml).await }.boxed()
    }

    fn transfer<'a>(&'a self, sid: &'a str, target: &'a str, from: &'a str, _: Url) -> Reply<'a, ()> {
        async move { self.api()?.redirect(sid, &twiml::transfer(target, from)).await }.boxed()
    }

    fn hang_up<'a>(&'a self, sid: &'a str) -> Reply<'a, ()> {
        async move { self.api()?.hang_up(sid).await }.boxed()
    }

    fn call_state<'a>(&'a self, sid: &'a str) -> Reply<'a, CallState> {
        async move { self.api()?.call_state(sid).await }.boxed()
    }

    fn send_sms<'a>(&'a self, sms: &'a Sms, from: Option<&'a str>) -> Reply<'a, String> {
        let no_sender = || CarrierError::Invalid("there is no sender; set TWILIO_PHONE_NUMBER".into());
        async move { self.api()?.send_sms(&sms.to, from.ok_or_else(no_sender)?, &sms.body).await }.boxed()
    }

    fn sms_status<'a>(&'a self, id: &'a str) -> Reply<'a, SmsStatus> {
        async move { self.api()?.sms_status(id).await }.boxed()
    }

    fn check(&self) -> Reply<'_, ()> {
        async move { self.api()?.check().await }.boxed()
    }
}
