//! `earwitness serve`.

use std::fs::File;
use std::future::pending;
use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use tokio::net::TcpListener;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::timeout;

use super::{client, input, sign_in};
use crate::tunnel::Tunnel;
use crate::{AgentSettings, Answering, Config, Engines, Job, Server, telemetry};

/// How long calls that were ended at once may take to be saved. Only a store that is down takes longer.
const LAST_WRITES: Duration = Duration::from_secs(15);

#[derive(clap::Args)]
pub(super) struct Args {
    /// The address to listen on [default: 127.0.0.1:4242]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<SocketAddr>,
    /// The job for calls that come in, in JSON or YAML [default: take a message]
    #[arg(long, value_name = "FILE")]
    contract: Option<PathBuf>,
    /// Let this ConversationRelay application do the talking [default: the config's agents, or the built-in one]
    #[arg(long, value_name = "WS_URL")]
    relay: Option<String>,
    /// Get a public address from cloudflared or ngrok
    #[arg(long)]
    tunnel: bool,
}

pub(super) async fn run(args: Args, mut config: Config) -> anyhow::Result<ExitCode> {
    config.listen = args.listen.unwrap_or(config.listen);
    if let Some(url) = &args.relay {
        config.agents.insert(0, AgentSettings::relay(url).map_err(anyhow::Error::msg)?);
    }
    let answering = answering(args.contract.as_deref(), &config)?;
    serve(config, answering, None, args.tunnel).await
}

/// Runs `earwitness serve`, with its logs, signals and drain, on other engines than the embedded ones.
pub async fn serve_with(config: Config, answering: Answering, engines: Engines) -> anyhow::Result<ExitCode> {
    serve(config, answering, Some(engines), false).await
}

async fn serve(
    config: Config,
    answering: Answering,
    engines: Option<Engines>,
    tunnelled: bool,
) -> anyhow::Result<ExitCode> {
    let _spans = telemetry::start(config.log).context("cannot send spans; check the OTEL_ variables")?;
    // The usual soft limit of 1,024 open files runs out at about 300 calls.
    _ = rlimit::increase_nofile_limit(u64::MAX);
    let mut stop = Stop::new()?;
    let (server, mut tunnel, _address) = tokio::select! {
        started = start(config, answering, engines, tunnelled) => started?,
        () = stop.asked() => return Ok(ExitCode::SUCCESS),
    };

    let tunnel_closed = async {
        match &mut tunnel {
            Some(tunnel) => tunnel.closed().await,
            None => pending().await,
        }
    };
    let lost = tokio::select! {
        () = stop.asked() => None,
        program = tunnel_closed => Some(program),
    };
    tracing::info!("stopping once the calls in progress have ended; signal again to end them now");
    tokio::select! {
        () = server.drain() => {}
        () = stop.asked() => {
            server.cancel_calls();
            let unsaved = "some calls could not be saved; the next start closes them";
            timeout(LAST_WRITES, server.drain()).await.ok().context(unsaved)?;
        }
    }
    match lost {
        Some(program) => bail!("{program} exited, so the public address is gone"),
        None => Ok(ExitCode::SUCCESS),
    }
}

/// Reads the contracts for incoming calls. Each is checked now, so that none can fail a caller later.
pub fn answering(usual: Option<&Path>, config: &Config) -> anyhow::Result<Answering> {
    let load = |path: &Path, ours: &str| {
        Job::for_agents(Arc::new(input::contract(path)?), &config.agents, ours)
            .and_then(|job| job.voiced_by(&config.engines))
            .with_context(|| format!("cannot run the contract {}", path.display()))
    };
    let mut answering = Answering::from(usual.or(config.contract.as_deref()).map(|path| load(path, "")).transpose()?);
    for (number, path) in &config.numbers {
        let is_whole = number.starts_with('+') && !number.contains(char::is_alphabetic);
        ensure!(is_whole, "write each of [numbers] with its country code, such as \"+12025550100\"; not {number:?}");
        answering.add(number, load(path, number)?);
    }
    Ok(answering)
}

/// Takes the listen address, and with a tunnel makes that the public URL.
pub(super) async fn listen(config: &mut Config, tunnelled: bool) -> anyhow::Result<(TcpListener, Option<Tunnel>)> {
    let listener = Server::bind(config).await?;
    let tunnel = if tunnelled { Some(Tunnel::open(listener.local_addr()?).await?) } else { None };
    config.public_url = tunnel.as_ref().map(|tunnel| tunnel.url.clone()).or(config.public_url.take());
    Ok((listener, tunnel))
}

async fn start(
    mut config: Config,
    answering: Answering,
    engines: Option<Engines>,
    tunnelled: bool,
) -> anyhow::Result<(Server, Option<Tunnel>, File)> {
    let (listener, tunnel) = listen(&mut config, tunnelled).await?;
    let (server, data_dir) = (Server::start(listener, &config, answering).await?, config.data_dir()?);
    let address = client::announce(&data_dir, server.address())
        .with_context(|| format!("cannot write in {}", data_dir.display()))?;
    tracing::info!("listening on {}; loading the models", server.address());
    let engines = match engines {
        Some(engines) => engines,
        None => Engines::load(&config).await?,
    };
    server.open(engines).await;
    tracing::info!("ready; calls are saved in {}", data_dir.display());
    let webhooks = server.carrier_webhooks();
    if webhooks.is_empty() {
        tracing::warn!("no carrier is set up, so only `sim:` calls work; for Twilio, set TWILIO_AUTH_TOKEN");
    }
    if webhooks.is_empty() || webhooks.iter().any(|(carrier, _)| *carrier == "twilio") {
        tracing::info!("Twilio's voice webhook is POST {}", server.webhook());
    }
    for (carrier, webhook) in webhooks {
        match (carrier, webhook) {
            ("wavix", _) => tracing::info!("the webhook for wavix is a secret; `earwitness setup wavix` shows it"),
            ("twilio", _) | (_, None) => {}
            (_, Some(webhook)) => tracing::info!("the webhook for {carrier} is POST {webhook}"),
        }
    }
    sign_in::offer(&server).await;
    Ok((server, tunnel, address))
}

/// The signals that ask the server to stop.
pub(super) struct Stop([Signal; 2]);

impl Stop {
    pub fn new() -> io::Result<Self> {
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    pub async fn asked(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}
