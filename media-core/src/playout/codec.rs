//! The forms in which audio goes to a carrier.

use std::ops::Range;

use bytes::Bytes;

use crate::{Audio, G711};

/// How a carrier wants its audio. Each form has a fixed number of bytes a second, so it can be cut by time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Codec {
    /// One byte a sample.
    G711(G711),
    /// Narrowband Opus: 20 ms packets of [`OPUS_PACKET_BYTES`](crate::OPUS_PACKET_BYTES), back to back.
    #[cfg(feature = "opus")]
    Opus,
}

impl From<G711> for Codec {
    fn from(law: G711) -> Self {
        Self::G711(law)
    }
}

impl PartialEq<G711> for Codec {
    fn eq(&self, law: &G711) -> bool {
        *self == Self::G711(*law)
    }
}

impl Codec {
    /// Resamples and encodes `audio`. Opus fills its last packet with silence.
    pub fn encode(self, audio: &Audio) -> Bytes {
        match self {
            Self::G711(law) => law.encode(audio),
            #[cfg(feature = "opus")]
            Self::Opus => crate::opus::encode_packets(audio),
        }
    }

    /// The bytes for these samples at 8 kHz. A packet goes with the range that holds its first sample.
    pub(super) fn bytes_of(self, samples: Range<usize>) -> Range<usize> {
        match self {
            Self::G711(_) => samples,
            #[cfg(feature = "opus")]
            Self::Opus => {
                let byte = |sample: usize| sample.div_ceil(super::FRAME_SAMPLES) * crate::OPUS_PACKET_BYTES;
                byte(samples.start)..byte(samples.end)
            }
        }
    }
}
