//! Turn-taking: when the callee takes the floor, and when they hand it back.

use std::time::Duration;

use earwitness_evidence::{Kind, Source};

use super::Call;
use super::far_end::Voice;
use super::floor::Idle;
use crate::agent::Cue;
use crate::dialogue::Dialogue;
use crate::ending::EndReason;
use crate::event::{EventKind, Said, Trace};
use crate::hearing::RECOGNITION_LIMIT;
use crate::remark::{AlertLevel, Remarks};
use crate::reply::{Phase, Purpose, Reply};
use crate::stock::Stock;
use crate::time::{CallTime, Moment};
use crate::{turn_end, words};

/// Unbroken speech over the agent stops it after this long. Clicks and knocks are shorter.
const BARGE_IN: Duration = Duration::from_millis(160);
/// Sound this long that yields no words was probably speech, and is worth a "say that again".
const LIKELY_SPEECH_MS: u64 = 400;
/// A shorter sound with no words may be a turn's first syllables, such as a clipped "no"...
const FIRST_SYLLABLES: Duration = Duration::from_millis(800);
/// ...so it is kept for this long, to be recognised again with whatever follows.
const FALSE_START: Duration = Duration::from_millis(300);
/// After sound that was no turn, the callee gets this long to go on before the agent speaks.
const AFTER_NOISE: Duration = Duration::from_millis(1200);
/// Audio that is late is no proof of silence, so a turn's end waits for it this much longer.
const LATE_AUDIO: Duration = Duration::from_millis(400);
/// Audio arrives in frames, so this much of a silence may be unheard yet with nothing amiss.
const FRAME_SLACK: Duration = Duration::from_millis(40);
/// The longest that a soft sound takes to be known for speech.
const ONSET: Duration = Duration::from_millis(120);
/// The second recogniser gets at least this long. After that, a read-back goes ahead without it.
const SECOND_READING: Duration = Duration::from_millis(450);
/// A machine's words are filed at a pause this long, so that they are recognised a sentence at a time.
const MACHINE_PAUSE: Duration = Duration::from_millis(300);
/// A voice that comes back from hold with nothing to show who it is, and then waits this long, is a person's.
const WAITS_FOR_US: Duration = Duration::from_secs(1);

/// Speech that we did not get. It may have been a retraction, so only asking for it again makes up for it.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Missed {
    /// Words were lost to a fault. A call that ends so has failed.
    pub lost: bool,
    /// That, or a long sound over the goodbye gave no words, and we have yet to ask.
    pub to_ask: bool,
}

impl Missed {
    pub fn lose(&mut self, lost: bool) {
        self.lost |= lost;
        self.to_ask |= lost;
    }

    pub fn answered(&mut self) {
        self.lost &= self.to_ask;
    }
}

/// The callee's turn as it would stand if the present pause is its end, with the reply to it.
pub(super) struct Draft {
    pub reply: Reply,
    dialogue: Dialogue,
    said: Said,
    paused: Moment,
    wait: Duration,
    due: CallTime,
    recognised_at: CallTime,
}

impl Call {
    pub(super) fn take_turns(&mut self, now: Moment) {
        if self.barge_in_at().is_some_and(|at| at <= now.clock)
            && let Some(reply) = &mut self.reply
        {
            reply.stop(now, &mut self.out);
        }
        self.after_reply(now);
        self.weigh_at = None;
        if self.draft.is_none() && self.set_aside.is_empty() {
            self.weigh_words(now);
        }
        self.end_turn(now);
        // A reply with no words is over as soon as it is given.
        self.after_reply(now);
        if self.is_quiet() {
            self.take_free_floor(now);
        }
    }

    fn is_quiet(&self) -> bool {
        self.hearing.is_none() && self.set_aside.is_empty()
    }

    pub(super) fn turn_deadline(&self) -> Option<CallTime> {
        match (&self.draft, &self.reply) {
            (Some(draft), _) => Some(draft.due),
            (None, None) if self.is_quiet() => Some(self.idle_until()),
            _ => self.barge_in_at().or(self.weigh_at),
        }
    }

    fn barge_in_at(&self) -> Option<CallTime> {
        let since = self.hearing.as_ref().filter(|hearing| hearing.overlaps)?.speaking_since()?;
        let reply = self.reply.as_ref().filter(|reply| reply.phase == Phase::Playing && reply.stops_for_sound())?;
        // People say "bye" over a goodbye. It plays on, and their words are weighed before we hang up.
        let patience = if reply.is_audible() { BARGE_IN } else { Duration::ZERO };
        (!reply.is_goodbye() || !reply.is_audible()).then(|| since + patience)
    }

    /// Once the words up to a pause are in, drops them, files them as a machine's, or drafts the reply to them.
    fn weigh_words(&mut self, now: Moment) {
        let Some((said, paused)) = self.hearing.as_ref().and_then(|h| h.said().zip(h.paused_since())) else { return };
        let may_open_turn = words::is_wordless(&said.text) && said.length() < FIRST_SYLLABLES;
        if may_open_turn && !self.is_due(now, paused.clock + FALSE_START) {
            return;
        }
        let Some(said) = self.keep_if_turn(now, said) else { return };
        let voice = self.voice(&said, self.hearing.as_ref().is_some_and(|hearing| hearing.in_backdrop));
        if let Some(reply) = &mut self.reply {
            let plays_out = reply.is_audible() && (reply.is_goodbye() || reply.is_nearly_over(now.clock));
            if !plays_out {
                reply.stop(now, &mut self.out);
            }
            if reply.phase != Phase::Stopped {
                return;
            }
            self.close_reply(now);
        }
        if let Voice::Machine(party) = voice {
            if self.is_due(now, paused.clock + MACHINE_PAUSE) {
                self.hearing = None;
                self.hear_machine(now, said, party);
            }
            return;
        }
        let said = Said { after_cut: self.after_cut, ..said };
        let dialogue = self.with_turn(&said);
        let wait = turn_end::silence_needed(&dialogue).max(WAITS_FOR_US * u32::from(voice == Voice::Unknown));
        let due = paused.clock + wait;
        // In a long wait the number is likely to go on, so the second recogniser starts only near its end.
        if self.to_check(&dialogue).is_some()
            && (!self.is_due(now, due - SECOND_READING)
                || self.awaits_second(now, &dialogue, due.max(now.clock + SECOND_READING)))
        {
            return;
        }
        let reply = self.reply_to(now, &said, &dialogue);
        if wait <= turn_end::LIKELY_OVER || due <= now.clock + turn_end::LIKELY_OVER {
            reply.prepare(&mut self.out);
        }
        self.draft = Some(Draft { reply, dialogue, said, paused, wait, due, recognised_at: now.clock });
    }

    /// Whether `at` has come. If not, the words are weighed again then.
    fn is_due(&mut self, now: Moment, at: CallTime) -> bool {
        self.weigh_at = Some(at).filter(|at| now.clock < *at);
        self.weigh_at.is_none()
    }

    /// The dialogue as it would be after a person's turn.
    pub(super) fn with_turn(&self, said: &Said) -> Dialogue {
        let mut dialogue = self.dialogue.clone();
        if self.far.is_new {
            dialogue.change_listener();
        }
        dialogue.push(said.clone(), Vec::new());
        dialogue
    }

    /// The kind of value that the last turn of `dialogue` gave or was asked for, if one recogniser is not enough.
    fn to_check(&self, dialogue: &Dialogue) -> Option<Kind> {
        dialogue.turns().last()?.reading.to_check().or(self.dialogue.expects())
    }

    /// Sets the second recogniser going on the last turn of `dialogue` if it needs one, and says whether it is still out.
    pub(super) fn awaits_second(&mut self, now: Moment, dialogue: &Dialogue, until: CallTime) -> bool {
        let (kind, hearing) = (self.to_check(dialogue), self.hearing.as_mut());
        // An approval has no read-back to fall back on.
        let until = if kind == Some(Kind::Confirmed) { now.clock + RECOGNITION_LIMIT } else { until };
        kind.zip(hearing).is_some_and(|(kind, hearing)| hearing.read_again(now, kind, until, &mut self.out))
    }

    /// The agent's reply, unless the callee has said something that the call answers itself.
    fn reply_to(&mut self, now: Moment, said: &Said, dialogue: &Dialogue) -> Reply {
        let (remarks, language) = (Remarks::of(&said.text), dialogue.contract().language);
        let has_said = |line: Stock| dialogue.agent_turns().any(|turn| turn.said.text == line.text(language));
        let asks =
            dialogue.turns().last().is_some_and(|turn| turn.reading.clauses.iter().any(|clause| clause.question));
        let (purpose, line) = match remarks.level() {
            Some(AlertLevel::Emergency) if !has_said(Stock::Emergency) => (Purpose::Emergency, Stock::Emergency),
            _ if self.do_not_call && has_said(Stock::NoMoreCalls) => {
                return self.own_reply(now, Purpose::NoMoreCalls, "");
            }
            _ if self.do_not_call || remarks.do_not_call => (Purpose::NoMoreCalls, Stock::NoMoreCalls),
            _ if remarks.transfer && !asks && !dialogue.is_done() => (Purpose::WillHold, Stock::WillHold),
            _ => return self.ask_agent(now, if self.missed.to_ask { Cue::Unheard } else { Cue::Turn }, Some(dialogue)),
        };
        self.own_reply(now, purpose, line.text(language))
    }

    /// Returns the words if they are a turn. Otherwise logs them, and forgets that the callee spoke.
    pub(super) fn keep_if_turn(&mut self, now: Moment, said: Said) -> Option<Said> {
        let overlaps = self.hearing.as_ref().is_some_and(|hearing| hearing.overlaps);
        let lost = self.hearing.as_ref().is_some_and(|hearing| hearing.lost_words() && !hearing.in_backdrop);
        let wordless = words::is_wordless(&said.text);
        let aside = overlaps && (words::is_backchannel(&said.text) || self.is_echo(&said.text));
        if !lost && !wordless && !aside {
            return Some(said);
        }
        if self.hearing.take().is_some_and(|hearing| hearing.in_backdrop) {
            self.out.log(now, EventKind::Ignored(said));
            return None;
        }
        let is_leaving = self.leaving().is_some();
        let is_long = said.end_ms - said.start_ms >= LIKELY_SPEECH_MS && self.keypad.due().is_none();
        let missed = lost || (wordless && (!overlaps || is_leaving) && is_long);
        let later = now.clock + AFTER_NOISE;
        self.idle = match self.idle {
            Idle::Listening { .. } | Idle::Leaving(EndReason::AgentHangup) if missed => {
                Idle::Listening { until: later, cue: Cue::Unheard }
            }
            Idle::Listening { until, cue } => Idle::Listening { until: until.max(later), cue },
            other => other,
        };
        self.missed.lose(lost && !self.far.is_machine());
        self.missed.to_ask |= missed && is_leaving;
        self.out.log(now, EventKind::Ignored(said));
        None
    }

    fn is_echo(&self, text: &str) -> bool {
        match (&self.reply, self.dialogue.agent_turns().next_back()) {
            (Some(reply), _) => words::is_echo(text, reply.spoken_so_far()),
            (None, last) => words::is_echo(text, last.map(|turn| turn.said.text.as_str())),
        }
    }

    /// Plays the drafted reply, once the silence has lasted as long as the words called for.
    fn end_turn(&mut self, now: Moment) {
        let Some(mut draft) = self.draft.take_if(|draft| draft.due <= now.clock) else { return };
        let silence_heard = now.media - draft.paused.media + FRAME_SLACK;
        if silence_heard < draft.wait && now.clock < draft.paused.clock + draft.wait + LATE_AUDIO {
            draft.due = now.clock + FRAME_SLACK / 2;
            self.draft = Some(draft);
            return;
        }
        draft.reply.answers(Trace {
            turn_id: draft.said.turn_id.clone(),
            speech_end_ms: draft.paused.clock.millis(),
            transcript_ms: draft.recognised_at.millis(),
            turn_confirm_ms: now.clock.millis(),
            ..Trace::default()
        });
        self.give_floor(now, draft.reply);
        let overlaps = self.hearing.take().is_some_and(|hearing| hearing.overlaps);
        self.hear_person(now, &draft.said, overlaps);
        self.dialogue = draft.dialogue;
        self.log_turn(now, draft.said);
        self.missed.answered();
        self.unanswered = 0;
    }

    /// Keeps a quick reply back while a new sound shows whether it is speech. A slow one has no time to spare.
    pub(super) fn hold_back(&mut self, now: Moment) {
        if let Some(draft) = self.draft.as_mut().filter(|draft| draft.wait + ONSET <= turn_end::LIKELY_OVER) {
            draft.due = draft.due.max((now.clock + FRAME_SLACK).min(draft.paused.clock + draft.wait + ONSET));
        }
    }

    pub(super) fn drop_draft(&mut self) {
        if let Some(draft) = self.draft.take() {
            self.agent.cancel(draft.reply.id);
        }
    }

    /// Stops the reply and closes it, without waiting to learn how much of its last sentence was heard.
    pub(super) fn close_reply_now(&mut self, now: Moment) {
        self.reply.iter_mut().for_each(|reply| reply.stop(now, &mut self.out));
        self.close_reply(now);
    }

    pub(super) fn close_reply(&mut self, now: Moment) {
        let Some(reply) = self.reply.take() else { return };
        if reply.finished().is_none() {
            self.agent.cancel(reply.id);
        }
        self.agent.heard(reply.id, reply.heard());
        let broken = reply.broken_sentence().map(str::to_owned);
        match (reply.purpose.is_for_machine(), reply.close(now, &mut self.out)) {
            (true, Some((said, _))) => return self.out.log(now, EventKind::Machine(said)),
            (false, Some((said, sentences))) => self.add_turn(now, said, sentences),
            (_, None) => {}
        }
        self.after_cut |= broken.is_some_and(|sentence| self.dialogue.would_change_subject(&sentence));
    }

    pub(super) fn add_turn(&mut self, now: Moment, mut said: Said, sentences: Vec<String>) {
        said.after_cut = self.after_cut && said.source == Source::Callee;
        self.dialogue.push(said.clone(), sentences);
        self.log_turn(now, said);
    }

    /// Logs a turn that has joined the dialogue, with what it asks of the call.
    fn log_turn(&mut self, now: Moment, said: Said) {
        let is_callee = said.source == Source::Callee;
        let (remarks, turn_id) =
            (if is_callee { Remarks::of(&said.text) } else { Remarks::default() }, said.turn_id.clone());
        self.after_cut &= !is_callee && !said.text.ends_with(['?', '？']);
        self.out.log(now, EventKind::Final(said));
        self.log_progress(now);
        if let Some(level) = remarks.level() {
            self.out.log(now, EventKind::Alert { turn_id: turn_id.clone(), level, categories: remarks.distress });
        }
        if remarks.do_not_call && !std::mem::replace(&mut self.do_not_call, true) {
            self.out.log(now, EventKind::DoNotCall { turn_id });
        }
        if remarks.transfer {
            self.expect_stranger();
        }
    }

    pub(super) fn log_progress(&mut self, now: Moment) {
        let (verified, missing) = self.dialogue.progress();
        if verified != self.verified {
            self.verified.clone_from(&verified);
            self.out.log(now, EventKind::Progress { verified, missing });
        }
    }
}
