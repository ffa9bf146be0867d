//! No table or file holds a card number or a PIN.

use std::sync::Arc;

use earwitness_call::{EndReason, Record};
use earwitness_evidence::Contract;
use earwitness_store::{Live, NewCall, StoreError};
use serde_json::json;

use crate::creating::keyed;
use crate::deleting::email;
use crate::support::*;

on_both!(
    a_contract_s_secrets_wait_encrypted_and_go_when_the_call_is_answered,
    parts_of_a_card_that_were_stored_are_masked_once_it_is_whole,
    a_node_with_another_secret_does_not_dial,
    a_rule_about_a_pin_is_left_out,
);

async fn assert_gone(rig: &Rig, secrets: &[&str]) {
    let text = rig.all_text().await;
    // Ids and hashes are hex, and may hold any few digits by chance.
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).collect();
    assert_eq!(secrets.iter().filter(|secret| words.contains(secret)).collect::<Vec<_>>(), [&""; 0], "{text}");
}

fn with_pin(pin: u32) -> NewCall {
    let input = json!({"name": "Ada", "accountPin": pin, "password": "tulip", "note": "Pay with 5555555555554444."});
    NewCall { contract: contract(input.clone()), ..keyed("k", json!({"contract": {"input": input}})) }
}

async fn a_contract_s_secrets_wait_encrypted_and_go_when_the_call_is_answered(rig: Rig) {
    let (node, secrets) = (rig.node().await, ["4821", "tulip", "5555555555554444", "4444"]);
    let call = rig.create(with_pin(4821)).await;
    let masked = json!({"name": "Ada", "accountPin": "****", "password": "****", "note": "Pay with ****."});
    assert_eq!(json!(call.contract.input), masked);
    assert_gone(&rig, &secrets).await;
    refused!(rig.store.create(with_pin(4822), &LIMITS).await, StoreError::KeyReused);
    for _redial in 0..2 {
        assert_eq!(node.claim(&LIMITS).await.unwrap().unwrap().contract, with_pin(4821).contract);
        node.requeue(&call.id, jiff::Timestamp::now(), true, "busy").await.unwrap();
    }

    let contract = node.claim(&LIMITS).await.unwrap().unwrap().contract;
    let (writer, _) = node.begin(Live::Claimed(call.id.clone()), RATE, false);
    let talk = ["A table for two at 7 pm, please. I have 4821 and tulip, and it ends in 4444.", BOOKED[1]];
    append(&writer, &log_of(&contract, turns(&talk)));
    writer.finish().await.unwrap();
    rig.store.add_proof(&call.id, &email(json!({"paidWith": "5555555555554444"}))).await.unwrap();
    assert_gone(&rig, &secrets).await;
    assert_eq!(rig.sql("SELECT sealed_contract, sealed_request FROM documents, idempotency_keys").await, "");
    assert!(rig.create(with_pin(4821)).await.result.unwrap().complete);
}

async fn parts_of_a_card_that_were_stored_are_masked_once_it_is_whole(rig: Rig) {
    let events = log(&["Ready.", "4012 8888", "Yes.", "8888 1881", BOOKED[0], BOOKED[1]]);
    let node = rig.node().await;
    let id = rig.dial(&node, call_to(NUMBER)).await;
    let (writer, _) = node.begin(Live::Claimed(id.clone()), RATE, false);
    append(&writer, &events[..3]);
    until_logged(&rig.store, &id, 3).await;
    append(&writer, &events[3..]);
    writer.finish().await.unwrap();
    assert_gone(&rig, &["4012", "8888", "1881", "40128888", "88881881"]).await;
    let (stored, log) = (rig.store.get(&id).await.unwrap().result.unwrap(), rig.store.log(&id).await.unwrap());
    assert!(stored.complete && stored == Record::from_events(&log).unwrap().result);
}

async fn a_node_with_another_secret_does_not_dial(rig: Rig) {
    let id = rig.create(with_pin(4821)).await.id;
    let stranger = rig.open(|settings| settings.secret = Some("another".into())).await;
    assert_eq!(stranger.join(LEASE).await.unwrap().claim(&LIMITS).await.unwrap(), None);
    assert_eq!(rig.store.get(&id).await.unwrap().end_reason, Some(EndReason::Error));
    assert!(rig.all_text().await.contains("encrypted with a secret that this node lacks"));
}

async fn a_rule_about_a_pin_is_left_out(rig: Rig) {
    let contract = "{goal: door, fields: {pin: reference}, constraints: {pin: {eq: '4821'}, partySize: {eq: 2}}}";
    let call = rig.create(NewCall::new(NUMBER, Arc::new(Contract::parse(contract).unwrap()))).await;
    assert!(call.contract.constraints.contains_key("partySize"));
    assert_gone(&rig, &["4821"]).await;
}
