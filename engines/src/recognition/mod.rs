//! How an embedded recogniser turns audio into text, whichever family its model is of.

mod beam;
mod expectation;
mod figures;
mod greedy;
mod prepare;
mod rivals;
mod tree;
mod vocabulary;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use earwitness_media_core::Audio;

use crate::models::off_runtime;
use crate::transformer::{Decoder, Encoded, Token};
use crate::{
    EngineError, Expect, Job, Language, ModelError, ModelFile, ModelStore, Pool, Priority, Transcript, Worker,
};
use prepare::RATE;
pub(crate) use tree::Opening;
use tree::Tree;
pub(crate) use vocabulary::Vocabulary;

pub(crate) const MAX_AUDIO: Duration = Duration::from_secs(30);
/// More of a draft than this cannot be speech that fits the length limit.
const DRAFT_CHARACTERS: usize = 1_000;
/// The most tokens of a draft that are fed with the opening.
const FIRST_GUESSES: usize = 24;
/// Quick speech takes about six tokens a second. Text that passes this rate is looping.
const TOKENS_PER_SECOND: usize = 10;
/// A kanji often takes two tokens.
const JAPANESE_TOKENS_PER_SECOND: usize = 15;
const SPARE_TOKENS: usize = 8;
/// Clicks and clatter come out as "Yeah." with up to 0.36, while 99% of rightly heard short answers score over this.
const WILD_GUESS: f32 = 0.4;
/// The most confidence in text that is not to be relied on, however sure each token was.
pub(crate) const DOUBTFUL: f32 = 0.3;

/// What sets a family of models apart.
pub(crate) trait Family: Send + Sync + Sized + 'static {
    /// The lead that a number needs over all its rivals together, as a log of the odds.
    const MARGIN: f32;
    /// Whether it often takes a string of digits with no sentence around it for no speech.
    const MISSES_BARE_DIGITS: bool;

    /// Reads the files that [`export`] names.
    fn parse(encoder: Vec<u8>, decoder: &[u8], tokenizer: &[u8]) -> Result<(Self, Decoder, Vocabulary), String>;

    /// `samples` are at 16 kHz.
    fn encode(&self, samples: &[f32]) -> Encoded;

    fn opening(vocabulary: &Vocabulary, expect: Expect, language: Language) -> Opening;
}

/// The encoder, the decoder and the tokenizer of an 8-bit export, given the SHA-256 of each.
pub(crate) fn export(repository: &str, revision: &str, [encoder, decoder, tokenizer]: [&str; 3]) -> [ModelFile; 3] {
    let files = [
        ("onnx/encoder_model_quantized.onnx", encoder),
        ("onnx/decoder_model_merged_quantized.onnx", decoder),
        ("tokenizer.json", tokenizer),
    ];
    files.map(|(path, sha256)| ModelFile {
        repository: repository.to_owned(),
        revision: revision.to_owned(),
        path: path.to_owned(),
        sha256: Some(sha256.to_owned()),
    })
}

/// A loaded model.
pub(crate) struct Network<F> {
    family: F,
    decoder: Decoder,
    vocabulary: Vocabulary,
}

/// What a search found.
#[derive(Default)]
struct Hypothesis {
    text: String,
    /// The geometric mean of the chance of each step.
    fluency: f32,
    /// The most confidence that the search allows.
    ceiling: f32,
}

impl<F: Family> Network<F> {
    /// Loads the model, downloading it if need be, and warms it up on `pool`.
    pub async fn load(
        name: &str,
        [encoder, decoder, tokenizer]: [ModelFile; 3],
        store: &ModelStore,
        pool: &Pool,
    ) -> Result<Arc<Self>, ModelError> {
        let (encoder, decoder) = (store.read(&encoder).await?, store.read(&decoder).await?);
        let tokenizer = store.read(&tokenizer).await?;
        let parts = off_runtime(move || F::parse(encoder, &decoder, &tokenizer)).await;
        let (family, decoder, vocabulary) = parts.map_err(|cause| ModelError::unusable(name, cause))?;
        let network = Arc::new(Self { family, decoder, vocabulary });

        let hum = (0..16_000).map(|at| (at as f32 * 0.1).sin() * (at as f32 * 0.001).sin()).collect();
        let warm_up =
            network.recognise(pool, Audio::new(RATE, hum), (Expect::Words, Language::English), None, Priority::Live);
        warm_up.await.map_err(|cause| ModelError::unusable(name, cause))?;
        Ok(network)
    }

    pub fn recognise(
        self: &Arc<Self>,
        pool: &Pool,
        audio: Audio,
        task: (Expect, Language),
        draft: Option<&str>,
        priority: Priority,
    ) -> Job<Transcript> {
        if audio.duration() > MAX_AUDIO {
            return Job::ready(Err(EngineError::AudioTooLong { length: audio.duration(), limit: MAX_AUDIO }));
        }
        let network = self.clone();
        let draft: String = draft.unwrap_or_default().chars().take(DRAFT_CHARACTERS).collect();
        pool.submit(priority, move |worker| Ok(ControlFlow::Break(network.transcribe(&audio, task, &draft, worker))))
    }

    fn transcribe(&self, audio: &Audio, task: (Expect, Language), draft: &str, worker: &Worker) -> Transcript {
        let draft = self.vocabulary.tokens(draft);
        for samples in prepare::inputs(audio).take_while(|_| !worker.is_cancelled()) {
            let Hypothesis { text, fluency, ceiling } = self.decode(samples, task, &draft, worker);
            if fluency >= WILD_GUESS && is_speech(&text) {
                return Transcript { text, confidence: fluency.min(ceiling) };
            }
        }
        Transcript::default()
    }

    fn decode(
        &self,
        samples: Vec<f32>,
        (expect, language): (Expect, Language),
        draft: &[Token],
        worker: &Worker,
    ) -> Hypothesis {
        let pace = if language == Language::Japanese { JAPANESE_TOKENS_PER_SECOND } else { TOKENS_PER_SECOND };
        let limit = SPARE_TOKENS + samples.len() * pace / RATE.hz() as usize;
        let bursts = prepare::bursts(&samples);
        let decoding = self.decoder.start(&self.family.encode(&samples));
        let opening = F::opening(&self.vocabulary, expect, language);
        let mut tree = Tree::new(decoding, &self.vocabulary, &opening, &draft[..draft.len().min(FIRST_GUESSES)]);
        if expect == Expect::Words || tree.seems_silent() && !F::MISSES_BARE_DIGITS {
            return greedy::search(&mut tree, draft, limit, worker);
        }
        let weighed = rivals::weigh(&beam::search(&mut tree, expect, limit, worker), expect, bursts, F::MARGIN);
        match weighed {
            Some(found) if !tree.seems_silent() || expectation::strings(&found.text, expect).next().is_some() => found,
            _ => Hypothesis { ceiling: DOUBTFUL, ..greedy::search(&mut tree, draft, limit, worker) },
        }
    }
}

/// The models write noise as a lone "You" or as a video's thanks for watching, and music between notes.
fn is_speech(text: &str) -> bool {
    let words = text.trim_matches(|symbol: char| !symbol.is_alphanumeric());
    !words.is_empty() && !words.eq_ignore_ascii_case("you") && !text.starts_with('♪') && !text.contains("ご視聴")
}
