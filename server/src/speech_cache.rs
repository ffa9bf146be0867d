//! Sentences that have been rendered, already encoded for the wire and shared by all calls.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError};

use earwitness_engines::{EngineError, Priority, Promoter, Voice};
use earwitness_media_core::{Audio, Clip, Codec, G711};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use lru::LruCache;

/// Sentences kept; the least recently used goes first. A usual one takes 20 kB, for each codec in use.
const SENTENCES: NonZeroUsize = NonZeroUsize::new(2048).unwrap();

/// A sentence's audio, ready or on its way. Dropping it does not stop the work.
pub(crate) type Rendering = Shared<BoxFuture<'static, Result<Clip, EngineError>>>;

/// What the voice's work is kept as. Other codecs are made from it, so no sentence is spoken twice.
const SOURCE: Codec = Codec::G711(G711::MuLaw);

struct Sentence {
    source: Rendering,
    promoter: Promoter,
    recoded: Vec<(Codec, Rendering)>,
}

/// The lock is taken once for each sentence, never for a frame.
#[derive(Clone)]
pub(crate) struct SpeechCache {
    voice: Arc<dyn Voice>,
    entries: Arc<Mutex<LruCache<String, Sentence>>>,
}

impl SpeechCache {
    pub fn new(voice: Arc<dyn Voice>) -> Self {
        Self { voice, entries: Arc::new(Mutex::new(LruCache::new(SENTENCES))) }
    }

    /// Renders `text` once, and encodes it once for each codec, however many calls ask. A live request hurries
    /// a speculative one.
    pub fn render(&self, text: String, codec: impl Into<Codec>, priority: Priority) -> Rendering {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        if entries.peek(&text).is_some_and(|sentence| matches!(sentence.source.peek(), Some(Err(_)))) {
            entries.pop(&text);
        }
        let sentence = entries.get_or_insert_mut_ref(&text, || {
            let job = self.voice.speak(&text, priority);
            Sentence { promoter: job.promoter(), source: encoded(SOURCE, job), recoded: Vec::new() }
        });
        if priority == Priority::Live {
            sentence.promoter.promote();
        }
        sentence.in_codec(codec.into())
    }
}

impl Sentence {
    fn in_codec(&mut self, codec: Codec) -> Rendering {
        if codec == SOURCE {
            return self.source.clone();
        }
        if let Some((_, rendering)) = self.recoded.iter().find(|(other, _)| *other == codec) {
            return rendering.clone();
        }
        let rendering = encoded(codec, self.source.clone().map(|clip| Ok(clip?.audio())));
        self.recoded.push((codec, rendering.clone()));
        rendering
    }
}

/// Encodes `audio` once it is ready, away from the threads that carry calls.
pub(crate) fn encoded(
    codec: Codec,
    audio: impl Future<Output = Result<Audio, EngineError>> + Send + 'static,
) -> Rendering {
    let rendering = async move {
        let audio = audio.await?;
        tokio::task::spawn_blocking(move || Clip::encode(codec, &audio)).await.map_err(|_| EngineError::ShutDown)
    };
    let rendering = rendering.boxed().shared();
    tokio::spawn(rendering.clone());
    rendering
}

#[cfg(all(test, feature = "livekit"))]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::time::Duration;

    use earwitness_engines::Job;

    use super::*;

    #[derive(Default)]
    struct Counted(AtomicUsize);

    impl Voice for Counted {
        fn name(&self) -> &str {
            "counted"
        }

        fn speak(&self, _: &str, _: Priority) -> Job<Audio> {
            self.0.fetch_add(1, Ordering::Relaxed);
            Job::ready(Ok(Audio::silence(G711::RATE, Duration::from_millis(100))))
        }
    }

    #[tokio::test]
    async fn a_sentence_is_spoken_once_and_encoded_once_for_each_codec() {
        let voice = Arc::new(Counted::default());
        let cache = SpeechCache::new(voice.clone());
        for codec in [Codec::Opus, SOURCE, G711::ALaw.into()] {
            let render = async || cache.render("Hello.".into(), codec, Priority::Live).await.unwrap();
            let (first, second) = (render().await, render().await);
            assert_eq!((first.codec(), first.bytes().as_ptr()), (codec, second.bytes().as_ptr()));
        }
        assert_eq!(voice.0.load(Ordering::Relaxed), 1);
    }
}
