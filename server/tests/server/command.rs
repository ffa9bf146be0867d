//! Runs the `earwitness` binary in an empty folder of its own.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub struct Shell(TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Shell {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn command(&self, args: &[&str]) -> Command {
        self.program(env!("CARGO_BIN_EXE_earwitness"), args)
    }

    /// None of the developer's own accounts, databases or servers can be reached from it.
    pub fn program(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        let settings = [
            "EARWITNESS_",
            "TWILIO_",
            "TELNYX_",
            "PLIVO_",
            "WAVIX_",
            "SINCH_",
            "LIVEKIT_",
            "DEEPGRAM_",
            "ELEVENLABS_",
            "OPENAI_",
            "GEMINI_",
            "OTEL_",
        ];
        for name in std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
            if settings.iter().any(|prefix| name.starts_with(prefix)) && name != "EARWITNESS_MODELS_DIR" {
                command.env_remove(name);
            }
        }
        command.args(args).current_dir(self.path()).env("EARWITNESS_DATA_DIR", self.path().join("data"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.pipe(args, "")
    }

    pub fn pipe(&self, args: &[&str], stdin: &str) -> Ran {
        Ran::of(&mut self.command(args), stdin)
    }
}

impl Ran {
    pub fn of(command: &mut Command, stdin: &str) -> Self {
        let mut child = command.spawn().unwrap();
        // A command that refuses its arguments reads nothing.
        _ = child.stdin.take().unwrap().write_all(stdin.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// Exit code 1, no result, and an error that says each of `words`.
    #[track_caller]
    pub fn assert_refused(&self, words: &[&str]) {
        assert_eq!((self.code, self.stdout.as_str()), (Some(1), ""), "{self:?}");
        assert!(words.iter().all(|word| self.stderr.contains(word)), "{words:?} are not all in {:?}", self.stderr);
    }
}
