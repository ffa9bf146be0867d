use earwitness_sip_bridge::twilio::StandIn;
use earwitness_sip_bridge::{Fault, LegCommand, LegEnd, LegEvent};
use serde_json::json;
use tokio_tungstenite::tungstenite::Message;

use crate::server::{SHORT, Server, ending, media};

#[tokio::test]
async fn a_bad_frame_ends_only_its_own_call_and_loses_nothing_before_it() {
    let mut server = Server::start().await;
    let (mut bystander, mut bystanders_leg) = server.call().await;
    let frames: [(Message, _); 10] = [
        ("{\"event\":\"media\"".into(), "malformed_json"),
        ("[".repeat(9_000).into(), "malformed_json"),
        (media("\"soon\"").into(), "malformed_json"),
        (media(-20).into(), "malformed_json"),
        (media(0).replace("gICA", "g!CA").into(), "malformed_base64"),
        (r#"{"event":"media"}"#.into(), "protocol"),
        (vec![0xff; 160].into(), "protocol"),
        (media(0).replace("gICA", &"gICA".repeat(17_000)).into(), "too_large"),
        (media(3_600_000).into(), "absurd_timestamp"),
        (media(u64::MAX).into(), "absurd_timestamp"),
    ];
    for (frame, label) in frames {
        let (mut call, mut leg) = server.call().await;
        call.send_raw(media(0)).await.unwrap();
        let (sent, end) = tokio::join!(call.send_raw(frame), async {
            assert!(matches!(leg.recv().await, LegEvent::Audio { .. }));
            leg.recv().await
        });
        sent.unwrap();
        assert!(matches!(&end, LegEvent::Ended(LegEnd::Fault(fault)) if fault.label() == label), "{end:?}");
        assert_eq!(server.closing_fault(&mut call).await, label);
    }
    bystander.dtmf('1').await.unwrap();
    assert_eq!(bystanders_leg.recv().await, LegEvent::Digit('1'));
    assert!(server.faults.is_empty());
}

#[tokio::test]
async fn timestamps_may_not_outrun_the_clock_by_steps_or_fall_far_back() {
    let mut server = Server::start().await;
    for stamps in [vec![9_000, 18_000, 27_000], vec![9_999, 9_999, 9_999, 0]] {
        let (mut call, mut leg) = server.call().await;
        for stamp in stamps {
            call.send_raw(media(stamp)).await.unwrap();
        }
        assert!(matches!(ending(&mut leg).await, LegEnd::Fault(Fault::AbsurdTimestamp { .. })));
    }
}

#[tokio::test]
async fn a_socket_that_does_not_start_properly_is_closed_with_the_reason() {
    let mut server = Server::with(|config| config.limits.start_timeout = 5 * SHORT).await;
    let invitation = server.twilio.post_webhook(&StandIn::new_call()).await.unwrap();
    let wideband = json!({"event": "start", "start": {
        "callSid": invitation.call_sid, "streamSid": "MZ1", "customParameters": invitation.parameters,
        "mediaFormat": {"encoding": "audio/x-l16", "sampleRate": 16000, "channels": 1},
    }});
    for (frame, label) in [
        (r#"{"event":"connected"}"#.into(), "never_started"),
        ("hello".into(), "malformed_json"),
        (media(0), "protocol"),
        (wideband.to_string(), "unsupported_format"),
    ] {
        let mut call = server.twilio.open(invitation.clone()).await.unwrap();
        call.send_raw(frame).await.unwrap();
        assert_eq!(server.closing_fault(&mut call).await, label);
    }
    assert!(server.legs.is_empty());
}

#[tokio::test]
async fn a_socket_that_answers_no_ping_ends_the_call_but_audio_that_we_read_late_does_not() {
    let mut server = Server::with(|config| config.limits.media_timeout = SHORT).await;
    let (mut call, mut leg) = server.call().await;
    call.send_raw(media(0)).await.unwrap();
    tokio::time::sleep(2 * SHORT).await;
    assert!(matches!(leg.recv().await, LegEvent::Audio { .. }));
    assert_eq!(ending(&mut leg).await, LegEnd::Fault(Fault::MediaStopped(SHORT)));
    assert_eq!(server.closing_fault(&mut call).await, "media_stopped");
}

#[tokio::test]
async fn a_carrier_that_stops_reading_cannot_block_the_call() {
    let mut server = Server::with(|config| config.limits.send_timeout = SHORT).await;
    let (_deaf, mut leg) = server.call().await;
    while server.faults.is_empty() {
        leg.send(LegCommand::Audio(&[0xff; 48_000])).await;
    }
    assert_eq!(ending(&mut leg).await, LegEnd::Fault(Fault::SendStalled(SHORT)));
}

#[tokio::test]
async fn a_dropped_connection_is_not_a_hang_up() {
    let (call, mut leg) = Server::start().await.call().await;
    drop(call);
    assert_eq!(ending(&mut leg).await, LegEnd::Fault(Fault::ConnectionLost));
}
