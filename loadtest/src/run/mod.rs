//! One run: starts calls on a schedule, and watches them until the last has ended.

mod audit;
mod call;
mod ending;
mod tally;
mod watch;

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use anyhow::{Context, bail};
use earwitness_simulator::Impairments;
use indicatif::ProgressBar;
use jiff::Timestamp;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};

use crate::script::Script;
use crate::target::Target;
pub(crate) use audit::Audit;
pub(crate) use ending::{Ending, Endings};
pub(crate) use tally::{Calls, Tally, Times, Turns};
pub(crate) use watch::{Sample, Usage};

const SAMPLE_EVERY: Duration = Duration::from_secs(1);
/// A caller who did not get through tries again after this long.
const REDIAL_AFTER: Duration = Duration::from_secs(1);
/// Where there is no terminal to draw on, progress is a line after this many samples.
const SAMPLES_PER_LINE: usize = 15;

/// What all of a command's runs share.
pub(crate) struct Load {
    pub target: Target,
    pub scripts: Vec<Arc<Script>>,
    pub endings: Endings,
    pub impairments: Impairments,
    pub seed: u64,
    /// Each call goes round its script for this long.
    pub call_length: Option<Duration>,
    /// The server's process.
    pub pid: Option<u32>,
    /// It goes on from run to run, so that a search does not play to a cache that it has warmed.
    pub next_script: AtomicUsize,
    pub interrupted: AtomicBool,
}

impl Load {
    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Relaxed)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Arrivals {
    /// This many callers, each of whom rings again as soon as a call ends.
    AtOnce(u64),
    /// This many calls a second, at random, whatever becomes of the earlier ones.
    Rate(f64),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Plan {
    pub arrivals: Arrivals,
    pub ramp: Duration,
    /// No call starts after this many, or after `duration`.
    pub total: Option<u64>,
    pub duration: Option<Duration>,
    /// How long to go on watching after the last call.
    pub settle: Duration,
}

/// All that a run saw.
pub(crate) struct Seen {
    pub tally: Tally,
    pub timeline: Vec<Sample>,
    /// None without the API's token.
    pub audit: Option<Audit>,
    /// Why there is no audit although there was a token.
    pub unread: Option<String>,
}

struct Run {
    load: Arc<Load>,
    plan: Plan,
    started: Instant,
    serial: AtomicU64,
    tally: Mutex<Tally>,
    /// Why not even the first call got through.
    unreachable: OnceLock<String>,
}

pub(crate) async fn run(load: Arc<Load>, plan: Plan) -> anyhow::Result<Seen> {
    let (since, started) = (Timestamp::now(), Instant::now());
    let (serial, tally, unreachable) = Default::default();
    let run = Arc::new(Run { load, plan, started, serial, tally, unreachable });
    let progress = ProgressBar::new_spinner();
    let mut timeline = vec![Sample::take(&run).await];
    let calls = tokio::spawn(run.clone().offer());
    while !calls.is_finished() {
        sleep(SAMPLE_EVERY).await;
        timeline.push(Sample::take(&run).await);
        progress.set_message(run.progress());
        if progress.is_hidden() && timeline.len().is_multiple_of(SAMPLES_PER_LINE) {
            eprintln!("{}", progress.message());
        }
    }
    progress.finish_and_clear();
    calls.await?;
    if let Some(why) = run.unreachable.get() {
        bail!("cannot call {}: {why}", run.load.target.webhook);
    }
    let (tally, target) = (std::mem::take(&mut *run.tally()), &run.load.target);
    let audit = match target.has_api() {
        true => Audit::of(&tally.sent, target, since).await.context("The server's record could not be read").map(Some),
        false => Ok(None),
    };
    // What was measured at the wire stands, even if the server has since died.
    let unread = audit.as_ref().err().map(|error| format!("{error:#}."));
    Ok(Seen { tally, timeline, audit: audit.ok().flatten(), unread })
}

impl Run {
    async fn offer(self: Arc<Self>) {
        let mut tasks = JoinSet::new();
        match self.plan.arrivals {
            Arrivals::AtOnce(callers) => {
                for caller in 0..callers {
                    let due = self.started + self.plan.ramp.mul_f64(caller as f64 / callers as f64);
                    // Each caller's first call is set aside now, so that none that is quick to ring again takes it.
                    tasks.spawn(self.clone().keep_calling(self.next_serial(due), due));
                }
            }
            Arrivals::Rate(rate) => {
                for due in arrivals(rate, self.plan.ramp, self.load.seed).map(|after| self.started + after) {
                    let Some(serial) = self.next_serial(due) else { break };
                    sleep_until(due).await;
                    let run = self.clone();
                    tasks.spawn(async move { _ = call::place(&run, serial, &run.next_script(), due).await });
                }
            }
        }
        tasks.join_all().await;
        let until = Instant::now() + self.plan.settle;
        while Instant::now() < until && !self.has_stopped() {
            sleep(SAMPLE_EVERY).await;
        }
    }

    async fn keep_calling(self: Arc<Self>, mut next: Option<u64>, mut due: Instant) {
        let mut unused = None;
        while let Some(serial) = next {
            while Instant::now() < due && !self.has_stopped() {
                sleep_until(due.min(Instant::now() + SAMPLE_EVERY)).await;
            }
            if self.has_stopped() {
                return;
            }
            let script = unused.take().unwrap_or_else(|| self.next_script());
            let was_taken = call::place(&self, serial, &script, due).await;
            unused = (!was_taken).then_some(script);
            due = Instant::now() + REDIAL_AFTER * u32::from(!was_taken);
            next = self.next_serial(due);
        }
    }

    /// The number of a call that would start at `due`, if the plan has room for it.
    fn next_serial(&self, due: Instant) -> Option<u64> {
        let is_open = !self.has_stopped() && self.plan.duration.is_none_or(|duration| due < self.started + duration);
        is_open
            .then(|| self.serial.fetch_add(1, Relaxed))
            .filter(|serial| self.plan.total.is_none_or(|it| *serial < it))
    }

    fn next_script(&self) -> Arc<Script> {
        let (index, scripts) = (self.load.next_script.fetch_add(1, Relaxed), &self.load.scripts);
        self.tally().calls.repeats += u64::from(index >= scripts.len());
        scripts[index % scripts.len()].clone()
    }

    fn has_stopped(&self) -> bool {
        self.load.is_interrupted() || self.unreachable.get().is_some()
    }

    /// If nothing has worked yet, the address or a token is wrong, and there is nothing to measure.
    fn fail_to_connect(&self, why: String) {
        let mut tally = self.tally();
        if tally.calls.connected + tally.calls.refused == 0 {
            _ = self.unreachable.set(why.clone());
        }
        tally.lose(why);
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn progress(&self) -> String {
        let (tally, seconds) = (self.tally(), self.started.elapsed().as_secs());
        let Calls { offered, refused, dropped, .. } = tally.calls;
        let p95 = tally.replies.percentile(95.0).map_or(String::new(), |p95| format!(", p95 {p95:.0} ms"));
        let (live, turns) = (tally.live, tally.turns.total);
        format!("{seconds} s: {live} live, {offered} offered, {refused} refused, {dropped} dropped, {turns} turns{p95}")
    }
}

/// The times of a Poisson process whose rate rises evenly to `rate` over `ramp`.
fn arrivals(rate: f64, ramp: Duration, seed: u64) -> impl Iterator<Item = Duration> {
    let (mut dice, ramp) = (fastrand::Rng::with_seed(seed), ramp.as_secs_f64());
    let steady = std::iter::successors(Some(0.0), move |last| Some(last - (1.0 - dice.f64()).ln() / rate));
    // The ramp holds as many arrivals as half of it would at the full rate.
    let stretched = move |time: f64| if time < ramp / 2.0 { (2.0 * ramp * time).sqrt() } else { time + ramp / 2.0 };
    steady.map(stretched).map_while(|seconds| Duration::try_from_secs_f64(seconds).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arrivals_rise_to_their_rate_and_follow_their_seed() {
        let times = |seed| arrivals(100.0, Duration::from_secs(20), seed).take_while(|it| it.as_secs() < 30);
        let in_ten_seconds = |from| times(1).filter(|it| (from..from + 10).contains(&it.as_secs())).count() as f64;
        for (from, expected) in [(0, 250.0), (10, 750.0), (20, 1000.0)] {
            assert!((in_ten_seconds(from) / expected - 1.0).abs() < 0.15, "{from}: {}", in_ten_seconds(from));
        }
        assert!(times(1).eq(times(1)) && !times(1).eq(times(2)));
    }
}
