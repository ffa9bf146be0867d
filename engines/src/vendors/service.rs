//! One cloud engine's settings and health, which all calls share.

use std::ops::RangeInclusive;
use std::time::Duration;

use reqwest::{Client, RequestBuilder};
use url::Url;

use crate::cloud::{self, Key, Rest, Socket, Vendor, VendorError};
use crate::{Choice, Language, Meter};

const PATIENCE_MS: u64 = 2_000;
/// A call gives up on a recognition after 8 s, and the next engine needs some of that.
const PATIENCES_MS: RangeInclusive<u64> = 100..=6_000;

/// US dollars.
#[derive(Clone, Copy)]
pub(crate) enum Price {
    Minute(f64),
    ThousandCharacters(f64),
}

pub(crate) struct Service {
    /// As in the config, such as `deepgram:nova-3`.
    pub name: String,
    /// The model behind a voice, if the config names one.
    pub model: Option<String>,
    pub language: Language,
    pub patience: Duration,
    pub rest: Rest,
    url: Url,
    key: Option<Key>,
    client: Client,
    unit: &'static str,
    usd_each: f64,
}

/// The header that carries a key, and what stands before the key in it.
pub(super) type Auth = (&'static str, &'static str);
pub(super) const BEARER: Auth = ("authorization", "Bearer ");

impl Service {
    pub(super) fn new(choice: &Choice, vendor: Vendor, price: Price, language: Language) -> Result<Self, String> {
        let (unit, per, usual) = match price {
            Price::Minute(usd) => ("seconds", 60.0, usd),
            Price::ThousandCharacters(usd) => ("characters", 1_000.0, usd),
        };
        let (price, patience) = (choice.price.unwrap_or(usual), choice.patience_ms.unwrap_or(PATIENCE_MS));
        if choice.name.ends_with(':') {
            return Err("a model or a voice must follow the colon".into());
        } else if choice.model.is_some() && unit == "seconds" {
            return Err("a recogniser's model goes after the colon, not in `model`".into());
        } else if !(price >= 0.0 && price.is_finite()) {
            return Err("`price` must be 0 or more".into());
        } else if !PATIENCES_MS.contains(&patience) {
            return Err(format!("`patience_ms` must be from {} to {}", PATIENCES_MS.start(), PATIENCES_MS.end()));
        }
        let (url, key) = vendor.resolve(choice.url.as_ref(), choice.key.as_ref(), choice.key_env.as_deref())?;
        Ok(Self {
            name: choice.name.clone(),
            model: choice.model.clone(),
            language,
            patience: Duration::from_millis(patience),
            rest: Rest::default(),
            client: cloud::client(&url),
            url,
            key,
            unit,
            usd_each: price / per,
        })
    }

    /// The model or the voice: what follows the colon in its name.
    pub(super) fn item(&self) -> &str {
        self.name.split_once(':').map_or("", |(_, item)| item)
    }

    pub(super) fn post(&self, path: &[&str], query: &[(&str, &str)], (header, scheme): Auth) -> RequestBuilder {
        let request = self.client.post(self.address(path, query));
        self.key.iter().fold(request, |request, key| request.header(header, [scheme, key.expose()].concat()))
    }

    pub(super) async fn connect(
        &self,
        path: &[&str],
        query: &[(&str, &str)],
        (header, scheme): Auth,
    ) -> Result<Socket, VendorError> {
        let value = self.key.as_ref().map(|key| [scheme, key.expose()].concat());
        cloud::connect(&self.address(path, query), value.as_deref().map(|value| (header, value)).as_slice()).await
    }

    fn address(&self, path: &[&str], query: &[(&str, &str)]) -> Url {
        let mut url = self.url.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        url
    }

    /// Leaves an open connection in the client's pool. Any answer does that, so it sends no key.
    pub fn warm(&self) {
        tokio::spawn(self.client.head(self.url.clone()).timeout(self.patience).send());
    }

    pub fn cost(&self, amount: f64) -> f64 {
        amount * self.usd_each
    }

    pub fn is_affordable(&self, meter: &Meter) -> bool {
        self.usd_each == 0.0 || meter.can_spend()
    }

    pub fn is_available(&self, meter: &Meter) -> bool {
        self.is_affordable(meter) && self.rest.cause().inspect(|cause| meter.passed_over(&self.name, cause)).is_none()
    }

    pub fn charge(&self, meter: &Meter, amount: f64) {
        meter.used(&self.name, self.unit, amount, self.cost(amount));
    }

    pub fn failed(&self, meter: &Meter, error: &VendorError) {
        self.rest.failed(error);
        meter.fault(&self.name, error);
    }

    /// Up to two tries at a request for `amount`, for as long as the engine may be asked.
    pub fn attempts<'a>(&'a self, meter: &'a Meter, amount: f64) -> impl Iterator<Item = Attempt<'a>> {
        (0..2).map_while(move |_| self.is_available(meter).then(|| Attempt { service: self, meter, amount }))
    }
}

/// One request. It is charged when dropped, as a vendor also bills for one that we give up on.
pub(crate) struct Attempt<'a> {
    service: &'a Service,
    meter: &'a Meter,
    amount: f64,
}

impl Attempt<'_> {
    /// Notes how it went. `had_output` says that some of an answer came, even if it then failed.
    pub fn end<T>(mut self, result: Result<T, VendorError>, had_output: bool) -> Result<T, VendorError> {
        match &result {
            Ok(_) => self.service.rest.succeeded(),
            Err(error) => self.service.failed(self.meter, error),
        }
        if !had_output && !matches!(result, Ok(_) | Err(VendorError::Stalled)) {
            self.amount = 0.0;
        }
        result
    }
}

impl Drop for Attempt<'_> {
    fn drop(&mut self) {
        if self.amount > 0.0 {
            self.service.charge(self.meter, self.amount);
        }
    }
}
