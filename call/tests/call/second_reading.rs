//! When the second recogniser is asked, and what waits for it.

use earwitness_evidence::Second;

use crate::phone::{BOOKING, Phone};

pub fn asked_for_reference() -> Phone {
    let mut phone = Phone::asked(&BOOKING.replace("confirmed: true", "confirmed: true, reference: true"));
    assert!(phone.turn("Certainly, you're booked.").contains("reference"));
    phone
}

#[test]
fn only_a_new_number_is_read_twice() {
    let mut phone = Phone::asked(BOOKING);
    phone.turn("How many people?");
    phone.turn("So that's two people at seven, is that right?");
    assert_eq!(phone.second_readings, 0);
    phone.turn("Sorry, how about eight?");
    assert_eq!(phone.second_readings, 1);
}

#[test]
fn a_number_is_accepted_only_once_both_readings_are_in() {
    let mut phone = Phone::asked(BOOKING);
    phone.second_ms = Some(350);
    let (before, ended) = (phone.starts.len(), phone.say("How about eight?"));
    assert_eq!(phone.listen(), "Yes, that works. 8 PM, please.");
    assert!((500..=650).contains(&(phone.starts[before] - ended)));
}

#[test]
fn a_late_or_differing_second_reading_leaves_the_number_open_and_the_reply_on_time() {
    for (second_ms, mishears) in [(None, ("", "")), (Some(3000), ("", "")), (Some(100), ("eight", "eight thirty"))] {
        let mut phone = Phone::asked(BOOKING);
        (phone.second_ms, phone.second_mishears) = (second_ms, mishears);
        let (before, ended) = (phone.starts.len(), phone.say("How about eight?"));
        let reply = phone.listen();
        assert!(reply.ends_with('?') && !reply.contains("works"), "{reply}");
        assert!(phone.starts[before] - ended <= 650);
        let record = phone.hang_up();
        assert!(!record.result.fields.contains_key("time"));
        let second =
            if second_ms == Some(100) { Second::Heard("How about eight thirty?".into()) } else { Second::Missing };
        assert_eq!(record.transcript[2].second, Some(second));
    }
}

#[test]
fn the_verdict_waits_for_the_second_reading_of_the_last_words() {
    for (mishears, complete) in [(("", ""), true), (("nine", "five"), false)] {
        let mut phone = asked_for_reference();
        (phone.second_ms, phone.second_mishears) = (Some(2000), mishears);
        phone.say("Your reference is four one nine six.");
        assert_eq!(phone.hang_up().result.complete, complete);
    }
}
