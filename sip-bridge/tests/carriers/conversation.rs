use earwitness_media_core::{G711, MarkId, MediaTime};
use earwitness_sip_bridge::twilio::{FRAME_BYTES, StandInCall, StandInError};
use earwitness_sip_bridge::{Leg, LegCommand, LegEnd, LegEvent};
use futures_util::FutureExt;

use crate::rig::SILENCE;
use crate::server::{Server, ending, media};

/// Ticks until a mark comes back, and returns it with what the far end heard, less the silence.
async fn until_mark(call: &mut StandInCall, leg: &mut Leg) -> (MarkId, Vec<u8>) {
    let mut heard = Vec::new();
    loop {
        heard.extend(call.tick(&SILENCE).await.unwrap().into_iter().filter(|&byte| byte != 0xff));
        if let LegEvent::Mark(mark) = leg.recv().await {
            return (mark, heard);
        }
    }
}

#[tokio::test]
async fn every_sample_arrives_in_order_however_late_or_often_we_listen() {
    let (mut call, mut leg) = Server::start().await.call().await;
    let said: Vec<u8> = (0..10 * FRAME_BYTES).map(|i| (i % 251) as u8).collect();
    for frame in said.as_chunks().0 {
        assert_eq!(call.tick(frame).await.unwrap(), SILENCE);
    }
    call.dtmf('#').await.unwrap();

    let mut heard = Vec::new();
    loop {
        // Dropping the future unfinished is what a `select!` does.
        match leg.recv().now_or_never() {
            Some(LegEvent::Audio { at, samples }) => {
                assert_eq!(at.as_samples(G711::RATE), heard.len());
                heard.extend_from_slice(samples);
            }
            Some(event) => break assert_eq!(event, LegEvent::Digit('#')),
            None => tokio::task::yield_now().await,
        }
    }
    assert_eq!(heard, G711::MuLaw.decode(&said).samples());
}

#[tokio::test]
async fn a_mark_comes_back_once_its_audio_has_been_heard() {
    let (mut call, mut leg) = Server::start().await.call().await;
    let line: Vec<u8> = (0..1_000).map(|i| (i % 200) as u8).collect();
    for command in [LegCommand::Audio(&line[..333]), LegCommand::Audio(&line[333..]), LegCommand::Mark(MarkId(7))] {
        leg.send(command).await;
    }
    assert_eq!(until_mark(&mut call, &mut leg).await, (MarkId(7), line));
}

#[tokio::test]
async fn a_clear_silences_the_line_and_echoes_the_marks() {
    let (mut call, mut leg) = Server::start().await.call().await;
    leg.send(LegCommand::Audio(&[0x10; 40_000])).await;
    leg.send(LegCommand::Mark(MarkId(1))).await;
    while call.tick(&SILENCE).await.unwrap() == SILENCE {}
    leg.send(LegCommand::Clear).await;
    let (mark, heard) = until_mark(&mut call, &mut leg).await;
    assert!(mark == MarkId(1) && heard.len() < 8_000);
    assert_eq!(call.tick(&SILENCE).await.unwrap(), SILENCE);
}

#[tokio::test]
async fn either_side_can_hang_up_and_neither_is_a_fault() {
    let mut server = Server::start().await;
    let (call, mut leg) = server.call().await;
    call.stop().await.unwrap();
    for _ in 0..3 {
        leg.send(LegCommand::Audio(&SILENCE)).await;
    }
    assert_eq!(ending(&mut leg).await, LegEnd::RemoteHangUp, "though we were still talking");
    leg.send(LegCommand::HangUp).await;
    assert_eq!(ending(&mut leg).await, LegEnd::RemoteHangUp);

    let (told, mut leg) = server.call().await;
    leg.send(LegCommand::HangUp).await;
    assert_eq!(ending(&mut leg).await, LegEnd::LocalHangUp);
    let (dropped, _) = server.call().await;
    for mut call in [told, dropped] {
        let end = loop {
            let Err(end) = call.tick(&SILENCE).await else { continue };
            break end;
        };
        assert!(matches!(end, StandInError::HungUp { code: 1000, .. }), "{end}");
    }
    assert!(server.faults.is_empty());
}

#[tokio::test]
async fn lost_audio_becomes_silence_and_wobbling_timestamps_change_nothing() {
    let (mut call, mut leg) = Server::start().await.call().await;
    for stamp in ["\"5\"", "0", "\"1000\"", "990"] {
        call.send_raw(media(stamp)).await.unwrap();
    }
    let mut heard = Vec::new();
    while heard.len() < 8_006 {
        let LegEvent::Audio { at, samples } = leg.recv().await else { panic!("expected audio") };
        assert!(at == MediaTime::from_samples(heard.len(), G711::RATE) && samples.len() <= FRAME_BYTES);
        heard.extend(samples.iter().map(|&sample| sample > 0.9));
    }
    assert!(heard == [vec![true; 6], vec![false; 7_994], vec![true; 6]].concat());
}

#[tokio::test]
async fn what_we_do_not_know_is_ignored() {
    let (mut call, mut leg) = Server::start().await.call().await;
    for frame in [
        r#"{"event":"weather","media":7,"mark":[]}"#,
        r#"{"event":"mark","mark":{"name":"not ours"}}"#,
        r#"{"event":"dtmf","dtmf":{"digit":"flash"}}"#,
        r#"{"event":"media","media":{"track":"outbound","payload":"gICA"}}"#,
        r#"{"event":"media","media":{"payload":""}}"#,
        r#"{"new":{"a":[1]},"sequenceNumber":9,"media":{"chunk":2,"payload":"\/\/\/\/","new":null},"event":"media"}"#,
    ] {
        call.send_raw(frame).await.unwrap();
    }
    assert_eq!(leg.recv().await, LegEvent::Audio { at: MediaTime::ZERO, samples: &[0.0; 3] });
}

#[tokio::test]
async fn both_ends_can_run_on_tasks_of_their_own() {
    let (mut call, mut leg) = Server::start().await.call().await;
    let far_end = tokio::spawn(async move { (call.tick(&SILENCE).await.is_ok(), call.stop().await.is_ok()) });
    let near_end = tokio::spawn(async move {
        leg.send(LegCommand::Clear).await;
        ending(&mut leg).await
    });
    assert_eq!((far_end.await.unwrap(), near_end.await.unwrap()), ((true, true), LegEnd::RemoteHangUp));
}
