//! Calls that an agent other than the built-in one holds.

mod chat;
mod chat_protocol;
mod duplex;
mod relay;
mod sdks;
mod settings;
mod stand_in;

use std::sync::Arc;

use earwitness::{AgentSettings, Job, Store};
use earwitness_call::Record;
use earwitness_evidence::{Contract, Source};
use serde_json::{Value, json};

use crate::support::{Rig, listen};

/// A job with a limit to give in on.
const ROOM: &str = r#"
goal: hotel.booking
language: en
input: {name: Alex Morgan, date: 2027-09-12, cardNumber: "4111 1111 1111 1111"}
require: {date: true, price: true, confirmed: true}
constraints: {price: {lte: 150}}
permissions: {ask: true, reserve: true, negotiate: true, share_name: true}
"#;
const CHAT: &str = "{goal: chat.free, language: en, permissions: {ask: true}}";
const DISCLOSURE: &str = "Hello, this is an AI assistant for Alex Morgan. This call is recorded.";
const REQUEST: &str = "Could I book a table for two on September 12th at 7 PM?";

/// A server whose `[[agents]]` are these.
async fn rig(contract: &str, agents: Value) -> Rig {
    let agents: Vec<AgentSettings> = serde_json::from_value(agents).unwrap();
    let job = Job::for_agents(Arc::new(Contract::parse(contract).unwrap()), &agents, "").unwrap();
    let rig = Rig::answering(Some(job.on(jiff::civil::date(2027, 9, 1))).into(), |config| config.agents = agents).await;
    rig.open().await;
    rig
}

/// A whole call, in which the callee says each line once the agent has spoken, and then hangs up.
async fn converse(contract: &str, agents: Value, lines: &[&str]) -> (Record, Vec<Value>) {
    let mut rig = rig(contract, agents).await;
    let mut phone = rig.dial().await.unwrap();
    let mut is_live = listen(&mut phone).await.is_ok();
    for line in lines {
        assert!(is_live, "the agent hung up before {line:?}");
        rig.say(&mut phone, line).await;
        is_live = listen(&mut phone).await.is_ok();
    }
    _ = phone.stop().await;
    saved(&mut rig).await
}

/// The next call to end, with its events.
async fn saved(rig: &mut Rig) -> (Record, Vec<Value>) {
    let (record, folder) = rig.saved().await;
    (record, Store::read_events(&folder).unwrap().iter().map(|event| json!(event)).collect())
}

/// All that the far end heard the agent say.
fn spoken(record: &Record) -> String {
    let turns = record.transcript.iter().filter(|said| said.source == Source::Caller);
    turns.map(|said| said.text.as_str()).collect::<Vec<_>>().join(" ")
}

/// One field of each saved event of this type.
fn logged(events: &[Value], kind: &str, field: &str) -> Vec<String> {
    events
        .iter()
        .filter(|event| event["type"] == kind)
        .map(|event| event[field].as_str().unwrap_or("").to_owned())
        .collect()
}
