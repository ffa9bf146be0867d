//! Twilio's REST API.

use std::time::Duration;

use serde_json::Value;
use url::Url;

use super::{AuthToken, twiml};
use crate::rest::{Auth, ErrorShape, Rest, expect_at, or_gone, text_at};
use crate::streaming::Order;
use crate::{CallState, CarrierError, SmsStatus};

const MAX_SMS_CHARS: usize = 1_600;
/// "Call is not in-progress. Cannot redirect."
const CALL_IS_OVER: &str = "21220";

/// A client for one account. It never repeats a request.
pub struct Api {
    rest: Rest,
    account_sid: String,
}

/// One of the account's numbers, and where its calls go.
#[derive(Clone, PartialEq, Eq)]
pub struct Number {
    /// Twilio's id for it.
    pub sid: String,
    /// In E.164.
    pub number: String,
    /// The voice webhook, if it has one and Twilio posts to it.
    pub webhook: Option<String>,
    /// The id of a SIP trunk or TwiML app that takes its calls instead of any webhook.
    pub taken_by: Option<String>,
}

impl Api {
    pub(super) fn new(url: Url, account_sid: &str, auth_token: &AuthToken, timeout: Duration) -> Self {
        let auth = Auth::Basic(account_sid.into(), auth_token.expose().into());
        let errors = ErrorShape { code: "/code", message: "/message" };
        Self {
            rest: Rest::new(url, &["2010-04-01", "Accounts"], auth, errors, timeout),
            account_sid: account_sid.into(),
        }
    }

    /// The account's numbers: only `number`, if that is given, and otherwise the first 50.
    pub async fn numbers(&self, number: Option<&str>) -> Result<Vec<Number>, CarrierError> {
        let mut url = self.list("IncomingPhoneNumbers");
        number.inspect(|number| _ = url.query_pairs_mut().append_pair("PhoneNumber", number));
        let page = self.rest.get(url).await?;
        let read = |item: &Value| {
            let field = |pointer| text_at(item, pointer).filter(|text| !text.is_empty());
            Some(Number {
                sid: field("/sid")?,
                number: field("/phone_number")?,
                webhook: field("/voice_url").filter(|_| item["voice_method"] == "POST"),
                taken_by: field("/trunk_sid").or(field("/voice_application_sid")),
            })
        };
        // Twilio's filter also matches parts of numbers.
        let found = page["incoming_phone_numbers"].as_array().into_iter().flatten().filter_map(read);
        Ok(found.filter(|found| number.is_none_or(|number| found.number == number)).collect())
    }

    /// Sends a number's calls to `webhook`.
    pub async fn point(&self, number: &Number, webhook: &Url) -> Result<(), CarrierError> {
        let fields = [("VoiceUrl", webhook.as_str()), ("VoiceMethod", "POST")];
        self.rest.form(self.item("IncomingPhoneNumbers", &number.sid), &fields).await.map(drop)
    }

    pub(super) async fn create(&self, order: &Order<'_>) -> Result<String, CarrierError> {
        let (twiml, ring) = (twiml::stream(None, order.invite), order.ring_seconds.to_string());
        let limit = order.limit_seconds.map(|seconds| seconds.to_string());
        let mut fields = vec![("To", &*order.dial.to), ("From", order.from), ("Twiml", &twiml), ("Timeout", &ring)];
        fields.extend(limit.as_deref().map(|limit| ("TimeLimit", limit)));
        fields.push(("StatusCallback", order.callback));
        fields.extend(["initiated", "ringing", "answered", "completed"].map(|event| ("StatusCallbackEvent", event)));
        if order.dial.detect_machine {
            // In the background, or whoever picked up would hear silence until Twilio had decided.
            fields.extend([("MachineDetection", "DetectMessageEnd"), ("AsyncAmd", "true")]);
            fields.push(("AsyncAmdStatusCallback", order.callback));
        }
        expect_at(&self.rest.form(self.list("Calls"), &fields).await?, "/sid")
    }

    /// Replaces what a live call is doing, which ends its stream.
    pub(super) async fn redirect(&self, sid: &str, twiml: &str) -> Result<(), CarrierError> {
        self.rest.form(self.item("Calls", sid), &[("Twiml", twiml)]).await.map(drop)
    }

    /// `completed` also withdraws a call that still rings, so the answer cannot slip in between.
    pub(super) async fn hang_up(&self, sid: &str) -> Result<(), CarrierError> {
        or_gone(self.rest.form(self.item("Calls", sid), &[("Status", "completed")]).await, &[CALL_IS_OVER])
    }

    pub(super) async fn call_state(&self, sid: &str) -> Result<CallState, CarrierError> {
        let status = expect_at(&self.rest.get(self.item("Calls", sid)).await?, "/status")?;
        call_state(&status).ok_or_else(|| CarrierError::Uncertain("the call has a status that we do not know".into()))
    }

    pub(super) async fn send_sms(&self, to: &str, from: &str, body: &str) -> Result<String, CarrierError> {
        if !(1..=MAX_SMS_CHARS).contains(&body.chars().count()) {
            return Err(CarrierError::Invalid(format!("a text message must have 1 to {MAX_SMS_CHARS} characters")));
        }
        expect_at(&self.rest.form(self.list("Messages"), &[("To", to), ("From", from), ("Body", body)]).await?, "/sid")
    }

    pub(super) async fn sms_status(&self, sid: &str) -> Result<SmsStatus, CarrierError> {
        let message = self.rest.get(self.item("Messages", sid)).await?;
        Ok(match &*expect_at(&message, "/status")? {
            "sent" | "partially_delivered" => SmsStatus::Sent,
            "delivered" | "read" => SmsStatus::Delivered,
            "failed" | "undelivered" | "canceled" => SmsStatus::Failed { code: text_at(&message, "/error_code") },
            _ => SmsStatus::Queued,
        })
    }

    pub(super) async fn check(&self) -> Result<(), CarrierError> {
        let account = self.rest.get(self.rest.url(&[&format!("{}.json", self.account_sid)])).await?;
        match &*expect_at(&account, "/status")? {
            "active" => Ok(()),
            _ => Err(CarrierError::Invalid("the Twilio account is suspended or closed".into())),
        }
    }

    fn list(&self, kind: &str) -> Url {
        self.rest.url(&[&self.account_sid, &format!("{kind}.json")])
    }

    fn item(&self, kind: &str, sid: &str) -> Url {
        self.rest.url(&[&self.account_sid, kind, &format!("{sid}.json")])
    }
}

pub(super) fn call_state(status: &str) -> Option<CallState> {
    Some(match status {
        "queued" | "initiated" => CallState::Queued,
        "ringing" => CallState::Ringing,
        "in-progress" => CallState::Answered,
        "completed" => CallState::Completed,
        "busy" => CallState::Busy,
        "no-answer" => CallState::NoAnswer,
        "canceled" => CallState::Cancelled,
        "failed" => CallState::Failed,
        _ => return None,
    })
}
