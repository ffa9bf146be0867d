use std::collections::HashMap;
use std::sync::Arc;

use earwitness_call::EndReason;
use earwitness_evidence::Contract;
use earwitness_store::{Limits, NewCall, Status};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

use super::*;

const SECRET: &str = "whsec_ZWFyd2l0bmVzcyB0ZXN0IGtleSwgMzIgYnl0ZXMhISE=";

/// Takes one request and gives it `answer`. Returns its headers, with its `path` and `body` among them.
async fn receive(listener: &TcpListener, answer: &str) -> HashMap<String, String> {
    let (mut socket, mut line) = (BufReader::new(listener.accept().await.unwrap().0), String::new());
    socket.read_line(&mut line).await.unwrap();
    let mut request = HashMap::from([("path".to_owned(), line.split(' ').nth(1).unwrap().to_owned())]);
    loop {
        line.clear();
        socket.read_line(&mut line).await.unwrap();
        let Some((name, value)) = line.trim_end().split_once(": ") else { break };
        request.insert(name.to_owned(), value.to_owned());
    }
    let mut body = vec![0; request["content-length"].parse().unwrap()];
    socket.read_exact(&mut body).await.unwrap();
    request.insert("body".to_owned(), String::from_utf8(body).unwrap());
    socket
        .write_all(format!("HTTP/1.1 {answer}\r\ncontent-length: 0\r\nconnection: close\r\n\r\n").as_bytes())
        .await
        .unwrap();
    request
}

fn settings(url: &str, secret: &str) -> Settings {
    Settings {
        webhook_url: url.parse().ok(),
        webhook_secret: Some(secret.into()),
        min_free_mb: 0,
        ..Settings::default()
    }
}

/// The expected value was made by the specification's own Python library.
#[test]
fn the_signature_is_the_standard_one() {
    let signature = "v1,oLqAJmHv9ntsSs/vCNb51aEyie9GvZLFw7cbZasvgog=";
    let sign = |secrets: &str| Keys::parse(secrets).unwrap().sign("msg_1", 1_800_000_000, r#"{"name":"田中"}"#);
    assert_eq!(sign(SECRET), signature);
    assert_eq!(sign(&format!("{SECRET} {SECRET}")), format!("{signature} {signature}"));
}

#[tokio::test]
async fn settings_that_could_not_sign_or_post_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path(), &Settings::default()).await.unwrap();
    for secret in ["", "hunter2", "whsec_c2hvcnQ=", "whsec_not base64"] {
        assert!(matches!(
            Sender::new(store.clone(), &settings("http://127.0.0.1/", secret)),
            Err(WebhookError::Secret)
        ));
    }
    assert!(matches!(Sender::new(store.clone(), &settings("ftp://127.0.0.1/", SECRET)), Err(WebhookError::Url)));
    assert!(Sender::new(store, &Settings::default()).unwrap().is_none());
}

#[tokio::test]
async fn a_result_is_sent_until_it_is_taken_and_no_redirect_is_followed() {
    let (folder, listener) = (tempfile::tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let settings = settings(&format!("http://{}/hook", listener.local_addr().unwrap()), SECRET);
    let store = Store::open(folder.path(), &settings).await.unwrap();
    let call = NewCall::new("+14155550132", Arc::new(Contract::parse("{goal: table}").unwrap()));
    let id = store.create(call, &Limits::default()).await.unwrap().call.id;
    store.close(&id, &[Status::Queued], EndReason::Cancelled, None).await.unwrap();
    tokio::spawn(Sender::new(store.clone(), &settings).unwrap().unwrap().run());

    let first = receive(&listener, "307 Elsewhere\r\nlocation: /elsewhere\r\nretry-after: 3").await;
    let second = receive(&listener, "204 Taken").await;
    let sent_at = |request: &HashMap<String, String>| request["webhook-timestamp"].parse::<i64>().unwrap();
    assert!(sent_at(&second) - sent_at(&first) >= 3, "the receiver asked for three seconds");
    assert_eq!(
        (&*second["path"], &second["webhook-id"], &second["body"]),
        ("/hook", &first["webhook-id"], &first["body"])
    );
    let signature = Keys::parse(SECRET).unwrap().sign(&second["webhook-id"], sent_at(&second), &second["body"]);
    assert_eq!(second["webhook-signature"], signature);
    let body: serde_json::Value = serde_json::from_str(&second["body"]).unwrap();
    assert_eq!((body["type"].as_str(), body["data"]["id"].as_str()), (Some("call.ended"), Some(&*id)));
    while store.outbox().await.unwrap().pending > 0 {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}
