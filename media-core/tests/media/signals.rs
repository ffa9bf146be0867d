//! Made-up sounds, and ways to measure them.

use std::f64::consts::TAU;
use std::time::Duration;

use earwitness_media_core::{Audio, G711, MediaTime, SampleRate};
use proptest::test_runner::{Config, RngSeed};

pub const FRAME: usize = 160;

pub fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub fn at(millis: u64) -> MediaTime {
    MediaTime::from_millis(millis)
}

pub fn seeded() -> Config {
    Config { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn rms(samples: &[f32]) -> f32 {
    (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32).sqrt()
}

pub fn error(a: &[f32], b: &[f32]) -> f32 {
    rms(&a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>())
}

pub fn tone(rate: SampleRate, hz: f64, millis: u64) -> Audio {
    let sample = |i| (0.5 * (TAU * hz * i as f64 / f64::from(rate.hz())).sin()) as f32;
    Audio::new(rate, (0..rate.samples_in(ms(millis))).map(sample).collect())
}

pub fn quiet(millis: u64) -> Vec<f32> {
    Audio::silence(G711::RATE, ms(millis)).into_samples()
}

/// White noise at 8 kHz with the given RMS level.
pub fn hiss(level: f32, millis: u64) -> Vec<f32> {
    let mut state = 1_u32;
    let mut next = |_| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state as f32 / u32::MAX as f32 - 0.5) * 12_f32.sqrt() * level
    };
    quiet(millis).into_iter().map(&mut next).collect()
}

/// Something like "wah-ee-wah" at 8 kHz, at an ordinary level and with no gaps: harmonics of a gliding pitch,
/// shaped by moving formants.
pub fn voice(millis: u64) -> Vec<f32> {
    let mut phase = 0.0;
    let mut sample = |i: usize| {
        let time = i as f64 / 8_000.0;
        let (pitch, mouth) = (150.0 + 30.0 * (TAU * 1.3 * time).cos(), (TAU * 3.0 * time).cos());
        phase += TAU * pitch / 8_000.0;
        let formants = [(550.0 + 200.0 * mouth, 1.0), (1_600.0 - 450.0 * mouth, 0.4), (2_600.0, 0.15)];
        let gain = |hz: f64| formants.iter().map(|(at, gain)| gain / (1.0 + ((hz - at) / 90.0).powi(2))).sum::<f64>();
        (1..20).map(f64::from).map(|n| gain(n * pitch) * (n * phase).sin()).sum::<f64>() as f32 * 0.13
    };
    (0..G711::RATE.samples_in(ms(millis))).map(&mut sample).collect()
}

/// Syllables of that voice, no two alike, with short gaps.
pub fn talk(millis: u64) -> Vec<f32> {
    let (source, mut samples) = (voice(3_000), Vec::new());
    for dice in hiss(12_f32.sqrt().recip(), millis).as_chunks::<4>().0 {
        let [from, speed, length, gap] = dice.map(|dice| dice + 0.5);
        let length = (1_000.0 + 1_600.0 * length) as usize;
        samples.extend((0..length).map(|i| {
            let place = 16_000.0 * from + (0.8 + 0.6 * speed) * i as f32;
            let (before, after) = (source[place as usize], source[place as usize + 1]);
            (before + (after - before) * place.fract()) * (i.min(length - i) as f32 / 120.0).min(1.0)
        }));
        samples.resize(samples.len() + (600.0 * gap) as usize, 0.0);
        if samples.len() as u64 >= 8 * millis {
            break;
        }
    }
    samples.truncate(8 * millis as usize);
    samples
}

pub fn louder(samples: &[f32], db: f32) -> Vec<f32> {
    samples.iter().map(|sample| sample * 10f32.powf(db / 20.0)).collect()
}

/// `line`, with `other` added from its start.
pub fn mixed(line: &[f32], other: &[f32]) -> Vec<f32> {
    line.iter().zip(other.iter().chain(std::iter::repeat(&0.0))).map(|(a, b)| a + b).collect()
}

/// What a poor line delivers: μ-law, hiss 30 dB under speech, and one frame in 37 lost.
pub fn carried(line: &[f32]) -> Vec<f32> {
    let noisy = Audio::new(G711::RATE, mixed(line, &hiss(0.003, line.len() as u64 / 8)));
    let mut line = G711::MuLaw.decode(&G711::MuLaw.encode(&noisy)).into_samples();
    line.chunks_mut(FRAME).skip(20).step_by(37).for_each(|frame| frame.fill(0.0));
    line
}
