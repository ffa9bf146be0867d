//! The metrics of the two sets of threads: those for inference, and the runtime's.

use std::sync::atomic::AtomicU64;
use std::time::Duration;

use earwitness_engines::{PoolLoad, PoolWork};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use tokio::runtime::Handle;

use super::{Adder, Labelled, STAGE_BUCKETS};

const PRIORITIES: [&str; 2] = ["live", "speculative"];

type Seconds = Counter<f64, AtomicU64>;

pub(crate) struct Threads {
    inference_threads: Gauge,
    inference_busy: Labelled<Seconds>,
    inference_delay: Histogram,
    inference_queued: Labelled<Gauge>,
    runtime_threads: Gauge,
    runtime_busy: Seconds,
    runtime_lateness: Histogram,
    runtime_queued: Gauge,
    runtime_tasks: Gauge,
}

impl Threads {
    pub(super) fn new(add: &mut Adder) -> Self {
        let (gauge, times) = (Gauge::default, || Histogram::new(STAGE_BUCKETS));
        let (busy, queued) = (("inference_busy_seconds", "priority"), ("inference_queued", "priority"));
        Self {
            inference_threads: add.one("inference_threads", "Threads for inference", gauge()),
            inference_busy: add.by(busy, "Processor time spent on inference", &PRIORITIES, Seconds::default),
            inference_delay: add.one("inference_delay_seconds", "Samples of the longest wait of a live job", times()),
            inference_queued: add.by(queued, "Jobs waiting for an inference thread", &PRIORITIES, gauge),
            runtime_threads: add.one("runtime_threads", "Threads that carry calls", gauge()),
            runtime_busy: add.one("runtime_busy_seconds", "Time that they were at work", Seconds::default()),
            runtime_lateness: add.one("runtime_lateness_seconds", "Samples of how late a timer fires", times()),
            runtime_queued: add.one("runtime_queued", "Tasks in the runtime's shared queue", gauge()),
            runtime_tasks: add.one("runtime_tasks", "Tasks that are alive", gauge()),
        }
    }

    pub fn observe_inference(&self, before: PoolWork, now: PoolWork) {
        for (priority, spent) in
            PRIORITIES.into_iter().zip([now.live - before.live, now.speculative - before.speculative])
        {
            self.inference_busy.of(priority).inc_by(spent.as_secs_f64());
        }
        self.inference_delay.observe(now.delay.as_secs_f64());
    }

    pub fn observe_runtime(&self, busy: Duration, lateness: Duration) {
        self.runtime_busy.inc_by(busy.as_secs_f64());
        self.runtime_lateness.observe(lateness.as_secs_f64());
    }

    pub(super) fn show(&self, pool: Option<PoolLoad>) {
        if let Some(pool) = pool {
            self.inference_threads.set(pool.workers as i64);
            for (priority, depth) in PRIORITIES.into_iter().zip([pool.queued_live, pool.queued_speculative]) {
                self.inference_queued.of(priority).set(depth as i64);
            }
        }
        let runtime = Handle::current().metrics();
        self.runtime_threads.set(runtime.num_workers() as i64);
        self.runtime_queued.set(runtime.global_queue_depth() as i64);
        self.runtime_tasks.set(runtime.num_alive_tasks() as i64);
    }
}
