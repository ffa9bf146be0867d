//! What the runs showed, and whether that is within the budget.

mod html;
mod plot;
mod search;
mod table;

use std::time::Duration;

use earwitness_call::Trace;
use jiff::Timestamp;
use serde::Serialize;

use crate::run::{Arrivals, Audit, Calls, Sample, Seen, Tally, Times, Turns, Usage};
pub(crate) use search::Search;

/// A generator that wakes this late for one frame in a hundred has bent the load, and the times with it.
const LATE_MS: f64 = 20.0;

/// What a run must keep to.
#[derive(Debug, Clone, clap::Args, Serialize)]
#[command(next_help_heading = "The budget")]
#[serde(rename_all = "camelCase")]
pub(crate) struct Budget {
    /// The longest reply at the 95th percentile
    #[arg(long = "budget", value_name = "TIME", default_value = "650ms", value_parser = humantime::parse_duration)]
    #[serde(rename = "p95Ms", serialize_with = "as_millis")]
    p95: Duration,
    /// The most turns that the agent may cut into
    #[arg(long = "max-cut-ins", value_name = "PERCENT", default_value_t = 5.0)]
    cut_in_percent: f64,
    /// The most verdicts that may differ from the original call's [default: any]
    #[arg(long = "max-changed-verdicts", value_name = "N", requires = "api_token")]
    changed_verdicts: Option<u64>,
    /// A busy signal is no failure, as in a test of overload
    #[arg(long)]
    allow_refusals: bool,
}

fn as_millis<S: serde::Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(time.as_millis() as u64)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Passed,
    Missed,
    /// The budget was missed while the generator ran late, so the server may not be to blame.
    Inconclusive,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Report {
    pub status: Status,
    pub target: String,
    pub started_at: Timestamp,
    /// Where the calls came from, and what was done to them.
    pub about: String,
    pub budget: Budget,
    /// The most calls at once that kept to the budget, if that was searched for.
    pub capacity: Option<u64>,
    pub runs: Vec<Summary>,
}

/// One run.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Summary {
    pub status: Status,
    at_once: Option<u64>,
    calls_per_second: Option<f64>,
    /// Each way in which the budget was missed.
    misses: Vec<String>,
    /// What a reader should know before trusting the figures.
    notes: Vec<String>,
    calls: Calls,
    turns: Turns,
    reply_ms: Percentiles,
    /// The parts of a reply, by the server's own clock.
    stages_ms: Option<Stages>,
    connect_ms: Percentiles,
    greeting_ms: Percentiles,
    generator: Generator,
    server: Option<Cost>,
    audit: Option<Audit>,
    /// Pairs of a percentile and its reply time.
    reply_curve: Vec<(f64, f64)>,
    timeline: Vec<Sample>,
}

#[derive(Serialize)]
struct Percentiles {
    count: u64,
    p50: Option<f64>,
    p95: Option<f64>,
    p99: Option<f64>,
    max: Option<f64>,
}

impl Percentiles {
    fn of(times: &Times) -> Self {
        let [p50, p95, p99, max] = [50.0, 95.0, 99.0, 100.0].map(|percent| times.percentile(percent));
        Self { count: times.count(), p50, p95, p99, max }
    }
}

#[derive(Serialize)]
struct Stages {
    /// From the end of the speech until its words are in, from both recognisers if it needs both.
    words: Percentiles,
    /// The rest of the silence that those words call for.
    silence: Percentiles,
    /// From then until the reply's first audio leaves.
    voice: Percentiles,
}

impl Stages {
    fn of(traces: &[Trace]) -> Option<Self> {
        let stage = |edges: fn(&Trace) -> [u64; 2]| {
            let mut times = Times::default();
            traces
                .iter()
                .map(edges)
                .for_each(|[from, to]| times.record(Duration::from_millis(to.saturating_sub(from))));
            Percentiles::of(&times)
        };
        (!traces.is_empty()).then(|| Self {
            words: stage(|it| [it.speech_end_ms, it.transcript_ms]),
            silence: stage(|it| [it.transcript_ms, it.turn_confirm_ms]),
            voice: stage(|it| [it.turn_confirm_ms, it.playback_start_ms]),
        })
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Generator {
    was_bottleneck: bool,
    late_ms: Percentiles,
    cpu_ms_per_call_second: Option<f64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Cost {
    cpu_ms_per_call_second: f64,
    mib_per_call: f64,
    before: Usage,
    after: Usage,
}

impl Cost {
    fn of(timeline: &[Sample], calls: &Calls) -> Option<Self> {
        let usage = || timeline.iter().filter_map(|sample| sample.server);
        let (before, after) = (usage().next()?, usage().next_back()?);
        let peak = usage().map(|usage| usage.memory_mib).fold(0.0, f64::max);
        Some(Self {
            cpu_ms_per_call_second: per_call_second(after.cpu_seconds - before.cpu_seconds, calls)?,
            mib_per_call: (peak - before.memory_mib) / calls.most_at_once as f64,
            before,
            after,
        })
    }
}

fn per_call_second(cpu_seconds: f64, calls: &Calls) -> Option<f64> {
    (calls.seconds > 0.0).then(|| 1000.0 * cpu_seconds / calls.seconds)
}

impl Summary {
    pub fn new(arrivals: Arrivals, Seen { tally, timeline, audit, unread }: Seen, budget: &Budget) -> Self {
        let own_cpu = || timeline.iter().filter_map(|sample| sample.generator_cpu_seconds);
        let own_cpu = own_cpu().next().zip(own_cpu().next_back()).map(|(before, after)| after - before);
        let generator = Generator {
            was_bottleneck: tally.lateness.percentile(99.0).is_some_and(|late| late > LATE_MS),
            late_ms: Percentiles::of(&tally.lateness),
            cpu_ms_per_call_second: own_cpu.and_then(|seconds| per_call_second(seconds, &tally.calls)),
        };
        let mut misses = budget.misses(&tally, audit.as_ref());
        let notes = notes(&tally.calls, &generator, audit.as_ref(), audit.is_some() || unread.is_some());
        misses.extend(unread);
        let curve = (0..=200).map(|step| f64::from(step) / 2.0);
        Self {
            status: match (misses.is_empty(), generator.was_bottleneck) {
                (true, _) => Status::Passed,
                (false, false) => Status::Missed,
                (false, true) => Status::Inconclusive,
            },
            at_once: if let Arrivals::AtOnce(calls) = arrivals { Some(calls) } else { None },
            calls_per_second: if let Arrivals::Rate(rate) = arrivals { Some(rate) } else { None },
            misses,
            notes,
            reply_ms: Percentiles::of(&tally.replies),
            stages_ms: audit.as_ref().and_then(|audit| Stages::of(&audit.traces)),
            connect_ms: Percentiles::of(&tally.connects),
            greeting_ms: Percentiles::of(&tally.greetings),
            reply_curve: curve.filter_map(|percent| Some((percent, tally.replies.percentile(percent)?))).collect(),
            server: Cost::of(&timeline, &tally.calls),
            calls: tally.calls,
            turns: tally.turns,
            generator,
            audit,
            timeline,
        }
    }
}

impl Budget {
    fn p95_ms(&self) -> f64 {
        self.p95.as_secs_f64() * 1000.0
    }

    fn misses(&self, Tally { calls, turns, replies, .. }: &Tally, audit: Option<&Audit>) -> Vec<String> {
        let (p95, most) = (replies.percentile(95.0).unwrap_or_default(), self.p95_ms());
        let cut_ins = 100.0 * turns.cut_in as f64 / turns.total.max(1) as f64;
        let [lost, failed, changed] = audit.map_or([0; 3], |it| [it.lost, it.failed, it.verdicts_changed]);
        let checks = [
            (turns.total == 0, "No turn was timed.".into()),
            (p95 > most, format!("Replies took {p95:.0} ms at p95; the budget is {most:.0} ms.")),
            (cut_ins > self.cut_in_percent, format!("The agent cut into {cut_ins:.1}% of turns.")),
            (turns.underruns > 0, format!("Underruns: {}.", turns.underruns)),
            (calls.dropped > 0, format!("Calls dropped: {}.", calls.dropped)),
            (calls.refused > 0 && !self.allow_refusals, format!("Calls refused: {}.", calls.refused)),
            (lost > 0, format!("Calls with no ending in the server's record: {lost}.")),
            (failed > 0, format!("Calls that the server ended with an error: {failed}.")),
            (self.changed_verdicts.is_some_and(|most| changed > most), format!("Verdicts changed: {changed}.")),
            (
                self.changed_verdicts.is_some() && audit.is_none_or(|audit| audit.verdicts_compared == 0),
                "No verdict could be compared.".into(),
            ),
        ];
        those_that_hold(checks)
    }
}

fn notes(calls: &Calls, generator: &Generator, audit: Option<&Audit>, has_token: bool) -> Vec<String> {
    let (late, repeats) = (generator.late_ms.p99.unwrap_or_default(), calls.repeats);
    let others = audit.map_or(0, |audit| audit.other_contract);
    let mut notes = those_that_hold([
        (
            generator.was_bottleneck,
            format!(
                "The generator was a bottleneck: it woke {late:.0} ms late or more for 1% of frames, which adds to \
                 the times. Give it more --threads, or a machine of its own."
            ),
        ),
        (repeats > 0, format!("Calls that repeated an earlier script, which a speech cache may flatter: {repeats}.")),
        (!has_token, "The server's record was not checked; that takes its EARWITNESS_API_TOKEN.".into()),
        (
            others > 0,
            format!(
                "Calls held under another contract than their script's, so with no verdict to compare: {others}. \
                 For simulated calls, `loadtest prepare` writes the server's contracts."
            ),
        ),
    ]);
    notes.extend(calls.dropped_because.iter().map(|(why, count)| format!("Dropped ({count}): {why}")));
    notes.extend(audit.iter().flat_map(|audit| &audit.changes).map(|change| format!("Changed: {change}")));
    notes
}

fn those_that_hold(checks: impl IntoIterator<Item = (bool, String)>) -> Vec<String> {
    checks.into_iter().filter_map(|(holds, text)| holds.then_some(text)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(reply_ms: u64, late_ms: u64) -> (Status, bool) {
        judge_with(reply_ms, late_ms, None)
    }

    fn judge_with(reply_ms: u64, late_ms: u64, unread: Option<String>) -> (Status, bool) {
        let p95 = Duration::from_millis(650);
        let budget = Budget { p95, cut_in_percent: 5.0, changed_verdicts: None, allow_refusals: false };
        let mut tally = Tally::default();
        tally.turns.total = 1;
        tally.replies.record(Duration::from_millis(reply_ms));
        tally.frame(Duration::from_millis(late_ms));
        let summary =
            Summary::new(Arrivals::AtOnce(1), Seen { tally, timeline: Vec::new(), audit: None, unread }, &budget);
        (summary.status, summary.notes.iter().any(|note| note.contains("bottleneck")))
    }

    #[test]
    fn a_late_generator_says_so_and_blames_nobody() {
        assert_eq!(judge(300, 1), (Status::Passed, false));
        assert_eq!(judge(900, 1), (Status::Missed, false));
        assert_eq!(judge(300, 80), (Status::Passed, true));
        assert_eq!(judge(900, 80), (Status::Inconclusive, true));
    }

    #[test]
    fn a_record_that_cannot_be_read_is_a_miss() {
        assert_eq!(judge_with(300, 1, Some("The server is gone.".into())).0, Status::Missed);
    }
}
