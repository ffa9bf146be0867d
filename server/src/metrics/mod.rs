//! What `/metrics` reports. No label names a call. `docs/operations.md` lists them.

mod process;
mod threads;

use earwitness_call::{EndReason, EventKind};
use earwitness_engines::PoolLoad;
use prometheus_client::encoding::{prometheus_text, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};

use crate::admission::Busy;
use process::Process;
use threads::Threads;

/// One edge is the 650 ms budget.
const REPLY_BUCKETS: [f64; 10] = [0.2, 0.25, 0.3, 0.35, 0.45, 0.65, 1.0, 1.5, 2.5, 5.0];
const STAGE_BUCKETS: [f64; 13] = [0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.45, 0.65, 1.0, 2.5, 5.0];
const STAGES: [&str; 3] = ["recognition", "turn_end", "speech"];
const FAULTS: [&str; 4] = ["none", "callee", "carrier", "server"];
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Label = [(&'static str, &'static str); 1];

/// A metric with one label.
struct Labelled<M> {
    label: &'static str,
    family: Family<Label, M>,
}

impl<M: Clone> Labelled<M> {
    fn of(&self, value: &'static str) -> M {
        self.family.get_or_create(&[(self.label, value)]).clone()
    }
}

/// Adds metrics to a registry, and hands each back.
struct Adder<'a>(&'a mut Registry);

impl Adder<'_> {
    fn one<M: Metric + Clone>(&mut self, name: &str, help: &str, metric: M) -> M {
        self.0.register(name, help, metric.clone());
        metric
    }

    /// Each of `known` is there from the start, as a rate cannot see a series' first step.
    fn by<M: Clone>(
        &mut self,
        (name, label): (&str, &'static str),
        help: &str,
        known: &[&'static str],
        new: fn() -> M,
    ) -> Labelled<M>
    where
        Family<Label, M>: Metric,
    {
        let labelled = Labelled { label, family: self.one(name, help, Family::new_with_constructor(new)) };
        known.iter().for_each(|value| drop(labelled.of(value)));
        labelled
    }
}

/// The state of the node at a scrape.
pub(crate) struct Now {
    pub live_calls: usize,
    pub call_limit: usize,
    pub ready: bool,
    pub pool: Option<PoolLoad>,
}

pub(crate) struct Metrics {
    registry: Registry,
    pub underruns: Counter,
    pub store_errors: Counter,
    pub saving: Gauge,
    pub threads: Threads,
    ready: Gauge,
    live_calls: Gauge,
    call_limit: Gauge,
    refused: Counter,
    refusals: Labelled<Counter>,
    ended: Labelled<Counter>,
    blamed: Labelled<Counter>,
    completed: Counter,
    reply: Histogram,
    stages: Labelled<Histogram>,
    readings: Counter,
    disagreements: Counter,
    faults: Labelled<Counter>,
    vendor_errors: Labelled<Counter>,
    call_errors: Counter,
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::default();
        registry.register_collector(Box::new(Process::new()));
        let mut add = Adder(registry.sub_registry_with_prefix("earwitness"));
        let (count, stage) = (Counter::default, || Histogram::new(STAGE_BUCKETS));
        Self {
            ready: add.one("ready", "Whether /readyz answers 200", Gauge::default()),
            live_calls: add.one("calls_live", "Calls in progress", Gauge::default()),
            call_limit: add.one("calls_limit", "The most calls that would be held now", Gauge::default()),
            refused: add.one("calls_refused", "Calls that got a busy signal", count()),
            refusals: add.by(("refusals", "reason"), "Busy signals, by reason", &Busy::LABELS, count),
            ended: add.by(("calls_ended", "reason"), "Calls that ended, by reason", &[], count),
            blamed: add.by(("endings", "fault"), "Calls that ended, by whose fault it was", &FAULTS, count),
            completed: add.one("calls_completed", "Calls whose verdict was complete", count()),
            reply: add.one("reply_seconds", "From the callee's last sound to our first", Histogram::new(REPLY_BUCKETS)),
            stages: add.by(("reply_stage_seconds", "stage"), "The parts of a reply's time", &STAGES, stage),
            readings: add.one("second_readings", "Turns that both recognisers read", count()),
            disagreements: add.one("recogniser_disagreements", "Turns in which they heard other numbers", count()),
            underruns: add.one("playout_underruns", "Holes inside a sentence", count()),
            faults: add.by(("carrier_faults", "fault"), "Requests refused and streams broken, by fault", &[], count),
            vendor_errors: add.by(("vendor_errors", "vendor"), "Requests to a carrier's API that failed", &[], count),
            call_errors: add.one("call_errors", "Errors in calls' logs, such as a failed recognition", count()),
            store_errors: add.one("store_errors", "Calls that could not be saved whole", count()),
            saving: add.one("store_queued", "Calls that have ended and wait to be saved", Gauge::default()),
            threads: Threads::new(&mut add),
            registry,
        }
    }

    pub fn refused(&self, why: Busy) {
        self.refused.inc();
        self.refusals.of(why.label()).inc();
    }

    pub fn fault(&self, label: &'static str) {
        self.faults.of(label).inc();
    }

    /// Starts a vendor's errors at zero.
    pub fn add_vendor(&self, vendor: &'static str) {
        self.vendor_errors.of(vendor);
    }

    pub fn vendor_error(&self, vendor: &'static str) {
        self.vendor_errors.of(vendor).inc();
    }

    pub fn second_reading(&self, differs: bool) {
        self.readings.inc();
        self.disagreements.inc_by(differs.into());
    }

    pub fn ended(&self, reason: EndReason) {
        self.ended.of(reason.as_str()).inc();
        self.blamed.of(fault_of(reason)).inc();
    }

    pub fn observe(&self, event: &EventKind) {
        match event {
            EventKind::Trace { trace } => {
                let seconds = |ms: u64| ms as f64 / 1000.0;
                self.reply.observe(seconds(trace.ttfa_ms));
                for (stage, ms) in STAGES.into_iter().zip(trace.stages_ms()) {
                    self.stages.of(stage).observe(seconds(ms));
                }
            }
            EventKind::Error { .. } => _ = self.call_errors.inc(),
            EventKind::CallEnded { reason, .. } => self.ended(*reason),
            EventKind::Result { result } if result.complete => _ = self.completed.inc(),
            _ => {}
        }
    }

    /// The page's type and text: OpenMetrics if `accept` asks for it, and Prometheus's own format if not.
    pub fn render(&self, now: &Now, accept: &str) -> (&'static str, String) {
        self.ready.set(now.ready.into());
        self.live_calls.set(now.live_calls as i64);
        self.call_limit.set(now.call_limit as i64);
        self.threads.show(now.pool);
        let mut page = String::new();
        let (kind, written) = match accept.contains("application/openmetrics-text") {
            true => (OPEN_METRICS, text::encode(&mut page, &self.registry)),
            false => (prometheus_text::CONTENT_TYPE, prometheus_text::encode(&mut page, &self.registry)),
        };
        written.expect("writing to a String cannot fail");
        (kind, page)
    }
}

/// Who kept the call from running its course.
pub(crate) fn fault_of(reason: EndReason) -> &'static str {
    use EndReason::*;
    let [none, callee, carrier, server] = FAULTS;
    match reason {
        AgentHangup | CalleeHangup | Transferred | Cancelled | DoNotCall | BudgetExceeded | CutOff => none,
        Silence | Voicemail | Screened | MenuFailed | HoldLimit | Announcement | Fax | NoAnswer | Busy => callee,
        DialFailed | DialUnknown | CarrierError => carrier,
        ServerLost | Error => server,
    }
}
