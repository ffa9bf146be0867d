//! Keypad digits and transfers: requests to the API in the middle of a call, which may cost it its socket.
//!
//! An errand waits until the audio before it has played, and holds back the audio after it. So no mark is ever
//! pending on a stream that is replaced, and each one that comes back is true.

use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use earwitness_media_core::MarkId;
use futures_util::FutureExt;
use tokio::task::JoinHandle;
use tokio::time::Instant;

use super::stream::Stream;
use crate::{CarrierError, Direction, Fault, LegCommand, LegEnd, LegEvent, Transport};

/// Our own mark, which follows the audio that an errand waits for.
pub(super) const BARRIER: MarkId = MarkId(u64::MAX);
/// How long a carrier may take to play one key or pause.
const KEY_TIME: Duration = Duration::from_millis(500);
/// After a request with no clear answer, a stream that lasts this long shows that nothing was done.
const DOUBT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(super) enum Purpose {
    Digits(String),
    Transfer(String),
}

/// A command that waits for an errand.
pub(super) enum Held {
    Audio(Vec<u8>),
    Mark(MarkId),
    Errand(Purpose),
}

impl Held {
    pub(super) fn of(command: LegCommand<'_>) -> Option<Self> {
        match command {
            LegCommand::Audio(audio) => Some(Self::Audio(audio.into())),
            LegCommand::Mark(mark) => Some(Self::Mark(mark)),
            LegCommand::Digits(digits) => Some(Self::Errand(Purpose::Digits(digits.into()))),
            LegCommand::Transfer(target) => Some(Self::Errand(Purpose::Transfer(target.into()))),
            LegCommand::Clear | LegCommand::HangUp => None,
        }
    }
}

pub(super) struct Errand {
    purpose: Purpose,
    /// Carrying it out ends the stream.
    ends_stream: bool,
    stage: Stage,
    deadline: Instant,
    /// The stream has stopped, and this is how the leg ends if the errand turns out not to be the cause.
    stopped: Option<LegEnd>,
}

enum Stage {
    /// The audio before it is still playing.
    Draining,
    Asking(JoinHandle<Result<(), CarrierError>>),
    /// The request had no clear answer, so the stream must show whether it worked.
    InDoubt(CarrierError),
    /// The carrier has the keys, and a new stream is to come.
    Rejoining,
}

impl Errand {
    pub(super) fn deadline(&self) -> Instant {
        self.deadline
    }

    /// Whether this errand could be why the stream has stopped.
    pub(super) fn explains(&mut self, end: &LegEnd) -> bool {
        self.stopped = Some(end.clone());
        self.ends_stream && !matches!(self.stage, Stage::Draining)
    }
}

impl Stream {
    pub(super) fn begin(&mut self, purpose: Purpose) {
        self.mark(BARRIER);
        let profile = &self.gateway.profile;
        let ends_stream = matches!(purpose, Purpose::Transfer(_)) || profile.dialect.keys_replace_stream;
        let deadline = self.marks.plays_until() + profile.limits.send_timeout;
        self.errand = Some(Errand { purpose, ends_stream, stage: Stage::Draining, deadline, stopped: None });
    }

    /// Ready when the errand has moved on.
    pub(super) fn poll_errand(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        let Some(errand) = &mut self.errand else { return Poll::Pending };
        match &mut errand.stage {
            Stage::Draining if self.marks.next_due().is_none() => {
                let (gateway, call, purpose) = (Arc::clone(&self.gateway), self.call.clone(), errand.purpose.clone());
                let replaces = errand.ends_stream && matches!(purpose, Purpose::Digits(_));
                let invite = replaces.then(|| gateway.invite(gateway.lines.renew(&self.line)));
                // The request has its own timeout, which comes first.
                errand.deadline = Instant::now() + 2 * gateway.profile.limits.request_timeout;
                // On a task of its own, to keep the TLS handshake off the 20 ms path.
                errand.stage = Stage::Asking(tokio::spawn(async move {
                    let ours = if call.direction == Direction::Inbound { &call.to } else { &call.from };
                    let request = match &purpose {
                        Purpose::Digits(digits) => gateway.vendor.press(&call.sid, digits, invite.as_ref()),
                        Purpose::Transfer(target) => {
                            gateway.vendor.transfer(&call.sid, target, ours, gateway.voice_url())
                        }
                    };
                    gateway.ask(request).await
                }));
            }
            Stage::Asking(request) => {
                let reply = ready!(request.poll_unpin(cx));
                self.settle(reply.unwrap_or_else(|_| Err(CarrierError::Uncertain("the request was dropped".into()))));
            }
            Stage::InDoubt(_) if errand.stopped.is_some() => self.settle(Ok(())),
            _ => return Poll::Pending,
        }
        Poll::Ready(())
    }

    pub(super) fn check_errand(&mut self, now: Instant) -> Result<(), Fault> {
        let Some(errand) = self.errand.as_ref().filter(|errand| errand.deadline <= now) else { return Ok(()) };
        match &errand.stage {
            Stage::Draining => {
                let why = "the carrier did not confirm that the audio before it was played";
                self.finish(Err(CarrierError::Invalid(why.into())));
            }
            Stage::Asking(_) => self.settle(Err(CarrierError::Uncertain("the request timed out".into()))),
            Stage::InDoubt(error) => self.finish(Err(error.clone())),
            Stage::Rejoining => return Err(Fault::NeverRejoined),
        }
        Ok(())
    }

    /// A new stream has come, which shows that the keys were played even if the API has yet to say so.
    pub(super) fn rejoined(&mut self) {
        self.finish(Ok(()));
    }

    /// Acts on the API's answer.
    fn settle(&mut self, reply: Result<(), CarrierError>) {
        let Some(errand) = &mut self.errand else { return };
        match (reply, &errand.purpose) {
            (Ok(()), Purpose::Transfer(_)) => self.end(LegEnd::Transferred),
            (Ok(()), Purpose::Digits(digits)) if errand.ends_stream => {
                let patience = KEY_TIME * digits.len() as u32 + self.gateway.profile.limits.rejoin_timeout;
                (errand.stage, errand.deadline) = (Stage::Rejoining, Instant::now() + patience);
            }
            (Err(error), _) if errand.ends_stream && error.may_have_acted() => {
                (errand.stage, errand.deadline) = (Stage::InDoubt(error), Instant::now() + DOUBT);
            }
            (reply, _) => match errand.stopped.take() {
                Some(end) => self.end(end),
                None => self.finish(reply),
            },
        }
    }

    /// Reports how the errand went, and lets the commands behind it go.
    fn finish(&mut self, outcome: Result<(), CarrierError>) {
        let Some(errand) = self.errand.take() else { return };
        self.gateway.lines.revoke(&self.line);
        if let Err(error) = &outcome {
            tracing::warn!(call_sid = self.call.sid, "the call goes on, but a request failed: {error}");
        }
        self.events.extend(match errand.purpose {
            Purpose::Digits(_) => Some(LegEvent::DigitsSent(outcome)),
            Purpose::Transfer(_) => outcome.err().map(LegEvent::TransferFailed),
        });
        while self.errand.is_none() {
            match self.held.pop_front() {
                Some(Held::Audio(audio)) => self.send(LegCommand::Audio(&audio)),
                Some(Held::Mark(mark)) => self.mark(mark),
                Some(Held::Errand(purpose)) => self.begin(purpose),
                None => return,
            }
        }
    }
}
