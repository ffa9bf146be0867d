//! Claiming queued calls, so that nobody is dialled twice.

use std::collections::HashSet;

use earwitness_call::{EndReason, Record};
use earwitness_store::{Limits, NewCall, Node, Status, StoreError};
use futures_util::future::join_all;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::support::*;

on_both!(
    racing_nodes_claim_each_call_once_and_keep_to_the_limit,
    drafts_and_scheduled_calls_wait,
    a_number_is_in_one_call_at_a_time,
    redials_are_counted_and_limited,
    a_cancel_and_a_claim_never_both_win,
    a_number_blocked_while_its_call_waits_is_not_dialled,
    commands_reach_only_the_owner_once_and_in_order,
);

async fn claim_all(node: &Node, limits: &Limits) -> Vec<String> {
    let mut ids = Vec::new();
    while let Some(call) = node.claim(limits).await.unwrap() {
        assert_eq!((call.status, call.owner.as_deref()), (Status::Dialling, Some(node.id())));
        ids.push(call.id);
    }
    ids
}

async fn racing_nodes_claim_each_call_once_and_keep_to_the_limit(rig: Rig) {
    let mut nodes = Vec::new();
    for _ in 0..3 {
        nodes.push(rig.open(|_| {}).await.join(LEASE).await.unwrap());
    }
    join_all((0..30).map(|_| rig.create(call_to("sim:table")))).await;
    let first = join_all(nodes.iter().map(|node| claim_all(node, &Limits { at_once: 7, ..LIMITS }))).await.concat();
    assert_eq!(first.len(), 7);
    let all = [first, join_all(nodes.iter().map(|node| claim_all(node, &LIMITS))).await.concat()].concat();
    assert_eq!((all.len(), all.iter().collect::<HashSet<_>>().len()), (30, 30));
}

async fn drafts_and_scheduled_calls_wait(rig: Rig) {
    let (node, later) = (rig.node().await, Some(Timestamp::now() + SignedDuration::from_hours(1)));
    let draft = rig.create(NewCall { draft: true, ..call_to(NUMBER) }).await;
    let scheduled = rig.create(NewCall { draft: true, not_before: later, ..call_to("+14155550133") }).await;
    assert_eq!(rig.store.approve(&scheduled.id).await.unwrap().not_before, scheduled.not_before);
    assert_eq!(node.claim(&LIMITS).await.unwrap(), None);
    assert_eq!(rig.store.approve(&draft.id).await.unwrap().status, Status::Queued);
    assert_eq!(claim_all(&node, &LIMITS).await, [draft.id.as_str()]);
    refused!(rig.store.approve(&draft.id).await, StoreError::WrongStatus(Status::Dialling));
}

async fn a_number_is_in_one_call_at_a_time(rig: Rig) {
    let node = rig.node().await;
    let mut ids = Vec::new();
    for number in [NUMBER, NUMBER, "+14155550133"] {
        ids.push(rig.create(call_to(number)).await.id);
    }
    assert_eq!(claim_all(&node, &LIMITS).await, [&*ids[0], &ids[2]]);
    rig.store.close(&ids[0], &[Status::Dialling], EndReason::Busy, None).await.unwrap();
    assert_eq!(claim_all(&node, &LIMITS).await, [&*ids[1]]);
}

async fn redials_are_counted_and_limited(rig: Rig) {
    let (node, stranger, limits) = (rig.node().await, rig.node().await, Limits { per_number: 2, ..LIMITS });
    let id = rig.dial(&node, call_to(NUMBER)).await;
    node.set_route(&id, "twilio", Some("CA1")).await.unwrap();
    refused!(stranger.requeue(&id, Timestamp::now(), true, "busy").await, StoreError::WrongStatus(_));
    for (counted, attempts) in [(true, 2), (false, 2)] {
        node.requeue(&id, Timestamp::now(), counted, "busy").await.unwrap();
        assert_eq!(node.claim(&limits).await.unwrap().unwrap().attempts, attempts);
    }
    assert_eq!(rig.store.get(&id).await.unwrap().carrier_id, None);
    node.requeue(&id, Timestamp::now(), true, "no_answer").await.unwrap();
    assert_eq!(node.claim(&limits).await.unwrap(), None);
    let attempts = rig.store.attempts(&id).await.unwrap();
    let seen: Vec<_> =
        attempts.iter().map(|one| (one.attempt, one.carrier_id.as_deref(), one.outcome.as_deref())).collect();
    assert_eq!(seen, [(1, Some("CA1"), Some("busy")), (2, None, Some("no_answer"))]);
}

async fn a_cancel_and_a_claim_never_both_win(rig: Rig) {
    let node = rig.open(|_| {}).await.join(LEASE).await.unwrap();
    for delay in 0..20 {
        let id = rig.create(call_to("sim:table")).await.id;
        let cancel = async {
            tokio::time::sleep(std::time::Duration::from_micros(delay * 400)).await;
            rig.store.close(&id, &[Status::Queued], EndReason::Cancelled, None).await
        };
        let (claimed, cancelled) = tokio::join!(node.claim(&LIMITS), cancel);
        assert_ne!(claimed.unwrap().is_some(), cancelled.is_ok());
    }
}

async fn a_number_blocked_while_its_call_waits_is_not_dialled(rig: Rig) {
    let (blocked, next) = (rig.create(call_to(NUMBER)).await.id, rig.create(call_to("+14155550133")).await.id);
    rig.store.block(NUMBER, "api", None, None).await.unwrap();
    assert_eq!(claim_all(&rig.node().await, &LIMITS).await, [next]);
    let (call, log) = (rig.store.get(&blocked).await.unwrap(), rig.store.log(&blocked).await.unwrap());
    assert_eq!((call.end_reason, call.attempts), (Some(EndReason::DoNotCall), 0));
    assert_eq!(call.result, Some(Record::from_events(&log).unwrap().result));
    assert_eq!(rig.store.outbox().await.unwrap().pending, 1);
}

async fn commands_reach_only_the_owner_once_and_in_order(rig: Rig) {
    let (owner, other) = (rig.node().await, rig.node().await);
    let (id, commands) = (rig.dial(&owner, call_to(NUMBER)).await, [json!({"say": "It is 4821."}), json!("cancel")]);
    for command in &commands {
        rig.open(|_| {}).await.push_command(&id, command).await.unwrap();
    }
    assert!(!rig.all_text().await.contains("is 4821"));
    owner.requeue(&id, Timestamp::MAX, true, "busy").await.unwrap();
    assert_eq!(other.take_commands().await.unwrap(), []);
    assert_eq!(owner.take_commands().await.unwrap(), commands.map(|command| (id.clone(), command)));
    assert_eq!(owner.take_commands().await.unwrap(), []);
    refused!(rig.store.push_command(&id, &json!("cancel")).await, StoreError::WrongStatus(Status::Queued));
}
