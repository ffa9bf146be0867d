//! Ending a call: its last events, its row and its webhook change in one transaction.

use earwitness_call::{EndReason, Event, EventKind, LOG_FORMAT, Record};
use earwitness_evidence::Verdict;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::json;

use super::{Status, StoredCall, settle_attempt};
use crate::db::{Transaction, commit, name_of, sql};
use crate::events::{self, StoredEvent};
use crate::{Result, Store, StoreError, mask, sweep};

/// How a call came to its end.
#[derive(Clone)]
pub(crate) enum Ending {
    /// It ran to its end and gave this `result` event.
    Judged {
        reason: EndReason,
        result: Event,
        /// Something in its log was masked, which the verdict may quote.
        masked: bool,
    },
    /// It was cut, or never connected.
    Cut { reason: EndReason, message: Option<String> },
}

impl Ending {
    pub fn cut(reason: EndReason, message: &str) -> Self {
        Self::Cut { reason, message: Some(mask::text(message)) }
    }

    /// Whether [`Ending::last_events`] reads the log.
    fn needs_log(&self) -> bool {
        !matches!(self, Self::Judged { masked: false, .. })
    }

    /// The events that complete `log`, and the reason that it then gives. The first may replace one of its own.
    pub fn last_events(self, log: &[Event]) -> Result<(Vec<Event>, EndReason)> {
        match self {
            Self::Judged { reason, result, masked: false } => Ok((vec![result], reason)),
            Self::Judged { result, masked: true, .. } => judge_again(log, result),
            Self::Cut { reason, message } => {
                let tail = earwitness_call::close_log(log, reason, message.as_deref())?;
                let logged = log.iter().chain(&tail).rev().find_map(|event| match event.kind {
                    EventKind::CallEnded { reason, .. } => Some(reason),
                    _ => None,
                });
                Ok((tail, logged.unwrap_or(reason)))
            }
        }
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
    pub async fn close(&self, id: &str, from: &[Status], reason: EndReason, message: Option<&str>) -> Result<StoredCall> {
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
    pub(crate) async fn end_and_report(&self, tx: &mut Transaction, call: StoredCall, ending: Ending) -> Result<StoredCall> {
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
        let mut log = if ending.needs_log() { events::parse(&events::all(tx, id).await?)? } else { Vec::new() };
        if ending.needs_log() && log.is_empty() {
            log.push(first_event(&call)?);
            events::put(tx, id, &StoredEvent::of(&json!(log[0]))).await?;
        }
        let (tail, reason) = ending.last_events(&log)?;
        for event in &tail {
            events::put(tx, id, &StoredEvent::of(&json!(event))).await?;
        }
        let result = verdict_in(&tail).or(verdict_in(&log)).cloned();
        sql!(
            "UPDATE calls SET status = 'ended', ended_at = $2, end_reason = $3, outcome = $4 WHERE id = $1",
            id,
            at,
            name_of(reason),
            result.as_ref().map(|result| name_of(result.status)),
        )
        .run(tx)
        .await?;
        sql!("UPDATE documents SET result = $2 WHERE call_id = $1", id, serde_json::to_string(&result)?).run(tx).await?;
        sql!("DELETE FROM commands WHERE call_id = $1", id).run(tx).await?;
        if call.status != Status::Live {
            forget_secrets(tx, id).await?;
            settle_attempt(tx, id, &name_of(reason)).await?;
        }
        let ended_at = Timestamp::from_millisecond(at.as_millisecond()).ok();
        Ok(StoredCall { status: Status::Ended, ended_at, end_reason: Some(reason), result, ..call })
    }
}

/// The `call.started` of a call that logged nothing itself.
fn first_event(call: &StoredCall) -> Result<Event> {
    Ok(serde_json::from_value(json!({
        "seq": 0,
        "t": 0,
        "type": "call.started",
        "format": LOG_FORMAT,
        "callId": call.id,
        "contract": call.contract,
        "referenceDate": TimeZone::UTC.to_datetime(call.not_before.unwrap_or(call.created_at)).date(),
        "transport": call.route.as_deref().unwrap_or("none"),
        "brain": "none",
    }))?)
}
