//! Piper, the embedded voice.

mod catalogue;
mod convolution;
pub(crate) mod finish;
mod vocoder;

use std::collections::HashMap;
use std::error::Error;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use earwitness_media_core::{Audio, SampleRate};
use rten::Model;
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, Tensor};
use serde::Deserialize;

use crate::english::{Accent, clauses, phonemes, spoken_form};
use crate::models::off_runtime;
use crate::{EngineError, Job, ModelError, ModelStore, Pool, Priority, Voice, Worker};
use vocoder::{Vocoder, Voicing};

const SENTENCE_PAUSE: Duration = Duration::from_millis(160);
const CLAUSE_PAUSE: Duration = Duration::from_millis(60);
/// Long enough to take the vocoder two steps.
const TRIAL: &str = "hello, how are you?";
/// Sums in another order differ by about a hundredth of this.
const TRIAL_TOLERANCE: f32 = 1e-3;

/// English speech in process. The same text always gives the same audio. Clones share the model.
#[derive(Clone)]
pub struct Piper {
    name: Arc<str>,
    network: Arc<Network>,
    pool: Pool,
}

struct Network {
    model: Model,
    vocoder: Vocoder,
    rate: SampleRate,
    accent: Accent,
    length_scale: f32,
    symbols: HashMap<String, Vec<i32>>,
}

impl Piper {
    /// The voice to use unless the user names another.
    pub const DEFAULT_VOICE: &str = "en_US-ljspeech-medium";
    /// The most characters that one job takes.
    pub const MAX_TEXT: usize = 2_000;

    /// Loads an English voice of `rhasspy/piper-voices`, downloading it if need be, and warms it up on `pool`.
    pub async fn load(store: &ModelStore, name: &str, pool: &Pool) -> Result<Self, ModelError> {
        let [model, settings] = catalogue::files(name)?;
        let (settings, model) = (store.read(&settings).await?, store.read(&model).await?);
        let network = off_runtime(move || Network::parse(model, &settings)).await;
        let network = Arc::new(network.map_err(|cause| ModelError::unusable(name, cause))?);
        let tried = network.clone();
        let trial = pool.submit(Priority::Live, move |worker| {
            tried.try_vocoder(worker).map(ControlFlow::Break).map_err(EngineError::inference)
        });
        trial.await.map_err(|cause| ModelError::unusable(name, cause))?;
        Ok(Self { name: name.into(), network, pool: pool.clone() })
    }

    /// The characters in `text`, if one job takes that many. Every voice has this limit, so that any can take over.
    pub(crate) fn check_length(text: &str) -> Result<usize, EngineError> {
        match text.chars().count() {
            length if length > Self::MAX_TEXT => Err(EngineError::TextTooLong { length, limit: Self::MAX_TEXT }),
            length => Ok(length),
        }
    }
}

impl Voice for Piper {
    fn name(&self) -> &str {
        &self.name
    }

    fn speak(&self, text: &str, priority: Priority) -> Job<Audio> {
        if let Err(too_long) = Self::check_length(text) {
            return Job::ready(Err(too_long));
        }
        let (network, text) = (self.network.clone(), text.to_owned());
        let (mut remaining, mut current, mut speech) = (None, None::<(Voicing, Duration)>, Vec::new());
        // A step makes a clause's frames, or a second of its sound, so a more urgent job never waits long.
        self.pool.submit(priority, move |worker| {
            let remaining = remaining.get_or_insert_with(|| clauses(&spoken_form(&text)).into_iter());
            if let Some((voicing, pause)) = &mut current {
                if network.vocoder.step(voicing) {
                    finish::append(&mut speech, &voicing.samples, network.rate, *pause);
                    current = None;
                }
            } else if let Some(clause) = remaining.next() {
                let [frames] =
                    network.run(&clause, [&network.vocoder.input], worker).map_err(EngineError::inference)?;
                let pause = if clause.ends_with(['.', '?', '!']) { SENTENCE_PAUSE } else { CLAUSE_PAUSE };
                current = Some((network.vocoder.begin(frames), pause));
            }
            Ok(match (&current, remaining.len()) {
                (None, 0) => ControlFlow::Break(Audio::new(network.rate, std::mem::take(&mut speech))),
                _ => ControlFlow::Continue(()),
            })
        })
    }
}

type Fault = Box<dyn Error + Send + Sync>;

impl Network {
    fn parse(model: Vec<u8>, settings: &[u8]) -> Result<Self, Fault> {
        #[derive(Deserialize)]
        struct Settings {
            audio: Output,
            espeak: Phonemes,
            inference: Inference,
            phoneme_id_map: HashMap<String, Vec<i32>>,
        }
        #[derive(Deserialize)]
        struct Output {
            sample_rate: u32,
        }
        #[derive(Deserialize)]
        struct Phonemes {
            voice: String,
        }
        #[derive(Deserialize)]
        struct Inference {
            length_scale: f32,
        }

        let settings: Settings = serde_json::from_slice(settings)?;
        Ok(Self {
            vocoder: Vocoder::parse(&model)?,
            model: Model::load(model)?,
            rate: SampleRate::new(settings.audio.sample_rate)?,
            // Not the speaker's accent: several American voices were trained on British transcriptions.
            accent: if settings.espeak.voice == "en-us" { Accent::American } else { Accent::British },
            length_scale: settings.inference.length_scale,
            symbols: settings.phoneme_id_map,
        })
    }

    /// Holds our vocoder against the graph's own, as a user may name a voice that is built in another way.
    fn try_vocoder(&self, worker: &Worker) -> Result<(), Fault> {
        let [frames, expected] = self.run(TRIAL, [&self.vocoder.input, "output"], worker)?;
        let mut voicing = self.vocoder.begin(frames);
        while !self.vocoder.step(&mut voicing) {}
        let mut errors = voicing.samples.iter().zip(&expected).map(|(ours, theirs)| (ours - theirs).abs());
        let is_same = voicing.samples.len() == expected.len() && errors.all(|error| error < TRIAL_TOLERANCE);
        is_same.then_some(()).ok_or("its vocoder is not the HiFi-GAN that Piper's voices have".into())
    }

    /// Runs the graph on a clause, as far as the values that are named.
    fn run<const N: usize>(&self, clause: &str, names: [&str; N], worker: &Worker) -> Result<[Vec<f32>; N], Fault> {
        // Piper reads a start mark, the phonemes and an end mark, with a pad between each two.
        let marked = format!("^{}", phonemes(clause, self.accent));
        let symbols = marked.chars().flat_map(|symbol| [symbol, '_']).chain(['$']);
        let ids: Vec<i32> = symbols.filter_map(|it| self.symbols.get(&it.to_string())).flatten().copied().collect();

        // With both noise scales at zero the model is deterministic.
        let scales = [0.0, self.length_scale, 0.0];
        let mut inputs = vec![
            (self.model.node_id("input_lengths")?, NdTensor::from([ids.len() as i32]).into()),
            (self.model.node_id("input")?, NdTensor::from_data([1, ids.len()], ids).into()),
            (self.model.node_id("scales")?, NdTensor::from(scales).into()),
        ];
        // A voice with several speakers uses its first.
        inputs.extend(self.model.find_node("sid").map(|speaker| (speaker, NdTensor::from([0]).into())));
        let outputs = names.iter().map(|name| self.model.node_id(name)).collect::<Result<Vec<_>, _>>()?;
        let mut values = std::array::from_fn(|_| Vec::new());
        for (slot, value) in values.iter_mut().zip(self.model.run(inputs, &outputs, worker.run_options())?) {
            *slot = Tensor::<f32>::try_from(value)?.to_vec();
        }
        Ok(values)
    }
}
