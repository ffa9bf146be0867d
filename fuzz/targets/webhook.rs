//! A carrier's webhook, rightly signed. The first byte picks the carrier; then a line with the query, and the body.

#![no_main]

use std::cell::RefCell;
use std::sync::LazyLock;

use axum::body::{Body, to_bytes};
use axum::http::Request;
use base64::prelude::{BASE64_STANDARD as BASE64, Engine};
use earwitness_fuzz::carriers::{Rig, Rigs};
use earwitness_sip_bridge::Fault;
use earwitness_sip_bridge::twilio::{AuthToken, SIGNATURE_HEADER};
use md5::{Digest, Md5};
use ring::hmac;
use ring::signature::{Ed25519KeyPair, KeyPair};
use tower_service::Service;
use url::{Position, Url, form_urlencoded};

static KEYS: LazyLock<Ed25519KeyPair> = LazyLock::new(|| Ed25519KeyPair::from_seed_unchecked(&[7; 32]).unwrap());
thread_local!(static RIGS: RefCell<Rigs> = RefCell::default());

fn mac(key: &[u8], text: String) -> String {
    BASE64.encode(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), text.as_bytes()))
}

fn sorted(form: &[u8], between: &str) -> Vec<String> {
    let mut pairs: Vec<_> = form_urlencoded::parse(form).collect();
    pairs.sort();
    pairs.iter().map(|(name, value)| format!("{name}{between}{value}")).collect()
}

fn sign(Rig { carrier, env, .. }: &Rig, url: &Url, body: &[u8]) -> Vec<(&'static str, String)> {
    let now = jiff::Timestamp::now().as_second().to_string();
    match carrier.name() {
        "twilio" => {
            vec![(SIGNATURE_HEADER, AuthToken::new(&env["TWILIO_AUTH_TOKEN"]).unwrap().sign(url.as_str(), body))]
        }
        "telnyx" => {
            let signature = BASE64.encode(KEYS.sign(&[now.as_bytes(), b"|", body].concat()));
            vec![("telnyx-signature-ed25519", signature), ("telnyx-timestamp", now)]
        }
        "plivo" => {
            let parts = [sorted(url.query().unwrap_or_default().as_bytes(), "=").join("&"), sorted(body, "").concat()];
            let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
            let mark = if parts.is_empty() { "" } else { "?" };
            let signed = format!("{}{mark}{}.{now}", &url[..Position::AfterPath], parts.join("."));
            let signature = mac(env["PLIVO_AUTH_TOKEN"].as_bytes(), signed);
            vec![("x-plivo-signature-v3", signature), ("x-plivo-signature-v3-nonce", now)]
        }
        "sinch" => {
            let now = jiff::Timestamp::now().to_string();
            let (digest, key) =
                (BASE64.encode(Md5::digest(body)), BASE64.decode(&env["SINCH_SERVICE_SECRET"]).unwrap());
            let signature = mac(&key, format!("POST\n{digest}\napplication/json\nx-timestamp:{now}\n{}", url.path()));
            let credential = format!("service {}:{signature}", env["SINCH_SERVICE_ID"]);
            vec![("authorization", credential), ("content-type", "application/json".into()), ("x-timestamp", now)]
        }
        // Its secret is in the path.
        _ => Vec::new(),
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, rest)) = input.split_first() else { return };
    let mut lines = rest.splitn(2, |byte| *byte == b'\n');
    let (query, body) = (String::from_utf8_lossy(lines.next().unwrap()), lines.next().unwrap_or_default());
    let overrides = [("TELNYX_PUBLIC_KEY", BASE64.encode(KEYS.public_key())), ("TWILIO_ACCOUNT_SID", "AC0".into())];
    RIGS.with_borrow_mut(|rigs| {
        rigs.with(choice, &overrides, async |rig| {
            let mut url = rig.carrier.webhook().unwrap();
            url.set_query(Some(&*query).filter(|query| !query.is_empty()));
            for path in [url.path().to_owned(), url.path().replacen("/voice", "/status/key", 1)] {
                url.set_path(&path);
                let headers = sign(rig, &url, body).into_iter();
                let request = Request::post(&url[Position::BeforePath..]);
                let request = headers.fold(request, |request, (name, value)| request.header(name, value));
                let Ok(request) = request.body(Body::from(body.to_vec())) else { return };
                let response = rig.carrier.routes().call(request).await.unwrap();
                assert!(!response.status().is_server_error());
                let answer = to_bytes(response.into_body(), usize::MAX).await.unwrap();
                // With this in its query, Twilio signs a hash of the body instead.
                let signs_hash = url.query_pairs().any(|(name, _)| name == "bodySHA256");
                assert!(signs_hash || answer != Fault::WrongSignature.to_string(), "a right signature was refused");
            }
        });
    });
});
