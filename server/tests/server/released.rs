//! What release 0.1 saved still opens, and what its manual promised still holds.

use std::fs;
use std::path::Path;

use earwitness_sip_bridge::twilio::{AuthToken, StandIn, StandInError};
use serde_json::{Value, json};

use crate::client::eventually;
use crate::command::Shell;
use crate::serving::Serving;
use crate::support::{ACCOUNT_SID, AUTH_TOKEN, CONTRACT, Rig, listen, stand_in, while_quiet};

/// What `earwitness play` of that release logged.
const LOG: &str = include_str!("../../../store/tests/store/released.jsonl");
const ID: &str = "call_01a3f0c2b7e07d52a1c4e8f09b6d3a17";

/// Writes a call's folder as that release did, and returns its events.
fn save(folder: &Path) -> Vec<Value> {
    let events: Vec<Value> = LOG.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("events.jsonl"), LOG).unwrap();
    fs::write(folder.join("contract.json"), format!("{:#}\n", events[0]["contract"])).unwrap();
    fs::write(folder.join("result.json"), format!("{:#}\n", events.last().unwrap()["result"])).unwrap();
    let spec =
        hound::WavSpec { channels: 2, sample_rate: 8000, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let mut recording = hound::WavWriter::create(folder.join("recording.wav"), spec).unwrap();
    (0..16_000).for_each(|sample: i16| recording.write_sample(sample).unwrap());
    events
}

#[tokio::test(flavor = "multi_thread")]
async fn a_saved_call_opens_whole_in_the_api_and_the_commands() {
    let shell = Shell::new();
    let (data, folder) = (shell.path().join("data"), shell.path().join("data/calls").join(ID));
    let events = save(&folder);
    let (result, recording) = (&events.last().unwrap()["result"], fs::read(folder.join("recording.wav")).unwrap());
    let rig = Rig::loading(CONTRACT, |config| config.data_dir = Some(data)).await;

    let (path, call) = (format!("/v1/calls/{ID}"), rig.api.get("/v1/calls").await.json["items"][0].take());
    assert_eq!((&call["id"], &call["contract"], &call["result"]), (&json!(ID), &events[0]["contract"], result));
    assert_eq!(rig.api.events(&path).await, events);
    assert!(rig.api.get(&format!("{path}/recording")).await.bytes == recording);

    assert_eq!(shell.run(&["replay", ID, "--json"]).json()["result"]["fields"], result["fields"]);
    assert!(shell.run(&["calls", "show", ID]).stdout.contains("Verdict: DONE"));
    shell.run(&["calls", "export", ID, "out"]);
    assert!(fs::read(shell.path().join("out/recording.wav")).unwrap() == recording);
    assert_eq!(fs::read_to_string(folder.join("events.jsonl")).unwrap(), LOG);
}

#[tokio::test(flavor = "multi_thread")]
async fn its_settings_routes_metrics_and_live_files_are_as_its_manual_says() {
    let shell = Shell::new();
    shell.write("booking.yaml", CONTRACT);
    let settings = format!(
        "listen = '127.0.0.1:0'\ncontract = 'booking.yaml'\ndata_dir = 'data'\ntimezone = 'America/New_York'\n\
         max_calls = 1\n[engines]\nvoice = 'en_US-ljspeech-medium'\nthreads = 1\n\
         [twilio]\nauth_token = '{AUTH_TOKEN}'\naccount_sid = '{ACCOUNT_SID}'\n"
    );
    shell.write("earwitness.toml", settings);
    fs::create_dir(shell.path().join("data")).unwrap();
    shell.write("data/api-token", "saved-token\n");
    let server = Serving::start(&mut shell.command(&["serve", "--config", "earwitness.toml"]));
    let (api, stranger) = (server.api().with_token(Some("saved-token")), server.api().with_token(None));
    for (path, status) in [("/healthz", 200), ("/readyz", 200), ("/metrics", 401)] {
        assert_eq!(stranger.get(path).await.status, status, "{path}");
    }
    let unsigned = StandIn::new(server.webhook.parse().unwrap(), AuthToken::new("other").unwrap(), None).unwrap();
    assert!(matches!(unsigned.dial(&StandIn::new_call()).await, Err(StandInError::Refused { status: 403, .. })));

    let twilio = stand_in(&server.webhook);
    let mut phone = twilio.dial(&StandIn::new_call()).await.unwrap();
    assert!(matches!(twilio.dial(&StandIn::new_call()).await, Err(StandInError::Busy)));
    listen(&mut phone).await.unwrap();
    let folder_with = async |names: &[&str]| {
        let folder = || Some(fs::read_dir(shell.path().join("data/calls")).ok()?.next()?.ok()?.path());
        eventually(names[0], async || folder().filter(|folder| names.iter().all(|name| folder.join(name).exists())))
            .await
    };
    while_quiet(&mut phone, folder_with(&["contract.json", "events.jsonl", "recording.wav"])).await;
    assert!(api.get("/metrics").await.text().contains("\nearwitness_calls_live 1\n"));
    phone.stop().await.unwrap();
    folder_with(&["result.json"]).await;

    let metrics = api.get_with("/metrics", "accept", "application/openmetrics-text").await;
    assert!(metrics.headers["content-type"].to_str().unwrap().starts_with("application/openmetrics-text"));
    for line in [
        "calls_ended_total{reason=\"callee_hangup\"} 1",
        "calls_completed_total 0",
        "calls_refused_total 1",
        "reply_seconds_bucket{le=\"0.65\"}",
        "carrier_faults_total{fault=\"wrong_signature\"} 1",
        "playout_underruns_total",
        "inference_queued{priority=\"live\"}",
        "store_errors_total 0",
    ] {
        assert!(metrics.text().contains(&format!("\nearwitness_{line}")), "{line} is not in {}", metrics.text());
    }
    assert_eq!(server.terminate(), Some(0));
}
