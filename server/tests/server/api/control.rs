//! Steering a live call, from the node that holds it or from another.

use serde_json::{Value, json};

use crate::client::eventually;
use crate::support::{CALLEE, Rig, hold_on, listen, order};

const COLLEAGUE: &str = "+12025550188";

#[tokio::test(flavor = "multi_thread")]
async fn any_node_can_speak_in_a_call_and_cancel_it() {
    let (rig, twilio) = Rig::dialling(|_| {}).await;
    // It has no engines, so it claims nothing.
    let other = rig.twin().await;
    let mut order = order(CALLEE);
    order["options"] = json!({"record": false});
    let call = other.api.place(&order).await;
    let mut phone = twilio.answered().await;
    listen(&mut phone).await.unwrap();
    let steer = async {
        other.api.once(&call, "live").await;
        for (api, text) in [(&other.api, "We will bring a pram."), (&rig.api, "And a dog.")] {
            assert_eq!(api.post(&format!("{call}/say"), &json!({"text": text})).await.status, 202);
            let id = call.rsplit('/').next().unwrap();
            let is_said = async || json!(rig.server.store().log(id).await.unwrap()).to_string().contains(text);
            eventually(text, async || is_said().await.then_some(())).await;
        }
        other.api.post(&format!("{call}/say"), &json!({"text": " "})).await.assert_problem(422, "invalid", "words");
        other.api.post(&format!("{call}/cancel"), &Value::Null).await;
    };
    tokio::join!(steer, hold_on(phone));
    assert_eq!(other.api.once(&call, "ended").await["endReason"], "cancelled");
    other.api.get(&format!("{call}/recording")).await.assert_problem(404, "no_recording", "");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_transfer_keeps_to_the_same_rules_as_a_call() {
    let (rig, twilio) = Rig::dialling(|_| {}).await;
    let api = &rig.api;
    api.post("/v1/do-not-call", &json!({"number": "+12025550199"})).await;
    let call = api.place(&order(CALLEE)).await;
    let phone = twilio.answered().await;
    let transfer = async |to: &str| api.post(&format!("{call}/transfer"), &json!({"to": to})).await;
    let steer = async {
        api.once(&call, "live").await;
        transfer("911").await.assert_problem(403, "forbidden_number", "emergency");
        transfer("+442079460123").await.assert_problem(403, "forbidden_country", "GB");
        transfer("202-555-0199").await.assert_problem(403, "do_not_call", "");
        assert_eq!(transfer("202 555 0188").await.status, 202);
    };
    tokio::join!(steer, hold_on(phone));
    let ended = api.once(&call, "ended").await;
    assert_eq!((&ended["endReason"], &ended["result"]["complete"]), (&json!("transferred"), &json!(false)));
    assert_eq!(twilio.calls()[0].transferred_to.as_deref(), Some(COLLEAGUE));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_text_is_sent_and_its_delivery_is_the_carriers_word() {
    let (rig, twilio) = Rig::dialling(|_| {}).await;
    let sent = rig.api.post("/v1/messages", &json!({"to": "202-555-0188", "body": "Booked for <7:30> & paid"})).await;
    assert_eq!((sent.status, &sent.json["status"]), (202, &json!("queued")));
    rig.api
        .when(&format!("/v1/messages/{}", sent.json["id"].as_str().unwrap()), |sms| sms["status"] == "delivered")
        .await;
    assert_eq!(twilio.messages(), [(COLLEAGUE.to_owned(), "Booked for <7:30> & paid".to_owned())]);
    for id in ["twilio:SMnone", "twilio:..%2FCalls", "other:1"] {
        rig.api.get(&format!("/v1/messages/{id}")).await.assert_problem(404, "not_found", "");
    }
}
