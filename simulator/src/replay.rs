//! A saved call as it stood at one moment.

use std::str::FromStr;

use earwitness_call::{Event, EventKind, Record, RecordError, Said};
use earwitness_evidence::{Engine, FieldState, Source, Value};
use indexmap::IndexMap;
use serde::Serialize;

/// Milliseconds into a call. It reads as `41500` or `0:41.5`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct At(pub u64);

/// The text is no moment.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a moment; write milliseconds, as in 41500, or mm:ss.mmm, as in 00:41.500")]
pub struct BadMoment(pub String);

impl FromStr for At {
    type Err = BadMoment;

    fn from_str(text: &str) -> Result<Self, BadMoment> {
        let number = |digits: &str| digits.parse::<u32>().ok().filter(|_| !digits.starts_with('+')).map(u64::from);
        let on_clock = |(minutes, seconds): (&str, &str)| {
            let (seconds, fraction) = seconds.split_once('.').unwrap_or((seconds, "0"));
            let millis = number(&format!("{fraction:0<3}")).filter(|_| (1..=3).contains(&fraction.len()))?;
            Some(number(minutes)? * 60_000 + number(seconds).filter(|seconds| *seconds < 60)? * 1000 + millis)
        };
        let millis = text.trim().split_once(':').map_or_else(|| number(text.trim()), on_clock);
        millis.map(Self).ok_or_else(|| BadMoment(text.to_owned()))
    }
}

impl std::fmt::Display for At {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:02}:{:02}.{:03}", self.0 / 60_000, self.0 / 1000 % 60, self.0 % 1000)
    }
}

/// What the agent was doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum AgentState {
    /// Waiting for the callee, or hearing them out.
    Listening,
    /// The callee's turn is over, and the reply is not yet audible.
    Thinking,
    /// The far end is hearing a reply.
    Speaking,
    /// The call is over.
    Ended,
}

/// A value that was settled, and then was not.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Voided {
    /// The field's name.
    pub field: String,
    /// What it held.
    pub value: Value,
    /// When it stopped holding it.
    pub at: At,
    /// The turn that undid it.
    pub turn_id: String,
    /// That turn's words.
    pub quote: String,
}

/// A call at one moment.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    /// The call's id.
    pub call_id: String,
    /// The moment.
    pub at: At,
    /// What the agent was doing.
    pub agent_state: AgentState,
    /// The turns that were over by then.
    pub transcript: Vec<Said>,
    /// The fields that were settled, including any that a later turn voids.
    pub verified: IndexMap<String, Value>,
    /// The required fields that were open, each with the question that would settle it.
    pub pending: IndexMap<String, String>,
    /// The values that had been voided by then, in order.
    pub voided: Vec<Voided>,
}

impl Snapshot {
    /// Judges the log again, up to and including `at`.
    pub fn of(events: &[Event], at: At) -> Result<Self, RecordError> {
        let call_id = Record::from_events(&events[..events.len().min(1)])?.call_id;
        let Some(EventKind::CallStarted { contract, reference_date, .. }) = events.first().map(|e| &e.kind) else {
            return Err(RecordError::NoStart);
        };
        let mut engine = Engine::new(contract.clone(), *reference_date);
        let (mut transcript, mut verified, mut voided) = (Vec::new(), IndexMap::new(), Vec::new());
        let (mut agent_state, with_machines) = (AgentState::Listening, Record::machine_turns(events));
        for event in events.iter().take_while(|event| event.t <= at.0) {
            agent_state = match &event.kind {
                EventKind::Final(said) if said.source == Source::Callee => AgentState::Thinking,
                EventKind::CalleeStarted { .. } if agent_state == AgentState::Thinking => AgentState::Listening,
                EventKind::AgentStarted { .. } => AgentState::Speaking,
                EventKind::AgentEnded { .. } => AgentState::Listening,
                EventKind::CallEnded { .. } => AgentState::Ended,
                _ => agent_state,
            };
            let EventKind::Final(said) = &event.kind else { continue };
            if with_machines.contains(&said.turn_id) {
                continue;
            }
            engine.hear(said.utterance());
            transcript.push(said.clone());
            let settled = contract.known_fields().filter_map(|(field, _)| match engine.field(field) {
                FieldState::Settled(value) => Some((field.to_owned(), value)),
                FieldState::Open(_) => None,
            });
            for (field, value) in std::mem::replace(&mut verified, settled.collect::<IndexMap<_, _>>()) {
                if !verified.get(&field).is_some_and(|now| value.agrees(now)) {
                    let (turn_id, quote) = (said.turn_id.clone(), said.text.clone());
                    voided.push(Voided { field, value, at: At(event.t), turn_id, quote });
                }
            }
        }
        let pending = contract.required().filter_map(|field| match engine.field(field) {
            FieldState::Open(open) => Some((field.to_owned(), open.question)),
            FieldState::Settled(_) => None,
        });
        Ok(Self { call_id, at, agent_state, transcript, verified, pending: pending.collect(), voided })
    }
}
