//! LiveKit's signalling socket: one protobuf message a frame, with pings to show that it is alive.
//!
//! The client in `livekit-signaling` runs other programs at each connection to learn the system's name, and
//! blocks a thread that carries calls while it waits for them.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use livekit_api::access_token::VideoGrants;
use livekit_protocol::signal_request::Message as Request;
use livekit_protocol::signal_response::Message as Response;
use livekit_protocol::{Ping, SignalRequest, SignalResponse};
use prost::Message as _;
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{Connector, MaybeTlsStream, WebSocketStream, connect_async_tls_with_config};

use super::api::{Api, sign};
use crate::rest;

/// The first version that says when our track has a listener. Later ones add nothing that a call needs.
const PROTOCOL: &str = "15";
/// For connecting, and for each message that we send.
const TIMEOUT: Duration = Duration::from_secs(5);
/// Shorter than LiveKit's own 5 s and 15 s, since the other party is waiting.
const PING_INTERVAL: Duration = Duration::from_secs(2);
const PING_TIMEOUT: Duration = Duration::from_secs(8);
const MAX_MESSAGE_BYTES: usize = 1 << 20;

pub(super) struct Signal {
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    heard: Instant,
    pinged: Instant,
}

impl Signal {
    /// Joins `room`, or resumes as the participant `resume`. Gives the server's first message too.
    pub async fn connect(
        api: &Api,
        room: &str,
        identity: &str,
        resume: Option<&str>,
    ) -> Result<(Self, Response), String> {
        let mut url = api.url("ws", "rtc");
        url.query_pairs_mut().extend_pairs([("protocol", PROTOCOL), ("auto_subscribe", "0")]);
        if let Some(sid) = resume {
            url.query_pairs_mut().extend_pairs([("reconnect", "1"), ("sid", sid)]);
        }
        let grants = VideoGrants { room_join: true, room: room.into(), ..VideoGrants::default() };
        let token = sign(api.token().with_identity(identity).with_grants(grants)).map_err(|error| error.to_string())?;
        let connect = async {
            let mut request = url.as_str().into_client_request()?;
            request.headers_mut().insert("authorization", format!("Bearer {token}").try_into()?);
            let config = WebSocketConfig::default().read_buffer_size(4_096).max_message_size(Some(MAX_MESSAGE_BYTES));
            connect_async_tls_with_config(request, Some(config), true, Some(Connector::Rustls(rest::tls()))).await
        };
        let socket = match timeout(TIMEOUT, connect).await {
            Ok(Ok((socket, _))) => socket,
            Ok(Err(Error::Http(response))) => {
                return Err(format!("LiveKit refused us with HTTP {}", response.status()));
            }
            Ok(Err(error)) => return Err(format!("cannot reach LiveKit: {error}")),
            Err(_) => return Err(format!("LiveKit did not take the connection within {TIMEOUT:?}")),
        };
        let mut signal = Self { socket, heard: Instant::now(), pinged: Instant::now() };
        let first = signal.recv().await.ok_or("LiveKit closed the connection")?;
        Ok((signal, first))
    }

    /// A failure is left for `recv` to find.
    pub async fn send(&mut self, request: Request) {
        let bytes = SignalRequest { message: Some(request) }.encode_to_vec();
        _ = timeout(TIMEOUT, self.socket.send(Message::binary(bytes))).await;
    }

    /// The next message that we can read, or none once the connection is lost. Cancel-safe.
    pub async fn recv(&mut self) -> Option<Response> {
        loop {
            tokio::select! {
                biased;
                frame = self.socket.next() => {
                    self.heard = Instant::now();
                    if let Message::Binary(bytes) = frame?.ok()?
                        && let Ok(SignalResponse { message: Some(response) }) = SignalResponse::decode(bytes)
                        && !matches!(response, Response::PongResp(_))
                    {
                        return Some(response);
                    }
                }
                () = sleep_until(self.pinged + PING_INTERVAL) => {
                    if self.heard.elapsed() > PING_TIMEOUT {
                        return None;
                    }
                    self.pinged = Instant::now();
                    self.send(Request::PingReq(Ping::default())).await;
                }
            }
        }
    }
}
