//! Calls to a phone, through the Twilio stand-in.

use std::num::NonZeroUsize;

use earwitness_sip_bridge::CarrierSettings;
use earwitness_sip_bridge::stand_in::{Callbacks, FarEnd, Mishap, Script, StandInApi};
use serde_json::{Value, json};

use super::with;
use crate::support::{CALLEE, OUR_NUMBER, Rig, dials, order};

#[tokio::test(flavor = "multi_thread")]
async fn a_call_is_dialled_once_and_ends_with_its_verdict_and_recording() {
    let (mut rig, twilio) = Rig::dialling(|_| {}).await;
    let (api, order) = (rig.api.clone(), order("(202) 555-0143"));
    let call = api.place_with_key(&order, "table").await.path();
    let phone = twilio.answered().await;
    assert_eq!(api.place_with_key(&order, "table").await.path(), call);
    let sid = phone.call_sid().to_owned();
    let (events, (_, folder)) = tokio::join!(api.events(&call), rig.book(phone));

    let ended = api.once(&call, "ended").await;
    assert_eq!((&ended["result"]["complete"], &ended["endReason"]), (&json!(true), &json!("agent_hangup")));
    assert_eq!(
        [&ended["to"], &ended["from"], &ended["route"], &ended["carrierId"]],
        [CALLEE, OUR_NUMBER, "twilio", &sid]
    );
    assert_eq!((dials(&twilio, CALLEE), &events.last().unwrap()["result"]), (1, &ended["result"]));

    let (path, file) = (format!("{call}/recording"), std::fs::read(folder.join("recording.wav")).unwrap());
    let size = file.len();
    assert!(api.get(&path).await.bytes == file);
    for (range, part) in [("40-99", 40..100), ("-10", size - 10..size), ("1000-", 1000..size)] {
        let reply = api.get_with(&path, "Range", &format!("bytes={range}")).await;
        assert_eq!(reply.headers["content-range"], format!("bytes {}-{}/{size}", part.start, part.end - 1));
        assert!(reply.status == 206 && reply.bytes == file[part]);
    }
    api.get_with(&path, "Range", &format!("bytes={size}-")).await.assert_problem(416, "bad_range", "");
    assert_eq!((api.delete(&call).await.status, folder.exists()), (204, false));
}

#[tokio::test(flavor = "multi_thread")]
async fn only_a_plain_no_answer_or_busy_is_redialled() {
    let (rig, twilio) = Rig::dialling(|config| config.dialling.redial_after_seconds = 0).await;
    let outcomes = [
        (Script::from(FarEnd::Busy), 2, "busy", 3, 3),
        (FarEnd::NoAnswer.into(), 1, "no_answer", 2, 2),
        (Script { callbacks: Callbacks::Shuffled, ..FarEnd::NoAnswer.into() }, 1, "no_answer", 2, 2),
        (FarEnd::NoAnswer.into(), 0, "no_answer", 1, 1),
        (Mishap::Refused.into(), 2, "dial_failed", 1, 0),
        (FarEnd::Unreachable.into(), 2, "dial_failed", 1, 1),
        (Mishap::FailsBefore.into(), 2, "dial_unknown", 1, 0),
    ];
    for (index, (script, redials, reason, attempts, dialled)) in outcomes.into_iter().enumerate() {
        let number = format!("+1202555011{index}");
        twilio.script(&number, script);
        let call = rig.api.place(&with(order(&number), json!({"options": {"redials": redials}}))).await;
        let ended = rig.api.once(&call, "ended").await;
        let outcome = (&ended["endReason"], &ended["attempts"], dials(&twilio, &number), &ended["result"]["status"]);
        assert_eq!(outcome, (&json!(reason), &json!(attempts), dialled, &json!("failed")));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_next_route_is_tried_only_if_the_phone_certainly_did_not_ring() {
    let plivo = StandInApi::named("plivo").await;
    let (rig, twilio) = Rig::dialling(|config| {
        let variables = plivo.env();
        config.plivo.read_env(&|name| variables.iter().find(|(set, _)| set == name).map(|(_, value)| value.clone()));
        config.dialling.routes = Some(vec!["plivo".into(), "twilio".into()]);
    })
    .await;
    for (number, first, reason, dialled) in [
        ("+12025550111", Script::from(Mishap::Refused), "no_answer", [0, 1]),
        ("+12025550112", FarEnd::Busy.into(), "busy", [1, 0]),
        ("+12025550113", Mishap::FailsBefore.into(), "dial_unknown", [0, 0]),
    ] {
        plivo.script(number, first);
        twilio.script(number, FarEnd::NoAnswer);
        let ended = rig.api.once(&rig.api.place(&order(number)).await, "ended").await;
        assert_eq!((&ended["endReason"], [dials(&plivo, number), dials(&twilio, number)]), (&json!(reason), dialled));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn calls_past_the_limit_wait_and_a_ringing_one_can_be_cancelled() {
    let (rig, twilio) = Rig::dialling(|config| config.dialling.max_at_once = NonZeroUsize::MIN).await;
    let (api, other) = (&rig.api, "+12025550144");
    twilio.script(CALLEE, FarEnd::Rings);
    twilio.script(other, FarEnd::Busy);
    let first = api.place(&with(order(CALLEE), json!({"options": {"redials": 2}}))).await;
    twilio.wait_for(|call| call.rang).await;
    let second = api.place(&order(other)).await;
    api.delete(&first).await.assert_problem(409, "wrong_status", "");
    api.post(&format!("{first}/say"), &json!({"text": "Hello?"})).await.assert_problem(409, "wrong_status", "");
    assert_eq!((&api.get(&second).await.json["status"], dials(&twilio, other)), (&json!("queued"), 0));

    api.post(&format!("{first}/cancel"), &Value::Null).await;
    assert_eq!(api.once(&first, "ended").await["endReason"], "cancelled");
    assert_eq!(api.once(&second, "ended").await["endReason"], "busy");
    assert_eq!((dials(&twilio, CALLEE), twilio.calls()[0].state.is_over()), (1, true));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stopping_server_refuses_new_calls_and_leaves_queued_ones_queued() {
    let (rig, twilio) = Rig::dialling(|_| {}).await;
    let call = rig.api.place(&with(order(CALLEE), json!({"draft": true}))).await;
    rig.server.drain().await;
    rig.api.post("/v1/calls", &order(CALLEE)).await.assert_problem(503, "unavailable", "stopping");
    assert_eq!(rig.api.post(&format!("{call}/approve"), &Value::Null).await.json["status"], "queued");

    twilio.script(CALLEE, FarEnd::Busy);
    let next = rig.twin().await;
    next.open().await;
    assert_eq!((&next.api.once(&call, "ended").await["endReason"], dials(&twilio, CALLEE)), (&json!("busy"), 1));
}
