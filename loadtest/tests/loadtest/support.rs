//! Runs the command, with nothing of the user's own in reach.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

pub const TOKEN: &str = "test-api-token-of-some-length";

/// A short call with one party on each channel.
pub fn recording() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../server/tests/server/recordings/call.wav")
}

pub fn loadtest(command: &str) -> Command {
    let mut loadtest = Command::new(env!("CARGO_BIN_EXE_loadtest"));
    let is_setting =
        |name: &String| ["EARWITNESS_", "TWILIO_", "LIVEKIT_", "OTEL_"].iter().any(|it| name.starts_with(it));
    for name in std::env::vars().map(|(name, _)| name).filter(is_setting).filter(|it| !it.ends_with("MODELS_DIR")) {
        loadtest.env_remove(name);
    }
    loadtest.env("TWILIO_AUTH_TOKEN", "test-auth-token").env("EARWITNESS_API_TOKEN", TOKEN);
    loadtest.env("EARWITNESS_LOADTEST_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("phrases"));
    loadtest.arg(command).stdin(Stdio::null()).kill_on_drop(true);
    loadtest
}

/// A replay that no reply is too slow for, as the machine may be busy.
pub fn replay(address: &str) -> Command {
    let mut replay = loadtest("replay");
    replay.args([address, "--ramp=0s", "--budget=1h", "--json=-"]);
    replay
}

pub struct Outcome {
    pub code: i32,
    /// The report's first run.
    pub run: Value,
    pub stderr: String,
}

pub async fn finish(command: &mut Command) -> Outcome {
    let output = command.output().await.unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let stderr = String::from_utf8(output.stderr).unwrap();
    Outcome { code: output.status.code().unwrap(), run: report["runs"][0].clone(), stderr }
}

pub struct Server {
    pub address: String,
    pub process: Child,
    _data: tempfile::TempDir,
}

impl Server {
    pub async fn start(args: &[&str]) -> Self {
        Self::start_with(args, &[]).await
    }

    pub async fn start_with(args: &[&str], env: &[(&str, &str)]) -> Self {
        let (data, mut serve) = (tempfile::tempdir().unwrap(), loadtest("serve"));
        serve.envs(env.iter().copied());
        serve.args(["--listen", "127.0.0.1:0"]).args(args).env("EARWITNESS_DATA_DIR", data.path());
        let mut process = serve.stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(process.stderr.take().unwrap()).lines();
        loop {
            let line = log.next_line().await.unwrap().expect("the server starts");
            if let Some((_, webhook)) = line.split_once("voice webhook is POST ") {
                tokio::spawn(async move { while let Ok(Some(_)) = log.next_line().await {} });
                return Self { address: webhook.into(), process, _data: data };
            }
        }
    }
}
