//! What both recognisers make of speech in which a number is expected.

use earwitness_engines::{Expect, Priority, Recogniser, Transcript};
use earwitness_media_core::Audio;

use crate::{engines, line, noise, said, words};

async fn readings(audio: &Audio, expect: Expect, draft: Option<&str>) -> [Transcript; 2] {
    let both: [&dyn Recogniser; 2] = [&engines().await.recogniser, &engines().await.second];
    let [first, second] = both.map(|it| it.recognise_as(audio.clone(), expect, draft, Priority::Live));
    [first.await.unwrap(), second.await.unwrap()]
}

/// The text as one word in lower case, with digits for their names.
fn squeezed(text: &str) -> String {
    let names = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
    let digit = |word: &str| names.iter().position(|name| *name == word).map_or(word.to_owned(), |at| at.to_string());
    text.to_lowercase().split(|symbol: char| !symbol.is_alphanumeric()).map(digit).collect()
}

#[tokio::test]
async fn numbers_are_heard_bare_or_with_every_word_around_them() {
    let cases = [
        (Expect::Digits, "0, 8, 8, 3, 5."),
        (Expect::Digits, "No, it's not 6, 3, 1, 9."),
        (Expect::Digits, "5, 2, 8, sorry, I mean 5, 2, 6."),
        (Expect::Code, "Your reference is K, 7, 3, 9, 2."),
    ];
    for (expect, text) in cases {
        for reading in readings(&said(text).await, expect, None).await {
            assert_eq!(squeezed(&reading.text), squeezed(text), "{reading:?}");
            assert!(reading.confidence >= 0.5, "{reading:?}");
        }
    }
}

#[tokio::test]
async fn an_amount_is_heard_in_its_sentence() {
    let text = "That comes to $45.50 with tax.";
    for reading in readings(&said(text).await, Expect::Amount, None).await {
        assert_eq!((words(&reading.text), reading.confidence >= 0.5), (words(text), true), "{reading:?}");
    }
}

#[tokio::test]
async fn no_number_is_made_out_of_other_words_or_of_noise() {
    for text in ["That's fine.", "Wait for it."] {
        for reading in readings(&said(text).await, Expect::Digits, None).await {
            assert_eq!(words(&reading.text), words(text));
        }
    }
    let tone = (0..16_000).map(|at| 0.2 * (at as f32 * 0.35).sin());
    for sound in [line(noise(0.3).take(16_000)), line(tone), line([0.0; 8_000].into_iter())] {
        assert_eq!(readings(&sound, Expect::Digits, None).await, [Transcript::default(), Transcript::default()]);
    }
}

#[tokio::test]
async fn a_string_with_a_digit_drowned_in_noise_is_doubted() {
    let (gap, mut samples) = ([0.0; 1_200], Vec::new());
    for part in [said("5,").await, said("8,").await, line(noise(0.2).take(2_400)), said("6,").await, said("3.").await] {
        samples.extend(part.samples().iter().chain(&gap));
    }
    for reading in readings(&line(samples.into_iter()), Expect::Digits, None).await {
        assert!(squeezed(&reading.text).starts_with("58") && reading.confidence < 0.5, "{reading:?}");
    }
}

#[tokio::test]
async fn a_draft_changes_neither_the_number_nor_the_confidence() {
    let audio = said("It's 7, 0, 3, 5.").await;
    let plain = readings(&audio, Expect::Digits, None).await;
    for draft in [plain[1].text.as_str(), "It's seven, zero, eight, five."] {
        assert_eq!(readings(&audio, Expect::Digits, Some(draft)).await, plain);
    }
}

#[tokio::test]
async fn whisper_takes_audio_that_fills_its_window() {
    let (early, late) = (said("Good morning.").await, said("Thanks for waiting.").await);
    let silence = vec![0.0; 30 * 8_000 - early.samples().len() - late.samples().len()];
    let audio = line([early.samples(), &silence, late.samples()].concat().into_iter());
    let heard = engines().await.second.recognise(audio, None, Priority::Live).await.unwrap();
    assert!(heard.text.starts_with("Good morning"), "{heard:?}");
}
