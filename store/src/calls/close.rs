//! Ending a call: its last events, its row and its webhook change in one transaction.

use earwitness_call::{EndReason, Event, EventKind, Record, Setup, close_log};
use earwitness_evidence::Verdict;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::json;

use super::{Direction, Status, StoredCall, settle_attempt};
use crate::db::{Transaction, commit, name_of, sql};
use crate::events::{self, StoredEvent};
use crate::{Result, Store, StoreError, digest, mask, sweep};

/// How a call came to its end.
#[derive(Clone)]
pub(crate) enum Ending {
    /// It ran to its end.
    Judged(Judged),
    /// It was cut, or never connected.
    Cut { reason: EndReason, message: Option<String> },
}

impl Ending {
    pub fn cut(reason: EndReason, message: &str) -> Self {
        Self::Cut { reason, message: Some(mask::text(message)) }
    }
}

/// The event that ends a log that ran to its end.
#[derive(Clone)]
pub(crate) struct Judged {
    pub reason: EndReason,
    pub result: Event,
    /// Something in the log was masked, which the verdict may quote.
    pub masked: bool,
}

impl Judged {
    /// The events that complete the log, and the reason that it then gives. The first may replace one of its own.
    ///
    /// `log` is read only if it was masked.
    pub fn last_events(self, log: &[Event]) -> Result<(Vec<Event>, EndReason)> {
        if self.masked { judge_again(log, self.result) } else { Ok((vec![self.result], self.reason)) }
    }
}

fn verdict_in(events: &[Event]) -> Option<&Verdict> {
    events.iter().rev().find_map(|event| match &event.kind {
        EventKind::Result { result } => Some(&**result),
        _ => None,
    })
}

/// Judges the masked log, so that the stored verdict quotes no secret and is the one that a replay gives.
fn judge_again(log: &[Event], live: Event) -> Result<(Vec<Event>, EndReason)> {
    let was_complete = verdict_in(std::slice::from_ref(&live)).is_some_and(|verdict| verdict.complete);
    let (mut record, mut tail) = (Record::from_events(log)?, Vec::new());
    if record.result.complete && !was_complete {
        // Masking hid what stood in the way. Such a log must not prove the job, now or in any replay.
        let mut log = log.to_vec();
        for event in &mut log {
            if let EventKind::CallEnded { reason, .. } = &mut event.kind {
                *reason = EndReason::Error;
                tail.push(event.clone());
            }
        }
        record = Record::from_events(&log)?;
    }
    tail.push(Event { kind: EventKind::Result { result: Box::new(record.result) }, ..live });
    Ok((tail, record.end_reason))
}

/// Erases the encrypted PINs of a call that will not be dialled again.
pub(crate) async fn forget_secrets(tx: &mut Transaction, id: &str) -> Result<()> {
    sql!("UPDATE documents SET sealed_contract = NULL WHERE call_id = $1 AND sealed_contract IS NOT NULL", id)
        .run(tx)
        .await?;
    sql!("UPDATE idempotency_keys SET sealed_request = NULL WHERE call_id = $1 AND sealed_request IS NOT NULL", id)
        .run(tx)
        .await
        .map(drop)
}

impl Store {
    /// Ends a call that never connected or was cut, with a failed verdict, if its status is one of `from`.
    ///
    /// Of several that try at once, one wins and the others get [`StoreError::WrongStatus`].
    pub async fn close(
        &self,
        id: &str,
        from: &[Status],
        reason: EndReason,
        message: Option<&str>,
    ) -> Result<StoredCall> {
        let (call, chore) = self.end(id, from, None, Ending::Cut { reason, message: message.map(mask::text) }).await?;
        self.try_chore(id, chore).await;
        Ok(call)
    }

    /// Ends the call, provided that `owner`, if given, still owns it. Returns the chore of completing its files.
    pub(crate) async fn end(
        &self,
        id: &str,
        from: &[Status],
        owner: Option<&str>,
        ending: Ending,
    ) -> Result<(StoredCall, Option<String>)> {
        let mut tx = self.db().begin().await?;
        let call = self.hold(&mut tx, id, from).await?;
        if call.status == Status::Ended || owner.is_some_and(|owner| call.owner.as_deref() != Some(owner)) {
            return Err(StoreError::WrongStatus(call.status));
        }
        let call = self.end_and_report(&mut tx, call, ending).await?;
        let chore = match call.started_at {
            Some(_) => Some(sweep::add_chore(&mut tx, id).await?),
            None => None,
        };
        commit(tx).await?;
        self.0.logged.send_replace(());
        Ok((call, chore))
    }

    /// Ends a call that `tx` holds, and queues its webhook.
    pub(crate) async fn end_and_report(
        &self,
        tx: &mut Transaction,
        call: StoredCall,
        ending: Ending,
    ) -> Result<StoredCall> {
        let call = self.end_quietly(tx, call, ending, Timestamp::now()).await?;
        self.queue_webhook(tx, &call, None).await?;
        Ok(call)
    }

    pub(crate) async fn end_quietly(
        &self,
        tx: &mut Transaction,
        call: StoredCall,
        ending: Ending,
        at: Timestamp,
    ) -> Result<StoredCall> {
        let id = &*call.id;
        let log = match ending {
            Ending::Judged(Judged { masked: false, .. }) => Vec::new(),
            _ => events::parse(&events::all(tx, id).await?)?,
        };
        let (tail, reason) = match ending {
            Ending::Judged(judged) => judged.last_events(&log)?,
            Ending::Cut { reason, message } => {
                // The live verdict is lost, and a mask may hide what stood in its way. So such a log counts as cut.
                let log = match log.iter().position(|event| matches!(event.kind, EventKind::CallEnded { .. })) {
                    Some(end) if serde_json::to_string(&log)?.contains(mask::MASK) => &log[..end],
                    _ => &log[..],
                };
                // A call can be cut after its end was logged, and then that reason stands.
                let logged = log.iter().rev().find_map(|event| match event.kind {
                    EventKind::CallEnded { reason, .. } => Some(reason),
                    _ => None,
                });
                (close_log(&setup(&call), log, reason, message), logged.unwrap_or(reason))
            }
        };
        for event in &tail {
            events::put(tx, id, &StoredEvent::of(&json!(event))).await?;
        }
        let result = verdict_in(&tail).cloned();
        sql!(
            "UPDATE calls SET status = 'ended', ended_at = $2, end_reason = $3, outcome = $4 WHERE id = $1",
            id,
            at,
            name_of(reason),
            result.as_ref().map(|result| name_of(result.status)),
        )
        .run(tx)
        .await?;
        sql!("UPDATE documents SET result = $2 WHERE call_id = $1", id, serde_json::to_string(&result)?)
            .run(tx)
            .await?;
        sql!("DELETE FROM commands WHERE call_id = $1", id).run(tx).await?;
        if call.status != Status::Live {
            forget_secrets(tx, id).await?;
            settle_attempt(tx, id, &name_of(reason)).await?;
        }
        let ended_at = Timestamp::from_millisecond(at.as_millisecond()).ok();
        let call = StoredCall { status: Status::Ended, ended_at, end_reason: Some(reason), result, ..call };
        digest::write(tx, &call).await?;
        Ok(call)
    }
}

/// What the `call.started` of a call that logged nothing itself says.
fn setup(call: &StoredCall) -> Setup {
    Setup {
        call_id: call.id.clone(),
        contract: call.contract.clone(),
        today: TimeZone::UTC.to_datetime(call.not_before.unwrap_or(call.created_at)).date(),
        transport: call.route.as_deref().unwrap_or("none").to_owned(),
        incoming: call.direction == Direction::Inbound,
    }
}
