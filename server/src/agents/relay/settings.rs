//! The keys of `use = "relay"`. Where TwiML has an attribute for the same thing, the key is named after it.

use std::collections::BTreeMap;
use std::time::Duration;

use earwitness_engines::cloud::Key;
use serde::Deserialize;
use url::Url;

use crate::agents::settings::{Address, Patience};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::agents) struct Settings {
    pub(super) url: SocketUrl,
    /// Signs the handshake, in place of the Twilio auth token.
    pub(super) secret: Option<Key>,
    pub(super) welcome_greeting: Option<String>,
    #[serde(default)]
    pub(super) parameters: BTreeMap<String, String>,
    #[serde(default)]
    pub(super) partial_prompts: bool,
    #[serde(default)]
    pub(super) dtmf_detection: bool,
    #[serde(default)]
    pub(super) events: Vec<Extra>,
    /// Where a call goes that the application ends with `handoffData`.
    pub(super) transfer_to: Option<Address>,
    #[serde(default = "usual_patience", rename = "patience_ms")]
    pub(super) patience: Patience,
}

fn usual_patience() -> Patience {
    Patience(Duration::from_secs(8))
}

/// The `info` messages that an application can ask for.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Extra {
    SpeakerEvents,
    TokensPlayed,
    Evidence,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct SocketUrl {
    /// The signature is over this, since it is what the application knows.
    pub written: String,
    pub parsed: Url,
}

impl TryFrom<String> for SocketUrl {
    type Error = &'static str;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        let parsed = Url::parse(&written).ok().filter(|url| matches!(url.scheme(), "ws" | "wss"));
        Ok(Self { parsed: parsed.ok_or("it must be a ws:// or wss:// address")?, written })
    }
}
