//! A vendor's API key.

use std::{env, fmt};

use serde::Deserialize;

/// A secret that no log or message can show.
#[derive(Clone, PartialEq, Eq, Deserialize)]
pub struct Key(String);

impl Key {
    /// The key in this environment variable. An empty one counts as unset.
    pub fn from_env(name: &str) -> Option<Self> {
        Some(Self::from(env::var(name).ok()?.trim())).filter(|key| !key.0.is_empty())
    }

    /// Finds what no header could carry.
    pub fn check(&self) -> Result<(), &'static str> {
        let is_plain = self.0.bytes().all(|byte| byte.is_ascii_graphic());
        is_plain.then_some(()).ok_or("its key has a space or a character that no key has")
    }

    /// The key itself, for a request's header.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Key {
    fn from(key: &str) -> Self {
        Self(key.to_owned())
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(..)")
    }
}
