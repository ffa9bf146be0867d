//! ElevenLabs' and OpenAI's voices.

use axum::Json;
use axum::extract::ws::{Message, WebSocket};
use axum::extract::{Path, State, WebSocketUpgrade};
use axum::http::{HeaderMap, Uri};
use base64::prelude::{BASE64_STANDARD, Engine};
use earwitness_media_core::SampleRate;
use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::sounds::speech;
use super::wire::{Answer, BEFORE_CUT, CHUNK, PAGE, Refusal, query};
use super::{Fault, Shared, StandIn};
use crate::cloud::Pcm16;

const OPENAI_VOICES: [&str; 10] =
    ["alloy", "ash", "ballad", "coral", "echo", "sage", "shimmer", "verse", "marin", "cedar"];

impl Shared {
    /// The raw audio for `text`, after 100 ms of silence.
    fn say(&self, text: Option<&str>, rate: SampleRate) -> Result<Vec<u8>, Refusal> {
        let text = text.filter(|text| (1..=4_096).contains(&text.trim().chars().count()));
        let text = text.ok_or_else(|| self.refuse("the text is empty or too long"))?;
        self.lock().log.texts.push(text.to_owned());
        Ok([vec![0; rate.hz() as usize / 5], Pcm16::encode(speech(text, rate).samples())].concat())
    }

    fn only_fields(&self, body: &Value, known: &[&str]) -> Result<(), Refusal> {
        self.only(body.as_object().into_iter().flat_map(|object| object.keys()), known)
    }

    fn one_of(&self, value: &Value, known: &[&str], what: &str) -> Result<(), Refusal> {
        self.require(value.as_str().is_some_and(|value| known.contains(&value)), &format!("no such {what}"))
    }
}

pub(super) async fn elevenlabs(
    State(shared): State<Shared>,
    Path(voice): Path<String>,
    headers: HeaderMap,
    uri: Uri,
    Json(body): Json<Value>,
) -> Answer {
    shared.authorise(&headers, "xi-api-key", "")?;
    shared.require(voice == StandIn::VOICE_ID, "no such voice")?;
    shared.only_fields(&body, &["text", "model_id", "language_code"])?;
    shared.one_of(&body["model_id"], &["eleven_flash_v2_5", "eleven_multilingual_v2"], "model")?;
    let takes_language = body["model_id"] != "eleven_multilingual_v2";
    shared.require(takes_language || body["language_code"].is_null(), "the model takes no language_code")?;
    // The format goes in the query, and without it the answer is MP3.
    let rate = query(&uri).get("output_format").and_then(|format| format.strip_prefix("pcm_")?.parse().ok());
    match rate.and_then(|hz| SampleRate::new(hz).ok()) {
        Some(rate) => shared.respond("audio/pcm", shared.say(body["text"].as_str(), rate)?).await,
        None => shared.respond("audio/mpeg", b"ID3".into()).await,
    }
}

pub(super) async fn openai(State(shared): State<Shared>, headers: HeaderMap, Json(body): Json<Value>) -> Answer {
    shared.authorise(&headers, "authorization", "Bearer ")?;
    shared.only_fields(&body, &["model", "voice", "input", "response_format"])?;
    shared.one_of(&body["model"], &["gpt-4o-mini-tts", "tts-1", "tts-1-hd"], "model")?;
    shared.one_of(&body["voice"], &OPENAI_VOICES, "voice")?;
    if body["response_format"] != "pcm" {
        return shared.respond("audio/mpeg", b"ID3".into()).await;
    }
    shared.respond("audio/pcm", shared.say(body["input"].as_str(), SampleRate::HZ_24000)?).await
}

pub(super) async fn realtime(
    State(shared): State<Shared>,
    headers: HeaderMap,
    uri: Uri,
    ws: WebSocketUpgrade,
) -> Answer {
    shared.authorise(&headers, "authorization", "Bearer ")?;
    shared.require(query(&uri).get("model").is_some_and(|model| model.starts_with("gpt-realtime")), "no such model")?;
    shared.admit().await?;
    Ok(ws.on_upgrade(move |socket| converse(shared, socket)))
}

async fn converse(shared: Shared, socket: WebSocket) {
    let (mut incoming, out) = shared.split(socket);
    let send = |kind: &str, mut event: Value| {
        (event["type"], event["event_id"]) = (kind.into(), "event_1".into());
        out.send(event);
    };
    let fail =
        |code: &str| send("error", json!({"error": {"type": "invalid_request_error", "code": code, "message": code}}));
    send("session.created", json!({"session": {"type": "realtime"}}));
    while let Some(Ok(message)) = incoming.next().await {
        let Message::Text(request) = message else { continue };
        let Ok((text, audio)) = read_aloud(&shared, &serde_json::from_str(request.as_str()).unwrap_or_default()) else {
            fail("invalid_value");
            continue;
        };
        let fault = shared.next_fault();
        let length = match fault {
            Some(Fault::Cut | Fault::StallMidway) => audio.len() / 2,
            Some(Fault::Busy(_) | Fault::Stall | Fault::Garbage) => 0,
            _ => audio.len(),
        };
        send("response.created", json!({"response": {"id": "resp_1", "status": "in_progress"}}));
        for chunk in audio[..length].chunks(CHUNK) {
            let delta = BASE64_STANDARD.encode(chunk);
            let event = json!({"response_id": "resp_1", "item_id": "item_1", "output_index": 0, "content_index": 0, "delta": delta});
            send("response.output_audio.delta", event);
        }
        match fault {
            Some(Fault::Cut) => return sleep(BEFORE_CUT).await,
            Some(Fault::Busy(_)) => fail("rate_limit_exceeded"),
            Some(Fault::Garbage) => out.send_message(Message::text(PAGE)),
            Some(Fault::Stall | Fault::StallMidway) => {}
            _ => {
                let transcript = if fault == Some(Fault::Reword) { format!("Sure! {text}") } else { text };
                let content = json!([{"type": "output_audio", "transcript": transcript}]);
                let output = json!([{"type": "message", "role": "assistant", "content": content}]);
                send("response.done", json!({"response": {"id": "resp_1", "status": "completed", "output": output}}));
            }
        }
    }
}

/// The JSON string on the last line of the instructions, and its audio.
fn read_aloud(shared: &Shared, request: &Value) -> Result<(String, Vec<u8>), Refusal> {
    let (response, output) = (&request["response"], &request["response"]["audio"]["output"]);
    shared.one_of(&request["type"], &["response.create"], "event")?;
    shared.only_fields(response, &["conversation", "input", "instructions", "output_modalities", "audio"])?;
    shared.require(response["output_modalities"] == json!(["audio"]), "the modalities are audio or text")?;
    shared.require(output["format"] == json!({"type": "audio/pcm", "rate": 24_000}), "PCM is at 24 kHz")?;
    shared.one_of(&output["voice"], &OPENAI_VOICES, "voice")?;
    let line = response["instructions"].as_str().and_then(|all| all.lines().next_back()).unwrap_or_default();
    let text: String = serde_json::from_str(line).unwrap_or_default();
    shared.say(Some(&text), SampleRate::HZ_24000).map(|audio| (text, audio))
}
