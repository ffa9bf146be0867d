//! A call as a folder of files, in oathra's layout.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use earwitness_call::{Event, EventKind, Record};
use earwitness_evidence::Verdict;
use futures_util::TryStreamExt;
use serde_json::{Value as Json, json};
use tokio::io::AsyncWriteExt;

use crate::audio::wav::{self, FRAME, HEADER};
use crate::calls::new_call_id;
use crate::db::name_of;
use crate::error::disk;
use crate::events::{self, StoredEvent};
use crate::journal::Journal;
use crate::{EVENTS, RECORDING, Recording, Result, Status, Store, StoreError, calls_dir, files};

/// Saves a call that had no audio in a new folder, masked, with no need of the database.
///
/// [`Store::import`] adds it to the stored calls.
pub fn save_folder(data_dir: &Path, events: &[Event]) -> Result<PathBuf> {
    let journal = Journal::of(events.iter().map(|event| json!(event)));
    let (judged, mut lines) = (journal.judged(), journal.lines);
    let tail = judged.map(|judged| judged.last_events(&events::parse(&lines)?)).transpose()?;
    for event in tail.into_iter().flat_map(|(tail, _)| tail) {
        lines.retain(|line| line.seq != event.seq);
        lines.push(StoredEvent::of(&json!(event)));
    }
    let folder = calls_dir(&std::path::absolute(data_dir).map_err(disk(data_dir))?).join(new_call_id());
    write_text(&folder, &lines)?;
    Ok(folder)
}

impl Store {
    /// Writes an ended call's files into `folder`, which must be new or empty.
    pub async fn export(&self, id: &str, folder: &Path) -> Result<()> {
        match self.status(id).await? {
            Status::Ended => {}
            status => return Err(StoreError::WrongStatus(status)),
        }
        if std::fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(StoreError::Invalid(format!("{} is not empty", folder.display())));
        }
        self.write_folder(id, folder.to_owned()).await?;
        match self.recording(id).await? {
            Some(recording) => write_audio(folder, &recording).await,
            None => Ok(()),
        }
    }

    /// Writes all but the audio.
    pub(crate) async fn write_folder(&self, id: &str, folder: PathBuf) -> Result<()> {
        let lines = self.events(id, 0, u32::MAX).await?;
        files::blocking(move || write_text(&folder, &lines)).await
    }
}

fn write_text(folder: &Path, lines: &[StoredEvent]) -> Result<()> {
    let log = events::parse(lines)?;
    let record = Record::from_events(&log)?;
    let (mut contract, mut verdict, mut traces) = (Json::Null, &record.result, Vec::new());
    for event in &log {
        match &event.kind {
            EventKind::CallStarted { contract: given, .. } => contract = json!(given),
            EventKind::Result { result } => verdict = result,
            EventKind::Trace { trace } => traces.push(trace),
            _ => {}
        }
    }
    let turn = |said: &earwitness_call::Said| json!({"id": said.turn_id, "source": said.source, "text": said.text, "t": said.end_ms});
    files::create_private_dir(folder)?;
    files::replace(folder, EVENTS, &lines.iter().flat_map(|line| [&line.json, "\n"]).collect::<String>())?;
    files::replace(folder, "summary.md", &summary(&record, verdict))?;
    // The result goes last, so that a program which waits for it finds the rest.
    let documents = [
        (files::CONTRACT, contract),
        ("metrics.json", json!(record.metrics)),
        ("transcript.json", record.transcript.iter().map(turn).collect()),
        ("traces.json", json!(traces)),
        ("intake.json", json!(verdict.intake)),
        ("result.json", json!(verdict)),
    ];
    documents.iter().try_for_each(|(name, document)| files::replace(folder, name, &format!("{document:#}\n")))
}

fn summary(record: &Record, verdict: &Verdict) -> String {
    let (status, reason) = (name_of(verdict.status), record.end_reason.as_str());
    let mut text = format!("# Call {}\n\nStatus: {status}\n\nEnded: {reason}\n", literal(&record.call_id));
    let settled = verdict.fields.iter().map(|(field, value)| {
        let quotes = verdict
            .quotes(field)
            .map(|quote| format!("\n  - {}: {}", name_of(quote.source), literal(&quote.transcript)));
        format!("{}: {}{}", literal(field), literal(&shown(value)), quotes.collect::<String>())
    });
    let missing = verdict.missing.iter().map(|field| match verdict.open.get(field) {
        Some(open) => format!("{}: {}", literal(field), literal(&open.explanation)),
        None => literal(field),
    });
    let answers =
        verdict.intake.answers.iter().map(|answer| format!("{}: {}", literal(&answer.key), literal(&answer.value)));
    let sections: [(_, Vec<_>); 3] =
        [("Verified", settled.collect()), ("Missing", missing.collect()), ("Intake", answers.collect())];
    for (title, items) in sections.iter().filter(|(_, items)| !items.is_empty()) {
        _ = write!(text, "\n## {title}\n\n- {}\n", items.join("\n- "));
    }
    text
}

fn shown(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Keeps people's words from being read as Markdown or HTML.
fn literal(text: &str) -> String {
    let escaped = |c: char| ["\\`*_[]<>&|~#".contains(c).then_some('\\'), Some(if c.is_control() { ' ' } else { c })];
    text.chars().flat_map(escaped).flatten().collect()
}

/// Writes the stereo recording, and each side alone.
async fn write_audio(folder: &Path, recording: &Recording) -> Result<()> {
    let bytes = recording.size() - HEADER;
    let mut outputs = Vec::new();
    for (name, kept) in [(RECORDING, 0..4), ("callee.wav", 0..2), ("caller.wav", 2..4)] {
        let mut file =
            tokio::fs::OpenOptions::from(files::private_file()).open(folder.join(name)).await.map_err(disk(folder))?;
        let header = wav::header(recording.rate(), kept.len() as u16 / 2, bytes / FRAME * kept.len() as u64);
        file.write_all(&header).await.map_err(disk(folder))?;
        outputs.push((file, kept));
    }
    // Every part is a whole number of frames, as the range starts on one.
    let mut parts = recording.read(HEADER..recording.size());
    while let Some(part) = parts.try_next().await? {
        for (file, kept) in &mut outputs {
            let samples: Vec<u8> =
                part.chunks_exact(FRAME as usize).flat_map(|frame| &frame[kept.clone()]).copied().collect();
            file.write_all(&samples).await.map_err(disk(folder))?;
        }
    }
    for (mut file, _) in outputs {
        file.flush().await.map_err(disk(folder))?;
    }
    Ok(())
}
