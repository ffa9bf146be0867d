//! What a node's death leaves, and who closes it.

use std::time::Duration;

use earwitness_call::{EndReason, Record};
use earwitness_store::{Live, Node, Status, Store, StoreError, StoredCall, read_events};

use crate::support::*;

on_both!(
    a_call_that_was_dialling_is_never_dialled_again,
    a_cut_call_keeps_its_words_and_audio_and_proves_nothing,
    a_call_cut_after_its_end_was_logged_keeps_its_verdict,
    a_node_on_another_machine_is_dead_once_its_lease_lapses,
    a_node_that_was_taken_for_dead_adds_nothing,
    a_masked_log_that_lost_its_verdict_is_not_complete,
);

pub async fn recovered(node: &Node) -> StoredCall {
    let mut closed = Vec::new();
    until(async || {
        closed.extend(node.recover().await.unwrap());
        !closed.is_empty()
    })
    .await;
    closed.remove(0)
}

/// A call with a second of audio, whose node dies once `events` of its log are stored.
pub async fn cut_call(
    store: Store,
    node: &Node,
    events: usize,
) -> (String, Option<(earwitness_store::CallLog, earwitness_media_core::RecordingTap)>) {
    let call = incoming();
    let id = call.id.clone();
    let (writer, mut tap) = node.begin(Live::New(Box::new(call)), RATE, true);
    append(&writer, &log(&BOOKED)[..events]);
    speak(&mut tap, 0..50);
    until_logged(&store, &id, events).await;
    until(async || audio(&store, &id, 0..u64::MAX).await.len() > 32_000).await;
    (id, Some((writer, tap)))
}

async fn a_call_that_was_dialling_is_never_dialled_again(rig: Rig) {
    let (cut, waiting) = (rig.create(call_to(NUMBER)).await.id, rig.create(call_to("+14155550133")).await.id);
    on_doomed_node(rig.folder.path(), &rig.settings, async |_, node| (node.claim(&LIMITS).await.unwrap(), None)).await;
    let node = rig.node().await;
    assert_eq!(node.claim(&LIMITS).await.unwrap().unwrap().id, waiting);
    let call = recovered(&node).await;
    assert_eq!((call.id, call.end_reason, call.attempts), (cut, Some(EndReason::DialUnknown), 1));
    assert_eq!(node.claim(&LIMITS).await.unwrap(), None);
    assert_eq!(rig.node().await.recover().await.unwrap(), [], "a living node keeps its calls");
}

async fn a_cut_call_keeps_its_words_and_audio_and_proves_nothing(rig: Rig) {
    let id = on_doomed_node(rig.folder.path(), &rig.settings, async |store, node| cut_call(store, node, 3).await).await;
    let nodes = [rig.node().await, rig.node().await];
    until(async || {
        let (one, other) = tokio::join!(nodes[0].recover(), nodes[1].recover());
        one.unwrap().len() + other.unwrap().len() == 1
    })
    .await;
    let call = rig.store.get(&id).await.unwrap();
    assert_eq!((call.end_reason, call.result.unwrap().complete), (Some(EndReason::ServerLost), false));
    let record = Record::from_events(&read_events(&rig.store.folder(&id)).unwrap()).unwrap();
    assert_eq!((record.end_reason, record.transcript.len()), (EndReason::ServerLost, 2));
    assert_audio(&audio(&rig.store, &id, 0..u64::MAX).await, 50);
    assert_eq!(rig.store.outbox().await.unwrap().pending, 1);
}

async fn a_call_cut_after_its_end_was_logged_keeps_its_verdict(rig: Rig) {
    on_doomed_node(rig.folder.path(), &rig.settings, async |store, node| cut_call(store, node, 4).await).await;
    let call = recovered(&rig.node().await).await;
    assert_eq!((call.end_reason, call.result.unwrap().complete), (Some(EndReason::AgentHangup), true));
}

async fn a_node_on_another_machine_is_dead_once_its_lease_lapses(rig: Rig) {
    let (alive, watcher) = (rig.node().await, rig.store.join(Duration::from_secs(2)).await.unwrap());
    let (kept, cut) = (rig.dial(&alive, call_to("sim:a")).await, rig.create(call_to("sim:b")).await.id);
    on_doomed_node(rig.folder.path(), &rig.settings, async |_, node| (node.claim(&LIMITS).await.unwrap(), None)).await;
    // Another machine's lock files are not here.
    std::fs::remove_dir_all(rig.folder.path().join("nodes")).unwrap();
    assert_eq!(recovered(&watcher).await.id, cut);
    assert_eq!(rig.store.get(&kept).await.unwrap().status, Status::Dialling);
}

async fn a_masked_log_that_lost_its_verdict_is_not_complete(rig: Rig) {
    let (node, events) = (rig.node().await, log(&[BOOKED[0], BOOKED[1], "My PIN is 4821."]));
    let id = rig.dial(&node, call_to(NUMBER)).await;
    let (writer, _) = node.begin(Live::Claimed(id.clone()), RATE, false);
    append(&writer, &events[..events.len() - 1]);
    until_logged(&rig.store, &id, events.len() - 1).await;
    let closed = rig.store.close(&id, &[Status::Live], EndReason::ServerLost, None).await.unwrap();
    assert_eq!((closed.end_reason, closed.result.unwrap().complete), (Some(EndReason::ServerLost), false));
    assert!(!Record::from_events(&rig.store.log(&id).await.unwrap()).unwrap().result.complete);
}

async fn a_node_that_was_taken_for_dead_adds_nothing(rig: Rig) {
    let (node, events) = (rig.node().await, log(&BOOKED));
    let id = rig.dial(&node, call_to(NUMBER)).await;
    let (writer, _) = node.begin(Live::Claimed(id.clone()), RATE, false);
    append(&writer, &events[..1]);
    until_logged(&rig.store, &id, 1).await;
    let closed = rig.store.close(&id, &[Status::Live], EndReason::ServerLost, None).await.unwrap();
    append(&writer, &events[1..]);
    refused!(writer.finish().await, StoreError::WrongStatus(Status::Ended));
    assert_eq!(rig.store.get(&id).await.unwrap(), closed);
    for log in [rig.store.log(&id).await.unwrap(), read_events(&rig.store.folder(&id)).unwrap()] {
        assert_eq!((log.len(), Record::from_events(&log).unwrap().result.complete), (3, false));
    }
}
