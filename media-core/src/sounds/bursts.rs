//! Joins the windows that hold one tone, or two close ones, into bursts.

use super::HOP_MS;
use super::spectrum::{Lobe, Spectrum};
use crate::dsp::from_db;

const FAINTEST_DB: f32 = -46.0;
/// The share of the power that a tone must have.
const PURITY: f32 = 0.8;
/// A window goes on with a burst if it is this near in pitch, which allows for a fax's two tones, and in level.
const NEAR_HZ: f32 = 140.0;
const NEAR_DB: f32 = 8.0;
/// Two lost frames in a row spoil this many windows.
const BRIDGED_HOPS: u64 = 5;
/// Two tones that beat change their level by more than this between most windows.
const FLUTTER_DB: f32 = 1.5;

/// The tone that fills a window, if one does.
pub(super) fn tone_in(spectrum: &Spectrum, level_db: f32) -> Option<Lobe> {
    (level_db > FAINTEST_DB)
        .then(|| spectrum.lobe(340.0..2_350.0, 6))
        .filter(|lobe| lobe.power > PURITY * from_db(level_db))
}

/// An unbroken stretch of tone. Its times are hop numbers.
#[derive(Clone, Copy, Default)]
pub(super) struct Burst {
    pub(super) start: u64,
    pub(super) end: u64,
    /// Means over its windows.
    pub(super) hz: f32,
    pub(super) level_db: f32,
    /// How far the pitch is from its mean, on average.
    pub(super) wobble_hz: f32,
    spread_hz: f32,
    /// It rose out of something much quieter, and fell back into that.
    pub(super) sharp_start: bool,
    pub(super) sharp_end: bool,
    windows: u32,
    fluttering: u32,
    last_db: f32,
}

impl Burst {
    pub(super) fn millis(&self) -> u32 {
        u32::try_from((self.end - self.start) * HOP_MS).unwrap_or(u32::MAX)
    }

    /// Its loudness swings quickly, as a ring's does.
    pub(super) fn flutters(&self) -> bool {
        self.fluttering > self.windows / 2
    }

    /// It is wider than one tone. The window alone spreads a tone by 29 Hz.
    pub(super) fn is_wide(&self) -> bool {
        self.spread_hz > 50.0
    }

    /// It is much fainter than `other`.
    pub(super) fn is_under(&self, other: &Self) -> bool {
        self.level_db < other.level_db - NEAR_DB / 2.0
    }

    /// Lost frames aside, every window held it.
    pub(super) fn is_solid(&self) -> bool {
        u64::from(self.windows) * 2 > self.end - self.start
    }

    fn add(&mut self, now: u64, tone: Lobe, level_db: f32) {
        self.windows = self.windows.saturating_add(1);
        let weight = 1.0 / self.windows as f32;
        self.hz += weight * (tone.hz - self.hz);
        self.wobble_hz += weight * ((tone.hz - self.hz).abs() - self.wobble_hz);
        self.spread_hz += weight * (tone.spread_hz - self.spread_hz);
        self.level_db += weight * (level_db - self.level_db);
        self.fluttering = self.fluttering.saturating_add(u32::from((level_db - self.last_db).abs() > FLUTTER_DB));
        (self.end, self.last_db) = (now + 1, level_db);
    }
}

#[derive(Default)]
pub(super) struct Bursts {
    pub(super) current: Option<Burst>,
    /// The levels of the last windows, oldest first.
    before_db: [Option<f32>; 4],
}

impl Bursts {
    /// Takes what hop number `now` holds, and returns the burst that this shows to be over.
    pub(super) fn step(&mut self, now: u64, tone: Option<Lobe>, level_db: f32) -> Option<Burst> {
        let earlier_db = self.before_db[0].replace(level_db);
        self.before_db.rotate_left(1);
        let tone = tone.filter(|_| self.current.is_none_or(|burst| level_db > burst.level_db - NEAR_DB));
        let Some(tone) = tone else {
            let burst = self.current.take_if(|burst| now - burst.end >= BRIDGED_HOPS)?;
            return Some(Burst { sharp_end: level_db < burst.level_db - NEAR_DB, ..burst });
        };
        let over =
            self.current.take_if(|burst| (tone.hz - burst.hz).abs() > NEAR_HZ || level_db > burst.level_db + NEAR_DB);
        let burst = self.current.get_or_insert(Burst { start: now, last_db: level_db, ..Burst::default() });
        burst.add(now, tone, level_db);
        if burst.windows <= 2 {
            burst.sharp_start |= earlier_db.is_none_or(|earlier_db| earlier_db < level_db - NEAR_DB);
        }
        over
    }
}
