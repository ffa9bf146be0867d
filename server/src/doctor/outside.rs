//! The public URL, tried as a carrier would try it.
//!
//! What answers is the running server, or else a listener of our own on its address. No token is ever sent, as
//! the URL may turn out to be someone else's.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use axum::routing::get;
use earwitness_media_core::G711;
use earwitness_sip_bridge::stand_in::{FRAME_BYTES, Invitation, StandIn, StandInError};
use earwitness_sip_bridge::twilio::{self, AuthToken, STREAM_PATH, VOICE_PATH};
use earwitness_sip_bridge::{CallInfo, Fault, Host, Leg, LegCommand, LegEvent, PublicUrl};
use tokio::task::JoinSet;
use tokio::time::timeout;
use uuid::Uuid;

use super::report::{Report, causes};
use crate::carriers::Carriers;
use crate::{Config, Server, accounts, sockets};

const CHECK: &str = "Public URL";
const PATIENCE: Duration = Duration::from_secs(10);

/// A public URL that leads to us.
pub(crate) struct Outside {
    /// Absent if the running server does not take Twilio's calls.
    caller: Option<StandIn>,
    /// Empty if the running server answers.
    listener: JoinSet<()>,
}

impl Outside {
    /// Tries the public URL, if there is one or a carrier needs one. `is_running` says that a server should answer.
    pub async fn check(config: &Config, carriers: &Carriers, is_running: bool, report: &mut Report) -> Option<Self> {
        if config.public_url.is_none() && carriers.iter().all(|carrier| carrier.name() == "livekit") {
            return None;
        }
        let mut config = config.clone();
        let listener = if is_running { None } else { Some(Server::bind(&config).await) };
        let fix = "stop it, or run this with the data folder of the server that has the address";
        let listener = listener.transpose().map_err(|error| report.fail(CHECK, causes(error), fix)).ok()?;
        config.listen = listener.as_ref().and_then(|listener| listener.local_addr().ok()).unwrap_or(config.listen);
        let url = accounts::public_url(&config);
        let url = url.map_err(|error| report.fail(CHECK, error, accounts::PUBLIC_URL_FIX)).ok()?;

        let mut outside = Self { caller: None, listener: JoinSet::new() };
        let mut secret = config.twilio.auth_token.as_deref().and_then(|token| AuthToken::new(token).ok());
        if let Some(listener) = listener {
            let ours = AuthToken::new(&Uuid::new_v4().to_string()).expect("a UUID is not empty");
            let routes = twilio::router(twilio::Config::new(ours.clone(), url.clone()), Arc::new(Beeper));
            outside.listener.spawn(sockets::serve(listener, routes.route("/readyz", get(async || "ready\n"))));
            secret = Some(ours);
        }
        let caller = secret.and_then(|secret| StandIn::new(url.http(VOICE_PATH), secret, None).ok());
        outside.caller =
            caller.map(|caller| caller.with_account_sid(config.twilio.account_sid.clone().unwrap_or_default()));

        let forward = format!("make the proxy or tunnel forward {url} to {}, without any path prefix", config.listen);
        match readiness(&url).await {
            Ok((200, body)) if body == "ready\n" => {
                outside.check_streams(&url, &forward, report).await.then_some(outside)
            }
            Ok((503, body)) if is_running && body.starts_with("the ") => {
                report.fail(CHECK, format_args!("the server is not ready: {}", body.trim()), "wait, or see its log");
                None
            }
            Ok((status, _)) => {
                report.fail(CHECK, format_args!("{url}/readyz answers {status}, and not as this server does"), forward);
                None
            }
            Err(error) => {
                let fix = format!("check its DNS name and certificate, and {forward}");
                report.fail(CHECK, format_args!("{url} cannot be reached: {}", error.root_cause()), fix);
                None
            }
        }
    }

    async fn check_streams(&self, url: &PublicUrl, forward: &str, report: &mut Report) -> bool {
        let Some(caller) = &self.caller else {
            report.pass(CHECK, format_args!("{url} answers; to try WebSockets too, run this with the server stopped"));
            return true;
        };
        let knock =
            Invitation { call_sid: String::new(), url: url.websocket(STREAM_PATH).into(), parameters: [].into() };
        match caller.open(knock).await {
            Ok(_) => {
                report.pass(CHECK, format_args!("{url} leads here, and passes WebSockets"));
                return true;
            }
            Err(StandInError::Refused { status: 403, .. }) => {
                let fix = format!("restart the server if its settings have changed, or else {forward}");
                report.fail(CHECK, format_args!("{url} leads to a server with other settings than these"), fix);
            }
            Err(error) => {
                let fix = "make the proxy pass the Upgrade and Connection headers, over HTTP/1.1";
                report.fail(CHECK, format_args!("{url} does not pass WebSockets: {}", causes(error)), fix);
            }
        }
        false
    }

    /// Calls in, and returns how long it took to hear something. `None` if no call can be made up for this server.
    pub async fn call_in(&self) -> Option<anyhow::Result<Duration>> {
        let (caller, began, silence) = (self.caller.as_ref()?, Instant::now(), [G711::MuLaw.silence(); FRAME_BYTES]);
        let call = async {
            let mut call = caller.dial(&StandIn::new_call()).await?;
            while call.tick(&silence).await? == silence {}
            let waited = began.elapsed();
            call.stop().await?;
            Ok(waited)
        };
        Some(timeout(PATIENCE, call).await.ok().context("no sound came back").and_then(|heard| heard))
    }

    /// Frees the listen address.
    pub async fn close(mut self) {
        self.listener.shutdown().await;
    }
}

async fn readiness(url: &PublicUrl) -> anyhow::Result<(u16, String)> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    // A carrier uses no proxy of ours, and a redirect would break its signatures.
    let http = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).timeout(PATIENCE);
    let url = url.http("/readyz");
    let http = if url.scheme() == "https" { http } else { http.tls_certs_only([]) };
    let mut response = http.build()?.get(url).send().await?;
    let start = response.chunk().await?.unwrap_or_default();
    Ok((response.status().as_u16(), String::from_utf8_lossy(&start).into()))
}

/// Answers each call with a beep.
struct Beeper;

impl Host for Beeper {
    type Ticket = ();

    fn admit(&self, _: &CallInfo) -> Option<()> {
        Some(())
    }

    fn accept(&self, mut leg: Leg, (): ()) {
        tokio::spawn(async move {
            // It waits to hear the caller, so that the beep proves both directions.
            if let LegEvent::Audio { .. } = leg.recv().await {
                let beep = [0.3, 0.3, -0.3, -0.3].map(|sample| G711::MuLaw.encode_sample(sample)).repeat(200);
                leg.send(LegCommand::Audio(&beep)).await;
            }
            while !matches!(leg.recv().await, LegEvent::Ended(_)) {}
        });
    }

    fn fault(&self, _: &Fault) {}
}
