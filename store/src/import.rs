//! Adding call folders that the database does not know. Their files are only read.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use earwitness_call::{EndReason, EventKind, Record, RecordError};
use earwitness_media_core::SampleRate;
use jiff::Timestamp;
use serde_json::Value as Json;
use uuid::Uuid;

use crate::audio::{Place, wav};
use crate::calls::{Ending, check_id, load};
use crate::db::{commit, name_of, sql};
use crate::error::disk;
use crate::journal::Journal;
use crate::{Direction, EVENTS, NewCall, RECORDING, Result, Status, Store, StoreError, calls_dir, events, files};

/// What [`Store::import`] did.
#[derive(Debug, Default)]
pub struct Imported {
    /// How many calls it added.
    pub calls: usize,
    /// The folders that it could not read, and why. They are left as they are.
    pub skipped: Vec<(PathBuf, StoreError)>,
}

/// A call as its folder has it.
struct Saved {
    call: NewCall,
    journal: Journal,
    began: Timestamp,
    length: Duration,
    recording: Option<SampleRate>,
}

impl Saved {
    fn read(folder: &Path, id: String) -> Result<Self> {
        check_id(&id)?;
        // As events for the errors, which name the line; as JSON to keep what this release does not know.
        let (log, journal) = (files::read_events(folder)?, Journal::of(files::read_lines::<Json>(folder)?));
        Record::from_events(&log[..log.len().min(1)])?;
        let EventKind::CallStarted { contract, transport, .. } = &log[0].kind else {
            return Err(RecordError::NoStart.into());
        };
        // A folder holds no numbers. Its call was simulated, or else it came in.
        let simulated = contract.target.scenario.as_ref().map(|scenario| format!("sim:{scenario}"));
        let direction = if simulated.is_some() { Direction::Outbound } else { Direction::Inbound };
        let call = NewCall::new(simulated.unwrap_or_default(), contract.clone());
        let mut start = [0; wav::HEADER as usize];
        let recording = File::open(folder.join(RECORDING)).and_then(|mut file| file.read_exact(&mut start));
        Ok(Self {
            began: time_in(&id).map_or_else(|| modified(&folder.join(EVENTS)), Ok)?,
            length: Duration::from_millis(log.last().map_or(0, |event| event.t)),
            recording: recording.ok().and_then(|()| wav::rate_in(&start)),
            call: NewCall { id, direction, route: Some(transport.clone()), ..call },
            journal,
        })
    }
}

/// When one of our ids was made.
fn time_in(id: &str) -> Option<Timestamp> {
    let (seconds, nanoseconds) = Uuid::try_parse(id.split_once('_')?.1).ok()?.get_timestamp()?.to_unix();
    Timestamp::new(seconds.try_into().ok()?, nanoseconds.try_into().ok()?).ok()
}

fn modified(path: &Path) -> Result<Timestamp> {
    Ok(fs::metadata(path).and_then(|file| file.modified()).map_err(disk(path))?.try_into().unwrap_or_default())
}

impl Store {
    /// Adds each folder under `calls/` that is not stored yet, as an ended call. It sends no webhooks.
    pub async fn import(&self) -> Result<Imported> {
        let calls = calls_dir(&self.0.root);
        let mut names: BTreeSet<String> = files::blocking(move || {
            let entries = fs::read_dir(&calls).map_err(disk(&calls))?;
            Ok(entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned()).collect())
        })
        .await?;
        let mut imported = Imported::default();
        while !names.is_empty() {
            let mut batch: BTreeSet<_> = std::iter::from_fn(|| names.pop_first()).take(256).collect();
            // A folder with a chore and no call is being deleted.
            let mut known = sql!(
                "SELECT id FROM (SELECT id FROM calls UNION ALL SELECT call_id FROM chores) known WHERE id IN (''"
            );
            batch.iter().for_each(|name| _ = known.push(", ").push_value(name));
            known.push(")");
            for row in self.db().query(known.once()).await? {
                batch.remove(&row.get::<String>("id")?);
            }
            for id in batch {
                let folder = self.folder(&id);
                match self.import_folder(id).await {
                    Ok(added) => imported.calls += usize::from(added),
                    Err(error @ StoreError::Database(_)) => return Err(error),
                    Err(error) => imported.skipped.push((folder, error)),
                }
            }
        }
        Ok(imported)
    }

    async fn import_folder(&self, id: String) -> Result<bool> {
        let folder = self.folder(&id);
        if !folder.join(EVENTS).is_file() || self.may_be_live(&id) {
            return Ok(false);
        }
        let Saved { call, journal, began, length, recording } =
            files::blocking(move || Saved::read(&folder, id)).await?;
        let (id, mut tx) = (&*call.id, self.db().begin().await?);
        if !self.insert(&mut tx, &call, Status::Live, began).await? {
            return Ok(false);
        }
        sql!(
            "UPDATE calls SET started_at = created_at, recording_place = $2, recording_rate = $3 WHERE id = $1",
            id,
            recording.map(|_| name_of(Place::Disk)),
            recording.map(SampleRate::hz),
        )
        .run(&mut tx)
        .await?;
        let lines: Vec<_> = journal.lines.iter().map(|line| (id, line)).collect();
        events::append(&mut tx, &lines).await?;
        let ending =
            journal.judged().map_or(Ending::Cut { reason: EndReason::ServerLost, message: None }, Ending::Judged);
        let stored = load(&mut tx, id).await?;
        self.end_quietly(&mut tx, stored, ending, began.checked_add(length).unwrap_or(began)).await?;
        commit(tx).await?;
        Ok(true)
    }

    /// A node writes a new call's folder a moment before its row, or for as long as the database is down.
    /// So an unfinished folder is left alone while a node that is older than it runs here.
    fn may_be_live(&self, id: &str) -> bool {
        let Some(began) = time_in(id).filter(|_| !self.folder(id).join("result.json").exists()) else { return false };
        self.nodes_running_here().any(|node| time_in(&node).is_some_and(|started| started <= began))
    }
}
