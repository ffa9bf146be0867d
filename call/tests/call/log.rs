//! The event log as a record.

use earwitness_call::{EndReason, Event, EventKind, Record, RecordError, Setup, close_log};
use serde_json::{Value, json};

use crate::phone::{BOOKING, Phone, TODAY};

fn booked() -> Vec<Value> {
    let mut phone = Phone::asked(BOOKING);
    phone.turn("How about eight?");
    phone.turn("Good, that's booked.");
    phone.record();
    phone.events.iter().map(|event| json!(event)).collect()
}

fn read(lines: &[Value]) -> Vec<Event> {
    lines.iter().map(|line| serde_json::from_str(&line.to_string()).unwrap()).collect()
}

#[test]
fn the_saved_log_gives_the_live_verdict_again() {
    let events = read(&booked());
    assert!(events.iter().map(|event| event.seq).eq(0..events.len() as u64));
    let EventKind::Result { result } = &events.last().unwrap().kind else { panic!("the result is last") };
    let record = Record::from_events(&events).unwrap();
    assert!(result.complete);
    assert_eq!(record.result, **result);
    assert_eq!((record.metrics.turns, record.metrics.latency.turns), (6, 3));
}

#[test]
fn a_log_that_stops_short_is_not_complete() {
    let events = read(&booked());
    for length in 1..events.len() - 1 {
        assert!(!Record::from_events(&events[..length]).unwrap().result.complete, "{length} events");
    }
}

#[test]
fn a_log_that_is_closed_after_a_crash_ends_once_and_is_not_complete() {
    let contract = earwitness_evidence::Contract::parse(BOOKING).unwrap().into();
    let setup = Setup { call_id: "call_1".into(), contract, today: TODAY, transport: "test".into(), incoming: false };
    let whole = read(&booked());
    for length in 0..=whole.len() {
        let mut events = whole[..length].to_vec();
        events.extend(close_log(&setup, &events, EndReason::ServerLost, Some("the server died".into())));
        assert!(events.iter().map(|event| event.seq).eq(0..events.len() as u64));
        assert_eq!(events.iter().filter(|event| matches!(event.kind, EventKind::CallEnded { .. })).count(), 1);
        let EventKind::Result { result } = &events.last().unwrap().kind else { panic!("the result is last") };
        let had_ended = length + 1 >= whole.len();
        assert_eq!(result.complete, had_ended);
        assert_eq!(Record::from_events(&events).unwrap().end_reason == EndReason::ServerLost, !had_ended);
    }
}

#[test]
fn later_events_are_passed_over_and_later_formats_refused() {
    let mut lines = booked();
    lines.insert(1, json!({"seq": 1, "t": 0, "type": "weather.changed", "to": "rain"}));
    assert!(Record::from_events(&read(&lines)).unwrap().result.complete);
    lines[0]["format"] = json!(3);
    assert_eq!(Record::from_events(&read(&lines)).unwrap_err(), RecordError::TooNew(3));
}

/// Logs that users have stored must keep opening: add a file for each new format, and never change one.
#[test]
fn a_log_of_each_format_opens() {
    for (log, time) in [(include_str!("format-1.jsonl"), "19:30"), (include_str!("format-2.jsonl"), "20:00")] {
        let events: Vec<Event> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert!(!events.iter().any(|event| matches!(event.kind, EventKind::Unknown)));
        let record = Record::from_events(&events).unwrap();
        assert_eq!((record.result.complete, &record.result.fields["time"]), (true, &json!(time)));
    }
}
