//! `earwitness doctor`, against stand-ins on loopback.

use axum::Router;
use axum::routing::get;
use earwitness_sip_bridge::stand_in::{FarEnd, StandInApi};
use tokio::net::TcpListener;
use tokio::task::block_in_place;

use crate::command::{Ran, Shell};
use crate::serving::Serving;
use crate::setup::{assert_says, run};
use crate::support::CALLEE;

const QUICK: [&str; 5] = ["--config", "earwitness.toml", "doctor", "--call", "none"];

fn shell(more: &str) -> Shell {
    let shell = Shell::new();
    shell.write("earwitness.toml", format!("listen = '127.0.0.1:0'\n{more}"));
    shell
}

fn at_level<'a>(words: &[&'a str]) -> Vec<&'a str> {
    [&QUICK[..4], words].concat()
}

/// Exit 1, each of `words`, and a fix under every failure.
#[track_caller]
fn assert_fails(ran: &Ran, words: &[&str]) {
    assert_says(ran, 1, words);
    let lines: Vec<_> = ran.stdout.lines().collect();
    assert!(lines.windows(2).all(|pair| !pair[0].starts_with('✗') || pair[1].contains("Fix: ")), "{ran:#?}");
}

#[test]
fn with_no_settings_it_holds_a_local_call_and_keeps_nothing() {
    let shell = Shell::new();
    let words = ["only simulated calls", "✓ Models", "✓ Test call", "Reply time", " ms, over ", "Failures: 0"];
    assert_says(&shell.run(&["doctor"]), 0, &words);
    assert_eq!(shell.run(&["calls", "--json"]).json(), serde_json::json!([]));
}

#[test]
fn it_fails_whatever_would_stop_the_server_from_starting() {
    let engines =
        "[engines]\nrecogniser = {use = 'deepgram:nova-3', url = 'http://127.0.0.1:9', key_env = 'NO_EAR_KEY'}";
    let agent = "[[agents]]\nuse = 'openai:gpt-test'\nurl = 'http://127.0.0.1:9'\nkey_env = 'NO_MODEL_KEY'";
    let shell = shell(&format!("{engines}\n{agent}\n[store]\nwebhook_url = 'http://127.0.0.1:9'"));
    assert_fails(&shell.run(&QUICK), &["NO_EAR_KEY", "NO_MODEL_KEY", "✗ Webhooks"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn every_carriers_credentials_are_tried_and_never_shown() {
    let shell = shell("");
    for name in ["twilio", "telnyx", "plivo", "wavix", "sinch"] {
        let (api, other) = (StandInApi::named(name).await, StandInApi::named(name).await);
        let right = run(&shell, &api, &[], &QUICK, "");
        assert_says(&right, 0, &["credentials work", &format!("go out through {name}"), "passes WebSockets"]);

        let address = format!("EARWITNESS_{name}_API_URL").to_uppercase();
        let wrong = run(&shell, &api, &[(&address, other.url())], &QUICK, "");
        assert_fails(&wrong, &[&format!("✗ {name}"), "401", "copy the credentials"]);
        let secrets =
            api.env().into_iter().filter(|(name, _)| ["TOKEN", "KEY", "SECRET"].iter().any(|it| name.ends_with(it)));
        secrets.for_each(|(_, secret)| assert!(!format!("{right:?}{wrong:?}").contains(&secret)));
        assert_eq!(api.calls(), []);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn one_run_finds_every_wrong_setting() {
    let (shell, twilio) =
        (shell("contract = 'missing.yaml'\ndialling.routes = ['sinch']"), StandInApi::named("twilio").await);
    let file = shell.write("file", "");
    let file = file.to_str().unwrap();
    let more = [
        ("EARWITNESS_DATA_DIR", file),
        ("EARWITNESS_MODELS_DIR", file),
        ("HF_ENDPOINT", twilio.url()),
        ("PLIVO_AUTH_TOKEN", "half"),
        ("EARWITNESS_PLIVO_API_URL", twilio.url()),
    ];
    let words = ["missing.yaml", "✗ Store", "PLIVO_AUTH_ID", "earwitness setup twilio", "✗ Routes", "✗ Models"];
    assert_fails(&run(&shell, &twilio, &more, &at_level(&["local"]), ""), &words);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_public_url_that_leads_elsewhere_or_passes_no_websockets_is_found() {
    let (shell, twilio) = (shell(""), StandInApi::named("twilio").await);
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, Router::new().route("/plain/readyz", get(async || "ready\n"))).into_future());
    for (url, finding) in [
        (format!("http://{address}"), "answers 404"),
        (format!("http://{address}/plain"), "does not pass WebSockets"),
        (format!("https://{address}"), "cannot be reached"),
        (address.to_string(), "must be a full address"),
    ] {
        assert_fails(&run(&shell, &twilio, &[("EARWITNESS_PUBLIC_URL", &url)], &QUICK, ""), &["✗ Public URL", finding]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_gateway_call_reaches_a_listener_of_its_own_or_the_running_agent() {
    let (shell, twilio) = (shell(""), StandInApi::named("twilio").await);
    assert_says(&run(&shell, &twilio, &[], &at_level(&["gateway"]), ""), 0, &["heard an answer"]);

    let server = block_in_place(|| Serving::start(shell.command(&["serve", "--config", QUICK[1]]).envs(twilio.env())));
    let url = ("EARWITNESS_PUBLIC_URL", server.webhook.trim_end_matches("/twilio/voice"));
    assert_says(&run(&shell, &twilio, &[url], &["setup", "twilio"], ""), 0, &["now points"]);
    let words = ["calls come to this server", "heard an answer", "Warnings: 0"];
    assert_says(&run(&shell, &twilio, &[url], &at_level(&["gateway"]), ""), 0, &words);
    assert_fails(&run(&shell, &twilio, &[url, ("TWILIO_AUTH_TOKEN", "other")], &QUICK, ""), &["other settings"]);
    assert_eq!(twilio.calls(), []);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_real_phone_rings_only_after_a_yes() {
    let (shell, twilio) = (shell(""), StandInApi::named("twilio").await);
    twilio.script(CALLEE, FarEnd::NoAnswer);
    let real = at_level(&["real", "--to", CALLEE]);
    run(&shell, &twilio, &[], &at_level(&["local", "--to", CALLEE]), "y\n").assert_refused(&["--call real"]);
    assert_fails(&run(&shell, &twilio, &[], &real, "\n"), &["nothing was dialled"]);
    assert_eq!(twilio.calls(), []);
    assert_fails(&run(&shell, &twilio, &[], &real, "y\n"), &["no_answer", "not confirmed"]);
    assert_eq!(twilio.rings(CALLEE), 1);
}

#[cfg(feature = "livekit")]
#[tokio::test(flavor = "multi_thread")]
async fn the_gateway_call_passes_a_tone_through_livekit() {
    let (shell, livekit) = crate::setup::livekit_shell().await;
    assert_says(&block_in_place(|| shell.run(&at_level(&["gateway"]))), 0, &["✓ livekit", "a tone came back"]);
    assert_eq!(livekit.rooms(), [""; 0]);
}

#[cfg(feature = "livekit")]
#[tokio::test(flavor = "multi_thread")]
async fn a_missing_or_open_trunk_is_found() {
    let (shell, livekit) = crate::setup::livekit_shell().await;
    let run = |args: &[&str]| block_in_place(|| shell.run(args));
    assert_says(&run(&QUICK), 0, &["no dispatch rule", "no trunk to place calls", "Warnings: 2"]);
    let setup = [&QUICK[..2], &["setup", "plivo", "--outbound-address", "trunk.example.com"]].concat();
    assert_says(&run(&setup), 0, &["outbound trunk"]);
    assert_says(&run(&QUICK), 0, &["a closed trunk", "Warnings: 0"]);
    livekit.open_trunks_to_all();
    assert_fails(&run(&QUICK), &["anyone who finds the SIP host"]);
}
