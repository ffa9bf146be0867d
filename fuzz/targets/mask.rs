//! Turns to be stored, one to a line. Whatever came before, a card number that is then given must not be kept.

#![no_main]

// The module is private to the store, whose databases this need not build.
#[path = "../../store/src/mask/mod.rs"]
#[expect(dead_code, reason = "the store uses the rest")]
mod mask;

use serde_json::json;

/// A number that payment networks publish for tests.
const CARD: &str = "4111 1111 1111 1111";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut masker = mask::Masker::default();
    if let Ok(mut contract @ serde_json::Value::Object(_)) = serde_json::from_str(text) {
        masker.contract(&mut contract);
    }
    let mut turn = |text: &str, index: usize| {
        let (source, id) = (["caller", "callee"][index % 2], index.to_string());
        let mut event = json!({"seq": index, "type": "transcript.final", "turnId": id, "source": source, "text": text});
        masker.event(&mut event);
        event["text"].to_string()
    };
    text.lines().enumerate().for_each(|(index, line)| _ = turn(line, index));
    assert!(!turn(&format!("The card is {CARD}."), text.len()).contains("4111"));
    mask::text(text);
});
