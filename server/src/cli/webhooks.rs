//! `earwitness webhooks`.

use std::io::{self, Write};
use std::process::ExitCode;

use earwitness_store::Outbox;

use crate::{Config, server};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Queue again those that were given up
    #[arg(long)]
    retry: bool,
}

pub(super) async fn run(args: Args, config: &Config) -> anyhow::Result<ExitCode> {
    let store = server::open_store(config).await?;
    if args.retry {
        store.retry_webhooks().await?;
    }
    let Outbox { pending, given_up } = store.outbox().await?;
    writeln!(io::stdout(), "{pending} waiting, {given_up} given up")?;
    Ok(ExitCode::SUCCESS)
}
