//! One entry of `[[agents]]`. `docs/agents.md` lists the keys.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json, json};

use super::model::Model;
use super::{chat, duplex, relay};
use crate::job::digits;

const NAMES: &str = "relay, builtin, or a colon and a model after one of openai, gemini, ollama, llama.cpp, \
    openai-realtime, openai-live and gemini-live";

/// An agent, and the calls that it takes. It has no `Debug`, since it may hold a secret.
#[derive(Clone, Deserialize)]
#[serde(try_from = "Written")]
pub struct AgentSettings {
    numbers: Vec<String>,
    goals: Vec<String>,
    /// None for the built-in agent.
    pub(super) kind: Option<Kind>,
}

#[derive(Clone)]
pub(super) enum Kind {
    Relay(Arc<relay::Settings>),
    Chat(Arc<chat::Settings>),
    Duplex(Arc<duplex::Settings>),
}

impl Kind {
    pub fn model(&self) -> Option<&Model> {
        match self {
            Self::Relay(_) => None,
            Self::Chat(chat) => Some(&chat.model),
            Self::Duplex(duplex) => Some(&duplex.model),
        }
    }
}

#[derive(Deserialize)]
struct Written {
    #[serde(rename = "use")]
    name: String,
    #[serde(default)]
    numbers: Vec<String>,
    #[serde(default)]
    goals: Vec<String>,
    /// Which keys may follow depends on the agent.
    #[serde(flatten)]
    rest: Map<String, Json>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoKeys {}

impl TryFrom<Written> for AgentSettings {
    type Error = String;

    fn try_from(Written { name, numbers, goals, rest }: Written) -> Result<Self, String> {
        let vendor = name.split(':').next().unwrap_or_default();
        let kind = match name.as_str() {
            "builtin" => keys(&name, rest).map(|NoKeys {}| None)?,
            "relay" => Some(Kind::Relay(keys(&name, rest)?)),
            _ => match (chat::vendor(vendor), duplex::vendor(vendor)) {
                (_, Some(vendor)) => {
                    Some(Kind::Duplex(Arc::new(duplex::Settings::new(&name, vendor, keys(&name, rest)?)?)))
                }
                (Some(vendor), _) => {
                    Some(Kind::Chat(Arc::new(chat::Settings::new(&name, &vendor, keys(&name, rest)?)?)))
                }
                _ => return Err(format!("there is no agent {name:?}; use {NAMES}")),
            },
        };
        if let Some(number) = numbers.iter().find(|number| !number.starts_with('+') || digits(number).is_empty()) {
            return Err(format!(
                "write each of `numbers` with its country code, such as \"+12025550100\"; not {number:?}"
            ));
        }
        Ok(Self { numbers: numbers.iter().map(|number| digits(number)).collect(), goals, kind })
    }
}

fn keys<T: DeserializeOwned>(name: &str, keys: Map<String, Json>) -> Result<T, String> {
    serde_path_to_error::deserialize(Json::Object(keys)).map_err(|error| {
        let key = error.path().iter().next().map(|_| format!(", `{}`", error.path())).unwrap_or_default();
        format!("the agent {name:?}{key}: {}", error.inner())
    })
}

impl AgentSettings {
    /// A ConversationRelay application that takes every call.
    pub fn relay(url: &str) -> Result<Self, String> {
        Self::deserialize(json!({"use": "relay", "url": url})).map_err(|error| error.to_string())
    }

    pub(super) fn takes(&self, goal: &str, ours: &str) -> bool {
        let fits =
            |pattern: &String| pattern.strip_suffix('*').map_or(pattern == goal, |start| goal.starts_with(start));
        (self.goals.is_empty() || self.goals.iter().any(fits))
            && (self.numbers.is_empty() || self.numbers.contains(&digits(ours)))
    }
}

/// Where a call may be put through to: a number in E.164, or a SIP address.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Address(pub String);

impl TryFrom<String> for Address {
    type Error = &'static str;

    fn try_from(address: String) -> Result<Self, Self::Error> {
        let problem = "write a number as \"+12025550199\", or give a sip: address";
        earwitness_sip_bridge::is_address(&address).then_some(Self(address)).ok_or(problem)
    }
}

/// How long an agent may take to begin its answer. The call itself gives up on one after 15 s.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "u64")]
pub(super) struct Patience(pub Duration);

impl TryFrom<u64> for Patience {
    type Error = &'static str;

    fn try_from(millis: u64) -> Result<Self, Self::Error> {
        let problem = "it must be from 100 to 12000";
        (100..=12_000).contains(&millis).then_some(Self(Duration::from_millis(millis))).ok_or(problem)
    }
}
