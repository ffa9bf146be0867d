//! A voice that hums for as long as the words would take.

use std::f32::consts::TAU;
use std::time::Duration;

use earwitness_engines::{Job, Priority, Voice};
use earwitness_media_core::Audio;

use crate::sound::synthesise;

/// About 160 words a minute.
const PER_CHARACTER: Duration = Duration::from_millis(65);

/// One second, which loops without a click.
pub(crate) struct Hum(Audio);

impl Default for Hum {
    fn default() -> Self {
        Self(synthesise(Duration::from_secs(1), |time| {
            let syllables = 0.6 + 0.4 * (TAU * 4.0 * time).cos();
            let pitch = |harmonic: f32| (TAU * 180.0 * harmonic * time).sin() / harmonic;
            0.1 * syllables * [1.0, 2.0, 3.0, 4.0].map(pitch).iter().sum::<f32>()
        }))
    }
}

impl Voice for Hum {
    fn name(&self) -> &str {
        "hum"
    }

    fn speak(&self, text: &str, _: Priority) -> Job<Audio> {
        let rate = self.0.rate();
        let length = rate.samples_in(PER_CHARACTER) * text.trim().chars().count();
        Job::ready(Ok(Audio::new(rate, self.0.samples().iter().copied().cycle().take(length).collect())))
    }
}
