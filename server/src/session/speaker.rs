//! The agent's lines on their way out: played in order, each from its first audio on.

use std::collections::VecDeque;
use std::future::pending;
use std::time::Duration;

use axum::body::Bytes;
use earwitness_call::{Cut, EndReason, Input, LineId, OwnAudio, Speech, time_to_say};
use earwitness_engines::{Meter, Piece, Priority};
use earwitness_media_core::{ClipId, Codec, MarkId, MediaTime, Playout, PlayoutConfig, PlayoutEvent};
use futures_util::stream;

use crate::agents::Streams;
use crate::rendering::{Progress, Rendering};
use crate::speech_cache::SpeechCache;

/// A line that is still arriving is taken to last as long as its text would, and at least this much longer than what
/// has come. Were it taken to be nearly over, the callee could not interrupt it.
const STILL_TO_COME: Duration = Duration::from_secs(1);

/// Something for the session to pass on.
pub(super) enum Output {
    Audio(Bytes),
    Mark(MarkId),
    Input(Input),
}

/// A line whose audio has not all arrived.
struct Coming {
    id: LineId,
    rendering: Rendering,
    /// Where it was broken off.
    from: Duration,
    likely_length: Duration,
    is_queued: bool,
    has_failed: bool,
}

pub(super) struct Speaker {
    cache: SpeechCache,
    streams: Streams,
    codec: Codec,
    meter: Meter,
    coming: VecDeque<Coming>,
    /// The length of each line that is queued and has not started.
    lengths: VecDeque<Duration>,
    playout: Playout,
}

impl Speaker {
    pub fn new(cache: SpeechCache, streams: Streams, codec: impl Into<Codec>, meter: Meter) -> Self {
        cache.voices.warm(&meter);
        Self {
            cache,
            streams,
            codec: codec.into(),
            meter,
            coming: VecDeque::new(),
            lengths: VecDeque::new(),
            playout: Playout::new(PlayoutConfig::default()),
        }
    }

    pub fn prepare(&self, text: String) {
        self.cache.prepare(&text, self.codec, &self.meter);
    }

    pub fn say(&mut self, line: LineId, speech: Speech) {
        self.say_from(line, speech, Duration::ZERO);
    }

    /// Says the rest of a line, from a gap just before `from`. Its length and any cut count from that gap.
    pub fn say_from(&mut self, id: LineId, speech: Speech, from: Duration) {
        let rendering = match speech.audio {
            Some(OwnAudio::Whole(audio)) => Rendering::of(self.codec, stream::iter([Ok(Piece::Whole(audio))])),
            Some(OwnAudio::Stream(number)) => {
                self.streams.get(number).unwrap_or_else(|| Rendering::of(self.codec, stream::empty()))
            }
            None => self.cache.render(&speech.text, self.codec, Priority::Live, &self.meter),
        };
        let likely_length = time_to_say(speech.text.len()).saturating_sub(from);
        self.coming.push_back(Coming { id, rendering, from, likely_length, is_queued: false, has_failed: false });
    }

    /// Queues more of the next line once it is there, with any news of a line that is already playing.
    /// Cancel-safe, and pending for as long as there is none.
    pub async fn rendered(&mut self) -> Result<Option<Input>, String> {
        let Some(line) = self.coming.front_mut().filter(|line| !line.has_failed) else { return pending().await };
        let progress = line.rendering.past(line.from).await;
        let (id, from, likely_length) = (line.id, line.from, line.likely_length);
        let was_queued = std::mem::replace(&mut line.is_queued, true);
        // A line that failed stays, so that the flush which ends the call reports it as unfinished.
        line.has_failed = progress.is_err();
        if progress.as_ref().is_ok_and(|progress| progress.is_whole) {
            self.coming.pop_front();
        }
        let Progress { clip, is_whole } = progress.map_err(|error| format!("the voice failed: {error}"))?;
        let clip = if from.is_zero() { clip } else { clip.resumed_at(from) };
        let length = if is_whole { clip.duration() } else { likely_length.max(clip.duration() + STILL_TO_COME) };
        if !was_queued {
            self.playout.enqueue(ClipId(id.0), clip.clone()).map_err(|full| full.to_string())?;
            self.lengths.push_back(length);
        }
        self.playout.grow(clip, is_whole);
        // It is the last in the queue, so it has started only if all have.
        let unstarted = self.lengths.back_mut().map(|known| *known = length);
        Ok(unstarted.is_none().then_some(Input::LineLength(id, length)))
    }

    pub fn poll(&mut self, now: MediaTime) -> Option<Output> {
        Some(match self.playout.poll(now)? {
            PlayoutEvent::SendAudio(bytes) => Output::Audio(bytes),
            PlayoutEvent::SendMark(mark) => Output::Mark(mark),
            PlayoutEvent::Started { id, .. } => {
                Output::Input(Input::LineStarted(LineId(id.0), self.lengths.pop_front().unwrap_or_default()))
            }
            PlayoutEvent::Finished { id, confirmed: true, .. } => Output::Input(Input::LinePlayed(LineId(id.0))),
            // Without its mark, nothing shows that a line was heard, nor that we have heard the answer to it.
            PlayoutEvent::Finished { confirmed: false, .. } => Output::Input(Input::Failed(
                EndReason::CarrierError,
                "the carrier did not confirm that a line was played".into(),
            )),
        })
    }

    /// Drops every line, and reports how far the far end had heard.
    pub fn flush(&mut self, now: MediaTime, inputs: &mut Vec<Input>) {
        let unfinished = self.coming.drain(..).next().map(|line| line.id);
        self.lengths.clear();
        let mut cut = None;
        for clip in self.playout.flush(now) {
            let line = LineId(clip.id.0);
            if clip.played < clip.duration || unfinished == Some(line) {
                cut = Some(Cut { line, played: clip.played });
                break;
            }
            inputs.push(Input::LinePlayed(line));
        }
        inputs.push(Input::Flushed(cut));
    }

    pub fn handle_mark(&mut self, now: MediaTime, mark: MarkId) {
        self.playout.handle_mark(now, mark);
    }

    pub fn played(&mut self, at: MediaTime, samples: usize) -> &[f32] {
        self.playout.played(at, samples)
    }

    pub fn next_wake(&self) -> Option<MediaTime> {
        self.playout.next_wake()
    }

    pub fn underruns(&self) -> u64 {
        self.playout.underruns()
    }
}
