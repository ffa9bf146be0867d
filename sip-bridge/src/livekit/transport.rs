//! A room as a [`Leg`](crate::Leg) sees it. The jitter buffer and the decoder run here, on the call's own task.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use earwitness_media_core::{Codec, JitterBuffer, MediaTime};
use futures_util::FutureExt;
use tokio::time::{Instant, Sleep, sleep};

use super::line::Line;
use super::pacer::Command;
use crate::{Fault, LegCommand, LegEnd, LegEvent, Received, Reception, Transport};

pub(super) struct WebRtc {
    line: Line,
    started: Instant,
    jitter: JitterBuffer,
    frame: (MediaTime, Vec<f32>),
    /// Moved only when it fires or is too late, since touching the runtime's timers takes a lock.
    timer: Pin<Box<Sleep>>,
    sid: String,
    reception: Option<Reception>,
}

impl WebRtc {
    pub fn new(mut line: Line, started: Instant, sid: String, reception: Option<Reception>) -> Self {
        let mut jitter = JitterBuffer::new().expect("libopus decodes at 8 kHz");
        line.early.drain(..).for_each(|(at, packet)| jitter.push(at - started, packet));
        let (frame, timer) = ((MediaTime::ZERO, Vec::with_capacity(160)), Box::pin(sleep(Duration::ZERO)));
        Self { line, started, jitter, frame, timer, sid, reception }
    }

    fn pop_frame(&mut self) -> bool {
        let Some((at, samples)) = self.jitter.pop(self.started.elapsed()) else { return false };
        self.frame.0 = at;
        samples.clone_into(&mut self.frame.1);
        true
    }
}

impl Transport for WebRtc {
    fn poll_recv(&mut self, cx: &mut Context<'_>) -> Poll<Received> {
        if self.line.commands.is_none() {
            return Poll::Ready(Received::Event(LegEvent::Ended(LegEnd::LocalHangUp)));
        }
        loop {
            // Packets go first, so that our own lateness is never blamed on the network.
            while let Poll::Ready(Some((at, packet))) = self.line.audio.poll_recv(cx) {
                self.jitter.push(at - self.started, packet);
            }
            // The channel may have yielded to other tasks with packets still in it.
            while let Ok((at, packet)) = self.line.audio.try_recv() {
                self.jitter.push(at - self.started, packet);
            }
            if self.pop_frame() {
                return Poll::Ready(Received::Audio);
            }
            if let Poll::Ready(event) = self.line.events.poll_recv(cx) {
                let event = event.unwrap_or(LegEvent::Ended(LegEnd::Fault(Fault::ConnectionLost)));
                if let (LegEvent::Ended(LegEnd::Fault(fault)), Some(reception)) = (&event, &self.reception) {
                    reception.report(Some(&self.sid), fault);
                }
                return Poll::Ready(Received::Event(event));
            }
            let wake = self.started + self.jitter.next_wake();
            if self.timer.is_elapsed() || wake < self.timer.deadline() {
                self.timer.as_mut().reset(wake);
            }
            ready!(self.timer.poll_unpin(cx));
        }
    }

    fn frame(&self) -> (MediaTime, &[f32]) {
        (self.frame.0, &self.frame.1)
    }

    fn send(&mut self, command: LegCommand<'_>) {
        if let Some(commands) = &self.line.commands {
            Command::send_for(command, |command| _ = commands.send(command));
        }
        if command == LegCommand::HangUp {
            self.line.commands = None;
        }
    }

    fn codec(&self) -> Codec {
        Codec::Opus
    }

    fn hole(&self) -> Duration {
        self.jitter.hole()
    }
}

impl Drop for WebRtc {
    fn drop(&mut self) {
        let stats = self.jitter.stats();
        tracing::info!(
            call_sid = self.sid,
            decoded = stats.decoded,
            concealed = stats.concealed,
            "LiveKit audio ended"
        );
    }
}
