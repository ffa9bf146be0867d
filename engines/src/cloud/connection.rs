//! HTTP and WebSocket connections to a vendor.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use reqwest::header::{HeaderName, HeaderValue};
use reqwest::{Client, RequestBuilder, Response};
use rustls::{ClientConfig, RootCertStore};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{Connector, MaybeTlsStream, WebSocketStream, connect_async_tls_with_config};
use url::{Host, Url};

use super::VendorError;

const CONNECT_LIMIT: Duration = Duration::from_secs(5);
const BODY_BYTES: usize = 1 << 20;
const MESSAGE_BYTES: usize = 4 << 20;
/// The library's own 128 KiB would be held, and zeroed before each read, for every call.
const READ_BUFFER_BYTES: usize = 8 << 10;

/// An open WebSocket.
pub type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

/// The system's roots are read once, as that takes tens of milliseconds.
static TLS: LazyLock<Arc<ClientConfig>> = LazyLock::new(|| {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone")]
    let builder = ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let builder = builder.with_safe_default_protocol_versions().expect("ring supports the default versions");
    Arc::new(builder.with_root_certificates(roots).with_no_client_auth())
});

/// A client for the API at `url`, which keeps its connections open between requests.
///
/// It follows no redirect, so a key reaches no other host. It obeys the usual proxy variables, except on loopback.
pub fn client(url: &Url) -> Client {
    let builder = Client::builder()
        .tls_backend_preconfigured(ClientConfig::clone(&TLS))
        .user_agent(concat!("earwitness/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_LIMIT);
    let is_local = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    if is_local { builder.no_proxy() } else { builder }.build().expect("TLS is already set up")
}

/// Sends a request. Any status but success is an error.
pub async fn send(request: RequestBuilder) -> Result<Response, VendorError> {
    let response = request.send().await?;
    if response.status().is_success() {
        Ok(response)
    } else {
        Err(VendorError::of_status(response.status(), response.headers()))
    }
}

/// A whole body of up to 1 MiB.
pub async fn body(mut response: Response) -> Result<Vec<u8>, VendorError> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > BODY_BYTES {
            return Err(VendorError::Protocol("it is longer than 1 MiB".into()));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

/// Opens a WebSocket within 5 s. An `http` or `https` address stands for the `ws` or `wss` one.
pub async fn connect(url: &Url, headers: &[(&str, &str)]) -> Result<Socket, VendorError> {
    let address = url.as_str().strip_prefix("http").map_or_else(|| url.to_string(), |rest| format!("ws{rest}"));
    let mut request = address.into_client_request()?;
    for &(name, value) in headers {
        let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) else {
            return Err(VendorError::Unreachable(format!("the {name} header cannot be sent")));
        };
        request.headers_mut().insert(name, value);
    }
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BUFFER_BYTES)
        .max_message_size(Some(MESSAGE_BYTES))
        .max_frame_size(Some(MESSAGE_BYTES));
    let (no_delay, tls) = (true, Connector::Rustls(TLS.clone()));
    let opening = connect_async_tls_with_config(request, Some(config), no_delay, Some(tls));
    Ok(timeout(CONNECT_LIMIT, opening).await.map_err(|_| VendorError::Stalled)??.0)
}
