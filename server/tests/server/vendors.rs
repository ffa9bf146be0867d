//! Whole calls on cloud engines, against the vendors' stand-ins.

use std::num::NonZeroUsize;
use std::sync::Arc;

use earwitness::{Engines, Store};
use earwitness_call::{EndReason, EventKind};
use earwitness_engines::stand_in::{Fault, StandIn};
use earwitness_engines::{Choice, Choices, Language, Pool, Recognisers, Voices};
use earwitness_evidence::Source;
use serde_json::json;

use crate::command::{Ran, Shell};
use crate::support::{BOOKED, CONTRACT, Hum, Rig, a_word, await_voice, listen, while_quiet};

/// The ear and the voice have a stand-in each, so that a fault goes to the one that it is meant for.
async fn rig(contract: &str, ear: &str, voice: &str) -> (Rig, StandIn, StandIn) {
    let (hears, speaks) = (StandIn::start().await.unwrap(), StandIn::start().await.unwrap());
    let choices = |vendor: &StandIn, name| Choices(vec![Choice { patience_ms: Some(6_000), ..vendor.choice(name) }]);
    let first = Recognisers::across_network(&choices(&hears, ear), Language::English).unwrap();
    let voices = Voices::across_network(&choices(&speaks, voice), Language::English).unwrap().ending_in(Arc::new(Hum));
    let rig = Rig::loading(contract, |_| {}).await;
    let pool = Pool::new(NonZeroUsize::MIN).unwrap();
    rig.server.open(Engines::of(first, Recognisers::default(), voices, pool)).await;
    (rig, hears, speaks)
}

async fn a_table_is_booked(ear: &str, voice: &str) {
    let (mut rig, hears, speaks) = rig(CONTRACT, ear, voice).await;
    let mut call = rig.dial().await.unwrap();
    listen(&mut call).await.unwrap();
    for text in ["How can I help you?", BOOKED] {
        hears.tell(text);
        rig.say(&mut call, "").await;
        _ = listen(&mut call).await;
    }
    let (record, _) = rig.saved().await;
    assert!(record.result.complete, "{:#?}", record.transcript);
    assert!(record.metrics.cost_usd > 0.0 && record.metrics.usage.iter().any(|used| used.engine == ear));
    assert!(speaks.log().texts.contains(&"Goodbye.".to_owned()));
    assert_eq!([hears.log().refusals, speaks.log().refusals].concat(), [""; 0]);
}

#[tokio::test]
async fn a_table_is_booked_on_nova_and_elevenlabs() {
    a_table_is_booked("deepgram:nova-3", &format!("elevenlabs:{}", StandIn::VOICE_ID)).await;
}

#[tokio::test]
async fn a_table_is_booked_on_flux_and_a_compatible_voice() {
    a_table_is_booked("deepgram:flux-general-en", "openai-speech:marin").await;
}

#[tokio::test]
async fn a_table_is_booked_on_openai() {
    a_table_is_booked("openai:gpt-transcribe", "openai:marin").await;
}

/// The path of the one call that there is.
async fn live_call(rig: &Rig) -> String {
    let calls = rig.api.when("/v1/calls", |calls| calls["items"][0]["id"].is_string()).await;
    format!("/v1/calls/{}", calls["items"][0]["id"].as_str().unwrap())
}

#[tokio::test]
async fn a_line_plays_from_its_first_chunk_and_is_not_on_record_until_all_of_it_was_heard() {
    const LINE: &str = "We would also like a high chair by the window.";
    let (mut rig, _hears, speaks) = rig(CONTRACT, "openai:gpt-transcribe", "openai-speech:marin").await;
    let mut call = rig.dial().await.unwrap();
    listen(&mut call).await.unwrap();
    let say = format!("{}/say", while_quiet(&mut call, live_call(&rig)).await);
    speaks.fail(Fault::StallMidway);
    while_quiet(&mut call, rig.api.post(&say, &json!({"text": LINE}))).await;
    listen(&mut call).await.unwrap();
    call.stop().await.unwrap();

    let (record, folder) = rig.saved().await;
    assert!(record.transcript.iter().all(|said| said.text != LINE));
    let is_cut = |kind: &EventKind| matches!(kind, EventKind::AgentEnded { interrupted: true, cut_off: Some(_), .. });
    assert!(Store::read_events(&folder).unwrap().iter().any(|event| is_cut(&event.kind)));
}

#[tokio::test]
async fn the_embedded_voice_takes_over_in_mid_call_and_the_log_says_why() {
    const LINE: &str = "We will bring a pram.";
    let (mut rig, _hears, speaks) = rig(CONTRACT, "openai:gpt-transcribe", "openai-speech:marin").await;
    let mut call = rig.dial().await.unwrap();
    listen(&mut call).await.unwrap();
    let say = format!("{}/say", while_quiet(&mut call, live_call(&rig)).await);
    [Fault::Cut, Fault::Busy(60)].into_iter().for_each(|fault| speaks.fail(fault));
    while_quiet(&mut call, rig.api.post(&say, &json!({"text": LINE}))).await;
    listen(&mut call).await.unwrap();
    await_voice(&mut call).await.unwrap();
    call.stop().await.unwrap();

    let (record, folder) = rig.saved().await;
    assert!(record.transcript.iter().any(|said| said.source == Source::Caller && said.text == LINE));
    let log = json!(Store::read_events(&folder).unwrap()).to_string();
    assert!(log.contains("openai-speech:marin failed: the service is busy") && !log.contains(StandIn::KEY));
}

#[tokio::test]
async fn a_call_ends_when_its_money_is_spent() {
    let contract = format!("{CONTRACT}budget: {{maxCostUsd: 0.0005}}");
    let (mut rig, _hears, _speaks) = rig(&contract, "deepgram:nova-3", "openai-speech:marin").await;
    crate::support::hold_on(rig.dial().await.unwrap()).await;
    let (record, _) = rig.saved().await;
    assert_eq!(record.end_reason, EndReason::BudgetExceeded);
}

#[tokio::test(flavor = "multi_thread")]
async fn audio_goes_to_a_vendor_only_when_the_config_names_it() {
    let (vendor, shell) = (StandIn::start().await.unwrap(), Shell::new());
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 8_000,
        bits_per_sample: 32,
        sample_format: hound::SampleFormat::Float,
    };
    let mut wav = hound::WavWriter::create(shell.path().join("word.wav"), spec).unwrap();
    let audio = earwitness_media_core::G711::MuLaw.decode(a_word().await);
    audio.samples().iter().for_each(|&sample| wav.write_sample(sample).unwrap());
    wav.finalize().unwrap();
    vendor.tell("From the vendor.");
    let transcribe = |settings: &str| {
        shell.write("config.toml", settings);
        let mut command = shell.command(&["transcribe", "word.wav", "--config", "config.toml"]);
        command.env("DEEPGRAM_API_KEY", StandIn::KEY).env("EARWITNESS_DEEPGRAM_API_URL", vendor.url().as_str());
        Ran::of(&mut command, "").stdout.contains("From the vendor.")
    };
    assert!(!transcribe("") && vendor.log().requests == 0);
    assert!(transcribe("[engines]\nrecogniser = 'deepgram:nova-3'"));

    // The usual key is for the vendor alone, and not for a server that the config puts in its place.
    assert!(!transcribe(&format!("[engines]\nrecogniser = {{ use = 'deepgram:nova-3', url = '{}' }}", vendor.url())));
    assert_eq!(vendor.log().refusals, ["the key is wrong"]);
}
