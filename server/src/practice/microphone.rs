//! Turns a browser's audio, which comes in bursts and by its own clock, into one telephone frame every 20 ms.

use std::collections::VecDeque;

use earwitness_media_core::{G711, Resampler, SampleRate, sample_from_i16};
use earwitness_sip_bridge::twilio::FRAME_BYTES;

use crate::rehearsal::is_audible;

/// After running dry it waits for this many samples, so that jitter makes one gap and not many.
const CUSHION: usize = 3 * FRAME_BYTES;
/// With more than this waiting, quiet frames are dropped to catch up. Speech never is: it could be a "not".
const BEHIND: usize = 10 * FRAME_BYTES;
/// Ten seconds.
const MOST: usize = 500 * FRAME_BYTES;

pub(super) struct Microphone {
    resampler: Resampler,
    waiting: VecDeque<f32>,
    is_flowing: bool,
}

impl Microphone {
    pub fn new(rate: SampleRate) -> Self {
        Self { resampler: Resampler::new(rate, G711::RATE), waiting: VecDeque::new(), is_flowing: false }
    }

    /// Takes 16-bit little-endian samples.
    pub fn push(&mut self, bytes: &[u8]) -> Result<(), &'static str> {
        let (samples, []) = bytes.as_chunks::<2>() else { return Err("audio must be whole 16-bit samples") };
        let samples: Vec<f32> = samples.iter().map(|sample| sample_from_i16(i16::from_le_bytes(*sample))).collect();
        self.resampler.push(&samples, |block| self.waiting.extend(block));
        if self.waiting.len() > MOST { Err("the audio is over 10 seconds ahead of the call") } else { Ok(()) }
    }

    /// Whether the next frame would be more than silence that stands in for one.
    pub fn has_more(&self) -> bool {
        self.waiting.len() >= if self.is_flowing { FRAME_BYTES } else { CUSHION }
    }

    /// The next frame, in μ-law. It is silence if none has come.
    pub fn frame(&mut self) -> [u8; FRAME_BYTES] {
        self.is_flowing = self.has_more();
        let mut frame = [0.0; FRAME_BYTES];
        if self.is_flowing {
            frame = self.take();
            // One at most, so that a pause keeps half its length.
            if self.waiting.len() > BEHIND && !is_audible(&frame) {
                frame = self.take();
            }
        }
        frame.map(|sample| G711::MuLaw.encode_sample(sample))
    }

    fn take(&mut self) -> [f32; FRAME_BYTES] {
        std::array::from_fn(|_| self.waiting.pop_front().unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backlog_is_made_up_in_pauses_and_loses_no_speech() {
        let mut microphone = Microphone::new(G711::RATE);
        let frames = |level: i16, count| level.to_le_bytes().repeat(count * FRAME_BYTES);
        microphone.push(&[frames(8000, 30), frames(0, 40), frames(8000, 30)].concat()).unwrap();
        let heard: Vec<bool> = (0..100).map(|_| microphone.frame()[80] != G711::MuLaw.silence()).collect();
        assert_eq!(heard.iter().filter(|is_speech| **is_speech).count(), 60);
        assert_eq!(heard.iter().rposition(|is_speech| *is_speech), Some(79));
        assert!(microphone.push(&frames(0, 501)).is_err() && Microphone::new(G711::RATE).push(&[0; 3]).is_err());
    }
}
