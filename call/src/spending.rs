//! What a call's engines have used, and what that cost.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::event::EventKind;
use crate::outbox::Outbox;
use crate::time::{CallTime, Moment};

/// Use is gathered for this long before it is logged, as a recogniser reports every second.
const LOG_EVERY: Duration = Duration::from_secs(10);

/// An amount of one engine's work.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// The engine, such as `deepgram:nova-3`.
    pub engine: String,
    /// What is counted, such as `seconds`, `characters` or `inputTokens`.
    pub unit: String,
    /// How many.
    pub amount: f64,
    /// Their price in US dollars.
    pub usd: f64,
}

impl Usage {
    /// Adds this to the total for its engine and unit.
    pub(crate) fn add_to(self, totals: &mut Vec<Self>) {
        match totals.iter_mut().find(|total| total.engine == self.engine && total.unit == self.unit) {
            Some(total) => (total.amount, total.usd) = (total.amount + self.amount, total.usd + self.usd),
            None => totals.push(self),
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Spending {
    usd: f64,
    unlogged: Vec<Usage>,
    logged_at: CallTime,
    /// When the cost reached the contract's limit.
    pub ran_out_at: Option<CallTime>,
}

impl Spending {
    pub fn add(&mut self, now: Moment, usage: Usage, limit_usd: f64, out: &mut Outbox) {
        self.usd += usage.usd;
        if self.usd > 0.0 && self.usd >= limit_usd {
            self.ran_out_at.get_or_insert(now.clock);
        }
        usage.add_to(&mut self.unlogged);
        if self.logged_at + LOG_EVERY <= now.clock {
            self.log(now, out);
        }
    }

    pub fn log(&mut self, now: Moment, out: &mut Outbox) {
        self.logged_at = now.clock;
        self.unlogged.drain(..).for_each(|usage| out.log(now, EventKind::Usage(usage)));
    }
}
