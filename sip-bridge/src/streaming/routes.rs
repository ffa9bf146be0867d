//! A carrier's webhooks, and its stream from the upgrade to the start.

use std::collections::HashMap;
use std::future::poll_fn;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{DefaultBodyLimit, FromRequest, Path, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use tokio::time::timeout;

use super::lines::{Delivery, Name, News};
use super::link::Link;
use super::messages::{self, Incoming};
use super::{Gateway, Instruction, Notice, Start, Timing, Webhook, incoming, socket};
use crate::secret::same;
use crate::{CallState, Fault, Limits};

/// The named parts of a route's path.
type Parts = Path<HashMap<String, String>>;

pub(super) fn router(gateway: Arc<Gateway>) -> Router {
    let profile = &gateway.profile;
    let (name, secret) = (profile.name, if profile.path_secret.is_some() { "/{secret}" } else { "" });
    let streams: &[_] = if profile.dialect.token_in_path { &["/{token}"] } else { &["", "/"] };
    (streams.iter().fold(Router::new(), |router, end| router.route(&format!("/{name}/stream{end}"), get(stream))))
        .route(&format!("/{name}/voice{secret}"), post(webhook))
        .route(&format!("/{name}/status/{{key}}{secret}"), post(webhook))
        .layer(DefaultBodyLimit::max(profile.limits.max_message_bytes))
        .with_state(gateway)
}

async fn webhook(
    State(gateway): State<Arc<Gateway>>,
    Path(parts): Parts,
    uri: Uri,
    headers: HeaderMap,
    request: Request,
) -> Response {
    let profile = &gateway.profile;
    let notice = read_body(request, &profile.limits).await.and_then(|body| {
        if profile.path_secret.as_ref().zip(parts.get("secret")).is_some_and(|(ours, theirs)| !same(ours, theirs)) {
            return Err(Fault::WrongSecret);
        }
        let public_url = if parts.contains_key("key") { &profile.public_url.own() } else { &profile.public_url };
        let mut url = public_url.http(uri.path());
        url.set_query(uri.query());
        gateway.vendor.read_webhook(&Webhook { url, headers: &headers, body: &body })
    });
    if let Ok(Notice::Text(text)) = &notice
        && !gateway.reception.text(text).await
    {
        return StatusCode::SERVICE_UNAVAILABLE.into_response();
    }
    match notice {
        Ok(notice) => ([(CONTENT_TYPE, profile.content_type)], gateway.heed(notice, parts.get("key"))).into_response(),
        Err(fault) => gateway.refuse(&fault),
    }
}

async fn read_body(request: Request, limits: &Limits) -> Result<Bytes, Fault> {
    match timeout(limits.start_timeout, Bytes::from_request(request, &())).await {
        Ok(Ok(body)) => Ok(body),
        Ok(Err(refusal)) if refusal.status() == StatusCode::PAYLOAD_TOO_LARGE => {
            Err(Fault::TooLarge { limit: limits.max_message_bytes })
        }
        _ => Err(Fault::BadRequest("the body did not arrive")),
    }
}

async fn stream(
    State(gateway): State<Arc<Gateway>>,
    Path(mut parts): Parts,
    uri: Uri,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Response {
    let upgrade = || {
        let mut url = gateway.profile.public_url.websocket(uri.path().trim_end_matches('/'));
        url.set_query(uri.query());
        gateway.vendor.check_upgrade(&Webhook { url, headers: &headers, body: &[] })?;
        let token = parts.remove("token");
        if token.as_ref().is_some_and(|token| !gateway.lines.expects(token)) {
            return Err(Fault::WrongToken);
        }
        let upgrade =
            upgrade.map_err(|_| Fault::BadRequest("not a WebSocket upgrade; does the proxy pass them on?"))?;
        let place = Arc::clone(&gateway.waiting_sockets).try_acquire_owned().map_err(|_| Fault::TooManyPending)?;
        let gateway = Arc::clone(&gateway);
        Ok(socket::configure(upgrade, &gateway.profile.limits).on_upgrade(async move |socket| {
            gateway.connect(socket, token).await;
            drop(place);
        }))
    };
    upgrade().unwrap_or_else(|fault| gateway.refuse(&fault))
}

impl Gateway {
    fn refuse(&self, fault: &Fault) -> Response {
        self.reception.report(None, fault);
        (fault.status(), fault.to_string()).into_response()
    }

    /// Acts on a webhook, and returns the answer to it. Those about calls that we placed have a `key`.
    fn heed(self: &Arc<Self>, notice: Notice, key: Option<&String>) -> String {
        let (sid, state, answered_by, wants_stream) = match notice {
            Notice::Incoming(call) if key.is_none() => return incoming::admit(self, call),
            Notice::Progress { sid, state, answered_by } => (sid, state, answered_by, false),
            Notice::Answered { sid } => (sid, Some(CallState::Answered), None, true),
            Notice::Reply(body) => return body,
            Notice::Abandoned { sid } => {
                self.release(&sid);
                return self.vendor.instruct(Instruction::Nothing);
            }
            Notice::Incoming(_) | Notice::Text(_) | Notice::Other => return self.vendor.instruct(Instruction::Nothing),
        };
        let news = state.map(News::State).into_iter().chain(answered_by.map(News::AnsweredBy));
        match self.lines.deliver(key.map_or(Name::Sid(&sid), |key| Name::Key(key)), &sid, news) {
            Delivery::Taken(token) if wants_stream => {
                return self.vendor.instruct(Instruction::Connect(&self.invite(token)));
            }
            // Placed before a restart, or given up for lost: nobody would speak to whoever picked up.
            Delivery::Unwanted if key.is_some() && state.is_some_and(|state| !state.is_over()) => {
                self.release_stray(&sid)
            }
            _ => {}
        }
        self.vendor.instruct(Instruction::Nothing)
    }

    /// Hands a socket to its call, once it has started a stream.
    async fn connect(&self, mut socket: WebSocket, token: Option<String>) {
        let patience = self.profile.limits.start_timeout;
        let start = timeout(patience, self.read_start(&mut socket)).await.unwrap_or(Err(Fault::NeverStarted(patience)));
        let redeemed = start.and_then(|start| {
            let token = token.or(start.token).ok_or(Fault::MissingToken)?;
            let call = self.lines.redeem(&token, start.sid.as_deref())?;
            if !start.is_usable {
                _ = call.try_send(News::Unusable(Fault::UnsupportedFormat));
                return Err(Fault::UnsupportedFormat);
            }
            Ok((call, start.phrases))
        });
        match redeemed {
            Ok((call, phrases)) => _ = call.send(News::Stream(Box::new(Link::new(socket, phrases)))).await,
            Err(fault) => {
                self.reception.report(None, &fault);
                socket::close(socket, Some(&fault));
            }
        }
    }

    async fn read_start(&self, socket: &mut WebSocket) -> Result<Start, Fault> {
        loop {
            let text = match poll_fn(|cx| socket::poll_next(socket, cx, &self.profile.limits)).await? {
                Message::Text(text) => text,
                Message::Ping(_) | Message::Pong(_) => continue,
                Message::Binary(_) => return Err(Fault::Protocol("a binary frame")),
                Message::Close(_) => return Err(Fault::ConnectionLost),
            };
            match messages::read(&text, Timing::Arrival, &mut Vec::new())? {
                Incoming::Start => return self.vendor.read_start(&serde_json::from_str(&text).unwrap_or_default()),
                Incoming::Other => {}
                _ => return Err(Fault::Protocol("a stream event before the start message")),
            }
        }
    }
}
