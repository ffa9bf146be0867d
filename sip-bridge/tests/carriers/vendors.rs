//! Signatures that other software made, and the quirks of single carriers.

use base64::prelude::{BASE64_STANDARD, Engine};
use earwitness_media_core::G711;
use earwitness_sip_bridge::stand_in::{Callbacks, FarEnd, Mishap, Script, StandInApi};
use earwitness_sip_bridge::{Fault, LegCommand, LegEnd, LegEvent, Limits, Reception};
use serde_json::json;

use crate::rig::{CALLEE, COLLEAGUE, Env, Rig, dial, open};
use crate::server::{ending, host, http, listen, serve};

/// Posts to a carrier that takes itself to be at `calls.example.com`, and returns the fault if there is one.
async fn post(name: &str, secret: (&str, &str), route: &str, headers: &[(&str, &str)], body: &str) -> Option<Fault> {
    let (api, (listener, address), (host, _, _, mut faults)) = (StandInApi::named(name).await, listen().await, host());
    let mut env: Env = api.env().into_iter().collect();
    env.extend([(secret.0.into(), secret.1.into()), ("SINCH_SERVICE_ID".into(), "V1".into())]);
    let public = "https://calls.example.com".parse().unwrap();
    serve(listener, open(name, &env, Limits::default(), &public, Reception::new(host)).unwrap().unwrap().routes());
    let request = http().post(format!("{address}{route}")).body(body.to_owned());
    let response = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value)).send().await;
    let fault = faults.try_recv().ok();
    assert_eq!(response.unwrap().status(), if fault.is_some() { 403 } else { 200 });
    fault
}

#[tokio::test]
async fn signatures_made_by_plivos_python_sdk_pass() {
    let (token, nonce) = (("PLIVO_AUTH_TOKEN", "plivo token"), ("x-plivo-signature-v3-nonce", "12345"));
    let form = "To=12025550100&CallUUID=u1&CallStatus=ringing&From=12025550143&CallerName=Zo%C3%AB+%26+Co";
    for (route, signatures) in [
        ("/plivo/voice", "8cVSSWLlMwiEIzUxCAfDWd7bsYgHLEY2uTjwnzhQX8A="),
        ("/plivo/voice?z=1&a=%2B2", "retired,/7XJjgsZppX4neli3HxMVJTenP0s2XkU9+d2CEfCb3U="),
    ] {
        let headers = [("x-plivo-signature-v3", signatures), nonce];
        assert_eq!(post("plivo", token, route, &headers, form).await, None);
        assert_eq!(post("plivo", token, route, &headers, &format!("{form}.")).await, Some(Fault::WrongSignature));
        assert_eq!(post("plivo", token, route, &[nonce], form).await, Some(Fault::MissingSignature));
    }
}

#[tokio::test]
async fn a_signature_made_by_sinchs_python_sdk_fails_only_for_its_age() {
    let (secret, body) =
        (("SINCH_SERVICE_SECRET", "c2luY2ggc2VjcmV0"), r#"{"event":"call.incoming","call":{"sessionId":"S1"}}"#);
    for (service, body, fault) in [
        ("V1", body, Some(Fault::StaleSignature)),
        ("V2", body, Some(Fault::WrongAccount)),
        ("V1", &body.replace("S1", "S2"), Some(Fault::WrongSignature)),
    ] {
        let signature = format!("service {service}:YCAHAgIqIUGx41xmWfkxO1b1juMYsrHXnC52q8QyHwc=");
        let headers = [
            ("authorization", &*signature),
            ("content-type", "application/json"),
            ("x-timestamp", "2026-01-15T10:30:00Z"),
        ];
        assert_eq!(post("sinch", secret, "/sinch/voice", &headers, body).await, fault);
    }
}

#[tokio::test]
async fn an_old_telnyx_signature_is_refused_though_it_is_right() {
    // Made with PyNaCl, which Telnyx's Python SDK verifies with.
    let key = ("TELNYX_PUBLIC_KEY", "I7xUkSwebpLEqGglyGfif/3FVb/71CRPF6Jqv//ull0=");
    let signature = "8KPvEt4hGpX1o7cWPAP8ygEGYItEny6qXaUua3Ns9lkNArpLtauUt9cZlBQ+K4wUemJmBLdM4AVky8886x+sAw==";
    for (timestamp, fault) in [("1700000000", Fault::StaleSignature), ("1700000001", Fault::WrongSignature)] {
        let headers = [("telnyx-signature-ed25519", signature), ("telnyx-timestamp", timestamp)];
        let body = r#"{"data":{"event_type":"call.initiated"}}"#;
        assert_eq!(post("telnyx", key, "/telnyx/voice", &headers, body).await, Some(fault));
    }
}

#[tokio::test]
async fn telnyxs_frames_are_put_in_order_and_lost_ones_become_silence() {
    let mut talk = Rig::start("telnyx").await.call_in().await;
    for chunk in [1_u8, 3, 2, 2, 5, 6, 7, 8, 4, 9] {
        let media = json!({"chunk": chunk.to_string(), "payload": BASE64_STANDARD.encode([chunk; 160])});
        talk.far.send_raw(json!({"event": "media", "media": media}).to_string()).await.unwrap();
    }
    for byte in [1, 2, 3, 0xff, 5, 6, 7, 8, 9] {
        let LegEvent::Audio { samples, .. } = talk.leg.recv().await else { panic!("expected audio") };
        assert_eq!(samples, [G711::MuLaw.decode_sample(byte); 160]);
    }
}

#[tokio::test]
async fn a_stream_that_cannot_be_trusted_ends_its_call() {
    let far_ahead = |chunk: u64| format!(r#"{{"event":"media","media":{{"chunk":{chunk},"payload":"gICA"}}}}"#).into();
    let cases: [(_, Vec<tokio_tungstenite::tungstenite::Message>, _); 3] = [
        ("telnyx", vec![r#"{"event":"error","payload":{"code":100005}}"#.into()], "protocol"),
        ("telnyx", [1, u64::MAX - 3, u64::MAX - 2, u64::MAX - 1, u64::MAX].map(far_ahead).into(), "absurd_timestamp"),
        ("sinch", vec![vec![0; 321].into()], "protocol"),
    ];
    for (name, frames, label) in cases {
        let mut rig = Rig::start(name).await;
        let mut talk = rig.call_in().await;
        for frame in frames {
            talk.far.send_raw(frame).await.unwrap();
        }
        assert!(matches!(ending(&mut talk.leg).await, LegEnd::Fault(fault) if fault.label() == label));
        rig.ended(talk.far.call_sid()).await;
    }
}

#[tokio::test]
async fn a_telnyx_call_is_not_left_in_silence_when_its_transfer_finds_the_line_busy() {
    let mut rig = Rig::start("telnyx").await;
    let mut talk = rig.call_in().await;
    rig.api.script(COLLEAGUE, FarEnd::Busy);
    talk.leg.send(LegCommand::Transfer(COLLEAGUE)).await;
    assert!(matches!(talk.event().await, LegEvent::Ended(_)));
    rig.ended(talk.far.call_sid()).await;
}

#[tokio::test]
async fn a_sinch_stream_that_beats_the_creates_reply_needs_no_callback() {
    let rig = Rig::start("sinch").await;
    rig.api.script(CALLEE, Script { callbacks: Callbacks::Lost, ..Mishap::RepliesLate.into() });
    rig.call_out(dial()).await.check_both_ways().await;
}
