//! What the call's owner asks for while it is live.

use earwitness_call::{EndReason, Input};

use crate::phone::{BOOKING, Phone};

#[test]
fn the_owners_words_wait_for_the_floor() {
    let mut phone = Phone::asked(BOOKING);
    phone.say("How many people?");
    phone.input(Input::Say("It costs $3.50. We will bring a cake.".into()));
    assert_eq!(phone.listen(), "2 people, please. It costs $3.50. We will bring a cake.");
    assert!(phone.heard.contains(&"It costs $3.50.".to_owned()));
}

#[test]
fn japanese_is_released_at_each_full_stop_with_its_amounts_whole() {
    let mut phone = Phone::asked(BOOKING);
    phone.input(Input::Say("料金は12,800円です。よろしいですか？".into()));
    phone.listen();
    assert!(phone.heard.ends_with(&["料金は12,800円です。".to_owned(), "よろしいですか？".to_owned()]));
}

#[test]
fn a_transfer_follows_its_announcement_and_proves_nothing() {
    let mut phone = Phone::asked(BOOKING);
    phone.say("Certainly, you're booked.");
    phone.input(Input::Transfer("+12025550199".into()));
    phone.wait(1000);
    assert!(phone.transfers.is_empty());
    assert!(phone.listen().ends_with("put you through to a person."));
    assert_eq!((phone.transfers.len(), phone.hung_up), (1, None));
    phone.input(Input::Ended(EndReason::Transferred));
    assert!(!phone.record().result.complete, "the rest of the call was not heard");
}

#[test]
fn the_call_goes_on_after_a_transfer_that_fails() {
    let mut phone = Phone::asked(BOOKING);
    phone.input(Input::Transfer("+12025550199".into()));
    phone.listen();
    phone.input(Input::TransferFailed("busy".into()));
    assert_eq!(phone.listen(), "I'm sorry, I couldn't put you through.");
    assert_eq!(phone.turn("How many people?"), "2 people, please.");
}
