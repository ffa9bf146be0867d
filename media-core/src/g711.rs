//! The telephone network's two codecs (ITU-T G.711): one byte a sample, at 8 kHz.

use bytes::Bytes;

use crate::{Audio, SampleRate, sample_to_i16};

/// A G.711 companding law.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum G711 {
    /// PCMU, used in North America and Japan, and by Twilio everywhere.
    MuLaw,
    /// PCMA, used in most other places.
    ALaw,
}

const MU_BIAS: i32 = 0x84;
const A_TOGGLE: u8 = 0x55;
const SIGN: u8 = 0x80;

static MU_LAW: [f32; 256] = G711::MuLaw.table();
static A_LAW: [f32; 256] = G711::ALaw.table();

impl G711 {
    /// The only rate G.711 has.
    pub const RATE: SampleRate = SampleRate::HZ_8000;

    /// The byte that an idle line carries.
    pub const fn silence(self) -> u8 {
        match self {
            Self::MuLaw => 0xff,
            Self::ALaw => 0xd5,
        }
    }

    /// Decodes one byte.
    #[inline]
    pub fn decode_sample(self, byte: u8) -> f32 {
        match self {
            Self::MuLaw => MU_LAW[usize::from(byte)],
            Self::ALaw => A_LAW[usize::from(byte)],
        }
    }

    /// Encodes one sample, clipping it if it is out of range.
    pub fn encode_sample(self, sample: f32) -> u8 {
        let sample = i32::from(sample_to_i16(sample));
        let (negative, magnitude) = if sample < 0 { (SIGN, !sample) } else { (0, sample) };
        match self {
            Self::MuLaw => {
                let biased = (magnitude + MU_BIAS).min(0x7fff);
                let segment = biased.ilog2() - 7;
                !(negative | (segment << 4) as u8 | (biased >> (segment + 3)) as u8 & 0x0f)
            }
            Self::ALaw => {
                let segment = (magnitude | 0x80).ilog2() - 7;
                let step = (magnitude >> (segment.max(1) + 3)) as u8 & 0x0f;
                (negative ^ SIGN | (segment << 4) as u8 | step) ^ A_TOGGLE
            }
        }
    }

    /// Replaces the contents of `samples` with the decoded `bytes`, reusing its memory.
    pub fn decode_into(self, bytes: &[u8], samples: &mut Vec<f32>) {
        samples.clear();
        samples.extend(bytes.iter().map(|&byte| self.decode_sample(byte)));
    }

    /// Decodes a whole clip.
    pub fn decode(self, bytes: &[u8]) -> Audio {
        let mut samples = Vec::new();
        self.decode_into(bytes, &mut samples);
        Audio::new(Self::RATE, samples)
    }

    /// Encodes a whole clip of any rate.
    pub fn encode(self, audio: &Audio) -> Bytes {
        audio.resampled(Self::RATE).samples().iter().map(|&sample| self.encode_sample(sample)).collect()
    }

    const fn table(self) -> [f32; 256] {
        let mut table = [0.0; 256];
        let mut byte = 0;
        while byte < table.len() {
            table[byte] = self.expand(byte as u8) as f32 / 32_768.0;
            byte += 1;
        }
        table
    }

    const fn expand(self, byte: u8) -> i32 {
        let code = match self {
            Self::MuLaw => !byte,
            Self::ALaw => byte ^ A_TOGGLE ^ SIGN,
        };
        let (segment, step) = ((code >> 4) & 7, (code & 0x0f) as i32);
        let magnitude = match self {
            Self::MuLaw => (((step << 3) + MU_BIAS) << segment) - MU_BIAS,
            Self::ALaw if segment == 0 => (step << 4) + 8,
            Self::ALaw => ((step << 4) + 0x108) << (segment - 1),
        };
        if code & SIGN == 0 { magnitude } else { -magnitude }
    }
}
