//! Tells the sounds of the telephone network from speech: tones, keys and hold music.

mod bursts;
mod generate;
mod keys;
mod melody;
mod music;
mod naming;
mod plan;
mod spectrum;
mod tones;

use self::bursts::{Bursts, tone_in};
pub use self::generate::{NoSuchKey, Region, Signal, key_tones};
use self::keys::{Chord, Keypad};
use self::music::{Music, Verdict};
use self::naming::Naming;
use self::spectrum::Spectrum;
use crate::blocks::Blocks;
use crate::dsp::{Recent, tamed};
use crate::{MediaTime, Resampler, SampleRate};

/// Every one of these sounds fits the telephone's band.
const RATE: SampleRate = SampleRate::HZ_8000;
/// Tones are looked for every hop, in a window of two: half of the shortest key press.
const HOP_MS: u64 = 10;
const HOP: usize = 80;

/// Where the window of a hop has its first quarter behind it, which is about where it first sees a new tone.
fn time_of(hop: u64) -> MediaTime {
    MediaTime::from_millis((hop * HOP_MS).saturating_sub(HOP_MS / 2))
}

/// A sound that is not speech.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sound {
    /// One steady tone, such as a voicemail's. A message waits for its end.
    Beep,
    /// A phone is ringing. It lasts through the gaps between rings.
    Ringback,
    /// A busy or reorder signal. It lasts through its gaps.
    Busy,
    /// The three rising special information tones, which come before a carrier's announcement.
    Sit,
    /// A fax machine or a modem.
    Fax,
    /// Music, as on hold.
    Music,
}

/// What a [`SoundDetector`] found. Each sound that begins also ends, before the next one begins.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SoundEvent {
    /// A sound was recognised.
    Began {
        /// Which one.
        sound: Sound,
        /// Where it began, which can be seconds before it was recognised.
        at: MediaTime,
    },
    /// The sound is over.
    Ended {
        /// Which one.
        sound: Sound,
        /// Where it was last heard.
        at: MediaTime,
    },
    /// A key was pressed. Each press is reported once.
    Key {
        /// One of `0123456789*#ABCD`.
        key: char,
        /// Where its tone began.
        at: MediaTime,
    },
}

/// Listens to one side of a call for sounds that are not speech. Its first sample is [`MediaTime::ZERO`], so push
/// every sample, with silence in place of any that were lost. Any split of the audio gives the same events.
///
/// ```
/// use std::time::Duration;
/// use earwitness_media_core::{G711, Region, Signal, Sound, SoundDetector, SoundEvent};
///
/// let line = Signal::Busy(Region::Japan).audio(G711::RATE, Duration::from_secs(2));
/// let mut events = Vec::new();
/// SoundDetector::new(line.rate()).push(line.samples(), |event| events.push(event));
/// assert!(matches!(events[..], [SoundEvent::Began { sound: Sound::Busy, .. }]));
/// ```
pub struct SoundDetector {
    resampler: Resampler,
    hops: Blocks,
    ears: Ears,
}

struct Ears {
    hop: u64,
    recent: Recent,
    spectrum: Spectrum,
    keypad: Keypad,
    bursts: Bursts,
    music: Music,
    naming: Naming,
}

impl SoundDetector {
    /// A detector for audio at `rate`.
    pub fn new(rate: SampleRate) -> Self {
        let ears = Ears {
            hop: 0,
            recent: Recent::new(music::WINDOW),
            // From 150 to 3,750 Hz.
            spectrum: Spectrum::new(2 * HOP, 5..120),
            keypad: Keypad::default(),
            bursts: Bursts::default(),
            music: Music::new(),
            naming: Naming::default(),
        };
        Self { resampler: Resampler::new(rate, RATE), hops: Blocks::new(HOP), ears }
    }

    /// Takes the next samples, of any number, and reports what they change. Allocates nothing.
    pub fn push(&mut self, samples: &[f32], mut on_event: impl FnMut(SoundEvent)) {
        self.resampler.push(samples, |narrow| self.hops.push(narrow, |hop| self.ears.hear(hop, &mut on_event)));
    }
}

impl Ears {
    fn hear(&mut self, hop: &[f32], tell: &mut impl FnMut(SoundEvent)) {
        let now = self.hop;
        self.hop += 1;
        self.recent.push(hop.iter().copied().map(tamed));
        let level_db = self.spectrum.analyse(self.recent.last(2 * HOP));

        let chord = Chord::find(&self.spectrum, level_db);
        if let Some((key, start)) = self.keypad.step(now, chord).filter(|_| !self.naming.is_music()) {
            self.music.forget(now);
            tell(SoundEvent::Key { key, at: time_of(start) });
        }

        let tone = if chord.is_none() { tone_in(&self.spectrum, level_db) } else { None };
        let was_music = self.naming.is_music();
        if let Some(burst) = self.bursts.step(now, tone, level_db) {
            self.naming.hear(&burst, true, tell);
        }
        if let Some(burst) = self.bursts.current.as_ref().filter(|burst| burst.end > now) {
            self.naming.hear(burst, false, tell);
        }
        self.naming.step(now, level_db, tell);

        if self.naming.is_repeating() || (was_music && !self.naming.is_music()) {
            self.music.forget(now);
        } else if self.hop.is_multiple_of(music::STEP_HOPS) {
            match self.music.step(now, self.recent.last(music::WINDOW)) {
                Some(Verdict::Began(hop)) => self.naming.begin(Sound::Music, hop, tell),
                Some(Verdict::Ended(hop)) => self.naming.end_current(hop, tell),
                None => {}
            }
        }
    }
}
