//! What `/metrics` says of calls.

use std::num::NonZeroUsize;
use std::sync::Arc;

use earwitness::Engines;
use earwitness_engines::{Job, Pool, Priority, Recogniser, Transcript};
use earwitness_media_core::Audio;
use earwitness_sip_bridge::stand_in::Mishap;

use crate::support::{CALLEE, CONTRACT, Hum, Rig, listen, order};

#[tokio::test(flavor = "multi_thread")]
async fn a_replys_stages_add_up_to_it_and_no_label_names_the_call() {
    let mut rig = Rig::ready().await;
    let (record, _) = rig.book(rig.dial().await.unwrap()).await;
    let mut stages = 0.0;
    for stage in ["recognition", "turn_end", "speech"] {
        assert_eq!(rig.metric(&format!("reply_stage_seconds_count{{stage=\"{stage}\"}}")).await, 2.0);
        stages += rig.metric(&format!("reply_stage_seconds_sum{{stage=\"{stage}\"}}")).await;
    }
    assert!((stages - rig.metric("reply_seconds_sum").await).abs() < 1e-6);
    assert_eq!(rig.metric("endings_total{fault=\"none\"}").await, 1.0);
    let page = rig.api.get("/metrics").await.text();
    assert!(!page.contains(&record.call_id) && !page.contains(CALLEE));
}

/// Hears the same words whatever is said.
struct Stubborn(&'static str);

impl Recogniser for Stubborn {
    fn name(&self) -> &str {
        "stubborn"
    }

    fn recognise(&self, _: Audio, _: Option<&str>, _: Priority) -> Job<Transcript> {
        Job::ready(Ok(Transcript { text: self.0.into(), confidence: 0.9 }))
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn recognisers_disagree_over_a_number_and_not_over_how_it_is_written() {
    let first = "We could do 7:30 PM.";
    for (second, disagreements) in [("we could do seven thirty pm", 0.0), ("we could do eight thirty pm", 1.0)] {
        let (rig, pool) = (Rig::loading(CONTRACT, |_| {}).await, Pool::new(NonZeroUsize::MIN).unwrap());
        let engines = Engines::new(Arc::new(Stubborn(first)), Arc::new(Hum), pool);
        rig.server.open(engines.with_second(Arc::new(Stubborn(second)))).await;
        let mut call = rig.dial().await.unwrap();
        listen(&mut call).await.unwrap();
        rig.say(&mut call, first).await;
        listen(&mut call).await.unwrap();
        assert_eq!(rig.metric("second_readings_total").await, 1.0);
        assert_eq!(rig.metric("recogniser_disagreements_total").await, disagreements, "{second}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_dial_that_the_carrier_refuses_is_its_error_and_its_fault() {
    let (rig, twilio) = Rig::dialling(|_| {}).await;
    assert_eq!(rig.metric("vendor_errors_total{vendor=\"twilio\"}").await, 0.0);
    twilio.script(CALLEE, Mishap::Refused);
    rig.api.once(&rig.api.place(&order(CALLEE)).await, "ended").await;
    rig.server.drain().await;
    assert_eq!(rig.metric("vendor_errors_total{vendor=\"twilio\"}").await, 1.0);
    assert_eq!(rig.metric("endings_total{fault=\"carrier\"}").await, 1.0);
    assert_eq!((rig.metric("ready").await, rig.metric("calls_limit").await), (0.0, 0.0));
}

#[tokio::test]
async fn the_page_is_in_the_format_that_the_scraper_asks_for() {
    let rig = Rig::ready().await;
    for (accept, kind, line) in [
        ("*/*", "text/plain", "# TYPE earwitness_calls_refused_total counter"),
        ("application/openmetrics-text;version=1.0.0,text/plain;q=0.5", "application/openmetrics-text", "# EOF"),
    ] {
        let page = rig.api.get_with("/metrics", "Accept", accept).await;
        assert!(page.headers["content-type"].to_str().unwrap().starts_with(kind));
        assert!(page.text().lines().any(|it| it == line), "{}", page.text());
        assert_eq!(page.text().contains("\nprocess_open_sockets "), cfg!(target_os = "linux"));
    }
}
