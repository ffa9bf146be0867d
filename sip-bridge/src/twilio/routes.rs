//! The voice webhook, and a stream from its upgrade to its start.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{WebSocket, WebSocketUpgrade};
use axum::extract::{DefaultBodyLimit, FromRequest, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use ring::hmac;
use tokio::sync::Semaphore;
use tokio::time::timeout;
use url::{Url, form_urlencoded};

use super::dialect::TwilioDialect;
use super::messages::{Event, MediaFormat, Message, Start, body};
use super::signature::{AuthToken, SHA1, SIGNATURE_HEADER};
use super::twiml::{self, TOKEN_PARAMETER};
use crate::pending::{Admitted, Pending};
use crate::{CallInfo, Direction, Fault, Host, Limits, PublicUrl, Reception, socket};

/// The route to set as a Twilio number's voice webhook, with the method POST.
pub const VOICE_PATH: &str = "/twilio/voice";
/// The route that the webhook's answer sends the stream to.
pub const STREAM_PATH: &str = "/twilio/stream";

/// Present when an account signs with a shared key: `key=<id>,algorithm=<name>`.
const SETTINGS_HEADER: &str = "x-twilio-webhooks-signature-settings";

/// Settings for Twilio's routes.
#[derive(Debug, Clone)]
pub struct Config {
    /// The account's auth token.
    pub auth_token: AuthToken,
    /// Where Twilio reaches this server.
    pub public_url: PublicUrl,
    /// If set, calls of any other account are refused.
    pub account_sid: Option<String>,
    /// Secrets by key id, for an account that signs webhooks with shared keys.
    pub shared_keys: HashMap<String, AuthToken>,
    /// Deadlines and sizes.
    pub limits: Limits,
}

impl Config {
    /// The two settings that are needed, with defaults for the rest.
    pub fn new(auth_token: AuthToken, public_url: PublicUrl) -> Self {
        Self { auth_token, public_url, account_sid: None, shared_keys: HashMap::new(), limits: Limits::default() }
    }

    /// Checks the signature of a request that came in as `uri` for the route at `public`.
    fn check_signature(&self, mut public: Url, uri: &Uri, headers: &HeaderMap, body: &[u8]) -> Result<(), Fault> {
        let signature = headers.get(SIGNATURE_HEADER).ok_or(Fault::MissingSignature)?;
        let settings = headers.get(SETTINGS_HEADER).and_then(|settings| settings.to_str().ok()).unwrap_or_default();
        let (secret, algorithm) = self.signing_key(settings).ok_or(Fault::UnknownSigningKey)?;
        public.set_query(uri.query());
        secret.verify_with(algorithm, &public, body, signature.as_bytes()).then_some(()).ok_or(Fault::WrongSignature)
    }

    fn signing_key(&self, settings: &str) -> Option<(&AuthToken, hmac::Algorithm)> {
        let setting = |prefix| settings.split(',').find_map(|setting| setting.trim().strip_prefix(prefix));
        let algorithm = match setting("algorithm=") {
            None | Some("HMAC_SHA1") => SHA1,
            Some("HMAC_SHA256") => hmac::HMAC_SHA256,
            _ => return None,
        };
        Some((setting("key=").map_or(Some(&self.auth_token), |id| self.shared_keys.get(id))?, algorithm))
    }

    fn check_account(&self, sid: &str) -> Result<(), Fault> {
        self.account_sid.as_ref().is_none_or(|ours| ours == sid).then_some(()).ok_or(Fault::WrongAccount)
    }
}

struct Twilio<H: Host> {
    config: Config,
    host: Arc<H>,
    pending: Pending<H::Ticket>,
    /// An upgrade's signature is the same for every call, so it may be a replay until its token arrives.
    unstarted_sockets: Arc<Semaphore>,
    reporter: Reception,
}

/// The routes [`VOICE_PATH`] and [`STREAM_PATH`]. Both refuse any request without Twilio's signature.
pub fn router<H: Host>(config: Config, host: Arc<H>) -> Router {
    let (limits, reporter) = (config.limits, Reception::new(Arc::clone(&host)));
    let pending = Pending::new(&limits, reporter.clone());
    let unstarted_sockets = Arc::new(Semaphore::new(limits.max_pending));
    Router::new()
        .route(VOICE_PATH, post(voice))
        .route(STREAM_PATH, get(stream))
        .route(&format!("{STREAM_PATH}/"), get(stream))
        .layer(DefaultBodyLimit::max(limits.max_message_bytes))
        .with_state(Arc::new(Twilio { config, host, pending, unstarted_sockets, reporter }))
}

async fn voice<H: Host>(
    State(twilio): State<Arc<Twilio<H>>>,
    uri: Uri,
    headers: HeaderMap,
    request: Request,
) -> Response {
    let form = read_body(request, &twilio.config.limits).await;
    match form.and_then(|form| twilio.answer(&uri, &headers, &form)) {
        Ok(twiml) => ([(CONTENT_TYPE, "text/xml; charset=utf-8")], twiml.to_xml()).into_response(),
        Err(fault) => twilio.refuse(&fault),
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

async fn stream<H: Host>(
    State(twilio): State<Arc<Twilio<H>>>,
    uri: Uri,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Response {
    let upgrade = || {
        twilio.config.check_signature(twilio.config.public_url.websocket(STREAM_PATH), &uri, &headers, &[])?;
        let upgrade =
            upgrade.map_err(|_| Fault::BadRequest("not a WebSocket upgrade; does the proxy pass them on?"))?;
        let place = Arc::clone(&twilio.unstarted_sockets).try_acquire_owned().map_err(|_| Fault::TooManyPending)?;
        let twilio = Arc::clone(&twilio);
        Ok(socket::configure(upgrade, &twilio.config.limits).on_upgrade(async move |socket| {
            twilio.connect(socket).await;
            drop(place);
        }))
    };
    upgrade().unwrap_or_else(|fault| twilio.refuse(&fault))
}

impl<H: Host> Twilio<H> {
    fn refuse(&self, fault: &Fault) -> Response {
        self.reporter.report(None, fault);
        (fault.status(), fault.to_string()).into_response()
    }

    fn answer(&self, uri: &Uri, headers: &HeaderMap, form: &[u8]) -> Result<twiml::Response, Fault> {
        self.config.check_signature(self.config.public_url.http(VOICE_PATH), uri, headers, form)?;
        let fields: HashMap<_, _> = form_urlencoded::parse(form).collect();
        let field = |name: &str| fields.get(name).map(|value| value.to_string()).unwrap_or_default();
        self.config.check_account(&field("AccountSid"))?;

        let sid = field("CallSid");
        // It ends up in logs and file names.
        if !(1..=64).contains(&sid.len()) || !sid.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err(Fault::BadRequest("the form has no valid CallSid"));
        }
        // A status callback pointed here by mistake must not hold a place for a call that is over.
        if matches!(&*field("CallStatus"), "completed" | "busy" | "failed" | "no-answer" | "canceled") {
            return Ok(twiml::Response::default());
        }
        let direction =
            if field("Direction").starts_with("outbound") { Direction::Outbound } else { Direction::Inbound };
        let call = CallInfo { sid, from: field("From"), to: field("To"), direction };
        Ok(match self.pending.token_for(call, |call| self.host.admit(call)) {
            Some(token) => twiml::Response::stream(self.config.public_url.websocket(STREAM_PATH).into(), token),
            None => twiml::Response::busy(),
        })
    }

    async fn connect(&self, mut socket: WebSocket) {
        let limits = self.config.limits;
        let start = timeout(limits.start_timeout, read_start(&mut socket, &limits)).await;
        let start = start.unwrap_or(Err(Fault::NeverStarted(limits.start_timeout)));
        match start.and_then(|start| Ok((self.redeem(&start)?, start.stream_sid))) {
            Ok(((admitted, ticket), stream_sid)) => {
                let dialect = Box::new(TwilioDialect::new(stream_sid));
                self.host.accept(crate::stream::leg(socket, dialect, admitted, limits, self.reporter.clone()), ticket);
            }
            Err(fault) => {
                self.reporter.report(None, &fault);
                socket::close(socket, Some(&fault));
            }
        }
    }

    fn redeem(&self, start: &Start) -> Result<Redeemed<H::Ticket>, Fault> {
        let token = start.custom_parameters.get(TOKEN_PARAMETER).and_then(|token| token.as_str());
        let token = token.ok_or(Fault::MissingToken)?;
        self.config.check_account(&start.ids.account_sid)?;
        let redeemed = self.pending.redeem(&start.ids.call_sid, token)?;
        if start.media_format == MediaFormat::default() { Ok(redeemed) } else { Err(Fault::UnsupportedFormat) }
    }
}

type Redeemed<T> = (Arc<Admitted<T>>, T);

async fn read_start(socket: &mut WebSocket, limits: &Limits) -> Result<Box<Start>, Fault> {
    loop {
        let text = socket::next_text(socket, limits).await?;
        let message = Message::parse(&text)?;
        match message.event {
            Event::Start => return body(message.start),
            Event::Connected | Event::Unknown => {}
            _ => return Err(Fault::Protocol("a stream event before the start message")),
        }
    }
}
