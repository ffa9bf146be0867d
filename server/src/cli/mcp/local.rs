//! The tools that reach no phone. Their arguments and results are oathra's.

use anyhow::{Context, ensure};
use earwitness_call::{EventKind, Record};
use earwitness_evidence::{Document, Verdict, verify};
use earwitness_simulator::{AgentKind, At, Play, Scenario, Score, Snapshot};
use earwitness_store::{Filter, StoredCall, save_folder};
use rmcp::model::Tool;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use super::{Effect, tool};
use crate::cli::scenario;
use crate::{Config, server};

#[derive(JsonSchema)]
struct NoArguments {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Simulate {
    /// An id from list_scenarios. The default is restaurant-reservation.
    scenario: Option<String>,
    /// Varies what the callee says.
    seed: Option<u64>,
    /// False keeps no record of the call.
    save: Option<bool>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
#[allow(dead_code, reason = "only the schema is used, as the evidence crate reads the document")]
struct Transcript {
    /// The job, such as {"goal": "table", "require": {"time": true, "confirmed": true}}.
    contract: Map<String, Json>,
    /// The day of the call, as YYYY-MM-DD.
    reference_date: String,
    /// "completed" for a call that ended normally, or "failed".
    connection: String,
    /// The turns in order, each with a unique id, a source of "caller" or "callee", its text, and t in milliseconds.
    utterances: Vec<Map<String, Json>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct List {
    /// How many. The default is 20.
    #[schemars(range(min = 1, max = 100))]
    limit: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Inspect {
    call_id: String,
    /// Shows the call as it stood at this moment: milliseconds, or mm:ss.mmm.
    at: Option<Moment>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
enum Moment {
    Millis(u64),
    Clock(String),
}

pub(super) fn tools() -> Vec<Tool> {
    vec![
        tool::<NoArguments>("list_scenarios", Effect::Reads, "List the practice calls that simulate_call can play."),
        tool::<Simulate>(
            "simulate_call",
            Effect::Saves,
            "Play a practice call in text with a simulated callee, and compare the verdict with the callee's own record.",
        ),
        tool::<Transcript>(
            "verify_transcript",
            Effect::Reads,
            "Judge from the callee's own words, in English or Japanese, whether a call did its job.",
        ),
        tool::<List>("list_calls", Effect::Reads, "List the latest saved calls, the newest last."),
        tool::<Inspect>("inspect_call", Effect::Reads, "Show a saved call's transcript, verdict and evidence."),
    ]
}

pub(super) fn list_scenarios() -> Json {
    Scenario::all_built_in().iter().map(scenario::row).collect()
}

/// The keys that the results for a whole call share.
fn judged(record: &Record) -> Json {
    let Verdict { status, complete, fields, missing, evidence, .. } = &record.result;
    let evidence = evidence.iter().map(|it| {
        json!({
            "field": it.field, "value": it.value, "verified": it.verified, "source": it.source,
            "utteranceId": it.utterance_id, "quote": it.span,
        })
    });
    json!({
        "callId": record.call_id, "status": status, "complete": complete, "fields": fields, "missing": missing,
        "endReason": record.end_reason, "transcript": record.transcript, "evidence": evidence.collect::<Json>(),
    })
}

pub(super) fn simulate_call(arguments: Simulate, config: &Config) -> anyhow::Result<Json> {
    let scenario = Scenario::built_in(arguments.scenario.as_deref().unwrap_or("restaurant-reservation"))?;
    let played = AgentKind::BuiltIn.play(&Play::new(&scenario, arguments.seed.unwrap_or(scenario.seed)))?;
    let (record, score) = (&played.record, Score::new(&scenario, &played.record, &played.truth));
    let (mut result, verdict) = (judged(record), &record.result);
    for (key, value) in [
        ("simulated", json!(true)),
        ("scenario", json!(scenario.id)),
        ("constraints", json!(verdict.constraints)),
        ("confidence", json!(verdict.confidence)),
        ("calleeTruth", json!(played.truth)),
        ("falseCompletion", json!(!score.disagreements.is_empty())),
        ("score", json!(score)),
        ("turns", json!(record.metrics.turns)),
        ("intake", json!({"status": verdict.intake.status, "answers": verdict.intake.answers})),
    ] {
        result[key] = value;
    }
    if arguments.save != Some(false) {
        // The store knows a saved call by its folder's name, and not by the id in its log.
        let folder = save_folder(&config.data_dir()?, &played.events)?;
        result["callId"] = folder.file_name().unwrap_or_default().to_string_lossy().into();
        result["savedPath"] = folder.to_string_lossy().into();
    }
    Ok(result)
}

pub(super) fn verify_transcript(arguments: &Json) -> anyhow::Result<Json> {
    let mut result = json!(verify(&Document::parse(&arguments.to_string())?));
    result.as_object_mut().and_then(|result| result.shift_remove("graph"));
    Ok(result)
}

pub(super) async fn list_calls(arguments: List, config: &Config) -> anyhow::Result<Json> {
    let limit = arguments.limit.unwrap_or(20);
    ensure!((1..=100).contains(&limit), "limit must be from 1 to 100");
    let store = server::open_store(config).await?;
    let mut rows = Vec::new();
    for call in store.list(&Filter::default(), None, limit).await?.items.iter().rev() {
        let log = store.log(&call.id).await?;
        let transport = log.first().and_then(|event| match &event.kind {
            EventKind::CallStarted { transport, .. } => Some(transport),
            _ => None,
        });
        rows.push(json!({
            "callId": call.id, "scenario": call.contract.target.scenario, "transport": transport,
            "status": status(call), "durationMs": log.last().map_or(0, |event| event.t),
        }));
    }
    Ok(rows.into())
}

/// The verdict's, or how far the call has got if it has none yet.
fn status(call: &StoredCall) -> Json {
    call.result.as_ref().map_or_else(|| json!(call.status), |verdict| json!(verdict.status))
}

pub(super) async fn inspect_call(arguments: Inspect, config: &Config) -> anyhow::Result<Json> {
    let store = server::open_store(config).await?;
    let call = store.get(&arguments.call_id).await.context("cannot read that call; list_calls gives the ids")?;
    let log = store.log(&call.id).await?;
    let Some(EventKind::CallStarted { transport, .. }) = log.first().map(|event| &event.kind) else {
        return Ok(json!({"callId": call.id, "status": status(&call), "complete": false}));
    };
    let mut result = match arguments.at {
        Some(Moment::Millis(at)) => json!(Snapshot::of(&log, At(at))?),
        Some(Moment::Clock(at)) => json!(Snapshot::of(&log, at.parse()?)?),
        None => {
            let record = Record::from_events(&log)?;
            let mut result = judged(&record);
            (result["transport"], result["metrics"]) = (json!(transport), json!(record.metrics));
            if call.result.is_none() {
                (result["status"], result["endReason"]) = (status(&call), Json::Null);
            }
            result
        }
    };
    result["callId"] = call.id.into();
    Ok(result)
}
