//! How a browser shows that it is signed in.
//!
//! Browsers send a cookie to every port of its host, so any other program on `localhost` could collect one. A
//! session's secret is therefore in two halves: an HttpOnly cookie, which no script can read, and a key in the page's
//! own storage, which no other port can read.

use std::time::Duration;

use axum::http::header::{COOKIE, ORIGIN, UPGRADE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use earwitness_store::SignIns;

use super::auth::refused;
use super::problem::Problem;

const KEY_HEADER: &str = "session-key";
/// How much of the key is in the cookie's name, so that two servers on one host keep a cookie each.
const IN_NAME: usize = 6;

/// A session's secret. It has no `Debug`.
#[derive(Clone)]
pub(super) struct Credential {
    pub key: String,
    cookie: String,
}

impl Credential {
    pub fn split(secret: &str) -> Self {
        let (key, cookie) = secret.split_at(secret.len() / 2);
        Self { key: key.into(), cookie: cookie.into() }
    }

    /// Audio, event streams and sockets cannot have a header, so their key is in the query.
    pub fn of(request: &Parts) -> Option<Self> {
        let in_header = request.headers.get(KEY_HEADER).and_then(|key| key.to_str().ok());
        let key = in_header.or_else(|| request.uri.query()?.strip_prefix("key="))?;
        let start = format!("{}=", cookie_name(key));
        let mut cookies = request.headers.get_all(COOKIE).iter().flat_map(|all| all.as_bytes().split(|b| *b == b';'));
        let cookie = cookies.find_map(|cookie| cookie.trim_ascii().strip_prefix(start.as_bytes()))?;
        // Of equal length, so that neither half can stand in for a part of the other.
        (cookie.len() == key.len()).then(|| Self { key: key.into(), cookie: String::from_utf8_lossy(cookie).into() })
    }

    pub fn secret(&self) -> String {
        format!("{}{}", self.key, self.cookie)
    }

    /// A change or a socket must come from the origin that signed in, and so must any request that names one.
    pub async fn check(&self, sign_ins: &SignIns, request: &Parts) -> Result<(), Problem> {
        let session = sign_ins.session(&self.secret()).await?;
        let session = session.ok_or_else(|| refused("the session is over; `earwitness console` gives a new link"))?;
        let only_reads = request.method.is_safe() && !request.headers.contains_key(UPGRADE);
        match request.headers.get(ORIGIN) {
            None if only_reads => Ok(()),
            Some(origin) if *origin == session.origin => Ok(()),
            _ => Err(wrong_origin("the request does not come from the page that signed in")),
        }
    }

    /// With no `Path`, it covers `/v1` under whatever prefix a proxy has stripped.
    pub fn set_cookie(&self, origin: &str, lifetime: Duration) -> String {
        let (name, seconds) = (cookie_name(&self.key), lifetime.as_secs());
        let value = if lifetime.is_zero() { "" } else { &self.cookie };
        let secure = if origin.starts_with("https:") { "; Secure" } else { "" };
        format!("{name}={value}; Max-Age={seconds}; HttpOnly; SameSite=Strict{secure}")
    }
}

fn cookie_name(key: &str) -> String {
    format!("earwitness-{}", key.get(..IN_NAME).unwrap_or_default())
}

/// The origin of a request that a page has sent to its own server.
pub(super) fn own_origin(headers: &HeaderMap) -> Result<&str, Problem> {
    let is_foreign = headers.get("sec-fetch-site").is_some_and(|site| site != "same-origin");
    let origin = headers.get(ORIGIN).and_then(|origin| origin.to_str().ok());
    let origin = origin.filter(|origin| !is_foreign && origin.starts_with("http") && origin.len() <= 300);
    origin.ok_or_else(|| wrong_origin("only the console's own page can do this"))
}

fn wrong_origin(detail: &str) -> Problem {
    Problem::new(StatusCode::FORBIDDEN, "origin", detail)
}
