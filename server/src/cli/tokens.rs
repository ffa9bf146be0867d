//! `earwitness tokens`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use earwitness_store::{Scope, Token, Trial};
use jiff::{SignedDuration, Timestamp};

use super::show;
use crate::desk::SIMULATOR;
use crate::policy::Policy;
use crate::{Config, server};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Make a token and print it. Only its hash is kept, so it cannot be shown again
    Create(Create),
    /// List tokens
    List,
    /// Stop a token from working
    Revoke { id: String },
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    /// Everything
    Full,
    /// Read calls, proofs, the do-not-call list and metrics
    Read,
    /// Read metrics
    Metrics,
    /// Place a few calls to named numbers, and see only those
    Trial,
}

#[derive(clap::Args)]
pub(super) struct Create {
    /// Who or what it is for
    name: String,
    /// What it allows
    #[arg(long)]
    scope: Kind,
    /// For a trial: a number or sim:SCENARIO that it may call; repeat for more
    #[arg(long = "number", value_name = "NUMBER", required_if_eq("scope", "trial"))]
    numbers: Vec<String>,
    /// For a trial: how many calls in all [default: 3]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    calls: Option<u32>,
    /// For a trial: the longest call [default: 5]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    minutes: Option<u32>,
    /// For a trial: when it ends, such as 2027-03-01T18:00Z, or a span such as 48h [default: 24h]
    #[arg(long, value_name = "TIME", value_parser = until)]
    until: Option<Timestamp>,
}

fn until(text: &str) -> Result<Timestamp, &'static str> {
    let now = Timestamp::now();
    let time = text.parse().ok().or_else(|| now.checked_add(text.parse::<SignedDuration>().ok()?).ok());
    time.filter(|time| *time > now).ok_or("give a future time with its offset, such as 2027-03-01T18:00Z, or 48h")
}

pub(super) async fn run(command: Command, config: &Config) -> anyhow::Result<ExitCode> {
    let (store, mut out) = (server::open_store(config).await?, io::stdout());
    match command {
        Command::Create(args) => {
            let (token, secret) = store.create_token(&args.name, args.scope(config).await?).await?;
            eprintln!("{}", row(&token));
            writeln!(out, "{secret}")?;
        }
        Command::List => store.tokens().await?.iter().try_for_each(|token| writeln!(out, "{}", row(token)))?,
        Command::Revoke { id } => {
            let unknown = || format!("cannot revoke {id}; `earwitness tokens list` shows the ids");
            store.revoke_token(&id).await.with_context(unknown)?;
            writeln!(out, "Revoked {}.", show::plain(&id))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

impl Create {
    async fn scope(&self, config: &Config) -> anyhow::Result<Scope> {
        let is_limited = !self.numbers.is_empty() || self.calls.or(self.minutes).is_some() || self.until.is_some();
        ensure!(self.scope == Kind::Trial || !is_limited, "only a token with `--scope trial` takes limits");
        let (policy, mut numbers) = (Policy::new(config.dialling.clone(), Vec::new(), None), Vec::new());
        for number in &self.numbers {
            numbers.push(match number.strip_prefix(SIMULATOR) {
                Some(scenario) => earwitness_simulator::Scenario::built_in(scenario).map(|_| number.clone())?,
                None => policy.normalise(number).await.with_context(|| format!("--number {number}"))?,
            });
        }
        Ok(match self.scope {
            Kind::Full => Scope::Full,
            Kind::Read => Scope::Read,
            Kind::Metrics => Scope::Metrics,
            Kind::Trial => Scope::Trial(Trial {
                calls: self.calls.unwrap_or(3),
                minutes: self.minutes.unwrap_or(5),
                numbers,
                until: self.until.unwrap_or_else(|| Timestamp::now() + SignedDuration::from_hours(24)),
            }),
        })
    }
}

fn row(token: &Token) -> String {
    let scope = match &token.scope {
        Scope::Full => "full".into(),
        Scope::Read => "read".into(),
        Scope::Metrics => "metrics".into(),
        Scope::Trial(Trial { calls, minutes, numbers, until }) => {
            let (used, numbers) = (token.calls_used, numbers.join(", "));
            format!("trial: {used} of {calls} calls used, {minutes} min each, to {numbers}, until {until:.0}")
        }
    };
    let revoked = if token.revoked_at.is_some() { "  (revoked)" } else { "" };
    show::plain(&format!("{}  {}  {scope}{revoked}", token.id, token.name))
}
