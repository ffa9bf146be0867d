//! Who has the far end of the line, and what the call does while it is not a person.
//!
//! A machine's first sentences may pass for a person's. So turns stay provisional until someone has waited
//! for our reply and answered it, and are struck out if a machine shows itself before then.

use std::time::Duration;

use earwitness_evidence::Source;
use earwitness_media_core::{MediaTime, Sound, SoundEvent};

use super::Call;
use super::floor::Idle;
use crate::dialogue::Dialogue;
use crate::ending::EndReason;
use crate::event::{EventKind, Said};
use crate::hearing::Hearing;
use crate::message::{AnsweredBy, Command};
use crate::party::menu::{self, Choice};
use crate::party::{self, Party, Signs};
use crate::reply::Purpose;
use crate::stock::Stock;
use crate::time::{CallTime, Moment};
use crate::{Cue, HOLD_LIMIT};

const RING_LIMIT: Duration = Duration::from_secs(120);
/// Longer than the gap between two rings anywhere. After it, someone has picked up in silence.
const AFTER_RINGING: Duration = Duration::from_secs(6);
/// A mailbox that has not beeped after this much silence has no beep.
const AWAIT_BEEP: Duration = Duration::from_secs(4);
const AFTER_BEEP: Duration = Duration::from_millis(300);
/// A recording that has been quiet for this long has said all it has to say.
const PROMPT_OVER: Duration = Duration::from_secs(2);
/// A screener listens only briefly.
const SCREENER_OVER: Duration = Duration::from_millis(1200);
const AWAIT_PICK_UP: Duration = Duration::from_secs(60);
const AFTER_CHOICE: Duration = Duration::from_secs(20);
/// Sound that goes on this long after a beep shows that the beep ended no greeting.
const BEEP_IS_LAST: Duration = Duration::from_millis(400);
/// Words that follow a queue's message this closely are more of it.
const RUNS_ON_MS: u64 = 1000;
/// A voice is noticed a little after it takes over from music.
const VOICE_LEAD: Duration = Duration::from_millis(400);
/// A menu that takes more choices than this is going round in a circle.
const MOST_CHOICES: u32 = 6;
/// A mailbox may talk over the message once, if we began too early.
const MOST_MESSAGES: u32 = 2;
/// Under this score, words on hold are taken for lyrics or noise.
const CLEAR: f64 = 0.5;
/// Only this many bytes of a recording are weighed, so that one that loops costs no more with time.
const LONGEST_PROMPT: usize = 2_000;

/// What to do when a machine falls silent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    LeaveMessage,
    Choose,
    Introduce,
    Greet,
    End(EndReason),
}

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
    party: Option<Party>,
    /// The dialogue before the turns that are still provisional.
    before: Option<Dialogue>,
    /// What has been said since we last acted on a machine's words, and for how long.
    heard: String,
    spoke: Duration,
    /// Where a machine's last words ended.
    words_end_ms: Option<u64>,
    carrier_heard_machine: bool,
    beep: Option<CallTime>,
    /// Music or ringing that is going on now.
    pub backdrop: Option<Sound>,
    /// It has begun, and the words before it are yet to be filed.
    backdrop_is_new: bool,
    /// When we stop waiting for a person, and how the call then ends.
    pub gives_up: Option<(CallTime, EndReason)>,
    /// The next person to speak has not heard the request.
    pub is_new: bool,
    /// The last menu was answered in words.
    by_voice: bool,
    choices: u32,
    messages: u32,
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

    fn forget(&mut self) {
        (self.heard, self.spoke, self.beep) = (String::new(), Duration::ZERO, None);
    }
}

impl Call {
    fn signs(&self, spoke: Duration) -> Signs {
        Signs {
            spoke: self.far.spoke + spoke,
            beep: self.far.beep.is_some_and(|beep| self.last_sound <= beep + BEEP_IS_LAST),
            carrier_heard_machine: self.far.carrier_heard_machine,
            mid_call: self.far.before.is_none() && !matches!(self.idle, Idle::Holding { .. }),
        }
    }

    /// Tells whose words these are. `in_backdrop` says that music or ringing went on through them.
    pub(super) fn voice(&self, said: &Said, in_backdrop: bool) -> Voice {
        let signs = self.signs(said.length());
        let alone = Party::of(&said.text, Signs { spoke: said.length(), ..signs });
        let together = Party::of(&format!("{} {}", self.far.heard, said.text), signs);
        let in_prompt = self.far.is_machine() && !self.far.heard.is_empty();
        let runs_on = self.far.words_end_ms.is_some_and(|end| said.start_ms <= end + RUNS_ON_MS);
        let is_waiting = self.far.is_machine() || matches!(self.idle, Idle::Holding { .. });
        let is_faint = said.asr.is_some_and(|asr| asr.primary < CLEAR);
        let voice = match (alone, together, self.far.party) {
            (Some(Party::Person), ..) if in_prompt && party::greets(&said.text) => Voice::Person,
            (_, Some(party), _) | (Some(party), ..) if party != Party::Person => Voice::Machine(party),
            (.., Some(party)) if in_prompt => Voice::Machine(party),
            (Some(Party::Person), ..) if !in_backdrop || !is_faint => Voice::Person,
            (.., Some(Party::Hold)) if runs_on => Voice::Machine(Party::Hold),
            (.., Some(Party::Menu)) if self.far.by_voice => Voice::Machine(Party::Menu),
            (.., Some(party)) if self.far.is_machine() && (in_backdrop || is_faint) => Voice::Machine(party),
            _ if in_backdrop || (is_waiting && is_faint) => Voice::Machine(Party::Hold),
            _ if self.far.is_machine() => Voice::Unknown,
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
        let answers_us =
            !overlaps && self.dialogue.turns()[since..].iter().any(|turn| turn.said.source == Source::Caller);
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

    /// A machine has the line. Strikes out the provisional turns, and waits for it to finish.
    fn meet(&mut self, now: Moment, party: Party) {
        self.drop_draft();
        self.close_reply_now(now);
        let voided = self.void_provisional_turns();
        self.log_party(now, party, voided);
        self.far.is_new |= party != Party::Hold;
        if self.far.gives_up.is_some_and(|(_, reason)| reason == EndReason::NoAnswer) && party != Party::Ringback {
            self.far.gives_up = None;
        }
        let after = |silence, step| Idle::Waiting { until: self.last_sound + silence, step };
        let beeped = self.signs(Duration::ZERO).beep;
        self.idle = match party {
            _ if matches!(self.idle, Idle::Leaving(_)) => self.idle,
            Party::Voicemail if self.message().is_none() || self.far.messages >= MOST_MESSAGES => {
                after(if beeped { Duration::ZERO } else { PROMPT_OVER }, Step::End(EndReason::Voicemail))
            }
            Party::Voicemail => after(if beeped { AFTER_BEEP } else { AWAIT_BEEP }, Step::LeaveMessage),
            Party::Screener => after(if beeped { AFTER_BEEP } else { SCREENER_OVER }, Step::Introduce),
            Party::Menu if menu::choose(&self.far.heard, self.dialogue.contract()).1 => {
                after(Duration::ZERO, Step::Choose)
            }
            Party::Menu => after(PROMPT_OVER, Step::Choose),
            Party::Announcement => after(PROMPT_OVER, Step::End(EndReason::Announcement)),
            Party::Fax => after(Duration::ZERO, Step::End(EndReason::Fax)),
            Party::Ringback => {
                self.far.gives_up = self.far.gives_up.filter(|(_, reason)| *reason == EndReason::NoAnswer);
                self.far.gives_up.get_or_insert((now.clock + RING_LIMIT, EndReason::NoAnswer));
                self.far.forget();
                let wait = if self.far.backdrop.is_some() { RING_LIMIT } else { AFTER_RINGING };
                Idle::Waiting { until: now.clock + wait, step: Step::Greet }
            }
            Party::Hold | Party::Person => {
                self.far.forget();
                after(HOLD_LIMIT, Step::End(EndReason::HoldLimit))
            }
        };
        self.far.beep = None;
        self.begin_hold(now);
    }

    /// A far end that never once waited for our words and answered them may have been a recording, so it proves nothing.
    pub(super) fn void_if_never_answered(&mut self, now: Moment) {
        if self.far.before.as_ref().is_some_and(|before| before.turns().is_empty()) && self.dialogue.is_done() {
            let voids = self.void_provisional_turns();
            self.log_party(now, Party::Voicemail, voids);
        }
    }

    fn void_provisional_turns(&mut self) -> Vec<String> {
        let before = self.far.before.take().filter(|before| !before.is_undone_in(&self.dialogue));
        let struck = before.map(|before| (before.turns().len(), std::mem::replace(&mut self.dialogue, before)));
        self.far.before = Some(self.dialogue.clone());
        let ids =
            |(kept, all): (usize, Dialogue)| all.turns()[kept..].iter().map(|turn| turn.said.turn_id.clone()).collect();
        struck.map(ids).unwrap_or_default()
    }

    fn log_party(&mut self, now: Moment, party: Party, voids: Vec<String>) {
        let has_voids = !voids.is_empty();
        if self.far.party.replace(party) != Some(party) || has_voids {
            self.out.log(now, EventKind::Party { party, voids });
        }
        self.log_progress(now);
    }

    fn message(&self) -> Option<&str> {
        self.dialogue.contract().input.get("voicemail")?.as_str().filter(|message| !message.trim().is_empty())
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

    pub(super) fn sound(&mut self, now: Moment, event: SoundEvent) {
        let mid_call = self.signs(Duration::ZERO).mid_call;
        match event {
            SoundEvent::Key { key, .. } => self.key(now, key, true),
            SoundEvent::Ended { sound: Sound::Beep, at } => self.far.beep = Some(now.back_to(at).clock),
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
            let voice = (!crate::words::is_wordless(&said.text)).then(|| self.voice(&said, earlier.in_backdrop));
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
        if self.set_aside.is_empty() && std::mem::take(&mut self.far.backdrop_is_new) {
            match self.leaving() {
                Some(reason) => self.close(now, reason),
                None => self.meet(now, party),
            }
        }
    }

    /// The machine has fallen silent.
    pub(super) fn take_step(&mut self, now: Moment, step: Step) {
        let language = self.dialogue.contract().language;
        match step {
            Step::End(reason) => self.close(now, reason),
            Step::Greet => {
                self.far.party = None;
                self.idle = Idle::Listening { until: now.clock, cue: Cue::Silence };
                self.take_free_floor(now);
            }
            Step::LeaveMessage => {
                self.far.messages += 1;
                let text = format!("{} {}", Stock::Disclosure.text(language), self.message().unwrap_or_default());
                self.say(now, Purpose::Voicemail, &text);
            }
            Step::Introduce => {
                self.far.forget();
                self.idle = Idle::Waiting { until: now.clock + AWAIT_PICK_UP, step: Step::End(EndReason::Screened) };
                let mut stranger = self.dialogue.clone();
                stranger.change_listener();
                let mut reply = self.ask_agent(now, Cue::Silence, Some(&stranger));
                reply.purpose = Purpose::Machine;
                self.reply.insert(reply).play(now, &mut self.out);
            }
            Step::Choose if self.far.choices >= MOST_CHOICES => self.close(now, EndReason::MenuFailed),
            Step::Choose => {
                let (choice, _) = menu::choose(&self.far.heard, self.dialogue.contract());
                self.far.forget();
                self.far.choices += 1;
                self.far.by_voice = matches!(choice, Choice::Say(_));
                self.idle = Idle::Waiting { until: now.clock + AFTER_CHOICE, step: Step::Greet };
                match choice {
                    Choice::Wait => self.meet(now, Party::Hold),
                    Choice::Say(words) => self.say(now, Purpose::Machine, &words),
                    Choice::Press(key) => {
                        self.out.log(now, EventKind::AgentKeys { keys: key.into() });
                        self.out.send(Command::Digits(key.into()));
                    }
                }
            }
        }
    }
}
