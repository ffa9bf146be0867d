//! What only Twilio's API is used for, and what happens when it or its callbacks are out of reach.

use std::time::Duration;

use earwitness_sip_bridge::stand_in::{Callbacks, FarEnd, Mishap, Script, StandInApi, StandInError};
use earwitness_sip_bridge::{
    CallState, CarrierError, Dial, DialFailure, LegCommand, LegEnd, LegEvent, Limits, Rang, Reception, Sms, SmsStatus,
};

use crate::rig::{CALLEE, COLLEAGUE, Rig, dial, open};
use crate::server::{SHORT, host, listen, serve};

#[tokio::test]
async fn closing_the_stream_hangs_up_without_waiting_for_an_api_that_never_answers() {
    let (_silent, address) = listen().await;
    let mut rig = Rig::with("twilio", |limits, env| {
        limits.request_timeout = Duration::from_secs(3_600);
        env.insert("EARWITNESS_TWILIO_API_URL".into(), address.to_string());
    })
    .await;
    let mut talk = rig.call_in().await;
    talk.leg.send(LegCommand::HangUp).await;
    talk.until(|talk| matches!(talk.far_end, Some(StandInError::HungUp { code: 1000, .. }))).await;
    assert_eq!(
        (&*talk.events, rig.api.calls()[0].state),
        (&[LegEvent::Ended(LegEnd::LocalHangUp)][..], CallState::Completed)
    );
}

#[tokio::test]
async fn a_hang_up_that_fails_is_tried_again() {
    let mut rig = Rig::start("twilio").await;
    let mut talk = rig.call_in().await;
    rig.api.spoil_next_request(Mishap::FailsBefore);
    talk.leg.send(LegCommand::HangUp).await;
    rig.ended(talk.far.call_sid()).await;
}

#[tokio::test]
async fn with_no_callbacks_an_answered_call_still_works_and_any_other_is_looked_up() {
    let rig = Rig::with("twilio", |limits, _| limits.connect_timeout = SHORT).await;
    rig.api.script(CALLEE, Script { callbacks: Callbacks::Lost, ..FarEnd::Answers.into() });
    let mut talk = rig.call_out(dial()).await;
    talk.check_both_ways().await;
    assert_eq!(rig.restarted().call_state(talk.far.call_sid()).await, Ok(CallState::Answered));

    rig.api.script(CALLEE, Script { callbacks: Callbacks::Lost, ..FarEnd::Busy.into() });
    let error = rig.carrier.dial(Dial { ring_timeout: Duration::ZERO, ..dial() }).answered().await.unwrap_err();
    assert_eq!(error.reason, DialFailure::Busy);
}

#[tokio::test]
async fn a_call_that_this_process_did_not_place_is_withdrawn_at_its_first_callback() {
    let (api, (listener, address)) = (StandInApi::named("twilio").await, listen().await);
    let env = api.env().into_iter().collect();
    let process = || open("twilio", &env, Limits::default(), &address, Reception::new(host().0)).unwrap().unwrap();
    serve(listener, process().routes());
    api.script(CALLEE, FarEnd::Rings);
    let _forgotten = process().dial(dial());
    api.wait_for(|call| call.state == CallState::Cancelled).await;
}

#[tokio::test]
async fn a_sip_address_stays_text_in_the_twiml() {
    let (rig, target) = (Rig::start("twilio").await, "sip:desk@example.com?a=1&b=</Sip><Hangup/>");
    let mut talk = rig.call_out(dial()).await;
    rig.api.spoil_next_request(Mishap::FailsAfter);
    talk.leg.send(LegCommand::Transfer(target)).await;
    assert_eq!(talk.event().await, LegEvent::Ended(LegEnd::Transferred));
    assert_eq!(rig.api.calls()[0].transferred_to.as_deref(), Some(target));
}

#[tokio::test]
async fn a_call_that_is_sure_to_fail_rings_nobody() {
    let rig = Rig::start("twilio").await;
    for (dial, why) in
        [(Dial::new("call-1", "2025550177"), "E.164"), (Dial { from: Some(COLLEAGUE.into()), ..dial() }, "code 21210")]
    {
        let error = rig.carrier.dial(dial).answered().await.unwrap_err();
        assert!(error.rang == Rang::No && error.detail.contains(why) && !error.detail.contains("555"), "{error}");
    }
    assert_eq!(rig.api.calls(), []);
}

#[tokio::test]
async fn a_text_is_sent_once_and_its_delivery_can_be_followed() {
    let rig = Rig::start("twilio").await;
    rig.api.script(COLLEAGUE, FarEnd::Unreachable);
    let sms = |to: &str, body: &str| Sms { to: to.into(), from: None, body: body.into() };
    let body = "19:30 & 4 + 1 名様 = 100%";
    for (to, status) in [(CALLEE, SmsStatus::Delivered), (COLLEAGUE, SmsStatus::Failed { code: Some("30003".into()) })]
    {
        let id = rig.carrier.send_sms(&sms(to, body)).await.unwrap();
        assert_eq!(rig.carrier.sms_status(&id).await, Ok(status));
    }
    assert!(matches!(rig.carrier.send_sms(&sms(CALLEE, &"é".repeat(1_601))).await, Err(CarrierError::Invalid(_))));
    rig.api.spoil_next_request(Mishap::FailsAfter);
    assert!(rig.carrier.send_sms(&sms(CALLEE, body)).await.unwrap_err().may_have_acted());
    assert_eq!(rig.api.messages(), [CALLEE, COLLEAGUE, CALLEE].map(|to| (to.into(), body.into())));
}
