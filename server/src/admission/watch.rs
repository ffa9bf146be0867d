//! Samples the inference pool and the runtime, and keeps the lines' limits up to date.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use earwitness_engines::{Pool, PoolWork, Priority, Recognisers};
use earwitness_media_core::G711;
use futures_util::future::join_all;
use tokio::runtime::{Handle, RuntimeMetrics};
use tokio::time::{Instant, sleep_until};

use super::Lines;
use super::headroom::{Estimate, Headroom, Sample};
use crate::engines::Engines;
use crate::metrics::Metrics;

const EVERY: Duration = Duration::from_millis(50);

/// A turn as long as most, with a number for the second recogniser.
const TURN: &str = "We have a table for four at half past seven.";
/// A call costs about one such turn, spoken and heard by both recognisers, in this long.
const TURN_EVERY: Duration = Duration::from_secs(7);
/// Spare inference threads, in square roots of the busy ones. This is Erlang's rule for a fixed chance of waiting.
const SPARE: f64 = 1.5;
const INFERENCE_PATIENCE: Duration = Duration::from_millis(40);
const FEW_FOR_EACH_INFERENCE_THREAD: usize = 4;

/// A frame's work is short, so the runtime's threads can be much busier than those for inference.
const RUNTIME_SHARE: f64 = 0.85;
const CALLS_FOR_EACH_RUNTIME_THREAD: f64 = 320.0;
const RUNTIME_PATIENCE: Duration = Duration::from_millis(40);
const FEW_FOR_EACH_RUNTIME_THREAD: usize = 16;

/// Has the embedded engines speak one turn and hear it, and returns the time that it took of the pool's threads.
pub(crate) async fn cost_of_a_turn(engines: &Engines) -> Duration {
    let before = spent(engines.pool.work());
    // An engine that fails here fails its calls too, and they report it.
    if let Some(voice) = engines.speech.voices.embedded()
        && let Ok(audio) = voice.speak(TURN, Priority::Speculative).await
    {
        let audio = audio.resampled(G711::RATE);
        let ears = [&engines.recogniser, &engines.second].into_iter().filter_map(Recognisers::embedded);
        join_all(ears.map(|ear| ear.recognise(audio.clone(), None, Priority::Speculative))).await;
    }
    spent(engines.pool.work()) - before
}

/// Sets the limits now, and returns the work of keeping them true. That ends once the lines are dropped.
pub(crate) fn watch(
    lines: &Arc<Lines>,
    pool: Pool,
    turn: Duration,
    metrics: Arc<Metrics>,
) -> impl Future<Output = ()> + use<> {
    let threads = Handle::current().metrics();
    let mut inference = Headroom::new(inference_estimate(pool.load().workers, turn));
    let mut runtime = Headroom::new(runtime_estimate(threads.num_workers()));
    let publish = |lines: &Lines, inference: &Headroom, runtime: &Headroom| {
        lines.inference.store(inference.limit(), Relaxed);
        lines.runtime.store(runtime.limit(), Relaxed);
    };
    publish(lines, &inference, &runtime);
    let lines = Arc::downgrade(lines);
    async move {
        let (mut at, mut work, mut carried) = (Instant::now(), pool.work(), busy(&threads));
        loop {
            let before = (at, work, carried);
            sleep_until(at + EVERY).await;
            let Some(lines) = lines.upgrade() else { return };
            (at, work, carried) = (Instant::now(), pool.work(), busy(&threads));
            let (elapsed, talking) = (at - before.0, lines.talking.load(Relaxed));
            let lateness = elapsed.saturating_sub(EVERY);
            inference.observe(Sample { elapsed, talking, busy: spent(work) - spent(before.1), delay: work.delay });
            runtime.observe(Sample { elapsed, talking, busy: carried - before.2, delay: lateness });
            publish(&lines, &inference, &runtime);
            metrics.threads.observe_inference(before.1, work);
            metrics.threads.observe_runtime(carried - before.2, lateness);
        }
    }
}

fn inference_estimate(workers: usize, turn: Duration) -> Estimate {
    // Solves cores + SPARE * sqrt(cores) = workers.
    let cores = (((SPARE * SPARE + 4.0 * workers as f64).sqrt() - SPARE) / 2.0).powi(2);
    let (per_call, few) = (turn.div_duration_f64(TURN_EVERY), FEW_FOR_EACH_INFERENCE_THREAD * workers);
    Estimate { cores, per_call, patience: INFERENCE_PATIENCE, few }
}

fn runtime_estimate(workers: usize) -> Estimate {
    Estimate {
        cores: RUNTIME_SHARE * workers as f64,
        per_call: RUNTIME_SHARE / CALLS_FOR_EACH_RUNTIME_THREAD,
        patience: RUNTIME_PATIENCE,
        few: FEW_FOR_EACH_RUNTIME_THREAD * workers,
    }
}

fn spent(work: PoolWork) -> Duration {
    work.live + work.speculative
}

fn busy(threads: &RuntimeMetrics) -> Duration {
    (0..threads.num_workers()).map(|worker| threads.worker_total_busy_duration(worker)).sum()
}
