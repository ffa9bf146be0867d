//! How loud speech is, and where it starts and ends.

use std::ops::Range;

/// Frames this far under the loudest (20 dB) are pauses, which say nothing of how loud the speech is.
const SPEECH_FLOOR: f32 = 0.1;
/// A burst of speech rises by 12 dB out of a dip, and to within 10 dB of the speech's level.
const BURST_RISE: f32 = 4.0;
const BURST_FLOOR: f32 = 0.32;

/// The RMS level of each `frame` samples.
pub(crate) fn frame_levels(samples: &[f32], frame: usize) -> Vec<f32> {
    samples.chunks(frame).map(rms).collect()
}

/// The RMS level of the speech alone, whatever pauses surround it.
pub(crate) fn speech_level(levels: &[f32]) -> f32 {
    let floor = peak(levels) * SPEECH_FLOOR;
    rms(&levels.iter().copied().filter(|&level| level >= floor).collect::<Vec<_>>())
}

/// The frames from the first to the last that is over `floor`.
pub(crate) fn span_over(levels: &[f32], floor: f32) -> Option<Range<usize>> {
    Some(levels.iter().position(|&level| level > floor)?..levels.iter().rposition(|&level| level > floor)? + 1)
}

/// How many separate bursts of speech there are. Dips of fewer than `smoothing` frames are passed over.
pub(crate) fn bursts(levels: &[f32], smoothing: usize) -> usize {
    let floor = speech_level(levels) * BURST_FLOOR;
    // The highest level of this burst, or the lowest of this dip.
    let (mut count, mut in_burst, mut extreme) = (0, false, 0.0);
    for level in levels.windows(smoothing).map(rms) {
        let turns = if in_burst { level * BURST_RISE < extreme } else { level > floor.max(extreme * BURST_RISE) };
        in_burst ^= turns;
        count += usize::from(turns && in_burst);
        if turns || (level > extreme) == in_burst {
            extreme = level;
        }
    }
    count
}

pub(crate) fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}

fn rms(samples: &[f32]) -> f32 {
    (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len().max(1) as f32).sqrt()
}
