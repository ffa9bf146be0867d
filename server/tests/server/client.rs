//! The HTTP API, as a user's program sees it.

use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::{Method, RequestBuilder};
use serde_json::Value;
use tokio::time::{Instant, sleep};

/// Long enough for a machine that is busy with other work.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub struct Api {
    http: reqwest::Client,
    base: String,
    token: Option<String>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
    pub json: Value,
}

impl Api {
    pub fn new(base: impl Into<String>, token: Option<&str>) -> Self {
        #[allow(deprecated, reason = "it is the provider that the server uses")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(PATIENCE).build().unwrap();
        Self { http, base: base.into(), token: token.map(str::to_owned) }
    }

    pub fn with_token(&self, token: Option<&str>) -> Self {
        Self { token: token.map(str::to_owned), ..self.clone() }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.base));
        self.token.iter().fold(request, RequestBuilder::bearer_auth)
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub async fn get_with(&self, path: &str, header: &str, value: &str) -> Reply {
        Reply::to(self.request(Method::GET, path).header(header, value)).await
    }

    pub async fn post(&self, path: &str, body: &Value) -> Reply {
        Reply::to(self.request(Method::POST, path).body(body.to_string())).await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::DELETE, path)).await
    }

    pub async fn place_with_key(&self, order: &Value, key: &str) -> Reply {
        Reply::to(self.request(Method::POST, "/v1/calls").header("Idempotency-Key", key).body(order.to_string())).await
    }

    /// Places a call that must be accepted, and returns its path.
    pub async fn place(&self, order: &Value) -> String {
        self.post("/v1/calls", order).await.path()
    }

    /// The call, once it has this status.
    pub async fn once(&self, call: &str, status: &str) -> Value {
        self.when(call, |call| call["status"] == status).await
    }

    /// What is at `path`, once it passes the test.
    pub async fn when(&self, path: &str, test: impl Fn(&Value) -> bool) -> Value {
        eventually(path, async || Some(self.get(path).await.json).filter(&test)).await
    }

    /// A call's events, to its end.
    pub async fn events(&self, call: &str) -> Vec<Value> {
        self.get(&format!("{call}/events")).await.events()
    }
}

impl Reply {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let bytes = response.bytes().await.unwrap().to_vec();
        Self { status, headers, json: serde_json::from_slice(&bytes).unwrap_or_default(), bytes }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into()
    }

    /// The path of the call that was accepted.
    #[track_caller]
    pub fn path(&self) -> String {
        assert_eq!(self.status, 201, "{}", self.json);
        self.headers["location"].to_str().unwrap().into()
    }

    pub fn events(&self) -> Vec<Value> {
        self.text().lines().filter_map(|line| serde_json::from_str(line.strip_prefix("data:")?).ok()).collect()
    }

    /// Problem details with this status and code, whose detail says `words`.
    #[track_caller]
    pub fn assert_problem(&self, status: u16, code: &str, words: &str) {
        assert_eq!((self.status, self.json["code"].as_str()), (status, Some(code)), "{}", self.text());
        assert_eq!(
            (&self.headers["content-type"], &self.json["status"]),
            (&"application/problem+json".parse().unwrap(), &status.into())
        );
        assert!(self.json["detail"].as_str().unwrap().contains(words), "{words:?} is not in {}", self.json);
    }
}

/// Asks until there is an answer.
pub async fn eventually<T>(what: &str, mut ask: impl AsyncFnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(answer) = ask().await {
            return answer;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        sleep(Duration::from_millis(50)).await;
    }
}
