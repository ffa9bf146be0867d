//! Numbers as two recognisers hear them. In these scripts `< A | B` gives the two readings of the callee's turn,
//! `< A` one that both share, and `< A | -` one with no second reading. `~` before a reading marks a low score,
//! `< =123#` is a keypad entry, and `> ?` is the caller asking the question that is due.

use std::sync::Arc;

use earwitness_evidence::{
    Asr, Connection, Contract, Engine, FieldState, Kind, Reading, Second, Source, Utterance, Value, agreed_value,
};
use proptest::prelude::*;
use serde_json::json;

use super::{Job, TABLE, TODAY, utterances};

const ORDER: Job = Job {
    contract: "{goal: order, language: en, require: {price: true, reference: true, confirmed: true}}",
    opening: "> I'd like to order 3 cases of paper. What is the price?",
};
const BOOKED: Job = Job {
    contract: "{goal: table, language: en, require: {time: true, confirmed: true, reference: true}}",
    opening: "> I'd like to book a table at 7 PM. < You're booked for 7 PM. > What is the reference number?",
};
const CALL_BACK: Job =
    Job { contract: "{goal: ask, language: en, require: {phone: true}}", opening: "> What is the phone number?" };
const YOYAKU: Job = Job {
    contract: "{goal: table, require: {time: true, confirmed: true, reference: true}}",
    opening: "> 19時で予約をお願いします。 < ご予約を承りました。 > 予約番号を教えていただけますか。",
};

/// Plays `script` as speech, and returns what the engine made of its last turn.
pub fn speak(engine: &mut Engine, script: &str) -> Reading {
    let score = |text: &str| if text.starts_with('~') { 0.3 } else { 0.9 };
    let mut reading = Reading::default();
    for mut utterance in utterances(script) {
        let written = utterance.text.clone();
        let (first, second) = written.split_once(" | ").unwrap_or((&written, &written));
        match (utterance.source, first.strip_prefix('=')) {
            (Source::Caller, _) if first == "?" => {
                utterance.text = engine.checks().first().map_or("Hm.".into(), |check| check.question.clone())
            }
            (Source::Caller, _) => {}
            (Source::Callee, Some(keys)) => utterance = Utterance { text: keys.into(), keyed: true, ..utterance },
            (Source::Callee, None) => {
                let heard = (second != "-").then(|| second.trim_start_matches('~').to_owned());
                utterance.text = first.trim_start_matches('~').into();
                utterance.asr = Some(Asr { primary: score(first), secondary: heard.as_ref().map(|_| score(second)) });
                utterance.second = Some(heard.map_or(Second::Missing, Second::Heard));
            }
        }
        reading = engine.hear(utterance);
    }
    reading
}

fn after(job: Job, script: &str) -> Engine {
    let mut engine = Engine::new(Arc::new(Contract::parse(job.contract).unwrap()), TODAY);
    speak(&mut engine, &format!("{} {script}", job.opening));
    engine
}

/// A field's value, or else its reason and the values that that is about.
pub fn state(engine: &Engine, field: &str) -> String {
    let verdict = engine.verdict(Connection::Completed);
    let plain = |value: &serde_json::Value| value.as_str().map_or(value.to_string(), str::to_owned);
    match verdict.open.get(field) {
        Some(open) => {
            [open.reason.clone()].into_iter().chain(open.values.iter().map(plain)).collect::<Vec<_>>().join(" ")
        }
        None => verdict.fields.get(field).map_or("none".into(), plain),
    }
}

/// Each line is a script, `=>`, and what `seen` should then give.
#[track_caller]
fn check_by(job: Job, before: &str, lines: &str, seen: impl Fn(&Engine) -> String) {
    let cases = lines.lines().filter_map(|line| line.split_once("=>"));
    let wrong: Vec<String> = cases
        .map(|(script, expected)| (script.trim(), expected.trim(), seen(&after(job, &format!("{before} {script}")))))
        .filter(|(_, expected, got)| expected != got)
        .map(|(script, expected, got)| format!("{script}\n   got: {got}\n  want: {expected}"))
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[track_caller]
fn check(job: Job, field: &str, before: &str, lines: &str) {
    check_by(job, before, lines, |engine| state(engine, field));
}

#[test]
fn two_readings_are_compared_by_value() {
    let lines = "
        < It's 48213. | it's four eight two one three => 48213
        < Your reference is 4, 8, 2. 1, 3. | Your reference is 482-13. => 48213
        < 0-44. 19. | It's oh double four one nine => 04419
        < 48,213. | forty eight, twenty one, three => 48213
        < It's B as in Bravo, 7, 2, K. | IT'S B IS IN BRAVO SEVEN TWO KILO => B72K
        < It's T as entango, V is in Bravo, 1. Four, zero, five. => TB1405
        < The reference is 48213, and the price is $95. | the reference is 48213 and the price is 95 dollars => 48213
        < The reference is 48213, sorry, 48219. | The reference is 48213, sorry, 48219. => 48219
        < It's 48213. | It's 48913. => disputed 48213 48913
        < It's 48213. | It's 4821. => disputed 48213 4821
        < It's 48213. | - => unchecked 48213
        < It's 48213. | It's for Kate. => unchecked 48213
        < ~It's 48213. | It's 48213. => unchecked 48213
        < It's 48213. | ~It's 48213. => unchecked 48213
        < It's for Kate. | It's 48213. => unchecked 48213
        < The reference is for 8213. => unchecked 48213
        < It's 4 8 to 1 3. => unchecked 48213
        < One moment, please. => never_mentioned";
    check(BOOKED, "reference", "", lines);
    let lines = "
        < That's $95. | that's ninety five dollars => offered 95
        < It's fifteen dollars, one five. | It's $15, 1, 5. => offered 15
        < It's fifty dollars, one five. => unchecked 15
        < That's $15. | That's $50. => disputed 15 50
        < That's $95. | That's 95 euros. => disputed 95 95
        < That's $1250. | That's twelve fifty dollars. => disputed 1250 12.5";
    check(ORDER, "price", "", lines);
    let lines = "
        < How about eight? | How about 8? > Yes, that works. => 20:00
        < How about eight? | How about nine? > Yes, that works. => disputed 20:00 21:00
        < You're booked for seven. | - => 19:00
        < You're booked at seven. | You're booked at eleven. => disputed 19:00 23:00
        < You're booked. < Sorry, make that late. | Sorry, make that eight. => disputed 20:00 19:00";
    check(TABLE, "time", "", lines);
    assert_eq!(
        agreed_value(Kind::Phone, "(202) 555-0143", "two oh two, 555. 01 43", TODAY),
        Some(Value::Text("2025550143".into()))
    );
    assert_eq!(agreed_value(Kind::Reference, "One moment.", "one moment", TODAY), None);
}

#[test]
fn nothing_that_the_agent_says_clears_a_doubt() {
    let lines = "
        > Yes, that works. => disputed 15 50
        > Yes, that works. $15, please. => disputed 15 50
        > Yes, that works. $15, please. < Okay. => disputed 15 50
        > $15, please. < Sure, $15. | - => disputed 15 50
        > $15, please. Is the order confirmed? < Yes. => disputed 15 50
        > Did you say $55? < Yes. => disputed 15 50
        > Was it $15 or $50? < Yes. => disputed 15 50
        > Just to be sure. < Yes. => disputed 15 50
        > So that's $50, right? < Yes. => 50
        > Could you do $12? < Yes, that's fine. => 12";
    check(ORDER, "price", "< That's $15. | That's $50.", lines);
    let lines = "> The reference number is 4 8 2 1 9, is that right? < Yes. => unchecked 48213
        > The reference number is 4 8 2 1 3, is that right? < Yes. => 48213
        > Is the reference number four eight two < Yes. => unchecked 48213";
    check(BOOKED, "reference", "< It's 48213. | -", lines);
}

#[test]
fn a_confirmation_waits_for_a_term_that_is_in_doubt() {
    let lines = "
        => awaits_terms
        > Thank you. < You're all set. => awaits_terms
        > ? < Yes. => true
        > ? < No, eleven. > ? < Yes. => awaits_terms";
    check(TABLE, "confirmed", "< You're booked at seven. | You're booked at eleven.", lines);
    // A yes or a no to a read-back is about the number, and not the booking.
    check(
        BOOKED,
        "confirmed",
        "< It's 48213. | -",
        "> ? < No, that's not right. => true\n> ? < No, sorry, we can't take the booking. => retracted",
    );
    check(ORDER, "confirmed", "< That's $95. | -", "> ? < Yes, that's right. => not_stated");
}

#[test]
fn answers_to_a_read_back_of_a_code() {
    let lines = "
        < Yes. | - => 48913
        < That's right. => 48913
        < Yep, that's the one. Anything else? => 48913
        < Yes, 48913. => 48913
        < Yes, 48913. | Yes, 4891. => 48913
        < Yes. > Goodbye. < 48913. | - => 48913
        < ~Yes. | Yes. => 48913
        < ~Yes. | - => unchecked 48913
        < Yes. | No. => unchecked 48913
        < Yes, 48913. | Yes, 48213. => disputed 48913 48213
        < I think so. => unchecked 48913
        < Yes, but the last part is off. => unchecked 48913
        < Okay, let me read it again. => unchecked 48913
        < Sorry? => unchecked 48913
        < 48913. => unchecked 48913
        < One three. => unchecked 48913
        < V. O. => unchecked 48913
        < No. => misheard
        < That's wrong. => misheard
        < No, it's five, not nine. => unchecked 48513
        < No, not nine, five. => unchecked 48513
        < No, it's five, not nine. > ? < Yes. => 48513
        < No, five. => unchecked 48513
        < The last digit is a 7. => disputed 48917 48913
        < No, the last digit is a 7. => unchecked 48917
        < No, the last two digits are 3 1. => unchecked 48931
        < No, the third one is a two. => unchecked 48213
        < No, it starts with a 5. => unchecked 58913
        < No, 9 1 4. => unchecked 48914
        < No, it's 48213. => 48213
        < No, it's 48213. | No, it's 48513. => disputed 48213 48513
        < No, it's 48913. => unchecked 48913
        < No. < It's 48213. => 48213
        < Yes. < Oh wait, the last digit is a 7. => disputed 48917 48913";
    check(BOOKED, "reference", "< It's 48913. | - > ?", lines);
    let lines = "
        < No, B as in bravo. => unchecked B7251
        < B as in bravo. => disputed B7251 D7251
        < No, B, not D. => unchecked B7251
        < No, the first letter is B for bravo. > ? < Correct. => B7251";
    check(BOOKED, "reference", "< It's D 7 2 5 1. | - > ?", lines);
    let spelled = "< It's ellison limer, Zia Zanzulu, 6640. => unchecked LZ6640
        < Espia zeneco, Villa Zenbrovo 6640. => unchecked EB6640";
    check(BOOKED, "reference", "< It's LD6640. | - > ? < No. > ?", spelled);
    let taken_back = "< Yes. < No, sorry, that's not the right number. => never_mentioned
        < Yes. > Thank you. Goodbye. < 48213. Actually, no, that's not the right number. => unchecked 48213";
    check(BOOKED, "reference", "< It's 48213. > ?", taken_back);
    // Both recognisers may share a mistake.
    check(BOOKED, "reference", "< It's 8213. > ?", "< No. => misheard\n< No, 48213. => 48213\n< Pardon? => 8213");
}

#[test]
fn answers_to_a_read_back_of_an_amount() {
    let lines = "
        < Yes. => 50
        < No, fifteen, one five. => offered 15
        < No, fifty, one five. => unchecked 15
        < No, one five. => offered 15
        < No, it's $50. => unchecked 50
        < Now, that's right. => misheard
        < No, it's $15, not $50. | - > ? < That's it. => 15
        < Yes, and your reference is 48213. => 50";
    check(ORDER, "price", "< That's $50. | - > ?", lines);
    check(ORDER, "reference", "< That's $50. | - > ?", "< Yes, and your reference is 48213. => 48213");
    check(ORDER, "price", "< That's $149. | - > ?", "< No, five, not nine. => unchecked 145");
    // A rival to what we asked for is still ours to take or leave.
    check(TABLE, "time", "< How about eight? | - > ? < Yes.", "=> offered 20:00\n> 8 PM, please. => 20:00");
}

#[test]
fn a_repeat_counts_only_with_the_other_recogniser() {
    let lines = "
        < It's 48913. | - => 48913
        < It's 48213. | - => disputed 48213 48913
        < ~It's 48913. | - => disputed 48913 48213
        < It's 48913. | It's 48213. => disputed 48913 48213";
    check(BOOKED, "reference", "< It's 48213. | It's 48913. > Sorry, could you say that again?", lines);
}

#[test]
fn the_doubtful_part_is_asked_for_alone() {
    let lines = "
        < It's 48213. | It's 48913. > ? < Two. => 48213
        < It's 48213. | It's 48913. > ? < It was a nine. => 48913
        < It's 48213. | It's 48913. > ? < Nine. | Five. => disputed 48913 48513 48213
        < It's 48213. | It's 48913. > ? < Neither, it's a five. => disputed 48513 48213 48913
        < It's 48213. | It's 48913. > ? < The second one. => disputed 48913 48213
        < It's 48213. | It's 48913. > ? < Yes. => disputed 48213 48913
        < It's 48213. | It's 48913. > ? < 4 8 9 1 3. => 48913
        < It's 482137. | It's 482173. > ? < Seven three. => 482173";
    check(BOOKED, "reference", "", lines);
}

#[test]
fn a_code_in_pieces_is_joined_and_read_back() {
    let lines = "
        < It's 4 8 2. < 1 3 7. => disputed 482137 482
        < It's 4 8 2. > Okay. < 1 3 7. > ? < Yes. => 482137
        < It's 4 8 2. > ? < Yes, and then 1 3 7. > ? < Yes. => 482137
        < It's 4 8 2. < 4 8 2 1 3 7. => 482137
        < It's 48213. < See you at seven. => 48213";
    check(BOOKED, "reference", "", lines);
    let lines = "
        < It's 2 0 2. => unchecked 202
        < It's 2 0 2. > ? < 5 5 5. > ? < 0 1 4 3. > ? < That's correct. => 2025550143";
    check(CALL_BACK, "phone", "", lines);
}

#[test]
fn the_questions_go_from_the_part_to_each_digit_to_the_keypad() {
    let question = |engine: &Engine| engine.checks().first().map(|check| check.question.clone()).unwrap_or_default();
    let lines = "
        < It's 48213. | It's 48913. => Was the third digit two, or nine?
        < It's 482137. | It's 482173. => What were the last two digits?
        < It's 482137. | It's 842137. => What were the first two digits?
        < It's 4821370. | - => Is the reference number four eight two, one three seven zero?
        < It's B7251. => Is the reference number B as in Bravo, seven two five one?
        < It's 48213. > ? < Yes. =>
        < It's 48213. > ? < Hmm. => Please answer yes or no. Is the reference number four, eight, two, one, three?
        < It's 48213. > ? < No. => Could you give me the reference number one digit at a time?
        < It's 48213. > ? < No. > ? < 4 8 2 1 3. > ? < No. => Could you type the reference number on your keypad, then press pound?
        < It's B7251. > ? < No. => Could you spell the reference number, with a word for each letter?";
    check_by(BOOKED, "", lines, question);
    check_by(
        ORDER,
        "",
        "< It's $115. | - => Did you say $115, that's one one five?\n< It's $95. | - => Did you say $95?",
        question,
    );
    check_by(YOYAKU, "", "< 48213です。 | - => 予約番号は、ヨン・ハチ・ニー、イチ・サン、でしょうか？", question);
}

#[test]
fn keys_are_exact_once_the_entry_has_ended() {
    let stuck = "< It's 48213. > ? < No. > ? < 4 8 2 1 3. > ? < No. > ?";
    assert!(after(BOOKED, stuck).awaits_keys() && !after(BOOKED, "< It's 48213. > ?").awaits_keys());
    let lines = "< =48913# => 48913\n< =48913 => unchecked 48913\n< =48913 > ? < Yes. => 48913\n< =48213# => 48213\n< =# => misheard";
    check(BOOKED, "reference", stuck, lines);
    check(
        ORDER,
        "price",
        "< It's $50. | - > ? < No. > ? < Sorry what. > ? < It's $50. > ? < No. > ?",
        "< =15# => 15\n< =15*50# => 15.5",
    );
    check(TABLE, "time", "", "< =8# => proposed 19:00");
}

#[test]
fn japanese_is_checked_in_the_same_way() {
    let lines = "
        < 予約番号は48213です。 | 予約番号はヨン、ハチ、ニー、イチ、サンです。 => 48213
        < 48213です。 | 48913です。 => disputed 48213 48913
        < 48913です。 | - > ? < はい、そうです。 => 48913
        < 48913です。 | - > ? < はい、間違いありません。 => 48913
        < 48913です。 | - > ? < そうですわ、48913で間違いおまへん。 => 48913
        < 48913です。 | - > ? < 合っています。 => 48913
        < 48913です。 | - > ? < 違います。 => misheard
        < 48913です。 | - > ? < いいえ、9ではなく5です。 => unchecked 48513
        < 48913です。 | - > ? < いえ、最後は7です。 => unchecked 48917
        < 48213です。 | 48913です。 > ? < キュウです。 => 48913";
    check(YOYAKU, "reference", "", lines);
    check(YOYAKU, "confirmed", "", "< 48913です。 | - > ? < 違います。 => true");
}

#[test]
fn the_verdict_quotes_both_readings() {
    let verdict = after(ORDER, "< That's $15. | That's fifty dollars.").verdict(Connection::Completed);
    let prices = verdict.evidence.iter().filter(|evidence| evidence.field == "price");
    let quoted: Vec<_> = prices.map(|it| json!([it.value, it.span, it.note, it.verified])).collect();
    let expected = [
        json!([15, "$15", "the first recogniser's reading", false]),
        json!([50, "fifty dollars", "the second recogniser's reading", false]),
    ];
    assert_eq!(quoted, expected);
}

#[test]
fn only_a_new_number_asks_for_a_second_reading() {
    let needs =
        |job: Job, before: &str, text: &str| speak(&mut after(job, before), &format!("< {text} | -")).new_number;
    assert_eq!(needs(TABLE, "", "How about eight?"), Some(Kind::Time));
    assert_eq!(needs(TABLE, "", "Four people at seven, you're booked."), None);
    assert_eq!(needs(BOOKED, "< It's 48213. > ?", "Yes."), None);
    assert_eq!(needs(BOOKED, "< It's 48213. > ?", "No."), None);
    assert_eq!(needs(BOOKED, "< It's 48213. > ?", "No, the last one is a nine."), Some(Kind::Reference));
    assert_eq!(after(BOOKED, "").expects(), Some(Kind::Reference));
}

const TURNS: [&str; 22] = [
    "< It's 48213. | -",
    "< It's 48213. | It's 48913.",
    "< The price is $15. | The price is $50.",
    "< That's $15. | -",
    "< No, five, not nine. | -",
    "< The last digit is a 7. | -",
    "< 1 3 7. | -",
    "< ~It's 48213. | ~It's 48213.",
    "< No. | -",
    "< Your order is confirmed. | -",
    "< Your order is confirmed at $15, reference 48213. | -",
    "< Okay. | No.",
    "< Sorry, one moment. | -",
    "< 最後は７、ではなく…… | ー",
    "> ?",
    "> ?",
    "> Yes, that works.",
    "> $15, please.",
    "> Great, reference 48213. Thank you.",
    "> What is the reference number?",
    "> Can you confirm that the booking is made?",
    "> Sorry, could you say that again?",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::with_cases(1500) })]

    /// The two recognisers are never both sure of a value here, and the callee never says yes.
    #[test]
    fn one_recogniser_alone_never_settles_a_number(turns in prop::collection::vec(prop::sample::select(&TURNS[..]), 1..10)) {
        let introduced = turns.iter().position(|turn| turn.starts_with('<') && turn.contains("$15"));
        let ours = turns.iter().position(|turn| turn.starts_with("> $15") || turn.starts_with("> Great"));
        let engine = after(ORDER, &turns.join(" "));
        let is_open = |field| matches!(engine.field(field), FieldState::Open(_));
        // A value that the caller named first is no number of the callee's.
        prop_assume!(ours.is_none() || (introduced.is_some() && introduced < ours && !turns.contains(&TURNS[18])));
        prop_assert!(is_open("price") && is_open("reference"));
    }
}
