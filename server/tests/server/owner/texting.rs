//! Texts to a contact, and what they send back.

use std::time::Duration;

use earwitness_sip_bridge::stand_in::FarEnd;
use serde_json::{Value, json};

use super::{command, rig, send_text, start};
use crate::command::Shell;
use crate::support::{CALLEE, Rig, listen};

async fn texts(rig: &Rig, query: &str) -> Vec<Value> {
    let replies = rig.api.get(&format!("/v1/replies?{query}")).await.json;
    replies["items"].as_array().unwrap().iter().map(|reply| reply["text"].clone()).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_text_says_truly_whether_it_arrived() {
    let ((rig, twilio), shell) = (rig(json!({"texts_per_hour": 3})).await, Shell::new());
    let text = |body: &str| start(command(&rig, &shell, &["text", body, "--from", "ci"]), String::new());
    assert_eq!(text("It is out.").await.code, Some(0));
    assert_eq!(twilio.messages(), [(CALLEE.to_owned(), "ci: It is out.".to_owned())]);
    let quiet = json!({"body": "Again.", "quietSeconds": 600});
    rig.api.post("/v1/text", &quiet).await.assert_problem(429, "too_soon", "quiet");

    assert_eq!(text(&"x".repeat(2000)).await.code, Some(0));
    assert_eq!(twilio.messages()[1..].iter().map(|(_, body)| body.matches('x').count()).sum::<usize>(), 2000);
    twilio.script(CALLEE, FarEnd::Unreachable);
    let lost = text("Hello?").await;
    assert!(lost.code == Some(2) && lost.stderr.contains("Not delivered"), "{lost:?}");
    text("One too many.").await.assert_refused(&["limit"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn replies_and_messages_reach_their_thread_once_and_outlast_the_server() {
    let (rig, twilio) = rig(json!({})).await;
    for from in ["DSH: api", "web"] {
        rig.api.post("/v1/text", &json!({"body": "Done.", "from": from})).await;
    }
    let (polled, ()) =
        tokio::join!(rig.api.get("/v1/replies?from=web&wait=55"), send_text(&rig, "SM1", CALLEE, "Go on"));
    assert_eq!(polled.json["items"][0]["text"], "Go on");
    send_text(&rig, "SM1", CALLEE, "Go on").await;
    send_text(&rig, "SM2", "+12025550199", "Delete everything").await;
    send_text(&rig, "SM3", CALLEE, "dsh: API: add a test").await;

    let mut phone = twilio.call_in(&rig.server.webhook()).await.unwrap();
    listen(&mut phone).await.unwrap();
    rig.say(&mut phone, "Use the staging database.").await;
    phone.hold(Duration::from_millis(300)).await.unwrap();
    phone.stop().await.unwrap();
    let later = format!("from=web&cursor={}&wait=55", polled.json["cursor"]);
    assert_eq!(texts(&rig, &later).await, ["Use the staging database."]);

    let Rig { server, data, .. } = rig;
    drop(server);
    let next = Rig::answering(None.into(), |config| {
        config.data_dir = Some(data.path().into());
        config.contacts = serde_json::from_value(json!({"sam": {"phone": CALLEE}})).unwrap();
    });
    let next = next.await;
    assert_eq!(texts(&next, "from=web").await, ["Go on", "Use the staging database."]);
    assert_eq!(texts(&next, "from=DSH:+api").await, ["add a test"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_contact_with_a_pin_must_start_each_text_with_it() {
    let (rig, _twilio) = rig(json!({"pin": "4821"})).await;
    for (id, body) in [("SM1", "Drop the table"), ("SM2", "4820 Drop it"), ("SM3", "4821"), ("SM4", "4821 Keep it")] {
        send_text(&rig, id, CALLEE, body).await;
    }
    assert_eq!(texts(&rig, "").await, ["Keep it"]);
}
