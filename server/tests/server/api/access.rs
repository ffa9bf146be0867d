//! Tokens and their scopes.

use earwitness_store::{Scope, Trial};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{draft, in_text, with};
use crate::client::{Api, Reply};
use crate::support::Rig;

/// Every operation in the OpenAPI document: its id, its method, and its path for this call.
async fn operations(api: &Api, call: &str) -> Vec<(String, reqwest::Method, String)> {
    let document = api.get("/openapi.json").await.json;
    let mut operations = Vec::new();
    // A link is its own credential.
    for (path, methods) in document["paths"].as_object().unwrap().iter().filter(|(path, _)| *path != "/v1/sign-in") {
        let path = path.replace("/v1/calls/{id}", call).replace(['{', '}'], "");
        for (method, operation) in methods.as_object().unwrap() {
            let name = operation["operationId"].as_str().unwrap();
            operations.push((name.into(), method.to_uppercase().parse().unwrap(), path.clone()));
        }
    }
    operations
}

fn trial(calls: u32) -> Scope {
    let (numbers, until) =
        (vec!["sim:restaurant-reservation-en".into()], Timestamp::now() + SignedDuration::from_hours(1));
    Scope::Trial(Trial { calls, minutes: 2, numbers, until })
}

#[tokio::test]
async fn no_route_answers_without_a_token() {
    let rig = Rig::ready().await;
    let (revoked, secret) = rig.server.store().create_token("old", Scope::Full).await.unwrap();
    rig.server.store().revoke_token(&revoked.id).await.unwrap();
    let mut routes = operations(&rig.api, &rig.api.place(&draft()).await).await;
    assert_eq!(routes.len(), 32);
    routes.extend(
        ["/openapi.json", "/metrics", "/v1/unknown"].map(|path| (String::new(), reqwest::Method::GET, path.into())),
    );
    for token in [None, Some(""), Some("test-api-toke"), Some(&secret)] {
        for (_, method, path) in &routes {
            let reply = Reply::to(rig.api.with_token(token).request(method.clone(), path)).await;
            reply.assert_problem(401, "unauthorized", "token");
            assert_eq!(reply.headers["www-authenticate"], "Bearer");
        }
    }
}

#[tokio::test]
async fn each_scope_opens_only_its_own_operations() {
    let rig = Rig::ready().await;
    let mut routes = operations(&rig.api, "/v1/calls/call_none").await;
    routes.push(("metrics".into(), reqwest::Method::GET, "/metrics".into()));
    let reading = "list_calls get_call follow_events get_recording get_waveform get_verdict get_proof";
    for (scope, allowed) in [
        (Scope::Metrics, "metrics".to_owned()),
        (
            Scope::Read,
            format!("{reading} list_blocked get_message replies list_contacts list_scenarios get_latency metrics"),
        ),
        (trial(1), format!("{reading} create_call cancel_call say")),
        (Scope::Full, routes.iter().map(|route| route.0.as_str()).collect::<Vec<_>>().join(" ")),
    ] {
        let api = rig.api.with_token(Some(&rig.server.store().create_token("a", scope).await.unwrap().1));
        for (name, method, path) in &routes {
            let status = Reply::to(api.request(method.clone(), path)).await.status;
            assert_eq!(status != 403 && status != 401, allowed.split(' ').any(|it| it == name), "{name} of {allowed}");
        }
    }
}

#[tokio::test]
async fn a_trial_token_keeps_to_its_limits_and_sees_only_its_own_calls() {
    let rig = Rig::ready().await;
    let theirs = rig.api.place_with_key(&draft(), "shared").await.path();
    let rotated = rig.server.store().create_token("new", Scope::Full).await.unwrap().1;
    assert_eq!(rig.api.with_token(Some(&rotated)).place_with_key(&draft(), "shared").await.path(), theirs);
    let (token, secret) = rig.server.store().create_token("agent", trial(2)).await.unwrap();
    let (api, order) = (rig.api.with_token(Some(&secret)), in_text("restaurant-reservation-en"));

    api.post("/v1/calls", &in_text("bulk-buy-en")).await.assert_problem(403, "trial", "number");
    api.post("/v1/calls", &with(draft(), json!({"options": {"redials": 1}})))
        .await
        .assert_problem(422, "invalid", "trial");
    let own = api.place_with_key(&order, "shared").await.path();
    assert_eq!(api.once(&own, "ended").await["contract"]["budget"]["maxDurationMs"], 120_000);
    let later = api.place(&draft()).await;
    api.post("/v1/calls", &order).await.assert_problem(403, "trial", "calls");
    assert_eq!(api.place_with_key(&order, "shared").await.path(), own);

    for list in ["/v1/calls", "/v1/calls?q=restaurant"] {
        assert_eq!(api.get(list).await.json["items"].as_array().unwrap().len(), 2);
    }
    for part in ["", "/events", "/recording", "/waveform", "/verdict", "/proofs"] {
        api.get(&format!("{theirs}{part}")).await.assert_problem(404, "not_found", "");
    }
    api.post(&format!("{theirs}/cancel"), &Value::Null).await.assert_problem(404, "not_found", "");

    rig.server.store().revoke_token(&token.id).await.unwrap();
    rig.api.post(&format!("{later}/approve"), &Value::Null).await;
    assert_eq!(rig.api.once(&later, "ended").await["endReason"], "cancelled");
}
