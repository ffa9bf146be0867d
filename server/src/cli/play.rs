//! `earwitness play`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::ensure;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use console::style;
use earwitness_call::{Record, Said};
use earwitness_simulator::{AgentKind, Echo, Impairments, Mutation, Play, Scenario, Score, Truth};
use earwitness_store::save_folder;
use serde_json::json;

use super::show;
use crate::{Config, Rehearsal};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A built-in scenario's id, or a scenario file [default: restaurant-reservation with --fast, else its English twin]
    scenario: Option<String>,
    /// Play in text on a virtual clock, with no audio and no models
    #[arg(long)]
    fast: bool,
    /// Vary what the callee says [default: the scenario's seed]
    #[arg(long)]
    seed: Option<u64>,
    /// The agent: builtin, or with --fast pushover or stubborn
    #[arg(long, alias = "brain", default_value_t)]
    agent: AgentKind,
    /// Make the callee misbehave, as in `eval --adversarial`
    #[arg(long, requires = "fast", value_parser = mutation())]
    mutation: Option<Mutation>,
    /// Print only JSON
    #[arg(long)]
    json: bool,
    /// Leave out the conversation
    #[arg(long)]
    quiet: bool,
    /// Do not keep the call
    #[arg(long)]
    no_save: bool,
    #[command(flatten)]
    line: Line,
}

#[derive(clap::Args)]
#[group(conflicts_with = "fast")]
#[command(next_help_heading = "A bad line, in audio")]
struct Line {
    /// White noise at this level, such as -40
    #[arg(long, value_name = "DBFS", allow_negative_numbers = true)]
    noise: Option<f32>,
    /// An echo of the agent at this gain, such as -20
    #[arg(long, value_name = "DB", allow_negative_numbers = true)]
    echo: Option<f32>,
    /// How late the echo is
    #[arg(long, value_name = "MS", default_value_t = 150, requires = "echo")]
    echo_delay: u64,
    /// The share of packets that are lost, such as 0.02
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    loss: f64,
    /// The most that a packet is late by
    #[arg(long, value_name = "MS", default_value_t = 0)]
    jitter: u64,
}

fn mutation() -> impl TypedValueParser<Value = Mutation> {
    let named =
        |name: String| Mutation::ALL.into_iter().find(|mutation| mutation.name() == name).ok_or("no such mutation");
    PossibleValuesParser::new(Mutation::ALL.map(Mutation::name)).try_map(named)
}

/// A call that is over: its record, the callee's own, and its folder if it is kept.
type Outcome = (Record, Truth, Option<PathBuf>);

pub(super) fn run(args: &Args, config: &Config) -> anyhow::Result<ExitCode> {
    let default = if args.fast { "restaurant-reservation" } else { "restaurant-reservation-en" };
    let scenario = Scenario::find(args.scenario.as_deref().unwrap_or(default))?;
    let seed = args.seed.unwrap_or(scenario.seed);
    let on_turn = |said: &Said, reply_time| {
        if !args.json && !args.quiet {
            _ = show::turn(&mut io::stdout(), said, reply_time);
        }
    };
    let (record, truth, saved) = if args.fast {
        in_text(args, &scenario, seed, config, on_turn)?
    } else {
        super::block_on(in_audio(args, &scenario, seed, config, on_turn))?
    };
    let score = Score::new(&scenario, &record, &truth);

    let mut out = io::stdout();
    if args.json {
        let mut report = json!({
            "result": record.result,
            "intake": record.result.intake,
            "metrics": record.metrics,
            "score": score,
            "endReason": record.end_reason,
            "calleeTruth": truth,
            "transcript": record.transcript,
        });
        if let Some(saved) = saved {
            report["savedPath"] = saved.to_string_lossy().into();
        }
        writeln!(out, "{report:#}")?;
        return Ok(ExitCode::SUCCESS);
    }
    if !args.quiet {
        writeln!(out)?;
    }
    show::verdict(&mut out, &record.result)?;
    writeln!(out, "\n{} {}", style("The callee's own record:").bold(), show::truth(&truth))?;
    for disagreement in &score.disagreements {
        writeln!(out, "{} {}", style("False completion:").red().bold(), show::plain(disagreement))?;
    }
    writeln!(out, "{} {} of 100, {} points", style("Score:").bold(), score.overall, score.points)?;
    if !args.fast {
        show::latency(&mut out, &record.metrics.latency)?;
    }
    if let Some(saved) = saved {
        writeln!(out, "{} {}", style("Saved:").bold(), saved.display())?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Reply times on the virtual clock are not measurements, so `on_turn` gets none.
fn in_text(
    args: &Args,
    scenario: &Scenario,
    seed: u64,
    config: &Config,
    on_turn: impl Fn(&Said, Option<Duration>),
) -> anyhow::Result<Outcome> {
    let played = args.agent.play(&Play { mutation: args.mutation, ..Play::new(scenario, seed) })?;
    played.record.transcript.iter().for_each(|said| on_turn(said, None));
    let saved = if args.no_save { None } else { Some(save_folder(&config.data_dir()?, &played.events)?) };
    Ok((played.record, played.truth, saved))
}

async fn in_audio(
    args: &Args,
    scenario: &Scenario,
    seed: u64,
    config: &Config,
    on_turn: impl Fn(&Said, Option<Duration>),
) -> anyhow::Result<Outcome> {
    ensure!(args.agent == AgentKind::BuiltIn, "the agent `{}` plays in text only; add --fast", args.agent);
    let Line { noise, echo, echo_delay, loss, jitter } = args.line;
    let echo = echo.map(|gain_db| Echo { delay: Duration::from_millis(echo_delay), gain_db });
    let line = Impairments { noise_dbfs: noise, echo, loss, jitter: Duration::from_millis(jitter) };
    let scratch = args.no_save.then(tempfile::tempdir).transpose()?;
    let data_dir = scratch.as_ref().map(|scratch| scratch.path().to_owned()).or(config.data_dir.clone());
    let call = Rehearsal { scenario, seed, line }.run(&Config { data_dir, ..config.clone() }, on_turn).await?;
    Ok((call.record, call.truth, Some(call.saved).filter(|_| !args.no_save)))
}
