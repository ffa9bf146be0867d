//! OpenAI Realtime, with its own turn detection off.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use earwitness_media_core::{Audio, G711};
use serde_json::{Value as Json, json};

use super::{Opened, Opening, Output, Protocol, RATE, Wire, connect_to_openai};
use crate::Endpoint;
use crate::cloud::VendorError;
use crate::vendors::openai_realtime::failure;

pub(super) async fn open(endpoint: &Endpoint, Opening { instructions, voice }: Opening<'_>) -> Opened {
    let mut url = endpoint.at("realtime");
    url.query_pairs_mut().append_pair("model", &endpoint.model);
    let audio = json!({
        "input": {"format": {"type": "audio/pcmu"}, "turn_detection": null},
        "output": {"format": {"type": "audio/pcm", "rate": RATE.hz()}, "voice": voice.unwrap_or("marin")},
    });
    let session =
        json!({"type": "realtime", "instructions": instructions, "output_modalities": ["audio"], "audio": audio});
    let socket = connect_to_openai(endpoint, &url).await?;
    Ok((socket, json!({"type": "session.update", "session": session}), Box::new(Realtime::default())))
}

#[derive(Default)]
struct Realtime {
    /// The items of the latest answer, each with the samples that have come for it.
    items: Vec<(Json, usize)>,
    is_answering: bool,
    /// Answers that were cancelled and are not done yet.
    cancelled: usize,
    /// The item that was last cut back.
    truncated: Option<Json>,
}

impl Protocol for Realtime {
    fn read(&mut self, message: &Json, wire: &mut Wire) -> Result<(), VendorError> {
        let (response, is_wanted) = (&message["response"], self.cancelled == 0);
        match message["type"].as_str().unwrap_or_default() {
            "session.updated" => wire.is_ready = true,
            "response.output_audio.delta" if is_wanted => {
                let audio = wire.decode(&message["delta"])?;
                match self.items.last_mut() {
                    Some((id, samples)) if *id == message["item_id"] => *samples += audio.samples().len(),
                    _ => self.items.push((message["item_id"].clone(), audio.samples().len())),
                }
                wire.give(Output::Audio(audio));
            }
            "response.output_audio_transcript.delta" if is_wanted => {
                wire.give(Output::Words(message["delta"].as_str().unwrap_or_default().into()));
            }
            // An answer may have two items, and nothing else parts their words.
            "response.output_audio_transcript.done" if is_wanted => wire.give(Output::Words(" ".into())),
            "response.done" => {
                let usage = &response["usage"];
                wire.charge([
                    &usage["input_tokens"],
                    &usage["input_token_details"]["cached_tokens"],
                    &usage["output_tokens"],
                ]);
                if !is_wanted {
                    self.cancelled -= 1;
                } else if response["status"] == "failed" {
                    return Err(failure(&response["status_details"]["error"]));
                } else {
                    self.is_answering = false;
                    wire.give(Output::Done { is_whole: response["status"] == "completed" });
                }
            }
            // Its first audio crossed our cancelling, so none of it was heard.
            "response.output_audio.delta" if self.truncated.as_ref() != Some(&message["item_id"]) => {
                self.truncate(message["item_id"].clone(), 0, wire);
            }
            "error" if message["error"]["code"] != "response_cancel_not_active" => {
                return Err(failure(&message["error"]));
            }
            _ => {}
        }
        Ok(())
    }

    fn note(&mut self, text: &str, wire: &mut Wire) {
        // A note may quote the other party, so it is not given the system's authority.
        let item = json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]});
        wire.send(json!({"type": "conversation.item.create", "item": item}));
    }

    fn ask(&mut self, turn: Option<&Audio>, wire: &mut Wire) {
        if let Some(turn) = turn {
            let audio = BASE64_STANDARD.encode(G711::MuLaw.encode(turn));
            wire.send(json!({"type": "input_audio_buffer.append", "audio": audio}));
            wire.send(json!({"type": "input_audio_buffer.commit"}));
        }
        wire.send(json!({"type": "response.create"}));
        (self.items, self.is_answering, wire.pcm) = (Vec::new(), true, Default::default());
    }

    fn cut(&mut self, played: Duration, wire: &mut Wire) {
        if std::mem::take(&mut self.is_answering) {
            self.cancelled += 1;
            wire.send(json!({"type": "response.cancel"}));
        }
        let mut left = RATE.samples_in(played);
        for (id, samples) in std::mem::take(&mut self.items) {
            // A point past an item's end is an error.
            self.truncate(id, left.min(samples), wire);
            left = left.saturating_sub(samples);
        }
    }
}

impl Realtime {
    fn truncate(&mut self, id: Json, samples: usize, wire: &mut Wire) {
        let end = RATE.duration_of(samples).as_millis() as u64;
        wire.send(
            json!({"type": "conversation.item.truncate", "item_id": id, "content_index": 0, "audio_end_ms": end}),
        );
        self.truncated = Some(id);
    }
}
