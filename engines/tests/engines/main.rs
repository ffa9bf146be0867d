//! The engines, as the far end of a telephone line hears them.

mod downloads;
mod japanese;
mod mock_hub;
mod numbers;
mod plumbing;
mod reading;
mod recognition;
mod round_trip;
mod scheduling;
mod speech;
mod vendors;

use earwitness_engines::{
    ModelStore, Moonshine, MoonshineSize, Piper, Pool, Priority, Recogniser, Transcript, Voice, Whisper, spoken_form,
};
use earwitness_media_core::{Audio, G711};
use tokio::sync::OnceCell;

struct Engines {
    recogniser: Moonshine,
    second: Whisper,
    voice: Piper,
    second_voice: Piper,
    pool: Pool,
}

/// The real models, loaded once for all the tests.
async fn engines() -> &'static Engines {
    static ENGINES: OnceCell<Engines> = OnceCell::const_new();
    let load = || async {
        let (store, pool) = (store(), Pool::per_core().unwrap());
        Engines {
            recogniser: Moonshine::load(&store, MoonshineSize::Base, &pool).await.unwrap(),
            second: Whisper::load(&store, &pool).await.unwrap(),
            voice: Piper::load(&store, Piper::DEFAULT_VOICE, &pool).await.unwrap(),
            second_voice: Piper::load(&store, "en_US-john-medium", &pool).await.unwrap(),
            pool,
        }
    };
    ENGINES.get_or_init(load).await
}

fn store() -> ModelStore {
    ModelStore::new(std::env::var_os("EARWITNESS_MODELS_DIR").map(Into::into)).unwrap()
}

fn over_the_line(audio: &Audio) -> Audio {
    G711::MuLaw.decode(&G711::MuLaw.encode(audio))
}

/// `text` in the default voice, after a telephone line.
async fn said(text: &str) -> Audio {
    over_the_line(&engines().await.voice.speak(text, Priority::Live).await.unwrap())
}

/// Seeded white noise that peaks at `level`.
fn noise(level: f32) -> impl Iterator<Item = f32> {
    let states = std::iter::successors(Some(1_u32), |it| Some(it.wrapping_mul(1_664_525).wrapping_add(1_013_904_223)));
    states.map(move |state| level * state.cast_signed() as f32 / i32::MAX as f32)
}

fn line(samples: impl Iterator<Item = f32>) -> Audio {
    over_the_line(&Audio::new(G711::RATE, samples.collect()))
}

async fn heard(audio: &Audio) -> Transcript {
    engines().await.recogniser.recognise(audio.clone(), None, Priority::Live).await.unwrap()
}

/// The words of `text`, such that "$6" and "six dollars" are the same.
fn words(text: &str) -> Vec<String> {
    let spoken = spoken_form(text).to_lowercase();
    spoken.split_whitespace().map(|word| word.trim_matches(|it: char| !it.is_alphabetic()).to_owned()).collect()
}
