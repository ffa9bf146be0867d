//! Turns the agent's μ-law into payloads of the encoding and sizes that a carrier takes.

use earwitness_media_core::{G711, Resampler, sample_to_i16};

use super::{Dialect, Encoding};

/// 15 ms of silence, which is the most that the resampler holds back.
const FILTER_TAIL: [u8; 120] = [G711::MuLaw.silence(); 120];

pub(super) struct Outbound {
    dialect: &'static Dialect,
    resampler: Resampler,
    samples: Vec<f32>,
    /// Encoded audio that does not fill a unit yet.
    encoded: Vec<u8>,
    /// Audio has come since the last `finish`.
    is_open: bool,
}

impl Outbound {
    pub(super) fn new(dialect: &'static Dialect) -> Self {
        let resampler = Resampler::new(G711::RATE, dialect.encoding.rate());
        Self { dialect, resampler, samples: Vec::new(), encoded: Vec::new(), is_open: false }
    }

    pub(super) fn push(&mut self, audio: &[u8], send: impl FnMut(&[u8])) {
        self.is_open = true;
        self.encode(audio);
        self.send_units(send);
    }

    /// Sends what is held back, padded with silence.
    pub(super) fn finish(&mut self, send: impl FnMut(&[u8])) {
        if std::mem::take(&mut self.is_open) && self.dialect.encoding.rate() != G711::RATE {
            self.encode(&FILTER_TAIL);
        }
        let silence = if let Encoding::MuLaw = self.dialect.encoding { G711::MuLaw.silence() } else { 0 };
        self.encoded.resize(self.encoded.len().next_multiple_of(self.dialect.unit_bytes), silence);
        self.send_units(send);
    }

    fn encode(&mut self, audio: &[u8]) {
        if let Encoding::MuLaw = self.dialect.encoding {
            return self.encoded.extend_from_slice(audio);
        }
        G711::MuLaw.decode_into(audio, &mut self.samples);
        self.resampler.push(&self.samples, |block| {
            self.encoded.extend(block.iter().flat_map(|&sample| sample_to_i16(sample).to_le_bytes()));
        });
    }

    fn send_units(&mut self, send: impl FnMut(&[u8])) {
        let whole = self.encoded.len() - self.encoded.len() % self.dialect.unit_bytes;
        self.encoded[..whole].chunks(self.dialect.max_bytes).for_each(send);
        self.encoded.drain(..whole);
    }
}
