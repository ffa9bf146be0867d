//! A user's endpoint for webhooks, which checks each signature as Standard Webhooks specifies.

use std::future::pending;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ring::hmac;
use serde_json::Value;
use tokio::net::TcpListener;

use crate::client::eventually;

pub const SECRET: &str = "whsec_ZWFyd2l0bmVzcyB0ZXN0IGtleSwgMzIgYnl0ZXMhISE=";

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Answer {
    #[default]
    Take,
    Fail,
    /// A redirect, with a wish to be left alone for three seconds.
    Deflect,
    Hang,
}

#[derive(Debug, Clone)]
pub struct Post {
    pub path: String,
    pub id: String,
    pub timestamp: i64,
    pub signatures: String,
    pub body: String,
    pub answer: Answer,
}

impl Post {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    pub fn is_signed_with(&self, secret: &str) -> bool {
        let signature = sign(secret, &self.id, self.timestamp, &self.body);
        self.signatures.split(' ').any(|given| given == signature)
    }
}

pub fn sign(secret: &str, id: &str, timestamp: i64, body: &str) -> String {
    let key = hmac::Key::new(hmac::HMAC_SHA256, &STANDARD.decode(secret.trim_start_matches("whsec_")).unwrap());
    format!("v1,{}", STANDARD.encode(hmac::sign(&key, format!("{id}.{timestamp}.{body}").as_bytes())))
}

pub struct Receiver {
    pub url: String,
    state: Arc<Mutex<(Answer, Vec<Post>)>>,
}

impl Receiver {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let receiver = Self { url: format!("http://{}/hook", listener.local_addr().unwrap()), state: Arc::default() };
        let state = receiver.state.clone();
        let receive = async move |uri: Uri, headers: HeaderMap, body: String| {
            let [id, timestamp, signatures] = ["webhook-id", "webhook-timestamp", "webhook-signature"]
                .map(|name| headers[name].to_str().unwrap().to_owned());
            let answer = state.lock().unwrap().0;
            let post =
                Post { path: uri.to_string(), id, timestamp: timestamp.parse().unwrap(), signatures, body, answer };
            state.lock().unwrap().1.push(post);
            match answer {
                Answer::Take => StatusCode::NO_CONTENT.into_response(),
                Answer::Fail => StatusCode::SERVICE_UNAVAILABLE.into_response(),
                Answer::Deflect => ([("retry-after", "3")], Redirect::temporary("/elsewhere")).into_response(),
                Answer::Hang => pending().await,
            }
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(receive)).into_future());
        receiver
    }

    /// How it answers from now on.
    pub fn answer(&self, answer: Answer) {
        self.state.lock().unwrap().0 = answer;
    }

    /// Every post so far about the call at this path.
    pub fn posts(&self, call: &str) -> Vec<Post> {
        let is_about = |post: &&Post| call.ends_with(post.json()["data"]["id"].as_str().unwrap());
        self.state.lock().unwrap().1.iter().filter(is_about).cloned().collect()
    }

    /// Waits for a post of this type that gets this answer.
    pub async fn post(&self, call: &str, kind: &str, answer: Answer) -> Post {
        let wanted = |post: &Post| post.answer == answer && post.json()["type"] == kind;
        let post = eventually(&format!("{kind} of {call}"), async || self.posts(call).into_iter().find(wanted)).await;
        assert!(post.is_signed_with(SECRET), "{post:?}");
        post
    }
}
