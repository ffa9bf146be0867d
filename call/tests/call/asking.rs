//! A question put to an owner.

use earwitness_call::{Asker, EndReason, Record};
use serde_json::json;

use crate::phone::Phone;

const APPROVAL: &str = "{goal: phone.ask, language: en, require: {approved: true}, budget: {maxDurationMs: 120000},
  input: {question: 'The tests have passed on the staging servers. May I deploy to production?'}}";
const QUESTION: &str =
    "{goal: phone.ask, language: en, require: {answer: true}, input: {question: 'Which database shall I use?'}}";

fn ringing(contract: &str, pin: Option<&str>) -> Phone {
    Phone::with_agent(contract, false, |_| Box::new(Asker::calling("the build agent", pin)))
}

fn asked(contract: &str) -> Phone {
    let mut phone = ringing(contract, None);
    assert!(phone.turn("Hello?").starts_with("Hello, this is an AI assistant calling for the build agent."));
    phone
}

fn reason(record: &Record) -> &str {
    &record.result.open["approved"].reason
}

#[test]
fn a_yes_or_the_key_1_approves() {
    let mut phone = asked(APPROVAL);
    assert_eq!(phone.turn("Yes, go ahead."), "Thank you, that is approved. Goodbye.");
    assert!(phone.record().result.complete);

    for (keys, approves) in [("1", true), ("2", false), ("7", false)] {
        let mut phone = asked(APPROVAL);
        phone.press(keys);
        assert_eq!(phone.record().result.complete, approves, "{keys}");
    }
}

#[test]
fn a_key_counts_though_the_owner_hangs_up_on_it() {
    for (keys, approves) in [("1", true), ("1  2", false), ("1  22", false), ("12", false)] {
        let mut phone = asked(APPROVAL);
        keys.chars().for_each(|key| if key == ' ' { phone.wait(400) } else { phone.press(&key.to_string()) });
        assert_eq!(phone.hang_up().result.complete, approves, "{keys}");
    }
}

#[test]
fn nothing_said_or_pressed_before_the_end_of_the_question_approves() {
    for early in ["Yes.", "Go ahead and do it.", "1"] {
        let mut phone = ringing(APPROVAL, None);
        phone.say("Hello?");
        while !phone.heard.iter().any(|line| line == "Here is the question.") {
            phone.wait(100);
        }
        phone.wait(500);
        if early == "1" {
            phone.press(early)
        } else {
            _ = phone.say(early)
        }
        assert!(phone.listen().ends_with("May I deploy to production? Do I have your approval?"), "{early}");
        let record = phone.record();
        assert_eq!((record.result.complete, record.end_reason), (false, EndReason::BudgetExceeded), "{early}");
    }
}

#[test]
fn both_recognisers_must_hear_the_yes_however_slow_the_second_is() {
    for hangs_up in [false, true] {
        let mut phone = asked(APPROVAL);
        (phone.second_mishears, phone.second_ms) = (("Go", "No"), Some(3000));
        phone.say("Go.");
        let record = if hangs_up { phone.hang_up() } else { phone.record() };
        assert!(!record.result.complete && phone.second_readings == 1);
    }
}

#[test]
fn okay_over_the_goodbye_approves_nothing() {
    let mut phone = asked(APPROVAL);
    while !phone.heard.iter().any(|line| line == "I will leave it unapproved.") {
        phone.wait(100);
    }
    phone.say("Okay, that's fine.");
    assert!(!phone.record().result.complete);
}

#[test]
fn a_condition_over_the_goodbye_takes_the_approval_back() {
    let mut phone = asked(APPROVAL);
    phone.say("Yes.");
    phone.wait(1200);
    phone.say("But skip the migration.");
    let record = phone.record();
    assert_eq!(reason(&record), "hedged");
    assert!(phone.heard.join(" ").ends_with("I will leave it unapproved. Goodbye."));
}

#[test]
fn an_unclear_answer_gets_the_plain_question_twice_at_most() {
    let mut phone = asked(APPROVAL);
    assert_eq!(
        phone.turn("Yes, go a hat."),
        "I need a plain yes or no. Do you approve it exactly as I asked, with no changes?"
    );
    phone.turn("Yes.");
    assert!(phone.record().result.complete);

    let mut phone = asked(APPROVAL);
    (0..3).for_each(|_| _ = phone.turn("I suppose."));
    let record = phone.record();
    assert_eq!((reason(&record), record.end_reason), ("ambiguous", EndReason::AgentHangup));
}

#[test]
fn the_owner_can_hear_it_again_and_think_in_the_middle_of_an_answer() {
    let mut phone = asked(QUESTION);
    assert!(phone.turn("Sorry, say that again?").ends_with("Which database shall I use?"));
    assert_eq!(phone.turn("Let me think."), "");
    phone.wait(10_000);
    assert_eq!(phone.turn("Use Postgres."), "");
    phone.say("It scales better.");
    phone.wait(3000);
    assert_eq!(phone.listen(), "Anything else?");
    assert_eq!(phone.turn("No, that's all."), "Thank you, I will pass that on. Goodbye.");
    assert_eq!(phone.record().result.fields["answer"], "Use Postgres. It scales better.");
}

#[test]
fn voicemail_answers_nothing() {
    for contract in [APPROVAL, QUESTION] {
        let mut phone = ringing(contract, None);
        phone.say("Yes, hello, you've reached Sam. Go ahead and leave a message after the tone.");
        phone.beep();
        let record = phone.record();
        assert_eq!((record.end_reason, record.result.evidence.len()), (EndReason::Voicemail, 0));
    }
}

#[test]
fn the_question_waits_for_the_pin_which_is_never_logged() {
    let mut phone = ringing(APPROVAL, Some("73918"));
    assert!(phone.turn("Hello?").ends_with("press the pound key."));
    assert!(!phone.turn("Yes, go ahead.").contains("deploy"));
    phone.press("1#");
    assert!(phone.listen().contains("That PIN is wrong."));
    phone.press("73918#");
    assert!(phone.listen().ends_with("Do I have your approval?"));
    phone.press("1");
    assert!(phone.record().result.complete && !json!(phone.events).to_string().contains("73918"));

    let mut phone = ringing(APPROVAL, Some("73918"));
    phone.turn("Hello?");
    phone.press("1#2#3#73918#1");
    assert!(!phone.record().result.complete && !phone.heard.join(" ").contains("deploy"));
}
