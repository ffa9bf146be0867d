//! What a call gets from a cloud recogniser, whatever goes wrong with it.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use earwitness_engines::stand_in::{Fault, StandIn, tones};
use earwitness_engines::{
    Choice, Choices, Ears, EngineError, Expect, Job, Language, Meter, Priority, Readings, Recogniser, Recognisers,
    Request, Transcript,
};
use earwitness_media_core::{Audio, G711, Listener, MediaTime, sample_to_i16};
use tokio::time::sleep;

use super::{bill, choice, conformance, until};

conformance! {
    [
        each_turn_gets_its_own_words_and_is_billed,
        a_turn_that_goes_on_is_heard_whole,
        the_last_words_of_a_call_are_heard,
        a_file_is_heard,
        a_cut_in_mid_word_loses_and_doubles_nothing,
        a_stall_falls_back_and_is_not_waited_for_twice,
        retry_after_is_obeyed_and_then_the_vendor_is_used_again,
        a_bad_key_falls_back_to_the_next_vendor_and_stays_secret,
        nonsense_falls_back,
        a_slow_connection_loses_no_audio,
        nothing_is_sent_once_the_money_is_spent,
    ]
    for nova: "deepgram:nova-3", flux: "deepgram:flux-general-en", gpt: "openai:gpt-transcribe", whisper: "openai:whisper-1"
}

mod streams {
    use super::*;

    conformance! {
        [
            the_words_are_asked_for_before_the_vendor_would_end_the_turn,
            partial_words_are_used_and_doubted,
            a_word_that_we_missed_is_reported,
            a_socket_outlives_a_hold_and_ends_with_the_call,
        ]
        for nova: "deepgram:nova-3", flux: "deepgram:flux-general-en"
    }
}

const EMBEDDED: &str = "embedded";

struct Embedded;

impl Recogniser for Embedded {
    fn name(&self) -> &str {
        EMBEDDED
    }

    fn recognise(&self, _: Audio, _: Option<&str>, _: Priority) -> Job<Transcript> {
        Job::ready(Ok(Transcript { text: EMBEDDED.into(), confidence: 0.9 }))
    }
}

fn recognisers(choices: Vec<Choice>) -> Recognisers {
    Recognisers::across_network(&Choices(choices), Language::English).unwrap().ending_in(Arc::new(Embedded))
}

struct Line {
    listener: Listener,
    ears: Ears,
    readings: Readings,
}

impl Line {
    fn open(vendor: &StandIn, name: &str) -> Self {
        Self::with(recognisers(vec![choice(vendor, name, 60.0)]), Recognisers::default(), f64::INFINITY)
    }

    fn with(first: Recognisers, second: Recognisers, limit_usd: f64) -> Self {
        let (meter, readings) = Meter::new(limit_usd);
        Self { listener: Listener::new(G711::RATE), ears: Ears::open(first, second, G711::RATE, meter), readings }
    }

    fn play(&mut self, audio: &Audio) -> Range<MediaTime> {
        let start = self.listener.position();
        for frame in audio.samples().chunks(160) {
            self.listener.push(frame, |_| {});
            self.ears.follow(&self.listener, &[]);
        }
        start..self.listener.position()
    }

    fn rest(&mut self, millis: u64) {
        self.play(&Audio::silence(G711::RATE, Duration::from_millis(millis)));
    }

    fn ask(&self, span: Range<MediaTime>, is_second: bool) -> Job<Transcript> {
        self.ears.recognise(&self.listener, Request { span, is_second, expect: Expect::Words, draft: None })
    }

    /// The words of `span`, asked for 60 ms into a silence that then goes on.
    async fn heard(&mut self, span: Range<MediaTime>) -> Transcript {
        self.rest(60);
        let job = self.ask(span, false);
        self.rest(1_100);
        job.await.unwrap()
    }

    async fn turn(&mut self, text: &str) -> String {
        let span = self.play(&tones(text));
        self.heard(span).await.text
    }
}

async fn vendor() -> StandIn {
    StandIn::start().await.unwrap()
}

async fn each_turn_gets_its_own_words_and_is_billed(name: &str) {
    let vendor = vendor().await;
    let mut line = Line::open(&vendor, name);
    let span = line.play(&tones("table for two"));
    let heard = line.heard(span).await;
    assert_eq!((heard.text.as_str(), (heard.confidence * 100.0).round()), ("table for two", 90.0));
    assert_eq!(line.turn("no not seven").await, "no not seven");
    assert_eq!(line.turn("cough").await, "");
    let (seconds, faults) = bill(&mut line.readings);
    assert!((2.5..=6.0).contains(&seconds), "{seconds} s were billed for 2.5 s of speech in 6 s");
    assert_eq!((faults, vendor.log().refusals), (vec![], vec![]));
}

async fn a_turn_that_goes_on_is_heard_whole(name: &str) {
    let vendor = vendor().await;
    let mut line = Line::open(&vendor, name);
    let first = line.play(&tones("seven"));
    assert_eq!(line.heard(first.clone()).await.text, "seven");
    let second = line.play(&tones("no"));
    drop(line.ask(first.start..second.end, false));
    let third = line.play(&tones("eight"));
    assert_eq!(line.heard(first.start..third.end).await.text, "seven no eight");
}

async fn the_last_words_of_a_call_are_heard(name: &str) {
    let vendor = vendor().await;
    let mut line = Line::open(&vendor, name);
    let span = line.play(&tones("not eight"));
    let job = line.ask(span, false);
    line.ears.end();
    assert_eq!(job.await.unwrap().text, "not eight");
}

async fn a_file_is_heard(name: &str) {
    let vendor = vendor().await;
    let heard = recognisers(vec![choice(&vendor, name, 60.0)]).recognise(tones("seven two"), None, Priority::Live);
    assert_eq!(heard.await.unwrap().text, "seven two");
}

async fn a_cut_in_mid_word_loses_and_doubles_nothing(name: &str) {
    let vendor = vendor().await;
    vendor.fail(Fault::Cut);
    let mut line = Line::open(&vendor, name);
    for text in ["yes", "no not seven", "eight"] {
        assert_eq!(line.turn(text).await, text);
    }
    assert_eq!(bill(&mut line.readings).1.len(), 1);
}

async fn a_stall_falls_back_and_is_not_waited_for_twice(name: &str) {
    let vendor = vendor().await;
    vendor.fail(Fault::Stall);
    let first = recognisers(vec![Choice { patience_ms: Some(1_000), ..choice(&vendor, name, 60.0) }]);
    let mut line = Line::with(first, Recognisers::default(), f64::INFINITY);
    until(|| name.starts_with("openai") || vendor.log().open_sockets == 1).await;
    assert_eq!([line.turn("yes").await, line.turn("no").await], [EMBEDDED; 2]);
    assert_eq!(bill(&mut line.readings).1, [format!("{name} failed: the service did not answer in time")]);
    assert!(vendor.log().requests <= 1);
}

async fn retry_after_is_obeyed_and_then_the_vendor_is_used_again(name: &str) {
    let (vendor, began) = (vendor().await, tokio::time::Instant::now());
    vendor.fail(Fault::Busy(3));
    let mut line = Line::open(&vendor, name);
    assert_eq!(line.turn("yes").await, EMBEDDED);
    while line.turn("seven").await == EMBEDDED {
        sleep(Duration::from_millis(250)).await;
    }
    assert!(began.elapsed() >= Duration::from_secs(3));
    assert_eq!(line.turn("not eight").await, "not eight");
    assert_eq!(bill(&mut line.readings).1, [format!("{name} failed: the service is busy")]);
}

async fn a_bad_key_falls_back_to_the_next_vendor_and_stays_secret(name: &str) {
    let (vendor, other) = (vendor().await, vendor().await);
    let wrong = Choice { key: Some("wrong-key".into()), ..choice(&vendor, name, 60.0) };
    let first = recognisers(vec![wrong, choice(&other, "openai:gpt-4o-transcribe", 0.0)]);
    let mut line = Line::with(first, Recognisers::default(), f64::INFINITY);
    assert_eq!([line.turn("yes").await, line.turn("no").await], ["yes", "no"]);
    assert_eq!(bill(&mut line.readings), (0.0, vec![format!("{name} failed: the key was refused (HTTP 401)")]));
    assert_eq!(vendor.log().requests, 1);
}

async fn nonsense_falls_back(name: &str) {
    let vendor = vendor().await;
    (0..20).for_each(|_| vendor.fail(Fault::Garbage));
    assert_eq!(Line::open(&vendor, name).turn("yes").await, EMBEDDED);
}

async fn a_slow_connection_loses_no_audio(name: &str) {
    let vendor = vendor().await;
    vendor.fail(Fault::Slow(Duration::from_secs(2)));
    assert_eq!(Line::open(&vendor, name).turn("table for two").await, "table for two");
    let (said, whole) =
        (tones("table for two"), |samples: &[f32]| samples.iter().map(|&it| sample_to_i16(it)).collect());
    for stream in vendor.log().streams {
        let [sent, said]: [Vec<i16>; 2] = [whole(&stream), whole(said.samples())];
        assert!(sent.starts_with(&said));
    }
}

async fn nothing_is_sent_once_the_money_is_spent(name: &str) {
    let vendor = vendor().await;
    let first = recognisers(vec![choice(&vendor, name, 60.0)]);
    assert_eq!(Line::with(first.clone(), Recognisers::default(), 0.0).turn("yes").await, EMBEDDED);
    assert_eq!(vendor.log().requests, 0);

    let mut line = Line::with(first, Recognisers::default(), 4.0);
    while line.turn("yes").await != EMBEDDED {}
    until(|| vendor.log().open_sockets == 0).await;
    assert!((4.0..=6.0).contains(&bill(&mut line.readings).0));
}

async fn the_words_are_asked_for_before_the_vendor_would_end_the_turn(name: &str) {
    let vendor = vendor().await;
    let mut line = Line::open(&vendor, name);
    for text in ["no", "not seven", "table for two"] {
        let span = line.play(&tones(text));
        // Flux reports on every 240 ms of audio.
        line.rest(if name.contains("flux") { 340 } else { 120 });
        let heard = line.ask(span, false).await.unwrap();
        assert!(heard.text == text && heard.confidence > 0.5, "{heard:?}");
    }
}

async fn partial_words_are_used_and_doubted(name: &str) {
    let vendor = vendor().await;
    vendor.fail(Fault::NeverFinal);
    let mut line = Line::open(&vendor, name);
    let span = line.play(&tones("seven eight two"));
    let heard = line.heard(span).await;
    assert!(heard.text == "seven eight two" && heard.confidence < 0.5, "{heard:?}");
}

async fn a_word_that_we_missed_is_reported(name: &str) {
    let vendor = vendor().await;
    let mut line = Line::open(&vendor, name);
    line.rest(1_000);
    let said = line.play(&tones("yes"));
    line.rest(700);
    let span = line.ears.stray().await;
    assert!(said.start <= span.start && span.end - said.end < Duration::from_millis(20), "{span:?}");
    let heard = line.ask(span, false).await.unwrap();
    assert!(heard.text == "yes" && heard.confidence < 0.5, "{heard:?}");
}

async fn a_socket_outlives_a_hold_and_ends_with_the_call(name: &str) {
    let vendor = vendor().await;
    let mut line = Line::open(&vendor, name);
    sleep(Duration::from_secs(11)).await;
    assert_eq!(line.turn("yes").await, "yes");
    assert_eq!((vendor.log().requests, vendor.log().refusals), (1, vec![]));
    drop(line);
    until(|| vendor.log().open_sockets == 0).await;
}

#[tokio::test]
async fn an_engine_that_both_of_the_pair_fall_back_on_never_checks_itself() {
    let vendor = vendor().await;
    let first = recognisers(vec![choice(&vendor, "openai:whisper-1", 0.0)]);
    let mut line = Line::with(first, recognisers(vec![]), 0.0);
    let span = line.play(&tones("seven"));
    assert_eq!(line.heard(span.clone()).await.text, "seven");
    assert_eq!(line.ask(span.clone(), true).await.unwrap().text, EMBEDDED);

    vendor.fail(Fault::Busy(60));
    assert!(line.ask(span, false).await.unwrap().confidence < 0.5);
    let span = line.play(&tones("eight"));
    assert!(line.heard(span.clone()).await.confidence > 0.5);
    assert_eq!(line.ask(span, true).await, Err(EngineError::Unavailable));
}
