//! One call's pair of recognisers.

use std::future::pending;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use earwitness_media_core::{Listener, MediaTime, SampleRate};
use tokio::time::sleep;

use super::Recognisers;
use super::live::Live;
use crate::{EngineError, Expect, Job, Meter, Priority, Transcript};

/// A cloud recogniser is asked once a pause has lasted this long. A shorter gap may lie inside a word, where a
/// stream must not be cut, and a request for each would be paid for and thrown away.
const PAUSE: Duration = Duration::from_millis(120);
/// Words that we did not hear are a turn only if the line was quiet for this long before them.
const QUIET: Duration = Duration::from_millis(500);

/// Speech to recognise.
#[derive(Debug, Clone)]
pub struct Request {
    /// Where it is in the call.
    pub span: Range<MediaTime>,
    /// Whether this is the check on a number.
    pub is_second: bool,
    /// What it is likely to hold.
    pub expect: Expect,
    /// A guess at the words.
    pub draft: Option<String>,
}

/// The recognisers as one call uses them. Dropping it closes the call's stream.
pub struct Ears {
    pair: [Recognisers; 2],
    meter: Meter,
    live: Option<Live>,
    /// When either side was last heard.
    last_sound: MediaTime,
    /// Words that only the vendor heard, once they have been taken for a turn.
    stray: Option<Range<MediaTime>>,
    /// Where both fall back on one engine: how far it has read for each, in milliseconds.
    shared: Option<Arc<[AtomicU64; 2]>>,
}

impl Ears {
    /// Connects to the first choice of each, for a call whose audio is at `rate`.
    pub fn open(first: Recognisers, second: Recognisers, rate: SampleRate, meter: Meter) -> Self {
        let streaming = first.cloud.first().and_then(|engine| engine.clone().streaming());
        let live = streaming.map(|engine| Live::open(engine, rate, meter.clone()));
        let by_request = [first.cloud.first().filter(|_| live.is_none()), second.cloud.first()];
        for service in by_request.into_iter().flatten().map(|engine| engine.service()) {
            if service.is_available(&meter) {
                service.warm();
            }
        }
        let [one, other] = [&first, &second].map(|engines| engines.embedded().map(|engine| engine.name()));
        let shared = (one == other && !first.cloud.is_empty()).then(Arc::default);
        Self { pair: [first, second], meter, live, last_sound: MediaTime::ZERO, stray: None, shared }
    }

    /// Streams what `listener` has just taken in, while our side played `sent`. It takes no lock and allocates
    /// nothing.
    pub fn follow(&mut self, listener: &Listener, sent: &[f32]) {
        if let Some(live) = &mut self.live {
            live.follow(listener);
            if listener.is_speaking() || sent.iter().any(|&sample| sample != 0.0) {
                self.last_sound = listener.position();
            }
        }
    }

    /// Says that no more audio will come, so that a stream does not wait for any.
    pub fn end(&mut self) {
        self.live.iter_mut().for_each(Live::end);
    }

    /// A short answer that the vendor heard and the listener missed. Cancel-safe, and pending while there is none.
    pub async fn stray(&mut self) -> Range<MediaTime> {
        let Some(live) = &mut self.live else { return pending().await };
        loop {
            let span = live.short_answer().await;
            if self.last_sound + QUIET <= span.start {
                self.last_sound = span.end;
                return self.stray.insert(span).clone();
            }
        }
    }

    /// Starts on speech that `listener` holds. It never blocks. An engine that fails gives way to the next.
    pub fn recognise(&self, listener: &Listener, request: Request) -> Job<Transcript> {
        let Request { span, is_second, expect, draft } = request;
        let (engines, audio) = (self.pair[usize::from(is_second)].clone(), listener.excerpt(span.clone()));
        if engines.cloud.is_empty() && self.shared.is_none() {
            return engines.ask_embedded(audio, expect, draft.as_deref(), Priority::Live);
        }
        let wait = if is_second { Duration::ZERO } else { PAUSE.saturating_sub(listener.position() - span.end) };
        let stream = self.live.as_ref().filter(|_| !is_second).and_then(Live::asker);
        // It may be someone else in the room, so it moves the call on but proves nothing.
        let is_stray = self.stray.as_ref() == Some(&span);
        let (meter, shared) = (self.meter.clone(), self.shared.clone());
        Job::spawn(async move {
            if !wait.is_zero() {
                sleep(wait).await;
            }
            let mut heard = None;
            if let Some(stream) = &stream {
                heard = stream.ask(span.clone()).await;
            }
            if is_second {
                // The call stops waiting long before a stall would be noted, so the request outlives the job.
                let (engines, audio) = (engines.clone(), audio.clone());
                heard =
                    tokio::spawn(async move { engines.ask_cloud(0, &audio, &meter).await }).await.unwrap_or_default();
            } else if heard.is_none() {
                heard = engines.ask_cloud(stream.is_some().into(), &audio, &meter).await;
            }
            if let Some(heard) = heard {
                return Ok(if is_stray { heard.doubted() } else { heard });
            }
            let checks_itself = shared.is_some_and(|read| {
                read[usize::from(is_second)].fetch_max(span.end.as_millis(), SeqCst);
                read[usize::from(!is_second)].load(SeqCst) > span.start.as_millis()
            });
            if checks_itself && is_second {
                return Err(EngineError::Unavailable);
            }
            let heard = engines.ask_embedded(audio, expect, draft.as_deref(), Priority::Live).await?;
            Ok(if checks_itself || is_stray { heard.doubted() } else { heard })
        })
    }
}
