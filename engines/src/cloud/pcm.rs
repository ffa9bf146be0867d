//! Raw audio as vendors send and take it.

use earwitness_media_core::{sample_from_i16, sample_to_i16};

/// Reads a stream of 16-bit little-endian samples, whose chunks may end in the middle of one.
#[derive(Debug, Default)]
pub struct Pcm16 {
    unread: Vec<u8>,
}

impl Pcm16 {
    /// Takes the next chunk, and returns the samples that are now whole.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<f32> {
        self.unread.extend_from_slice(bytes);
        let pairs = self.unread.as_chunks().0;
        let samples: Vec<f32> = pairs.iter().map(|&pair| sample_from_i16(i16::from_le_bytes(pair))).collect();
        self.unread.drain(..samples.len() * 2);
        samples
    }

    /// The bytes for `samples`.
    pub fn encode(samples: &[f32]) -> Vec<u8> {
        samples.iter().flat_map(|&sample| sample_to_i16(sample).to_le_bytes()).collect()
    }
}
