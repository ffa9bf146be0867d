//! `earwitness setup`. It does what a carrier's API allows, and lists the rest. A second run changes nothing.

#[cfg(feature = "livekit")]
mod trunk;
mod twilio;

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, ensure};
use console::style;
use earwitness_sip_bridge::Carrier;
use url::Url;

use super::show;
use crate::Config;
use crate::accounts;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Point a Twilio number's voice webhook at this server
    Twilio(twilio::Args),
    /// Make LiveKit's trunks and dispatch rule for Plivo's SIP trunking, closed to all but Plivo
    #[cfg(feature = "livekit")]
    Plivo(trunk::Outbound),
    /// Make LiveKit's trunks and dispatch rule for any other SIP trunk
    #[cfg(feature = "livekit")]
    Sip(trunk::Args),
    /// Show the steps for Plivo's audio streams, which need no LiveKit
    PlivoStream,
    /// Show the steps for Telnyx
    Telnyx,
    /// Show the steps for Wavix, with its secret webhook
    Wavix,
    /// Show the steps for Sinch
    Sinch,
}

/// What a run did, and what it left to a person.
#[derive(Default)]
struct Outcome {
    done: Vec<String>,
    to_do: Vec<String>,
}

pub(super) async fn run(command: Command, config: &Config) -> anyhow::Result<ExitCode> {
    let by_hand = async |name, variable, step: &str| {
        let (_, webhook) = account(config, name, variable).await?;
        anyhow::Ok(Outcome { done: vec!["The credentials work.".into()], to_do: vec![format!("{step} {webhook}")] })
    };
    let outcome = match command {
        Command::Twilio(args) => twilio::run(args, config).await?,
        #[cfg(feature = "livekit")]
        Command::Plivo(outbound) => trunk::plivo(outbound, config).await?,
        #[cfg(feature = "livekit")]
        Command::Sip(args) => trunk::custom(args, config).await?,
        Command::PlivoStream => {
            let step = "In Plivo's console, link the number to an XML application whose answer URL is POST";
            by_hand("plivo", "PLIVO_AUTH_TOKEN", step).await?
        }
        Command::Telnyx => {
            let step = "In Telnyx's portal, assign the number to a Voice API application with API v2 and the webhook";
            by_hand("telnyx", "TELNYX_API_KEY", step).await?
        }
        Command::Wavix => {
            let step = "In Wavix's portal, send the number's calls to this webhook, and keep it secret:";
            by_hand("wavix", "WAVIX_API_KEY", step).await?
        }
        Command::Sinch => {
            let step = "In Sinch's dashboard, assign the number to the voice service, and give that the webhook";
            by_hand("sinch", "SINCH_KEY_SECRET", step).await?
        }
    };
    let mut out = io::stdout();
    for line in &outcome.done {
        writeln!(out, "{} {}", style("✓").green(), show::plain(line))?;
    }
    writeln!(out, "\n{}", style("Left for you to do:").bold())?;
    let last = "Start `earwitness serve`, and check it with `earwitness doctor --call gateway`.";
    for (number, step) in (1..).zip(outcome.to_do.iter().map(String::as_str).chain([last])) {
        writeln!(out, "  {number}. {}", show::plain(step))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A carrier whose credentials work and that could reach us, and its webhook. `variable` is the one that turns it on.
async fn account(config: &Config, name: &str, variable: &str) -> anyhow::Result<(Arc<dyn Carrier>, Url)> {
    let (found, wrong): (Vec<_>, Vec<_>) =
        accounts::open(config, &accounts::public_url(config)?).into_iter().partition(Result::is_ok);
    let Some(carrier) = found.into_iter().flatten().find(|carrier| carrier.name() == name) else {
        wrong.into_iter().try_for_each(|settings| settings.map(drop))?;
        anyhow::bail!("{name} has no credentials; set {variable} and the others that docs/carriers.md lists");
    };
    ensure!(carrier.can_reach_us(), "{name} could not reach this server; {}", accounts::PUBLIC_URL_FIX);
    carrier.check().await.with_context(|| format!("check {variable} and the other settings for {name}"))?;
    let webhook = carrier.webhook().with_context(|| format!("{name} has no webhook"))?;
    Ok((carrier, webhook))
}
