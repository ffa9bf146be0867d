//! The checks of carriers' credentials and numbers. None changes anything at a carrier.

use earwitness_sip_bridge::{Carrier, CarrierError, PublicUrl};
use futures_util::future::join_all;

use super::Report;
use crate::carriers::{self, Carriers};
use crate::{Config, accounts};

pub(crate) const GUIDE: &str = "docs/carriers.md lists each carrier's settings";

pub(crate) fn warn_of_no_carrier(report: &mut Report) {
    report.warn("Carriers", "none is set up, so only simulated calls work", GUIDE);
}

pub(crate) async fn check_accounts(carriers: &Carriers, public_url: &PublicUrl, config: &Config, report: &mut Report) {
    for (carrier, checked) in carriers.iter().zip(join_all(carriers.iter().map(|carrier| carrier.check())).await) {
        let name = carrier.name();
        if !carrier.can_reach_us() {
            report.fail(name, format_args!("it cannot send calls to {public_url}"), accounts::PUBLIC_URL_FIX);
        }
        match checked {
            Ok(()) => check_number(&**carrier, config, report).await,
            Err(_) if name == "twilio" && config.twilio.api().is_err() => {
                report.warn(
                    name,
                    "calls can come in, but nothing else works or can be checked",
                    "set TWILIO_ACCOUNT_SID",
                );
            }
            Err(error @ (CarrierError::Unreachable(_) | CarrierError::Uncertain(_))) => {
                report.fail(name, error, "check the network, and the API's address if you have set one");
            }
            Err(error) => report.fail(name, error, format_args!("copy the credentials again from {name}; {GUIDE}")),
        }
    }
    match carriers::routes(config, carriers) {
        Ok(routes) if routes.is_empty() => {}
        Ok(routes) => {
            let names: Vec<_> = routes.iter().map(|route| route.name()).collect();
            report.pass("Routes", format_args!("calls go out through {}", names.join(", then ")));
        }
        Err(error) => report.fail("Routes", error, "set that carrier up, or take it out of dialling.routes"),
    }
}

async fn check_number(carrier: &dyn Carrier, config: &Config, report: &mut Report) {
    let name = carrier.name();
    report.pass(name, "the credentials work");
    #[cfg(feature = "livekit")]
    if name == "livekit" {
        check_trunks(carrier, config, report).await;
    }
    let Some(number) = carrier.caller_id() else {
        return report.warn(
            name,
            "it has no caller id, so it places no calls",
            format_args!("set its phone number; {GUIDE}"),
        );
    };
    let (Ok(api), "twilio") = (config.twilio.api(), name) else { return };
    let webhook = carrier.webhook().map(String::from);
    match api.numbers(Some(number)).await.as_deref() {
        Ok([found, ..]) if found.webhook == webhook && found.taken_by.is_none() => {
            report.pass(name, "the number's calls come to this server");
        }
        Ok([_, ..]) => {
            report.warn(name, "the number's calls do not come to this server", "run `earwitness setup twilio`")
        }
        // A verified caller id can still place calls.
        Ok([]) => report.warn(name, "the number is not one of the account's", "check TWILIO_PHONE_NUMBER"),
        Err(error) => report.fail(name, error, "run this again; if it lasts, check the account in Twilio's console"),
    }
}

#[cfg(feature = "livekit")]
async fn check_trunks(livekit: &dyn Carrier, config: &Config, report: &mut Report) {
    const SETUP: &str = "run `earwitness setup plivo` or `earwitness setup sip`";
    let name = livekit.name();
    let survey = match config.livekit.survey_trunks().await {
        Ok(survey) => survey,
        Err(error) => return report.fail(name, error, "run this again; if it lasts, see LiveKit's log"),
    };
    if survey.is_open_to_all {
        let fix = format!("{SETUP}, and tie any dispatch rule of your own to a trunk with addresses or a login");
        report.fail(name, "anyone who finds the SIP host can call in, under any number", fix);
    } else if survey.takes_calls {
        report.pass(name, "a closed trunk sends its calls to this server's rooms");
    } else {
        report.warn(name, "no dispatch rule sends calls to this server's rooms", SETUP);
    }
    if livekit.caller_id().is_some() && !survey.places_calls {
        let fix = format!("{SETUP} with --outbound-address, or check EARWITNESS_LIVEKIT_OUTBOUND_TRUNK");
        report.warn(name, "it has no trunk to place calls through", fix);
    }
}
