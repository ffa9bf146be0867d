//! One WebRTC connection that carries Opus and data, with its callbacks turned into channels.

use std::net::{IpAddr, SocketAddr};
use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use earwitness_media_core::RtpPacket;
use livekit_protocol::data_packet::Value;
use livekit_protocol::{DataPacket, IceServer, SessionDescription, SignalTarget, SipDtmf, TrickleRequest};
use prost::Message;
use rtc::ice::mdns::MulticastDnsMode;
use rtc::peer_connection::configuration::RTCOfferOptions;
use rtc::rtp;
use rtc::rtp_transceiver::rtp_sender::{
    RTCRtpCodec, RTCRtpCodecParameters, RTCRtpCodingParameters, RTCRtpEncodingParameters, RtpCodecKind,
};
use tokio::sync::{Mutex, MutexGuard, mpsc};
use tokio::time::Instant;
use webrtc::data_channel::{DataChannel, DataChannelEvent};
use webrtc::error::{Error, Result};
use webrtc::media_stream::MediaStreamTrack;
use webrtc::media_stream::track_local::TrackLocal;
use webrtc::media_stream::track_local::static_rtp::TrackLocalStaticRTP;
use webrtc::media_stream::track_remote::{TrackRemote, TrackRemoteEvent};
use webrtc::peer_connection::turn_tls::{TurnTlsConfig, TurnTlsTrust};
use webrtc::peer_connection::{
    MediaEngine, PeerConnection, PeerConnectionBuilder, PeerConnectionEventHandler, RTCConfigurationBuilder,
    RTCIceCandidateInit, RTCIceCandidateType, RTCIceServer, RTCIceTransportPolicy, RTCPeerConnectionIceEvent,
    RTCPeerConnectionState, RTCSessionDescription, Registry, SettingEngineBuilder, configure_rtcp_reports,
};

const PAYLOAD_TYPE: u8 = 111;
/// The ordered channel that carries key presses.
const RELIABLE: &str = "_reliable";
/// A path that answers nothing for this long is given up, and another is looked for.
const DISCONNECTED_AFTER: Duration = Duration::from_secs(3);
const FAILED_AFTER: Duration = Duration::from_secs(7);
const KEEP_ALIVE: Duration = Duration::from_secs(1);
/// For path checks and the handshake. The library gives a path up after 1.4 s, which is too soon for one that is
/// coming back, and repeats a lost handshake packet only after 1 s.
const RETRY: Duration = Duration::from_millis(200);
const RETRIES: u16 = 50;

/// A packet of audio, and when it arrived.
pub(super) type Arrival = (Instant, RtpPacket);

/// How our end of the audio's path is addressed.
pub(super) struct Network {
    pub addresses: Vec<IpAddr>,
    pub public_address: Option<IpAddr>,
    pub ports: Option<RangeInclusive<u16>>,
    pub relay_only: bool,
}

impl Network {
    /// Keep the guard until the port is bound, or a call that starts meanwhile could find it free too.
    async fn free_port(&self) -> Result<(u16, Option<MutexGuard<'static, usize>>)> {
        // Taking them in turn rests a port after its call.
        static TURN: Mutex<usize> = Mutex::const_new(0);
        let Some(ports) = &self.ports else { return Ok((0, None)) };
        let mut turn = TURN.lock().await;
        let next = |_| {
            *turn = (*turn + 1) % ports.len();
            ports.start() + *turn as u16
        };
        let is_free = |port: &u16| self.addresses.iter().all(|ip| std::net::UdpSocket::bind((*ip, *port)).is_ok());
        let port = ports.clone().map(next).find(is_free);
        let port = port.ok_or_else(|| Error::Other("no port of livekit.udp_ports is free on the bind address".into()));
        Ok((port?, Some(turn)))
    }
}

pub(super) enum PeerEvent {
    Candidate(TrickleRequest),
    State(SignalTarget, RTCPeerConnectionState),
    /// A key, and the identity of who pressed it.
    Key(char, String),
}

/// Where a connection's news goes. Audio that finds its channel full is lost.
#[derive(Clone)]
pub(super) struct Sinks {
    pub events: mpsc::UnboundedSender<PeerEvent>,
    pub audio: mpsc::Sender<Arrival>,
}

pub(super) struct Peer {
    connection: Arc<dyn PeerConnection>,
    /// The other end's candidates, until its description comes.
    early: Vec<RTCIceCandidateInit>,
}

impl Peer {
    pub async fn open(network: &Network, servers: &[IceServer], target: SignalTarget, sinks: Sinks) -> Result<Self> {
        let mut media = MediaEngine::default();
        let codec = RTCRtpCodecParameters { rtp_codec: opus(), payload_type: PAYLOAD_TYPE };
        media.register_codec(codec, RtpCodecKind::Audio)?;
        let mut settings = SettingEngineBuilder::new()
            .with_multicast_dns_mode(MulticastDnsMode::Disabled)
            .with_include_loopback_candidate(network.addresses.iter().any(IpAddr::is_loopback))
            .with_ice_timeouts(Some(DISCONNECTED_AFTER), Some(FAILED_AFTER), Some(KEEP_ALIVE))
            .with_ice_connection_attempts(Some(RETRY), Some(RETRIES))
            .with_dtls_flight_interval(RETRY)
            // A path through a NAT is as good as any, so there is no better one to wait a second for.
            .with_srflx_acceptance_min_wait(Some(Duration::ZERO))
            .with_prflx_acceptance_min_wait(Some(Duration::ZERO));
        if let Some(address) = network.public_address {
            settings = settings.with_nat_1to1_ips(vec![address.to_string()], RTCIceCandidateType::Srflx);
        }
        let relays: Vec<_> = servers.iter().filter_map(relay).collect();
        if relays.iter().flat_map(|relay| &relay.urls).any(|url| url.starts_with("turns:"))
            && let Some(tls) = TURN_TLS.as_ref()
        {
            settings = settings.with_turn_tls(tls.clone());
        }
        let policy = if network.relay_only { RTCIceTransportPolicy::Relay } else { RTCIceTransportPolicy::All };
        let configuration = RTCConfigurationBuilder::new().with_ice_servers(relays).with_ice_transport_policy(policy);
        let (port, _until_bound) = network.free_port().await?;
        let builder = PeerConnectionBuilder::new()
            .with_configuration(configuration.build())
            .with_media_engine(media)
            .with_setting_engine(settings.build())
            .with_interceptor_registry(configure_rtcp_reports(Registry::new()))
            .with_handler(Arc::new(Handler { target, sinks }))
            .with_udp_addrs(network.addresses.iter().map(|ip| SocketAddr::new(*ip, port)).collect());
        Ok(Self { connection: Arc::new(builder.build().await?), early: Vec::new() })
    }

    /// Adds an audio track named `id`. It carries nothing until the next offer has been answered.
    pub async fn add_track(&self, id: &str) -> Result<Track> {
        let source = u32::from_str_radix(&crate::secret::random_hex()[..8], 16).expect("it is hex");
        let encoding = RTCRtpEncodingParameters {
            rtp_coding_parameters: RTCRtpCodingParameters { ssrc: Some(source), ..Default::default() },
            codec: opus(),
            ..Default::default()
        };
        let track = MediaStreamTrack::new(id.into(), id.into(), id.into(), RtpCodecKind::Audio, vec![encoding]);
        let track = Arc::new(TrackLocalStaticRTP::new(track));
        self.connection.add_track(track.clone()).await?;
        Ok(Track { track, source })
    }

    pub async fn add_keypad(&self) -> Result<Keypad> {
        Ok(Keypad(self.connection.create_data_channel(RELIABLE, None).await?))
    }

    pub async fn offer(&self, ice_restart: bool) -> Result<SessionDescription> {
        let offer = self.connection.create_offer(Some(RTCOfferOptions { ice_restart })).await?;
        self.describe(offer, 0).await
    }

    pub async fn answer(&mut self, offer: &SessionDescription) -> Result<SessionDescription> {
        self.set_remote(RTCSessionDescription::offer(offer.sdp.clone())?).await?;
        self.describe(self.connection.create_answer(None).await?, offer.id).await
    }

    pub async fn take_answer(&mut self, answer: SessionDescription) -> Result<()> {
        self.set_remote(RTCSessionDescription::answer(answer.sdp)?).await
    }

    /// A candidate that cannot be used is one path fewer to try, and no error.
    pub async fn add_candidate(&mut self, trickle: &TrickleRequest) {
        self.early.extend(serde_json::from_str::<RTCIceCandidateInit>(&trickle.candidate_init));
        if self.connection.remote_description().await.is_some() {
            self.add_early().await;
        }
    }

    async fn set_remote(&mut self, description: RTCSessionDescription) -> Result<()> {
        self.connection.set_remote_description(description).await?;
        self.add_early().await;
        Ok(())
    }

    async fn add_early(&mut self) {
        for candidate in self.early.drain(..) {
            _ = self.connection.add_ice_candidate(candidate).await;
        }
    }

    async fn describe(&self, local: RTCSessionDescription, id: u32) -> Result<SessionDescription> {
        let (r#type, sdp) = (local.sdp_type.to_string(), local.sdp.clone());
        self.connection.set_local_description(local).await?;
        Ok(SessionDescription { r#type, sdp, id, ..Default::default() })
    }
}

impl Drop for Peer {
    /// A connection that is only dropped keeps its task and its sockets.
    fn drop(&mut self) {
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            let connection = self.connection.clone();
            runtime.spawn(async move { connection.close().await });
        }
    }
}

#[derive(Clone)]
pub(super) struct Track {
    track: Arc<TrackLocalStaticRTP>,
    source: u32,
}

impl Track {
    /// Sends the stream's 20 ms packet number `index`.
    pub async fn send(&self, index: u32, payload: bytes::Bytes) -> Result<()> {
        let header = rtp::Header {
            version: 2,
            payload_type: PAYLOAD_TYPE,
            // RFC 3550, section 5.1: both start at random.
            sequence_number: (self.source >> 17).wrapping_add(index) as u16,
            timestamp: self.source.wrapping_add(index.wrapping_mul(960)),
            ssrc: self.source,
            ..Default::default()
        };
        self.track.write_rtp(rtp::Packet { header, payload }).await
    }
}

#[derive(Clone)]
pub(super) struct Keypad(Arc<dyn DataChannel>);

impl Keypad {
    /// `from` is for a server to fill in; a client leaves it empty.
    pub async fn press(&self, key: char, from: &str) -> Result<()> {
        // RFC 4733, section 3.2.
        let code = "0123456789*#ABCD".find(key).unwrap_or_default() as u32;
        let value = Some(Value::SipDtmf(SipDtmf { code, digit: key.into() }));
        let packet = DataPacket { value, participant_identity: from.into(), ..Default::default() };
        self.0.send(packet.encode_to_vec().as_slice().into()).await
    }
}

fn opus() -> RTCRtpCodec {
    // RFC 7587, section 7: two channels, even for mono.
    let (mime_type, sdp_fmtp_line) = ("audio/opus".into(), "minptime=10;useinbandfec=1".into());
    RTCRtpCodec { mime_type, clock_rate: 48_000, channels: 2, sdp_fmtp_line, rtcp_feedback: Vec::new() }
}

/// Leaves out STUN servers. LiveKit names Google's and Twilio's unless told otherwise, and we need none: the
/// server has a public address, and learns ours from our first packet.
fn relay(server: &IceServer) -> Option<RTCIceServer> {
    let urls: Vec<_> = server.urls.iter().filter(|url| url.starts_with("turn")).cloned().collect();
    let (username, credential) = (server.username.clone(), server.credential.clone());
    (!urls.is_empty()).then_some(RTCIceServer { urls, username, credential })
}

/// None on a system with no trusted roots.
static TURN_TLS: LazyLock<Option<TurnTlsConfig>> = LazyLock::new(|| {
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    TurnTlsConfig::new(TurnTlsTrust::Roots(Arc::new(roots))).ok()
});

struct Handler {
    target: SignalTarget,
    sinks: Sinks,
}

/// The readers that these start end when the connection closes.
#[async_trait::async_trait]
impl PeerConnectionEventHandler for Handler {
    async fn on_ice_candidate(&self, event: RTCPeerConnectionIceEvent) {
        if let Ok(Ok(candidate_init)) = event.candidate.to_json().map(|init| serde_json::to_string(&init)) {
            let trickle = TrickleRequest { candidate_init, target: self.target.into(), r#final: false };
            _ = self.sinks.events.send(PeerEvent::Candidate(trickle));
        }
    }

    async fn on_connection_state_change(&self, state: RTCPeerConnectionState) {
        _ = self.sinks.events.send(PeerEvent::State(self.target, state));
    }

    async fn on_data_channel(&self, channel: Arc<dyn DataChannel>) {
        let events = self.sinks.events.clone();
        tokio::spawn(async move {
            while let Some(event) = channel.poll().await {
                if let DataChannelEvent::OnMessage(message) = event
                    && let Ok(DataPacket { value: Some(Value::SipDtmf(dtmf)), participant_identity, .. }) =
                        DataPacket::decode(message.data)
                    && let Some(key) = dtmf.digit.to_ascii_uppercase().parse().ok().filter(|k| crate::leg::is_key(*k))
                {
                    _ = events.send(PeerEvent::Key(key, participant_identity));
                }
            }
        });
    }

    async fn on_track(&self, track: Arc<dyn TrackRemote>) {
        let audio = self.sinks.audio.clone();
        tokio::spawn(async move {
            while let Some(event) = track.poll().await {
                if let TrackRemoteEvent::OnRtpPacket(rtp::Packet { header, payload }) = event {
                    let (source, sequence, timestamp) = (header.ssrc, header.sequence_number, header.timestamp);
                    _ = audio.try_send((Instant::now(), RtpPacket { source, sequence, timestamp, payload }));
                }
            }
        });
    }
}
