//! The command line.

mod prepare;
mod replay;
mod serve;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::{Parser, Subcommand};

use crate::script::simulated::Cast;
use crate::script::{PhraseBook, bookings};

/// Load tests for a server that answers Twilio Media Streams.
#[derive(Parser)]
#[command(name = "loadtest", version, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Play calls at a server: exit 0 within the budget, 2 if it is missed, 3 if the generator was too slow to tell
    Replay(Box<replay::Args>),
    /// Run the real server with engines that cost nothing
    Serve(serve::Args),
    /// Speak the simulated calls ahead of time, and write their contracts for `earwitness serve`
    Prepare(prepare::Args),
}

#[derive(clap::Args)]
struct Cache {
    /// Where the simulated calls' speech is kept [default: ~/.cache/earwitness/loadtest]
    #[arg(long, value_name = "FOLDER", env = "EARWITNESS_LOADTEST_CACHE")]
    cache: Option<PathBuf>,
}

impl Cache {
    fn book(&self) -> anyhow::Result<PhraseBook> {
        let usual = || Some(dirs::cache_dir()?.join("earwitness/loadtest"));
        self.cache
            .clone()
            .or_else(usual)
            .map(PhraseBook)
            .context("there is no cache folder here; give one with --cache")
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Simulated calls")]
struct Simulated {
    /// How many different calls to make, up to 1000 [default: one for each call, up to 64]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=bookings::COUNT as u64))]
    scripts: Option<u64>,
    /// The far end's Piper voice
    #[arg(long, value_name = "NAME", default_value = "en_US-john-medium")]
    voice: String,
    /// Where models are kept
    #[arg(long, value_name = "FOLDER", env = "EARWITNESS_MODELS_DIR")]
    models_dir: Option<PathBuf>,
    #[command(flatten)]
    cache: Cache,
}

impl Simulated {
    /// Each script takes a few seconds of CPU to speak, the first time.
    const USUALLY_AT_MOST: u64 = 64;

    fn count(&self, calls: Option<u64>) -> usize {
        self.scripts.unwrap_or(calls.unwrap_or(u64::MAX).min(Self::USUALLY_AT_MOST)) as usize
    }

    fn cast(&self) -> anyhow::Result<Cast> {
        Ok(Cast { book: self.cache.book()?, voice: self.voice.clone(), models: self.models_dir.clone() })
    }
}

/// In UTC, so that the generator and a server in another zone agree on the month.
fn today() -> jiff::civil::Date {
    jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::now()).date()
}

/// Runs the `loadtest` command with the process's arguments.
pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // clap exits with 2 for a mistake, which here would mean a missed budget.
        Err(error) => {
            _ = error.print();
            return ExitCode::from(u8::from(error.use_stderr()));
        }
    };
    // The usual soft limit of 1,024 is too few for as many calls.
    _ = rlimit::increase_nofile_limit(u64::MAX);
    let result = match cli.command {
        Command::Replay(args) => replay::run(*args),
        Command::Serve(args) => serve::run(args),
        Command::Prepare(args) => prepare::run(&args),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {}", format!("{error:#}").replace(|it: char| it.is_control() && it != '\n', " "));
        ExitCode::FAILURE
    })
}
