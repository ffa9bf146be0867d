//! Every mistake gets problem details that name it.

use reqwest::Method;
use serde_json::{Value, json};

use super::{draft, in_text, with};
use crate::client::Reply;
use crate::support::{Rig, order};

#[tokio::test]
async fn requests_that_reach_no_handler_get_problem_details_too() {
    let api = &Rig::ready().await.api;
    for path in ["/v1/cals", "/v1/calls/x/y", "/nothing"] {
        api.get(path).await.assert_problem(404, "not_found", "no such route");
    }
    let wrong_method = api.delete("/v1/calls").await;
    wrong_method.assert_problem(405, "wrong_method", "Allow");
    assert!(wrong_method.headers["allow"].to_str().unwrap().contains("POST"));
    api.get("/v1/calls/%FF").await.assert_problem(400, "bad_request", "UTF-8");
    api.get("/v1/calls/%00").await.assert_problem(404, "not_found", "");
    api.get("/v1/calls?status=done").await.assert_problem(400, "bad_request", "ended");
    api.get("/v1/calls?staus=ended").await.assert_problem(400, "bad_request", "staus");
    api.get("/v1/calls?limit=0").await.assert_problem(422, "invalid", "1 to 100");

    let post = async |body: Vec<u8>| Reply::to(api.request(Method::POST, "/v1/calls").body(body)).await;
    post(b"{\"to\": ".into()).await.assert_problem(400, "bad_json", "line 1");
    post(b"[]".into()).await.assert_problem(400, "bad_json", "object");
    post(b"\xff\xfe{\0}\0".into()).await.assert_problem(400, "bad_json", "UTF-8");
    post(vec![b'['; 10_000]).await.assert_problem(400, "bad_json", "recursion");
    post(vec![b' '; 256 * 1024 + 1]).await.assert_problem(413, "too_large", "262144");
    assert_eq!(post(format!("\u{feff}{}\r\n", draft()).into()).await.status, 201);
}

#[tokio::test]
async fn a_bad_order_is_refused_with_the_way_out_and_leaves_no_call() {
    let api = &Rig::ready().await.api;
    let changed = |change: Value| {
        let order = with(order(""), in_text("restaurant-reservation-en"));
        with(order.clone(), json!({"contract": with(order["contract"].clone(), change)}))
    };
    let option = |options| with(draft(), json!({"options": options}));
    for (order, code, words) in [
        (json!({}), "invalid", "`to`"),
        (with(draft(), json!({"too": 1})), "invalid", "`too`"),
        (with(draft(), json!({"notBefore": "2027-03-01T18:00"})), "invalid", "notBefore"),
        (in_text("bulk-by"), "invalid", "did you mean `bulk-buy`?"),
        (option(json!({"redials": 3})), "invalid", "at most 2"),
        (option(json!({"timezone": "Mars/Olympus"})), "invalid", "options.timezone"),
        (option(json!({"metadata": {"a": "b".repeat(5000)}})), "invalid", "4 KiB"),
        (changed(json!({"require": {"tiem": true}})), "invalid", "did you mean `time`?"),
        (changed(json!({"language": "ja"})), "invalid", "language: \"en\""),
        (with(order(""), in_text("restaurant-reservation")), "invalid", "`sim:restaurant-reservation-en`"),
        (changed(json!({"goal": "chat.casual"})), "unsupported_job", "chat.casual"),
        (order("+12025550143"), "no_route", "TWILIO_PHONE_NUMBER"),
    ] {
        api.post("/v1/calls", &order).await.assert_problem(422, code, words);
    }
    assert_eq!(api.get("/v1/calls").await.json["items"], json!([]));
}
