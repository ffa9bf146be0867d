//! Reading a recording back as one WAV file, a part at a time.

use std::ops::Range;

use bytes::Bytes;
use earwitness_media_core::SampleRate;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use object_store::buffered::BufWriter;
use object_store::path::Path as Key;
use object_store::{Error, ObjectStoreExt};
use tokio::io::AsyncWriteExt;

use super::wav::{self, FRAME, HEADER};
use super::{AT_ONCE, Objects, Place, pieces_key, remove_under, whole_key};
use crate::db::sql;
use crate::{Result, Store, StoreError};

/// The most bytes that one request reads.
const PART: u64 = 1 << 19;

/// A call's audio as a stereo WAV file, with the callee on the left. A live call's is what there was when it was opened.
#[derive(Clone)]
pub struct Recording {
    objects: Objects,
    whole: Key,
    rate: SampleRate,
    size: u64,
    /// Each piece and its place in the file, in order. `None` if the file is one object.
    pieces: Option<Vec<(Key, Range<u64>)>>,
    /// The parts that are read as silence, whatever is stored there.
    pub(super) hushed: Vec<Range<u64>>,
}

enum Source {
    Header(Bytes),
    Whole,
    /// A piece, and where it starts in the file.
    Piece(Key, u64),
    Silence,
}

impl Recording {
    async fn open(objects: Objects, id: &str, place: Place, rate: SampleRate) -> Result<Option<Self>> {
        let mut pieces = Vec::new();
        // Listed before the whole is looked for, as they are deleted only once it is there.
        if place == Place::S3 {
            for piece in objects.list(Some(&pieces_key(id))).try_collect::<Vec<_>>().await? {
                let start = piece.location.filename().and_then(|name| name.parse::<u32>().ok()).map(u64::from);
                pieces.extend(start.map(|start| (piece.location, HEADER + start..HEADER + start + piece.size)));
            }
            pieces.sort_by_key(|(_, place)| place.start);
        }
        let whole = whole_key(id);
        let (size, pieces) = match (objects.head(&whole).await, pieces.last()) {
            (Ok(object), _) => (HEADER + object.size.saturating_sub(HEADER) / FRAME * FRAME, None),
            (Err(Error::NotFound { .. }), Some((_, last))) => (last.end, Some(pieces)),
            (Err(Error::NotFound { .. }), None) => return Ok(None),
            (Err(error), _) => return Err(error.into()),
        };
        Ok(Some(Self { objects, whole, rate, size, pieces, hushed: Vec::new() }))
    }

    /// The file's length in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Its sample rate.
    pub fn rate(&self) -> SampleRate {
        self.rate
    }

    /// These bytes of the file, or as many of them as it has. At most 2 MiB are held at a time.
    pub fn read(&self, range: Range<u64>) -> BoxStream<'static, Result<Bytes>> {
        let (objects, whole) = (self.objects.clone(), self.whole.clone());
        let reads = stream::iter(self.parts(range.start..range.end.min(self.size))).map(move |(source, range)| {
            let (objects, whole) = (objects.clone(), whole.clone());
            async move {
                Ok(match source {
                    Source::Header(header) => header.slice(range.start as usize..range.end as usize),
                    Source::Silence => vec![0; (range.end - range.start) as usize].into(),
                    Source::Whole => objects.get_range(&whole, range).await?,
                    Source::Piece(key, start) => {
                        match objects.get_range(&key, range.start - start..range.end - start).await {
                            // The pieces have been joined since they were listed.
                            Err(Error::NotFound { .. }) => objects.get_range(&whole, range).await?,
                            read => read?,
                        }
                    }
                })
            }
        });
        reads.buffered(AT_ONCE).boxed()
    }

    /// Cuts a range of the file into parts that each have one source.
    fn parts(&self, Range { mut start, end }: Range<u64>) -> Vec<(Source, Range<u64>)> {
        let mut parts = Vec::new();
        while start < end {
            let hushed = self.hushed.iter().filter(|part| part.end > start).min_by_key(|part| part.start);
            let (source, limit) = match &self.pieces {
                _ if start < HEADER => (Source::Header(wav::header(self.rate, 2, self.size - HEADER).into()), HEADER),
                None => (Source::Whole, end),
                Some(pieces) => match pieces.get(pieces.partition_point(|(_, place)| place.end <= start)) {
                    Some((key, place)) if place.start <= start => (Source::Piece(key.clone(), place.start), place.end),
                    next => (Source::Silence, next.map_or(end, |(_, place)| place.start)),
                },
            };
            let (source, limit) = match hushed {
                Some(part) if part.start <= start => (Source::Silence, part.end),
                next => (source, next.map_or(limit, |part| limit.min(part.start))),
            };
            let limit = limit.min(end).min(start + PART);
            parts.push((source, start..limit));
            start = limit;
        }
        parts
    }
}

impl Store {
    /// The call's recording, if it has one.
    pub async fn recording(&self, id: &str) -> Result<Option<Recording>> {
        let rows = self.db().query(sql!("SELECT recording_place, recording_rate FROM calls WHERE id = $1", id)).await?;
        let row = rows.first().ok_or(StoreError::NotFound)?;
        let rate = row.get::<Option<u32>>("recording_rate")?.and_then(|rate| SampleRate::new(rate).ok());
        let Some((place, rate)) = row.get::<Option<Place>>("recording_place")?.zip(rate) else { return Ok(None) };
        let recording = Recording::open(self.0.audio.at(place)?, id, place, rate).await?;
        let hushed = self.secret_parts(id, rate).await?;
        Ok(recording.map(|recording| Recording { hushed, ..recording }))
    }

    /// Makes one object of an ended call's pieces.
    pub(crate) async fn join_recording(&self, id: &str) -> Result<()> {
        let Some(recording) = self.recording(id).await? else { return Ok(()) };
        if recording.pieces.is_some() {
            let mut whole = BufWriter::with_capacity(recording.objects.clone(), recording.whole.clone(), 5 << 20)
                .with_max_concurrency(1);
            let mut parts = recording.read(0..recording.size);
            let copied = async {
                while let Some(part) = parts.try_next().await? {
                    whole.put(part).await?;
                }
                Ok(())
            };
            if let Err(error) = copied.await {
                _ = whole.abort().await;
                return Err(error);
            }
            whole.shutdown().await.map_err(|cause| Error::Generic { store: "S3", source: cause.into() })?;
        }
        remove_under(&recording.objects, &pieces_key(id)).await
    }
}
