//! Keys that the callee presses.

use earwitness_call::{EventKind, Input};
use earwitness_media_core::{MediaTime, SoundEvent};
use serde_json::json;

use crate::phone::{BOOKING, Phone};
use crate::second_reading::asked_for_reference;

#[test]
fn keys_answer_a_question_for_a_number() {
    for keys in ["40117#", "40117"] {
        let mut phone = asked_for_reference();
        phone.press(keys);
        phone.wait(4000);
        if !keys.ends_with('#') {
            assert!(phone.listen().ends_with("four zero one, one seven?"), "an entry that only stopped is read back");
            phone.turn("Yes.");
        }
        let record = phone.record();
        assert_eq!((record.result.complete, &record.result.fields["reference"]), (true, &json!("40117")), "{keys}");
    }
}

#[test]
fn a_press_that_comes_as_a_tone_too_counts_once() {
    let mut phone = asked_for_reference();
    for key in "4117#".chars() {
        phone.input(Input::Sound(SoundEvent::Key { key, at: MediaTime::from_millis(phone.now) }));
        phone.wait(100);
        phone.input(Input::Key(key));
        phone.wait(150);
    }
    assert_eq!(phone.record().result.fields["reference"], json!("4117"));
}

#[test]
fn keys_that_nobody_asked_for_are_not_stored() {
    let mut phone = Phone::asked(BOOKING);
    phone.press("73918#");
    phone.hang_up();
    assert_eq!(phone.events.iter().filter(|event| matches!(event.kind, EventKind::Key)).count(), 6);
    assert!(!json!(phone.events).to_string().contains("73918"));
}
