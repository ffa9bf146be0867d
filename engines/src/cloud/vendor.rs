//! Where a vendor is, and which key goes there.

use std::env;

use url::Url;

use super::Key;

/// A vendor's usual address, and the environment variables for it.
#[derive(Debug, Clone, Copy)]
pub struct Vendor {
    /// The address of its API.
    pub url: &'static str,
    /// The variable that replaces that address.
    pub url_env: &'static str,
    /// The variable that holds its key.
    pub key_env: &'static str,
}

impl Vendor {
    /// OpenAI, or a server that is compatible with it.
    pub const OPENAI: Self =
        Self { url: "https://api.openai.com/v1", url_env: "EARWITNESS_OPENAI_API_URL", key_env: "OPENAI_API_KEY" };
    /// Deepgram.
    pub const DEEPGRAM: Self =
        Self { url: "https://api.deepgram.com", url_env: "EARWITNESS_DEEPGRAM_API_URL", key_env: "DEEPGRAM_API_KEY" };

    /// The address and the key for an engine with these settings, or what is wrong with them.
    ///
    /// A server at another `url` may need no key, and gets the vendor's only if `key_env` names it.
    pub fn resolve(
        &self,
        url: Option<&Url>,
        key: Option<&Key>,
        key_env: Option<&str>,
    ) -> Result<(Url, Option<Key>), String> {
        let key = match (key, key_env.or(url.is_none().then_some(self.key_env))) {
            (None, Some(name)) => Some(Key::from_env(name).ok_or_else(|| format!("it needs a key in {name}"))?),
            (key, _) => key.cloned(),
        };
        key.iter().try_for_each(Key::check)?;
        Ok((address(url, self.url, self.url_env)?, key))
    }
}

/// The address that the config gives, or else the one in the variable `url_env`, or else the `usual` one.
pub fn address(given: Option<&Url>, usual: &str, url_env: &str) -> Result<Url, String> {
    let moved = env::var(url_env).ok().filter(|url| !url.trim().is_empty());
    let url = given.cloned().or_else(|| moved.as_deref().unwrap_or(usual).parse().ok());
    let url = url.filter(|url| ["http", "https"].contains(&url.scheme()));
    url.ok_or_else(|| format!("its `url`, or {url_env}, must start with https:// or http://"))
}
