//! What language models and duplex models have in common: where one is, its tools and its price.

use serde::Deserialize;
use serde_json::{Value as Json, json};
use url::Url;

use crate::Meter;
use crate::cloud::Key;

/// One model at one address.
#[derive(Debug, Clone)]
pub struct Endpoint {
    /// The name in logs and usage, such as `openai:gpt-4o-mini`.
    pub label: String,
    /// The vendor's name for the model.
    pub model: String,
    /// The base of the API.
    pub url: Url,
    /// None for a server that needs none.
    pub key: Option<Key>,
    /// What it costs.
    pub price: Price,
}

impl Endpoint {
    /// The address of `path` under the base, with the base's own query.
    pub(crate) fn at(&self, path: &str) -> Url {
        let mut url = self.url.clone();
        url.set_path(&format!("{}/{path}", self.url.path().trim_end_matches('/')));
        url
    }

    pub(crate) fn charge(&self, meter: &Meter, tokens: Tokens) {
        let Price { input, cached, output, .. } = self.price;
        let fresh = tokens.input.saturating_sub(tokens.cached);
        let rates = [
            ("inputTokens", fresh, input),
            ("cachedTokens", tokens.cached, cached.unwrap_or(input)),
            ("outputTokens", tokens.output, output),
        ];
        for (unit, count, rate) in rates.into_iter().filter(|(_, count, _)| *count > 0) {
            meter.used(&self.label, unit, count as f64, count as f64 * rate / 1e6);
        }
    }
}

/// US dollars for a million tokens, or for a minute.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Price {
    /// Of the prompt.
    pub input: f64,
    /// Of the prompt, that the vendor had cached. The default is `input`.
    pub cached: Option<f64>,
    /// Of the answer.
    pub output: f64,
    /// Of a session with a model that listens throughout.
    pub minute: f64,
}

impl Price {
    /// A price by tokens alone.
    pub const fn tokens(input: f64, output: f64) -> Self {
        Self { input, cached: None, output, minute: 0.0 }
    }

    /// Every figure that is set.
    pub fn rates(&self) -> impl Iterator<Item = f64> {
        [self.input, self.output, self.minute].into_iter().chain(self.cached)
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tokens {
    /// With the cached ones.
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}

/// A function that a model is offered.
#[derive(Debug, Clone)]
pub struct Tool {
    /// Up to 64 letters, digits, `_` and `-`.
    pub name: String,
    /// When to use it.
    pub description: String,
    /// A JSON Schema of its arguments.
    pub parameters: Json,
}

impl Tool {
    pub(crate) fn declaration(&self) -> Json {
        json!({"name": self.name, "description": self.description, "parameters": self.parameters})
    }
}

/// A model's request to use a [`Tool`]. Nothing in it has been checked.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ToolCall {
    /// Names the answer.
    pub id: String,
    /// Which tool.
    pub name: String,
    /// JSON, if the model got it right.
    pub arguments: String,
    /// What the vendor wants back with it. Gemini refuses a request without its signature.
    pub echo: Option<Json>,
}
