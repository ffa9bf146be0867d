//! Whisper's audio encoder, at the cost of the speech rather than of its window.
//!
//! Whisper knows only 30 s windows, padded with silence. Given less, it does not find the end of the speech and
//! repeats itself. But silent frames differ only in their place, so here a few, spread over the rest of the window and
//! given more weight in attention, stand in for them all.

use rten_simd::SimdUnaryOp;
use rten_vecmath::Gelu;

use super::LAYOUT;
use super::mel::{BANDS, HOP, Mel};
use crate::transformer::{Attention, Encoded, FeedForward, Linear, Norm, Weights, add};

const KERNEL: usize = 3;
/// 30 s, in the frames of 20 ms that the lengths below are in too.
const WINDOW: usize = 1_500;
/// Silence after the speech that is computed frame by frame.
const WHOLE_SILENCE: usize = 28;
const STAND_INS: usize = 64;
/// A stand-in weighs as its count to this power. At the full count, more digits are skipped.
const STAND_IN_POWER: f32 = 0.7;

pub(super) struct Encoder {
    mel: Mel,
    convolutions: [Linear; 2],
    positions: Vec<f32>,
    layers: Vec<(Attention, FeedForward)>,
    norm: Norm,
}

impl Encoder {
    pub fn new(weights: &Weights) -> Result<Self, String> {
        let layers = weights.layers(|layer| {
            let attention = Attention::parse(weights, layer, LAYOUT.text, LAYOUT.heads)?;
            Ok((attention, FeedForward::parse(weights, layer, LAYOUT.feed_forward, LAYOUT.activation)?))
        })?;
        Ok(Self {
            mel: Mel::new(),
            convolutions: [weights.convolution("conv1")?, weights.convolution("conv2")?],
            positions: weights.floats("embed_positions.weight")?,
            layers,
            norm: Norm::parse(weights, LAYOUT.last_norm)?,
        })
    }

    /// `samples` are at 16 kHz.
    pub fn run(&self, samples: &[f32]) -> Encoded {
        // From this frame on, the convolutions see only silence.
        let (width, silent) = (self.norm.width(), samples.len() / (2 * HOP) + 4);
        let spectrogram = self.mel.spectrogram(samples, 2 * (silent + 2));
        let hidden = convolved(&self.convolutions[0], &spectrogram, BANDS, 1);
        let frames = convolved(&self.convolutions[1], &hidden, width, 2);
        let (places, log_counts): (Vec<_>, Vec<_>) = places(silent).unzip();
        let mut rows = Vec::with_capacity(places.len() * width);
        for place in places {
            let frame = frames[place.min(silent) * width..][..width].iter();
            rows.extend(frame.zip(&self.positions[place * width..]).map(|(value, position)| value + position));
        }
        for (attention, feed_forward) in &self.layers {
            let found = attention.among(&attention.norm.apply(&rows), &[], &log_counts);
            add(&mut rows, &found);
            feed_forward.add_to(&mut rows);
        }
        Encoded { rows: self.norm.apply(&rows), log_counts }
    }
}

/// The frames of the window to compute, each with the log of its weight in attention.
fn places(sounding: usize) -> impl Iterator<Item = (usize, f32)> {
    let whole = (sounding + WHOLE_SILENCE).min(WINDOW);
    let (rest, stand_ins) = (WINDOW - whole, STAND_INS.min(WINDOW - whole));
    let log_count = STAND_IN_POWER * (rest as f32 / stand_ins as f32).ln();
    let spread = (1..=stand_ins).map(move |index| (whole + rest * index / stand_ins - 1, log_count));
    (0..whole).map(|place| (place, 0.0)).chain(spread)
}

/// Runs `kernels` over every `stride`th of `rows` and its two neighbours.
fn convolved(kernels: &Linear, rows: &[f32], width: usize, stride: usize) -> Vec<f32> {
    let edge = vec![0.0; width];
    let padded = [&edge, rows, &edge].concat();
    let mut windows = Vec::with_capacity(rows.len() * KERNEL / stride);
    for window in padded.windows(KERNEL * width).step_by(stride * width) {
        windows.extend((0..width).flat_map(|channel| [0, 1, 2].map(|tap| window[tap * width + channel])));
    }
    let mut output = kernels.apply(&windows);
    Gelu {}.map_mut(&mut output);
    output
}
