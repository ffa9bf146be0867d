//! Deleting, retention and outside records.

use earwitness_call::EndReason;
use earwitness_evidence::proof::{Channel, Observation};
use earwitness_store::{Live, Outbox, Status, StoreError};
use jiff::Timestamp;
use serde_json::json;

use crate::creating::keyed;
use crate::support::*;

on_both!(
    a_deleted_call_leaves_nothing_and_its_key_dials_no_more,
    retention_takes_only_old_calls_that_are_reported,
    files_that_a_crash_left_are_removed_later_and_not_imported,
    an_outside_record_is_kept_once,
);

pub fn email(fields: serde_json::Value) -> Observation {
    Observation::new("email:1", Channel::Email, Timestamp::UNIX_EPOCH, fields.as_object().unwrap().clone())
}

async fn a_deleted_call_leaves_nothing_and_its_key_dials_no_more(rig: Rig) {
    let node = rig.node().await;
    let id = rig.dial(&node, keyed("k", json!({"to": NUMBER}))).await;
    refused!(rig.store.delete(&id).await, StoreError::WrongStatus(Status::Dialling));
    let (writer, mut tap) = node.begin(Live::Claimed(id.clone()), RATE, true);
    append(&writer, &log(&BOOKED));
    speak(&mut tap, 0..5);
    let folder = writer.finish().await.unwrap().unwrap();
    rig.store.add_proof(&id, &email(json!({"time": "19:00"}))).await.unwrap();

    rig.store.delete(&id).await.unwrap();
    assert!(!folder.exists());
    assert_eq!(rig.store.outbox().await.unwrap(), Outbox::default());
    let left = rig.all_text().await + &rig.sql("SELECT * FROM attempts").await;
    assert!(!left.contains(NUMBER) && !left.contains("19:00") && !left.contains("table"), "{left}");
    refused!(rig.store.delete(&id).await, StoreError::NotFound);
    refused!(rig.store.create(keyed("k", json!({"to": NUMBER})), &LIMITS).await, StoreError::Deleted);
}

async fn retention_takes_only_old_calls_that_are_reported(rig: Rig) {
    let old = rig.carry(log(&BOOKED)).await.id;
    rig.store.webhook_delivered(&rig.store.lease_webhooks(1, LEASE).await.unwrap()[0]).await.unwrap();
    let (unreported, queued) = (rig.carry(log(&BOOKED)).await.id, rig.create(call_to(NUMBER)).await.id);
    rig.sql("UPDATE calls SET created_at = 0, ended_at = ended_at - 31 * CAST(86400000 AS BIGINT)").await;
    let keeper =
        rig.open(|settings| (settings.retention_days, settings.webhook_url) = (std::num::NonZero::new(30), None)).await;
    let recent = rig.create(call_to(NUMBER)).await.id;
    keeper.close(&recent, &[Status::Queued], EndReason::Cancelled, None).await.unwrap();

    assert_eq!((rig.store.sweep().await.unwrap(), keeper.sweep().await.unwrap()), (0, 1));
    assert!(!rig.store.folder(&old).exists());
    let left = rig.store.list(&Default::default(), None, 10).await.unwrap().items;
    assert_eq!(left.into_iter().map(|call| call.id).collect::<Vec<_>>(), [recent, queued, unreported]);
}

async fn files_that_a_crash_left_are_removed_later_and_not_imported(rig: Rig) {
    let id = rig.carry(log(&BOOKED)).await.id;
    rig.sql(&format!("DELETE FROM calls; INSERT INTO chores (id, call_id, due_at) VALUES ('chore', '{id}', 0)")).await;
    assert_eq!(rig.store.import().await.unwrap().calls, 0);
    rig.store.sweep().await.unwrap();
    assert!(!rig.store.folder(&id).exists());
    assert_eq!(rig.sql("SELECT * FROM chores").await, "");
}

async fn an_outside_record_is_kept_once(rig: Rig) {
    let (id, record) = (rig.create(call_to(NUMBER)).await.id, email(json!({"time": "19:00"})));
    assert!(rig.store.add_proof(&id, &record).await.unwrap() && !rig.store.add_proof(&id, &record).await.unwrap());
    refused!(rig.store.add_proof(&id, &email(json!({"time": "20:00"}))).await, StoreError::KeyReused);
    refused!(rig.store.add_proof("call_none", &record).await, StoreError::NotFound);
    assert_eq!(rig.store.proofs(&id).await.unwrap(), [record]);
}
