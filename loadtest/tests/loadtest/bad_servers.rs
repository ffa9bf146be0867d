//! `replay` of a recording against servers that misbehave.

use std::time::Duration;

use axum::Router;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade};
use axum::routing::{get, post};
use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::{FutureExt, SinkExt, StreamExt};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::time::sleep;

use crate::support::{Outcome, finish, recording, replay};

/// Plays the recording at a server whose streams go to `stream_host`, or else to `talk`.
async fn play_at<F>(stream_host: Option<String>, talk: fn(WebSocket) -> F, args: &[&str]) -> Outcome
where
    F: Future<Output = ()> + Send + 'static,
{
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let host = stream_host.unwrap_or(address.clone());
    let twiml = format!(r#"<Response><Connect><Stream url="ws://{host}/stream"/></Connect></Response>"#);
    let routes = Router::new()
        .route("/twilio/voice", post(async move || twiml))
        .route("/stream", get(async move |upgrade: WebSocketUpgrade| upgrade.on_upgrade(talk)));
    tokio::spawn(axum::serve(listener, routes).into_future());
    finish(replay(&format!("http://{address}")).arg(recording()).args(args).env_remove("EARWITNESS_API_TOKEN")).await
}

async fn say_nothing(socket: WebSocket) {
    socket.count().await;
}

/// Once the far end speaks, talks over it in scraps, and then breaks off with hostile words.
async fn stutter(socket: WebSocket) {
    let (mut out, mut heard) = socket.split();
    let silence = BASE64_STANDARD.encode([0xff; 150]);
    let is_speech = |text: &str| text.contains("payload") && !text.contains(&silence);
    while !is_speech(heard.next().await.unwrap().unwrap().to_text().unwrap()) {}
    tokio::spawn(heard.count());
    let scrap = json!({"event": "media", "media": {"payload": BASE64_STANDARD.encode([0x90; 800])}});
    for _ in 0..16 {
        out.send(scrap.to_string().into()).await.unwrap();
        sleep(Duration::from_millis(500)).await;
    }
    let reason = "<script>alert(1)</script>\x1b[2J".into();
    out.send(Message::Close(Some(CloseFrame { code: 1011, reason }))).await.unwrap();
}

#[tokio::test]
async fn cut_ins_underruns_and_drops_are_counted_and_the_servers_words_stay_text() {
    let page = tempfile::NamedTempFile::new().unwrap();
    let outcome = play_at(None, stutter, &["--html", page.path().to_str().unwrap()]).await;
    let (run, page) = (&outcome.run, std::fs::read_to_string(page).unwrap());
    assert!(outcome.code > 1, "{}", outcome.stderr);
    assert_eq!([&run["turns"]["cutIn"], &run["calls"]["dropped"], &run["replyMs"]["count"]], [1, 1, 0]);
    assert!(run["turns"]["underruns"].as_u64() > Some(0));
    assert!(page.contains("&lt;script&gt;alert(1)") && !page.contains("<script") && page.contains("<polyline"));
    assert!(outcome.stderr.contains("alert(1)") && !outcome.stderr.contains('\x1b'));
}

#[tokio::test]
async fn an_unanswered_turn_counts_as_the_whole_wait() {
    let run = play_at(None, say_nothing, &["--endings=cut"]).await.run;
    assert_eq!([&run["turns"]["unanswered"], &run["replyMs"]["count"]], [1, 1]);
    assert!(run["replyMs"]["p50"].as_f64() >= Some(6000.0));
}

#[tokio::test]
async fn a_stream_never_goes_to_an_address_that_was_not_given() {
    let elsewhere = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let host = elsewhere.local_addr().unwrap().to_string();
    let outcome = play_at(Some(host.clone()), say_nothing, &[]).await;
    assert!(outcome.code == 1 && outcome.stderr.contains(&format!("--stream-host {host}")), "{}", outcome.stderr);
    assert!(elsewhere.accept().now_or_never().is_none());
}
