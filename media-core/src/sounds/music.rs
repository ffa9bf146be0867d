//! Tells music from speech and noise.
//!
//! A note holds its pitch, and an instrument its colour. A voice glides, and changes colour with every sound.
//! Each window is weighed for one or the other, and the weights add up until they leave no doubt.

use super::spectrum::Spectrum;
use crate::dsp::dot;

/// A window of 64 ms, which parts the notes of a chord, every 40 ms.
pub(super) const WINDOW: usize = 512;
pub(super) const STEP_HOPS: u64 = 4;
/// From 125 to 3,250 Hz.
const FIRST_BIN: usize = 8;
const BINS: usize = 200;
const BANDS: usize = 10;
/// A peak is what stands out from this many bins on each side.
const REACH: usize = 4;
/// A note is held if it was there 160 ms ago, and new if it was not there a second ago.
const HELD_STEPS: usize = 4;
const KEPT_STEPS: usize = 25;
/// A hum holds its pitch too, so a tune needs new notes in this share of its latest windows.
const NEW_NOTES: f32 = 0.1;

const FAINTEST_DB: f32 = -48.0;
/// Music this far under the loudest recent sound is behind a talker, or on their radio.
const BEHIND_DB: f32 = 20.0;
const LOUDEST_DECAY_DB_PER_STEP: f32 = 0.06;
/// The most that one window counts for, so that no drawn-out "umm" is enough.
const MOST_WEIGHT: f32 = 0.25;
const BEHIND_WEIGHT: f32 = -0.1;
const SILENT_WEIGHT: f32 = -0.3;
const WEIGHT_TO_BEGIN: f32 = 10.0;
const WEIGHT_TO_END: f32 = 3.5;

/// What the windows so far add up to. Times are hop numbers.
pub(super) enum Verdict {
    Began(u64),
    Ended(u64),
}

#[derive(Clone, Copy)]
struct Window {
    /// The spectrum's fine structure, of length one.
    peaks: [f32; BINS],
    /// Its outline, adding up to one.
    colour: [f32; BANDS],
    level_db: f32,
}

impl Window {
    const SILENT: Self = Self { peaks: [0.0; BINS], colour: [0.0; BANDS], level_db: FAINTEST_DB };

    fn new(power: &[f32], level_db: f32) -> Self {
        // The fourth root keeps one loud partial from hiding the rest.
        let mut padded = [0.0; BINS + 2 * REACH];
        padded[REACH..].iter_mut().zip(power).for_each(|(slot, power)| *slot = power.sqrt().sqrt());
        let (first, last) = (padded[REACH], padded[REACH + BINS - 1]);
        padded[..REACH].fill(first);
        padded[REACH + BINS..].fill(last);
        let loudness = &padded[REACH..REACH + BINS];

        let mut peaks = [0.0; BINS];
        peaks.copy_from_slice(loudness);
        for shift in 0..=2 * REACH {
            peaks
                .iter_mut()
                .zip(&padded[shift..])
                .for_each(|(peak, near)| *peak -= near * (1.0 / (2 * REACH + 1) as f32));
        }
        let scale = dot(&peaks, &peaks).sqrt().max(1e-9).recip();
        let colour: [f32; BANDS] = std::array::from_fn(|i| loudness[i * BINS / BANDS..][..BINS / BANDS].iter().sum());
        let total = colour.iter().sum::<f32>().max(1e-9);
        Self { peaks: peaks.map(|peak| peak * scale), colour: colour.map(|band| band / total), level_db }
    }
}

pub(super) struct Music {
    spectrum: Spectrum,
    windows: Box<[Window]>,
    steps: usize,
    loudest_db: f32,
    playing: bool,
    /// The weight against what is believed now, and the hop since which it has built up.
    doubt: f32,
    since: u64,
    new_notes: f32,
}

impl Music {
    pub(super) fn new() -> Self {
        Self {
            spectrum: Spectrum::new(WINDOW, FIRST_BIN..FIRST_BIN + BINS),
            windows: vec![Window::SILENT; KEPT_STEPS].into(),
            steps: 0,
            loudest_db: FAINTEST_DB,
            playing: false,
            doubt: 0.0,
            since: 0,
            new_notes: 0.0,
        }
    }

    /// Starts afresh from hop number `now`: what was heard has proved to be something else.
    pub(super) fn forget(&mut self, now: u64) {
        (self.playing, self.doubt, self.since, self.new_notes) = (false, 0.0, now, 0.0);
    }

    /// Takes the window that ends at hop number `now`.
    pub(super) fn step(&mut self, now: u64, samples: &[f32]) -> Option<Verdict> {
        let weight = self.weigh(now, samples);
        self.doubt = (self.doubt + if self.playing { -weight } else { weight }).clamp(0.0, WEIGHT_TO_BEGIN);
        if self.doubt == 0.0 {
            (self.since, self.new_notes) = (now, 0.0);
        }
        let verdict = if self.playing {
            (self.doubt >= WEIGHT_TO_END).then_some(Verdict::Ended(self.since))
        } else {
            (self.doubt >= WEIGHT_TO_BEGIN && self.new_notes >= NEW_NOTES).then_some(Verdict::Began(self.since))
        }?;
        (self.playing, self.doubt, self.since, self.new_notes) = (!self.playing, 0.0, now, 0.0);
        Some(verdict)
    }

    /// Above zero for music, and below it for anything else.
    fn weigh(&mut self, now: u64, samples: &[f32]) -> f32 {
        let level_db = self.spectrum.analyse(samples);
        self.loudest_db = level_db.max(self.loudest_db - LOUDEST_DECAY_DB_PER_STEP).max(FAINTEST_DB);
        self.steps += 1;
        let slot = self.steps % KEPT_STEPS;
        if level_db < FAINTEST_DB {
            self.windows[slot] = Window::SILENT;
            return SILENT_WEIGHT;
        }
        self.windows[slot] = Window::new(self.spectrum.band(), level_db);
        if level_db < self.loudest_db - BEHIND_DB {
            return BEHIND_WEIGHT;
        }

        let ago = |steps| &self.windows[(slot + KEPT_STEPS - steps) % KEPT_STEPS];
        let alike = |steps| dot(&ago(0).peaks, &ago(steps).peaks);
        let held = alike(HELD_STEPS);
        let recoloured: f32 = ago(0).colour.iter().zip(ago(2).colour).map(|(now, then)| (now - then).abs()).sum();
        let struck_db = (level_db - ago(2).level_db).abs();
        let settled = now - self.since > KEPT_STEPS as u64 * STEP_HOPS;
        // Two old windows, as a lost frame may have spoilt one.
        let new_note = settled && held > 0.3 && alike(KEPT_STEPS - 1).max(alike(KEPT_STEPS - 4)) < 0.6 * held;
        self.new_notes += (f32::from(new_note) - self.new_notes) / KEPT_STEPS as f32;
        // Rounded from a logistic regression. A struck note changes colour too, which its change of level excuses.
        let weight = 0.45 * alike(1) + 0.55 * held - 1.9 * recoloured.min(0.4) + 0.02 * struck_db.min(12.0) - 0.08;
        weight.min(MOST_WEIGHT)
    }
}
