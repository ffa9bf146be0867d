//! Builds the test lines from a data folder. All of them have been through μ-law.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use crate::corpus::{FRAME, MS, Result, SPEECH, levelled, read, rms, scaled, through_mu_law};

/// 30 dB under the speech.
const NOISE: f32 = SPEECH / 32.0;

/// A name, and the gains of the speech and of the noise.
pub const CONDITIONS: [(&str, f32, f32); 5] =
    [("clean", 1.0, 0.0), ("-30 dB", 1.0, 1.0), ("-15 dB", 1.0, 5.6), ("-10 dB", 1.0, 10.0), ("faint", 0.1, 0.1)];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Whole clips, 1.2 s apart.
    Turns,
    /// The loudest 150 ms of each clip.
    Short,
    /// Pairs of clips 160 ms apart; only the second is labelled.
    Resumed,
    /// Every other clip is 10 dB softer, and only those are labelled.
    Soft,
    Noise,
    Meeting,
}

pub struct Line {
    pub kind: Kind,
    pub condition: &'static str,
    pub samples: Vec<f32>,
    pub speech: Vec<Range<usize>>,
}

fn spoken(kind: Kind, clips: &[(Vec<f32>, Range<usize>)]) -> (Vec<f32>, Vec<Range<usize>>) {
    let (mut samples, mut speech) = (vec![0.0; 2_000 * MS], Vec::new());
    for (i, (clip, audible)) in clips.iter().enumerate() {
        let (part, label) = match kind {
            Kind::Short => {
                let windows = clip.windows(150 * MS).step_by(FRAME);
                let word = windows.max_by(|a, b| rms(a).total_cmp(&rms(b))).unwrap_or(clip);
                (word, 0..word.len())
            }
            Kind::Resumed => (&clip[audible.clone()], 0..audible.len()),
            _ => (&clip[..], audible.clone()),
        };
        let opens_pair = kind == Kind::Resumed && i % 2 == 0;
        let soft = kind == Kind::Soft && i % 2 == 1;
        if !opens_pair && (soft || kind != Kind::Soft) {
            speech.push(samples.len() + label.start..samples.len() + label.end);
        }
        samples.extend(scaled(part, if soft { 0.316 } else { 1.0 }));
        samples.resize(samples.len().next_multiple_of(FRAME) + if opens_pair { 160 } else { 1_200 } * MS, 0.0);
    }
    (samples, speech)
}

/// The listener's thresholds were set on one part of the speech; the figures come from another.
pub fn build(folder: &Path, tuning: bool) -> Result<Vec<Line>> {
    let part = usize::from(!tuning);
    let mut speakers = BTreeMap::<String, Vec<_>>::new();
    for (entry, clip) in read(folder, "manifest.jsonl", part, 4)? {
        speakers.entry(entry["speaker"].to_string()).or_default().extend(levelled(&clip));
    }
    let noises = read(folder, "noise.jsonl", 0, 1)?;
    let noises: Vec<_> = noises.iter().map(|(_, noise)| scaled(noise, NOISE / rms(noise))).collect();

    let mut lines = Vec::new();
    for (condition, speech_gain, noise_gain) in CONDITIONS {
        for kind in [Kind::Turns, Kind::Short, Kind::Resumed, Kind::Soft] {
            let calls = speakers.values().flat_map(|clips| clips.chunks(6));
            for (call, (clips, noise)) in calls.zip(noises.iter().cycle()).enumerate() {
                let (samples, speech) = spoken(kind, clips);
                let mixed = samples.iter().zip(noise.iter().cycle().skip((call + 50 * part) * 1_700 * MS));
                let samples = through_mu_law(mixed.map(|(voice, noise)| voice * speech_gain + noise * noise_gain));
                lines.push(Line { kind, condition, samples, speech });
            }
        }
        for noise in &noises {
            let samples = through_mu_law(noise.iter().cycle().take(30_000 * MS).map(|noise| noise * noise_gain));
            lines.push(Line { kind: Kind::Noise, condition, samples, speech: Vec::new() });
        }
    }
    for (entry, meeting) in read(folder, "vad.jsonl", part, 2)? {
        let turns: Vec<[f64; 2]> = serde_json::from_value(entry["speech"].clone())?;
        let speech = turns.iter().map(|[start, end]| (start * 8e3) as usize..(end * 8e3) as usize).collect();
        lines.push(Line { kind: Kind::Meeting, condition: "", samples: through_mu_law(meeting.into_iter()), speech });
    }
    Ok(lines)
}
