//! What differs between carriers outside the stream: their webhooks and their APIs.

use axum::http::HeaderMap;
use futures_util::FutureExt;
use futures_util::future::ready;
use serde_json::Value;
use url::{Url, form_urlencoded};

use super::{Dialect, Start};
use crate::carrier::unsupported;
use crate::{AnsweredBy, CallInfo, CallState, Dial, Fault, Limits, PublicUrl, Reply, Sms, SmsStatus};

/// The facts about one configured carrier.
pub(crate) struct Profile {
    pub name: &'static str,
    pub dialect: &'static Dialect,
    pub public_url: PublicUrl,
    pub limits: Limits,
    pub caller_id: Option<String>,
    /// For a carrier that signs nothing: the last part of each webhook's path.
    pub path_secret: Option<String>,
    /// The type of the answers to its webhooks.
    pub content_type: &'static str,
    /// The carrier could not stream to the public URL.
    pub is_out_of_reach: bool,
}

impl Profile {
    pub(crate) fn new(
        name: &'static str,
        dialect: &'static Dialect,
        public_url: &PublicUrl,
        api_url: Option<&Url>,
        limits: Limits,
        caller_id: Option<String>,
        content_type: &'static str,
    ) -> Self {
        let is_out_of_reach = api_url.is_some_and(|api_url| !public_url.serves(api_url));
        let public_url = public_url.clone();
        Self { name, dialect, public_url, limits, caller_id, path_secret: None, content_type, is_out_of_reach }
    }
}

/// A request from the carrier, as it was addressed in public.
pub(crate) struct Webhook<'a> {
    pub url: Url,
    pub headers: &'a HeaderMap,
    pub body: &'a [u8],
}

impl Webhook<'_> {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// A field of a form.
    pub(crate) fn field(&self, name: &str) -> Option<String> {
        form_urlencoded::parse(self.body).find(|(field, _)| field == name).map(|(_, value)| value.into())
    }

    pub(crate) fn json(&self) -> Result<Value, Fault> {
        serde_json::from_slice(self.body).map_err(|_| Fault::BadRequest("the body is not JSON"))
    }
}

/// What a webhook says.
pub(crate) enum Notice {
    /// A call is waiting for us to take it.
    Incoming(CallInfo),
    /// A text message has come in.
    Text(crate::IncomingText),
    /// News of a call.
    Progress { sid: String, state: Option<CallState>, answered_by: Option<AnsweredBy> },
    /// A call that we placed is answered, and the carrier asks where to stream it.
    Answered { sid: String },
    /// This call has been left with nobody on it.
    Abandoned { sid: String },
    /// The carrier wants this answer, whichever call it is.
    Reply(String),
    /// Nothing that we act on.
    Other,
}

/// Where a stream is to connect. The token works once.
#[derive(Clone)]
pub(crate) struct Invite {
    pub url: String,
    pub token: String,
}

/// What the answer to a webhook tells the carrier to do.
pub(crate) enum Instruction<'a> {
    Connect(&'a Invite),
    Busy,
    Nothing,
}

/// A call to create.
pub(crate) struct Order<'a> {
    pub dial: &'a Dial,
    pub from: &'a str,
    pub ring_seconds: u64,
    pub limit_seconds: Option<u64>,
    /// For every webhook about this call.
    pub callback: &'a str,
    pub invite: &'a Invite,
}

/// One carrier's webhooks and API. Ids have passed [`checked_id`].
pub(crate) trait Vendor: Send + Sync + 'static {
    /// Checks a webhook's credential, then reads it.
    fn read_webhook(&self, webhook: &Webhook<'_>) -> Result<Notice, Fault>;

    /// The body of the answer to a webhook.
    fn instruct(&self, _: Instruction<'_>) -> String {
        "{}".into()
    }

    /// Checks a stream's upgrade, where the carrier signs it.
    fn check_upgrade(&self, _: &Webhook<'_>) -> Result<(), Fault> {
        Ok(())
    }

    /// Reads the message that starts a stream.
    fn read_start(&self, message: &Value) -> Result<Start, Fault>;

    /// Asks for a call, and returns its id.
    fn create<'a>(&'a self, order: &'a Order<'a>) -> Reply<'a, String>;

    /// Takes an incoming call, where the answer to its webhook does not.
    fn answer<'a>(&'a self, _sid: &'a str, _: &'a Invite) -> Reply<'a, ()> {
        ready(Ok(())).boxed()
    }

    /// Turns an incoming call away, likewise.
    fn refuse<'a>(&'a self, _sid: &'a str) -> Reply<'a, ()> {
        ready(Ok(())).boxed()
    }

    /// Starts the stream of a call that we placed, once it is answered, where the create could not ask for it.
    fn attach<'a>(&'a self, _sid: &'a str, _: &'a Invite) -> Reply<'a, ()> {
        ready(Ok(())).boxed()
    }

    /// Presses keys. There is an invitation if the dialect says that this replaces the stream.
    fn press<'a>(&'a self, _sid: &'a str, _digits: &'a str, _: Option<&'a Invite>) -> Reply<'a, ()> {
        unsupported("sending keypad digits")
    }

    /// Hands the call to `target`, showing `from`. `webhook` is the route for incoming calls.
    fn transfer<'a>(&'a self, _sid: &'a str, _target: &'a str, _from: &'a str, _webhook: Url) -> Reply<'a, ()> {
        unsupported("transfer")
    }

    fn hang_up<'a>(&'a self, sid: &'a str) -> Reply<'a, ()>;

    fn call_state<'a>(&'a self, _sid: &'a str) -> Reply<'a, CallState> {
        unsupported("looking up a call")
    }

    fn send_sms<'a>(&'a self, _: &'a Sms, _from: Option<&'a str>) -> Reply<'a, String> {
        unsupported("SMS")
    }

    fn sms_status<'a>(&'a self, _id: &'a str) -> Reply<'a, SmsStatus> {
        unsupported("SMS")
    }

    fn check(&self) -> Reply<'_, ()>;
}

/// A carrier's id. It ends up in logs, URLs and messages.
pub(crate) fn checked_id(id: Option<String>) -> Result<String, Fault> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_:=".contains(&byte);
    id.filter(|id| (1..=128).contains(&id.len()) && id.bytes().all(is_plain))
        .ok_or(Fault::BadRequest("an id is missing or not valid"))
}

/// A party to a call. Some carriers leave the `+` off international numbers.
pub(crate) fn e164(party: Option<String>) -> String {
    match party.unwrap_or_default() {
        digits if digits.len() >= 8 && !digits.starts_with('0') && digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            format!("+{digits}")
        }
        other => other,
    }
}
