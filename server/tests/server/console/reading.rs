//! Searching, rewinding, and what the server says of itself.

use serde_json::{Value, json};

use crate::support::{CALLEE, CONTRACT, Rig};

async fn played(rig: &Rig, scenario: &str) -> (String, Value) {
    let path = rig.api.place(&json!({"to": format!("sim:{scenario}"), "options": {"audio": false}})).await;
    let call = rig.api.once(&path, "ended").await;
    (path, call)
}

#[tokio::test]
async fn a_search_finds_what_was_said_in_either_language() {
    let rig = Rig::ready().await;
    let (english, japanese) = (played(&rig, "serial-number-en").await.1, played(&rig, "bulk-buy").await.1);
    for (query, expected) in [
        ("q=lakeside+RZ7K3", vec![&english["id"]]),
        ("q=%E3%81%BE%E3%81%99", vec![&japanese["id"]]),
        ("q=lakeside&outcome=failed", vec![]),
    ] {
        let page = rig.api.get(&format!("/v1/calls?{query}")).await.json;
        assert_eq!(page["items"].as_array().unwrap().iter().map(|call| &call["id"]).collect::<Vec<_>>(), expected);
    }
    rig.api.get(&format!("/v1/calls?q={}", "a".repeat(201))).await.assert_problem(422, "invalid", "200");
    assert_eq!(rig.api.get("/v1/latency?simulated=true").await.json["calls"], 0, "calls in text are not timed");
}

#[tokio::test]
async fn the_verdict_at_a_moment_has_only_the_turns_that_were_over() {
    let rig = Rig::ready().await;
    let (path, call) = played(&rig, "restaurant-reservation-en").await;
    let at = async |ms: u64| rig.api.get(&format!("{path}/verdict?at={ms}")).await.json;
    let evidence = call["result"]["evidence"].as_array().unwrap();
    let confirming = evidence.iter().find(|it| it["field"] == "confirmed" && it["verified"] == true).unwrap();
    let end = confirming["audio"]["endMs"].as_u64().unwrap();

    assert_eq!(at(0).await["fields"], json!({}));
    assert_eq!(at(end - 1).await["missing"].as_array().unwrap().last().unwrap(), "confirmed");
    let confirmed = at(end).await;
    assert_eq!((&confirmed["fields"]["confirmed"], &confirmed["complete"]), (&json!(true), &json!(false)));
    assert_eq!(rig.api.get(&format!("{path}/verdict")).await.json, call["result"]);
    assert_eq!(rig.api.get(&format!("{path}/waveform")).await.json["callee"], json!([]));

    let draft = rig.api.place(&json!({"to": "sim:bulk-buy", "draft": true})).await;
    rig.api.get(&format!("{draft}/verdict")).await.assert_problem(409, "wrong_status", "draft");
}

#[tokio::test]
async fn contracts_scenarios_and_contacts_are_given_without_secrets() {
    let contacts = serde_json::from_value(json!({"sam": {"phone": CALLEE, "pin": "739184"}})).unwrap();
    let rig = Rig::loading(CONTRACT, |config| config.contacts = contacts).await;
    let sam = json!({"name": "sam", "phone": CALLEE, "hasPin": true, "callsPerHour": 6, "textsPerHour": 20});
    assert_eq!(rig.api.get("/v1/contacts").await.json["items"], json!([sam]));
    assert_eq!(rig.api.get("/v1/scenarios").await.json["items"][0]["id"], "bulk-buy");

    let parse = async |text: &str| rig.api.post("/v1/contracts/parse", &json!({"text": text})).await;
    assert_eq!(parse(CONTRACT).await.json["budget"]["maxCostUsd"], 1.0);
    parse("goal: a\nrequire: {tiem: true}").await.assert_problem(422, "invalid", "line 2");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_doctor_checks_the_running_server_and_dials_nobody() {
    let (rig, twilio) = Rig::dialling(|_| {}).await;
    let findings = rig.api.post("/v1/doctor", &Value::Null).await.json["items"].take();
    let findings = findings.as_array().unwrap();
    for words in ["loaded", "the credentials work", "go out through twilio", "passes WebSockets"] {
        let is_it = |it: &Value| it["grade"] == "pass" && it["finding"].as_str().unwrap().contains(words);
        assert!(findings.iter().any(is_it), "{words}: {findings:#?}");
    }
    assert!(findings.iter().all(|it| (it["grade"] == "pass") == it["fix"].is_null()) && twilio.calls().is_empty());
}
