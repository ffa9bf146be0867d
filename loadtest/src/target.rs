//! The server under test. Every request goes from here, and only to an address that the user gave.

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use earwitness_call::{EndReason, Event};
use earwitness_evidence::Status;
use earwitness_sip_bridge::CallInfo;
use earwitness_sip_bridge::twilio::{AuthToken, Invitation, SIGNATURE_HEADER, StandIn, StandInError, VOICE_PATH};
use jiff::Timestamp;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Map, Value as Json};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config};
use url::Url;

/// Twilio's own ceiling on a request.
const TIMEOUT: Duration = Duration::from_secs(15);
/// The buffer is zeroed before every read, so the default of 128 KiB would cost more than the frame.
const READ_BUFFER_BYTES: usize = 2048;
const TASKS_METRIC: &str = "earwitness_runtime_tasks ";

pub(crate) type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

pub(crate) struct Target {
    pub webhook: Url,
    pub account_sid: String,
    /// Where else a stream may go, as to the nodes behind a load balancer.
    stream_hosts: Vec<String>,
    twilio: StandIn,
    auth_token: AuthToken,
    api_token: Option<String>,
    http: reqwest::Client,
}

/// A call, as far as the server's API is asked about it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Listed {
    pub id: String,
    pub carrier_id: Option<String>,
    pub contract: Json,
    pub end_reason: Option<EndReason>,
    pub result: Option<Outcome>,
}

#[derive(Deserialize)]
pub(crate) struct Outcome {
    pub status: Status,
    pub fields: Map<String, Json>,
}

#[derive(Deserialize)]
struct Page {
    items: Vec<Listed>,
    next: Option<String>,
}

impl Target {
    /// `address` is the voice webhook, or the server's root.
    pub fn new(
        mut address: Url,
        auth_token: AuthToken,
        account_sid: String,
        api_token: Option<String>,
        stream_hosts: Vec<String>,
    ) -> anyhow::Result<Self> {
        ensure!(["http", "https"].contains(&address.scheme()), "the address must begin with http:// or https://");
        if address.path() == "/" {
            address.set_path(VOICE_PATH);
        }
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).timeout(TIMEOUT);
        let twilio = StandIn::new(address.clone(), auth_token.clone(), None)?.with_account_sid(&account_sid);
        Ok(Self { webhook: address, account_sid, stream_hosts, twilio, auth_token, api_token, http: http.build()? })
    }

    /// Posts the webhook. None is a busy signal.
    pub async fn ring(&self, call: &CallInfo) -> anyhow::Result<Option<Invitation>> {
        match self.twilio.post_webhook(call).await {
            Ok(invitation) => Ok(Some(invitation)),
            Err(StandInError::Busy) => Ok(None),
            Err(StandInError::Refused { status: 403, .. }) => bail!(
                "the webhook answered 403; TWILIO_AUTH_TOKEN and TWILIO_ACCOUNT_SID must be the server's, \
                 and the address must be its public URL"
            ),
            Err(StandInError::Refused { status, .. }) => bail!("the webhook answered {status}"),
            Err(error) => Err(error.into()),
        }
    }

    /// Opens the stream that the webhook asked for.
    pub async fn connect(&self, invitation: &Invitation) -> anyhow::Result<Socket> {
        let url: Url = invitation.url.parse().context("the stream's address is no URL")?;
        let host = host_of(&url);
        ensure!(
            host == host_of(&self.webhook) || self.stream_hosts.iter().any(|it| it.eq_ignore_ascii_case(&host)),
            "the server wants the stream at {host}, which was not given; if it is yours, add `--stream-host {host}`"
        );
        let mut request = url.as_str().into_client_request()?;
        request.headers_mut().insert(SIGNATURE_HEADER, self.auth_token.sign(&invitation.url, &[]).try_into()?);
        let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES).write_buffer_size(0);
        let opening = timeout(TIMEOUT, connect_async_with_config(request, Some(config), true));
        Ok(opening.await.context("the stream did not open in time")?.context("the stream did not open")?.0)
    }

    pub fn has_api(&self) -> bool {
        self.api_token.is_some()
    }

    /// The incoming calls that were made from `since` on.
    pub async fn calls(&self, since: Timestamp) -> anyhow::Result<Vec<Listed>> {
        self.list(&[("direction", "inbound"), ("since", &since.to_string())]).await
    }

    /// The event log of a call that has ended.
    pub async fn events(&self, id: &str) -> anyhow::Result<Vec<Event>> {
        let stream = self.request(Method::GET, &format!("v1/calls/{id}/events"), &[]).await?;
        Ok(stream.lines().filter_map(|line| serde_json::from_str(line.strip_prefix("data:")?).ok()).collect())
    }

    /// Cancels a call as an operator would.
    pub async fn cancel(&self, call: &CallInfo) -> anyhow::Result<()> {
        let live = self.list(&[("status", "live"), ("number", &call.from)]).await?;
        let ours =
            live.iter().find(|it| it.carrier_id.as_ref() == Some(&call.sid)).context("the call is not listed")?;
        self.request(Method::POST, &format!("v1/calls/{}/cancel", ours.id), &[]).await.map(drop)
    }

    /// The tasks that are alive in the server's runtime.
    pub async fn tasks(&self) -> Option<f64> {
        let metrics = self.request(Method::GET, "metrics", &[]).await.ok()?;
        metrics.lines().find_map(|line| line.strip_prefix(TASKS_METRIC)?.parse().ok())
    }

    async fn list(&self, filter: &[(&str, &str)]) -> anyhow::Result<Vec<Listed>> {
        let (mut calls, mut cursor) = (Vec::new(), None::<String>);
        loop {
            let mut query = [filter, &[("limit", "100")]].concat();
            query.extend(cursor.as_deref().map(|cursor| ("cursor", cursor)));
            let page: Page = serde_json::from_str(&self.request(Method::GET, "v1/calls", &query).await?)?;
            calls.extend(page.items);
            cursor = page.next;
            if cursor.is_none() {
                return Ok(calls);
            }
        }
    }

    async fn request(&self, method: Method, path: &str, query: &[(&str, &str)]) -> anyhow::Result<String> {
        let token = self.api_token.as_ref().context("EARWITNESS_API_TOKEN is not set")?;
        // The API lies beside `twilio/`, under whatever path a proxy adds.
        let mut url = self.webhook.join(&format!("../{path}"))?;
        url.query_pairs_mut().extend_pairs(query);
        let response = self.http.request(method, url).bearer_auth(token).send().await?;
        ensure!(response.status().is_success(), "the API answered {}", response.status());
        Ok(response.text().await?)
    }
}

fn host_of(url: &Url) -> String {
    format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default())
}
