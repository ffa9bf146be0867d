//! Recognisers in the order in which they are tried.

mod ears;
mod ledger;
mod live;

use std::sync::Arc;

use earwitness_media_core::Audio;
use tokio::time::timeout;

use crate::cloud::VendorError;
use crate::recognition::MAX_AUDIO;
use crate::vendors::CloudRecogniser;
use crate::{EngineError, Expect, Job, Meter, Priority, Recogniser, Transcript};
pub use ears::{Ears, Request};

/// Any cloud recognisers, and after them the embedded one. Clones share them.
///
/// As a [`Recogniser`] it reads audio that belongs to no call. A call uses it through its [`Ears`].
#[derive(Clone, Default)]
pub struct Recognisers {
    cloud: Arc<[Arc<dyn CloudRecogniser>]>,
    embedded: Option<Arc<dyn Recogniser>>,
}

impl From<Arc<dyn Recogniser>> for Recognisers {
    fn from(recogniser: Arc<dyn Recogniser>) -> Self {
        Self::default().ending_in(recogniser)
    }
}

impl Recognisers {
    pub(crate) fn new(cloud: Vec<Arc<dyn CloudRecogniser>>) -> Self {
        Self { cloud: cloud.into(), embedded: None }
    }

    /// The same cloud recognisers, with this one as the last resort.
    #[must_use]
    pub fn ending_in(self, recogniser: Arc<dyn Recogniser>) -> Self {
        Self { embedded: Some(recogniser), ..self }
    }

    /// Their names, in order.
    pub fn names(&self) -> Vec<&str> {
        let cloud = self.cloud.iter().map(|engine| engine.service().name.as_str());
        cloud.chain(self.embedded.iter().map(|engine| engine.name())).collect()
    }

    /// The recogniser that runs in process, if there is one.
    pub fn embedded(&self) -> Option<&Arc<dyn Recogniser>> {
        self.embedded.as_ref()
    }

    /// The first answer from the cloud recognisers, leaving out the first `skip` of them.
    async fn ask_cloud(&self, skip: usize, audio: &Audio, meter: &Meter) -> Option<Transcript> {
        for engine in self.cloud.iter().skip(skip) {
            let service = engine.service();
            for attempt in service.attempts(meter, audio.duration().as_secs_f64()) {
                let answer = timeout(service.patience + audio.duration() / 20, engine.transcribe(audio)).await;
                if let Ok(heard) = attempt.end(answer.unwrap_or(Err(VendorError::Stalled)), false) {
                    return Some(heard);
                }
            }
        }
        None
    }

    fn ask_embedded(&self, audio: Audio, expect: Expect, draft: Option<&str>, priority: Priority) -> Job<Transcript> {
        match &self.embedded {
            Some(engine) => engine.recognise_as(audio, expect, draft, priority),
            None => Job::ready(Err(EngineError::Unavailable)),
        }
    }
}

impl Recogniser for Recognisers {
    fn name(&self) -> &str {
        self.names().first().copied().unwrap_or("none")
    }

    fn recognise(&self, audio: Audio, draft: Option<&str>, priority: Priority) -> Job<Transcript> {
        self.recognise_as(audio, Expect::Words, draft, priority)
    }

    fn recognise_as(&self, audio: Audio, expect: Expect, draft: Option<&str>, priority: Priority) -> Job<Transcript> {
        if self.cloud.is_empty() || audio.duration() > MAX_AUDIO {
            return self.ask_embedded(audio, expect, draft, priority);
        }
        let (engines, draft) = (self.clone(), draft.map(str::to_owned));
        Job::spawn(async move {
            match engines.ask_cloud(0, &audio, &Meter::unlimited()).await {
                Some(heard) => Ok(heard),
                None => engines.ask_embedded(audio, expect, draft.as_deref(), priority).await,
            }
        })
    }
}
