//! The /call-me wire API, as dsh-plugin-call-me uses it.

use serde_json::json;

use super::{SECRET, answer, rig, send_text};
use crate::support::{CALLEE, dials};

const NUMBER: &str = "2025550143";

#[tokio::test(flavor = "multi_thread")]
async fn an_approval_prompt_gets_a_bare_yes_a_bare_no_or_nothing() {
    let (rig, twilio) = rig(json!({})).await;
    let (api, ring) = (rig.api.with_token(None), format!("/call-me/{SECRET}/ring"));
    let prompt = "shop wants to run bash. Say yes to allow it, or no to deny.";
    for (text, words, transcript) in [
        (prompt, "Sure, go for it.", "yes"),
        (prompt, "No, don't do it.", "no"),
        (prompt, "I'm not sure.", ""),
        (prompt, "Yes, but only in the sandbox.", ""),
        ("Which colour?", "Make it blue.", "Make it blue."),
    ] {
        let request = json!({"to": NUMBER, "text": text, "from": "shop", "timeout_s": 60});
        let (reply, ()) = tokio::join!(api.post(&ring, &request), answer(&rig, &twilio, words));
        assert_eq!(
            (&reply.json["status"], &reply.json["transcript"]),
            (&json!("completed"), &json!(transcript)),
            "{words}"
        );
    }
    let request = json!({"to": NUMBER, "text": "Hello"});
    assert_eq!(api.post(&format!("/call-me/{}/ring", SECRET.replace('0', "1")), &request).await.status, 404);
    assert_eq!(api.post(&ring, &json!({"to": "2025550199", "text": "Hello"})).await.status, 422);
    assert_eq!(dials(&twilio, CALLEE), 5);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_text_opens_a_thread_that_outlives_another_servers_token_and_cursor() {
    let (rig, _twilio) = rig(json!({})).await;
    let (api, base) = (rig.api.with_token(None), format!("/call-me/{SECRET}"));
    let sent = api.post(&format!("{base}/text"), &json!({"to": NUMBER, "body": "Done.", "from": "shop"})).await.json;
    let token = sent["session_token"].as_str().unwrap();
    assert_eq!(sent["delivered"], true);
    assert_eq!(
        api.post(&format!("{base}/sessions/label"), &json!({"session_token": token, "label": "shop"})).await.status,
        200
    );

    let poll = async |token: &str, cursor: u64| {
        api.get(&format!("{base}/sessions/events?session_token={token}&cursor={cursor}&wait=0")).await.json
    };
    assert_eq!(poll("stale", 7).await, json!({"events": [], "cursor": 7}));
    assert_eq!(poll(token, 1 << 52).await, json!({"events": [], "cursor": 0}));
    send_text(&rig, "SM1", CALLEE, "go on").await;
    let page = poll(token, 7000).await;
    assert_eq!(page["events"], json!([{"type": "message", "payload": {"from": NUMBER, "body": "go on"}}]));
    assert_eq!(poll(token, page["cursor"].as_u64().unwrap()).await, json!({"events": [], "cursor": page["cursor"]}));
}
