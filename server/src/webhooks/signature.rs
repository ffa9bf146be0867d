//! The symmetric signature of Standard Webhooks.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ring::hmac;

/// The keys to sign with. There are two while one replaces another.
#[derive(Clone)]
pub(super) struct Keys(Vec<hmac::Key>);

impl Keys {
    /// Reads `whsec_` secrets with spaces between them.
    pub fn parse(secrets: &str) -> Option<Self> {
        let key = |secret: &str| {
            let bytes = STANDARD.decode(secret.strip_prefix("whsec_")?).ok()?;
            (24..=64).contains(&bytes.len()).then(|| hmac::Key::new(hmac::HMAC_SHA256, &bytes))
        };
        secrets.split_whitespace().map(key).collect::<Option<Vec<_>>>().filter(|keys| !keys.is_empty()).map(Self)
    }

    /// The `webhook-signature` header.
    pub fn sign(&self, id: &str, timestamp: i64, body: &str) -> String {
        let content = format!("{id}.{timestamp}.{body}");
        let signatures =
            self.0.iter().map(|key| format!("v1,{}", STANDARD.encode(hmac::sign(key, content.as_bytes()))));
        signatures.collect::<Vec<_>>().join(" ")
    }
}
