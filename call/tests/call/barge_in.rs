//! Speech over the agent.

use earwitness_call::EventKind;
use earwitness_evidence::Source;

use crate::phone::{BOOKING, Phone, REQUEST};

/// A call in which the agent is `ms` into its request.
fn requesting(ms: u64) -> Phone {
    let mut phone = Phone::new(BOOKING, false);
    phone.say("Hello, how can I help you?");
    while phone.starts.len() < 3 {
        phone.wait(10);
    }
    phone.wait(ms);
    phone
}

#[test]
fn speech_stops_the_agent_within_200_ms() {
    let mut phone = requesting(1000);
    let began = phone.now;
    phone.say("Sorry, wait, who is calling?");
    assert!(phone.flushes[0] - began <= 200);
    assert!(phone.listen().ends_with(REQUEST), "the request was never heard whole, so it is made again");
}

#[test]
fn the_record_holds_only_what_was_played() {
    let mut phone = requesting(1500);
    phone.say("Yes, that's booked for you.");
    let record = phone.hang_up();
    assert!(!record.result.complete);
    assert!(record.result.evidence.iter().all(|node| node.source == Source::Callee), "{:?}", record.result.evidence);
    assert_eq!(record.transcript[1].text, "Hello, this is an AI assistant for Alex Morgan. This call is recorded.");
    let cut = phone.events.iter().find_map(|event| match &event.kind {
        EventKind::AgentEnded { interrupted: true, cut_off, .. } => cut_off.clone(),
        _ => None,
    });
    assert_eq!(cut.as_deref(), Some("I'd like to book a table"));
}

#[test]
fn a_backchannel_a_cough_or_an_echo_leaves_the_reply_heard_once() {
    for (sound, ms) in [("Mm-hm.", 300), ("Okay.", 120), ("Yes.", 250), ("", 400), ("I'd like to book", 900)] {
        let mut phone = requesting(1000);
        phone.sound(sound, ms);
        let talked = phone.talked;
        assert_eq!(phone.listen(), REQUEST, "{sound:?}");
        assert!(
            phone.talked - talked <= REQUEST.len() as u64 * 60 - 500,
            "{sound:?}: it goes on, and does not start again"
        );
        let record = phone.hang_up();
        assert_eq!(record.metrics.callee_turns, 1, "{sound:?} is no turn");
        assert!(record.result.fields.is_empty(), "{sound:?} agrees to nothing");
    }
}

#[test]
fn speech_still_stops_the_agent_within_200_ms_after_a_cough() {
    let mut phone = requesting(500);
    phone.sound("", 300);
    phone.wait(600);
    let began = phone.now;
    phone.say("Sorry, wait, who is calling?");
    assert!(phone.flushes[1] - began <= 200);
}

#[test]
fn a_reply_that_a_bang_stopped_goes_on_within_a_second() {
    let mut phone = requesting(2000);
    phone.sound("", 300);
    let (stopped, starts) = (phone.now, phone.starts.len());
    phone.listen();
    assert!(phone.starts[starts] - stopped < 1000);
}

#[test]
fn wherever_an_interruption_falls_the_record_has_the_words_that_were_played() {
    for ms in (0..3400).step_by(20) {
        let mut phone = requesting(ms);
        phone.say("Yes, that's all booked for you.");
        let played = &REQUEST[..(phone.flushes[0] - phone.starts[2]) as usize / 60];
        assert!(!phone.hang_up().result.complete, "{ms} ms");
        let logged = phone.events.iter().find_map(|event| match &event.kind {
            EventKind::AgentEnded { interrupted: true, cut_off, .. } => Some(cut_off.clone().unwrap_or_default()),
            _ => None,
        });
        let rest = played.strip_prefix(&logged.unwrap()).unwrap();
        assert!(rest.split_whitespace().count() <= 1, "{ms} ms: {rest:?} is missing");
    }
}

#[test]
fn steady_noise_cannot_keep_a_reply_from_finishing() {
    let mut phone = requesting(500);
    for _ in 0..8 {
        phone.sound("", 400);
        phone.wait(300);
    }
    assert_eq!(phone.flushes.len(), 2);
    assert!(phone.heard.contains(&REQUEST.to_owned()));
}

#[test]
fn a_short_no_stops_the_agent() {
    let mut phone = requesting(500);
    phone.sound("No.", 120);
    phone.wait(150);
    assert_eq!(phone.flushes.len(), 1);
}

#[test]
fn a_yes_is_an_answer_only_once_the_question_is_all_but_over() {
    for (early_ms, complete) in [(200, true), (1500, false)] {
        let mut phone = Phone::asked(BOOKING);
        let before = phone.starts.len();
        phone.say("Okay.");
        while phone.starts.len() == before {
            phone.wait(10);
        }
        phone.wait("Can you confirm that the booking is made?".len() as u64 * 60 - early_ms);
        phone.say("Yes.");
        phone.listen();
        assert_eq!(phone.hang_up().result.complete, complete, "{early_ms} ms early");
    }
}
