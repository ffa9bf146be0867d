//! What must be known to use a LiveKit server.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use tokio::sync::watch;
use tokio::time::timeout;
use url::Url;

use super::api::Api;
use super::carrier::LiveKit;
use super::peer::Network;
use crate::public_url::is_loopback;
use crate::settings::{given, phone_number, required, set};
use crate::{Carrier, CarrierError, CarrierSettings, PublicUrl, Reception, SettingsError};

/// The `[livekit]` table.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The server, such as `wss://example.livekit.cloud`. `LIVEKIT_URL`.
    pub url: Option<String>,
    /// `LIVEKIT_API_KEY`.
    pub api_key: Option<String>,
    /// `LIVEKIT_API_SECRET`.
    pub api_secret: Option<String>,
    /// The trunk's number, which calls come from. `EARWITNESS_LIVEKIT_PHONE_NUMBER`.
    pub phone_number: Option<String>,
    /// The id of the trunk to dial through, if not the one that [`set_up`](Self::set_up) made.
    /// `EARWITNESS_LIVEKIT_OUTBOUND_TRUNK`.
    pub outbound_trunk: Option<String>,
    /// Starts the names of our rooms, and names our trunks. `earwitness` unless set.
    /// `EARWITNESS_LIVEKIT_ROOM_PREFIX`.
    pub room_prefix: Option<String>,
    /// The one local IP address for audio. Every IPv4 interface unless set. `EARWITNESS_LIVEKIT_BIND_ADDRESS`.
    pub bind_address: Option<String>,
    /// This machine's IP address outside a one-to-one NAT. `EARWITNESS_LIVEKIT_PUBLIC_ADDRESS`.
    pub public_address: Option<String>,
    /// The local ports for audio, such as `50000-50199`; a call takes two. Any free ones unless set.
    /// `EARWITNESS_LIVEKIT_UDP_PORTS`.
    pub udp_ports: Option<String>,
    /// Sends all audio through LiveKit's TURN servers, without trying the direct way.
    pub relay_only: bool,
}

/// Settings that have been checked.
pub(super) struct Client {
    pub api: Api,
    pub network: Network,
    pub prefix: String,
    pub phone_number: Option<String>,
    pub outbound_trunk: Option<String>,
    /// Has a receiver for each room that we have yet to delete.
    pub lines: watch::Sender<()>,
}

impl Client {
    /// Waits a moment for hang-ups to reach LiveKit.
    pub async fn settle(&self) {
        _ = timeout(Duration::from_secs(2), self.lines.closed()).await;
    }

    /// LiveKit adds `_`, the caller's number and a random part.
    pub fn incoming_prefix(&self) -> String {
        format!("{}-in", self.prefix)
    }

    pub fn is_incoming(&self, room: &str) -> bool {
        self.kind_of(room) == Some("in")
    }

    /// A new name for a room of the kind `out` or `test`.
    pub fn new_room(&self, kind: &str) -> String {
        format!("{}-{kind}_{}", self.prefix, crate::secret::random_hex())
    }

    /// None unless the room is ours.
    pub fn kind_of<'a>(&self, room: &'a str) -> Option<&'a str> {
        let (kind, _) = room.strip_prefix(&self.prefix)?.strip_prefix('-')?.split_once('_')?;
        ["in", "out", "test"].contains(&kind).then_some(kind)
    }
}

impl CarrierSettings for Settings {
    fn read_env(&mut self, env: &dyn Fn(&str) -> Option<String>) {
        set(&mut self.url, env, "LIVEKIT_URL");
        set(&mut self.api_key, env, "LIVEKIT_API_KEY");
        set(&mut self.api_secret, env, "LIVEKIT_API_SECRET");
        set(&mut self.phone_number, env, "EARWITNESS_LIVEKIT_PHONE_NUMBER");
        set(&mut self.outbound_trunk, env, "EARWITNESS_LIVEKIT_OUTBOUND_TRUNK");
        set(&mut self.room_prefix, env, "EARWITNESS_LIVEKIT_ROOM_PREFIX");
        set(&mut self.bind_address, env, "EARWITNESS_LIVEKIT_BIND_ADDRESS");
        set(&mut self.public_address, env, "EARWITNESS_LIVEKIT_PUBLIC_ADDRESS");
        set(&mut self.udp_ports, env, "EARWITNESS_LIVEKIT_UDP_PORTS");
    }

    fn open(&self, public_url: &PublicUrl, reception: Reception) -> Result<Option<Arc<dyn Carrier>>, SettingsError> {
        if [&self.url, &self.api_key, &self.api_secret].into_iter().all(|setting| given(setting).is_none()) {
            return Ok(None);
        }
        Ok(Some(Arc::new(LiveKit::new(self.client()?, public_url, reception))))
    }
}

impl From<SettingsError> for CarrierError {
    fn from(error: SettingsError) -> Self {
        Self::Invalid(error.0)
    }
}

impl Settings {
    pub(super) fn client(&self) -> Result<Arc<Client>, SettingsError> {
        let url = Url::parse(&required(&self.url, "LIVEKIT_URL")?).ok();
        let url = url.filter(|url| ["ws", "wss", "http", "https"].contains(&url.scheme()));
        let url = url.ok_or_else(|| wrong("LIVEKIT_URL must start with wss:// or ws://"))?;
        let prefix = given(&self.room_prefix).unwrap_or_else(|| "earwitness".into());
        if !(1..=40).contains(&prefix.len()) || !prefix.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            return Err(wrong("livekit.room_prefix must be 1 to 40 letters, digits and hyphens"));
        }
        Ok(Arc::new(Client {
            network: self.network(&url)?,
            api: Api::new(
                url,
                required(&self.api_key, "LIVEKIT_API_KEY")?,
                required(&self.api_secret, "LIVEKIT_API_SECRET")?,
            ),
            prefix,
            lines: watch::Sender::new(()),
            phone_number: phone_number(&self.phone_number, "EARWITNESS_LIVEKIT_PHONE_NUMBER")?,
            outbound_trunk: given(&self.outbound_trunk),
        }))
    }

    fn network(&self, server: &Url) -> Result<Network, SettingsError> {
        let address = |text: &Option<String>, name| {
            let parsed = given(text).map(|text| text.parse::<IpAddr>()).transpose();
            parsed.map_err(|_| SettingsError(format!("livekit.{name} must be an IP address, with no port")))
        };
        let addresses = match address(&self.bind_address, "bind_address")? {
            Some(address) => vec![address],
            // The wildcard stands for every interface but loopback.
            None if is_loopback(server) => vec![Ipv4Addr::UNSPECIFIED.into(), Ipv4Addr::LOCALHOST.into()],
            None => vec![Ipv4Addr::UNSPECIFIED.into()],
        };
        let ports = given(&self.udp_ports).map(|text| {
            let (first, last) = text.split_once('-')?;
            let ports = first.trim().parse::<u16>().ok()?..=last.trim().parse().ok()?;
            (*ports.start() > 0 && ports.len() >= 2).then_some(ports)
        });
        if ports == Some(None) {
            return Err(wrong("livekit.udp_ports must be a range of two or more ports, such as 50000-50199"));
        }
        let public_address = address(&self.public_address, "public_address")?;
        if self.relay_only && public_address.is_some() {
            return Err(wrong("livekit.public_address has no use with relay_only: remove one of them"));
        }
        Ok(Network { addresses, public_address, ports: ports.flatten(), relay_only: self.relay_only })
    }
}

fn wrong(message: &str) -> SettingsError {
    SettingsError(message.into())
}
