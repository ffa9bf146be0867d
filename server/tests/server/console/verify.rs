//! Judging transcripts and recordings through the API.

use std::sync::Arc;

use earwitness_engines::{Job, Priority, Recogniser, Transcript};
use earwitness_media_core::Audio;
use reqwest::Method;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::mpsc;

use crate::client::{Reply, eventually};
use crate::support::{API_TOKEN, CONTRACT, Hum, Rig};

const CALL: &[u8] = include_bytes!("../recordings/call.flac");

async fn upload(rig: &Rig, fields: &[(&str, &[u8])]) -> Reply {
    let part = |(name, bytes): &(&str, &[u8])| {
        [format!("--edge\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n").as_bytes(), bytes, b"\r\n"]
            .concat()
    };
    let body: Vec<u8> = fields.iter().flat_map(part).chain(*b"--edge--\r\n").collect();
    let request = rig.api.request(Method::POST, "/v1/verify/recording");
    Reply::to(request.header("content-type", "multipart/form-data; boundary=edge").body(body)).await
}

#[tokio::test]
async fn a_transcript_is_judged_and_its_mistakes_are_named() {
    let api = &Rig::ready().await.api;
    let transcript = "Ann: A table for two at 7 pm, please.\r\nBo: You're booked.";
    api.post("/v1/verify", &json!({"transcript": transcript})).await.assert_problem(422, "unclear_callee", "Bo");
    for (callee, complete) in [("Bo", true), ("Ann", false)] {
        let judged = api.post("/v1/verify", &json!({"transcript": transcript, "callee": [callee]})).await.json;
        assert_eq!(judged["result"]["complete"], complete);
        assert_eq!(judged["document"]["utterances"][1]["text"], "You're booked.");
    }
    api.post("/v1/verify", &json!({"transcript": "hello"})).await.assert_problem(422, "invalid", "no speakers");
    assert_eq!(api.get("/v1/calls").await.json["items"], json!([]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_recording_is_read_and_its_mistakes_are_named() {
    let rig = Rig::ready().await;
    rig.will_hear("Hello there.");
    let (audio, contract) = (("audio", CALL), ("contract", CONTRACT.as_bytes()));
    upload(&rig, &[audio, contract]).await.assert_problem(422, "unclear_callee", "Hello there");
    let judged = upload(&rig, &[audio, contract, ("callee", b"right"), ("date", b"2027-09-01")]).await.json;
    assert_eq!((&judged["callee"], &judged["document"]["referenceDate"]), (&json!("right"), &json!("2027-09-01")));
    assert_eq!(judged["result"]["complete"], false);

    upload(&rig, &[audio]).await.assert_problem(422, "invalid", "`contract`");
    upload(&rig, &[("audio", b"words"), contract]).await.assert_problem(422, "invalid", "WAV, FLAC");
    upload(&rig, &[("callee", b"middle")]).await.assert_problem(422, "invalid", "left or right");
    upload(&rig, &[("file", CALL)]).await.assert_problem(400, "bad_request", "file");
    rig.api.post("/v1/verify/recording", &json!({})).await.assert_problem(400, "bad_request", "multipart");

    let mut socket = TcpStream::connect(rig.server.address()).await.unwrap();
    let head = "POST /v1/verify/recording HTTP/1.1\r\nHost: a\r\nContent-Length: 134217729\r\nAuthorization: Bearer";
    socket.write_all(format!("{head} {API_TOKEN}\r\n\r\n").as_bytes()).await.unwrap();
    let mut status = [0; 12];
    socket.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 413", "it is refused before any of it is sent");
}

/// Reports the priority of each job after the server's own first, and never finishes it.
struct Stuck(mpsc::UnboundedSender<Priority>);

impl Recogniser for Stuck {
    fn name(&self) -> &str {
        "stuck"
    }

    fn recognise(&self, audio: Audio, _: Option<&str>, priority: Priority) -> Job<Transcript> {
        if audio.rate().hz() == 8000 {
            return Job::ready(Ok(Transcript::default()));
        }
        _ = self.0.send(priority);
        Job::new(std::future::pending())
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn uploads_go_one_at_a_time_behind_live_calls_and_stop_when_abandoned() {
    let (rig, (priorities, mut asked)) = (Rig::loading(CONTRACT, |_| {}).await, mpsc::unbounded_channel());
    upload(&rig, &[]).await.assert_problem(503, "unavailable", "loading");
    rig.open_with(Arc::new(Stuck(priorities)), Arc::new(Hum)).await;
    let fields = [("audio", CALL), ("contract", CONTRACT.as_bytes())];
    tokio::select! {
        reply = upload(&rig, &fields) => panic!("{reply:?}"),
        () = async {
            assert_eq!(asked.recv().await, Some(Priority::Speculative));
            upload(&rig, &[]).await.assert_problem(429, "busy", "another recording");
            assert!(asked.is_empty(), "one utterance at a time");
        } => {}
    }
    eventually("the next turn", async || (upload(&rig, &[]).await.status == 422).then_some(())).await;
}
