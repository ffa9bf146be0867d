//! The last events of a call that no state machine saw to its end.

use crate::ending::EndReason;
use crate::event::{Event, EventKind};
use crate::machine::Setup;
use crate::record::Record;

/// The events that finish `logged`, the log of a call that never connected or whose server died.
///
/// An empty log gets its start from `setup`, and one that already has its result gets nothing.
pub fn close_log(setup: &Setup, logged: &[Event], reason: EndReason, message: Option<String>) -> Vec<Event> {
    let mut events = logged.to_vec();
    let t = logged.last().map_or(0, |event| event.t);
    let has = |test: fn(&EventKind) -> bool| logged.iter().any(|event| test(&event.kind));
    let log = |events: &mut Vec<Event>, kind| {
        events.push(Event { seq: events.last().map_or(0, |event| event.seq + 1), t, kind });
    };
    if logged.is_empty() {
        log(&mut events, setup.started("none"));
    }
    if !has(|kind| matches!(kind, EventKind::CallEnded { .. })) {
        if let Some(message) = message {
            log(&mut events, EventKind::Error { message, fatal: true });
        }
        log(&mut events, EventKind::CallEnded { reason, duration_ms: t });
    }
    if !has(|kind| matches!(kind, EventKind::Result { .. }))
        && let Ok(record) = Record::from_events(&events)
    {
        log(&mut events, EventKind::Result { result: Box::new(record.result) });
    }
    events.split_off(logged.len())
}
