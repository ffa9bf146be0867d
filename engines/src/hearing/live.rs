//! One call's stream to a recogniser. A task of its own holds the socket, and the audio that is not final yet.

use std::collections::VecDeque;
use std::future::pending;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use earwitness_media_core::{Listener, MediaTime, SampleRate};
use futures_util::SinkExt;
use futures_util::future::BoxFuture;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep, timeout};

use super::ledger::Ledger;
use crate::cloud::{Message, Socket, VendorError};
use crate::vendors::{Streaming, Stretch, Word, closed, next_text};
use crate::{Meter, Transcript};

/// Audio that can wait for the task. If it overflows, the call goes on with a request for each utterance.
const RING: Duration = Duration::from_secs(10);
/// The most audio that is kept to be sent again.
const REPLAY: Duration = Duration::from_secs(30);
/// What is kept while the vendor rests. It reads little faster than people speak, so a backlog would stay.
const REPLAY_AFTER_REST: Duration = Duration::from_millis(500);
const CHUNK: Duration = Duration::from_millis(100);
/// The task fetches audio by itself, so that a frame wakes nobody. It looks more often while someone waits.
const TICK: Duration = Duration::from_millis(20);
const HURRIED_TICK: Duration = Duration::from_millis(2);
/// Deepgram closes a socket after 10 s of nothing.
const KEEP_ALIVE: Duration = Duration::from_secs(4);
const SHORT_ANSWER: Duration = Duration::from_secs(1);

/// The call's end of the stream.
pub(super) struct Live {
    ring: Option<rtrb::Producer<i16>>,
    rate: SampleRate,
    followed: usize,
    asker: Asker,
    short_answers: mpsc::Receiver<Range<MediaTime>>,
}

#[derive(Clone)]
pub(super) struct Asker(mpsc::Sender<Ask>);

struct Ask {
    span: Range<MediaTime>,
    since: Instant,
    is_finalising: bool,
    answer: oneshot::Sender<Transcript>,
}

impl Live {
    pub fn open(engine: Arc<dyn Streaming>, rate: SampleRate, meter: Meter) -> Self {
        let (producer, ring) = rtrb::RingBuffer::new(rate.samples_in(RING));
        let ((asker, asks), (heard, short_answers)) = (mpsc::channel(8), mpsc::channel(2));
        let stream = Stream {
            engine,
            rate,
            meter,
            ring,
            audio: VecDeque::new(),
            first: 0,
            paid_for: 0,
            link: Link::Down,
            ledger: Ledger::default(),
            waiting: Vec::new(),
            short_answers: heard,
        };
        tokio::spawn(stream.run(asks));
        Self { ring: Some(producer), rate, followed: 0, asker: Asker(asker), short_answers }
    }

    pub fn follow(&mut self, listener: &Listener) {
        let samples = listener.cleaned(self.followed);
        self.followed += samples.len();
        self.push(samples);
    }

    /// A vendor gives the last words only after the silence that follows them.
    pub fn end(&mut self) {
        self.push(std::iter::repeat_n(0, self.rate.samples_in(SHORT_ANSWER)));
    }

    fn push(&mut self, samples: impl ExactSizeIterator<Item = i16>) {
        let room = self.ring.as_mut().and_then(|ring| ring.write_chunk_uninit(samples.len()).ok());
        if room.map(|room| room.fill_from_iter(samples)).is_none() {
            self.ring = None;
        }
    }

    pub fn asker(&self) -> Option<Asker> {
        self.ring.as_ref().map(|_| self.asker.clone())
    }

    /// Where the vendor has just heard a word or two.
    pub async fn short_answer(&mut self) -> Range<MediaTime> {
        match self.short_answers.recv().await {
            Some(span) => span,
            None => pending().await,
        }
    }
}

impl Asker {
    /// The words of `span`, or nothing if another engine must read it.
    pub async fn ask(&self, span: Range<MediaTime>) -> Option<Transcript> {
        let (answer, answered) = oneshot::channel();
        self.0.try_send(Ask { span, since: Instant::now(), is_finalising: false, answer }).ok()?;
        answered.await.ok()
    }
}

enum Link {
    Down,
    Opening(BoxFuture<'static, Result<Socket, VendorError>>),
    Open(Box<Open>),
}

struct Open {
    socket: Socket,
    /// The call's numbers for the first sample that the socket got, and for the next.
    samples: Range<usize>,
    last_sent: Instant,
}

struct Stream {
    engine: Arc<dyn Streaming>,
    rate: SampleRate,
    meter: Meter,
    ring: rtrb::Consumer<i16>,
    /// The samples from number `first` on.
    audio: VecDeque<i16>,
    first: usize,
    /// Samples that have been charged for and not yet sent.
    paid_for: usize,
    link: Link,
    ledger: Ledger,
    waiting: Vec<Ask>,
    short_answers: mpsc::Sender<Range<MediaTime>>,
}

impl Stream {
    async fn run(mut self, mut asks: mpsc::Receiver<Ask>) {
        while !self.ring.is_abandoned() {
            self.take_audio();
            self.connect();
            let sent = timeout(self.engine.service().patience, self.send()).await;
            let outcome = sent.unwrap_or(Err(VendorError::Stalled)).and_then(|()| self.answer());
            self.note(outcome);
            tokio::select! {
                ask = asks.recv() => match ask {
                    Some(ask) => self.waiting.push(ask),
                    None => break,
                },
                message = self.link.next(self.first) => {
                    let outcome = message.and_then(|message| message.map_or(Ok(()), |text| self.read(&text)));
                    self.note(outcome);
                }
                () = sleep(if self.waiting.is_empty() { TICK } else { HURRIED_TICK }) => {}
            }
        }
        if let Link::Open(open) = &mut self.link {
            _ = timeout(TICK, open.socket.close(None)).await;
        }
    }

    fn note(&mut self, outcome: Result<(), VendorError>) {
        if let Err(error) = outcome {
            self.engine.service().failed(&self.meter, &error);
            self.link = Link::Down;
            self.ledger.drop_partial();
            self.waiting.iter_mut().for_each(|ask| ask.is_finalising = false);
        }
    }

    fn take_audio(&mut self) {
        if let Ok(chunk) = self.ring.read_chunk(self.ring.slots()) {
            self.audio.extend(chunk);
        }
    }

    /// Opens a socket if there is none and the vendor may be asked, and drops the audio that no socket needs.
    fn connect(&mut self) {
        let service = self.engine.service();
        if !service.is_affordable(&self.meter) {
            self.link = Link::Down;
        } else if matches!(self.link, Link::Down) && service.is_available(&self.meter) {
            let (engine, rate) = (self.engine.clone(), self.rate);
            self.link = Link::Opening(Box::pin(async move { engine.connect(rate).await }));
        }
        let end = self.first + self.audio.len();
        let kept = if matches!(self.link, Link::Down) { REPLAY_AFTER_REST } else { REPLAY };
        let needed = self.ledger.final_to.as_samples(self.rate).max(end.saturating_sub(self.rate.samples_in(kept)));
        let first = match &self.link {
            Link::Open(open) => needed.min(open.samples.end),
            _ => needed.min(end),
        };
        self.audio.drain(..first.saturating_sub(self.first));
        self.first = self.first.max(first);
        if !matches!(self.link, Link::Open(_)) && self.first > self.ledger.final_to.as_samples(self.rate) {
            self.ledger.skip_to(MediaTime::from_samples(self.first, self.rate));
        }
    }

    async fn send(&mut self) -> Result<(), VendorError> {
        let Link::Open(open) = &mut self.link else { return Ok(()) };
        let mut messages = Vec::new();
        while open.samples.end < self.first + self.audio.len() {
            let chunk = self.audio.range(open.samples.end - self.first..).take(self.rate.samples_in(CHUNK));
            let length = chunk.len();
            messages.push(Message::binary(chunk.flat_map(|sample| sample.to_le_bytes()).collect::<Vec<_>>()));
            open.samples.end += length;
            // Each second is charged as it begins, so that the call's last one is in its log.
            if self.paid_for < length {
                self.engine.service().charge(&self.meter, 1.0);
                self.paid_for += self.rate.hz() as usize;
            }
            self.paid_for -= length;
        }
        for ask in self.waiting.iter_mut().filter(|ask| !ask.is_finalising && !ask.answer.is_closed()) {
            let message = self.engine.finalise(self.ledger.has_read(&ask.span));
            let message = message.filter(|_| self.ledger.final_to < ask.span.end);
            ask.is_finalising = message.is_some();
            messages.extend(message);
        }
        if messages.is_empty() && open.last_sent.elapsed() >= KEEP_ALIVE {
            messages.push(self.engine.keep_alive());
        }
        for message in messages {
            open.socket.send(message).await?;
            open.last_sent = Instant::now();
        }
        Ok(())
    }

    fn read(&mut self, message: &str) -> Result<(), VendorError> {
        let (Some(Stretch { words, end, is_final }), Link::Open(open)) = (self.engine.read(message)?, &self.link)
        else {
            return Ok(());
        };
        let [origin, sent] = [open.samples.start, open.samples.end].map(|at| MediaTime::from_samples(at, self.rate));
        let time = |seconds| origin + Duration::try_from_secs_f64(seconds).unwrap_or_default().min(sent - origin);
        if let (true, [first, ..], [.., last]) = (is_final && words.len() <= 2, &words[..], &words[..])
            && let Some((from, to)) = first.start.map(time).zip(last.end.map(time))
            && from < to
            && to - from <= SHORT_ANSWER
        {
            _ = self.short_answers.try_send(from..to);
        }
        // A word with no times goes to the span that is waiting for it.
        let untimed = self.waiting.iter().map(|ask| ask.span.end).fold(time(end), Ord::min);
        let place = |word: Word| (word.start.zip(word.end).map_or(untimed, |(a, b)| time(a.midpoint(b))), word);
        if is_final && time(end) > self.ledger.final_to {
            self.engine.service().rest.succeeded();
        }
        self.ledger.add(words.into_iter().map(place).collect(), time(end), is_final);
        Ok(())
    }

    /// Answers whoever can be answered, and lets go of those who cannot. An open socket that is late has stalled.
    fn answer(&mut self) -> Result<(), VendorError> {
        let (service, mut outcome) = (self.engine.service(), Ok(()));
        for ask in std::mem::take(&mut self.waiting).into_iter().filter(|ask| !ask.answer.is_closed()) {
            let (is_whole, waited) = (!self.ledger.has_gap(&ask.span), ask.since.elapsed());
            let partial_will_do = waited >= service.patience / 2 && self.ledger.has_read(&ask.span);
            if is_whole && (self.ledger.final_to >= ask.span.end || partial_will_do) {
                _ = ask.answer.send(self.ledger.take(&ask.span, service.language));
            } else if is_whole && waited < service.patience && !matches!(self.link, Link::Down) {
                self.waiting.push(ask);
            } else {
                self.ledger.give_up(&ask.span);
                if is_whole && matches!(self.link, Link::Open(_)) {
                    outcome = Err(VendorError::Stalled);
                }
            }
        }
        outcome
    }
}

impl Link {
    /// The next text from the vendor, or nothing when the socket has just opened. Cancel-safe.
    async fn next(&mut self, first: usize) -> Result<Option<String>, VendorError> {
        match self {
            Self::Down => pending().await,
            Self::Opening(opening) => {
                let socket = opening.await?;
                *self = Self::Open(Box::new(Open { socket, samples: first..first, last_sent: Instant::now() }));
                Ok(None)
            }
            Self::Open(open) => next_text(&mut open.socket).await?.ok_or_else(closed).map(Some),
        }
    }
}
