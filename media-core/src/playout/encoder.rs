//! Encodes a clip whose audio arrives in pieces.

use super::{Clip, Codec, FRAME_SAMPLES};
use crate::{Audio, G711, Resampler, SampleRate};

/// Makes a clip that can be played while it grows. No join between two pieces can be heard.
pub struct ClipEncoder {
    codec: Codec,
    /// For the rate of the latest piece.
    resampler: Option<(SampleRate, Resampler)>,
    /// Less than a frame, at 8 kHz.
    held: Vec<f32>,
    /// The clip so far at a byte a sample.
    sound: Vec<u8>,
    #[cfg(feature = "opus")]
    packets: Option<crate::opus::Packets>,
}

impl ClipEncoder {
    /// An encoder that has no audio yet.
    pub fn new(codec: Codec) -> Self {
        Self {
            codec,
            resampler: None,
            held: Vec::new(),
            sound: Vec::new(),
            #[cfg(feature = "opus")]
            packets: (codec == Codec::Opus).then(crate::opus::Packets::new),
        }
    }

    /// Takes the next piece, at any rate, and returns the clip so far in whole 20 ms frames.
    pub fn push(&mut self, audio: &Audio) -> Clip {
        if let Some((_, other)) = self.resampler.take_if(|(rate, _)| *rate != audio.rate()) {
            other.finish(|ready| self.held.extend_from_slice(ready));
        }
        let new = || (audio.rate(), Resampler::new(audio.rate(), G711::RATE));
        self.resampler.get_or_insert_with(new).1.push(audio.samples(), |ready| self.held.extend_from_slice(ready));
        self.encode()
    }

    /// The whole clip, with silence up to the end of its last frame.
    pub fn finish(mut self) -> Clip {
        if let Some((_, resampler)) = self.resampler.take() {
            resampler.finish(|ready| self.held.extend_from_slice(ready));
        }
        // A codec may hold some milliseconds back.
        self.held.resize((self.held.len() + FRAME_SAMPLES / 2).next_multiple_of(FRAME_SAMPLES), 0.0);
        self.encode()
    }

    fn encode(&mut self) -> Clip {
        let frames: Vec<f32> = self.held.drain(..self.held.len() / FRAME_SAMPLES * FRAME_SAMPLES).collect();
        let law = if self.codec == G711::ALaw { G711::ALaw } else { G711::MuLaw };
        self.sound.extend(frames.iter().map(|&sample| law.encode_sample(sample)));
        let clip = Clip::new(law, self.sound.clone().into());
        #[cfg(feature = "opus")]
        if let Some(packets) = &mut self.packets {
            return clip.sent_as(self.codec, packets.push(&frames));
        }
        clip
    }
}
