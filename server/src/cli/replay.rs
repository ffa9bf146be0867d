//! `earwitness replay`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use console::style;
use earwitness_call::{Event, EventKind, Record};
use earwitness_simulator::{At, Snapshot};
use earwitness_store::{StoreError, calls_dir, read_events};
use serde_json::{Value as Json, json};

use super::show;
use crate::{Config, Store, server};

/// How many calls are listed when none is named.
const LISTED: usize = 20;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A call's id, folder or events.jsonl [default: list the last 20]
    call: Option<PathBuf>,
    /// Show the state at this moment: milliseconds, or mm:ss.mmm
    #[arg(long, value_name = "TIME", requires = "call")]
    at: Option<At>,
    /// Show every event
    #[arg(long, requires = "call", conflicts_with = "json")]
    verbose: bool,
    /// Print only JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args, config: &Config) -> anyhow::Result<ExitCode> {
    let mut out = io::stdout().lock();
    let Some(call) = &args.call else { return list(&mut out, config, args.json) };
    let events = events(call, config)?;
    if args.verbose {
        let mut shown = events.iter().filter(|event| args.at.is_none_or(|at| At(event.t) <= at));
        shown.try_for_each(|event| writeln!(out, "{} {}", At(event.t), show::plain(&json!(event.kind).to_string())))?;
    }
    match (args.at, args.json) {
        (Some(at), true) => writeln!(out, "{:#}", json!(Snapshot::of(&events, at)?))?,
        (Some(at), false) => moment(&mut out, &Snapshot::of(&events, at)?)?,
        (None, true) => writeln!(out, "{:#}", json!(Record::from_events(&events)?))?,
        (None, false) => whole(&mut out, &events)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn events(call: &Path, config: &Config) -> anyhow::Result<Vec<Event>> {
    if call.is_dir() {
        return Ok(read_events(call)?);
    }
    if call.is_file() {
        ensure!(
            call.ends_with(Store::EVENTS),
            "{} is no event log; name a call's folder or its {}",
            call.display(),
            Store::EVENTS
        );
        return Ok(read_events(&call.with_file_name(""))?);
    }
    let folder = calls_dir(&config.data_dir()?).join(call);
    if folder.is_dir() {
        return Ok(read_events(&folder)?);
    }
    // A call has no folder here if another node held it, or if recordings go to an object store.
    match super::block_on(async { Ok(server::open_store(config).await?.log(&call.to_string_lossy()).await) })? {
        Ok(events) if !events.is_empty() => Ok(events),
        Ok(_) | Err(StoreError::NotFound) => {
            bail!("there is no saved call {}; `earwitness replay` lists them", call.display())
        }
        Err(error) => Err(error.into()),
    }
}

fn whole(out: &mut impl Write, events: &[Event]) -> anyhow::Result<()> {
    let record = Record::from_events(events)?;
    record.transcript.iter().try_for_each(|said| show::turn(out, said, None))?;
    writeln!(out)?;
    show::verdict(out, &record.result)?;
    writeln!(out, "{} {}", style("Ended:").bold(), record.end_reason.as_str())?;
    if let Some(EventKind::Result { result }) = events.last().map(|event| &event.kind)
        && (result.status, &result.fields) != (record.result.status, &record.result.fields)
    {
        writeln!(out, "\nAt the time, the verdict was different:")?;
        show::verdict(out, result)?;
    }
    Ok(())
}

fn moment(out: &mut impl Write, snapshot: &Snapshot) -> io::Result<()> {
    snapshot.transcript.iter().try_for_each(|said| show::turn(out, said, None))?;
    let state = show::value(&json!(snapshot.agent_state));
    writeln!(out, "\n{} {state}", style(format!("At {}:", snapshot.at)).bold())?;
    for (field, value) in &snapshot.verified {
        writeln!(out, "  {} {}  {}", style("✓").green(), show::plain(field), show::plain(&value.to_string()))?;
    }
    for (field, question) in &snapshot.pending {
        writeln!(out, "  {} {}  {}", style("?").yellow(), show::plain(field), style(show::plain(question)).dim())?;
    }
    for voided in &snapshot.voided {
        let what =
            show::plain(&format!("{}  {}, voided at {}: “{}”", voided.field, voided.value, voided.at, voided.quote));
        writeln!(out, "  {} {what}", style("✗").red())?;
    }
    Ok(())
}

fn list(out: &mut impl Write, config: &Config, as_json: bool) -> anyhow::Result<ExitCode> {
    let calls = calls_dir(&config.data_dir()?);
    let entries = calls.exists().then(|| fs::read_dir(&calls)).transpose();
    let entries = entries.with_context(|| format!("cannot read {}", calls.display()))?;
    let mut folders: Vec<PathBuf> = entries.into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    // Ids sort by time.
    folders.sort();
    let mut rows: Vec<Json> = folders
        .iter()
        .rev()
        .filter(|folder| folder.join(Store::EVENTS).is_file())
        .take(LISTED)
        .map(|folder| row(folder))
        .collect();
    rows.reverse();
    if as_json {
        writeln!(out, "{:#}", Json::from(rows))?;
    } else if rows.is_empty() {
        writeln!(out, "No calls are saved in {}. Try `earwitness play --fast`.", calls.display())?;
    } else {
        for row in rows {
            let cell = |key| row.get(key).map(show::value).unwrap_or_default();
            let length = row["durationMs"].as_u64().map(|millis| At(millis).to_string()).unwrap_or_default();
            writeln!(
                out,
                "{}  {length:9}  {:20}  {}{}",
                cell("callId"),
                cell("status"),
                cell("job"),
                cell("unreadable")
            )?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn row(folder: &Path) -> Json {
    let call_id = folder.file_name().unwrap_or_default().to_string_lossy();
    let read = || {
        let events = read_events(folder)?;
        let Record { result, metrics, .. } = Record::from_events(&events)?;
        let job = events.iter().find_map(|event| match &event.kind {
            EventKind::CallStarted { contract, .. } => {
                Some(contract.target.scenario.as_ref().unwrap_or(&contract.goal))
            }
            _ => None,
        });
        anyhow::Ok(json!({"callId": call_id, "job": job, "status": result.status, "durationMs": metrics.duration_ms}))
    };
    read().unwrap_or_else(|error| json!({"callId": call_id, "unreadable": error.to_string()}))
}
