//! Outside records.

use serde_json::{Value, json};

use super::{draft, in_text, with};
use crate::support::Rig;

fn record(id: &str, source: &str, fields: Value) -> Value {
    json!({"id": id, "source": source, "referenceId": "HX2291", "observedAt": "2026-09-01T12:00:00Z", "fields": fields})
}

#[tokio::test]
async fn a_record_raises_the_level_only_when_it_matches() {
    let api = &Rig::ready().await.api;
    let call = api.place(&in_text("restaurant-reservation-en")).await;
    let (mut booked, proofs) = (api.once(&call, "ended").await["result"]["fields"].clone(), format!("{call}/proofs"));
    booked.as_object_mut().unwrap().remove("confirmed");
    assert_eq!(api.get(&proofs).await.json["level"], "conversation");

    let email = record("mail", "email", booked.clone());
    for (record, status, level, verified) in [
        (record("thin", "calendar", json!({"time": "19:30"})), 201, "conversation", true),
        (with(record("forged", "pos", booked.clone()), json!({"sourceVerified": false})), 201, "conversation", true),
        (email.clone(), 201, "confirmation", true),
        (email.clone(), 200, "confirmation", true),
        (
            record("off", "reservation_api", with(booked.clone(), json!({"confirmed": false}))),
            201,
            "confirmation",
            false,
        ),
        (record("dined", "manual", booked.clone()), 201, "outcome", true),
    ] {
        let reply = api.post(&proofs, &record).await;
        let proof = (reply.status, &reply.json["level"], &reply.json["verified"]);
        assert_eq!(proof, (status, &json!(level), &json!(verified)), "{record}: {}", reply.json);
    }
    api.post(&proofs, &with(email, json!({"referenceId": "other"}))).await.assert_problem(422, "key_reused", "");
    api.post(&proofs, &record("claim", "conversation", booked)).await.assert_problem(422, "invalid", "outside");
}

#[tokio::test]
async fn a_call_that_settled_nothing_is_not_proved_by_just_any_record() {
    let (api, empty) = (&Rig::ready().await.api, record("mail", "email", json!({})));
    let call = api.place(&draft()).await;
    api.post(&format!("{call}/proofs"), &empty).await.assert_problem(409, "wrong_status", "");
    api.post(&format!("{call}/cancel"), &Value::Null).await;
    let reply = api.post(&format!("{call}/proofs"), &empty).await;
    assert!(reply.status == 409 || reply.json["level"] == "claimed", "{}", reply.json);
}
