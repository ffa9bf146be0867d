//! The messages of Twilio's ConversationRelay protocol.

use std::collections::BTreeMap;

use earwitness_call::{Dialogue, Event, EventKind, Heard};
use earwitness_evidence::{Connection, Language, Source};
use earwitness_sip_bridge::Direction;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use url::Url;

use super::settings::Extra;
use crate::agents::remote::Case;

/// What an application sends. A field that we have no use for is passed over.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum Order {
    Text { token: String, last: Option<bool>, preemptible: Option<bool> },
    Play { source: Url, r#loop: Option<u32>, preemptible: Option<bool> },
    SendDigits { digits: String },
    Language { tts_language: Option<String>, transcription_language: Option<String> },
    End { handoff_data: Option<String> },
    Config {},
    Hints {},
}

impl Order {
    pub fn parse(text: &str) -> Result<Self, String> {
        match serde_json::from_str(text).map_err(|error| error.to_string())? {
            Self::SendDigits { digits } if !earwitness_sip_bridge::are_keys(&digits) => {
                Err("`digits` must be 1 to 32 of 0-9, *, #, A-D and w".into())
            }
            Self::Language { tts_language: None, transcription_language: None } => {
                Err("`ttsLanguage` or `transcriptionLanguage` is needed".into())
            }
            Self::Play { source, .. } if !matches!(source.scheme(), "http" | "https") => {
                Err("`source` must be an http or https address".into())
            }
            order => Ok(order),
        }
    }
}

pub(super) fn tag(language: Language) -> &'static str {
    match language {
        Language::En => "en-US",
        Language::Ja => "ja-JP",
    }
}

pub(super) fn setup(case: &Case, account_sid: &str, parameters: &BTreeMap<String, String>) -> Json {
    let is_inbound = case.info.direction == Direction::Inbound;
    let mut parameters = json!(parameters);
    parameters["earwitnessCallId"] = json!(case.setup.call_id);
    json!({
        "type": "setup",
        "sessionId": format!("VX{}", uuid::Uuid::new_v4().simple()),
        "accountSid": account_sid,
        "parentCallSid": "",
        "callSid": case.info.sid,
        "from": case.info.from,
        "to": case.info.to,
        "forwardedFrom": "",
        "callType": "PSTN",
        "callerName": "",
        "direction": if is_inbound { "inbound" } else { "outbound-api" },
        "callStatus": if is_inbound { "RINGING" } else { "IN-PROGRESS" },
        "customParameters": parameters,
    })
}

pub(super) fn prompt(words: &str, language: Language, last: bool) -> Json {
    json!({"type": "prompt", "voicePrompt": words, "lang": tag(language), "last": last})
}

pub(super) fn dtmf(key: char) -> Json {
    json!({"type": "dtmf", "digit": key})
}

/// Applications look these words up in what they sent, so our own `opening` sentences are left out.
pub(super) fn interrupt(heard: &Heard, opening: usize, language: Language) -> Json {
    let words: Vec<&str> = heard.sentences.iter().chain(&heard.cut_off).skip(opening).map(String::as_str).collect();
    json!({
        "type": "interrupt",
        "utteranceUntilInterrupt": words.join(if language == Language::Ja { "" } else { " " }),
        "durationUntilInterruptMs": heard.played.as_millis() as u64,
    })
}

pub(super) fn error(description: &str) -> Json {
    json!({"type": "error", "description": description})
}

pub(super) fn info(name: &str, value: Json) -> Json {
    json!({"type": "info", "name": name, "value": value})
}

/// What is settled and what is open, under the verdict's own names.
pub(super) fn evidence(dialogue: &Dialogue) -> Json {
    let so_far = dialogue.evidence().verdict(Connection::Completed);
    let (fields, missing, open, constraints) = (so_far.fields, so_far.missing, so_far.open, so_far.constraints);
    info("evidence", json!({"fields": fields, "missing": missing, "open": open, "constraints": constraints}))
}

/// The `info` messages for an event, each with the option that asks for it.
pub(super) fn extras(event: &Event) -> Vec<(Extra, Json)> {
    let speaking = |name, state| vec![(Extra::SpeakerEvents, info(name, json!(state)))];
    match &event.kind {
        EventKind::AgentStarted { .. } => speaking("agentSpeaking", "on"),
        EventKind::AgentEnded { .. } => speaking("agentSpeaking", "off"),
        EventKind::CalleeStarted { .. } => speaking("clientSpeaking", "on"),
        EventKind::Final(said) | EventKind::Ignored(said) | EventKind::Machine(said) => match said.source {
            Source::Callee if said.keyed => Vec::new(),
            Source::Callee => speaking("clientSpeaking", "off"),
            Source::Caller => vec![(Extra::TokensPlayed, info("tokensPlayed", json!(said.text)))],
        },
        EventKind::Result { result } => vec![(Extra::Evidence, info("verdict", json!(result)))],
        _ => Vec::new(),
    }
}
