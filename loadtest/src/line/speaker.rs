//! The carrier's play buffer. It keeps no audio, only when each sound will be heard. Times count from the call's start.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use earwitness_media_core::G711;

use crate::sound::{FRAME, FRAME_BYTES, is_audible};

/// From a server that sends no marks, audio that comes this long after the last is another sentence.
const ANOTHER_SENTENCE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Speaker {
    played_until: Duration,
    sounds: VecDeque<Range<Duration>>,
    marks: VecDeque<(Duration, String)>,
    /// No mark has said that the audio so far is whole.
    is_open: bool,
    has_marks: bool,
    pub underruns: u64,
}

impl Speaker {
    pub fn queue(&mut self, now: Duration, audio: &[u8]) {
        let hole = now.saturating_sub(self.played_until);
        let stopped_in_a_sound = self.last_sound() == self.played_until && hole < ANOTHER_SENTENCE;
        self.underruns += u64::from(self.is_open && hole >= FRAME && (self.has_marks || stopped_in_a_sound));
        (self.played_until, self.is_open) = (self.played_until.max(now), true);
        for frame in audio.chunks(FRAME_BYTES) {
            let start = self.played_until;
            self.played_until += G711::RATE.duration_of(frame.len());
            match self.sounds.back_mut() {
                _ if !is_audible(frame) => {}
                Some(sound) if sound.end == start => sound.end = self.played_until,
                _ => self.sounds.push_back(start..self.played_until),
            }
        }
    }

    pub fn mark(&mut self, name: String) {
        (self.is_open, self.has_marks) = (false, true);
        self.marks.push_back((self.played_until, name));
    }

    /// Drops what has not been played. Its marks are due at once.
    pub fn clear(&mut self, now: Duration) {
        (self.played_until, self.is_open) = (self.played_until.min(now), false);
        self.marks.iter_mut().for_each(|(due, _)| *due = now.min(*due));
        self.sounds.retain_mut(|sound| {
            sound.end = sound.end.min(now);
            sound.start < now
        });
    }

    pub fn due_mark(&mut self, now: Duration) -> Option<String> {
        self.marks.pop_front_if(|(due, _)| *due <= now).map(|(_, name)| name)
    }

    /// The first moment from `from` on at which a sound plays. Earlier sounds are forgotten.
    pub fn first_sound(&mut self, from: Duration) -> Option<Duration> {
        while self.sounds.pop_front_if(|sound| sound.end <= from).is_some() {}
        self.sounds.front().map(|sound| sound.start.max(from))
    }

    /// When the last sound that has come so far ends.
    pub fn last_sound(&self) -> Duration {
        self.sounds.back().map_or(Duration::ZERO, |sound| sound.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sound::SILENCE;

    const LOUD: [u8; 800] = [0x90; 800];

    fn ms(millis: u64) -> Duration {
        Duration::from_millis(millis)
    }

    #[test]
    fn a_reply_starts_at_its_first_sound_and_behind_what_is_queued() {
        let mut speaker = Speaker::default();
        speaker.queue(ms(1000), &SILENCE.repeat(10));
        assert_eq!(speaker.first_sound(ms(900)), None);
        speaker.queue(ms(1050), &LOUD);
        assert_eq!((speaker.first_sound(ms(900)), speaker.last_sound()), (Some(ms(1200)), ms(1300)));
    }

    #[test]
    fn cleared_audio_is_never_heard_and_its_marks_come_back() {
        let mut speaker = Speaker::default();
        speaker.queue(ms(0), &[&LOUD[..], &SILENCE, &LOUD].concat());
        speaker.mark("end".into());
        assert_eq!(speaker.due_mark(ms(50)), None);
        speaker.clear(ms(50));
        assert_eq!((speaker.due_mark(ms(50)).as_deref(), speaker.first_sound(ms(50))), (Some("end"), None));
    }

    #[test]
    fn only_a_hole_inside_a_sentence_is_an_underrun() {
        let mut speaker = Speaker::default();
        speaker.queue(ms(0), &LOUD);
        speaker.queue(ms(3000), &LOUD);
        speaker.queue(ms(3105), &LOUD);
        assert_eq!(speaker.underruns, 0);
        speaker.queue(ms(3300), &LOUD);
        assert_eq!(speaker.underruns, 1);
        speaker.mark("end".into());
        speaker.queue(ms(3600), &LOUD);
        assert_eq!(speaker.underruns, 1);
        speaker.queue(ms(9000), &LOUD);
        assert_eq!(speaker.underruns, 2);
    }
}
