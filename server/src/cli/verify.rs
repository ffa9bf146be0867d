//! `earwitness verify`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, anyhow, bail, ensure};
use clap::ValueEnum;
use earwitness_evidence::document::MAX_DOCUMENT_BYTES;
use earwitness_evidence::transcript::{self, Options, TranscriptError};
use earwitness_evidence::{Document, Engine, LOWEST_SCORE, Verdict};
use indicatif::{ProgressBar, ProgressFinish};
use jiff::civil::Date;
use serde_json::json;

use super::{block_on, input, show};
use crate::{Channel, Config, Recording, engines};

const NOT_DONE: u8 = 2;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A transcript (JSON, "Speaker: text" or WebVTT), a recording (WAV, FLAC, MP3 or Ogg), or - for standard input
    file: PathBuf,
    /// The job, in JSON or YAML. It replaces a document's own
    #[arg(long, value_name = "FILE")]
    contract: Option<PathBuf>,
    /// The other party: `left` or `right` in a recording, or a speaker's label in a transcript (may be repeated)
    #[arg(long, value_name = "WHO")]
    callee: Vec<String>,
    /// The day of the call, where the file does not say [default: today]
    #[arg(long, value_name = "YYYY-MM-DD")]
    date: Option<Date>,
    #[command(flatten)]
    bar: Bar,
    /// Read one JSON document a line, and write one result a line
    #[arg(long)]
    lines: bool,
    /// Print JSON on a terminal too
    #[arg(long)]
    json: bool,
}

/// How sure a recogniser must be.
#[derive(Clone, Copy, clap::Args)]
pub(super) struct Bar {
    /// The recogniser score, from 0 to 1, under which words settle nothing
    #[arg(long, value_name = "SCORE", default_value_t = LOWEST_SCORE, value_parser = parse_score)]
    pub lowest_score: f64,
}

impl Bar {
    fn verify(self, document: Document) -> Verdict {
        let mut engine =
            Engine::new(Arc::new(document.contract), document.reference_date).with_lowest_score(self.lowest_score);
        for utterance in document.utterances {
            engine.hear(utterance);
        }
        engine.verdict(document.connection)
    }
}

fn parse_score(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|score| (0.0..=1.0).contains(score)).ok_or("it must be a number from 0 to 1")
}

pub(super) fn run(args: &Args, config: &Config) -> anyhow::Result<ExitCode> {
    let options = Options {
        contract: args.contract.as_deref().map(input::contract).transpose()?,
        reference_date: args.date.unwrap_or_else(|| config.today()),
        callees: args.callee.clone(),
    };
    if args.lines {
        return verify_lines(&args.file, &options, args.bar);
    }
    let document = if is_recording(&args.file) {
        block_on(hear(&args.file, options, args.bar, config))
    } else {
        read(&input::text(&args.file, MAX_DOCUMENT_BYTES)?, &options)
    };
    let verdict = args.bar.verify(document.with_context(|| format!("cannot judge {}", args.file.display()))?);
    let mut out = BufWriter::new(io::stdout().lock());
    if args.json || !io::stdout().is_terminal() {
        writeln!(out, "{}", serde_json::to_string_pretty(&verdict)?)?;
    } else {
        show::verdict(&mut out, &verdict)?;
    }
    out.flush()?;
    Ok(ExitCode::from(if verdict.complete { 0 } else { NOT_DONE }))
}

fn read(text: &str, options: &Options) -> anyhow::Result<Document> {
    transcript::parse(text, options).map_err(|error| match error {
        TranscriptError::UnclearCallee { .. } => anyhow!("{error}; name them with `--callee LABEL`"),
        other => other.into(),
    })
}

/// A bad line gets an error in its place, so that results stay in step with the input.
fn verify_lines(path: &Path, options: &Options, bar: Bar) -> anyhow::Result<ExitCode> {
    let (mut lines, mut out) =
        (BufReader::with_capacity(1 << 16, input::open(path)?), BufWriter::with_capacity(1 << 16, io::stdout().lock()));
    let (mut line, mut judged, mut bad, mut not_done) = (Vec::new(), false, false, false);
    for number in 1.. {
        line.clear();
        if lines.by_ref().take(MAX_DOCUMENT_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        if line.len() > MAX_DOCUMENT_BYTES && !line.ends_with(b"\n") {
            lines.skip_until(b'\n')?;
        }
        if line.trim_ascii().is_empty() {
            continue;
        }
        judged = true;
        match str::from_utf8(&line).context("not UTF-8 text").and_then(|text| read(text, options)) {
            Ok(document) => {
                let verdict = bar.verify(document);
                not_done |= !verdict.complete;
                serde_json::to_writer(&mut out, &verdict).map_err(io::Error::from)?;
                writeln!(out)?;
            }
            Err(error) => {
                bad = true;
                eprintln!("error: input line {number}: {}", show::plain(&format!("{error:#}")));
                writeln!(out, "{}", json!({"complete": false, "error": format!("{error:#}"), "line": number}))?;
            }
        }
        // A program that sends a line and waits for its result must get it.
        if lines.buffer().is_empty() {
            out.flush()?;
        }
    }
    out.flush()?;
    ensure!(judged, "{} has no lines to judge", path.display());
    Ok(ExitCode::from(if bad {
        1
    } else if not_done {
        NOT_DONE
    } else {
        0
    }))
}

fn is_recording(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let mut start = [0; 4];
    // Only a plain file can be read twice.
    let peeked = path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    ["wav", "flac", "mp3", "ogg", "oga", "opus", "m4a", "aac"].iter().any(|known| extension == *known)
        || (peeked && matches!(&start, b"RIFF" | b"fLaC" | b"OggS" | [b'I', b'D', b'3', 2..=4]))
}

async fn hear(path: &Path, options: Options, bar: Bar, config: &Config) -> anyhow::Result<Document> {
    let callee = match options.callees.as_slice() {
        [] => None,
        [side] => Some(Channel::from_str(side, true).ok().context("for a recording, --callee is `left` or `right`")?),
        _ => bail!("a recording has one callee"),
    };
    let recording = Recording::open(path)?;
    let contract = options.contract.context("a recording needs `--contract FILE` to say what the job was")?;
    super::show_warnings();
    let pool = engines::pool(config)?;
    let (first, second) = tokio::try_join!(engines::recogniser(config, &pool), engines::second(config, &pool))?;
    let job = (contract, options.reference_date);
    let progress = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
    let (side, document) = recording.document([&*first, &*second], job, bar.lowest_score, callee, &progress).await?;
    drop(progress);
    if callee.is_none() {
        eprintln!(
            "The callee is taken to be the {side} channel, as the other one asks for the booking; --callee overrides this."
        );
    }
    Ok(document)
}
