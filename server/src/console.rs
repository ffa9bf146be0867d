//! The console's files, from `console/`. They hold no data: the page gets all of that from the API.

use axum::Router;
use axum::extract::Path;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, ETAG, IF_NONE_MATCH, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use base64::prelude::{BASE64_STANDARD, Engine};

pub(crate) const PATH: &str = "/console/";

/// Nothing inline, nothing from elsewhere, and no way to turn a string into markup. `blob:` plays a chosen file.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    media-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

/// A release build holds the files. A debug build reads them from the checkout, so an edit needs no rebuild.
#[derive(rust_embed::Embed)]
#[folder = "console"]
struct Files;

pub(crate) fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    // Relative, since a proxy may have stripped a prefix.
    let onward = || get(async || Redirect::temporary("console/"));
    Router::new()
        .route("/", onward())
        .route("/console", onward())
        .route(PATH, get(async |headers: HeaderMap| file("index.html", &headers)))
        .route("/console/{*name}", get(async |Path(name): Path<String>, headers: HeaderMap| file(&name, &headers)))
}

fn file(name: &str, headers: &HeaderMap) -> Result<Response, StatusCode> {
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => return Err(StatusCode::NOT_FOUND),
    };
    let file = Files::get(name).ok_or(StatusCode::NOT_FOUND)?;
    let version = format!("\"{}\"", BASE64_STANDARD.encode(file.metadata.sha256_hash()));
    let is_cached = headers.get(IF_NONE_MATCH).is_some_and(|theirs| *theirs == version);
    let about = [
        (CONTENT_TYPE, kind),
        (ETAG, version.as_str()),
        (CACHE_CONTROL, "no-cache"),
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "no-referrer"),
    ];
    Ok(if is_cached { (StatusCode::NOT_MODIFIED, about).into_response() } else { (about, file.data).into_response() })
}
