//! Calls in real audio over a bad line, in which a shop gives a price and a reference.
//!
//! `cargo bench -p earwitness --bench numbers -- --help`

mod paced;
mod wire;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use clap::Parser;
use earwitness::{Config, Engines, Rehearsal, Stage};
use earwitness_call::{Event, EventKind, Record};
use earwitness_engines::{ModelStore, Moonshine, MoonshineSize, Piper, Pool, Recogniser, Voice, second_recogniser};
use earwitness_evidence::Language;
use earwitness_simulator::{Drill, Echo, Grade, Impairments};
use paced::{Cost, Paced};
use tokio::runtime::Builder;

/// The callee's voices, taken in turn.
const VOICES: [&str; 4] = ["en_US-john-medium", "en_US-kristin-medium", "en_US-norman-medium", "en_US-bryce-medium"];
const ECHO_DELAY: Duration = Duration::from_millis(150);
/// The share of calls that must end with both numbers verified.
const GOAL: f64 = 0.95;

#[derive(Parser)]
#[command(allow_negative_numbers = true)]
struct Args {
    /// How many calls
    #[arg(long, default_value_t = 200)]
    calls: u64,
    /// The first call's seed
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// White noise, in dBFS. Speech is at -20
    #[arg(long, default_value_t = -40.0)]
    noise: f32,
    /// The gain of the agent's echo, in dB
    #[arg(long, default_value_t = -20.0)]
    echo: f32,
    /// The share of packets that are lost
    #[arg(long, default_value_t = 0.02)]
    loss: f64,
    /// Calls at once [default: one for each core]
    #[arg(long)]
    threads: Option<NonZeroUsize>,
    /// Keep the models' results here, which makes a second run quick. Empty it after a change to an engine
    #[arg(long, value_name = "FOLDER")]
    cache: Option<PathBuf>,
    /// Print every transcript, and not only those of calls that fall short
    #[arg(long)]
    verbose: bool,
    /// Cargo passes this.
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

struct Models {
    first: Arc<dyn Recogniser>,
    second: Arc<dyn Recogniser>,
    agent_voice: Arc<dyn Voice>,
    callee_voices: Vec<Arc<dyn Voice>>,
    pool: Pool,
}

impl Models {
    async fn load(threads: NonZeroUsize) -> anyhow::Result<Self> {
        let (store, pool) = (ModelStore::new(Config::load(None)?.models_dir)?, Pool::new(threads)?);
        let mut callee_voices: Vec<Arc<dyn Voice>> = Vec::new();
        for name in VOICES {
            callee_voices.push(Arc::new(Piper::load(&store, name, &pool).await?));
        }
        Ok(Self {
            first: Arc::new(Moonshine::load(&store, MoonshineSize::Base, &pool).await?),
            second: second_recogniser(&store, &pool).await?,
            agent_voice: Arc::new(Piper::load(&store, Piper::DEFAULT_VOICE, &pool).await?),
            callee_voices,
            pool,
        })
    }

    fn stage(&self, voice: usize, cache: &Path) -> Stage {
        let first = Paced::new(self.first.clone(), Cost::FIRST_RECOGNISER, cache);
        let engines = Engines::new(first, Paced::new(self.agent_voice.clone(), Cost::VOICE, cache), self.pool.clone());
        Stage {
            engines: engines.with_second(Paced::new(self.second.clone(), Cost::SECOND_RECOGNISER, cache)),
            callee_ear: Paced::new(self.first.clone(), Cost::CALLEE, cache),
            callee_voice: Paced::new(self.callee_voices[voice].clone(), Cost::CALLEE, cache),
        }
    }
}

/// How one call went.
struct Outcome {
    grade: Grade,
    complete: bool,
    keyed: bool,
    seconds: u64,
}

fn call(seed: u64, args: &Args, models: &Models, cache: &Path) -> anyhow::Result<Outcome> {
    let (drill, voice) = (Drill::new(seed, Language::En), seed as usize % VOICES.len());
    let echo = Some(Echo { delay: ECHO_DELAY, gain_db: args.echo });
    let line = Impairments { noise_dbfs: Some(args.noise), echo, loss: args.loss, ..Impairments::default() };
    let rehearsal = Rehearsal { scenario: &drill.scenario, seed, line };
    let events = Builder::new_current_thread().enable_time().start_paused(true).build()?.block_on(async {
        let (leg, phone) = wire::connect();
        rehearsal.run_over(&models.stage(voice, cache), leg, phone).await
    })?;
    let record = Record::from_events(&events)?;
    let (grade, seconds) = (drill.grade(&record.result), record.transcript.last().map_or(0, |said| said.end_ms / 1000));
    let mut report =
        format!("{seed}: {grade:?} in {seconds} s; {} gave ${} and {}", VOICES[voice], drill.price, drill.reference);
    if args.verbose || grade != Grade::Verified {
        report.extend(events.iter().filter_map(line_of));
        report += &format!("\n    {} {}", record.end_reason.as_str(), serde_json::json!(record.result.fields));
    }
    println!("{report}");
    let keyed = record.transcript.iter().any(|said| said.keyed);
    Ok(Outcome { grade, complete: record.result.complete, keyed, seconds })
}

fn line_of(event: &Event) -> Option<String> {
    let (kind, said) = match &event.kind {
        EventKind::Final(said) => (format!("{:?}", said.source), said),
        EventKind::Ignored(said) => ("Ignored".into(), said),
        EventKind::Machine(said) => ("Machine".into(), said),
        _ => return None,
    };
    let scores = said.asr.map(|asr| format!(" {}", serde_json::json!([said.second, asr.primary, asr.secondary])));
    Some(format!("\n    {:5.1} {kind}: {}{}", said.start_ms as f64 / 1000.0, said.text, scores.unwrap_or_default()))
}

fn main() -> anyhow::Result<ExitCode> {
    let (args, scratch) = (Args::parse(), tempfile::tempdir()?);
    let cache = args.cache.as_deref().unwrap_or(scratch.path());
    std::fs::create_dir_all(cache)?;
    let threads = args.threads.map_or_else(std::thread::available_parallelism, Ok)?;
    let models = Builder::new_current_thread().enable_all().build()?.block_on(Models::load(threads))?;

    let next = AtomicU64::new(0);
    let work = || {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|at| *at < args.calls);
        turns.map(|at| call(args.seed + at, &args, &models, cache)).collect::<Vec<_>>()
    };
    let outcomes = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads.get()).map(|_| scope.spawn(work)).collect();
        let outcomes = workers.into_iter().flat_map(|worker| worker.join().expect("a call does not panic"));
        outcomes.collect::<anyhow::Result<Vec<_>>>()
    })?;

    let count = |test: fn(&Outcome) -> bool| outcomes.iter().filter(|outcome| test(outcome)).count();
    let (verified, wrong) = (count(|it| it.grade == Grade::Verified), count(|it| it.grade == Grade::Wrong));
    println!(
        "Of {} calls, {verified} ended with both numbers verified and {wrong} recorded a wrong one. \
         {} were complete, {} came to the keypad, and the mean length was {} s.",
        args.calls,
        count(|it| it.complete),
        count(|it| it.keyed),
        outcomes.iter().map(|it| it.seconds).sum::<u64>() / args.calls.max(1),
    );
    Ok(ExitCode::from(u8::from(wrong > 0 || (verified as f64) < GOAL * args.calls as f64)))
}
