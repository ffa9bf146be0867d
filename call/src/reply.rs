//! One reply of the agent, from its first sentence to what the far end really heard of it.

use std::time::Duration;

use earwitness_evidence::Source;
use earwitness_media_core::MediaTime;

use crate::agent::{Cue, Part, Speech, Then};
use crate::ending::EndReason;
use crate::event::{EventKind, Said, Trace};
use crate::message::{Command, Cut, LineId, ReplyId};
use crate::outbox::Outbox;
use crate::time::{CallTime, Moment};

/// How long the agent, the voice or the carrier may leave a reply waiting.
const STALL_LIMIT: Duration = Duration::from_secs(15);
/// Speech that starts this close to the end of a reply is an eager answer, not an interruption.
const EAGER: Duration = Duration::from_millis(400);
/// A sentence that was stopped for nothing goes on from this much earlier, as the callee's own sound hid some of it.
const REWIND: Duration = Duration::from_millis(500);
/// A reply that has been stopped for nothing this often is on a noisy line, and only words stop it from then on.
const FALSE_STOPS: u32 = 2;

/// Why the call is speaking.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Agent(Cue),
    Voicemail,
    /// To get past a screener or a menu.
    Machine,
    WillHold,
    NoMoreCalls,
    Emergency,
    Errand,
}

impl Purpose {
    pub fn is_for_machine(self) -> bool {
        matches!(self, Self::Voicemail | Self::Machine)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    /// Asked for ahead of time. The callee's turn may still go on.
    Held,
    Playing,
    /// Told to stop, and waiting to learn how much was heard.
    Flushing,
    /// Stopped, until the callee's words show whether to go on.
    Stopped,
}

#[derive(Debug)]
struct Line {
    speech: Speech,
    id: Option<LineId>,
    /// Its whole length, once it has started.
    length: Option<Duration>,
    /// Where to go on from.
    resume_at: Duration,
}

#[derive(Debug)]
pub(crate) struct Reply {
    pub id: ReplyId,
    pub purpose: Purpose,
    pub phase: Phase,
    false_stops: u32,
    lines: Vec<Line>,
    then: Option<Then>,
    played: usize,
    /// When the line that is playing began, and its length.
    current: Option<(CallTime, Duration)>,
    cut_off: Option<String>,
    /// The turn's id and start, once the far end hears it.
    audible: Option<(String, MediaTime)>,
    heard_to: MediaTime,
    trace: Option<Trace>,
    progress_at: CallTime,
}

impl Reply {
    pub fn new(id: ReplyId, purpose: Purpose, parts: Vec<Part>, now: Moment, out: &mut Outbox) -> Self {
        let mut reply = Self {
            id,
            purpose,
            phase: Phase::Held,
            false_stops: 0,
            lines: Vec::new(),
            then: None,
            played: 0,
            current: None,
            cut_off: None,
            audible: None,
            heard_to: now.media,
            trace: None,
            progress_at: now.clock,
        };
        parts.into_iter().for_each(|part| reply.add(now, part, out));
        reply
    }

    pub fn add(&mut self, now: Moment, part: Part, out: &mut Outbox) {
        match part {
            _ if self.then.is_some() => {}
            Part::End(then) => self.then = Some(then),
            Part::Say(speech) => {
                self.lines.push(Line { speech, id: None, length: None, resume_at: Duration::ZERO });
                if self.phase == Phase::Playing {
                    self.play(now, out);
                }
            }
        }
    }

    /// Asks for the first sentence to be rendered while the end of the turn is awaited.
    pub fn prepare(&self, out: &mut Outbox) {
        if let Some(Speech { text, audio: None }) = self.lines.first().map(|line| &line.speech) {
            out.send(Command::Prepare(text.clone()));
        }
    }

    pub fn answers(&mut self, trace: Trace) {
        self.trace = Some(trace);
    }

    /// Plays every line that has not been heard whole.
    pub fn play(&mut self, now: Moment, out: &mut Outbox) {
        self.false_stops += u32::from(self.phase == Phase::Stopped);
        (self.phase, self.cut_off, self.progress_at) = (Phase::Playing, None, now.clock);
        for line in self.lines[self.played..].iter_mut().filter(|line| line.id.is_none()) {
            let id = *line.id.insert(LineId(out.next_id()));
            out.send(match line.resume_at {
                Duration::ZERO => Command::Say(id, line.speech.clone()),
                from => Command::Resume(id, line.speech.clone(), from),
            });
        }
    }

    pub fn stop(&mut self, now: Moment, out: &mut Outbox) {
        if self.phase == Phase::Playing {
            (self.phase, self.progress_at) = (Phase::Flushing, now.clock);
            out.send(Command::Flush);
        }
    }

    pub fn line_started(&mut self, now: Moment, id: LineId, length: Duration, out: &mut Outbox) {
        let Some(index) = self.index_of(id) else { return };
        // The carrier plays in order, so the lines before it are over even if their marks are still on the way.
        (self.played, self.current, self.progress_at) = (index, Some((now.clock, length)), now.clock + length);
        self.lines[index].length.get_or_insert(length);
        self.heard_to = now.media;
        if self.audible.is_none() {
            let turn_id = out.next_turn_id();
            out.log(now, EventKind::AgentStarted { turn_id: turn_id.clone(), start_ms: now.media.as_millis() });
            self.audible = Some((turn_id, now.media));
        }
        if let Some(mut trace) = self.trace.take() {
            trace.playback_start_ms = now.clock.millis();
            trace.ttfa_ms = trace.playback_start_ms.saturating_sub(trace.speech_end_ms);
            out.log(now, EventKind::Trace { trace });
        }
    }

    pub fn line_played(&mut self, now: Moment, id: LineId) {
        if let Some(index) = self.index_of(id) {
            (self.played, self.current, self.heard_to, self.progress_at) = (index + 1, None, now.media, now.clock);
        }
    }

    pub fn flushed(&mut self, now: Moment, cut: Option<Cut>) {
        if self.phase != Phase::Flushing {
            return;
        }
        if let (Some(cut), Some((_, length))) = (cut, self.current.take())
            && let Some(index) = self.index_of(cut.line)
        {
            let line = &mut self.lines[index];
            let whole = line.length.unwrap_or(length);
            let played = whole.saturating_sub(length) + cut.played;
            self.cut_off = heard_words(&line.speech.text, played, whole);
            line.resume_at = played.saturating_sub(REWIND);
            self.heard_to = now.media;
        }
        self.lines.iter_mut().for_each(|line| line.id = None);
        self.phase = Phase::Stopped;
    }

    /// What follows, once the whole reply has been heard.
    pub fn finished(&self) -> Option<Then> {
        self.then.filter(|_| self.phase != Phase::Flushing && self.played == self.lines.len())
    }

    /// How the call ends after this reply, if it does.
    pub fn ending(&self) -> Option<EndReason> {
        match self.purpose {
            Purpose::Agent(Cue::GivingUp) => Some(EndReason::Silence),
            Purpose::Agent(Cue::OutOfBudget) => Some(EndReason::BudgetExceeded),
            Purpose::Agent(_) => (self.then == Some(Then::HangUp)).then_some(EndReason::AgentHangup),
            Purpose::Voicemail => Some(EndReason::Voicemail),
            Purpose::NoMoreCalls => Some(EndReason::DoNotCall),
            _ => None,
        }
    }

    pub fn is_goodbye(&self) -> bool {
        self.ending().is_some() && self.purpose != Purpose::Voicemail
    }

    pub fn stops_for_sound(&self) -> bool {
        self.false_stops < FALSE_STOPS
    }

    pub fn is_audible(&self) -> bool {
        self.audible.is_some()
    }

    pub fn is_nearly_over(&self, at: CallTime) -> bool {
        let on_last_line = self.then.is_some() && self.played + 1 == self.lines.len();
        on_last_line && self.current.is_some_and(|(began, length)| began + length <= at + EAGER)
    }

    /// The words that may have come back as an echo.
    pub fn spoken_so_far(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().take(self.played + 1).map(|line| line.speech.text.as_str())
    }

    pub fn stalls_at(&self) -> Option<CallTime> {
        matches!(self.phase, Phase::Playing | Phase::Flushing).then(|| self.progress_at + STALL_LIMIT)
    }

    /// Logs the reply's end, and returns the sentences that were heard whole.
    pub fn close(self, now: Moment, out: &mut Outbox) -> Option<(Said, Vec<String>)> {
        let interrupted = self.finished().is_none();
        let (turn_id, start) = self.audible?;
        let (start_ms, end_ms) = (start.as_millis(), self.heard_to.as_millis());
        out.log(
            now,
            EventKind::AgentEnded { turn_id: turn_id.clone(), start_ms, end_ms, interrupted, cut_off: self.cut_off },
        );
        let sentences: Vec<String> = self.lines.into_iter().take(self.played).map(|line| line.speech.text).collect();
        let said = Said::new(turn_id, Source::Caller, sentences.join(" "), start_ms, end_ms);
        (!said.text.trim().is_empty()).then_some((said, sentences))
    }

    fn index_of(&self, id: LineId) -> Option<usize> {
        self.lines.iter().position(|line| line.id == Some(id)).filter(|index| *index >= self.played)
    }
}

/// The whole words in the first `played` of a sentence, taking its letters as evenly spaced.
fn heard_words(text: &str, played: Duration, length: Duration) -> Option<String> {
    let reach = (text.len() as f64 * played.div_duration_f64(length)) as usize;
    let end = text.match_indices(' ').map(|(at, _)| at).chain([text.len()]).take_while(|at| *at <= reach).last()?;
    Some(text[..end].to_owned())
}
