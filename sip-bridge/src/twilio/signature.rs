//! `X-Twilio-Signature`: an HMAC over the URL and the sorted form fields.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use ring::{digest, hmac};
use url::{Position, Url, form_urlencoded};

use crate::secret::{hex, mac, same};

/// The header that carries a request's signature.
pub const SIGNATURE_HEADER: &str = "x-twilio-signature";

pub(super) const SHA1: hmac::Algorithm = hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY;

/// A secret that Twilio signs with. `Debug` does not show it.
#[derive(Clone)]
pub struct AuthToken(Arc<str>);

/// An empty secret would let anyone sign.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the Twilio auth token is empty")]
pub struct EmptyAuthToken;

impl AuthToken {
    /// Takes the secret, without any white space that was pasted around it.
    pub fn new(secret: &str) -> Result<Self, EmptyAuthToken> {
        let secret = secret.trim();
        if secret.is_empty() { Err(EmptyAuthToken) } else { Ok(Self(secret.into())) }
    }

    /// The signature for a request to exactly `url`, with a form-encoded body or none.
    pub fn sign(&self, url: &str, form: &[u8]) -> String {
        self.mac(SHA1, url, &fields(form))
    }

    /// Whether `signature` is right for `body` sent to `url`, in any of the ways Twilio writes that URL.
    /// The comparison takes constant time.
    pub fn verify(&self, url: &Url, body: &[u8], signature: &[u8]) -> bool {
        self.verify_with(SHA1, url, body, signature)
    }

    pub(super) fn verify_with(&self, algorithm: hmac::Algorithm, url: &Url, body: &[u8], signature: &[u8]) -> bool {
        // A body that is not a form is covered by its hash in the URL.
        let fields = match url.query_pairs().find(|(name, _)| name == "bodySHA256") {
            Some((_, hash)) if hash == hex(digest::digest(&digest::SHA256, body).as_ref()) => String::new(),
            Some(_) => return false,
            None => fields(body),
        };
        spellings(url).iter().any(|url| same(self.mac(algorithm, url, &fields), signature))
    }

    fn mac(&self, algorithm: hmac::Algorithm, url: &str, fields: &str) -> String {
        mac(algorithm, self.0.as_bytes(), &[url, fields].concat())
    }

    pub(crate) fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for AuthToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("AuthToken(..)")
    }
}

/// Names and values run together, sorted, with exact repeats dropped.
fn fields(form: &[u8]) -> String {
    let sorted: BTreeSet<(Cow<'_, str>, Cow<'_, str>)> = form_urlencoded::parse(form).collect();
    sorted.into_iter().flat_map(<[_; 2]>::from).collect()
}

/// Twilio signs with or without the port, may re-encode the query, and may add a slash to a stream's URL.
fn spellings(url: &Url) -> BTreeSet<String> {
    let origin = format!("{}://{}", url.scheme(), url.host_str().unwrap_or_default());
    let port = url.port_or_known_default().map(|port| format!(":{port}")).unwrap_or_default();
    let slash = if url.scheme().starts_with("ws") { "/" } else { "" };
    let query = &url[Position::AfterPath..Position::AfterQuery];
    let recoded = url.query().map_or_else(String::new, |_| {
        form_urlencoded::Serializer::for_suffix(String::from("?"), 1).extend_pairs(url.query_pairs()).finish()
    });
    // Form encoding writes a space as `+`, and `Url` writes an apostrophe as `%27`; Twilio may do neither.
    let queries = [query, &query.replace("%27", "'"), &recoded, &recoded.replace('+', "%20")];

    let mut spellings = BTreeSet::new();
    for (port, slash) in [("", ""), (&port, ""), ("", slash), (&port, slash)] {
        spellings.extend(queries.map(|query| format!("{origin}{port}{}{slash}{query}", url.path())));
    }
    spellings
}
