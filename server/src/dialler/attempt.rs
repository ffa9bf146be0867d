//! One try at a call, from its claim to its end or its return to the queue.

use std::sync::Arc;
use std::time::Duration;

use earwitness_call::{EndReason, Input};
use earwitness_sip_bridge::{Dial, DialError, DialEvent, DialFailure, Leg, dial_in_order};
use earwitness_store::{Live, Status, StoredCall};
use jiff::{SignedDuration, Timestamp};
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::{Dialler, persist};
use crate::desk::{Options, SIMULATOR};
use crate::job::Job;
use crate::owner;
use crate::policy::Permitted;
use crate::switchboard::Connected;

/// Nobody is still waiting on a call that is this overdue, so it keeps to calling hours.
const OVERDUE: SignedDuration = SignedDuration::from_mins(10);
/// The carrier cuts a call this long after its budget, in case this node has died.
const CARRIER_GRACE: Duration = Duration::from_secs(30);
/// A slow store may hold up an answered call's audio for this long at most.
const ROUTE_WRITE: Duration = Duration::from_secs(2);

/// Why there was no conversation.
pub(super) enum Missed {
    End(EndReason, String),
    Later { at: Timestamp, dialled: bool, why: String },
}

impl Missed {
    pub fn failed(cause: impl Into<anyhow::Error>) -> Self {
        Self::End(EndReason::DialFailed, format!("{:#}", cause.into()))
    }

    fn cancelled(why: &str) -> Self {
        Self::End(EndReason::Cancelled, why.into())
    }
}

pub(super) struct Attempt {
    pub dialler: Arc<Dialler>,
    pub call: StoredCall,
    pub options: Options,
    control: mpsc::Receiver<Input>,
}

impl Attempt {
    pub fn new(dialler: Arc<Dialler>, call: StoredCall, control: mpsc::Receiver<Input>) -> Self {
        Self { options: Options::of(&call), dialler, call, control }
    }

    pub async fn run(mut self) {
        let desk = self.dialler.desk.clone();
        match self.connect().await {
            Ok(Some((leg, job, transport))) => {
                let (id, record) = (self.call.id.as_str().into(), self.options.record != Some(false));
                let call = Connected { id, leg, job, transport, row: Live::Claimed(self.call.id), record };
                desk.board.talk(call, self.control).await;
            }
            Ok(None) => {}
            Err(missed) => self.settle(missed).await,
        }
        desk.due.notify_one();
    }

    /// The answered line, or none for a call that was played in text.
    async fn connect(&mut self) -> Result<Option<(Leg, Job, &'static str)>, Missed> {
        let question =
            self.call.contract.asking().map(|_| owner::job(&self.call, &self.dialler.desk.board.config.contacts));
        let question = question.transpose().map_err(Missed::cancelled)?;
        if let Some(scenario) = self.call.to.strip_prefix(SIMULATOR) {
            if let Some(job) = question {
                return Ok(Some((self.simulate_owner().await?, job, "simulator")));
            }
            return Ok(self.simulate(scenario).await?.map(|(leg, job)| (leg, job, "simulator")));
        }
        // The settings may have changed since the call was accepted.
        let policy = self.dialler.desk.policy.clone();
        let callee = policy.permit(&self.call.to, self.options.timezone.clone()).await.map_err(Missed::failed)?;
        let job = question.map_or_else(|| self.dialler.desk.job_for(&callee, &self.call.contract), Ok);
        let job = Job { may_act: !self.options.trial, ..job.map_err(Missed::failed)? };
        self.check_hours(&callee)?;
        let leg = match self.dial(&callee).await? {
            Ok(leg) => leg,
            Err(error) => return Err(self.after(error, &callee)),
        };
        let job = job.on(self.dialler.desk.day_of(&callee, Timestamp::now()));
        let transport = leg.carrier();
        Ok(Some((leg, job, transport)))
    }

    fn check_hours(&self, callee: &Permitted) -> Result<(), Missed> {
        let (now, due) = (Timestamp::now(), self.call.not_before.unwrap_or(self.call.created_at));
        if !self.options.scheduled && self.call.attempts <= 1 && now.duration_since(due) < OVERDUE {
            return Ok(());
        }
        match self.dialler.desk.policy.next_allowed(callee, now) {
            Some(at) if at == now => Ok(()),
            Some(at) => Err(Missed::Later { at, dialled: false, why: "outside calling hours".into() }),
            None => Err(Missed::cancelled("it is overdue, and the callee's time of day is not known")),
        }
    }

    async fn dial(&mut self, callee: &Permitted) -> Result<Result<Leg, DialError>, Missed> {
        if self.control.try_recv().is_ok_and(|input| matches!(input, Input::Ended(_))) {
            return Err(Missed::cancelled("cancelled before it was dialled"));
        }
        let desk = &self.dialler.desk;
        let dial = Dial {
            ring_timeout: Duration::from_secs(desk.policy.settings.ring_seconds.get().into()),
            time_limit: Some(Duration::from_millis(self.call.contract.budget.max_duration_ms) + CARRIER_GRACE),
            detect_machine: desk.policy.settings.detect_machine,
            ..Dial::new(&self.call.id, &callee.number)
        };
        let (mut dialling, mut cancelled) = (dial_in_order(callee.routes.clone(), dial), false);
        let outcome = loop {
            tokio::select! {
                event = dialling.next() => match event {
                    DialEvent::Placed { carrier, sid } => {
                        let noted = timeout(ROUTE_WRITE, desk.board.node.set_route(&self.call.id, carrier, Some(&sid)));
                        if !matches!(noted.await, Ok(Ok(_))) {
                            tracing::warn!(call_sid = sid, "the carrier's id for the call could not be stored");
                        }
                    }
                    DialEvent::Ringing => {}
                    DialEvent::Answered(leg) => break Ok(*leg),
                    DialEvent::Failed(error) => break Err(error),
                },
                Some(Input::Ended(_)) = self.control.recv(), if !cancelled => {
                    cancelled = true;
                    dialling.cancel();
                }
            }
        };
        // Dropping a leg that was answered meanwhile hangs it up.
        if cancelled { Err(Missed::cancelled("cancelled while it was being dialled")) } else { Ok(outcome) }
    }

    fn after(&self, error: DialError, callee: &Permitted) -> Missed {
        let reason = match error.reason {
            DialFailure::Busy => EndReason::Busy,
            DialFailure::NoAnswer => EndReason::NoAnswer,
            DialFailure::Cancelled => EndReason::Cancelled,
            DialFailure::Failed => EndReason::DialFailed,
            DialFailure::Unknown => EndReason::DialUnknown,
        };
        let policy = &self.dialler.desk.policy;
        let soonest = Timestamp::now() + SignedDuration::from_secs(policy.settings.redial_after_seconds.into());
        let again =
            matches!(reason, EndReason::Busy | EndReason::NoAnswer) && self.call.attempts <= self.options.redials;
        match policy.next_allowed(callee, soonest).filter(|_| again) {
            Some(at) => Missed::Later { at, dialled: true, why: reason.as_str().into() },
            None => Missed::End(reason, error.detail),
        }
    }

    async fn settle(mut self, missed: Missed) {
        let (desk, id) = (&self.dialler.desk, self.call.id.as_str());
        let settled = match missed {
            Missed::End(reason, why) => persist(|| desk.close(id, &[Status::Dialling], reason, Some(&why))).await.err(),
            Missed::Later { at, dialled, why } => {
                tracing::info!("back in the queue until {at}: {why}");
                persist(|| desk.board.node.requeue(id, at, dialled, &why)).await.err()
            }
        };
        if let Some(error) = settled {
            tracing::error!("the attempt's outcome could not be stored: {error}");
        }
        // A cancel that came just too late for this attempt must still stop the next.
        self.control.close();
        while let Some(input) = self.control.recv().await {
            if matches!(input, Input::Ended(_)) {
                _ = desk.cancel(id).await;
            }
        }
    }
}
