//! `loadtest replay`.

use std::fs::File;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::{ValueEnum, value_parser};
use earwitness::Channel;
use earwitness_media_core::G711;
use earwitness_simulator::{BadLine, Impairments};
use earwitness_sip_bridge::twilio::AuthToken;
use humantime::format_duration;
use jiff::Timestamp;
use serde_json::json;
use url::Url;

use super::{Simulated, today};
use crate::report::{Budget, Report, Search, Status, Summary};
use crate::run::{self, Arrivals, Ending, Endings, Load, Plan, Usage};
use crate::script::{Script, bookings, recorded};
use crate::target::Target;

const MOST_AT_ONCE: u64 = 50_000;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The server, such as http://127.0.0.1:4242, or its voice webhook. It must be yours to load
    address: Url,
    /// Saved calls, two-channel audio files, or folders of them [default: calls from the simulator]
    #[arg(conflicts_with_all = ["scripts", "call_length"])]
    recordings: Vec<PathBuf>,
    /// The far end's channel in audio files
    #[arg(long, default_value = "left")]
    callee: Channel,
    /// The number that recordings dial [default: +12025550100]
    #[arg(long, value_name = "NUMBER", requires = "recordings")]
    to: Option<String>,
    /// Write the report as JSON; - is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the report as one HTML page with plots
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    server: Server,
    #[command(flatten)]
    shape: Shape,
    #[command(flatten)]
    budget: Budget,
    #[command(flatten)]
    simulated: Simulated,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The server")]
struct Server {
    /// Its Twilio auth token, to sign with
    #[arg(long, value_name = "TOKEN", env = "TWILIO_AUTH_TOKEN", hide_env_values = true)]
    auth_token: String,
    /// Its Twilio account
    #[arg(long, value_name = "SID", env = "TWILIO_ACCOUNT_SID", default_value = "AC00000000000000000000000000000000")]
    account_sid: String,
    /// Its API token, to check verdicts and endings
    #[arg(long, value_name = "TOKEN", env = "EARWITNESS_API_TOKEN", hide_env_values = true)]
    api_token: Option<String>,
    /// Another address that streams may go to, such as a cluster's node
    #[arg(long = "stream-host", value_name = "HOST:PORT", value_delimiter = ',')]
    stream_hosts: Vec<String>,
    /// Its process on this machine, to report CPU, memory and sockets (Linux)
    #[arg(long)]
    pid: Option<u32>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The load")]
struct Shape {
    /// Calls at once
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u64).range(1..=MOST_AT_ONCE))]
    calls: u64,
    /// Instead, start this many calls a second at random, however many are in progress
    #[arg(long, value_name = "N", conflicts_with_all = ["calls", "search"])]
    rate: Option<f64>,
    /// The time in which the load rises to its full size
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = time)]
    ramp: Duration,
    /// Keep starting calls for this long, such as 90s or 10m
    #[arg(long, value_name = "TIME", value_parser = time)]
    duration: Option<Duration>,
    /// Start this many calls in all [default: --calls, unless there is a --duration]
    #[arg(long, value_name = "N", conflicts_with = "search", value_parser = value_parser!(u64).range(1..))]
    total: Option<u64>,
    /// Find the most calls at once that keep to the budget, starting from --calls
    #[arg(long)]
    search: bool,
    /// Hold each call for this long, with a round of questions
    #[arg(long, value_name = "TIME", value_parser = time)]
    call_length: Option<Duration>,
    /// How calls end, taken in turn; with no list, in every way
    #[arg(long, value_name = "LIST", value_delimiter = ',', num_args = 0..=1, require_equals = true)]
    endings: Option<Vec<Ending>>,
    /// Go on watching the server for this long after the last call
    #[arg(long, value_name = "TIME", default_value = "0s", value_parser = time)]
    settle: Duration,
    /// Delay frames by up to this long, such as 60ms
    #[arg(long, value_name = "TIME", default_value = "0s", value_parser = time)]
    jitter: Duration,
    /// Lose this share of frames, in bursts, such as 0.02
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    loss: f64,
    /// Add hiss at this level, such as -55
    #[arg(long, value_name = "DBFS", allow_negative_numbers = true)]
    noise: Option<f32>,
    /// Decides the arrivals, jitter, loss and noise
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Threads that carry calls [default: half of the cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

fn time(text: &str) -> anyhow::Result<Duration> {
    let time = humantime::parse_duration(text)?;
    ensure!(
        time.as_secs() <= bookings::LONGEST_CALL_HOURS * 3600,
        "the most is {} hours",
        bookings::LONGEST_CALL_HOURS
    );
    Ok(time)
}

impl Shape {
    fn plan(&self, calls: u64) -> Plan {
        let arrivals = self.rate.map_or(Arrivals::AtOnce(calls), Arrivals::Rate);
        let total = self.total.or(self.duration.is_none().then_some(calls));
        Plan { arrivals, ramp: self.ramp, total, duration: self.duration, settle: self.settle }
    }

    fn impairments(&self) -> Impairments {
        Impairments { noise_dbfs: self.noise, echo: None, loss: self.loss, jitter: self.jitter }
    }

    fn endings(&self, has_api: bool) -> anyhow::Result<Vec<Ending>> {
        let can = |ending: &Ending| has_api || *ending != Ending::Cancel;
        let endings = match self.endings.as_deref() {
            None => vec![Ending::Finish],
            Some([]) => Ending::value_variants().iter().copied().filter(can).collect(),
            Some(endings) => endings.to_vec(),
        };
        ensure!(endings.iter().all(can), "cancelling calls takes the server's EARWITNESS_API_TOKEN");
        Ok(endings)
    }

    fn check(&self) -> anyhow::Result<()> {
        if let Some(rate) = self.rate {
            ensure!((0.001..=10_000.0).contains(&rate), "--rate must be from 0.001 to 10000");
            ensure!(self.total.is_some() || self.duration.is_some(), "--rate needs a --duration or a --total");
        }
        BadLine::new(self.impairments(), G711::RATE, self.seed)?;
        Ok(())
    }
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    args.shape.check()?;
    if let Some(pid) = args.server.pid {
        Usage::of(pid).with_context(|| format!("cannot read /proc/{pid}; --pid takes a process of yours, on Linux"))?;
    }
    let to_stdout = args.json.as_ref().is_some_and(|path| path.as_os_str() == "-");
    // A path that cannot be written is better found before the run than after it.
    let create = |path: &PathBuf| File::create(path).with_context(|| format!("cannot write {}", path.display()));
    let json_file = args.json.as_ref().filter(|_| !to_stdout).map(create).transpose()?;
    let html_file = args.html.as_ref().map(create).transpose()?;
    let show = |text: &dyn std::fmt::Display| if to_stdout { eprintln!("{text}") } else { println!("{text}") };

    let half_the_cores = || std::thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(2));
    let threads = args.shape.threads.map_or_else(half_the_cores, NonZeroUsize::get);
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()?;
    let report = runtime.block_on(measure(&args, show))?;

    report.conclusion().inspect(|conclusion| show(conclusion));
    if to_stdout {
        writeln!(std::io::stdout(), "{}", json!(report))?;
    }
    json_file.map(|mut file| file.write_all(format!("{:#}\n", json!(report)).as_bytes())).transpose()?;
    html_file.map(|mut file| file.write_all(report.html().as_bytes())).transpose()?;
    Ok(ExitCode::from(match report.status {
        Status::Passed => 0,
        Status::Missed => 2,
        Status::Inconclusive => 3,
    }))
}

async fn measure(args: &Args, show: impl Fn(&dyn std::fmt::Display)) -> anyhow::Result<Report> {
    let (load, about) = load(args).await?;
    let interrupter = load.clone();
    tokio::spawn(async move {
        if tokio::signal::ctrl_c().await.is_ok() {
            eprintln!("Hanging up; the report covers the run so far");
            interrupter.interrupted.store(true, Ordering::Relaxed);
            _ = tokio::signal::ctrl_c().await;
            std::process::exit(1);
        }
    });
    let (started_at, mut runs) = (Timestamp::now(), Vec::new());
    let (mut search, mut next) = (args.shape.search.then(|| Search::up_to(MOST_AT_ONCE)), Some(args.shape.calls));
    while let Some(calls) = next.filter(|_| runs.is_empty() || !load.is_interrupted()) {
        let plan = args.shape.plan(calls);
        let summary = match run::run(load.clone(), plan).await {
            Ok(seen) => Summary::new(plan.arrivals, seen, &args.budget),
            // A search may bring the server down, and what it found until then is still wanted.
            Err(error) if !runs.is_empty() => {
                eprintln!("The search stops here: {error:#}");
                break;
            }
            Err(error) => return Err(error),
        };
        show(&summary);
        // A run that was broken off has shown nothing about its size.
        let search = search.as_mut().filter(|_| !load.is_interrupted());
        next = search.and_then(|search| search.next(calls, summary.status == Status::Passed));
        runs.push(summary);
    }
    let capacity = search.map(|search| search.fits);
    let last = runs.last().map_or(Status::Missed, |run| run.status);
    let status = if capacity.is_some_and(|calls| calls > 0) { Status::Passed } else { last };
    let target = load.target.webhook.origin().ascii_serialization();
    Ok(Report { status, target, started_at, about, budget: args.budget.clone(), capacity, runs })
}

/// What to play, and a description of it for the report.
async fn load(args: &Args) -> anyhow::Result<(Arc<Load>, String)> {
    let Args { server, shape, simulated, .. } = args;
    let target = Target::new(
        args.address.clone(),
        AuthToken::new(&server.auth_token)?,
        server.account_sid.clone(),
        server.api_token.clone().filter(|token| !token.is_empty()),
        server.stream_hosts.clone(),
    )?;
    let (cast, endings) = (simulated.cast()?, shape.endings(target.has_api())?);
    let (scripts, source) = if !args.recordings.is_empty() {
        let dialled = |script: Script| Script { to: args.to.clone().unwrap_or(script.to), ..script };
        let names: Vec<_> = args.recordings.iter().map(|path| path.display().to_string()).collect();
        (recorded::load(&args.recordings, args.callee)?.into_iter().map(dialled).collect(), names.join(", "))
    } else if let Some(length) = shape.call_length {
        (vec![cast.endless().await?], format!("a round of questions, for {}", format_duration(length)))
    } else {
        let count = simulated.count(shape.plan(shape.calls).total.filter(|_| !shape.search));
        (cast.bookings(count, today()).await?, "the simulator, each with its own name, date and time".into())
    };
    let noise = shape.noise.map_or("none".into(), |level| format!("{level} dBFS"));
    let (count, jitter, loss, seed) = (scripts.len(), shape.jitter, shape.loss, shape.seed);
    let about = format!("Scripts: {count}, from {source}. Jitter {jitter:?}, loss {loss}, noise {noise}, seed {seed}.");
    let load = Load {
        target,
        scripts: scripts.into_iter().map(Arc::new).collect(),
        endings: Endings::new(&endings, &cast).await?,
        impairments: shape.impairments(),
        seed,
        call_length: shape.call_length,
        pid: server.pid,
        next_script: 0.into(),
        interrupted: false.into(),
    };
    Ok((Arc::new(load), about))
}
