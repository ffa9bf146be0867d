//! `earwitness ask`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::anyhow;
use earwitness_call::{Event, EventKind};
use serde_json::json;

use super::link::{Link, Party};
use super::serve::Stop;
use super::show;
use crate::Config;
use crate::owner::AskStatus;

#[derive(clap::Args)]
pub(super) struct Args {
    /// What to read out. It may be Markdown
    question: String,
    /// Ask for approval, and exit 0 only on a clear, unconditional yes
    #[arg(long)]
    approve: bool,
    /// How long the contact has to answer, from 30 to 300 [default: 120]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u32>,
    /// Print only JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    party: Party,
}

/// The answer alone goes to standard output, so that a script can take it.
pub(super) async fn run(args: Args, config: &Config) -> anyhow::Result<ExitCode> {
    let mut link = Link::open(&args.party, config, true).await?;
    let mut stop = Stop::new()?;
    let question = json!({"question": args.question, "approve": args.approve, "timeoutSeconds": args.timeout});
    let (id, outcome) = link.ask(question).await?;
    let show_turn = |event: &Event| {
        if let (EventKind::Final(said), false) = (&event.kind, args.json) {
            _ = show::turn(&mut io::stderr(), said, None);
        }
    };
    let watch = async {
        _ = link.client.follow(&id, show_turn).await;
        std::future::pending().await
    };
    let outcome = tokio::select! {
        outcome = outcome => outcome,
        () = stop.asked() => Err(anyhow!("stopped before there was an answer")),
        never = watch => never,
    };
    link.close().await;

    let (outcome, mut out) = (outcome?, io::stdout());
    if args.json {
        writeln!(out, "{:#}", json!(outcome))?;
    } else {
        let verdict = match (outcome.status, &outcome.reason) {
            _ if outcome.approved => "Approved.".to_owned(),
            (AskStatus::Completed, Some(reason)) => format!("Not approved: {}.", show::plain(reason)),
            (AskStatus::Completed, None) => "Answered.".to_owned(),
            (status, _) => {
                format!("No answer: {}. See `earwitness calls show {}`.", show::value(&json!(status)), show::plain(&id))
            }
        };
        eprintln!("\n{verdict}");
        if !outcome.answer.is_empty() {
            writeln!(out, "{}", show::plain(&outcome.answer))?;
        }
    }
    let is_done = if args.approve { outcome.approved } else { outcome.status == AskStatus::Completed };
    Ok(ExitCode::from(if is_done { 0 } else { 2 }))
}
