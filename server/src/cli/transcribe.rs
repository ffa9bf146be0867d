//! `earwitness transcribe`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use earwitness_engines::{EngineError, Expect, Pool, Priority, Recogniser, Transcript};
use earwitness_evidence::{Kind, Value, agreed_value, value_in};
use earwitness_media_core::{Audio, utterances};
use futures_util::{StreamExt, TryStreamExt, stream};
use indicatif::{ProgressBar, ProgressFinish};
use jiff::civil::Date;
use serde::Serialize;
use tokio::sync::Semaphore;

use super::show;
use super::verify::Bar;
use crate::recording::{self, RecordingError};
use crate::session::score;
use crate::{Config, engines};

/// A file up to this long is one utterance.
const WHOLE: Duration = Duration::from_secs(15);
/// A longer one is cut at pauses of this length. A number that is read in groups pauses for up to 1.2 s.
const GAP: Duration = Duration::from_millis(1_300);

#[derive(clap::Args)]
pub(super) struct Args {
    /// English speech in WAV, FLAC, MP3 or Ogg
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The value that each file should hold
    #[arg(long, value_name = "WHAT")]
    expect: Option<Wanted>,
    #[command(flatten)]
    bar: Bar,
    /// Print a line of JSON for each file
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Wanted {
    /// Three or more digits, such as a phone number
    Digits,
    /// A price or another number
    Amount,
    /// Three or more letters and digits, such as a booking reference
    Code,
}

/// The result for one file.
#[derive(Default, Serialize)]
struct Line {
    file: String,
    text: String,
    /// Only a value that was accepted.
    value: Option<Value>,
    accepted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Reason>,
    readings: Vec<Reading>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize)]
struct Reading {
    recogniser: String,
    text: String,
    value: Option<Value>,
    confidence: f64,
}

/// Why no value was accepted.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Reason {
    NoValue,
    Disagreed,
    Unsure,
}

struct Listener {
    first: Arc<dyn Recogniser>,
    check: Option<(Wanted, Arc<dyn Recogniser>)>,
    lowest_score: f64,
    today: Date,
    /// Keeps the utterances of many long files from overfilling the pool's queue.
    room: Semaphore,
    at_once: usize,
    progress: ProgressBar,
}

/// A bad file gets an error in its place, so that results stay in step with the files.
pub(super) async fn run(args: &Args, config: &Config) -> anyhow::Result<ExitCode> {
    super::show_warnings();
    let pool = engines::pool(config)?;
    let check = async {
        let Some(wanted) = args.expect else { return Ok(None) };
        Ok(Some((wanted, engines::second(config, &pool).await?)))
    };
    let (first, check) = tokio::try_join!(engines::recogniser(config, &pool), check)?;
    let at_once = (pool.load().workers + 1).min(Pool::QUEUE_LIMIT / 2);
    let listener = Listener {
        first,
        check,
        lowest_score: args.bar.lowest_score,
        today: config.today(),
        room: Semaphore::new(at_once),
        at_once,
        progress: ProgressBar::new(args.files.len() as u64).with_finish(ProgressFinish::AndClear),
    };

    let mut lines = stream::iter(&args.files).map(|path| listener.line(path)).buffered(at_once);
    let mut code = ExitCode::SUCCESS;
    while let Some(line) = lines.next().await {
        listener.progress.suspend(|| line.write(args.json))?;
        if line.error.is_some() {
            code = ExitCode::FAILURE;
        }
    }
    Ok(code)
}

impl Listener {
    async fn line(&self, path: &Path) -> Line {
        let line = match self.hear(path.to_owned()).await {
            Ok(readings) => self.judge(readings),
            Err(error) => Line { error: Some(format!("{error:#}")), ..Line::default() },
        };
        self.progress.inc(1);
        Line { file: path.display().to_string(), ..line }
    }

    /// Each recogniser's reading of the whole file.
    async fn hear(&self, path: PathBuf) -> anyhow::Result<Vec<Reading>> {
        let parts = tokio::task::spawn_blocking(move || parts(&path)).await??;
        self.progress.inc_length(parts.len() as u64);
        let heard = stream::iter(parts).map(|audio| self.hear_part(audio)).buffered(self.at_once);
        let heard: Vec<Vec<Transcript>> = heard.try_collect().await?;

        let recognisers = [&self.first].into_iter().chain(self.check.as_ref().map(|(_, second)| second));
        let reading = |(index, recogniser): (usize, &Arc<dyn Recogniser>)| {
            let parts = heard.iter().map(|part| &part[index]).filter(|part| !part.text.is_empty());
            let text = parts.clone().map(|part| part.text.as_str()).collect::<Vec<_>>().join(" ");
            Reading {
                recogniser: recogniser.name().to_owned(),
                value: self.check.as_ref().and_then(|(wanted, _)| wanted.value(&text, self.today)),
                confidence: score(parts.map(|part| part.confidence).reduce(f32::min).unwrap_or_default()),
                text,
            }
        };
        Ok(recognisers.enumerate().map(reading).collect())
    }

    async fn hear_part(&self, audio: Audio) -> Result<Vec<Transcript>, EngineError> {
        let _place = self.room.acquire().await;
        let heard = match &self.check {
            Some((wanted, second)) => {
                recording::read_twice([&*self.first, &**second], &audio, wanted.decoding().0, None, Priority::Live)
                    .await?
                    .into()
            }
            None => vec![self.first.recognise(audio, None, Priority::Live).await?],
        };
        self.progress.inc(1);
        Ok(heard)
    }

    /// A live call's rule: both recognisers give the same value, and each is sure of it.
    fn judge(&self, readings: Vec<Reading>) -> Line {
        let mut line = Line { text: readings[0].text.clone(), ..Line::default() };
        if let (Some((wanted, _)), [first, second]) = (&self.check, &readings[..]) {
            match agreed_value(wanted.decoding().1, &first.text, &second.text, self.today) {
                _ if first.value.is_none() && second.value.is_none() => line.reason = Some(Reason::NoValue),
                None => line.reason = Some(Reason::Disagreed),
                Some(_) if first.confidence.min(second.confidence) < self.lowest_score => {
                    line.reason = Some(Reason::Unsure);
                }
                value => (line.value, line.accepted) = (value, true),
            }
        }
        Line { readings, ..line }
    }
}

fn parts(path: &Path) -> Result<Vec<Audio>, RecordingError> {
    let audio = recording::mixed(path)?;
    if audio.duration() <= WHOLE {
        return Ok(vec![audio]);
    }
    Ok(utterances(&audio, GAP).into_iter().map(|utterance| utterance.audio).collect())
}

impl Wanted {
    fn decoding(self) -> (Expect, Kind) {
        match self {
            Self::Digits => (Expect::Digits, Kind::Reference),
            Self::Amount => (Expect::Amount, Kind::Price),
            Self::Code => (Expect::Code, Kind::Reference),
        }
    }

    fn value(self, text: &str, today: Date) -> Option<Value> {
        let is_digits = |value: &Value| value.to_string().bytes().all(|byte| byte.is_ascii_digit());
        value_in(self.decoding().1, text, today).filter(|value| self != Self::Digits || is_digits(value))
    }
}

impl Line {
    fn write(&self, json: bool) -> io::Result<()> {
        let (mut out, file, text) = (io::stdout().lock(), show::plain(&self.file), show::plain(&self.text));
        if let Some(error) = &self.error {
            eprintln!("error: cannot transcribe {file}: {}", show::plain(error));
        }
        if json {
            serde_json::to_writer(&mut out, self)?;
            return writeln!(out);
        }
        let outcome = match (&self.value, self.reason) {
            _ if self.error.is_some() => return Ok(()),
            (Some(value), _) => format!("accepted: {value}"),
            (_, Some(Reason::NoValue)) => "not accepted: there is no such value in it, or more than one".to_owned(),
            (_, Some(Reason::Unsure)) => "not accepted: a recogniser is not sure of it".to_owned(),
            (_, Some(Reason::Disagreed)) => {
                format!("not accepted: the second recogniser heard \"{}\"", show::plain(&self.readings[1].text))
            }
            (None, None) => return writeln!(out, "{file}: {text}"),
        };
        writeln!(out, "{file}: {text}\n  {outcome}")
    }
}
