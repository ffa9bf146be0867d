use earwitness_sip_bridge::twilio::{AuthToken, SIGNATURE_HEADER, STREAM_PATH, StandIn, StandInError, VOICE_PATH};
use earwitness_sip_bridge::{BadPublicUrl, Fault, PublicUrl};
use reqwest::Method;

use crate::server::{PLACES, Server, http, token};

// The first five signatures are the ones that Twilio publishes with its SDKs.
const URL: &str = "https://mycompany.com/myapp.php?foo=1&bar=2";
const FORM: &str = "To=%2B18005551212&CallSid=CA1234567890ABCDE&Caller=%2B14158675309&Digits=1234&From=%2B14158675309";

fn verify(url: &str, body: &str, signature: &str) -> bool {
    token().verify(&url.parse().unwrap(), body.as_bytes(), signature.as_bytes())
}

#[test]
fn known_signatures_pass_and_any_change_fails() {
    let hashed = format!("{URL}&bodySHA256=0a1ff7634d9ab3b95db5c9a2dfe9416e41502b283a80c7cf19632632f96e6620");
    for (url, body, signature) in [
        (URL, FORM, "RSOYDt4T1cUTdK1PDd93/VVr8B8="),
        (URL, FORM, "kvajT1Ptam85bY51eRf/AJRuM3w="),
        (&URL.replace("https", "http"), FORM, "0ZXoZLH/DfblKGATFgpif+LLRf4="),
        (URL, "Sid=CA123&SidAccount=AC123&Digits=5678&Digits=1234&Digits=1234", "IK+Dwps556ElfBT0I3Rgjkr1wJU="),
        (&hashed, r#"{"property": "value", "boolean": true}"#, "a9nBmqA0ju/hNViExpshrM61xv4="),
        (&URL.replace(".com", ".com:1234"), FORM, "RSOYDt4T1cUTdK1PDd93/VVr8B8="),
        (&URL.replace("//", "//user:pass@"), FORM, "RSOYDt4T1cUTdK1PDd93/VVr8B8="),
        ("wss://example.com/media", "", "7PR3qMkpDyEJtMrVOY/LDyNq8J8="),
        ("wss://example.com/media", "", "T+WBXwUXC0/CyoZ1DA+p9ilZORs="),
    ] {
        assert!(verify(url, body, signature), "{url} {signature}");
        assert!(!verify(url, &format!("{body}&Extra="), signature));
        assert!(!verify(&url.replace(".com", ".org"), body, signature));
        assert!(!verify(url, body, &signature[1..]) && !verify(url, body, ""));
    }
}

#[test]
fn a_query_may_have_been_encoded_differently_on_the_way() {
    for (signed, received) in [("a=o'neil", "a=o'neil"), ("a=x%20y", "a=x+y"), ("a=x%2Cy", "a=x,y")] {
        let signature = token().sign(&format!("https://example.com/?{signed}"), b"");
        assert!(verify(&format!("https://example.com/?{received}"), "", &signature), "{signed}");
    }
}

#[test]
fn unusable_settings_are_refused_and_secrets_are_not_shown() {
    assert!(AuthToken::new(" \n").is_err());
    assert!(!format!("{:?} {:?}", token(), StandIn::new_call()).contains("555"));
    assert_eq!(format!("{:?}", token()), "AuthToken(..)");
    for url in ["example.com", "localhost:4242", "wss://example.com"] {
        assert_eq!(url.parse::<PublicUrl>(), Err(BadPublicUrl::NotHttp));
    }
    for url in ["https://example.com/?a=1", "https://example.com/#a", "https://user@example.com"] {
        assert_eq!(url.parse::<PublicUrl>(), Err(BadPublicUrl::ExtraParts));
    }
}

async fn request(server: &Server, route: &str, headers: &[(&str, &str)], body: &str) -> (u16, String) {
    let method = if route.starts_with(VOICE_PATH) { Method::POST } else { Method::GET };
    let request = http().request(method, format!("{}{route}", server.address));
    let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    let response = request.body(body.to_owned()).send().await.unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}

async fn post_signed(server: &Server, form: &str) -> (u16, String) {
    let signature = token().sign(server.address.http(VOICE_PATH).as_str(), form.as_bytes());
    request(server, VOICE_PATH, &[(SIGNATURE_HEADER, &signature)], form).await
}

#[tokio::test]
async fn behind_a_proxy_only_the_public_url_counts() {
    let server = Server::with(|config| config.public_url = "https://example.com/a&b/".parse().unwrap()).await;
    let route = "/twilio/voice?line=2";
    let signature = token().sign("https://example.com/a&b/twilio/voice?line=2", FORM.as_bytes());
    let (status, twiml) = request(&server, route, &[(SIGNATURE_HEADER, &signature)], FORM).await;
    let (before, after) = twiml.split_once("value=\"").unwrap();
    assert_eq!(status, 200);
    assert!(before.ends_with(
        r#"<Response><Connect><Stream url="wss://example.com/a&amp;b/twilio/stream"><Parameter name="token" "#
    ));
    assert_eq!(&after[32..], r#""/></Stream></Connect><Hangup/></Response>"#);

    let signature = token().sign("https://example.org/twilio/voice?line=2", FORM.as_bytes());
    let headers = [("host", "example.org"), ("x-forwarded-host", "example.org"), ("x-forwarded-proto", "https")];
    let headers = [&headers[..], &[(SIGNATURE_HEADER, &signature)]].concat();
    assert_eq!(request(&server, route, &headers, FORM).await, (403, Fault::WrongSignature.to_string()));

    // Rightly signed, it gets as far as not being an upgrade.
    let signature = token().sign("wss://example.com/a&b/twilio/stream/", b"");
    assert_eq!(request(&server, "/twilio/stream/", &[(SIGNATURE_HEADER, &signature)], "").await.0, 400);
}

#[tokio::test]
async fn both_routes_refuse_missing_and_wrong_signatures() {
    let mut server = Server::start().await;
    for route in [VOICE_PATH, STREAM_PATH] {
        assert_eq!(request(&server, route, &[], "").await, (403, Fault::MissingSignature.to_string()));
        assert_eq!(server.faults.try_recv(), Ok(Fault::MissingSignature));
    }
    let stranger = StandIn::new(server.address.http(VOICE_PATH), AuthToken::new("other").unwrap(), None).unwrap();
    let invitation = server.twilio.post_webhook(&StandIn::new_call()).await.unwrap();
    for error in [stranger.dial(&StandIn::new_call()).await.unwrap_err(), stranger.open(invitation).await.unwrap_err()]
    {
        assert!(matches!(error, StandInError::Refused { status: 403, .. }), "{error}");
        assert_eq!(server.faults.try_recv(), Ok(Fault::WrongSignature));
    }
}

#[tokio::test]
async fn a_shared_key_is_used_when_the_request_names_it() {
    let server = Server::with(|config| {
        config.public_url = "https://example.com".parse().unwrap();
        config.shared_keys.insert("K1".into(), AuthToken::new("shared").unwrap());
    })
    .await;
    for (key, status) in [("K1", 200), ("K2", 403)] {
        let settings = format!("key={key},algorithm=HMAC_SHA256");
        // From Python's hmac module.
        let headers = [
            (SIGNATURE_HEADER, "cP2vFmGjRxrSyTm34aImNmAJ3ySbMo7FphghWQyzXas="),
            ("X-Twilio-Webhooks-Signature-Settings", &settings),
        ];
        assert_eq!(request(&server, VOICE_PATH, &headers, "CallSid=CA1").await.0, status);
    }
}

#[tokio::test]
async fn signed_webhooks_that_announce_no_call_hold_no_place() {
    let server = Server::with(|config| config.account_sid = Some("AC1".into())).await;
    for (form, status) in [
        ("AccountSid=AC2&CallSid=CA1", 403),
        ("AccountSid=AC1", 400),
        ("AccountSid=AC1&CallSid=..%2F..%2Fx", 400),
        ("AccountSid=AC1&CallSid=CA1&CallStatus=completed", 200),
        (&"x".repeat(66_000), 413),
    ] {
        assert_eq!(post_signed(&server, form).await.0, status, "{form:.60}");
    }
    assert_eq!(server.places.available_permits(), PLACES);
}

#[tokio::test]
async fn a_refused_call_gets_a_busy_signal() {
    let server = Server::start().await;
    server.places.close();
    let (status, twiml) = post_signed(&server, FORM).await;
    assert!(status == 200 && twiml.ends_with(r#"<Response><Reject reason="busy"/></Response>"#), "{twiml}");
}
