//! What tones, music and the carrier's own detector say about the far end.

use std::time::Duration;

use earwitness_media_core::{MediaTime, Sound, SoundEvent};

use super::Call;
use super::far_end::Voice;
use super::floor::Idle;
use super::machines::{AFTER_RINGING, Step};
use crate::ending::EndReason;
use crate::event::EventKind;
use crate::hearing::Hearing;
use crate::message::AnsweredBy;
use crate::party::Party;
use crate::reply::Phase;
use crate::time::{CallTime, Moment};
use crate::words;

/// A voice is noticed a little after it takes over from music.
const VOICE_LEAD: Duration = Duration::from_millis(400);

impl Call {
    pub(super) fn sound(&mut self, now: Moment, event: SoundEvent) {
        let mid_call = self.signs(Duration::ZERO).mid_call;
        match event {
            SoundEvent::Key { key, .. } => self.key(now, key, true),
            SoundEvent::Ended { sound: Sound::Beep, at } => self.far.beep = Some(now.back_to(at).clock),
            // Some mailboxes beep with the ringing tone.
            SoundEvent::Began { sound: Sound::Ringback, .. } if self.far.party == Some(Party::Voicemail) => {
                self.far.beep = Some(now.clock);
            }
            SoundEvent::Began { sound: Sound::Fax, .. } if !mid_call => {
                self.end_on_tone(now, Party::Fax, EndReason::Fax)
            }
            SoundEvent::Began { sound: Sound::Sit, .. } if !mid_call => {
                self.end_on_tone(now, Party::Announcement, EndReason::Announcement);
            }
            // After a conversation, this is how some networks say that the other party has hung up.
            SoundEvent::Began { sound: Sound::Busy, at } => {
                let has_talked = self.far.party == Some(Party::Person);
                self.set_aside(now, at);
                self.hearing = None;
                self.close(now, if has_talked { EndReason::CalleeHangup } else { EndReason::Busy });
            }
            SoundEvent::Began { sound: sound @ (Sound::Music | Sound::Ringback), at } => {
                self.set_aside(now, at);
                (self.far.backdrop, self.far.backdrop_is_new) = (Some(sound), true);
                self.hearing.iter_mut().for_each(|hearing| hearing.in_backdrop = true);
            }
            SoundEvent::Ended { sound, at } if self.far.backdrop == Some(sound) => {
                self.set_aside(now, at - VOICE_LEAD);
                (self.far.backdrop, self.far.backdrop_is_new) = (None, false);
                if let Idle::Waiting { until, step: Step::Greet } = &mut self.idle {
                    *until = now.clock + AFTER_RINGING;
                }
            }
            _ => {}
        }
    }

    fn end_on_tone(&mut self, now: Moment, party: Party, reason: EndReason) {
        if let Some(hearing) = self.hearing.take() {
            hearing.cancel(&mut self.out);
        }
        self.meet(now, party);
        self.close(now, reason);
    }

    /// Ends what is being heard at `at`, where music or ringing starts or stops. It is weighed by itself.
    fn set_aside(&mut self, now: Moment, at: MediaTime) {
        self.drop_draft();
        let Some(mut earlier) = self.hearing.take() else { return };
        if earlier.speaking_since().is_some() {
            self.hearing = Some(Hearing::begin(now, at.max(earlier.start()), false, &mut self.out));
        }
        earlier.pause(now, at, &mut self.out);
        self.set_aside.push_back(earlier);
    }

    /// Files the speech that music or ringing cut off, which gets no reply, and then goes on hold.
    pub(super) fn weigh_set_aside(&mut self, now: Moment) {
        while let Some((said, earlier)) = self.set_aside.front().and_then(|earlier| Some((earlier.said()?, earlier))) {
            let (lost, overlaps) = (earlier.lost_words() && !earlier.in_backdrop, earlier.overlaps);
            let voice = (!words::is_wordless(&said.text)).then(|| self.voice(&said, earlier.in_backdrop));
            self.set_aside.pop_front();
            self.missed.lose(lost);
            match voice {
                Some(Voice::Person) if !lost => {
                    self.close_reply_now(now);
                    self.hear_person(now, &said, overlaps);
                    self.add_turn(now, said, Vec::new());
                }
                Some(Voice::Machine(party)) => self.hear_machine(now, said, party),
                _ => self.out.log(now, EventKind::Ignored(said)),
            }
        }
        let party = if self.far.backdrop == Some(Sound::Ringback) { Party::Ringback } else { Party::Hold };
        if self.holds_at().is_some_and(|at| at <= now.clock) {
            self.far.backdrop_is_new = false;
            match self.leaving() {
                Some(reason) => self.close(now, reason),
                None => self.meet(now, party),
            }
        }
    }

    /// When music or ringing that has begun puts the call on hold.
    ///
    /// Music that nobody announced may only be the radio behind a person, who still gets their time to answer.
    pub(super) fn holds_at(&self) -> Option<CallTime> {
        let is_plain = self.is_waiting() || self.far.backdrop == Some(Sound::Ringback);
        match &self.reply {
            _ if !self.far.backdrop_is_new || !self.set_aside.is_empty() => None,
            _ if is_plain => Some(CallTime::default()),
            Some(reply) => (reply.phase == Phase::Stopped).then(CallTime::default),
            None => self.draft.is_none().then(|| self.idle_until()),
        }
    }

    /// Acts on a beep that no words came with, once the line is quiet.
    pub(super) fn weigh_beep(&mut self, now: Moment) {
        let signs = self.signs(Duration::ZERO);
        let is_recording = self.reply.as_ref().is_some_and(|reply| reply.purpose.is_for_machine());
        match (Party::of(&self.far.heard, signs), self.far.party) {
            _ if !signs.beep => {}
            // The message began before the mailbox was recording.
            (_, Some(Party::Voicemail)) => self.meet(now, Party::Voicemail),
            (_, Some(Party::Hold | Party::Ringback)) => {}
            (Some(party), _) if party != Party::Person && !is_recording && !self.far.heard.is_empty() => {
                self.meet(now, party)
            }
            // "Press 1 to leave a message" is followed by the beep alone.
            (_, Some(Party::Menu)) if !self.far.by_voice => self.meet(now, Party::Voicemail),
            _ if signs.carrier_heard_machine && !signs.mid_call && !is_recording => self.meet(now, Party::Voicemail),
            _ => {}
        }
        self.far.beep = None;
    }

    pub(super) fn carrier_heard(&mut self, now: Moment, verdict: AnsweredBy) {
        // The verdict is about whoever first picked up, and our own ears have heard more since.
        if self.far.before.is_none() || self.far.choices > 0 {
            return;
        }
        match verdict {
            AnsweredBy::Person => {}
            AnsweredBy::Fax => self.end_on_tone(now, Party::Fax, EndReason::Fax),
            AnsweredBy::Machine => self.far.carrier_heard_machine = true,
            AnsweredBy::MachineAfterBeep => {
                self.far.carrier_heard_machine = true;
                self.far.beep = self.far.beep.or((self.far.messages == 0).then_some(now.clock));
            }
        }
    }
}
