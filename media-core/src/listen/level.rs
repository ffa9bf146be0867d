//! How loud the line is.

use std::f32::consts::TAU;

use crate::{SampleRate, sample_from_i16, sample_to_i16};

/// What digital silence measures, in dB below full scale.
pub(super) const SILENCE_DB: f32 = -80.0;
/// Hum, wind, engines and any DC offset lie mostly below this; little of telephone speech does.
const RUMBLE_HZ: f32 = 150.0;

/// Measures loudness above the rumble.
pub(super) struct Meter {
    smoothing: f32,
    rumble: [f32; 2],
}

impl Meter {
    pub(super) fn new(rate: SampleRate) -> Self {
        Self { smoothing: 1.0 - (-TAU * RUMBLE_HZ / rate.hz() as f32).exp(), rumble: [0.0; 2] }
    }

    /// The next hop's power in dB below full scale.
    pub(super) fn measure(&mut self, hop: &[f32]) -> f32 {
        // Besides saving work, this keeps the filter from decaying into slow subnormal numbers.
        if hop.iter().all(|&sample| sample == hop[0]) {
            self.rumble = [sample_from_i16(sample_to_i16(hop[0])), 0.0];
            return SILENCE_DB;
        }
        let mut energy = 0.0;
        for &sample in hop {
            // Going through 16 bits keeps a NaN out of the filter, where it would stay for ever.
            let mut sample = sample_from_i16(sample_to_i16(sample));
            for rumble in &mut self.rumble {
                sample -= *rumble;
                *rumble += self.smoothing * sample;
            }
            energy += sample * sample;
        }
        (10.0 * (energy / hop.len() as f32).log10()).max(SILENCE_DB)
    }
}
