//! What recognition and speech cost, one job at a time on one core.

use std::error::Error;
use std::num::NonZeroUsize;
use std::time::Duration;

use criterion::{Criterion, SamplingMode};
use earwitness_engines::Priority::Live;
use earwitness_engines::{Expect, ModelStore, Moonshine, MoonshineSize, Piper, Pool, Recogniser, Voice, Whisper};
use earwitness_media_core::{Audio, G711};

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

fn main() -> Result<(), Box<dyn Error>> {
    let (runtime, pool) = (tokio::runtime::Runtime::new()?, Pool::new(NonZeroUsize::MIN)?);
    let store = ModelStore::new(std::env::var_os("EARWITNESS_MODELS_DIR").map(Into::into))?;
    let first = runtime.block_on(Moonshine::load(&store, MoonshineSize::Base, &pool))?;
    let second = runtime.block_on(Whisper::load(&store, &pool))?;
    let voice = runtime.block_on(Piper::load(&store, "en_US-john-medium", &pool))?;
    let speak = |line| runtime.block_on(voice.speak(line, Live)).expect("the line can be spoken");
    let on_the_phone = |line| G711::MuLaw.decode(&G711::MuLaw.encode(&speak(line)));
    let hear = |ear: &dyn Recogniser, audio: &Audio, expect, draft: Option<&str>| {
        runtime.block_on(ear.recognise_as(audio.clone(), expect, draft, Live)).expect("the audio can be heard").text
    };

    let brief = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(200));
    let mut criterion = brief.measurement_time(Duration::from_secs(1)).configure_from_args();
    let mut time = |name: &str, audio: &Audio, run: &dyn Fn()| {
        let mut group = criterion.benchmark_group(name);
        group.sampling_mode(SamplingMode::Flat).bench_function(format!("{:.1?}", audio.duration()), |it| it.iter(run));
    };
    for line in LINES {
        let audio = on_the_phone(line);
        // The draft that a call would have: the transcript of the first four fifths.
        let earlier = Audio::new(audio.rate(), audio.samples()[..audio.samples().len() * 4 / 5].to_vec());
        let draft = hear(&first, &earlier, Expect::Words, None);
        time("speak", &audio, &|| _ = speak(line));
        time("recognise", &audio, &|| _ = hear(&first, &audio, Expect::Words, None));
        time("recognise with a draft", &audio, &|| _ = hear(&first, &audio, Expect::Words, Some(&draft)));
    }
    for (expect, line) in NUMBERS {
        let audio = on_the_phone(line);
        let draft = hear(&first, &audio, expect, None);
        time(&format!("first on {expect:?}"), &audio, &|| _ = hear(&first, &audio, expect, None));
        time(&format!("second on {expect:?}"), &audio, &|| _ = hear(&second, &audio, expect, Some(&draft)));
    }
    criterion.final_summary();
    Ok(())
}
