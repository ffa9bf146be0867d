//! How many calls one set of threads can carry. It reads no clock: samples go in, and a limit comes out.
//!
//! The limit is the processor time that calls may use, over what one call costs. That cost starts as an estimate, so
//! that a burst at an idle node is held to the limit before any of its calls has done any work. Measurements then
//! take its place. If work waits too long all the same, as beside another program, no more calls are taken.

use std::time::Duration;

/// The estimate counts for as much as this long at its limit.
const ESTIMATE_WEIGHT: f64 = 20.0;
/// Measurements of cost fade with this time constant, in seconds.
const COST_MEMORY: f64 = 60.0;
/// A call begins by listening to a greeting, so its time is counted this many seconds late.
const WARM_UP: f64 = 8.0;
/// Delay is averaged over this many seconds: one slow job is no overload.
const DELAY_MEMORY: f64 = 3.0;

/// What is known of some threads before they have carried a call.
#[derive(Debug, Clone, Copy)]
pub(super) struct Estimate {
    /// The cores that calls may keep busy.
    pub cores: f64,
    /// The share of a core that one call is expected to take.
    pub per_call: f64,
    /// The mean delay at which no more calls are taken.
    pub patience: Duration,
    /// So few calls cannot be what overloads the threads, so no measurement refuses them.
    pub few: usize,
}

/// What happened since the last sample.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sample {
    pub elapsed: Duration,
    /// Calls that were in conversation.
    pub talking: usize,
    /// Processor time spent.
    pub busy: Duration,
    /// How long work is waiting now.
    pub delay: Duration,
}

#[derive(Debug)]
pub(super) struct Headroom {
    estimate: Estimate,
    warm_calls: f64,
    call_seconds: f64,
    busy_seconds: f64,
    delay: f64,
    held: usize,
}

impl Headroom {
    pub fn new(estimate: Estimate) -> Self {
        Self { estimate, warm_calls: 0.0, call_seconds: 0.0, busy_seconds: 0.0, delay: 0.0, held: 0 }
    }

    pub fn observe(&mut self, sample: Sample) {
        let elapsed = sample.elapsed.as_secs_f64();
        let kept = |memory: f64| (-elapsed / memory).exp();
        let mean = |old: f64, new: f64, memory| new + (old - new) * kept(memory);
        self.warm_calls = mean(self.warm_calls, sample.talking as f64, WARM_UP);
        self.call_seconds = self.call_seconds * kept(COST_MEMORY) + self.warm_calls * elapsed;
        // Work with no call, such as the first lines' rendering, says nothing of what calls cost.
        let busy = if sample.talking > 0 { sample.busy.as_secs_f64() } else { 0.0 };
        self.busy_seconds = self.busy_seconds * kept(COST_MEMORY) + busy;
        // One long stall must not shut the door for long after it.
        self.delay = mean(self.delay, sample.delay.min(self.estimate.patience * 10).as_secs_f64(), DELAY_MEMORY);
        self.held = sample.talking;
    }

    /// The most calls to hold now.
    pub fn limit(&self) -> usize {
        let Estimate { cores, per_call, patience, few } = self.estimate;
        // Threads that calls do not use give infinity, which the cast makes the largest number.
        let expected = cores / per_call;
        let measured =
            cores * (self.call_seconds + expected * ESTIMATE_WEIGHT) / (self.busy_seconds + cores * ESTIMATE_WEIGHT);
        let most = if self.delay > patience.as_secs_f64() { self.held } else { usize::MAX };
        (measured as usize).min(most).max(few.min(expected as usize)).max(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TICK: Duration = Duration::from_millis(50);
    const TWELVE: Estimate = Estimate { cores: 0.75, per_call: 0.0625, patience: Duration::from_millis(50), few: 4 };

    /// Offers endless calls that each take `cost` of a core, and returns how many are held at the end.
    fn flood(headroom: &mut Headroom, seconds: u32, cost: f64, delay: Duration) -> usize {
        for _ in 0..seconds * 20 {
            let talking = headroom.limit();
            headroom.observe(Sample { elapsed: TICK, talking, busy: TICK.mul_f64(cost * talking as f64), delay });
        }
        headroom.limit()
    }

    #[test]
    fn a_burst_is_held_to_the_estimate_while_its_calls_have_yet_to_cost_anything() {
        let mut headroom = Headroom::new(TWELVE);
        assert_eq!(headroom.limit(), 12);
        assert_eq!(flood(&mut headroom, 4, 0.0, Duration::ZERO), 12);
    }

    #[test]
    fn the_limit_follows_what_calls_really_cost_and_is_forgotten_when_idle() {
        for (cost, limits) in [(0.03125, 20..=24), (0.0625, 11..=12), (0.125, 6..=7)] {
            let mut headroom = Headroom::new(TWELVE);
            let limit = flood(&mut headroom, 300, cost, Duration::ZERO);
            assert!(limits.contains(&limit), "{limit} calls at {cost}");
            let elapsed = Duration::from_secs(3600);
            headroom.observe(Sample { elapsed, talking: 0, busy: elapsed, delay: Duration::ZERO });
            assert_eq!(headroom.limit(), 12);
        }
    }

    #[test]
    fn lasting_delay_stops_all_but_a_few_calls_until_it_has_passed() {
        let mut headroom = Headroom::new(TWELVE);
        let mut wait = |ticks, talking, delay| {
            let sample = Sample { elapsed: TICK, talking, busy: Duration::ZERO, delay: Duration::from_millis(delay) };
            (0..ticks).for_each(|_| headroom.observe(sample));
            headroom.limit()
        };
        assert_eq!(wait(2, 6, 400), 12, "one slow job");
        assert_eq!((wait(20, 6, 400), wait(1, 1, 400)), (6, 4));
        assert!(wait(200, 1, 0) >= 12);
    }

    #[test]
    fn threads_that_calls_do_not_use_set_no_limit_and_slow_ones_still_take_a_call() {
        assert_eq!(Headroom::new(Estimate { per_call: 0.0, ..TWELVE }).limit(), usize::MAX);
        assert_eq!(Headroom::new(Estimate { per_call: 5.0, ..TWELVE }).limit(), 1);
    }
}
