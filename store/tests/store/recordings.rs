//! Audio on disk and in a bucket. The bucket is in memory, unless `make test-s3` names a real server on loopback.

use earwitness_store::testing::bucket;
use earwitness_store::{Live, RECORDING, Settings, Store, new_call_id};
use futures_util::TryStreamExt;
use object_store::ObjectStoreExt;

use crate::crashes::{cut_call, recovered};
use crate::support::*;

on_both!(
    any_range_can_be_read_during_and_after_a_call,
    recording_can_be_turned_off,
    a_bucket_ends_with_one_file_for_a_call_and_none_once_it_is_deleted,
    a_dead_node_s_audio_is_in_the_bucket,
    a_failing_recording_costs_only_the_audio,
    a_turn_with_a_pin_in_it_is_silenced,
);

fn use_bucket(settings: &mut Settings) {
    let Ok(port) = std::env::var("EARWITNESS_TEST_S3_PORT") else {
        return settings.recordings_url = Some(format!("memory://{}", new_call_id()));
    };
    settings.recordings_url = Some(format!("s3://recordings/{}", new_call_id()));
    let endpoint = format!("http://127.0.0.1:{}", port.parse::<u16>().unwrap());
    let options = [
        ("endpoint", &*endpoint),
        ("allow_http", "true"),
        ("access_key_id", "test"),
        ("secret_access_key", "test-secret"),
    ];
    settings.s3 = options.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
}

async fn keys(store: &Store) -> Vec<String> {
    let bucket = bucket(store).unwrap();
    let mut keys: Vec<_> = bucket.list(None).map_ok(|object| object.location.to_string()).try_collect().await.unwrap();
    keys.sort();
    keys
}

async fn until_recorded(store: &Store, id: &str, frames: u64) {
    until(async || {
        store.recording(id).await.ok().flatten().is_some_and(|recording| recording.size() == 44 + frames * 640)
    })
    .await;
}

async fn assert_ranges(store: &Store, id: &str, frames: usize) {
    let whole = audio(store, id, 0..u64::MAX).await;
    assert_audio(&whole, frames);
    let size = whole.len();
    for (start, end) in [(0, 1), (3, 44), (43, 45), (44, 44), (31_999, 32_101), (size - 1, size + 9), (size, size + 1)]
    {
        assert_eq!(audio(store, id, start as u64..end as u64).await, whole[start..end.min(size)], "{start}..{end}");
    }
}

async fn any_range_can_be_read_during_and_after_a_call(rig: Rig) {
    for store in [rig.store.clone(), rig.open(use_bucket).await] {
        let node = store.join(LEASE).await.unwrap();
        let id = rig.dial(&node, call_to(NUMBER)).await;
        let (writer, mut tap) = node.begin(Live::Claimed(id.clone()), RATE, true);
        for second in 0..2 {
            speak(&mut tap, second * 50..second * 50 + 50);
            until_recorded(&store, &id, second as u64 * 50 + 50).await;
        }
        assert_ranges(&store, &id, 100).await;
        let opened_live = store.recording(&id).await.unwrap().unwrap();
        speak(&mut tap, 100..110);
        drop(tap);
        append(&writer, &log(&BOOKED));
        writer.finish().await.unwrap();
        assert_ranges(&store, &id, 110).await;
        assert_audio(&opened_live.read(0..u64::MAX).try_collect::<Vec<_>>().await.unwrap().concat(), 100);
    }
}

async fn recording_can_be_turned_off(rig: Rig) {
    let store = rig.open(|settings| settings.record = false).await;
    let id = carry(&store.join(LEASE).await.unwrap(), log(&BOOKED)).await;
    assert!(store.recording(&id).await.unwrap().is_none() && !store.get(&id).await.unwrap().recorded);
    assert!(store.folder(&id).join("result.json").exists() && !store.folder(&id).join(RECORDING).exists());
}

async fn a_bucket_ends_with_one_file_for_a_call_and_none_once_it_is_deleted(rig: Rig) {
    let (earlier, store) = (rig.carry(log(&BOOKED)).await.id, rig.open(use_bucket).await);
    let node = store.join(LEASE).await.unwrap();
    let id = rig.dial(&node, call_to(NUMBER)).await;
    let (writer, mut tap) = node.begin(Live::Claimed(id.clone()), RATE, true);
    // Over three minutes, which is sent in several parts. The gap is silence.
    speak(&mut tap, 0..50);
    speak(&mut tap, 9950..10_000);
    drop(tap);
    append(&writer, &log(&BOOKED));
    assert_eq!(writer.finish().await.unwrap(), None);

    let key = format!("calls/{id}/recording.wav");
    assert_eq!(keys(&store).await, [&*key]);
    let object = bucket(&store).unwrap().get(&key.into()).await.unwrap().bytes().await.unwrap();
    assert_eq!(hound::WavReader::new(&object[..]).unwrap().duration(), 10_000 * 160);
    assert!(object == audio(&store, &id, 0..u64::MAX).await && !store.folder(&id).exists());
    assert_audio(&audio(&store, &earlier, 0..u64::MAX).await, 50);
    store.delete(&id).await.unwrap();
    assert_eq!(keys(&store).await, [""; 0]);
}

async fn a_dead_node_s_audio_is_in_the_bucket(mut rig: Rig) {
    use_bucket(&mut rig.settings);
    let id = on_doomed_node(rig.folder.path(), &rig.settings, async |store, node| cut_call(store, node, 3).await).await;
    let store = rig.open(|_| {}).await;
    // A piece arrived after one that was lost.
    let late = format!("calls/{id}/pieces/000000048000");
    bucket(&store).unwrap().put(&late.into(), vec![7; 8].into()).await.unwrap();
    recovered(&store.join(LEASE).await.unwrap()).await;
    assert_eq!(keys(&store).await, [format!("calls/{id}/recording.wav")]);
    let kept: Vec<u8> = (0..8000).flat_map(sample).flat_map(i16::to_le_bytes).collect();
    assert!(audio(&store, &id, 44..u64::MAX).await == [kept, vec![0; 16_000], vec![7; 8]].concat());
}

async fn a_failing_recording_costs_only_the_audio(rig: Rig) {
    let node = rig.node().await;
    let id = rig.dial(&node, call_to(NUMBER)).await;
    std::fs::create_dir_all(rig.store.folder(&id).join(RECORDING)).unwrap();
    let (writer, mut tap) = node.begin(Live::Claimed(id.clone()), RATE, true);
    speak(&mut tap, 0..50);
    append(&writer, &log(&BOOKED));
    assert!(writer.finish().await.unwrap_err().is_unavailable());
    assert!(rig.store.get(&id).await.unwrap().result.unwrap().complete);
}

async fn a_turn_with_a_pin_in_it_is_silenced(rig: Rig) {
    // The PIN is said from 4.0 to 5.5 seconds.
    let events = log(&["What is your PIN?", "4821.", "Thank you."]);
    let said = |at| if (3700 * 8..5800 * 8).contains(&at) { [0, 0] } else { sample(at) };
    let expected: Vec<u8> = (0..8 * 8000).flat_map(said).flat_map(i16::to_le_bytes).collect();
    for store in [rig.store.clone(), rig.open(use_bucket).await] {
        let node = store.join(LEASE).await.unwrap();
        let id = rig.dial(&node, call_to(NUMBER)).await;
        let (writer, mut tap) = node.begin(Live::Claimed(id.clone()), RATE, true);
        for half in 0..2 {
            speak(&mut tap, half * 200..half * 200 + 200);
            until_recorded(&store, &id, half as u64 * 200 + 200).await;
        }
        append(&writer, &events[..3]);
        until_logged(&store, &id, 3).await;
        assert!(audio(&store, &id, 44..u64::MAX).await == expected, "while the call is live");
        append(&writer, &events[3..]);
        drop(tap);
        let kept = match (writer.finish().await.unwrap(), bucket(&store)) {
            (Some(folder), _) => std::fs::read(folder.join(RECORDING)).unwrap(),
            (None, bucket) => {
                let object = bucket.unwrap().get(&format!("calls/{id}/{RECORDING}").into()).await.unwrap();
                object.bytes().await.unwrap().to_vec()
            }
        };
        assert!(kept[44..] == expected);
    }
}
