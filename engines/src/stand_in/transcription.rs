//! Recognisers that take a whole file.

use std::collections::HashMap;
use std::io::Cursor;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, Uri};
use earwitness_media_core::sample_from_i16;
use serde_json::json;

use super::Shared;
use super::deepgram::{channel, check_nova};
use super::sounds::{self, Heard};
use super::wire::{Answer, Refusal, UUID, query};

const JSON: &str = "application/json";

/// The words in a WAV file, and its length in seconds.
fn hear(shared: &Shared, file: &[u8]) -> Result<(Vec<Heard>, f64), Refusal> {
    let read = hound::WavReader::new(Cursor::new(file)).and_then(|mut wav| {
        let samples = wav.samples().map(|sample| sample.map(sample_from_i16)).collect::<Result<Vec<_>, _>>()?;
        Ok((samples, wav.spec().sample_rate as usize))
    });
    let (samples, rate) = read.map_err(|_| shared.refuse("the audio cannot be decoded"))?;
    shared.require(samples.len() * 10 >= rate, "the audio is shorter than 0.1 s")?;
    let told = shared.lock().told.clone();
    Ok((sounds::words(&samples, rate, 0.0, told.as_deref()), samples.len() as f64 / rate as f64))
}

pub(super) async fn deepgram(State(shared): State<Shared>, headers: HeaderMap, uri: Uri, body: Bytes) -> Answer {
    shared.authorise(&headers, "authorization", "Token ")?;
    check_nova(&shared, &query(&uri), &[])?;
    let (words, duration) = hear(&shared, &body)?;
    let metadata = json!({
        "request_id": UUID, "sha256": "", "created": "2027-01-01T00:00:00Z", "duration": duration, "channels": 1,
        "models": [UUID], "model_info": {},
    });
    let answer = json!({"metadata": metadata, "results": {"channels": [channel(&words)]}});
    shared.respond(JSON, answer.to_string().into()).await
}

pub(super) async fn openai(State(shared): State<Shared>, headers: HeaderMap, body: Bytes) -> Answer {
    shared.authorise(&headers, "authorization", "Bearer ")?;
    let form = form(&headers, &body).ok_or_else(|| shared.refuse("the body is not a multipart form"))?;
    let field = |name: &str| form.get(name).and_then(|value| str::from_utf8(value).ok());
    let (extras, formats): (&[&str], &[&str]) = match field("model") {
        Some("gpt-transcribe") => (&["languages[]", "include[]"], &["json"]),
        Some("gpt-4o-transcribe" | "gpt-4o-mini-transcribe") => (&["language", "include[]"], &["json"]),
        Some("whisper-1") => (&["language"], &["json", "verbose_json"]),
        _ => return Err(shared.refuse("no such model")),
    };
    shared.only(form.keys(), &[&["file", "model", "response_format"][..], extras].concat())?;
    let format = field("response_format").unwrap_or("json");
    shared.require(formats.contains(&format), "the model lacks that response_format")?;

    let (words, duration) = hear(&shared, form.get("file").copied().unwrap_or_default())?;
    let (text, logprob) = (sounds::text(&words), 0.9_f64.ln());
    let answer = if format == "verbose_json" {
        let segment = json!({
            "id": 0, "seek": 0, "start": 0.0, "end": duration, "text": text, "tokens": [], "temperature": 0.0,
            "avg_logprob": logprob, "compression_ratio": 1.0, "no_speech_prob": 0.01,
        });
        json!({"text": text, "language": "english", "duration": duration, "segments": [segment]})
    } else if field("include[]") == Some("logprobs") {
        let logprobs: Vec<_> = words.iter().map(|heard| json!({"token": heard.word, "logprob": logprob})).collect();
        json!({"text": text, "logprobs": logprobs})
    } else {
        json!({"text": text})
    };
    shared.respond(JSON, answer.to_string().into()).await
}

/// The fields of a form. The file must have a name that shows its format.
fn form<'a>(headers: &HeaderMap, body: &'a [u8]) -> Option<HashMap<String, &'a [u8]>> {
    let split = |bytes: &'a [u8], at: &str| {
        let start = bytes.windows(at.len()).position(|window| window == at.as_bytes())?;
        Some((&bytes[..start], &bytes[start + at.len()..]))
    };
    let boundary = headers.get(CONTENT_TYPE)?.to_str().ok()?.strip_prefix("multipart/form-data; boundary=")?;
    let (mut rest, mut fields) = (body.strip_prefix(format!("--{boundary}").as_bytes())?, HashMap::new());
    while !rest.starts_with(b"--") {
        let (part, later) = split(rest, &format!("\r\n--{boundary}"))?;
        let (head, value) = split(part, "\r\n\r\n")?;
        let head = str::from_utf8(head).ok()?;
        let name = head.strip_prefix("\r\nContent-Disposition: form-data; name=\"")?.split('"').next()?;
        (name != "file" || head.contains(".wav\"")).then(|| fields.insert(name.to_owned(), value))?;
        rest = later;
    }
    Some(fields)
}
