//! Where recordings are kept.
//!
//! On disk, a recording is one WAV file that grows. An object cannot grow, so S3 gets a piece each round, named for
//! where it belongs, and the pieces are joined once the call is over.

mod hush;
mod peaks;
mod read;
pub(crate) mod wav;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::local::LocalFileSystem;
use object_store::path::Path as Key;
use object_store::prefix::PrefixStore;
use object_store::{ObjectStore, ObjectStoreExt, RetryConfig};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use url::Url;

pub use read::Recording;

use crate::calls::new_id;
use crate::{RECORDING, Result, Settings, StoreError};

/// How many of a call's pieces can wait for S3: a minute of audio. Later ones are dropped, and read as silence.
const UPLOAD_BACKLOG: usize = 120;
/// How many requests one call has under way.
const AT_ONCE: usize = 4;

type Objects = Arc<dyn ObjectStore>;

/// Each call notes its own, so that earlier recordings are still found after a move to S3.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Place {
    Disk,
    S3,
}

pub(crate) struct Places {
    disk: Objects,
    s3: Option<Objects>,
}

fn call_key(id: &str) -> Key {
    Key::from_iter(["calls", id])
}

fn whole_key(id: &str) -> Key {
    Key::from_iter(["calls", id, RECORDING])
}

fn pieces_key(id: &str) -> Key {
    Key::from_iter(["calls", id, "pieces"])
}

impl Places {
    pub fn open(root: &Path, settings: &Settings) -> Result<Self> {
        let url = settings.recordings_url.as_deref().filter(|url| !url.is_empty());
        Ok(Self {
            disk: Arc::new(LocalFileSystem::new_with_prefix(root)?),
            s3: url.map(|url| s3(url, settings)).transpose()?,
        })
    }

    pub fn uses_s3(&self) -> bool {
        self.s3.is_some()
    }

    /// Where new recordings go.
    pub fn place(&self) -> Place {
        if self.uses_s3() { Place::S3 } else { Place::Disk }
    }

    pub fn at(&self, place: Place) -> Result<Objects> {
        let objects = if place == Place::Disk { Some(&self.disk) } else { self.s3.as_ref() };
        objects
            .cloned()
            .ok_or_else(|| StoreError::Invalid("the recording is in S3, and recordings_url is not set".into()))
    }

    /// Tries the bucket, so that a wrong setting stops the server and does not silently lose recordings.
    pub async fn check(&self) -> Result<()> {
        let Some(s3) = &self.s3 else { return Ok(()) };
        let key = Key::from(new_id("probe"));
        s3.put(&key, Bytes::from_static(b"probe").into()).await?;
        Ok(s3.delete(&key).await?)
    }

    /// The way in for a live call's pieces, and the work of sending them, if recordings go to S3.
    pub fn upload(&self, id: &str) -> Option<(Upload, impl Future<Output = Result<()>> + Send + use<>)> {
        let (s3, id) = (self.s3.clone()?, id.to_owned());
        let (pieces, mut waiting) = mpsc::channel::<(u64, Bytes)>(UPLOAD_BACKLOG);
        let puts = stream::poll_fn(move |context| waiting.poll_recv(context)).map(move |(offset, audio)| {
            let (s3, key) = (s3.clone(), Key::from(format!("{}/{offset:012}", pieces_key(&id))));
            async move { s3.put(&key, audio.into()).await.map(drop) }
        });
        let sending = puts
            .buffer_unordered(AT_ONCE)
            .fold(Ok(()), |all: Result<()>, one| async move { all.and(one.map_err(Into::into)) });
        Some((Upload(pieces), sending))
    }

    pub async fn remove_from_s3(&self, id: &str) -> Result<()> {
        match &self.s3 {
            Some(s3) => remove_under(s3, &call_key(id)).await,
            None => Ok(()),
        }
    }
}

async fn remove_under(objects: &Objects, prefix: &Key) -> Result<()> {
    let keys = objects.list(Some(prefix)).map_ok(|object| object.location).boxed();
    objects.delete_stream(keys).try_collect::<Vec<_>>().await?;
    Ok(())
}

fn s3(url: &str, settings: &Settings) -> Result<Objects> {
    #[cfg(all(unix, feature = "testing"))]
    if let Some(prefix) = url.strip_prefix("memory://") {
        return Ok(Arc::new(PrefixStore::new(crate::testing::BUCKET.clone(), prefix)));
    }
    let invalid = || StoreError::Invalid("recordings_url must be s3://BUCKET or s3://BUCKET/PREFIX".into());
    let url = Url::parse(url).ok().filter(|url| url.scheme() == "s3").ok_or_else(invalid)?;
    let option = |(name, value): (&String, &String)| match name.parse::<AmazonS3ConfigKey>() {
        Ok(key) => Ok((key, value.clone())),
        Err(_) => Err(StoreError::Invalid(format!("s3.{name} is not an option of the S3 client"))),
    };
    let options = settings.s3.iter().map(option).collect::<Result<Vec<_>>>()?;
    let has_key = options.iter().any(|(key, _)| *key == AmazonS3ConfigKey::AccessKeyId);
    let builder = if has_key { AmazonS3Builder::new() } else { AmazonS3Builder::from_env() };
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let bucket = options
        .into_iter()
        .fold(builder, |builder, (key, value)| builder.with_config(key, value))
        .with_bucket_name(url.host_str().ok_or_else(invalid)?)
        .with_retry(RetryConfig { retry_timeout: Duration::from_secs(30), ..RetryConfig::default() })
        .build()?;
    Ok(Arc::new(PrefixStore::new(bucket, Key::from_url_path(url.path()).map_err(|_| invalid())?)))
}

/// Takes a live call's audio for S3. It never waits.
pub(crate) struct Upload(mpsc::Sender<(u64, Bytes)>);

impl Upload {
    pub fn send(&self, offset: u64, audio: &[u8]) {
        if !audio.is_empty() && self.0.try_send((offset, Bytes::copy_from_slice(audio))).is_err() {
            tracing::warn!("S3 is behind, so part of a recording is replaced by silence");
        }
    }
}
