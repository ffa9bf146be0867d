//! Posts results and alerts from the store's outbox, as Standard Webhooks specifies. Each arrives at least once.

mod signature;

use std::time::Duration;

use earwitness_engines::cloud::retry_after;
use earwitness_store::{Settings, Store, Webhook};
use jiff::Timestamp;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Response, redirect};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use url::{Host, Url};

use signature::Keys;

/// How long a receiver has to answer.
const TIMEOUT: Duration = Duration::from_secs(15);
/// How long a webhook is left to this process. If it dies, another sends the webhook after this.
const LEASE: Duration = Duration::from_secs(20);
/// How often the outbox is looked at.
const POLL: Duration = Duration::from_millis(250);
/// The most requests under way.
const AT_ONCE: usize = 16;
/// How long a server that is stopping goes on sending.
const LAST_POSTS: Duration = Duration::from_secs(5);

/// Why webhooks cannot be sent with these settings.
#[derive(Debug, thiserror::Error)]
pub enum WebhookError {
    /// The address is not one that can be posted to.
    #[error("store.webhook_url (EARWITNESS_WEBHOOK_URL) must start with https:// or http://")]
    Url,
    /// There is no key to sign with.
    #[error(
        "store.webhook_secret (EARWITNESS_WEBHOOK_SECRET) must be `whsec_` and 24 to 64 bytes in base64; \
         make one with `echo whsec_$(openssl rand -base64 32)`"
    )]
    Secret,
    /// The system's TLS could not be set up.
    #[error("cannot make the client for webhooks")]
    Client(#[from] reqwest::Error),
}

/// Empties the outbox. Any number of nodes can run one.
#[derive(Clone)]
pub(crate) struct Sender {
    store: Store,
    client: Client,
    url: Url,
    keys: Keys,
    /// Changes at each look that finds nothing due and nothing under way.
    idle: watch::Sender<()>,
}

impl Sender {
    /// `None` if no address is set.
    pub fn new(store: Store, settings: &Settings) -> Result<Option<Self>, WebhookError> {
        let Some(url) = settings.webhook_url.clone() else { return Ok(None) };
        let local = match (url.scheme(), url.host()) {
            ("http" | "https", Some(Host::Domain(name))) => name == "localhost",
            ("http" | "https", Some(Host::Ipv4(address))) => address.is_loopback(),
            ("http" | "https", Some(Host::Ipv6(address))) => address.is_loopback(),
            _ => return Err(WebhookError::Url),
        };
        let keys = settings.webhook_secret.as_deref().and_then(Keys::parse).ok_or(WebhookError::Secret)?;
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = Client::builder()
            .user_agent(concat!("earwitness/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .timeout(TIMEOUT);
        let client = if local { client.no_proxy() } else { client }.build()?;
        Ok(Some(Self { store, client, url, keys, idle: watch::Sender::default() }))
    }

    /// Runs until it is dropped.
    pub async fn run(self) {
        let mut posts = JoinSet::new();
        loop {
            while posts.try_join_next().is_some() {}
            // The store reports an outage itself, and the outbox keeps.
            let due = self.store.lease_webhooks((AT_ONCE - posts.len()) as u32, LEASE).await.unwrap_or_default();
            for webhook in due {
                posts.spawn(self.clone().deliver(webhook));
            }
            if posts.is_empty() {
                self.idle.send_replace(());
            }
            if posts.len() == AT_ONCE {
                posts.join_next().await;
            } else {
                sleep(POLL).await;
            }
        }
    }

    /// Waits a short while for what is due now, so that the last calls' results need not wait for the next start.
    pub async fn flush(&self) {
        let mut idle = self.idle.subscribe();
        // The first look may have begun before the last result was stored.
        _ = timeout(LAST_POSTS, async { (idle.changed().await, idle.changed().await) }).await;
    }

    async fn deliver(self, webhook: Webhook) {
        let noted = match self.post(&webhook).await {
            Ok(answer) if answer.status().is_success() => self.store.webhook_delivered(&webhook).await,
            failed => {
                let wait = failed.as_ref().ok().and_then(|answer| retry_after(answer.headers()));
                // The address may hold a secret.
                let why = failed.map_or_else(
                    |error| format!("{:#}", anyhow::Error::new(error.without_url())),
                    |answer| format!("the receiver answered {}", answer.status()),
                );
                self.store.webhook_failed(&webhook, wait).await.map(|next| match next {
                    Some(next) => tracing::warn!(id = webhook.id, %next, "a webhook will be sent again: {why}"),
                    None => tracing::error!(id = webhook.id, "a webhook is given up: {why}"),
                })
            }
        };
        if let Err(error) = noted {
            tracing::warn!(id = webhook.id, "a webhook may be sent twice: {}", error.with_cause());
        }
    }

    async fn post(&self, webhook: &Webhook) -> reqwest::Result<Response> {
        let now = Timestamp::now().as_second();
        self.client
            .post(self.url.clone())
            .header(CONTENT_TYPE, "application/json")
            .header("webhook-id", &webhook.id)
            .header("webhook-timestamp", now)
            .header("webhook-signature", self.keys.sign(&webhook.id, now, &webhook.body))
            .body(webhook.body.clone())
            .send()
            .await
    }
}
