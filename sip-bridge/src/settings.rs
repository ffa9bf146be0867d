//! From a carrier's settings to the carrier.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use url::Url;

use crate::leg::is_address;
use crate::{Carrier, PublicUrl, Reception};

/// One carrier's table in the config file.
pub trait CarrierSettings: Send + Sync {
    /// Overrides the settings with whichever of the carrier's environment variables `env` has a value for.
    fn read_env(&mut self, env: &dyn Fn(&str) -> Option<String>);

    /// The carrier, or `None` if none of its credentials is set. It makes no request until it is used.
    fn open(&self, public_url: &PublicUrl, reception: Reception) -> Result<Option<Arc<dyn Carrier>>, SettingsError>;
}

/// A setting that is missing or wrong. The message names it and says what to do, and never quotes its value.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(pub String);

pub(crate) fn set(setting: &mut Option<String>, env: &dyn Fn(&str) -> Option<String>, variable: &str) {
    if let Some(value) = given(&env(variable)) {
        *setting = Some(value);
    }
}

/// A setting without the white space that was pasted around it. An empty one counts as unset.
pub(crate) fn given(setting: &Option<String>) -> Option<String> {
    setting.as_deref().map(str::trim).filter(|value| !value.is_empty()).map(String::from)
}

pub(crate) fn required(setting: &Option<String>, variable: &str) -> Result<String, SettingsError> {
    given(setting).ok_or_else(|| SettingsError(format!("set {variable}, or unset the carrier's other settings")))
}

/// A number in E.164, though it may have been written with spaces, dashes or brackets.
pub(crate) fn phone_number(setting: &Option<String>, variable: &str) -> Result<Option<String>, SettingsError> {
    let check = |number: String| {
        let number = number.replace([' ', '-', '.', '(', ')'], "");
        let wrong = || SettingsError(format!("{variable} must have + and the country code, as in +12025550100"));
        (number.starts_with('+') && is_address(&number)).then_some(number).ok_or_else(wrong)
    };
    given(setting).map(check).transpose()
}

pub(crate) fn api_url(setting: &Option<String>, default: &str, variable: &str) -> Result<Url, SettingsError> {
    let url = Url::parse(given(setting).as_deref().unwrap_or(default)).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| SettingsError(format!("{variable} must be a full address, such as {default}")))
}

pub(crate) fn base64(setting: &Option<String>, variable: &str) -> Result<Vec<u8>, SettingsError> {
    let bytes = BASE64_STANDARD.decode(required(setting, variable)?);
    bytes.map_err(|_| SettingsError(format!("{variable} is not base64; copy it again from the carrier's dashboard")))
}
