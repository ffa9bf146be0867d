//! What the built-in agent does about a number that may have been misheard.

use earwitness_call::EndReason;

use crate::phone::{BOOKING, Phone};
use crate::second_reading::asked_for_reference;

const READ_BACK: &str = "Just to be sure. Is the reference number four eight two, one three?";
const GOODBYE: &str = "Thank you very much. Goodbye.";

#[test]
fn an_offer_is_checked_before_it_is_taken_or_declined() {
    for (answer, reply) in
        [("Yes.", "Yes, that works. 8 PM, please."), ("No, nine.", "Just to be sure. Did you say 9 PM?")]
    {
        let mut phone = Phone::asked(BOOKING);
        phone.second_ms = None;
        assert_eq!(phone.turn("How about eight?"), "Just to be sure. Did you say 8 PM?");
        assert_eq!(phone.turn(answer), reply);
    }
    let mut phone = Phone::asked(BOOKING);
    phone.second_ms = None;
    phone.turn("I can do nine.");
    assert_eq!(phone.turn("Yes."), "Sorry, that won't work. Do you have anything between 7 PM and 8:30 PM?");
}

#[test]
fn a_code_is_read_back_even_when_both_recognisers_agree() {
    let mut phone = asked_for_reference();
    assert_eq!(phone.turn("It's 48213."), READ_BACK);
    assert_eq!(phone.turn("No, the last digit is a seven."), READ_BACK.replace("three", "seven"));
    assert_eq!(phone.turn("That's it."), GOODBYE);
    let result = phone.record().result;
    assert_eq!((result.complete, result.fields["reference"].as_str()), (true, Some("48217")));
}

#[test]
fn a_disagreement_is_asked_about_at_the_digit_where_it_lies() {
    let mut phone = asked_for_reference();
    phone.second_mishears = ("482", "489");
    assert_eq!(phone.turn("It's 48213."), "Just to be sure. Was the third digit two, or nine?");
    assert_eq!(phone.turn("Two."), READ_BACK);
    assert_eq!(phone.turn("Yes."), GOODBYE);
}

#[test]
fn a_read_back_that_was_cut_short_is_not_confirmed() {
    let mut phone = asked_for_reference();
    phone.second_ms = None;
    phone.say("It's 48213.");
    phone.wait(3500);
    phone.say("Yes, that is the one that I have here.");
    assert!(!phone.hang_up().result.fields.contains_key("reference"));
}

#[test]
fn the_keypad_is_the_last_resort() {
    let mut phone = asked_for_reference();
    phone.turn("It's 48213.");
    assert!(phone.turn("No.").ends_with("one digit at a time?"));
    phone.turn("4, 8, 2, 1, 3.");
    assert!(phone.turn("No.").ends_with("on your keypad, then press pound?"));
    phone.press("48913#");
    assert_eq!(phone.record().result.fields["reference"], "48913");
}

#[test]
fn a_code_that_cannot_be_made_out_stays_open_and_the_booking_stands() {
    let mut phone = asked_for_reference();
    phone.turn("It's 48213.");
    let last = std::iter::repeat_with(|| phone.turn("No.")).take(12).find(|reply| !reply.ends_with('?'));
    assert_eq!(last.unwrap(), "Sorry, this line is too noisy for me to hear that number. Goodbye.");
    let record = phone.record();
    assert_eq!((record.end_reason, record.result.missing), (EndReason::AgentHangup, vec!["reference".into()]));
}

#[test]
fn a_number_is_checked_in_japanese() {
    let mut phone = Phone::asked(&BOOKING.replace("language: en", "language: ja"));
    phone.second_mishears = ("20時", "21時");
    assert_eq!(phone.turn("20時でしたら空いております。"), "念のため確認いたします。 お時間は、20時、でしょうか？");
    assert_eq!(phone.turn("はい、そうです。"), "はい、大丈夫です。 20時でお願いします。");
}

#[test]
fn a_price_is_read_back_before_it_is_accepted_and_not_before_it_is_declined() {
    let mut phone = Phone::asked(
        "{goal: order, language: en, require: {price: true, confirmed: true}, \
         constraints: {price: {lte: $900}}, permissions: {reserve: true}}",
    );
    assert!(phone.turn("That's $950.").starts_with("Sorry, that won't work."));
    assert_eq!(phone.turn("I can do $114."), "Just to be sure. Did you say $114, that's one one four?");
    assert_eq!(phone.turn("No, $114."), "Just to be sure. Could you give me the price one digit at a time?");
    assert_eq!(phone.turn("Eight, one, four."), "Just to be sure. Did you say $814, that's eight one four?");
    phone.turn("Yes.");
    assert_eq!(
        phone.turn("Your order is confirmed at $114."),
        "Just to be sure. Did you say $814, that's eight one four?"
    );
    assert_eq!(phone.turn("Yes."), GOODBYE);
    assert_eq!(phone.record().result.fields["price"], 814);
}
