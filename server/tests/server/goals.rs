//! The `phone.*` goals, from the carrier's webhook or the API to the stored verdict.

use earwitness_call::Record;
use earwitness_evidence::Source;
use earwitness_sip_bridge::twilio::{StandInCall, StandInError};
use serde_json::json;

use crate::support::{CALLEE, Rig, dials, listen};

/// Answers each of the agent's turns with the next line, and waits for it to hang up.
async fn converse(rig: &mut Rig, mut call: StandInCall, lines: &[&str]) -> Record {
    for line in lines {
        listen(&mut call).await.unwrap();
        rig.say(&mut call, line).await;
    }
    assert!(matches!(listen(&mut call).await, Err(StandInError::HungUp { .. })));
    rig.saved().await.0
}

fn agent_said(record: &Record, words: &str) -> bool {
    record.transcript.iter().any(|said| said.source == Source::Caller && said.text.contains(words))
}

#[tokio::test(flavor = "multi_thread")]
async fn a_receptionist_takes_a_booking_and_reads_it_back() {
    let contract = "{goal: phone.reception, language: en, fields: {name: name}, \
        require: {date: true, partySize: true, name: true, confirmed: true}}";
    let mut rig = Rig::loading(contract, |_| {}).await;
    rig.open().await;
    let lines = ["I'd like a table for four people on September 12th.", "It's Maria Lopez.", "Yes, that's right."];
    let call = rig.dial().await.unwrap();
    let record = converse(&mut rig, call, &lines).await;
    let fields = json!({"date": "2027-09-12", "partySize": 4, "name": "Maria Lopez", "confirmed": true});
    assert_eq!((record.result.complete, json!(record.result.fields)), (true, fields));
    assert!(agent_said(&record, "The name is Maria Lopez."), "{:#?}", record.transcript);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_number_with_no_contract_takes_a_message() {
    let mut rig = Rig::answering(None.into(), |_| {}).await;
    rig.open().await;
    let lines = ["This is Maria.", "The parcel has arrived.", "202-555-0143.", "Yes.", "Yes."];
    let call = rig.dial().await.unwrap();
    let record = converse(&mut rig, call, &lines).await;
    let fields = json!({"who": "Maria", "message": "The parcel has arrived.", "phone": "2025550143"});
    assert_eq!((record.result.complete, json!(record.result.fields)), (true, fields));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_message_is_delivered_once_the_callee_says_that_they_have_it() {
    let (mut rig, twilio) = Rig::dialling(|_| {}).await;
    let contract = json!({"goal": "phone.message", "language": "en", "input": {"message": "Your bike is ready."}});
    let placed = rig.api.place(&json!({"to": CALLEE, "contract": contract})).await;
    let record = converse(&mut rig, twilio.answered().await, &["Got it, thanks."]).await;
    assert!(agent_said(&record, "Your bike is ready."), "{:#?}", record.transcript);
    assert_eq!(rig.api.once(&placed, "ended").await["result"]["complete"], true);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_goal_that_the_agent_cannot_do_is_refused_before_anyone_is_rung() {
    let (rig, twilio) = Rig::dialling(|_| {}).await;
    for (goal, words) in [
        ("phone.survey", "cannot do the goal `phone.survey`"),
        ("phone.message", "needs the words to say"),
        ("phone.reception", "requires nothing"),
    ] {
        let reply =
            rig.api.post("/v1/calls", &json!({"to": CALLEE, "contract": {"goal": goal, "language": "en"}})).await;
        assert!(reply.status == 422 && reply.text().contains(words), "{} {}", reply.status, reply.text());
    }
    assert_eq!(dials(&twilio, CALLEE), 0);
}
