//! Sends the agent's speech ahead of real time, and keeps track of what was really played.

mod clip;
mod codec;
mod encoder;
mod timeline;

use std::collections::VecDeque;
use std::time::Duration;

use bytes::Bytes;

pub use self::clip::{Clip, ClipId};
pub use self::codec::Codec;
pub use self::encoder::ClipEncoder;
use self::timeline::Timeline;
use crate::{G711, MediaTime};

const MIN_CHUNK: Duration = Duration::from_millis(20);
/// 20 ms at 8 kHz.
const FRAME_SAMPLES: usize = 160;

/// Pacing and limits of a [`Playout`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PlayoutConfig {
    /// The most audio the carrier holds at once. It is topped up a chunk at a time, so a delay of
    /// `lead - chunk` leaves no hole in the speech. At least one chunk.
    pub lead: Duration,
    /// The most audio in one message. At least 20 ms.
    pub chunk: Duration,
    /// How long after a clip should have ended to stop waiting for its mark.
    pub mark_timeout: Duration,
    /// The most clips queued at once.
    pub max_clips: usize,
    /// The most audio queued at once.
    pub max_queued: Duration,
}

impl Default for PlayoutConfig {
    /// For carriers that buffer audio and can drop it on request, as Twilio does.
    fn default() -> Self {
        Self {
            lead: Duration::from_secs(2),
            chunk: Duration::from_millis(400),
            mark_timeout: Duration::from_secs(5),
            max_clips: 64,
            max_queued: Duration::from_secs(300),
        }
    }
}

/// Names a mark. No playout uses one twice, so a stale echo is never taken for a new one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MarkId(pub u64);

/// Something to send, or to know. A clip's `Started` and `Finished` both come before the next clip's.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PlayoutEvent {
    /// Send this audio to the carrier.
    SendAudio(Bytes),
    /// Send this mark to the carrier, and give its echo to [`Playout::handle_mark`].
    SendMark(MarkId),
    /// A clip has begun to play.
    Started {
        /// The clip.
        id: ClipId,
        /// When its first sample played.
        at: MediaTime,
    },
    /// A clip is over.
    Finished {
        /// The clip.
        id: ClipId,
        /// When its last sample played.
        at: MediaTime,
        /// The carrier said so. If false its mark never came, and the clip may not have been heard.
        confirmed: bool,
    },
}

/// A clip that [`Playout::flush`] dropped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Flushed {
    /// The clip.
    pub id: ClipId,
    /// How much of it had played. Where the carrier's marks leave doubt, this errs low.
    pub played: Duration,
    /// Its whole length.
    pub duration: Duration,
}

/// The queue is at one of its limits. The new clip was refused; those before it play on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("too much speech is waiting to be played")]
pub struct PlayoutFull;

struct Queued {
    id: ClipId,
    clip: Clip,
    mark: MarkId,
    sent: usize,
    /// More of the clip is still to come.
    is_growing: bool,
    /// When the part sent so far starts and stops playing.
    span: Option<(MediaTime, MediaTime)>,
    mark_sent: bool,
    mark_echoed: bool,
    start_reported: bool,
}

/// The queue of clips for one call.
///
/// After any change, call [`poll`](Self::poll) until it gives nothing, then again at
/// [`next_wake`](Self::next_wake). Every `now` is a [`MediaClock`](crate::MediaClock)'s reading.
pub struct Playout {
    config: PlayoutConfig,
    queue: VecDeque<Queued>,
    timeline: Timeline,
    next_mark: u64,
    /// How far behind the timeline the latest mark showed the carrier to be, in this run of clips.
    lag: Duration,
    underruns: u64,
}

impl Playout {
    /// An empty queue.
    pub fn new(mut config: PlayoutConfig) -> Self {
        config.chunk = config.chunk.max(MIN_CHUNK);
        config.lead = config.lead.max(config.chunk);
        let queue = VecDeque::with_capacity(config.max_clips);
        Self { config, queue, timeline: Timeline::new(), next_mark: 0, lag: Duration::ZERO, underruns: 0 }
    }

    /// Queues a clip to follow those before it.
    pub fn enqueue(&mut self, id: ClipId, clip: Clip) -> Result<(), PlayoutFull> {
        let queued: Duration = self.queue.iter().map(|queued| queued.clip.duration()).sum();
        if self.queue.len() >= self.config.max_clips || queued + clip.duration() > self.config.max_queued {
            return Err(PlayoutFull);
        }
        self.next_mark += 1;
        self.queue.push_back(Queued {
            id,
            clip,
            mark: MarkId(self.next_mark),
            sent: 0,
            is_growing: false,
            span: None,
            mark_sent: false,
            mark_echoed: false,
            start_reported: false,
        });
        Ok(())
    }

    /// Replaces the clip that was queued last with a longer one that starts the same.
    ///
    /// Until it `is_whole`, the queue waits at its end, and it gets no mark. Queue nothing after it before then.
    pub fn grow(&mut self, clip: Clip, is_whole: bool) {
        if let Some(last) = self.queue.back_mut().filter(|last| !last.mark_sent && last.sent <= clip.len()) {
            (last.clip, last.is_growing) = (clip, !is_whole);
        }
    }

    /// The next thing to send or to know, if there is one yet. Audio comes first.
    pub fn poll(&mut self, now: MediaTime) -> Option<PlayoutEvent> {
        let is_due = |due: Option<MediaTime>| due.is_some_and(|due| due <= now);
        if is_due(self.send_due()) {
            self.send(now)
        } else if is_due(self.report_due()) {
            self.report()
        } else {
            None
        }
    }

    /// When `poll` will next have something, unless a clip or a mark comes first.
    pub fn next_wake(&self) -> Option<MediaTime> {
        self.send_due().into_iter().chain(self.report_due()).min()
    }

    /// Takes the carrier's echo of a mark. Echoes of flushed, expired or unknown marks are ignored.
    pub fn handle_mark(&mut self, now: MediaTime, mark: MarkId) {
        let Some(index) = self.queue.iter().position(|queued| queued.mark == mark && queued.mark_sent) else { return };
        self.lag = self.queue[index].span.map_or(Duration::ZERO, |(_, end)| now - end);
        // Audio plays in order, so this vouches for the clips before it too.
        for queued in self.queue.range_mut(..=index) {
            queued.mark_echoed = true;
            queued.span = queued.span.map(|(start, end)| (start.min(now), end.min(now)));
        }
    }

    /// Drops every clip and reports how much of each had played. Tell the carrier to clear its buffer too.
    ///
    /// The clips are dropped even if the result is not read, and no more events come for them.
    pub fn flush(&mut self, now: MediaTime) -> impl Iterator<Item = Flushed> {
        self.timeline.cut(now);
        // Nothing counts as played beyond a mark that has not come back.
        let first_unconfirmed = self.queue.iter().find(|queued| !queued.mark_echoed).and_then(|queued| queued.span);
        let reached = first_unconfirmed.map_or(MediaTime::ZERO, |(_, end)| end.min(now - self.lag));
        self.lag = Duration::ZERO;
        self.queue.drain(..).map(move |queued| {
            let played = match queued.span {
                _ if queued.mark_echoed => queued.clip.duration(),
                Some((_, end)) => G711::RATE.duration_of(queued.sent).saturating_sub(end - reached),
                None => Duration::ZERO,
            };
            Flushed { id: queued.id, played, duration: queued.clip.duration() }
        })
    }

    /// What the agent was playing for `samples` samples from `at`, at 8 kHz, without any flushed audio.
    ///
    /// Ask in order, and only about the past: whatever lies before `at` is forgotten.
    pub fn played(&mut self, at: MediaTime, samples: usize) -> &[f32] {
        self.timeline.render(at, samples)
    }

    /// Every clip has finished or been flushed.
    pub fn is_idle(&self) -> bool {
        self.queue.is_empty()
    }

    /// How many times the carrier ran out of audio in the middle of a line.
    pub fn underruns(&self) -> u64 {
        self.underruns
    }

    fn send_due(&self) -> Option<MediaTime> {
        let queued = self.queue.iter().find(|queued| !queued.mark_sent)?;
        if queued.sent == queued.clip.len() {
            return (!queued.is_growing).then_some(MediaTime::ZERO);
        }
        Some(self.timeline.end() + self.config.chunk - self.config.lead)
    }

    fn send(&mut self, now: MediaTime) -> Option<PlayoutEvent> {
        let queued = self.queue.iter_mut().find(|queued| !queued.mark_sent)?;
        let len = (queued.clip.len() - queued.sent).min(G711::RATE.samples_in(self.config.chunk));
        if len == 0 {
            let end = self.timeline.end().max(now);
            queued.span.get_or_insert((end, end));
            queued.mark_sent = true;
            return Some(PlayoutEvent::SendMark(queued.mark));
        }
        if queued.sent > 0 && self.timeline.end() < now {
            self.underruns += 1;
        }
        let chunk = queued.clip.part(queued.sent..queued.sent + len);
        let bytes = chunk.bytes().clone();
        let start = self.timeline.append(now, chunk);
        queued.sent += len;
        queued.span = Some((queued.span.map_or(start, |(first, _)| first), self.timeline.end()));
        Some(PlayoutEvent::SendAudio(bytes))
    }

    fn report_due(&self) -> Option<MediaTime> {
        let front = self.queue.front()?;
        let (start, end) = front.span?;
        if front.mark_echoed {
            Some(MediaTime::ZERO)
        } else if front.start_reported {
            front.mark_sent.then(|| end + self.config.mark_timeout)
        } else {
            Some(start)
        }
    }

    fn report(&mut self) -> Option<PlayoutEvent> {
        let front = self.queue.front_mut()?;
        let (id, (start, end), confirmed) = (front.id, front.span?, front.mark_echoed);
        if !std::mem::replace(&mut front.start_reported, true) {
            return Some(PlayoutEvent::Started { id, at: start });
        }
        self.queue.pop_front();
        if self.queue.is_empty() {
            self.lag = Duration::ZERO;
        }
        Some(PlayoutEvent::Finished { id, at: end, confirmed })
    }
}
