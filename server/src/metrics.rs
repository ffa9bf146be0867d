//! What `/metrics` reports. No label names a call.

use earwitness_call::{EndReason, EventKind};
use earwitness_engines::PoolLoad;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};

/// One edge is the 650 ms budget.
const REPLY_BUCKETS: [f64; 10] = [0.2, 0.25, 0.3, 0.35, 0.45, 0.65, 1.0, 1.5, 2.5, 5.0];

type Labelled<M> = Family<[(&'static str, &'static str); 1], M>;

pub(crate) struct Metrics {
    registry: Registry,
    pub live_calls: Gauge,
    pub refused: Counter,
    pub underruns: Counter,
    pub store_errors: Counter,
    faults: Labelled<Counter>,
    ended: Labelled<Counter>,
    completed: Counter,
    reply: Histogram,
    queued: Labelled<Gauge>,
}

impl Metrics {
    pub fn new() -> Self {
        fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::with_prefix("earwitness");
        let r = &mut registry;
        Self {
            live_calls: add(r, "calls_live", "Calls in progress", Gauge::default()),
            refused: add(r, "calls_refused", "Calls that got a busy signal", Counter::default()),
            ended: add(r, "calls_ended", "Calls that ended, by reason", Family::default()),
            completed: add(r, "calls_completed", "Calls whose verdict was complete", Counter::default()),
            reply: add(r, "reply_seconds", "From the callee's last sound to our first", Histogram::new(REPLY_BUCKETS)),
            faults: add(r, "carrier_faults", "Requests refused and streams broken, by fault", Family::default()),
            underruns: add(r, "playout_underruns", "Holes inside a sentence", Counter::default()),
            store_errors: add(r, "store_errors", "Calls that could not be saved whole", Counter::default()),
            queued: add(r, "inference_queued", "Jobs waiting for an inference thread", Family::default()),
            registry,
        }
    }

    pub fn fault(&self, label: &'static str) {
        self.faults.get_or_create(&[("fault", label)]).inc();
    }

    pub fn ended(&self, reason: EndReason) {
        self.ended.get_or_create(&[("reason", reason.as_str())]).inc();
    }

    pub fn observe(&self, event: &EventKind) {
        match event {
            EventKind::Trace { trace } => self.reply.observe(trace.ttfa_ms as f64 / 1000.0),
            EventKind::CallEnded { reason, .. } => self.ended(*reason),
            EventKind::Result { result } if result.complete => _ = self.completed.inc(),
            _ => {}
        }
    }

    pub fn render(&self, load: Option<PoolLoad>) -> String {
        if let Some(load) = load {
            for (priority, depth) in [("live", load.queued_live), ("speculative", load.queued_speculative)] {
                self.queued.get_or_create(&[("priority", priority)]).set(depth as i64);
            }
        }
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("writing to a String cannot fail");
        text
    }
}
