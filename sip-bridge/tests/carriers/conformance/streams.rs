use std::time::Duration;

use earwitness_media_core::{G711, MarkId};
use earwitness_sip_bridge::stand_in::{StandInApi, StandInError};
use earwitness_sip_bridge::{CallState, CarrierError, Direction, Fault, LegCommand, LegEnd, LegEvent};

use crate::rig::{COLLEAGUE, Rig, Talk, dial, frames_of, tone};
use crate::server::{PLACES, SHORT, ending};

pub async fn an_incoming_call_is_announced_and_carries_speech_both_ways(name: &str) {
    let mut rig = Rig::start(name).await;
    let mut talk = rig.call_in().await;
    let call = talk.leg.call();
    assert_eq!((&*call.from, &*call.to, call.direction), (StandInApi::CALLER, StandInApi::NUMBER, Direction::Inbound));
    assert_eq!((talk.leg.carrier(), &*call.sid, talk.leg.rate()), (name, talk.far.call_sid(), G711::RATE));
    talk.check_both_ways().await;
    assert!(rig.faults.is_empty() && talk.events.is_empty());
}

pub async fn webhooks_and_streams_without_the_credential_are_refused(name: &str) {
    let (mut rig, stranger) = (Rig::start(name).await, Rig::start(name).await);
    let mut webhook = rig.carrier.webhook().unwrap();
    webhook.set_path(stranger.carrier.webhook().unwrap().path());
    let refusal = stranger.api.call_in(&webhook).await.unwrap_err();
    assert!(matches!(refusal, StandInError::Refused { status: 403, .. }), "{refusal}");
    assert!(matches!(rig.faults.try_recv(), Ok(Fault::WrongSignature | Fault::WrongSecret)));

    let token = if name == "twilio" { "" } else { "0123456789abcdef0123456789abcdef" };
    let stream = rig.address.websocket(&format!("/{name}/stream/{token}"));
    let refusal = StandInError::from(tokio_tungstenite::connect_async(stream.as_str()).await.unwrap_err());
    assert!(matches!(refusal, StandInError::Refused { status: 403, .. }), "{refusal}");
    assert_eq!(rig.places.available_permits(), PLACES);
}

pub async fn a_full_server_turns_calls_away(name: &str) {
    let rig = Rig::start(name).await;
    rig.places.close();
    let refusal = rig.api.call_in(&rig.carrier.webhook().unwrap()).await.unwrap_err();
    assert!(matches!(refusal, StandInError::Busy), "{refusal}");
    assert!(rig.api.calls()[0].state.is_over() && rig.legs.is_empty());
}

pub async fn a_mark_comes_back_only_after_its_audio_was_heard(name: &str) {
    let mut talk = Rig::start(name).await.call_in().await;
    // Sizes that fit no carrier's frames.
    let (line, sent) = (tone(1_000, 16), tokio::time::Instant::now());
    for command in [LegCommand::Audio(&line[..77]), LegCommand::Audio(&line[77..2_480]), LegCommand::Mark(MarkId(7))] {
        talk.leg.send(command).await;
    }
    assert_eq!(talk.event().await, LegEvent::Mark(MarkId(7)));
    let played = frames_of(1_000, &talk.far_heard);
    // The echo can come in the middle of a frame, and a clock knows nothing of a far end that runs late.
    assert!(if name == "sinch" { sent.elapsed() >= Duration::from_millis(310) } else { played > 13.5 }, "{played}");
    talk.until(|talk| frames_of(1_000, &talk.far_heard) > 15.0).await;
}

pub async fn a_clear_silences_the_line_and_settles_its_marks(name: &str) {
    let mut talk = Rig::start(name).await.call_in().await;
    talk.leg.send(LegCommand::Audio(&tone(500, 250))).await;
    talk.leg.send(LegCommand::Mark(MarkId(1))).await;
    talk.until(|talk| frames_of(500, &talk.far_heard) > 1.0).await;
    talk.leg.send(LegCommand::Clear).await;
    assert_eq!(talk.event().await, LegEvent::Mark(MarkId(1)));
    talk.check_both_ways().await;
    assert!(frames_of(500, &talk.far_heard) < 100.0 && talk.events.is_empty(), "{:?}", talk.events);
}

pub async fn the_phone_leg_ends_when_we_hang_up_or_drop_the_leg(name: &str) {
    let mut rig = Rig::start(name).await;
    let mut talk = rig.call_in().await;
    talk.leg.send(LegCommand::HangUp).await;
    assert_eq!(talk.event().await, LegEvent::Ended(LegEnd::LocalHangUp));
    assert_eq!(rig.ended(talk.far.call_sid()).await.state, CallState::Completed);

    let Talk { far, leg, .. } = rig.call_out(dial()).await;
    drop(leg);
    rig.carrier.settle().await;
    assert_eq!(rig.ended(far.call_sid()).await.state, CallState::Completed);
    assert!(rig.faults.is_empty());
}

pub async fn the_far_end_hanging_up_is_no_fault(name: &str) {
    let mut rig = Rig::start(name).await;
    for Talk { far, mut leg, .. } in [rig.call_in().await, rig.call_out(dial()).await] {
        far.stop().await.unwrap();
        assert_eq!(ending(&mut leg).await, LegEnd::RemoteHangUp);
    }
    assert!(rig.faults.is_empty());
}

pub async fn five_minutes_of_hold_without_media_do_not_end_the_call(name: &str) {
    let mut rig = Rig::start(name).await;
    let mut talk = rig.call_in().await;
    talk.check_both_ways().await;
    tokio::time::pause();
    talk.hold(Duration::from_secs(300)).await;
    let seconds = |samples: usize| samples as f32 / 8_000.0;
    assert!(seconds(talk.near_heard.len()) > 297.0, "the silence kept coming");
    tokio::time::resume();

    talk.check_both_ways().await;
    let drift = seconds(talk.near_heard.len()) - talk.far.position().since_start().as_secs_f32();
    assert!(drift.abs() < 1.0 && talk.events.is_empty() && rig.faults.is_empty(), "{drift} {:?}", talk.events);
}

pub async fn a_dead_socket_is_noticed_and_the_phone_leg_is_ended(name: &str) {
    let mut rig = Rig::with(name, |limits, _| limits.media_timeout = SHORT).await;
    let mut talk = rig.call_in().await;
    assert_eq!(ending(&mut talk.leg).await, LegEnd::Fault(Fault::MediaStopped(SHORT)));
    assert_eq!(rig.ended(talk.far.call_sid()).await.state, CallState::Completed);
}

pub async fn keys_pass_both_ways_or_are_unsupported(name: &str) {
    let mut rig = Rig::start(name).await;
    let mut talk = rig.call_in().await;
    talk.leg.send(LegCommand::Digits("1w#")).await;
    let outcome = talk.event().await;
    if matches!(name, "wavix" | "sinch") {
        assert!(matches!(outcome, LegEvent::DigitsSent(Err(CarrierError::Unsupported(_)))), "{outcome:?}");
    } else {
        assert_eq!(outcome, LegEvent::DigitsSent(Ok(())));
        rig.api.wait_for(|call| call.digits == "1w#").await;
        talk.check_both_ways().await;
        talk.far.dtmf('*').await.unwrap();
        assert_eq!(talk.event().await, LegEvent::Digit('*'));
    }
    talk.check_both_ways().await;
}

pub async fn a_transfer_follows_the_last_words_or_is_unsupported(name: &str) {
    let rig = Rig::start(name).await;
    let mut talk = rig.call_out(dial()).await;
    talk.leg.send(LegCommand::Audio(&tone(500, 20))).await;
    talk.leg.send(LegCommand::Transfer(COLLEAGUE)).await;
    let outcome = talk.event().await;
    if matches!(name, "wavix" | "sinch") {
        assert!(matches!(outcome, LegEvent::TransferFailed(CarrierError::Unsupported(_))), "{outcome:?}");
        return talk.check_both_ways().await;
    }
    assert_eq!(outcome, LegEvent::Ended(LegEnd::Transferred));
    talk.until(|talk| matches!(talk.far_end, Some(StandInError::Transferred))).await;
    assert!(frames_of(500, &talk.far_heard) > 18.0);
    drop(talk);
    rig.carrier.settle().await;
    let call = &rig.api.calls()[0];
    assert_eq!((call.state, call.transferred_to.as_deref()), (CallState::Answered, Some(COLLEAGUE)));
}
