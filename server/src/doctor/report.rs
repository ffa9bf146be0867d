//! The findings.

use std::fmt::Display;

use serde::Serialize;
use utoipa::ToSchema;

/// How a check went. `warn` is for what works, but not as well as it could, or could not be checked.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Grade {
    Pass,
    Warn,
    Fail,
}

/// What one check found.
#[derive(Serialize, ToSchema)]
pub(crate) struct Finding {
    pub grade: Grade,
    /// What was checked.
    pub check: String,
    pub finding: String,
    /// What to do, unless it passed.
    pub fix: Option<String>,
}

pub(crate) struct Report {
    pub findings: Vec<Finding>,
    show: fn(&Finding),
}

impl Report {
    /// `show` gets each finding as it is made.
    pub fn new(show: fn(&Finding)) -> Self {
        Self { findings: Vec::new(), show }
    }

    pub fn pass(&mut self, check: &str, finding: impl Display) {
        self.add(Grade::Pass, check, finding, None);
    }

    pub fn warn(&mut self, check: &str, finding: impl Display, fix: impl Display) {
        self.add(Grade::Warn, check, finding, Some(fix.to_string()));
    }

    pub fn fail(&mut self, check: &str, finding: impl Display, fix: impl Display) {
        self.add(Grade::Fail, check, finding, Some(fix.to_string()));
    }

    pub fn count(&self, grade: Grade) -> usize {
        self.findings.iter().filter(|finding| finding.grade == grade).count()
    }

    pub fn has_failures(&self) -> bool {
        self.count(Grade::Fail) > 0
    }

    fn add(&mut self, grade: Grade, check: &str, finding: impl Display, fix: Option<String>) {
        let finding = Finding { grade, check: check.into(), finding: finding.to_string(), fix };
        (self.show)(&finding);
        self.findings.push(finding);
    }
}

/// An error with its causes.
pub(crate) fn causes(error: impl Into<anyhow::Error>) -> String {
    format!("{:#}", error.into())
}
