//! Measures the listener under echo, and the sound detector, on real speech, noise and music.
//! `docs/audio.md` has the method and the results.
//!
//! `hard_lines echo|tones|speech DATA [--tuning]`, or `hard_lines music DATA FOLDER`
//!
//! DATA is a folder as `corpus/mod.rs` describes. FOLDER holds music as 8 kHz WAV files.

#[path = "../corpus/mod.rs"]
mod corpus;
mod echo;
mod sounds;

use std::ops::Range;
use std::path::Path;

use corpus::{FRAME, Result, SPEECH, levelled, read, rms, scaled, through_mu_law};

struct Clip {
    speaker: String,
    samples: Vec<f32>,
    audible: Range<usize>,
}

/// Everything is at the level of ordinary speech.
struct Data {
    clips: Vec<Clip>,
    /// The first is a café.
    noises: Vec<Vec<f32>>,
    music: Vec<Vec<f32>>,
    meetings: Vec<Vec<f32>>,
}

fn gain(db: f32) -> f32 {
    10f32.powf(db / 20.0)
}

fn at_speech_level(samples: &[f32]) -> Vec<f32> {
    scaled(samples, SPEECH / rms(samples))
}

/// A number below `limit` that seems random, and is the same for the same `seed`.
fn pick(seed: usize, limit: usize) -> usize {
    let mixed = (seed as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 33) as usize % limit
}

/// What arrives when `noise` is added `noise_db` from the level of speech, and `loss` in 100 frames are lost.
fn carried(samples: &[f32], noise: &[f32], noise_db: f32, loss: usize, seed: usize) -> Vec<f32> {
    let (noise, gain) = (noise.iter().cycle().skip(pick(seed, noise.len())), gain(noise_db));
    let mut line = through_mu_law(samples.iter().zip(noise).map(|(sample, noise)| sample + noise * gain));
    for (_, frame) in line.chunks_mut(FRAME).enumerate().filter(|(i, _)| pick(seed * 100_003 + i, 100) < loss) {
        frame.fill(0.0);
    }
    line
}

fn main() -> Result<()> {
    const USAGE: &str = "usage: hard_lines echo|tones|speech DATA [--tuning], or hard_lines music DATA FOLDER";
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [what, folder, rest @ ..] = &args[..] else { return Err(USAGE.into()) };
    let (folder, part) = (Path::new(folder), usize::from(!rest.iter().any(|arg| arg == "--tuning")));
    let clips = read(folder, "manifest.jsonl", part, 2)?.into_iter().filter_map(|(entry, clip)| {
        levelled(&clip).map(|(samples, audible)| Clip { speaker: entry["speaker"].to_string(), samples, audible })
    });
    let noises = read(folder, "noise.jsonl", 0, 1)?;
    let (music, noises) = noises.into_iter().partition(|(entry, _)| entry["file"].to_string().contains("music"));
    let level = |set: Vec<(_, Vec<f32>)>| set.iter().map(|(_, samples)| at_speech_level(samples)).collect();
    let data = Data {
        clips: clips.collect(),
        noises: level(noises),
        music: level(music),
        meetings: level(read(folder, "vad.jsonl", part, 2)?),
    };
    match (what.as_str(), rest) {
        ("echo", _) => echo::report(&data),
        ("tones", _) => sounds::report_tones(&data)?,
        ("speech", _) => sounds::report_speech(&data),
        ("music", [music]) => sounds::report_music(&data, Path::new(music))?,
        _ => return Err(USAGE.into()),
    }
    Ok(())
}
