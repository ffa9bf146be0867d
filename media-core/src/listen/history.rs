//! The most recent audio of a call.

use std::collections::VecDeque;
use std::ops::Range;

use crate::{sample_from_i16, sample_to_i16};

/// A fixed ring. It keeps 16-bit samples at the line's own rate, which for a phone call is a quarter of the
/// memory of what a recogniser is given.
pub(super) struct History {
    ring: VecDeque<i16>,
    capacity: usize,
    end: usize,
}

impl History {
    pub(super) fn new(capacity: usize) -> Self {
        Self { ring: VecDeque::with_capacity(capacity), capacity, end: 0 }
    }

    pub(super) fn push(&mut self, samples: &[f32]) {
        self.end += samples.len();
        let kept = &samples[samples.len().saturating_sub(self.capacity)..];
        self.ring.drain(..(self.ring.len() + kept.len()).saturating_sub(self.capacity));
        self.ring.extend(kept.iter().copied().map(sample_to_i16));
    }

    /// Overwrites the samples from number `first` on, as far as they are still held.
    pub(super) fn replace(&mut self, first: usize, samples: &[f32]) {
        let Some(index) = first.checked_sub(self.held().start) else { return };
        self.ring.range_mut(index..).zip(samples).for_each(|(slot, &sample)| *slot = sample_to_i16(sample));
    }

    /// The numbers of the samples that are still held.
    pub(super) fn held(&self) -> Range<usize> {
        self.end - self.ring.len()..self.end
    }

    /// Copies the part of `wanted` that is still held.
    pub(super) fn copy(&self, wanted: Range<usize>) -> Vec<f32> {
        self.read(wanted).map(sample_from_i16).collect()
    }

    pub(super) fn read(&self, wanted: Range<usize>) -> impl ExactSizeIterator<Item = i16> {
        let held = self.held();
        let index = |sample: usize| sample.clamp(held.start, held.end) - held.start;
        let (from, to) = (index(wanted.start), index(wanted.end));
        self.ring.range(from..to.max(from)).copied()
    }
}
