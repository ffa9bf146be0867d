//! Turns a line-up into engines that are ready for calls.

use std::sync::Arc;

use tokio::sync::OnceCell;

use super::{Choice, Choices, Lineup};
use crate::vendors::{self, RECOGNISERS, VOICES};
use crate::{
    Language, ModelError, ModelStore, Moonshine, MoonshineSize, OpenJtalk, Piper, Pool, Recogniser, Recognisers,
    Voices, Whisper,
};

const MOONSHINE: &str = "moonshine-base";
const WHISPER: &str = "whisper-base";
/// As the Japanese voice, it turns Japanese calls off.
const NONE: &str = "none";

/// Loads engines. A model that serves two languages is loaded once.
pub struct Loader {
    store: ModelStore,
    pool: Pool,
    whisper: OnceCell<Whisper>,
}

impl Loader {
    /// Embedded engines get their files from `store`, and run on `pool`.
    pub fn new(store: ModelStore, pool: Pool) -> Self {
        Self { store, pool, whisper: OnceCell::new() }
    }

    /// The recognisers that hear every turn.
    pub async fn recogniser(&self, lineup: &Lineup, language: Language) -> Result<Recognisers, ModelError> {
        let [first, _] = embedded_pair(lineup, language)?;
        self.recognisers(&lineup.recogniser, first, language).await
    }

    /// The recognisers that check numbers. Japanese has none, unless one of the pair is a cloud engine.
    pub async fn second(&self, lineup: &Lineup, language: Language) -> Result<Recognisers, ModelError> {
        let [_, second] = embedded_pair(lineup, language)?;
        self.recognisers(&lineup.second, second, language).await
    }

    /// The voices. Japanese has no embedded one unless Open JTalk is installed.
    pub async fn voices(&self, lineup: &Lineup, language: Language) -> Result<Voices, ModelError> {
        let cloud = Voices::across_network(&lineup.voice, language)?;
        Ok(match (language, lineup.voice.split()?.1) {
            (Language::English, name) => {
                let name = name.unwrap_or(Piper::DEFAULT_VOICE);
                cloud.ending_in(Arc::new(Piper::load(&self.store, name, &self.pool).await?))
            }
            (Language::Japanese, Some(NONE)) => cloud,
            (Language::Japanese, None) if !OpenJtalk::is_installed() => cloud,
            (Language::Japanese, name) => {
                cloud.ending_in(Arc::new(OpenJtalk::load(name.unwrap_or(OpenJtalk::NAME), &self.pool).await?))
            }
        })
    }

    async fn recognisers(
        &self,
        choices: &Choices,
        embedded: Option<&str>,
        language: Language,
    ) -> Result<Recognisers, ModelError> {
        let cloud = Recognisers::across_network(choices, language)?;
        let Some(name) = embedded else { return Ok(cloud) };
        let size = [MoonshineSize::Base, MoonshineSize::Tiny].into_iter().find(|size| size.name() == name);
        let embedded: Arc<dyn Recogniser> = match (size, language) {
            _ if name == WHISPER => {
                let whisper = self.whisper.get_or_try_init(|| Whisper::load(&self.store, &self.pool)).await?;
                Arc::new(whisper.hearing(language))
            }
            (Some(size), Language::English) => Arc::new(Moonshine::load(&self.store, size, &self.pool).await?),
            (Some(_), _) => return Err(ModelError::setting(name, "it hears English only")),
            (None, _) => {
                let expected = "moonshine-base, moonshine-tiny, whisper-base, or a vendor's, such as deepgram:nova-3";
                return Err(ModelError::UnknownName { name: name.to_owned(), expected });
            }
        };
        Ok(cloud.ending_in(embedded))
    }
}

impl Recognisers {
    /// The cloud engines among `choices`, with no last resort yet.
    pub fn across_network(choices: &Choices, language: Language) -> Result<Self, ModelError> {
        vendors::open(RECOGNISERS, choices.split()?.0, language).map(Self::new)
    }
}

impl Voices {
    /// The cloud engines among `choices`, with no last resort yet.
    pub fn across_network(choices: &Choices, language: Language) -> Result<Self, ModelError> {
        vendors::open(VOICES, choices.split()?.0, language).map(Self::new)
    }
}

impl Lineup {
    /// Whether Japanese calls would have a voice.
    pub fn speaks_japanese(&self) -> bool {
        self.voice.0.first().map_or_else(OpenJtalk::is_installed, |first| first.name != NONE)
    }

    /// Finds any mistake in the cloud engines or the pair, without loading a model or asking a vendor.
    pub fn check(&self, language: Language) -> Result<(), ModelError> {
        embedded_pair(self, language)?;
        Recognisers::across_network(&self.recogniser, language)?;
        Recognisers::across_network(&self.second, language)?;
        Voices::across_network(&self.voice, language).map(drop)
    }
}

/// The last resort of each recogniser. They differ where the language has two, as a model cannot check itself.
fn embedded_pair(lineup: &Lineup, language: Language) -> Result<[Option<&str>; 2], ModelError> {
    let in_first = |choice: &&Choice| lineup.recogniser.0.iter().any(|first| first.name == choice.name);
    if let Some(twice) = lineup.second.0.iter().find(in_first) {
        return Err(ModelError::setting(&twice.name, "it is both `recogniser` and `second`, and cannot check itself"));
    }
    let ((cloud, first), (_, second)) = (lineup.recogniser.split()?, lineup.second.split()?);
    let beside = |other: &str| if other.starts_with("moonshine") { WHISPER } else { MOONSHINE };
    Ok(match language {
        Language::English => {
            let first = first.unwrap_or(second.map_or(MOONSHINE, beside));
            [Some(first), Some(second.unwrap_or(beside(first)))]
        }
        Language::Japanese => {
            [first.or(Some(WHISPER)), second.or(Some(WHISPER)).filter(|name| !cloud.is_empty() || *name != WHISPER)]
        }
    })
}

impl Choices {
    /// The cloud engines, and the embedded one if it is named.
    fn split(&self) -> Result<(&[Choice], Option<&str>), ModelError> {
        match self.0.split_at(self.0.iter().take_while(|choice| choice.is_cloud()).count()) {
            (cloud, []) => Ok((cloud, None)),
            (cloud, [last]) if *last == Choice::from(last.name.as_str()) => Ok((cloud, Some(last.name.as_str()))),
            (_, [last]) => Err(ModelError::setting(&last.name, "an embedded engine takes only its name")),
            (_, [early, ..]) => Err(ModelError::setting(&early.name, "an embedded engine must be last in its list")),
        }
    }
}
