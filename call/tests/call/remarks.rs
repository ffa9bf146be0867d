//! "Don't call again", and words of distress.

use earwitness_call::{AlertCategory, AlertLevel, EndReason, EventKind, Remarks};

use crate::phone::{BOOKING, Phone};

fn is_recorded(phone: &Phone) -> bool {
    phone.events.iter().filter(|event| matches!(event.kind, EventKind::DoNotCall { .. })).count() == 1
}

#[test]
fn dont_call_again_ends_the_call_politely_and_is_recorded() {
    let mut phone = Phone::asked(BOOKING);
    phone.say("Please don't call here again.");
    phone.wait(1500);
    phone.say("I mean it, stop calling.");
    assert_eq!(phone.record().end_reason, EndReason::DoNotCall);
    assert_eq!(phone.heard[3..].join(" "), "I'm sorry to have bothered you. We won't call again. Goodbye.");
    assert!(is_recorded(&phone));
}

#[test]
fn it_is_recorded_even_if_they_hang_up_at_once() {
    let mut phone = Phone::new(BOOKING, false);
    phone.say("Take me off your list.");
    assert_eq!(phone.hang_up().end_reason, EndReason::DoNotCall);
    assert!(is_recorded(&phone));
}

#[test]
fn only_a_request_for_no_calls_at_all_counts() {
    for text in [
        "Stop calling me.",
        "Remove my number from your system.",
        "You are not to ring my father again.",
        "もう電話しないでください。",
    ] {
        assert!(Remarks::of(text).do_not_call, "{text}");
    }
    for text in [
        "Don't call me before nine.",
        "Don't call me sir.",
        "Call again tomorrow.",
        "Take me off speaker.",
        "They do not serve wine, and their contact number is 555-0100.",
    ] {
        assert!(!Remarks::of(text).do_not_call, "{text}");
    }
}

#[test]
fn an_emergency_raises_an_alert_and_is_pointed_to_help() {
    let mut phone = Phone::asked(BOOKING);
    assert!(phone.turn("I'm sorry, I can't breathe.").ends_with("call your emergency number now."));
    let alerts: Vec<_> = (phone.events.iter())
        .filter_map(|event| match &event.kind {
            EventKind::Alert { level, categories, .. } => Some((*level, categories.clone())),
            _ => None,
        })
        .collect();
    assert_eq!(alerts, [(AlertLevel::Emergency, vec![AlertCategory::Breathing])]);
    assert_eq!(phone.hung_up, None);
}

#[test]
fn a_denial_or_a_figure_of_speech_is_no_distress() {
    assert_eq!(Remarks::of("I fell in the kitchen.").level(), Some(AlertLevel::Concern));
    for text in ["I'm not in pain.", "You nearly gave me a heart attack.", "I'm dying to try it.", "転んでいません。"]
    {
        assert_eq!(Remarks::of(text).level(), None, "{text}");
    }
}

#[test]
fn violence_and_accidents_are_emergencies() {
    for text in ["We're being robbed.", "There was a crash and my son is trapped.", "He says he'll kill me."] {
        assert_eq!(Remarks::of(text).level(), Some(AlertLevel::Emergency), "{text}");
    }
    assert_eq!(Remarks::of("My manager will kill me if I overbook.").level(), None);
}
