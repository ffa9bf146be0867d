//! The tones of the telephone network. The detector and the generators both read these tables.

use super::Sound;

/// A tone and its rhythm.
#[derive(Debug, PartialEq)]
pub(super) struct Cadence {
    pub(super) sound: Sound,
    /// Sounded together.
    pub(super) hz: &'static [f32],
    /// How often the loudness swings, or zero.
    pub(super) tremolo_hz: f32,
    /// Milliseconds on and then off, over and over.
    pub(super) steps: &'static [(u32, u32)],
}

const fn cadence(sound: Sound, hz: &'static [f32], steps: &'static [(u32, u32)]) -> Cadence {
    Cadence { sound, hz, tremolo_hz: 0.0, steps }
}

const DOUBLE_RING: &[(u32, u32)] = &[(400, 200), (400, 2_000)];

pub(super) const RING_US: Cadence = cadence(Sound::Ringback, &[440.0, 480.0], &[(2_000, 4_000)]);
pub(super) const RING_UK: Cadence = cadence(Sound::Ringback, &[400.0, 450.0], DOUBLE_RING);
pub(super) const RING_EUROPE: Cadence = cadence(Sound::Ringback, &[425.0], &[(1_000, 4_000)]);
pub(super) const RING_SPAIN: Cadence = cadence(Sound::Ringback, &[425.0], &[(1_500, 3_000)]);
pub(super) const RING_FRANCE: Cadence = cadence(Sound::Ringback, &[440.0], &[(1_500, 3_500)]);
pub(super) const RING_JAPAN: Cadence =
    Cadence { tremolo_hz: 16.0, ..cadence(Sound::Ringback, &[400.0], &[(1_000, 2_000)]) };
pub(super) const RING_AUSTRALIA: Cadence = cadence(Sound::Ringback, &[400.0, 425.0], DOUBLE_RING);

pub(super) const BUSY_US: Cadence = cadence(Sound::Busy, &[480.0, 620.0], &[(500, 500)]);
pub(super) const BUSY_UK: Cadence = cadence(Sound::Busy, &[400.0], &[(375, 375)]);
pub(super) const BUSY_EUROPE: Cadence = cadence(Sound::Busy, &[425.0], &[(500, 500)]);
pub(super) const BUSY_FRANCE: Cadence = cadence(Sound::Busy, &[440.0], &[(500, 500)]);
pub(super) const BUSY_JAPAN: Cadence = cadence(Sound::Busy, &[400.0], &[(500, 500)]);
pub(super) const BUSY_AUSTRALIA: Cadence = cadence(Sound::Busy, &[425.0], &[(375, 375)]);

pub(super) const REORDER_US: Cadence = cadence(Sound::Busy, &[480.0, 620.0], &[(250, 250)]);
pub(super) const REORDER_UK: Cadence = cadence(Sound::Busy, &[400.0], &[(400, 350), (225, 525)]);
pub(super) const REORDER_EUROPE: Cadence = cadence(Sound::Busy, &[425.0], &[(225, 225)]);

/// CNG, from a fax that calls.
pub(super) const FAX_CALLING: Cadence = cadence(Sound::Fax, &[1_100.0], &[(500, 3_000)]);
/// CED, from a fax or a modem that answers.
pub(super) const FAX_ANSWER: Cadence = cadence(Sound::Fax, &[2_100.0], &[(3_000, 3_000)]);
/// The answer of older North American modems.
const BELL_ANSWER: Cadence = cadence(Sound::Fax, &[2_225.0], &[(3_000, 3_000)]);

pub(super) const CADENCES: [&Cadence; 19] = [
    &RING_US,
    &RING_UK,
    &RING_EUROPE,
    &RING_SPAIN,
    &RING_FRANCE,
    &RING_JAPAN,
    &RING_AUSTRALIA,
    &BUSY_US,
    &BUSY_UK,
    &BUSY_EUROPE,
    &BUSY_FRANCE,
    &BUSY_JAPAN,
    &BUSY_AUSTRALIA,
    &REORDER_US,
    &REORDER_UK,
    &REORDER_EUROPE,
    &FAX_CALLING,
    &FAX_ANSWER,
    &BELL_ANSWER,
];

/// A fax's preamble is this byte over and over on V.21's upper channel, which sends a bit as one of two tones.
pub(super) const V21_FLAG: u8 = 0x7e;
pub(super) const V21_HZ: [f32; 2] = [1_850.0, 1_650.0];
pub(super) const V21_BAUD: f64 = 300.0;

/// The special information tones, each this long. Every national variant is within 50 Hz and 70 ms of them.
pub(super) const SIT_HZ: [f32; 3] = [950.0, 1_400.0, 1_800.0];
pub(super) const SIT_MS: u32 = 330;

/// A key sounds the tone of its row and that of its column.
pub(super) const KEYS: [[char; 4]; 4] =
    [['1', '2', '3', 'A'], ['4', '5', '6', 'B'], ['7', '8', '9', 'C'], ['*', '0', '#', 'D']];
pub(super) const ROW_HZ: [f32; 4] = [697.0, 770.0, 852.0, 941.0];
pub(super) const COLUMN_HZ: [f32; 4] = [1_209.0, 1_336.0, 1_477.0, 1_633.0];
