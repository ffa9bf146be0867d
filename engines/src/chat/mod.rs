//! Language models behind OpenAI's chat completions protocol, which Gemini, Ollama and llama.cpp speak too.

mod answer;
mod events;

use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, RequestBuilder};
use serde_json::{Map, Value as Json, json};

use crate::Meter;
use crate::cloud::{self, VendorError};
use crate::model::{Endpoint, Tool, ToolCall};
pub use answer::{Answer, Piece};

/// One message of a prompt.
#[derive(Debug, Clone, PartialEq)]
pub enum Message {
    /// The instructions. Many servers take this only as the first message.
    System(String),
    /// The other party.
    User(String),
    /// The model's own words, and the tools that it asked for.
    Assistant(String, Vec<ToolCall>),
    /// The output for the call with this id.
    Tool(String, String),
}

/// One model. All calls share it, and so its connections.
pub struct ChatModel {
    endpoint: Endpoint,
    client: Client,
    options: Map<String, Json>,
}

impl ChatModel {
    /// `options`, such as `temperature`, go into each request as they are.
    pub fn new(endpoint: Endpoint, options: Map<String, Json>) -> Self {
        Self { client: cloud::client(&endpoint.url), endpoint, options }
    }

    /// Opens a connection for the next request to use. Whether the server answers does not matter.
    pub async fn connect(&self) {
        if let Ok(response) = self.authorised(self.client.get(self.endpoint.at("models"))).send().await {
            _ = cloud::body(response).await;
        }
    }

    /// Starts an answer. Dropping it, or this future, cancels the request, and what it used is still counted.
    pub async fn ask(&self, messages: &[Message], tools: &[Tool], meter: &Meter) -> Result<Answer<'_>, VendorError> {
        let mut request = Json::Object(self.options.clone());
        request["model"] = json!(self.endpoint.model);
        request["messages"] = messages.iter().map(Message::to_json).collect();
        (request["stream"], request["stream_options"]) = (json!(true), json!({"include_usage": true}));
        // OpenAI refuses an empty list.
        if !tools.is_empty() {
            request["tools"] =
                tools.iter().map(|tool| json!({"type": "function", "function": tool.declaration()})).collect();
        }
        let body = request.to_string();
        let mut bill = answer::Bill::new(&self.endpoint, meter, body.len());
        let request = self.client.post(self.endpoint.at("chat/completions")).header(CONTENT_TYPE, "application/json");
        let response = cloud::send(self.authorised(request).body(body)).await.inspect_err(|_| bill.waive())?;
        Ok(Answer::new(response, bill))
    }

    fn authorised(&self, request: RequestBuilder) -> RequestBuilder {
        match &self.endpoint.key {
            Some(key) => request.bearer_auth(key.expose()),
            None => request,
        }
    }
}

impl Message {
    fn to_json(&self) -> Json {
        match self {
            Self::System(text) => json!({"role": "system", "content": text}),
            Self::User(text) => json!({"role": "user", "content": text}),
            Self::Tool(id, output) => json!({"role": "tool", "tool_call_id": id, "content": output}),
            Self::Assistant(text, calls) if calls.is_empty() => json!({"role": "assistant", "content": text}),
            Self::Assistant(text, calls) => {
                let calls = calls.iter().map(|ToolCall { id, name, arguments, echo }| {
                    let mut call =
                        json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments}});
                    if let Some(echo) = echo {
                        call["extra_content"] = echo.clone();
                    }
                    call
                });
                let content = Some(text).filter(|text| !text.is_empty());
                json!({"role": "assistant", "content": content, "tool_calls": calls.collect::<Json>()})
            }
        }
    }
}
