//! Makes a rendered clause fit to be played straight after another.

use std::time::Duration;

use earwitness_media_core::SampleRate;

use crate::level;

const FRAME: Duration = Duration::from_millis(5);
/// Silence before the first sound is reply latency.
const LEAD_FRAMES: usize = 2;
/// Room for the last sound to die away.
const DECAY_FRAMES: usize = 8;
/// Sound starts 30 dB under the speech level, which keeps a soft "f" or "th".
const SOUND_FLOOR: f32 = 0.03;
/// Words are within 20 dB of the speech level. Below that lie their soft edges, and breaths.
const WORD_FLOOR: f32 = 0.1;
/// Quiet further than this from any word is dropped: some voices rest for a second between two words,
/// which a listener takes for the end of the turn.
const EDGE_FRAMES: usize = 20;
/// -20 dBFS, the usual level of speech on a telephone line.
const SPEECH_LEVEL: f32 = 0.1;
/// Leaves room for the overshoot of resampling.
const PEAK_LIMIT: f32 = 0.85;

/// Appends `clause` to `speech`: trimmed, at the standard level, and followed by `pause`.
pub(crate) fn append(speech: &mut Vec<f32>, clause: &[f32], rate: SampleRate, pause: Duration) {
    let frame = rate.samples_in(FRAME);
    let levels = level::frame_levels(clause, frame);
    let loudness = level::speech_level(&levels);
    let Some(sound) = level::span_over(&levels, loudness * SOUND_FLOOR) else { return };
    let near_word = |at: usize| {
        let around = &levels[at.saturating_sub(EDGE_FRAMES)..levels.len().min(at + EDGE_FRAMES + 1)];
        level::peak(around) > loudness * WORD_FLOOR
    };
    let frames =
        clause.chunks(frame).enumerate().take(sound.end + DECAY_FRAMES).skip(sound.start.saturating_sub(LEAD_FRAMES));
    let kept: Vec<f32> = frames.filter(|(at, _)| near_word(*at)).flat_map(|(_, samples)| samples).copied().collect();

    let gain = (SPEECH_LEVEL / loudness).min(PEAK_LIMIT / level::peak(&kept));
    let fade = |at: usize| (at.min(kept.len() - 1 - at) as f32 / frame as f32).min(1.0);
    speech.extend(kept.iter().enumerate().map(|(at, sample)| sample * gain * fade(at)));
    speech.resize(speech.len() + rate.samples_in(pause), 0.0);
}
