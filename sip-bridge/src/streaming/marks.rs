//! Keeps track of which marks have yet to come back.

use std::collections::VecDeque;
use std::time::Duration;

use earwitness_media_core::{G711, MarkId};
use tokio::time::Instant;

/// Where marks are timed by the clock, this allows for the audio's way to the carrier.
const TRANSIT: Duration = Duration::from_millis(200);

pub(super) struct Marks {
    /// In the order sent, each with the time at which it should come back.
    pending: VecDeque<(MarkId, Instant)>,
    /// This many at the front are played or cleared.
    settled: usize,
    /// When the carrier should run out of audio.
    plays_until: Instant,
}

impl Marks {
    pub(super) fn new() -> Self {
        Self { pending: VecDeque::with_capacity(16), settled: 0, plays_until: Instant::now() }
    }

    pub(super) fn sent_audio(&mut self, samples: usize) {
        self.plays_until = self.plays_until() + G711::RATE.duration_of(samples);
    }

    pub(super) fn sent_mark(&mut self, mark: MarkId) {
        self.pending.push_back((mark, self.plays_until() + TRANSIT));
    }

    pub(super) fn plays_until(&self) -> Instant {
        self.plays_until.max(Instant::now())
    }

    /// Audio plays in order, so an echo vouches for the marks before it too. Any other echo is ignored.
    pub(super) fn echoed(&mut self, mark: MarkId) {
        if let Some(index) = self.pending.iter().position(|(pending, _)| *pending == mark) {
            self.settled = self.settled.max(index + 1);
        }
    }

    /// Settles every mark here and now, as only some carriers echo those that they clear.
    pub(super) fn clear(&mut self) {
        (self.settled, self.plays_until) = (self.pending.len(), Instant::now());
    }

    /// The first mark that is not settled, and when it should come back.
    pub(super) fn next_due(&self) -> Option<(MarkId, Instant)> {
        self.pending.get(self.settled).copied()
    }

    pub(super) fn take_settled(&mut self) -> Option<MarkId> {
        self.settled = self.settled.checked_sub(1)?;
        self.pending.pop_front().map(|(mark, _)| mark)
    }
}
