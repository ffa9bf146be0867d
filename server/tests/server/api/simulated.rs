//! Calls to `sim:`, on a server with no carrier: placing, reading, following and deleting.

use futures_util::future::join_all;
use serde_json::{Value, json};

use super::{draft, in_text, with};
use crate::support::{CONTRACT, Rig, order};

async fn rig() -> Rig {
    let rig = Rig::loading(CONTRACT, |config| config.twilio = Default::default()).await;
    rig.open().await;
    rig
}

#[tokio::test]
async fn a_simulated_call_ends_with_a_verdict_in_either_language() {
    let rig = rig().await;
    let api = &rig.api;
    let japanese = json!({"to": "sim:restaurant-reservation"});
    for (order, complete) in
        [(in_text("restaurant-reservation-en"), true), (japanese, true), (in_text("false-completion-trap-en"), false)]
    {
        let call = api.once(&api.place(&order).await, "ended").await;
        assert_eq!((&call["result"]["complete"], &call["endReason"]), (&json!(complete), &json!("agent_hangup")));
        assert_eq!((&call["route"], &call["options"]["audio"]), (&json!("simulator"), &json!(false)));
    }
}

#[tokio::test]
async fn the_simulated_callee_faces_the_users_own_contract() {
    let rig = rig().await;
    let api = &rig.api;
    let mut order = with(order(""), in_text("restaurant-reservation-en"));
    order["contract"]["input"] = json!({"name": "Sam Okafor", "date": "tomorrow", "time": "19:30", "partySize": 3});
    order["options"]["metadata"] = json!({"ticket": 7});
    let call = api.once(&api.place(&order).await, "ended").await;
    let tomorrow = jiff::ZonedDateTime::now().date().tomorrow().unwrap().to_string();
    let booked = &call["result"]["fields"];
    assert_eq!((&booked["partySize"], &booked["date"]), (&json!(3), &json!(tomorrow)), "{call:#}");
    assert_eq!(call["options"]["metadata"]["ticket"], 7);
}

#[tokio::test(flavor = "multi_thread")]
async fn one_key_gives_one_call_however_it_is_repeated() {
    let rig = rig().await;
    let (api, order) = (&rig.api, in_text("restaurant-reservation-en"));
    let replies = join_all((0..8).map(|_| api.place_with_key(&order, "booking-1"))).await;
    let call = replies[0].path();
    assert!(replies.iter().all(|reply| reply.path() == call));
    assert_eq!(replies.iter().filter(|reply| reply.headers["idempotent-replayed"] == "false").count(), 1);
    api.once(&call, "ended").await;

    let reordered = json!({"options": order["options"], "to": order["to"]});
    assert_eq!(api.place_with_key(&reordered, "booking-1").await.json["status"], "ended");
    api.place_with_key(&in_text("bulk-buy-en"), "booking-1").await.assert_problem(422, "key_reused", "");
    api.place_with_key(&order, "").await.assert_problem(422, "invalid", "Idempotency-Key");

    assert_eq!(api.delete(&call).await.status, 204);
    api.get(&call).await.assert_problem(404, "not_found", "");
    api.place_with_key(&order, "booking-1").await.assert_problem(410, "deleted", "");
    assert_eq!(api.get("/v1/calls").await.json["items"], json!([]));
}

#[tokio::test]
async fn pages_hold_each_call_once_while_more_arrive() {
    let rig = rig().await;
    let api = &rig.api;
    let mut placed = Vec::new();
    for _ in 0..7 {
        placed.insert(0, api.post("/v1/calls", &draft()).await.json["id"].clone());
    }
    let (mut listed, mut query) = (Vec::new(), Some(String::new()));
    while let Some(cursor) = query {
        let page = api.get(&format!("/v1/calls?status=draft&limit=3&cursor={cursor}")).await.json;
        listed.extend(page["items"].as_array().unwrap().iter().map(|call| call["id"].clone()));
        query = page["next"].as_str().map(str::to_owned);
        api.place(&draft()).await;
    }
    assert_eq!(listed, placed);
    assert_eq!(api.get("/v1/calls?status=live").await.json, json!({"items": [], "next": null}));
}

#[tokio::test]
async fn events_start_before_the_call_does_and_resume_where_they_broke_off() {
    let rig = rig().await;
    let api = &rig.api;
    let call = api.place(&draft()).await;
    let approve = format!("{call}/approve");
    let (events, approved) = tokio::join!(api.events(&call), api.post(&approve, &Value::Null));
    assert_eq!((approved.status, &events[0]["type"]), (200, &json!("call.started")));
    assert!(events.iter().enumerate().all(|(seq, event)| event["seq"] == seq));
    assert_eq!(events.last().unwrap()["result"], api.get(&call).await.json["result"]);

    let path = format!("{call}/events");
    let resumed = api.get_with(&path, "Last-Event-ID", "4").await;
    assert_eq!((resumed.events(), resumed.text().starts_with("id: 5\n")), (events[5..].to_vec(), true));
    assert_eq!(api.get_with(&path, "Last-Event-ID", &(events.len() - 1).to_string()).await.status, 204);
    api.get_with(&path, "Last-Event-ID", "soon").await.assert_problem(422, "invalid", "Last-Event-ID");
    api.post(&approve, &Value::Null).await.assert_problem(409, "wrong_status", "");
}

#[tokio::test]
async fn a_draft_or_a_scheduled_call_waits_while_later_ones_are_placed() {
    let rig = rig().await;
    let api = &rig.api;
    let at = |seconds| {
        let time = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(seconds);
        with(in_text("serial-number-en"), json!({"notBefore": time}))
    };
    let waiting = [(api.place(&draft()).await, "draft"), (api.place(&at(3600)).await, "queued")];
    let soon = api.once(&api.place(&at(1)).await, "ended").await;
    let time = |key: &str| soon[key].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    assert!(time("endedAt") >= time("notBefore"));
    for (call, status) in waiting {
        assert_eq!(api.get(&call).await.json["status"], status);
        for _ in 0..2 {
            let reply = api.post(&format!("{call}/cancel"), &Value::Null).await;
            assert_eq!((reply.status, &reply.json["endReason"]), (200, &json!("cancelled")));
            assert_eq!((&reply.json["attempts"], &reply.json["result"]["complete"]), (&json!(0), &json!(false)));
        }
    }
}
