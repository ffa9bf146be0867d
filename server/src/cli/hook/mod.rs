//! `earwitness hook`: one of a coding agent's hook events, in Claude Code's format, on standard input.

mod waiting;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::link::{Link, Party};
use super::{block_on, input, show};
use crate::Config;
use crate::owner::{AskStatus, Outcome};
use waiting::{Session, Waiting};

const MAX_EVENT_BYTES: usize = 64 * 1024 * 1024;
/// Of a longer last message, only the start and the end are passed on.
const SUMMARY_CHARS: usize = 600;
/// With this exit code, the agent is given standard error and goes on.
const WAKE: u8 = 2;
/// A yes or a no cannot answer these tools' dialogs.
const DIALOGS: [&str; 2] = ["AskUserQuestion", "ExitPlanMode"];

#[derive(clap::Args)]
pub(super) struct Args {
    /// What to do when a run ends
    #[arg(long, value_enum, default_value = "text")]
    on_stop: OnStop,
    /// First wait this long for someone at the keyboard [default: 120 when a run ends, 30 for a permission]
    #[arg(long, value_name = "SECONDS")]
    grace: Option<u32>,
    /// When a run ends, leave the contact alone if they were reached within this time
    #[arg(long, value_name = "SECONDS", default_value_t = 900)]
    quiet: u32,
    /// After a text, wait this long for a reply to wake the run with
    #[arg(long, value_name = "SECONDS", default_value_t = 1800)]
    wait: u32,
    #[command(flatten)]
    party: Party,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum OnStop {
    Text,
    Call,
    Nothing,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    hook_event_name: String,
    session_id: String,
    cwd: PathBuf,
    last_assistant_message: Option<String>,
    tool_name: String,
    tool_input: Json,
}

pub(super) fn run(args: Args, config: Config) -> ExitCode {
    let heeded = input::text(Path::new("-"), MAX_EVENT_BYTES).and_then(|event| {
        if !args.party.is_set(&config) {
            return Ok(None);
        }
        ensure!(!args.party.is_simulated(), "a simulated owner would approve everything, so hooks never ask one");
        block_on(heed(args, serde_json::from_str(&event).context("the input is not a hook event")?, config))
    });
    match heeded {
        Ok(Some(words)) => {
            _ = writeln!(io::stderr(), "Your user is away from the keyboard, and replied from their phone: {words}");
            ExitCode::from(WAKE)
        }
        Ok(None) => ExitCode::SUCCESS,
        Err(error) => give_up(&error),
    }
}

/// A failure is only reported: the run must go on as if there were no hook.
pub(super) fn give_up(error: &anyhow::Error) -> ExitCode {
    _ = writeln!(io::stderr(), "earwitness hook: {}", show::plain_lines(&format!("{error:#}")));
    ExitCode::SUCCESS
}

/// Returns the words to wake the run with, if there are any.
async fn heed(mut args: Args, event: Event, config: Config) -> anyhow::Result<Option<String>> {
    let session = Session::open(&config.data_dir()?, &event.session_id)?;
    let tool = json!([event.tool_name, event.tool_input]).to_string();
    let project = event.cwd.file_name().map(|name| name.to_string_lossy().chars().take(60).collect());
    args.party.from = args.party.from.or(project);
    match event.hook_event_name.as_str() {
        "Stop" => {
            session.cancel_all()?;
            // Whoever has just replied is waiting to hear how it went.
            let quiet = if session.take_replied() { 0 } else { args.quiet };
            let words = stopped(&args, &event, quiet, &session.wait_on("stop")?, &config).await?;
            words.as_ref().map_or(Ok(()), |_| session.note_replied())?;
            return Ok(words);
        }
        "PermissionRequest" if !DIALOGS.contains(&event.tool_name.as_str()) => {
            if let Some(decision) = permit(&args, &event, &session.wait_on(&tool)?, &config).await? {
                let output =
                    json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}});
                writeln!(io::stdout(), "{output}")?;
            }
        }
        "PostToolUse" | "PostToolUseFailure" => session.cancel(&tool)?,
        "UserPromptSubmit" | "SessionEnd" => session.cancel_all()?,
        _ => {}
    }
    Ok(None)
}

async fn stopped(
    args: &Args,
    event: &Event,
    quiet: u32,
    waiting: &Waiting,
    config: &Config,
) -> anyhow::Result<Option<String>> {
    if args.on_stop == OnStop::Nothing || !waiting.outlasts(args.grace.unwrap_or(120)).await {
        return Ok(None);
    }
    let summary = summary(event.last_assistant_message.as_deref().unwrap_or_default());
    if args.on_stop == OnStop::Call {
        let question = json!({"question": format!("{summary}\n\nWhat should I do next?"), "quietSeconds": quiet});
        let outcome = ask(&args.party, question, waiting, config).await?;
        return Ok(outcome.filter(|outcome| outcome.status == AskStatus::Completed).map(|outcome| outcome.answer));
    }
    let link = Link::open(&args.party, config, false).await?;
    let sent = link.text(json!({"body": summary, "quietSeconds": quiet})).await?;
    let patience = Duration::from_secs(if link.hears_replies() { args.wait.into() } else { 0 });
    let reply = waiting.unless_cancelled(link.reply(sent.cursor, patience)).await;
    link.close().await;
    reply.unwrap_or(Ok(None))
}

/// The decision, or none to leave it to the keyboard.
async fn permit(args: &Args, event: &Event, waiting: &Waiting, config: &Config) -> anyhow::Result<Option<Json>> {
    if !waiting.outlasts(args.grace.unwrap_or(30)).await {
        return Ok(None);
    }
    let question = json!({"question": request(&event.tool_name, &event.tool_input), "approve": true});
    Ok(ask(&args.party, question, waiting, config).await?.and_then(|outcome| {
        // A condition is a no to the request as it stands, and the agent may be able to meet it.
        let is_denied = outcome.is_refused() || outcome.reason.as_deref() == Some("hedged");
        let message = format!("Your user was asked by phone, and did not approve this. They said: {}", outcome.answer);
        match outcome.approved {
            true => Some(json!({"behavior": "allow"})),
            false => is_denied.then(|| json!({"behavior": "deny", "message": message})),
        }
    }))
}

/// Hangs up if someone comes to the keyboard.
async fn ask(party: &Party, question: Json, waiting: &Waiting, config: &Config) -> anyhow::Result<Option<Outcome>> {
    let mut link = Link::open(party, config, true).await?;
    let (_, outcome) = link.ask(question).await?;
    let outcome = waiting.unless_cancelled(outcome).await;
    link.close().await;
    outcome.transpose()
}

/// What would be done, and not the agent's own description of it. It is never cut short: the server refuses a
/// question that is too long, and the request then goes to the keyboard.
fn request(tool: &str, input: &Json) -> String {
    let (what, code) = match (tool, input["command"].as_str(), input["file_path"].as_str()) {
        ("Bash" | "PowerShell", Some(command), _) => {
            let outside = if input["dangerouslyDisableSandbox"] == true { ", outside the sandbox" } else { "" };
            (format!("run this command{outside}"), command.to_owned())
        }
        ("Edit" | "Write" | "Read", _, Some(path)) => (format!("{} this file", tool.to_lowercase()), path.to_owned()),
        _ => ("use this tool".to_owned(), format!("{tool}\n{input}")),
    };
    // An indented block has no fence for the code to close.
    let indented: Vec<String> = code.split(['\n', '\r']).map(|line| format!("    {line}")).collect();
    format!("I would like to {what}.\n\n{}", indented.join("\n"))
}

fn summary(message: &str) -> String {
    let letters: Vec<char> = message.trim().chars().collect();
    match letters.len() {
        0 => "The run has ended.".into(),
        1..=SUMMARY_CHARS => String::from_iter(letters),
        length => {
            let [start, end] =
                [&letters[..SUMMARY_CHARS / 2], &letters[length - SUMMARY_CHARS / 2..]].map(String::from_iter);
            let start = start.rsplit_once(char::is_whitespace).map_or(start.as_str(), |(words, _)| words);
            let end = end.split_once(char::is_whitespace).map_or(end.as_str(), |(_, words)| words);
            format!("{start} ... {end}")
        }
    }
}
