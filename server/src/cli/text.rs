//! `earwitness text`.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::ensure;
use serde_json::json;

use super::link::{Link, Party};
use super::show;
use crate::Config;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The words, up to 2,000 characters
    body: String,
    /// Then wait this long for a reply and print it: exit 2 if none comes
    #[arg(long, value_name = "SECONDS")]
    wait: Option<u32>,
    /// Print only JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    party: Party,
}

pub(super) async fn run(args: Args, config: &Config) -> anyhow::Result<ExitCode> {
    let link = Link::open(&args.party, config, false).await?;
    ensure!(args.wait.is_none() || link.hears_replies(), "replies come to a server; start `earwitness serve` first");
    let sent = link.text(json!({"body": args.body})).await?;
    if !args.json {
        let meaning = match sent.status.as_str() {
            "delivered" => "Delivered.",
            "simulated" => "Nothing was sent, as the contact is simulated.",
            "failed" => "Not delivered: the carrier says that it will not arrive.",
            _ => "The carrier has it, and has not reported delivery.",
        };
        eprintln!("{meaning}");
    }
    let reply = match args.wait.filter(|_| sent.status != "failed") {
        Some(seconds) => link.reply(sent.cursor, Duration::from_secs(seconds.into())).await?,
        None => None,
    };
    link.close().await;
    if args.json {
        let mut report = json!(sent);
        report["reply"] = json!(reply);
        writeln!(io::stdout(), "{report:#}")?;
    } else if let Some(reply) = &reply {
        writeln!(io::stdout(), "{}", show::plain_lines(reply))?;
    }
    let is_done = if args.wait.is_some() { reply.is_some() } else { sent.delivered || args.party.is_simulated() };
    Ok(ExitCode::from(if is_done { 0 } else { 2 }))
}
