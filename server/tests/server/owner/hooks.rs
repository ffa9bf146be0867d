//! `earwitness hook`, as Claude Code runs it.

use earwitness_sip_bridge::stand_in::FarEnd;
use serde_json::{Value, json};

use super::{answer, command, rig, send_text, start};
use crate::client::eventually;
use crate::command::Shell;
use crate::support::{CALLEE, dials};

fn event(name: &str) -> String {
    let event = json!({
        "session_id": "abc123", "cwd": "/home/sam/shop", "hook_event_name": name,
        "last_assistant_message": "The tests pass.",
        "tool_name": "Bash", "tool_input": {"command": "git push --force", "description": "List files"},
    });
    event.to_string()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_permission_is_allowed_denied_or_left_to_the_keyboard() {
    let ((rig, twilio), shell) = (rig(json!({})).await, Shell::new());
    let hook = || start(command(&rig, &shell, &["hook", "--grace", "0"]), event("PermissionRequest"));
    for (words, behavior) in
        [("Yes, push it.", json!("allow")), ("Yes, but not with force.", json!("deny")), ("Maybe.", json!(null))]
    {
        let (ran, ()) = tokio::join!(hook(), answer(&rig, &twilio, words));
        let output: Value = serde_json::from_str(&ran.stdout).unwrap_or_default();
        assert_eq!((ran.code, &output["hookSpecificOutput"]["decision"]["behavior"]), (Some(0), &behavior), "{ran:?}");
        assert_eq!(ran.stdout.contains(words), behavior == "deny");
    }
    let asked = &rig.api.get("/v1/calls").await.json["items"][0]["contract"]["input"];
    assert_eq!(
        asked,
        &json!({"from": "shop", "question": "I would like to run this command. git push dash dash force."})
    );
    twilio.script(CALLEE, FarEnd::NoAnswer);
    let missed = hook().await;
    assert_eq!((missed.code, missed.stdout.as_str()), (Some(0), ""));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reply_wakes_a_run_that_has_stopped_and_unprompted_texts_keep_their_distance() {
    let ((rig, twilio), shell) = (rig(json!({})).await, Shell::new());
    let hook = |wait| start(command(&rig, &shell, &["hook", "--grace", "0", "--wait", wait]), event("Stop"));
    let stopped = hook("100");
    eventually("the text", async || twilio.messages().pop()).await;
    send_text(&rig, "SM1", CALLEE, "Now open a pull request").await;
    let woken = stopped.await;
    assert!(woken.code == Some(2) && woken.stderr.ends_with("Now open a pull request\n"), "{woken:?}");

    // The first of these answers the reply, and the second comes within the quiet period.
    assert_eq!([hook("0").await.code, hook("0").await.code], [Some(0); 2]);
    assert_eq!(twilio.messages(), vec![(CALLEE.to_owned(), "shop: The tests pass.".to_owned()); 2]);

    let call =
        start(command(&rig, &shell, &["hook", "--grace", "0", "--quiet", "0", "--on-stop", "call"]), event("Stop"));
    let (woken, ()) = tokio::join!(call, answer(&rig, &twilio, "Write the changelog."));
    assert!(woken.code == Some(2) && woken.stderr.ends_with("Write the changelog.\n"), "{woken:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn someone_at_the_keyboard_calls_it_off() {
    let ((rig, twilio), shell) = (rig(json!({})).await, Shell::new());
    let hook = |name| start(command(&rig, &shell, &["hook", "--grace", "100"]), event(name));
    for (waits, cancels) in [("Stop", "UserPromptSubmit"), ("PermissionRequest", "PostToolUse")] {
        let waiting = hook(waits);
        eventually("the wait", async || std::fs::read_dir(shell.path().join("data/hooks")).ok()?.next()).await.unwrap();
        assert_eq!([hook(cancels).await.code, waiting.await.code], [Some(0); 2]);
    }
    assert_eq!((twilio.messages().len(), dials(&twilio, CALLEE)), (0, 0));
}

#[test]
fn a_hook_never_breaks_the_run() {
    let shell = Shell::new();
    shell.write("broken.toml", "[contacts.sam]\nphone = 'soon'");
    shell.write("no-carrier.toml", format!("listen = '127.0.0.1:0'\n[contacts.sam]\nphone = '{CALLEE}'"));
    let unset = shell.pipe(&["hook"], &event("Stop"));
    assert_eq!(
        (unset.code, unset.stdout + &unset.stderr, shell.path().join("data").exists()),
        (Some(0), String::new(), false)
    );
    for (option, value, input, says) in [
        ("--config", "broken.toml", event("Stop"), "country code"),
        ("--config", "no-carrier.toml", "{".into(), "not a hook event"),
        ("--config", "no-carrier.toml", event("Stop"), "no carrier"),
        ("--to", "sim:owner", event("PermissionRequest"), "simulated"),
    ] {
        let ran = shell.pipe(&["hook", "--grace", "0", option, value], &input);
        assert!(ran.code == Some(0) && ran.stdout.is_empty() && ran.stderr.contains(says), "{ran:?}");
    }
}
