//! A whole call in Japanese, on the embedded engines.

use earwitness::Engines;
use earwitness_engines::{OpenJtalk, Pool, Priority, Voice};
use earwitness_evidence::Source;
use earwitness_media_core::G711;

use crate::support::{CONTRACT, Rig, listen};

#[tokio::test(flavor = "multi_thread")]
async fn a_table_is_booked_in_japanese() {
    // `make test` installs the voice where the system has a package of it, which CI must.
    if !OpenJtalk::is_installed() && std::env::var_os("CI").is_none() {
        return eprintln!("skipped: install {}", OpenJtalk::PACKAGES);
    }
    let contract = CONTRACT.replace("language: en", "language: ja").replace("Alex Morgan", "田中");
    let mut rig = Rig::loading(&contract, |_| {}).await;
    rig.server.open(Engines::load(&earwitness::Config::load(None).unwrap()).await.unwrap()).await;
    let voice = OpenJtalk::load(OpenJtalk::NAME, &Pool::per_core().unwrap()).await.unwrap();
    let say = async |text| G711::MuLaw.encode(&voice.speak(text, Priority::Live).await.unwrap());
    let lines = ["はい、ご用件をどうぞ。", "かしこまりました。9月12日の19時に2名様で、ご予約を承りました。"];

    let mut call = rig.dial().await.unwrap();
    listen(&mut call).await.unwrap();
    // A number that was misheard is read back.
    for line in lines.into_iter().chain(["はい、その通りです。"; 3]) {
        rig.play(&mut call, &say(line).await, "").await;
        if listen(&mut call).await.is_err() {
            break;
        }
    }
    _ = call.stop().await;
    let (record, _) = rig.saved().await;
    assert!(record.result.complete, "{:#?}", record.transcript);
    let mut ours = record.transcript.iter().filter(|said| said.source == Source::Caller);
    assert!(ours.next().unwrap().text.contains("AIアシスタントです"));
}
