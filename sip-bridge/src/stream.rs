//! A leg that is carried by a WebSocket.

use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::extract::ws::{Message, Utf8Bytes, WebSocket};
use bytes::BytesMut;
use earwitness_media_core::MediaTime;
use futures_util::SinkExt;
use tokio::time::{Instant, Sleep, sleep};

use crate::dialect::{Dialect, Incoming};
use crate::inbound::Inbound;
use crate::pending::Admitted;
use crate::{CarrierError, Fault, Leg, LegCommand, LegEnd, LegEvent, Limits, Received, Reception, Transport, socket};

struct Stream {
    sid: String,
    socket: Result<WebSocket, LegEnd>,
    dialect: Box<dyn Dialect>,
    inbound: Inbound,
    outgoing: BytesMut,
    refusals: Vec<LegEvent<'static>>,
    limits: Limits,
    started: Instant,
    last_audio: Instant,
    watchdog: Pin<Box<Sleep>>,
    stall: Option<Pin<Box<Sleep>>>,
    reception: Reception,
    _admitted: Arc<dyn Send + Sync>,
}

pub(crate) fn leg(
    socket: WebSocket,
    dialect: Box<dyn Dialect>,
    admitted: Arc<Admitted<impl Send + 'static>>,
    limits: Limits,
    reception: Reception,
) -> Leg {
    let (started, call) = (Instant::now(), admitted.call.clone());
    let stream = Stream {
        sid: call.sid.clone(),
        socket: Ok(socket),
        inbound: Inbound::new(dialect.codec(), limits.max_gap),
        dialect,
        outgoing: BytesMut::new(),
        refusals: Vec::new(),
        limits,
        started,
        last_audio: started,
        watchdog: Box::pin(sleep(limits.media_timeout)),
        stall: None,
        reception,
        _admitted: admitted,
    };
    Leg::new("twilio", call, started.into_std(), stream)
}

impl Transport for Stream {
    fn poll_recv(&mut self, cx: &mut Context<'_>) -> Poll<Received> {
        let event = loop {
            let socket = match &mut self.socket {
                Err(end) => break LegEvent::Ended(end.clone()),
                Ok(_) if !self.refusals.is_empty() => break self.refusals.remove(0),
                Ok(_) if self.inbound.has_audio() => {
                    self.inbound.next_frame();
                    return Poll::Ready(Received::Audio);
                }
                Ok(socket) => socket,
            };
            let text = pin!(socket::next_text(socket, &self.limits)).poll(cx);
            let incoming = match text {
                Poll::Ready(text) => text.and_then(|text| self.read(&text)),
                Poll::Pending => {
                    ready!(self.watchdog.as_mut().poll(cx));
                    self.check_for_audio()
                }
            };
            match incoming {
                Ok(Incoming::Mark(mark)) => break LegEvent::Mark(mark),
                Ok(Incoming::Digit(digit)) => break LegEvent::Digit(digit),
                Ok(Incoming::Audio(_) | Incoming::Other) => {}
                Ok(Incoming::Stop) => self.end(LegEnd::RemoteHangUp),
                Err(fault) => self.end(LegEnd::Fault(fault)),
            }
        };
        Poll::Ready(Received::Event(event))
    }

    fn frame(&self) -> (MediaTime, &[f32]) {
        self.inbound.frame()
    }

    fn send(&mut self, command: LegCommand<'_>) {
        let Ok(socket) = &mut self.socket else { return };
        match command {
            LegCommand::HangUp => self.end(LegEnd::LocalHangUp),
            LegCommand::Digits(_) => self.refusals.push(LegEvent::DigitsSent(Err(CarrierError::Unsupported("keypad")))),
            LegCommand::Transfer(_) => {
                self.refusals.push(LegEvent::TransferFailed(CarrierError::Unsupported("transfer")))
            }
            _ => {
                self.dialect.write(command, &mut self.outgoing);
                let text = Utf8Bytes::try_from(self.outgoing.split().freeze()).expect("dialects write text");
                _ = socket.start_send_unpin(Message::Text(text));
            }
        }
    }

    fn poll_flush(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        let timeout = self.limits.send_timeout;
        if self.socket.as_mut().is_ok_and(|socket| socket.poll_flush_unpin(cx).is_pending()) {
            ready!(self.stall.get_or_insert_with(|| Box::pin(sleep(timeout))).as_mut().poll(cx));
            self.end(LegEnd::Fault(Fault::SendStalled(timeout)));
        }
        self.stall = None;
        Poll::Ready(())
    }

    fn hole(&self) -> Duration {
        self.inbound.hole()
    }
}

impl Stream {
    fn read(&mut self, text: &str) -> Result<Incoming, Fault> {
        let incoming = self.dialect.read(text, self.inbound.next_payload())?;
        if let (Incoming::Audio(stamp), true) = (&incoming, self.inbound.has_audio()) {
            self.last_audio = Instant::now();
            stamp.map_or(Ok(()), |stamp| self.inbound.place(stamp, self.last_audio - self.started))?;
        }
        Ok(incoming)
    }

    fn check_for_audio(&mut self) -> Result<Incoming, Fault> {
        let deadline = self.last_audio + self.limits.media_timeout;
        if deadline <= Instant::now() {
            return Err(Fault::MediaStopped(self.limits.media_timeout));
        }
        self.watchdog.as_mut().reset(deadline);
        Ok(Incoming::Other)
    }

    fn end(&mut self, end: LegEnd) {
        let fault = if let LegEnd::Fault(fault) = &end { Some(fault.clone()) } else { None };
        if let Some(fault) = &fault {
            self.reception.report(Some(&self.sid), fault);
        }
        if let Ok(socket) = std::mem::replace(&mut self.socket, Err(end)) {
            socket::close(socket, fault.as_ref());
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.end(LegEnd::LocalHangUp);
    }
}
