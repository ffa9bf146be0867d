//! Decides which one sound the line is making, and when it stops.

use super::bursts::Burst;
use super::plan::{Cadence, FAX_ANSWER, SIT_MS};
use super::tones::{self, SHORT_GAP_MS, SHORTEST_MS};
use super::{HOP_MS, Sound, SoundEvent, time_of};

/// Something else is on the line once this many hops are well over its floor, and not far under the tone.
const OTHER_HOPS: u32 = 10;
const OVER_FLOOR_DB: f32 = 12.0;
const UNDER_TONE_DB: f32 = 15.0;
const FLOOR_RISE_DB_PER_HOP: f32 = 0.1;
/// Slow enough that a lost frame is not taken for the floor.
const FLOOR_FALL_DB_PER_HOP: f32 = 0.5;
/// No ring is silent for longer.
const LONG_GAP_MS: u32 = 4_500;

/// A tone that comes and goes.
struct Repeating {
    cadence: &'static Cadence,
    last: Burst,
    other_hops: u32,
}

/// Times are hop numbers.
#[derive(Default)]
pub(super) struct Naming {
    repeating: Option<Repeating>,
    music: bool,
    /// What seems a beep, and when to say so unless more follows.
    held_beep: Option<(Burst, u64)>,
    /// The last two bursts, oldest first.
    earlier: [Burst; 2],
    floor_db: f32,
    /// The time of the latest event. None is dated earlier.
    told: u64,
}

fn hops(millis: u32) -> u64 {
    u64::from(millis) / HOP_MS
}

impl Naming {
    pub(super) fn is_music(&self) -> bool {
        self.music
    }

    pub(super) fn is_repeating(&self) -> bool {
        self.repeating.is_some()
    }

    /// Ends whatever was sounding, and begins `sound`.
    pub(super) fn begin(&mut self, sound: Sound, hop: u64, tell: &mut impl FnMut(SoundEvent)) {
        self.end_current(hop, tell);
        (self.music, self.held_beep, self.told) = (sound == Sound::Music, None, self.told.max(hop));
        tell(SoundEvent::Began { sound, at: time_of(self.told) });
    }

    /// Ends a tone where it was last heard, or music at `hop`.
    pub(super) fn end_current(&mut self, hop: u64, tell: &mut impl FnMut(SoundEvent)) {
        if let Some(repeating) = self.repeating.take() {
            self.end(repeating.cadence.sound, repeating.last.end, tell);
        }
        if std::mem::take(&mut self.music) {
            self.end(Sound::Music, hop, tell);
        }
    }

    fn end(&mut self, sound: Sound, hop: u64, tell: &mut impl FnMut(SoundEvent)) {
        self.told = self.told.max(hop);
        tell(SoundEvent::Ended { sound, at: time_of(self.told) });
    }

    /// Takes a burst that is `over`, or one that still sounds.
    pub(super) fn hear(&mut self, burst: &Burst, over: bool, tell: &mut impl FnMut(SoundEvent)) {
        if burst.millis() < SHORTEST_MS {
            return;
        }
        let [first, second] = self.earlier;
        // A rumble or a vowel can pass for a tone for a moment, and must not break up a rhythm.
        let in_gap = second.sharp_end && burst.start < second.end + hops(LONG_GAP_MS) && burst.is_under(&second);
        if !tones::is_beep(burst) && (in_gap || !tones::has_known_pitch(burst)) {
            return;
        }
        if over {
            self.earlier = [second, *burst];
        }
        if let Some(repeating) = self.repeating.as_mut().filter(|repeating| repeating.cadence.sounds_like(burst)) {
            (repeating.last, repeating.other_hops) = (*burst, 0);
            // Europe's ring and its busy signal have one pitch, so the rhythm can still change the name.
            let sound = repeating.cadence.sound;
            if !over || tones::cadence_of_two(&second, burst).is_none_or(|cadence| cadence.sound == sound) {
                return;
            }
            repeating.last = first;
        }
        self.held_beep = None;

        let of_two = if over { tones::cadence_of_two(&second, burst) } else { None };
        let of_one = || tones::cadence_of_one(burst, over).or(tones::is_preamble(burst).then_some(&FAX_ANSWER));
        if let Some((cadence, start)) = of_two.map(|it| (it, second.start)).or_else(|| Some((of_one()?, burst.start))) {
            if self.repeating.as_ref().is_none_or(|repeating| repeating.cadence.sound != cadence.sound) {
                self.begin(cadence.sound, start, tell);
            }
            self.repeating = Some(Repeating { cadence, last: *burst, other_hops: 0 });
        } else if over && tones::is_sit([&first, &second, burst]) {
            self.begin(Sound::Sit, first.start, tell);
            self.end(Sound::Sit, burst.end, tell);
        } else if over && tones::is_beep(burst) {
            let wait = match () {
                () if self.music || tones::may_repeat(burst) => SHORT_GAP_MS + SHORTEST_MS,
                () if tones::may_open_sit(burst) => SIT_MS,
                () => 0,
            };
            self.held_beep = Some((*burst, burst.end + hops(wait)));
        }
    }

    /// Takes the level of hop number `now`, after any bursts.
    pub(super) fn step(&mut self, now: u64, level_db: f32, tell: &mut impl FnMut(SoundEvent)) {
        self.floor_db = level_db.clamp(self.floor_db - FLOOR_FALL_DB_PER_HOP, self.floor_db + FLOOR_RISE_DB_PER_HOP);
        self.held_beep.take_if(|(beep, _)| self.music && level_db > beep.level_db - UNDER_TONE_DB);
        if let Some((beep, _)) = self.held_beep.take_if(|(_, due)| now >= *due) {
            self.begin(Sound::Beep, beep.start, tell);
            self.end(Sound::Beep, beep.end, tell);
        }
        let Some(Repeating { cadence, last, other_hops }) = &mut self.repeating else { return };
        let loud = level_db > (self.floor_db + OVER_FLOOR_DB).max(last.level_db - UNDER_TONE_DB);
        *other_hops = if loud { *other_hops + 1 } else { other_hops.saturating_sub(1) };
        // The next burst is loud too, until it has lasted long enough to be known.
        let other = u64::from(*other_hops) > u64::from(OTHER_HOPS) + hops(SHORTEST_MS);
        if other || now > last.end + hops(cadence.longest_gap_ms()) {
            self.end_current(now, tell);
        }
    }
}
