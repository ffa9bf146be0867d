//! Which digits are taken out of a transcript. The card numbers are the issuers' published test numbers.

use earwitness_call::{Event, EventKind, Record};
use earwitness_store::{read_events, save_folder};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value as Json, json};

use crate::support::*;

fn saved(log: &[Event]) -> Vec<Event> {
    let folder = tempfile::tempdir().unwrap();
    let saved = read_events(&save_folder(folder.path(), log).unwrap()).unwrap();
    let EventKind::Result { result } = &saved[saved.len() - 1].kind else { panic!("the log has no result") };
    assert_eq!(**result, Record::from_events(&saved).unwrap().result, "the verdict replays");
    saved
}

fn saved_events(events: Vec<Json>) -> Vec<Json> {
    saved(&log_of(&contract(json!({})), events))[1..].iter().map(|event| json!(event)).collect()
}

/// Each talk has its turns between bars, and what must be masked in braces.
fn check(talks: &[&str]) {
    let wrong = talks.iter().filter_map(|talk| {
        let events = saved_events(turns(&talk.replace(['{', '}'], "").split('|').collect::<Vec<_>>()));
        let stored = events.iter().filter_map(|event| event["text"].as_str()).collect::<Vec<_>>().join("|");
        let expected: String =
            talk.split(['{', '}']).enumerate().map(|(at, part)| if at % 2 == 1 { "****" } else { part }).collect();
        (stored != expected).then(|| format!("{talk}\n  became {stored}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn card_numbers_are_masked_however_they_are_written() {
    check(&[
        "It's {4111111111111111}.",
        "Use {5555 5555 5555 4444}, please, or {3782-822463-10005}.",
        "{4242, 4242. 4242, um, 4242} and it expires in May.",
        "Here it is: {4111 1111 1111 1111 12}/27",
        "It's {4111 1111 1111 1111, 4111 1111 1111 1111}.",
        "{415 555 0132. 5555 5555 5555 4444}",
        "Use {3782 822463 10005, 0429, 7373, 94110}, please.",
        "Use {4111/1111/1111/1111} then.",
        "That's {94110, 5555 5555 5555 4444}.",
        "That {one 4111 1111 1111 1111 0429 737}",
        "{four one one one one one one one one one one one one one one one}",
        "{forty two forty-two forty two forty two 42 42 forty two forty two}, thanks",
        "{four oh one two double eight double eight triple eight eight one eight eight one}",
        "{five one oh five, one oh five one, oh five one oh, five one hundred}",
        "{four to four two four too four two for two four two four two four two}",
        "{４１１１－１１１１－１１１１－１１１１}です",
        "{三五三〇の一一一三の三三三〇の〇〇〇〇}でお願いします",
        "{よんにーよんにー、よんによんに、よんによんに、よんによんに}です",
    ]);
}

#[test]
fn a_card_number_is_masked_across_pauses_and_when_it_is_repeated() {
    check(&[
        "Go ahead.|{4111 1111}|Mm-hm.|{1111 1111}",
        "Ready.|{5555}|{5555}, yes.|{5555}|Yes.|then {5555}|Go on.|and {4444}.|The one ending in {4444}?",
        "Ready.|{3782}|Yes.|{822463}|Yes.|{10005}",
        "What's the card number?|Hold on.|Sure.|It starts {four one one one}|Okay.|{1234 5678}|Okay.|{90}|Yes.|{12}",
        "Could I have the number on your card?|That would be {4929 17}|Yes.|{3301}",
        "My Visa is {4111 1111 1111 1112}.",
        "I'll pay by card.|Go ahead.|{4000}|Yes.|{1234}",
        "カード番号をお願いします。|{4980の1234}です",
    ]);
}

#[test]
fn pins_and_security_codes_are_masked() {
    check(&[
        "My PIN is {4821}.",
        "PIN: {4821}",
        "What is the PIN?|{Four eight}|Yes.|{two one}",
        "And the three digits on the back of the card?|It's {737}.",
        "The card's security code is {seven three seven} and the table is at 7:30.",
        "{4821}, that's my pin.",
        "What's the PIN for that phone number?|{forty eight twenty one}",
        "Your passcode?|{905 512}|Thanks, one moment.|Sure thing.|How can I help?|Did you get {905512}?",
        "暗証番号は{四八二一}です",
    ]);
}

#[test]
fn ordinary_numbers_are_left_alone() {
    check(&[
        "Call 415-555-0132, or +44 20 7946 0958, or 090-1234-5678.",
        "Your confirmation number is 4111111111111111.",
        "What's the tracking number?|4242 4242 4242 4242",
        "It's 1234 5678 9012 3456, or 4111 1111 1111 1112, or AB4111111111111111.",
        "What's the IMEI?|490154203237518",
        "Go on.|411 111 1111|And the other?|111111",
        "We take cards.|We'd need a card for the $150 deposit. Your reference is 48213.",
        "Can I take a card number?|Not now, but I'm on 415 555 0132.|Fine, so 2 people on March 3, 2027 at 1930.",
        "Do I need a PIN?|No. How about seven thirty on 2027-03-05, for 12,500 yen?",
        "You won't need a PIN. Your booking number is 4821.",
        "My PIN is {4821}.|Thanks. How many people?|Two.|And your number?|415 555 4821",
        "My PIN is {4821}.|Thank you.|Is that all?|Yes, and you're number 305.",
        "Spinning class is in studio 101, opinion polls in 202.",
        "Your loyalty card number is 88213377.",
        "予約番号は4821になります。お電話は03の1234の5678です。",
    ]);
}

#[test]
fn both_readings_keys_and_cut_off_words_are_masked() {
    let heard = |text: &str, second: &str| json!({"type": "transcript.final", "source": "callee", "text": text, "second": second});
    let events = saved_events(vec![
        heard("it's 4111 1111 1111 1111", "4111111111171111"),
        heard("my pen is 9035", "my pin is 9035"),
        heard("my number is 415 555 0132", "4155550132"),
        json!({"type": "transcript.machine", "source": "callee", "text": "Enter your PIN, then the hash key."}),
        json!({"type": "agent.keys", "keys": "6620#"}),
        json!({"type": "transcript.final", "source": "callee", "text": "7714", "keyed": true}),
        json!({"type": "agent.speech.ended", "interrupted": true, "cutOff": "The card number is five five five"}),
        json!({"type": "transcript.ignored", "source": "callee", "text": "5105 1051 0510 5100"}),
    ]);
    let texts =
        events.iter().flat_map(|event| ["text", "second", "keys", "cutOff"].map(|key| event[key].as_str())).flatten();
    let expected = "it's ****|****|my pen is ****|my pin is ****|my number is 415 555 0132|4155550132|\
        Enter your PIN, then the hash key.|****#|****|The card number is ****|****";
    assert_eq!(texts.collect::<Vec<_>>().join("|"), expected);
}

#[test]
fn masking_never_turns_an_unmet_job_into_a_met_one() {
    let contract = json!({"goal": "table", "language": "en", "require": {"time": true, "confirmed": true}});
    let talk = [BOOKED[0], BOOKED[1], "My PIN is 4821."];
    let mut log = log_of(&serde_json::from_value(contract).unwrap(), turns(&talk));
    assert!(Record::from_events(&saved(&log)).unwrap().result.complete);
    // As if the live call had been stopped by something in the digits.
    let Some(Event { kind: EventKind::Result { result }, .. }) = log.last_mut() else { unreachable!() };
    result.complete = false;
    assert!(!Record::from_events(&saved(&log)).unwrap().result.complete);
}

fn spoken(digits: &str, in_words: bool) -> String {
    let words = ["oh", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
    let words = digits.bytes().map(|digit| words[usize::from(digit - b'0')]);
    if in_words { words.collect::<Vec<_>>().join(" ") } else { digits.to_owned() }
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_digit_of_any_card_is_left(start in "(4[0-9]|5[1-5])[0-9]{13}", pauses: [bool; 4], in_words: bool) {
        let doubled = |(place, digit): (usize, u8)| u32::from(digit - b'0') << (1 - place % 2);
        let sum: u32 = start.bytes().enumerate().map(doubled).map(|value| value / 10 + value % 10).sum();
        let card = format!("{start}{}", (10 - sum % 10) % 10);
        let group = |at: usize| spoken(&card[at * 4..at * 4 + 4], in_words) + if pauses[at] { "|Yes.|" } else { " " };
        let talk: String = (0..4).map(group).collect();
        let events = saved_events(turns(&format!("Ready.|{talk}thanks").split('|').collect::<Vec<_>>()));
        let stored: String = events.iter().filter_map(|event| event["text"].as_str()).collect();
        prop_assert_eq!(stored.replace("Yes.", "").replace(['*', ' '], ""), "Ready.thanks");
    }

    #[test]
    fn any_phone_number_and_reference_stay(phone in "[2-9][0-9]{9}", reference in "[0-9]{4,19}", in_words: bool) {
        let (phone, reference) = (spoken(&phone, in_words), spoken(&reference, in_words));
        check(&[&format!("Go on.|{phone}|And the reference?|{reference}")]);
    }

    #[test]
    fn any_text_is_taken(text in "(pin|card|oh|double|forty|hundred|の|に|[0-9]{1,9}|[ ,.:+-]|㈱|½|\\PC){0,24}") {
        prop_assert_eq!(saved(&log(&[&text, &text])).len(), 5);
    }
}
