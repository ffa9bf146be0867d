//! One call's connection to its carrier, whichever carrier that is.

use std::fmt;
use std::future::poll_fn;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use earwitness_media_core::{Codec, G711, MarkId, MediaTime, SampleRate};

use crate::{CallInfo, CarrierError, Fault};

/// What the carrier tells the call.
#[derive(Debug, Clone, PartialEq)]
pub enum LegEvent<'a> {
    /// Up to 20 ms of the other party, at [`Leg::rate`]. The first starts at [`MediaTime::ZERO`] and each starts
    /// where the one before ended: audio that the carrier lost, or did not send on hold, comes as silence.
    Audio {
        /// Where the first sample belongs.
        at: MediaTime,
        /// The decoded samples.
        samples: &'a [f32],
    },
    /// The audio sent before this mark has played, or has been cleared.
    Mark(MarkId),
    /// The other party pressed a key: `0` to `9`, `*`, `#`, or `A` to `D`.
    Digit(char),
    /// The carrier's guess at who or what answered a call that we placed.
    AnsweredBy(AnsweredBy),
    /// Comes once for each [`LegCommand::Digits`], unless the leg ends first. The call goes on either way.
    DigitsSent(Result<(), CarrierError>),
    /// A [`LegCommand::Transfer`] did not happen, and the call goes on.
    TransferFailed(CarrierError),
    /// The leg is over. Every later `recv` says the same at once.
    Ended(LegEnd),
}

/// A carrier's answering-machine verdict. It is a hint, and is sometimes wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AnsweredBy {
    /// A person.
    Human,
    /// A machine, whose greeting may still be playing.
    Machine,
    /// A machine whose greeting is over, so a message can be left now.
    MachineReady,
    /// A fax.
    Fax,
    /// The carrier could not tell.
    Unknown,
}

/// What the call tells the carrier.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LegCommand<'a> {
    /// Queue this audio, encoded with [`Leg::codec`].
    Audio(&'a [u8]),
    /// Echo this mark once the audio before it has played.
    Mark(MarkId),
    /// Drop the audio that has not played yet.
    Clear,
    /// Press these keys once the audio before them has played: up to 32 of `0` to `9`, `*`, `#`, `A` to `D`, and
    /// `w` for half a second's pause. Audio sent before [`LegEvent::DigitsSent`] waits for it.
    Digits(&'a str),
    /// Hand the other party to this E.164 number or `sip:` address, once the audio before it has played. The leg
    /// then ends as [`LegEnd::Transferred`], or reports [`LegEvent::TransferFailed`].
    Transfer(&'a str),
    /// End the phone call now. Queued audio is lost, so wait for the goodbye's mark first.
    HangUp,
}

/// Why a leg ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LegEnd {
    /// The other party hung up, or the carrier ended the stream.
    RemoteHangUp,
    /// We sent [`LegCommand::HangUp`].
    LocalHangUp,
    /// The carrier took over the call for a [`LegCommand::Transfer`].
    Transferred,
    /// Something went wrong. It has been logged and reported to the host.
    Fault(Fault),
}

/// What a [`Transport`] has ready.
#[derive(Debug)]
pub enum Received {
    /// The next frame is in [`Transport::frame`].
    Audio,
    /// Anything else.
    Event(LegEvent<'static>),
}

/// What carries a [`Leg`]: a WebSocket, or WebRTC. It keeps the promises of [`LegEvent`] and [`LegCommand`],
/// reports its own faults to the host, and hangs up when it is dropped.
pub trait Transport: Send + 'static {
    /// The next event. Once that is [`LegEvent::Ended`], it is not asked again.
    fn poll_recv(&mut self, cx: &mut Context<'_>) -> Poll<Received>;

    /// The frame that [`Received::Audio`] announced, and where it starts.
    fn frame(&self) -> (MediaTime, &[f32]);

    /// Takes a command without waiting. Digits and transfer targets have been checked. After
    /// [`LegCommand::HangUp`], `poll_recv` must report the end at once.
    fn send(&mut self, command: LegCommand<'_>);

    /// Ready when the commands so far are on their way, or never will be.
    fn poll_flush(&mut self, _: &mut Context<'_>) -> Poll<()> {
        Poll::Ready(())
    }

    /// See [`Leg::codec`].
    fn codec(&self) -> Codec {
        G711::MuLaw.into()
    }

    /// See [`Leg::rate`].
    fn rate(&self) -> SampleRate {
        G711::RATE
    }

    /// See [`Leg::hole`].
    fn hole(&self) -> Duration;
}

/// A live call, which the call's own task drives. It may outlive a socket. Dropping it hangs up.
pub struct Leg {
    carrier: &'static str,
    call: CallInfo,
    started: Instant,
    transport: Box<dyn Transport>,
    /// Answers to commands that were never passed on.
    refusals: Vec<LegEvent<'static>>,
    end: Option<LegEnd>,
}

impl Leg {
    /// A leg for an answered call, whose media time was zero at `started`.
    pub fn new(carrier: &'static str, call: CallInfo, started: Instant, transport: impl Transport) -> Self {
        Self { carrier, call, started, transport: Box::new(transport), refusals: Vec::new(), end: None }
    }

    /// The carrier's [name](crate::Carrier::name).
    pub fn carrier(&self) -> &'static str {
        self.carrier
    }

    /// Which call this is.
    pub fn call(&self) -> &CallInfo {
        &self.call
    }

    /// How audio for the carrier must be encoded.
    pub fn codec(&self) -> Codec {
        self.transport.codec()
    }

    /// The rate of the audio that arrives.
    pub fn rate(&self) -> SampleRate {
        self.transport.rate()
    }

    /// When the audio started, for the call's [`MediaClock`](earwitness_media_core::MediaClock).
    pub fn started(&self) -> Instant {
        self.started
    }

    /// How much more of the audio that is arriving stands in for some that the carrier lost.
    pub fn hole(&self) -> Duration {
        self.transport.hole()
    }

    /// Waits for the next event. Cancel-safe: nothing is lost if another branch of a `select!` wins.
    pub async fn recv(&mut self) -> LegEvent<'_> {
        if let Some(end) = &self.end {
            return LegEvent::Ended(end.clone());
        }
        if !self.refusals.is_empty() {
            return self.refusals.remove(0);
        }
        match poll_fn(|cx| self.transport.poll_recv(cx)).await {
            Received::Audio => {
                let (at, samples) = self.transport.frame();
                LegEvent::Audio { at, samples }
            }
            Received::Event(event) => {
                if let LegEvent::Ended(end) = &event {
                    self.end = Some(end.clone());
                }
                event
            }
        }
    }

    /// Sends a command, waiting at most [`Limits::send_timeout`](crate::Limits::send_timeout). If that fails,
    /// [`recv`](Self::recv) says why, so a call has one place where it ends. On a leg that has ended this does
    /// nothing.
    pub async fn send(&mut self, command: LegCommand<'_>) {
        match command {
            _ if self.end.is_some() => {}
            LegCommand::Digits(digits) if !are_keys(digits) => {
                let why = "keypad digits must be 1 to 32 of 0-9, *, #, A-D and w";
                self.refusals.push(LegEvent::DigitsSent(Err(CarrierError::Invalid(why.into()))));
            }
            LegCommand::Transfer(target) if !is_address(target) => {
                let why = "a transfer needs an E.164 number or a sip: address";
                self.refusals.push(LegEvent::TransferFailed(CarrierError::Invalid(why.into())));
            }
            _ => {
                self.transport.send(command);
                poll_fn(|cx| self.transport.poll_flush(cx)).await;
            }
        }
    }
}

/// Whether [`LegCommand::Digits`] takes these.
pub fn are_keys(digits: &str) -> bool {
    (1..=32).contains(&digits.len()) && digits.chars().all(|key| is_key(key) || key == 'w')
}

pub(crate) fn is_key(key: char) -> bool {
    matches!(key, '0'..='9' | '*' | '#' | 'A'..='D')
}

/// An E.164 number, or a SIP address in plain ASCII.
pub fn is_address(target: &str) -> bool {
    let all = |text: &str, length: std::ops::RangeInclusive<usize>, test: fn(&u8) -> bool| {
        length.contains(&text.len()) && text.as_bytes().iter().all(test)
    };
    target.strip_prefix('+').is_some_and(|number| all(number, 5..=15, u8::is_ascii_digit))
        || target.strip_prefix("sip:").is_some_and(|address| all(address, 1..=250, u8::is_ascii_graphic))
}

impl fmt::Debug for Leg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Leg").field("carrier", &self.carrier).field("call", &self.call).field("end", &self.end).finish()
    }
}
