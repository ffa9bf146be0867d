//! A router between us and LiveKit. It can cut the connections, or put the audio behind a NAT in bad weather.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::{Arc, Mutex};

use earwitness_sip_bridge::livekit::Settings;
use earwitness_sip_bridge::livekit::stand_in::Weather;
use futures_util::{StreamExt, TryStreamExt};
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream, UdpSocket};
use tokio::sync::broadcast;
use tokio::task::JoinSet;
use tokio::time::sleep;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::Role;
use tokio_tungstenite::tungstenite::{Error, Message};

/// The real server's port for audio, and the NAT's side that faces us.
const SERVER: &str = "127.0.0.1:7882";
const NAT: &str = "127.0.0.3:7882";
/// Changes to the ICE candidates, of equal length so that the protobuf around them holds. We are told to send to
/// the NAT, and the server is given an address of ours at which nothing listens, as a private one would be.
const TO_US: [&[u8]; 2] = [b" 127.0.0.1 7882 ", b" 127.0.0.3 7882 "];
const TO_SERVER: [&[u8]; 2] = [b" 127.0.0.1 ", b" 127.0.0.9 "];

#[derive(Debug, Clone, Copy, Default)]
pub struct Packets {
    pub passed: usize,
    pub lost: usize,
}

/// One direction through the NAT.
type Way = Arc<Mutex<(Weather, Packets)>>;

pub struct Router {
    cut: broadcast::Sender<()>,
    ways: [Way; 2],
    tasks: JoinSet<()>,
}

impl Router {
    /// Makes `settings` reach LiveKit's API and signalling through it.
    pub async fn before(settings: &mut Settings) -> Self {
        Self::start(settings, false).await
    }

    /// Carries the real server's UDP too, handshakes and all.
    pub async fn with_nat(settings: &mut Settings, weather: Weather) -> Self {
        let mut router = Self::start(settings, true).await;
        router.ways = [weather.seed, !weather.seed]
            .map(|seed| Arc::new(Mutex::new((Weather { seed, ..weather }, Packets::default()))));
        router.tasks.spawn(translate(UdpSocket::bind(NAT).await.unwrap().into(), router.ways.clone()));
        router
    }

    /// Breaks every TCP connection that is open now.
    pub fn cut(&self) {
        self.cut.send(()).unwrap();
    }

    /// The share of packets that the NAT loses from now on.
    pub fn set_loss(&self, loss: f64) {
        self.ways.iter().for_each(|way| way.lock().unwrap().0.loss = loss);
    }

    /// Towards the server, and back.
    pub fn packets(&self) -> [Packets; 2] {
        self.ways.each_ref().map(|way| way.lock().unwrap().1)
    }

    async fn start(settings: &mut Settings, has_nat: bool) -> Self {
        let (listener, cut) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), broadcast::Sender::new(1));
        let server = settings.url.replace(format!("ws://{}", listener.local_addr().unwrap())).unwrap();
        let (server, cuts, mut tasks) = (server.trim_start_matches("ws://").to_owned(), cut.clone(), JoinSet::new());
        tasks.spawn(async move {
            while let Ok((near, _)) = listener.accept().await {
                let (far, mut cut) = (TcpStream::connect(&server).await.unwrap(), cuts.subscribe());
                tokio::spawn(async move {
                    tokio::select! { _ = carry(near, far, has_nat) => {}, _ = cut.recv() => {} }
                });
            }
        });
        Self { cut, ways: Default::default(), tasks }
    }
}

async fn carry(mut near: TcpStream, mut far: TcpStream, has_nat: bool) -> Result<(), Error> {
    near.set_nodelay(true).and(far.set_nodelay(true))?;
    if !(pass_head(&mut near, &mut far).await?.starts_with(b"GET /rtc") && has_nat) {
        return Ok(copy_bidirectional(&mut near, &mut far).await.map(drop)?);
    }
    pass_head(&mut far, &mut near).await?;
    let (to_us, from_us) = WebSocketStream::from_raw_socket(near, Role::Server, None).await.split();
    let (to_server, from_server) = WebSocketStream::from_raw_socket(far, Role::Client, None).await.split();
    tokio::select! {
        end = from_us.map_ok(|message| rewrite(message, TO_SERVER)).forward(to_server) => end,
        end = from_server.map_ok(|message| rewrite(message, TO_US)).forward(to_us) => end,
    }
}

/// Passes on the head of an HTTP message, and nothing after it.
async fn pass_head(from: &mut TcpStream, to: &mut TcpStream) -> std::io::Result<Vec<u8>> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        head.push(from.read_u8().await?);
    }
    to.write_all(&head).await.map(|()| head)
}

fn rewrite(message: Message, [old, new]: [&[u8]; 2]) -> Message {
    let Message::Binary(bytes) = message else { return message };
    let mut bytes = bytes.to_vec();
    while let Some(at) = bytes.windows(old.len()).position(|window| window == old) {
        bytes[at..at + old.len()].copy_from_slice(new);
    }
    Message::binary(bytes)
}

/// Gives each of our ports an outside port of its own, which takes packets from the server alone.
async fn translate(inside: Arc<UdpSocket>, [out, back]: [Way; 2]) {
    let (mut ports, mut readers, mut packet) = (HashMap::new(), JoinSet::new(), [0; 2_048]);
    while let Ok((length, sender)) = inside.recv_from(&mut packet).await {
        if let Entry::Vacant(port) = ports.entry(sender) {
            let outside = Arc::new(UdpSocket::bind("127.0.0.1:0").await.unwrap());
            outside.connect(SERVER).await.unwrap();
            port.insert(outside.clone());
            let (inside, back) = (inside.clone(), back.clone());
            readers.spawn(async move {
                while let Ok(length) = outside.recv(&mut packet).await {
                    let inside = inside.clone();
                    weather(&back, async move { _ = inside.send_to(&packet[..length], sender).await });
                }
            });
        }
        let outside = ports[&sender].clone();
        weather(&out, async move { _ = outside.send(&packet[..length]).await });
    }
}

fn weather(way: &Way, send: impl Future<Output = ()> + Send + 'static) {
    let (weather, packets) = &mut *way.lock().unwrap();
    let Some(delay) = weather.next_delay() else { return packets.lost += 1 };
    packets.passed += 1;
    tokio::spawn(async move {
        sleep(delay).await;
        send.await;
    });
}
