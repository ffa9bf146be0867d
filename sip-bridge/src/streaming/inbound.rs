//! Turns a carrier's payloads into 8 kHz audio with no holes.

use std::time::Duration;

use earwitness_media_core::{G711, MediaTime, Resampler, sample_from_i16};

use super::Encoding;
use crate::Fault;

/// 20 ms. Timestamps wobble by a few milliseconds, so anything shorter is not a lost frame.
const FRAME_SAMPLES: usize = 160;
/// A numbered frame counts as lost once more than this many later ones have come.
const REORDER_FRAMES: usize = 3;

/// Where the carrier says that a payload belongs.
#[derive(Clone, Copy)]
pub(super) enum Stamp {
    At(MediaTime),
    Chunk(u64),
    None,
}

pub(super) struct Inbound {
    encoding: Encoding,
    resampler: Resampler,
    max_gap: Duration,
    decoded: Vec<f32>,
    /// The latest payload, of which `taken` samples have been handed on.
    ready: Vec<f32>,
    taken: usize,
    /// Samples of silence that come before it.
    gap: usize,
    /// The latest frame, which ends at `position`.
    frame: Vec<f32>,
    position: usize,
    /// A time on the stream's clock, and the media time that it stands for.
    anchor: (MediaTime, MediaTime),
    /// The carrier has sent no audio for a while, so its timestamps may have stood still.
    lapsed: bool,
    order: Reorder,
}

impl Inbound {
    pub(super) fn new(encoding: Encoding, max_gap: Duration) -> Self {
        Self {
            encoding,
            resampler: Resampler::new(encoding.rate(), G711::RATE),
            max_gap,
            decoded: Vec::new(),
            ready: Vec::new(),
            taken: 0,
            gap: 0,
            frame: Vec::with_capacity(FRAME_SAMPLES),
            position: 0,
            anchor: Default::default(),
            lapsed: false,
            order: Reorder::default(),
        }
    }

    /// Takes a payload that came at `now` by the clock. Every frame before it must have been handed on.
    pub(super) fn push(&mut self, stamp: Stamp, payload: &mut Vec<u8>, now: MediaTime) -> Result<(), Fault> {
        let lapsed = std::mem::take(&mut self.lapsed);
        match stamp {
            Stamp::At(stamp) => {
                if lapsed && self.media_time(stamp) + G711::RATE.duration_of(FRAME_SAMPLES) < self.end() {
                    self.anchor = (stamp, now.max(self.end()));
                }
                self.place(self.media_time(stamp), now)?;
            }
            Stamp::Chunk(number) if !lapsed => {
                self.order.hold(number, payload);
                return Ok(());
            }
            Stamp::Chunk(number) => {
                self.order.next = number.checked_add(1);
                self.pad(now);
            }
            Stamp::None if lapsed => self.pad(now),
            Stamp::None => {}
        }
        self.decode(payload)
    }

    /// Notes that the carrier sends no audio, and fills in silence up to `until`.
    pub(super) fn lapse(&mut self, until: MediaTime) {
        self.lapsed = true;
        self.pad(until);
    }

    /// Goes on with a new stream, whose clock started `at`.
    pub(super) fn restart(&mut self, at: MediaTime) {
        self.pad(at);
        (self.anchor, self.lapsed, self.order) = ((MediaTime::ZERO, self.end()), false, Reorder::default());
    }

    /// The silence that is still to be handed on in place of lost audio.
    pub(super) fn hole(&self) -> Duration {
        G711::RATE.duration_of(self.gap)
    }

    /// Moves on to the next 20 ms or less, if there is any.
    pub(super) fn advance(&mut self, now: impl Fn() -> MediaTime) -> Result<bool, Fault> {
        while self.gap == 0 && self.taken == self.ready.len() {
            let Some((missing, payload)) = self.order.release(self.lapsed) else { return Ok(false) };
            self.decode(&payload)?;
            let lost = G711::RATE.duration_of(self.ready.len()).saturating_mul(missing.try_into().unwrap_or(u32::MAX));
            self.place(self.end() + lost, now())?;
            self.order.spare.push(payload);
        }
        self.frame.clear();
        if self.gap > 0 {
            self.frame.resize(self.gap.min(FRAME_SAMPLES), 0.0);
            self.gap -= self.frame.len();
        } else {
            self.frame.extend(self.ready[self.taken..].iter().take(FRAME_SAMPLES));
            self.taken += self.frame.len();
        }
        self.position += self.frame.len();
        Ok(true)
    }

    pub(super) fn frame(&self) -> (MediaTime, &[f32]) {
        (MediaTime::from_samples(self.position - self.frame.len(), G711::RATE), &self.frame)
    }

    /// Where the next payload would start.
    fn end(&self) -> MediaTime {
        MediaTime::from_samples(self.position + self.gap, G711::RATE)
    }

    fn media_time(&self, stamp: MediaTime) -> MediaTime {
        self.anchor.1 + (stamp - self.anchor.0)
    }

    fn pad(&mut self, until: MediaTime) {
        self.gap += G711::RATE.samples_in(until - self.end());
    }

    /// A payload that is stamped a little early still follows the audio before it, because dropping it could
    /// drop a word.
    fn place(&mut self, at: MediaTime, now: MediaTime) -> Result<(), Fault> {
        let expected = self.end();
        let is_gap = G711::RATE.samples_in(at - expected) >= FRAME_SAMPLES;
        // A real hole takes real time. Without this, a run of small messages could demand hours of silence.
        let ahead_of_clock = is_gap && at - now > self.max_gap;
        if ahead_of_clock || expected - at > self.max_gap {
            return Err(Fault::AbsurdTimestamp { expected_ms: expected.as_millis(), got_ms: at.as_millis() });
        }
        if is_gap {
            self.pad(at);
        }
        Ok(())
    }

    fn decode(&mut self, payload: &[u8]) -> Result<(), Fault> {
        self.taken = 0;
        if let Encoding::MuLaw = self.encoding {
            G711::MuLaw.decode_into(payload, &mut self.ready);
            return Ok(());
        }
        self.ready.clear();
        let (samples, []) = payload.as_chunks() else { return Err(Fault::Protocol("half a PCM sample")) };
        self.decoded.clear();
        self.decoded.extend(samples.iter().map(|&bytes| sample_from_i16(i16::from_le_bytes(bytes))));
        self.resampler.push(&self.decoded, |block| self.ready.extend_from_slice(block));
        Ok(())
    }
}

/// Puts numbered payloads back in order. One that is in order is not delayed.
#[derive(Default)]
struct Reorder {
    next: Option<u64>,
    /// Highest number first.
    held: Vec<(u64, Vec<u8>)>,
    spare: Vec<Vec<u8>>,
}

impl Reorder {
    /// Takes the payload, and leaves a used buffer in its place. A repeat, or one given up for lost, is dropped.
    fn hold(&mut self, number: u64, payload: &mut Vec<u8>) {
        if number >= *self.next.get_or_insert(number)
            && let Err(index) = self.held.binary_search_by(|(held, _)| number.cmp(held))
        {
            self.held.insert(index, (number, std::mem::replace(payload, self.spare.pop().unwrap_or_default())));
        }
    }

    /// The next payload that need not wait, and how many before it are lost.
    fn release(&mut self, no_more_coming: bool) -> Option<(u64, Vec<u8>)> {
        let (next, is_overdue) = (self.next?, no_more_coming || self.held.len() > REORDER_FRAMES);
        let (number, payload) = self.held.pop_if(|(number, _)| *number == next || is_overdue)?;
        self.next = Some(number.saturating_add(1));
        Some((number.saturating_sub(next), payload))
    }
}
