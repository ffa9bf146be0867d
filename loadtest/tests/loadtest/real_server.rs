//! `replay` against `serve`.

use serde_json::json;

use crate::cluster::nodes::Api;
use crate::support::{Server, finish, replay};

#[tokio::test]
async fn simulated_calls_keep_their_verdicts_and_the_others_end_as_planned() {
    let server = Server::start(&[]).await;
    let mut replay = replay(&server.address);
    replay.args(["--calls=8", "--scripts=2", "--max-cut-ins=100", "--max-changed-verdicts=0"]);
    replay.arg("--endings=finish,finish,hang-up,cut,garbage,cancel,do-not-call,fax");
    if cfg!(target_os = "linux") {
        replay.arg(format!("--pid={}", server.process.id().unwrap()));
    }
    let outcome = finish(&mut replay).await;

    assert_eq!(outcome.code, 0, "{}", outcome.stderr);
    let (run, audit) = (&outcome.run, &outcome.run["audit"]);
    assert_eq!([&audit["verdictsCompared"], &audit["verdictsChanged"], &run["calls"]["repeats"]], [2, 0, 6]);
    let endings =
        json!({"agent_hangup": 2, "callee_hangup": 1, "carrier_error": 2, "cancelled": 1, "do_not_call": 1, "fax": 1});
    assert_eq!(audit["endings"], endings);
    assert!(run["replyMs"]["count"].as_u64() >= Some(8));
    assert!(
        run["stagesMs"]["silence"]["count"].as_u64() >= Some(8) && run["greetingMs"]["p50"].as_f64() >= Some(400.0)
    );
    assert_eq!(run["server"]["before"]["sockets"].is_u64(), cfg!(target_os = "linux"));
}

#[tokio::test]
async fn a_busy_signal_misses_the_budget_unless_it_is_allowed() {
    let run = async |allowed: &[&str]| {
        let server = Server::start(&["--max-calls=1"]).await;
        let args = ["--calls=3", "--scripts=1", "--endings=cut", "--max-cut-ins=100"];
        finish(replay(&server.address).args(args).args(allowed)).await
    };
    let (strict, lenient) = tokio::join!(run(&[]), run(&["--allow-refusals"]));
    assert_eq!((strict.code > 1, &strict.run["misses"]), (true, &json!(["Calls refused: 2."])), "{}", strict.stderr);
    assert_eq!((lenient.code, &lenient.run["calls"]["refused"]), (0, &json!(2)), "{}", lenient.stderr);
}

#[tokio::test]
async fn a_wrong_auth_token_stops_the_run_at_once() {
    let server = Server::start(&[]).await;
    let outcome = finish(replay(&server.address).args(["--scripts=1", "--duration=1h", "--auth-token=other"])).await;
    assert!(outcome.code == 1 && outcome.stderr.contains("TWILIO_AUTH_TOKEN"), "{}", outcome.stderr);
}

#[tokio::test]
async fn calls_that_are_queued_in_its_store_are_left_alone() {
    let server = Server::start(&[]).await;
    let api = Api::at(url::Url::parse(&server.address).unwrap().port().unwrap());
    api.post("/v1/calls", "1", &json!({"to": "sim:restaurant-reservation-en", "options": {"audio": false}})).await;
    tokio::time::sleep(std::time::Duration::from_secs(2)).await;
    assert_eq!(api.json("/v1/calls").await.unwrap()["items"][0]["status"], "queued");
}

#[tokio::test]
async fn the_users_other_carriers_are_never_opened() {
    let config = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&config, "[dialling]\nroutes = ['livekit', 'telnyx']").unwrap();
    // Each is half set, so opening either would stop the server from starting.
    let env = [("LIVEKIT_API_KEY", "key"), ("TELNYX_API_KEY", "key")];
    let server = Server::start_with(&["--config", config.path().to_str().unwrap()], &env).await;
    assert!(server.address.ends_with("/twilio/voice"), "{}", server.address);
}
