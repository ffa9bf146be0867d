//! `loadtest serve`.

use std::collections::HashSet;
use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use earwitness::{Channel, Config, Engines, Job, cli};
use earwitness_engines::Pool;

use super::{Cache, today};
use crate::free::{Ear, Hum, Lines};
use crate::script::{PhraseBook, bookings, recorded};

/// Less than the agent's greeting takes, so a line is known before it is said.
const LOOK_FOR_LINES: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub(super) struct Args {
    /// The address to listen on [default: 127.0.0.1:4242]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<SocketAddr>,
    /// The job for calls on any number but the simulated calls' [default: take a message]
    #[arg(long, value_name = "FILE")]
    contract: Option<PathBuf>,
    /// A TOML file of settings, as for `earwitness serve`
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// A cap on calls at once [default: the config file's, or else as many as the headroom allows]
    #[arg(long, value_name = "N")]
    max_calls: Option<NonZeroUsize>,
    /// Saved calls that will be replayed, so that their lines are known
    #[arg(long, value_name = "FOLDER", num_args = 1..)]
    recordings: Vec<PathBuf>,
    #[command(flatten)]
    cache: Cache,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut config = Config::load(args.config.as_deref())?;
    config.listen = args.listen.unwrap_or(config.listen);
    config.max_calls = args.max_calls.or(config.max_calls);
    // Made-up calls must not land among the user's own, nor a humming agent ring or answer anybody.
    let scratch = config.data_dir.is_none().then(tempfile::tempdir).transpose()?;
    config.data_dir = config.data_dir.or(scratch.as_ref().map(|folder| folder.path().into()));
    config.keep_only_twilio();
    if config.twilio.api_url.is_none() {
        (config.twilio.account_sid, config.twilio.phone_number) = (None, None);
        // The store may be a real server's, whose queued calls would fail here.
        config.dialling.paused = true;
    }
    // The user's models would be paid to talk to made-up callers.
    config.agents.clear();

    let mut answering = cli::answering(args.contract.as_deref(), &config)?;
    for (number, contract) in bookings::contracts(bookings::COUNT, today()) {
        answering.add(&number, Job::new(contract)?);
    }
    let mut lines = Lines::default();
    let scripts = recorded::load(&args.recordings, Channel::Left)?;
    lines.extend(scripts.into_iter().flat_map(|script| script.turns).map(|turn| turn.phrase));
    let ear = keep_learning(lines, args.cache.book()?);
    let engines = Engines::new(ear.clone(), Arc::new(Hum::default()), Pool::new(NonZeroUsize::MIN)?).with_second(ear);
    tokio::runtime::Runtime::new()?.block_on(cli::serve_with(config, answering, engines))
}

/// An ear that knows `lines` and the book's, and those that a generator adds to the book later.
fn keep_learning(mut lines: Lines, book: PhraseBook) -> Arc<Ear> {
    let (ear, mut known) = (Arc::new(Ear::default()), HashSet::new());
    ear.learn(lines.clone());
    let learner = ear.clone();
    let mut learn = move || {
        let new: Vec<_> = book.files().filter(|file| known.insert(file.clone())).collect();
        if !new.is_empty() {
            lines.extend(new.iter().filter_map(|file| PhraseBook::read(file)));
            learner.learn(lines.clone());
        }
    };
    learn();
    thread::spawn(move || {
        loop {
            thread::sleep(LOOK_FOR_LINES);
            learn();
        }
    });
    ear
}
