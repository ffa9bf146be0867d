//! Twilio's settings.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Deserialize;
use url::Url;

use super::{Api, AuthToken};
use crate::settings::{api_url, given, phone_number, set};
use crate::{Carrier, CarrierSettings, Limits, PublicUrl, Reception, SettingsError};

/// The `[twilio]` table. It has no `Debug`, since it holds a secret.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// `TWILIO_AUTH_TOKEN`. It is all that incoming calls need.
    pub auth_token: Option<String>,
    /// `TWILIO_ACCOUNT_SID`, for the API. If set, requests for any other account are refused.
    pub account_sid: Option<String>,
    /// `TWILIO_PHONE_NUMBER`: the caller id.
    pub phone_number: Option<String>,
    /// `EARWITNESS_TWILIO_API_URL`.
    pub api_url: Option<String>,
    /// Deadlines and sizes.
    #[serde(skip)]
    pub limits: Limits,
}

impl Settings {
    /// A client for the account, for setting it up.
    pub fn api(&self) -> Result<Api, SettingsError> {
        let missing = || SettingsError("set TWILIO_ACCOUNT_SID and TWILIO_AUTH_TOKEN, from Twilio's console".into());
        let (account_sid, auth_token) = given(&self.account_sid).zip(self.token()).ok_or_else(missing)?;
        Ok(Api::new(self.url()?, &account_sid, &auth_token, self.limits.request_timeout))
    }

    /// The caller id, in E.164.
    pub fn caller_id(&self) -> Result<Option<String>, SettingsError> {
        phone_number(&self.phone_number, "TWILIO_PHONE_NUMBER")
    }

    fn token(&self) -> Option<AuthToken> {
        AuthToken::new(self.auth_token.as_deref()?).ok()
    }

    fn url(&self) -> Result<Url, SettingsError> {
        api_url(&self.api_url, "https://api.twilio.com", "EARWITNESS_TWILIO_API_URL")
    }
}

impl CarrierSettings for Settings {
    fn read_env(&mut self, env: &dyn Fn(&str) -> Option<String>) {
        set(&mut self.auth_token, env, "TWILIO_AUTH_TOKEN");
        set(&mut self.account_sid, env, "TWILIO_ACCOUNT_SID");
        set(&mut self.phone_number, env, "TWILIO_PHONE_NUMBER");
        set(&mut self.api_url, env, "EARWITNESS_TWILIO_API_URL");
    }

    fn open(&self, public_url: &PublicUrl, reception: Reception) -> Result<Option<Arc<dyn Carrier>>, SettingsError> {
        let Some(auth_token) = self.token() else { return Ok(None) };
        let config = Config {
            account_sid: given(&self.account_sid),
            phone_number: self.caller_id()?,
            api_url: Some(self.url()?),
            limits: self.limits,
            ..Config::new(auth_token, public_url.clone())
        };
        Ok(Some(super::carrier(config, reception)))
    }
}

/// Everything about one Twilio account, for programs that do not read it from [`Settings`].
#[derive(Debug, Clone)]
pub struct Config {
    /// The account's auth token.
    pub auth_token: AuthToken,
    /// Where Twilio reaches this server.
    pub public_url: PublicUrl,
    /// If set, calls of any other account are refused.
    pub account_sid: Option<String>,
    /// The caller id, in E.164.
    pub phone_number: Option<String>,
    /// The API's web address. Without both it and the account, no request is ever made.
    pub api_url: Option<Url>,
    /// Secrets by key id, for an account that signs webhooks with shared keys.
    pub shared_keys: HashMap<String, AuthToken>,
    /// Deadlines and sizes.
    pub limits: Limits,
}

impl Config {
    /// The two settings that incoming calls need, with defaults for the rest.
    pub fn new(auth_token: AuthToken, public_url: PublicUrl) -> Self {
        let (shared_keys, limits) = (HashMap::new(), Limits::default());
        Self { auth_token, public_url, account_sid: None, phone_number: None, api_url: None, shared_keys, limits }
    }
}
