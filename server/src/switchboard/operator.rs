//! Answers the calls that carriers announce.

use std::sync::Arc;

use earwitness_call::{EndReason, Input};
use earwitness_sip_bridge::{CallInfo, Direction, Fault, Host, IncomingText, Leg};
use earwitness_store::{self as store, Live, NewCall};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::{Connected, Switchboard};
use crate::admission::{Busy, Line};
use crate::job::{Answering, Job};
use crate::owner;

/// The carriers' view of the switchboard.
pub(crate) struct Operator {
    pub board: Arc<Switchboard>,
    /// None for a server that only places calls.
    pub answering: Option<Answering>,
}

impl Host for Operator {
    type Ticket = Line;

    fn admit(&self, call: &CallInfo) -> Option<Line> {
        let line = match self.answering {
            Some(_) => self.board.readiness().and_then(|()| self.board.take_line()),
            None => Err(Busy::NotAnswering),
        };
        let refuse = |why: &Busy| {
            self.board.metrics.refused(*why);
            tracing::warn!(call_sid = call.sid, "call refused: {why}");
        };
        line.inspect_err(refuse).ok()
    }

    fn accept(&self, leg: Leg, line: Line) {
        let Some(answering) = &self.answering else { return };
        let info = leg.call().clone();
        let (ours, direction) = match info.direction {
            Direction::Inbound => (&info.to, store::Direction::Inbound),
            Direction::Outbound => (&info.from, store::Direction::Outbound),
        };
        let message = owner::message_job(&self.board.config.contacts, &info.from)
            .filter(|_| info.direction == Direction::Inbound);
        let (is_message, job) =
            (message.is_some(), message.unwrap_or_else(|| Job { may_act: true, ..answering.job(ours).clone() }));
        let row = NewCall {
            from: Some(info.from.clone()).filter(|from| !from.is_empty()),
            direction,
            route: Some(leg.carrier().into()),
            carrier_id: Some(info.sid),
            ..NewCall::new(info.to.clone(), job.contract.clone())
        };
        let id = Arc::<str>::from(row.id.as_str());
        let call =
            Connected { id: id.clone(), transport: leg.carrier(), leg, job, row: Live::New(row.into()), record: true };
        let board = self.board.clone();
        self.board.start(id.clone(), line, async move |control| {
            let id = call.id.clone();
            board.talk(call, control).await;
            if is_message && let Err(error) = owner::keep_message(&board, &id).await {
                tracing::error!("a contact's message did not reach its thread: {}", error.with_cause());
            }
        });
        if info.direction == Direction::Outbound {
            tokio::spawn(end_if_blocked(self.board.clone(), id, info.to));
        }
    }

    fn fault(&self, fault: &Fault) {
        self.board.metrics.fault(fault.label());
    }

    fn text<'a>(&'a self, text: &'a IncomingText) -> BoxFuture<'a, bool> {
        let lost = |error: &store::StoreError| tracing::error!("a text could not be kept: {}", error.with_cause());
        owner::hear_text(&self.board, text).map(move |kept| kept.inspect_err(lost).is_ok()).boxed()
    }

    fn request_failed(&self, carrier: &'static str) {
        self.board.metrics.vendor_error(carrier);
    }

    /// In doubt a call is left alone: the carrier ends one that has no stream by itself.
    fn is_held<'a>(&'a self, sid: &'a str) -> BoxFuture<'a, bool> {
        self.board.node.is_held_elsewhere(sid).map(|held| held.unwrap_or(true)).boxed()
    }
}

/// A call that was placed straight through the carrier has already rung, but the agent need not go on with it.
async fn end_if_blocked(board: Arc<Switchboard>, id: Arc<str>, number: String) {
    if let (Ok(true), Some(control)) = (board.store.is_blocked(&number).await, board.control(&id)) {
        _ = control.send(Input::Ended(EndReason::DoNotCall)).await;
    }
}
