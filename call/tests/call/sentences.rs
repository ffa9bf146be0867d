//! Text on its way to the voice.

use earwitness_call::Sentences;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const SENTENCES: [&str; 11] = [
    "It costs $3.50.",
    "Dr. Lee can see you at 7 p.m. on Sept. 12, in room No. 4.",
    "Is J. R. Smith there?",
    "He said \"come at 9.\"",
    "No.",
    "Write to jo.lee@example.com, please!",
    "合計は12,800円です。",
    "1.5時間でよろしいですか？",
    "Well... perhaps.",
    "20 people are coming.",
    "Goodbye",
];

fn streamed<'a>(pieces: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut splitter = Sentences::default();
    let mut sentences: Vec<String> = pieces.into_iter().flat_map(|piece| splitter.push(piece)).collect();
    sentences.extend(splitter.finish());
    sentences
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(64) })]

    #[test]
    fn amounts_and_abbreviations_stay_whole_however_the_text_arrives(cuts in prop::collection::vec(any::<bool>(), 300)) {
        let (text, mut cuts) = (SENTENCES.join(" "), cuts.into_iter());
        prop_assert_eq!(streamed(text.split_inclusive(|_| cuts.next().unwrap())), SENTENCES);
    }
}

#[test]
fn a_japanese_sentence_goes_at_its_full_stop() {
    let mut splitter = Sentences::default();
    assert_eq!(splitter.push("「かしこまりました。"), ["「かしこまりました。"]);
    assert_eq!(splitter.push("」12,"), [""; 0]);
    assert_eq!(splitter.push("800円です。"), ["12,800円です。"]);
    assert_eq!(splitter.finish(), None);
}

#[test]
fn text_with_no_stop_is_cut_short_of_a_voices_limit_and_never_inside_an_amount() {
    for lead in 0..12 {
        let text = "あ".repeat(lead) + &"それは12,800円".repeat(60);
        let parts = streamed([text.as_str()]);
        assert_eq!(parts.concat(), text);
        assert!(parts.iter().all(|part| part.len() <= 600));
        assert_eq!(parts.iter().map(|part| part.matches("12,800円").count()).sum::<usize>(), 60);
    }
    assert!(streamed(["9".repeat(5_000).as_str()]).iter().all(|part| part.len() <= 600));
}
