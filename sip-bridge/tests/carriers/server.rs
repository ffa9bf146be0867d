//! A server that hands its legs and faults to the test.

use std::sync::Arc;
use std::time::Duration;

use axum::serve::ListenerExt;
use earwitness_sip_bridge::twilio::{self, AuthToken, Config, StandIn, StandInCall, StandInError, VOICE_PATH};
use earwitness_sip_bridge::{CallInfo, Fault, Host, Leg, LegEnd, LegEvent, PublicUrl};
use tokio::net::TcpListener;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub const SHORT: Duration = Duration::from_millis(100);
pub const PLACES: usize = 2;

pub fn token() -> AuthToken {
    AuthToken::new("12345").unwrap()
}

pub struct TestHost {
    places: Arc<Semaphore>,
    legs: UnboundedSender<Leg>,
    faults: UnboundedSender<Fault>,
}

/// A host, with its places and what it is handed.
pub fn host() -> (Arc<TestHost>, Arc<Semaphore>, UnboundedReceiver<Leg>, UnboundedReceiver<Fault>) {
    let (places, legs, faults) = (Arc::new(Semaphore::new(PLACES)), unbounded_channel(), unbounded_channel());
    (Arc::new(TestHost { places: places.clone(), legs: legs.0, faults: faults.0 }), places, legs.1, faults.1)
}

pub async fn listen() -> (TcpListener, PublicUrl) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
    (listener, address)
}

pub fn serve(listener: TcpListener, router: axum::Router) {
    tokio::spawn(axum::serve(listener.tap_io(|socket| socket.set_nodelay(true).unwrap()), router).into_future());
}

impl Host for TestHost {
    type Ticket = OwnedSemaphorePermit;

    fn admit(&self, _: &CallInfo) -> Option<Self::Ticket> {
        Arc::clone(&self.places).try_acquire_owned().ok()
    }

    fn accept(&self, leg: Leg, _: Self::Ticket) {
        self.legs.send(leg).unwrap();
    }

    fn fault(&self, fault: &Fault) {
        _ = self.faults.send(fault.clone());
    }
}

pub struct Server {
    pub address: PublicUrl,
    pub twilio: StandIn,
    pub places: Arc<Semaphore>,
    pub legs: UnboundedReceiver<Leg>,
    pub faults: UnboundedReceiver<Fault>,
}

impl Server {
    pub async fn start() -> Self {
        Self::with(|_| {}).await
    }

    pub async fn with(configure: impl FnOnce(&mut Config)) -> Self {
        let ((listener, address), (host, places, legs, faults)) = (listen().await, host());
        let mut config = Config::new(token(), address.clone());
        configure(&mut config);
        serve(listener, twilio::router(config, host));
        let twilio = StandIn::new(address.http(VOICE_PATH), token(), None).unwrap();
        Self { address, twilio, places, legs, faults }
    }

    pub async fn call(&mut self) -> (StandInCall, Leg) {
        (self.twilio.dial(&StandIn::new_call()).await.unwrap(), self.legs.recv().await.unwrap())
    }

    /// Checks that the far end was told the same fault as the host, and returns its label.
    pub async fn closing_fault(&mut self, call: &mut StandInCall) -> &'static str {
        let (end, fault) = (call.closed().await, self.faults.try_recv().unwrap());
        assert!(matches!(&end, StandInError::HungUp { code: 1001.., reason } if *reason == fault.to_string()), "{end}");
        assert!(fault.to_string().len() <= 123);
        fault.label()
    }
}

pub async fn ending(leg: &mut Leg) -> LegEnd {
    loop {
        if let LegEvent::Ended(end) = leg.recv().await {
            return end;
        }
    }
}

/// Three samples of loud audio.
pub fn media(timestamp: impl std::fmt::Display) -> String {
    format!(r#"{{"event":"media","media":{{"timestamp":{timestamp},"payload":"gICA"}}}}"#)
}

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone")]
pub fn http() -> reqwest::Client {
    _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().no_proxy().build().unwrap()
}
