//! A tool of the user's own, behind an HTTP address.

use earwitness_engines::Tool;
use earwitness_engines::cloud::{self, Key, VendorError};
use earwitness_evidence::Action;
use reqwest::Client;
use reqwest::header::CONTENT_TYPE;
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use url::Url;

use super::ledger::Output;
use crate::agents::model::web;

#[derive(Deserialize)]
#[serde(try_from = "Written")]
pub(in crate::agents) struct HttpTool {
    pub(super) offer: Tool,
    pub(super) permission: Action,
    pub(super) missing_key: Option<String>,
    url: Url,
    key: Option<Key>,
    client: Client,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    name: String,
    description: String,
    url: Url,
    permission: Action,
    #[serde(default)]
    parameters: Map<String, Json>,
    key: Option<Key>,
    key_env: Option<String>,
}

impl TryFrom<Written> for HttpTool {
    type Error = String;

    fn try_from(
        Written { name, description, url, permission, mut parameters, key, key_env }: Written,
    ) -> Result<Self, String> {
        if !(1..=64).contains(&name.len())
            || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
        {
            return Err("a tool's `name` is 1 to 64 letters, digits, _ and -".into());
        }
        if *parameters.entry("type").or_insert(json!("object")) != "object" {
            return Err("a tool's `parameters` are the JSON Schema of an object".into());
        }
        parameters.entry("properties").or_insert(json!({}));
        let key = key.or_else(|| Key::from_env(key_env.as_deref()?));
        Ok(Self {
            offer: Tool { name, description, parameters: parameters.into() },
            missing_key: key_env.filter(|_| key.is_none()),
            client: cloud::client(&url),
            url: web(url)?,
            permission,
            key,
        })
    }
}

impl HttpTool {
    /// It is never retried, as a request that failed may have done its work.
    pub(super) fn run(
        &self,
        call_id: &str,
        serial: usize,
        arguments: &Json,
    ) -> impl Future<Output = Result<Output, VendorError>> + use<> {
        let body = json!({"callId": call_id, "tool": self.offer.name, "arguments": arguments}).to_string();
        let mut request = self.client.post(self.url.clone()).header(CONTENT_TYPE, "application/json").body(body);
        request = request.header("idempotency-key", format!("{call_id}-{serial}"));
        if let Some(key) = &self.key {
            request = request.bearer_auth(key.expose());
        }
        async move {
            let body = cloud::body(cloud::send(request).await?).await?;
            let text = String::from_utf8_lossy(body.trim_ascii());
            Ok(Output { text: if text.is_empty() { "done".into() } else { text.into() }, source: None })
        }
    }
}
