//! Checks the stand-ins with the vendors' own SDKs. `make test-sdks` installs them and runs this.

use serde_json::{Value, json};
use tokio::process::Command;

use super::duplex::{NAMES, interrupted};
use super::stand_in::chat::{Chat, Move, say};
use super::{CHAT, converse};

/// Runs one of the script's checks on the stand-in at `url`, and on what our own client `sent` to one.
async fn check(name: &str, url: &str, sent: Vec<Value>) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json!(sent).to_string()).unwrap();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/server/agents/sdks.py");
    let status = Command::new("python3").args([script, name, url]).arg(file.path()).status().await.unwrap();
    assert!(status.success(), "{name}");
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the vendors' SDKs"]
async fn openai_takes_the_chat_stand_in_and_our_requests() {
    let chat = Chat::start(|asked| match asked.last() {
        turn if turn.contains("busy") => Move::Busy(7),
        turn if turn.contains("Look") => Move::Call("One moment.", vec![("look", json!({"day": "Friday"}))]),
        _ => say("That's $3.50."),
    });
    let chat = chat.await;
    converse(CHAT, json!([chat.agent()]), &["Look at Friday, would you?"]).await;
    check("chat", &chat.url, chat.asked().into_iter().map(|asked| asked.body).collect()).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the vendors' SDKs"]
async fn both_sides_of_each_duplex_call_fit_the_vendors_types() {
    let one = async |name: &'static str| {
        let log = interrupted(name).await.0.log();
        check(name.split(':').next().unwrap(), "", vec![json!(log.received), json!(log.sent)]).await;
    };
    futures_util::future::join_all(NAMES.map(one)).await;
}
