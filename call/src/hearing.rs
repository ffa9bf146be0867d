//! The callee's turn while it is still going on: its audio spans, and their words as they come in.

use std::time::Duration;

use earwitness_evidence::{Asr, Kind, Second, Source};
use earwitness_media_core::MediaTime;

use crate::event::{EventKind, Said};
use crate::message::{Command, Ear, JobId, Transcript};
use crate::outbox::Outbox;
use crate::time::{CallTime, Moment};
use crate::turn_end;

/// A span this long is kept at a sentence's end, so that recognition time does not grow with the turn.
const KEEP_AT_SENTENCE: Duration = Duration::from_secs(3);
/// A shorter pause may lie inside a sentence, and the next span's pre-roll would reach across it.
const SENTENCE_GAP: Duration = Duration::from_millis(240);
/// A span this long is kept at any pause.
const KEEP_AT_PAUSE: Duration = Duration::from_secs(10);
/// Speech with no pause at all is cut here, well inside the 30 s of audio that the driver holds.
const LONGEST_SPAN: Duration = Duration::from_secs(20);
/// A recogniser that has not answered by now is taken to have failed.
pub(crate) const RECOGNITION_LIMIT: Duration = Duration::from_secs(8);

#[derive(Debug)]
enum Words {
    Pending { job: JobId, until: CallTime },
    Heard(Transcript),
    Lost,
}

#[derive(Debug)]
struct Span {
    from: Moment,
    to: MediaTime,
    /// What the first recogniser was told to expect.
    expect: Option<Kind>,
    words: Words,
    second: Option<Words>,
    is_typed: bool,
}

#[derive(Debug, Clone, Copy)]
enum State {
    /// The next span starts at `from`; the speech has been unbroken `since`.
    Speaking {
        from: Moment,
        since: CallTime,
    },
    Paused {
        since: Moment,
    },
}

#[derive(Debug)]
pub(crate) struct Hearing {
    turn_id: String,
    start: MediaTime,
    state: State,
    spans: Vec<Span>,
    draft: Option<String>,
    /// The turn began while the agent was in the middle of a reply.
    pub overlaps: bool,
    /// Some of its audio never arrived.
    pub has_hole: bool,
    /// Music or ringing goes on through it.
    pub in_backdrop: bool,
    /// The kind of number that the agent has asked for.
    pub expect: Option<Kind>,
}

impl Hearing {
    pub fn begin(now: Moment, at: MediaTime, overlaps: bool, out: &mut Outbox) -> Self {
        let turn_id = out.next_turn_id();
        out.log(now, EventKind::CalleeStarted { turn_id: turn_id.clone(), start_ms: at.as_millis() });
        let from = now.back_to(at);
        let state = State::Speaking { from, since: from.clock };
        Self {
            turn_id,
            start: at,
            state,
            spans: Vec::new(),
            draft: None,
            overlaps,
            has_hole: false,
            in_backdrop: false,
            expect: None,
        }
    }

    /// The pause was not the end. Its span grows, unless it is worth keeping as it is.
    pub fn resume(&mut self, now: Moment, at: MediaTime, out: &mut Outbox) {
        if self.paused_since().is_none() {
            return;
        }
        let resumed = now.back_to(at);
        let mut from = resumed;
        if let Some(span) = self.spans.pop_if(|span| !span.is_worth_keeping(at)) {
            from = span.from;
            span.cancel(out);
            if let Words::Heard(transcript) = span.words {
                self.draft = Some(transcript.text);
            }
        } else {
            self.draft = None;
        }
        for span in &mut self.spans {
            span.second.take_if(|second| matches!(second, Words::Lost));
        }
        self.state = State::Speaking { from, since: resumed.clock };
    }

    /// Recognition starts now, before the pause has proved to be the end.
    pub fn pause(&mut self, now: Moment, at: MediaTime, out: &mut Outbox) {
        let State::Speaking { from, .. } = self.state else { return };
        let (job, to) = (JobId(out.next_id()), at.max(from.media));
        let (ear, expect, draft) = (Ear::First, self.expect, self.draft.clone());
        out.send(Command::Recognise { job, ear, expect, from: from.media, to, draft });
        let words = Words::Pending { job, until: now.clock + RECOGNITION_LIMIT };
        self.spans.push(Span { from, to, expect, words, second: None, is_typed: false });
        self.state = State::Paused { since: now.back_to(to) };
    }

    /// Adds words that have no audio, after any that are being said.
    pub fn write(&mut self, now: Moment, text: String, out: &mut Outbox) {
        if matches!(self.state, State::Speaking { from, .. } if from.media < now.media) {
            self.pause(now, now.media, out);
        }
        // They stand as their own second reading, in case the turn also has speech that needs one.
        let words = || Words::Heard(Transcript { text: text.clone(), confidence: None });
        let second = Some(words());
        self.spans.push(Span { from: now, to: now.media, expect: None, words: words(), second, is_typed: true });
        self.state = State::Paused { since: now };
    }

    /// Has the second recogniser read the spans that may hold the value. True while any reading is still out.
    pub fn read_again(&mut self, now: Moment, kind: Kind, until: CallTime, out: &mut Outbox) -> bool {
        let last = self.spans.len().saturating_sub(1);
        for (index, span) in self.spans.iter_mut().enumerate().filter(|(_, span)| span.second.is_none()) {
            let matters = |heard: &&Transcript| index == last || !kind.is_number() || turn_end::has_number(&heard.text);
            let Some(first) = span.words.transcript().filter(matters) else { continue };
            let (job, draft) = (JobId(out.next_id()), Some(first.text.clone()));
            let (from, to, expect) = (span.from.media, span.to, Some(kind));
            out.send(Command::Recognise { job, ear: Ear::Second, expect, from, to, draft: draft.clone() });
            span.second = Some(Words::Pending { job, until });
            // A code that nobody asked for was first decoded as words, which gets many of them wrong.
            if kind.is_code() && span.expect.is_none() {
                let job = JobId(out.next_id());
                out.send(Command::Recognise { job, ear: Ear::First, expect, from, to, draft });
                (span.expect, span.words) = (expect, Words::Pending { job, until: now.clock + RECOGNITION_LIMIT });
            }
        }
        self.spans.iter().flat_map(|span| &span.second).any(|second| second.pending().is_some())
    }

    pub fn recognised(&mut self, now: Moment, job: JobId, result: &Result<Transcript, String>, out: &mut Outbox) {
        let mut all = self.spans.iter_mut().flat_map(|span| [Some(&mut span.words), span.second.as_mut()]).flatten();
        let Some(words) = all.find(|words| words.pending().is_some_and(|(pending, _)| pending == job)) else { return };
        *words = match result {
            Ok(transcript) => Words::Heard(transcript.clone()),
            Err(cause) => {
                out.log(now, EventKind::Error { message: format!("recognition failed: {cause}"), fatal: false });
                Words::Lost
            }
        };
    }

    /// Drops it, with whatever is being recognised.
    pub fn cancel(self, out: &mut Outbox) {
        self.spans.iter().for_each(|span| span.cancel(out));
    }

    pub fn expire(&mut self, now: Moment, out: &mut Outbox) {
        let late: Vec<_> = self.spans.iter().flat_map(Span::pending).filter(|(_, until)| *until <= now.clock).collect();
        for (job, _) in late {
            out.send(Command::CancelRecognition(job));
            self.recognised(now, job, &Err("a recogniser did not answer in time".into()), out);
        }
        if let State::Speaking { from, since } = self.state
            && from.clock + LONGEST_SPAN <= now.clock
        {
            self.pause(now, now.media, out);
            self.draft = None;
            self.state = State::Speaking { from: now, since };
        }
    }

    pub fn deadline(&self) -> Option<CallTime> {
        let cut = match self.state {
            State::Speaking { from, .. } => Some(from.clock + LONGEST_SPAN),
            State::Paused { .. } => None,
        };
        self.spans.iter().flat_map(Span::pending).map(|(_, until)| until).chain(cut).min()
    }

    pub fn start(&self) -> MediaTime {
        self.start
    }

    pub fn speaking_since(&self) -> Option<CallTime> {
        match self.state {
            State::Speaking { since, .. } => Some(since),
            State::Paused { .. } => None,
        }
    }

    pub fn paused_since(&self) -> Option<Moment> {
        match self.state {
            State::Speaking { .. } => None,
            State::Paused { since } => Some(since),
        }
    }

    /// Some of the speech could not be recognised, so the rest may mislead.
    pub fn lost_words(&self) -> bool {
        self.has_hole || self.spans.iter().any(|span| matches!(span.words, Words::Lost))
    }

    /// The turn up to the present pause, once every span's words are in.
    pub fn said(&self) -> Option<Said> {
        let end = self.paused_since()?.media;
        if self.spans.iter().any(|span| span.words.pending().is_some()) {
            return None;
        }
        let (text, primary) = joined(self.spans.iter().map(|span| &span.words));
        let seconds = || self.spans.iter().flat_map(|span| &span.second);
        let is_whole = seconds().next().is_some() && seconds().all(|second| matches!(second, Words::Heard(_)));
        let (second, secondary) = match joined(seconds()) {
            (text, score) if is_whole => (Second::Heard(text), score),
            _ => (Second::Missing, None),
        };
        Some(Said {
            asr: primary.map(|primary| Asr { primary, secondary }),
            second: Some(second).filter(|_| !self.spans.iter().all(|span| span.is_typed)),
            ..Said::new(self.turn_id.clone(), Source::Callee, text, self.start.as_millis(), end.as_millis())
        })
    }
}

/// The words of several spans as one, with the lowest of their scores.
fn joined<'a>(spans: impl Iterator<Item = &'a Words>) -> (String, Option<f64>) {
    let heard: Vec<&Transcript> = spans.filter_map(Words::transcript).collect();
    let text = heard.iter().map(|part| part.text.trim()).collect::<Vec<_>>().join(" ");
    (text, heard.iter().filter_map(|part| part.confidence).reduce(f64::min))
}

impl Words {
    fn pending(&self) -> Option<(JobId, CallTime)> {
        match *self {
            Self::Pending { job, until } => Some((job, until)),
            _ => None,
        }
    }

    fn transcript(&self) -> Option<&Transcript> {
        match self {
            Self::Heard(transcript) if !transcript.text.trim().is_empty() => Some(transcript),
            _ => None,
        }
    }
}

impl Span {
    fn pending(&self) -> impl Iterator<Item = (JobId, CallTime)> {
        self.words.pending().into_iter().chain(self.second.as_ref().and_then(Words::pending))
    }

    fn cancel(&self, out: &mut Outbox) {
        self.pending().for_each(|(job, _)| out.send(Command::CancelRecognition(job)));
    }

    fn is_worth_keeping(&self, resumed: MediaTime) -> bool {
        let length = self.to - self.from.media;
        let at_sentence = resumed - self.to >= SENTENCE_GAP
            && self.words.transcript().is_some_and(|heard| turn_end::closes_sentence(&heard.text));
        self.is_typed || length >= KEEP_AT_PAUSE || (length >= KEEP_AT_SENTENCE && at_sentence)
    }
}
