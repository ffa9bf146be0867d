//! The SIP service's participant, and the telephone behind it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use earwitness_media_core::{G711, JitterBuffer, OpusEncoder, RtpPacket};
use livekit_protocol::ParticipantInfo;
use livekit_protocol::participant_info::Kind;
use tokio::sync::{broadcast, oneshot};
use tokio::time::{Instant, sleep, sleep_until};

use super::super::pacer::FRAME;
use super::super::room::{Progress, is_agent};
use super::{Happening, OUR_NUMBER, Room, Server, Weather, track_of};
use crate::secret::random_hex;

/// 20 ms at 8 kHz.
pub const FRAME_SAMPLES: usize = 160;
/// From the answer to the SIP service's subscription. What we send meanwhile is not heard.
const SUBSCRIBING: Duration = Duration::from_millis(100);

/// One call, as the other party has it. Dropping it hangs up.
pub struct Phone {
    pub(super) room: Arc<Room>,
    pub(super) info: ParticipantInfo,
    bus: broadcast::Receiver<(String, Happening)>,
    /// Takes the SIP status that answers a call which we placed.
    reply: Option<oneshot::Sender<u16>>,
    weather: Weather,
    is_over: bool,
    started: Instant,
    frames: u32,
    encoder: OpusEncoder,
    /// The member that it has subscribed to.
    listening_to: Option<String>,
    /// Our packets on their way through the weather, with when each arrives.
    in_flight: Vec<(Instant, RtpPacket)>,
    jitter: JitterBuffer,
    unplayed: VecDeque<f32>,
    /// The keys that the agent has pressed.
    pub keys: String,
    /// Whether a transfer will succeed.
    pub accepts_transfer: bool,
    /// Where the agent last tried to transfer the call.
    pub transferred_to: Option<String>,
}

impl Phone {
    pub(super) fn join(
        server: &Server,
        room: Arc<Room>,
        identity: &str,
        number: &str,
        reply: Option<oneshot::Sender<u16>>,
    ) -> Self {
        let numbers = [("sip.phoneNumber", number), ("sip.trunkPhoneNumber", OUR_NUMBER)];
        let info = ParticipantInfo {
            sid: format!("PA_{}", random_hex()),
            identity: identity.into(),
            kind: Kind::Sip.into(),
            tracks: vec![track_of(identity)],
            attributes: numbers.map(|(name, value)| (name.into(), value.into())).into(),
            ..Default::default()
        };
        let mut phone = Self {
            bus: room.bus.subscribe(),
            weather: server.state().weather,
            is_over: false,
            started: Instant::now(),
            frames: 0,
            encoder: OpusEncoder::new(G711::RATE).expect("libopus encodes at 8 kHz"),
            listening_to: None,
            in_flight: Vec::new(),
            jitter: JitterBuffer::new().expect("libopus decodes at 8 kHz"),
            unplayed: VecDeque::new(),
            keys: String::new(),
            accepts_transfer: true,
            transferred_to: None,
            room,
            info,
            reply,
        };
        phone.set_status("ringing");
        phone
    }

    /// The other party's number.
    pub fn number(&self) -> &str {
        &self.info.attributes["sip.phoneNumber"]
    }

    /// How many of our servers are in the room.
    pub fn agents(&self) -> usize {
        self.room.participants().iter().filter(|one| is_agent(one)).count()
    }

    /// Connects the call: an incoming one once the agent has a track, and one that we placed at once.
    /// False if it was refused or withdrawn first.
    pub async fn connect(&mut self) -> bool {
        let mut present = self.room.present.subscribe();
        while !self.is_over && self.speaker().is_none() {
            tokio::select! {
                _ = present.changed() => {}
                Ok((_, Happening::Deleted)) = self.bus.recv() => self.is_over = true,
            }
        }
        if !self.is_over {
            self.set_status("active");
            self.reply.take().map(|reply| reply.send(200));
            self.started = Instant::now();
        }
        !self.is_over
    }

    /// Turns down a call that we placed, with a SIP status such as 486.
    pub fn refuse(mut self, status: u16) {
        self.reply.take().map(|reply| reply.send(status));
    }

    /// Waits until the agent ends the call.
    pub async fn ended(&mut self) {
        while !self.is_over {
            self.is_over = matches!(self.bus.recv().await, Ok((_, Happening::Deleted)));
        }
    }

    /// Takes 20 ms: says `said`, and gives what was heard meanwhile. None once the call is over.
    pub async fn tick(&mut self, said: &[f32; FRAME_SAMPLES]) -> Option<[f32; FRAME_SAMPLES]> {
        self.frames += 1;
        let until = self.started + FRAME * self.frames;
        loop {
            tokio::select! {
                biased;
                Ok((who, happening)) = self.bus.recv() => self.witness(&who, happening),
                () = sleep_until(until) => break,
            }
        }
        if self.is_over {
            self.room.remove(&self.info.sid);
            return None;
        }
        let speaker = self.speaker().filter(|_| self.started.elapsed() >= SUBSCRIBING);
        if let Some(speaker) = speaker.filter(|speaker| self.listening_to.as_ref() != Some(&speaker.sid)) {
            self.room.tell(&speaker.identity, Happening::Subscribed);
            self.listening_to = Some(speaker.sid);
        }
        self.say(said);
        Some(self.hear())
    }

    /// Presses a key.
    pub fn press(&self, key: char) {
        self.room.tell(&self.info.identity, Happening::Key(key));
    }

    /// Presses a key as someone else in the room.
    pub fn press_as_stranger(&self, key: char) {
        self.room.tell("stranger", Happening::Key(key));
    }

    /// Ends the agent's session and tells it to join afresh, as a server that restarts does.
    pub fn evict_agent(&self) {
        self.room.tell("", Happening::Evict);
    }

    fn speaker(&self) -> Option<ParticipantInfo> {
        self.room.participants().into_iter().find(|one| is_agent(one) && !one.tracks.is_empty())
    }

    fn set_status(&mut self, status: &str) {
        self.info.attributes.insert(Progress::ATTRIBUTE.into(), status.into());
        self.room.put(&self.info);
    }

    fn witness(&mut self, who: &str, happening: Happening) {
        match happening {
            Happening::Audio(_) | Happening::Key(_) if who == self.info.identity => {}
            Happening::Audio(packet) if self.listening_to.is_some() => {
                let delay = self.weather.next_delay();
                self.in_flight.extend(delay.map(|delay| (Instant::now() + delay, packet)));
            }
            Happening::Key(key) => self.keys.push(key),
            Happening::Transfer(target, reply) => {
                (self.transferred_to, self.is_over) = (Some(target), self.accepts_transfer);
                // The phone leaves before the request is answered.
                let accepted = self.accepts_transfer;
                tokio::spawn(async move {
                    sleep(5 * FRAME).await;
                    reply.send(accepted)
                });
            }
            Happening::Deleted => self.is_over = true,
            _ => {}
        }
    }

    fn say(&mut self, said: &[f32]) {
        let payload = Bytes::copy_from_slice(self.encoder.encode(said).expect("a frame is 20 ms"));
        let packet = RtpPacket { source: 1, sequence: self.frames as u16, timestamp: self.frames * 960, payload };
        let (room, identity) = (self.room.clone(), self.info.identity.clone());
        match self.weather.next_delay() {
            Some(Duration::ZERO) => room.tell(&identity, Happening::Audio(packet)),
            Some(delay) => drop(tokio::spawn(async move {
                sleep(delay).await;
                room.tell(&identity, Happening::Audio(packet));
            })),
            None => {}
        }
    }

    /// Plays at a steady beat. It falls behind when it runs dry, and catches up in silence.
    fn hear(&mut self) -> [f32; FRAME_SAMPLES] {
        let now = Instant::now();
        self.in_flight.sort_by_key(|(at, _)| *at);
        for (at, packet) in self.in_flight.extract_if(.., |(at, _)| *at <= now) {
            self.jitter.push(at - self.started, packet);
        }
        while let Some((_, samples)) = self.jitter.pop(now - self.started) {
            self.unplayed.extend(samples);
        }
        let enough = G711::RATE.samples_in(FRAME + 2 * self.weather.jitter);
        while self.unplayed.len() > enough && self.unplayed.range(..FRAME_SAMPLES).all(|sample| sample.abs() < 0.002) {
            self.unplayed.drain(..FRAME_SAMPLES);
        }
        std::array::from_fn(|_| self.unplayed.pop_front().unwrap_or_default())
    }
}

impl Drop for Phone {
    fn drop(&mut self) {
        self.room.remove(&self.info.sid);
    }
}
