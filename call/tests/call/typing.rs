//! Turns that the callee types.

use earwitness_call::Input;
use earwitness_evidence::Source;
use serde_json::json;

use crate::phone::{BOOKING, Phone};

fn typed(text: &str) -> Input {
    Input::Typed(text.into())
}

#[test]
fn typed_words_are_taken_as_written_and_answered() {
    let mut phone = Phone::asked(BOOKING);
    phone.input(typed("Seven is full, but I have 7:30."));
    assert!(phone.listen().contains("7:30"));
    phone.input(typed("You're booked for two on September 12th at 7:30."));
    phone.listen();
    let record = phone.record();
    assert_eq!((record.result.complete, &record.result.fields["time"]), (true, &json!("19:30")));
    let last = record.transcript.iter().rfind(|said| said.source == Source::Callee).unwrap();
    assert_eq!((last.asr, &last.second, last.start_ms), (None, &None, last.end_ms));
}

#[test]
fn typed_words_are_not_lost_to_more_words_in_the_same_turn() {
    let mut phone = Phone::asked(BOOKING);
    phone.input(typed("No, sorry,"));
    phone.input(typed("it is not true that"));
    phone.turn("you're booked.");
    let record = phone.hang_up();
    assert!(record.transcript.iter().any(|said| said.text == "No, sorry, it is not true that you're booked."));
}

#[test]
fn the_agent_waits_while_the_callee_types() {
    let mut phone = Phone::asked(BOOKING);
    let before = phone.events.len();
    for _ in 0..30 {
        phone.input(Input::Typing);
        phone.wait(2000);
    }
    assert_eq!(phone.events.len(), before);
    phone.wait(15_000);
    assert!(phone.events.len() > before);
}
