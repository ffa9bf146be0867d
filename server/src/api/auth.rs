//! Who is asking, and what they may do.

use std::marker::PhantomData;
use std::sync::Arc;

use axum::extract::{FromRequestParts, Request, State};
use axum::http::header::{AUTHORIZATION, CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use earwitness_store::{Scope, SignIns, Store, StoreError, StoredCall, Token};
use subtle::ConstantTimeEq;
use url::Url;

use super::problem::Problem;
use super::session::Credential;

/// What credentials are checked against.
#[derive(Clone)]
pub(crate) struct Gate {
    store: Store,
    api_token: Arc<str>,
    /// Tied to the API token, so that changing it signs every browser out.
    pub(super) sign_ins: SignIns,
    pub(super) console: Url,
}

impl Gate {
    pub fn new(store: Store, api_token: &str, console: Url) -> Self {
        Self { sign_ins: store.sign_ins(api_token), store, api_token: api_token.into(), console }
    }
}

/// A stored token, or none for a browser's session or the server's own token, which needs no database.
#[derive(Clone)]
struct Bearer(Option<Arc<Token>>);

pub(super) fn refused(detail: &str) -> Problem {
    Problem::new(StatusCode::UNAUTHORIZED, "unauthorized", detail)
}

pub(super) async fn authenticate(State(gate): State<Gate>, request: Request, next: Next) -> Result<Response, Problem> {
    let (mut parts, body) = request.into_parts();
    let given = parts.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let secret = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, secret)| secret.trim());
    let bearer = match (secret, Credential::of(&parts)) {
        (Some(secret), _) if secret.as_bytes().ct_eq(gate.api_token.as_bytes()).into() => Bearer(None),
        (Some(secret), _) => {
            let token = gate.store.authenticate(secret).await?;
            Bearer(Some(token.ok_or_else(|| refused("the token is wrong, or has been revoked"))?.into()))
        }
        (None, Some(credential)) => {
            credential.check(&gate.sign_ins, &parts).await?;
            parts.extensions.insert(credential);
            Bearer(None)
        }
        (None, None) => return Err(refused("send the API token as `Authorization: Bearer TOKEN`")),
    };
    parts.extensions.insert(bearer);
    let mut response = next.run(Request::from_parts(parts, body)).await;
    // A browser keeps no call on its disk, and takes no one's words for a page.
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    Ok(response)
}

/// Something that only some scopes allow. The full scope allows everything.
pub(super) trait Right: Send {
    fn granted(scope: &Scope) -> bool;
}

/// To read metrics.
pub(super) struct Scrape;
/// To read calls. A trial token sees only its own.
pub(super) struct Read;
/// To read what belongs to no one call.
pub(super) struct Inspect;
/// To place calls and steer them. A trial token steers only its own.
pub(super) struct Place;
/// To do anything else.
pub(super) struct Manage;

impl Right for Scrape {
    fn granted(scope: &Scope) -> bool {
        matches!(scope, Scope::Read | Scope::Metrics)
    }
}

impl Right for Read {
    fn granted(scope: &Scope) -> bool {
        matches!(scope, Scope::Read | Scope::Trial(_))
    }
}

impl Right for Inspect {
    fn granted(scope: &Scope) -> bool {
        matches!(scope, Scope::Read)
    }
}

impl Right for Place {
    fn granted(scope: &Scope) -> bool {
        matches!(scope, Scope::Trial(_))
    }
}

impl Right for Manage {
    fn granted(_: &Scope) -> bool {
        false
    }
}

/// A request whose token has the right `R`.
pub(super) struct May<R>(Bearer, PhantomData<fn() -> R>);

impl<R: Right, S: Sync> FromRequestParts<S> for May<R> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let allows = |token: &Arc<Token>| matches!(token.scope, Scope::Full) || R::granted(&token.scope);
        match parts.extensions.get::<Bearer>().filter(|bearer| bearer.0.as_ref().is_none_or(allows)) {
            Some(bearer) => Ok(Self(bearer.clone(), PhantomData)),
            None => Err(Problem::new(StatusCode::FORBIDDEN, "scope", "this token's scope does not allow that")),
        }
    }
}

impl<R> May<R> {
    pub fn token(&self) -> Option<&Token> {
        self.0.0.as_deref()
    }

    /// The id of the trial token to whose calls this request is confined.
    pub fn confined_to(&self) -> Option<String> {
        self.token().filter(|token| matches!(token.scope, Scope::Trial(_))).map(|token| token.id.clone())
    }

    /// The call, if this request may know that it exists.
    pub async fn call(&self, store: &Store, id: &str) -> Result<StoredCall, StoreError> {
        let call = store.get(id).await?;
        let is_visible = self.confined_to().is_none_or(|trial| call.token_id == Some(trial));
        if is_visible { Ok(call) } else { Err(StoreError::NotFound) }
    }
}
