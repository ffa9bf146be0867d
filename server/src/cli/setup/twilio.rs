//! `earwitness setup twilio`.

use anyhow::{bail, ensure};
use earwitness_sip_bridge::twilio::{Number, VOICE_PATH};

use super::{Outcome, account};
use crate::Config;

/// Where Twilio points a number that has just been bought.
const TWILIOS_DEMO: &str = "https://demo.twilio.com/";
/// The domains of `serve --tunnel`, whose address may change with each run.
const TUNNELS: [&str; 3] = [".trycloudflare.com", ".ngrok-free.app", ".ngrok-free.dev"];

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// The number [default: TWILIO_PHONE_NUMBER, or the account's only one]
    #[arg(long)]
    number: Option<String>,
    /// Take the number's calls away from another program's webhook
    #[arg(long)]
    replace: bool,
}

pub(super) async fn run(args: Args, config: &Config) -> anyhow::Result<Outcome> {
    let mut settings = config.twilio.clone();
    settings.phone_number = args.number.or(settings.phone_number);
    let (api, wanted) = (settings.api()?, settings.caller_id()?);
    let (twilio, webhook) = account(config, "twilio", "TWILIO_AUTH_TOKEN").await?;
    let numbers = api.numbers(wanted.as_deref()).await?;
    let found @ Number { number, .. } = match &*numbers {
        [only] => only,
        [] => bail!("the account has no such number; buy one in Twilio's console, under Phone Numbers"),
        several => {
            let several: Vec<_> = several.iter().map(|found| found.number.as_str()).collect();
            bail!("the account has several numbers; name one with --number: {}", several.join(", "))
        }
    };
    if let Some(owner) = &found.taken_by {
        bail!("{number} sends its calls to {owner}; in Twilio's console, set it to use a webhook, then run this again");
    }
    let mut outcome = Outcome::default();
    match found.webhook.as_deref() {
        Some(old) if old == webhook.as_str() => outcome.done.push(format!("{number} already points at {webhook}")),
        old => {
            let foreign = old.filter(|old| !is_our_tunnel(old) && !old.starts_with(TWILIOS_DEMO));
            ensure!(
                args.replace || foreign.is_none(),
                "{number} sends its calls to {}; pass --replace to take them over",
                foreign.unwrap_or_default()
            );
            api.point(found, &webhook).await?;
            let before = old.map(|old| format!(" (it was {old})")).unwrap_or_default();
            outcome.done.push(format!("{number} now points at {webhook}{before}"));
        }
    }
    if twilio.caller_id().is_none() {
        outcome.to_do.push(format!("To place calls from it, set TWILIO_PHONE_NUMBER={number}"));
    }
    let allow = "In Twilio's console, allow the countries that you will call (Voice, Geo permissions). \
        A trial account can call only the numbers that it has verified.";
    outcome.to_do.push(allow.into());
    Ok(outcome)
}

/// The path alone shows nothing, as many programs use the same one.
fn is_our_tunnel(webhook: &str) -> bool {
    webhook.strip_suffix(VOICE_PATH).is_some_and(|origin| TUNNELS.iter().any(|domain| origin.ends_with(*domain)))
}
