//! How often a contact is reached, and what they send back.

use std::time::Duration;

use earwitness_store::{Limits, Medium, NewCall, Pace, Thread, TooSoon};
use futures_util::future::join_all;

use crate::support::*;

on_both!(a_contacts_pace_holds_over_all_nodes, replies_are_kept_once_in_order_and_go_with_their_call);

fn thread(from: &str) -> Thread {
    Thread { contact: "sam".into(), from: from.into() }
}

async fn a_contacts_pace_holds_over_all_nodes(rig: Rig) {
    let (other, web) = (rig.open(|_| {}).await, thread("web"));
    let (pace, ids) = (Pace { per_hour: 2, quiet: Duration::ZERO }, ["a", "b", "c", "d"]);
    let race = ids.iter().zip([&rig.store, &other].into_iter().cycle());
    let reached = join_all(race.map(|(id, store)| store.reach(id, &web, Medium::Voice, pace))).await;
    let allowed: Vec<_> = ids.iter().zip(reached).filter(|(_, it)| matches!(it, Ok(Ok(())))).collect();
    assert_eq!(allowed.len(), 2);
    let quiet = Pace { quiet: Duration::from_hours(1), ..pace };
    assert_eq!(rig.store.reach("e", &web, Medium::Text, quiet).await.unwrap(), Err(TooSoon::Quiet));
    assert_eq!(rig.store.reach("e", &web, Medium::Text, pace).await.unwrap(), Ok(()));
    assert_eq!(rig.store.threads("sam").await.unwrap(), ["web"]);

    // Only a call that was counted here is free of the limit for other numbers.
    rig.create(call_to(NUMBER)).await;
    let id = rig.create(NewCall { id: (*allowed[0].0).into(), ..call_to(NUMBER) }).await.id;
    let claimed = rig.node().await.claim(&Limits { per_number: 0, ..LIMITS }).await.unwrap();
    assert_eq!(claimed.unwrap().id, id);
}

async fn replies_are_kept_once_in_order_and_go_with_their_call(rig: Rig) {
    let (web, call) = (thread("web"), rig.carry(log(&BOOKED)).await.id);
    for (id, to, text) in
        [("a", "web", "My PIN is 4821"), ("a", "web", "again"), ("b", "api", "elsewhere"), (&call, "web", "Go on")]
    {
        rig.store.add_reply(id, &thread(to), Medium::Text, text).await.unwrap();
    }
    let replies = rig.store.replies(&web, 0).await.unwrap();
    assert!(replies.len() == 2 && replies[0].text.starts_with("My PIN is") && !replies[0].text.contains("4821"));
    assert_eq!(rig.store.replies(&web, replies[0].cursor).await.unwrap(), replies[1..]);
    assert_eq!(rig.store.latest_reply().await.unwrap(), replies[1].cursor);
    rig.store.delete(&call).await.unwrap();
    assert_eq!(rig.store.replies(&web, 0).await.unwrap(), replies[..1]);
}
