//! Silence in a recording wherever the log has a masked card number or PIN.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use earwitness_media_core::SampleRate;
use serde_json::Value as Json;

use super::wav::{FRAME, HEADER};
use crate::db::sql;
use crate::error::disk;
use crate::mask::MASK;
use crate::{RECORDING, Result, Store, files};

/// A first or last sound can lie outside what the voice detector marked.
const MARGIN_MS: u64 = 300;

impl Store {
    /// The bytes of the call's recording that hold a turn with a secret in it. Both sides go, since each echoes the other.
    pub(super) async fn secret_parts(&self, id: &str, rate: SampleRate) -> Result<Vec<Range<u64>>> {
        let place = |ms: u64| HEADER + ms.min(u32::MAX.into()) * u64::from(rate.hz()) / 1000 * FRAME;
        let span = |event: &Json| {
            let (start, end) = (event["startMs"].as_u64()?, event["endMs"].as_u64()?);
            Some(place(start.saturating_sub(MARGIN_MS))..place(end.saturating_add(MARGIN_MS)))
        };
        let masked = sql!("SELECT json FROM events WHERE call_id = $1 AND json LIKE '%{MASK}%'", id);
        let events = self.db().query(masked).await?.into_iter().map(|row| row.document("json"));
        Ok(events.collect::<Result<Vec<Json>>>()?.iter().filter_map(span).collect())
    }

    /// Overwrites those parts of an ended call's file on disk.
    pub(crate) async fn hush_recording(&self, id: &str) -> Result<()> {
        let path = self.folder(id).join(RECORDING);
        let Some(recording) = self.recording(id).await? else { return Ok(()) };
        let size = recording.size();
        let overwrite = move |part: &Range<u64>| {
            let mut file = std::fs::File::options().write(true).open(&path).map_err(disk(&path))?;
            let mut silence = io::repeat(0).take(part.end.min(size).saturating_sub(part.start));
            file.seek(SeekFrom::Start(part.start))
                .and_then(|_| io::copy(&mut silence, &mut file))
                .map_err(disk(&path))?;
            Ok(())
        };
        files::blocking(move || recording.hushed.iter().try_for_each(overwrite)).await
    }
}
