//! The time that the server adds to a cloud engine's own, against stand-ins of known delay.
//!
//! The real server takes a call over Twilio's protocol. For a recogniser, the time runs from the moment that it is
//! asked, 120 ms into the callee's silence, until the call has the words. For a voice, it runs from a request to say a
//! new sentence, made over the HTTP API, until its first audio has been written to the carrier's socket.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use earwitness::{Config, Engines, Job, Notice, Server, TwilioSettings};
use earwitness_call::{EventKind, Latency};
use earwitness_engines::stand_in::StandIn;
use earwitness_engines::{Choices, Language, ModelStore, Piper, Pool, Priority, Recognisers, Voice, Voices, cloud};
use earwitness_evidence::Contract;
use earwitness_media_core::G711;
use earwitness_sip_bridge::twilio::{self, AuthToken, FRAME_BYTES, StandInCall};
use futures_util::future::try_join_all;
use serde_json::json;
use tokio::sync::broadcast::Receiver;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

const CALLS: usize = 4;
const TURNS: usize = 15;
const DELAY: Duration = Duration::from_millis(200);
const PAUSE: Duration = Duration::from_millis(120);
const SILENCE: [u8; FRAME_BYTES] = [0xff; FRAME_BYTES];
const TOKEN: &str = "bench-token";
const CONTRACT: &str = "{goal: restaurant.reservation, language: en, input: {name: Alex Morgan, partySize: 2}, \
    require: {confirmed: true}, permissions: {reserve: true}, budget: {maxTurns: 200, maxCostUsd: 100}}";
/// Each recogniser with the answers that it takes to give the words, and a voice.
const PAIRS: [(&str, u32, &str); 3] = [
    ("deepgram:nova-3", 1, "elevenlabs:stand1nVoice00000000"),
    ("deepgram:flux-general-en", 2, "openai-speech:marin"),
    ("openai:gpt-transcribe", 1, "openai:marin"),
];

#[tokio::main]
async fn main() -> Result<()> {
    let (store, pool) = (ModelStore::new(Config::load(None)?.models_dir)?, Pool::new(NonZeroUsize::MIN)?);
    let word = Piper::load(&store, Piper::DEFAULT_VOICE, &pool).await?.speak("Hello", Priority::Live).await?;
    let word = G711::MuLaw.encode(&word);
    println!("| Engine | Samples | Added, p50 | Added, p95 | Added, most |\n| --- | --- | --- | --- | --- |");
    for (ear, answers, voice) in PAIRS {
        let calls = try_join_all((0..CALLS).map(|_| call(ear, answers, voice, &word, pool.clone()))).await?;
        for (index, name) in [ear, voice].into_iter().enumerate() {
            let added = Latency::of(calls.iter().flatten().map(|turn| turn[index].as_millis() as u64).collect());
            let [p50, p95, most] =
                [added.ttfa_p50_ms, added.ttfa_p95_ms, added.ttfa_max_ms].map(Option::unwrap_or_default);
            println!("| `{name}` | {} | {p50} ms | {p95} ms | {most} ms |", added.turns);
        }
    }
    Ok(())
}

/// What each turn of one call added to the recogniser's time and to the voice's.
async fn call(ear: &str, answers: u32, voice: &str, word: &[u8], pool: Pool) -> Result<Vec<[Duration; 2]>> {
    let (vendor, data) = (StandIn::start().await?, tempfile::tempdir()?);
    let config = Config {
        listen: "127.0.0.1:0".parse()?,
        data_dir: Some(data.path().into()),
        api_token: Some(TOKEN.into()),
        twilio: TwilioSettings { auth_token: Some(TOKEN.into()), ..TwilioSettings::default() },
        ..Config::default()
    };
    let job = Job::new(Arc::new(Contract::parse(CONTRACT)?))?;
    let server = Server::start(Server::bind(&config).await?, &config, Some(job)).await?;
    let first = Recognisers::across_network(&Choices(vec![vendor.choice(ear)]), Language::English)?;
    let voices = Voices::across_network(&Choices(vec![vendor.choice(voice)]), Language::English)?;
    server.open(Engines::of(first, Recognisers::default(), voices, pool)).await;
    vendor.set_delay(DELAY);
    vendor.update_at_every_frame();

    let carrier = twilio::StandIn::new(server.webhook(), AuthToken::new(TOKEN)?, None)?;
    let (mut line, (mouth, frames)) = (Events(server.notices()), unbounded_channel());
    tokio::spawn(far_end(carrier.dial(&twilio::StandIn::new_call()).await?, frames));
    let has_ended = |kind: &EventKind| matches!(kind, EventKind::AgentEnded { .. }).then_some(());
    let (id, ()) = line.until(has_ended).await?;
    let say: url::Url = format!("http://{}/v1/calls/{id}/say", server.address()).parse()?;
    let (client, mut added) = (cloud::client(&say), Vec::new());
    for turn in 0..TURNS {
        vendor.tell(["How many people?", "What name is it under?"][turn % 2]);
        for frame in word.as_chunks().0 {
            mouth.send(*frame)?;
        }
        let traced = |kind: &EventKind| if let EventKind::Trace { trace } = kind { Some(trace.clone()) } else { None };
        let (_, trace) = line.until(traced).await?;
        let heard = Duration::from_millis(trace.transcript_ms - trace.speech_end_ms);
        line.until(has_ended).await?;

        let body = json!({"text": format!("Item {turn}.")}).to_string();
        let request = client.post(say.clone()).bearer_auth(TOKEN).header("content-type", "application/json").body(body);
        let (asked, posted) = (Instant::now(), tokio::spawn(cloud::send(request)));
        line.until(|kind| matches!(kind, EventKind::AgentStarted { .. }).then_some(())).await?;
        added.push([heard.saturating_sub(PAUSE + DELAY * answers), asked.elapsed().saturating_sub(DELAY)]);
        posted.await??;
        line.until(has_ended).await?;
    }
    ensure!(vendor.log().refusals.is_empty(), "the stand-in refused a request");
    Ok(added)
}

/// Keeps the line open, and says each frame that it is given.
async fn far_end(mut call: StandInCall, mut frames: UnboundedReceiver<[u8; FRAME_BYTES]>) {
    while !frames.is_closed() && call.tick(&frames.try_recv().unwrap_or(SILENCE)).await.is_ok() {}
}

struct Events(Receiver<Notice>);

impl Events {
    /// The next event that `pick` wants, with the call's id.
    async fn until<T>(&mut self, pick: impl Fn(&EventKind) -> Option<T>) -> Result<(Arc<str>, T)> {
        loop {
            let Notice::Event(id, event) = self.0.recv().await? else { bail!("the call has ended") };
            ensure!(!matches!(event.kind, EventKind::Error { .. }), "the call logged {:?}", event.kind);
            if let Some(picked) = pick(&event.kind) {
                return Ok((id, picked));
            }
        }
    }
}
