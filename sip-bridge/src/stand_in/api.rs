//! A whole carrier on loopback: an API that places calls whose far end a test scripts.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::{Mutex, watch};
use tokio::task::JoinHandle;
use url::Url;

use super::exchange::{Exchange, Outcome, Plan};
use super::network::Network;
use super::persona::{Happening, Persona, Plivo, Refusal, Request, Served, Sinch, Telnyx, Twilio, Wavix};
use super::{CallRecord, Mishap, Script, StandInCall, StandInError};
use crate::twilio::AuthToken;
use crate::{CallState, rest};

/// A carrier's API and network, on a loopback port of its own. It outlives any server that uses it.
pub struct StandInApi {
    url: String,
    exchange: Arc<Exchange>,
    answered: Mutex<UnboundedReceiver<Outcome>>,
    server: JoinHandle<()>,
}

impl StandInApi {
    /// The account's one number at first. It is reserved for fiction.
    pub const NUMBER: &str = "+12025550100";
    /// The number that [`call_in`](Self::call_in) calls from.
    pub const CALLER: &str = "+12025550143";

    /// Twilio, with this account.
    ///
    /// # Panics
    /// If the token is empty, or there is no free port.
    pub async fn start(account_sid: &str, auth_token: &str) -> Self {
        let auth_token = AuthToken::new(auth_token).expect("a stand-in needs an auth token");
        Self::serve(Twilio::new(account_sid.into(), auth_token)).await
    }

    /// The carrier with this [name](crate::Carrier::name), with a new account. See [`env`](Self::env).
    ///
    /// # Panics
    /// If it has no stand-in here, or there is no free port.
    pub async fn named(name: &str) -> Self {
        let secret = crate::secret::random_hex;
        match name {
            "twilio" => Self::start(&format!("AC{}", secret()), &secret()).await,
            "telnyx" => Self::serve(Telnyx::new()).await,
            "plivo" => Self::serve(Plivo { auth_token: secret() }).await,
            "wavix" => Self::serve(Wavix { api_key: secret() }).await,
            "sinch" => Self::serve(Sinch { secret: secret() }).await,
            _ => panic!("there is no stand-in for {name}"),
        }
    }

    async fn serve(persona: impl Persona) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("loopback has a free port");
        let url = format!("http://{}", listener.local_addr().expect("it is bound"));
        let (persona, network) = (Arc::new(persona), Network::new(rest::tls()));
        let exchange = Arc::new(Exchange { persona, network, book: <_>::default(), changes: watch::Sender::new(()) });
        exchange.book().numbers.push((Self::NUMBER.into(), None));
        let ((outcomes, answered), shared) = (unbounded_channel(), Arc::clone(&exchange));
        let handler = async move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| {
            respond(&shared, Request { method, uri, headers, body }, outcomes.clone()).await
        };
        let server = tokio::spawn(async move { _ = axum::serve(listener, Router::new().fallback(handler)).await });
        Self { url, exchange, answered: Mutex::new(answered), server }
    }

    /// The API's address.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The environment variables that point a server at this account.
    pub fn env(&self) -> Vec<(String, String)> {
        let (name, credentials) = self.exchange.persona.credentials();
        let credentials = credentials.into_iter().chain([("PHONE_NUMBER", Self::NUMBER.into())]);
        let variables = credentials.map(|(variable, value)| (format!("{name}_{variable}"), value));
        variables.chain([(format!("EARWITNESS_{name}_API_URL"), self.url.clone())]).collect()
    }

    /// Says what happens from now on when `number` is dialled.
    pub fn script(&self, number: &str, script: impl Into<Script>) {
        self.exchange.book().scripts.insert(number.into(), script.into());
    }

    /// Makes the next request go wrong. For a create, use a [`Script`].
    pub fn spoil_next_request(&self, mishap: Mishap) {
        self.exchange.book().next_mishap = Some(mishap);
    }

    /// From now on no new stream connects, and its call stays up.
    pub fn lose_new_streams(&self) {
        self.exchange.book().loses_new_streams = true;
    }

    /// Waits for the next call that the server placed to be answered and streamed.
    pub async fn answered(&self) -> StandInCall {
        loop {
            match self.answered.lock().await.recv().await {
                Some(Ok(call)) => return call,
                Some(Err(_)) => {}
                None => pending().await,
            }
        }
    }

    /// Calls the account's number, whose calls go to `webhook`.
    pub async fn call_in(&self, webhook: &Url) -> Result<StandInCall, StandInError> {
        let (exchange, (sender, mut outcome)) = (&self.exchange, unbounded_channel());
        let (sid, order) = (exchange.persona.new_sid(), json!({"webhook": webhook}));
        let plan =
            Plan { sid, from: Self::CALLER.into(), to: Self::NUMBER.into(), order, ring_seconds: 0, steps: vec![] };
        exchange.register(&plan, Script::default(), CallState::Ringing, sender);
        let post = exchange.with(&plan.sid, |call| exchange.persona.notice(call, Happening::Incoming));
        exchange.follow(&plan.sid, exchange.network.post(post.flatten().ok_or(StandInError::NoStream)?).await).await;
        tokio::time::timeout(super::TIMEOUT, outcome.recv()).await?.unwrap_or(Err(StandInError::NoStream))
    }

    /// Every call so far, oldest first.
    pub fn calls(&self) -> Vec<CallRecord> {
        self.exchange.book().calls.iter().map(|call| call.record.clone()).collect()
    }

    /// Waits until there is a call that passes `test`.
    pub async fn wait_for(&self, test: impl Fn(&CallRecord) -> bool) -> CallRecord {
        let mut changes = self.exchange.changes.subscribe();
        loop {
            if let Some(call) = self.calls().into_iter().find(&test) {
                return call;
            }
            _ = changes.changed().await;
        }
    }

    /// How many times the phone at `number` has rung.
    pub fn rings(&self, number: &str) -> usize {
        self.calls().iter().filter(|call| call.to == number && call.rang).count()
    }

    /// The recipient and text of each message so far. One is delivered unless its number is
    /// [`Unreachable`](super::FarEnd::Unreachable).
    pub fn messages(&self) -> Vec<(String, String)> {
        self.exchange.book().messages.clone()
    }

    /// Gives the account another number, whose calls go to `webhook`.
    pub fn add_number(&self, number: &str, webhook: Option<&str>) {
        self.exchange.book().numbers.push((number.into(), webhook.map(String::from)));
    }

    /// Where the calls to one of the account's numbers have been pointed.
    pub fn webhook_of(&self, number: &str) -> Option<String> {
        self.exchange.book().numbers.iter().find(|(ours, _)| ours == number)?.1.clone()
    }
}

impl Drop for StandInApi {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn respond(exchange: &Arc<Exchange>, request: Request, outcomes: UnboundedSender<Outcome>) -> Response {
    let persona = &exchange.persona;
    let reply = |status, body| (StatusCode::from_u16(status).expect("a status"), Json(body)).into_response();
    let refuse = |refusal: Refusal| reply(refusal.status, persona.error(&refusal));
    let failure = || refuse(Refusal::new(500, 20500, "An internal server error has occurred"));
    let prevented = |mishap, what: &str| match mishap {
        Some(Mishap::Refused) => Some(refuse(Refusal::new(400, 21215, format!("Account not authorized to {what}")))),
        Some(Mishap::FailsBefore) => Some(failure()),
        _ => None,
    };
    let mut mishap = exchange.book().next_mishap.take();
    if let Some(response) = prevented(mishap, "do this") {
        return response;
    }
    let Served { status, body, plan } = match persona.serve(exchange, &request) {
        Ok(served) => served,
        Err(refusal) => return refuse(refusal),
    };
    if let Some(plan) = plan {
        let script = exchange.book().scripts.get(&plan.to).copied().unwrap_or_default();
        mishap = script.create.or(mishap);
        if let Some(response) = prevented(mishap, &format!("call {}", plan.to)) {
            return response;
        }
        exchange.register(&plan, script, CallState::Queued, outcomes);
        tokio::spawn(Arc::clone(exchange).place(plan, script));
    }
    match mishap {
        Some(Mishap::FailsAfter) => return failure(),
        Some(Mishap::Hangs) => pending().await,
        Some(Mishap::RepliesLate) => tokio::time::sleep(Duration::from_millis(500)).await,
        _ => {}
    }
    reply(status, body)
}
