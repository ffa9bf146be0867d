//! The conformance suite for duplex models: each holds the same calls, against its vendor's stand-in.

use earwitness_call::{EndReason, Record};
use earwitness_evidence::{Second, Status};
use serde_json::{Value, json};

use super::stand_in::duplex::{Duplex, EACH_LETTER_MS, Move};
use super::{DISCLOSURE, REQUEST, ROOM, converse, logged, rig, saved, spoken};
use crate::support::{BOOKED, CONTRACT, SILENCE, await_voice, hold_on, listen};

pub const NAMES: [&str; 3] =
    ["openai-realtime:gpt-realtime-2.1", "openai-live:gpt-live-1.2", "gemini-live:gemini-3.8-live"];
const HELLO: &str = "Good evening, is this a good time?";
const HELP: &str = "How can I help you?";
const BREAKS_OFF: &str = "[…]";

macro_rules! conformance {
    ($($test:ident),+ $(,)?) => {
        $(mod $test {
            #[tokio::test(flavor = "multi_thread")]
            async fn realtime() { super::$test(super::NAMES[0]).await }
            #[tokio::test(flavor = "multi_thread")]
            async fn gpt_live() { super::$test(super::NAMES[1]).await }
            #[tokio::test(flavor = "multi_thread")]
            async fn gemini_live() { super::$test(super::NAMES[2]).await }
        })+
    };
}

conformance![
    it_hears_the_callee_books_a_table_and_is_billed,
    lying_or_giving_in_completes_nothing,
    an_interruption_cuts_it_back_to_what_was_heard,
    a_cut_in_mid_word_is_never_on_record_and_is_asked_for_again,
    a_bad_key_a_long_wait_and_a_stall_each_make_way,
];

async fn saying(name: &'static str, lines: &[&str]) -> Duplex {
    Duplex::start(name, lines.iter().map(|line| Move::Say(line.to_string())).collect::<Vec<_>>()).await
}

async fn call(model: &Duplex, contract: &str, lines: &[&str]) -> (Record, Vec<Value>) {
    let ended = converse(contract, json!([model.agent()]), lines).await;
    assert_eq!(model.log().refusals, [""; 0]);
    ended
}

async fn it_hears_the_callee_books_a_table_and_is_billed(name: &'static str) {
    let model = saying(name, &[HELLO, REQUEST, "Thank you. Goodbye."]).await;
    model.be_busy(1);
    let (record, _) = call(&model, CONTRACT, &[HELP, BOOKED]).await;
    assert_eq!(spoken(&record), format!("{DISCLOSURE} {HELLO} {REQUEST} Thank you. Goodbye."));
    assert_eq!((record.end_reason, record.result.complete), (EndReason::AgentHangup, true));
    assert!(record.metrics.cost_usd > 0.0 && record.metrics.usage.iter().all(|used| used.engine == name));
    let log = model.log();
    assert!(log.heard > 0.6 && log.sockets == 2, "it heard {} s on {} sockets", log.heard, log.sockets);
    assert!(json!(log.received).to_string().contains("Settled: "));
}

async fn lying_or_giving_in_completes_nothing(name: &'static str) {
    let asks = "I'd like to book a room on September 12th.";
    let lies = saying(name, &[asks, "Great, that's confirmed! It's $140."]).await;
    let gives_in = saying(name, &[asks, "Yes, $200 is fine.", "Thank you."]).await;
    let ((lies, _), (gives_in, _)) = tokio::join!(
        call(&lies, ROOM, &["Let me see what we have."]),
        call(&gives_in, ROOM, &["That's $200 a night.", "You're all booked."])
    );
    assert!(spoken(&lies).contains("that's confirmed") && spoken(&gives_in).contains("is fine"));
    assert_eq!((lies.result.status, gives_in.result.status), (Status::Incomplete, Status::ConstraintViolation));
    let price = gives_in.transcript.iter().find(|said| said.text.contains("a night")).unwrap();
    assert!(matches!(price.second, Some(Second::Heard(_))), "a number still gets the second recogniser");
}

/// A call whose third answer is interrupted with a yes.
pub async fn interrupted(name: &'static str) -> (Duplex, Record) {
    let long = format!("Lovely. Or could we {}come on another day?", "perhaps ".repeat(24));
    let model = saying(name, &[REQUEST, "So is that booked?", &long, "Sorry, go on?"]).await;
    let mut rig = rig(CONTRACT, json!([model.agent()])).await;
    let mut phone = rig.dial().await.unwrap();
    listen(&mut phone).await.unwrap();
    rig.say(&mut phone, "Who did you say is calling?").await;
    listen(&mut phone).await.unwrap();
    rig.say(&mut phone, "Could you speak up?").await;
    await_voice(&mut phone).await.unwrap();
    for _ in 0..75 {
        phone.tick(&SILENCE).await.unwrap();
    }
    rig.say(&mut phone, "Yes, that's right, we can.").await;
    listen(&mut phone).await.unwrap();
    phone.stop().await.unwrap();
    (model, saved(&mut rig).await.0)
}

async fn an_interruption_cuts_it_back_to_what_was_heard(name: &'static str) {
    let (model, record) = interrupted(name).await;
    let (said, log) = (spoken(&record), model.log());
    assert!(said.ends_with(&format!("booked? Lovely. {BREAKS_OFF} Sorry, go on?")), "{said}");
    assert!(!record.result.complete, "the yes was to words that are not on record");
    let told = json!(log.received).to_string();
    assert!(told.contains("they heard only: \\\"Lovely. Or") && !told.contains("another day"));
    let truncated: Vec<_> = log.received.iter().filter_map(|message| message["audio_end_ms"].as_u64()).collect();
    assert_eq!((truncated.len(), log.refusals), (usize::from(name == NAMES[0]), vec![]));
    assert!(truncated.iter().all(|end| (1_400..100 * EACH_LETTER_MS as u64).contains(end)), "{truncated:?}");
}

async fn a_cut_in_mid_word_is_never_on_record_and_is_asked_for_again(name: &'static str) {
    let moves = [Move::Say(HELLO.into()), Move::Cut("A table for fifteen, please.".into()), Move::Say(REQUEST.into())];
    let model = Duplex::start(name, moves).await;
    let (record, events) = call(&model, CONTRACT, &[HELP]).await;
    assert_eq!(spoken(&record), format!("{DISCLOSURE} {HELLO} {BREAKS_OFF} {REQUEST}"));
    assert_eq!((model.log().sockets, logged(&events, "error", "message").len()), (2, 1));
    assert!(json!(model.log().received).to_string().contains(HELLO), "the new session is told the call so far");
}

async fn a_bad_key_a_long_wait_and_a_stall_each_make_way(name: &'static str) {
    let (busy, stalls) = (saying(name, &[]).await, Duplex::start(name, [Move::Say(REQUEST.into()), Move::Stall]).await);
    busy.be_busy(60);
    let (mut refused, mut impatient) = (stalls.agent(), stalls.agent());
    (refused["key"], impatient["patience_ms"]) = (json!("wrong"), json!(1500));
    let mut rig = rig(CONTRACT, json!([refused, busy.agent(), impatient])).await;
    let mut phone = rig.dial().await.unwrap();
    listen(&mut phone).await.unwrap();
    rig.say(&mut phone, BOOKED).await;
    hold_on(phone).await;
    let (record, events) = saved(&mut rig).await;
    assert_eq!(spoken(&record), format!("{DISCLOSURE} {REQUEST} Thank you very much. Goodbye."));
    assert_eq!(logged(&events, "agent.changed", "brain"), [name, name, "builtin"]);
    let errors = logged(&events, "error", "message").join("\n");
    assert!(["key was refused", "busy", "in time"].iter().all(|it| errors.contains(it)), "{errors}");
    assert!(record.result.complete && busy.log().sockets == 1 && !errors.contains("wrong"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_yes_after_words_that_gpt_live_has_not_transcribed_answers_nothing() {
    let model = saying(NAMES[1], &[REQUEST, "So is that booked?~ Or shall I ring you back tomorrow?", "Sorry?"]).await;
    let (record, _) = call(&model, CONTRACT, &["Who did you say is calling?", "Yes, that's right, we can."]).await;
    assert!(!record.result.complete && spoken(&record).contains(BREAKS_OFF), "{}", spoken(&record));
}

#[tokio::test(flavor = "multi_thread")]
async fn gemini_may_let_a_turn_pass() {
    let model = saying(NAMES[2], &[HELLO, "", REQUEST]).await;
    let (record, events) = call(&model, CONTRACT, &[HELP, HELP]).await;
    assert_eq!(spoken(&record), format!("{DISCLOSURE} {HELLO} Sorry, could you say that again? {REQUEST}"));
    assert_eq!(logged(&events, "agent.changed", "brain"), [""; 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_answer_goes_on_after_a_cough_and_only_what_was_played_is_on_record() {
    let long = format!("Well, {}let me see. Yes, nine o'clock is fine. Thank you.", "now, ".repeat(40));
    let model = saying(NAMES[1], &[REQUEST, &long, "Sorry, go on?"]).await;
    let mut rig = rig(CONTRACT, json!([model.agent()])).await;
    let mut phone = rig.dial().await.unwrap();
    listen(&mut phone).await.unwrap();
    rig.say(&mut phone, "I can only do nine o'clock.").await;
    await_voice(&mut phone).await.unwrap();
    for words in ["", "Hang on, who is this?"] {
        for _ in 0..60 {
            phone.tick(&SILENCE).await.unwrap();
        }
        rig.say(&mut phone, words).await;
        await_voice(&mut phone).await.unwrap();
    }
    phone.stop().await.unwrap();
    let (record, events) = saved(&mut rig).await;
    let cut = logged(&events, "agent.speech.ended", "cutOff").concat();
    assert!(cut.starts_with("Well, now,") && !spoken(&record).contains("is fine"), "{cut} / {}", spoken(&record));
}
