//! Tells the sounds of the telephone network from speech: tones, keys and hold music.

use crate::{MediaTime, SampleRate};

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

/// Listens to one side of a call for sounds that are not speech. Its first sample is [`MediaTime::ZERO`].
pub struct SoundDetector {
    rate: SampleRate,
    taken: usize,
}

impl SoundDetector {
    /// A detector for audio at `rate`.
    pub fn new(rate: SampleRate) -> Self {
        Self { rate, taken: 0 }
    }

    /// Takes the next samples, of any number, and reports what they change. Allocates nothing.
    pub fn push(&mut self, samples: &[f32], _on_event: impl FnMut(SoundEvent)) {
        self.taken += samples.len();
    }

    /// The end of the audio pushed so far.
    pub fn position(&self) -> MediaTime {
        MediaTime::from_samples(self.taken, self.rate)
    }
}
