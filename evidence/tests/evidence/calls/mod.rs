//! Whole calls, written as data. In a script, `>` starts the caller's turn and `<` the callee's.

mod approvals;
mod dictation;
mod english;
mod fields;
mod intake;
mod japanese;
mod numbers;
mod properties;
mod readings;
mod verdicts;

use std::sync::Arc;

use earwitness_evidence::{Connection, Contract, Engine, Source, Utterance};
use jiff::civil::{Date, date};

/// A Monday.
const TODAY: Date = date(2027, 4, 5);

/// A contract, and the caller's opening words under it.
#[derive(Clone, Copy)]
struct Job {
    contract: &'static str,
    opening: &'static str,
}

const TABLE: Job = Job {
    contract: "{goal: table, language: en, require: {date: true, time: true, partySize: true, confirmed: true}}",
    opening: "> I'd like to book a table for 4 people on Friday, April 16th at 7 PM, under Okafor.",
};
const CLINIC: Job = Job {
    contract: "{goal: clinic, language: en, require: {date: true, time: true, confirmed: true}}",
    opening: "> Could I make an appointment for Nadia Petrov on Tuesday, April 13th at 10:30 AM?",
};
const MEETING: Job = Job {
    contract: "{goal: meeting, language: en, confirmation: callee_acceptance, require: {date: true, time: true, confirmed: true}}",
    opening: "> Could we meet on Thursday, April 15th at 2 PM?",
};
const SEKI: Job = Job {
    contract: "{goal: table, require: {date: true, time: true, partySize: true, confirmed: true}}",
    opening: "> 小林と申します。4月16日の18時に3名で予約をお願いします。",
};
const HOUMON: Job = Job {
    contract: "{goal: meeting, confirmation: callee_acceptance, require: {date: true, time: true, confirmed: true}}",
    opening: "> 4月15日の13時にご訪問してもよろしいでしょうか。",
};
const CHUUMON: Job = Job {
    contract: "{goal: order, confirmation: callee_acceptance, require: {quantity: true, date: true, confirmed: true}}",
    opening: "> 緑茶を30箱、4月20日納品でお願いできますか。",
};

fn utterances(script: &str) -> Vec<Utterance> {
    let starts: Vec<usize> = script.match_indices(['>', '<']).map(|(at, _)| at).chain([script.len()]).collect();
    let turn = |(index, span): (usize, &[usize])| {
        let source = if script[span[0]..].starts_with('>') { Source::Caller } else { Source::Callee };
        Utterance::new(format!("u{index}"), source, script[span[0] + 1..span[1]].trim(), 0.0)
    };
    starts.windows(2).enumerate().map(turn).collect()
}

impl Job {
    /// The engine after the opening and then `script`.
    fn hear(self, script: &str) -> Engine {
        let mut engine = Engine::new(Arc::new(Contract::parse(self.contract).unwrap()), TODAY);
        for utterance in utterances(&format!("{} {script}", self.opening)) {
            engine.hear(utterance);
        }
        engine
    }

    fn completes(self, script: &str) -> bool {
        self.hear(script).verdict(Connection::Completed).complete
    }
}

/// `script` as a recogniser with no capitals and no punctuation would write it.
fn unpunctuated(script: &str) -> String {
    script.to_lowercase().replace(['.', ',', '!', '?', '。', '、', '！', '？'], "")
}

/// Checks that each line of `scripts` ends as `complete` says, both as it is written and unpunctuated.
/// A line that starts with `!` needs its punctuation, and is only checked with it.
#[track_caller]
fn check(job: Job, complete: bool, scripts: &str) {
    let forms = |line: &str| match line.strip_prefix('!') {
        Some(line) => vec![line.to_owned()],
        None => vec![line.to_owned(), unpunctuated(line)],
    };
    let lines = scripts.lines().map(str::trim).filter(|line| !line.is_empty());
    let wrong: Vec<String> = lines.flat_map(forms).filter(|script| job.completes(script) != complete).collect();
    assert!(wrong.is_empty(), "complete should be {complete} after:\n{}", wrong.join("\n"));
}
