//! What a call gets from a cloud voice, whatever goes wrong with it.

use std::sync::Arc;
use std::time::Duration;

use earwitness_engines::cloud::{Pcm16, VendorError};
use earwitness_engines::stand_in::{Fault, StandIn, speech};
use earwitness_engines::{Choice, Choices, EngineError, Job, Language, Meter, Piece, Priority, Voice, Voices};
use earwitness_media_core::{Audio, G711};
use futures_util::{StreamExt, TryStreamExt};
use tokio::time::{Instant, sleep};

use super::{bill, choice, conformance, until};

conformance! {
    [
        chunks_that_end_in_mid_sample_join_exactly_and_are_billed,
        audio_is_passed_on_before_the_rest_has_come,
        a_sentence_that_is_cut_in_mid_word_starts_again,
        a_stall_falls_back_and_is_not_waited_for_twice,
        a_stall_in_mid_sentence_falls_back_on_the_whole_of_it,
        retry_after_is_obeyed_and_then_the_vendor_is_used_again,
        a_bad_key_falls_back_to_the_next_vendor_and_stays_secret,
        nonsense_is_not_played,
        nothing_is_sent_that_has_no_words_or_cannot_be_paid_for,
        a_live_sentence_passes_those_that_may_not_be_needed,
    ]
    for elevenlabs: "elevenlabs:stand1nVoice00000000", realtime: "openai:marin", speech_api: "openai-speech:marin"
}

const TEXT: &str = "It costs $3.50, or \"12,800円\".\nIs that all right?";

struct Embedded;

impl Voice for Embedded {
    fn name(&self) -> &str {
        "embedded"
    }

    fn speak(&self, _: &str, _: Priority) -> Job<Audio> {
        Job::ready(Ok(embedded()))
    }
}

fn embedded() -> Audio {
    Audio::new(G711::RATE, vec![0.5; 80])
}

fn voices(choices: Vec<Choice>) -> Voices {
    Voices::across_network(&Choices(choices), Language::English).unwrap().ending_in(Arc::new(Embedded))
}

async fn start(name: &str, patience_ms: u64, fault: Option<Fault>) -> (StandIn, Voices) {
    let vendor = StandIn::start().await.unwrap();
    fault.into_iter().for_each(|fault| vendor.fail(fault));
    let voices = voices(vec![Choice { patience_ms: Some(patience_ms), ..choice(&vendor, name, 1_000.0) }]);
    (vendor, voices)
}

/// The steps of a sentence, with each run of audio named for what it is.
async fn said(voices: &Voices, meter: &Meter) -> Vec<&'static str> {
    let pieces: Vec<_> = voices.speak(TEXT, Priority::Live, meter).pieces.try_collect().await.unwrap();
    let name = |run: &[Piece]| match &run[0] {
        Piece::Audio(first) => {
            let samples = |piece: &Piece| if let Piece::Audio(it) = piece { it.samples().to_vec() } else { vec![] };
            let heard = Pcm16::encode(&run.iter().flat_map(samples).collect::<Vec<_>>());
            let whole = Pcm16::encode(speech(TEXT, first.rate()).samples());
            assert!(whole.starts_with(&heard));
            if heard == whole { "all" } else { "part" }
        }
        Piece::Whole(audio) if *audio == embedded() => "embedded",
        Piece::Whole(_) => "other",
        Piece::End => "end",
        Piece::Again => "again",
        Piece::Stopgap => "stopgap",
    };
    pieces.chunk_by(|a, b| matches!((a, b), (Piece::Audio(_), Piece::Audio(_)))).map(name).collect()
}

async fn chunks_that_end_in_mid_sample_join_exactly_and_are_billed(name: &str) {
    let ((vendor, voices), (meter, mut readings)) = (start(name, 6_000, None).await, Meter::new(f64::INFINITY));
    voices.warm(&meter);
    for _ in 0..2 {
        assert_eq!(said(&voices, &meter).await, ["all", "end"]);
    }
    assert_eq!(bill(&mut readings), (2.0 * TEXT.chars().count() as f64, vec![]));
    assert_eq!((vendor.log().texts, vendor.log().refusals), (vec![TEXT.to_owned(); 2], vec![]));
    assert_eq!(vendor.log().requests, if name.starts_with("openai:") { 1 } else { 2 });
}

async fn audio_is_passed_on_before_the_rest_has_come(name: &str) {
    let ((vendor, voices), (meter, mut readings)) =
        (start(name, 6_000, Some(Fault::StallMidway)).await, Meter::new(f64::INFINITY));
    let mut speaking = voices.speak(TEXT, Priority::Live, &meter);
    assert!(matches!(speaking.pieces.next().await, Some(Ok(Piece::Audio(_)))));
    assert_eq!(bill(&mut readings), (0.0, vec![]));
    drop(speaking);
    until(|| bill(&mut readings).0 > 0.0).await;
    until(|| vendor.log().open_sockets == 0).await;
}

async fn a_sentence_that_is_cut_in_mid_word_starts_again(name: &str) {
    let (_vendor, voices) = start(name, 6_000, Some(Fault::Cut)).await;
    assert_eq!(said(&voices, &Meter::unlimited()).await, ["part", "again", "all", "end"]);
}

async fn a_stall_falls_back_and_is_not_waited_for_twice(name: &str) {
    let (vendor, voices) = start(name, 300, Some(Fault::Stall)).await;
    for _ in 0..2 {
        assert_eq!(said(&voices, &Meter::unlimited()).await, ["stopgap", "embedded"]);
    }
    assert!(vendor.log().requests <= 1);
}

async fn a_stall_in_mid_sentence_falls_back_on_the_whole_of_it(name: &str) {
    let (_vendor, voices) = start(name, 3_000, Some(Fault::StallMidway)).await;
    assert_eq!(said(&voices, &Meter::unlimited()).await, ["part", "again", "stopgap", "embedded"]);
}

async fn retry_after_is_obeyed_and_then_the_vendor_is_used_again(name: &str) {
    let (began, (vendor, voices)) = (Instant::now(), start(name, 6_000, Some(Fault::Busy(3))).await);
    assert_eq!(said(&voices, &Meter::unlimited()).await, ["stopgap", "embedded"]);
    while said(&voices, &Meter::unlimited()).await != ["all", "end"] {
        sleep(Duration::from_millis(100)).await;
    }
    assert!(began.elapsed() >= Duration::from_secs(3));
    assert_eq!(vendor.log().requests, 2);
}

async fn a_bad_key_falls_back_to_the_next_vendor_and_stays_secret(name: &str) {
    let (vendor, other) = (StandIn::start().await.unwrap(), StandIn::start().await.unwrap());
    let wrong = Choice { key: Some("wrong-key".into()), ..choice(&vendor, name, 1_000.0) };
    let (voices, (meter, mut readings)) =
        (voices(vec![wrong, choice(&other, "openai-speech:ash", 0.0)]), Meter::new(1.0));
    for _ in 0..2 {
        assert_eq!(said(&voices, &meter).await, ["stopgap", "all", "end"]);
    }
    assert_eq!(bill(&mut readings), (0.0, vec![format!("{name} failed: the key was refused (HTTP 401)")]));

    let (later, mut readings) = Meter::new(1.0);
    said(&voices, &later).await;
    assert_eq!(bill(&mut readings).1, [format!("{name} is passed over for now: the key was refused (HTTP 401)")]);
    assert_eq!(vendor.log().requests, 1);
}

async fn nonsense_is_not_played(name: &str) {
    let (_vendor, voices) = start(name, 6_000, Some(Fault::Garbage)).await;
    assert_eq!(said(&voices, &Meter::unlimited()).await, ["stopgap", "embedded"]);
}

async fn nothing_is_sent_that_has_no_words_or_cannot_be_paid_for(name: &str) {
    let (vendor, voices) = start(name, 6_000, None).await;
    let first = async |text: &str| voices.speak(text, Priority::Live, &Meter::unlimited()).pieces.next().await.unwrap();
    assert!(matches!(first(" … ").await, Ok(Piece::Whole(audio)) if audio.samples().is_empty()));
    assert!(matches!(first(&"a".repeat(2_001)).await, Err(EngineError::TextTooLong { .. })));
    assert_eq!(said(&voices, &Meter::new(0.0).0).await, ["stopgap", "embedded"]);
    assert_eq!(vendor.log().requests, 0);

    let meter = Meter::new(100.0).0;
    assert_eq!([(); 3].map(|()| voices.may_prepare("Ten bytes.", &meter)), [true, true, false]);
}

async fn a_live_sentence_passes_those_that_may_not_be_needed(name: &str) {
    let ((vendor, voices), meter) = (start(name, 6_000, Some(Fault::Stall)).await, Meter::unlimited());
    vendor.fail(Fault::Stall);
    let [_one, _two, mut third] = ["One.", "Two.", "Three."].map(|it| voices.speak(it, Priority::Speculative, &meter));
    until(|| vendor.log().texts.len() == 2).await;
    assert_eq!(said(&voices, &meter).await, ["all", "end"]);
    assert_eq!(vendor.log().texts.len(), 3);
    third.promoter.promote();
    assert!(matches!(third.pieces.next().await, Some(Ok(Piece::Audio(_)))));
}

#[tokio::test]
async fn a_model_that_says_other_words_is_followed_by_the_right_ones() {
    let (_vendor, voices) = start("openai:marin", 6_000, Some(Fault::Reword)).await;
    assert_eq!(said(&voices, &Meter::unlimited()).await, ["all", "again", "stopgap", "embedded"]);
}

#[tokio::test]
async fn with_no_embedded_voice_the_last_failure_is_named() {
    let vendor = StandIn::start().await.unwrap();
    let voices = Voices::across_network(&Choices(vec![vendor.choice("openai:nobody")]), Language::Japanese).unwrap();
    let said = voices.speak("はい。", Priority::Live, &Meter::unlimited()).pieces.try_collect::<Vec<_>>().await;
    assert_eq!(said, Err(VendorError::Rejected(400).into()));
}
