//! A model of the carrier's play buffer: which audio sounds at which media time.

use std::collections::VecDeque;

use super::Clip;
use crate::{G711, MediaTime};

/// Chunks remembered for the recording; the oldest go first. Over 5 s even when each is only 20 ms.
const MAX_CHUNKS: usize = 256;

pub(super) struct Timeline {
    /// Each chunk sent, with the sample at which it starts to play.
    chunks: VecDeque<(usize, Clip)>,
    end: MediaTime,
    rendered: Vec<f32>,
}

impl Timeline {
    pub(super) fn new() -> Self {
        Self { chunks: VecDeque::with_capacity(MAX_CHUNKS), end: MediaTime::ZERO, rendered: Vec::new() }
    }

    /// When the carrier runs out of audio.
    pub(super) fn end(&self) -> MediaTime {
        self.end
    }

    /// Adds a chunk that is being sent now, and returns when it starts to play.
    pub(super) fn append(&mut self, now: MediaTime, chunk: Clip) -> MediaTime {
        let start = self.end.max(now);
        self.end = start + chunk.duration();
        if self.chunks.len() == MAX_CHUNKS {
            self.chunks.pop_front();
        }
        self.chunks.push_back((start.as_samples(G711::RATE), chunk));
        start
    }

    /// Forgets whatever has not played by `now`.
    pub(super) fn cut(&mut self, now: MediaTime) {
        self.end = self.end.min(now);
        let cut = now.as_samples(G711::RATE);
        self.chunks.retain(|(start, _)| *start < cut);
        if let Some((start, chunk)) = self.chunks.back_mut() {
            *chunk = chunk.part(0..chunk.len().min(cut - *start));
        }
    }

    pub(super) fn render(&mut self, at: MediaTime, len: usize) -> &[f32] {
        let from = at.as_samples(G711::RATE);
        while self.chunks.pop_front_if(|(start, chunk)| *start + chunk.len() <= from).is_some() {}
        self.rendered.clear();
        self.rendered.resize(len, 0.0);
        for (start, chunk) in self.chunks.iter().take_while(|(start, _)| start.saturating_sub(from) < len) {
            let samples = chunk.samples(from.saturating_sub(*start));
            for (rendered, sample) in self.rendered[start.saturating_sub(from)..].iter_mut().zip(samples) {
                *rendered = sample;
            }
        }
        &self.rendered
    }
}
