//! Sentences that have been rendered, already encoded for the wire and shared by all calls.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use earwitness_engines::{Meter, Piece, Priority, Promoter, Speaking, Voices};
use earwitness_media_core::{Codec, G711};
use futures_util::{StreamExt, TryStreamExt, stream};
use lru::LruCache;
use tokio::time::Instant;

use crate::rendering::Rendering;

/// Sentences kept; the least recently used goes first. A usual one takes 20 kB, for each codec in use.
const SENTENCES: NonZeroUsize = NonZeroUsize::new(2048).unwrap();
/// A sentence in a fallback voice is kept only this long, so that calls go back to one voice after an outage.
const STOPGAP: Duration = Duration::from_secs(20);

/// What the voice's work is kept as. Other codecs are made from it, so no sentence is spoken twice.
const SOURCE: Codec = Codec::G711(G711::MuLaw);

struct Sentence {
    source: Rendering,
    promoter: Promoter,
    recoded: Vec<(Codec, Rendering)>,
    expires: Arc<Mutex<Option<Instant>>>,
}

/// The lock is taken once for each sentence, never for a frame.
#[derive(Clone)]
pub(crate) struct SpeechCache {
    pub voices: Voices,
    entries: Arc<Mutex<LruCache<String, Sentence>>>,
}

impl SpeechCache {
    pub fn new(voices: Voices) -> Self {
        Self { voices, entries: Arc::new(Mutex::new(LruCache::new(SENTENCES))) }
    }

    /// Renders `text` once, and encodes it once for each codec, however many calls ask. The first to ask pays.
    /// A live request hurries a speculative one.
    pub fn render(&self, text: &str, codec: Codec, priority: Priority, meter: &Meter) -> Rendering {
        let mut entries = self.fresh(text);
        let sentence = entries.get_or_insert_mut_ref(text, || Sentence::new(self.voices.speak(text, priority, meter)));
        if priority == Priority::Live {
            sentence.promoter.promote();
        }
        sentence.in_codec(codec)
    }

    /// Renders `text` in case it is needed, unless that would cost the call too much.
    pub fn prepare(&self, text: &str, codec: Codec, meter: &Meter) {
        let is_there = self.fresh(text).contains(text);
        if is_there || self.voices.may_prepare(text, meter) {
            self.render(text, codec, Priority::Speculative, meter);
        }
    }

    /// Waits for lines that belong to no call yet. A vendor would refuse many at once.
    pub async fn prepare_now(&self, lines: Vec<String>) {
        let (at_once, meter) = (if self.voices.is_cloud() { 2 } else { lines.len() }, &Meter::unlimited());
        let render = |line: String| async move { _ = self.render(&line, SOURCE, Priority::Live, meter).whole().await };
        stream::iter(lines).for_each_concurrent(at_once, render).await;
    }

    /// The entries, less that for `text` if it should be rendered again.
    fn fresh(&self, text: &str) -> MutexGuard<'_, LruCache<String, Sentence>> {
        let mut entries = lock(&self.entries);
        let has_expired = |sentence: &Sentence| lock(&sentence.expires).is_some_and(|at| at <= Instant::now());
        if entries.peek(text).is_some_and(|sentence| sentence.source.has_failed() || has_expired(sentence)) {
            entries.pop(text);
        }
        entries
    }
}

impl Sentence {
    fn new(Speaking { pieces, promoter }: Speaking) -> Self {
        let expires = Arc::<Mutex<Option<Instant>>>::default();
        let noted = expires.clone();
        let pieces = pieces.inspect_ok(move |piece| match piece {
            Piece::Again => *lock(&noted) = Some(Instant::now()),
            Piece::Stopgap => _ = lock(&noted).get_or_insert(Instant::now() + STOPGAP),
            _ => {}
        });
        Self { source: Rendering::of(SOURCE, pieces), promoter, recoded: Vec::new(), expires }
    }

    fn in_codec(&mut self, codec: Codec) -> Rendering {
        if codec == SOURCE {
            return self.source.clone();
        }
        if let Some((_, rendering)) = self.recoded.iter().find(|(other, _)| *other == codec) {
            return rendering.clone();
        }
        let rendering = self.source.recoded(codec);
        self.recoded.push((codec, rendering.clone()));
        rendering
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(all(test, feature = "livekit"))]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use earwitness_engines::{Job, Voice};
    use earwitness_media_core::Audio;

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
        let cache = SpeechCache::new(Voices::from(voice.clone() as Arc<dyn Voice>));
        let meter = Meter::unlimited();
        for codec in [Codec::Opus, SOURCE, G711::ALaw.into()] {
            let render = async || cache.render("Hello.", codec, Priority::Live, &meter).whole().await.unwrap().clip;
            let (first, second) = (render().await, render().await);
            assert_eq!((first.codec(), first.bytes().as_ptr()), (codec, second.bytes().as_ptr()));
        }
        assert_eq!(voice.0.load(Ordering::Relaxed), 1);
    }
}
