//! The server's end of one WebRTC participant.

use std::collections::HashMap;
use std::future::pending;
use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response as Upgraded;
use livekit_protocol::leave_request::Action;
use livekit_protocol::signal_request::Message as Request;
use livekit_protocol::signal_response::Message as Response;
use livekit_protocol::{self as proto, DisconnectReason, SignalTarget};
use prost::Message as _;
use tokio::sync::mpsc;
use webrtc::error::Result;

use super::super::peer::{Keypad, Network, Peer, PeerEvent, Sinks, Track};
use super::{Happening, Room, Server, api, track_of};
use crate::secret::random_hex;

pub(super) async fn connect(
    State(server): State<Arc<Server>>,
    uri: axum::http::Uri,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> std::result::Result<Upgraded, StatusCode> {
    let claims = api::claims(&server, &headers).filter(|claims| claims.video.room_join);
    let claims = claims.ok_or(StatusCode::UNAUTHORIZED)?;
    let stalled = server.state().stalled_join.take();
    if let Some(stalled) = stalled {
        _ = stalled.send(()).await;
        stalled.closed().await;
        return Err(StatusCode::SERVICE_UNAVAILABLE);
    }
    let query: HashMap<_, _> = url::form_urlencoded::parse(uri.query().unwrap_or("").as_bytes()).into_owned().collect();
    Ok(upgrade.on_upgrade(async move |socket| {
        let Some(sid) = query.get("sid") else {
            let (room, sid) = (server.room(&claims.video.room), format!("PA_{}", random_hex()));
            let info = proto::ParticipantInfo { sid: sid.clone(), identity: claims.sub, ..Default::default() };
            _ = Member::attend(&server, &room, info, socket).await;
            server.state().members.remove(&sid);
            return room.remove(&sid);
        };
        let member = server.state().members.get(sid).cloned();
        match member {
            Some(member) => _ = member.send(socket),
            None => send(&mut Some(socket), leave(DisconnectReason::StateMismatch, Action::Reconnect)).await,
        }
    }))
}

fn leave(reason: DisconnectReason, action: Action) -> Response {
    Response::Leave(proto::LeaveRequest { reason: reason.into(), action: action.into(), ..Default::default() })
}

async fn send(socket: &mut Option<WebSocket>, response: Response) {
    if let Some(socket) = socket {
        _ = socket.send(Message::binary(proto::SignalResponse { message: Some(response) }.encode_to_vec())).await;
    }
}

/// Pending for as long as there is no socket.
async fn next_request(socket: &mut Option<WebSocket>) -> Request {
    while let Some(open) = socket {
        match open.recv().await {
            Some(Ok(Message::Binary(bytes))) => match proto::SignalRequest::decode(bytes) {
                Ok(proto::SignalRequest { message: Some(request) }) => return request,
                _ => *socket = None,
            },
            Some(Ok(_)) => {}
            _ => *socket = None,
        }
    }
    pending().await
}

struct Member<'a> {
    room: &'a Room,
    info: proto::ParticipantInfo,
    socket: Option<WebSocket>,
    publisher: Peer,
    subscriber: Peer,
    keypad: Keypad,
    /// Whose audio it gets, on what track, and the first timestamp that was passed on.
    subscription: Option<(String, Track, Option<u32>)>,
    /// An offer of ours awaits its answer.
    is_offering: bool,
    /// Another must follow it, and whether that restarts ICE.
    next_offer: Option<bool>,
}

impl<'a> Member<'a> {
    async fn attend(server: &Server, room: &'a Room, info: proto::ParticipantInfo, socket: WebSocket) -> Result<()> {
        let (mut bus, mut present, others) = (room.bus.subscribe(), room.present.subscribe(), room.participants());
        room.put(&info);
        let ((resumes, mut sockets), (events, mut peer_events)) =
            (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        server.state().members.insert(info.sid.clone(), resumes);
        let (audio, mut packets) = mpsc::channel(512);
        let addresses = vec![Ipv4Addr::LOCALHOST.into()];
        let network = Network { addresses, public_address: None, ports: None, relay_only: false };
        let sinks = Sinks { events, audio };
        let publisher = Peer::open(&network, &[], SignalTarget::Publisher, sinks.clone()).await?;
        let subscriber = Peer::open(&network, &[], SignalTarget::Subscriber, sinks).await?;
        let join = proto::JoinResponse {
            room: Some(room.info()),
            participant: Some(info.clone()),
            other_participants: others,
            ice_servers: vec![proto::IceServer { urls: vec![format!("stun:{}", server.stun)], ..Default::default() }],
            subscriber_primary: true,
            ..Default::default()
        };
        let (keypad, socket) = (subscriber.add_keypad().await?, Some(socket));
        let (subscription, is_offering, next_offer) = (None, false, Some(false));
        let mut this =
            Self { room, info, socket, publisher, subscriber, keypad, subscription, is_offering, next_offer };
        send(&mut this.socket, Response::Join(join)).await;
        loop {
            if let Some(restart) = this.next_offer.take_if(|_| !this.is_offering) {
                this.is_offering = true;
                send(&mut this.socket, Response::Offer(this.subscriber.offer(restart).await?)).await;
            }
            tokio::select! {
                request = next_request(&mut this.socket) => match request {
                    Request::Leave(_) => return Ok(()),
                    request => this.obey(request).await?,
                },
                Some(socket) = sockets.recv() => {
                    (this.socket, this.next_offer) = (Some(socket), Some(true));
                    send(&mut this.socket, Response::Reconnect(Default::default())).await;
                    this.update(room.participants()).await;
                }
                Ok(()) = present.changed() => {
                    let participants = present.borrow_and_update().clone();
                    this.update(participants).await;
                }
                Some(event) = peer_events.recv() => match event {
                    PeerEvent::Candidate(trickle) => send(&mut this.socket, Response::Trickle(trickle)).await,
                    PeerEvent::Key(key, _) => room.tell(&this.info.identity, Happening::Key(key)),
                    PeerEvent::State(..) => {}
                },
                Some((_, packet)) = packets.recv() => {
                    // A track exists once it has carried something.
                    if this.info.tracks.is_empty() {
                        this.info.tracks.push(track_of(&this.info.identity));
                        room.put(&this.info);
                    }
                    room.tell(&this.info.identity, Happening::Audio(packet));
                }
                Ok((who, happening)) = bus.recv() => if let Some(farewell) = this.witness(&who, happening).await {
                    send(&mut this.socket, farewell).await;
                    return Ok(());
                },
            }
        }
    }

    async fn update(&mut self, participants: Vec<proto::ParticipantInfo>) {
        send(&mut self.socket, Response::Update(proto::ParticipantUpdate { participants })).await;
    }

    async fn obey(&mut self, request: Request) -> Result<()> {
        match request {
            Request::AddTrack(proto::AddTrackRequest { cid, .. }) => {
                let published = proto::TrackPublishedResponse { cid, track: Some(track_of(&self.info.identity)) };
                send(&mut self.socket, Response::TrackPublished(published)).await;
            }
            Request::Offer(offer) => {
                send(&mut self.socket, Response::Answer(self.publisher.answer(&offer).await?)).await
            }
            Request::Answer(answer) => {
                self.is_offering = false;
                self.subscriber.take_answer(answer).await?;
            }
            Request::Trickle(trickle) => match trickle.target() {
                SignalTarget::Publisher => self.publisher.add_candidate(&trickle).await,
                SignalTarget::Subscriber => self.subscriber.add_candidate(&trickle).await,
            },
            Request::Subscription(proto::UpdateSubscription { mut track_sids, .. }) => {
                let Some(owner) = track_sids.pop() else { return Ok(()) };
                self.room.tell(&owner, Happening::Subscribed);
                self.subscription = Some((owner, self.subscriber.add_track("phone").await?, None));
                self.next_offer.get_or_insert(false);
            }
            Request::PingReq(_) => send(&mut self.socket, Response::PongResp(Default::default())).await,
            _ => {}
        }
        Ok(())
    }

    /// Gives the message that sends the member away, if this does.
    async fn witness(&mut self, who: &str, happening: Happening) -> Option<Response> {
        let is_us = who == self.info.identity;
        match (happening, &mut self.subscription) {
            (Happening::Audio(packet), Some((owner, track, first))) if owner == who => {
                // Some way in, so that a packet which was overtaken still has a number.
                let first = *first.get_or_insert(packet.timestamp.wrapping_sub(96_000));
                _ = track.send(packet.timestamp.wrapping_sub(first) / 960, packet.payload).await;
            }
            (Happening::Key(key), _) if !is_us => _ = self.keypad.press(key, who).await,
            (Happening::Subscribed, _) if is_us => {
                send(&mut self.socket, Response::TrackSubscribed(Default::default())).await;
            }
            (Happening::Evict, _) => return Some(leave(DisconnectReason::StateMismatch, Action::Reconnect)),
            (Happening::Deleted, _) => return Some(leave(DisconnectReason::RoomDeleted, Action::Disconnect)),
            _ => {}
        }
        None
    }
}
