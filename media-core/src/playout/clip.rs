//! Encoded audio that is ready to send.

use std::fmt;
use std::ops::Range;
use std::time::Duration;

use bytes::Bytes;

use super::{Codec, FRAME_SAMPLES};
use crate::{Audio, G711, SampleRate};

/// How far back to look for a gap between words: 300 ms.
const RESUME_FRAMES: usize = 15;

/// Names a clip in a [`Playout`](crate::Playout)'s reports. Whoever queues the clip chooses it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClipId(pub u64);

/// Encoded audio. Clones share the bytes, so one cached line can play on any number of calls.
#[derive(Clone, PartialEq, Eq)]
pub struct Clip {
    codec: Codec,
    bytes: Bytes,
    /// The same sound at a byte a sample, for the recording and the echo reference. For G.711 it is `bytes`.
    sound: (G711, Bytes),
}

impl Clip {
    /// Takes audio that is already encoded.
    pub fn new(law: G711, bytes: Bytes) -> Self {
        // `Bytes` allocates its reference count on the first clone: let that be here, not on the 20 ms path.
        Self { codec: law.into(), bytes: bytes.clone(), sound: (law, bytes) }
    }

    /// Resamples and encodes `audio`.
    pub fn encode(codec: impl Into<Codec>, audio: &Audio) -> Self {
        match codec.into() {
            Codec::G711(law) => Self::new(law, law.encode(audio)),
            #[cfg(feature = "opus")]
            codec @ Codec::Opus => {
                let audio = audio.resampled(G711::RATE);
                let (bytes, mut sound) = (codec.encode(&audio), G711::MuLaw.encode(&audio).to_vec());
                sound.resize(bytes.len() / crate::OPUS_PACKET_BYTES * FRAME_SAMPLES, G711::MuLaw.silence());
                Self::new(G711::MuLaw, sound.into()).sent_as(codec, bytes)
            }
        }
    }

    /// The same sound, with other bytes for the wire.
    #[cfg(feature = "opus")]
    pub(super) fn sent_as(self, codec: Codec, bytes: Bytes) -> Self {
        Self { codec, bytes: bytes.clone(), ..self }
    }

    /// How it is encoded.
    pub fn codec(&self) -> Codec {
        self.codec
    }

    /// Its sample rate.
    pub fn rate(&self) -> SampleRate {
        G711::RATE
    }

    /// The encoded audio.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// What it sounds like.
    pub fn audio(&self) -> Audio {
        Audio::new(self.rate(), self.samples(0).collect())
    }

    /// How long it plays.
    pub fn duration(&self) -> Duration {
        self.rate().duration_of(self.len())
    }

    /// The rest of a clip that was broken off at `at`. It starts at the quietest frame of the 300 ms before, so
    /// that it does not start inside a word.
    pub fn resumed_at(&self, at: Duration) -> Self {
        let last = self.rate().samples_in(at).min(self.len().saturating_sub(1)) / FRAME_SAMPLES;
        let energy = |frame| self.samples(frame * FRAME_SAMPLES).take(FRAME_SAMPLES).map(|s| s * s).sum::<f32>();
        let frames = (last.saturating_sub(RESUME_FRAMES)..=last).rev();
        let quietest = frames.min_by(|a, b| energy(*a).total_cmp(&energy(*b))).unwrap_or(last);
        self.part(quietest * FRAME_SAMPLES..self.len())
    }

    /// In samples.
    pub(super) fn len(&self) -> usize {
        self.sound.1.len()
    }

    /// What it sounds like from sample number `from` on.
    pub fn samples(&self, from: usize) -> impl Iterator<Item = f32> {
        let (law, bytes) = &self.sound;
        bytes.iter().skip(from).map(|&byte| law.decode_sample(byte))
    }

    pub(super) fn part(&self, samples: Range<usize>) -> Self {
        // A part of a part may start inside a packet, and so hold one fewer.
        let Range { start, end } = self.codec.bytes_of(samples.clone());
        let bytes = self.bytes.slice(start..end.min(self.bytes.len()));
        Self { codec: self.codec, bytes, sound: (self.sound.0, self.sound.1.slice(samples)) }
    }
}

impl fmt::Debug for Clip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Clip({:?} of {:?})", self.duration(), self.codec)
    }
}
