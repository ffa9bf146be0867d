//! Results and alerts, as their receiver sees them.

use earwitness::Config;
use earwitness_sip_bridge::stand_in::FarEnd;
use serde_json::{Value, json};

use crate::command::{Ran, Shell};
use crate::receiver::{Answer, Receiver, SECRET, sign};
use crate::support::{CALLEE, Rig, listen, order, while_quiet};

const NEXT_SECRET: &str = "whsec_dGhlIGtleSB0aGF0IHJlcGxhY2VzIHRoZSBvdGhlcg==";

fn post_to(receiver: &Receiver) -> impl FnOnce(&mut Config) {
    |config| {
        config.store.webhook_url = receiver.url.parse().ok();
        config.store.webhook_secret = Some(format!("{NEXT_SECRET} {SECRET}"));
    }
}

/// The expected value was made by the specification's own Python library.
#[test]
fn the_receiver_checks_the_standard_signature() {
    let signature = sign(SECRET, "msg_1", 1_800_000_000, r#"{"name":"田中"}"#);
    assert_eq!(signature, "v1,oLqAJmHv9ntsSs/vCNb51aEyie9GvZLFw7cbZasvgog=");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_result_is_sent_until_it_is_taken_and_no_redirect_is_followed() {
    let receiver = Receiver::start().await;
    let (rig, twilio) = Rig::dialling(post_to(&receiver)).await;
    twilio.script(CALLEE, FarEnd::Busy);
    receiver.answer(Answer::Deflect);
    let mut order = order(CALLEE);
    order["options"] = json!({"metadata": {"guest": "田中"}});
    let call = rig.api.place(&order).await;

    let first = receiver.post(&call, "call.ended", Answer::Deflect).await;
    receiver.answer(Answer::Take);
    let taken = receiver.post(&call, "call.ended", Answer::Take).await;
    assert!(taken.timestamp - first.timestamp >= 3, "the receiver asked for three seconds");
    assert_eq!((&taken.id, &taken.body, taken.is_signed_with(NEXT_SECRET)), (&first.id, &first.body, true));
    assert!(receiver.posts(&call).iter().all(|post| post.path == "/hook"));
    assert_eq!(taken.json()["data"], rig.api.get(&call).await.json);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_alert_is_sent_while_the_call_goes_on_and_a_stopping_server_sends_its_last_result() {
    let receiver = Receiver::start().await;
    let (rig, _twilio) = Rig::dialling(post_to(&receiver)).await;
    let mut phone = rig.dial().await.unwrap();
    listen(&mut phone).await.unwrap();
    let newest = rig.api.when("/v1/calls", |page| page["items"][0].is_object());
    let call = format!("/v1/calls/{}", while_quiet(&mut phone, newest).await["items"][0]["id"].as_str().unwrap());
    rig.say(&mut phone, "I can't breathe.").await;

    let alert = while_quiet(&mut phone, receiver.post(&call, "call.alert", Answer::Take)).await.json()["data"].take();
    assert_eq!((&alert["status"], &alert["alert"]["level"]), (&json!("live"), &json!("emergency")));
    phone.stop().await.unwrap();
    rig.server.drain().await;
    let last = receiver.posts(&call).last().map_or(Value::Null, |post| post.json());
    assert_eq!((&last["type"], &last["data"]), (&json!("call.ended"), &rig.api.get(&call).await.json));
}

#[test]
fn settings_that_could_not_sign_or_post_stop_the_start() {
    let shell = Shell::new();
    let serve = |url: &str, secret: &str| {
        let mut command = shell.command(&["serve", "--listen", "127.0.0.1:0"]);
        Ran::of(command.env("EARWITNESS_WEBHOOK_URL", url).env("EARWITNESS_WEBHOOK_SECRET", secret), "")
    };
    for secret in ["", "hunter2", "whsec_c2hvcnQ=", "whsec_not base64"] {
        serve("http://127.0.0.1/", secret).assert_refused(&["EARWITNESS_WEBHOOK_SECRET", "openssl"]);
    }
    for url in ["ftp://127.0.0.1/", "/hook"] {
        serve(url, SECRET).assert_refused(&["EARWITNESS_WEBHOOK_URL"]);
    }
}

#[test]
fn a_call_with_no_server_leaves_its_webhook_waiting() {
    let shell = Shell::new();
    shell.write("hook.toml", format!("[store]\nwebhook_url = 'http://127.0.0.1/'\nwebhook_secret = '{SECRET}'"));
    shell.run(&["call", "--to", "sim:restaurant-reservation-en", "--fast", "--config", "hook.toml"]);
    assert_eq!(shell.run(&["webhooks", "--retry"]).stdout, "1 waiting, 0 given up\n");
}
