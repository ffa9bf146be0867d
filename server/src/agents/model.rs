//! The keys that language models and duplex models share, and how one is kept from calls while it fails.

use std::time::Duration;

use earwitness_engines::cloud::{self, Key, Rest, VendorError};
use earwitness_engines::{Endpoint, Meter, Price};
use serde::Deserialize;
use serde_json::{Map, Value as Json};
use tokio::time::sleep;
use url::Url;

use super::remote::Case;
use super::settings::{Address, Patience};
use super::tools::{HttpTool, Tools};

/// A vendor's `Retry-After` is waited out in mid-call if it is no longer than this.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// Where a vendor's models usually are.
pub(super) struct Vendor {
    pub url: &'static str,
    /// The variable that moves them.
    pub url_env: &'static str,
    pub key_env: Option<&'static str>,
    /// What `maxCostUsd` is held to until the config gives the real price. It errs high.
    pub price: Price,
}

pub(super) const OPENAI: Vendor = Vendor {
    url: cloud::Vendor::OPENAI.url,
    url_env: cloud::Vendor::OPENAI.url_env,
    key_env: Some(cloud::Vendor::OPENAI.key_env),
    price: Price::tokens(5.0, 30.0),
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Keys {
    url: Option<Url>,
    key: Option<Key>,
    key_env: Option<String>,
    pub price: Option<Price>,
    patience_ms: Option<Patience>,
    #[serde(default)]
    instructions: String,
    #[serde(default)]
    pub options: Map<String, Json>,
    transfer_to: Option<Address>,
    search_url: Option<Url>,
    #[serde(default)]
    tools: Vec<HttpTool>,
    pub voice: Option<String>,
}

impl Keys {
    /// Whether any is set that only a language model takes.
    pub fn are_for_chat(&self) -> bool {
        !self.options.is_empty() || !self.tools.is_empty() || self.transfer_to.is_some() || self.search_url.is_some()
    }
}

/// One model as the config sets it. All calls share it.
pub(super) struct Model {
    pub endpoint: Endpoint,
    pub patience: Duration,
    pub tools: Tools,
    instructions: String,
    /// The variable that should have held its key.
    missing_key: Option<String>,
    /// For as long as the vendor asked us to stay away.
    asked: Rest,
    /// After any other failure. That keeps new calls off it, but not those that it is serving well.
    sick: Rest,
}

impl Model {
    pub fn new(label: &str, vendor: &Vendor, keys: Keys) -> Result<Self, String> {
        let model = label.split_once(':').map(|(_, model)| model.trim()).filter(|model| !model.is_empty());
        let model = model
            .ok_or_else(|| format!("name the model after a colon, as in \"{}:MODEL\"", label.trim_end_matches(':')))?;
        // The vendor's usual key goes to the vendor only, and never to an address that the config gives.
        let key_env = keys.key_env.or(vendor.key_env.filter(|_| keys.url.is_none()).map(str::to_owned));
        let key = keys.key.or_else(|| Key::from_env(key_env.as_deref()?));
        key.iter().try_for_each(Key::check)?;
        let url = cloud::address(keys.url.as_ref(), vendor.url, vendor.url_env)?;
        let price = keys.price.unwrap_or(vendor.price);
        if !price.rates().all(|rate| rate >= 0.0) {
            return Err("a `price` cannot be negative".into());
        }
        Ok(Self {
            missing_key: key_env.filter(|_| key.is_none()),
            endpoint: Endpoint { label: label.into(), model: model.into(), url, key, price },
            patience: keys.patience_ms.map_or(Duration::from_secs(5), |patience| patience.0),
            tools: Tools::new(keys.transfer_to, keys.search_url.map(web).transpose()?, keys.tools)?,
            instructions: keys.instructions,
            asked: Rest::default(),
            sick: Rest::default(),
        })
    }

    /// The variables that it needs and that are not set.
    pub fn missing_keys(&self) -> impl Iterator<Item = &str> {
        self.missing_key.as_deref().into_iter().chain(self.tools.missing_keys())
    }

    pub fn instructions(&self, case: &Case) -> String {
        format!("{}\n{}", case.brief.instructions(case.setup.incoming), self.instructions).trim_end().into()
    }

    /// Whether a call can begin with it.
    pub fn admits(&self, meter: &Meter) -> Result<(), String> {
        if self.sick.is_resting() {
            return Err("it is being left alone after a failure".into());
        }
        let is_free = self.endpoint.price.rates().all(|rate| rate == 0.0);
        if is_free || meter.can_spend() { Ok(()) } else { Err("maxCostUsd allows no more".into()) }
    }

    /// Waits until the vendor may be asked, unless that would take too long.
    pub async fn await_leave(&self) -> Result<(), String> {
        match self.asked.remaining() {
            Duration::ZERO => Ok(()),
            wait if wait <= LONGEST_WAIT => {
                sleep(wait).await;
                Ok(())
            }
            wait => Err(format!("the service is busy for another {} s", wait.as_secs())),
        }
    }

    pub fn succeeded(&self) {
        self.asked.succeeded();
        self.sick.succeeded();
    }

    /// Notes a failure, and says whether it is of a kind that another try may not meet.
    pub fn failed(&self, error: &VendorError) -> bool {
        match error {
            VendorError::Busy { .. } => self.asked.failed(error),
            // One call's prompt may be all that is wrong.
            VendorError::Rejected(_) => {}
            _ => self.sick.failed(error),
        }
        matches!(error, VendorError::Busy { .. } | VendorError::Unreachable(_))
    }
}

pub(super) fn web(url: Url) -> Result<Url, String> {
    matches!(url.scheme(), "http" | "https")
        .then_some(url)
        .ok_or_else(|| "an address must begin with http:// or https://".into())
}
