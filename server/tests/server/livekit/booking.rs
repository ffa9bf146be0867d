//! A whole booking with the real server and the real models, against a simulated restaurant that only hears audio.

use std::time::Duration;

use earwitness::{Config, Engines, FarEnd, Job, Notice, RehearsalError, Server, Stage, Store};
use earwitness_call::{EventKind, Record};
use earwitness_media_core::G711;
use earwitness_simulator::{BadLine, Callee, Impairments, Scenario};
use earwitness_sip_bridge::Direction;
use earwitness_sip_bridge::livekit::stand_in::{FRAME_SAMPLES, THEIR_NUMBER, Weather};
use serde_json::json;
use tempfile::TempDir;
use tokio::sync::watch;

use super::gateway::{Gateway, Telephone};
use super::router::Router;
use crate::client::Api;
use crate::support::API_TOKEN;

/// A restaurant that cannot do seven o'clock, so the booking takes several turns.
fn scenario(config: &Config) -> Scenario {
    let today = config.today();
    let date =
        if today.month() < 9 { format!("{}-09-12", today.year()) } else { format!("{}-03-12", today.year() + 1) };
    let text = include_str!("../../../src/cli/demo.yaml").replace("$YEAR-09-12", &date);
    Scenario::parse(&text.replace("$TODAY", &today.to_string()).replace("$TABLES", "3")).unwrap()
}

/// Leans on a key during its first second.
struct Restaurant {
    phone: Telephone,
    frames: usize,
}

impl earwitness::Telephone for Restaurant {
    async fn tick(&mut self, said: &[u8; FRAME_SAMPLES]) -> Result<Option<[u8; FRAME_SAMPLES]>, RehearsalError> {
        self.frames += 1;
        if self.frames == 10 {
            self.press('5').await?;
        }
        let heard = self.phone.tick(&said.map(|byte| G711::MuLaw.decode_sample(byte))).await;
        Ok(heard.map(|heard| heard.map(|sample| G711::MuLaw.encode_sample(sample))))
    }

    async fn press(&mut self, key: char) -> Result<(), RehearsalError> {
        self.phone.press(key).await;
        Ok(())
    }

    async fn hang_up(self) -> Result<(), RehearsalError> {
        self.phone.hang_up().await;
        Ok(())
    }
}

/// A booking with 5% of the packets lost each way, and the rest delayed by up to 60 ms.
async fn book_in_bad_weather(mut gateway: Gateway, direction: Direction) {
    let seed = (direction == Direction::Inbound).into();
    let weather = Weather { loss: 0.05, jitter: Duration::from_millis(60), seed };
    if let Some(stand_in) = &gateway.stand_in {
        stand_in.set_weather(weather);
        return book(gateway, direction).await;
    }
    let router = Router::with_nat(&mut gateway.settings, weather).await;
    book(gateway, direction).await;
    let [out, back] = router.packets();
    println!("the NAT carried {out:?} out and {back:?} back");
    assert!(out.lost > 25 && back.lost > 25, "the audio went round the NAT");
}

pub async fn book(mut gateway: Gateway, direction: Direction) {
    let data = TempDir::new().unwrap();
    let mut config = Config {
        data_dir: Some(data.path().into()),
        models_dir: Config::load(None).unwrap().models_dir,
        api_token: Some(API_TOKEN.into()),
        livekit: gateway.settings.clone(),
        ..Config::default()
    };
    config.dialling.hours = "00:00-24:00".parse().unwrap();
    let scenario = scenario(&config);
    let stage = Stage::around(Engines::load(&config).await.unwrap(), &config).await.unwrap();
    let job = Job::new(scenario.contract()).unwrap();
    let server = Server::start(gateway.bind().await, &config, Some(job)).await.unwrap();
    server.open(stage.engines.clone()).await;
    let mut notices = server.notices();

    let phone = if direction == Direction::Inbound {
        let mut phone = gateway.ring(server.address()).await;
        assert!(phone.is_answered().await);
        phone
    } else {
        gateway.expect_call().await;
        let api = Api::new(format!("http://{}", server.address()), Some(API_TOKEN));
        api.place(&json!({"to": THEIR_NUMBER, "contract": *scenario.contract()})).await;
        let mut phone = gateway.rung().await;
        phone.pick_up().await;
        phone
    };
    let line = BadLine::new(Impairments::default(), G711::RATE, 0).unwrap();
    let callee = Callee::new(&scenario, scenario.seed).unwrap();
    let (far_end, reply_times) =
        (FarEnd::new(callee, line, stage.callee_ear, stage.callee_voice), watch::Sender::default());
    let saved = async {
        loop {
            if let Notice::Saved(_, folder) = notices.recv().await.unwrap() {
                return folder.unwrap().unwrap();
            }
        }
    };
    let (truth, folder) = tokio::join!(far_end.talk(Restaurant { phone, frames: 0 }, &reply_times), saved);

    let (truth, events) = (truth.unwrap(), Store::read_events(&folder).unwrap());
    let record = Record::from_events(&events).unwrap();
    record.transcript.iter().for_each(|said| println!("{:?}: {}", said.source, said.text));
    println!("ended as {:?}, with replies in {:?}", record.end_reason, *reply_times.borrow());
    assert!(record.result.complete && truth.booked, "{:?} {truth:?}", record.result);
    for field in ["date", "time", "partySize"] {
        assert_eq!(json!(record.result)["fields"][field], truth.values[field]);
    }
    assert_eq!(events.iter().filter(|event| matches!(event.kind, EventKind::Key)).count(), 1);
    server.drain().await;
}

pub async fn a_booking_survives_loss_and_jitter_on_a_call_that_comes_in(gateway: Gateway) {
    book_in_bad_weather(gateway, Direction::Inbound).await;
}

pub async fn a_booking_survives_loss_and_jitter_on_a_call_that_goes_out(gateway: Gateway) {
    book_in_bad_weather(gateway, Direction::Outbound).await;
}
