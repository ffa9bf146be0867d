//! An agent's way to its owner, through the Twilio stand-in.

mod asking;
mod call_me;
mod hooks;
mod mcp;
mod texting;

use std::process::Command;
use std::time::Duration;

use earwitness_sip_bridge::twilio::{AuthToken, StandInApi};
use reqwest::Method;
use serde_json::{Value, json};

use crate::client::Reply;
use crate::command::{Ran, Shell};
use crate::support::{ACCOUNT_SID, API_TOKEN, AUTH_TOKEN, CALLEE, OUR_NUMBER, Rig, hold_on, listen};

const SECRET: &str = "0123456789abcdef0123456789abcdef";

/// A server whose one contact has these settings as well as a phone.
async fn rig(mut contact: Value) -> (Rig, StandInApi) {
    contact["phone"] = CALLEE.into();
    Rig::dialling(|config| {
        config.contacts = serde_json::from_value(json!({"sam": contact})).unwrap();
        config.call_me_secret = Some(SECRET.to_owned().try_into().unwrap());
    })
    .await
}

/// Picks up, hears the question, says `words` if there are any, and hangs up.
async fn answer(rig: &Rig, twilio: &StandInApi, words: &str) {
    let mut phone = twilio.answered().await;
    rig.say(&mut phone, "Hello?").await;
    listen(&mut phone).await.unwrap();
    if !words.is_empty() {
        rig.say(&mut phone, words).await;
    }
    _ = phone.hold(Duration::from_millis(300)).await;
    _ = phone.stop().await;
}

/// Picks up and says nothing, until the agent hangs up.
async fn stay_silent(twilio: &StandInApi) {
    hold_on(twilio.answered().await).await;
}

/// Posts a text to the server as Twilio would.
async fn send_text(rig: &Rig, id: &str, from: &str, body: &str) {
    let fields = [("MessageSid", id), ("AccountSid", ACCOUNT_SID), ("From", from), ("To", OUR_NUMBER), ("Body", body)];
    let form = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
    let signature = AuthToken::new(AUTH_TOKEN).unwrap().sign(rig.server.webhook().as_str(), form.as_bytes());
    let request = rig.api.with_token(None).request(Method::POST, "/twilio/voice");
    assert_eq!(Reply::to(request.header("x-twilio-signature", signature).body(form)).await.status, 200);
}

/// The `earwitness` command, pointed at the rig's server and contact.
fn command(rig: &Rig, shell: &Shell, args: &[&str]) -> Command {
    let mut command = shell.command(args);
    command.args(["--to", "sam", "--server", &format!("http://{}", rig.server.address())]);
    command.env("EARWITNESS_API_TOKEN", API_TOKEN);
    command
}

/// Starts a command at once, and gives what came of it.
fn start(mut command: Command, stdin: String) -> impl Future<Output = Ran> {
    let running = tokio::task::spawn_blocking(move || Ran::of(&mut command, &stdin));
    async { running.await.unwrap() }
}
