//! Stays in a call's room: joins it, mends the connection when it breaks, and says how things stand.

use std::sync::Arc;
use std::time::Duration;

use livekit_protocol::ParticipantInfo;
use livekit_protocol::participant_info::Kind;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep};

use super::link::{Break, Link};
use super::peer::{Arrival, Keypad, Track};
use super::settings::Client;
use crate::LegEvent;

/// Starts the identity of every server of ours.
const AGENT: &str = "earwitness-agent-";
/// How long a broken connection is tried for. LiveKit keeps the phone call up meanwhile.
const OUTAGE: Duration = Duration::from_secs(20);
const RETRY_PAUSE: Duration = Duration::from_millis(250);

/// A participant in a room, and the one other participant that it listens to.
#[derive(Clone)]
pub(super) struct Seat {
    pub client: Arc<Client>,
    pub room: String,
    pub identity: String,
    pub phone: String,
}

impl Seat {
    pub fn new(client: &Arc<Client>, room: String, phone: String) -> Self {
        Self { client: client.clone(), room, identity: format!("{AGENT}{}", crate::secret::random_hex()), phone }
    }

    /// Whether `other` is another server of ours.
    pub fn is_rival(&self, other: &ParticipantInfo) -> bool {
        is_agent(other) && ![&self.identity, &self.phone].contains(&&other.identity)
    }
}

pub(super) fn is_agent(participant: &ParticipantInfo) -> bool {
    participant.identity.starts_with(AGENT)
}

/// How far a SIP participant's call has got.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    Dialling,
    Ringing,
    Answered,
    Over,
}

impl Progress {
    pub const ATTRIBUTE: &str = "sip.callStatus";

    /// None for a participant that is not a phone.
    pub fn of(participant: &ParticipantInfo) -> Option<Self> {
        let progress = match participant.attributes.get(Self::ATTRIBUTE).map(String::as_str) {
            Some("ringing") => Self::Ringing,
            Some("active" | "automation") => Self::Answered,
            Some("hangup") => Self::Over,
            _ => Self::Dialling,
        };
        (participant.kind() == Kind::Sip).then_some(progress)
    }
}

/// Why we are no longer in the room.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum End {
    /// The phone left, or the room was closed.
    HungUp,
    /// Another server of ours was there first.
    Taken,
    /// The connection could not be made or mended, for this reason.
    Lost(String),
}

#[derive(Clone, Default)]
pub(super) struct Status {
    /// Where our audio and keys go, while there is a path for them.
    pub outlet: Option<(Track, Keypad)>,
    /// How long both directions first took to connect.
    pub connected_in: Option<Duration>,
    /// Someone has subscribed to our track.
    pub is_heard: bool,
    pub phone: Option<Progress>,
    pub end: Option<End>,
}

impl Status {
    /// Both directions have been connected, though they may not be now.
    pub fn is_ready(&self) -> bool {
        self.connected_in.is_some()
    }
}

/// Where the room's news goes.
pub(super) struct Outputs {
    pub status: watch::Sender<Status>,
    pub audio: mpsc::Sender<Arrival>,
    pub events: mpsc::UnboundedSender<LegEvent<'static>>,
}

/// Runs until the call is over, or nobody watches the status any more.
pub(super) async fn attend(seat: Seat, outputs: Outputs) {
    let mut link = None;
    tokio::select! {
        end = stay(&seat, &outputs, &mut link) => outputs.status.send_modify(|status| status.end = Some(end)),
        () = outputs.status.closed() => {}
    }
    if let Some(link) = link {
        link.leave().await;
    }
}

async fn stay<'a>(seat: &'a Seat, outputs: &'a Outputs, link: &mut Option<Link<'a>>) -> End {
    let mut lost_at = Instant::now();
    loop {
        let connected = match link {
            Some(link) => link.resume().await.map(|()| link),
            None => Link::join(seat, outputs).await.map(|joined| link.insert(joined)),
        };
        let broken = match connected {
            Ok(link) => {
                let broken = link.run().await;
                if link.has_worked() {
                    lost_at = Instant::now();
                }
                broken
            }
            Err(broken) => broken,
        };
        let why = match broken {
            Break::End(end) => return end,
            Break::Resume(why) => why,
            Break::Rejoin(why) => {
                *link = None;
                outputs.status.send_modify(|status| (status.outlet, status.is_heard) = (None, false));
                why
            }
        };
        // What never worked is a matter of settings, which trying again does not mend.
        if !outputs.status.borrow().is_ready() || lost_at.elapsed() > OUTAGE {
            return End::Lost(why);
        }
        tracing::info!("connecting to LiveKit again: {why}");
        sleep(RETRY_PAUSE.min(lost_at.elapsed() * 10)).await;
        // Nobody tells us of a phone that left while we were away, and joining would make its room anew.
        if let Ok(present) = seat.client.api.participants(&seat.room).await
            && !present.iter().any(|participant| participant.identity == seat.phone)
            && outputs.status.borrow().phone.is_some()
        {
            return End::HungUp;
        }
    }
}
