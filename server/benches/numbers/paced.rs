//! Real engines on a simulated clock. The clock stands still while a model runs, and each job is charged a fixed
//! time instead, so that a busy machine changes no result.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use earwitness_engines::{EngineError, Expect, Job, Priority, Recogniser, Transcript, Voice};
use earwitness_media_core::{Audio, G711};
use tokio::runtime::Handle;
use tokio::sync::Notify;
use tokio::task::{spawn_blocking, yield_now};
use tokio::time::{Instant, sleep_until};

/// What one core takes for a job, and for each second of its speech.
#[derive(Clone, Copy)]
pub struct Cost(Duration, Duration);

impl Cost {
    pub const FIRST_RECOGNISER: Self = Self(Duration::from_millis(30), Duration::from_millis(35));
    pub const SECOND_RECOGNISER: Self = Self(Duration::from_millis(150), Duration::from_millis(45));
    pub const VOICE: Self = Self(Duration::ZERO, Duration::from_millis(130));
    /// A person needs no time to hear or to start speaking.
    pub const CALLEE: Self = Self(Duration::ZERO, Duration::ZERO);

    fn of(self, speech: Duration) -> Duration {
        self.0 + self.1.mul_f64(speech.as_secs_f64())
    }
}

/// An engine whose results are kept in a folder, since the same input always gives the same one.
#[derive(Clone)]
pub struct Paced<E> {
    engine: E,
    cost: Cost,
    folder: Arc<Path>,
}

impl<E> Paced<E> {
    pub fn new(engine: E, cost: Cost, folder: &Path) -> Arc<Self> {
        Arc::new(Self { engine, cost, folder: folder.into() })
    }

    fn file(&self, key: impl Hash) -> PathBuf {
        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        self.folder.join(format!("{:016x}", hasher.finish()))
    }
}

/// The bytes in `file`, which `work` makes if they are not there. Tokio's clock waits for a blocking task.
async fn kept(
    file: PathBuf,
    work: impl Future<Output = Result<Vec<u8>, EngineError>> + Send + 'static,
) -> Result<Vec<u8>, EngineError> {
    let failed = |cause: std::io::Error| EngineError::Inference(cause.to_string());
    let made = spawn_blocking(move || {
        fs::read(&file).or_else(|_| {
            let bytes = Handle::current().block_on(work)?;
            let partial = tempfile::NamedTempFile::new_in(file.with_file_name("")).map_err(failed)?;
            fs::write(&partial, &bytes).and_then(|()| Ok(partial.persist(file)?)).map_err(failed)?;
            Ok(bytes)
        })
    });
    // The callee looks once a frame, and must not find a quick result a frame sooner than a slow one.
    yield_now().await;
    made.await.unwrap_or(Err(EngineError::Panicked))
}

impl Recogniser for Paced<Arc<dyn Recogniser>> {
    fn name(&self) -> &str {
        self.engine.name()
    }

    fn recognise(&self, audio: Audio, draft: Option<&str>, priority: Priority) -> Job<Transcript> {
        self.recognise_as(audio, Expect::Words, draft, priority)
    }

    fn recognise_as(&self, audio: Audio, expect: Expect, draft: Option<&str>, priority: Priority) -> Job<Transcript> {
        let samples: Vec<u32> = audio.samples().iter().map(|sample| sample.to_bits()).collect();
        let (file, due) = (self.file((self.name(), expect, samples)), Instant::now() + self.cost.of(audio.duration()));
        let (engine, draft) = (self.engine.clone(), draft.map(str::to_owned));
        let work = async move {
            let heard = engine.recognise_as(audio, expect, draft.as_deref(), priority).await?;
            Ok([&heard.confidence.to_le_bytes()[..], heard.text.as_bytes()].concat())
        };
        // The model runs when its time is up, so a job that is cancelled before then costs nothing.
        Job::new(async move {
            sleep_until(due).await;
            let bytes = kept(file, work).await?;
            let (confidence, text) = bytes.split_first_chunk().ok_or(EngineError::Inference("a cut file".into()))?;
            Ok(Transcript { text: String::from_utf8_lossy(text).into(), confidence: f32::from_le_bytes(*confidence) })
        })
    }
}

impl Voice for Paced<Arc<dyn Voice>> {
    fn name(&self) -> &str {
        self.engine.name()
    }

    fn speak(&self, text: &str, priority: Priority) -> Job<Audio> {
        let (this, text, asked) = (self.clone(), text.to_owned(), Instant::now());
        // A line that was only prepared is rendered once it is wanted, and charged from when it was asked for.
        let (wanted, is_live) = (Arc::new(Notify::new()), priority == Priority::Live);
        let promoted = wanted.clone();
        let job = Job::new(async move {
            if !is_live {
                wanted.notified().await;
            }
            let mut bytes = Vec::new();
            for sentence in text.split_inclusive(". ").map(str::trim) {
                let (engine, words) = (this.engine.clone(), sentence.to_owned());
                let work = async move { Ok(G711::MuLaw.encode(&engine.speak(&words, Priority::Live).await?).to_vec()) };
                bytes.extend(kept(this.file((this.name(), sentence)), work).await?);
            }
            let speech = G711::MuLaw.decode(&bytes);
            sleep_until(asked + this.cost.of(speech.duration())).await;
            Ok(speech)
        });
        job.on_promote(move || promoted.notify_one())
    }
}
