//! The findings, printed as they are made.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use console::{StyledObject, style};

use crate::cli::show;

#[derive(Default)]
pub(super) struct Report {
    failures: usize,
    warnings: usize,
}

impl Report {
    pub fn pass(&mut self, check: &str, finding: impl Display) {
        print(style("✓").green(), check, finding);
    }

    /// Something that works, but not as well as it could, or that could not be checked.
    pub fn warn(&mut self, check: &str, finding: impl Display, fix: impl Display) {
        self.warnings += 1;
        print(style("!").yellow(), check, finding);
        print(style(" "), "", format_args!("Fix: {fix}"));
    }

    pub fn fail(&mut self, check: &str, finding: impl Display, fix: impl Display) {
        self.failures += 1;
        print(style("✗").red(), check, finding);
        print(style(" "), "", format_args!("Fix: {fix}"));
    }

    pub fn has_failures(&self) -> bool {
        self.failures > 0
    }

    pub fn finish(self) -> ExitCode {
        _ = writeln!(io::stdout(), "\nFailures: {}. Warnings: {}.", self.failures, self.warnings);
        ExitCode::from(u8::from(self.has_failures()))
    }
}

/// An error with its causes.
pub(super) fn causes(error: impl Into<anyhow::Error>) -> String {
    format!("{:#}", error.into())
}

/// With nobody reading, the exit code still says how it went.
fn print(mark: StyledObject<&str>, check: &str, finding: impl Display) {
    _ = writeln!(io::stdout(), "{mark} {:12}{}", style(check).bold(), show::plain(&finding.to_string()));
}
