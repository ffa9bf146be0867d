//! Hears keypad tones in the audio.

use super::plan::{COLUMN_HZ, KEYS, ROW_HZ};
use super::spectrum::Spectrum;
use crate::dsp::{from_db, to_db};

const FAINTEST_DB: f32 = -42.0;
/// Keypads are within 1.5% of each frequency, and 3.5% must be refused.
const TOLERANCE: f32 = 0.025;
/// The most by which one tone may be louder than the other.
const TWIST_DB: f32 = 9.5;
/// The share of the power that the two tones must have. A voice has harmonics beside any two that fit.
const PURITY: f32 = 0.85;
/// A press of 40 ms fills this many windows.
const PRESS_HOPS: u32 = 3;
/// A lost frame spoils fewer windows than this, and the 40 ms between two presses no fewer.
const RELEASE_HOPS: u32 = 4;
/// A press holds its pitch this well from one window to the next.
const DRIFT_HZ: f32 = 10.0;

/// A key's tones, in one window.
#[derive(Clone, Copy)]
pub(super) struct Chord {
    key: char,
    hz: [f32; 2],
}

impl Chord {
    pub(super) fn find(spectrum: &Spectrum, level_db: f32) -> Option<Self> {
        if level_db < FAINTEST_DB {
            return None;
        }
        let place = |hz: f32, table: [f32; 4]| table.iter().position(|due| (hz / due - 1.0).abs() < TOLERANCE);
        let high = spectrum.lobe(1_150.0..1_720.0, 3);
        let column = place(high.hz, COLUMN_HZ)?;
        let low = spectrum.lobe(650.0..1_020.0, 3);
        let key = KEYS[place(low.hz, ROW_HZ)?][column];
        let pure = low.power + high.power > PURITY * from_db(level_db);
        (pure && to_db(low.power / high.power).abs() < TWIST_DB).then_some(Self { key, hz: [low.hz, high.hz] })
    }
}

#[derive(Default)]
pub(super) struct Keypad {
    press: Option<Press>,
}

struct Press {
    chord: Chord,
    start: u64,
    last: u64,
    steady_hops: u32,
}

impl Keypad {
    /// Takes what hop number `now` holds. Returns a key, and the hop where it began, once for each press.
    pub(super) fn step(&mut self, now: u64, chord: Option<Chord>) -> Option<(char, u64)> {
        let chord = chord?;
        let held = |press: &&mut Press| press.chord.key == chord.key && now - press.last <= u64::from(RELEASE_HOPS);
        let Some(press) = self.press.as_mut().filter(held) else {
            self.press = Some(Press { chord, start: now, last: now, steady_hops: 1 });
            return None;
        };
        let steady = chord.hz.iter().zip(press.chord.hz).all(|(now, before)| (now - before).abs() < DRIFT_HZ);
        (press.chord, press.last) = (chord, now);
        press.steady_hops = press.steady_hops.saturating_add(u32::from(steady));
        (steady && press.steady_hops == PRESS_HOPS).then_some((chord.key, press.start))
    }
}
