//! The power spectrum of the latest audio.

use std::f32::consts::PI;
use std::ops::Range;

use super::RATE;
use crate::dsp::{Complex32, Fft, dot, to_db};

/// Below this, in dB under full scale, there is nothing to name, and the transform is skipped.
pub(super) const FAINTEST_DB: f32 = -50.0;

pub(super) struct Spectrum {
    window: Box<[f32]>,
    fft: Fft,
    bins: Vec<Complex32>,
    power: Box<[f32]>,
    /// The bins that count towards the level.
    band: Range<usize>,
}

/// The power around one peak.
#[derive(Clone, Copy)]
pub(super) struct Lobe {
    pub(super) power: f32,
    /// Its centre of gravity...
    pub(super) hz: f32,
    /// ...and its standard deviation about that.
    pub(super) spread_hz: f32,
}

impl Spectrum {
    /// Looks at `len` samples through a Hann window, scaled so that the bins add up to the signal's power.
    pub(super) fn new(len: usize, band: Range<usize>) -> Self {
        let fft = Fft::new(len.next_power_of_two());
        let gain = (16.0 / 3.0 / (len * fft.len()) as f32).sqrt();
        let window = (0..len).map(|i| gain * (PI * (i as f32 + 0.5) / len as f32).sin().powi(2)).collect();
        let bins = fft.bins();
        Self { window, power: vec![0.0; bins.len()].into(), bins, fft, band }
    }

    /// Analyses a window's worth of samples, and returns their level in the band, in dB.
    pub(super) fn analyse(&mut self, samples: &[f32]) -> f32 {
        let whole_db = to_db(dot(samples, samples) / samples.len() as f32);
        if whole_db < FAINTEST_DB {
            self.power.fill(0.0);
            return whole_db;
        }
        self.fft.forward(samples.iter().zip(&self.window).map(|(sample, weight)| sample * weight), &mut self.bins);
        self.power.iter_mut().zip(&self.bins).for_each(|(power, bin)| *power = bin.norm_sqr());
        to_db(self.band().iter().sum())
    }

    /// The power in each bin of the band.
    pub(super) fn band(&self) -> &[f32] {
        &self.power[self.band.clone()]
    }

    /// The strongest bin between two frequencies, taken with `reach` bins on each side of it.
    pub(super) fn lobe(&self, hz: Range<f32>, reach: usize) -> Lobe {
        let bin_hz = RATE.hz() as f32 / self.fft.len() as f32;
        let bins = (hz.start / bin_hz) as usize..(hz.end / bin_hz) as usize;
        // Powers are never negative, so their bits sort as they do, and integers compare in vectors.
        let strongest = self.power[bins.clone()].iter().map(|power| power.to_bits()).max().unwrap_or(0);
        let peak = bins.clone().find(|&bin| self.power[bin].to_bits() == strongest).unwrap_or(bins.start);
        let (mut power, mut first, mut second) = (f32::MIN_POSITIVE, 0.0, 0.0);
        for bin in peak - reach..=peak + reach {
            let (offset, here) = (bin as f32 - peak as f32, self.power[bin]);
            (power, first, second) = (power + here, first + here * offset, second + here * offset * offset);
        }
        let centre = first / power;
        let spread = (second / power - centre * centre).max(0.0).sqrt();
        Lobe { power, hz: (peak as f32 + centre) * bin_hz, spread_hz: spread * bin_hz }
    }
}
