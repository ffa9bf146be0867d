//! The JSON logs and the spans of a real call.

use std::process::Stdio;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::routing::post;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::any_value::Value::{IntValue, StringValue};
use opentelemetry_proto::tonic::trace::v1::Span;
use prost::Message;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::TcpListener;
use tokio::process::Command;

use crate::support::{finish, loadtest, replay};

/// An OTLP collector's address, and the spans that it has been sent.
async fn collector() -> (String, Arc<Mutex<Vec<Span>>>) {
    let (listener, spans) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::<Mutex<Vec<_>>>::default());
    let (address, kept) = (format!("http://{}", listener.local_addr().unwrap()), spans.clone());
    let collect = async move |body: Bytes| {
        let resources = ExportTraceServiceRequest::decode(body).unwrap().resource_spans.into_iter();
        kept.lock().unwrap().extend(resources.flat_map(|it| it.scope_spans).flat_map(|it| it.spans));
    };
    tokio::spawn(axum::serve(listener, Router::new().route("/v1/traces", post(collect))).into_future());
    (address, spans)
}

fn field(span: &Span, name: &str) -> Value {
    match span.attributes.iter().find(|field| field.key == name).and_then(|field| field.value.clone()?.value) {
        Some(IntValue(number)) => number.into(),
        Some(StringValue(text)) => text.into(),
        _ => Value::Null,
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn each_turn_is_a_span_of_its_call_and_nothing_said_is_in_a_span_or_a_log() {
    let ((collector, spans), data, mut serve) = (collector().await, tempfile::tempdir().unwrap(), loadtest("serve"));
    serve.arg("--listen=127.0.0.1:0").env("EARWITNESS_DATA_DIR", data.path()).env("NO_PROXY", "*");
    serve.envs([("EARWITNESS_LOG_FORMAT", "json"), ("EARWITNESS_LOG_LEVEL", "debug")]);
    let mut server = serve.env("OTEL_EXPORTER_OTLP_ENDPOINT", collector).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(server.stderr.take().unwrap()).lines();
    let mut next_line = async || Some(serde_json::from_str::<Value>(&log.next_line().await.unwrap()?).unwrap());
    let webhook = loop {
        if let Some((_, webhook)) = next_line().await.unwrap()["message"].as_str().unwrap().split_once("is POST ") {
            break webhook.to_owned();
        }
    };
    let outcome = finish(replay(&webhook).args(["--scripts=1", "--endings=hang-up", "--max-cut-ins=100"])).await;
    assert_eq!(outcome.code, 0, "{}", outcome.stderr);
    Command::new("kill").arg(server.id().unwrap().to_string()).status().await.unwrap();
    let mut lines = Vec::new();
    while let Some(line) = next_line().await {
        lines.push(line);
    }
    assert!(server.wait().await.unwrap().success());

    let spans = spans.lock().unwrap();
    let call = spans.iter().find(|span| span.name == "call").unwrap();
    assert_eq!([field(call, "carrier"), field(call, "reason")], ["twilio", "callee_hangup"]);
    let turn = spans.iter().find(|span| field(span, "reply_ms").is_i64()).unwrap();
    assert_eq!((&*turn.name, &turn.trace_id, &turn.parent_span_id), ("turn", &call.trace_id, &call.span_id));
    let stages = ["recognition_ms", "turn_end_ms", "speech_ms"].map(|stage| field(turn, stage).as_i64().unwrap());
    assert_eq!(field(turn, "reply_ms"), stages.iter().sum::<i64>());

    let line = |message| lines.iter().find(|line| line["message"] == message).unwrap();
    assert_eq!(line("call ended")["spans"][0]["id"], field(call, "id"));
    assert_eq!(line("replied")["spans"][1]["reply_ms"], field(turn, "reply_ms"));
    let all = format!("{lines:?} {spans:?}");
    for private in ["Olive Tree", "Alice", "5550100", "test-auth-token", "test-api-token"] {
        assert!(!all.contains(private), "{private} is in {all}");
    }
}
