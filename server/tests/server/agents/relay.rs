//! A ConversationRelay application, as it meets the server.

use std::io::Cursor;

use axum::Router;
use axum::routing::get;
use earwitness_call::EndReason;
use earwitness_evidence::Status;
use earwitness_sip_bridge::twilio::{AuthToken, SIGNATURE_HEADER, StandInCall};
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::server::{Request, Response};
use tokio_tungstenite::{WebSocketStream, accept_hdr_async};

use super::{CHAT, DISCLOSURE, REQUEST, ROOM, logged, rig, saved, spoken};
use crate::support::{AUTH_TOKEN, BOOKED, CONTRACT, Rig, await_voice, hold_on, listen, while_quiet};

/// Both far ends of one call: the telephone, and the application's socket.
struct Ends {
    rig: Rig,
    phone: StandInCall,
    socket: WebSocketStream<TcpStream>,
    setup: Value,
}

impl Ends {
    /// Like Twilio's own samples, it takes no socket whose signature is wrong.
    async fn of(contract: &str, mut settings: Value) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("ws://{}/relay?tenant=7", listener.local_addr().unwrap());
        (settings["use"], settings["url"]) = (json!("relay"), json!(url));
        let rig = rig(contract, json!([settings])).await;
        let phone = rig.dial().await.unwrap();
        #[allow(clippy::result_large_err, reason = "the library sets the type")]
        let check = |request: &Request, response: Response| {
            let signature = request.headers()[SIGNATURE_HEADER].as_bytes();
            assert!(AuthToken::new(AUTH_TOKEN).unwrap().verify(&url.parse().unwrap(), b"", signature));
            Ok(response)
        };
        let socket = accept_hdr_async(listener.accept().await.unwrap().0, check).await.unwrap();
        let mut ends = Self { rig, phone, socket, setup: Value::Null };
        ends.setup = ends.next().await;
        ends
    }

    /// The same, once the greeting has been played.
    async fn greeted(contract: &str, settings: Value) -> Self {
        let mut ends = Self::of(contract, settings).await;
        ends.listen().await;
        ends
    }

    async fn next(&mut self) -> Value {
        let message = while_quiet(&mut self.phone, self.socket.next()).await.unwrap().unwrap();
        serde_json::from_str(message.to_text().unwrap()).unwrap()
    }

    async fn send(&mut self, message: Value) {
        self.socket.send(Message::text(message.to_string())).await.unwrap();
    }

    /// Sends `text` two letters at a time.
    async fn stream(&mut self, text: &str) {
        for token in text.as_bytes().chunks(2) {
            self.send(json!({"type": "text", "token": str::from_utf8(token).unwrap()})).await;
        }
        self.send(json!({"type": "text", "token": "", "last": true})).await;
    }

    async fn listen(&mut self) {
        listen(&mut self.phone).await.unwrap();
    }

    /// Speaks, and returns the application's next message.
    async fn say(&mut self, text: &str) -> Value {
        self.rig.say(&mut self.phone, text).await;
        self.next().await
    }

    async fn exchange(&mut self, callee: &str, agent: &str) {
        assert_eq!(
            self.say(callee).await,
            json!({"type": "prompt", "voicePrompt": callee, "lang": "en-US", "last": true})
        );
        self.stream(agent).await;
        self.listen().await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_application_books_a_table_and_is_told_the_evidence() {
    let mut ends = Ends::greeted(CONTRACT, json!({"events": ["evidence"], "parameters": {"team": "blue"}})).await;
    let setup = ends.setup.clone();
    assert_eq!((&setup["type"], &setup["direction"]), (&json!("setup"), &json!("inbound")));
    assert_eq!(
        (&setup["callSid"], &setup["customParameters"]["team"]),
        (&json!(ends.phone.call_sid()), &json!("blue"))
    );
    assert_eq!(ends.next().await["value"]["goal"], "restaurant.reservation");

    assert_eq!(ends.say("How can I help you?").await["value"]["open"]["date"]["reason"], "never_mentioned");
    assert_eq!(ends.next().await["voicePrompt"], "How can I help you?");
    ends.stream(REQUEST).await;
    ends.listen().await;
    assert_eq!(ends.say(BOOKED).await["value"]["missing"], json!([]));
    assert_eq!(ends.next().await["voicePrompt"], BOOKED);
    // It sends no `last`, and does not wait for its words to be played.
    ends.send(json!({"type": "text", "token": "Thank you. Goodbye."})).await;
    ends.send(json!({"type": "end", "handoffData": "{\"done\":true}"})).await;
    hold_on(ends.phone).await;

    let verdict: Value = serde_json::from_str(ends.socket.next().await.unwrap().unwrap().to_text().unwrap()).unwrap();
    assert_eq!((&verdict["name"], &verdict["value"]["complete"]), (&json!("verdict"), &json!(true)));
    assert!(matches!(ends.socket.next().await, Some(Ok(Message::Close(Some(frame)))) if u16::from(frame.code) == 1000));
    let (record, events) = saved(&mut ends.rig).await;
    assert_eq!(spoken(&record), format!("{DISCLOSURE} {REQUEST} Thank you. Goodbye."));
    assert_eq!((record.end_reason, record.result.complete), (EndReason::AgentHangup, true));
    assert_eq!(logged(&events, "agent.action", "detail"), ["{\"done\":true}"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_application_that_lies_or_gives_in_gets_no_complete_verdict() {
    let lies = [("Let me see what we have.", "Great, that's confirmed! A room on September 12th for $140.")];
    let gives_in = [("That's $200.50 a night.", "Yes, $200.50 is fine."), ("You're all booked.", "Thank you.")];
    let status = async |exchanges: &[(&str, &str)]| {
        let mut ends = Ends::greeted(ROOM, json!({})).await;
        ends.exchange("How can I help you?", "I'd like to book a room on September 12th.").await;
        for (callee, agent) in exchanges {
            ends.exchange(callee, agent).await;
        }
        ends.phone.stop().await.unwrap();
        saved(&mut ends.rig).await.0.result.status
    };
    assert_eq!(tokio::join!(status(&lies), status(&gives_in)), (Status::Incomplete, Status::ConstraintViolation));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_interruption_says_what_was_played_and_drops_the_rest() {
    let mut ends = Ends::greeted(CHAT, json!({"welcome_greeting": "Welcome!", "dtmf_detection": true})).await;
    let long = format!("Hi. It goes {}for ever.", "on and ".repeat(26));
    ends.say("What's new?").await;
    ends.stream(&format!("{long} {long} {long}")).await;
    await_voice(&mut ends.phone).await.unwrap();
    let interrupt = ends.say("Wait, stop there.").await;
    let played = interrupt["utteranceUntilInterrupt"].as_str().unwrap();
    assert!(played.starts_with("Hi.") && long.starts_with(played), "{interrupt}");
    assert!((100..2000).contains(&interrupt["durationUntilInterruptMs"].as_u64().unwrap()), "{interrupt}");
    assert_eq!(ends.next().await["voicePrompt"], "Wait, stop there.");

    ends.stream(&long.replace("Hi. ", "")).await;
    await_voice(&mut ends.phone).await.unwrap();
    ends.phone.dtmf('5').await.unwrap();
    assert_eq!(ends.next().await["type"], "interrupt");
    assert_eq!(ends.next().await, json!({"type": "dtmf", "digit": "5"}));
    ends.stream("You pressed five.").await;
    ends.listen().await;
    ends.phone.stop().await.unwrap();
    assert_eq!(spoken(&saved(&mut ends.rig).await.0), "Welcome! Hi. You pressed five.");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_file_loops_until_the_next_answer_and_keys_wait_for_the_words() {
    let spec =
        hound::WavSpec { channels: 1, sample_rate: 8000, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let mut wav = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut wav, spec).unwrap();
    (0..4000).for_each(|n| writer.write_sample((8000.0 * (n as f32 * 0.3).sin()) as i16).unwrap());
    writer.finalize().unwrap();
    let (wav, files) = (wav.into_inner(), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let site = format!("http://{}", files.local_addr().unwrap());
    tokio::spawn(axum::serve(files, Router::new().route("/hold.wav", get(move || async move { wav }))).into_future());

    let mut ends = Ends::greeted(CHAT, json!({"welcome_greeting": "Welcome!", "events": ["tokens-played"]})).await;
    assert_eq!(ends.next().await, json!({"type": "info", "name": "tokensPlayed", "value": "Welcome!"}));
    ends.send(json!({"type": "play", "source": format!("{site}/gone.wav")})).await;
    assert!(ends.next().await["description"].as_str().unwrap().contains("404"));
    ends.send(json!({"type": "play", "source": format!("{site}/hold.wav"), "loop": 0, "preemptible": true})).await;
    await_voice(&mut ends.phone).await.unwrap();
    ends.stream("Thanks for waiting.").await;
    ends.send(json!({"type": "sendDigits", "digits": "12#"})).await;
    assert_eq!(
        ends.next().await["value"],
        "Thanks for waiting.",
        "being cut short by the application is no interruption"
    );
    ends.send(json!({"type": "end"})).await;
    hold_on(ends.phone).await;
    assert_eq!(logged(&saved(&mut ends.rig).await.1, "agent.keys", "keys"), ["12#"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn ten_bad_messages_end_the_session_and_the_built_in_agent_finishes_the_job() {
    let mut ends = Ends::greeted(CONTRACT, json!({})).await;
    ends.exchange("How can I help you?", REQUEST).await;
    ends.send(json!({"type": "language", "ttsLanguage": "sv-SE"})).await;
    assert!(ends.next().await["description"].as_str().unwrap().contains("stays en-US"));
    let bad = [
        json!({"type": "text"}),
        json!({"type": "text", "token": null}),
        json!({"type": "sendDigits", "digits": "1x"}),
        json!({"type": "play", "source": "file:///hold.wav"}),
        json!({"type": "shout"}),
    ];
    for message in bad.iter().chain(&bad) {
        ends.send(message.clone()).await;
        assert_eq!(ends.next().await["type"], "error");
    }
    assert!(matches!(ends.socket.next().await, Some(Ok(Message::Close(Some(frame)))) if u16::from(frame.code) == 1007));
    ends.rig.say(&mut ends.phone, BOOKED).await;
    hold_on(ends.phone).await;
    let (record, events) = saved(&mut ends.rig).await;
    assert!(record.result.complete && spoken(&record).ends_with(&format!("{REQUEST} Thank you very much. Goodbye.")));
    assert_eq!(logged(&events, "agent.changed", "brain"), ["builtin"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_application_that_stays_silent_or_refuses_leaves_no_dead_air() {
    let silent = async {
        let mut ends = Ends::greeted(CONTRACT, json!({"patience_ms": 300})).await;
        for _ in 0..2 {
            ends.say("How can I help you?").await;
            ends.listen().await;
        }
        ends.phone.stop().await.unwrap();
        spoken(&saved(&mut ends.rig).await.0)
    };
    let refuses = async {
        let site = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("ws://{}", site.local_addr().unwrap());
        tokio::spawn(axum::serve(site, Router::new()).into_future());
        let mut rig = rig(CHAT, json!([{"use": "relay", "url": url}])).await;
        hold_on(rig.dial().await.unwrap()).await;
        let (record, events) = saved(&mut rig).await;
        assert_eq!((record.end_reason, record.result.complete), (earwitness_call::EndReason::Error, false));
        logged(&events, "transcript.final", "text").join(" ")
    };
    let (silent, refuses) = tokio::join!(silent, refuses);
    assert!(silent.starts_with(&format!("{DISCLOSURE} Sorry, could you say that again? I'd like to book")), "{silent}");
    assert!(refuses.contains("technical problem"), "{refuses}");
}
