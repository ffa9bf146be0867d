//! On Twilio, pressing keys replaces the stream.

use std::time::Duration;

use earwitness_media_core::MarkId;
use earwitness_sip_bridge::stand_in::Mishap;
use earwitness_sip_bridge::{CallState, CarrierError, Fault, LegCommand, LegEnd, LegEvent};

use crate::rig::{COLLEAGUE, Rig, Talk, dial, frames_of, tone};
use crate::server::{SHORT, Server, ending};

const SENT: LegEvent<'static> = LegEvent::DigitsSent(Ok(()));

#[tokio::test]
async fn the_call_outlives_its_socket_and_every_mark_is_true() {
    let mut rig = Rig::start("twilio").await;
    let mut talk = rig.call_in().await;
    let (before, between, after) = (tone(500, 15), tone(2_000, 10), tone(2_500, 10));
    for command in [
        LegCommand::Audio(&before),
        LegCommand::Mark(MarkId(1)),
        LegCommand::Digits("123"),
        LegCommand::Audio(&between),
        LegCommand::Mark(MarkId(2)),
        LegCommand::Digits("#"),
        LegCommand::Audio(&after),
        LegCommand::Mark(MarkId(3)),
    ] {
        talk.leg.send(command).await;
    }
    for (mark, hertz, frames) in [(1, 500, 15.0), (2, 2_000, 10.0), (3, 2_500, 10.0)] {
        assert_eq!(talk.event().await, LegEvent::Mark(MarkId(mark)));
        talk.say(&[0xff; 160]).await;
        assert!((frames_of(hertz, &talk.far_heard) - frames).abs() < 0.7, "each line is heard whole, and once");
        if mark < 3 {
            assert_eq!(talk.event().await, SENT);
        }
    }
    talk.check_both_ways().await;
    let drift = talk.near_heard.len() as f32 / 8_000.0 - talk.far.position().since_start().as_secs_f32();
    assert!(drift.abs() < 0.3, "the time without a stream was filled in: {drift}");
    let calls = rig.api.calls();
    assert_eq!((calls.len(), &*calls[0].digits, calls[0].state), (1, "123#", CallState::Answered));
    assert!(rig.legs.is_empty() && rig.faults.is_empty(), "there was one leg, and no fault");
}

#[tokio::test]
async fn a_clear_drops_the_speech_that_waits_for_the_keys() {
    let mut rig = Rig::start("twilio").await;
    let (mut talk, line) = (rig.call_in().await, tone(500, 10));
    for command in [LegCommand::Digits("1"), LegCommand::Audio(&line), LegCommand::Mark(MarkId(1)), LegCommand::Clear] {
        talk.leg.send(command).await;
    }
    assert_eq!([talk.event().await, talk.event().await], [LegEvent::Mark(MarkId(1)), SENT]);
    talk.check_both_ways().await;
    assert!(frames_of(500, &talk.far_heard) < 0.5);
}

#[tokio::test]
async fn the_new_stream_counts_even_if_the_reply_to_the_update_is_lost() {
    let mut rig = Rig::start("twilio").await;
    let mut talk = rig.call_in().await;
    for mishap in [Mishap::FailsAfter, Mishap::Hangs, Mishap::RepliesLate] {
        rig.api.spoil_next_request(mishap);
        talk.leg.send(LegCommand::Digits("5")).await;
        assert_eq!(talk.event().await, SENT, "{mishap:?}");
        talk.check_both_ways().await;
    }
    assert_eq!(rig.api.calls()[0].digits, "555");
}

#[tokio::test]
async fn the_call_goes_on_when_the_update_fails() {
    let mut rig = Rig::start("twilio").await;
    let mut talk = rig.call_in().await;
    for (mishap, is_unclear) in [(Mishap::Refused, false), (Mishap::FailsBefore, true)] {
        rig.api.spoil_next_request(mishap);
        talk.leg.send(LegCommand::Digits("5")).await;
        assert!(matches!(talk.event().await, LegEvent::DigitsSent(Err(error)) if error.may_have_acted() == is_unclear));
        talk.check_both_ways().await;
    }
    rig.api.spoil_next_request(Mishap::Refused);
    talk.leg.send(LegCommand::Transfer(COLLEAGUE)).await;
    assert!(matches!(talk.event().await, LegEvent::TransferFailed(CarrierError::Refused { status: 400, .. })));
    talk.check_both_ways().await;
    assert!(rig.api.calls()[0].digits.is_empty() && rig.faults.is_empty());
}

#[tokio::test]
async fn a_stream_that_never_rejoins_is_a_named_fault_and_the_phone_leg_is_ended() {
    let mut rig = Rig::with("twilio", |limits, _| limits.rejoin_timeout = SHORT).await;
    let mut talk = rig.call_in().await;
    rig.api.lose_new_streams();
    talk.leg.send(LegCommand::Digits("1")).await;
    assert_eq!(talk.event().await, LegEvent::Ended(LegEnd::Fault(Fault::NeverRejoined)));
    assert_eq!(rig.faults.try_recv(), Ok(Fault::NeverRejoined));
    rig.ended(talk.far.call_sid()).await;
}

#[tokio::test]
async fn a_menu_that_hangs_up_on_a_key_is_no_fault() {
    let rig = Rig::with("twilio", |limits, _| limits.rejoin_timeout = Duration::from_secs(60)).await;
    let mut talk = rig.call_out(dial()).await;
    rig.api.lose_new_streams();
    talk.leg.send(LegCommand::Digits("9")).await;
    talk.until(|_| rig.api.calls()[0].digits == "9").await;
    let Talk { far, mut leg, .. } = talk;
    far.stop().await.unwrap();
    assert_eq!(ending(&mut leg).await, LegEnd::RemoteHangUp);
}

#[tokio::test]
async fn what_cannot_be_sent_is_refused_and_the_call_goes_on() {
    let (far, leg) = Server::start().await.call().await;
    let mut talk = Talk::new(far, leg);
    for (digits, why) in [("1\"/><Hangup/>", "1 to 32"), ("", "1 to 32"), ("1", "TWILIO_ACCOUNT_SID")] {
        talk.leg.send(LegCommand::Digits(digits)).await;
        assert!(matches!(talk.event().await, LegEvent::DigitsSent(Err(error)) if error.to_string().contains(why)));
    }
    talk.leg.send(LegCommand::Transfer("reception")).await;
    assert!(matches!(talk.event().await, LegEvent::TransferFailed(CarrierError::Invalid(_))));
    talk.check_both_ways().await;
}
