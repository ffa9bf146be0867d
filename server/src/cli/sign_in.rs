//! `earwitness console`, and the link that `serve` prints.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Context;
use reqwest::Method;
use serde::Deserialize;
use url::Url;

use super::client::{self, Client};
use crate::api::LINK_MINUTES;
use crate::{Config, Server, console, server};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Sign in to the server at this address [default: the one running on the data folder]
    #[arg(long, value_name = "URL", env = "EARWITNESS_SERVER_URL")]
    server: Option<Url>,
}

pub(super) async fn run(args: Args, config: &Config) -> anyhow::Result<ExitCode> {
    #[derive(Deserialize)]
    struct Link {
        url: Url,
    }

    let address = args.server.clone().or(client::running(&config.data_dir()?));
    let address =
        address.context("no server is running on this data folder; start `earwitness serve`, or use --server")?;
    let response = Client::new(address, server::api_token(config)?)?.v1(Method::POST, "/sign-in-links", None).await?;
    let Link { mut url } = serde_json::from_slice(&response.bytes().await?)?;
    // The server does not know the address by which it was reached.
    if let Some(server) = args.server {
        let fragment = url.fragment().unwrap_or_default();
        url = format!("{}{}#{fragment}", server.as_str().trim_end_matches('/'), console::PATH).parse()?;
    }
    eprintln!("{}", invitation());
    writeln!(io::stdout(), "{url}")?;
    Ok(ExitCode::SUCCESS)
}

/// Shows a link to a person at a terminal. Output that goes anywhere else is a log, and so gets none.
pub(super) async fn offer(server: &Server) {
    let link = if io::stderr().is_terminal() { server.sign_in_link().await.ok() } else { None };
    match link {
        Some(link) => _ = writeln!(io::stderr(), "\n{}\n{link}\n", invitation()),
        None => tracing::info!("for a link that signs in to the console, run `earwitness console`"),
    }
}

fn invitation() -> String {
    format!("Open the console with this link. It works once, within {LINK_MINUTES} minutes.")
}
