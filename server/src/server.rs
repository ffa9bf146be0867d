//! The server's life: bind, take calls once the engines are ready, and stop.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use earwitness_engines::ModelError;
use earwitness_simulator::{AgentKind, Play, Scenario};
use earwitness_sip_bridge::{BadPublicUrl, PublicUrl, Reception, SettingsError, twilio};
use earwitness_store::{Store, StoreError};
use futures_util::future::join_all;
use tokio::net::TcpListener;
use tokio::sync::broadcast;
use tokio::task::JoinSet;

use crate::carriers::Carriers;
use crate::config::{Config, ConfigError};
use crate::desk::Desk;
use crate::dialler::Dialler;
use crate::engines::Engines;
use crate::job::Answering;
use crate::policy::Policy;
use crate::sockets::{local_url, serve};
use crate::switchboard::{Notice, Operator, Switchboard};
use crate::webhooks::{Sender, WebhookError};
use crate::{agents, api, carriers, console, upkeep};

/// Why the server cannot start.
#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    /// The address is taken or not ours.
    #[error("cannot listen on {0}; another server may be starting there. Stop it, or set --listen or `listen`")]
    Listen(SocketAddr, #[source] io::Error),
    /// The inference threads did not start.
    #[error("cannot start the inference threads")]
    Threads(#[source] io::Error),
    /// A setting is wrong.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// The public URL is wrong.
    #[error(transparent)]
    PublicUrl(#[from] BadPublicUrl),
    /// The node's own URL is wrong.
    #[error("node_url is not valid")]
    NodeUrl(#[source] BadPublicUrl),
    /// A carrier's settings are wrong.
    #[error(transparent)]
    Carrier(#[from] SettingsError),
    /// A route names no carrier that can place calls.
    #[error("dialling.routes names {0:?}, but no carrier of that name is set up with a phone number")]
    Route(String),
    /// The data folder or the database cannot be used.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The webhook settings are wrong.
    #[error(transparent)]
    Webhooks(#[from] WebhookError),
    /// A model cannot be had.
    #[error(transparent)]
    Model(#[from] ModelError),
}

/// A running server. Dropping it stops the listening and the dialling, but not calls in progress.
pub struct Server {
    address: SocketAddr,
    public_url: PublicUrl,
    operator: Arc<Operator>,
    carriers: Carriers,
    gate: api::Gate,
    dialler: Arc<Dialler>,
    webhooks: Option<Sender>,
    tasks: JoinSet<()>,
}

impl Server {
    /// Takes the configured address. This comes first, so that a port in use is reported at once.
    pub async fn bind(config: &Config) -> Result<TcpListener, ServeError> {
        TcpListener::bind(config.listen).await.map_err(|cause| ServeError::Listen(config.listen, cause))
    }

    /// Opens the store and starts the API. Until [`Server::open`], incoming calls get a busy signal and outgoing
    /// ones wait.
    pub async fn start(
        listener: TcpListener,
        config: &Config,
        answering: impl Into<Answering>,
    ) -> Result<Self, ServeError> {
        let mut server = Self::private(listener, config, Some(answering.into()), true).await?;
        server.webhooks = Sender::new(server.store().clone(), &config.store)?;
        if let Some(webhooks) = server.webhooks.clone() {
            server.tasks.spawn(webhooks.run());
        }
        if !config.dialling.paused {
            server.dial(None);
        }
        Ok(server)
    }

    /// A server that places no call until it is told which, and sends no webhooks.
    ///
    /// Unless it `hears_carriers`, it has none of their routes, and so cannot turn away another server's calls.
    pub(crate) async fn private(
        listener: TcpListener,
        config: &Config,
        answering: Option<Answering>,
        hears_carriers: bool,
    ) -> Result<Self, ServeError> {
        agents::check(&config.agents)?;
        let address = listener.local_addr().map_err(|cause| ServeError::Listen(config.listen, cause))?;
        let mut public_url: PublicUrl = config.public_url.clone().unwrap_or(format!("http://{address}")).parse()?;
        if let Some(node) = &config.node_url {
            public_url = public_url.with_node(node.parse().map_err(ServeError::NodeUrl)?);
        }
        let board = Switchboard::new(Config { listen: address, ..config.clone() }, open_store(config).await?).await?;
        let operator = Arc::new(Operator { board: board.clone(), answering });
        let carriers = carriers::open(config, &public_url, &Reception::new(operator.clone()))?;
        carriers.iter().for_each(|carrier| board.metrics.add_vendor(carrier.name()));
        let policy =
            Policy::new(config.dialling.clone(), carriers::routes(config, &carriers)?, config.timezone.clone());
        let desk = Desk::new(board, policy, carriers.clone());
        let home =
            if config.public_url.is_some() { public_url.clone() } else { local_url(address).as_str().parse()? };
        let gate = api::Gate::new(desk.store().clone(), &api_token(config)?, home.http(console::PATH));
        let routes = api::router(desk.clone(), gate.clone());
        let routes = if hears_carriers { routes.merge(carriers::router(&carriers)) } else { routes };

        let mut tasks = JoinSet::new();
        tasks.spawn(serve(listener, routes));
        tasks.spawn(upkeep::run(desk.clone()));
        Ok(Self { address, public_url, operator, carriers, gate, dialler: Dialler::new(desk), webhooks: None, tasks })
    }

    /// Starts placing every call that falls due, or `only` that one.
    pub(crate) fn dial(&mut self, only: Option<String>) {
        self.tasks.spawn(self.dialler.clone().run(only));
    }

    /// Renders the agent's first lines, then takes calls.
    pub async fn open(&self, engines: Engines) {
        _ = tokio::task::spawn_blocking(read_first_words).await;
        let jobs = self.operator.answering.iter().flat_map(Answering::worth_preparing).collect();
        self.operator.board.open(engines, jobs).await;
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Where Twilio's voice webhook must point.
    pub fn webhook(&self) -> url::Url {
        self.public_url.http(twilio::VOICE_PATH)
    }

    /// Each carrier that is set up, with the address that its numbers must point at.
    pub fn carrier_webhooks(&self) -> Vec<(&'static str, Option<url::Url>)> {
        self.carriers.iter().map(|carrier| (carrier.name(), carrier.webhook())).collect()
    }

    /// A link that signs one browser in to the console. It is a secret until it is used or expires.
    pub async fn sign_in_link(&self) -> Result<url::Url, StoreError> {
        Ok(self.gate.link(None).await?.url)
    }

    /// Where its calls are kept.
    pub fn store(&self) -> &Store {
        &self.operator.board.store
    }

    /// What happens on calls from now on. A reader that falls behind loses the oldest notices.
    pub fn notices(&self) -> broadcast::Receiver<Notice> {
        self.operator.board.notices()
    }

    /// Refuses new calls, and waits until those in progress have ended and are saved. Queued calls stay queued.
    pub async fn drain(&self) {
        self.operator.board.stop_admitting();
        self.dialler.idle().await;
        self.operator.board.all_ended().await;
        join_all(self.carriers.iter().map(|carrier| carrier.settle())).await;
        if let Some(webhooks) = &self.webhooks {
            webhooks.flush().await;
        }
    }

    /// Ends the calls in progress, each with the reason `cancelled`.
    pub fn cancel_calls(&self) {
        self.operator.board.cancel_calls();
    }
}

/// The first words that a process reads build its tables of phrases, which would hold up the first calls' audio.
fn read_first_words() {
    let scenario = Scenario::built_in("restaurant-reservation-en").expect("it is built in");
    _ = AgentKind::BuiltIn.play(&Play::new(&scenario, scenario.seed));
}

/// Opens the configured store, and takes in any call folders that it does not know yet.
pub(crate) async fn open_store(config: &Config) -> Result<Store, ServeError> {
    let store = Store::open(&config.data_dir()?, &config.store_settings()).await?;
    for (folder, error) in store.import().await?.skipped {
        tracing::warn!("the call in {} is left out: {error}", folder.display());
    }
    Ok(store)
}

/// The full token that is set, or else the saved one, which is made on first use.
pub(crate) fn api_token(config: &Config) -> Result<String, ServeError> {
    match config.api_token.clone().filter(|token| !token.is_empty()) {
        Some(token) => Ok(token),
        None => Ok(earwitness_store::api_token(&config.data_dir()?)?),
    }
}
