//! What a leg through LiveKit must do. Each of these runs against the stand-in and against the real servers.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use earwitness_media_core::{Audio, G711, MarkId};
use earwitness_sip_bridge::livekit::stand_in::{OUR_NUMBER, THEIR_NUMBER, Weather};
use earwitness_sip_bridge::livekit::{Settings, TrunkSurvey};
use earwitness_sip_bridge::{
    CallInfo, CallState, Carrier, CarrierError, CarrierSettings, Dial, DialEvent, DialFailure, Dialling, Direction,
    Fault, Host, Leg, LegCommand, LegEnd, LegEvent, Rang, Reception,
};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::baresip::Baresip;
use super::gateway::{Frame, Gateway, QUIET, Telephone, trunk};
use super::router::Router;

const PATIENCE: Duration = Duration::from_secs(40);

struct Desk {
    is_full: AtomicBool,
    legs: mpsc::UnboundedSender<Leg>,
    faults: mpsc::UnboundedSender<Fault>,
}

impl Host for Desk {
    type Ticket = ();

    fn admit(&self, _: &CallInfo) -> Option<()> {
        (!self.is_full.load(Ordering::Relaxed)).then_some(())
    }

    fn accept(&self, leg: Leg, (): ()) {
        self.legs.send(leg).unwrap();
    }

    fn fault(&self, fault: &Fault) {
        eprintln!("fault: {fault}");
        _ = self.faults.send(fault.clone());
    }
}

/// The carrier alone, with its legs handed to the test.
pub struct Rig {
    pub carrier: Arc<dyn Carrier>,
    pub address: String,
    pub legs: mpsc::UnboundedReceiver<Leg>,
    pub faults: mpsc::UnboundedReceiver<Fault>,
    desk: Arc<Desk>,
    _serving: JoinSet<std::io::Result<()>>,
}

impl Rig {
    pub async fn start(gateway: &Gateway) -> Self {
        let listener = gateway.bind().await;
        let address = listener.local_addr().unwrap().to_string();
        let (legs, faults) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let desk = Arc::new(Desk { is_full: false.into(), legs: legs.0, faults: faults.0 });
        let public_url = format!("http://{address}").parse().unwrap();
        let carrier = gateway.settings.open(&public_url, Reception::new(desk.clone())).unwrap().unwrap();
        let mut serving = JoinSet::new();
        serving.spawn(axum::serve(listener, carrier.routes()).into_future());
        Self { carrier, address, legs: legs.1, faults: faults.1, desk, _serving: serving }
    }

    pub async fn call_in(&mut self, gateway: &Gateway) -> Call {
        self.take(gateway.ring(&self.address).await).await
    }

    pub async fn take(&mut self, mut phone: Telephone) -> Call {
        assert!(timeout(PATIENCE, phone.is_answered()).await.unwrap());
        let leg = tokio::select! {
            leg = timeout(PATIENCE, self.legs.recv()) => leg.unwrap().unwrap(),
            () = async { while phone.tick(&QUIET).await.is_some() {} } => panic!("the call ended"),
        };
        Call::new(leg, phone)
    }

    async fn call_out(&self, gateway: &mut Gateway, ring_timeout: Duration) -> (Dialling, Telephone) {
        gateway.expect_call().await;
        let dialling = self.carrier.dial(Dial { ring_timeout, ..Dial::new("call", THEIR_NUMBER) });
        (dialling, timeout(PATIENCE, gateway.rung()).await.unwrap())
    }
}

/// Both ends of a call, and what each has had so far. Sound is counted in loud frames.
pub struct Call {
    pub leg: Leg,
    pub phone: Telephone,
    pub events: Vec<LegEvent<'static>>,
    pub leg_heard: usize,
    pub phone_heard: usize,
    pub phone_is_down: bool,
    pub end: Option<LegEnd>,
}

fn is_loud(samples: &[f32]) -> bool {
    samples.iter().map(|sample| sample * sample).sum::<f32>() > 0.05 * 0.05 * samples.len() as f32
}

fn tone(n: usize) -> f32 {
    0.3 * (n as f32 * std::f32::consts::TAU / 20.0).sin()
}

impl Call {
    fn new(leg: Leg, phone: Telephone) -> Self {
        Self { leg, phone, events: Vec::new(), leg_heard: 0, phone_heard: 0, phone_is_down: false, end: None }
    }

    async fn tick(&mut self, said: &Frame) {
        let read = async {
            while self.end.is_none() {
                match self.leg.recv().await {
                    LegEvent::Audio { samples, .. } => self.leg_heard += usize::from(is_loud(samples)),
                    LegEvent::Ended(end) => self.end = Some(end),
                    LegEvent::Mark(mark) => self.events.push(LegEvent::Mark(mark)),
                    LegEvent::Digit(key) => self.events.push(LegEvent::Digit(key)),
                    LegEvent::DigitsSent(result) => self.events.push(LegEvent::DigitsSent(result)),
                    LegEvent::TransferFailed(error) => self.events.push(LegEvent::TransferFailed(error)),
                    LegEvent::AnsweredBy(_) => panic!("LiveKit does not say who answered"),
                }
            }
            std::future::pending().await
        };
        let heard = tokio::select! { biased; never = read => never, heard = self.phone.tick(said) => heard };
        self.phone_is_down = heard.is_none();
        self.phone_heard += usize::from(heard.is_some_and(|heard| is_loud(&heard)));
    }

    pub async fn until(&mut self, what: &str, is_reached: impl Fn(&Self) -> bool) {
        for _ in 0..2_000 {
            if is_reached(self) {
                return;
            }
            self.tick(&QUIET).await;
        }
        panic!("no {what}: {:?} {:?}, heard {} and {}", self.events, self.end, self.leg_heard, self.phone_heard);
    }

    pub async fn pause(&mut self, frames: usize) {
        for _ in 0..frames {
            self.tick(&QUIET).await;
        }
    }

    async fn queue_tone(&mut self, frames: usize, mark: u64) {
        let tone = self.leg.codec().encode(&Audio::new(G711::RATE, (0..frames * 160).map(tone).collect()));
        self.leg.send(LegCommand::Audio(&tone)).await;
        self.leg.send(LegCommand::Mark(MarkId(mark))).await;
    }

    async fn until_mark(&mut self, mark: u64) {
        self.until("mark", |call| call.events.contains(&LegEvent::Mark(MarkId(mark)))).await;
        self.events.retain(|event| !matches!(event, LegEvent::Mark(_)));
    }

    /// Each end sends a second of sound and a key, and the other must get them.
    pub async fn converse(&mut self) {
        (self.leg_heard, self.phone_heard) = (0, 0);
        let keys = format!("{}4#", self.phone.keys());
        self.queue_tone(50, 1).await;
        self.leg.send(LegCommand::Digits("4w#")).await;
        self.until_mark(1).await;
        for _ in 0..50 {
            self.tick(&std::array::from_fn(tone)).await;
        }
        self.phone.press('7').await;
        self.until("keys", |call| call.events.len() == 2 && call.phone.keys() == keys).await;
        assert!(self.events.contains(&LegEvent::Digit('7')) && self.events.contains(&LegEvent::DigitsSent(Ok(()))));
        self.until("sound", |call| call.leg_heard >= 47 && call.phone_heard >= 47).await;
        self.events.clear();
    }
}

pub async fn a_call_comes_in_and_its_goodbye_is_heard_whole(gateway: Gateway) {
    let mut rig = Rig::start(&gateway).await;
    let mut call = rig.call_in(&gateway).await;
    let info = call.leg.call().clone();
    assert_eq!((&*info.from, &*info.to, info.direction), (THEIR_NUMBER, OUR_NUMBER, Direction::Inbound));
    assert!(!info.sid.contains(&THEIR_NUMBER[1..]));
    call.converse().await;
    assert_eq!(rig.carrier.call_state(&info.sid).await, Ok(CallState::Answered));

    call.pause(25).await;
    call.phone_heard = 0;
    call.queue_tone(1_500, 2).await;
    call.until("sound", |call| call.phone_heard >= 10).await;
    assert_eq!(call.events, [], "the mark came before its audio had played");
    call.leg.send(LegCommand::Clear).await;
    call.until_mark(2).await;
    call.pause(75).await;
    let at_clear = std::mem::take(&mut call.phone_heard);
    assert!(at_clear < 60, "{at_clear} frames were heard of a line that was cleared after 10");

    call.queue_tone(25, 3).await;
    call.until_mark(3).await;
    let Call { leg, phone, phone_heard, .. } = &mut call;
    tokio::join!(leg.send(LegCommand::HangUp), async {
        while let Some(heard) = phone.tick(&QUIET).await {
            *phone_heard += usize::from(is_loud(&heard));
        }
    });
    assert!(*phone_heard >= 23, "{phone_heard} of the goodbye's 25 frames were heard");
    assert_eq!(leg.recv().await, LegEvent::Ended(LegEnd::LocalHangUp));
    assert_eq!(rig.carrier.call_state(&info.sid).await, Ok(CallState::Completed));
    assert!(rig.faults.is_empty() && rig.legs.is_empty());
}

pub async fn a_call_goes_out_and_has_no_leg_until_it_is_answered(mut gateway: Gateway) {
    let rig = Rig::start(&gateway).await;
    let (mut dialling, mut phone) = rig.call_out(&mut gateway, PATIENCE).await;
    assert!(matches!(dialling.next().await, DialEvent::Placed { carrier: "livekit", .. }));
    while let Ok(event) = timeout(Duration::from_secs(1), dialling.next()).await {
        assert!(matches!(event, DialEvent::Ringing), "{event:?} while the phone rang");
    }
    phone.pick_up().await;
    let mut call = Call::new(dialling.answered().await.unwrap(), phone);
    assert_eq!((&*call.leg.call().to, call.leg.call().direction), (THEIR_NUMBER, Direction::Outbound));
    // This speaks at once, so it also shows that the first words are not lost.
    call.converse().await;
    call.phone.hang_up().await;
    while !matches!(call.leg.recv().await, LegEvent::Ended(_)) {}
    assert_eq!(call.leg.recv().await, LegEvent::Ended(LegEnd::RemoteHangUp));
}

pub async fn a_call_that_is_not_answered_says_why_and_stops_ringing(mut gateway: Gateway) {
    let rig = Rig::start(&gateway).await;
    let dialling = rig.carrier.dial(Dial::new("call", gateway.expect_call().await));
    gateway.rung().await.hang_up().await;
    let busy = dialling.answered().await.unwrap_err();
    assert_eq!((busy.reason, busy.rang), (DialFailure::Busy, Rang::Yes), "{busy}");

    let (dialling, mut phone) = rig.call_out(&mut gateway, Duration::from_secs(3)).await;
    let unanswered = dialling.answered().await.unwrap_err();
    assert!(unanswered.reason == DialFailure::NoAnswer && unanswered.rang != Rang::No, "{unanswered:?}");
    phone.stops_ringing().await;

    let (dialling, mut phone) = rig.call_out(&mut gateway, Duration::from_secs(70)).await;
    dialling.cancel();
    let cancelled = dialling.answered().await.unwrap_err();
    assert!(cancelled.reason == DialFailure::Cancelled && cancelled.rang != Rang::No, "{cancelled:?}");
    phone.stops_ringing().await;

    drop(rig);
    gateway.settings.outbound_trunk = Some("ST_missing".into());
    let refused =
        Rig::start(&gateway).await.carrier.dial(Dial::new("call", THEIR_NUMBER)).answered().await.unwrap_err();
    assert_eq!((refused.reason, refused.rang), (DialFailure::Failed, Rang::No), "{refused}");
}

pub async fn a_full_server_refuses_a_call(gateway: Gateway) {
    let rig = Rig::start(&gateway).await;
    rig.desk.is_full.store(true, Ordering::Relaxed);
    let mut phone = gateway.ring(&rig.address).await;
    assert!(!phone.is_answered().await);
    if let Telephone::Baresip(phone) = phone {
        assert!(phone.closed.as_ref().unwrap().starts_with("486"), "{:?}", phone.closed);
    }
}

pub async fn a_call_left_behind_can_be_ended_by_its_id(gateway: Gateway) {
    let mut rig = Rig::start(&gateway).await;
    let mut call = rig.call_in(&gateway).await;
    let sid = call.leg.call().sid.clone();
    assert_eq!([rig.carrier.hang_up(&sid).await, rig.carrier.hang_up(&sid).await], [Ok(()), Ok(())]);
    call.until("end", |call| call.phone_is_down && call.end == Some(LegEnd::RemoteHangUp)).await;
}

pub async fn a_transfer_hands_the_call_over_or_leaves_it_up(gateway: Gateway) {
    let mut rig = Rig::start(&gateway).await;
    let mut call = rig.call_in(&gateway).await;
    for accepts in [false, true] {
        let (mut target, mut colleague) = ("+12025550199".to_owned(), None);
        match &mut call.phone {
            Telephone::StandIn(phone) => phone.accepts_transfer = accepts,
            Telephone::Baresip(_) => {
                let mut phone = Baresip::start().await;
                target = format!("sip:{THEIR_NUMBER}@{}", phone.address);
                colleague = Some(tokio::spawn(async move {
                    assert!(phone.until("CALL_INCOMING").await);
                    phone.command(if accepts { "accept" } else { "hangup" }, "").await;
                    phone
                }));
            }
        }
        call.leg.send(LegCommand::Transfer(&target)).await;
        call.until("outcome", |call| call.end.is_some() || !call.events.is_empty()).await;
        assert_eq!(call.end, accepts.then_some(LegEnd::Transferred), "{:?}", call.events);
        assert_eq!(matches!(call.events.pop(), Some(LegEvent::TransferFailed(_))), !accepts);
        match (&call.phone, colleague) {
            (Telephone::StandIn(phone), _) => assert_eq!(phone.transferred_to, Some(format!("tel:{target}"))),
            (_, colleague) => drop(colleague.unwrap().await.unwrap()),
        }
    }
}

pub async fn a_call_outlives_its_signal_connection(mut gateway: Gateway) {
    let router = Router::before(&mut gateway.settings).await;
    let mut rig = Rig::start(&gateway).await;
    let mut call = rig.call_in(&gateway).await;
    for _ in 0..2 {
        call.pause(25).await;
        router.cut();
        call.pause(75).await;
        call.converse().await;
    }
    // Only signalling can bring this news.
    call.phone.hang_up().await;
    let ending = async { while !matches!(call.leg.recv().await, LegEvent::Ended(LegEnd::RemoteHangUp)) {} };
    timeout(PATIENCE, ending).await.unwrap();
}

/// For the real servers alone. The breaks are one too short to be noticed, and one that needs a new path.
pub async fn a_call_outlives_a_break_in_its_audio_path(mut gateway: Gateway) {
    let router = Router::with_nat(&mut gateway.settings, Weather::default()).await;
    let mut rig = Rig::start(&gateway).await;
    let mut call = rig.call_in(&gateway).await;
    call.converse().await;
    for seconds in [2, 8] {
        router.set_loss(1.0);
        call.pause(50 * seconds).await;
        router.set_loss(0.0);
        call.pause(250).await;
        call.converse().await;
    }
    assert!(rig.faults.is_empty());
}

pub async fn a_second_set_up_changes_no_id_and_the_checks_pass(gateway: Gateway) {
    let first = gateway.settings.set_up(&trunk("192.0.2.0/24", "127.0.0.1:5070")).await.unwrap();
    assert!(first.inbound_trunk.is_some() && first.dispatch_rule.is_some() && first.outbound_trunk.is_some());
    assert_eq!(gateway.settings.set_up(&trunk("192.0.2.7", "127.0.0.1:5080")).await, Ok(first));
    let rig = Rig::start(&gateway).await;
    assert_eq!(rig.carrier.check().await, Ok(()));
    let survey = TrunkSurvey { takes_calls: true, is_open_to_all: false, places_calls: true };
    assert_eq!(gateway.settings.survey_trunks().await, Ok(survey));
    if gateway.stand_in.is_none() {
        // LiveKit drops a stranger's call without a word.
        let mut stranger = gateway.ring(&rig.address).await;
        assert_ne!(timeout(Duration::from_secs(5), stranger.is_answered()).await, Ok(true));
        assert!(rig.legs.is_empty());
    }

    let public_address = Some("127.0.0.2".into());
    let behind_nat = Settings { udp_ports: Some("20000-20099".into()), public_address, ..gateway.settings.clone() };
    println!("{:?}", behind_nat.test_call().await.unwrap());
    let wrong = Settings { api_secret: Some("not the secret".into()), ..gateway.settings.clone() };
    let refused = wrong.test_call().await.unwrap_err();
    assert!(matches!(&refused, CarrierError::Refused { status: 401, message, .. } if message.contains("API_SECRET")));
}
