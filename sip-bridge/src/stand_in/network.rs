//! A stand-in's way to the server.

use std::sync::Arc;

use axum::http::HeaderValue;
use rustls::ClientConfig;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{Connector, MaybeTlsStream, WebSocketStream, connect_async_tls_with_config};

use super::{StandInError, TIMEOUT};
use crate::streaming::READ_BUFFER_BYTES;

pub(super) type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;
pub(super) type Headers = Vec<(&'static str, String)>;

/// A webhook, signed and ready.
pub(super) struct Post {
    pub url: String,
    pub headers: Headers,
    pub body: String,
}

#[derive(Debug, Clone)]
pub(super) struct Network {
    http: reqwest::Client,
    tls: Arc<ClientConfig>,
}

impl Network {
    pub(super) fn new(tls: Arc<ClientConfig>) -> Self {
        // No proxy, because the stream cannot use one either.
        let http = reqwest::Client::builder().tls_backend_preconfigured(ClientConfig::clone(&tls)).no_proxy();
        // Nor redirects: it must reach only the address that it was given.
        Self {
            http: http
                .redirect(reqwest::redirect::Policy::none())
                .timeout(TIMEOUT)
                .build()
                .expect("TLS is already set up"),
            tls,
        }
    }

    /// Returns the body of a successful answer.
    pub(super) async fn post(&self, Post { url, headers, body }: Post) -> Result<String, StandInError> {
        let request =
            headers.into_iter().fold(self.http.post(url), |request, (name, value)| request.header(name, value));
        let response = request.body(body).send().await?;
        let (status, body) = (response.status(), response.text().await?);
        if status.is_success() { Ok(body) } else { Err(StandInError::Refused { status: status.as_u16(), body }) }
    }

    pub(super) async fn connect(&self, url: &str, headers: Headers) -> Result<Socket, StandInError> {
        let mut request = url.into_client_request()?;
        for (name, value) in headers {
            request.headers_mut().insert(name, HeaderValue::try_from(value).expect("base64 is valid in a header"));
        }
        let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES).write_buffer_size(0);
        let (no_delay, tls) = (true, Connector::Rustls(Arc::clone(&self.tls)));
        Ok(timeout(TIMEOUT, connect_async_tls_with_config(request, Some(config), no_delay, Some(tls))).await??.0)
    }
}
