//! Signing a browser in and out.

use std::time::Duration;

use axum::http::header::SET_COOKIE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use axum::{Extension, Json};
use earwitness_store::{Issued, StoreError};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use super::auth::{Gate, Manage, May, refused};
use super::body::Body;
use super::problem::Problem;
use super::session::{Credential, own_origin};

pub(crate) const LINK_MINUTES: u64 = 15;
const SESSION: Duration = Duration::from_hours(7 * 24);

/// A link that signs one browser in to the console.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SignInLink {
    #[schema(value_type = String)]
    pub url: Url,
    #[schema(value_type = String, format = DateTime)]
    expires_at: Timestamp,
}

impl Gate {
    /// The secret is in the fragment, which browsers send to no server, proxy or link preview.
    pub async fn link(&self, token_id: Option<&str>) -> Result<SignInLink, StoreError> {
        let Issued { secret, expires_at } = self.sign_ins.link(token_id, Duration::from_mins(LINK_MINUTES)).await?;
        let mut url = self.console.clone();
        url.set_fragment(Some(&format!("sign-in={secret}")));
        Ok(SignInLink { url, expires_at })
    }
}

/// Make a link that signs a browser in to the console
///
/// It works once, within 15 minutes. Its session has full scope, and ends after 7 days or with this token.
#[utoipa::path(post, path = "/v1/sign-in-links", tag = "console",
    responses((status = CREATED, description = "The link", body = SignInLink)))]
pub(super) async fn create_sign_in_link(
    Extension(gate): Extension<Gate>,
    may: May<Manage>,
    session: Option<Extension<Credential>>,
) -> Result<(StatusCode, Json<SignInLink>), Problem> {
    // A session that could make links would never end.
    if session.is_some() {
        return Err(Problem::new(StatusCode::FORBIDDEN, "scope", "only a token can make a link"));
    }
    Ok((StatusCode::CREATED, Json(gate.link(may.token().map(|token| token.id.as_str())).await?)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SignIn {
    /// What follows `#sign-in=` in the link.
    secret: String,
}

/// A session. Its cookie counts only together with `key`.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SignedIn {
    /// Send it as the `Session-Key` header, or as the query `?key=`.
    key: String,
    #[schema(value_type = String, format = DateTime)]
    expires_at: Timestamp,
}

/// Spend a link on a session
///
/// It needs no token, but an `Origin`, to which the session is then tied.
#[utoipa::path(post, path = "/v1/sign-in", tag = "console", request_body = SignIn, security(()),
    responses((status = CREATED, description = "The session, with its cookie", body = SignedIn)))]
pub(super) async fn sign_in(
    Extension(gate): Extension<Gate>,
    headers: HeaderMap,
    body: Body,
) -> Result<impl IntoResponse, Problem> {
    let (SignIn { secret }, origin) = (body.parse()?, own_origin(&headers)?);
    let session = gate.sign_ins.redeem(&secret, origin, SESSION).await?;
    let Issued { secret, expires_at } = session.ok_or_else(|| refused("the link has been used, or has expired"))?;
    let credential = Credential::split(&secret);
    let cookie = [(SET_COOKIE, credential.set_cookie(origin, SESSION))];
    Ok((StatusCode::CREATED, cookie, Json(SignedIn { key: credential.key, expires_at })))
}

/// End this browser's session
#[utoipa::path(post, path = "/v1/sign-out", tag = "console",
    responses((status = NO_CONTENT, description = "The request has no session now")))]
pub(super) async fn sign_out(
    Extension(gate): Extension<Gate>,
    _: May<Manage>,
    session: Option<Extension<Credential>>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Problem> {
    let Some(Extension(credential)) = session else { return Ok((StatusCode::NO_CONTENT, None, ())) };
    let cookie = [(SET_COOKIE, credential.set_cookie(own_origin(&headers)?, Duration::ZERO))];
    gate.sign_ins.end(&credential.secret()).await?;
    Ok((StatusCode::NO_CONTENT, Some(cookie), ()))
}
