//! LiveKit's HTTP API (Twirp), and its tokens.
//!
//! The client in `livekit-api` repeats a request that got no answer, which could ring a phone twice.

use std::collections::HashMap;
use std::time::Duration;

use livekit_api::access_token::{AccessToken, SIPGrants, TokenVerifier, VideoGrants};
use livekit_api::webhooks::WebhookReceiver;
use livekit_protocol as proto;
use prost::Message;
use reqwest::header::CONTENT_TYPE;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{CarrierError, rest};

pub(super) const TIMEOUT: Duration = Duration::from_secs(10);
/// Each request and each connection gets a new token.
const TOKEN_LIFE: Duration = Duration::from_secs(300);

/// The body of every error reply.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct TwirpError {
    pub code: String,
    pub msg: String,
    pub meta: HashMap<String, String>,
}

pub(super) struct Failure {
    pub error: CarrierError,
    /// The other end's final answer, if it was SIP that failed.
    pub sip_status: Option<u16>,
}

impl From<CarrierError> for Failure {
    fn from(error: CarrierError) -> Self {
        Self { error, sip_status: None }
    }
}

impl From<Failure> for CarrierError {
    fn from(failure: Failure) -> Self {
        failure.error
    }
}

pub(super) struct Api {
    url: Url,
    key: String,
    secret: String,
    http: reqwest::Client,
}

impl Api {
    pub fn new(url: Url, key: String, secret: String) -> Self {
        Self { http: rest::client(&url), url, key, secret }
    }

    /// The server's address for `path`. `scheme` is `http` or `ws`, and gains its `s` where the server has TLS.
    pub fn url(&self, scheme: &str, path: &str) -> Url {
        let mut url = self.url.clone();
        let secure = if matches!(url.scheme(), "wss" | "https") { "s" } else { "" };
        url.set_scheme(&format!("{scheme}{secure}")).expect("the four schemes can replace one another");
        url.set_path(&format!("{}/{path}", self.url.path().trim_end_matches('/')));
        url
    }

    pub fn token(&self) -> AccessToken {
        AccessToken::with_api_key(&self.key, &self.secret).with_ttl(TOKEN_LIFE)
    }

    pub fn verifier(&self) -> TokenVerifier {
        TokenVerifier::with_api_key(&self.key, &self.secret)
    }

    pub fn webhooks(&self) -> WebhookReceiver {
        WebhookReceiver::new(self.verifier())
    }

    /// Calls a method such as `SIP/CreateSIPParticipant`, once. `room` is the room that it acts on, if any.
    pub async fn call<T: Message + Default>(
        &self,
        method: &str,
        room: &str,
        request: impl Message,
        timeout: Duration,
    ) -> Result<T, Failure> {
        let rooms = VideoGrants {
            room_create: true,
            room_list: true,
            room_admin: true,
            room: room.into(),
            ..VideoGrants::default()
        };
        let token = sign(self.token().with_grants(rooms).with_sip_grants(SIPGrants { admin: true, call: true }))?;
        let request = (self.http.post(self.url("http", &format!("twirp/livekit.{method}"))))
            .bearer_auth(token)
            .header(CONTENT_TYPE, "application/protobuf")
            .timeout(timeout)
            .body(request.encode_to_vec());
        let (status, body) = rest::exchange(request).await?;
        if status.is_success() {
            return T::decode(body).map_err(|_| CarrierError::Uncertain("the reply is not LiveKit's".into()).into());
        }
        let TwirpError { code, msg, meta } = serde_json::from_slice(&body).unwrap_or_default();
        let sip_status = meta.get("sip_status_code").and_then(|code| code.parse().ok());
        let message = match status.as_u16() {
            401 if sip_status.is_none() => "check LIVEKIT_API_KEY, LIVEKIT_API_SECRET and this machine's clock".into(),
            _ if msg.is_empty() => "check that LIVEKIT_URL names a LiveKit server".into(),
            _ => rest::masked(&msg),
        };
        // Twirp gives 408 for work that was cut short.
        let error = if sip_status.is_none() && (status.is_server_error() || status.as_u16() == 408) {
            CarrierError::Uncertain(format!("HTTP {}: {message}", status.as_u16()))
        } else {
            CarrierError::Refused { status: status.as_u16(), code: (!code.is_empty()).then_some(code), message }
        };
        Err(Failure { error, sip_status })
    }

    /// As [`call`](Self::call), for a quick method that names no room.
    pub async fn ask<T: Message + Default>(&self, method: &str, request: impl Message) -> Result<T, CarrierError> {
        Ok(self.call(method, "", request, TIMEOUT).await?)
    }

    pub async fn create_room(&self, name: &str) -> Result<proto::Room, CarrierError> {
        // In seconds. LiveKit tidies up by itself if we are not there to.
        let (empty_timeout, departure_timeout) = (30, 20);
        let request =
            proto::CreateRoomRequest { name: name.into(), empty_timeout, departure_timeout, ..Default::default() };
        self.ask("RoomService/CreateRoom", request).await
    }

    pub async fn rooms(&self) -> Result<Vec<proto::Room>, CarrierError> {
        let list = self.ask::<proto::ListRoomsResponse>("RoomService/ListRooms", proto::ListRoomsRequest::default());
        Ok(list.await?.rooms)
    }

    /// A room that is gone has none.
    pub async fn participants(&self, room: &str) -> Result<Vec<proto::ParticipantInfo>, CarrierError> {
        let request = proto::ListParticipantsRequest { room: room.into() };
        let list: proto::ListParticipantsResponse = self.in_room("RoomService/ListParticipants", room, request).await?;
        Ok(list.participants)
    }

    /// Hangs up on everyone in it. A room that is gone is no error.
    pub async fn delete_room(&self, room: &str) -> Result<(), CarrierError> {
        self.in_room("RoomService/DeleteRoom", room, proto::DeleteRoomRequest { room: room.into() }).await
    }

    async fn in_room<T: Message + Default>(
        &self,
        method: &str,
        room: &str,
        request: impl Message,
    ) -> Result<T, CarrierError> {
        match self.call(method, room, request, TIMEOUT).await.map_err(CarrierError::from) {
            Err(CarrierError::Refused { code: Some(code), .. }) if code == "not_found" => Ok(T::default()),
            result => result,
        }
    }
}

pub(super) fn sign(token: AccessToken) -> Result<String, CarrierError> {
    token.to_jwt().map_err(|error| CarrierError::Invalid(format!("cannot make a LiveKit token: {error}")))
}
