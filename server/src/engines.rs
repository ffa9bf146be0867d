//! The engines that every call shares.

use std::num::NonZeroUsize;
use std::sync::Arc;

use earwitness_engines::{
    Choices, Expect, Language, Lineup, Loader, ModelError, ModelStore, OpenJtalk, Piper, Pool, Recogniser, Recognisers,
    Voice, Voices,
};
use earwitness_evidence::{self as evidence, Kind};
use serde::Deserialize;

use crate::config::Config;
use crate::server::ServeError;
use crate::speech_cache::SpeechCache;

/// Which engines calls use. Whatever is left empty is the embedded one.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EngineSettings {
    /// What hears every turn.
    pub recogniser: Choices,
    /// What checks numbers.
    pub second: Choices,
    /// What speaks.
    pub voice: Choices,
    /// What Japanese calls use in place of these.
    pub ja: Lineup,
    /// Inference threads. The default is one for each core.
    pub threads: Option<NonZeroUsize>,
}

impl EngineSettings {
    /// The engines for calls in `language`.
    pub fn lineup(&self, language: Language) -> Lineup {
        let usual =
            Lineup { recogniser: self.recogniser.clone(), second: self.second.clone(), voice: self.voice.clone() };
        if language == Language::Japanese { self.ja.or(&usual, language) } else { usual }
    }

    /// Finds any mistake in the names, the keys' variables or the pair, without loading a model or asking a vendor.
    pub fn check(&self) -> Result<(), ModelError> {
        [Language::English, Language::Japanese].into_iter().try_for_each(|it| self.lineup(it).check(it))
    }

    /// Whether calls in `language` would have a voice.
    pub(crate) fn speaks(&self, language: evidence::Language) -> bool {
        language == evidence::Language::En || self.lineup(Language::Japanese).speaks_japanese()
    }
}

/// What to do about Japanese calls having no voice.
pub(crate) fn japanese_advice() -> String {
    format!("set `voice = \"openai:marin\"` under [engines.ja], or install {}", OpenJtalk::PACKAGES)
}

/// The recognisers and voices, loaded once. Clones share them.
#[derive(Clone)]
pub struct Engines {
    pub(crate) recogniser: Recognisers,
    pub(crate) second: Recognisers,
    pub(crate) speech: SpeechCache,
    pub(crate) pool: Pool,
    /// If there are none, these serve every language.
    japanese: Option<Arc<Self>>,
}

impl Engines {
    /// Any recogniser and voice. `pool` is the one whose queues the metrics report.
    pub fn new(recogniser: Arc<dyn Recogniser>, voice: Arc<dyn Voice>, pool: Pool) -> Self {
        Self::of(recogniser.into(), Recognisers::default(), voice.into(), pool)
    }

    /// Any lists of recognisers and of voices.
    pub fn of(recogniser: Recognisers, second: Recognisers, voices: Voices, pool: Pool) -> Self {
        earwitness_call::warm_up();
        Self { recogniser, second, speech: SpeechCache::new(voices), pool, japanese: None }
    }

    /// Adds an independent recogniser to check numbers. Without one, every new number is read back.
    #[must_use]
    pub fn with_second(self, second: Arc<dyn Recogniser>) -> Self {
        Self { second: second.into(), ..self }
    }

    /// The configured engines. The embedded ones are always loaded, with their models fetched on first use.
    pub async fn load(config: &Config) -> Result<Self, ServeError> {
        config.engines.check()?;
        let pool = pool(config)?;
        let loader = loader(config, &pool)?;
        let load = |language| Self::load_for(language, config.engines.lineup(language), &loader, pool.clone());
        let (english, japanese) = tokio::try_join!(load(Language::English), load(Language::Japanese))?;
        Ok(Self { japanese: Some(Arc::new(japanese)), ..english })
    }

    async fn load_for(language: Language, lineup: Lineup, loader: &Loader, pool: Pool) -> Result<Self, ModelError> {
        let (recogniser, second, voices) = tokio::try_join!(
            loader.recogniser(&lineup, language),
            loader.second(&lineup, language),
            loader.voices(&lineup, language)
        )?;
        let code = language.code();
        match [recogniser.names(), second.names(), voices.names()].map(|names| names.join(", then ")) {
            [.., voice] if voice.is_empty() => tracing::info!("Japanese calls have no voice: {}", japanese_advice()),
            [recogniser, second, voice] => tracing::info!(recogniser, second, voice, "engines for `{code}` calls"),
        }
        Ok(Self::of(recogniser, second, voices, pool))
    }

    /// The same, with no recogniser that is across a network.
    pub(crate) fn hearing_privately(&self) -> Self {
        let embedded = |all: &Recognisers| all.embedded().cloned().map(Recognisers::from).unwrap_or_default();
        Self { recogniser: embedded(&self.recogniser), second: embedded(&self.second), ..self.clone() }
    }

    /// The engines for a call in `language`.
    pub(crate) fn speaking(&self, language: evidence::Language) -> &Self {
        self.japanese.as_deref().filter(|_| language == evidence::Language::Ja).unwrap_or(self)
    }
}

pub(crate) fn pool(config: &Config) -> Result<Pool, ServeError> {
    config.engines.threads.map_or_else(Pool::per_core, Pool::new).map_err(ServeError::Threads)
}

fn loader(config: &Config, pool: &Pool) -> Result<Loader, ModelError> {
    Ok(Loader::new(ModelStore::new(config.models_dir.clone())?, pool.clone()))
}

/// The first recogniser, for English recordings.
pub(crate) async fn recogniser(config: &Config, pool: &Pool) -> Result<Arc<dyn Recogniser>, ModelError> {
    let lineup = config.engines.lineup(Language::English);
    Ok(Arc::new(loader(config, pool)?.recogniser(&lineup, Language::English).await?))
}

/// The recogniser that checks its numbers.
pub(crate) async fn second(config: &Config, pool: &Pool) -> Result<Arc<dyn Recogniser>, ModelError> {
    let lineup = config.engines.lineup(Language::English);
    Ok(Arc::new(loader(config, pool)?.second(&lineup, Language::English).await?))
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
