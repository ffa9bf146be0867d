//! Turns a carrier's stamped payloads into audio with no holes.

use std::time::Duration;

use earwitness_media_core::{G711, MediaTime};

use crate::Fault;

/// 20 ms. Timestamps wobble by a few milliseconds, so anything shorter is not a lost frame.
const FRAME_SAMPLES: usize = 160;

pub(crate) struct Inbound {
    codec: G711,
    max_gap: Duration,
    /// The latest payload, of which `taken` bytes have been handed on.
    payload: Vec<u8>,
    taken: usize,
    /// Samples of silence that come before it.
    gap: usize,
    position: usize,
    frame: Vec<f32>,
}

impl Inbound {
    pub(crate) fn new(codec: G711, max_gap: Duration) -> Self {
        let frame = Vec::with_capacity(FRAME_SAMPLES);
        Self { codec, max_gap, payload: Vec::new(), taken: 0, gap: 0, position: 0, frame }
    }

    /// The emptied buffer for the next payload.
    pub(crate) fn next_payload(&mut self) -> &mut Vec<u8> {
        self.payload.clear();
        (self.taken, self.gap) = (0, 0);
        &mut self.payload
    }

    /// Places the payload by its timestamp, `elapsed` into the stream. One stamped a little early still follows
    /// the audio before it, because dropping it could drop a word.
    pub(crate) fn place(&mut self, stamp: MediaTime, elapsed: Duration) -> Result<(), Fault> {
        let expected = MediaTime::from_samples(self.position, G711::RATE);
        let gap = G711::RATE.samples_in(stamp - expected);
        let is_gap = gap >= FRAME_SAMPLES;
        // A real hole takes real time. Without this, a run of small messages could demand hours of silence.
        let ahead_of_clock = is_gap && stamp.since_start() > elapsed.saturating_add(self.max_gap);
        if ahead_of_clock || (stamp - expected).max(expected - stamp) > self.max_gap {
            return Err(Fault::AbsurdTimestamp { expected_ms: expected.as_millis(), got_ms: stamp.as_millis() });
        }
        self.gap = if is_gap { gap } else { 0 };
        Ok(())
    }

    /// The silence that is still to be handed on in place of lost audio.
    pub(crate) fn hole(&self) -> Duration {
        G711::RATE.duration_of(self.gap)
    }

    pub(crate) fn has_audio(&self) -> bool {
        self.taken < self.payload.len()
    }

    /// Moves on to the next 20 ms or less.
    pub(crate) fn next_frame(&mut self) {
        if self.gap > 0 {
            self.frame.clear();
            self.frame.resize(self.gap.min(FRAME_SAMPLES), 0.0);
            self.gap -= self.frame.len();
        } else {
            let end = self.payload.len().min(self.taken + FRAME_SAMPLES);
            self.codec.decode_into(&self.payload[self.taken..end], &mut self.frame);
            self.taken = end;
        }
        self.position += self.frame.len();
    }

    pub(crate) fn frame(&self) -> (MediaTime, &[f32]) {
        (MediaTime::from_samples(self.position - self.frame.len(), G711::RATE), &self.frame)
    }
}
