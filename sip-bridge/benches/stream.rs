//! What one 20 ms frame costs on its way in: both ends of a loopback WebSocket, the JSON, base64 and μ-law.

use std::error::Error;
use std::sync::Arc;

use axum::serve::ListenerExt;
use base64::prelude::{BASE64_STANDARD, Engine};
use criterion::Criterion;
use earwitness_sip_bridge::twilio::{self, AuthToken, Config, FRAME_BYTES, StandIn, VOICE_PATH};
use earwitness_sip_bridge::{CallInfo, Fault, Host, Leg, LegEvent, PublicUrl};
use tokio::net::TcpListener;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

struct Answers(UnboundedSender<Leg>);

impl Host for Answers {
    type Ticket = ();

    fn admit(&self, _: &CallInfo) -> Option<()> {
        Some(())
    }

    fn accept(&self, leg: Leg, (): ()) {
        _ = self.0.send(leg);
    }

    fn fault(&self, _: &Fault) {}
}

fn main() -> Result<(), Box<dyn Error>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0"))?;
    let address: PublicUrl = format!("http://{}", listener.local_addr()?).parse()?;
    let (token, (host, mut legs)) = (AuthToken::new("token")?, unbounded_channel());
    let _inside = runtime.enter();
    let routes = twilio::router(Config::new(token.clone(), address.clone()), Arc::new(Answers(host)));
    runtime.spawn(axum::serve(listener.tap_io(|socket| _ = socket.set_nodelay(true)), routes).into_future());
    let mut far = runtime.block_on(StandIn::new(address.http(VOICE_PATH), token, None)?.dial(&StandIn::new_call()))?;
    let mut leg = runtime.block_on(legs.recv()).ok_or("the call was not taken")?;

    let (payload, mut frames) = (BASE64_STANDARD.encode([0x55; FRAME_BYTES]), 0_u64);
    let mut frame = async || {
        let media = format!(r#"{{"track":"inbound","timestamp":"{}","payload":"{payload}"}}"#, frames * 20);
        frames += 1;
        let message = format!(r#"{{"event":"media","sequenceNumber":"{frames}","media":{media},"streamSid":"MZ0"}}"#);
        far.send_raw(message).await.expect("the stream is open");
        assert!(matches!(leg.recv().await, LegEvent::Audio { .. }));
    };
    let mut criterion = Criterion::default().configure_from_args();
    criterion.bench_function("a frame through the socket", |bencher| bencher.iter(|| runtime.block_on(frame())));
    criterion.final_summary();
    Ok(())
}
