//! What a call's event log says: the transcript, the verdict and the metrics.

use std::collections::HashSet;

use earwitness_evidence::{Connection, Engine, Source, Verdict};
use serde::Serialize;

use crate::ending::EndReason;
use crate::event::{Event, EventKind, LOG_FORMAT, Said};
use crate::party::Party;
use crate::spending::Usage;

/// The time in which a reply should begin.
pub const REPLY_BUDGET_MS: u64 = 650;

/// Why a log cannot be read.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum RecordError {
    /// The first event is missing.
    #[error("the log does not begin with call.started")]
    NoStart,
    /// A later release wrote it.
    #[error("the log has format {0}, and this release reads up to {LOG_FORMAT}; upgrade Earwitness")]
    TooNew(u32),
}

/// A call, rebuilt from its events.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    /// The call's id.
    pub call_id: String,
    /// Why it ended. A log that stops short counts as an error.
    pub end_reason: EndReason,
    /// Who or what last had the far end, if that was ever known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub party: Option<Party>,
    /// The verdict on the logged turns.
    pub result: Verdict,
    /// Counts and reply times.
    pub metrics: Metrics,
    /// Every turn with a person, in order.
    pub transcript: Vec<Said>,
}

/// Counts and reply times.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Metrics {
    /// The call's length.
    pub duration_ms: u64,
    /// Turns by both sides.
    pub turns: usize,
    /// Turns by the agent.
    pub agent_turns: usize,
    /// Turns by the callee.
    pub callee_turns: usize,
    /// What the engines cost, at the configured prices. The embedded ones cost nothing.
    pub cost_usd: f64,
    /// What each paid engine used.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub usage: Vec<Usage>,
    /// Nodes of evidence.
    pub evidence_count: usize,
    /// Those of them that are verified.
    pub verified_count: usize,
    /// Reply times.
    pub latency: Latency,
}

/// Time to first audio over a call's replies, by nearest rank.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Latency {
    /// How many replies were timed.
    pub turns: usize,
    /// The median is within 650 ms.
    pub meets_p50: bool,
    /// The 95th percentile is within a second.
    pub meets_p95: bool,
    /// The median.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ttfa_p50_ms: Option<u64>,
    /// The 95th percentile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ttfa_p95_ms: Option<u64>,
    /// The slowest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ttfa_max_ms: Option<u64>,
}

impl Latency {
    /// Sums up reply times in milliseconds.
    pub fn of(mut times: Vec<u64>) -> Self {
        times.sort_unstable();
        let rank = |percent: usize| times.get((times.len() * percent).div_ceil(100).saturating_sub(1)).copied();
        let (ttfa_p50_ms, ttfa_p95_ms) = (rank(50), rank(95));
        let (meets_p50, meets_p95) =
            (ttfa_p50_ms.is_some_and(|ms| ms <= REPLY_BUDGET_MS), ttfa_p95_ms.is_some_and(|ms| ms <= 1000));
        Self { turns: times.len(), meets_p50, meets_p95, ttfa_p50_ms, ttfa_p95_ms, ttfa_max_ms: rank(100) }
    }
}

impl Record {
    /// Judges the logged turns again, and sums up the call.
    pub fn from_events(events: &[Event]) -> Result<Self, RecordError> {
        Self::up_to(events, None)
    }

    /// The verdict on a call that is still going on, `at_ms` into its recording.
    ///
    /// Turns that later proved to be with a machine never count, however early the moment is.
    pub fn verdict_at(events: &[Event], at_ms: u64) -> Result<Verdict, RecordError> {
        Self::up_to(events, Some(at_ms)).map(|record| record.result)
    }

    /// The ids of the turns that proved to be with a machine.
    pub fn machine_turns(events: &[Event]) -> HashSet<&String> {
        let voids = events.iter().filter_map(|event| match &event.kind {
            EventKind::Party { voids, .. } => Some(voids),
            _ => None,
        });
        voids.flatten().collect()
    }

    fn up_to(events: &[Event], at_ms: Option<u64>) -> Result<Self, RecordError> {
        let Some(EventKind::CallStarted { format, call_id, contract, reference_date, .. }) =
            events.first().map(|event| &event.kind)
        else {
            return Err(RecordError::NoStart);
        };
        if *format > LOG_FORMAT {
            return Err(RecordError::TooNew(*format));
        }
        let mut engine = Engine::new(contract.clone(), *reference_date);
        let (mut transcript, mut times, mut end_reason) = (Vec::new(), Vec::new(), EndReason::Error);
        let (voided, mut usage) = (Self::machine_turns(events), Vec::new());
        let party = events.iter().rev().find_map(|event| match event.kind {
            EventKind::Party { party, .. } => Some(party),
            _ => None,
        });
        for event in events {
            match &event.kind {
                EventKind::Final(said) if at_ms.is_some_and(|at| at < said.end_ms) => break,
                EventKind::Final(said) if !voided.contains(&said.turn_id) => {
                    engine.hear(said.utterance());
                    transcript.push(said.clone());
                }
                EventKind::Trace { trace } => times.push(trace.ttfa_ms),
                EventKind::Usage(used) => used.clone().add_to(&mut usage),
                EventKind::CallEnded { reason, .. } => end_reason = *reason,
                _ => {}
            }
        }
        let result = engine.verdict(at_ms.map_or(end_reason.connection(), |_| Connection::Active));
        let agent_turns = transcript.iter().filter(|said| said.source == Source::Caller).count();
        let metrics = Metrics {
            duration_ms: events.last().map_or(0, |event| event.t),
            turns: transcript.len(),
            agent_turns,
            callee_turns: transcript.len() - agent_turns,
            cost_usd: usage.iter().fold(0.0, |sum, used| sum + used.usd),
            usage,
            evidence_count: result.evidence.len(),
            verified_count: result.evidence.iter().filter(|node| node.verified).count(),
            latency: Latency::of(times),
        };
        Ok(Self { call_id: call_id.clone(), end_reason, party, result, metrics, transcript })
    }
}
