//! One membership of a room: the signalling socket, and a peer connection for each direction.

use std::time::Duration;

use livekit_protocol::leave_request::Action;
use livekit_protocol::participant_info::State;
use livekit_protocol::signal_request::Message as Request;
use livekit_protocol::signal_response::Message as Response;
use livekit_protocol::{
    AddTrackRequest, DisconnectReason, LeaveRequest, ParticipantInfo, SessionDescription, SignalTarget, SyncState,
    TrackPublishedResponse, TrackSource, TrackType, UpdateSubscription,
};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};
use webrtc::peer_connection::RTCPeerConnectionState;

use super::peer::{Keypad, Peer, PeerEvent, Sinks, Track};
use super::room::{End, Outputs, Progress, Seat};
use super::signal::Signal;
use crate::LegEvent;

const TRACK: &str = "agent";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(12);
/// On top of what the first connection took. The server stops looking for a path within two seconds, so one that
/// comes back later is found only by starting again.
const MEND_TIMEOUT: Duration = Duration::from_secs(2);
const NO_PATH: &str = "no path for audio: let UDP through to LiveKit, or turn its TURN server on";

/// Why a link stopped, and what to do about it.
pub(super) enum Break {
    End(End),
    /// Open the socket again, and keep the peer connections.
    Resume(String),
    /// Start afresh.
    Rejoin(String),
}

impl From<webrtc::error::Error> for Break {
    fn from(error: webrtc::error::Error) -> Self {
        Self::Rejoin(format!("WebRTC: {error}"))
    }
}

impl From<LeaveRequest> for Break {
    fn from(leave: LeaveRequest) -> Self {
        let why = format!("LiveKit sent us away: {}", leave.reason().as_str_name());
        match (leave.action(), leave.reason()) {
            (Action::Resume, _) => Self::Resume(why),
            (Action::Reconnect, _) => Self::Rejoin(why),
            (_, DisconnectReason::RoomDeleted | DisconnectReason::RoomClosed) => Self::End(End::HungUp),
            (_, DisconnectReason::StateMismatch | DisconnectReason::ConnectionTimeout) => Self::Rejoin(why),
            _ => Self::End(End::Lost(why)),
        }
    }
}

pub(super) struct Link<'a> {
    seat: &'a Seat,
    outputs: &'a Outputs,
    signal: Signal,
    sid: String,
    publisher: Peer,
    subscriber: Peer,
    events: mpsc::UnboundedReceiver<PeerEvent>,
    outlet: (Track, Keypad),
    /// Whether each is connected, by its [`SignalTarget`].
    connected: [bool; 2],
    /// Both have been connected since the socket last opened.
    has_worked: bool,
    /// What a resumed session tells the server.
    published: Option<TrackPublishedResponse>,
    subscribed: Vec<String>,
    negotiated: Option<(SessionDescription, SessionDescription)>,
}

impl<'a> Link<'a> {
    pub async fn join(seat: &'a Seat, outputs: &'a Outputs) -> Result<Self, Break> {
        let connected = Signal::connect(&seat.client.api, &seat.room, &seat.identity, None).await;
        let (mut signal, join) = match connected.map_err(Break::Rejoin)? {
            (signal, Response::Join(join)) => (signal, join),
            (_, first) => return Err(unexpected(first)),
        };
        // Two servers that were both told of a call join one after the other, and the second sees the first.
        if !outputs.status.borrow().is_ready() && join.other_participants.iter().any(|other| seat.is_rival(other)) {
            signal.send(goodbye()).await;
            return Err(Break::End(End::Taken));
        }
        let (sender, events) = mpsc::unbounded_channel();
        let sinks = Sinks { events: sender, audio: outputs.audio.clone() };
        let open = |target| Peer::open(&seat.client.network, &join.ice_servers, target, sinks.clone());
        let (publisher, subscriber) = (open(SignalTarget::Publisher).await?, open(SignalTarget::Subscriber).await?);
        let mut link = Self {
            outlet: (publisher.add_track(TRACK).await?, publisher.add_keypad().await?),
            sid: join.participant.map(|us| us.sid).unwrap_or_default(),
            connected: [false; 2],
            has_worked: false,
            published: None,
            subscribed: Vec::new(),
            negotiated: None,
            seat,
            outputs,
            signal,
            publisher,
            subscriber,
            events,
        };
        link.observe(&join.other_participants).await?;
        // An incoming call rings until this track is there.
        let track = AddTrackRequest {
            cid: TRACK.into(),
            name: TRACK.into(),
            r#type: TrackType::Audio.into(),
            source: TrackSource::Microphone.into(),
            disable_red: true,
            ..Default::default()
        };
        link.signal.send(Request::AddTrack(track)).await;
        Ok(link)
    }

    /// Opens the socket again. The server then restarts ICE towards us, and we towards it if that path is down.
    pub async fn resume(&mut self) -> Result<(), Break> {
        let Seat { client, room, identity, .. } = self.seat;
        self.signal = match Signal::connect(&client.api, room, identity, Some(&self.sid)).await {
            Ok((signal, Response::Reconnect(_))) => signal,
            Ok((_, first)) => return Err(unexpected(first)),
            Err(why) => return Err(Break::Resume(why)),
        };
        self.has_worked = false;
        let (offer, answer) = self.negotiated.clone().unzip();
        let (subscription, publish_tracks) = (Some(self.subscription()), self.published.iter().cloned().collect());
        let state = SyncState { offer, answer, subscription, publish_tracks, ..Default::default() };
        self.signal.send(Request::SyncState(state)).await;
        while let Ok(event) = self.events.try_recv() {
            _ = self.handle_peer(event).await;
        }
        if !self.connected[SignalTarget::Publisher as usize] {
            self.signal.send(Request::Offer(self.publisher.offer(true).await?)).await;
        }
        Ok(())
    }

    /// Carries on until something breaks.
    pub async fn run(&mut self) -> Break {
        let mut waiting_since = Instant::now();
        loop {
            let is_up = self.connected == [true; 2];
            if is_up && !std::mem::replace(&mut self.has_worked, true) {
                self.outputs
                    .status
                    .send_modify(|status| _ = status.connected_in.get_or_insert(waiting_since.elapsed()));
            }
            let patience =
                self.outputs.status.borrow().connected_in.map_or(CONNECT_TIMEOUT, |took| took + MEND_TIMEOUT);
            let step = tokio::select! {
                response = self.signal.recv() => match response {
                    Some(response) => self.handle_signal(response).await,
                    None => Err(self.mend("the signal connection was lost")),
                },
                Some(event) = self.events.recv() => self.handle_peer(event).await,
                () = sleep_until(waiting_since + patience), if !is_up => Err(Break::Rejoin(NO_PATH.into())),
            };
            if let Err(broken) = step {
                return broken;
            }
            if is_up {
                waiting_since = Instant::now();
            }
        }
    }

    pub fn has_worked(&self) -> bool {
        self.has_worked
    }

    pub async fn leave(mut self) {
        self.signal.send(goodbye()).await;
    }

    /// What broke while it was being made or mended may be halfway through an offer, and cannot be resumed.
    fn mend(&self, why: &str) -> Break {
        if self.has_worked { Break::Resume(why.into()) } else { Break::Rejoin(why.into()) }
    }

    async fn handle_signal(&mut self, response: Response) -> Result<(), Break> {
        match response {
            Response::TrackPublished(published) if self.published.is_none() => {
                self.published = Some(published);
                self.signal.send(Request::Offer(self.publisher.offer(false).await?)).await;
            }
            Response::Answer(answer) => self.publisher.take_answer(answer).await?,
            Response::Offer(offer) => {
                let answer = self.subscriber.answer(&offer).await?;
                self.signal.send(Request::Answer(answer.clone())).await;
                self.negotiated = Some((offer, answer));
            }
            Response::Trickle(trickle) => match trickle.target() {
                SignalTarget::Publisher => self.publisher.add_candidate(&trickle).await,
                SignalTarget::Subscriber => self.subscriber.add_candidate(&trickle).await,
            },
            Response::Update(update) => self.observe(&update.participants).await?,
            Response::TrackSubscribed(_) => self.outputs.status.send_modify(|status| status.is_heard = true),
            Response::Leave(leave) => return Err(leave.into()),
            _ => {}
        }
        Ok(())
    }

    async fn handle_peer(&mut self, event: PeerEvent) -> Result<(), Break> {
        match event {
            PeerEvent::Candidate(trickle) => self.signal.send(Request::Trickle(trickle)).await,
            PeerEvent::Key(key, from) if from == self.seat.phone => _ = self.outputs.events.send(LegEvent::Digit(key)),
            PeerEvent::Key(..) => {}
            PeerEvent::State(target, state) => {
                use RTCPeerConnectionState::{Closed, Connected, Disconnected, Failed};
                self.connected[target as usize] = state == Connected;
                if target == SignalTarget::Publisher {
                    let outlet = (state == Connected).then(|| self.outlet.clone());
                    self.outputs.status.send_modify(|status| status.outlet = outlet);
                }
                match state {
                    Disconnected | Failed if self.has_worked => return Err(self.mend("the path for audio was lost")),
                    Failed | Closed => return Err(Break::Rejoin(NO_PATH.into())),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Follows the phone, and subscribes to its audio. Nobody else in the room is ever heard.
    async fn observe(&mut self, participants: &[ParticipantInfo]) -> Result<(), Break> {
        let Some(phone) = participants.iter().find(|other| other.identity == self.seat.phone) else { return Ok(()) };
        if phone.state() == State::Disconnected {
            return Err(Break::End(End::HungUp));
        }
        self.outputs.status.send_modify(|status| status.phone = Progress::of(phone));
        let audio = phone.tracks.iter().filter(|track| track.r#type() == TrackType::Audio);
        let tracks: Vec<_> = audio.map(|track| track.sid.clone()).take(1).collect();
        if !tracks.is_empty() && tracks != self.subscribed {
            self.subscribed = tracks;
            self.signal.send(Request::Subscription(self.subscription())).await;
        }
        Ok(())
    }

    fn subscription(&self) -> UpdateSubscription {
        UpdateSubscription { track_sids: self.subscribed.clone(), subscribe: true, ..Default::default() }
    }
}

fn goodbye() -> Request {
    Request::Leave(LeaveRequest { reason: DisconnectReason::ClientInitiated.into(), ..Default::default() })
}

fn unexpected(first: Response) -> Break {
    match first {
        Response::Leave(leave) => leave.into(),
        _ => Break::Rejoin("LiveKit's first message was not the one that the protocol has".into()),
    }
}
