//! The engines that every call shares.

use std::sync::Arc;

use earwitness_engines::{Expect, ModelError, ModelStore, Moonshine, MoonshineSize, Piper, Pool, Recogniser, Voice};
use earwitness_evidence::Kind;

use crate::config::Config;
use crate::server::ServeError;
use crate::speech_cache::SpeechCache;

/// The recognisers and a voice, loaded once. Clones share them.
#[derive(Clone)]
pub struct Engines {
    pub(crate) recogniser: Arc<dyn Recogniser>,
    pub(crate) second: Option<Arc<dyn Recogniser>>,
    pub(crate) speech: SpeechCache,
    pub(crate) pool: Pool,
}

impl Engines {
    /// Any recogniser and voice. `pool` is the one whose queues the metrics report.
    pub fn new(recogniser: Arc<dyn Recogniser>, voice: Arc<dyn Voice>, pool: Pool) -> Self {
        earwitness_call::warm_up();
        Self { recogniser, second: None, speech: SpeechCache::new(voice), pool }
    }

    /// Adds an independent recogniser to check numbers. Without one, every new number is read back.
    #[must_use]
    pub fn with_second(self, second: Arc<dyn Recogniser>) -> Self {
        Self { second: Some(second), ..self }
    }

    /// The embedded engines, with their models fetched on first use.
    pub async fn load(config: &Config) -> Result<Self, ServeError> {
        let pool = pool(config)?;
        let voice = voice(config, &config.engines.voice, &pool);
        let (recogniser, second, voice) = tokio::try_join!(recogniser(config, &pool), second(config, &pool), voice)?;
        Ok(Self::new(recogniser, voice, pool).with_second(second))
    }
}

pub(crate) fn pool(config: &Config) -> Result<Pool, ServeError> {
    config.engines.threads.map_or_else(Pool::per_core, Pool::new).map_err(ServeError::Threads)
}

pub(crate) async fn recogniser(config: &Config, pool: &Pool) -> Result<Arc<dyn Recogniser>, ModelError> {
    Ok(Arc::new(Moonshine::load(&ModelStore::new(config.models_dir.clone())?, MoonshineSize::Base, pool).await?))
}

pub(crate) async fn second(config: &Config, pool: &Pool) -> Result<Arc<dyn Recogniser>, ModelError> {
    earwitness_engines::second_recogniser(&ModelStore::new(config.models_dir.clone())?, pool).await
}

/// How to decode speech that should hold a value of this kind.
pub(crate) fn expect(kind: Option<Kind>) -> Expect {
    match kind {
        Some(Kind::Phone) => Expect::Digits,
        Some(kind) if kind.is_code() => Expect::Code,
        Some(Kind::Confirmed) | None => Expect::Words,
        Some(_) => Expect::Amount,
    }
}

pub(crate) async fn voice(config: &Config, name: &str, pool: &Pool) -> Result<Arc<dyn Voice>, ModelError> {
    Ok(Arc::new(Piper::load(&ModelStore::new(config.models_dir.clone())?, name, pool).await?))
}
