//! A leg that is carried by WebSockets. It has no task of its own: the call's task drives it.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::extract::ws::Message;
use earwitness_media_core::{MarkId, MediaTime};
use tokio::time::{Instant, Sleep, sleep, sleep_until};

use super::errand::{BARRIER, Errand, Held, Purpose};
use super::inbound::{Inbound, Stamp};
use super::lines::{Line, News};
use super::link::Link;
use super::marks::Marks;
use super::messages::{self, Incoming};
use super::outbound::Outbound;
use super::pulse::{Check, Pulse};
use super::{Encoding, Gateway, socket};
use crate::{AnsweredBy, CallInfo, Fault, Leg, LegCommand, LegEnd, LegEvent, Received, Transport};

const HEARTBEAT: Duration = Duration::from_secs(5);
/// How long a stream may run on after a webhook has said that its call is over. The last words may be on it.
const LAST_WORDS: Duration = Duration::from_millis(500);
/// While there is no socket, silence is filled in this often.
const GAP_TICK: Duration = Duration::from_millis(100);

pub(super) struct Stream {
    pub gateway: Arc<Gateway>,
    pub call: CallInfo,
    pub line: Line,
    /// Absent between a stream and the one that replaces it.
    pub link: Option<Link>,
    pub marks: Marks,
    pub errand: Option<Errand>,
    /// Commands that wait for the errand.
    pub held: VecDeque<Held>,
    pub events: VecDeque<LegEvent<'static>>,
    inbound: Inbound,
    outbound: Outbound,
    payload: Vec<u8>,
    started: Instant,
    pulse: Pulse,
    next_heartbeat: Instant,
    /// Set once a webhook has said that the call is over.
    over_at: Option<Instant>,
    /// Moved only when it fires or must fire sooner, since touching the runtime's timers takes a lock.
    timer: Pin<Box<Sleep>>,
    stall: Option<Pin<Box<Sleep>>>,
    end: Option<LegEnd>,
}

pub(super) fn leg(gateway: Arc<Gateway>, line: Line, link: Link, call: CallInfo, verdict: Option<AnsweredBy>) -> Leg {
    let (name, dialect, limits) = (gateway.profile.name, gateway.profile.dialect, gateway.profile.limits);
    let started = link.started;
    gateway.lines.connected(&line);
    let stream = Stream {
        gateway,
        call: call.clone(),
        line,
        link: Some(link),
        marks: Marks::new(),
        errand: None,
        held: VecDeque::new(),
        events: verdict.map(LegEvent::AnsweredBy).into_iter().collect(),
        inbound: Inbound::new(dialect.encoding, limits.max_gap),
        outbound: Outbound::new(dialect),
        payload: Vec::new(),
        started,
        pulse: Pulse::new(limits.media_timeout, started),
        next_heartbeat: started + HEARTBEAT,
        over_at: None,
        timer: Box::pin(sleep_until(started)),
        stall: None,
        end: None,
    };
    Leg::new(name, call, started.into_std(), stream)
}

impl Transport for Stream {
    fn poll_recv(&mut self, cx: &mut Context<'_>) -> Poll<Received> {
        loop {
            if let Some(end) = &self.end {
                return Poll::Ready(Received::Event(LegEvent::Ended(end.clone())));
            }
            match self.marks.take_settled() {
                Some(BARRIER) => continue,
                Some(mark) => return Poll::Ready(Received::Event(LegEvent::Mark(mark))),
                None => {}
            }
            let started = self.started;
            let step = match self.inbound.advance(|| MediaTime::ZERO + started.elapsed()) {
                Ok(true) => return Poll::Ready(Received::Audio),
                Ok(false) => match self.events.pop_front() {
                    Some(event) => return Poll::Ready(Received::Event(event)),
                    None => ready!(self.poll_step(cx)),
                },
                Err(fault) => Err(fault),
            };
            step.unwrap_or_else(|fault| self.end(LegEnd::Fault(fault)));
        }
    }

    fn frame(&self) -> (MediaTime, &[f32]) {
        self.inbound.frame()
    }

    fn send(&mut self, command: LegCommand<'_>) {
        match command {
            _ if self.end.is_some() => {}
            LegCommand::HangUp => self.end(LegEnd::LocalHangUp),
            LegCommand::Clear => self.clear(),
            _ if self.errand.is_some() => self.held.extend(Held::of(command)),
            LegCommand::Audio(audio) => {
                let Some(link) = &mut self.link else { return };
                self.marks.sent_audio(audio.len());
                self.outbound.push(audio, |payload| link.audio(payload));
            }
            LegCommand::Mark(mark) => self.mark(mark),
            LegCommand::Digits(digits) => self.begin(Purpose::Digits(digits.into())),
            LegCommand::Transfer(target) => self.begin(Purpose::Transfer(target.into())),
        }
    }

    fn poll_flush(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        let timeout = self.gateway.profile.limits.send_timeout;
        if self.link.as_mut().is_some_and(|link| link.poll_flush(cx).is_pending()) {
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
    /// Acts on one thing. The socket goes first, so that our own lateness is never blamed on the carrier.
    fn poll_step(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Fault>> {
        if let Some(link) = &mut self.link {
            _ = link.poll_flush(cx);
            if let Poll::Ready(message) = socket::poll_next(&mut link.socket, cx, &self.gateway.profile.limits) {
                return Poll::Ready(self.read(message));
            }
        }
        if let Poll::Ready(Some(news)) = self.line.news.poll_recv(cx) {
            self.hear(news);
        } else if self.poll_errand(cx).is_pending() {
            let wake = self.next_wake();
            if wake < self.timer.deadline() {
                self.timer.as_mut().reset(wake);
            }
            ready!(self.timer.as_mut().poll(cx));
            let checked = self.check_deadlines(Instant::now());
            let wake = self.next_wake();
            self.timer.as_mut().reset(wake);
            return Poll::Ready(checked);
        }
        Poll::Ready(Ok(()))
    }

    fn read(&mut self, message: Result<Message, Fault>) -> Result<(), Fault> {
        let dialect = self.gateway.profile.dialect;
        self.payload.clear();
        let incoming = match message {
            Ok(Message::Text(text)) => messages::read(&text, dialect.timing, &mut self.payload)?,
            Ok(Message::Binary(audio)) if matches!(dialect.encoding, Encoding::Pcm(_)) => {
                self.payload.extend_from_slice(&audio);
                Incoming::Audio(Stamp::None)
            }
            Ok(Message::Binary(_)) => return Err(Fault::Protocol("a binary frame")),
            Ok(Message::Ping(_)) => Incoming::Other,
            Ok(Message::Pong(_)) => {
                if let Some(silent_until) = self.pulse.heard_pong(Instant::now()) {
                    self.inbound.lapse(self.media_time(silent_until.unwrap_or(self.started)));
                }
                Incoming::Other
            }
            Ok(Message::Close(_)) if !dialect.says_stop => Incoming::Stop,
            Ok(Message::Close(_)) | Err(Fault::ConnectionLost) => {
                self.lose_link(LegEnd::Fault(Fault::ConnectionLost));
                Incoming::Other
            }
            Err(fault) => return Err(fault),
        };
        match incoming {
            Incoming::Audio(stamp) if !self.payload.is_empty() => {
                let now = Instant::now();
                self.pulse.heard_audio(now);
                let at = self.media_time(now);
                self.inbound.push(stamp, &mut self.payload, at)?;
            }
            Incoming::Mark(mark) => self.marks.echoed(mark),
            Incoming::Digit(digit) => self.events.push_back(LegEvent::Digit(digit)),
            Incoming::Stop => self.lose_link(LegEnd::RemoteHangUp),
            Incoming::Audio(_) | Incoming::Start | Incoming::Other => {}
        }
        Ok(())
    }

    fn hear(&mut self, news: News) {
        match news {
            News::AnsweredBy(verdict) => self.events.push_back(LegEvent::AnsweredBy(verdict)),
            News::State(state) if state.is_over() => _ = self.over_at.get_or_insert(Instant::now() + LAST_WORDS),
            News::State(_) | News::Named(_) => {}
            News::Unusable(fault) => self.close(LegEnd::Fault(fault)),
            News::Stream(link) => {
                self.inbound.restart(self.media_time(link.started));
                self.pulse.heard_audio(link.started);
                if let Some(old) = self.link.replace(*link) {
                    socket::close(old.socket, None);
                }
                self.rejoined();
            }
        }
    }

    /// The stream has stopped. That ends the leg with `end`, unless an errand explains it.
    fn lose_link(&mut self, end: LegEnd) {
        if self.over_at.is_some() {
            self.end(LegEnd::RemoteHangUp);
        } else if self.errand.as_mut().is_some_and(|errand| errand.explains(&end)) {
            if let Some(link) = self.link.take() {
                socket::close(link.socket, None);
            }
        } else {
            self.end(end);
        }
    }

    pub(super) fn mark(&mut self, mark: MarkId) {
        let Some(link) = &mut self.link else { return };
        self.outbound.finish(|payload| link.audio(payload));
        link.mark(mark);
        self.marks.sent_mark(mark);
    }

    fn clear(&mut self) {
        self.outbound.finish(|_| {});
        if let Some(link) = &mut self.link {
            link.clear();
        }
        self.held.retain(|held| {
            if let Held::Mark(mark) = held {
                self.marks.sent_mark(*mark);
            }
            matches!(held, Held::Errand(_))
        });
        self.marks.clear();
    }

    /// The next mark, if it is the clock that settles it.
    fn clock_mark(&self) -> Option<(MarkId, Instant)> {
        self.marks.next_due().filter(|_| self.link.as_ref().is_some_and(|link| !link.echoes_marks()))
    }

    fn next_wake(&self) -> Instant {
        let heartbeat = self.gateway.profile.dialect.heartbeat.map(|_| self.next_heartbeat);
        let others = [self.over_at, self.clock_mark().map(|(_, due)| due), self.errand.as_ref().map(Errand::deadline)];
        let line = if self.link.is_some() { self.pulse.due() } else { Instant::now() + GAP_TICK };
        others.into_iter().chain([heartbeat]).flatten().fold(line, Instant::min)
    }

    fn check_deadlines(&mut self, now: Instant) -> Result<(), Fault> {
        if self.over_at.is_some_and(|at| at <= now) {
            self.end(LegEnd::RemoteHangUp);
            return Ok(());
        }
        if let Some((mark, _)) = self.clock_mark().filter(|(_, due)| *due <= now) {
            self.marks.echoed(mark);
            return Ok(());
        }
        self.check_errand(now)?;
        let Some(link) = &mut self.link else {
            self.inbound.lapse(self.media_time(now));
            return Ok(());
        };
        if let Some(heartbeat) = self.gateway.profile.dialect.heartbeat.filter(|_| self.next_heartbeat <= now) {
            self.next_heartbeat = now + HEARTBEAT;
            link.say(heartbeat);
        }
        match self.pulse.check(now) {
            Check::Wait => {}
            Check::Ping => link.ping(),
            Check::Dead => return Err(Fault::MediaStopped(self.gateway.profile.limits.media_timeout)),
        }
        Ok(())
    }

    fn media_time(&self, instant: Instant) -> MediaTime {
        MediaTime::ZERO + (instant - self.started)
    }

    pub(super) fn end(&mut self, end: LegEnd) {
        if let (None, LegEnd::Fault(fault)) = (&self.end, &end) {
            self.gateway.reception.report(Some(&self.call.sid), fault);
        }
        self.close(end);
    }

    /// Closes the socket and asks the API as well. Neither waits for the other, as either may be out of reach.
    fn close(&mut self, end: LegEnd) {
        if self.end.is_some() {
            return;
        }
        let profile = &self.gateway.profile;
        self.line.news.close();
        match (self.link.take(), &end) {
            // Closing first could hang up on the transfer.
            (Some(link), LegEnd::Transferred) => socket::close_after(profile.limits.start_timeout, link.socket, None),
            (Some(link), LegEnd::Fault(fault)) => socket::close(link.socket, Some(fault)),
            (Some(link), _) => socket::close(link.socket, None),
            (None, _) => {}
        }
        let is_over = self.over_at.is_some() || (end == LegEnd::RemoteHangUp && profile.dialect.ends_with_stream);
        if !is_over && end != LegEnd::Transferred {
            self.gateway.release(&self.call.sid);
        }
        self.end = Some(end);
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.close(LegEnd::LocalHangUp);
    }
}
