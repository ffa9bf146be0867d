//! The carriers that the settings name.

use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::any;
use earwitness_sip_bridge::twilio::{STREAM_PATH, VOICE_PATH};
use earwitness_sip_bridge::{Carrier, PublicUrl, Reception};

use crate::config::Config;
use crate::server::ServeError;

pub(crate) type Carriers = Vec<Arc<dyn Carrier>>;

impl Config {
    /// Forgets every carrier but Twilio. Only this crate knows whether it was built with LiveKit.
    pub fn keep_only_twilio(&mut self) {
        (self.telnyx, self.plivo, self.wavix, self.sinch) = Default::default();
        #[cfg(feature = "livekit")]
        {
            self.livekit = Default::default();
        }
        self.dialling.routes = None;
    }
}

/// Every carrier that is set up. None of them is contacted.
pub(crate) fn open(config: &Config, public_url: &PublicUrl, reception: &Reception) -> Result<Carriers, ServeError> {
    let mut config = config.clone();
    let opened = config.carriers().into_iter().map(|settings| settings.open(public_url, reception.clone()));
    Ok(opened.filter_map(Result::transpose).collect::<Result<_, _>>()?)
}

/// Those that place calls, in the order in which they are tried.
pub(crate) fn routes(config: &Config, carriers: &Carriers) -> Result<Carriers, ServeError> {
    let mut able = carriers.iter().filter(|carrier| carrier.caller_id().is_some());
    let Some(names) = &config.dialling.routes else { return Ok(able.by_ref().cloned().collect()) };
    let named =
        |name: &String| able.clone().find(|it| it.name() == name).cloned().ok_or(ServeError::Route(name.clone()));
    names.iter().map(named).collect()
}

/// Their webhooks and streams.
pub(crate) fn router(carriers: &Carriers) -> Router {
    let router = carriers.iter().fold(Router::new(), |router, carrier| router.merge(carrier.routes()));
    if carriers.iter().any(|carrier| carrier.name() == "twilio") {
        return router;
    }
    // No signature could be checked, and the commonest first mistake deserves better than a 404.
    let refuse = async || {
        let reason = "Twilio is not set up: set TWILIO_AUTH_TOKEN\n";
        tracing::warn!("{}", reason.trim_end());
        (StatusCode::FORBIDDEN, reason)
    };
    router.route(VOICE_PATH, any(refuse)).route(STREAM_PATH, any(refuse))
}
