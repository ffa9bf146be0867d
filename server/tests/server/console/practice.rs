//! A person answers the agent over the practice socket.

use std::num::NonZeroUsize;

use earwitness_media_core::{G711, SampleRate, sample_to_i16};
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async};

use crate::support::{API_TOKEN, BOOKED, CONTRACT, Rig, a_word, order};

struct Handset(WebSocketStream<MaybeTlsStream<TcpStream>>);

impl Handset {
    /// Returns the server's first message too.
    async fn open(rig: &Rig, opening: Value) -> (Self, Value) {
        let mut request = format!("ws://{}/v1/practice", rig.server.address()).into_client_request().unwrap();
        request.headers_mut().insert("authorization", format!("Bearer {API_TOKEN}").parse().unwrap());
        let mut handset = Self(connect_async(request).await.unwrap().0);
        handset.send(opening).await;
        let answer = handset.0.next().await.unwrap().unwrap();
        (handset, serde_json::from_str(answer.to_text().unwrap()).unwrap())
    }

    /// Returns the call's path too.
    async fn answer(rig: &Rig) -> (Self, String) {
        let (handset, answer) = Self::open(rig, json!({"contract": order("")["contract"], "rate": 48_000})).await;
        (handset, format!("/v1/calls/{}", answer["callId"].as_str().unwrap()))
    }

    async fn send(&mut self, message: Value) {
        self.0.send(Message::text(message.to_string())).await.unwrap();
    }

    async fn type_in(&mut self, text: &str) {
        self.send(json!({"type": "say", "text": text})).await;
    }

    async fn speak(&mut self, rig: &Rig, text: &str) {
        rig.will_hear(text);
        let speech = G711::MuLaw.decode(a_word().await).resampled(SampleRate::new(48_000).unwrap());
        let bytes: Vec<u8> = speech.samples().iter().flat_map(|sample| sample_to_i16(*sample).to_le_bytes()).collect();
        for chunk in bytes.chunks(4096) {
            self.0.send(Message::binary(chunk.to_vec())).await.unwrap();
        }
    }

    /// Whether the next frame has the agent's voice in it. None once the call is over.
    async fn hear(&mut self) -> Option<bool> {
        let Message::Binary(frame) = self.0.next().await?.ok()? else { return None };
        Some(frame.iter().any(|byte| *byte != 0))
    }

    async fn await_voice(&mut self) {
        while !self.hear().await.unwrap() {}
    }

    /// Waits until the agent has spoken and stopped, or has hung up.
    async fn listen(&mut self) {
        self.await_voice().await;
        let mut quiet = 0;
        while let Some(is_voice) = self.hear().await.filter(|_| quiet < 20) {
            quiet = if is_voice { 0 } else { quiet + 1 };
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn speech_and_typing_make_a_stored_call_whose_verdict_can_be_followed_live() {
    let rig = Rig::ready().await;
    let (mut handset, call) = Handset::answer(&rig).await;
    assert_eq!(rig.api.get(&call).await.json["status"], "live");
    handset.type_in("How can I help you?").await;
    handset.listen().await;
    let verdict = format!("{call}/verdict");
    rig.api.when(&verdict, |verdict| verdict["open"]["time"]["reason"] == "proposed").await;
    handset.speak(&rig, BOOKED).await;
    handset.listen().await;

    let ended = rig.api.once(&call, "ended").await;
    assert_eq!((&ended["result"]["complete"], &ended["route"]), (&json!(true), &json!("practice")), "{ended:#}");
    let waveform = rig.api.get(&format!("{call}/waveform")).await.json;
    let loud = |side: &str| waveform[side].as_array().unwrap().iter().position(|peak| peak.as_u64() > Some(10));
    assert!(loud("caller").unwrap() < loud("callee").unwrap(), "the typed turn has no sound: {waveform}");
    let rest = rig.api.get(&format!("{call}/waveform?from=7")).await.json;
    assert_eq!(rest["callee"].as_array().unwrap()[..], waveform["callee"].as_array().unwrap()[7..]);

    let latency = rig.api.get("/v1/latency?simulated=true").await.json;
    assert_eq!((&latency["reply"]["replies"], &latency["slowest"][0]["callId"]), (&json!(1), &ended["id"]));
    assert_eq!(rig.api.get("/v1/latency").await.json["calls"], 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn speech_interrupts_the_agent_and_words_before_a_hang_up_still_count() {
    let rig = Rig::ready().await;
    let mut long_request = order("")["contract"].take();
    long_request["goal"] = "phone.message".into();
    long_request["input"] = json!({"message": "This sentence goes on and on, ".repeat(9) + "and then it ends."});
    (long_request["require"], long_request["constraints"]) = (json!({"confirmed": true}), json!({}));
    let (mut handset, answer) = Handset::open(&rig, json!({"contract": long_request, "rate": 48_000})).await;
    let call = format!("/v1/calls/{}", answer["callId"].as_str().unwrap());
    handset.type_in("Hello?").await;
    handset.await_voice().await;
    handset.speak(&rig, "Who is this, please?").await;
    handset.0.close(None).await.unwrap();

    let events = rig.api.events(&call).await;
    let has = |key: &str, value: Value| events.iter().any(|event| event[key] == value);
    assert!(has("interrupted", true.into()) && has("reason", "callee_hangup".into()), "{events:#?}");
    assert!(has("text", "Who is this, please?".into()), "{events:#?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_socket_that_breaks_or_misbehaves_fails_its_call() {
    let rig = Rig::ready().await;
    for last in [None, Some(json!({"type": "shout"})), Some(json!({"type": "say", "text": "a".repeat(1001)}))] {
        let (mut handset, call) = Handset::answer(&rig).await;
        if let Some(message) = last {
            handset.send(message).await;
            while handset.hear().await.is_some() {}
        }
        drop(handset);
        assert_eq!(rig.api.once(&call, "ended").await["endReason"], "carrier_error");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_practice_call_is_refused_as_any_other_would_be() {
    let rig = Rig::loading(CONTRACT, |config| config.max_calls = Some(NonZeroUsize::MIN)).await;
    let refusal = async |opening| Handset::open(&rig, opening).await.1["problem"]["detail"].to_string();
    let contract = order("")["contract"].take();
    assert!(refusal(json!({"contract": contract})).await.contains("loading"));
    rig.open().await;
    assert!(refusal(json!({"contract": contract, "rate": 1})).await.contains("Hz"));
    assert!(refusal(json!({"contract": {"goal": "chat.casual", "language": "en"}})).await.contains("chat.casual"));
    let _first = Handset::answer(&rig).await;
    assert!(refusal(json!({"contract": contract})).await.contains("max_calls"));
}
