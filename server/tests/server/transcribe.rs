//! `earwitness transcribe`, with the real recognisers.

use std::path::PathBuf;
use std::time::Duration;

use earwitness_engines::{ModelStore, Piper, Pool, Priority, Voice};
use earwitness_media_core::{Audio, G711};
use hound::{SampleFormat, WavSpec, WavWriter};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use crate::command::{Ran, Shell};

/// An 8 kHz WAV file in which each line is said in turn on its channel, with `pause` after it.
pub async fn record(shell: &Shell, name: &str, pause: Duration, lines: &[(usize, &str)]) -> PathBuf {
    static VOICE: OnceCell<Piper> = OnceCell::const_new();
    let load = || async {
        let store = ModelStore::new(std::env::var_os("EARWITNESS_MODELS_DIR").map(Into::into)).unwrap();
        Piper::load(&store, Piper::DEFAULT_VOICE, &Pool::per_core().unwrap()).await.unwrap()
    };
    let channels = 1 + lines.iter().map(|(channel, _)| *channel).max().unwrap();
    let spec = WavSpec {
        channels: channels as u16,
        sample_rate: 8_000,
        bits_per_sample: 32,
        sample_format: SampleFormat::Float,
    };
    let path = shell.path().join(name);
    let mut writer = WavWriter::create(&path, spec).unwrap();
    for (speaker, text) in lines {
        let speech = VOICE.get_or_init(load).await.speak(text, Priority::Live).await.unwrap();
        let (speech, pause) = (G711::MuLaw.decode(&G711::MuLaw.encode(&speech)), Audio::silence(G711::RATE, pause));
        for &sample in speech.samples().iter().chain(pause.samples()) {
            (0..channels).for_each(|at| writer.write_sample(if at == *speaker { sample } else { 0.0 }).unwrap());
        }
    }
    writer.finalize().unwrap();
    path
}

async fn say(shell: &Shell, name: &str, text: &str) {
    record(shell, name, Duration::ZERO, &[(0, text)]).await;
}

fn lines(ran: &Ran) -> Vec<Value> {
    ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn outcome(line: &Value) -> Value {
    json!([line["file"], line["value"], line["accepted"], line["reason"]])
}

#[tokio::test]
async fn digits_are_accepted_only_where_one_string_of_them_was_said() {
    let shell = Shell::new();
    say(&shell, "digits.wav", "0, 5, 8, 3, 6.").await;
    say(&shell, "none.wav", "I'm afraid nobody is in today.").await;
    say(&shell, "two.wav", "It's 5, 8, 3, 6, sorry, I mean 5, 8, 3, 9.").await;
    let ran = shell.run(&["transcribe", "--expect", "digits", "--json", "digits.wav", "none.wav", "two.wav"]);
    let lines = lines(&ran);
    let expected = [
        json!(["digits.wav", "05836", true, null]),
        json!(["none.wav", null, false, "no_value"]),
        json!(["two.wav", null, false, "no_value"]),
    ];
    assert_eq!((ran.code, lines.iter().map(outcome).collect()), (Some(0), expected.to_vec()), "{ran:?}");
    let readings = lines[0]["readings"].as_array().unwrap().iter().map(|it| json!([it["recogniser"], it["value"]]));
    assert_eq!(readings.collect::<Value>(), json!([["moonshine-base", "05836"], ["whisper-base", "05836"]]));

    let strict = shell.run(&["transcribe", "--expect", "digits", "--json", "--lowest-score", "1", "digits.wav"]);
    assert_eq!(outcome(&strict.json()), json!(["digits.wav", null, false, "unsure"]));
}

#[tokio::test]
async fn an_amount_is_found_late_in_a_long_stereo_file() {
    let shell = Shell::new();
    let lines = [(0, "What would that cost?"), (1, "Let me check."), (1, "That comes to $62.40.")];
    record(&shell, "long.wav", Duration::from_secs(12), &lines).await;
    let line = shell.run(&["transcribe", "--expect", "amount", "--json", "long.wav"]).json();
    assert_eq!(outcome(&line), json!(["long.wav", 62.4, true, null]), "{line}");
    assert!(line["text"].as_str().unwrap().starts_with("What would that cost? Let me check"), "{line}");
}

#[tokio::test]
async fn a_bad_file_is_named_and_the_others_are_still_read() {
    let shell = Shell::new();
    say(&shell, "good.wav", "Thank you for calling.").await;
    shell.write("notes.wav", "not audio");
    let ran = shell.run(&["transcribe", "notes.wav", "good.wav", "missing.wav"]);
    assert_eq!((ran.code, ran.stdout.as_str()), (Some(1), "good.wav: Thank you for calling.\n"));
    for words in ["notes.wav: cannot read the recording as WAV", "missing.wav: No such file"] {
        assert!(ran.stderr.contains(words), "{ran:?}");
    }
    let line = shell.run(&["transcribe", "--json", "notes.wav"]).json();
    assert_eq!((outcome(&line), line["error"].is_string()), (json!(["notes.wav", null, false, null]), true));
}
