//! From a carrier's settings to the carrier.

use std::sync::Arc;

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
