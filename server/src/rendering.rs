//! A line's audio, encoded for the wire as it arrives, for any number of calls to play.

use std::time::Duration;

use earwitness_engines::{EngineError, Piece};
use earwitness_media_core::{Audio, Clip, ClipEncoder, Codec, G711};
use futures_util::{Stream, StreamExt, stream};
use tokio::sync::watch;
use tokio::task::spawn_blocking;

/// The silence between a sentence that was broken off and its new start.
const FALSE_START: Duration = Duration::from_millis(250);

/// All of a line that there is so far.
#[derive(Clone)]
pub(crate) struct Progress {
    pub clip: Clip,
    pub is_whole: bool,
}

type Latest = Option<Result<Progress, EngineError>>;

/// A line that is ready or on its way. Dropping it does not stop the work.
pub(crate) struct Rendering(watch::Receiver<Latest>);

impl Clone for Rendering {
    /// A clone has seen nothing yet.
    fn clone(&self) -> Self {
        let mut latest = self.0.clone();
        latest.mark_changed();
        Self(latest)
    }
}

impl Rendering {
    /// Encodes `pieces` as they come, away from the threads that carry calls.
    pub fn of(codec: Codec, pieces: impl Stream<Item = Result<Piece, EngineError>> + Send + 'static) -> Self {
        let (latest, receiver) = watch::channel(None);
        tokio::spawn(async move {
            let last = encode(codec, pieces, &latest).await;
            latest.send_replace(Some(last.map(|clip| Progress { clip, is_whole: true })));
        });
        Self(receiver)
    }

    /// Waits for the line to grow or to fail. Cancel-safe.
    async fn next(&mut self) -> Result<Progress, EngineError> {
        loop {
            self.0.changed().await.map_err(|_| EngineError::ShutDown)?;
            if let Some(latest) = &*self.0.borrow_and_update() {
                return latest.clone();
            }
        }
    }

    /// Waits for all of it. Cancel-safe.
    pub async fn whole(&mut self) -> Result<Progress, EngineError> {
        self.past(Duration::MAX).await
    }

    /// Waits for the line to grow beyond `at`, or to end. Cancel-safe.
    pub async fn past(&mut self, at: Duration) -> Result<Progress, EngineError> {
        loop {
            let progress = self.next().await?;
            if progress.is_whole || progress.clip.duration() > at {
                return Ok(progress);
            }
        }
    }

    pub fn has_failed(&self) -> bool {
        matches!(*self.0.borrow(), Some(Err(_)))
    }

    /// The same line in another codec.
    pub fn recoded(&self, codec: Codec) -> Self {
        let pieces = stream::unfold((self.clone(), 0), |(mut source, taken): (Self, usize)| async move {
            let progress = match source.next().await {
                Ok(progress) => progress,
                Err(error) => return Some((vec![Err(error)], (source, taken))),
            };
            let new = Audio::new(G711::RATE, progress.clip.samples(taken).collect());
            let length = taken + new.samples().len();
            let pieces = match (progress.is_whole, taken) {
                (true, 0) => vec![Ok(Piece::Whole(new))],
                (true, _) => vec![Ok(Piece::Audio(new)), Ok(Piece::End)],
                (false, _) => vec![Ok(Piece::Audio(new))],
            };
            Some((pieces, (source, length)))
        });
        Self::of(codec, pieces.flat_map(stream::iter))
    }
}

async fn encode(
    codec: Codec,
    pieces: impl Stream<Item = Result<Piece, EngineError>>,
    latest: &watch::Sender<Latest>,
) -> Result<Clip, EngineError> {
    let (mut pieces, mut growing) = (std::pin::pin!(pieces), None);
    loop {
        let (audio, is_last) = match pieces.next().await.unwrap_or(Err(EngineError::ShutDown))? {
            Piece::Whole(audio) if growing.is_none() => return aside(move || Clip::encode(codec, &audio)).await,
            Piece::Whole(audio) => (audio, true),
            Piece::Audio(audio) => (audio, false),
            Piece::End => (Audio::silence(G711::RATE, Duration::ZERO), true),
            Piece::Again => (Audio::silence(G711::RATE, FALSE_START), false),
            Piece::Stopgap => continue,
        };
        let mut encoder = growing.take().unwrap_or_else(|| ClipEncoder::new(codec));
        let (clip, encoder) = aside(move || (encoder.push(&audio), encoder)).await?;
        if is_last {
            return aside(move || encoder.finish()).await;
        }
        growing = Some(encoder);
        if !clip.duration().is_zero() {
            latest.send_replace(Some(Ok(Progress { clip, is_whole: false })));
        }
    }
}

async fn aside<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, EngineError> {
    spawn_blocking(work).await.map_err(|_| EngineError::ShutDown)
}
