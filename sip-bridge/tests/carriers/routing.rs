use earwitness_sip_bridge::stand_in::{FarEnd, Mishap, Script};
use earwitness_sip_bridge::{CallState, DialFailure, Rang, dial_in_order};

use crate::rig::{CALLEE, Rig, dial};
use crate::server::SHORT;

async fn two_routes() -> [Rig; 2] {
    [Rig::with("twilio", |limits, _| limits.request_timeout = 20 * SHORT).await, Rig::start("plivo").await]
}

#[tokio::test]
async fn the_next_route_is_tried_when_the_phone_certainly_did_not_ring() {
    let [first, second] = two_routes().await;
    let routes = vec![first.carrier.clone(), second.carrier.clone()];
    first.api.script(CALLEE, Mishap::Refused);
    let leg = dial_in_order(routes.clone(), dial()).answered().await.unwrap();
    assert_eq!((leg.carrier(), first.api.rings(CALLEE), second.api.rings(CALLEE)), ("plivo", 0, 1));

    second.api.script(CALLEE, Mishap::Refused);
    let error = dial_in_order(routes, dial()).answered().await.unwrap_err();
    assert!(error.rang == Rang::No && error.detail.starts_with("twilio: ") && error.detail.contains("; plivo: "));
    assert_eq!(dial_in_order(Vec::new(), dial()).answered().await.unwrap_err().rang, Rang::No);
}

#[tokio::test]
async fn no_other_route_is_tried_once_the_phone_may_have_rung() {
    let [first, second] = two_routes().await;
    let routes = vec![first.carrier.clone(), second.carrier.clone()];
    for script in
        [Script::from(Mishap::FailsBefore), FarEnd::Busy.into(), FarEnd::NoAnswer.into(), FarEnd::Unreachable.into()]
    {
        first.api.script(CALLEE, script);
        assert_ne!(dial_in_order(routes.clone(), dial()).answered().await.unwrap_err().rang, Rang::No);
    }
    first.api.script(CALLEE, FarEnd::Rings);
    let dialling = dial_in_order(routes, dial());
    let ringing = first.api.wait_for(|call| call.state == CallState::Ringing).await;
    dialling.cancel();
    assert_eq!(dialling.answered().await.unwrap_err().reason, DialFailure::Cancelled);
    first.ended(&ringing.sid).await;
    assert_eq!(second.api.calls(), []);
}
