//! Who may be reached, and when.

use std::num::NonZeroU32;

use earwitness::{CallingHours, Country};
use earwitness_sip_bridge::stand_in::FarEnd;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::with;
use crate::support::{CALLEE, Rig, dials, hold_on, listen, order};

fn draft(to: &str) -> Value {
    with(order(to), json!({"draft": true}))
}

#[tokio::test]
async fn only_ordinary_numbers_in_allowed_countries_are_called_or_texted() {
    let allowed = ["de", "IT", "GB", "JP"].map(|code| Country::try_from(code.to_owned()).unwrap());
    let (rig, twilio) = Rig::dialling(|config| config.dialling.countries = allowed.into()).await;
    for (written, number) in [
        ("1 (202) 555-0101", "+12025550101"),
        ("\u{202a}+1.202.555.0102\u{202c}\u{a0}", "+12025550102"),
        ("+49 1511 2345678", "+4915112345678"),
        ("+39 02 1234 5678", "+390212345678"),
        ("+44 (0)20 7946 0123", "+442079460123"),
        ("＋８１ ９０－１２３４－５６７８", "+819012345678"),
    ] {
        assert_eq!(rig.api.post("/v1/calls", &draft(written)).await.json["to"], number, "{written}");
    }
    for (status, code, numbers) in [
        (403, "forbidden_number", &["911", "+1911", "112", "+44999", "+19005550123", "+449098790123"][..]),
        (403, "forbidden_number", &["+39899123456", "+81990123456", "+881612345678"]),
        (403, "forbidden_country", &["+14165550123", "+18765550123", "+33142685300"]),
        (422, "invalid_number", &["", "+1202555014", "+1 202 555 0143 x12", "+12025550143,,911", "+12025550143#1"]),
        (
            422,
            "invalid_number",
            &["1-800-FLOWERS", "*67 911", "sip:911@example.com", "011 49 1511 2345678", "+1 999999999999999999"],
        ),
    ] {
        for number in numbers {
            println!("{number}");
            rig.api.post("/v1/calls", &draft(number)).await.assert_problem(status, code, "");
            rig.api.post("/v1/messages", &json!({"to": number, "body": "Hi"})).await.assert_problem(status, code, "");
        }
    }
    assert_eq!(twilio.messages(), []);
}

#[tokio::test]
async fn one_number_takes_only_so_many_calls_however_it_is_written() {
    let (rig, _twilio) = Rig::dialling(|config| config.dialling.max_per_number = NonZeroU32::MIN).await;
    let call = rig.api.place_with_key(&draft(CALLEE), "first").await.path();
    rig.api.post("/v1/calls", &draft("202-555-0143")).await.assert_problem(429, "number_limit", "");
    assert_eq!(rig.api.place_with_key(&draft(CALLEE), "first").await.path(), call);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_do_not_call_list_stops_new_calls_waiting_calls_and_texts() {
    let (rig, twilio) = Rig::dialling(|_| {}).await;
    let (api, waiting) = (&rig.api, rig.api.place(&draft(CALLEE)).await);
    let entry = api.post("/v1/do-not-call", &json!({"number": "(202) 555-0143", "reason": "by letter"})).await;
    assert_eq!(api.get("/v1/do-not-call").await.json["items"], json!([entry.json]));
    api.post("/v1/calls", &order(CALLEE)).await.assert_problem(403, "do_not_call", "");
    api.post("/v1/messages", &json!({"to": CALLEE, "body": "Hi"})).await.assert_problem(403, "do_not_call", "");
    api.post(&format!("{waiting}/approve"), &Value::Null).await;
    assert_eq!((&api.once(&waiting, "ended").await["endReason"], dials(&twilio, CALLEE)), (&json!("do_not_call"), 0));

    assert_eq!(api.delete(&format!("/v1/do-not-call/{CALLEE}")).await.status, 204);
    api.delete(&format!("/v1/do-not-call/{CALLEE}")).await.assert_problem(404, "not_found", "list");
    api.place(&draft(CALLEE)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_callee_who_asks_not_to_be_called_is_not_called_again() {
    let (rig, twilio) = Rig::dialling(|_| {}).await;
    let call = rig.api.place(&order(CALLEE)).await;
    let mut phone = twilio.answered().await;
    listen(&mut phone).await.unwrap();
    rig.say(&mut phone, "Please don't call this number again.").await;
    hold_on(phone).await;
    let ended = rig.api.once(&call, "ended").await;
    assert_eq!(ended["endReason"], "do_not_call");
    assert_eq!(rig.api.get("/v1/do-not-call").await.json["items"][0]["callId"], ended["id"]);
    rig.api.post("/v1/calls", &order(CALLEE)).await.assert_problem(403, "do_not_call", "");
}

#[tokio::test(flavor = "multi_thread")]
async fn scheduled_calls_and_redials_keep_to_the_callees_daytime() {
    let (rig, twilio) = Rig::dialling(|config| config.dialling.hours = CallingHours::default()).await;
    let at = async |time: &str, zone: Option<&str>| {
        let order = with(order(CALLEE), json!({"notBefore": time, "options": {"timezone": zone}}));
        rig.api.post("/v1/calls", &order).await
    };
    assert_eq!(at("2099-01-10T14:00Z", Some("America/New_York")).await.status, 201);
    at("2099-01-10T14:00Z", Some("America/Denver")).await.assert_problem(422, "calling_hours", "2099-01-10T16:00:00Z");
    at("2099-01-10T14:00Z", None).await.assert_problem(422, "calling_hours", "options.timezone");

    // Whenever this runs, it is about two in the morning in one of these zones.
    let zones = (-12..=12).map(|hours| TimeZone::get(&format!("Etc/GMT{hours:+}")).unwrap());
    let night = zones.into_iter().find(|zone| zone.to_datetime(Timestamp::now()).hour() == 2).unwrap();
    twilio.script(CALLEE, FarEnd::Busy);
    let options = json!({"options": {"redials": 1, "timezone": night.iana_name()}});
    let call = rig.api.place(&with(order(CALLEE), options)).await;
    let waiting = rig.api.when(&call, |call| call["status"] == "queued" && call["attempts"] == 1).await;
    let next = night.to_datetime(waiting["notBefore"].as_str().unwrap().parse().unwrap());
    assert_eq!((next.time(), dials(&twilio, CALLEE)), (jiff::civil::time(9, 0, 0, 0), 1));
}

#[tokio::test]
async fn tomorrow_is_fixed_by_the_callees_date_when_the_call_is_accepted() {
    let (rig, _twilio) = Rig::dialling(|config| config.timezone = Some(TimeZone::UTC)).await;
    // It is still the ninth all over the United States.
    for (zone, date) in [(None, "2099-01-10"), (Some("Asia/Tokyo"), "2099-01-11")] {
        let mut order = with(order(CALLEE), json!({"notBefore": "2099-01-10T00:30Z", "options": {"timezone": zone}}));
        order["contract"]["input"]["date"] = "tomorrow".into();
        let call = rig.api.post("/v1/calls", &order).await.json;
        assert_eq!(call["contract"]["input"]["date"], date, "{call}");
    }
}

#[test]
fn calling_hours_follow_each_zones_clock() {
    let next = |hours: &str, zones: &[&str], at: &str| {
        let zones: Vec<_> = zones.iter().map(|name| TimeZone::get(name).unwrap()).collect();
        hours.parse::<CallingHours>().unwrap().next(&zones, at.parse().unwrap()).map(|time| time.to_string())
    };
    let (east, coasts) = (["America/New_York"], ["America/Los_Angeles", "America/New_York"]);
    assert_eq!(next("09:00-20:00", &east, "2027-03-14T00:59:59Z").unwrap(), "2027-03-14T00:59:59Z");
    assert_eq!(
        next("09:00-20:00", &east, "2027-03-14T01:00:00Z").unwrap(),
        "2027-03-14T13:00:00Z",
        "the clocks change"
    );
    assert_eq!(next("9:00 - 20:00", &coasts, "2027-01-10T02:00:00Z").unwrap(), "2027-01-10T17:00:00Z");
    assert_eq!(next("00:00-24:00", &coasts, "2027-01-10T04:59:59Z").unwrap(), "2027-01-10T04:59:59Z");
    assert_eq!(next("09:00-11:00", &coasts, "2027-01-10T02:00:00Z"), None);
    assert!(["20:00-09:00", "9-5", "09:00", "09:00-25:00"].iter().all(|bad| bad.parse::<CallingHours>().is_err()));
}
