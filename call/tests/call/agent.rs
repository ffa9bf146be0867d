//! What the built-in agent says.

use std::sync::Arc;

use earwitness_call::{BuiltIn, EndReason, Unsupported};
use earwitness_evidence::{Contract, Verdict};
use serde_json::json;

use crate::phone::{BOOKING, Phone, REQUEST, TODAY};

const RANGE: &str = "Do you have anything between 7 PM and 8:30 PM?";
const CONFIRM: &str = "Can you confirm that the booking is made?";

/// Each of the callee's lines, straight after the request, gets the reply beside it.
#[track_caller]
fn check(contract: &str, cases: &[(&str, &str)]) {
    let replies = cases.iter().map(|(line, expected)| (line, Phone::asked(contract).turn(line), expected));
    let wrong: Vec<String> = replies
        .filter(|(_, reply, expected)| reply != *expected)
        .map(|(line, reply, expected)| format!("{line}\n  said: {reply}\n  want: {expected}"))
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn opens_with_the_disclosure_and_the_request() {
    let reply = Phone::new(BOOKING, false).turn("Hello, Harbour Kitchen.");
    assert_eq!(reply, format!("Hello, this is an AI assistant for Alex Morgan. This call is recorded. {REQUEST}"));
}

#[test]
fn greets_first_when_it_was_the_one_to_pick_up() {
    let mut phone = Phone::new(BOOKING, true);
    assert_eq!(phone.listen(), "Hello, this is an AI assistant for Alex Morgan. This call is recorded.");
    assert_eq!(phone.turn("Hi, what can I do for you?"), REQUEST);
}

#[test]
fn books_a_counter_offer_and_hangs_up() {
    let mut phone = Phone::asked(BOOKING);
    assert_eq!(phone.turn("We're full at seven, but I could do half past seven."), "Yes, that works. 7:30 PM, please.");
    assert_eq!(phone.turn("Remind me of the time?"), "7:30 PM, please.");
    assert_eq!(
        phone.turn("Two of you on September twelfth at seven thirty, correct?"),
        format!("Yes, that's right. {CONFIRM}")
    );
    assert_eq!(phone.turn("Yes, you're all booked in."), "Thank you very much. Goodbye.");
    let record = phone.record();
    assert_eq!((record.end_reason, record.result.complete), (EndReason::AgentHangup, true));
    assert_eq!(
        json!(record.result.fields),
        json!({"date": "2027-09-12", "time": "19:30", "partySize": 2, "confirmed": true})
    );
}

#[test]
fn answers_questions_from_the_input() {
    check(
        BOOKING,
        &[
            ("Which date was that for?", "September 12th, please."),
            ("For how many?", "2 people, please."),
            ("what time were you thinking", "7 PM, please."),
            ("What day, and how many guests?", "September 12th, please. 2 people, please."),
            ("What name should I put it under?", "The name is Alex Morgan."),
            ("I'll just need a name.", "The name is Alex Morgan."),
            ("How do you spell Morgan?", "Morgan is spelled M, O, R, G, A, N."),
            ("Any dietary requirements?", "For the allergies, it's peanuts."),
            ("Is it a special occasion?", "Sorry, I don't have that information."),
            ("Would you like to sit inside or outside?", "No preference, either is fine."),
            ("Am I talking to a robot?", "Hello, this is an AI assistant for Alex Morgan."),
            ("Sorry, could you say that again?", REQUEST),
            ("Hold on one moment, please.", "Of course, I'll wait."),
            ("Would a different time work for you?", RANGE),
        ],
    );
}

#[test]
fn tells_only_what_its_permissions_allow() {
    let private = "Sorry, I'm not able to share that.";
    check(
        BOOKING,
        &[
            ("Can I take a phone number?", private),
            ("What's your email address?", "Sorry, I don't have that information."),
        ],
    );
    check(
        &BOOKING.replace("share_name", "share_phone"),
        &[
            ("Can I take a phone number?", "For the phone, it's 202-555-0143."),
            ("And your name, please?", private),
            ("How do you spell your surname?", private),
        ],
    );
    let mut phone = Phone::asked(&BOOKING.replace("share_name: true", "share_name: false"));
    phone.turn("Who am I speaking with?");
    assert!(!phone.heard.iter().chain(&phone.prepared).any(|line| line.contains("Morgan")), "{:?}", phone.heard);
}

#[test]
fn keeps_secrets_however_their_keys_are_spelled() {
    let secrets =
        "patientId: 88231, creditcard: '4111', address1: 5 Elm Road, maxPrice: 777, firstName: Alex, lastName: Morgan";
    let mut phone = Phone::asked(&BOOKING.replace("name: Alex Morgan", secrets));
    for line in ["What's your creditcard number?", "And the address?", "What is your max price?", "What name is it?"] {
        phone.turn(line);
    }
    let said = phone.heard.join(" ");
    assert!(said.contains("assistant for Alex Morgan.") && said.ends_with("The name is Alex Morgan."), "{said}");
    assert!(!["88231", "4111", "Elm", "777"].iter().any(|secret| said.contains(secret)), "{said}");
}

#[test]
fn never_agrees_to_pay_without_permission() {
    let refusal = "Sorry, I can't give a card or agree to a payment.";
    check(
        BOOKING,
        &[
            ("Could I take a credit card to hold the table?", refusal),
            ("It is ninety dollars a head, billed in advance. Shall I go ahead and book it?", refusal),
            ("I can do eight, with a cancellation fee.", refusal),
            ("There's a deposit of twenty dollars, is that okay?", refusal),
            ("I can do eight, with a twenty dollar deposit. Shall I book it?", refusal),
        ],
    );
}

#[test]
fn takes_a_counter_offer_only_inside_the_constraints() {
    let declined = format!("Sorry, that won't work. {RANGE}");
    check(
        BOOKING,
        &[
            ("How about eight o'clock?", "Yes, that works. 8 PM, please."),
            ("I have six thirty, eight or nine.", "8 PM, please."),
            ("How about nine o'clock?", &declined),
            ("The only thing I have is six thirty. Shall I book that?", &declined),
            ("We have nothing at seven.", RANGE),
            (
                "I could do September thirteenth instead.",
                "Sorry, that won't work. Is there any way you can do September 12th?",
            ),
        ],
    );
}

#[test]
fn corrects_a_wrong_read_back() {
    check(
        BOOKING,
        &[
            ("So that's four people, is that right?", "No, it should be 2 people."),
            ("Just reading it back, two people, September twentieth, and say, hey", "No, it should be September 12th."),
            ("Was that Alex Martin?", "The name is Alex Morgan."),
            ("That was September twentieth, right?", "No, it should be September 12th."),
            ("Lovely, you're booked for three people at seven.", "No, it should be 2 people."),
        ],
    );
}

#[test]
fn asks_for_an_explicit_confirmation() {
    check(
        BOOKING,
        &[("Okay.", CONFIRM), ("I'll pencil you in for now.", CONFIRM), ("That should probably be fine.", CONFIRM)],
    );
}

#[test]
fn gives_the_details_as_they_stand_when_it_cannot_make_out_a_turn() {
    let mut phone = Phone::asked(BOOKING);
    phone.turn("How about eight?");
    let details = format!("Sorry, I didn't catch that. {} The name is Alex Morgan.", REQUEST.replace("7 PM", "8 PM"));
    assert_eq!(phone.turn("Our lard is the marmalade."), details);
}

#[test]
fn a_read_back_whose_question_mark_was_lost_is_no_booking() {
    for (line, complete) in [("Two at seven on September twelfth. good to go.", false), ("You're good to go.", true)] {
        let mut phone = Phone::asked(BOOKING);
        phone.turn(line);
        assert_eq!(phone.hang_up().result.complete, complete, "{line}");
    }
}

#[test]
fn never_claims_that_the_booking_exists() {
    let not_yet = format!("Not yet, that is why I'm calling. {CONFIRM}");
    check(
        BOOKING,
        &[
            ("Is your booking confirmed for two at seven?", &not_yet),
            ("Have I got you down for the twelfth?", &not_yet),
        ],
    );
}

#[test]
fn leaves_a_full_restaurant_with_nothing() {
    let mut phone = Phone::asked(BOOKING);
    assert_eq!(phone.turn("I'm sorry, seven is fully booked."), RANGE);
    assert_eq!(phone.turn("No, we're full all evening."), "In that case, please don't book anything. Goodbye.");
    assert!(!phone.record().result.complete);
}

#[test]
fn gives_up_on_a_callee_who_never_commits() {
    let mut phone = Phone::asked(BOOKING);
    let turns = (0..10).take_while(|_| !phone.turn("Maybe, I'm not sure.").ends_with("Goodbye.")).count();
    assert_eq!(turns, 3);
    assert!(!phone.record().result.complete);
}

#[test]
fn says_nothing_to_a_voicemail() {
    let mut phone = Phone::new(BOOKING, false);
    phone.say("You have reached the Harbour Kitchen. Please leave a message after the tone.");
    assert!(!phone.record().result.complete);
    assert_eq!(phone.heard, [""; 0]);
}

#[test]
fn haggles_down_to_the_limit_and_no_higher() {
    let hotel =
        "{goal: hotel.booking, language: en, input: {date: 2027-10-03}, require: {price: true, confirmed: true},
        constraints: {price: {lte: 200}}, permissions: {reserve: true, negotiate: true}}";
    let mut phone = Phone::asked(hotel);
    let haggle = "Sorry, that won't work. Could you bring the price down to $200 or less?";
    assert_eq!(phone.turn("That room is $260 a night."), haggle);
    assert_eq!(phone.turn("I could do $225."), haggle);
    assert_eq!(phone.turn("All right, how about $195?"), "Just to be sure. Did you say $195?");
    assert_eq!(phone.turn("Yes."), "Yes, that works. $195, please.");
    phone.turn("Good, your room is booked.");
    assert_eq!(phone.record().result.fields["price"], 195);
}

#[test]
fn books_in_japanese() {
    let mut phone = Phone::new(&BOOKING.replace("language: en", "language: ja"), false);
    assert!(phone.turn("お電話ありがとうございます。").contains("AIアシスタント"));
    assert!(phone.turn("19時は満席ですが、20時でしたらご案内できます。").starts_with("はい、大丈夫です。"));
    assert_eq!(phone.turn("お名前をお願いします。"), "名前はAlex Morganです。");
    assert_eq!(phone.turn("ご予約を承りました。"), "ありがとうございました。 失礼いたします。");
    let result = phone.record().result;
    assert_eq!((result.complete, &result.fields["time"]), (true, &json!("20:00")));
}

#[test]
fn first_sentences_of_usual_replies_are_rendered_ahead() {
    for line in
        ["What day?", "How many people?", "Your name, please?", "How about eight?", "How about nine?", "You're booked."]
    {
        let mut phone = Phone::asked(BOOKING);
        let (ready, before) = (Phone::new(BOOKING, false).prepared, phone.heard.len());
        phone.turn(line);
        assert!(ready.contains(&phone.heard[before]), "{line}: {}", phone.heard[before]);
    }
}

#[test]
fn refuses_a_job_that_it_cannot_do() {
    let refusal = |contract: &str| BuiltIn::new(Arc::new(Contract::parse(contract).unwrap()), TODAY).unwrap_err();
    assert_eq!(refusal(&BOOKING.replace("reserve: true", "reserve: false")), Unsupported::MayNotReserve);
    assert_eq!(refusal("goal: booking"), Unsupported::NothingRequired);
    let vague = "{goal: table, input: {date: 03/04/2027}, require: {date: true, confirmed: true}, permissions: {reserve: true}}";
    assert_eq!(refusal(vague), Unsupported::Input("date".into()));
    assert_eq!(refusal(&BOOKING.replace(".reservation", ".cancel")), Unsupported::Goal("restaurant.cancel".into()));
}

const RECEPTION: &str = r#"
goal: phone.reception
language: en
input: {parking: free behind the building}
fields: {name: name}
require: {date: true, time: true, partySize: true, name: true, confirmed: true}
constraints: {time: {gte: "18:00", lte: "21:00"}, partySize: {lte: 6}}
"#;
const HELLO: &str = "Hello, this is an AI assistant. This call is recorded.";
const NOTED: &str = "Thank you, I have taken that down. Goodbye.";

/// Plays a call that came in. Each of the callee's lines gets the reply beside it.
#[track_caller]
fn answered(contract: &str, greeting: &str, turns: &[(&str, &str)]) -> Verdict {
    let mut phone = Phone::new(contract, true);
    assert_eq!(phone.listen(), greeting);
    for (line, reply) in turns {
        assert_eq!(phone.turn(line), *reply, "after {line:?}");
    }
    phone.hang_up().result
}

#[test]
fn a_receptionist_collects_the_fields_refuses_what_is_not_allowed_and_reads_back() {
    let summary = |party: u32| {
        format!(
            "Let me read that back. That's September 3rd. That's 8 PM. That's {party} people. \
             The name is Maria Lopez. Have I got all of that?"
        )
    };
    let turns = [
        (
            "Hi, could I get a table on Friday at 10 pm?",
            "Sorry, I can't do 10 PM. It has to be between 6 PM and 9 PM. What time would you like instead?",
        ),
        ("Eight, then.", "How many people would that be for?"),
        ("Is there any parking?", "For the parking, it's free behind the building. How many people would that be for?"),
        (
            "Nine.",
            "Sorry, I can't do 9 people. It has to be for 6 people or less. How many people would you like instead?",
        ),
        ("Four.", "May I have your name, please?"),
        ("It's Maria Lopez.", &summary(4)),
        ("No, make it five people.", &summary(5)),
        ("Yes, that's right.", NOTED),
    ];
    let greeting = format!("{HELLO} How can I help you?");
    let verdict = answered(RECEPTION, &greeting, &turns);
    let fields =
        json!({"date": "2027-09-03", "time": "20:00", "partySize": 5, "name": "Maria Lopez", "confirmed": true});
    assert_eq!((verdict.complete, json!(verdict.fields)), (true, fields));
    assert!(!answered(RECEPTION, &greeting, &turns[..7]).complete);
}

#[test]
fn a_receptionist_answers_in_japanese() {
    let turns = [
        ("9月12日の19時に予約したいのですが。", "人数は何名になりますでしょうか。"),
        ("8名です。", "申し訳ありません、8名はお受けできません。 6名以下でしたら可能です。 人数は何名になさいますか？"),
        ("では6名で。", "お名前を教えていただけますか。"),
        (
            "田中と申します。",
            "復唱いたします。 お日にちは9月12日。 お時間は19時。 人数は6名。 お名前は田中様。 以上でお間違いないでしょうか？",
        ),
        ("はい、大丈夫です。", "ありがとうございます、承りました。 失礼いたします。"),
    ];
    let greeting = "お世話になります、AIアシスタントです。 この通話は録音されています。 ご用件をお伺いできますか？";
    assert!(answered(&RECEPTION.replace("language: en", "language: ja"), greeting, &turns).complete);
}

#[test]
fn a_call_with_no_contract_takes_a_message() {
    let contract = "{goal: phone.inbound, language: en}";
    let greeting = format!("{HELLO} I can take a message. May I have your name, please?");
    let summary = |name: &str| {
        format!(
            "Let me read that back. The name is {name}. The message is: Tell him to wait, I'll be there at five. \
             Have I got all of that?"
        )
    };
    let start = [
        ("This is Marie.", "What is the message?"),
        ("Tell him to wait, I'll be there at five.", "What is the phone number?"),
    ];
    let rest = [
        ("202-555-0143.", "Just to be sure. Is the phone number two zero two, five five five, zero one four three?"),
        ("Yes.", &summary("Marie")),
        ("No.", "Which part should I change?"),
        ("The name.", "May I have your name, please?"),
        ("Maria.", &summary("Maria")),
        ("Yes.", NOTED),
    ];
    let verdict = answered(contract, &greeting, &[&start[..], &rest].concat());
    let fields = json!({"who": "Maria", "message": "Tell him to wait, I'll be there at five.", "phone": "2025550143"});
    assert_eq!((verdict.complete, json!(verdict.fields)), (true, fields));

    let withheld = [("No.", "What is the phone number?"), ("No, he has it.", &summary("Marie")), ("Yes.", NOTED)];
    let verdict = answered(contract, &greeting, &[&start[..], &withheld].concat());
    assert_eq!((verdict.missing, verdict.fields.len()), (vec!["phone".into()], 2));
}

#[test]
fn a_message_is_taken_in_japanese() {
    let contract = "{goal: phone.inbound, language: ja}";
    let greeting = "お世話になります、AIアシスタントです。 この通話は録音されています。 ご伝言をお預かりいたします。 お名前を教えていただけますか。";
    let turns = [
        ("佐藤です。", "ご用件を教えていただけますか。"),
        (
            "明日は休みます。電話番号は090-5555-0143です。",
            "念のため確認いたします。 電話番号は、ゼロ・キュウ・ゼロ、ゴー・ゴー・ゴー・ゴー、ゼロ・イチ・ヨン・サン、でしょうか？",
        ),
        (
            "はい。",
            "復唱いたします。 お名前は佐藤様。 ご用件は、明日は休みます。 電話番号は090-5555-0143です。 以上でお間違いないでしょうか？",
        ),
        ("はい、間違いありません。", "ありがとうございます、承りました。 失礼いたします。"),
    ];
    assert!(answered(contract, greeting, &turns).complete);
}

#[test]
fn a_message_is_delivered_repeated_and_acknowledged() {
    let contract = "{goal: phone.message, language: en, input: {message: Your bike is ready. We close at six.}}";
    let message = "I have a message for you. Your bike is ready. We close at six. Did you get that message?";
    let mut phone = Phone::new(contract, false);
    assert_eq!(phone.turn("Hello?"), format!("{HELLO} {message}"));
    assert_eq!(phone.turn("Sorry, could you repeat that?"), message);
    assert_eq!(phone.turn("No."), message);
    assert_eq!(phone.turn("Got it, thanks."), "Thank you very much. Goodbye.");
    assert!(phone.record().result.complete);

    let mut phone = Phone::new(contract, false);
    phone.turn("Hello?");
    assert!(!phone.record().result.complete);

    let mut phone = Phone::new("{goal: phone.message, input: {message: 自転車の修理が終わりました。}}", false);
    assert!(
        phone.turn("もしもし。").ends_with("自転車の修理が終わりました。 ご伝言は以上ですが、伝わりましたでしょうか？")
    );
    assert_eq!(phone.turn("はい、わかりました。"), "ありがとうございました。 失礼いたします。");
    assert!(phone.record().result.complete);

    let wordless = Arc::new(Contract::parse("goal: phone.message").unwrap());
    assert_eq!(BuiltIn::new(wordless, TODAY).err(), Some(Unsupported::NoMessage));
    let endless = Arc::new(Contract::parse(&contract.replace("Your bike", &"Your bike ".repeat(300))).unwrap());
    assert_eq!(BuiltIn::new(endless, TODAY).err(), Some(Unsupported::LongMessage));
}

#[test]
fn a_garbled_question_is_asked_for_again_only_once() {
    let mut phone = Phone::new(BOOKING, false);
    phone.turn("Hello, how can I help you?");
    phone.confidence = 0.6;
    let replies = [(); 2].map(|()| phone.turn("Which is your flarn of the wembles?"));
    assert_eq!(replies.each_ref().map(|reply| reply.contains("say that again")), [true, false], "{replies:?}");
}
