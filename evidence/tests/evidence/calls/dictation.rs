//! Names, messages and summaries. In these scripts `> SUMMARY` is the caller reading the summary out.

use std::sync::Arc;

use earwitness_evidence::{Contract, Engine};

use super::TODAY;
use super::numbers::{speak, state};

const NAME: &str = "> May I have your name, please?";

fn after(contract: &str, script: &str) -> Engine {
    let mut engine = Engine::new(Arc::new(Contract::parse(contract).unwrap()), TODAY);
    for (index, part) in script.split("> SUMMARY").enumerate() {
        let summary = if index > 0 { format!("> {}", engine.summary().join(" ")) } else { String::new() };
        speak(&mut engine, &format!("{summary} {part}"));
    }
    engine
}

#[test]
fn a_name_is_picked_out_of_the_answer() {
    let cases = [
        ("Maria Lopez.", "offered Maria Lopez"),
        ("Hi, yes, this is Dr. Okafor from the clinic.", "offered Dr. Okafor"),
        ("my name is june o'neill and i'm calling about the flat", "offered june o'neill"),
        ("あ、田中と申します。", "offered 田中"),
        ("はい、佐藤です。", "offered 佐藤"),
        ("Sorry, what?", "never_mentioned"),
        ("Is Sam there?", "never_mentioned"),
        ("One moment.", "never_mentioned"),
        ("I'd rather not say.", "never_mentioned"),
        ("No.", "never_mentioned"),
    ];
    let heard =
        cases.map(|(said, _)| state(&after("{goal: phone.inbound, language: en}", &format!("{NAME} < {said}")), "who"));
    assert_eq!(heard, cases.map(|(_, expected)| expected));
}

#[test]
fn a_message_is_settled_only_by_a_yes_to_the_whole_summary() {
    let taken = format!("{NAME} < Maria. > What is the message? < Cancel Friday. < I'll come at 5 instead.");
    let message =
        |rest: &str| state(&after("{goal: phone.inbound, language: en}", &format!("{taken} {rest}")), "message");
    let words = "Cancel Friday. I'll come at 5 instead.";
    assert_eq!(message("> SUMMARY < Yes, thanks."), words);
    for rest in ["", "> The name is Maria. < Yes.", "> SUMMARY < No.", "> SUMMARY < Yes. | No.", "> SUMMARY < Maybe."] {
        assert_eq!(message(rest), format!("offered {words}"), "{rest}");
    }
    assert_eq!(message("> SUMMARY < No. > SUMMARY < The message."), "never_mentioned");
}

#[test]
fn a_receptionist_needs_a_yes_to_every_term() {
    let contract = "{goal: phone.reception, language: en, require: {time: true, partySize: true, confirmed: true}}";
    let confirmed =
        |rest: &str| state(&after(contract, &format!("< A table for four at 7 pm, please. {rest}")), "confirmed");
    assert_eq!(confirmed("> SUMMARY < That's right."), "true");
    assert_eq!(confirmed("> So that's 4 people at 7 PM, is that right? < Yes."), "true");
    for rest in [
        "< I've booked it.",
        "> You're booked. < Thanks.",
        "> That's 7 PM, is that right? < Yes.",
        "> SUMMARY < Yes, at 8 pm.",
    ] {
        assert_ne!(confirmed(rest), "true", "{rest}");
    }
    assert_ne!(confirmed("> SUMMARY < Yes. < Oh, make it five people."), "true");
}

#[test]
fn a_message_is_delivered_once_it_was_heard_whole_and_acknowledged() {
    let contract = "{goal: phone.message, language: en, input: {message: The parts are in. Come by six.}}";
    let confirmed = |said: &str, answer: &str| {
        state(&after(contract, &format!("> {said} Did you get that message? < {answer}")), "confirmed") == "true"
    };
    for answer in ["Yes.", "Got it, thanks.", "Thank you.", "Okay."] {
        assert!(confirmed("The parts are in. Come by six.", answer), "{answer}");
        assert!(!confirmed("The parts are in.", answer), "{answer}");
    }
    for answer in ["No.", "Sorry, what?", "You have the wrong number, thanks.", "Hello?", "One moment.", "Goodbye."] {
        assert!(!confirmed("The parts are in. Come by six.", answer), "{answer}");
    }
}
