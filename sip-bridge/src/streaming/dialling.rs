//! A call that we place, from the create to its stream. Its callbacks may come in any order, twice or never.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::Fuse;
use tokio::time::{Instant, sleep_until};

use super::lines::{Line, News};
use super::link::Link;
use super::{Gateway, Order, checked_id, stream};
use crate::leg::is_address;
use crate::{
    AnsweredBy, CallInfo, CallState, CarrierError, Dial, DialError, DialFailure, DialProgress, Direction, Fault, Leg,
    Rang,
};

/// The ranges, in seconds, that every carrier allows.
const RING: (u64, u64) = (5, 600);
const TIME_LIMIT: (u64, u64) = (30, 14_400);
/// A stream that started longer than this before the answer holds ringback, and not the first words.
const EARLY: Duration = Duration::from_secs(1);

pub(super) async fn place(gateway: Arc<Gateway>, dial: Dial, progress: DialProgress) -> Result<Leg, DialError> {
    let name = gateway.profile.name;
    let invalid = |why: String| DialError::from(CarrierError::Invalid(why));
    let no_caller_id = || invalid(format!("there is no caller id; set {}_PHONE_NUMBER", name.to_uppercase()));
    let from = dial.from.clone().or_else(|| gateway.profile.caller_id.clone()).ok_or_else(no_caller_id)?;
    if !is_address(&dial.to) || !is_address(&from) {
        return Err(invalid("a call needs E.164 numbers or sip: addresses".into()));
    }
    if gateway.profile.is_out_of_reach {
        // The phone would ring, and whoever answered would hear nothing.
        let fix = "set EARWITNESS_PUBLIC_URL to an https address, or use --tunnel";
        return Err(invalid(format!("the carrier cannot reach this server; {fix}")));
    }
    if progress.is_cancelled() {
        return Err(DialError::new(DialFailure::Cancelled, Rang::No, "the call was cancelled"));
    }
    let (line, token) = gateway.lines.open();
    let ring = Duration::from_secs(seconds(dial.ring_timeout, RING));
    let (callback, invite) = (gateway.status_url(&line.key), gateway.invite(token));
    let order = Order {
        dial: &dial,
        from: &from,
        ring_seconds: ring.as_secs(),
        limit_seconds: dial.time_limit.map(|limit| seconds(limit, TIME_LIMIT)),
        callback: callback.as_str(),
        invite: &invite,
    };
    let mut attempt = Attempt {
        deadline: Instant::now() + ring + gateway.profile.limits.connect_timeout,
        gateway: &gateway,
        progress: &progress,
        ring,
        line,
        sid: None,
        state: CallState::Queued,
        doubt: None,
        link: None,
        answered_by: None,
    };
    let outcome = attempt.run(&order).await;
    let Attempt { line, sid, state, answered_by, .. } = attempt;
    match outcome {
        Ok((sid, link)) => {
            let call = CallInfo { sid, from, to: dial.to, direction: Direction::Outbound };
            Ok(stream::leg(gateway, line, link, call, answered_by))
        }
        Err(error) => {
            sid.filter(|_| !state.is_over()).inspect(|sid| gateway.release(sid));
            Err(error)
        }
    }
}

fn seconds(duration: Duration, (least, most): (u64, u64)) -> u64 {
    duration.as_secs().saturating_add(u64::from(duration.subsec_nanos() > 0)).clamp(least, most)
}

struct Attempt<'a> {
    gateway: &'a Gateway,
    progress: &'a DialProgress,
    ring: Duration,
    line: Line,
    deadline: Instant,
    sid: Option<String>,
    /// The furthest that the call is known to have got.
    state: CallState,
    /// Why the create had no clear answer.
    doubt: Option<CarrierError>,
    link: Option<Link>,
    answered_by: Option<AnsweredBy>,
}

impl Attempt<'_> {
    async fn run(&mut self, order: &Order<'_>) -> Result<(String, Link), DialError> {
        let (gateway, progress) = (self.gateway, self.progress);
        let mut create = gateway.ask(gateway.vendor.create(order)).boxed().fuse();
        let (mut attach, mut is_attached) = (Fuse::terminated(), false);
        loop {
            if let Some(sid) = self.sid.clone() {
                if progress.is_cancelled() {
                    return Err(self.error(DialFailure::Cancelled, "the call was cancelled"));
                }
                if let Some(link) = self.link.take_if(|_| self.state == CallState::Answered) {
                    return Ok((sid, link));
                }
                if self.state == CallState::Answered && !std::mem::replace(&mut is_attached, true) {
                    attach = async move { gateway.ask(gateway.vendor.attach(&sid, order.invite)).await }.boxed().fuse();
                }
            }
            tokio::select! {
                biased;
                Some(news) = self.line.news.recv() => self.hear(news)?,
                reply = &mut create => self.created(reply)?,
                reply = &mut attach => match reply {
                    Err(error) if !error.may_have_acted() => {
                        return Err(self.error(DialFailure::Failed, format!("no stream could be started: {error}")));
                    }
                    _ => {}
                },
                // Until the call has an id there is nothing to cancel it by.
                () = progress.cancelled(), if self.sid.is_some() => {}
                () = sleep_until(self.deadline) => return Err(self.give_up().await),
            }
        }
    }

    fn created(&mut self, reply: Result<String, CarrierError>) -> Result<(), DialError> {
        let no_id = |_| CarrierError::Uncertain("the reply has no valid id".into());
        match reply.and_then(|sid| checked_id(Some(sid)).map_err(no_id)) {
            // A callback or a stream has already shown that the call exists, whatever the reply says.
            _ if self.sid.is_some() => {}
            Err(_) if self.link.is_some() => {}
            Ok(sid) => {
                self.gateway.lines.name(&self.line, &sid);
                self.named(sid);
            }
            Err(error) if error.may_have_acted() => {
                self.deadline = Instant::now() + self.gateway.profile.limits.request_timeout;
                self.doubt = Some(error);
            }
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    fn named(&mut self, sid: String) {
        if self.doubt.take().is_some() {
            self.deadline = Instant::now() + self.ring + self.gateway.profile.limits.connect_timeout;
        }
        self.progress.placed(self.gateway.profile.name, &sid);
        self.sid = Some(sid);
    }

    fn hear(&mut self, news: News) -> Result<(), DialError> {
        match news {
            News::Named(sid) => self.named(sid),
            News::AnsweredBy(verdict) => self.answered_by = Some(verdict),
            News::State(state) => return self.reach(state),
            News::Unusable(fault) => return Err(self.error(DialFailure::Failed, fault.to_string())),
            News::Stream(link) => {
                self.link = Some(*link);
                if !self.gateway.profile.dialect.starts_early {
                    return self.reach(CallState::Answered);
                }
            }
        }
        Ok(())
    }

    fn reach(&mut self, state: CallState) -> Result<(), DialError> {
        let (now, grace) = (Instant::now(), self.gateway.profile.limits.connect_timeout);
        let error = match (self.state, state) {
            (CallState::Queued, CallState::Ringing) => {
                self.progress.ringing();
                (self.state, self.deadline) = (state, now + self.ring + grace);
                return Ok(());
            }
            (CallState::Queued | CallState::Ringing, CallState::Answered) => {
                (self.state, self.deadline) = (state, now + grace);
                if let Some(link) = self.link.as_mut().filter(|link| now - link.started > EARLY) {
                    link.start_again();
                }
                return Ok(());
            }
            (_, CallState::Queued | CallState::Ringing | CallState::Answered) => return Ok(()),
            (CallState::Answered, _) => self.error(DialFailure::Failed, "the call ended before its audio connected"),
            (_, CallState::Completed) => self.error(DialFailure::Failed, "the call ended with no audio connected"),
            (_, CallState::Busy) => self.error(DialFailure::Busy, "the line was busy"),
            (_, CallState::NoAnswer) => DialError::new(DialFailure::NoAnswer, Rang::Yes, "nobody answered"),
            (_, CallState::Cancelled) => self.error(DialFailure::Cancelled, "the call was cancelled at the carrier"),
            (_, CallState::Failed) => self.error(DialFailure::Failed, "the carrier could not connect the call"),
        };
        self.state = state;
        Err(error)
    }

    /// The callbacks have not come, so the carrier is asked once what became of the call.
    async fn give_up(&mut self) -> DialError {
        let Some(sid) = self.sid.clone() else {
            let doubt = self.doubt.take().unwrap_or(CarrierError::Uncertain("the request timed out".into()));
            return doubt.into();
        };
        let state = self.gateway.ask(self.gateway.vendor.call_state(&sid)).await;
        if let Err(error) = state.map_or(Ok(()), |state| self.reach(state)) {
            return error;
        }
        match self.state {
            CallState::Answered => {
                self.gateway.reception.report(Some(&sid), &Fault::NeverConnected);
                self.error(DialFailure::Failed, Fault::NeverConnected.to_string())
            }
            _ => self.error(DialFailure::Unknown, "no word came of the call: check that the public URL is reachable"),
        }
    }

    /// Once a call exists, a missing callback cannot show that the phone did not ring.
    fn error(&self, reason: DialFailure, detail: impl Into<String>) -> DialError {
        DialError::new(reason, if self.state == CallState::Queued { Rang::Maybe } else { Rang::Yes }, detail)
    }
}
