//! One reply of the agent, from its first sentence to what the far end really heard of it.

use std::time::Duration;

use earwitness_evidence::Source;
use earwitness_evidence::text::sentences;
use earwitness_media_core::MediaTime;

use crate::agent::{Cue, Heard, OwnAudio, Part, Speech, Then};
use crate::ending::EndReason;
use crate::event::{EventKind, Said, Trace};
use crate::message::{Command, Cut, LineId, ReplyId};
use crate::outbox::Outbox;
use crate::sentences::time_to_say;
use crate::time::{CallTime, Moment};

/// How long the agent, the voice or the carrier may leave a reply waiting.
const STALL_LIMIT: Duration = Duration::from_secs(15);
/// Speech that starts this close to the end of a reply is an eager answer, not an interruption.
const EAGER: Duration = Duration::from_millis(400);
/// A sentence that was stopped for nothing goes on from this much earlier, as the callee's own sound hid some of it.
const REWIND: Duration = Duration::from_millis(500);
/// A reply that has been stopped for nothing this often is on a noisy line, and only words stop it from then on.
const FALSE_STOPS: u32 = 2;
/// The driver goes back by up to this much more, to a gap between words.
const TO_A_GAP: Duration = Duration::from_millis(320);
/// What the record has for audio whose words are not known. A yes that follows answers nothing.
pub const UNKNOWN_WORDS: &str = "[…]";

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
    /// Where it last went on from.
    began_at: Duration,
    /// It is a stream, and more words may come.
    is_unfinished: bool,
}

impl Line {
    fn is_stream(&self) -> bool {
        matches!(self.speech.audio, Some(OwnAudio::Stream(_)))
    }

    /// What the record has for it, once it has been played to its end.
    fn sentences(&self) -> Vec<String> {
        if !self.is_stream() {
            return vec![self.speech.text.clone()];
        }
        match sentences(&self.speech.text) {
            all if self.is_unfinished || all.is_empty() => self.sentences_within(None),
            all => all.into_iter().map(str::to_owned).collect(),
        }
    }

    /// What the record has for a stream of which only about these words were heard.
    fn sentences_within(&self, heard: Option<&str>) -> Vec<String> {
        let mut begun = sentences(heard.unwrap_or_default());
        // The last may be the first half of one.
        begun.pop();
        begun.into_iter().chain([UNKNOWN_WORDS]).map(str::to_owned).collect()
    }
}

#[derive(Debug)]
pub(crate) struct Reply {
    pub id: ReplyId,
    pub purpose: Purpose,
    pub phase: Phase,
    /// What to do once it has been heard whole.
    pub keys: String,
    pub transfer: Option<String>,
    /// Its agent wants no more of it played.
    pub is_withdrawn: bool,
    false_stops: u32,
    lines: Vec<Line>,
    then: Option<Then>,
    played: usize,
    /// When the line that is playing began, and its length.
    current: Option<(CallTime, Duration)>,
    cut_off: Option<String>,
    /// How much was played of the line that was cut.
    cut_at: Duration,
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
            keys: String::new(),
            transfer: None,
            is_withdrawn: false,
            false_stops: 0,
            lines: Vec::new(),
            then: None,
            played: 0,
            current: None,
            cut_off: None,
            cut_at: Duration::ZERO,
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
            Part::Keys(keys) => self.keys += &keys,
            Part::Transfer(to) => self.transfer = Some(to),
            Part::Words { text, is_whole } => {
                if let Some(line) = self.lines.iter_mut().rfind(|line| line.is_stream()) {
                    (line.speech.text, line.is_unfinished) = (text, !is_whole);
                }
            }
            Part::Say(speech) => {
                let is_unfinished = matches!(speech.audio, Some(OwnAudio::Stream(_)));
                let (id, length, resume_at, began_at) = Default::default();
                self.lines.push(Line { speech, id, length, resume_at, began_at, is_unfinished });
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
        (self.phase, self.cut_off, self.cut_at, self.progress_at) = (Phase::Playing, None, Duration::ZERO, now.clock);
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
        let line = &mut self.lines[index];
        let skipped = line.length.unwrap_or_default().saturating_sub(length);
        line.began_at = skipped.clamp(line.resume_at.saturating_sub(TO_A_GAP), line.resume_at);
        line.length = Some(line.began_at + length);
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

    pub fn line_grew(&mut self, id: LineId, length: Duration) {
        if let (Some(index), Some((began, _))) = (self.index_of(id), self.current) {
            (self.lines[index].length, self.current) =
                (Some(self.lines[index].began_at + length), Some((began, length)));
            self.progress_at = began + length;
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
            let (whole, played) = (line.began_at + length, line.began_at + cut.played);
            // A stream's words run ahead of its audio, until both are whole.
            let at_least = time_to_say(if line.is_unfinished { line.speech.text.len() } else { 0 });
            (self.cut_off, self.cut_at) = (heard_words(&line.speech.text, played, whole.max(at_least)), played);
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

    /// Whether more of it may come from the agent.
    pub fn is_open(&self) -> bool {
        self.then.is_none()
    }

    /// Whether all that there is has been heard, and the rest is up to the agent.
    pub fn awaits_agent(&self) -> bool {
        self.is_open() && self.phase == Phase::Playing && self.played == self.lines.len()
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn heard(&self) -> Heard {
        let whole = &self.lines[..self.played];
        Heard {
            sentences: whole.iter().map(|line| line.speech.text.clone()).collect(),
            cut_off: self.cut_off.clone(),
            cut_at: self.cut_at,
            played: whole.iter().filter_map(|line| line.length).sum::<Duration>() + self.cut_at,
            is_whole: self.finished().is_some(),
        }
    }

    /// The sentence in which the far end last heard the reply break off, or [`UNKNOWN_WORDS`] if its words are unknown.
    pub fn broken_sentence(&self) -> Option<&str> {
        match (self.lines.get(self.played), self.lines[..self.played].last()) {
            (Some(cut), _) if cut.is_stream() && cut.length.is_some() => Some(UNKNOWN_WORDS),
            (Some(cut), _) if self.cut_off.is_some() => Some(&cut.speech.text),
            (_, last) => last?.sentences().last().filter(|said| *said == UNKNOWN_WORDS).map(|_| UNKNOWN_WORDS),
        }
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
        let cut = self.lines.get(self.played).filter(|line| line.is_stream() && line.length.is_some());
        let cut = cut.into_iter().flat_map(|line| line.sentences_within(self.cut_off.as_deref()));
        let sentences: Vec<String> = self.lines[..self.played].iter().flat_map(Line::sentences).chain(cut).collect();
        let (turn_id, start) = self.audible?;
        let (start_ms, end_ms) = (start.as_millis(), self.heard_to.as_millis());
        out.log(
            now,
            EventKind::AgentEnded { turn_id: turn_id.clone(), start_ms, end_ms, interrupted, cut_off: self.cut_off },
        );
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
