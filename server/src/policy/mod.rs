//! Which numbers may be reached, through which carriers, and when. Calls, transfers and texts all ask here.

mod hours;
mod number;

use std::num::{NonZeroU32, NonZeroUsize};
use std::sync::Arc;

use earwitness_sip_bridge::Carrier;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use phonenumber::country::Id;
use serde::Deserialize;

pub use hours::CallingHours;
use number::{Number, country_of};

/// The limits on outgoing calls.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DiallingSettings {
    /// The carriers to try, in order. By default, each one that has a caller id.
    pub routes: Option<Vec<String>>,
    /// Countries that may be dialled besides the caller id's own.
    pub countries: Vec<Country>,
    /// Outgoing calls at once. Any more wait their turn.
    pub max_at_once: NonZeroUsize,
    /// Calls that are accepted for one number in 24 hours.
    pub max_per_number: NonZeroU32,
    /// When scheduled calls and redials may ring, in the callee's time.
    pub hours: CallingHours,
    /// How long a phone rings before the call counts as unanswered.
    pub ring_seconds: NonZeroU32,
    /// The wait before a redial.
    pub redial_after_seconds: u32,
    /// Asks the carrier whether a machine answered. Carriers charge for it.
    pub detect_machine: bool,
    /// This node places no calls. They wait for another, or for its next start.
    pub paused: bool,
}

impl Default for DiallingSettings {
    fn default() -> Self {
        Self {
            routes: None,
            countries: Vec::new(),
            max_at_once: const { NonZeroUsize::new(10).unwrap() },
            max_per_number: const { NonZeroU32::new(5).unwrap() },
            hours: CallingHours::default(),
            ring_seconds: const { NonZeroU32::new(45).unwrap() },
            redial_after_seconds: 600,
            detect_machine: false,
            paused: false,
        }
    }
}

/// A country, by its two-letter code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Country(Id);

impl TryFrom<String> for Country {
    type Error = String;

    fn try_from(code: String) -> Result<Self, String> {
        let known = code.trim().to_ascii_uppercase().parse().map(Self);
        known.map_err(|_| format!("{code:?} is no country's ISO 3166 code, such as \"US\", \"GB\" or \"JP\""))
    }
}

/// Why a number is not reached. No message holds the number.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Forbidden {
    #[error("that is not a valid phone number; write it with its country code, such as +12025550143")]
    NotANumber,
    #[error("emergency numbers and short codes are never dialled")]
    ShortCode,
    #[error("premium-rate and satellite numbers are never dialled")]
    Premium,
    #[error("only the caller id's own country is dialled; to allow this one, add \"{0}\" to dialling.countries")]
    Country(String),
    #[error(
        "no carrier is set up to place calls; for Twilio, set TWILIO_ACCOUNT_SID, TWILIO_AUTH_TOKEN and \
         TWILIO_PHONE_NUMBER, or try `sim:restaurant-reservation-en`"
    )]
    NoRoute,
    #[error("no carrier is set up to send texts; set TWILIO_ACCOUNT_SID, TWILIO_AUTH_TOKEN and TWILIO_PHONE_NUMBER")]
    NoTextRoute,
}

/// A number that may be reached.
pub(crate) struct Permitted {
    pub number: String,
    /// The carriers that may reach it, in order.
    pub routes: Vec<Arc<dyn Carrier>>,
    /// The zones that its owner may be in.
    pub zones: Vec<TimeZone>,
}

impl Permitted {
    /// The number that the first route calls from.
    pub fn caller_id(&self) -> Option<String> {
        self.routes.first()?.caller_id().map(str::to_owned)
    }
}

/// Its methods read tables and compile patterns, so they run on the blocking threads.
pub(crate) struct Policy {
    pub settings: DiallingSettings,
    routes: Vec<Arc<dyn Carrier>>,
    usual_zone: Option<TimeZone>,
}

impl Policy {
    /// `usual_zone` is taken to be the callee's when the number's country has it.
    pub fn new(settings: DiallingSettings, routes: Vec<Arc<dyn Carrier>>, usual_zone: Option<TimeZone>) -> Arc<Self> {
        Arc::new(Self { settings, routes, usual_zone })
    }

    /// Checks a number that we would call or text. `zone` is its owner's, if that is known.
    pub async fn permit(self: &Arc<Self>, to: &str, zone: Option<TimeZone>) -> Result<Permitted, Forbidden> {
        self.aside(to, |policy, to| {
            let number = ordinary(to, policy.home())?;
            if policy.routes.is_empty() {
                return Err(Forbidden::NoRoute);
            }
            let reaches = |route: &&Arc<dyn Carrier>| policy.allows(&number, route.caller_id().and_then(country_of));
            let routes: Vec<_> = policy.routes.iter().filter(reaches).cloned().collect();
            if routes.is_empty() {
                return Err(abroad(&number));
            }
            let zones = zone.map_or_else(|| policy.zones(&number), |zone| vec![zone]);
            Ok(Permitted { number: number.e164, routes, zones })
        })
        .await
    }

    /// Checks a number that a call on our number `own` would be handed over to.
    pub async fn permit_transfer(self: &Arc<Self>, to: &str, own: String) -> Result<String, Forbidden> {
        self.aside(to, move |policy, to| {
            let home = country_of(&own).or_else(|| policy.home());
            let number = ordinary(to, home)?;
            if policy.allows(&number, home) { Ok(number.e164) } else { Err(abroad(&number)) }
        })
        .await
    }

    /// Any valid number in E.164, as the do-not-call list and trial tokens hold it.
    pub async fn normalise(self: &Arc<Self>, text: &str) -> Result<String, Forbidden> {
        self.aside(text, |policy, text| Ok(Number::parse(text, policy.home())?.e164)).await
    }

    /// The first moment from `at` on at which a call that nobody is waiting for may ring.
    pub fn next_allowed(&self, callee: &Permitted, at: Timestamp) -> Option<Timestamp> {
        self.settings.hours.next(&callee.zones, at).filter(|_| !callee.zones.is_empty())
    }

    async fn aside<T: Send + 'static>(
        self: &Arc<Self>,
        text: &str,
        read: impl FnOnce(&Self, &str) -> Result<T, Forbidden> + Send + 'static,
    ) -> Result<T, Forbidden> {
        let (policy, text) = (self.clone(), text.to_owned());
        tokio::task::spawn_blocking(move || read(&policy, &text)).await.unwrap_or(Err(Forbidden::NotANumber))
    }

    fn home(&self) -> Option<Id> {
        country_of(self.routes.first()?.caller_id()?)
    }

    fn allows(&self, number: &Number, home: Option<Id>) -> bool {
        number
            .country
            .is_some_and(|country| home == Some(country) || self.settings.countries.contains(&Country(country)))
    }

    fn zones(&self, number: &Number) -> Vec<TimeZone> {
        let zones = number.country.map(hours::zones_of).unwrap_or_default();
        let is_there = |usual: &TimeZone| {
            if zones.is_empty() {
                return number.country == self.home();
            }
            zones.iter().any(|zone| zone.iana_name() == usual.iana_name())
        };
        self.usual_zone.clone().filter(is_there).map_or(zones, |usual| vec![usual])
    }
}

fn ordinary(text: &str, home: Option<Id>) -> Result<Number, Forbidden> {
    let number = Number::parse(text, home)?;
    if number.is_premium || number.country.is_none() { Err(Forbidden::Premium) } else { Ok(number) }
}

fn abroad(number: &Number) -> Forbidden {
    Forbidden::Country(number.country.map(|country| country.as_ref().to_owned()).unwrap_or_default())
}
