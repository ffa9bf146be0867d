//! A request to a stand-in's API, and the checks that carriers have in common.

use std::ops::RangeInclusive;

use axum::body::Bytes;
use axum::http::{HeaderMap, Method, Uri};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use crate::CallState;
use crate::leg::is_address;
use crate::rest::{FORM, JSON, text_at};
use crate::stand_in::exchange::{Exchange, Plan};

pub(in crate::stand_in) struct Request {
    pub method: Method,
    pub uri: Uri,
    pub headers: HeaderMap,
    pub body: Bytes,
}

pub(in crate::stand_in) struct Served {
    pub status: u16,
    pub body: Value,
    /// The call to place, if the request was a create.
    pub plan: Option<Plan>,
}

pub(super) fn served(status: u16, body: Value) -> Result<Served, Refusal> {
    Ok(Served { status, body, plan: None })
}

/// An error. Its code is Twilio's, unless the carrier's own is known.
pub(in crate::stand_in) struct Refusal {
    pub status: u16,
    pub code: u32,
    pub message: String,
}

impl Refusal {
    pub(in crate::stand_in) fn new(status: u16, code: u32, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into() }
    }

    pub(super) fn invalid(what: &str) -> Self {
        Self::new(400, 20001, format!("Missing or invalid parameter {what}"))
    }

    pub(super) fn not_found() -> Self {
        Self::new(404, 20404, "The requested resource was not found")
    }
}

pub(super) fn require(condition: bool, what: &str) -> Result<(), Refusal> {
    condition.then_some(()).ok_or_else(|| Refusal::invalid(what))
}

impl Request {
    /// The method, and the parts of the path after `prefix`.
    pub(super) fn route(&self, prefix: &str) -> Result<(&str, Vec<&str>), Refusal> {
        let path = self.uri.path().strip_prefix(prefix).ok_or_else(Refusal::not_found)?;
        Ok((self.method.as_str(), path.split('/').collect()))
    }

    pub(super) fn query(&self, name: &str) -> Option<String> {
        let mut pairs = form_urlencoded::parse(self.uri.query()?.as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value.into())
    }

    pub(super) fn check_basic(&self, user: &str, password: &str) -> Result<(), Refusal> {
        self.check_authorization(&format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))))
    }

    pub(super) fn check_authorization(&self, expected: &str) -> Result<(), Refusal> {
        let is_right = self.headers.get("authorization").is_some_and(|given| given == expected);
        is_right.then_some(()).ok_or_else(|| Refusal::new(401, 20003, "Authenticate"))
    }

    /// A JSON object whose fields are all among the words of `known`.
    pub(super) fn json(&self, known: &str) -> Result<Value, Refusal> {
        self.check_type(JSON)?;
        let body = serde_json::from_slice(&self.body).map_err(|_| Refusal::invalid("body"))?;
        only(&body, known)?;
        Ok(body)
    }

    /// The same for a form. A repeated field's values are joined with `|`.
    pub(super) fn form(&self, known: &str) -> Result<Value, Refusal> {
        self.check_type(FORM)?;
        let mut fields = json!({});
        for (name, value) in form_urlencoded::parse(&self.body) {
            fields[&*name] =
                json!(fields[&*name].as_str().map_or(value.to_string(), |first| format!("{first}|{value}")));
        }
        only(&fields, known)?;
        Ok(fields)
    }

    fn check_type(&self, expected: &str) -> Result<(), Refusal> {
        let is_right =
            self.headers.get("content-type").is_some_and(|given| given.as_bytes().starts_with(expected.as_bytes()));
        require(is_right, "Content-Type")
    }
}

pub(super) fn only(object: &Value, known: &str) -> Result<(), Refusal> {
    let mut fields = object.as_object().ok_or_else(|| Refusal::invalid("body"))?.iter();
    fields.try_for_each(|(name, value)| {
        require(!value.is_null() && known.split_whitespace().any(|word| word == name), name)
    })
}

pub(super) fn text(body: &Value, pointer: &str) -> Result<String, Refusal> {
    text_at(body, pointer).ok_or_else(|| Refusal::invalid(pointer))
}

pub(super) fn number(body: &Value, pointer: &str, range: RangeInclusive<u64>, default: u64) -> Result<u64, Refusal> {
    let given = text_at(body, pointer).map_or(Some(default), |text| text.parse().ok());
    given.filter(|number| range.contains(number)).ok_or_else(|| Refusal::invalid(pointer))
}

pub(super) fn destination(body: &Value, pointer: &str) -> Result<String, Refusal> {
    let invalid = || Refusal::new(400, 21211, "The 'To' number is not a valid phone number");
    text_at(body, pointer).filter(|to| is_address(to)).ok_or_else(invalid)
}

pub(super) fn own_number(exchange: &Exchange, body: &Value, pointer: &str) -> Result<String, Refusal> {
    let from = text(body, pointer)?;
    if exchange.book().numbers.iter().any(|(number, _)| *number == from) {
        return Ok(from);
    }
    Err(Refusal::new(400, 21210, format!("The source phone number provided, {from}, is not yet verified")))
}

/// A URL of this scheme, or its secure form. Real carriers insist on that; tests have no certificates.
pub(super) fn url(body: &Value, pointer: &str, scheme: &str) -> Result<String, Refusal> {
    let url = text(body, pointer)?;
    let has_scheme = |url: Url| matches!(url.scheme().strip_prefix(scheme), Some("" | "s"));
    require(Url::parse(&url).is_ok_and(has_scheme), pointer)?;
    Ok(url)
}

pub(super) fn keys(digits: &str) -> Result<String, Refusal> {
    require(!digits.is_empty() && digits.chars().all(|key| "0123456789*#ABCDwW".contains(key)), "digits")?;
    Ok(digits.into())
}

/// The state of a call that is not over.
pub(super) fn live(exchange: &Exchange, sid: &str) -> Result<CallState, Refusal> {
    exchange.state(sid).filter(|state| !state.is_over()).ok_or_else(Refusal::not_found)
}
