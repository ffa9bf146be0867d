//! `earwitness call`, `calls` and `tokens`.

use earwitness_sip_bridge::stand_in::FarEnd;
use serde_json::json;
use tokio::task::block_in_place;

use crate::command::Shell;
use crate::serving::{Serving, dialling_shell};
use crate::support::{CALLEE, dials, order, phone_company};

#[test]
fn a_simulated_call_needs_no_server_and_can_be_listed_shown_exported_and_deleted() {
    let shell = Shell::new();
    let full = shell.run(&["call", "--to", "sim:false-completion-trap-en", "--fast"]);
    assert!(
        full.code == Some(2) && full.stdout.contains("AI assistant") && full.stdout.contains("NOT DONE"),
        "{full:?}"
    );
    let booked = shell.run(&["call", "--to", "sim:restaurant-reservation", "--json"]);
    let call = booked.json();
    let id = call["id"].as_str().unwrap();
    assert_eq!((booked.code, &shell.run(&["calls", "--json"]).json()[0]), (Some(0), &call));
    assert!(shell.run(&["calls", "show", id]).stdout.contains("Verdict: DONE"));

    shell.run(&["calls", "export", id, "out"]);
    assert_eq!(shell.run(&["replay", "out", "--json"]).json()["result"], call["result"]);
    assert_eq!(shell.run(&["calls", "delete", id]).code, Some(0));
    shell.run(&["calls", "show", id]).assert_refused(&[id]);
    shell.run(&["replay", id]).assert_refused(&["no saved call"]);
    assert_eq!(shell.run(&["calls", "list"]).stdout.lines().count(), 1);
}

#[test]
fn a_simulated_call_in_audio_is_recorded() {
    let ran = Shell::new().run(&["call", "--to", "sim:sales-meeting-en", "--json"]);
    let call = ran.json();
    assert_eq!((&call["recorded"], &call["route"]), (&json!(true), &json!("simulator")), "{ran:?}");
    assert!(
        call["endReason"].as_str().unwrap().ends_with("_hangup") && call["result"]["evidence"][0]["audio"].is_object()
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_real_number_is_dialled_only_after_a_yes_with_or_without_a_server() {
    let twilio = phone_company().await;
    twilio.script(CALLEE, FarEnd::Busy);
    let shell = dialling_shell(&twilio, "");
    let run = |args: &[&str], answer| {
        block_in_place(|| shell.pipe(&[args, &["--config", "earwitness.toml"]].concat(), answer))
    };
    let call = ["call", "--to", "202-555-0143", "--contract", "booking.yaml"];
    for answer in ["", "no\n"] {
        run(&call, answer).assert_refused(&[CALLEE, "real phone", "--yes"]);
    }
    run(&["call", "--to", "911", "--yes"], "").assert_refused(&["emergency"]);
    assert_eq!((run(&["calls", "--json"], "").json(), dials(&twilio, CALLEE)), (json!([]), 0));
    let alone = run(&call, "y\n");
    assert!(alone.code == Some(2) && alone.stdout.contains("Ended: busy") && dials(&twilio, CALLEE) == 1, "{alone:?}");

    // Only the server has the carrier's settings now.
    let server = Serving::start(&mut shell.command(&["serve", "--config", "earwitness.toml"]));
    let token = shell.run(&["tokens", "create", "me", "--scope", "full"]).stdout;
    shell.write("earwitness.toml", format!("api_token = '{}'", token.trim()));
    assert_eq!((run(&[&call[..], &["--yes"]].concat(), "").code, dials(&twilio, CALLEE)), (Some(2), 2));

    let mut draft = order(CALLEE);
    draft["draft"] = true.into();
    let (api, path) = (server.api(), server.api().place(&draft).await);
    let id = path.rsplit('/').next().unwrap();
    assert!(run(&["calls", "show", id], "").stdout.contains("Alex Morgan"));
    assert_eq!(run(&["calls", "approve", id], "").code, Some(0));
    assert_eq!((&api.once(&path, "ended").await["endReason"], dials(&twilio, CALLEE)), (&json!("busy"), 3));
    let attempt = format!(": twilio, {}, busy", twilio.calls()[2].sid);
    assert!(run(&["calls", "show", id], "").stdout.contains(&attempt));
}

#[test]
fn tokens_are_made_listed_and_revoked() {
    let shell = Shell::new();
    let create = |args: &[&str]| shell.run(&[&["tokens", "create", "agent", "--scope"], args].concat());
    let secret = create(&["trial", "--number", "+1 202 555 0143", "--calls", "2", "--until", "48h"]).stdout;
    let listed = shell.run(&["tokens", "list"]).stdout;
    assert!(listed.contains("0 of 2 calls") && listed.contains(CALLEE) && !listed.contains(secret.trim()), "{listed}");
    shell.run(&["tokens", "revoke", listed.split(' ').next().unwrap()]);
    assert!(shell.run(&["tokens", "list"]).stdout.contains("revoked"));

    shell.run(&["tokens", "revoke", "nothing"]).assert_refused(&["tokens list"]);
    create(&["trial"]).assert_refused(&["--number"]);
    create(&["trial", "--number", "2025550143"]).assert_refused(&["country code"]);
    create(&["full", "--calls", "1"]).assert_refused(&["--scope trial"]);
}
