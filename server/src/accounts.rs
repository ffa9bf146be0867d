//! The carriers' accounts, for commands that look at them and take no calls.

use std::sync::Arc;

use earwitness_sip_bridge::{BadPublicUrl, CallInfo, Carrier, Fault, Host, Leg, PublicUrl, Reception, SettingsError};

use crate::Config;

/// What to do when a carrier cannot reach the public URL.
pub(crate) const PUBLIC_URL_FIX: &str = "set EARWITNESS_PUBLIC_URL to the https address of a proxy or tunnel in \
    front of the server; `earwitness serve --tunnel` makes one and prints it";

struct Nobody;

impl Host for Nobody {
    type Ticket = ();

    fn admit(&self, _: &CallInfo) -> Option<()> {
        None
    }

    fn accept(&self, _: Leg, (): ()) {}

    fn fault(&self, _: &Fault) {}
}

/// The address that `serve` would give to carriers.
pub(crate) fn public_url(config: &Config) -> Result<PublicUrl, BadPublicUrl> {
    config.public_url.clone().unwrap_or(format!("http://{}", config.listen)).parse()
}

/// Each carrier that has settings, or what is wrong with them.
pub(crate) fn open(config: &Config, public_url: &PublicUrl) -> Vec<Result<Arc<dyn Carrier>, SettingsError>> {
    let (mut config, reception) = (config.clone(), Reception::new(Arc::new(Nobody)));
    config
        .carriers()
        .into_iter()
        .filter_map(|settings| settings.open(public_url, reception.clone()).transpose())
        .collect()
}
