//! `earwitness demo`.

use std::io::{self, Write};
use std::process::ExitCode;

use console::style;
use earwitness_simulator::{Impairments, Scenario};
use jiff::civil::Date;
use serde_json::json;

use super::show;
use crate::{Config, Rehearsal, Store};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Call a restaurant that is full
    #[arg(long)]
    full: bool,
    /// Vary what the restaurant says
    #[arg(long)]
    seed: Option<u64>,
    /// Print only JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(args: Args, config: &Config) -> anyhow::Result<ExitCode> {
    let scenario = scenario(config.today(), args.full)?;
    let rehearsal =
        Rehearsal { scenario: &scenario, seed: args.seed.unwrap_or(scenario.seed), line: Impairments::default() };
    let mut out = io::stdout();
    if args.json {
        let call = rehearsal.run(config, |_, _| {}).await?;
        let record = &call.record;
        let report = json!({
            "result": record.result,
            "metrics": record.metrics,
            "savedPath": call.saved,
            "recordingPath": call.saved.join(Store::RECORDING),
            "endReason": record.end_reason,
            "calleeTruth": call.truth,
            "transcript": record.transcript,
        });
        writeln!(out, "{report:#}")?;
        return Ok(ExitCode::SUCCESS);
    }

    let brief = scenario.brief.as_deref().unwrap_or(&scenario.title);
    writeln!(out, "{} {brief}", style("The job:").bold())?;
    writeln!(
        out,
        "Calling {}, a simulated restaurant, over Twilio Media Streams on this machine.\nIts lines are shown as the recogniser heard them.\n",
        scenario.persona.name
    )?;
    let call = rehearsal.run(config, |said, reply_time| _ = show::turn(&mut io::stdout(), said, reply_time)).await?;
    writeln!(out)?;
    show::verdict(&mut out, &call.record.result)?;
    writeln!(out, "\n{} {}", style("The restaurant's own book:").bold(), show::truth(&call.truth))?;
    show::latency(&mut out, &call.record.metrics.latency)?;
    writeln!(out, "{} {}", style("Recording:").bold(), call.saved.join(Store::RECORDING).display())?;
    Ok(ExitCode::SUCCESS)
}

pub(super) fn scenario(today: Date, full: bool) -> anyhow::Result<Scenario> {
    // For a month after it, "September 12th" still means the one that has passed, so the call is dated before it.
    let today = if ((9, 12)..=(10, 12)).contains(&(today.month(), today.day())) {
        Date::new(today.year(), 9, 1)?
    } else {
        today
    };
    let year = today.year() + i16::from(today.month() > 9);
    let text = include_str!("demo.yaml").replace("$YEAR", &year.to_string()).replace("$TODAY", &today.to_string());
    Ok(Scenario::parse(&text.replace("$TABLES", if full { "0" } else { "1" }))?)
}
