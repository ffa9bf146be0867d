//! Any carrier, wired to its stand-in.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use earwitness_media_core::{G711, MediaTime};
use earwitness_sip_bridge::stand_in::{CallRecord, FRAME_BYTES, Script, StandInApi, StandInCall, StandInError};
use earwitness_sip_bridge::{
    Carrier, CarrierSettings, Dial, DialError, Fault, Leg, LegEvent, Limits, PublicUrl, Reception, SettingsError,
};
use earwitness_sip_bridge::{plivo, sinch, telnyx, twilio, wavix};
use tokio::sync::Semaphore;
use tokio::sync::mpsc::UnboundedReceiver;

use crate::server::{host, listen, serve};

pub const SILENCE: [u8; FRAME_BYTES] = [0xff; FRAME_BYTES];
pub const CALLEE: &str = "+12025550177";
pub const COLLEAGUE: &str = "+12025550188";

pub type Env = HashMap<String, String>;

pub fn open(
    name: &str,
    env: &Env,
    limits: Limits,
    address: &PublicUrl,
    reception: Reception,
) -> Result<Option<Arc<dyn Carrier>>, SettingsError> {
    let mut settings: Box<dyn CarrierSettings> = match name {
        "twilio" => Box::new(twilio::Settings { limits, ..<_>::default() }),
        "telnyx" => Box::new(telnyx::Settings { limits, ..<_>::default() }),
        "plivo" => Box::new(plivo::Settings { limits, ..<_>::default() }),
        "wavix" => Box::new(wavix::Settings { limits, ..<_>::default() }),
        _ => Box::new(sinch::Settings { limits, ..<_>::default() }),
    };
    settings.read_env(&|variable| env.get(variable).cloned());
    settings.open(address, reception)
}

pub struct Rig {
    pub api: StandInApi,
    pub carrier: Arc<dyn Carrier>,
    pub address: PublicUrl,
    pub places: Arc<Semaphore>,
    pub legs: UnboundedReceiver<Leg>,
    pub faults: UnboundedReceiver<Fault>,
}

impl Rig {
    pub async fn start(name: &str) -> Self {
        Self::with(name, |_, _| {}).await
    }

    pub async fn with(name: &str, configure: impl FnOnce(&mut Limits, &mut Env)) -> Self {
        let (api, (listener, address)) = (StandInApi::named(name).await, listen().await);
        let (mut limits, mut env) = (Limits::default(), api.env().into_iter().collect());
        configure(&mut limits, &mut env);
        let (host, places, legs, faults) = host();
        let carrier = open(name, &env, limits, &address, Reception::new(host)).unwrap().unwrap();
        serve(listener, carrier.routes());
        Self { api, carrier, address, places, legs, faults }
    }

    /// The same carrier in a process that knows nothing of this one's calls.
    pub fn restarted(&self) -> Arc<dyn Carrier> {
        let env = self.api.env().into_iter().collect();
        open(self.carrier.name(), &env, Limits::default(), &self.address, Reception::new(host().0)).unwrap().unwrap()
    }

    pub async fn call_in(&mut self) -> Talk {
        let far = self.api.call_in(&self.carrier.webhook().unwrap()).await.unwrap();
        Talk::new(far, self.legs.recv().await.unwrap())
    }

    pub async fn call_out(&self, dial: Dial) -> Talk {
        let leg = self.carrier.dial(dial).answered().await.unwrap();
        Talk::new(self.api.answered().await, leg)
    }

    pub async fn failure(&self, script: impl Into<Script>) -> DialError {
        self.api.script(CALLEE, script);
        self.carrier.dial(Dial { ring_timeout: Duration::from_secs(5), ..dial() }).answered().await.unwrap_err()
    }

    pub async fn ended(&self, sid: &str) -> CallRecord {
        self.api.wait_for(|call| call.sid == sid && call.state.is_over()).await
    }
}

pub fn dial() -> Dial {
    Dial::new("call-1", CALLEE)
}

/// A tone of 500 Hz, or some multiple, which fits a frame exactly.
pub fn tone(hertz: usize, frames: usize) -> Vec<u8> {
    let sample = |i| 0.5 * (std::f32::consts::TAU * (i * hertz % 8_000) as f32 / 8_000.0).sin();
    (0..frames * FRAME_BYTES).map(|i| G711::MuLaw.encode_sample(sample(i))).collect()
}

/// How many frames' worth of `samples` is that tone, by its energy.
pub fn frames_of(hertz: usize, samples: &[f32]) -> f32 {
    let energy = |block: &[f32]| {
        let part = |wave: fn(f32) -> f32| {
            let angle = |i| std::f32::consts::TAU * (i * hertz) as f32 / 8_000.0;
            block.iter().enumerate().map(|(i, sample)| sample * wave(angle(i))).sum::<f32>() / 4.0
        };
        part(f32::sin).powi(2) + part(f32::cos).powi(2)
    };
    samples.chunks(16).map(energy).sum::<f32>() / 10.0
}

/// Both ends of a call, and all that each has heard.
pub struct Talk {
    pub far: StandInCall,
    pub leg: Leg,
    pub near_heard: Vec<f32>,
    pub far_heard: Vec<f32>,
    pub events: Vec<LegEvent<'static>>,
    pub far_end: Option<StandInError>,
}

impl Talk {
    pub fn new(far: StandInCall, leg: Leg) -> Self {
        Self { far, leg, near_heard: Vec::new(), far_heard: Vec::new(), events: Vec::new(), far_end: None }
    }

    /// Runs both ends for one frame, or for a hold.
    async fn step(&mut self, said: Result<&[u8; FRAME_BYTES], Duration>) {
        let far = async {
            match said {
                _ if self.far_end.is_some() => tokio::time::sleep(Duration::from_millis(20)).await,
                Ok(said) => match self.far.tick(said).await {
                    Ok(heard) => self.far_heard.extend(G711::MuLaw.decode(&heard).samples()),
                    Err(end) => self.far_end = Some(end),
                },
                Err(hold) => self.far.hold(hold).await.unwrap(),
            }
            tokio::task::yield_now().await;
        };
        let near = async {
            while !matches!(self.events.last(), Some(LegEvent::Ended(_))) {
                self.events.push(match self.leg.recv().await {
                    LegEvent::Audio { at, samples } => {
                        assert_eq!(
                            at,
                            MediaTime::from_samples(self.near_heard.len(), G711::RATE),
                            "time is continuous"
                        );
                        self.near_heard.extend(samples);
                        continue;
                    }
                    LegEvent::Mark(mark) => LegEvent::Mark(mark),
                    LegEvent::Digit(digit) => LegEvent::Digit(digit),
                    LegEvent::AnsweredBy(verdict) => LegEvent::AnsweredBy(verdict),
                    LegEvent::DigitsSent(outcome) => LegEvent::DigitsSent(outcome),
                    LegEvent::TransferFailed(error) => LegEvent::TransferFailed(error),
                    LegEvent::Ended(end) => LegEvent::Ended(end),
                });
            }
            std::future::pending::<()>().await
        };
        tokio::select! { biased; () = near => {}, () = far => {} }
    }

    pub async fn say(&mut self, audio: &[u8]) {
        for frame in audio.as_chunks().0 {
            self.step(Ok(frame)).await;
        }
    }

    pub async fn hold(&mut self, duration: Duration) {
        self.step(Err(duration)).await;
    }

    /// Runs in silence until `test` passes, for a minute of the call at most.
    pub async fn until(&mut self, test: impl Fn(&Self) -> bool) {
        for _ in 0..3_000 {
            if test(self) {
                return;
            }
            self.step(Ok(&SILENCE)).await;
        }
        panic!("gave up, with {:?} and {:?}", self.events, self.far_end);
    }

    pub async fn event(&mut self) -> LegEvent<'static> {
        self.until(|talk| !talk.events.is_empty()).await;
        self.events.remove(0)
    }

    /// Checks that a tone passes each way, whole.
    pub async fn check_both_ways(&mut self) {
        let (near, far) = (self.near_heard.len(), self.far_heard.len());
        self.leg.send(earwitness_sip_bridge::LegCommand::Audio(&tone(1_500, 11))).await;
        self.say(&[vec![0xff; 2 * FRAME_BYTES], tone(1_000, 10)].concat()).await;
        self.until(|talk| {
            frames_of(1_000, &talk.near_heard[near..]) > 9.0 && frames_of(1_500, &talk.far_heard[far..]) > 9.0
        })
        .await;
    }
}
