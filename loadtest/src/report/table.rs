//! A run in words and figures, for the terminal and for the page.

use std::fmt;

use super::{Percentiles, Report, Stages, Status, Summary};

impl Status {
    pub(super) fn words(self) -> &'static str {
        match self {
            Self::Passed => "within the budget",
            Self::Missed => "budget missed",
            Self::Inconclusive => "inconclusive, as the generator ran late",
        }
    }
}

impl Report {
    /// What a search found.
    pub fn conclusion(&self) -> Option<String> {
        let over = self.runs.iter().filter(|run| run.status != Status::Passed).min_by_key(|run| run.at_once);
        let limit = match over.map(|run| run.status) {
            None => ", and no run missed it",
            Some(Status::Inconclusive) => ", and the generator ran late above that",
            Some(_) => "",
        };
        Some(format!("Capacity: {} calls at once kept to the budget{limit}.", self.capacity?))
    }
}

impl Summary {
    pub(super) fn title(&self) -> String {
        let load = match (self.at_once, self.calls_per_second) {
            (Some(1), _) => "1 call at a time".into(),
            (Some(calls), _) => format!("{calls} calls at once"),
            (_, rate) => format!("{} calls a second", rate.unwrap_or_default()),
        };
        format!("{load}: {}", self.status.words())
    }

    pub(super) fn rows(&self) -> Vec<(&'static str, String)> {
        let (calls, turns) = (&self.calls, &self.turns);
        let counts = |counts: &[(u64, &str)]| {
            counts.iter().map(|(count, what)| format!("{count} {what}")).collect::<Vec<_>>().join(", ")
        };
        let cpu = |ms: f64| format!("{ms:.2} ms of CPU per call-second");
        let own_cpu = self.generator.cpu_ms_per_call_second.map_or(String::new(), |ms| format!("; {}", cpu(ms)));
        let mut rows = vec![("Reply", self.reply_ms.to_string())];
        if let Some(Stages { words, silence, voice }) = &self.stages_ms {
            rows.extend(
                [("· words", words), ("· silence", silence), ("· voice", voice)].map(|it| (it.0, it.1.to_string())),
            );
        }
        rows.extend([
            (
                "Turns",
                counts(&[
                    (turns.total, "timed"),
                    (turns.cut_in, "cut in"),
                    (turns.unanswered, "unanswered"),
                    (turns.underruns, "underruns"),
                ]),
            ),
            (
                "Calls",
                counts(&[
                    (calls.offered, "offered"),
                    (calls.most_at_once, "at once"),
                    (calls.refused, "refused"),
                    (calls.dropped, "dropped"),
                    (calls.hung_up_early, "hung up early"),
                ]),
            ),
            ("Connect", self.connect_ms.to_string()),
            ("Greeting", self.greeting_ms.to_string()),
            ("Generator", format!("late by {}{own_cpu}", self.generator.late_ms)),
        ]);
        if let Some(audit) = &self.audit {
            let endings: Vec<_> = audit.endings.iter().map(|(reason, count)| (*count, *reason)).collect();
            rows.push(("Endings", counts(&endings)));
            rows.push((
                "Verdicts",
                counts(&[(audit.verdicts_compared, "compared"), (audit.verdicts_changed, "changed")]),
            ));
        }
        if let Some(cost) = &self.server {
            let (before, after) = (cost.before, cost.after);
            rows.push((
                "Server",
                format!("{}, {:.2} MiB per call", cpu(cost.cpu_ms_per_call_second), cost.mib_per_call),
            ));
            rows.push(("Memory", format!("{:.1} MiB before, {:.1} after", before.memory_mib, after.memory_mib)));
            rows.push(("Sockets", format!("{} before, {} after", before.sockets, after.sockets)));
            rows.push(("Open files", format!("{} before, {} after", before.open_files, after.open_files)));
        }
        let mut tasks = self.timeline.iter().filter_map(|sample| sample.server_tasks);
        rows.extend(
            tasks.next().zip(tasks.next_back()).map(|(from, to)| ("Tasks", format!("{from} before, {to} after"))),
        );
        rows
    }
}

impl fmt::Display for Percentiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match [self.p50, self.p95, self.p99, self.max] {
            [Some(p50), Some(p95), Some(p99), Some(max)] => {
                write!(f, "p50 {p50:.0}, p95 {p95:.0}, p99 {p99:.0}, max {max:.0} ms")
            }
            _ => f.write_str("none"),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.title())?;
        self.rows().iter().try_for_each(|(name, value)| writeln!(f, "  {name:<11}{value}"))?;
        // A note may quote the server, whose words must not drive the terminal.
        let mut lines = self.misses.iter().map(|miss| ("Missed", miss)).chain(self.notes.iter().map(|it| ("Note", it)));
        lines.try_for_each(|(name, text)| writeln!(f, "  {name:<11}{}", text.replace(char::is_control, " ")))
    }
}
