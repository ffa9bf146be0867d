//! Echo, tones, menus and slow engines, in audio over a real socket.

use std::collections::VecDeque;
use std::future::pending;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use earwitness::Store;
use earwitness_call::{EndReason, EventKind, Party};
use earwitness_engines::{Job, Priority, Recogniser, Transcript, Voice};
use earwitness_evidence::Source;
use earwitness_media_core::{Audio, G711, Region, SampleRate, Signal};
use earwitness_sip_bridge::twilio::StandInCall;

use crate::support::{
    BOOKED, CALLEE, CONTRACT, Hum, Rig, SILENCE, a_word, await_voice, hold_on, listen, order, while_quiet,
};

fn sound(signal: Signal, ms: u64) -> Vec<u8> {
    G711::MuLaw.encode(&signal.audio(SampleRate::HZ_8000, Duration::from_millis(ms))).to_vec()
}

/// Whether the agent kept silent through this much silence of ours.
async fn stays_silent(call: &mut StandInCall, ms: u64) -> bool {
    for _ in 0..ms / 20 {
        if call.tick(&SILENCE).await.unwrap() != SILENCE {
            return false;
        }
    }
    true
}

/// A recogniser that does what the test says with each piece of a call's audio.
struct Ear<F>(F);

impl<F: Fn(Audio) -> Job<Transcript> + Send + Sync> Recogniser for Ear<F> {
    fn name(&self) -> &str {
        "ear"
    }

    fn recognise(&self, audio: Audio, _: Option<&str>, priority: Priority) -> Job<Transcript> {
        if priority == Priority::Live { self.0(audio) } else { hears("") }
    }
}

/// A voice that says the same real words for every sentence.
struct Parrot(Audio);

impl Voice for Parrot {
    fn name(&self) -> &str {
        "parrot"
    }

    fn speak(&self, _: &str, _: Priority) -> Job<Audio> {
        Job::ready(Ok(self.0.clone()))
    }
}

fn hears(text: &str) -> Job<Transcript> {
    Job::ready(Ok(Transcript { text: text.into(), confidence: 0.9 }))
}

#[tokio::test(flavor = "multi_thread")]
async fn the_agents_echo_is_no_turn_even_if_it_would_be_heard_as_a_confirmation() {
    let mut rig = Rig::loading(CONTRACT, |_| {}).await;
    let spoken = G711::MuLaw.decode(a_word().await);
    rig.open_with(Arc::new(Ear(|_| hears(BOOKED))), Arc::new(Parrot(spoken))).await;
    let mut call = rig.dial().await.unwrap();
    // 200 ms late and 14 dB down.
    let mut line = VecDeque::from([SILENCE; 10]);
    for _ in 0..350 {
        let echo =
            line.pop_front().unwrap().map(|byte| G711::MuLaw.encode_sample(G711::MuLaw.decode_sample(byte) / 5.0));
        line.push_back(call.tick(&echo).await.unwrap());
    }
    call.stop().await.unwrap();
    let (record, folder) = rig.saved().await;
    let turns = &record.transcript;
    assert!(!turns.is_empty() && turns.iter().all(|said| said.source == Source::Caller), "{turns:?}");
    let events = Store::read_events(&folder).unwrap();
    assert!(!events.iter().any(|event| matches!(event.kind, EventKind::AgentEnded { interrupted: true, .. })));
}

#[tokio::test(flavor = "multi_thread")]
async fn ringing_and_a_greeting_are_heard_out_and_the_message_follows_the_beep() {
    let (mut rig, twilio) = Rig::dialling(|_| {}).await;
    let mut order = order(CALLEE);
    order["contract"]["input"]["voicemail"] = "Please call Alex back.".into();
    rig.api.place(&order).await;
    let mut call = twilio.answered().await;
    let mut before = rig.play(&mut call, &sound(Signal::Ringback(Region::NorthAmerica), 4_000), "").await;
    before.extend(rig.say(&mut call, "You have reached Luigi's. Please leave a message after the tone.").await);
    assert!(!before.contains(&true) && stays_silent(&mut call, 1_000).await);
    assert!(!rig.play(&mut call, &sound(Signal::Beep { hz: 1_000 }, 500), "").await.contains(&true));
    assert!(!stays_silent(&mut call, 2_500).await, "the beep starts the message, sooner than silence would");
    hold_on(call).await;

    let (record, folder) = rig.saved().await;
    assert_eq!((record.end_reason, record.party), (EndReason::Voicemail, Some(Party::Voicemail)));
    assert!(std::fs::read_to_string(folder.join(Store::EVENTS)).unwrap().contains("assistant. Please call Alex back."));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_key_press_replaces_the_stream_and_the_same_call_goes_on_to_a_booking() {
    let (mut rig, twilio) = Rig::dialling(|_| {}).await;
    let path = rig.api.place(&order(CALLEE)).await;
    let mut call = twilio.answered().await;
    rig.say(&mut call, "For opening hours, press 1. For reservations, press 2.").await;
    while_quiet(&mut call, twilio.wait_for(|call| call.digits == "2")).await;
    assert!(stays_silent(&mut call, 1_000).await);
    rig.say(&mut call, "Reservations, this is Sam speaking.").await;

    let (record, folder) = rig.book(call).await;
    assert!(record.result.complete && record.transcript.iter().all(|said| !said.text.contains("press")));
    let events = Store::read_events(&folder).unwrap();
    assert_eq!(events.iter().filter(|event| matches!(event.kind, EventKind::CallEnded { .. })).count(), 1);
    assert_eq!(rig.api.once(&path, "ended").await["endReason"], "agent_hangup");
    assert_eq!((twilio.calls().len(), twilio.rings(CALLEE)), (1, 1));
}

#[tokio::test(flavor = "multi_thread")]
async fn speech_from_the_first_frame_reaches_the_recogniser_whole() {
    let rig = Rig::loading(CONTRACT, |_| {}).await;
    let given = Arc::new(Mutex::new(Vec::new()));
    let keep = given.clone();
    let ear = Ear(move |audio| {
        keep.lock().unwrap().push(audio);
        hears("Hello there")
    });
    rig.open_with(Arc::new(ear), Arc::new(Hum)).await;
    let mut call = rig.dial().await.unwrap();
    let word = a_word().await;
    let word = &word[word.iter().position(|byte| G711::MuLaw.decode_sample(*byte).abs() > 0.05).unwrap()..];
    rig.play(&mut call, word, "").await;
    await_voice(&mut call).await.unwrap();

    let energy = |audio: &Audio| audio.resampled(SampleRate::HZ_8000).samples().iter().map(|x| x * x).sum::<f32>();
    let share = energy(given.lock().unwrap().last().unwrap()) / energy(&G711::MuLaw.decode(word));
    assert!(share > 0.95, "{share} of the speech was passed on");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_recogniser_that_freezes_on_one_call_holds_up_no_other_and_that_call_asks_again() {
    let mut rig = Rig::loading(CONTRACT, |_| {}).await;
    let words = Arc::new(Mutex::new(Some("How can I help you?")));
    let told = words.clone();
    let ear = Ear(move |_| told.lock().unwrap().map_or_else(|| Job::new(pending()), hears));
    rig.open_with(Arc::new(ear), Arc::new(Hum)).await;
    let mut frozen = rig.dial().await.unwrap();
    listen(&mut frozen).await.unwrap();
    rig.say(&mut frozen, "").await;
    listen(&mut frozen).await.unwrap();
    *words.lock().unwrap() = None;
    rig.say(&mut frozen, "").await;
    assert!(stays_silent(&mut frozen, 1_000).await);

    *words.lock().unwrap() = Some("How many people?");
    let other = async {
        let mut call = rig.dial().await.unwrap();
        listen(&mut call).await.unwrap();
        rig.say(&mut call, "").await;
        listen(&mut call).await.map(|()| call)
    };
    let (asked_again, answered) = tokio::join!(listen(&mut frozen), other);
    asked_again.unwrap();
    for (call, reply) in [(answered.unwrap(), "2 people"), (frozen, "again")] {
        call.stop().await.unwrap();
        let transcript = rig.saved().await.0.transcript;
        assert!(transcript.iter().any(|said| said.text.contains(reply)), "{transcript:?}");
    }
}
