//! Keeps the echo of our own voice from being heard as the other party.
//!
//! Three parts work together. One finds how late the echo is, one subtracts it, and one says how loud whatever
//! is left of it could be. That last part alone is enough to be safe: the others let a quiet talker through.

mod canceller;
mod ceiling;
mod delay;

use std::collections::VecDeque;

use self::canceller::Canceller;
use self::ceiling::Ceiling;
use self::delay::DelayFinder;
use super::HOP;
use super::level::{Meter, SILENCE_DB};
use crate::SampleRate;
use crate::dsp::{Recent, from_db, tamed, to_db};

/// An echo comes back within 640 ms.
const TAIL_HOPS: usize = 64;
/// The longest frame of sent audio that is taken whole.
const FRAME_HOPS: usize = 100;

pub(super) struct Echo {
    /// Sent audio whose hop has not come in yet.
    pending: VecDeque<f32>,
    sent: Recent,
    sent_meter: Meter,
    /// Hops since anything was sent.
    quiet_for: usize,
    finder: DelayFinder,
    canceller: Canceller,
    ceiling: Ceiling,
    /// Nothing at all came in during this hop.
    blank: bool,
}

impl Echo {
    pub(super) fn new(rate: SampleRate) -> Self {
        let hop = rate.samples_in(HOP);
        let canceller = Canceller::new(hop);
        Self {
            pending: VecDeque::with_capacity((FRAME_HOPS + 1) * hop),
            sent: Recent::new(TAIL_HOPS * hop + canceller.span()),
            sent_meter: Meter::new(rate),
            quiet_for: usize::MAX,
            finder: DelayFinder::new(hop),
            canceller,
            ceiling: Ceiling::new(),
            blank: false,
        }
    }

    /// Takes what was sent from `offset` samples into the next hop.
    pub(super) fn set_sent(&mut self, offset: usize, samples: &[f32]) {
        self.pending.resize(offset, 0.0);
        self.pending.extend(samples.iter().copied().take(self.pending.capacity() - offset).map(tamed));
    }

    /// An echo has been found on this line.
    pub(super) fn is_present(&self) -> bool {
        self.canceller.delay().is_some()
    }

    fn is_possible(&self) -> bool {
        self.quiet_for <= TAIL_HOPS + 16
    }

    /// Subtracts the echo from the next hop, and tells whether it did. Call [`ceiling`](Self::ceiling) after it.
    pub(super) fn cancel(&mut self, hop: &mut [f32], speaking: bool) -> bool {
        let known = self.pending.len().min(hop.len());
        self.sent.push(self.pending.drain(..known));
        self.sent.push(std::iter::repeat_n(0.0, hop.len() - known));
        let sent = self.sent.last(hop.len());
        let sent_db = self.sent_meter.measure(sent);
        // When a carrier starts to play a reply is known only to a frame or two, so its echo may come at a new delay.
        if sent_db > SILENCE_DB && !self.is_possible() && self.is_present() {
            self.ceiling.forget();
        }
        self.quiet_for = if sent_db > SILENCE_DB { 0 } else { self.quiet_for.saturating_add(1) };
        if !self.is_possible() {
            return false;
        }
        self.ceiling.add_sent(from_db(sent_db));
        hop.iter_mut().for_each(|sample| *sample = tamed(*sample));
        self.blank = hop.iter().all(|&sample| sample == hop[0]);

        if let Some(delay) = self.finder.push(sent, hop, speaking)
            && self.canceller.aim(delay)
            // What seemed to be speech may be an echo that has only just appeared.
            && speaking
        {
            self.ceiling.forget();
        }
        if !self.canceller.subtract(&self.sent, hop, self.blank) {
            self.ceiling.forget();
            self.finder.hurry();
        }
        self.is_present()
    }

    /// Takes the level of what was left of the hop and the line's floor, and returns the level that an echo stays under.
    pub(super) fn ceiling(&mut self, level_db: f32, floor_db: f32) -> f32 {
        if !self.is_possible() {
            return SILENCE_DB;
        }
        // Where there is an echo, silence means a lost frame. Elsewhere it may be the proof that there is none.
        let power = (!self.blank).then(|| from_db(level_db));
        let ceiling = self.ceiling.step(power, from_db(floor_db), !self.is_present());
        to_db(ceiling.max(self.canceller.left()))
    }
}
