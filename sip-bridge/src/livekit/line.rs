//! One call from joining its room to deleting it, and the task that sends its audio on time.

use std::collections::VecDeque;
use std::future::pending;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use livekit_protocol::{
    ParticipantInfo, SipTransferStatus, TransferSipParticipantRequest, TransferSipParticipantResponse,
};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, interval, sleep, sleep_until};

use super::api::TIMEOUT;
use super::pacer::{Command, Cue, FRAME, Pacer, SILENCE};
use super::peer::Arrival;
use super::room::{self, End, Outputs, Seat, Status};
use super::transport::WebRtc;
use crate::{CallInfo, CarrierError, Fault, Leg, LegEnd, LegEvent, Reception};

/// Ten seconds of packets that the call has not read. Further ones are lost.
const UNREAD_PACKETS: usize = 512;
/// News of the answer can come after the first words, so this much audio from before it is kept.
const BEFORE_ANSWER: Duration = Duration::from_millis(500);
/// The SIP service subscribes to our track only after the answer. This is the longest that we wait for that,
/// and the time that it then needs to connect the track.
const SUBSCRIBE_TIMEOUT: Duration = Duration::from_secs(2);
const SUBSCRIBE_TIME: Duration = Duration::from_millis(200);
/// Audio that has left us is still in LiveKit's mixer for about this long.
const IN_FLIGHT: Duration = Duration::from_millis(250);
const TRANSFER_RINGING: Duration = Duration::from_secs(30);
const HANG_UP_TRIES: u32 = 4;

/// Our end of a room. Dropping it hangs up.
pub(super) struct Line {
    pub status: watch::Receiver<Status>,
    pub audio: mpsc::Receiver<Arrival>,
    /// Audio that has been taken from the channel and not yet heard.
    pub early: VecDeque<Arrival>,
    pub events: mpsc::UnboundedReceiver<LegEvent<'static>>,
    pub commands: Option<mpsc::UnboundedSender<Command>>,
    /// Closes once LiveKit has been asked to end the call.
    hung_up: oneshot::Receiver<()>,
}

impl Line {
    /// Joins the room and publishes silence. `held` is dropped when the room has been deleted.
    pub fn open(seat: Seat, held: impl Send + 'static) -> Self {
        let ((status_sender, status), (audio_sender, audio)) =
            (watch::channel(Status::default()), mpsc::channel(UNREAD_PACKETS));
        let ((event_sender, events), (commands, orders)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let (asked, hung_up) = oneshot::channel();
        let outputs = Outputs { status: status_sender, audio: audio_sender, events: event_sender.clone() };
        tokio::spawn(room::attend(seat.clone(), outputs));
        let held = (held, seat.client.lines.subscribe());
        let mut sender = Sender::new(seat, status.clone(), event_sender);
        tokio::spawn(async move {
            sender.run(orders).await;
            sender.hang_up(asked).await;
            drop(held);
        });
        Self { status, audio, early: VecDeque::new(), events, commands: Some(commands), hung_up }
    }

    /// Waits until `is_reached`, unless the call ends first. Cancel-safe.
    pub async fn until(&mut self, is_reached: impl Fn(&Status) -> bool) -> Result<(), End> {
        loop {
            tokio::select! {
                Some(arrival) = self.audio.recv() => {
                    while self.early.pop_front_if(|(at, _)| *at + BEFORE_ANSWER < arrival.0).is_some() {}
                    self.early.push_back(arrival);
                }
                status = self.status.wait_for(|status| status.end.is_some() || is_reached(status)) => {
                    return status.map_or(Some(stopped()), |status| status.end.clone()).map_or(Ok(()), Err);
                }
            }
        }
    }

    /// For a call that has been answered.
    pub fn into_leg(mut self, call: CallInfo, reception: Option<Reception>) -> Leg {
        let now = Instant::now();
        self.early.retain(|(at, _)| *at + BEFORE_ANSWER >= now);
        let started = self.early.front().map_or(now, |(at, _)| *at - FRAME);
        let transport = WebRtc::new(self, started, call.sid.clone(), reception);
        Leg::new(super::NAME, call, started.into_std(), transport)
    }

    /// Hangs up, and waits until LiveKit has been asked to.
    pub async fn close(mut self) {
        self.commands = None;
        _ = self.hung_up.await;
    }
}

fn stopped() -> End {
    End::Lost("the task that kept the connection stopped".into())
}

struct Sender {
    seat: Seat,
    watched: watch::Receiver<Status>,
    status: Status,
    events: mpsc::UnboundedSender<LegEvent<'static>>,
    pacer: Pacer,
    /// When the phone can hear us. Until then the queue waits, so that no mark vouches for unheard audio.
    heard_from: Option<Instant>,
    spoke_at: Option<Instant>,
    key_failed: bool,
    transfer: Option<BoxFuture<'static, Result<(), CarrierError>>>,
}

impl Sender {
    fn new(seat: Seat, watched: watch::Receiver<Status>, events: mpsc::UnboundedSender<LegEvent<'static>>) -> Self {
        let (status, pacer) = Default::default();
        Self {
            seat,
            watched,
            status,
            events,
            pacer,
            heard_from: None,
            spoke_at: None,
            key_failed: false,
            transfer: None,
        }
    }

    async fn run(&mut self, mut commands: mpsc::UnboundedReceiver<Command>) {
        // Ticks that were missed come in a burst, which keeps the timestamps with the clock.
        let (mut ticks, mut index) = (interval(FRAME), 0_u32);
        // A transferred phone leaves the room, perhaps before the transfer is reported.
        while self.status.end.is_none() || self.transfer.is_some() {
            tokio::select! {
                biased;
                command = commands.recv() => {
                    let Some(command) = command else { return };
                    self.heard_from.get_or_insert_with(|| Instant::now() + SUBSCRIBE_TIMEOUT);
                    self.pacer.obey(command, |mark| _ = self.events.send(LegEvent::Mark(mark)));
                }
                result = async { match &mut self.transfer { Some(transfer) => transfer.await, None => pending().await } } => {
                    self.transfer = None;
                    match result {
                        Ok(()) => return self.report(LegEvent::Ended(LegEnd::Transferred)),
                        Err(error) => self.report(LegEvent::TransferFailed(error)),
                    }
                }
                changed = self.watched.changed(), if self.status.end.is_none() => self.update(changed.is_ok()),
                _ = ticks.tick() => {
                    self.tick(index).await;
                    index = index.wrapping_add(1);
                }
            }
        }
        self.report(LegEvent::Ended(match &self.status.end {
            Some(End::Lost(why)) => LegEnd::Fault(Fault::LiveKit(why.clone())),
            _ => LegEnd::RemoteHangUp,
        }));
    }

    fn update(&mut self, is_alive: bool) {
        let status = self.watched.borrow_and_update().clone();
        self.heard_from = match (self.status.is_heard, status.is_heard) {
            (false, true) => Some(Instant::now() + SUBSCRIBE_TIME),
            // We have joined afresh. The wait starts when there is a path again.
            (_, false) if status.outlet.is_none() => None,
            (_, false) if self.status.outlet.is_none() && self.status.is_ready() => {
                Some(Instant::now() + SUBSCRIBE_TIMEOUT)
            }
            _ => self.heard_from,
        };
        self.status = Status { end: status.end.clone().or((!is_alive).then(stopped)), ..status };
    }

    async fn tick(&mut self, index: u32) {
        let Some((track, keypad)) = self.status.outlet.clone() else { return };
        let now = Instant::now();
        let mut packet = None;
        while self.transfer.is_none() && self.heard_from.is_some_and(|from| from <= now) {
            match self.pacer.next_cue() {
                Some(Cue::Mark(mark)) => self.report(LegEvent::Mark(mark)),
                Some(Cue::Key(key)) => self.key_failed |= keypad.press(key, "").await.is_err(),
                Some(Cue::KeysDone) => {
                    let closed = || CarrierError::Uncertain("the channel for keys was closed".into());
                    let result = if std::mem::take(&mut self.key_failed) { Err(closed()) } else { Ok(()) };
                    self.report(LegEvent::DigitsSent(result));
                }
                Some(Cue::Transfer(target)) => self.transfer = Some(transfer(self.seat.clone(), target).boxed()),
                None => {
                    packet = self.pacer.next_packet().inspect(|_| self.spoke_at = Some(now));
                    break;
                }
            }
        }
        // This fails only on a connection that has closed, which the room's task finds out for itself.
        _ = track.send(index, packet.unwrap_or_else(|| SILENCE.clone())).await;
    }

    fn report(&self, event: LegEvent<'static>) {
        _ = self.events.send(event);
    }

    /// Leaving the room would leave the phone in it, on a silent line.
    async fn hang_up(&mut self, asked: oneshot::Sender<()>) {
        match (&self.watched.borrow().end, self.spoke_at) {
            (Some(End::Taken), _) => return,
            (Some(_), _) => self.spoke_at = None,
            (None, _) => {}
        }
        // If we never got in, the call may be another server's by now.
        let got_in = self.watched.borrow().is_ready();
        let is_rival = |other: &ParticipantInfo| self.seat.is_rival(other);
        if !got_in && self.seat.client.api.participants(&self.seat.room).await.is_ok_and(|all| all.iter().any(is_rival))
        {
            return;
        }
        if let Some(at) = self.spoke_at {
            sleep_until(at + IN_FLIGHT).await;
        }
        let mut asked = Some(asked);
        for tries in 1..=HANG_UP_TRIES {
            let Err(error) = self.seat.client.api.delete_room(&self.seat.room).await else { return };
            drop(asked.take());
            tracing::warn!(tries, "cannot end a call at LiveKit: {error}");
            sleep(Duration::from_secs(1 << tries)).await;
        }
    }
}

/// A SIP REFER. It ends when the target has answered, or will not.
async fn transfer(seat: Seat, target: String) -> Result<(), CarrierError> {
    let (transfer_to, ()) = tokio::join!(refer_to(&seat, target), sleep(IN_FLIGHT));
    let request = TransferSipParticipantRequest {
        participant_identity: seat.phone,
        room_name: seat.room.clone(),
        transfer_to: transfer_to?,
        ringing_timeout: Some(TRANSFER_RINGING.into()),
        ..Default::default()
    };
    let reply = seat.client.api.call("SIP/TransferSIPParticipant", &seat.room, request, TRANSFER_RINGING + TIMEOUT);
    // Older servers send an empty reply for success.
    let reply: TransferSipParticipantResponse = reply.await?;
    if reply.status() != SipTransferStatus::StsTransferFailed {
        return Ok(());
    }
    let code = reply.sip_status.map(|status| status.code.to_string());
    Err(CarrierError::Refused { status: 200, code, message: "the transfer was not accepted".into() })
}

/// Plivo takes a number only as an address at the trunk's own domain.
async fn refer_to(seat: &Seat, target: String) -> Result<String, CarrierError> {
    if !target.starts_with('+') {
        return Ok(target);
    }
    let address = seat.client.dialling_trunk().await?.unwrap_or_default().address;
    let host = address.split(':').next().filter(|host| host.ends_with(".zt.plivo.com"));
    Ok(host.map_or_else(|| format!("tel:{target}"), |host| format!("sip:{target}@{host}")))
}
