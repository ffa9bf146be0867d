//! The models that both ends of a simulated call use.

use std::sync::Arc;

use earwitness_engines::{Pool, Recogniser, Recognisers, Voice};
use earwitness_evidence::Language;

use crate::config::Config;
use crate::engines::{self, Engines};
use crate::server::ServeError;

/// The callee's voice, and the one that it takes if the agent has that.
const CALLEE_VOICES: [&str; 2] = ["en_US-john-medium", "en_US-ljspeech-medium"];

/// The agent's engines and the callee's voice, loaded once for any number of rehearsals. Clones share them.
#[derive(Clone)]
pub struct Stage {
    /// The agent's.
    pub engines: Engines,
    /// How the callee hears the agent.
    pub callee_ear: Arc<dyn Recogniser>,
    /// How the callee speaks.
    pub callee_voice: Arc<dyn Voice>,
}

impl Stage {
    /// The embedded engines, with their models fetched on first use.
    pub async fn load(config: &Config) -> Result<Self, ServeError> {
        Self::around(Engines::load(config).await?, config).await
    }

    /// Adds a callee's voice to engines that are already loaded.
    pub async fn around(engines: Engines, config: &Config) -> Result<Self, ServeError> {
        let name = CALLEE_VOICES[usize::from(engines.speech.voices.names().contains(&CALLEE_VOICES[0]))];
        let callee_voice = engines::voice(config, name, &engines.pool).await?;
        // The callee is nobody's to pay for, so it never uses a vendor.
        let callee_ear = engines.recogniser.embedded().cloned().unwrap_or_else(|| Arc::new(Recognisers::default()));
        Ok(Self { callee_ear, engines, callee_voice })
    }

    /// How the callee hears and speaks in `language`. In Japanese it shares the agent's embedded engines.
    pub(super) fn callee(&self, language: Language) -> Option<(Arc<dyn Recogniser>, Arc<dyn Voice>)> {
        let Engines { recogniser, speech, .. } = self.engines.speaking(language);
        match language {
            Language::En => Some((self.callee_ear.clone(), self.callee_voice.clone())),
            Language::Ja => recogniser.embedded().cloned().zip(speech.voices.embedded().cloned()),
        }
    }

    /// The inference threads, for loading other voices.
    pub fn pool(&self) -> &Pool {
        &self.engines.pool
    }
}
