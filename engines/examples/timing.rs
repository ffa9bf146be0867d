//! Times recognition and speech, one job at a time.
//!
//! `cargo run --release -p earwitness-engines --example timing -- [WORKERS]`

use std::error::Error;
use std::time::Instant;

use earwitness_engines::Priority::Live;
use earwitness_engines::{
    EngineError, Expect, Job, ModelStore, Moonshine, MoonshineSize, Piper, Pool, Recogniser, Voice, Whisper,
};
use earwitness_media_core::{Audio, G711};

const RUNS: usize = 15;
const LINES: [&str; 3] = [
    "Yes, of course.",
    "And how many people should I put down for that evening?",
    "I'm sorry, we have nothing left at seven on Friday, but there is a table by the window at half past eight, \
     or I could seat you at the bar a little earlier, if you don't mind waiting.",
];
const NUMBERS: [(Expect, &str); 3] = [
    (Expect::Digits, "7, 0, 3, 5, 8, 1."),
    (Expect::Amount, "That comes to $45.50 with tax."),
    (Expect::Code, "Your reference is K, 7, 3, 9, 2, and it's forty-five fifty."),
];

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let pool = match std::env::args().nth(1) {
        Some(workers) => Pool::new(workers.parse()?)?,
        None => Pool::per_core()?,
    };
    let store = ModelStore::new(std::env::var_os("EARWITNESS_MODELS_DIR").map(Into::into))?;
    let started = Instant::now();
    let recogniser = Moonshine::load(&store, MoonshineSize::Base, &pool).await?;
    let second = Whisper::load(&store, &pool).await?;
    let voice = Piper::load(&store, "en_US-john-medium", &pool).await?;
    println!("Loaded in {:.2?}. Medians of {RUNS} runs on {} workers:", started.elapsed(), pool.load().workers);
    println!("{:>8}{:>12}{:>12}{:>16}{:>14}", "audio", "speak", "recognise", "earlier draft", "exact draft");

    let said = async |line| voice.speak(line, Live).await.map(|audio| G711::MuLaw.decode(&G711::MuLaw.encode(&audio)));
    for line in LINES {
        let audio = said(line).await?;
        let recognise = |draft| recogniser.recognise(audio.clone(), draft, Live);
        // The draft that a call would have: the transcript of the first four fifths.
        let earlier = Audio::new(audio.rate(), audio.samples()[..audio.samples().len() * 4 / 5].to_vec());
        let (earlier, exact) = (recogniser.recognise(earlier, None, Live).await?, recognise(None).await?);
        println!(
            "{:>8.1?}{:>9} ms{:>9} ms{:>13} ms{:>11} ms",
            audio.duration(),
            median(|| voice.speak(line, Live)).await?,
            median(|| recognise(None)).await?,
            median(|| recognise(Some(&earlier.text))).await?,
            median(|| recognise(Some(&exact.text))).await?,
        );
    }

    println!("{:>8}{:>12}{:>12}{:>12}", "audio", "expecting", "first", "second");
    for (expect, line) in NUMBERS {
        let audio = said(line).await?;
        let first = || recogniser.recognise_as(audio.clone(), expect, None, Live);
        let draft = first().await?.text;
        println!(
            "{:>8.1?}{:>12}{:>9} ms{:>9} ms",
            audio.duration(),
            format!("{expect:?}"),
            median(first).await?,
            median(|| second.recognise_as(audio.clone(), expect, Some(&draft), Live)).await?,
        );
    }
    Ok(())
}

/// In milliseconds.
async fn median<T>(start: impl Fn() -> Job<T>) -> Result<u128, EngineError> {
    let mut times = Vec::new();
    for _ in 0..RUNS {
        let started = Instant::now();
        start().await?;
        times.push(started.elapsed());
    }
    times.sort();
    Ok(times[RUNS / 2].as_millis())
}
