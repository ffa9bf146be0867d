//! `earwitness calls`. It works on the store itself, so it needs no running server.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use console::style;
use earwitness_call::EventKind;
use earwitness_store::{Filter, Status, Store, StoredCall};
use jiff::tz::TimeZone;
use serde_json::{Value as Json, json};

use super::{client, show};
use crate::api::CallView;
use crate::{Config, server};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    list: List,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List calls, newest first (the default)
    List(List),
    /// Show a call's job, transcript and verdict
    Show {
        id: String,
        /// Print only JSON
        #[arg(long)]
        json: bool,
    },
    /// Let a draft be dialled
    Approve { id: String },
    /// Write a call's files to a new folder, in oathra's layout
    Export {
        id: String,
        /// [default: the call's id]
        folder: Option<PathBuf>,
    },
    /// Delete calls, with their audio
    Delete {
        #[arg(required = true)]
        ids: Vec<String>,
    },
}

#[derive(clap::Args)]
struct List {
    /// Only calls at this stage: draft, queued, dialling, live or ended
    #[arg(long, value_parser = |name: &str| serde_json::from_value::<Status>(name.into()))]
    status: Option<Status>,
    /// How many
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Print only JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(args: Args, config: &Config) -> anyhow::Result<ExitCode> {
    let (store, mut out) = (server::open_store(config).await?, io::stdout());
    let cannot = |what: &str, id: &str| format!("cannot {what} {id}");
    match args.command.unwrap_or(Command::List(args.list)) {
        Command::List(args) => list(&store, &args).await?,
        Command::Show { id, json } => {
            let call = store.get(&id).await.with_context(|| cannot("show", &id))?;
            if json { writeln!(out, "{:#}", json!(CallView::from(call)))? } else { show(&store, &call).await? }
        }
        Command::Approve { id } => {
            let call = store.approve(&id).await.with_context(|| cannot("approve", &id))?;
            let is_served = config.store.database_url.is_some() || client::running(&config.data_dir()?).is_some();
            let next = if is_served { "" } else { " It will be dialled once `earwitness serve` is running." };
            writeln!(out, "Approved the call to {}.{next}", show::plain(&call.to))?;
        }
        Command::Export { id, folder } => {
            let folder = folder.unwrap_or_else(|| id.as_str().into());
            store.export(&id, &folder).await.with_context(|| cannot("export", &id))?;
            writeln!(out, "{}", folder.display())?;
        }
        Command::Delete { ids } => {
            for id in ids {
                store.delete(&id).await.with_context(|| cannot("delete", &id))?;
                writeln!(out, "Deleted {}.", show::plain(&id))?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn list(store: &Store, args: &List) -> anyhow::Result<()> {
    let (filter, mut out) = (Filter { status: args.status, ..Filter::default() }, io::stdout());
    let (mut calls, mut cursor) = (Vec::new(), None);
    loop {
        let page = store.list(&filter, cursor.as_deref(), args.limit - calls.len() as u32).await?;
        calls.extend(page.items);
        cursor = page.next;
        if cursor.is_none() || calls.len() as u32 >= args.limit {
            break;
        }
    }
    if args.json {
        writeln!(out, "{:#}", calls.into_iter().map(|call| json!(CallView::from(call))).collect::<Json>())?;
    } else if calls.is_empty() {
        writeln!(out, "There are no such calls. Try `earwitness call --to sim:restaurant-reservation-en`.")?;
    } else {
        calls.iter().try_for_each(|call| writeln!(out, "{}", row(call)))?;
    }
    Ok(())
}

fn row(call: &StoredCall) -> String {
    let when = TimeZone::system().to_datetime(call.created_at).strftime("%Y-%m-%d %H:%M");
    let state = show::value(&call.result.as_ref().map_or_else(|| json!(call.status), |result| json!(result.status)));
    let who = match call.direction {
        earwitness_store::Direction::Outbound => format!("to {}", call.to),
        earwitness_store::Direction::Inbound => format!("from {}", call.from.as_deref().unwrap_or("unknown")),
    };
    let reason = call.end_reason.map(|reason| reason.as_str()).unwrap_or_default();
    show::plain(&format!("{}  {when}  {state:10}  {reason:13}  {who}  {}", call.id, call.contract.goal))
}

async fn show(store: &Store, call: &StoredCall) -> anyhow::Result<()> {
    let mut out = io::stdout();
    writeln!(out, "{}\n", style(row(call)).bold())?;
    // Whoever approves a call must see all that the agent would be told.
    if matches!(call.status, Status::Draft | Status::Queued) {
        let order = json!({"contract": call.contract, "notBefore": call.not_before, "options": call.options});
        writeln!(out, "{}", show::plain_lines(&format!("{order:#}")))?;
    }
    for attempt in store.attempts(&call.id).await? {
        let facts = [attempt.route, attempt.carrier_id, attempt.outcome].into_iter().flatten().collect::<Vec<_>>();
        let line = format!("Attempt {} at {:.0}: {}", attempt.attempt, attempt.started_at, facts.join(", "));
        writeln!(out, "{}", style(show::plain(&line)).dim())?;
    }
    for event in store.log(&call.id).await? {
        match &event.kind {
            EventKind::Final(said) => show::turn(&mut out, said, None)?,
            EventKind::Error { message, .. } => writeln!(out, "{}", style(show::plain(message)).red())?,
            _ => {}
        }
    }
    if let Some(verdict) = &call.result {
        writeln!(out)?;
        show::verdict(&mut out, verdict)?;
    }
    Ok(())
}
