//! LiveKit as a [`Carrier`]. A call's id is that of its room, whose name may hold a phone number.

use std::sync::{Arc, Once};

use axum::Router;
use axum::routing::post;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use livekit_protocol::Room;
use url::Url;

use super::incoming::{self, Incoming};
use super::room::Progress;
use super::settings::Client;
use super::{NAME, WEBHOOK_PATH, outgoing};
use crate::{CallState, Carrier, CarrierError, Dial, Dialling, PublicUrl, Reception, Reply};

pub(super) struct LiveKit {
    incoming: Arc<Incoming>,
    webhook: Url,
    polling: Once,
}

impl LiveKit {
    pub fn new(client: Arc<Client>, public_url: &PublicUrl, reception: Reception) -> Self {
        let incoming = Arc::new(Incoming::new(client, reception, public_url.is_shared()));
        Self { incoming, webhook: public_url.http(WEBHOOK_PATH), polling: Once::new() }
    }

    fn client(&self) -> &Arc<Client> {
        &self.incoming.client
    }

    async fn our_room(&self, sid: &str) -> Result<Option<Room>, CarrierError> {
        let rooms = self.client().api.rooms().await?;
        Ok(rooms.into_iter().find(|room| room.sid == sid && self.client().kind_of(&room.name).is_some()))
    }
}

impl Carrier for LiveKit {
    fn name(&self) -> &'static str {
        NAME
    }

    /// Whoever mounts the webhook takes calls, so this also starts the poll for those that it misses.
    fn routes(&self) -> Router {
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            self.polling.call_once(|| drop(runtime.spawn(incoming::poll(Arc::downgrade(&self.incoming)))));
        }
        Router::new().route(WEBHOOK_PATH, post(incoming::webhook)).with_state(self.incoming.clone())
    }

    fn webhook(&self) -> Option<Url> {
        Some(self.webhook.clone())
    }

    fn caller_id(&self) -> Option<&str> {
        self.client().phone_number.as_deref()
    }

    fn dial(&self, dial: Dial) -> Dialling {
        let (client, reception) = (self.client().clone(), self.incoming.reception.clone());
        Dialling::spawn(|progress| outgoing::place(client, reception, dial, progress))
    }

    fn hang_up<'a>(&'a self, sid: &'a str) -> Reply<'a, ()> {
        async move {
            let Some(room) = self.our_room(sid).await? else { return Ok(()) };
            self.client().api.delete_room(&room.name).await
        }
        .boxed()
    }

    fn call_state<'a>(&'a self, sid: &'a str) -> Reply<'a, CallState> {
        async move {
            let Some(room) = self.our_room(sid).await? else { return Ok(CallState::Completed) };
            Ok(match self.client().api.participants(&room.name).await?.iter().find_map(Progress::of) {
                Some(Progress::Dialling | Progress::Ringing) => CallState::Ringing,
                Some(Progress::Answered) => CallState::Answered,
                Some(Progress::Over) | None => CallState::Completed,
            })
        }
        .boxed()
    }

    /// Listing trunks also fails on a server that was started without the Redis that SIP needs.
    fn check(&self) -> Reply<'_, ()> {
        self.client().our_outbound_trunk().map(|trunk| trunk.map(drop)).boxed()
    }

    fn settle(&self) -> BoxFuture<'_, ()> {
        self.client().settle().boxed()
    }
}
