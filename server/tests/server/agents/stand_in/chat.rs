//! OpenAI's streamed chat completions, as strict about the order of messages as the strictest local models are.

use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{KEY, ensure, items, only, serve};

/// What the model does with one request.
#[derive(Clone)]
pub enum Move {
    Say(String),
    /// Words, then calls of tools in fragments, as OpenAI sends them.
    Call(&'static str, Vec<(&'static str, Value)>),
    /// Calls that each come whole, with no index or id and with a signature, as Gemini's may.
    CallWhole(Vec<(&'static str, Value)>),
    /// The connection breaks after these words.
    Cut(&'static str),
    /// The stream stays open after these words.
    Stall(&'static str),
    /// The model reaches its limit of tokens after these words.
    RunOut(&'static str),
    /// A 429 that asks for this many seconds.
    Busy(u32),
    After(Duration, Box<Move>),
}

pub fn say(text: &str) -> Move {
    Move::Say(text.into())
}

type Script = dyn Fn(&Asked) -> Move + Send + Sync;

/// A request that was found valid.
#[derive(Clone)]
pub struct Asked {
    /// How many came before it.
    pub place: usize,
    pub body: Value,
}

impl Asked {
    /// The last message: the callee's turn with its note, or a tool's output.
    pub fn last(&self) -> &str {
        items(&self.body["messages"]).last().unwrap()["content"].as_str().unwrap()
    }

    pub fn tools(&self) -> Vec<&str> {
        items(&self.body["tools"]).map(|tool| tool["function"]["name"].as_str().unwrap()).collect()
    }
}

#[derive(Clone)]
pub struct Chat {
    pub url: String,
    script: Arc<Script>,
    asked: Arc<Mutex<Vec<Asked>>>,
}

impl Chat {
    pub async fn start(script: impl Fn(&Asked) -> Move + Send + Sync + 'static) -> Self {
        let chat = Self { url: String::new(), script: Arc::new(script), asked: Arc::default() };
        let url = serve(Router::new().route("/v1/chat/completions", post(complete)).with_state(chat.clone())).await;
        Self { url: url + "/v1", ..chat }
    }

    /// Its entry in `[[agents]]`.
    pub fn agent(&self) -> Value {
        json!({"use": "openai:gpt-test", "url": self.url, "key": KEY, "price": {"input": 1, "output": 2}})
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }
}

fn refuse(status: StatusCode, message: &str) -> Response {
    (status, Json(json!({"error": {"message": message, "type": "invalid_request_error", "param": null, "code": null}})))
        .into_response()
}

async fn complete(State(chat): State<Chat>, headers: HeaderMap, Json(body): Json<Value>) -> Response {
    if headers.get("authorization").is_none_or(|given| *given != format!("Bearer {KEY}")) {
        return refuse(StatusCode::UNAUTHORIZED, "Incorrect API key provided");
    }
    if let Err(problem) = check(&body) {
        return refuse(StatusCode::BAD_REQUEST, &problem);
    }
    let counts = body["stream_options"]["include_usage"] == true;
    let mut next = {
        let mut all = chat.asked.lock().unwrap();
        let asked = Asked { place: all.len(), body };
        all.push(asked.clone());
        (chat.script)(&asked)
    };
    while let Move::After(delay, then) = next {
        sleep(delay).await;
        next = *then;
    }
    if let Move::Busy(seconds) = next {
        return ([("retry-after", seconds.to_string())], refuse(StatusCode::TOO_MANY_REQUESTS, "Rate limit reached"))
            .into_response();
    }
    // Chunks end anywhere: inside a line, a word or a character.
    let chunks: Vec<io::Result<Vec<u8>>> =
        events(&next, counts).as_bytes().chunks(97).map(|chunk| Ok(chunk.to_vec())).collect();
    let ending = stream::once(async move {
        match next {
            Move::Stall(_) => std::future::pending().await,
            Move::Cut(_) => {
                sleep(Duration::from_millis(50)).await;
                Err(io::Error::other("cut"))
            }
            _ => Ok(Vec::new()),
        }
    });
    ([("content-type", "text/event-stream")], Body::from_stream(stream::iter(chunks).chain(ending))).into_response()
}

fn check(body: &Value) -> Result<(), String> {
    only(
        body,
        "model messages stream stream_options tools tool_choice temperature reasoning_effort max_completion_tokens",
    )?;
    ensure(body["model"].is_string() && body["stream"] == true, "a model and a stream are needed")?;
    ensure(body["tools"].as_array().is_none_or(|tools| !tools.is_empty()), "Invalid 'tools': empty array")?;
    for tool in items(&body["tools"]) {
        only(tool, "type function")?;
        only(&tool["function"], "name description parameters strict")?;
        ensure(tool["type"] == "function" && tool["function"]["parameters"]["type"] == "object", "Invalid schema")?;
    }
    let (mut before, mut unanswered) = ("", Vec::new());
    for message in items(&body["messages"]) {
        only(message, "role content tool_calls tool_call_id")?;
        let role = message["role"].as_str().unwrap_or_default();
        let follows = matches!(
            (before, role),
            ("", "system")
                | ("" | "system" | "assistant", "user")
                | ("user" | "tool", "assistant")
                | ("assistant" | "tool", "tool")
        );
        ensure(follows, "Conversation roles must alternate")?;
        ensure(message["content"].is_string() || message["tool_calls"].is_array(), "content is needed")?;
        let waiting = unanswered.len();
        unanswered.retain(|id| *id != &message["tool_call_id"]);
        ensure(
            if role == "tool" { unanswered.len() + 1 == waiting } else { waiting == 0 },
            "Each tool call needs one answer",
        )?;
        unanswered.extend(items(&message["tool_calls"]).map(|call| &call["id"]));
        before = role;
    }
    ensure(matches!(before, "user" | "tool") && unanswered.is_empty(), "The last message must call for an answer")
}

fn events(answer: &Move, counts: bool) -> String {
    let (text, calls, finish) = match answer {
        Move::Say(text) => (text.as_str(), &[][..], Some("stop")),
        Move::Call(text, calls) => (*text, &calls[..], Some("tool_calls")),
        Move::CallWhole(calls) => ("", &calls[..], Some("stop")),
        Move::RunOut(text) => (*text, &[][..], Some("length")),
        Move::Cut(text) | Move::Stall(text) => (*text, &[][..], None),
        Move::Busy(_) | Move::After(..) => unreachable!("these send no stream"),
    };
    let in_tokens = |text: &str| text.chars().collect::<Vec<_>>().chunks(3).map(String::from_iter).collect::<Vec<_>>();
    let mut deltas = vec![json!({"role": "assistant", "content": ""}), json!({"reasoning": "Never to be spoken."})];
    deltas.extend(in_tokens(text).into_iter().map(|token| json!({"content": token})));
    for (index, (name, arguments)) in calls.iter().enumerate() {
        let mut fragments = Vec::new();
        if matches!(answer, Move::CallWhole(_)) {
            let function = json!({"name": name, "arguments": arguments.to_string()});
            fragments.push(
                json!({"id": "", "type": "function", "function": function, "extra_content": {"signature": name}}),
            );
        } else {
            let function = json!({"name": name, "arguments": ""});
            fragments.push(
                json!({"index": index, "id": format!("call_{name}{index}"), "type": "function", "function": function}),
            );
            let rest = in_tokens(&arguments.to_string()).into_iter();
            fragments.extend(rest.map(|part| json!({"index": index, "function": {"arguments": part}})));
        }
        deltas.extend(fragments.into_iter().map(|fragment| json!({"tool_calls": [fragment]})));
    }
    let event = |choices: Value, usage: Value| {
        let chunk = json!({"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "gpt-test", "choices": choices, "usage": usage});
        format!("data: {chunk}\r\n\r\n")
    };
    let choice = |delta: Value, finish: Option<&str>| {
        event(json!([{"index": 0, "delta": delta, "finish_reason": finish}]), Value::Null)
    };
    let mut events: String =
        [": keep-alive\n\n".to_owned()].into_iter().chain(deltas.into_iter().map(|it| choice(it, None))).collect();
    if finish.is_some() {
        events += &choice(json!({}), finish);
        if counts {
            events += &event(json!([]), json!({"prompt_tokens": 1000, "completion_tokens": 500, "total_tokens": 1500}));
        }
        events += "data: [DONE]\n\n";
    }
    events
}
