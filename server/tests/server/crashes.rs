//! `kill -9` on the real binary, with calls at every stage.

use std::io::Cursor;

use earwitness_sip_bridge::stand_in::{Callbacks, FarEnd, Mishap, Script};
use earwitness_store::testing::Postgres;
use reqwest::Method;
use serde_json::json;
use tokio::task::JoinSet;

use crate::client::{Api, eventually};
use crate::receiver::{Answer, Receiver, SECRET};
use crate::serving::{Serving, dialling_shell};
use crate::support::{dials, listen, order, phone_company, while_quiet};

const RINGING: &str = "+12025550110";
/// The carrier has rung this one, and never said so.
const UNREPORTED: &str = "+12025550111";
const TALKING: &str = "+12025550112";
const BUSY: [&str; 2] = ["+12025550113", "+12025550114"];

#[tokio::test(flavor = "multi_thread")]
async fn no_call_is_lost_or_repeated_on_sqlite() {
    kill_at_every_stage("").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn no_call_is_lost_or_repeated_on_postgres() {
    let postgres = Postgres::start();
    kill_at_every_stage(&format!("database_url = '{}'", postgres.url())).await;
}

/// Posts a call whose key is its number. `None` if the server died before it answered.
async fn try_to_place(api: Api, number: String) -> Option<(String, String)> {
    let request = api.request(Method::POST, "/v1/calls").header("Idempotency-Key", &number);
    let response = request.body(order(&number).to_string()).send().await.ok()?;
    assert_eq!(response.status(), 201);
    Some((number, response.headers()["location"].to_str().unwrap().into()))
}

async fn kill_at_every_stage(database: &str) {
    let (twilio, receiver) = (phone_company().await, Receiver::start().await);
    let settings = format!(
        "[dialling]\nmax_at_once = 3\nring_seconds = 600\nredial_after_seconds = 0\nhours = '00:00-24:00'\n\
         [store]\nwebhook_url = '{}'\nwebhook_secret = '{SECRET}'\n{database}",
        receiver.url
    );
    let shell = dialling_shell(&twilio, &settings);
    let start = || Serving::start(&mut shell.command(&["serve", "--config", "earwitness.toml"]));
    let crowd: Vec<_> = (20..40).map(|last| format!("+120255501{last}")).collect();
    crowd.iter().map(String::as_str).chain(BUSY).for_each(|number| twilio.script(number, FarEnd::Busy));
    twilio.script(RINGING, FarEnd::Rings);
    twilio
        .script(UNREPORTED, Script { far_end: FarEnd::Rings, create: Some(Mishap::Hangs), callbacks: Callbacks::Lost });
    let server = start();
    let api = server.api();

    // Ended: one whose webhook has arrived, one whose webhook waits for a retry, and one whose webhook is on its way.
    let mut ended = Vec::new();
    let booking = json!({"to": "sim:restaurant-reservation-en", "options": {"audio": false}});
    for (order, answer) in [(booking, Answer::Take), (order(BUSY[0]), Answer::Fail), (order(BUSY[1]), Answer::Hang)] {
        receiver.answer(answer);
        let call = api.place(&order).await;
        let reported = receiver.post(&call, "call.ended", answer).await.json()["data"].take();
        ended.push((call, reported));
    }
    assert_eq!(ended[0].1["result"]["complete"], true);

    // Dialling and talking, each with redials to spare.
    let mut cut = Vec::new();
    for (number, reason) in [(RINGING, "dial_unknown"), (UNREPORTED, "dial_unknown"), (TALKING, "server_lost")] {
        let mut order = order(number);
        order["options"] = json!({"redials": 2});
        cut.push((api.place(&order).await, number, reason));
        eventually(number, async || (twilio.rings(number) == 1).then_some(())).await;
    }
    let mut phone = twilio.answered().await;
    listen(&mut phone).await.unwrap();
    while_quiet(&mut phone, api.when(&cut[0].0, |call| call["carrierId"].is_string())).await;

    // Accepted: these wait for a free line, and the rest of the crowd's requests are still under way.
    let mut requests: JoinSet<_> = crowd.iter().map(|number| try_to_place(api.clone(), number.clone())).collect();
    let mut accepted = Vec::new();
    while accepted.len() < crowd.len() / 2 {
        accepted.push(while_quiet(&mut phone, requests.join_next()).await.unwrap().unwrap().unwrap());
    }
    let spoken_ms = phone.position().as_millis();
    drop(server);
    accepted.extend(requests.join_all().await.into_iter().flatten());

    // The next server dies too, as it works through the queue.
    receiver.answer(Answer::Take);
    let server = start();
    eventually("a queued call", async || crowd.iter().find(|number| dials(&twilio, number) > 0)).await;
    drop(server);
    let server = start();
    let api = server.api();

    for (call, reported) in &ended {
        assert_eq!(&api.get(call).await.json, reported);
    }
    for (call, number, reason) in &cut {
        let call = api.once(call, "ended").await;
        let outcome = (&call["endReason"], &call["result"]["complete"], dials(&twilio, number));
        assert_eq!(outcome, (&json!(reason), &json!(false), 1));
    }
    let is_hung_up = || twilio.calls().into_iter().find(|call| call.to == RINGING && call.state.is_over());
    eventually("the ringing to stop", async || is_hung_up()).await;
    let recording = api.get(&format!("{}/recording", cut[2].0)).await.bytes;
    let kept_ms = u64::from(hound::WavReader::new(Cursor::new(recording)).unwrap().duration()) / 8;
    println!("{kept_ms} ms of the cut call's {spoken_ms} ms were kept");
    assert!(kept_ms + 1000 >= spoken_ms);
    assert!(json!(api.events(&cut[2].0).await).to_string().contains("AI assistant"), "its words are kept");

    // The client cannot tell which of its requests got through, and sends them all again.
    let mut calls: Vec<_> = ended.into_iter().map(|(call, _)| call).chain(cut.into_iter().map(|cut| cut.0)).collect();
    for number in &crowd {
        let again = try_to_place(api.clone(), number.clone()).await.unwrap();
        assert!(accepted.iter().all(|first| first.0 != again.0 || *first == again));
        let (reason, dialled) = (api.once(&again.1, "ended").await["endReason"].take(), dials(&twilio, number));
        assert!(reason == "busy" && dialled == 1 || reason == "dial_unknown" && dialled <= 1, "{reason}, {dialled}");
        calls.push(again.1);
    }
    assert_eq!(api.get("/v1/calls?limit=100").await.json["items"].as_array().unwrap().len(), calls.len());
    assert_eq!(BUSY.map(|number| dials(&twilio, number)), [1, 1]);
    for call in &calls {
        assert_eq!(receiver.post(call, "call.ended", Answer::Take).await.json()["data"], api.get(call).await.json);
    }
}
