//! How loud an echo could be just now, judged by loudness alone.
//!
//! For every delay, the line's quietest moments put a limit on how much of what was sent can be coming back that
//! late. The other party's speech only ever makes the line louder, so it cannot lower a limit.

use super::TAIL_HOPS;
use crate::dsp::{Recent, from_db};

/// The loudest echo allowed for, against what was sent. It is assumed until the line has shown better.
const LOUDEST_DB: f32 = -8.0;
const FAINTEST_DB: f32 = -45.0;
/// Each measurement compares this many hops, and one is made twice in that time.
const WINDOW_HOPS: usize = 20;
/// Some sounds come back louder than others.
const MARGIN_DB: f32 = 7.0;
/// A limit creeps up with each measurement, in case the line has changed.
const RISE_DB: f32 = 0.1;
/// A room's echo dies away by 1.2 dB a hop, or faster.
const RINGING: f32 = 0.76;
/// Digital silence no longer than this is a few lost frames.
const LOST_HOPS: usize = 8;

/// Everything here is a power, or a ratio of two.
pub(super) struct Ceiling {
    /// What was sent in each hop, with the ringing after it.
    envelope: Recent,
    sent: Recent,
    received: Recent,
    /// The limit for each delay, longest first.
    gains: [f32; TAIL_HOPS],
    hops: usize,
    blank_for: usize,
    /// Hops that must pass before a window can be believed again.
    wait: usize,
}

impl Ceiling {
    pub(super) fn new() -> Self {
        Self {
            envelope: Recent::new(TAIL_HOPS),
            sent: Recent::new(TAIL_HOPS + WINDOW_HOPS),
            received: Recent::new(WINDOW_HOPS),
            gains: [from_db(LOUDEST_DB); TAIL_HOPS],
            hops: 0,
            blank_for: 0,
            wait: 0,
        }
    }

    /// Assumes the worst again, because the line has changed.
    pub(super) fn forget(&mut self) {
        (self.gains, self.wait) = ([from_db(LOUDEST_DB); TAIL_HOPS], WINDOW_HOPS);
    }

    pub(super) fn add_sent(&mut self, power: f32) {
        self.envelope.push([power.max(self.envelope.last(1)[0] * RINGING)].into_iter());
        self.sent.push([power].into_iter());
    }

    /// Takes what came in, or `None` for digital silence, and returns the most that an echo could be.
    pub(super) fn step(&mut self, received: Option<f32>, noise: f32, believe_silence: bool) -> f32 {
        self.blank_for = if received.is_some() { 0 } else { self.blank_for + 1 };
        let lost = self.blank_for <= LOST_HOPS;
        self.received.push([received.unwrap_or(if lost { self.received.last(1)[0] } else { 0.0 })].into_iter());
        self.wait = if lost || believe_silence { self.wait.saturating_sub(1) } else { WINDOW_HOPS };
        self.hops += 1;
        if self.wait == 0 && self.hops.is_multiple_of(WINDOW_HOPS / 2) {
            self.measure(noise);
        }
        self.envelope.last(TAIL_HOPS).iter().zip(self.gains).map(|(sent, gain)| sent * gain).fold(0.0, f32::max)
    }

    fn measure(&mut self, noise: f32) {
        let [loudest, faintest, margin, rise] = [LOUDEST_DB, FAINTEST_DB, MARGIN_DB, RISE_DB].map(from_db);
        let received: f32 = self.received.last(WINDOW_HOPS).iter().sum();
        // The line's own noise is no echo, but is too uneven to be subtracted in full.
        let received = margin * (received - noise * WINDOW_HOPS as f32).max(0.25 * received);
        for (gain, sent) in self.gains.iter_mut().zip(self.sent.last(TAIL_HOPS + WINDOW_HOPS - 1).windows(WINDOW_HOPS))
        {
            let sent: f32 = sent.iter().sum();
            // The echo of anything fainter could be lost in the codec's smallest step.
            if sent > 1e-4 * WINDOW_HOPS as f32 {
                *gain = (received / sent).min(*gain * rise).clamp(faintest, loudest);
            }
        }
    }
}
