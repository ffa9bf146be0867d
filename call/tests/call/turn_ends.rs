//! When the agent takes its turn.

use earwitness_call::Input;
use earwitness_evidence::Source;
use earwitness_media_core::MediaTime;

use crate::phone::{BOOKING, Phone};

/// From the end of `line` to the start of the reply.
fn reply_time(line: &str) -> u64 {
    let mut phone = Phone::asked(BOOKING);
    let (before, ended) = (phone.starts.len(), phone.say(line));
    phone.listen();
    phone.starts[before] - ended
}

#[test]
fn a_question_is_answered_at_once() {
    for line in ["How many people?", "What name is it under?", "and what day would that be", "And your full name."] {
        assert!(reply_time(line) <= 280, "{line}: {} ms", reply_time(line));
    }
}

#[test]
fn a_quick_reply_waits_for_a_sound_that_may_be_speech_but_not_for_long() {
    let mut phone = Phone::asked(BOOKING);
    let (before, ended) = (phone.starts.len(), phone.say("How many people?"));
    for _ in 0..30 {
        phone.input(Input::Stirring);
        phone.wait(20);
    }
    assert_eq!(phone.starts[before] - ended, 400);
}

#[test]
fn any_whole_remark_is_answered_within_the_budget() {
    for line in [
        "You're booked.",
        "Seven is fully booked.",
        "Yes, we do.",
        "I can do eight o'clock.",
        "So that's two people on September twelfth at seven.",
    ] {
        assert!(reply_time(line) <= 620, "{line}: {} ms", reply_time(line));
    }
}

#[test]
fn words_that_promise_more_hold_the_turn_open() {
    for (start, pause, rest) in [
        ("I'm sorry,", 800, "we only have eight o'clock."),
        ("Seven is fully booked, but", 1200, "I can do eight."),
        ("Sure thing.", 800, "How about eight?"),
        ("That makes two people.", 800, "How about eight?"),
        ("Well.", 800, "How about eight?"),
        ("Seven is fully booked.", 450, "But I can do eight."),
        ("Should you wish to sit outside?", 450, "I can do eight."),
        ("We have a table at", 1200, "eight."),
    ] {
        let mut phone = Phone::asked(BOOKING);
        let before = phone.starts.len();
        phone.say(start);
        phone.wait(pause - 60);
        phone.say(rest);
        assert_eq!(phone.starts.len(), before, "cut in after {start:?}");
        assert_eq!(phone.listen(), "Yes, that works. 8 PM, please.", "{start} {rest}");
    }
}

#[test]
fn a_phone_number_read_in_groups_is_one_turn_that_ends_with_its_last_digit() {
    let contract = "{goal: enquiry, language: en, require: {phone: true}, permissions: {ask: true}}";
    for (groups, number) in [
        (&["It's oh seven seven,", "double oh.", "nine zero zero", "one two three."][..], "07700900123"),
        (&["202.", "555", "0143."], "2025550143"),
    ] {
        let mut phone = Phone::asked(contract);
        let (before, mut ended) = (phone.starts.len(), 0);
        for group in groups {
            phone.wait(if ended == 0 { 0 } else { 1140 });
            ended = phone.say(group);
        }
        assert_eq!(phone.starts.len(), before, "cut in on {groups:?}");
        phone.listen();
        assert!(phone.starts[before] - ended <= 300);
        phone.turn("Yes.");
        let record = phone.hang_up();
        assert_eq!((record.metrics.callee_turns, &record.result.fields["phone"]), (3, &serde_json::json!(number)));
    }
}

#[test]
fn a_reference_of_unknown_length_is_not_cut_at_a_pause() {
    let mut phone = crate::second_reading::asked_for_reference();
    for group in ["It's B as in bravo,", "four one.", "Nine six."] {
        phone.say(group);
        phone.wait(1140);
    }
    assert_eq!(phone.record().result.fields["reference"], serde_json::json!("B4196"));
}

#[test]
fn a_yes_of_150_ms_is_an_answer() {
    let mut phone = Phone::asked(BOOKING);
    phone.turn("Okay.");
    let before = phone.starts.len();
    phone.sound("Yes.", 150);
    let ended = phone.now - 60;
    assert!(phone.record().result.complete);
    assert!(phone.starts[before] - ended <= 500);
}

#[test]
fn audio_that_is_late_is_not_taken_for_silence() {
    let mut phone = Phone::asked(BOOKING);
    let before = phone.starts.len();
    phone.say("What day would that be?");
    phone.stalled = true;
    phone.wait(300);
    phone.stalled = false;
    phone.say("And for how many?");
    assert_eq!(phone.starts.len(), before);
    assert_eq!(phone.listen(), "September 12th, please. 2 people, please.");
}

#[test]
fn a_long_turn_is_recognised_in_pieces_and_heard_as_one() {
    let mut phone = Phone::asked(BOOKING);
    for _ in 0..12 {
        phone.say("Everybody has been enjoying the new terrace ever since the summer.");
        phone.wait(300);
    }
    assert_eq!(phone.turn("How many people?"), "2 people, please.");
    assert!(phone.spans.iter().all(|ms| *ms < 5000), "{:?}", phone.spans);
    let turns: Vec<_> = phone.hang_up().transcript.into_iter().filter(|said| said.source == Source::Callee).collect();
    assert_eq!(turns[1].text.matches("terrace").count(), 12);
}

#[test]
fn sound_that_never_pauses_stays_inside_the_audio_that_is_kept() {
    let mut phone = Phone::asked(BOOKING);
    phone.input(Input::SpeechStarted(MediaTime::from_millis(phone.now)));
    phone.wait(90_000);
    assert!(phone.spans.len() >= 4 && phone.spans.iter().all(|ms| *ms <= 20_100), "{:?}", phone.spans);
}

#[test]
fn a_clipped_first_word_is_recognised_again_with_the_rest_of_its_turn() {
    let mut phone = Phone::asked(BOOKING);
    let began = phone.now;
    phone.sound("", 150);
    phone.wait(150);
    phone.turn("How many people?");
    assert_eq!(phone.hang_up().transcript[2].start_ms, began);
}

#[test]
fn speech_with_no_words_is_asked_for_again() {
    let mut phone = Phone::asked(BOOKING);
    phone.sound("", 900);
    assert_eq!(phone.listen(), "Sorry, could you say that again?");
    phone.sound("", 100);
    assert_eq!(phone.listen(), "", "a click is no speech");
}

#[test]
fn the_agent_is_silent_on_hold_and_answers_when_the_callee_returns() {
    let mut phone = Phone::asked(BOOKING);
    phone.turn("One moment, please.");
    let before = phone.starts.len();
    for _ in 0..10 {
        phone.sound("", 2000);
        phone.wait(3000);
    }
    assert_eq!(phone.starts.len(), before);
    assert_eq!(phone.turn("Thanks for waiting. How many people?"), "2 people, please.");
}
