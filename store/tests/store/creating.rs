//! Accepting calls.

use earwitness_call::EndReason;
use earwitness_store::{Idempotency, Limits, NewCall, Status, StoreError, Unhealthy};
use futures_util::future::join_all;
use serde_json::{Value as Json, json};

use crate::support::*;

on_both!(
    racing_requests_with_one_key_make_one_call,
    a_key_belongs_to_one_request_and_one_owner,
    a_number_takes_only_so_many_calls_even_in_a_race,
    a_blocked_number_is_refused,
    odd_input_is_stored_or_refused_plainly,
    a_full_disk_refuses_new_calls,
);

pub fn keyed(key: &str, request: Json) -> NewCall {
    NewCall { idempotency: Some(Idempotency { owner: None, key: key.into(), request }), ..call_to(NUMBER) }
}

async fn racing_requests_with_one_key_make_one_call(rig: Rig) {
    let stores = [rig.store.clone(), rig.open(|_| {}).await];
    let requests = stores.iter().cycle().take(16).map(|store| store.create(keyed("k", json!({"to": NUMBER})), &LIMITS));
    let answers: Vec<_> = join_all(requests).await.into_iter().map(Result::unwrap).collect();
    assert_eq!(answers.iter().filter(|answer| answer.fresh).count(), 1);
    assert!(answers.iter().all(|answer| answer.call == answers[0].call));
    assert_eq!(rig.store.list(&Default::default(), None, 10).await.unwrap().items.len(), 1);
}

async fn a_key_belongs_to_one_request_and_one_owner(rig: Rig) {
    let first = rig.create(keyed("k", json!({"a": 1, "b": {"c": 2, "d": 3}}))).await;
    let reordered = keyed("k", json!({"b": {"d": 3, "c": 2}, "a": 1}));
    assert_eq!(rig.store.find_by_key(reordered.idempotency.as_ref().unwrap()).await.unwrap().unwrap(), first);
    assert_eq!(rig.create(reordered).await, first);
    refused!(rig.store.create(keyed("k", json!({"a": 2})), &LIMITS).await, StoreError::KeyReused);
    let idempotency = Some(Idempotency { owner: Some("other".into()), key: "k".into(), request: json!({"a": 2}) });
    assert_ne!(rig.create(NewCall { idempotency, ..call_to(NUMBER) }).await.id, first.id);
}

async fn a_number_takes_only_so_many_calls_even_in_a_race(rig: Rig) {
    let (limits, other) = (Limits { per_number: 3, ..LIMITS }, rig.open(|_| {}).await);
    let race = async |number| {
        let requests =
            [&rig.store, &other].into_iter().cycle().take(10).map(|store| store.create(call_to(number), &limits));
        join_all(requests).await.into_iter().flatten().collect::<Vec<_>>()
    };
    let accepted = race(NUMBER).await;
    assert_eq!((accepted.len(), race("sim:table").await.len()), (3, 10));
    refused!(rig.store.create(call_to(NUMBER), &limits).await, StoreError::NumberLimit);
    let next_week = Some(jiff::Timestamp::now() + jiff::SignedDuration::from_hours(7 * 24));
    rig.store.create(NewCall { not_before: next_week, ..call_to(NUMBER) }, &limits).await.unwrap();
    rig.store.close(&accepted[0].call.id, &[Status::Queued], EndReason::Cancelled, None).await.unwrap();
    assert_eq!(race(NUMBER).await.len(), 1, "a call that was never dialled does not count");
}

async fn a_blocked_number_is_refused(rig: Rig) {
    let entry = rig.store.block(NUMBER, "api", Some("asked by letter"), None).await.unwrap();
    assert_eq!(rig.store.block(NUMBER, "cli", None, None).await.unwrap(), entry);
    refused!(rig.store.create(call_to(NUMBER), &LIMITS).await, StoreError::DoNotCall);
    rig.store.block("+14155550133", "api", None, None).await.unwrap();
    let first = rig.store.blocked(None, 1).await.unwrap();
    let second = rig.store.blocked(first.next.as_deref(), 1).await.unwrap();
    assert_eq!((first.items, &*second.items[0].number, second.next), (vec![entry], "+14155550133", None));
    assert!(rig.store.unblock(NUMBER).await.unwrap() && !rig.store.unblock(NUMBER).await.unwrap());
    assert_eq!(rig.create(call_to(NUMBER)).await.status, Status::Queued);
}

async fn odd_input_is_stored_or_refused_plainly(rig: Rig) {
    let options = json!({"note": "a\0b'); DROP TABLE calls; -- 田中", "seed": 4_111_111_111_111_111u64});
    let call = rig.create(NewCall { options: options.clone(), ..keyed(&"\0".repeat(10_000), json!(null)) }).await;
    assert_eq!(rig.store.get(&call.id).await.unwrap().options, options);
    refused!(rig.store.get("a\0b").await, StoreError::NotFound);
    refused!(rig.store.create(call_to(&"1".repeat(5000)), &LIMITS).await, StoreError::Invalid(_));
    refused!(
        rig.store.create(NewCall { id: "../up".into(), ..call_to(NUMBER) }, &LIMITS).await,
        StoreError::Invalid(_)
    );
    for not_before in [jiff::Timestamp::MIN, jiff::Timestamp::MAX].map(Some) {
        let id = rig.create(NewCall { not_before, ..call_to(NUMBER) }).await.id;
        rig.store.close(&id, &[Status::Queued], EndReason::Cancelled, None).await.unwrap();
    }
}

async fn a_full_disk_refuses_new_calls(rig: Rig) {
    let accepted = rig.create(keyed("k", json!(1))).await;
    let full = rig.open(|settings| settings.min_free_mb = u64::MAX).await;
    assert_eq!((rig.store.health(), full.health()), (Ok(()), Err(Unhealthy::DiskFull)));
    assert!(full.create(call_to(NUMBER), &LIMITS).await.unwrap_err().is_unavailable());
    assert_eq!(full.create(keyed("k", json!(1)), &LIMITS).await.unwrap().call, accepted);
    assert_eq!(full.join(LEASE).await.unwrap().claim(&LIMITS).await.unwrap(), None);
}
