//! Pages of calls.

use earwitness_call::EndReason;
use earwitness_evidence::Status as Outcome;
use earwitness_store::{Direction, Filter, NewCall, Scope, Status, StoreError};

use crate::support::*;

on_both!(pages_hold_every_call_once_while_more_arrive, filters_combine);

async fn pages_hold_every_call_once_while_more_arrive(rig: Rig) {
    let mut ids = Vec::new();
    for _ in 0..12 {
        ids.insert(0, rig.create(call_to(NUMBER)).await.id);
    }
    rig.sql("UPDATE calls SET created_at = 5").await;
    let (mut seen, mut cursor) = (Vec::new(), None);
    for pages_left in [2, 1, 0] {
        let page = rig.store.list(&Filter::default(), cursor.as_deref(), 4).await.unwrap();
        seen.extend(page.items.into_iter().map(|call| call.id));
        cursor = page.next;
        assert_eq!(cursor.is_some(), pages_left > 0);
        rig.create(call_to(NUMBER)).await;
    }
    assert_eq!(seen, ids);
    refused!(rig.store.list(&Filter::default(), Some("page 2"), 4).await, StoreError::Invalid(_));
}

async fn filters_combine(rig: Rig) {
    let token_id = Some(rig.store.create_token("shop", Scope::Full).await.unwrap().0.id);
    let queued = rig.create(NewCall { token_id: token_id.clone(), ..call_to("+14155550133") }).await.id;
    let cancelled = rig.create(call_to(NUMBER)).await.id;
    rig.store.close(&cancelled, &[Status::Queued], EndReason::Cancelled, None).await.unwrap();
    rig.sql("UPDATE calls SET created_at = 5").await;
    let booked = rig.carry(log(&BOOKED)).await;
    let (all, since) = (Filter::default, Some(booked.created_at));
    for (filter, expected) in [
        (Filter { status: Some(Status::Queued), ..all() }, vec![&queued]),
        (Filter { status: Some(Status::Ended), ..all() }, vec![&booked.id, &cancelled]),
        (Filter { number: Some(NUMBER.into()), ..all() }, vec![&booked.id, &cancelled]),
        (Filter { number: Some(NUMBER.into()), direction: Some(Direction::Outbound), ..all() }, vec![&cancelled]),
        (Filter { outcome: Some(Outcome::Completed), status: Some(Status::Ended), ..all() }, vec![&booked.id]),
        (Filter { end_reason: Some(EndReason::Cancelled), ..all() }, vec![&cancelled]),
        (Filter { token_id: token_id.clone(), ..all() }, vec![&queued]),
        (Filter { token_id, status: Some(Status::Ended), ..all() }, vec![]),
        (Filter { since, ..all() }, vec![&booked.id]),
        (Filter { until: since, ..all() }, vec![&cancelled, &queued]),
    ] {
        let page = rig.store.list(&filter, None, 10).await.unwrap();
        assert_eq!(page.items.iter().map(|call| &call.id).collect::<Vec<_>>(), expected, "{filter:?}");
    }
}
