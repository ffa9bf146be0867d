//! Everything that carriers with webhooks and a WebSocket have in common. Each supplies only a [`Vendor`].

mod dialect;
mod dialling;
mod errand;
mod inbound;
mod incoming;
mod lines;
mod link;
mod marks;
mod messages;
mod outbound;
mod pulse;
mod routes;
mod socket;
mod stream;
mod vendor;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};
use url::Url;

pub(crate) use self::dialect::{Dialect, Encoding, Phrases, SLOT, Start, Timing, agrees};
use self::lines::Lines;
pub(crate) use self::socket::{CLOSE_TIMEOUT, READ_BUFFER_BYTES};
pub(crate) use self::vendor::{Instruction, Invite, Notice, Order, Profile, Vendor, Webhook, checked_id, e164};
use crate::{CallState, Carrier, CarrierError, Dial, Dialling, Reception, Reply, Sms, SmsStatus};

/// The waits before each try at hanging up. Unlike a create, it is safe to repeat.
const HANG_UP_WAITS: [Duration; 3] = [Duration::ZERO, Duration::from_millis(500), Duration::from_secs(2)];
const SETTLE_TIMEOUT: Duration = Duration::from_secs(2);

/// One carrier at work.
struct Gateway {
    profile: Profile,
    vendor: Box<dyn Vendor>,
    reception: Reception,
    lines: Lines,
    /// Places for calls that wait for their streams.
    waiting_calls: Arc<Semaphore>,
    /// Places for sockets that have yet to show their tokens.
    waiting_sockets: Arc<Semaphore>,
    /// Each hang-up in flight holds a receiver.
    hang_ups: watch::Sender<()>,
}

pub(crate) fn carrier(profile: Profile, vendor: impl Vendor, reception: Reception) -> Arc<dyn Carrier> {
    let places = || Arc::new(Semaphore::new(profile.limits.max_pending));
    Arc::new(Arc::new(Gateway {
        lines: Lines::new(profile.limits.connect_timeout),
        waiting_calls: places(),
        waiting_sockets: places(),
        hang_ups: watch::Sender::new(()),
        vendor: Box::new(vendor),
        profile,
        reception,
    }))
}

impl Gateway {
    /// Where incoming calls are announced. Any node takes them.
    fn voice_url(&self) -> Url {
        self.profile.public_url.http(&self.route("voice"))
    }

    /// Where news goes of a call that this node placed.
    fn status_url(&self, key: &str) -> Url {
        self.profile.public_url.own().http(&self.route(&format!("status/{key}")))
    }

    fn route(&self, name: &str) -> String {
        let secret = self.profile.path_secret.as_ref().map(|secret| format!("/{secret}")).unwrap_or_default();
        format!("/{}/{name}{secret}", self.profile.name)
    }

    /// Awaits a request to the API, so that a failure is counted.
    async fn ask<T>(&self, request: Reply<'_, T>) -> Result<T, CarrierError> {
        self.reception.noted(self.profile.name, request.await)
    }

    /// Ends a call that nobody here will speak to, unless another node has it: a webhook that the carrier repeats
    /// can reach two of them.
    fn release_stray(self: &Arc<Self>, sid: &str) {
        if !self.profile.public_url.is_shared() {
            return self.release(sid);
        }
        let (gateway, sid) = (Arc::clone(self), sid.to_owned());
        tokio::spawn(async move {
            // Time for the other's stream to start.
            sleep(gateway.profile.limits.start_timeout).await;
            if !gateway.reception.is_held(&sid).await {
                gateway.release(&sid);
            }
        });
    }

    fn invite(&self, token: String) -> Invite {
        let in_path = if self.profile.dialect.token_in_path { format!("/{token}") } else { String::new() };
        let url = self.profile.public_url.websocket(&format!("/{}/stream{in_path}", self.profile.name));
        Invite { url: url.into(), token }
    }

    /// Ends a call through the API, in the background.
    fn release(self: &Arc<Self>, sid: &str) {
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        let (gateway, sid, in_flight) = (Arc::clone(self), sid.to_owned(), self.hang_ups.subscribe());
        runtime.spawn(async move {
            let _in_flight = in_flight;
            for wait in HANG_UP_WAITS {
                sleep(wait).await;
                let error = match gateway.ask(gateway.vendor.hang_up(&sid)).await {
                    // With no API set up, the stream's closing is all there is.
                    Ok(()) | Err(CarrierError::Invalid(_)) => return,
                    Err(error) => error,
                };
                tracing::warn!(call_sid = sid, "the request to hang up failed: {error}");
                if matches!(error, CarrierError::Refused { status, .. } if status != 429) {
                    return;
                }
            }
        });
    }
}

/// Refuses an id that could change the meaning of the URL that it goes in.
fn with_id<'a, T: Send + 'a>(id: &'a str, request: impl FnOnce(&'a str) -> Reply<'a, T>) -> Reply<'a, T> {
    match checked_id(Some(id.into())) {
        Ok(_) => request(id),
        Err(_) => async { Err(CarrierError::Invalid("that is not a carrier's id".into())) }.boxed(),
    }
}

impl Carrier for Arc<Gateway> {
    fn name(&self) -> &'static str {
        self.profile.name
    }

    fn routes(&self) -> Router {
        routes::router(Arc::clone(self))
    }

    fn webhook(&self) -> Option<Url> {
        Some(self.voice_url())
    }

    fn can_reach_us(&self) -> bool {
        !self.profile.is_out_of_reach
    }

    fn caller_id(&self) -> Option<&str> {
        self.profile.caller_id.as_deref()
    }

    fn dial(&self, dial: Dial) -> Dialling {
        Dialling::spawn(|progress| dialling::place(Arc::clone(self), dial, progress))
    }

    fn hang_up<'a>(&'a self, sid: &'a str) -> Reply<'a, ()> {
        with_id(sid, |sid| self.ask(self.vendor.hang_up(sid)).boxed())
    }

    fn call_state<'a>(&'a self, sid: &'a str) -> Reply<'a, CallState> {
        with_id(sid, |sid| self.ask(self.vendor.call_state(sid)).boxed())
    }

    fn send_sms<'a>(&'a self, sms: &'a Sms) -> Reply<'a, String> {
        self.ask(self.vendor.send_sms(sms, sms.from.as_deref().or(self.caller_id()))).boxed()
    }

    fn sms_status<'a>(&'a self, id: &'a str) -> Reply<'a, SmsStatus> {
        with_id(id, |id| self.ask(self.vendor.sms_status(id)).boxed())
    }

    fn check(&self) -> Reply<'_, ()> {
        self.vendor.check()
    }

    fn settle(&self) -> BoxFuture<'_, ()> {
        timeout(SETTLE_TIMEOUT, self.hang_ups.closed()).map(drop).boxed()
    }
}
