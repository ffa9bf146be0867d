//! Schemathesis against `/openapi.json`: `make test-api`.
//!
//! It makes up phone numbers, so it runs in a network namespace that has only loopback, with a stand-in for Twilio.
//! It needs Linux, and `schemathesis`, `unshare` and `ip` on the `PATH`.

use std::env;
use std::num::{NonZeroU32, NonZeroUsize};
use std::process::{Command, ExitCode};
use std::sync::Arc;

use earwitness::{Config, Engines, Server};
use earwitness_engines::{EngineError, Job, Pool, Priority, Recogniser, Transcript, Voice};
use earwitness_media_core::Audio;
use earwitness_sip_bridge::twilio::StandInApi;

const INSIDE: &str = "--inside-namespace";
const CHECKS: &str = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,\
                      response_headers_conformance,ignored_auth,use_after_free";

/// Ends each call in audio at its first word, since only the API is on trial.
struct Mute;

impl Recogniser for Mute {
    fn name(&self) -> &str {
        "mute"
    }

    fn recognise(&self, _: Audio, _: Option<&str>, _: Priority) -> Job<Transcript> {
        Job::ready(Err(EngineError::ShutDown))
    }
}

impl Voice for Mute {
    fn name(&self) -> &str {
        "mute"
    }

    fn speak(&self, _: &str, _: Priority) -> Job<Audio> {
        Job::ready(Err(EngineError::ShutDown))
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<ExitCode> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let status = match arguments.split_first() {
        Some((first, rest)) if first == INSIDE => {
            let (data, twilio) = (tempfile::tempdir()?, StandInApi::start(&format!("AC{:032}", 0), "secret").await);
            let mut config = Config {
                listen: "127.0.0.1:0".parse()?,
                data_dir: Some(data.path().into()),
                api_token: Some("fuzz".into()),
                ..Config::default()
            };
            config.dialling.max_per_number = NonZeroU32::MAX;
            config.twilio.auth_token = Some("secret".into());
            config.twilio.account_sid = Some(format!("AC{:032}", 0));
            config.twilio.phone_number = Some(StandInApi::NUMBER.into());
            config.twilio.api_url = Some(twilio.url().into());
            let server = Server::start(Server::bind(&config).await?, &config, None).await?;
            server.open(Engines::new(Arc::new(Mute), Arc::new(Mute), Pool::new(NonZeroUsize::MIN)?)).await;

            let mut run = tokio::process::Command::new("schemathesis");
            run.args(["run", &format!("http://{}/openapi.json", server.address()), "-H", "Authorization: Bearer fuzz"]);
            run.args(["--checks", CHECKS, "--max-examples", "50"]).args(rest);
            run.env("NO_PROXY", "*").env("no_proxy", "*").current_dir(&data).status().await?
        }
        _ => {
            let mut isolated = Command::new("unshare");
            isolated.args(["-rn", "sh", "-c", "ip link set lo up && exec \"$0\" \"$@\""]);
            isolated.arg(env::current_exe()?).arg(INSIDE).args(arguments).status()?
        }
    };
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
