//! What an operator can choose.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroU32;

use serde::Deserialize;
use url::Url;

/// The store's settings. The defaults keep everything in the data folder, for ever.
#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// A `postgres://` URL. Without one, the database is SQLite in the data folder.
    pub database_url: Option<String>,
    /// `s3://bucket/prefix`. Without one, recordings go to the data folder.
    pub recordings_url: Option<String>,
    /// Options for the S3 client, such as `endpoint`. Unless they hold a key, `AWS_*` variables are read too.
    pub s3: BTreeMap<String, String>,
    /// Whether audio is kept.
    pub record: bool,
    /// Calls are deleted this many days after they end. Zero is refused, since many take it to mean never.
    pub retention_days: Option<NonZeroU32>,
    /// New calls are refused when the data folder's disk has less room than this.
    pub min_free_mb: u64,
    /// Encrypts the PINs of calls that are yet to be dialled. The default is kept in the data folder.
    pub secret: Option<String>,
    /// Where results and alerts are posted. Without one, none is queued.
    pub webhook_url: Option<Url>,
    /// The `whsec_` key that signs them.
    pub webhook_secret: Option<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            database_url: None,
            recordings_url: None,
            s3: BTreeMap::new(),
            record: true,
            retention_days: None,
            min_free_mb: 256,
            secret: None,
            webhook_url: None,
            webhook_secret: None,
        }
    }
}

/// Leaves out all that may hold a credential.
impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings")
            .field("record", &self.record)
            .field("retention_days", &self.retention_days)
            .field("min_free_mb", &self.min_free_mb)
            .finish_non_exhaustive()
    }
}
