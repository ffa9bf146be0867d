//! Which engines a line-up gives, and what is refused before any call.

use earwitness_engines::Language::{English, Japanese};
use earwitness_engines::Lineup;
use serde_json::{Value, json};

use super::loader;

fn lineup(config: Value) -> Lineup {
    serde_json::from_value(config).unwrap()
}

fn keyed(name: &str) -> Value {
    json!({"use": name, "key": "k", "url": "http://127.0.0.1:9"})
}

#[tokio::test]
async fn every_list_ends_in_an_embedded_engine_that_the_other_of_the_pair_does_not_use() {
    let (loader, nova) = (loader(), keyed("deepgram:nova-3"));
    let usual = lineup(json!({"recogniser": [keyed("deepgram:flux-general-en"), nova], "second": "moonshine-base"}));
    for (lineup, language, expected) in [
        (usual.clone(), English, "deepgram:flux-general-en deepgram:nova-3 whisper-base | moonshine-base"),
        (Lineup::default().or(&usual, Japanese), Japanese, "deepgram:nova-3 whisper-base | whisper-base"),
        (lineup(json!({"second": nova})), Japanese, "whisper-base | deepgram:nova-3"),
        (Lineup::default(), Japanese, "whisper-base | "),
    ] {
        let pair = [loader.recogniser(&lineup, language).await, loader.second(&lineup, language).await];
        assert_eq!(pair.map(|engines| engines.unwrap().names().join(" ")).join(" | "), expected);
    }
}

#[test]
fn a_mistake_is_named_before_anything_is_loaded() {
    let nova = |key: &str, value: Value| {
        let mut choice = keyed("deepgram:nova-3");
        choice[key] = value;
        json!({"recogniser": choice})
    };
    for (config, problem) in [
        (json!({"voice": {"use": "openai:marin", "key_env": "EARWITNESS_NO_KEY"}}), "needs a key in EARWITNESS_NO_KEY"),
        (json!({"voice": "deepgram:nova-3"}), "one of elevenlabs: openai: openai-speech:"),
        (json!({"voice": keyed("elevenlabs:")}), "must follow the colon"),
        (json!({"voice": {"use": "en_US-john-medium", "price": 1}}), "takes only its name"),
        (json!({"recogniser": ["moonshine-base", keyed("deepgram:nova-3")]}), "must be last"),
        (json!({"recogniser": "whisper-base", "second": "whisper-base"}), "cannot check itself"),
        (nova("price", json!(-1)), "0 or more"),
        (nova("patience_ms", json!(60_000)), "from 100 to 6000"),
        (nova("model", json!("nova-2")), "after the colon"),
        (nova("url", json!("ftp://127.0.0.1")), "https://"),
        (nova("key", json!("line\nbreak")), "no key has"),
    ] {
        let error = lineup(config).check(English).unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
    let typo = serde_json::from_value::<Lineup>(json!({"voice": [{"use": "openai:marin", "ulr": ""}]}));
    assert!(typo.unwrap_err().to_string().contains("unknown field `ulr`"));
}
