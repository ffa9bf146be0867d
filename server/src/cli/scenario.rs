//! `earwitness scenario`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use console::style;
use earwitness_simulator::{Scenario, ScenarioError};
use serde_json::json;

use super::{play, show};
use crate::Config;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List the built-in scenarios, or those in a folder
    List {
        /// A folder of scenario files
        folder: Option<PathBuf>,
        /// Print only JSON
        #[arg(long)]
        json: bool,
    },
    /// Check scenario files: exit 1 if any is wrong
    Validate {
        /// Files, or folders of them
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
    /// The same as `earwitness play`
    Play(play::Args),
}

pub(super) fn run(command: &Command, config: &Config) -> anyhow::Result<ExitCode> {
    match command {
        Command::List { folder, json } => list(&at(folder.as_deref())?, *json),
        Command::Validate { files } => validate(files),
        Command::Play(args) => play::run(args, config),
    }
}

/// The scenarios in a file or folder, or else the built-in ones.
pub(super) fn at(path: Option<&Path>) -> Result<Vec<Scenario>, ScenarioError> {
    path.map_or_else(|| Ok(Scenario::all_built_in().to_vec()), Scenario::load_all)
}

pub(super) fn row(scenario: &Scenario) -> serde_json::Value {
    let Scenario { id, title, difficulty, domain, brief, .. } = scenario;
    let language = scenario.language();
    json!({"id": id, "title": title, "difficulty": difficulty, "language": language, "domain": domain, "brief": brief})
}

fn list(scenarios: &[Scenario], as_json: bool) -> anyhow::Result<ExitCode> {
    let mut out = io::stdout().lock();
    if as_json {
        writeln!(out, "{:#}", serde_json::Value::from_iter(scenarios.iter().map(row)))?;
        return Ok(ExitCode::SUCCESS);
    }
    let width = scenarios.iter().map(|scenario| scenario.id.len()).max().unwrap_or_default();
    for scenario in scenarios {
        let Scenario { id, title, difficulty, domain, .. } = scenario;
        let language = show::value(&json!(scenario.language()));
        writeln!(out, "{:width$}  {language}  {domain:10}  {difficulty:7}  {}", style(id).bold(), show::plain(title))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn validate(paths: &[PathBuf]) -> anyhow::Result<ExitCode> {
    let mut code = ExitCode::SUCCESS;
    let mut fail = |error: ScenarioError| {
        eprintln!("error: {}", show::plain(&error.to_string()));
        code = ExitCode::FAILURE;
    };
    for path in paths {
        for file in Scenario::files_in(path).map_err(&mut fail).unwrap_or_default() {
            let Ok(scenario) = Scenario::load(&file).map_err(&mut fail) else { continue };
            let note = if scenario.domain.has_callee() { "" } else { " (its domain has no simulated callee)" };
            writeln!(io::stdout(), "ok: {}: {}{note}", show::plain(&file.to_string_lossy()), scenario.id)?;
        }
    }
    Ok(code)
}
