//! The way to a contact, for each command that reaches one: through a running server, or one made for the purpose.

use std::time::Duration;

use anyhow::Context;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use tokio::time::Instant;
use url::{Url, form_urlencoded};

use super::call::own_server;
use super::client::{self, Client};
use crate::owner::{Outcome, SIMULATED, Sent};
use crate::tunnel::Tunnel;
use crate::{Config, Engines, Server, server};

/// Shorter than the time for which the client lets a response be silent.
const POLL_SECONDS: u64 = 25;

/// Who is reached, in whose name, and through what.
#[derive(Clone, clap::Args)]
pub(super) struct Party {
    /// A contact's name, or sim:owner [default: the only contact, or else `owner`]
    #[arg(long, value_name = "CONTACT")]
    pub to: Option<String>,
    /// The agent's name, which the contact is told and can reply to
    #[arg(long, value_name = "NAME")]
    pub from: Option<String>,
    /// Go through this server [default: the one running on the data folder, or else one just for this]
    #[arg(long, value_name = "URL", env = "EARWITNESS_SERVER_URL")]
    pub server: Option<Url>,
    /// If no server is running, get a public address from cloudflared or ngrok
    #[arg(long)]
    tunnel: bool,
}

impl Party {
    pub fn is_set(&self, config: &Config) -> bool {
        self.to.is_some() || config.contacts.usual().is_some()
    }

    pub fn is_simulated(&self) -> bool {
        self.to.as_ref().is_some_and(|to| to.starts_with(SIMULATED))
    }
}

pub(super) struct Link {
    pub client: Client,
    party: Party,
    own: Option<(Server, Option<Tunnel>)>,
}

impl Link {
    /// `rings` says that a server made for the purpose must be able to hold a call.
    pub async fn open(party: &Party, config: &Config, rings: bool) -> anyhow::Result<Self> {
        let (url, own) = match party.server.clone().or(client::running(&config.data_dir()?)) {
            Some(url) => (url, None),
            None => {
                let own = own_server(config.clone(), rings && !party.is_simulated(), party.tunnel).await?;
                // With no contact the request is refused, which needs no models.
                if rings && party.is_set(config) {
                    own.0.open(Engines::load(config).await?).await;
                }
                (client::local_url(own.0.address()), Some(own))
            }
        };
        Ok(Self { client: Client::new(url, server::api_token(config)?)?, party: party.clone(), own })
    }

    /// Whether a carrier can bring the server a reply.
    pub fn hears_replies(&self) -> bool {
        self.own.is_none() || self.party.is_simulated()
    }

    /// Places the call, and returns its id and what comes of it. Dropping that hangs up.
    pub async fn ask(
        &mut self,
        question: Json,
    ) -> anyhow::Result<(String, impl Future<Output = anyhow::Result<Outcome>> + use<>)> {
        let response = self.client.v1(Method::POST, "/ask", Some(&self.addressed(question))).await?;
        let path = response.headers().get("location").and_then(|path| path.to_str().ok()?.rsplit('/').next());
        let id = path.context("the server gave no call id")?.to_owned();
        if let Some((server, _)) = &mut self.own {
            server.dial(Some(id.clone()));
        }
        let lost = format!("lost sight of the call; see `earwitness calls show {id}`");
        Ok((id, async move { Ok(serde_json::from_slice(&response.bytes().await.context(lost)?)?) }))
    }

    pub async fn text(&self, text: Json) -> anyhow::Result<Sent> {
        let response = self.client.v1(Method::POST, "/text", Some(&self.addressed(text))).await?;
        Ok(serde_json::from_slice(&response.bytes().await?)?)
    }

    /// The first replies after `cursor`, one to a line, unless none comes in time.
    pub async fn reply(&self, cursor: u64, patience: Duration) -> anyhow::Result<Option<String>> {
        #[derive(Deserialize)]
        struct Replies {
            items: Vec<Reply>,
        }
        #[derive(Deserialize)]
        struct Reply {
            text: String,
        }

        let (deadline, names) = (Instant::now() + patience, [("to", &self.party.to), ("from", &self.party.from)]);
        let names = names.into_iter().filter_map(|(key, name)| Some((key, name.as_ref()?)));
        let names = form_urlencoded::Serializer::new(String::new()).extend_pairs(names).finish();
        loop {
            let wait = deadline.saturating_duration_since(Instant::now()).as_secs().min(POLL_SECONDS);
            let response =
                self.client.v1(Method::GET, &format!("/replies?cursor={cursor}&wait={wait}&{names}"), None).await?;
            let Replies { items } = serde_json::from_slice(&response.bytes().await?)?;
            if !items.is_empty() || wait == 0 {
                return Ok(items.into_iter().map(|reply| reply.text).reduce(|all, next| format!("{all}\n{next}")));
            }
        }
    }

    /// Waits until a server made for the purpose has hung up and saved its call.
    pub async fn close(self) {
        if let Some((server, _)) = &self.own {
            server.cancel_calls();
            server.drain().await;
        }
    }

    fn addressed(&self, mut request: Json) -> Json {
        (request["to"], request["from"]) = (json!(self.party.to), json!(self.party.from));
        request
    }
}
