//! The address at which carriers reach this server.

use std::fmt;
use std::str::FromStr;

use url::{Host, Position, Url};

/// An `http` or `https` address, perhaps with a path prefix that a proxy strips.
///
/// Signatures are checked against this alone: `Host` and forwarded headers are the sender's to choose.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PublicUrl(Url, Option<Url>);

/// Why an address cannot be the public URL.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum BadPublicUrl {
    /// It is not a web address.
    #[error("the public URL must be a full address that starts with https:// or http://")]
    NotHttp,
    /// It has parts that carriers drop or refuse.
    #[error("the public URL must have no user name, password, query or fragment")]
    ExtraParts,
}

impl FromStr for PublicUrl {
    type Err = BadPublicUrl;

    fn from_str(text: &str) -> Result<Self, BadPublicUrl> {
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or(BadPublicUrl::NotHttp)?;
        let plain =
            url[Position::BeforeUsername..Position::BeforeHost].is_empty() && url[Position::AfterPath..].is_empty();
        if plain { Ok(Self(url, None)) } else { Err(BadPublicUrl::ExtraParts) }
    }
}

impl PublicUrl {
    /// For one of several nodes behind this address. `node` leads to that one alone.
    #[must_use]
    pub fn with_node(self, node: Self) -> Self {
        Self(self.0, Some(node.0))
    }

    /// Whether other nodes take calls at this address too.
    pub fn is_shared(&self) -> bool {
        self.1.is_some()
    }

    /// The address of this very node, for the streams and callbacks of the calls that it owns.
    #[must_use]
    pub fn own(&self) -> Self {
        Self(self.1.as_ref().unwrap_or(&self.0).clone(), None)
    }

    /// The public address of a route, such as `/twilio/voice`.
    pub fn http(&self, route: &str) -> Url {
        let mut url = self.0.clone();
        url.set_path(&format!("{}{route}", self.0.path().trim_end_matches('/')));
        url
    }

    /// Whether a carrier whose API is at `api_url` could stream to this address. A real one, which has `https`,
    /// needs `https` in turn, and only one on this machine can reach loopback.
    pub fn serves(&self, api_url: &Url) -> bool {
        let is_secure = |url: &Url| url.scheme() == "https";
        let Self(own, _) = &self.own();
        is_loopback(api_url) || (!is_loopback(own) && (is_secure(own) || !is_secure(api_url)))
    }

    /// The public address of one of this node's WebSockets: `wss` under `https`, and `ws` under `http`.
    pub fn websocket(&self, route: &str) -> Url {
        let mut url = self.own().http(route);
        url.set_scheme(if url.scheme() == "https" { "wss" } else { "ws" }).expect("web schemes are interchangeable");
        url
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback() || address.is_unspecified(),
        host => host == Some(Host::Domain("localhost")),
    }
}

impl fmt::Display for PublicUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_str().trim_end_matches('/'))
    }
}
