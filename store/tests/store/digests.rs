//! Searching calls, and their reply times.

use earwitness_store::{Filter, NewCall, SEARCH_WINDOW, Status, Store, StoreError};
use jiff::Timestamp;
use serde_json::json;

use crate::support::*;

on_both!(
    a_search_finds_numbers_inputs_and_speech_but_no_secret,
    a_search_looks_at_a_window_of_calls_and_says_where_to_go_on,
    only_measured_replies_are_kept,
    a_store_of_schema_1_opens_whole_and_becomes_searchable,
);

async fn found(store: &Store, words: &str) -> Vec<String> {
    let filter = Filter { words: Some(words.into()), ..Filter::default() };
    store.list(&filter, None, 10).await.unwrap().items.into_iter().map(|call| call.id).collect()
}

fn timed_log() -> Vec<earwitness_call::Event> {
    let trace = json!({"type": "turn.trace", "trace": {"turnId": "t2", "speechEndMs": 1000, "transcriptMs": 1200,
        "turnConfirmMs": 1250, "playbackStartMs": 1260, "ttfaMs": 260}});
    log_of(&contract(json!({})), [turns(&BOOKED), vec![trace]].concat())
}

async fn a_search_finds_numbers_inputs_and_speech_but_no_secret(rig: Rig) {
    let order = NewCall::new("+12025550143", contract(json!({"name": "Sam Okafor", "accountPin": "739184"})));
    let queued = rig.create(order).await.id;
    let talk = ["What is your PIN?", "It's 582931.", "テラス席はありますか。", "The terrace is 100% free."];
    let ended = rig.carry(log(&talk)).await.id;
    for (words, expected) in [
        ("OKAFOR", vec![&queued]),
        ("(202) 555-0143", vec![&queued]),
        ("free terr", vec![&ended]),
        ("ﾃﾗｽ", vec![&ended]),
        ("table", vec![&ended, &queued]),
        ("%", vec![&ended, &queued]),
        ("terrace okafor", vec![]),
        ("739184", vec![]),
        ("582931", vec![]),
    ] {
        assert_eq!(found(&rig.store, words).await.iter().collect::<Vec<_>>(), expected, "{words}");
    }
    let many = Filter { words: Some("a b c d e f g h i j k l m n o p q".into()), ..Filter::default() };
    refused!(rig.store.list(&many, None, 1).await, StoreError::Invalid(_));
    rig.store.delete(&ended).await.unwrap();
    assert!(!rig.sql("SELECT * FROM digests").await.contains("terrace"));
}

async fn a_search_looks_at_a_window_of_calls_and_says_where_to_go_on(rig: Rig) {
    rig.create(call_to(NUMBER)).await;
    let (edge, count) = (SEARCH_WINDOW + 1, 2 * SEARCH_WINDOW);
    rig.sql(&format!(
        "WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < {count})
         INSERT INTO calls (id, status, direction, to_number, number, due_at, created_at)
         SELECT 'c' || n, 'draft', 'outbound', '', '', n, n FROM copies;
         INSERT INTO documents (call_id, contract, options)
         SELECT c.id, d.contract, d.options FROM calls c, documents d WHERE c.id <> d.call_id;
         INSERT INTO digests (call_id, created_at, words) SELECT id, created_at,
         CASE WHEN created_at IN (1, {SEARCH_WINDOW}, {edge}) THEN 'needle' ELSE 'hay' END FROM calls WHERE number = ''"
    ))
    .await;
    let filter = Filter { words: Some("needle".into()), status: Some(Status::Draft), ..Filter::default() };
    let first = rig.store.list(&filter, None, 10).await.unwrap();
    let second = rig.store.list(&filter, first.next.as_deref(), 10).await.unwrap();
    let times = [&first, &second].map(|page| page.items.iter().map(|call| call.created_at.as_millisecond() as u32));
    assert_eq!((times.map(Vec::from_iter), second.next.clone()), ([vec![edge], vec![SEARCH_WINDOW, 1]], None));
}

async fn only_measured_replies_are_kept(rig: Rig) {
    let (real, node) = (rig.carry(timed_log()).await, rig.node().await);
    for record in [true, false] {
        let (log, tap) = node.begin(earwitness_store::Live::New(call_to("sim:shop").into()), RATE, record);
        append(&log, &timed_log());
        drop(tap);
        log.finish().await.unwrap();
    }
    let replies = rig.store.reply_times(false, Timestamp::MIN, 10).await.unwrap();
    assert_eq!((replies.len(), &replies[0].call_id, &replies[0].stages), (1, &real.id, &vec![[200, 50, 10]]));
    assert_eq!(rig.store.reply_times(true, Timestamp::MIN, 10).await.unwrap().len(), 1, "not the one in text");
    assert_eq!(rig.store.reply_times(false, Timestamp::MAX, 10).await.unwrap(), []);
}

async fn a_store_of_schema_1_opens_whole_and_becomes_searchable(rig: Rig) {
    let (ended, queued) = (rig.carry(timed_log()).await, rig.create(call_to("+12025550143")).await);
    let (token, secret) = rig.store.create_token("old", earwitness_store::Scope::Read).await.unwrap();
    let events = rig.store.events(&ended.id, 0, 100).await.unwrap();
    // Step 2 only adds these two tables.
    rig.sql("DROP TABLE digests; DROP TABLE sign_ins; DELETE FROM migrations WHERE version > 1").await;

    let store = rig.open(|_| {}).await;
    assert_eq!(store.list(&Filter::default(), None, 10).await.unwrap().items, [queued.clone(), ended.clone()]);
    assert_eq!(store.events(&ended.id, 0, 100).await.unwrap(), events);
    assert_eq!(store.authenticate(&secret).await.unwrap(), Some(token));
    assert_audio(&audio(&store, &ended.id, 0..u64::MAX).await, 50);

    store.digest_older_calls().await.unwrap();
    assert_eq!((found(&store, "booked").await, found(&store, "2025550143").await), (vec![ended.id], vec![queued.id]));
    assert_eq!(store.reply_times(false, Timestamp::MIN, 10).await.unwrap().len(), 1);
}
