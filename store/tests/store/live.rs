//! Saving calls as they go.

use earwitness_call::{EndReason, Record};
use earwitness_store::{EVENT_BACKLOG, Live, Status, StoreError, read_events};
use futures_util::future::join_all;
use futures_util::{StreamExt, TryStreamExt};
use serde_json::{Value as Json, json};

use crate::support::*;

on_both!(
    a_call_can_be_followed_from_anywhere_in_its_log,
    five_hundred_calls_at_once_are_all_saved,
    a_log_with_a_hole_proves_nothing,
    a_log_that_overflows_proves_nothing,
    a_dropped_log_ends_its_call,
    an_alert_and_a_request_not_to_be_called_act_while_the_call_is_live,
);

async fn a_call_can_be_followed_from_anywhere_in_its_log(rig: Rig) {
    let (node, events, elsewhere) = (rig.node().await, log(&BOOKED), rig.open(|_| {}).await);
    let id = rig.dial(&node, call_to(NUMBER)).await;
    let mut follower = Box::pin(elsewhere.follow(&id, 1));
    let (writer, _) = node.begin(Live::Claimed(id.clone()), RATE, false);
    append(&writer, &events[..2]);
    assert_eq!(follower.next().await.unwrap().unwrap().json, json!(events[1]).to_string());
    assert_eq!(rig.store.get(&id).await.unwrap().status, Status::Live);
    until(async || read_events(&rig.store.folder(&id)).is_ok_and(|log| log.len() == 2)).await;
    append(&writer, &events[2..]);
    assert_eq!(writer.finish().await.unwrap(), Some(rig.store.folder(&id)));

    let rest: Vec<_> = follower.map_ok(|event| event.kind).try_collect().await.unwrap();
    assert_eq!(rest, ["transcript.final", "call.ended", "result"]);
    assert_eq!(rig.store.follow(&id, u64::MAX).count().await, 0);
    assert_eq!(json!(rig.store.log(&id).await.unwrap()), json!(events));
    let call = rig.store.get(&id).await.unwrap();
    assert_eq!(
        (call.end_reason, call.result.unwrap().complete, call.recorded),
        (Some(EndReason::AgentHangup), true, false)
    );
    assert_eq!(rig.store.attempts(&id).await.unwrap()[0].outcome.as_deref(), Some("answered"));
    refused!(rig.store.events("call_none", 0, 10).await, StoreError::NotFound);
}

async fn five_hundred_calls_at_once_are_all_saved(rig: Rig) {
    let (node, events) = (rig.node().await, log(&BOOKED));
    let writers = (0..500).map(|_| {
        let (writer, _) = node.begin(Live::New(Box::new(incoming())), RATE, false);
        append(&writer, &events);
        writer.finish()
    });
    for folder in join_all(writers).await {
        assert_eq!(read_events(&folder.unwrap().unwrap()).unwrap().len(), events.len());
    }
    let calls = rig.store.list(&Default::default(), None, 1000).await.unwrap().items;
    assert_eq!(calls.iter().filter(|call| call.result.as_ref().is_some_and(|result| result.complete)).count(), 500);
}

async fn assert_proves_nothing(rig: &Rig, id: &str) {
    until(async || rig.store.folder(id).join("result.json").exists()).await;
    let call = rig.store.get(id).await.unwrap();
    assert_eq!((call.end_reason, call.result.unwrap().complete), (Some(EndReason::Error), false));
    for log in [rig.store.log(id).await.unwrap(), read_events(&rig.store.folder(id)).unwrap()] {
        assert!(!Record::from_events(&log).unwrap().result.complete);
    }
}

async fn a_log_with_a_hole_proves_nothing(rig: Rig) {
    let mut events = log(&[BOOKED[0], BOOKED[1], "Thank you.", "Sorry, we're closed that night after all."]);
    events.remove(4);
    assert!(Record::from_events(&events).unwrap().result.complete, "the retraction is in the hole");
    assert_proves_nothing(&rig, &rig.carry(events).await.id).await;
}

async fn a_log_that_overflows_proves_nothing(rig: Rig) {
    let (node, keys) = (rig.node().await, vec![json!({"type": "callee.key"}); EVENT_BACKLOG]);
    let id = rig.dial(&node, call_to(NUMBER)).await;
    let (writer, _) = node.begin(Live::Claimed(id.clone()), RATE, false);
    // The writer shares this thread, so it takes none of them until the test waits.
    append(&writer, &log_of(&contract(json!({})), [turns(&BOOKED), keys].concat()));
    refused!(writer.finish().await, StoreError::Behind);
    assert_proves_nothing(&rig, &id).await;
}

async fn a_dropped_log_ends_its_call(rig: Rig) {
    let node = rig.node().await;
    let id = rig.dial(&node, call_to(NUMBER)).await;
    append(&node.begin(Live::Claimed(id.clone()), RATE, true).0, &log(&BOOKED)[..3]);
    drop(node);
    assert_proves_nothing(&rig, &id).await;
}

async fn an_alert_and_a_request_not_to_be_called_act_while_the_call_is_live(rig: Rig) {
    let remarks =
        vec![json!({"type": "alert", "level": "emergency", "categories": []}), json!({"type": "do_not_call"})];
    let (node, call) = (rig.node().await, incoming());
    let (id, (writer, _)) = (call.id.clone(), node.begin(Live::New(Box::new(call)), RATE, false));
    append(&writer, &log_of(&contract(json!({})), remarks)[..3]);
    until_logged(&rig.store, &id, 3).await;
    assert_eq!(rig.store.blocked(None, 5).await.unwrap().items[0].call_id, Some(id));
    assert!(rig.store.is_blocked(NUMBER).await.unwrap());
    let body: Json = serde_json::from_str(&rig.store.lease_webhooks(5, LEASE).await.unwrap()[0].body).unwrap();
    assert_eq!(
        [&body["type"], &body["data"]["status"], &body["data"]["alert"]["level"]],
        ["call.alert", "live", "emergency"]
    );
}
