//! Shapes telephone audio into what the recognisers hear best.
//!
//! Given a lone word with no silence around it, Moonshine garbles it; given much more silence than speech, it
//! returns nothing. So the sound is cut out with a margin and set in a little silence of known length.

use std::ops::Range;

use earwitness_media_core::{Audio, SampleRate};

use crate::level;

pub(super) const RATE: SampleRate = SampleRate::HZ_16000;
/// 10 ms. The lengths below are in these frames.
const FRAME: usize = 160;
const WIDE_MARGIN: usize = 25;
const CLOSE_MARGIN: usize = 12;
const SHORTEST_WORD: usize = 15;
const LEAD: usize = 6;
const TAIL: usize = 20;
const SPEECH_LEVEL: f32 = 0.06;
/// Longer than the closure in "six" or "eight".
const SHORTEST_GAP: usize = 8;
/// -80 dBFS, under the smallest step of G.711.
const SILENCE: f32 = 1e-4;

/// The model's inputs, to try in turn until one holds words: all the sound, then only its loud part.
///
/// Silence gives none.
pub(super) fn inputs(audio: &Audio) -> impl Iterator<Item = Vec<f32>> {
    let finite = audio.samples().iter().map(|sample| if sample.is_nan() { 0.0 } else { sample.clamp(-1.0, 1.0) });
    let samples = Audio::new(audio.rate(), finite.collect()).resampled(RATE).into_samples();
    let levels = level::frame_levels(&samples, FRAME);
    let gain = SPEECH_LEVEL / level::speech_level(&levels);
    cuts(&levels).into_iter().map(move |frames| {
        let mut input = vec![0.0; LEAD * FRAME];
        input.extend(samples.iter().take(frames.end * FRAME).skip(frames.start * FRAME).map(|sample| sample * gain));
        input.resize(input.len() + TAIL * FRAME, 0.0);
        input
    })
}

/// How many separate bursts of speech one of the [`inputs`] holds.
pub(super) fn bursts(input: &[f32]) -> usize {
    level::bursts(&level::frame_levels(input, FRAME), SHORTEST_GAP)
}

fn cuts(levels: &[f32]) -> Vec<Range<usize>> {
    let cut = |floor: f32, margin: usize| {
        let sound = level::span_over(levels, floor.max(SILENCE))?;
        Some(sound.start.saturating_sub(margin)..(sound.end + margin).min(levels.len()))
    };
    let mut sorted = levels.to_vec();
    sorted.sort_by(f32::total_cmp);
    let (noise, loudest) = (sorted.get(sorted.len() / 5).copied().unwrap_or(0.0), level::peak(levels));
    // At first only what is near the line's own noise is cut, so that soft words survive beside a shout or a click.
    let wide = cut((noise * 4.0).min(loudest * 0.1), WIDE_MARGIN);
    // Cut closely, a knock is heard as "Right?", so the loud part must last as long as a word.
    let loud = loudest * 0.15;
    let could_be_a_word = levels.iter().filter(|&&level| level > loud).count() >= SHORTEST_WORD;
    let close = cut(loud, CLOSE_MARGIN).filter(|close| could_be_a_word && Some(close) != wide.as_ref());
    wide.into_iter().chain(close).collect()
}
