use earwitness_sip_bridge::stand_in::{Callbacks, FarEnd, Mishap, Script, StandInApi};
use earwitness_sip_bridge::{
    AnsweredBy, CallState, CarrierError, Dial, DialEvent, DialFailure, Direction, LegEnd, LegEvent, Rang,
};
use tokio::time::timeout;

use crate::rig::{CALLEE, Rig, dial};
use crate::server::{PLACES, SHORT};

pub async fn a_placed_call_carries_speech_however_its_callbacks_and_reply_come(name: &str) {
    let rig = Rig::start(name).await;
    let mut calls = 0;
    for create in [None, Some(Mishap::RepliesLate), Some(Mishap::FailsAfter), Some(Mishap::Hangs)] {
        for callbacks in [Callbacks::InOrder, Callbacks::Shuffled] {
            rig.api.script(CALLEE, Script { far_end: FarEnd::Answers, create, callbacks });
            let mut talk = rig.call_out(dial()).await;
            let call = talk.leg.call();
            assert_eq!((&*call.sid, &*call.to, call.direction), (talk.far.call_sid(), CALLEE, Direction::Outbound));
            talk.check_both_ways().await;
            calls += 1;
            assert_eq!((rig.api.rings(CALLEE), &*talk.events), (calls, &[][..]));
        }
    }
    assert!(rig.legs.is_empty() && rig.places.available_permits() == PLACES, "none passed for an incoming call");
}

pub async fn a_ringing_phone_gets_no_leg_and_can_be_cancelled(name: &str) {
    let rig = Rig::start(name).await;
    rig.api.script(CALLEE, FarEnd::Rings);
    let mut dialling = rig.carrier.dial(dial());
    let DialEvent::Placed { carrier, sid } = dialling.next().await else { panic!("the id comes first") };
    rig.api.wait_for(|call| call.sid == sid && call.rang).await;
    while let Ok(event) = timeout(3 * SHORT, dialling.next()).await {
        assert!(matches!(event, DialEvent::Ringing), "{event:?}");
    }
    dialling.cancel();
    let error = dialling.answered().await.unwrap_err();
    assert!(carrier == name && error.reason == DialFailure::Cancelled && error.rang != Rang::No, "{error:?}");
    assert_eq!(rig.ended(&sid).await.state, CallState::Cancelled);

    // Dropped while its create is still under way.
    rig.api.script(CALLEE, Script { create: Some(Mishap::RepliesLate), ..FarEnd::Rings.into() });
    let dialling = rig.carrier.dial(dial());
    let second = rig.api.wait_for(|call| call.sid != sid).await;
    drop(dialling);
    assert_eq!(rig.ended(&second.sid).await.state, CallState::Cancelled);
}

pub async fn calls_that_are_not_answered_end_with_their_reason(name: &str) {
    let rig = Rig::start(name).await;
    for callbacks in [Callbacks::InOrder, Callbacks::Shuffled] {
        for (far_end, reason) in [
            (FarEnd::Busy, DialFailure::Busy),
            (FarEnd::NoAnswer, DialFailure::NoAnswer),
            (FarEnd::Unreachable, DialFailure::Failed),
        ] {
            let error = rig.failure(Script { far_end, callbacks, create: Some(Mishap::RepliesLate) }).await;
            assert!(error.reason == reason && error.rang != Rang::No, "{error:?}");
        }
    }
    assert_eq!((rig.api.calls().len(), rig.api.rings(CALLEE)), (6, 2));
}

pub async fn a_failed_create_is_never_repeated_and_says_whether_it_may_have_rung(name: &str) {
    let rig = Rig::with(name, |limits, _| (limits.request_timeout, limits.connect_timeout) = (20 * SHORT, SHORT)).await;
    let error = rig.failure(Mishap::Refused).await;
    assert_eq!((error.reason, error.rang), (DialFailure::Failed, Rang::No));
    assert!(error.detail.contains("not authorized") && !error.detail.contains("5550177"), "{error}");

    let error = rig.failure(Mishap::FailsBefore).await;
    assert_eq!((error.reason, error.rang, rig.api.calls().len()), (DialFailure::Unknown, Rang::Maybe, 0));

    let script = Script { far_end: FarEnd::NoAnswer, create: Some(Mishap::Hangs), callbacks: Callbacks::Lost };
    let error = rig.failure(script).await;
    assert_eq!((error.reason, error.rang, rig.api.rings(CALLEE)), (DialFailure::Unknown, Rang::Maybe, 1));

    let Rig { api, carrier, .. } = rig;
    drop(api);
    tokio::task::yield_now().await;
    let error = carrier.dial(dial()).answered().await.unwrap_err();
    assert_eq!((error.reason, error.rang), (DialFailure::Failed, Rang::No), "{error}");
}

pub async fn a_call_can_be_hung_up_by_its_id_after_a_restart(name: &str) {
    let rig = Rig::start(name).await;
    let (mut talk, successor) = (rig.call_out(dial()).await, rig.restarted());
    let sid = talk.leg.call().sid.clone();
    successor.hang_up(&sid).await.unwrap();
    assert_eq!(talk.event().await, LegEvent::Ended(LegEnd::RemoteHangUp));
    assert_eq!(rig.ended(&sid).await.state, CallState::Completed);
    assert_eq!(successor.hang_up(&sid).await, Ok(()), "a call that is over is no error");
    assert!(matches!(successor.hang_up("../other").await, Err(CarrierError::Invalid(_))));
}

pub async fn a_machine_is_reported_where_the_carrier_detects_it(name: &str) {
    let rig = Rig::start(name).await;
    rig.api.script(CALLEE, FarEnd::Machine);
    let mut unasked = rig.call_out(dial()).await;
    unasked.check_both_ways().await;
    assert_eq!(unasked.events, []);

    let mut talk = rig.call_out(Dial { detect_machine: true, ..dial() }).await;
    match name {
        "sinch" => talk.check_both_ways().await,
        "twilio" => assert_eq!(talk.event().await, LegEvent::AnsweredBy(AnsweredBy::MachineReady)),
        _ => assert_eq!(talk.event().await, LegEvent::AnsweredBy(AnsweredBy::Machine)),
    }
}

pub async fn wrong_credentials_are_found_without_ringing_anyone(name: &str) {
    let other = StandInApi::named(name).await;
    let rig =
        Rig::with(name, |_, env| env.extend(other.env().into_iter().filter(|(name, _)| !name.ends_with("URL")))).await;
    assert_eq!(rig.restarted().check().await, Ok(()));
    assert!(matches!(rig.carrier.check().await, Err(CarrierError::Refused { status: 401, .. })));
    let error = rig.failure(FarEnd::Answers).await;
    assert_eq!((error.reason, error.rang, rig.api.calls().len()), (DialFailure::Failed, Rang::No, 0));
}
