//! Whatever happens on the line, in whatever order.

use earwitness_call::{EventKind, Input};
use earwitness_media_core::Sound;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::phone::{BOOKING, Phone};

const LINES: [&str; 20] = [
    "",
    "Hello?",
    "Yes.",
    "No.",
    "Mm-hm.",
    "One moment.",
    "How many people?",
    "How about nine?",
    "How about eight?",
    "I'm sorry,",
    "You're booked.",
    "We're full.",
    "Sorry, say that again?",
    "Goodbye.",
    "Please leave a message after the tone.",
    "For reservations, press 2.",
    "All of our agents are busy.",
    "Say your name and why you're calling.",
    "Let me transfer you.",
    "Stop calling me.",
];

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// The phone itself checks at every step that a deadline is pending and has not passed.
    #[test]
    fn every_call_ends_once_with_a_verdict_that_its_log_repeats(
        steps in prop::collection::vec((0..LINES.len(), 20u64..2000, 0u64..4000, 0u8..32), 0..14),
        incoming: bool,
    ) {
        let mut phone = Phone::new(&format!("{BOOKING}budget: {{maxDurationMs: 70000}}"), incoming);
        for (line, length, pause, mishap) in steps {
            phone.recognition_ms = [None, Some(1500)].get(usize::from(mishap)).copied().unwrap_or(Some(100));
            phone.sound(LINES[line], length);
            match mishap {
                2 => phone.input(Input::Key('1')),
                3 => phone.input(Input::Ended(earwitness_call::EndReason::CalleeHangup)),
                4 => _ = phone.beep(),
                5 => phone.begin_sound(Sound::Music, 2000),
                6 => phone.end_sound(Sound::Music, LINES[line]),
                7 => phone.begin_sound(Sound::Ringback, 500),
                8 => phone.end_sound(Sound::Ringback, ""),
                9 => phone.input(Input::Say(LINES[line].into())),
                10 => phone.input(Input::Transfer("+12025550199".into())),
                11 => phone.input(Input::AnsweredBy(earwitness_call::AnsweredBy::MachineAfterBeep)),
                12 => phone.second_ms = None,
                _ => {}
            }
            phone.wait(pause);
        }
        let record = phone.record();
        prop_assert!(phone.hung_up.is_some_and(|at| at <= 70_000));
        let results: Vec<_> = phone.events.iter().filter_map(|event| match &event.kind {
            EventKind::Result { result } => Some(&**result),
            _ => None,
        }).collect();
        prop_assert_eq!(results, [&record.result]);
        prop_assert!(!phone.heard.iter().any(|line| line.starts_with("9 PM")), "took an offer outside the constraints");
    }
}
