//! Calls over a real socket, and what they leave on disk.

use std::num::NonZeroUsize;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use earwitness::Store;
use earwitness_call::{EndReason, EventKind};
use earwitness_evidence::Source;
use earwitness_sip_bridge::twilio::StandInError;

use crate::support::{API_TOKEN, BOOKED, CONTRACT, Rig, await_voice, listen};

/// The loudest sample on each channel between two times.
fn peaks(folder: &Path, from_ms: u64, to_ms: u64) -> [i16; 2] {
    let samples: Vec<i16> =
        hound::WavReader::open(folder.join(Store::RECORDING)).unwrap().samples().map(Result::unwrap).collect();
    let span = samples.as_chunks::<2>().0.iter().take(to_ms as usize * 8).skip(from_ms as usize * 8);
    span.fold([0, 0], |peak, sample| [peak[0].max(sample[0]), peak[1].max(sample[1])])
}

#[tokio::test(flavor = "multi_thread")]
async fn a_call_is_saved_with_each_turn_where_its_audio_is() {
    let mut rig = Rig::ready().await;
    let (record, folder) = rig.book(rig.dial().await.unwrap()).await;
    assert_eq!((record.end_reason, record.result.complete), (EndReason::AgentHangup, true));
    for said in &record.transcript {
        let [callee, agent] = peaks(&folder, said.start_ms, said.end_ms).map(|peak| peak > 2000);
        assert_eq!([callee, agent], [said.source == Source::Callee, said.source == Source::Caller], "{said:?}");
    }
    let names = [Store::EVENTS, Store::RECORDING, "contract.json", "result.json", "."];
    assert!(names.iter().all(|name| folder.join(name).metadata().unwrap().permissions().mode() & 0o077 == 0));
    let (_, metrics) = rig.get("/metrics", Some(API_TOKEN)).await;
    for line in [
        "calls_ended_total{reason=\"agent_hangup\"} 1",
        "calls_completed_total 1",
        "reply_seconds_count 2",
        "le=\"0.65\"",
    ] {
        assert!(metrics.contains(line), "{line} is not in {metrics}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn speech_over_the_agent_silences_it_at_the_far_end() {
    let mut rig = Rig::loading(&CONTRACT.replace("Alex Morgan", &"Alex Morgan ".repeat(40)), |_| {}).await;
    rig.open().await;
    let mut call = rig.dial().await.unwrap();
    await_voice(&mut call).await.unwrap();
    let heard = rig.say(&mut call, "Wait, stop there.").await;
    assert!(heard[0] && heard.contains(&false), "the five-second line was not cleared: {heard:?}");
    call.stop().await.unwrap();
    let (record, folder) = rig.saved().await;
    assert_eq!(record.transcript[0].source, Source::Callee, "a sentence that was cut is in no transcript");
    let cut = Store::read_events(&folder).unwrap().into_iter().find_map(|event| match event.kind {
        EventKind::AgentEnded { interrupted: true, end_ms, .. } => Some(end_ms),
        _ => None,
    });
    assert_eq!(peaks(&folder, cut.unwrap() + 100, record.transcript[0].end_ms)[1], 0, "flushed audio is not recorded");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bad_frame_costs_its_own_call_and_loses_nothing_recorded() {
    let mut rig = Rig::ready().await;
    let media = |payload: &str| format!(r#"{{"event":"media","media":{{"payload":"{payload}"}}}}"#);
    for (frame, cause) in
        [("{not json".to_owned(), "JSON"), (media("@@@"), "base64"), (media(&"/".repeat(200_000)), "larger")]
    {
        let mut call = rig.dial().await.unwrap();
        listen(&mut call).await.unwrap();
        _ = call.send_raw(frame).await;
        let (record, folder) = rig.saved().await;
        assert_eq!((record.end_reason, record.transcript.len()), (EndReason::CarrierError, 1));
        assert!(peaks(&folder, 0, 2000)[1] > 2000);
        assert!(std::fs::read_to_string(folder.join(Store::EVENTS)).unwrap().contains(cause), "{cause}");
    }
    assert!(rig.book(rig.dial().await.unwrap()).await.0.result.complete);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_goodbye_that_the_carrier_never_confirms_is_not_complete() {
    let mut rig = Rig::ready().await;
    let mut call = rig.dial().await.unwrap();
    listen(&mut call).await.unwrap();
    rig.say(&mut call, "How can I help you?").await;
    listen(&mut call).await.unwrap();
    rig.say(&mut call, BOOKED).await;
    await_voice(&mut call).await.unwrap();
    let (record, _) = rig.saved().await;
    assert_eq!((record.end_reason, record.result.complete), (EndReason::CarrierError, false));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_voice_that_fails_ends_the_call_instead_of_leaving_dead_air() {
    let mut rig = Rig::loading(&CONTRACT.replace("Alex", "Unsayable"), |_| {}).await;
    rig.open().await;
    assert!(matches!(listen(&mut rig.dial().await.unwrap()).await, Err(StandInError::HungUp { .. })));
    assert_eq!(rig.saved().await.0.end_reason, EndReason::Error);
}

#[tokio::test(flavor = "multi_thread")]
async fn calls_past_the_limit_get_a_busy_signal() {
    let rig = Rig::loading(CONTRACT, |config| config.max_calls = Some(NonZeroUsize::MIN)).await;
    rig.open().await;
    let mut first = rig.dial().await.unwrap();
    assert!(matches!(rig.dial().await, Err(StandInError::Busy)));
    listen(&mut first).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stopping_server_refuses_new_calls_and_saves_the_ones_it_cuts() {
    let mut rig = Rig::ready().await;
    let mut call = rig.dial().await.unwrap();
    listen(&mut call).await.unwrap();
    let cut = async {
        assert_eq!(rig.get("/readyz", None).await.0, 503);
        assert!(matches!(rig.dial().await, Err(StandInError::Busy)));
        rig.server.cancel_calls();
    };
    tokio::join!(biased; rig.server.drain(), cut);
    assert_eq!(rig.saved().await.0.end_reason, EndReason::Cancelled);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_disk_that_fails_does_not_stop_the_audio() {
    let rig = Rig::ready().await;
    let calls = rig.data.path().join("calls");
    std::fs::remove_dir(&calls).unwrap();
    std::fs::write(&calls, "in the way").unwrap();
    let mut call = rig.dial().await.unwrap();
    listen(&mut call).await.unwrap();
    call.stop().await.unwrap();
    rig.server.drain().await;
    assert!(rig.get("/metrics", Some(API_TOKEN)).await.1.contains("store_errors_total 1"));
}
