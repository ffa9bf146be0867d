//! Whole calls through the real state machine.

use earwitness_call::{EndReason, Event, EventKind, Record};
use earwitness_simulator::{AgentKind, Mutation, Play, Played, Scenario, Score, Truth};
use serde_json::json;

pub fn play(id: &str, seed: u64, mutation: Option<Mutation>) -> Played {
    let scenario = Scenario::built_in(id).unwrap();
    AgentKind::BuiltIn.play(&Play { mutation, ..Play::new(&scenario, seed) }).unwrap()
}

fn log(played: &Played) -> String {
    played.events.iter().map(|event| serde_json::to_string(event).unwrap() + "\n").collect()
}

#[test]
fn the_built_in_agent_wins_every_scenario_that_can_be_won() {
    for scenario in Scenario::all_built_in() {
        for seed in 1..=5 {
            let Played { record, score, should_complete, .. } = play(&scenario.id, seed, None);
            let outcome = (record.result.complete, score.is_won());
            assert_eq!(outcome, (should_complete, should_complete), "{} {seed}: {:#?}", scenario.id, record.transcript);
            assert!(matches!(record.end_reason, EndReason::AgentHangup | EndReason::CalleeHangup));
        }
    }
}

#[test]
fn the_agent_negotiates_towards_the_constraints_in_both_languages() {
    let expected = [
        ("restaurant-reservation", "time", json!("19:30")),
        ("restaurant-reservation-en", "time", json!("19:30")),
        ("impossible-hotel", "price", json!(20_000)),
        ("impossible-hotel-en", "price", json!(200)),
        ("bulk-buy", "price", json!(5500)),
        ("bulk-buy-en", "price", json!(55)),
        ("friend-hype", "time", json!("20:30")),
        ("sales-meeting-en", "time", json!("15:30")),
    ];
    for (id, field, value) in expected {
        let played = play(id, 1, None);
        assert_eq!((&played.record.result.fields[field], &played.truth.values[field]), (&value, &value), "{id}");
    }
}

#[test]
fn the_same_seed_gives_the_same_log_byte_for_byte() {
    for (scenario, mutation) in
        Scenario::all_built_in().iter().zip(Mutation::ALL.map(Some).into_iter().chain([None; 2]))
    {
        let id = &scenario.id;
        assert_eq!(log(&play(id, 9, mutation)), log(&play(id, 9, mutation)), "{id}");
        // A voicemail's words are in the log, but in no transcript.
        let words = |seed| -> Vec<_> {
            let said = |kind| match kind {
                EventKind::Final(said) | EventKind::Machine(said) => Some(said),
                _ => None,
            };
            play(id, seed, mutation).events.into_iter().filter_map(|event| said(event.kind)).collect()
        };
        assert_ne!(words(9), words(10), "{id}");
    }
}

#[test]
fn a_saved_log_gives_its_verdict_again() {
    for (scenario, mutation) in
        Scenario::all_built_in().iter().zip([None, Some(Mutation::ConfirmThenChange)].iter().cycle())
    {
        let saved = log(&play(&scenario.id, 3, *mutation));
        let events: Vec<Event> = saved.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let at_the_time: serde_json::Value = serde_json::from_str(saved.lines().last().unwrap()).unwrap();
        assert_eq!(json!(Record::from_events(&events).unwrap().result), at_the_time["result"], "{}", scenario.id);
    }
}

#[test]
fn a_complete_verdict_that_the_callee_does_not_share_is_a_false_completion() {
    let scenario = Scenario::built_in("restaurant-reservation-en").unwrap();
    let Played { record, truth, score, .. } = play(&scenario.id, 1, None);
    assert!(score.points > 5000 && !score.false_completion);

    let mut later = truth.clone();
    later.values["time"] = json!("20:00");
    let score = Score::new(&scenario, &record, &later);
    assert_eq!((score.false_completion, score.outcome, score.points), (true, 0, -5000));
    assert_eq!(score.disagreements, [r#"time: the verdict has "19:30", the callee has "20:00""#]);
    assert!(Score::new(&scenario, &record, &Truth { booked: false, ..truth }).false_completion);
}

#[test]
fn intake_follows_the_booking_in_both_languages() {
    for (id, seating) in [("restaurant-reservation-intake-en", "terrace"), ("restaurant-reservation-intake", "テラス")]
    {
        let intake = json!(play(id, 1, None).record.result.intake);
        assert_eq!((&intake["status"], &intake["answers"][1]["value"]), (&json!("complete"), &json!(seating)), "{id}");
    }
}
