//! Makes up hold music: a tune over chords and a bass, sometimes with a drum.

use std::f32::consts::TAU;
use std::time::Duration;

use super::generate::LEVEL;
use crate::{Audio, SampleRate};

/// Semitones above the key note.
const SCALES: [[u32; 7]; 2] = [[0, 2, 4, 5, 7, 9, 11], [0, 2, 3, 5, 7, 8, 10]];

struct Instrument {
    harmonics: [f32; 4],
    /// Nepers a second.
    decay: f32,
    /// How far the pitch swings, as a share of it.
    vibrato: f32,
}

/// Something like a piano, a guitar, an organ, a flute and a violin.
const INSTRUMENTS: [Instrument; 5] = [
    Instrument { harmonics: [1.0, 0.5, 0.25, 0.1], decay: 2.5, vibrato: 0.0 },
    Instrument { harmonics: [0.8, 0.7, 0.5, 0.3], decay: 4.0, vibrato: 0.0 },
    Instrument { harmonics: [0.6, 0.5, 0.1, 0.4], decay: 0.0, vibrato: 0.0 },
    Instrument { harmonics: [1.0, 0.2, 0.1, 0.0], decay: 0.2, vibrato: 0.004 },
    Instrument { harmonics: [0.7, 0.5, 0.4, 0.3], decay: 0.1, vibrato: 0.008 },
];

struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }
}

impl Instrument {
    /// Adds a note that fills `out`.
    fn play(&self, hz: f32, gain: f32, rate: f32, out: &mut [f32]) {
        let length = out.len() as f32 / rate;
        for (i, sample) in out.iter_mut().enumerate() {
            let time = i as f32 / rate;
            let envelope = (time.min(length - time) / 0.015).min(1.0) * (-self.decay * time).exp();
            let phase = hz * (TAU * time + self.vibrato / 5.5 * (TAU * 5.5 * time).sin());
            let partials = (1_u8..).map(f32::from).zip(self.harmonics).take_while(|(n, _)| n * hz < rate / 2.0);
            *sample += gain * envelope * partials.map(|(n, weight)| weight * (n * phase).sin()).sum::<f32>();
        }
    }
}

pub(super) fn melody(seed: u64, rate: SampleRate, duration: Duration) -> Audio {
    let mut dice = Dice(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let (key, scale) = (dice.below(12) as u32, SCALES[dice.below(SCALES.len())]);
    let pitch = |step: usize| 98.0 * ((key + scale[step % 7] + 12 * (step / 7) as u32) as f32 / 12.0).exp2();
    let [lead, backing] = [(); 2].map(|()| &INSTRUMENTS[dice.below(INSTRUMENTS.len())]);
    let (beat, drum) = (rate.samples_in(Duration::from_millis(200 + dice.below(250) as u64)), dice.below(2) == 0);
    let (len, hz, mut note) = (rate.samples_in(duration), rate.hz() as f32, 14);

    let mut samples = vec![0.0; len.next_multiple_of(4 * beat)];
    for bar in samples.chunks_mut(4 * beat) {
        let root = [0, 3, 4, 5, 1][dice.below(5)];
        for step in [root, root + 7, root + 9, root + 11] {
            backing.play(pitch(step), 0.4, hz, bar);
        }
        for part in bar.chunks_mut(beat << dice.below(2)) {
            note = (note + dice.below(5)).clamp(13, 21) - 2;
            lead.play(pitch(note), 1.0, hz, part);
            for (i, sample) in part.iter_mut().enumerate().filter(|_| drum) {
                *sample += (dice.below(201) as f32 / 100.0 - 1.0) * (-40.0 * i as f32 / hz).exp();
            }
        }
    }
    let power = samples.iter().map(|&sample| f64::from(sample).powi(2)).sum::<f64>() / samples.len() as f64;
    let gain = (LEVEL / power.sqrt()) as f32;
    Audio::new(rate, samples[..len].iter().map(|sample| sample * gain).collect())
}
