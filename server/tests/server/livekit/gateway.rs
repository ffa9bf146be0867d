//! LiveKit with a telephone behind it: the stand-in, or the real servers and baresip.

use std::time::Duration;

use earwitness_sip_bridge::CarrierSettings;
use earwitness_sip_bridge::livekit::stand_in::{FRAME_SAMPLES, OUR_NUMBER, Phone, StandIn, THEIR_NUMBER};
use earwitness_sip_bridge::livekit::{Settings, Trunk, WEBHOOK_PATH};
use tokio::net::TcpListener;
use tokio::sync::{Mutex, MutexGuard};
use tokio::time::{sleep, timeout};

use super::baresip::Baresip;

pub type Frame = [f32; FRAME_SAMPLES];
pub const QUIET: Frame = [0.0; FRAME_SAMPLES];
const PREFIX: &str = "earwitness-test";

pub struct Gateway {
    pub settings: Settings,
    listen: &'static str,
    pub stand_in: Option<StandIn>,
    /// The telephone that the outbound trunk leads to.
    waiting: Option<Baresip>,
    _turn: Option<MutexGuard<'static, ()>>,
}

impl Gateway {
    pub async fn stand_in() -> Self {
        let stand_in = StandIn::start().await.unwrap();
        let settings = Settings { room_prefix: Some(PREFIX.into()), ..stand_in.settings() };
        let listen = "127.0.0.1:0";
        let gateway = Self { settings, listen, stand_in: Some(stand_in), waiting: None, _turn: None };
        gateway.settings.set_up(&trunk("127.0.0.1", "127.0.0.1")).await.unwrap();
        gateway
    }

    /// None unless `LIVEKIT_URL` is set.
    pub async fn live() -> Option<Self> {
        // The server has one address for its webhooks.
        static TURN: Mutex<()> = Mutex::const_new(());
        let mut settings = Settings::default();
        settings.read_env(&|name| std::env::var(name).ok());
        if settings.url.is_none() {
            eprintln!("not run, since LIVEKIT_URL is not set: see docs/livekit.md");
            return None;
        }
        (settings.room_prefix, settings.phone_number) = (Some(PREFIX.into()), Some(OUR_NUMBER.into()));
        (settings.outbound_trunk, settings.bind_address) = (None, Some("127.0.0.1".into()));
        let listen = "127.0.0.1:4242";
        let gateway = Self { settings, listen, stand_in: None, waiting: None, _turn: Some(TURN.lock().await) };
        gateway.settings.set_up(&trunk("127.0.0.1", "127.0.0.1")).await.unwrap();
        Some(gateway)
    }

    /// Takes the address for our webhook, which the test before may still be letting go of.
    pub async fn bind(&self) -> TcpListener {
        let bind = async {
            loop {
                match TcpListener::bind(self.listen).await {
                    Ok(listener) => return listener,
                    Err(_) => sleep(Duration::from_millis(100)).await,
                }
            }
        };
        timeout(Duration::from_secs(10), bind).await.unwrap_or_else(|_| panic!("{} is in use", self.listen))
    }

    /// Starts a call to our number. `address` is where our webhook is.
    pub async fn ring(&self, address: impl std::fmt::Display) -> Telephone {
        let Some(stand_in) = &self.stand_in else {
            let mut phone = Baresip::start().await;
            phone.command("dial", &format!("sip:{OUR_NUMBER}@127.0.0.1:5060")).await;
            return Telephone::Baresip(Box::new(phone));
        };
        let phone = stand_in.ring(&format!("{PREFIX}-in"));
        let webhook = format!("http://{address}{WEBHOOK_PATH}").parse().unwrap();
        assert_eq!(StandIn::post(&webhook, stand_in.webhook_for(&phone)).await, Some(200));
        Telephone::StandIn(Box::new(phone))
    }

    /// Must come before each call that we place. Gives the telephone's own SIP address.
    pub async fn expect_call(&mut self) -> String {
        if self.stand_in.is_none() {
            let phone = Baresip::start().await;
            self.settings.set_up(&trunk("127.0.0.1", &phone.address)).await.unwrap();
            self.waiting = Some(phone);
        }
        format!("sip:{THEIR_NUMBER}@{}", self.waiting.as_ref().map_or("127.0.0.1", |phone| &phone.address))
    }

    /// The telephone that we have dialled, once it rings.
    pub async fn rung(&mut self) -> Telephone {
        let Some(mut phone) = self.waiting.take() else {
            return Telephone::StandIn(Box::new(self.stand_in.as_mut().unwrap().dialled().await));
        };
        assert!(phone.until("CALL_INCOMING").await);
        Telephone::Baresip(Box::new(phone))
    }
}

pub fn trunk(allowed: &str, outbound: &str) -> Trunk {
    Trunk { allowed_addresses: vec![allowed.into()], outbound_address: Some(outbound.into()), ..Trunk::default() }
}

pub enum Telephone {
    StandIn(Box<Phone>),
    Baresip(Box<Baresip>),
}

impl Telephone {
    /// For a call to us. False if it was refused.
    pub async fn is_answered(&mut self) -> bool {
        match self {
            Self::StandIn(phone) => phone.connect().await,
            Self::Baresip(phone) => phone.until("CALL_ESTABLISHED").await,
        }
    }

    pub async fn pick_up(&mut self) {
        if let Self::Baresip(phone) = self {
            phone.command("accept", "").await;
        }
        assert!(self.is_answered().await);
    }

    pub async fn tick(&mut self, said: &Frame) -> Option<Frame> {
        match self {
            Self::StandIn(phone) => phone.tick(said).await,
            Self::Baresip(phone) => phone.tick(said).await,
        }
    }

    pub async fn press(&mut self, key: char) {
        match self {
            Self::StandIn(phone) => phone.press(key),
            Self::Baresip(phone) => phone.command("sndcode", &key.to_string()).await,
        }
    }

    pub fn keys(&self) -> &str {
        match self {
            Self::StandIn(phone) => &phone.keys,
            Self::Baresip(phone) => &phone.keys,
        }
    }

    /// While it rings, this gives a busy signal.
    pub async fn hang_up(self) {
        match self {
            Self::StandIn(phone) => phone.refuse(486),
            Self::Baresip(mut phone) => phone.hang_up().await,
        }
    }

    /// Waits until a call that was never answered is withdrawn.
    pub async fn stops_ringing(&mut self) {
        match self {
            Self::StandIn(phone) => timeout(Duration::from_secs(40), phone.ended()).await.unwrap(),
            Self::Baresip(phone) => assert!(phone.until("CALL_CLOSED").await),
        }
    }
}
