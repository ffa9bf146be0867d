//! The life of a stand-in's calls: ringing, callbacks, instructions and hanging up.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::watch;
use tokio::time::sleep;

use super::call::Stream;
use super::network::Network;
use super::persona::{Happening, Persona, Step};
use super::{CallRecord, Callbacks, FarEnd, Invitation, Mishap, Script, StandInCall, StandInError};
use crate::CallState;

/// Quicker than a real carrier, to keep tests short.
const KEY_TIME: Duration = Duration::from_millis(100);

pub(super) type Outcome = Result<StandInCall, StandInError>;

/// What the API does to a call's stream. Each ends the stream that it has.
pub(super) enum Control {
    Leave,
    Join(Box<Stream>),
    Transfer,
    HangUp,
}

/// Ties a [`StandInCall`] to its exchange.
pub(super) struct Tether {
    exchange: Arc<Exchange>,
    sid: String,
    pub controls: UnboundedReceiver<Control>,
}

impl Tether {
    pub(super) fn hang_up(&self) {
        self.exchange.finish(&self.sid, CallState::Completed);
    }
}

pub(super) struct Call {
    pub record: CallRecord,
    /// The request that created it. An incoming call has only a `webhook`.
    pub order: Value,
    pub script: Script,
    pub callbacks_sent: u64,
    controls: Option<UnboundedSender<Control>>,
    /// Its stream started while it rang.
    early: Option<StandInCall>,
    outcome: UnboundedSender<Outcome>,
}

/// A call that the API was asked for.
pub(super) struct Plan {
    pub sid: String,
    pub from: String,
    pub to: String,
    pub order: Value,
    pub ring_seconds: u64,
    pub steps: Vec<Step>,
}

#[derive(Default)]
pub(super) struct Book {
    pub scripts: HashMap<String, Script>,
    pub calls: Vec<Call>,
    pub next_mishap: Option<Mishap>,
    pub loses_new_streams: bool,
    /// Each one's recipient and text.
    pub messages: Vec<(String, String)>,
    /// The account's numbers, each with its voice webhook.
    pub numbers: Vec<(String, Option<String>)>,
}

pub(super) struct Exchange {
    pub persona: Arc<dyn Persona>,
    pub network: Network,
    pub book: Mutex<Book>,
    /// Pulses whenever a call may have changed.
    pub changes: watch::Sender<()>,
}

impl Exchange {
    pub(super) fn book(&self) -> MutexGuard<'_, Book> {
        self.book.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn with<T>(&self, sid: &str, act: impl FnOnce(&mut Call) -> T) -> Option<T> {
        let result = self.book().calls.iter_mut().find(|call| call.record.sid == sid).map(act);
        self.changes.send_replace(());
        result
    }

    pub(super) fn state(&self, sid: &str) -> Option<CallState> {
        self.with(sid, |call| call.record.state)
    }

    pub(super) fn register(&self, plan: &Plan, script: Script, state: CallState, outcome: UnboundedSender<Outcome>) {
        let (sid, from, to, order) = (plan.sid.clone(), plan.from.clone(), plan.to.clone(), plan.order.clone());
        let record = CallRecord { sid, from, to, state, rang: false, digits: String::new(), transferred_to: None };
        let call = Call { record, order, script, callbacks_sent: 0, controls: None, early: None, outcome };
        self.book().calls.push(call);
    }

    /// Rings a registered call, and takes it as far as its script goes.
    pub(super) async fn place(self: Arc<Self>, plan: Plan, script: Script) {
        let (sid, mut untold) = (&*plan.sid, Vec::new());
        let mut reach = async |state| {
            let goes_on = self.advance(sid, state);
            match script.callbacks {
                Callbacks::InOrder if goes_on => self.tell(sid, Happening::State(state)).await,
                _ => untold.extend(goes_on.then_some(state)),
            }
            goes_on
        };
        reach(CallState::Queued).await;
        let rings = !matches!(script.far_end, FarEnd::Busy | FarEnd::Unreachable) && reach(CallState::Ringing).await;
        let is_early = self.persona.streams_early();
        if rings && is_early {
            self.run(sid, plan.steps.clone()).await;
        }
        if script.far_end == FarEnd::Rings {
            sleep(Duration::from_secs(plan.ring_seconds)).await;
        }
        let last = match script.far_end {
            FarEnd::Answers | FarEnd::Machine => CallState::Answered,
            FarEnd::Busy => CallState::Busy,
            FarEnd::NoAnswer | FarEnd::Rings => CallState::NoAnswer,
            FarEnd::Unreachable => CallState::Failed,
        };
        let is_answered = reach(last).await && last == CallState::Answered;
        if is_answered && !is_early {
            self.run(sid, plan.steps).await;
        }
        for &state in untold.iter().rev().cycle().take(2 * untold.len()) {
            self.tell(sid, Happening::State(state)).await;
        }
        if is_answered {
            self.tell(sid, Happening::Verdict).await;
        }
    }

    /// Moves a call on, unless it is over.
    fn advance(&self, sid: &str, state: CallState) -> bool {
        self.with(sid, |call| {
            if call.record.state.is_over() {
                return false;
            }
            call.record.state = state;
            call.record.rang |= state == CallState::Ringing;
            if let Some(early) = call.early.take().filter(|_| state == CallState::Answered) {
                _ = call.outcome.send(Ok(early));
            }
            true
        })
        .unwrap_or(false)
    }

    /// Sends a callback, if the carrier has one for this, and does what its answer says if that counts.
    async fn tell(self: &Arc<Self>, sid: &str, happening: Happening) {
        let prepared = self.with(sid, |call| {
            let post = self.persona.notice(call, happening).filter(|_| call.script.callbacks != Callbacks::Lost)?;
            call.callbacks_sent += 1;
            Some((post, call.controls.is_none()))
        });
        let Some((post, has_no_stream)) = prepared.flatten() else { return };
        let answer = self.network.post(post).await;
        if happening == Happening::State(CallState::Answered) && has_no_stream && self.persona.asks_on_answer() {
            self.follow(sid, answer).await;
        }
    }

    /// Carries out the answer to a webhook.
    pub(super) async fn follow(self: &Arc<Self>, sid: &str, answer: Result<String, StandInError>) {
        match answer.and_then(|answer| self.persona.obey(&answer).map_err(|_| StandInError::NoStream)) {
            Ok(steps) => self.run(sid, steps).await,
            Err(error) => {
                self.with(sid, |call| call.outcome.send(Err(error)).is_ok());
                self.finish(sid, CallState::Failed);
            }
        }
    }

    /// Carries out steps in the background. If they are in place of the call's own, its stream ends at once.
    pub(super) fn spawn(self: &Arc<Self>, sid: &str, steps: Vec<Step>, replace: bool) {
        if replace {
            self.control(sid, Control::Leave);
        }
        let (exchange, sid) = (Arc::clone(self), sid.to_owned());
        tokio::spawn(async move { exchange.run(&sid, steps).await });
    }

    fn run<'a>(self: &'a Arc<Self>, sid: &'a str, steps: Vec<Step>) -> BoxFuture<'a, ()> {
        let run = async move {
            let mut steps = steps.into_iter().peekable();
            while let Some(step) = steps.next().filter(|_| self.state(sid).is_some_and(|state| !state.is_over())) {
                match step {
                    Step::Answer => _ = self.advance(sid, CallState::Answered),
                    Step::Digits(digits) => {
                        self.with(sid, |call| call.record.digits.push_str(&digits));
                        sleep(KEY_TIME * digits.len() as u32).await;
                    }
                    Step::Stream(..) if self.book().loses_new_streams => return,
                    Step::Stream(url, parameters) => {
                        let invitation = Invitation { call_sid: sid.into(), url, parameters };
                        match self.connect(invitation, matches!(steps.peek(), Some(Step::HangUp))).await {
                            Ok(()) => return,
                            Err(error) => _ = self.with(sid, |call| call.outcome.send(Err(error)).is_ok()),
                        }
                    }
                    Step::Transfer(target) => {
                        self.with(sid, |call| call.record.transferred_to = Some(target));
                        return self.control(sid, Control::Transfer);
                    }
                    Step::Ask(post) => return self.follow(sid, self.network.post(post()).await).await,
                    Step::Busy => self.finish(sid, CallState::Busy),
                    Step::HangUp => self.finish(sid, CallState::Completed),
                }
            }
        };
        run.boxed()
    }

    async fn connect(self: &Arc<Self>, invitation: Invitation, is_last: bool) -> Result<(), StandInError> {
        let sid = invitation.call_sid.clone();
        let mut stream = Stream::open(&self.network, Arc::clone(&self.persona), invitation).await?;
        stream.start().await?;
        stream.is_last = is_last;
        self.with(&sid, |call| {
            if let Some(controls) = &call.controls {
                _ = controls.send(Control::Join(Box::new(stream)));
                return;
            }
            let (sender, controls) = unbounded_channel();
            let tether = Tether { exchange: Arc::clone(self), sid: sid.clone(), controls };
            let connected = StandInCall::new(stream, Some(tether));
            call.controls = Some(sender);
            match call.record.state {
                CallState::Ringing if call.record.rang => call.early = Some(connected),
                CallState::Ringing | CallState::Answered => {
                    call.record.state = CallState::Answered;
                    _ = call.outcome.send(Ok(connected));
                }
                _ => {}
            }
        });
        Ok(())
    }

    fn control(&self, sid: &str, control: Control) {
        self.with(sid, |call| call.controls.as_ref().map(|controls| controls.send(control).is_ok()));
    }

    /// Ends a call, unless it is over. One that was never answered cannot have completed.
    pub(super) fn finish(self: &Arc<Self>, sid: &str, mut state: CallState) {
        let was_answered = self.state(sid) == Some(CallState::Answered);
        if state == CallState::Completed && !was_answered {
            state = CallState::Cancelled;
        }
        if !self.advance(sid, state) {
            return;
        }
        self.control(sid, Control::HangUp);
        self.with(sid, |call| call.controls.is_none() && call.outcome.send(Err(StandInError::Busy)).is_ok());
        let (exchange, sid) = (Arc::clone(self), sid.to_owned());
        tokio::spawn(async move { exchange.tell(&sid, Happening::State(state)).await });
    }
}
