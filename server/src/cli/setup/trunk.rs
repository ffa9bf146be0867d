//! `earwitness setup plivo` and `earwitness setup sip`: a SIP trunk, through LiveKit.

use anyhow::Context;
use earwitness_sip_bridge::livekit::{Login, SipTransport, Trunk};

use super::{Outcome, account};
use crate::Config;

// Passwords are not flags, which other users of the machine could read.
const INBOUND_PASSWORD: &str = "EARWITNESS_SIP_INBOUND_PASSWORD";
const OUTBOUND_PASSWORD: &str = "EARWITNESS_SIP_OUTBOUND_PASSWORD";

#[derive(clap::Args)]
pub(in crate::cli) struct Outbound {
    /// The carrier's SIP host for the calls that we place [default: place none]
    #[arg(long, value_name = "HOST")]
    outbound_address: Option<String>,
    /// Our user name there; the password is read from EARWITNESS_SIP_OUTBOUND_PASSWORD
    #[arg(long, value_name = "NAME", requires = "outbound_address")]
    outbound_user: Option<String>,
}

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// An IP address or network that the carrier calls in from; repeat it, or separate them with commas
    #[arg(long, value_name = "ADDRESS", value_delimiter = ',')]
    allow: Vec<String>,
    /// The user name that the carrier calls in with; the password is read from EARWITNESS_SIP_INBOUND_PASSWORD
    #[arg(long, value_name = "NAME")]
    inbound_user: Option<String>,
    #[command(flatten)]
    outbound: Outbound,
    /// How SIP travels to the carrier
    #[arg(long, value_enum, default_value = "auto")]
    transport: Transport,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Transport {
    Auto,
    Udp,
    Tcp,
    Tls,
}

pub(super) async fn plivo(outbound: Outbound, config: &Config) -> anyhow::Result<Outcome> {
    let inbound = "In Plivo's console, make an inbound SIP trunk whose primary URI is your LiveKit SIP host with \
        `;transport=tcp` after it, and link the number to it.";
    let places_calls = outbound.outbound_address.is_some();
    let mut outcome = make(Trunk::plivo(), outbound, inbound, config).await?;
    if !places_calls {
        let step = "To place calls, make an outbound trunk with credentials there too. Then run this again with \
            --outbound-address set to its termination domain, and --outbound-user.";
        outcome.to_do.push(step.into());
    }
    Ok(outcome)
}

pub(super) async fn custom(args: Args, config: &Config) -> anyhow::Result<Outcome> {
    let trunk = Trunk {
        allowed_addresses: args.allow.iter().map(|address| address.trim().into()).collect(),
        inbound_login: login(args.inbound_user, INBOUND_PASSWORD)?,
        transport: match args.transport {
            Transport::Auto => SipTransport::Auto,
            Transport::Udp => SipTransport::Udp,
            Transport::Tcp => SipTransport::Tcp,
            Transport::Tls => SipTransport::Tls,
        },
        ..Trunk::default()
    };
    make(trunk, args.outbound, "At the carrier, send the number's calls to your LiveKit SIP host.", config).await
}

async fn make(trunk: Trunk, outbound: Outbound, inbound_step: &str, config: &Config) -> anyhow::Result<Outcome> {
    let outbound_login = login(outbound.outbound_user, OUTBOUND_PASSWORD)?;
    let (_, webhook) = account(config, "livekit", "LIVEKIT_URL").await?;
    let trunk = Trunk { outbound_address: outbound.outbound_address, outbound_login, ..trunk };
    let ids = config.livekit.set_up(&trunk).await?;
    let mut outcome = Outcome::default();
    if ids.inbound_trunk.is_some() {
        let tell = "Add this webhook to LiveKit, signed with the same API key (without it, answering takes up to two \
            seconds longer):";
        outcome.to_do.extend([inbound_step.into(), format!("{tell} {webhook}")]);
    }
    let made = [
        ("inbound trunk", ids.inbound_trunk),
        ("dispatch rule", ids.dispatch_rule),
        ("outbound trunk", ids.outbound_trunk),
    ];
    outcome.done.extend(made.into_iter().filter_map(|(what, id)| Some(format!("LiveKit has the {what} {}", id?))));
    Ok(outcome)
}

fn login(username: Option<String>, variable: &str) -> anyhow::Result<Option<Login>> {
    let password = || std::env::var(variable).ok().with_context(|| format!("set {variable} to that user's password"));
    username.map(|username| Ok(Login { username, password: password()? })).transpose()
}
