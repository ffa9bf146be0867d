//! A saved call, at any moment.

use earwitness_call::{Event, EventKind};
use earwitness_simulator::{AgentState, At, Snapshot};
use serde_json::json;

use crate::plays::play;

#[test]
fn a_moment_is_milliseconds_or_a_clock_reading() {
    for (text, millis) in [("41500", 41_500), ("00:41.500", 41_500), ("0:41.5", 41_500), ("2:03", 123_000)] {
        assert_eq!(text.parse(), Ok(At(millis)));
    }
    for text in ["", "-1", "1.5", "1:60", "1:02.", "1:02.3456", "1:2:3", "soon"] {
        assert!(text.parse::<At>().is_err(), "{text}");
    }
    assert_eq!(At(123_045).to_string(), "02:03.045");
}

#[test]
fn the_state_runs_from_all_open_to_the_verdict() {
    let played = play("restaurant-reservation-en", 1, None);
    let start = Snapshot::of(&played.events, At(0)).unwrap();
    assert!(start.transcript.is_empty() && start.verified.is_empty());
    assert_eq!(Vec::from_iter(start.pending.keys()), ["date", "time", "partySize", "confirmed"]);

    let speaks = played.events.iter().find(|event| matches!(event.kind, EventKind::AgentStarted { .. })).unwrap();
    assert_eq!(Snapshot::of(&played.events, At(speaks.t + 100)).unwrap().agent_state, AgentState::Speaking);

    let end = Snapshot::of(&played.events, At(u64::MAX)).unwrap();
    assert_eq!((end.agent_state, json!(end.verified)), (AgentState::Ended, json!(played.record.result.fields)));
}

#[test]
fn a_confirmation_shows_until_it_is_taken_back_and_then_shows_as_voided() {
    let mut events = play("restaurant-reservation-en", 1, None).events;
    events.retain(|event| !matches!(event.kind, EventKind::CallEnded { .. } | EventKind::Result { .. }));
    let t = events.last().unwrap().t + 2000;
    let retraction = json!({
        "seq": events.len(), "t": t, "type": "transcript.final", "turnId": "late", "source": "callee",
        "text": "Sorry, I have to cancel that booking.", "startMs": t - 1500, "endMs": t,
    });
    events.push(serde_json::from_value::<Event>(retraction).unwrap());

    let before = Snapshot::of(&events, At(t - 1)).unwrap();
    assert_eq!((json!(before.verified["confirmed"]), before.voided.len()), (json!(true), 0));
    let after = Snapshot::of(&events, At(t)).unwrap();
    let voided = after.voided.iter().find(|voided| voided.field == "confirmed").unwrap();
    assert_eq!((voided.at, voided.turn_id.as_str()), (At(t), "late"));
    assert!(after.pending.contains_key("confirmed") && !after.verified.contains_key("confirmed"));
}

#[test]
fn a_log_with_no_start_is_refused() {
    assert!(Snapshot::of(&[], At(0)).is_err());
    assert!(Snapshot::of(&play("bulk-buy", 1, None).events[1..], At(0)).is_err());
}

#[test]
fn words_that_proved_to_be_a_machines_never_show_as_verified() {
    let played = play("restaurant-reservation-en", 1, None);
    let (mut events, t) = (played.events.clone(), played.events.last().unwrap().t);
    let voids: Vec<_> = played.record.transcript.iter().map(|said| &said.turn_id).collect();
    let party = json!({"seq": events.len(), "t": t + 1, "type": "callee.party", "party": "voicemail", "voids": voids});
    events.push(serde_json::from_value(party).unwrap());
    assert!(Snapshot::of(&events, At(t)).unwrap().verified.is_empty());
}
