//! Requests to carriers' APIs. Nothing is retried here, and every error says whether the carrier may have acted.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, StatusCode};
use bytes::{Bytes, BytesMut};
use reqwest::{Client, RequestBuilder};
use rustls::{ClientConfig, RootCertStore};
use serde_json::Value;
use url::{Url, form_urlencoded};

use crate::CarrierError;
use crate::public_url::is_loopback;

pub(crate) const FORM: &str = "application/x-www-form-urlencoded";
pub(crate) const JSON: &str = "application/json";

const MAX_REPLY_BYTES: usize = 1 << 20;
const MAX_MESSAGE_CHARS: usize = 300;

pub(crate) enum Auth {
    Basic(String, String),
    Bearer(String),
}

/// JSON pointers to the parts of an error's body.
pub(crate) struct ErrorShape {
    pub code: &'static str,
    pub message: &'static str,
}

pub(crate) struct Rest {
    base: Url,
    auth: Auth,
    errors: ErrorShape,
    timeout: Duration,
    /// Made on first use, since reading the system's roots takes a while.
    client: OnceLock<Client>,
}

impl Rest {
    /// An API whose paths all start with `prefix` under the web address `url`.
    pub(crate) fn new(url: Url, prefix: &[&str], auth: Auth, errors: ErrorShape, timeout: Duration) -> Self {
        Self { base: join(url, prefix), auth, errors, timeout, client: OnceLock::new() }
    }

    pub(crate) fn url(&self, path: &[&str]) -> Url {
        join(self.base.clone(), path)
    }

    pub(crate) async fn get(&self, url: Url) -> Result<Value, CarrierError> {
        self.send(self.request(Method::GET, url)).await
    }

    pub(crate) async fn delete(&self, url: Url) -> Result<Value, CarrierError> {
        self.send(self.request(Method::DELETE, url)).await
    }

    pub(crate) async fn form(&self, url: Url, fields: &[(&str, &str)]) -> Result<Value, CarrierError> {
        self.send(self.request(Method::POST, url).header(CONTENT_TYPE, FORM).body(form(fields))).await
    }

    /// Sends an object, without its null fields.
    pub(crate) async fn json(&self, method: Method, url: Url, mut body: Value) -> Result<Value, CarrierError> {
        drop_nulls(&mut body);
        self.send(self.request(method, url).header(CONTENT_TYPE, JSON).body(body.to_string())).await
    }

    fn request(&self, method: Method, url: Url) -> RequestBuilder {
        let request = self.client.get_or_init(|| client(&self.base)).request(method, url).timeout(self.timeout);
        match &self.auth {
            Auth::Basic(user, password) => request.basic_auth(user, Some(password)),
            Auth::Bearer(token) => request.bearer_auth(token),
        }
    }

    async fn send(&self, request: RequestBuilder) -> Result<Value, CarrierError> {
        let (status, body) = exchange(request).await?;
        let body: Value = serde_json::from_slice(&body).unwrap_or_default();
        if status.is_success() {
            return Ok(body);
        }
        let message = text_at(&body, self.errors.message).map(|message| masked(&message));
        let message = message.unwrap_or_else(|| status.canonical_reason().unwrap_or("no reason given").into());
        // A gateway may give up on a request that is still being carried out.
        if status.is_server_error() || status == StatusCode::REQUEST_TIMEOUT {
            return Err(CarrierError::Uncertain(format!("HTTP {}: {message}", status.as_u16())));
        }
        let code = text_at(&body, self.errors.code).map(|code| masked(&code));
        Err(CarrierError::Refused { status: status.as_u16(), code, message })
    }
}

fn join(mut url: Url, path: &[&str]) -> Url {
    url.path_segments_mut().expect("a web address has a path").pop_if_empty().extend(path);
    url
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

pub(crate) fn form(fields: &[(&str, &str)]) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
}

/// The string or number at a JSON pointer.
pub(crate) fn text_at(value: &Value, pointer: &str) -> Option<String> {
    match value.pointer(pointer)? {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// A part of a successful reply that must be there.
pub(crate) fn expect_at(reply: &Value, pointer: &str) -> Result<String, CarrierError> {
    text_at(reply, pointer).ok_or_else(|| CarrierError::Uncertain(format!("the reply has no {pointer}")))
}

/// Takes a refusal that means "that call is over" for success.
pub(crate) fn or_gone<T>(reply: Result<T, CarrierError>, codes: &[&str]) -> Result<(), CarrierError> {
    match reply {
        Ok(_) | Err(CarrierError::Refused { status: 404, .. }) => Ok(()),
        Err(CarrierError::Refused { code: Some(code), .. }) if codes.contains(&code.as_str()) => Ok(()),
        Err(error) => Err(error),
    }
}

/// Sends one request and reads the whole reply.
pub(crate) async fn exchange(request: RequestBuilder) -> Result<(StatusCode, Bytes), CarrierError> {
    let mut response = request.send().await.map_err(classify)?;
    let mut body = BytesMut::new();
    while let Some(chunk) = response.chunk().await.map_err(classify)? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_REPLY_BYTES {
            return Err(CarrierError::Uncertain("the reply is over 1 MiB".into()));
        }
    }
    Ok((response.status(), body.freeze()))
}

fn classify(error: reqwest::Error) -> CarrierError {
    // The URL may hold a phone number.
    let error = error.without_url();
    let root = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source()).last();
    let cause = masked(&root.map(ToString::to_string).unwrap_or_default());
    if error.is_builder() {
        CarrierError::Invalid(format!("a credential or address cannot be sent: {cause}"))
    } else if error.is_connect() {
        CarrierError::Unreachable(cause)
    } else {
        CarrierError::Uncertain(cause)
    }
}

/// A client for the API at `url`. It obeys the usual proxy variables, except on loopback.
pub(crate) fn client(url: &Url) -> Client {
    let builder = Client::builder()
        .tls_backend_preconfigured(ClientConfig::clone(&tls()))
        .user_agent(concat!("earwitness/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
        // On a kept connection that has gone stale, nobody could tell whether the request arrived.
        .pool_max_idle_per_host(0)
        .connect_timeout(Duration::from_secs(4));
    if is_loopback(url) { builder.no_proxy() } else { builder }.build().expect("TLS is already set up")
}

/// TLS with the system's roots.
pub(crate) fn tls() -> Arc<ClientConfig> {
    static TLS: OnceLock<Arc<ClientConfig>> = OnceLock::new();
    Arc::clone(TLS.get_or_init(|| tls_with(RootCertStore::empty())))
}

/// TLS with `roots` and the system's.
pub(crate) fn tls_with(mut roots: RootCertStore) -> Arc<ClientConfig> {
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone")]
    let config = ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .with_safe_default_protocol_versions()
        .expect("ring supports the default versions")
        .with_root_certificates(roots)
        .with_no_client_auth();
    Arc::new(config)
}

/// A carrier's text, fit for a log: one short line, in which a phone number keeps only its last two digits.
pub(crate) fn masked(text: &str) -> String {
    let mut chars: Vec<_> =
        text.chars().take(MAX_MESSAGE_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect();
    for run in chars.split_mut(|c| !c.is_ascii_digit() && !" -.()".contains(*c)) {
        if run.iter().filter(|c| c.is_ascii_digit()).count() >= 7 {
            run.iter_mut().rev().filter(|c| c.is_ascii_digit()).skip(2).for_each(|digit| *digit = '*');
        }
    }
    chars.into_iter().collect()
}
