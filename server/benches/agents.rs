//! What the server adds to an agent's own time, with stand-ins whose delay is known. `docs/performance.md` has the method.

#![allow(dead_code, reason = "it uses part of the tests' rig")]

#[path = "../tests/server/client.rs"]
mod client;
#[path = "../tests/server/agents/stand_in/mod.rs"]
mod stand_in;
#[path = "../tests/server/support.rs"]
mod support;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::routing::get;
use earwitness::{AgentSettings, Job, Notice, Store};
use earwitness_call::{EventKind, Latency, Trace};
use earwitness_evidence::Contract;
use serde_json::{Value, json};
use stand_in::chat::{Chat, Move};
use stand_in::duplex::{self, Duplex};
use support::{CONTRACT, Rig, listen};
use tokio::time::{Instant, sleep};

const TURNS: usize = 40;
/// It is longer than the silence that ends a question, so the agent is always what the reply waits for.
const DELAY: Duration = Duration::from_millis(400);

/// A new sentence each turn, so that none comes from the speech cache.
fn sentence(turn: usize) -> String {
    let [first, second] = [turn / 26, turn % 26].map(|letter| char::from(b'a' + letter as u8));
    format!("Is that you, Jo{first}{second}?")
}

async fn application(mut socket: WebSocket) {
    let mut turn = 0;
    while let Some(Ok(Message::Text(message))) = socket.recv().await {
        if message.contains("\"prompt\"") {
            sleep(DELAY).await;
            turn += 1;
            _ = socket
                .send(Message::text(json!({"type": "text", "token": sentence(turn), "last": true}).to_string()))
                .await;
        }
    }
}

async fn rig(agent: Value) -> Rig {
    let agents: Vec<AgentSettings> = serde_json::from_value(json!([agent])).unwrap();
    let contract = Contract::parse(&format!("{CONTRACT}budget: {{maxTurns: 1000, maxCostUsd: 100}}")).unwrap();
    let rig = Rig::answering(Some(Job::new(Arc::new(contract)).unwrap()).into(), |config| config.agents = agents).await;
    rig.open().await;
    rig
}

async fn hold_call(rig: &Rig) {
    let mut phone = rig.dial().await.unwrap();
    listen(&mut phone).await.unwrap();
    for _ in 0..TURNS {
        rig.say(&mut phone, "How can I help you?").await;
        listen(&mut phone).await.unwrap();
    }
    phone.stop().await.unwrap();
}

/// Each turn's time from when the agent could be `asked` to the reply's first audio, less the stand-in's delay.
async fn added(agent: Value, asked: fn(&Trace) -> u64) -> Vec<u64> {
    let mut rig = rig(agent).await;
    hold_call(&rig).await;
    let events = Store::read_events(&rig.saved().await.1).unwrap();
    let time = |kind: &EventKind| match kind {
        EventKind::Trace { trace } => {
            Some(trace.playback_start_ms.saturating_sub(asked(trace) + DELAY.as_millis() as u64))
        }
        EventKind::Error { .. } | EventKind::AgentAction { .. } => {
            panic!("the stand-in did not give every answer: {kind:?}")
        }
        _ => None,
    };
    events.iter().filter_map(|event| time(&event.kind)).collect()
}

/// The same for a duplex model. One that listens throughout is asked nothing, so its time runs from its first audio.
async fn duplex(name: &'static str) -> Vec<u64> {
    let lines: Vec<_> = (0..=TURNS).map(|turn| duplex::Move::Say(sentence(turn))).collect();
    let model = Duplex::start(name, lines).await;
    model.set_delay(DELAY);
    if !name.starts_with("openai-live") {
        return added(model.agent(), |trace| trace.turn_confirm_ms).await;
    }
    let rig = rig(model.agent()).await;
    let (mut notices, mut played) = (rig.server.notices(), Vec::new());
    let watch = async {
        while let Ok(Notice::Event(_, event)) = notices.recv().await {
            played.extend(matches!(event.kind, EventKind::Trace { .. }).then(Instant::now));
        }
    };
    tokio::join!(hold_call(&rig), watch);
    played.iter().zip(&model.log().began[1..]).map(|(played, began)| (*played - *began).as_millis() as u64).collect()
}

#[tokio::main]
async fn main() {
    let upgrade = async |upgrade: WebSocketUpgrade| upgrade.on_upgrade(application);
    let url = stand_in::serve(Router::new().route("/", get(upgrade))).await.replace("http", "ws");
    let chat = Chat::start(|asked| Move::After(DELAY, Box::new(Move::Say(sentence(asked.place))))).await;
    let (relay, chat, realtime, live, gemini) = tokio::join!(
        added(json!({"use": "relay", "url": url}), |trace| trace.turn_confirm_ms),
        added(chat.agent(), |trace| trace.transcript_ms),
        duplex("openai-realtime:gpt-realtime-2.1"),
        duplex("openai-live:gpt-live-1.2"),
        duplex("gemini-live:gemini-3.8-live"),
    );
    println!("{:16} turns  p50 ms  p95 ms  most ms", "agent");
    for (name, times) in [
        ("relay", relay),
        ("language model", chat),
        ("openai-realtime", realtime),
        ("openai-live", live),
        ("gemini-live", gemini),
    ] {
        let Latency { turns, ttfa_p50_ms, ttfa_p95_ms, ttfa_max_ms, .. } = Latency::of(times);
        let [p50, p95, most] = [ttfa_p50_ms, ttfa_p95_ms, ttfa_max_ms].map(Option::unwrap);
        println!("{name:16} {turns:5} {p50:7} {p95:7} {most:8}");
    }
}
