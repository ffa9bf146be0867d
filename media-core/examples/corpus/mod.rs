//! Reads the recordings that the examples measure on.
//!
//! A data folder holds 8 kHz WAV files and three indexes with a JSON object a line: `manifest.jsonl` (`file`,
//! `speaker`), `noise.jsonl` (`file`) and `vad.jsonl` (`file`, and `speech` as pairs of seconds).

use std::error::Error;
use std::ops::Range;
use std::path::Path;

use earwitness_media_core::{G711, sample_from_i16};
use serde_json::Value;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Samples in a millisecond.
pub const MS: usize = 8;
pub const FRAME: usize = 20 * MS;
/// RMS levels: ordinary speech, and the least that counts as audible (24 dB under it).
pub const SPEECH: f32 = 3_200.0 / 32_768.0;
const AUDIBLE: f32 = 200.0 / 32_768.0;

pub fn rms(samples: &[f32]) -> f32 {
    (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32).sqrt()
}

pub fn scaled(samples: &[f32], gain: f32) -> Vec<f32> {
    samples.iter().map(|sample| sample * gain).collect()
}

pub fn through_mu_law(samples: impl Iterator<Item = f32>) -> Vec<f32> {
    samples.map(|sample| G711::MuLaw.decode_sample(G711::MuLaw.encode_sample(sample))).collect()
}

pub fn read_wav(file: &Path) -> Result<Vec<f32>> {
    hound::WavReader::open(file)?.into_samples().map(|sample| Ok(sample_from_i16(sample?))).collect()
}

/// Every `step`th entry of an index from `first` on, with its audio.
pub fn read(folder: &Path, index: &str, first: usize, step: usize) -> Result<Vec<(Value, Vec<f32>)>> {
    let load = |row| {
        let entry: Value = serde_json::from_str(row)?;
        let samples = read_wav(&folder.join(entry["file"].as_str().ok_or("an entry names no file")?))?;
        Ok((entry, samples))
    };
    std::fs::read_to_string(folder.join(index))?.lines().skip(first).step_by(step).map(load).collect()
}

/// A clip at the ordinary level, and its audible part.
pub fn levelled(clip: &[f32]) -> Option<(Vec<f32>, Range<usize>)> {
    let offset = clip.iter().sum::<f32>() / clip.len() as f32;
    let clip: Vec<f32> = clip.iter().map(|sample| sample - offset).collect();
    let peak = clip.chunks_exact(FRAME).map(rms).fold(0.0, f32::max);
    let active: Vec<f32> = clip.chunks_exact(FRAME).map(rms).filter(|&level| level > peak / 30.0).collect();
    let clip = scaled(&clip, SPEECH / rms(&active));
    let first = clip.chunks_exact(FRAME).position(|frame| rms(frame) > AUDIBLE)?;
    let last = clip.chunks_exact(FRAME).rposition(|frame| rms(frame) > AUDIBLE)?;
    Some((clip, first * FRAME..(last + 1) * FRAME))
}

/// The median and the 95th percentile of some numbers of samples, in milliseconds.
pub fn percentiles(mut samples: Vec<isize>) -> String {
    samples.sort_unstable();
    let at =
        |share: usize| samples.get(samples.len() * share / 100).map_or("-".into(), |n| (n / MS as isize).to_string());
    format!("{} / {}", at(50), at(95))
}
