//! The event log: the one record of a call. `docs/events.md` describes it for readers.

use std::sync::Arc;
use std::time::Duration;

use earwitness_evidence::{Asr, AudioSpan, Contract, Second, Source, Utterance, Verdict};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::ending::EndReason;
use crate::party::Party;
use crate::remark::{AlertCategory, AlertLevel};
use crate::spending::Usage;

/// The version of the log's format. It rises only when an old reader would misread a new log.
pub const LOG_FORMAT: u32 = 2;

/// One line of the log.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Event {
    /// Its place in the log, from 0.
    pub seq: u64,
    /// Milliseconds since the call began.
    pub t: u64,
    /// What happened.
    #[serde(flatten)]
    pub kind: EventKind,
}

/// What happened. Times named `start_ms` and `end_ms` are places in the recording.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
#[allow(missing_docs, reason = "docs/events.md describes each field")]
pub enum EventKind {
    /// Always first, with all that is needed to judge the call again.
    #[serde(rename = "call.started")]
    CallStarted {
        format: u32,
        call_id: String,
        contract: Arc<Contract>,
        reference_date: Date,
        transport: String,
        brain: String,
    },
    /// The callee began a turn.
    #[serde(rename = "callee.speech.started")]
    CalleeStarted { turn_id: String, start_ms: u64 },
    /// The far end began to hear a reply.
    #[serde(rename = "agent.speech.started")]
    AgentStarted { turn_id: String, start_ms: u64 },
    /// A reply ended. `cut_off` has the words that were heard of a sentence that was not finished.
    #[serde(rename = "agent.speech.ended")]
    AgentEnded {
        turn_id: String,
        start_ms: u64,
        end_ms: u64,
        interrupted: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        cut_off: Option<String>,
    },
    /// A turn, as the evidence engine got it. The verdict derives from those of them that no `Party` voids.
    #[serde(rename = "transcript.final")]
    Final(Said),
    /// Speech that was no turn: noise, an echo, or "mm-hm" while the agent spoke.
    #[serde(rename = "transcript.ignored")]
    Ignored(Said),
    /// What a machine said, or what the agent said to one. It is never evidence.
    #[serde(rename = "transcript.machine")]
    Machine(Said),
    /// Someone or something else has the far end. `voids` has earlier turns that proved to be with a machine.
    #[serde(rename = "callee.party")]
    Party {
        party: Party,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        voids: Vec<String>,
    },
    /// The agent failed, and this one took over.
    #[serde(rename = "agent.changed")]
    AgentChanged { brain: String },
    /// The agent did something other than speak.
    #[serde(rename = "agent.action")]
    AgentAction {
        action: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        detail: Option<String>,
    },
    /// The agent pressed keys.
    #[serde(rename = "agent.keys")]
    AgentKeys { keys: String },
    /// The callee's words in this turn may mean that someone is in trouble.
    #[serde(rename = "alert")]
    Alert { turn_id: String, level: AlertLevel, categories: Vec<AlertCategory> },
    /// In this turn the callee asked not to be called again.
    #[serde(rename = "do_not_call")]
    DoNotCall { turn_id: String },
    /// The carrier was asked to hand the call to a person.
    #[serde(rename = "call.transfer")]
    Transfer,
    /// The callee pressed a key. Which one is left out, as it may be part of a PIN.
    #[serde(rename = "callee.key")]
    Key,
    /// The set of settled required fields changed.
    #[serde(rename = "mission.progress")]
    Progress { verified: Vec<String>, missing: Vec<String> },
    /// How long a reply took, stage by stage.
    #[serde(rename = "turn.trace")]
    Trace { trace: Trace },
    /// What a paid engine has used since its last such event.
    #[serde(rename = "usage")]
    Usage(Usage),
    /// Something went wrong. A fatal error ends the call.
    #[serde(rename = "error")]
    Error { message: String, fatal: bool },
    /// The call is over.
    #[serde(rename = "call.ended")]
    CallEnded { reason: EndReason, duration_ms: u64 },
    /// Always last: the verdict as it was given at the time.
    #[serde(rename = "result")]
    Result { result: Box<Verdict> },
    /// An event from a later release. Readers pass over it.
    #[serde(other)]
    Unknown,
}

/// Words from one side, and where they are in the recording.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Said {
    /// The id that evidence links to.
    pub turn_id: String,
    /// Who spoke.
    pub source: Source,
    /// The words. For the agent, only sentences that were played whole.
    pub text: String,
    /// Where they start.
    pub start_ms: u64,
    /// Where they end.
    pub end_ms: u64,
    /// The recogniser's confidence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asr: Option<Asr>,
    /// The second recogniser's reading of the callee's speech.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub second: Option<Second>,
    /// The text is keys that the callee pressed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keyed: bool,
    /// The callee had just heard part of a sentence that is not on record.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub after_cut: bool,
}

impl Said {
    /// Words that are taken as written.
    pub fn new(turn_id: String, source: Source, text: String, start_ms: u64, end_ms: u64) -> Self {
        Self { turn_id, source, text, start_ms, end_ms, asr: None, second: None, keyed: false, after_cut: false }
    }

    pub(crate) fn length(&self) -> Duration {
        Duration::from_millis(self.end_ms.saturating_sub(self.start_ms))
    }

    /// The same words in the evidence engine's terms.
    pub fn utterance(&self) -> Utterance {
        Utterance {
            audio: Some(AudioSpan { start_ms: self.start_ms as f64, end_ms: self.end_ms as f64 }),
            asr: self.asr,
            second: self.second.clone(),
            keyed: self.keyed,
            after_cut: self.after_cut,
            ..Utterance::new(&self.turn_id, self.source, &self.text, self.end_ms as f64)
        }
    }
}

/// The stages of one reply, in milliseconds since the call began.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Trace {
    /// The callee's turn that was answered.
    pub turn_id: String,
    /// Its last audible sample arrived.
    pub speech_end_ms: u64,
    /// Its words were in.
    pub transcript_ms: u64,
    /// It was taken to be over.
    pub turn_confirm_ms: u64,
    /// The reply's first audio left.
    pub playback_start_ms: u64,
    /// Time to first audio: from `speech_end_ms` to `playback_start_ms`.
    pub ttfa_ms: u64,
}

impl Trace {
    /// How long recognition, the wait for the turn's end, and speech each took. Together they make the reply's time.
    pub fn stages_ms(&self) -> [u64; 3] {
        let ends = [self.speech_end_ms, self.transcript_ms, self.turn_confirm_ms, self.playback_start_ms];
        [0, 1, 2].map(|stage| ends[stage + 1].saturating_sub(ends[stage]))
    }
}
