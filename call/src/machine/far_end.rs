//! Who has the far end of the line.
//!
//! A machine's first sentences may pass for a person's. So turns stay provisional until someone has waited
//! for our reply and answered it, and are struck out if a machine shows itself before then.

use std::time::Duration;

use earwitness_evidence::Source;
use earwitness_media_core::Sound;

use super::floor::Idle;
use super::{Call, HOLD_LIMIT};
use crate::dialogue::Dialogue;
use crate::ending::EndReason;
use crate::event::{EventKind, Said};
use crate::party::{self, Party, Signs};
use crate::time::{CallTime, Moment};

/// Sound that goes on this long after a beep shows that the beep ended no greeting.
const BEEP_IS_LAST: Duration = Duration::from_millis(400);
/// Words that follow a queue's message this closely are more of it.
const RUNS_ON_MS: u64 = 1000;
/// Under this score, words in music are taken for lyrics.
const CLEAR: f64 = 0.5;
/// Only this many bytes of a recording are weighed, so that one that loops costs no more with time.
const LONGEST_PROMPT: usize = 2_000;

/// Whose words these are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Voice {
    Person,
    /// Nothing shows it, but a person would now wait for an answer and a recording would go on.
    Unknown,
    Machine(Party),
}

#[derive(Default)]
pub(super) struct FarEnd {
    pub party: Option<Party>,
    /// The dialogue before the turns that are still provisional.
    pub before: Option<Dialogue>,
    /// What has been said since we last acted on a machine's words, and for how long.
    pub heard: String,
    spoke: Duration,
    /// Where a machine's last words ended.
    words_end_ms: Option<u64>,
    pub carrier_heard_machine: bool,
    pub beep: Option<CallTime>,
    /// Music or ringing that is going on now.
    pub backdrop: Option<Sound>,
    /// It has begun, and the words before it are yet to be filed.
    pub backdrop_is_new: bool,
    /// When we stop waiting for a person, and how the call then ends.
    pub gives_up: Option<(CallTime, EndReason)>,
    /// The next person to speak has not heard the request.
    pub is_new: bool,
    /// The machine may be a person after all.
    pub is_doubtful: bool,
    /// The last menu was answered in words.
    pub by_voice: bool,
    pub choices: u32,
    pub messages: u32,
}

impl FarEnd {
    pub fn new(dialogue: &Dialogue) -> Self {
        Self { before: Some(dialogue.clone()), ..Self::default() }
    }

    pub fn is_machine(&self) -> bool {
        self.party.is_some_and(|party| party != Party::Person)
    }

    /// The ending, if a machine hangs up on us.
    pub fn ending(&self) -> Option<EndReason> {
        match self.party? {
            Party::Voicemail => Some(EndReason::Voicemail),
            Party::Screener => Some(EndReason::Screened),
            Party::Menu => Some(EndReason::MenuFailed),
            Party::Announcement => Some(EndReason::Announcement),
            Party::Ringback => Some(EndReason::NoAnswer),
            Party::Person | Party::Hold | Party::Fax => None,
        }
    }

    fn remember(&mut self, said: &Said) {
        if self.heard.len() < LONGEST_PROMPT {
            self.heard = format!("{} {}", self.heard, said.text);
        }
        self.spoke += said.length();
    }

    pub fn forget(&mut self) {
        (self.heard, self.spoke, self.beep) = (String::new(), Duration::ZERO, None);
    }
}

impl Call {
    pub(super) fn signs(&self, spoke: Duration) -> Signs {
        Signs {
            spoke: self.far.spoke + spoke,
            beep: self.far.beep.is_some_and(|beep| self.last_sound <= beep + BEEP_IS_LAST),
            carrier_heard_machine: self.far.carrier_heard_machine,
            waited: self.has_spoken() && !self.is_waiting() && !self.hearing.as_ref().is_some_and(|it| it.overlaps),
            mid_call: (self.far.before.is_none() || self.has_heard_out_question())
                && !matches!(self.idle, Idle::Holding { .. }),
        }
    }

    /// Whether we have said anything to whoever has the far end now.
    fn has_spoken(&self) -> bool {
        let since = self.far.before.as_ref().map_or(0, |before| before.turns().len());
        self.dialogue.turns()[since..].iter().any(|turn| turn.said.source == Source::Caller)
    }

    /// Whether a machine has the line, or we have been asked to hold.
    pub(super) fn is_waiting(&self) -> bool {
        self.far.is_machine() || matches!(self.idle, Idle::Holding { .. })
    }

    /// A greeting would have talked over a question to an owner, whose answer may well name "option two".
    fn has_heard_out_question(&self) -> bool {
        !self.far.is_machine() && self.dialogue.evidence().ask().is_some_and(|ask| ask.played() > 0)
    }

    /// Tells whose words these are. `in_backdrop` says that music or ringing went on through them.
    pub(super) fn voice(&self, said: &Said, in_backdrop: bool) -> Voice {
        let signs = self.signs(said.length());
        let alone = Party::of(&said.text, Signs { spoke: said.length(), ..signs });
        let together = Party::of(&format!("{} {}", self.far.heard, said.text), signs);
        let in_prompt = self.far.is_machine() && !self.far.heard.is_empty();
        let runs_on = self.far.words_end_ms.is_some_and(|end| said.start_ms <= end + RUNS_ON_MS);
        let is_waiting = self.is_waiting();
        let is_faint = said.asr.is_some_and(|asr| asr.primary < CLEAR);
        let voice = match (alone, together, self.far.party) {
            (Some(Party::Person), ..) if in_prompt && party::greets(&said.text) => Voice::Person,
            (_, Some(party), _) | (Some(party), ..) if party != Party::Person => Voice::Machine(party),
            (.., Some(party)) if in_prompt => Voice::Machine(party),
            (Some(Party::Person), ..) if !in_backdrop || !is_faint => Voice::Person,
            (.., Some(Party::Hold)) if runs_on => Voice::Machine(Party::Hold),
            (.., Some(Party::Menu)) if self.far.by_voice => Voice::Machine(Party::Menu),
            (.., Some(party)) if self.far.is_machine() && in_backdrop => Voice::Machine(party),
            _ if in_backdrop && (is_waiting || is_faint) => Voice::Machine(Party::Hold),
            _ if self.far.is_machine() || (is_waiting && is_faint) => Voice::Unknown,
            _ => Voice::Person,
        };
        // Passing over a retraction would leave a false verdict, so one always counts.
        if voice != Voice::Person && self.dialogue.is_undone_in(&self.dialogue.with(said)) {
            return Voice::Person;
        }
        voice
    }

    /// Notes a person's turn, before it joins the dialogue.
    pub(super) fn hear_person(&mut self, now: Moment, said: &Said, overlaps: bool) {
        let since = self.far.before.as_ref().map_or(0, |before| before.turns().len());
        let answers_us = !overlaps && self.has_spoken();
        let is_back = self.far.party == Some(Party::Hold)
            && !self.far.is_new
            && since > 0
            && Party::of(&said.text, Signs::default()) == Some(Party::Person);
        if self.far.is_machine() {
            self.far.forget();
        }
        if answers_us || is_back || self.far.before.is_none() {
            self.far.before = None;
            self.far.carrier_heard_machine = false;
            self.far.forget();
        } else {
            self.far.remember(said);
        }
        (self.far.gives_up, self.far.is_new, self.far.by_voice, self.far.beep) = (None, false, false, None);
        self.far.backdrop_is_new = self.far.backdrop.is_some();
        self.log_party(now, Party::Person, Vec::new());
    }

    pub(super) fn hear_machine(&mut self, now: Moment, said: Said, party: Party) {
        self.far.remember(&said);
        self.far.words_end_ms = Some(said.end_ms).filter(|_| self.far.backdrop.is_none());
        self.meet(now, party);
        self.out.log(now, EventKind::Machine(said));
    }

    /// The callee is passing us on, so whatever comes next is a stranger.
    pub(super) fn expect_stranger(&mut self) {
        self.far.is_new = true;
        self.far.before = Some(self.dialogue.clone());
        self.far.forget();
    }

    pub(super) fn begin_hold(&mut self, now: Moment) {
        self.far.gives_up.get_or_insert((now.clock + HOLD_LIMIT, EndReason::HoldLimit));
    }

    /// A far end that never once waited for our words and answered them may have been a recording, so it proves nothing.
    pub(super) fn void_if_never_answered(&mut self, now: Moment) {
        if self.far.before.as_ref().is_some_and(|before| before.turns().is_empty()) && self.dialogue.is_done() {
            let voids = self.void_provisional_turns();
            self.log_party(now, Party::Voicemail, voids);
        }
    }

    pub(super) fn void_provisional_turns(&mut self) -> Vec<String> {
        let before = self.far.before.take().filter(|before| !before.is_undone_in(&self.dialogue));
        let struck = before.map(|before| (before.turns().len(), std::mem::replace(&mut self.dialogue, before)));
        self.far.before = Some(self.dialogue.clone());
        let ids =
            |(kept, all): (usize, Dialogue)| all.turns()[kept..].iter().map(|turn| turn.said.turn_id.clone()).collect();
        struck.map(ids).unwrap_or_default()
    }

    pub(super) fn log_party(&mut self, now: Moment, party: Party, voids: Vec<String>) {
        let has_voids = !voids.is_empty();
        if self.far.party.replace(party) != Some(party) || has_voids {
            self.out.log(now, EventKind::Party { party, voids });
        }
        self.log_progress(now);
    }
}
