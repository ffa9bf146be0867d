//! Scripts from recordings: saved calls, or any audio file with one party on each channel.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use earwitness::{Channel, Recording};
use earwitness_call::{EventKind, Record, Said};
use earwitness_evidence::Source;
use earwitness_media_core::{Audio, Utterance};
use earwitness_store::{EVENTS, RECORDING, read_events};

use super::{Original, Phrase, Script, Turn, USUAL_NUMBER};
use crate::sound;

const AUDIO_FILES: [&str; 5] = ["wav", "flac", "mp3", "ogg", "opus"];
/// With their own pre-roll and tail, this keeps two utterances of one turn as far apart as the pause that cut them.
const PAUSE: Duration = Duration::from_millis(300);

/// Reads each of `paths`: a saved call's folder, an audio file, or a folder of either.
pub(crate) fn load(paths: &[PathBuf], callee: Channel) -> anyhow::Result<Vec<Script>> {
    let mut scripts = Vec::new();
    for path in paths {
        let read = |path: &Path| script(path, callee).with_context(|| format!("cannot replay {}", path.display()));
        if !path.is_dir() || path.join(RECORDING).is_file() {
            scripts.push(read(path)?);
            continue;
        }
        let entries = fs::read_dir(path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut files: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).filter(|it| is_call(it)).collect();
        files.sort();
        let before = scripts.len();
        // A folder of real calls has some in which nobody spoke.
        for file in files {
            match read(&file) {
                Ok(script) => scripts.push(script),
                Err(error) => eprintln!("Left out: {}", format!("{error:#}").escape_debug()),
            }
        }
        ensure!(scripts.len() > before, "{} holds no saved call or recording that can be replayed", path.display());
    }
    Ok(scripts)
}

fn is_call(path: &Path) -> bool {
    let is_audio = |extension: &std::ffi::OsStr| AUDIO_FILES.iter().any(|it| extension.eq_ignore_ascii_case(it));
    path.join(RECORDING).is_file() || path.extension().is_some_and(is_audio)
}

fn script(path: &Path, callee: Channel) -> anyhow::Result<Script> {
    let (mut transcript, mut original) = (Vec::new(), None);
    if path.join(EVENTS).is_file() {
        let events = read_events(path)?;
        let record = Record::from_events(&events)?;
        if let Some(EventKind::CallStarted { contract, .. }) = events.first().map(|event| &event.kind) {
            original = Some(Original { contract: contract.clone(), verdict: Arc::new(record.result) });
        }
        transcript = record.transcript;
    }
    let (file, callee) = if path.is_dir() { (path.join(RECORDING), Channel::Left) } else { (path.into(), callee) };
    let turns = turns(Recording::open(&file)?.utterances(), callee, &transcript);
    ensure!(!turns.is_empty(), "the callee never speaks alone");
    Ok(Script { to: USUAL_NUMBER.into(), turns, original })
}

/// The callee's speech between each two of the agent's utterances.
fn turns(speech: &[(Channel, Utterance)], callee: Channel, transcript: &[Said]) -> Vec<Turn> {
    // "Mm-hm" inside the other's sentence is no turn, and does not end one.
    let is_aside = |(channel, it): &&(Channel, Utterance)| {
        speech.iter().any(|(other, around)| other != channel && around.start < it.start && it.end < around.end)
    };
    let speech: Vec<_> = speech.iter().filter(|it| !is_aside(it)).collect();
    let mut runs = speech.chunk_by(|a, b| a.0 == b.0).peekable();
    let mut turns = Vec::new();
    while let Some(run) = runs.next() {
        let [(channel, first), (_, last)] = [run[0], run[run.len() - 1]];
        let rate = first.audio.rate();
        let parts: Vec<&[f32]> = run.iter().map(|(_, utterance)| utterance.audio.samples()).collect();
        let frames = sound::frames(&Audio::new(rate, parts.join(Audio::silence(rate, PAUSE).samples())));
        let span = first.start.as_millis()..=last.end.as_millis();
        let lies_within =
            |said: &&Said| said.source == Source::Callee && span.contains(&said.start_ms.midpoint(said.end_ms));
        let text = transcript.iter().filter(lies_within).map(|said| said.text.as_str()).collect::<Vec<_>>().join(" ");
        if *channel == callee && !frames.is_empty() {
            turns.push(Turn { phrase: Phrase { text, frames }, is_answered: runs.peek().is_some() });
        }
    }
    turns
}
