//! Decides where speech starts and stops.
//!
//! The network says whether a sound is a voice, but it lets go of one some 100 to 200 ms late, which would all
//! be reply latency. So loudness places the edges, against a threshold that follows the line and the talker.
//! The thresholds were set with the `compare_vads` example.

use std::time::Duration;

use super::SpeechEvent;
use super::background::Background;
use super::level::SILENCE_DB;
use crate::MediaTime;

/// Scores that start speech, resume it after a short pause, and keep it going.
const START_SCORE: f32 = 0.55;
const RESUME_SCORE: f32 = 0.2;
const KEEP_SCORE: f32 = 0.4;
const RESUME_WITHIN: Duration = Duration::from_millis(500);
/// How long a sound that scores low still extends speech: the network doubts a final "s".
const UNVOICED: Duration = Duration::from_millis(200);

/// Nothing quieter is a sound, in dB below full scale.
const FAINTEST_DB: f32 = -58.0;
/// This far under the talker's loudest moment lie breath and reverberation...
const TALKER_RANGE_DB: f32 = 32.0;
/// ...but one shout must not hide anything that a listener would plainly hear.
const AUDIBLE_DB: f32 = -45.0;
const TALKER_DECAY_DB_PER_HOP: f32 = 0.01;

/// To start speech, a sound must be this far over the threshold for this many hops. A click is not.
const ONSET_DB: f32 = 4.0;
const ONSET_HOPS: u32 = 2;
/// A dip no longer than this is part of the same sound.
const DIP: Duration = Duration::from_millis(30);
/// The furthest that a start is dated back.
const MAX_BACKDATING: Duration = Duration::from_millis(200);

/// The talker's usual level is where a quarter of their clear hops are louder. It is first guessed high.
const FIRST_USUAL_DB: f32 = -10.0;
const USUAL_RISE_DB_PER_HOP: f32 = 0.3;
const USUAL_FALL_DB_PER_HOP: f32 = 0.1;
const CLEAR_DB: f32 = 6.0;
/// A voice this far under that is someone else's, or a song's.
const BEHIND_DB: f32 = 25.0;

/// A sound is doubtful if it is neither this far over the background nor this near the talker's usual level.
/// It then needs higher scores, and longer, to start speech, and a higher score to keep it going.
const STRONG_DB: f32 = 10.0;
const DOUBTFUL_START_SCORE: f32 = 0.65;
const DOUBTFUL_RESUME_SCORE: f32 = 0.6;
const DOUBTFUL_KEEP_SCORE: f32 = 0.65;
const DOUBTFUL_ONSET_HOPS: u32 = 4;
/// The sound that follows a strong one is the same word's.
const FADING: Duration = Duration::from_millis(150);

/// A background this near the talker hides soft sounds, so a pause takes longer while the network hears a voice.
const MASKING_DB: f32 = 20.0;
const MASKED_WAIT: Duration = Duration::from_millis(40);

pub(super) struct Gate {
    pause: Duration,
    background: Background,
    talker_db: f32,
    usual_db: f32,
    speaking: bool,
    strong_end: MediaTime,
    sound_start: MediaTime,
    sound_end: MediaTime,
    onset_hops: u32,
    voice_end: MediaTime,
    speech_end: MediaTime,
}

impl Gate {
    pub(super) fn new(pause: Duration) -> Self {
        Self {
            pause,
            background: Background::new(),
            talker_db: SILENCE_DB,
            usual_db: FIRST_USUAL_DB,
            speaking: false,
            strong_end: MediaTime::ZERO,
            sound_start: MediaTime::ZERO,
            sound_end: MediaTime::ZERO,
            onset_hops: 0,
            voice_end: MediaTime::ZERO,
            speech_end: MediaTime::ZERO,
        }
    }

    pub(super) fn is_speaking(&self) -> bool {
        self.speaking
    }

    pub(super) fn is_stirring(&self, now: MediaTime) -> bool {
        !self.speaking && self.onset_hops > 0 && now - self.sound_end <= DIP
    }

    /// The level of the line when nobody speaks.
    pub(super) fn floor_db(&self) -> f32 {
        self.background.floor()
    }

    /// Judges the hop from `start` to `end`, given its level and an echo's in dB, and the network's latest score.
    pub(super) fn step(
        &mut self,
        start: MediaTime,
        end: MediaTime,
        level: f32,
        echo: f32,
        score: f32,
    ) -> Option<SpeechEvent> {
        let voiced = score > KEEP_SCORE;
        if voiced {
            self.voice_end = end;
        }
        self.background.update(level, voiced, self.speaking, self.usual_db - BEHIND_DB);
        let background = self.background.ceiling();
        self.talker_db -= TALKER_DECAY_DB_PER_HOP;
        let under_talker = (self.talker_db - TALKER_RANGE_DB).min(AUDIBLE_DB);
        let margin = level - FAINTEST_DB.max(background).max(under_talker).max(echo);
        let sound = margin > 0.0;
        if sound {
            if start - self.sound_end > DIP {
                (self.sound_start, self.onset_hops) = (start, 0);
            }
            self.sound_end = end;
            self.onset_hops = self.onset_hops.saturating_add(u32::from(margin > ONSET_DB));
            if level > (background + STRONG_DB).min(self.usual_db - STRONG_DB) {
                self.strong_end = end;
            }
        }

        if self.speaking {
            let trusted = end - self.strong_end <= FADING || score > DOUBTFUL_KEEP_SCORE;
            if sound && trusted && end - self.voice_end < UNVOICED {
                self.speech_end = end;
            }
            if score > START_SCORE {
                self.talker_db = self.talker_db.max(level);
                if margin > CLEAR_DB {
                    self.usual_db += (level - self.usual_db).clamp(-USUAL_FALL_DB_PER_HOP, USUAL_RISE_DB_PER_HOP);
                }
            }
            let masked = background > self.usual_db - MASKING_DB && score > START_SCORE;
            let pause = self.pause + if masked { MASKED_WAIT } else { Duration::ZERO };
            if end - self.speech_end < pause.max(end - start) {
                return None;
            }
            (self.speaking, self.onset_hops) = (false, 0);
            return Some(SpeechEvent::PauseBegan { at: self.speech_end });
        }

        let resuming = self.speech_end > MediaTime::ZERO && end - self.speech_end < RESUME_WITHIN;
        let (onset_hops, start_score, resume_score) = if end - self.strong_end <= DIP {
            (ONSET_HOPS, START_SCORE, RESUME_SCORE)
        } else {
            (DOUBTFUL_ONSET_HOPS, DOUBTFUL_START_SCORE, DOUBTFUL_RESUME_SCORE)
        };
        if !sound || self.onset_hops < onset_hops || score <= if resuming { resume_score } else { start_score } {
            return None;
        }
        let at = self.sound_start.max(end - MAX_BACKDATING).max(self.speech_end);
        (self.speaking, self.speech_end) = (true, end);
        Some(SpeechEvent::SpeechStarted { at })
    }
}
