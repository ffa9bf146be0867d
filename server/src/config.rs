//! Settings: the config file, overridden by the environment. `docs/server.md` lists them.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use earwitness_sip_bridge::{CarrierSettings, plivo, sinch, telnyx, twilio, wavix};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IntoDeserializer, value};

use crate::agents::AgentSettings;
use crate::engines::EngineSettings;
use crate::owner::{Contacts, PathSecret};
use crate::policy::DiallingSettings;
use crate::telemetry::LogSettings;

const OWNER_PHONE: &str = "EARWITNESS_OWNER_PHONE";
const CALL_ME_SECRET: &str = "EARWITNESS_CALL_ME_SECRET";
const WEBHOOK_URL: &str = "EARWITNESS_WEBHOOK_URL";

/// Why the settings cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    /// The file cannot be read.
    #[error("cannot read the config file {}", .0.display())]
    Read(PathBuf, #[source] io::Error),
    /// The file has a mistake. The line itself is not quoted, as it may hold a secret.
    #[error("{}, line {line}: {problem}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// Where the mistake is.
        line: usize,
        /// What is wrong.
        problem: String,
    },
    /// An environment variable has a mistake. Its value is not quoted, as it may be a secret.
    #[error("{0} is not valid: {1}")]
    Variable(&'static str, String),
    /// An agent needs a key that is not set.
    #[error("set {variable}, which the agent {agent:?} needs")]
    AgentKey {
        /// The environment variable.
        variable: String,
        /// The agent's `use`.
        agent: String,
    },
    /// There is no home folder to put the data under.
    #[error("there is no default data folder here; set EARWITNESS_DATA_DIR")]
    NoDataDir,
}

/// Everything that can be set. It has no `Debug`, since it holds secrets.
#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The address to listen on.
    pub listen: SocketAddr,
    /// The address at which carriers reach the server, if not the listen address.
    pub public_url: Option<String>,
    /// On one of several nodes, the address that leads to this one alone.
    pub node_url: Option<String>,
    /// The contract for calls that come in on a number with none of its own.
    pub contract: Option<PathBuf>,
    /// The contract for calls that come in on each of our numbers.
    pub numbers: BTreeMap<String, PathBuf>,
    /// Where calls and the API token are kept.
    pub data_dir: Option<PathBuf>,
    /// Where models are kept.
    pub models_dir: Option<PathBuf>,
    /// A bearer token with full scope. One is made and saved if this is unset.
    pub api_token: Option<String>,
    /// The callees' time zone, which decides what day "tomorrow" is.
    #[serde(with = "jiff::fmt::serde::tz::optional")]
    pub timezone: Option<TimeZone>,
    /// A cap on calls at once, besides the limit that the measured headroom sets.
    pub max_calls: Option<NonZeroUsize>,
    /// The logs of `serve`.
    pub log: LogSettings,
    /// The recognisers and the voices.
    pub engines: EngineSettings,
    /// The people whom agents may ask and text.
    pub contacts: Contacts,
    /// Serves the /call-me API under `/call-me/` and this.
    pub call_me_secret: Option<PathSecret>,
    /// Who does the talking, in order of preference. The built-in agent comes last.
    pub agents: Vec<AgentSettings>,
    /// The limits on outgoing calls.
    pub dialling: DiallingSettings,
    /// The database, recordings and webhooks.
    pub store: earwitness_store::Settings,
    /// The Twilio account.
    pub twilio: twilio::Settings,
    /// The Telnyx account.
    pub telnyx: telnyx::Settings,
    /// The Plivo account.
    pub plivo: plivo::Settings,
    /// The Wavix account.
    pub wavix: wavix::Settings,
    /// The Sinch account.
    pub sinch: sinch::Settings,
    /// The LiveKit server.
    #[cfg(feature = "livekit")]
    pub livekit: earwitness_sip_bridge::livekit::Settings,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 4242).into(),
            public_url: None,
            node_url: None,
            contract: None,
            numbers: BTreeMap::new(),
            data_dir: None,
            models_dir: None,
            api_token: None,
            timezone: None,
            max_calls: None,
            log: LogSettings::default(),
            engines: EngineSettings::default(),
            contacts: Contacts::default(),
            call_me_secret: None,
            agents: Vec::new(),
            dialling: DiallingSettings::default(),
            store: earwitness_store::Settings::default(),
            twilio: twilio::Settings::default(),
            telnyx: telnyx::Settings::default(),
            plivo: plivo::Settings::default(),
            wavix: wavix::Settings::default(),
            sinch: sinch::Settings::default(),
            #[cfg(feature = "livekit")]
            livekit: Default::default(),
        }
    }
}

impl Config {
    /// Reads `file`, if there is one, and then the environment.
    pub fn load(file: Option<&Path>) -> Result<Self, ConfigError> {
        let mut config = file.map_or_else(|| Ok(Self::default()), Self::read)?;
        set(&mut config.public_url, "EARWITNESS_PUBLIC_URL");
        set(&mut config.node_url, "EARWITNESS_NODE_URL");
        set(&mut config.data_dir, "EARWITNESS_DATA_DIR");
        set(&mut config.models_dir, "EARWITNESS_MODELS_DIR");
        set(&mut config.api_token, "EARWITNESS_API_TOKEN");
        choose(&mut config.log.format, "EARWITNESS_LOG_FORMAT")?;
        choose(&mut config.log.level, "EARWITNESS_LOG_LEVEL")?;
        set(&mut config.store.database_url, "EARWITNESS_DATABASE_URL");
        set(&mut config.store.recordings_url, "EARWITNESS_RECORDINGS_URL");
        set(&mut config.store.secret, "EARWITNESS_STORE_SECRET");
        if let Some(url) = variable(WEBHOOK_URL) {
            let invalid = |error: url::ParseError| ConfigError::Variable(WEBHOOK_URL, error.to_string());
            config.store.webhook_url = Some(url.parse().map_err(invalid)?);
        }
        set(&mut config.store.webhook_secret, "EARWITNESS_WEBHOOK_SECRET");
        let invalid = |name| move |problem: &str| ConfigError::Variable(name, problem.into());
        if let Some(phone) = variable(OWNER_PHONE) {
            config.contacts.set_owner(phone).map_err(invalid(OWNER_PHONE))?;
        }
        if let Some(secret) = variable(CALL_ME_SECRET) {
            config.call_me_secret = Some(PathSecret::try_from(secret).map_err(invalid(CALL_ME_SECRET))?);
        }
        config.carriers().into_iter().for_each(|carrier| carrier.read_env(&variable));
        Ok(config)
    }

    /// Every carrier's settings, in the default order of routes.
    pub(crate) fn carriers(&mut self) -> Vec<&mut dyn CarrierSettings> {
        vec![
            &mut self.twilio,
            &mut self.telnyx,
            &mut self.plivo,
            &mut self.wavix,
            &mut self.sinch,
            #[cfg(feature = "livekit")]
            &mut self.livekit,
        ]
    }

    /// Nodes that share a database must share a secret too, and they already share the API token.
    pub(crate) fn store_settings(&self) -> earwitness_store::Settings {
        let shared = self.store.database_url.as_ref().and(self.api_token.clone());
        earwitness_store::Settings { secret: self.store.secret.clone().or(shared), ..self.store.clone() }
    }

    fn read(path: &Path) -> Result<Self, ConfigError> {
        let text = fs::read_to_string(path).map_err(|cause| ConfigError::Read(path.into(), cause))?;
        let mut config: Self = toml::from_str(&text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            ConfigError::Invalid {
                path: path.into(),
                line: before.matches('\n').count() + 1,
                problem: match error.message() {
                    "invalid type: map, expected a sequence" => {
                        "this is a list, so write its heading in [[two brackets]]"
                    }
                    "invalid socket address syntax" => "write an address and a port, such as \"127.0.0.1:4242\"",
                    other => other,
                }
                .into(),
            }
        })?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let paths = [&mut config.contract, &mut config.data_dir, &mut config.models_dir].into_iter().flatten();
        for path in paths.chain(config.numbers.values_mut()) {
            let at_home = path.strip_prefix("~").ok().zip(dirs::home_dir()).map(|(rest, home)| home.join(rest));
            *path = at_home.unwrap_or_else(|| folder.join(&path));
        }
        Ok(config)
    }

    /// The data folder: the one set, or else the user's usual place for application data.
    pub fn data_dir(&self) -> Result<PathBuf, ConfigError> {
        let usual = || Some(dirs::data_local_dir()?.join("earwitness"));
        self.data_dir.clone().or_else(usual).ok_or(ConfigError::NoDataDir)
    }

    /// Today's date for the callees.
    pub fn today(&self) -> Date {
        self.day_at(Timestamp::now())
    }

    pub(crate) fn day_at(&self, at: Timestamp) -> Date {
        self.timezone.clone().unwrap_or_else(TimeZone::system).to_datetime(at).date()
    }
}

/// An empty variable counts as unset, as Compose files and CI systems pass them.
pub(crate) fn variable(name: &str) -> Option<String> {
    Some(env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

/// Sets one of a few words, as the file would.
fn choose<T: DeserializeOwned>(setting: &mut T, name: &'static str) -> Result<(), ConfigError> {
    if let Some(word) = variable(name) {
        let invalid = |error: value::Error| ConfigError::Variable(name, error.to_string());
        *setting = T::deserialize(word.to_lowercase().into_deserializer()).map_err(invalid)?;
    }
    Ok(())
}

fn set<T: From<String>>(setting: &mut Option<T>, name: &str) {
    if let Some(value) = variable(name) {
        *setting = Some(value.into());
    }
}
