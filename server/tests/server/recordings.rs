//! `earwitness verify` on audio, with the real recognisers.
//!
//! The files in `recordings/` are one short call between two Piper voices, the callee on the right.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use earwitness::{Channel, Recording};
use earwitness_engines::{Job, ModelStore, Moonshine, MoonshineSize, Pool, Priority, Recogniser, Transcript};
use earwitness_evidence::{Connection, Contract, Engine};
use earwitness_media_core::Audio;
use hound::{WavReader, WavSpec, WavWriter};
use indicatif::ProgressBar;
use serde_json::json;

use crate::command::{Ran, Shell};
use crate::support::CONTRACT;
use crate::transcribe::record;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/server/recordings").join(name)
}

fn verify(shell: &Shell, path: &Path, flags: &[&str]) -> Ran {
    shell.write("booking.yaml", CONTRACT);
    shell.run(
        &[&["verify", path.to_str().unwrap(), "--contract", "booking.yaml", "--date", "2027-09-01"], flags].concat(),
    )
}

/// The call as a WAV file, with each pair of samples changed by `mix`.
fn remixed<const N: usize>(shell: &Shell, mix: impl Fn(i16, i16) -> [i16; N]) -> PathBuf {
    let (path, mut reader) = (shell.path().join("remixed"), WavReader::open(fixture("call.wav")).unwrap());
    let mut writer = WavWriter::create(&path, WavSpec { channels: N as u16, ..reader.spec() }).unwrap();
    let samples: Vec<i16> = reader.samples().map(Result::unwrap).collect();
    samples
        .as_chunks()
        .0
        .iter()
        .flat_map(|[left, right]| mix(*left, *right))
        .for_each(|sample| writer.write_sample(sample).unwrap());
    writer.finalize().unwrap();
    path
}

#[test]
fn every_format_and_rate_gives_the_same_verdict() {
    let shell = Shell::new();
    let swapped = remixed(&shell, |left, right| [right, left]);
    for path in ["call.wav", "call.flac", "call.mp3", "call.ogg", "call.opus"].map(fixture).iter().chain([&swapped]) {
        let ran = verify(&shell, path, &[]);
        let fields = json!({"date": "2027-09-12", "time": "19:00", "partySize": 2, "confirmed": true});
        assert_eq!((ran.code, &ran.json()["fields"]), (Some(0), &fields), "{path:?}: {ran:?}");
    }
}

#[test]
fn only_the_named_channel_is_evidence() {
    let shell = Shell::new();
    assert_eq!(verify(&shell, &fixture("call.wav"), &["--callee", "right"]).code, Some(0));
    assert_eq!(verify(&shell, &fixture("call.wav"), &["--callee", "left"]).code, Some(2));
}

#[test]
fn a_recording_that_cannot_be_judged_says_why() {
    let shell = Shell::new();
    verify(&shell, &remixed(&shell, |left, right| [left / 2 + right / 2]), &[])
        .assert_refused(&["mono", "each channel"]);
    verify(&shell, &remixed(&shell, |left, right| [left / 2 + right / 2; 2]), &[]).assert_refused(&["mono"]);
    verify(&shell, &remixed(&shell, |left, right| [left, right, 0]), &[]).assert_refused(&["3 channels"]);
    verify(&shell, &remixed(&shell, |_, right| [0, right]), &[]).assert_refused(&["left channel"]);
    let whole = std::fs::read(fixture("call.wav")).unwrap();
    verify(&shell, &shell.write("cut.wav", &whole[..whole.len() - 16_000]), &[]).assert_refused(&["cut short"]);
    let absurd = [&whole[..22], &u16::MAX.to_le_bytes(), &whole[24..]].concat();
    verify(&shell, &shell.write("absurd.wav", absurd), &[]).assert_refused(&["absurd.wav", "channel"]);
    verify(&shell, &shell.write("noise.mp3", "not audio"), &[]).assert_refused(&["noise.mp3", "WAV, FLAC, MP3 or Ogg"]);
    shell.run(&["verify", fixture("call.wav").to_str().unwrap()]).assert_refused(&["--contract"]);
}

/// Hears the same words in everything.
struct Hears(&'static str);

impl Recogniser for Hears {
    fn name(&self) -> &str {
        "fixed"
    }

    fn recognise(&self, _: Audio, _: Option<&str>, _: Priority) -> Job<Transcript> {
        Job::ready(Ok(Transcript { text: self.0.to_owned(), confidence: 0.9 }))
    }
}

#[tokio::test]
async fn a_price_is_verified_only_when_both_recognisers_hear_it() {
    const QUOTE: &str = "{goal: quote, language: en, require: {price: true}}";
    let shell = Shell::new();
    let lines = [(0, "How much is it?"), (1, "It's $62."), (0, "$62, that's fine.")];
    let path = record(&shell, "quote.wav", Duration::from_secs(1), &lines).await;
    shell.write("quote.yaml", QUOTE);
    let ran = shell.run(&["verify", "quote.wav", "--contract", "quote.yaml", "--callee", "right"]);
    assert_eq!((ran.code, &ran.json()["fields"]), (Some(0), &json!({"price": 62})), "{ran:?}");

    let store = ModelStore::new(std::env::var_os("EARWITNESS_MODELS_DIR").map(Into::into)).unwrap();
    let first = Moonshine::load(&store, MoonshineSize::Base, &Pool::per_core().unwrap()).await.unwrap();
    for (second, complete) in [("It's sixty-two dollars.", true), ("It's $52.", false), ("", false)] {
        let mut engine = Engine::new(Arc::new(Contract::parse(QUOTE).unwrap()), jiff::civil::date(2027, 9, 1));
        let (recording, second, progress) = (Recording::open(&path).unwrap(), Hears(second), ProgressBar::hidden());
        let heard = recording.transcribe([&first, &second], engine.clone(), Some(Channel::Right), &progress).await;
        for utterance in heard.unwrap().1 {
            engine.hear(utterance);
        }
        assert_eq!(engine.verdict(Connection::Completed).complete, complete, "{:?}", second.0);
    }
}
