//! `earwitness doctor`. Every check runs whatever the others found, and every failure comes with a fix.

mod settings;
mod test_call;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::ensure;
use console::{StyledObject, style};

use super::{client, show};
use crate::Config;
use crate::doctor::{Finding, Grade, Outside, Report};

#[derive(clap::Args)]
pub(super) struct Args {
    /// How far the test call goes
    #[arg(long, value_enum, default_value = "local", value_name = "LEVEL")]
    call: Level,
    /// Your own phone, for --call real
    #[arg(long, value_name = "NUMBER", required_if_eq("call", "real"))]
    to: Option<String>,
    /// Ring it without asking
    #[arg(long, short, requires = "to")]
    yes: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Level {
    /// No call, and no models are loaded
    None,
    /// A simulated booking on this machine, which measures the reply time
    Local,
    /// In through the public URL as a carrier would, and through LiveKit; no phone rings
    Gateway,
    /// A short message to --to, over the real network, after a confirmation
    Real,
}

pub(super) async fn run(args: Args, config: Config) -> anyhow::Result<ExitCode> {
    ensure!(args.to.is_none() || args.call == Level::Real, "--to rings a real phone, so it needs --call real");
    let mut report = Report::new(print);
    settings::check_contracts(&config, &mut report);
    settings::check_vendors(&config, &mut report);
    settings::check_store(&config, &mut report).await;
    let carriers = settings::check_carriers(&config, &mut report).await;
    let is_running = config.data_dir().is_ok_and(|folder| client::running(&folder).is_some());
    let outside = Outside::check(&config, &carriers, is_running, &mut report).await;
    let stage = if args.call == Level::None { None } else { test_call::load_models(&config, &mut report).await };
    match (args.call, stage, args.to) {
        (Level::Local, Some(stage), _) => test_call::local(&stage, &config, &mut report).await?,
        (Level::Gateway, ..) => test_call::gateway(outside, &carriers, &config, &mut report).await,
        (Level::Real, stage, Some(to)) => {
            // The call needs the listen address, and loads models of its own.
            if let Some(outside) = outside {
                outside.close().await;
            }
            drop(stage);
            test_call::real(&to, args.yes, config, &mut report).await?;
        }
        _ => {}
    }
    let [failures, warnings] = [Grade::Fail, Grade::Warn].map(|grade| report.count(grade));
    _ = writeln!(io::stdout(), "\nFailures: {failures}. Warnings: {warnings}.");
    Ok(ExitCode::from(u8::from(report.has_failures())))
}

fn print(Finding { grade, check, finding, fix }: &Finding) {
    // With nobody reading, the exit code still says how it went.
    let line = |mark: StyledObject<&str>, check: &str, text: &str| {
        _ = writeln!(io::stdout(), "{mark} {:12}{}", style(check).bold(), show::plain(text));
    };
    let mark = match grade {
        Grade::Pass => style("✓").green(),
        Grade::Warn => style("!").yellow(),
        Grade::Fail => style("✗").red(),
    };
    line(mark, check, finding);
    fix.iter().for_each(|fix| line(style(" "), "", &format!("Fix: {fix}")));
}
