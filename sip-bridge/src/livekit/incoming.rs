//! Calls that come in. A webhook or a poll names a room, and LiveKit is then asked who is in it.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::extract::State;
use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, StatusCode};
use livekit_api::webhooks::WebhookError;
use livekit_protocol::{ParticipantInfo, Room};
use tokio::time::{sleep, timeout};

use super::line::Line;
use super::room::{End, Progress, Seat, is_agent};
use super::settings::Client;
use crate::{CallInfo, CarrierError, Direction, Fault, Limits, Reception};

/// A call whose webhook was dropped rings this much longer, at most.
const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// Longer than joining can take.
const NO_SHOW: Duration = Duration::from_secs(15);
/// How long a node may take to join a room that it has found.
const JOINING: Duration = Duration::from_secs(1);

pub(super) struct Incoming {
    pub client: Arc<Client>,
    pub reception: Reception,
    /// Other nodes take calls from the same rooms.
    is_shared: bool,
    /// The rooms that are being looked into, or whose calls we have.
    claimed: Mutex<HashSet<String>>,
}

struct Claim(Arc<Incoming>, String);

impl Drop for Claim {
    fn drop(&mut self) {
        self.0.claimed().remove(&self.1);
    }
}

impl Incoming {
    pub fn new(client: Arc<Client>, reception: Reception, is_shared: bool) -> Self {
        Self { client, reception, is_shared, claimed: Mutex::default() }
    }

    fn claimed(&self) -> MutexGuard<'_, HashSet<String>> {
        self.claimed.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Looks into a room, if it is one of ours and nobody here is doing so.
    fn notice(self: &Arc<Self>, room: Room) {
        if self.client.is_incoming(&room.name) && self.claimed().insert(room.name.clone()) {
            let (this, claim) = (self.clone(), Claim(self.clone(), room.name.clone()));
            tokio::spawn(async move {
                let sid = room.sid.clone();
                if let Err(why) = this.take(room, claim).await {
                    this.reception.report(Some(&sid), &Fault::LiveKit(why));
                }
            });
        }
    }

    /// The phone that is ringing in a room, if no agent has joined it.
    async fn unanswered(&self, room: &Room) -> Result<Option<ParticipantInfo>, CarrierError> {
        let present = self.client.api.participants(&room.name).await?;
        let ringing = present.iter().find(|participant| Progress::of(participant) == Some(Progress::Ringing));
        Ok(ringing.filter(|_| !present.iter().any(is_agent)).cloned())
    }

    /// LiveKit gives the caller a busy signal when the room goes. First, other nodes get one poll in which to take it.
    async fn refuse(&self, room: &Room) -> Result<(), CarrierError> {
        if self.is_shared {
            sleep(POLL_INTERVAL + JOINING).await;
            if self.unanswered(room).await?.is_none() {
                return Ok(());
            }
        }
        self.client.api.delete_room(&room.name).await
    }

    /// Only a phone that is ringing now is a new call, so a late or repeated webhook starts nothing.
    async fn take(&self, room: Room, claim: Claim) -> Result<(), String> {
        let describe = |error: CarrierError| error.to_string();
        let Some(phone) = &self.unanswered(&room).await.map_err(describe)? else { return Ok(()) };
        let (from, to) = (attribute(phone, "sip.phoneNumber"), attribute(phone, "sip.trunkPhoneNumber"));
        let call = CallInfo { sid: room.sid.clone(), from, to, direction: Direction::Inbound };
        let Some(admission) = self.reception.admit(&call) else { return self.refuse(&room).await.map_err(describe) };
        let mut line = Line::open(Seat::new(&self.client, room.name, phone.identity.clone()), claim);
        // A caller who gave up a moment ago leaves a room in which nothing will ever happen.
        if timeout(NO_SHOW, line.until(|status| status.phone.is_some())).await.is_err() {
            return Ok(());
        }
        let answered = line.until(|status| status.is_ready() && status.phone == Some(Progress::Answered));
        match timeout(Limits::default().connect_timeout, answered).await {
            Ok(Ok(())) => admission(line.into_leg(call, Some(self.reception.clone()))),
            Ok(Err(End::HungUp | End::Taken)) => {}
            Ok(Err(End::Lost(why))) => return Err(why),
            Err(_) => return Err("the SIP service did not answer a call that we had joined".into()),
        }
        Ok(())
    }

    async fn read_webhook(self: &Arc<Self>, headers: &HeaderMap, body: Body) -> Result<(), Fault> {
        let token = headers.get(AUTHORIZATION).and_then(|token| token.to_str().ok()).ok_or(Fault::MissingSignature)?;
        let Limits { start_timeout, max_message_bytes: limit, .. } = Limits::default();
        let body = timeout(start_timeout, to_bytes(body, limit)).await;
        let body = body.map_err(|_| Fault::BadRequest("the body is late"))?.map_err(|_| Fault::TooLarge { limit })?;
        let body = str::from_utf8(&body).map_err(|_| Fault::BadRequest("the body is not text"))?;
        let event = self.client.api.webhooks().receive(body, token).map_err(|error| match error {
            WebhookError::InvalidData(error) => Fault::MalformedJson { column: error.column() },
            _ => Fault::WrongLiveKitKey,
        })?;
        if let ("participant_joined", Some(room), Some(Some(_))) =
            (event.event.as_str(), event.room, event.participant.as_ref().map(Progress::of))
        {
            self.notice(room);
        }
        Ok(())
    }
}

fn attribute(phone: &ParticipantInfo, name: &str) -> String {
    phone.attributes.get(name).cloned().unwrap_or_default()
}

pub(super) async fn webhook(
    State(incoming): State<Arc<Incoming>>,
    headers: HeaderMap,
    body: Body,
) -> Result<StatusCode, (StatusCode, String)> {
    incoming.read_webhook(&headers, body).await.map(|()| StatusCode::OK).map_err(|fault| {
        incoming.reception.report(None, &fault);
        (fault.status(), fault.to_string())
    })
}

/// Runs for as long as the carrier or its routes are kept.
pub(super) async fn poll(incoming: Weak<Incoming>) {
    let mut was_failing = false;
    loop {
        sleep(POLL_INTERVAL).await;
        let Some(incoming) = incoming.upgrade() else { return };
        let rooms = incoming.client.api.rooms().await;
        if let (Err(error), false) = (&rooms, std::mem::replace(&mut was_failing, rooms.is_err())) {
            incoming.reception.report(None, &Fault::LiveKit(format!("cannot look for calls: {error}")));
        }
        // A room with two in it has its agent.
        rooms.into_iter().flatten().filter(|room| room.num_participants < 2).for_each(|room| incoming.notice(room));
    }
}
