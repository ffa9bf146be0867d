//! Call folders: those that release 0.1 saved, and those that are exported.

use std::fs;
use std::path::{Path, PathBuf};

use earwitness_call::{EndReason, Record};
use earwitness_store::{EVENTS, Outbox, RECORDING, StoreError, api_token, new_call_id, read_events, save_folder};
use serde_json::{Value as Json, json};

use crate::support::*;

on_both!(
    released_folders_are_imported_whole_and_left_as_they_are,
    a_text_call_is_saved_without_the_database_and_imported_later,
    an_export_has_oathra_s_layout,
);

/// What `earwitness play` of release 0.1 logged.
const RELEASED: &str = include_str!("released.jsonl");

/// A folder as release 0.1 wrote it, with a second of audio.
fn released_folder(rig: &Rig, log: &str) -> String {
    let id = new_call_id();
    let folder = rig.store.folder(&id);
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join(EVENTS), log).unwrap();
    let spec =
        hound::WavSpec { channels: 2, sample_rate: 8000, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let mut recording = hound::WavWriter::create(folder.join(RECORDING), spec).unwrap();
    (0..8000).flat_map(sample).for_each(|sample| recording.write_sample(sample).unwrap());
    id
}

fn contents(calls: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    entries(calls).iter().flat_map(|call| entries(call)).map(|file| (file.clone(), fs::read(file).unwrap())).collect()
}

async fn released_folders_are_imported_whole_and_left_as_they_are(rig: Rig) {
    let whole = released_folder(&rig, RELEASED);
    let cut = released_folder(&rig, &RELEASED[..RELEASED.find("call.ended").unwrap()]);
    let broken = released_folder(&rig, "not a log\n");
    fs::write(rig.store.folder("notes.txt"), "not a call").unwrap();
    fs::write(rig.folder.path().join("api-token"), "released-token\n").unwrap();
    let (before, other) = (contents(&rig.store.folder("")), rig.open(|_| {}).await);

    let (one, two) = tokio::try_join!(rig.store.import(), other.import()).unwrap();
    assert_eq!((one.calls + two.calls, rig.store.import().await.unwrap().calls), (2, 0));
    assert!(matches!(&one.skipped[..], [(folder, StoreError::Corrupt(_, 1, _))] if folder.ends_with(&broken)));
    assert!(contents(&rig.store.folder("")) == before);
    assert_eq!(api_token(rig.folder.path()).unwrap(), "released-token");
    assert_eq!(rig.store.outbox().await.unwrap(), Outbox::default());

    let lines: Vec<Json> = RELEASED.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let stored = rig.store.events(&whole, 0, 1000).await.unwrap();
    assert_eq!(stored.iter().map(|event| serde_json::from_str(&event.json).unwrap()).collect::<Vec<Json>>(), lines);
    let call = rig.store.get(&whole).await.unwrap();
    assert_eq!((json!(call.result), call.result.unwrap().complete), (lines[lines.len() - 1]["result"].clone(), true));
    let call = rig.store.get(&cut).await.unwrap();
    assert_eq!((call.end_reason, call.result.unwrap().complete), (Some(EndReason::ServerLost), false));
    for id in [whole, cut] {
        assert_audio(&audio(&rig.store, &id, 0..u64::MAX).await, 50);
    }
}

async fn a_text_call_is_saved_without_the_database_and_imported_later(rig: Rig) {
    let folder = save_folder(rig.folder.path(), &log(&BOOKED)).unwrap();
    assert_eq!(rig.store.import().await.unwrap().calls, 1);
    let call = rig.store.list(&Default::default(), None, 1).await.unwrap().items.remove(0);
    assert_eq!((rig.store.folder(&call.id), call.recorded, call.result.unwrap().complete), (folder, false, true));
}

async fn an_export_has_oathra_s_layout(rig: Rig) {
    let call = rig.carry(log(&[BOOKED[0], "Yes, you're booked for 7 pm. <b>[x](y)"])).await;
    let folder = rig.folder.path().join("export");
    rig.store.export(&call.id, &folder).await.unwrap();
    refused!(rig.store.export(&call.id, &folder).await, StoreError::Invalid(_));

    let names: Vec<_> =
        entries(&folder).iter().map(|file| file.file_name().unwrap().to_str().unwrap().to_owned()).collect();
    let layout = "callee.wav caller.wav contract.json events.jsonl intake.json metrics.json recording.wav result.json \
        summary.md traces.json transcript.json";
    assert_eq!(names.join(" "), layout);
    let document = |name| serde_json::from_slice::<Json>(&fs::read(folder.join(name)).unwrap()).unwrap();
    assert_eq!((document("result.json"), document("contract.json")), (json!(call.result), json!(call.contract)));
    assert_eq!(document("transcript.json")[0], json!({"id": "t1", "source": "caller", "text": BOOKED[0], "t": 3500}));
    assert_eq!(document("metrics.json")["turns"], 2);
    assert_eq!(Some(Record::from_events(&read_events(&folder).unwrap()).unwrap().result), call.result);
    let summary = fs::read_to_string(folder.join("summary.md")).unwrap();
    assert!(summary.contains("- time: 19:00") && summary.contains(r"\<b\>\[x\](y)"), "{summary}");
    assert_audio(&fs::read(folder.join(RECORDING)).unwrap(), 50);
    for (side, name) in ["callee.wav", "caller.wav"].into_iter().enumerate() {
        let samples = hound::WavReader::open(folder.join(name)).unwrap().into_samples::<i16>();
        assert!(samples.map(Result::unwrap).eq((0..8000).map(|at| sample(at)[side])));
    }
}
