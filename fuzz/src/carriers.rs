//! Each carrier, wired to its stand-in on loopback.

use std::collections::HashMap;
use std::sync::Arc;

use earwitness_sip_bridge::stand_in::StandInApi;
use earwitness_sip_bridge::{CallInfo, Carrier, CarrierSettings, Fault, Host, Leg, Reception};
use earwitness_sip_bridge::{plivo, sinch, telnyx, twilio, wavix};
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

pub const NAMES: [&str; 5] = ["twilio", "telnyx", "plivo", "wavix", "sinch"];
/// Inputs before a rig is made afresh, as stand-ins remember every call.
const LIFE: u32 = 500;

pub struct Rig {
    pub api: StandInApi,
    pub env: HashMap<String, String>,
    pub carrier: Arc<dyn Carrier>,
    pub legs: UnboundedReceiver<Leg>,
}

struct TakesAll(UnboundedSender<Leg>);

impl Host for TakesAll {
    type Ticket = ();

    fn admit(&self, _: &CallInfo) -> Option<()> {
        Some(())
    }

    fn accept(&self, leg: Leg, (): ()) {
        _ = self.0.send(leg);
    }

    fn fault(&self, _: &Fault) {}
}

impl Rig {
    async fn start(name: &str, overrides: &[(&str, String)]) -> Self {
        let api = StandInApi::named(name).await;
        let mut env: HashMap<_, _> = api.env().into_iter().collect();
        env.extend(overrides.iter().map(|(variable, value)| (variable.to_string(), value.clone())));
        let mut settings: Box<dyn CarrierSettings> = match name {
            "twilio" => Box::<twilio::Settings>::default(),
            "telnyx" => Box::<telnyx::Settings>::default(),
            "plivo" => Box::<plivo::Settings>::default(),
            "wavix" => Box::<wavix::Settings>::default(),
            _ => Box::<sinch::Settings>::default(),
        };
        settings.read_env(&|variable| env.get(variable).cloned());
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
        let (host, legs) = unbounded_channel();
        let carrier = settings.open(&address, Reception::new(Arc::new(TakesAll(host)))).unwrap().unwrap();
        let listener = axum::serve::ListenerExt::tap_io(listener, |socket| _ = socket.set_nodelay(true));
        tokio::spawn(axum::serve(listener, carrier.routes()).into_future());
        Self { api, env, carrier, legs }
    }
}

/// The rigs that are running. Everything runs on the fuzzer's own thread.
#[derive(Default)]
pub struct Rigs([Option<(Rig, Runtime, u32)>; NAMES.len()]);

impl Rigs {
    /// Runs `test` on the carrier that `choice` picks. `overrides` replace the stand-in's credentials.
    pub fn with(&mut self, choice: u8, overrides: &[(&str, String)], test: impl AsyncFnOnce(&mut Rig)) {
        let index = usize::from(choice) % NAMES.len();
        self.0[index].take_if(|(.., uses)| *uses == LIFE);
        let (rig, runtime, uses) = self.0[index].get_or_insert_with(|| {
            let runtime = Builder::new_current_thread().enable_all().build().unwrap();
            (runtime.block_on(Rig::start(NAMES[index], overrides)), runtime, 0)
        });
        *uses += 1;
        runtime.block_on(test(rig));
    }
}
