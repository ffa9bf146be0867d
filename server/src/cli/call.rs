//! `earwitness call`.

use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail};
use console::style;
use earwitness_call::{Event, EventKind};
use earwitness_evidence::Verdict;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use url::Url;

use super::client::{self, Client};
use super::serve::{self, Stop};
use super::{input, show};
use crate::desk::SIMULATOR;
use crate::tunnel::Tunnel;
use crate::{Config, Engines, Server, server};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A phone number, or sim:SCENARIO for a simulated callee
    #[arg(long, value_name = "NUMBER")]
    to: String,
    /// The job, in JSON or YAML [default for sim: the scenario's own]
    #[arg(long, value_name = "FILE")]
    contract: Option<PathBuf>,
    /// Dial a real number without asking
    #[arg(long, short)]
    yes: bool,
    /// Play a simulated call at once, in text
    #[arg(long)]
    fast: bool,
    /// Print only the finished call, as JSON
    #[arg(long)]
    json: bool,
    /// Place it through this server [default: the one running on the data folder, or else one just for this call]
    #[arg(long, value_name = "URL", env = "EARWITNESS_SERVER_URL")]
    server: Option<Url>,
    /// If no server is running, the address to listen on for the carrier [default: 127.0.0.1:4242]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<SocketAddr>,
    /// If no server is running, get a public address from cloudflared or ngrok
    #[arg(long)]
    tunnel: bool,
}

pub(super) async fn run(args: Args, mut config: Config) -> anyhow::Result<ExitCode> {
    config.listen = args.listen.unwrap_or(config.listen);
    let contract = args.contract.as_deref().map(input::contract).transpose()?;
    let is_real = !args.to.starts_with(SIMULATOR);
    let (url, mut own) = match args.server.clone().or(client::running(&config.data_dir()?)) {
        Some(url) => (url, None),
        None => {
            let own = own_server(config.clone(), is_real, args.tunnel).await?;
            (client::local_url(own.0.address()), Some(own))
        }
    };
    let client = Client::new(url, server::api_token(&config)?)?;

    // It stays a draft until the last moment, so that giving up at any point leaves nothing that could ring later.
    let options = json!({"audio": args.fast.then_some(false)});
    let order = json!({"to": args.to, "contract": contract, "draft": true, "options": options});
    let draft = client.calls(Method::POST, "", Some(&order)).await?;
    let id = draft["id"].as_str().context("the server gave no call id")?;
    if is_real && !args.yes && !confirm(&draft)? {
        client.calls(Method::DELETE, &format!("/{id}"), None).await?;
        bail!("nothing was dialled; answer y, or pass --yes");
    }
    if let Some((server, _)) = &mut own {
        if draft["options"]["audio"] != false {
            server.open(Engines::load(&config).await?).await;
        }
        server.dial(Some(id.into()));
    }
    let mut stop = Stop::new()?;
    client.calls(Method::POST, &format!("/{id}/approve"), None).await?;
    if !args.json {
        writeln!(io::stdout(), "Calling {}. Ctrl-C hangs up.\n", show::value(&draft["to"]))?;
    }

    let hang_up = async {
        stop.asked().await;
        client.calls(Method::POST, &format!("/{id}/cancel"), None).await?;
        stop.asked().await;
        bail!("stopped before the call was saved; see `earwitness calls show {id}`")
    };
    tokio::select! {
        followed = client.follow(id, |event| if !args.json { _ = show_event(event) }) => followed?,
        stopped = hang_up => return stopped,
    }
    if let Some((server, _)) = &own {
        server.drain().await;
    }
    report(&client.calls(Method::GET, &format!("/{id}"), None).await?, args.json)
}

/// A carrier must find it at the usual address. A simulated call needs none.
pub(super) async fn own_server(
    mut config: Config,
    is_real: bool,
    tunnel: bool,
) -> anyhow::Result<(Server, Option<Tunnel>)> {
    if !is_real {
        config.listen = (Ipv4Addr::LOCALHOST, 0).into();
    }
    let (listener, tunnel) = serve::listen(&mut config, tunnel && is_real).await?;
    Ok((Server::private(listener, &config, None, is_real).await?, tunnel))
}

fn confirm(draft: &Json) -> io::Result<bool> {
    let minutes = draft["contract"]["budget"]["maxDurationMs"].as_u64().unwrap_or_default().div_ceil(60_000);
    let [to, from, goal] = [&draft["to"], &draft["from"], &draft["contract"]["goal"]].map(show::value);
    eprint!("This rings a real phone. Call {to} from {from} for `{goal}`, for up to {minutes} min? [y/N] ");
    let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
    Ok(matches!(answer.trim().to_ascii_lowercase().as_str(), "y" | "yes"))
}

fn show_event(event: &Event) -> io::Result<()> {
    let mut out = io::stdout();
    match &event.kind {
        EventKind::Final(said) => show::turn(&mut out, said, None),
        EventKind::Progress { verified, missing } => {
            let settled = verified.iter().map(|field| format!("✓ {field}"));
            let fields: Vec<_> = settled.chain(missing.iter().map(|field| format!("? {field}"))).collect();
            writeln!(out, "{:21}{}", "", style(show::plain(&fields.join("  "))).dim())
        }
        EventKind::Error { message, .. } => writeln!(out, "{}", style(show::plain(message)).red()),
        _ => Ok(()),
    }
}

fn report(call: &Json, as_json: bool) -> anyhow::Result<ExitCode> {
    let (mut out, verdict) = (io::stdout(), Verdict::deserialize(&call["result"])?);
    if as_json {
        writeln!(out, "{call:#}")?;
    } else {
        writeln!(out)?;
        show::verdict(&mut out, &verdict)?;
        writeln!(out, "{} {}", style("Ended:").bold(), show::value(&call["endReason"]))?;
        writeln!(out, "{} {}", style("Call:").bold(), show::value(&call["id"]))?;
    }
    Ok(ExitCode::from(if verdict.complete { 0 } else { 2 }))
}
