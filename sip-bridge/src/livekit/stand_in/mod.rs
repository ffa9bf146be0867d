//! A LiveKit server and its SIP service in one, on loopback, for tests. The audio is real WebRTC.
//!
//! It does what livekit-server 1.13.5 and livekit-sip 1.4 were seen to do, including these:
//! - An incoming call rings until a track of ours carries packets, and is refused if its room is deleted.
//! - The SIP service subscribes to our track only after a call that we placed has been answered.
//! - A resumed session gets an ICE restart, and an unknown one is told to join afresh.
//! - Its list of ICE servers names a STUN server.

mod api;
mod member;
mod phone;

use std::collections::HashMap;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::Router;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use base64::prelude::{BASE64_STANDARD, Engine};
use earwitness_media_core::RtpPacket;
use livekit_protocol as proto;
use tokio::net::{TcpListener, UdpSocket};
use tokio::sync::{broadcast, mpsc, watch};
use tokio::task::JoinSet;
use url::Url;

pub use self::phone::{FRAME_SAMPLES, Phone};
use super::Settings;
use super::api::Api;
use crate::rest;
use crate::secret::random_hex;

/// The trunk's number in [`StandIn::settings`].
pub const OUR_NUMBER: &str = "+12025550100";
/// Where incoming calls come from.
pub const THEIR_NUMBER: &str = "+12025550143";
const KEY: &str = "stand-in";

/// What the network does to the audio, in each direction.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Weather {
    /// The share of packets that are lost, from 0 to 1.
    pub loss: f64,
    /// Each packet is delayed by anything up to this, so they also change places.
    pub jitter: Duration,
    /// Decides which packets.
    pub seed: u64,
}

impl Weather {
    /// How late the next packet is, or none if it is lost.
    pub fn next_delay(&mut self) -> Option<Duration> {
        let mut draw = || {
            // Knuth's MMIX generator.
            self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (self.seed >> 11) as f64 / (1_u64 << 53) as f64
        };
        let (luck, lateness) = (draw(), draw());
        (luck >= self.loss).then(|| self.jitter.mul_f64(lateness))
    }
}

/// The server. Dropping it stops it.
pub struct StandIn {
    server: Arc<Server>,
    address: SocketAddr,
    secret: String,
    dialled: mpsc::UnboundedReceiver<Phone>,
    stun: UdpSocket,
    _serving: JoinSet<io::Result<()>>,
}

impl StandIn {
    /// Listens on a free port. It has no trunks until [`Settings::set_up`] makes them.
    pub async fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let stun = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let (address, secret, (dials, dialled)) = (listener.local_addr()?, random_hex(), mpsc::unbounded_channel());
        let url = Url::parse(&format!("ws://{address}")).map_err(io::Error::other)?;
        let api = Api::new(url, KEY.into(), secret.clone());
        let server = Arc::new(Server { api, stun: stun.local_addr()?, dials, state: Mutex::default() });
        let routes =
            Router::new().route("/rtc", get(member::connect)).route("/twirp/{service}/{method}", post(api::serve));
        let mut serving = JoinSet::new();
        let listener = listener.tap_io(|socket| _ = socket.set_nodelay(true));
        serving.spawn(axum::serve(listener, routes.with_state(server.clone())).into_future());
        Ok(Self { server, address, secret, dialled, stun, _serving: serving })
    }

    /// Settings for this server, with audio on loopback alone.
    pub fn settings(&self) -> Settings {
        Settings {
            url: Some(format!("ws://{}", self.address)),
            api_key: Some(KEY.into()),
            api_secret: Some(self.secret.clone()),
            phone_number: Some(OUR_NUMBER.into()),
            bind_address: Some(Ipv4Addr::LOCALHOST.to_string()),
            ..Settings::default()
        }
    }

    /// Applies to calls that start from now on.
    pub fn set_weather(&self, weather: Weather) {
        self.server.state().weather = weather;
    }

    /// Keeps the next server that joins a room waiting, which the receiver is told of. Dropping that turns it away.
    pub fn stall_next_join(&self) -> mpsc::Receiver<()> {
        let (stalled, release) = mpsc::channel(1);
        self.server.state().stalled_join = Some(stalled);
        release
    }

    /// Has the trunk answer the next call that is placed with a SIP status, before any phone rings.
    pub fn refuse_next_call(&self, status: u16) {
        self.server.state().next_refusal = Some(status);
    }

    /// Starts an incoming call, in a room named as a dispatch rule with `room_prefix` would. It sends no webhook.
    pub fn ring(&self, room_prefix: &str) -> Phone {
        let room = self.server.room(&format!("{room_prefix}_{THEIR_NUMBER}_{}", random_hex()));
        Phone::join(&self.server, room, &format!("sip_{THEIR_NUMBER}"), THEIR_NUMBER, None)
    }

    /// The body and the `Authorization` header of the webhook that announces `phone`.
    pub fn webhook_for(&self, phone: &Phone) -> (String, String) {
        let event = proto::WebhookEvent {
            event: "participant_joined".into(),
            id: format!("EV_{}", random_hex()),
            room: Some(phone.room.info()),
            participant: Some(phone.info.clone()),
            ..Default::default()
        };
        let body = serde_json::to_string(&event).expect("an event is JSON");
        let digest = BASE64_STANDARD.encode(ring::digest::digest(&ring::digest::SHA256, body.as_bytes()));
        (body, self.server.api.token().with_sha256(&digest).to_jwt().expect("the key and secret are set"))
    }

    /// Posts a webhook, and gives the HTTP status of the answer if one came.
    pub async fn post(url: &Url, (body, authorization): (String, String)) -> Option<u16> {
        let request = rest::client(url).post(url.clone()).header("content-type", "application/webhook+json");
        let answer = rest::exchange(request.header("authorization", authorization).body(body)).await;
        answer.ok().map(|(status, _)| status.as_u16())
    }

    /// The next call that is placed, while it rings.
    pub async fn dialled(&mut self) -> Phone {
        self.dialled.recv().await.expect("the server keeps the sender")
    }

    /// The names of the rooms that are open.
    pub fn rooms(&self) -> Vec<String> {
        self.server.state().rooms.keys().cloned().collect()
    }

    /// The inbound trunks, the dispatch rules and the outbound trunks, each a JSON array as LiveKit prints it.
    pub fn trunks(&self) -> [serde_json::Value; 3] {
        let state = self.server.state();
        [serde_json::json!(state.inbound), serde_json::json!(state.rules), serde_json::json!(state.outbound)]
    }

    /// Clears each inbound trunk's addresses and login, as someone might by hand.
    pub fn open_trunks_to_all(&self) {
        for trunk in &mut self.server.state().inbound {
            (trunk.allowed_addresses, trunk.auth_username) = Default::default();
        }
    }

    /// Whether anything has been sent to the STUN server that it names.
    pub fn was_asked_for_stun(&self) -> bool {
        self.stun.try_recv(&mut [0; 64]).is_ok()
    }
}

struct Server {
    /// For its tokens.
    api: Api,
    stun: SocketAddr,
    dials: mpsc::UnboundedSender<Phone>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    rooms: HashMap<String, Arc<Room>>,
    /// Where to hand the new socket of a member that resumes, by its id.
    members: HashMap<String, mpsc::UnboundedSender<axum::extract::ws::WebSocket>>,
    inbound: Vec<proto::SipInboundTrunkInfo>,
    rules: Vec<proto::SipDispatchRuleInfo>,
    outbound: Vec<proto::SipOutboundTrunkInfo>,
    weather: Weather,
    next_refusal: Option<u16>,
    stalled_join: Option<mpsc::Sender<()>>,
}

impl Server {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Naming a room makes it.
    fn room(&self, name: &str) -> Arc<Room> {
        let new = || {
            let (sid, name) = (format!("RM_{}", random_hex()), name.into());
            Arc::new(Room { sid, name, present: watch::Sender::default(), bus: broadcast::Sender::new(1_024) })
        };
        self.state().rooms.entry(name.into()).or_insert_with(new).clone()
    }
}

struct Room {
    sid: String,
    name: String,
    /// Those who have left stay in the list, as disconnected.
    present: watch::Sender<Vec<proto::ParticipantInfo>>,
    /// What happens in the room, with the identity that it comes from or is about.
    bus: broadcast::Sender<(String, Happening)>,
}

#[derive(Clone)]
enum Happening {
    Audio(RtpPacket),
    Key(char),
    Subscribed,
    Transfer(String, mpsc::UnboundedSender<bool>),
    Evict,
    Deleted,
}

impl Room {
    fn info(&self) -> proto::Room {
        let (sid, name, num_participants) = (self.sid.clone(), self.name.clone(), self.participants().len() as u32);
        proto::Room { sid, name, num_participants, ..Default::default() }
    }

    fn participants(&self) -> Vec<proto::ParticipantInfo> {
        let is_here = |one: &&proto::ParticipantInfo| one.state() != proto::participant_info::State::Disconnected;
        self.present.borrow().iter().filter(is_here).cloned().collect()
    }

    fn put(&self, participant: &proto::ParticipantInfo) {
        self.present.send_modify(|present| {
            present.retain(|other| other.identity != participant.identity);
            present.push(participant.clone());
        });
    }

    fn remove(&self, sid: &str) {
        self.present.send_modify(|present| {
            let gone = present.iter_mut().filter(|one| one.sid == sid);
            gone.for_each(|one| one.set_state(proto::participant_info::State::Disconnected));
        });
    }

    fn tell(&self, identity: &str, happening: Happening) {
        _ = self.bus.send((identity.into(), happening));
    }
}

/// A track whose id is its owner's identity.
fn track_of(identity: &str) -> proto::TrackInfo {
    proto::TrackInfo { sid: identity.into(), r#type: proto::TrackType::Audio.into(), ..Default::default() }
}
