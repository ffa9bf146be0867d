//! A telephone line in memory, which keeps to the runtime's clock and so runs as fast as the calls can be computed.

use std::collections::VecDeque;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use earwitness::{RehearsalError, Telephone};
use earwitness_media_core::{G711, MarkId, MediaTime};
use earwitness_sip_bridge::twilio::FRAME_BYTES;
use earwitness_sip_bridge::{CallInfo, Direction, Leg, LegCommand, LegEnd, LegEvent, Received, Transport};
use tokio::sync::mpsc::error::TryRecvError;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::{Instant, Interval, interval_at};

const FRAME: Duration = G711::RATE.duration_of(FRAME_BYTES);
const SILENCE: u8 = 0xff;

enum ToAgent {
    Frame(Vec<f32>),
    Event(LegEvent<'static>),
}

enum ToCallee {
    Audio(VecDeque<u8>),
    Mark(MarkId),
    Clear,
}

/// Both ends of a call that has just been answered.
pub fn connect() -> (Leg, Phone) {
    let ((to_agent, inbox), (to_callee, commands), now) = (unbounded_channel(), unbounded_channel(), Instant::now());
    let call = CallInfo { sid: "drill".into(), from: String::new(), to: String::new(), direction: Direction::Outbound };
    let wire = Wire { inbox, to_callee: Some(to_callee), at: MediaTime::ZERO, frame: Vec::new() };
    let phone = Phone { to_agent, commands, queue: VecDeque::new(), frames: interval_at(now + FRAME, FRAME) };
    (Leg::new("simulator", call, now.into_std(), wire), phone)
}

struct Wire {
    inbox: UnboundedReceiver<ToAgent>,
    /// None once the agent has hung up.
    to_callee: Option<UnboundedSender<ToCallee>>,
    at: MediaTime,
    frame: Vec<f32>,
}

impl Transport for Wire {
    fn poll_recv(&mut self, cx: &mut Context<'_>) -> Poll<Received> {
        if self.to_callee.is_none() {
            return Poll::Ready(Received::Event(LegEvent::Ended(LegEnd::LocalHangUp)));
        }
        Poll::Ready(match ready!(self.inbox.poll_recv(cx)) {
            Some(ToAgent::Frame(frame)) => {
                (self.at, self.frame) = (self.at + G711::RATE.duration_of(self.frame.len()), frame);
                Received::Audio
            }
            Some(ToAgent::Event(event)) => Received::Event(event),
            None => Received::Event(LegEvent::Ended(LegEnd::RemoteHangUp)),
        })
    }

    fn frame(&self) -> (MediaTime, &[f32]) {
        (self.at, &self.frame)
    }

    fn send(&mut self, command: LegCommand<'_>) {
        let message = match command {
            LegCommand::Audio(bytes) => ToCallee::Audio(bytes.to_vec().into()),
            LegCommand::Mark(mark) => ToCallee::Mark(mark),
            LegCommand::Clear => ToCallee::Clear,
            LegCommand::Digits(_) => return,
            LegCommand::HangUp | LegCommand::Transfer(_) => return self.to_callee = None,
        };
        _ = self.to_callee.as_ref().map(|callee| callee.send(message));
    }

    /// Lost packets come as silence with nothing to mark them, as they do from beyond a carrier's gateway.
    fn hole(&self) -> Duration {
        Duration::ZERO
    }
}

/// The callee's end. It plays the agent's audio in order, and echoes each mark as it is reached.
pub struct Phone {
    to_agent: UnboundedSender<ToAgent>,
    commands: UnboundedReceiver<ToCallee>,
    queue: VecDeque<ToCallee>,
    frames: Interval,
}

impl Phone {
    fn tell(&self, event: LegEvent<'static>) {
        _ = self.to_agent.send(ToAgent::Event(event));
    }

    fn play(&mut self) -> [u8; FRAME_BYTES] {
        let mut heard = Vec::with_capacity(FRAME_BYTES);
        while let Some(next) = self.queue.pop_front() {
            match next {
                ToCallee::Audio(mut bytes) => {
                    heard.extend(bytes.drain(..bytes.len().min(FRAME_BYTES - heard.len())));
                    if !bytes.is_empty() {
                        self.queue.push_front(ToCallee::Audio(bytes));
                        break;
                    }
                }
                ToCallee::Mark(mark) => self.tell(LegEvent::Mark(mark)),
                ToCallee::Clear => {}
            }
        }
        std::array::from_fn(|at| heard.get(at).copied().unwrap_or(SILENCE))
    }
}

impl Telephone for Phone {
    async fn tick(&mut self, said: &[u8; FRAME_BYTES]) -> Result<Option<[u8; FRAME_BYTES]>, RehearsalError> {
        self.frames.tick().await;
        loop {
            match self.commands.try_recv() {
                Ok(ToCallee::Clear) => self.queue.retain(|queued| matches!(queued, ToCallee::Mark(_))),
                Ok(command) => self.queue.push_back(command),
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => return Ok(None),
            }
        }
        _ = self.to_agent.send(ToAgent::Frame(G711::MuLaw.decode(said).into_samples()));
        Ok(Some(self.play()))
    }

    async fn press(&mut self, key: char) -> Result<(), RehearsalError> {
        self.tell(LegEvent::Digit(key));
        Ok(())
    }

    async fn hang_up(self) -> Result<(), RehearsalError> {
        Ok(())
    }
}
