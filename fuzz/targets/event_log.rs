//! A call's event log: judged again, shown at a moment, and closed as after a crash.

#![no_main]

use earwitness_call::{EndReason, Event, Record, Setup, close_log};
use earwitness_fuzz::{CONTRACTS, TODAY, check};
use earwitness_simulator::{At, Snapshot};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let events: Vec<Event> = text.lines().flat_map(serde_json::from_str).collect();
    let Ok(record) = Record::from_events(&events) else { return };
    check(&record.result);
    _ = Snapshot::of(&events, At(events[events.len() / 2].t));
    let contract = CONTRACTS[0].clone();
    let setup = Setup { call_id: "call".into(), contract, today: TODAY, transport: "test".into(), incoming: false };
    close_log(&setup, &events, EndReason::ServerLost, None);
});
