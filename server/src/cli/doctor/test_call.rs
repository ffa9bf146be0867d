//! The models, and the three levels of test call.

use std::process::ExitCode;
use std::time::Instant;

use clap::{Args, FromArgMatches};
use earwitness_call::REPLY_BUDGET_MS;
use earwitness_simulator::Impairments;
use tempfile::{NamedTempFile, TempDir};

use crate::carriers::Carriers;
use crate::cli::{call, demo};
use crate::doctor::{Outside, Report, causes};
use crate::{Config, Rehearsal, Stage};

const CHECK: &str = "Test call";
const MESSAGE: &str = "{goal: phone.message, language: en, budget: {maxDurationMs: 60000}, \
    input: {message: This is your test call. The line works.}}";

pub(super) async fn load_models(config: &Config, report: &mut Report) -> Option<Stage> {
    let began = Instant::now();
    let fix = "check the network, EARWITNESS_MODELS_DIR and [engines]";
    let stage = Stage::load(config).await.map_err(|error| report.fail("Models", causes(error), fix)).ok()?;
    report.pass("Models", format_args!("the recognisers and the voice loaded in {:.1?}", began.elapsed()));
    Some(stage)
}

/// The demo's booking. It is not kept.
pub(super) async fn local(stage: &Stage, config: &Config, report: &mut Report) -> anyhow::Result<()> {
    let (scenario, scratch) = (demo::scenario(config.today(), false)?, TempDir::new()?);
    let config = Config { data_dir: Some(scratch.path().into()), ..config.clone() };
    let rehearsal = Rehearsal { scenario: &scenario, seed: scenario.seed, line: Impairments::default() };
    eprintln!("  Holding a simulated call, in real time.");
    let fix = "run `earwitness demo` to see each turn; try it with the default voice, and with the machine idle";
    let record = match rehearsal.run_on(stage, &config, |_, _| {}).await {
        Ok(call) => call.record,
        Err(error) => {
            report.fail(CHECK, causes(error), fix);
            return Ok(());
        }
    };
    if record.result.complete {
        report.pass(CHECK, "the agent spoke, heard and booked a table with a simulated restaurant");
    } else {
        report.fail(CHECK, "the simulated booking was not completed", fix);
    }
    let latency = record.metrics.latency;
    if let (Some(median), Some(slowest)) = (latency.ttfa_p50_ms, latency.ttfa_max_ms) {
        let finding = format!("median {median} ms, slowest {slowest} ms, over {} replies", latency.turns);
        if slowest <= REPLY_BUDGET_MS {
            report.pass("Reply time", finding);
        } else {
            let fix = format!("the budget is {REPLY_BUDGET_MS} ms; use a release build, and give it idle cores");
            report.warn("Reply time", finding, fix);
        }
    }
    Ok(())
}

#[cfg_attr(not(feature = "livekit"), expect(unused_variables, reason = "only LiveKit's call needs the config"))]
pub(super) async fn gateway(outside: Option<Outside>, carriers: &Carriers, config: &Config, report: &mut Report) {
    let has_livekit = carriers.iter().any(|carrier| carrier.name() == "livekit");
    #[cfg(feature = "livekit")]
    if has_livekit {
        match config.livekit.test_call().await {
            Ok(call) => {
                let (connect, round_trip) = (call.connect.as_millis(), call.round_trip.as_millis());
                report.pass(CHECK, format_args!("joined LiveKit in {connect} ms; a tone came back in {round_trip} ms"));
            }
            Err(error) => {
                report.fail(CHECK, error, "let UDP out to LiveKit, or set livekit.relay_only; see docs/livekit.md")
            }
        }
    }
    let Some(outside) = outside else {
        if !has_livekit {
            report.fail(CHECK, "there is no working gateway to call through", "set up a carrier and the public URL");
        }
        return;
    };
    match outside.call_in().await {
        Some(Ok(waited)) => {
            let waited = waited.as_millis();
            report
                .pass(CHECK, format_args!("a call came in through the public URL, and heard an answer in {waited} ms"));
        }
        Some(Err(error)) => {
            report.fail(CHECK, causes(error), "see the server's log, and let the proxy pass POST requests")
        }
        None if has_livekit => {}
        None => {
            let why = "only Twilio's calls can be made up for a running server";
            report.warn(CHECK, why, "run this with the server stopped, or use --call real");
        }
    }
}

/// It is `earwitness call`, so it asks first, and obeys the limits on dialling.
pub(super) async fn real(to: &str, yes: bool, config: Config, report: &mut Report) -> anyhow::Result<()> {
    if report.has_failures() {
        report.fail(CHECK, "nothing was dialled", "mend the failures above");
        return Ok(());
    }
    let contract = NamedTempFile::new()?;
    std::fs::write(&contract, MESSAGE)?;
    let words = ["call".into(), format!("--to={to}"), format!("--contract={}", contract.path().display())];
    let matches = call::Args::augment_args(clap::Command::new("call"))
        .try_get_matches_from(words.into_iter().chain(yes.then(|| "--yes".into())))?;
    match call::run(call::Args::from_arg_matches(&matches)?, config).await {
        Ok(code) if code == ExitCode::SUCCESS => report.pass(CHECK, "the message was delivered, and the answer heard"),
        Ok(_) => {
            let fix = "pick up, and say yes after the message; if it did not ring, see how the call ended, above";
            report.fail(CHECK, "the message was not confirmed", fix);
        }
        Err(error) => report.fail(CHECK, causes(error), "mend that, and run this again"),
    }
    Ok(())
}
