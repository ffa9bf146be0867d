//! Twilio's REST API: calls, messages and numbers. A field that it does not model is refused, not ignored.

use std::sync::Arc;

use serde_json::{Value, json};

use super::request::{destination, number, own_number, require, served, text, url};
use super::twilio::status;
use super::{Persona, Refusal, Request, Served, Step, Twilio};
use crate::CallState;
use crate::stand_in::FarEnd;
use crate::stand_in::exchange::{Exchange, Plan};

const CREATE_FIELDS: &str = "To From Twiml Timeout TimeLimit StatusCallback StatusCallbackEvent MachineDetection \
    AsyncAmd AsyncAmdStatusCallback";

pub(super) fn serve(twilio: &Twilio, exchange: &Arc<Exchange>, request: &Request) -> Result<Served, Refusal> {
    request.check_basic(&twilio.account_sid, twilio.auth_token.expose())?;
    let (method, mut path) = request.route("/2010-04-01/Accounts/")?;
    let last = path.pop().and_then(|last| last.strip_suffix(".json")).ok_or_else(Refusal::not_found)?;
    path.push(last);
    let path = path.strip_prefix(&[&*twilio.account_sid]).ok_or_else(Refusal::not_found)?;
    match (method, path) {
        ("GET", []) => served(200, json!({"sid": twilio.account_sid, "status": "active", "type": "Full"})),
        ("POST", ["Calls"]) => create(twilio, exchange, request.form(CREATE_FIELDS)?),
        ("GET", ["Calls", sid]) => call(exchange, sid),
        ("POST", ["Calls", sid]) => update(twilio, exchange, sid, &request.form("Status Twiml")?),
        ("POST", ["Messages"]) => send(exchange, &request.form("To From Body")?),
        ("GET", ["Messages", sid]) => message(exchange, sid),
        ("GET", ["IncomingPhoneNumbers"]) => {
            let (wanted, book) = (request.query("PhoneNumber").unwrap_or_default(), exchange.book());
            let found = book.numbers.iter().enumerate().filter(|(_, (number, _))| number.contains(&wanted));
            let found: Vec<_> = found.map(|(index, number)| phone_number(index, number)).collect();
            served(200, json!({"incoming_phone_numbers": found, "next_page_uri": null}))
        }
        ("POST", ["IncomingPhoneNumbers", sid]) => {
            let (fields, index) = (request.form("VoiceUrl VoiceMethod")?, index_of(sid, "PN")?);
            let mut book = exchange.book();
            let number = book.numbers.get_mut(index).ok_or_else(Refusal::not_found)?;
            number.1 = Some(url(&fields, "/VoiceUrl", "http")?);
            served(200, phone_number(index, number))
        }
        _ => Err(Refusal::not_found()),
    }
}

fn twiml(twilio: &Twilio, fields: &Value) -> Result<Vec<Step>, Refusal> {
    let twiml = text(fields, "/Twiml")?;
    require(twiml.chars().count() <= 4_000, "Twiml")?;
    twilio.obey(&twiml)
}

fn create(twilio: &Twilio, exchange: &Exchange, order: Value) -> Result<Served, Refusal> {
    let (to, from) = (destination(&order, "/To")?, own_number(exchange, &order, "/From")?);
    let (steps, ring_seconds) = (twiml(twilio, &order)?, number(&order, "/Timeout", 1..=600, 60)?);
    number(&order, "/TimeLimit", 1..=14_400, 14_400)?;
    for callback in ["/StatusCallback", "/AsyncAmdStatusCallback"] {
        order.pointer(callback).map(|_| url(&order, callback, "http")).transpose()?;
    }
    for (field, allowed) in [
        ("StatusCallbackEvent", &["initiated", "ringing", "answered", "completed"][..]),
        ("MachineDetection", &["Enable", "DetectMessageEnd"]),
        ("AsyncAmd", &["true", "false"]),
    ] {
        require(order[field].as_str().is_none_or(|given| given.split('|').all(|it| allowed.contains(&it))), field)?;
    }
    let sid = twilio.new_sid();
    let body = json!({"sid": sid, "status": "queued", "to": to, "from": from, "direction": "outbound-api"});
    Ok(Served { status: 201, body, plan: Some(Plan { sid, from, to, order, ring_seconds, steps }) })
}

fn call(exchange: &Exchange, sid: &str) -> Result<Served, Refusal> {
    let record = exchange.with(sid, |call| call.record.clone()).ok_or_else(Refusal::not_found)?;
    served(200, json!({"sid": sid, "status": status(record.state), "to": record.to, "from": record.from}))
}

fn update(twilio: &Twilio, exchange: &Arc<Exchange>, sid: &str, fields: &Value) -> Result<Served, Refusal> {
    let state = exchange.state(sid).ok_or_else(Refusal::not_found)?;
    let not_in_progress = Err(Refusal::new(400, 21220, "Call is not in-progress. Cannot redirect."));
    match (fields["Status"].as_str(), state) {
        _ if state.is_over() => return not_in_progress,
        (Some("canceled"), CallState::Answered) => {}
        (Some("canceled" | "completed"), _) => exchange.finish(sid, CallState::Completed),
        (Some(_), _) => return Err(Refusal::invalid("Status")),
        (None, CallState::Answered) => exchange.spawn(sid, twiml(twilio, fields)?, true),
        (None, _) => return not_in_progress,
    }
    call(exchange, sid)
}

fn send(exchange: &Exchange, fields: &Value) -> Result<Served, Refusal> {
    let (to, _, body) = (destination(fields, "/To")?, own_number(exchange, fields, "/From")?, text(fields, "/Body")?);
    if body.chars().count() > 1_600 {
        return Err(Refusal::new(400, 21617, "The concatenated message body exceeds the 1600 character limit"));
    }
    let mut book = exchange.book();
    let sid = format!("SM{:032}", book.messages.len());
    book.messages.push((to, body));
    served(201, json!({"sid": sid, "status": "queued", "error_code": null}))
}

fn message(exchange: &Exchange, sid: &str) -> Result<Served, Refusal> {
    let book = exchange.book();
    let (to, body) = book.messages.get(index_of(sid, "SM")?).ok_or_else(Refusal::not_found)?;
    let is_lost = book.scripts.get(to).is_some_and(|script| script.far_end == FarEnd::Unreachable);
    let (status, code) = if is_lost { ("undelivered", Some(30_003)) } else { ("delivered", None) };
    served(200, json!({"sid": sid, "to": to, "body": body, "status": status, "error_code": code}))
}

fn phone_number(index: usize, (number, webhook): &(String, Option<String>)) -> Value {
    json!({
        "sid": format!("PN{index:032}"),
        "phone_number": number,
        "voice_url": webhook,
        "voice_method": "POST",
        "voice_application_sid": null,
        "trunk_sid": null,
    })
}

/// Ids of messages and numbers are their places in the book.
fn index_of(sid: &str, prefix: &str) -> Result<usize, Refusal> {
    sid.strip_prefix(prefix).and_then(|index| index.parse().ok()).ok_or_else(Refusal::not_found)
}
