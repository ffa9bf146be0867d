//! Names bursts of tone by their pitch and rhythm.

use std::ops::RangeInclusive;

use super::bursts::Burst;
use super::plan::{CADENCES, Cadence, SIT_HZ, SIT_MS, V21_FLAG, V21_HZ};
use super::{HOP_MS, Sound};

const BEEP_HZ: RangeInclusive<f32> = 370.0..=2_050.0;
const BEEP_MS: RangeInclusive<u32> = 110..=2_300;
/// A tone that can be nothing else is named once it has lasted this long.
const SURE_MS: u32 = 500;
/// Shorter bursts are scraps of speech or noise.
pub(super) const SHORTEST_MS: u32 = 100;
/// No gap of a busy signal, nor the one inside a double ring, is longer.
pub(super) const SHORT_GAP_MS: u32 = 650;

/// Whether a length is the one that is due, as nearly as exchanges keep time and a lost frame allows.
fn about(millis: u32, due: u32) -> bool {
    millis.abs_diff(due) <= 40 + due / 8
}

fn gap(before: &Burst, after: &Burst) -> u32 {
    u32::try_from((after.start - before.end) * HOP_MS).unwrap_or(u32::MAX)
}

impl Cadence {
    /// Whether a burst has this cadence's pitch. The louder of two tones pulls the pitch towards itself.
    pub(super) fn sounds_like(&self, burst: &Burst) -> bool {
        let (low, high) = (self.hz[0], self.hz[self.hz.len() - 1]);
        let (centre, span) = ((low + high) / 2.0, high - low);
        (burst.hz - centre).abs() < 0.02 * centre + span / 4.0
            && burst.wobble_hz < 8.0 + span / 4.0
            && (span < 100.0 || burst.is_wide())
    }

    /// The longest that it falls silent for, with some slack.
    pub(super) fn longest_gap_ms(&self) -> u32 {
        self.steps.iter().map(|&(_, off)| off + off / 4 + 200).max().unwrap_or(0)
    }

    /// Whether one burst, so far, can be nothing else. One that could be a beep has to come twice, except
    /// for the long plain ring of Europe: a beep is seldom at that pitch, and the next ring is seconds away.
    fn is_plain_from(&self, burst: &Burst, over: bool) -> bool {
        let &[(on, _)] = self.steps else { return false };
        let long = burst.millis() >= SURE_MS;
        match self.sound {
            Sound::Ringback if !burst.sharp_start => false,
            Sound::Ringback if self.hz.len() > 1 || self.tremolo_hz > 0.0 => long && burst.flutters(),
            Sound::Ringback => over && burst.sharp_end && about(burst.millis(), on),
            Sound::Fax => long && !BEEP_HZ.contains(&burst.hz),
            _ => false,
        }
    }

    fn is_rhythm_of(&self, first: &Burst, second: &Burst) -> bool {
        let next = self.steps.iter().cycle().skip(1);
        self.steps.iter().zip(next).any(|(&(on, off), &(next_on, _))| {
            about(first.millis(), on) && about(gap(first, second), off) && about(second.millis(), next_on)
        })
    }
}

fn cadences_like(burst: &Burst) -> impl Iterator<Item = &'static Cadence> {
    CADENCES.into_iter().filter(|cadence| cadence.sounds_like(burst))
}

/// Whether it could be a part of any signal but a beep.
pub(super) fn has_known_pitch(burst: &Burst) -> bool {
    cadences_like(burst).next().is_some() || SIT_HZ.into_iter().any(|hz| is_sit_tone(burst, hz)) || is_preamble(burst)
}

/// The cadence that this burst alone shows, whether it is `over` or still sounds.
pub(super) fn cadence_of_one(burst: &Burst, over: bool) -> Option<&'static Cadence> {
    cadences_like(burst).find(|cadence| burst.is_solid() && cadence.is_plain_from(burst, over))
}

/// The cadence that two bursts in a row show.
pub(super) fn cadence_of_two(first: &Burst, second: &Burst) -> Option<&'static Cadence> {
    let alike = (first.hz - second.hz).abs() < 0.025 * first.hz;
    cadences_like(second).find(|cadence| alike && cadence.sounds_like(first) && cadence.is_rhythm_of(first, second))
}

/// Whether the same tone may well come again in a moment, and prove to be a busy signal or a double ring.
pub(super) fn may_repeat(burst: &Burst) -> bool {
    cadences_like(burst).any(|cadence| cadence.steps[0].1 < SHORT_GAP_MS)
}

/// A fax's preamble hops between its two tones faster than a window can follow.
pub(super) fn is_preamble(burst: &Burst) -> bool {
    let ones = V21_FLAG.count_ones() as f32 / 8.0;
    let centre = V21_HZ[1] * ones + V21_HZ[0] * (1.0 - ones);
    burst.millis() >= SURE_MS && (burst.hz - centre).abs() < 50.0 && burst.is_wide() && burst.is_solid()
}

fn is_sit_tone(burst: &Burst, hz: f32) -> bool {
    (burst.hz - hz).abs() < 60.0 && burst.millis().abs_diff(SIT_MS) <= 120 && burst.wobble_hz < 10.0
}

pub(super) fn is_sit(bursts: [&Burst; 3]) -> bool {
    bursts.iter().zip(SIT_HZ).all(|(burst, hz)| is_sit_tone(burst, hz))
        && bursts.windows(2).all(|pair| gap(pair[0], pair[1]) <= 100)
}

/// Whether it would pass for one of the first two special information tones.
pub(super) fn may_open_sit(burst: &Burst) -> bool {
    SIT_HZ[..2].iter().any(|&hz| is_sit_tone(burst, hz))
}

/// A vowel can put its power into one harmonic, but its pitch drifts, and it fades in and out.
pub(super) fn is_beep(burst: &Burst) -> bool {
    let steady = burst.wobble_hz < if burst.sharp_start { 2.5 + 0.002 * burst.hz } else { 2.0 };
    BEEP_HZ.contains(&burst.hz)
        && BEEP_MS.contains(&burst.millis())
        && steady
        && burst.sharp_end
        && burst.is_solid()
        && !burst.is_wide()
        && !burst.flutters()
}
