//! Turns Opus packets that come late, twice, out of order or not at all into audio with no holes.

mod order;

use std::time::Duration;

use bytes::Bytes;

use self::order::{Order, RTP_RATE, Slot};
use crate::{G711, MediaTime, OpusDecoder, OpusError};

/// 20 ms at 8 kHz.
const FRAME_SAMPLES: usize = 160;
/// Audio under this RMS level, about -46 dBFS, may be stretched or shortened to keep time.
const QUIET: f32 = 0.005;

/// One Opus packet, with what its RTP header said.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RtpPacket {
    /// The SSRC. A new one starts a new stream.
    pub source: u32,
    /// The sequence number.
    pub sequence: u16,
    /// The timestamp, at 48 kHz.
    pub timestamp: u32,
    /// The Opus packet.
    pub payload: Bytes,
}

/// What the network did to a stream.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct JitterStats {
    /// Packets that were decoded.
    pub decoded: u64,
    /// Packets that were made up, because they came too late or never.
    pub concealed: u64,
}

/// A jitter buffer for a listener that is a program, and so needs order but no steady beat.
///
/// A packet that is next in line is handed on at once, so a clean network adds no delay. A missing one is waited
/// for as long as recent packets have been late, then rebuilt from its spare copy in the next, or guessed.
/// Media time keeps with the local clock through stalls, holds and jumps in the timestamps.
///
/// After each [`push`](Self::push), call [`pop`](Self::pop) until it gives nothing, then again at
/// [`next_wake`](Self::next_wake). Every `now` is the local time since media time was zero.
pub struct JitterBuffer {
    order: Order,
    decoder: OpusDecoder,
    /// The latest slot's audio, of which `taken` samples have been handed on.
    samples: Vec<f32>,
    taken: usize,
    position: usize,
    stats: JitterStats,
}

impl JitterBuffer {
    /// An empty buffer that gives audio at 8 kHz.
    pub fn new() -> Result<Self, OpusError> {
        let (decoder, samples) = (OpusDecoder::new(G711::RATE)?, Vec::with_capacity(6 * FRAME_SAMPLES));
        Ok(Self { order: Order::new(), decoder, samples, taken: 0, position: 0, stats: JitterStats::default() })
    }

    /// Takes a packet that arrived at `now`. One that is not Opus, or holds no frame, counts as lost.
    pub fn push(&mut self, now: Duration, packet: RtpPacket) {
        if let Ok(len @ 1..) = opus::packet::get_nb_samples(&packet.payload, RTP_RATE.hz()) {
            self.order.push(now, packet, len);
        }
    }

    /// The next 20 ms or less, and where it starts. Each frame starts where the one before ended.
    pub fn pop(&mut self, now: Duration) -> Option<(MediaTime, &[f32])> {
        while self.taken == self.samples.len() {
            let (slot, len) = self.order.pop(now)?;
            self.decode(slot, len);
        }
        let frame = &self.samples[self.taken..self.samples.len().min(self.taken + FRAME_SAMPLES)];
        let at = MediaTime::from_samples(self.position, G711::RATE);
        self.taken += frame.len();
        self.position += frame.len();
        Some((at, frame))
    }

    /// When `pop` will next have something, unless a packet comes first.
    pub fn next_wake(&self) -> Duration {
        self.order.next_wake()
    }

    /// How much audio is being made up, from the start of the latest frame on. Zero if that frame is real, or is
    /// a pause that the sender chose.
    pub fn hole(&self) -> Duration {
        self.order.hole()
    }

    /// The counts so far.
    pub fn stats(&self) -> JitterStats {
        self.stats
    }

    fn decode(&mut self, slot: Slot, len: Duration) {
        let decoded = match &slot {
            Slot::Packet(payload) | Slot::Overdue(payload) => {
                self.stats.decoded += 1;
                self.decoder.decode(payload)
            }
            Slot::Lost { next } => {
                self.stats.concealed += 1;
                self.decoder.conceal(next.as_deref())
            }
            Slot::Silence => Ok(&[][..]),
        };
        self.taken = 0;
        self.samples.clear();
        self.samples.extend_from_slice(decoded.unwrap_or_default());
        self.samples.resize(G711::RATE.samples_in(len), 0.0);

        let energy: f32 = self.samples.iter().map(|sample| sample * sample).sum();
        let is_quiet = energy < QUIET * QUIET * self.samples.len() as f32;
        match slot {
            // Silence has taken its place. Words are kept all the same, and the pauses between them pay for it.
            Slot::Overdue(_) if is_quiet => self.samples.clear(),
            Slot::Overdue(_) => self.order.make_room(len),
            Slot::Packet(_) if is_quiet => self.order.catch_up(),
            _ => {}
        }
    }
}
