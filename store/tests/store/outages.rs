//! PostgreSQL going away and coming back.

use std::time::Duration;

use earwitness_store::testing::Postgres;
use earwitness_store::{Live, RECORDING, Status, Store, Unhealthy};

use crate::support::*;

#[tokio::test]
async fn a_live_call_outlasts_the_database_and_new_ones_are_refused() {
    let (postgres, events) = (Postgres::start(), log(&BOOKED));
    let rig = Rig::new(Some(postgres.url())).await;
    let node = rig.store.join(Duration::from_secs(2)).await.unwrap();
    let id = rig.dial(&node, call_to(NUMBER)).await;
    let (writer, mut tap) = node.begin(Live::Claimed(id.clone()), RATE, true);
    append(&writer, &events[..2]);
    until_logged(&rig.store, &id, 2).await;

    postgres.stop();
    append(&writer, &events[2..]);
    speak(&mut tap, 0..50);
    drop(tap);
    let saved = tokio::spawn(writer.finish());
    until(async || rig.store.health() == Err(Unhealthy::DatabaseDown)).await;
    assert!(rig.store.create(call_to("sim:table"), &LIMITS).await.unwrap_err().is_unavailable());
    assert!(Store::open(rig.folder.path(), &rig.settings).await.unwrap_err().is_unavailable());
    let recording = rig.store.folder(&id).join(RECORDING);
    until(async || recording.metadata().is_ok_and(|file| file.len() > 32_000)).await;

    postgres.resume();
    saved.await.unwrap().unwrap();
    assert!(rig.store.get(&id).await.unwrap().result.unwrap().complete);
    assert_eq!(serde_json::json!(rig.store.log(&id).await.unwrap()), serde_json::json!(events));
    assert_audio(&std::fs::read(recording).unwrap(), 50);
    until(async || rig.store.health().is_ok()).await;
}

#[tokio::test]
async fn the_first_node_back_does_not_take_the_others_for_dead() {
    let rig = Rig::new(Some(POSTGRES.new_database())).await;
    let slow = rig.node().await;
    let id = rig.dial(&slow, call_to(NUMBER)).await;
    rig.sql("UPDATE nodes SET alive_until = 0").await;
    assert_eq!(rig.node().await.recover().await.unwrap(), []);
    assert_eq!(rig.store.get(&id).await.unwrap().status, Status::Dialling);
}
