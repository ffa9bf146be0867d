//! A call with ourselves through the LiveKit server, which tries everything but the SIP service and the trunk.

use std::time::Duration;

use earwitness_media_core::{Audio, G711};
use tokio::time::{Instant, timeout};

use super::Settings;
use super::line::Line;
use super::room::{End, Seat, Status};
use crate::{CallInfo, CarrierError, Direction, Leg, LegCommand, LegEvent};

const TONE_TIMEOUT: Duration = Duration::from_secs(8);

/// What a [test call](Settings::test_call) measured.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TestCall {
    /// From asking for a room to having a path for audio each way.
    pub connect: Duration,
    /// From handing over a sound to hearing it come back through the server.
    pub round_trip: Duration,
}

impl Settings {
    /// Joins a new room twice, and sends a tone from one seat to the other. No phone rings.
    pub async fn test_call(&self) -> Result<TestCall, CarrierError> {
        let (client, began) = (self.client()?, Instant::now());
        let room = client.new_room("test");
        let sid = client.api.create_room(&room).await?.sid;
        let mut near = Seat::new(&client, room.clone(), String::new());
        let far = Seat::new(&client, room, near.identity.clone());
        near.phone = far.identity.clone();

        let (mut near, mut far) = (Line::open(near, ()), Line::open(far, ()));
        if let Err(end) = tokio::try_join!(near.until(Status::is_ready), far.until(Status::is_ready)) {
            tokio::join!(near.close(), far.close());
            let why = if let End::Lost(why) = end { why } else { "the room was closed".into() };
            return Err(CarrierError::Unreachable(why));
        }
        let connect = began.elapsed();
        let call = CallInfo { sid, from: String::new(), to: String::new(), direction: Direction::Outbound };
        let (mut near, mut far) = (near.into_leg(call.clone(), None), far.into_leg(call, None));
        let heard = timeout(TONE_TIMEOUT, time_a_tone(&mut near, &mut far)).await;
        drop((near, far));
        client.settle().await;
        let silent = || CarrierError::Unreachable("LiveKit let us join a room, but passed no audio on".into());
        Ok(TestCall { connect, round_trip: heard.ok().flatten().ok_or_else(silent)? })
    }
}

async fn time_a_tone(near: &mut Leg, far: &mut Leg) -> Option<Duration> {
    let tone = Audio::new(G711::RATE, (0..1_600).map(|n| 0.3 * (n as f32 * 0.4).sin()).collect());
    let tone = near.codec().encode(&tone);
    let mut elapsed = Duration::ZERO;
    // The first waits for the path to be ready, and the second is timed.
    for _ in 0..2 {
        let sent = Instant::now();
        near.send(LegCommand::Audio(&tone)).await;
        until_loudness(far, true).await?;
        elapsed = sent.elapsed();
        until_loudness(far, false).await?;
    }
    Some(elapsed)
}

async fn until_loudness(leg: &mut Leg, is_loud: bool) -> Option<()> {
    loop {
        match leg.recv().await {
            LegEvent::Audio { samples, .. } if samples.iter().any(|sample| *sample > 0.05) == is_loud => {
                return Some(());
            }
            LegEvent::Ended(_) => return None,
            _ => {}
        }
    }
}
