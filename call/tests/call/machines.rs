//! Voicemail, screeners, menus, hold, ringing and announcements.

use earwitness_call::{AnsweredBy, Choice, EndReason, HOLD_LIMIT, Input, Party, choose_at_menu};
use earwitness_evidence::Contract;
use earwitness_media_core::{MediaTime, Sound, SoundEvent};

use crate::phone::{BOOKING, Phone, REQUEST};

const OPENING: &str = "Hello, this is an AI assistant for Alex Morgan. This call is recorded.";

fn with_message() -> Phone {
    Phone::new(&BOOKING.replace("allergies", "voicemail: Please call Alex back. Thank you., allergies"), false)
}

/// Plays a recording, which goes on whatever we say.
fn play(phone: &mut Phone, sentences: &[&str], gap: u64) {
    for sentence in sentences {
        phone.say(sentence);
        phone.wait(gap);
    }
}

#[test]
fn a_message_starts_after_the_beep() {
    let mut phone = with_message();
    play(&mut phone, &["You've reached Luigi's and we can't take your call.", "Please leave a message."], 400);
    phone.wait(2000);
    assert!(phone.starts.is_empty());
    let beep = phone.beep();
    let record = phone.record();
    assert_eq!(phone.heard.join(" "), "Hello, this is an AI assistant. Please call Alex back. Thank you.");
    assert!((100..1000).contains(&(phone.starts[0] - beep)));
    assert_eq!((record.end_reason, record.party), (EndReason::Voicemail, Some(Party::Voicemail)));
}

#[test]
fn with_no_message_in_the_contract_voicemail_hears_nothing() {
    let mut phone = Phone::new(BOOKING, false);
    phone.say("Sorry we missed you, please leave a message after the tone.");
    assert_eq!(phone.record().end_reason, EndReason::Voicemail);
    assert!(phone.starts.is_empty());
}

#[test]
fn a_beep_gives_away_a_greeting_that_passed_for_a_person() {
    let mut phone = with_message();
    phone.say("Hi, it's Sam, have a lovely day.");
    phone.wait(900);
    phone.beep();
    assert_eq!(phone.record().end_reason, EndReason::Voicemail);
    assert_eq!(phone.heard.last().unwrap(), "Thank you.");
}

#[test]
fn a_message_that_began_before_the_beep_is_left_again() {
    let mut phone = with_message();
    phone.say("Please leave a message after the tone.");
    phone.wait(7000);
    phone.beep();
    let before = phone.heard.len();
    phone.record();
    assert_eq!(phone.heard[before..].len(), 3);
}

#[test]
fn machine_speech_is_never_evidence() {
    let contract = "{goal: enquiry, language: en, require: {price: true}, permissions: {ask: true}}";
    let mut phone = Phone::new(contract, false);
    play(&mut phone, &["The price is twenty dollars.", "We are currently closed, please leave a message."], 1500);
    let record = phone.record();
    assert_eq!(record.end_reason, EndReason::Voicemail);
    assert!(record.result.evidence.is_empty() && record.transcript.is_empty(), "{record:?}");
}

#[test]
fn a_recording_that_passes_for_a_person_proves_nothing() {
    let contract = "{goal: enquiry, language: en, require: {reference: true}, permissions: {ask: true}}";
    let mut phone = Phone::new(contract, false);
    phone.say("The reference number is four one nine six.");
    assert!(!phone.record().result.complete, "it never answered anything that we said");
}

#[test]
fn someone_who_picks_up_during_the_greeting_is_talked_to() {
    let mut phone = with_message();
    play(&mut phone, &["We can't come to the phone right now."], 500);
    assert_eq!(phone.turn("Hello? Hello, sorry."), format!("{OPENING} {REQUEST}"));
}

#[test]
fn a_person_who_uses_a_machines_words_is_a_person() {
    for text in [
        "Sorry, we're closed.",
        "Hello, no aside supplies.",
        "19時30分でしたら可能ですが、19時はお受けできません。",
        "Hi, we're closed right now, can I help?",
        "She's not available, would you like to leave a message?",
        "Thank you for calling Luigi's, this is Sam, how can I help you?",
        "I can put you through to her voicemail.",
    ] {
        let mut phone = Phone::new(BOOKING, false);
        assert!(!phone.turn(text).is_empty(), "{text}");
        assert_eq!(phone.parties(), [Party::Person], "{text}");
    }
}

#[test]
fn the_carriers_verdict_alone_hangs_up_on_nobody() {
    let mut phone = Phone::new(BOOKING, false);
    phone.input(Input::AnsweredBy(AnsweredBy::Machine));
    assert!(phone.turn("Good evening, Luigi's.").ends_with(REQUEST));
}

#[test]
fn a_person_who_picks_up_after_a_screener_gets_the_normal_opening() {
    let mut phone = Phone::new(BOOKING, false);
    let opening = format!("{OPENING} {REQUEST}");
    assert_eq!(phone.turn("The person you're calling is using a screening service. Say your name."), opening);
    assert_eq!(phone.turn("Thanks. Please stay on the line while we connect you."), "");
    phone.wait(20_000);
    assert_eq!(phone.turn("Yes, hello?"), opening);
    assert!(phone.hang_up().result.fields.is_empty(), "that yes came before the request");
    assert_eq!(phone.parties(), [Party::Screener, Party::Hold, Party::Person]);
}

#[test]
fn a_screener_that_nobody_takes_over_from_has_its_own_ending() {
    let mut phone = Phone::new(BOOKING, false);
    phone.turn("If you record your name and reason for calling, I'll see if this person is available.");
    assert_eq!(phone.record().end_reason, EndReason::Screened);
}

#[test]
fn a_menu_is_worked_by_keypad_to_a_booking() {
    let mut phone = Phone::new(BOOKING, false);
    play(&mut phone, &["For English, press 1."], 1000);
    play(
        &mut phone,
        &["To cancel a reservation, press 1.", "For our hours, press 2.", "To book a table, press 3."],
        700,
    );
    assert_eq!((phone.pressed.as_str(), phone.starts.len()), ("13", 0));
    phone.begin_sound(Sound::Ringback, 500);
    phone.wait(12_000);
    phone.end_sound(Sound::Ringback, "");
    assert!(phone.turn("Luigi's, Sam speaking.").ends_with(REQUEST));
    phone.say("Certainly, you're booked.");
    assert!(phone.record().result.complete);
}

#[test]
fn a_menu_is_worked_by_voice() {
    let mut phone = Phone::new(BOOKING, false);
    phone.say("In a few words, tell me why you're calling. You can say hours, or reservations.");
    phone.wait(1000);
    assert_eq!(phone.listen(), "Reservations.");
    assert_eq!(phone.turn("Okay, you're booked."), "");
    assert!(phone.hang_up().result.evidence.is_empty());
}

#[test]
fn each_wording_of_a_menu_leads_to_the_right_key() {
    let contract = Contract::parse(BOOKING).unwrap();
    for (text, choice) in [
        ("Press one for hours. Press two for reservations. Press three for the kitchen.", Choice::Press('2')),
        ("for hours press 1 for reservations press 2 for catering press 3", Choice::Press('2')),
        ("Thank you for calling press 1 for reservations press 2 for takeout", Choice::Press('1')),
        ("For room reservations, press 1. For the restaurant, press 4.", Choice::Press('4')),
        ("For billing, press 1. To speak to someone, press 9.", Choice::Press('9')),
        ("To pay a bill, press 1. Otherwise stay on the line.", Choice::Wait),
        ("営業時間は1を、ご予約は2を押してください。", Choice::Press('2')),
    ] {
        assert_eq!(choose_at_menu(text, &contract).0, choice, "{text}");
    }
}

#[test]
fn a_menu_that_goes_round_is_left() {
    let mut phone = Phone::new(BOOKING, false);
    while phone.hung_up.is_none() {
        play(&mut phone, &["For directions, press 4."], 3000);
    }
    assert_eq!((phone.record().end_reason, phone.pressed.as_str()), (EndReason::MenuFailed, "000000"));
}

#[test]
fn five_minutes_of_hold_are_waited_out_in_silence() {
    for has_music in [true, false] {
        let mut phone = Phone::asked(BOOKING);
        phone.turn("One moment, please.");
        let before = phone.starts.len();
        for _ in 0..5 {
            if has_music {
                phone.begin_sound(Sound::Music, 3000);
            }
            phone.wait(57_000);
            if has_music {
                phone.end_sound(Sound::Music, "Oh yes, it's all right, tonight at nine.");
                play(&mut phone, &["Your call is important to us.", "We open at five."], 400);
            }
        }
        phone.wait(1000);
        assert_eq!((phone.starts.len(), phone.hung_up), (before, None));
        assert_eq!(phone.turn("Thanks for holding. How many people?"), "2 people, please.");
        assert!(phone.hang_up().result.fields.is_empty());
    }
}

#[test]
fn a_radio_behind_a_person_is_no_hold() {
    let mut phone = Phone::new(BOOKING, false);
    phone.say("Hello, how can I help you?");
    phone.wait(2000);
    phone.input(Input::Sound(SoundEvent::Began { sound: Sound::Music, at: MediaTime::from_millis(phone.now - 1900) }));
    assert!(phone.listen().ends_with(REQUEST));
    assert_eq!(phone.turn("For how many?"), "2 people, please.");
    assert_eq!(phone.parties(), [Party::Person]);
}

#[test]
fn words_that_only_seem_a_recordings_cost_a_pause_and_not_the_call() {
    let mut phone = Phone::new(BOOKING, false);
    phone.input(Input::AnsweredBy(AnsweredBy::Machine));
    phone.sound("You've reached Luigi's, we are closed.", 7500);
    phone.wait(1000);
    assert!(phone.listen().ends_with(REQUEST));
}

#[test]
fn hold_ends_at_its_limit_with_a_named_reason() {
    let mut phone = Phone::asked(BOOKING);
    let (before, began) = (phone.starts.len(), phone.now);
    phone.begin_sound(Sound::Music, 3000);
    assert_eq!(phone.record().end_reason, EndReason::HoldLimit);
    assert_eq!(phone.starts.len(), before);
    assert!(phone.now - began - HOLD_LIMIT.as_millis() as u64 <= 8000);
}

#[test]
fn a_retraction_counts_even_when_music_follows_it_or_covers_it() {
    for is_covered in [false, true] {
        let mut phone = Phone::asked(&BOOKING.replace("confirmed: true", "confirmed: true, reference: true"));
        phone.turn("Certainly, you're booked.");
        let retraction = "Sorry, I have to cancel that.";
        if !is_covered {
            phone.say(retraction);
        }
        phone.begin_sound(Sound::Music, 2000);
        phone.wait(5000);
        phone.end_sound(Sound::Music, if is_covered { retraction } else { "" });
        assert!(!phone.hang_up().result.fields.contains_key("confirmed"), "covered: {is_covered}");
    }
}

#[test]
fn after_a_transfer_the_request_is_stated_again() {
    for rings in [false, true] {
        let mut phone = Phone::asked(BOOKING);
        if rings {
            phone.begin_sound(Sound::Ringback, 500);
            phone.wait(10_000);
            phone.end_sound(Sound::Ringback, "");
        } else {
            assert_eq!(phone.turn("Let me put you through to the restaurant."), "Thank you, I'll hold.");
            phone.wait(30_000);
        }
        assert_eq!(phone.turn("Hi, this is Dana."), format!("{OPENING} {REQUEST}"));
    }
}

#[test]
fn a_ringing_phone_is_not_greeted() {
    let mut phone = Phone::new(BOOKING, false);
    phone.begin_sound(Sound::Ringback, 500);
    assert_eq!((phone.record().end_reason, phone.starts.len()), (EndReason::NoAnswer, 0));
}

#[test]
fn tones_and_announcements_end_the_call_each_with_its_reason() {
    for (sound, reason) in
        [(Sound::Fax, EndReason::Fax), (Sound::Sit, EndReason::Announcement), (Sound::Busy, EndReason::Busy)]
    {
        let mut phone = Phone::new(BOOKING, false);
        phone.begin_sound(sound, 600);
        assert_eq!((phone.record().end_reason, phone.starts.len()), (reason, 0));
    }
    for text in ["The number you have dialed is not in service.", "The mailbox is full and cannot accept messages."] {
        let mut phone = with_message();
        phone.say(text);
        assert_eq!((phone.record().end_reason, phone.starts.len()), (EndReason::Announcement, 0));
    }
}
