//! Gemini Live, with its own activity detection off.

use std::time::Duration;

use earwitness_media_core::{Audio, SampleRate};
use serde_json::{Value as Json, json};

use super::{Opened, Opening, Output, Protocol, Wire, encode};
use crate::Endpoint;
use crate::cloud::{self, VendorError};

const PATH: &str = "ws/google.ai.generativelanguage.v1beta.GenerativeService.BidiGenerateContent";
const INPUT: SampleRate = SampleRate::HZ_16000;

pub(super) async fn open(endpoint: &Endpoint, Opening { instructions, voice }: Opening<'_>) -> Opened {
    let speech = json!({"voiceConfig": {"prebuiltVoiceConfig": {"voiceName": voice.unwrap_or("Kore")}}});
    let setup = json!({
        "model": format!("models/{}", endpoint.model.trim_start_matches("models/")),
        "generationConfig": {"responseModalities": ["AUDIO"], "speechConfig": speech},
        "systemInstruction": {"parts": [{"text": instructions}]},
        "outputAudioTranscription": {},
        "realtimeInputConfig": {"automaticActivityDetection": {"disabled": true}},
    });
    let key = endpoint.key.as_ref().map(|key| ("x-goog-api-key", key.expose()));
    let socket = cloud::connect(&endpoint.at(PATH), key.as_slice()).await?;
    Ok((socket, json!({"setup": setup}), Box::new(GeminiLive::default())))
}

#[derive(Default)]
struct GeminiLive {
    /// An answer has begun. It stays open until `turnComplete`, which waits for the time that it would take to play.
    is_open: bool,
    /// Nothing more is given until then.
    is_over: bool,
    /// The next answer was cut before it began, unless another is asked for first.
    is_unwanted: bool,
    /// An answer has been asked for, and has not begun.
    is_owed: bool,
    /// They go with the next turn. Some models close the socket if `clientContent` is mixed with live input.
    notes: Vec<String>,
}

impl Protocol for GeminiLive {
    fn read(&mut self, message: &Json, wire: &mut Wire) -> Result<(), VendorError> {
        let (content, usage) = (&message["serverContent"], &message["usageMetadata"]);
        wire.is_ready |= message["setupComplete"].is_object();
        wire.charge([&usage["promptTokenCount"], &usage["cachedContentTokenCount"], &usage["responseTokenCount"]]);
        let words = content["outputTranscription"]["text"].as_str();
        if !self.is_open && (words.is_some() || content["modelTurn"].is_object()) {
            (self.is_open, self.is_over, self.is_owed, wire.pcm) = (true, self.is_unwanted, false, Default::default());
        }
        let has = |flag: &str| content[flag] == true;
        if !self.is_open && has("interrupted") {
            // An answer that had not begun was overtaken, and the `turnComplete` that follows is its own.
            (self.is_open, self.is_over) = (true, true);
        }
        // It may choose to say nothing.
        if !self.is_open && has("turnComplete") && std::mem::take(&mut self.is_owed) && !self.is_unwanted {
            wire.give(Output::Done { is_whole: true });
        }
        if self.is_open && !self.is_over {
            wire.outputs.extend(words.map(|words| Output::Words(words.into())));
            let parts = content["modelTurn"]["parts"].as_array().into_iter().flatten();
            for data in parts.filter_map(|part| part["inlineData"].get("data")) {
                let audio = wire.decode(data)?;
                wire.give(Output::Audio(audio));
            }
            if has("generationComplete") || has("turnComplete") || has("interrupted") {
                self.is_over = true;
                wire.give(Output::Done { is_whole: !has("interrupted") });
            }
        }
        self.is_open &= !has("turnComplete");
        Ok(())
    }

    fn note(&mut self, text: &str, _: &mut Wire) {
        self.notes.push(text.into());
    }

    fn ask(&mut self, turn: Option<&Audio>, wire: &mut Wire) {
        (self.is_unwanted, self.is_owed) = (false, true);
        wire.send(json!({"realtimeInput": {"activityStart": {}}}));
        self.notes.extend((self.notes.is_empty() && turn.is_none()).then(|| "[It is your turn.]".into()));
        self.notes.drain(..).for_each(|text| wire.send(json!({"realtimeInput": {"text": text}})));
        let turn = turn.map(|turn| turn.resampled(INPUT));
        for second in turn.iter().flat_map(|turn| turn.samples().chunks(INPUT.hz() as usize)) {
            wire.send(
                json!({"realtimeInput": {"audio": {"data": encode(second), "mimeType": "audio/pcm;rate=16000"}}}),
            );
        }
        wire.send(json!({"realtimeInput": {"activityEnd": {}}}));
    }

    /// It has no way to take words back. Whatever is sent next stops it.
    fn cut(&mut self, _: Duration, _: &mut Wire) {
        (self.is_over, self.is_unwanted) = (true, true);
    }
}
