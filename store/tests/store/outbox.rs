//! Webhooks waiting to be delivered.

use std::collections::HashSet;
use std::time::Duration;

use earwitness_call::EndReason;
use earwitness_store::{Outbox, Status};
use futures_util::future::join_all;
use jiff::Timestamp;
use serde_json::{Value as Json, json};

use crate::support::*;

on_both!(
    each_webhook_has_one_holder_until_its_lease_lapses,
    a_failing_webhook_backs_off_for_days,
    a_call_is_reported_whoever_ends_it
);

async fn each_webhook_has_one_holder_until_its_lease_lapses(rig: Rig) {
    for _ in 0..12 {
        let id = rig.create(call_to(NUMBER)).await.id;
        rig.store.close(&id, &[Status::Queued], EndReason::Cancelled, None).await.unwrap();
    }
    assert_eq!(rig.store.lease_webhooks(100, Duration::ZERO).await.unwrap().len(), 12);
    let other = rig.open(|_| {}).await;
    let leases = join_all([&rig.store, &other].repeat(3).into_iter().map(|store| store.lease_webhooks(2, LEASE))).await;
    let held: Vec<_> = leases.into_iter().flat_map(Result::unwrap).collect();
    assert_eq!((held.len(), held.iter().map(|webhook| &webhook.id).collect::<HashSet<_>>().len()), (12, 12));
    assert_eq!(rig.store.lease_webhooks(100, LEASE).await.unwrap(), []);
    let body: Json = serde_json::from_str(&held[0].body).unwrap();
    assert_eq!(body["data"], json!(rig.store.get(body["data"]["id"].as_str().unwrap()).await.unwrap()));
    rig.store.webhook_delivered(&held[0]).await.unwrap();
    assert_eq!(rig.store.outbox().await.unwrap().pending, 11);
}

async fn a_failing_webhook_backs_off_for_days(rig: Rig) {
    rig.carry(log(&BOOKED)).await;
    let (mut waits, mut asked) = (Vec::new(), Some(Duration::MAX));
    loop {
        let (webhook, now) = (rig.store.lease_webhooks(1, LEASE).await.unwrap().remove(0), Timestamp::now());
        let Some(due) = rig.store.webhook_failed(&webhook, asked.take()).await.unwrap() else { break };
        waits.push(due.duration_since(now).as_hours());
        rig.sql("UPDATE webhooks SET due_at = 0").await;
    }
    assert_eq!(waits[0], 24, "a receiver can ask for a day at most");
    assert!(waits[1..].is_sorted() && waits[1..].iter().sum::<i64>() >= 72, "{waits:?}");
    assert_eq!(rig.store.outbox().await.unwrap(), Outbox { pending: 0, given_up: 1 });
    assert_eq!(rig.store.retry_webhooks().await.unwrap(), 1);
    assert_eq!(rig.store.lease_webhooks(1, LEASE).await.unwrap()[0].attempt, 1);
}

async fn a_call_is_reported_whoever_ends_it(rig: Rig) {
    let silent = rig.open(|settings| settings.webhook_url = None).await;
    for (accepts, ends, pending) in [(&silent, &silent, 0), (&rig.store, &silent, 1), (&silent, &rig.store, 2)] {
        let id = accepts.create(call_to(NUMBER), &LIMITS).await.unwrap().call.id;
        ends.close(&id, &[Status::Queued], EndReason::Cancelled, None).await.unwrap();
        assert_eq!(rig.store.outbox().await.unwrap().pending, pending);
    }
}
