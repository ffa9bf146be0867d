//! Follows the sound behind the talker. Levels are in dB below full scale.

use super::level::SILENCE_DB;
use crate::dsp::Recent;

const HOPS_PER_SLOT: usize = 10;
const FLOOR_SLOTS: usize = 20;
/// The most the floor is taken to be for the first half second, so that a call's first word is not mistaken for it.
const FIRST_GUESS_DB: f32 = -54.0;
const GUESSED_SLOTS: usize = 5;
/// A fluent talker can go seconds without a gap, so a voice lifts the floor by only this much in two seconds.
const VOICED_RISE_DB: f32 = 5.0;
const OVER_FLOOR_DB: f32 = 3.0;

/// These settle where about one hop in six is louder. What may be a voice counts for less.
const SWELL_RISE_DB_PER_HOP: f32 = 0.15;
const VOICED_SWELL_RISE_DB_PER_HOP: f32 = 0.1;
const SWELL_FALL_DB_PER_HOP: f32 = 0.03;
const MAX_SWELL_DB: f32 = 15.0;
const OVER_SWELL_DB: f32 = 1.5;

const LULL_SLOTS: usize = 8;
const LULL_MEMORY_SLOTS: usize = 60;
const MAX_LULL_DB: f32 = 12.0;
const OVER_LULL_DB: f32 = 4.0;

pub(super) struct Background {
    /// The peak of the quietest tenth of a second in the last two seconds. It rises during speech too, so no
    /// steady noise holds speech open for ever, even one that the network takes for a voice.
    floor: f32,
    /// How loud an uneven background, such as a café, gets between words.
    swell: f32,
    /// The peak of the quietest 0.8 s in the last six. It asks the network nothing, which takes chatter and music
    /// for a voice.
    lull: f32,
    /// Each slot's peak as the floor sees it, and as it was.
    floor_peaks: Recent,
    peaks: Recent,
    floor_peak: f32,
    peak: f32,
    hops: usize,
}

impl Background {
    pub(super) fn new() -> Self {
        // Slots that have not happened are at full scale, so that none of them is ever the quietest.
        Self {
            floor: FIRST_GUESS_DB,
            swell: SILENCE_DB,
            lull: SILENCE_DB,
            floor_peaks: Recent::new(FLOOR_SLOTS),
            peaks: Recent::new(LULL_MEMORY_SLOTS),
            floor_peak: SILENCE_DB,
            peak: SILENCE_DB,
            hops: 0,
        }
    }

    /// Takes a hop. A voice under `behind` is too faint to be the talker's.
    pub(super) fn update(&mut self, level: f32, voiced: bool, speaking: bool, behind: f32) {
        let believed = if voiced { level.min(behind.max(self.floor + VOICED_RISE_DB)) } else { level };
        (self.floor_peak, self.peak) = (self.floor_peak.max(believed), self.peak.max(level));
        self.hops += 1;
        if self.hops.is_multiple_of(HOPS_PER_SLOT) {
            self.end_slot(behind);
        }
        if !speaking {
            let rise = if voiced { VOICED_SWELL_RISE_DB_PER_HOP } else { SWELL_RISE_DB_PER_HOP };
            self.swell = self.swell.max(self.floor);
            self.swell += (level - self.swell).clamp(-SWELL_FALL_DB_PER_HOP, rise);
        }
        self.swell = self.swell.min(self.floor + MAX_SWELL_DB);
    }

    fn end_slot(&mut self, behind: f32) {
        let slots = self.hops / HOPS_PER_SLOT;
        self.floor_peaks.push([std::mem::replace(&mut self.floor_peak, SILENCE_DB)].into_iter());
        self.peaks.push([std::mem::replace(&mut self.peak, SILENCE_DB)].into_iter());
        let most = if slots < GUESSED_SLOTS { FIRST_GUESS_DB } else { 0.0 };
        self.floor = self.floor_peaks.last(FLOOR_SLOTS).iter().copied().fold(most, f32::min);
        if slots >= LULL_SLOTS {
            let lulls = self.peaks.last(LULL_MEMORY_SLOTS).windows(LULL_SLOTS);
            let peaks = lulls.map(|lull| lull.iter().copied().fold(SILENCE_DB, f32::max));
            self.lull = peaks.fold(behind.min(self.floor + MAX_LULL_DB), f32::min);
        }
    }

    pub(super) fn floor(&self) -> f32 {
        self.floor
    }

    /// The level that the background seldom passes.
    pub(super) fn ceiling(&self) -> f32 {
        (self.floor + OVER_FLOOR_DB).max(self.swell + OVER_SWELL_DB).max(self.lull + OVER_LULL_DB)
    }
}
