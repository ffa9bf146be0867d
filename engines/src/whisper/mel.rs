//! The log-mel spectrogram that Whisper hears.

use std::f32::consts::PI;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

pub(super) const BANDS: usize = 80;
/// 10 ms.
pub(super) const HOP: usize = 160;
const WINDOW: usize = 400;
const HERTZ_PER_BIN: f32 = 40.0;
/// Nothing is more than this many powers of ten under the loudest.
const RANGE: f32 = 8.0;

pub(super) struct Mel {
    fft: Arc<dyn RealToComplex<f32>>,
    window: Vec<f32>,
    /// Each band's first bin, and the weights from there on.
    bands: Vec<(usize, Vec<f32>)>,
}

impl Mel {
    pub fn new() -> Self {
        // Slaney's scale is linear up to 15 mels at 1 kHz. Then every 27 mels multiply by 6.4.
        let step = 6.4_f32.ln() / 27.0;
        let edge = |index: usize| match (15.0 + 8_f32.ln() / step) * index as f32 / (BANDS + 1) as f32 {
            mel @ ..15.0 => mel * 1_000.0 / 15.0,
            mel => 1_000.0 * ((mel - 15.0) * step).exp(),
        };
        let band = |index| {
            let [low, middle, high] = [index, index + 1, index + 2].map(edge);
            let slope = |hertz: f32| ((hertz - low) / (middle - low)).min((high - hertz) / (high - middle));
            let bins = (low / HERTZ_PER_BIN).ceil() as usize..=(high / HERTZ_PER_BIN) as usize;
            (*bins.start(), bins.map(|bin| slope(bin as f32 * HERTZ_PER_BIN) * 2.0 / (high - low)).collect())
        };
        Self {
            fft: RealFftPlanner::new().plan_fft_forward(WINDOW),
            window: (0..WINDOW).map(|at| (PI * at as f32 / WINDOW as f32).sin().powi(2)).collect(),
            bands: (0..BANDS).map(band).collect(),
        }
    }

    /// A row of [`BANDS`] for each of `frames` hops of 16 kHz `samples`, which silence follows.
    pub fn spectrogram(&self, samples: &[f32], frames: usize) -> Vec<f32> {
        let (mut input, mut spectrum) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        let mut rows = Vec::with_capacity(frames * BANDS);
        for centre in (0..frames).map(|frame| frame * HOP) {
            for (at, (value, weight)) in input.iter_mut().zip(&self.window).enumerate() {
                *value = samples.get((centre + at).abs_diff(WINDOW / 2)).unwrap_or(&0.0) * weight;
            }
            self.fft.process(&mut input, &mut spectrum).expect("the buffers are the plan's own");
            rows.extend(self.bands.iter().map(|(first, weights)| {
                let powers = spectrum[*first..].iter().zip(weights).map(|(bin, weight)| bin.norm_sqr() * weight);
                powers.sum::<f32>().max(1e-10).log10()
            }));
        }
        let floor = rows.iter().copied().fold(f32::MIN, f32::max) - RANGE;
        rows.iter().map(|power| (power.max(floor) + 4.0) / 4.0).collect()
    }
}
