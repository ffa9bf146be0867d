//! Tokens and trials.

use earwitness_call::EndReason;
use earwitness_store::{NewCall, Scope, StoreError, Trial, TrialRefusal};
use futures_util::future::join_all;
use jiff::{SignedDuration, Timestamp};

use crate::creating::keyed;
use crate::support::*;

on_both!(a_token_is_stored_hashed_and_works_until_revoked, a_trial_covers_only_what_it_names);

async fn a_token_is_stored_hashed_and_works_until_revoked(rig: Rig) {
    let (token, secret) = rig.store.create_token("dashboard", Scope::Read).await.unwrap();
    assert!(!rig.all_text().await.contains(&secret[3..]));
    assert_eq!(rig.store.authenticate(&secret).await.unwrap().as_ref(), Some(&token));
    assert_eq!(rig.store.authenticate(&token.id).await.unwrap(), None);
    rig.store.revoke_token(&token.id).await.unwrap();
    assert_eq!(rig.store.authenticate(&secret).await.unwrap(), None);
    assert!(rig.store.tokens().await.unwrap()[0].revoked_at.is_some());
    refused!(rig.store.revoke_token("tok_none").await, StoreError::NotFound);
}

async fn a_trial_covers_only_what_it_names(rig: Rig) {
    let until = Timestamp::now() + SignedDuration::from_hours(1);
    let trial = Trial { calls: 3, minutes: 2, numbers: vec![NUMBER.into()], until };
    let (token, other) =
        (rig.store.create_token("agent", Scope::Trial(trial)).await.unwrap().0, rig.open(|_| {}).await);
    let by_trial = |call| NewCall { token_id: Some(token.id.clone()), ..call };
    let late = NewCall { not_before: Some(until + SignedDuration::from_secs(1)), ..call_to(NUMBER) };
    refused!(rig.store.create(by_trial(late), &LIMITS).await, StoreError::Trial(TrialRefusal::Expired));
    refused!(
        rig.store.create(by_trial(call_to("+14155550133")), &LIMITS).await,
        StoreError::Trial(TrialRefusal::Number)
    );

    let first = rig.create(by_trial(keyed("k", 1.into()))).await;
    assert_eq!(first.contract.budget.max_duration_ms, 120_000);
    let race =
        [&rig.store, &other].into_iter().cycle().take(8).map(|store| store.create(by_trial(call_to(NUMBER)), &LIMITS));
    assert_eq!(join_all(race).await.into_iter().flatten().count(), 2);
    refused!(rig.store.create(by_trial(call_to(NUMBER)), &LIMITS).await, StoreError::Trial(TrialRefusal::Spent));
    assert_eq!(rig.create(by_trial(keyed("k", 1.into()))).await, first, "a repeat spends nothing");

    rig.store.revoke_token(&token.id).await.unwrap();
    assert_eq!(rig.node().await.claim(&LIMITS).await.unwrap(), None);
    assert_eq!(rig.store.get(&first.id).await.unwrap().end_reason, Some(EndReason::Cancelled));
}
