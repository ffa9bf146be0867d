//! What a run has counted so far.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use hdrhistogram::Histogram;
use serde::Serialize;

use super::call::GIVE_UP;
use crate::script::Script;

/// Different reasons for dropped calls that are kept. The rest are only counted.
const REASONS: usize = 20;

/// Durations, to three significant figures.
#[derive(Clone)]
pub(crate) struct Times(Histogram<u64>);

impl Default for Times {
    fn default() -> Self {
        Self(Histogram::new_with_max(3_600_000_000, 3).expect("the bounds are valid"))
    }
}

impl Times {
    pub fn record(&mut self, time: Duration) {
        self.0.saturating_record(time.as_micros() as u64);
    }

    pub fn count(&self) -> u64 {
        self.0.len()
    }

    /// In milliseconds, to a tenth.
    pub fn percentile(&self, percent: f64) -> Option<f64> {
        (!self.0.is_empty()).then(|| (self.0.value_at_percentile(percent) as f64 / 100.0).round() / 10.0)
    }

    pub fn reset(&mut self) {
        self.0.reset();
    }
}

pub(crate) enum Reply {
    After(Duration),
    CutIn,
    Never,
}

#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Calls {
    pub offered: u64,
    pub connected: u64,
    pub most_at_once: u64,
    /// They got a busy signal.
    pub refused: u64,
    /// They could not connect, or their stream broke.
    pub dropped: u64,
    pub dropped_because: BTreeMap<String, u64>,
    /// The agent hung up in good order while the script had more to say.
    pub hung_up_early: u64,
    /// They used a script that an earlier call had used.
    pub repeats: u64,
    pub seconds: f64,
}

#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Turns {
    pub total: u64,
    pub cut_in: u64,
    pub unanswered: u64,
    pub underruns: u64,
}

/// A call that the server should have a record of.
pub(crate) struct Sent {
    pub sid: String,
    pub script: Arc<Script>,
    /// It was played to its end, so its verdict can be compared.
    pub is_whole: bool,
}

#[derive(Default)]
pub(crate) struct Tally {
    pub calls: Calls,
    pub turns: Turns,
    pub live: u64,
    pub replies: Times,
    pub connects: Times,
    /// From the start of the stream to the agent's first sound, if it spoke first.
    pub greetings: Times,
    pub lateness: Times,
    /// Since the last sample.
    pub recent_replies: Times,
    pub recent_lateness: Duration,
    pub sent: Vec<Sent>,
}

impl Tally {
    pub fn connect(&mut self, took: Duration) {
        self.live += 1;
        self.calls.connected += 1;
        self.calls.most_at_once = self.calls.most_at_once.max(self.live);
        self.connects.record(took);
    }

    pub fn disconnect(&mut self, length: Duration, underruns: u64) {
        self.live -= 1;
        self.calls.seconds += length.as_secs_f64();
        self.turns.underruns += underruns;
    }

    pub fn lose(&mut self, why: String) {
        self.calls.dropped += 1;
        let reasons = &mut self.calls.dropped_because;
        if reasons.len() < REASONS || reasons.contains_key(&why) {
            *reasons.entry(why).or_default() += 1;
        }
    }

    pub fn frame(&mut self, late: Duration) {
        self.lateness.record(late);
        self.recent_lateness = self.recent_lateness.max(late);
    }

    pub fn reply(&mut self, reply: Reply) {
        self.turns.total += 1;
        let time = match reply {
            Reply::After(time) => time,
            Reply::CutIn => return self.turns.cut_in += 1,
            // Leaving it out would make a server look quicker the more it stalls.
            Reply::Never => {
                self.turns.unanswered += 1;
                GIVE_UP
            }
        };
        self.replies.record(time);
        self.recent_replies.record(time);
    }
}
