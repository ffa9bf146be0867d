//! The agent's lines on their way out: rendered, then played in order.

use std::collections::VecDeque;
use std::future::{pending, ready};
use std::time::Duration;

use axum::body::Bytes;
use earwitness_call::{Cut, EndReason, Input, LineId, Speech};
use earwitness_engines::Priority;
use earwitness_media_core::{ClipId, Codec, MarkId, MediaTime, Playout, PlayoutConfig, PlayoutEvent};

use crate::speech_cache::{Rendering, SpeechCache, encoded};

/// Something for the session to pass on.
pub(super) enum Output {
    Audio(Bytes),
    Mark(MarkId),
    Input(Input),
}

pub(super) struct Speaker {
    cache: SpeechCache,
    codec: Codec,
    /// Each line on its way, with where it was broken off.
    rendering: VecDeque<(LineId, Rendering, Duration)>,
    /// The length of each line that is queued and has not started.
    lengths: VecDeque<Duration>,
    playout: Playout,
}

impl Speaker {
    pub fn new(cache: SpeechCache, codec: impl Into<Codec>) -> Self {
        Self {
            cache,
            codec: codec.into(),
            rendering: VecDeque::new(),
            lengths: VecDeque::new(),
            playout: Playout::new(PlayoutConfig::default()),
        }
    }

    pub fn prepare(&self, text: String) {
        drop(self.cache.render(text, self.codec, Priority::Speculative));
    }

    pub fn say(&mut self, line: LineId, speech: Speech) {
        self.say_from(line, speech, Duration::ZERO);
    }

    /// Says the rest of a line, from a gap just before `from`. Its length and any cut count from that gap.
    pub fn say_from(&mut self, line: LineId, speech: Speech, from: Duration) {
        let rendering = match speech.audio {
            Some(audio) => encoded(self.codec, ready(Ok(audio))),
            None => self.cache.render(speech.text, self.codec, Priority::Live),
        };
        self.rendering.push_back((line, rendering, from));
    }

    /// Queues the next line once it is rendered. Cancel-safe, and pending for as long as there is none.
    pub async fn rendered(&mut self) -> Result<(), String> {
        let Some((line, rendering, from)) = self.rendering.front_mut() else { return pending().await };
        let (id, from, clip) = (ClipId(line.0), *from, rendering.await);
        self.rendering.pop_front();
        let clip = clip.map_err(|error| format!("the voice failed: {error}"))?.resumed_at(from);
        let length = clip.duration();
        self.playout.enqueue(id, clip).map_err(|full| full.to_string())?;
        self.lengths.push_back(length);
        Ok(())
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
        self.rendering.clear();
        self.lengths.clear();
        let mut cut = None;
        for clip in self.playout.flush(now) {
            let line = LineId(clip.id.0);
            if clip.played < clip.duration {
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
