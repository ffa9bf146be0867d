//! The command line. Each command has a file of its own.

mod ask;
mod battle;
mod call;
mod calls;
mod client;
mod demo;
mod doctor;
mod eval;
mod hook;
mod input;
mod link;
mod mcp;
mod play;
mod replay;
mod scenario;
mod serve;
mod setup;
mod show;
mod sign_in;
mod text;
mod tokens;
mod transcribe;
mod verify;
mod webhooks;

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::config::Config;
pub use serve::{answering, serve_with};

/// A media server for AI phone calls that proves, from the other party's words, whether the job was done.
#[derive(Parser)]
#[command(name = "earwitness", version)]
struct Cli {
    /// A TOML file of settings
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Watch the agent book a table with a simulated restaurant, in real audio and with no keys
    Demo(demo::Args),
    /// Answer calls, and place those that the HTTP API accepts
    Serve(serve::Args),
    /// Print a one-time link that signs a browser in to the running server's console
    Console(sign_in::Args),
    /// Place one call and watch it: exit 0 if the job was done, 2 if not, 1 if it was refused
    Call(call::Args),
    /// List, show, approve, export or delete calls
    Calls(calls::Args),
    /// Ring a contact and read out a question: exit 0 if they answered or approved, 2 if not, 1 if it was refused
    Ask(ask::Args),
    /// Text a contact: exit 0 if it was delivered, 2 if that is not known, 1 if it was refused
    Text(text::Args),
    /// Reach a contact from a coding agent's hook, whose event is on standard input
    Hook(hook::Args),
    /// Serve the Model Context Protocol on standard input and output
    Mcp(mcp::Args),
    /// Make, list or revoke API tokens
    #[command(subcommand)]
    Tokens(tokens::Command),
    /// Count the webhooks that have not arrived, or send again those that were given up
    Webhooks(webhooks::Args),
    /// Connect a carrier's number or SIP trunk to this server
    #[command(subcommand)]
    Setup(setup::Command),
    /// Check the settings, carriers, public URL and models, with a test call: exit 1 if anything fails
    Doctor(doctor::Args),
    /// Judge a transcript or a two-channel recording: exit 0 if the job was done, 2 if not, 1 for bad input
    Verify(verify::Args),
    /// Write out audio files, and accept a number in one only where two recognisers agree
    Transcribe(transcribe::Args),
    /// Practise one call with a simulated callee, in real audio or in text
    Play(play::Args),
    /// List or check scenarios
    #[command(subcommand)]
    Scenario(scenario::Command),
    /// Play many calls in text, and check each verdict against the callee's own record: exit 1 on a false completion
    Eval(eval::Args),
    /// Rank agents on one scenario, with a card in Markdown or SVG
    Battle(battle::Args),
    /// Judge a saved call again, or show it as it stood at one moment
    Replay(replay::Args),
}

/// Runs the `earwitness` command with the process's arguments.
pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // clap exits with 2 for a mistake, which here would mean "not done".
        Err(error) => {
            _ = error.print();
            return ExitCode::from(u8::from(error.use_stderr()));
        }
    };
    match run(cli) {
        Ok(code) => code,
        Err(error) => {
            if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != ErrorKind::BrokenPipe) {
                eprintln!("error: {}", show::plain_lines(&format!("{error:#}")));
            }
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> anyhow::Result<ExitCode> {
    let config = match Config::load(cli.config.as_deref()) {
        Err(error) if matches!(cli.command, Command::Hook(_)) => return Ok(hook::give_up(&error.into())),
        config => config?,
    };
    match cli.command {
        Command::Ask(args) => block_on(ask::run(args, &config)),
        Command::Text(args) => block_on(text::run(args, &config)),
        Command::Hook(args) => Ok(hook::run(args, config)),
        Command::Mcp(args) => block_on(mcp::run(args, config)),
        Command::Demo(args) => block_on(demo::run(args, &config)),
        Command::Serve(args) => block_on(serve::run(args, config)),
        Command::Console(args) => block_on(sign_in::run(args, &config)),
        Command::Call(args) => block_on(call::run(args, config)),
        Command::Calls(args) => block_on(calls::run(args, &config)),
        Command::Setup(command) => block_on(setup::run(command, &config)),
        Command::Doctor(args) => block_on(doctor::run(args, config)),
        Command::Tokens(command) => block_on(tokens::run(command, &config)),
        Command::Webhooks(args) => block_on(webhooks::run(args, &config)),
        Command::Verify(args) => verify::run(&args, &config),
        Command::Transcribe(args) => block_on(transcribe::run(&args, &config)),
        Command::Play(args) => play::run(&args, &config),
        Command::Scenario(command) => scenario::run(&command, &config),
        Command::Eval(args) => eval::run(&args),
        Command::Battle(args) => battle::run(&args),
        Command::Replay(args) => replay::run(&args, &config),
    }
}

/// Only commands that need a runtime pay for starting one.
fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::runtime::Runtime::new()?.block_on(work)
}

/// For a command with no call, whose log would otherwise say that a vendor failed and another engine took over.
fn show_warnings() {
    let lines = tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(tracing::Level::WARN);
    lines.without_time().with_target(false).init();
}
