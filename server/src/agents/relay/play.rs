//! The audio of a `play` message.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, ensure};
use earwitness_engines::cloud::{self, VendorError};
use earwitness_media_core::{Audio, G711};
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use url::Url;

use crate::recording;

const FETCH: Duration = Duration::from_secs(5);
const LARGEST: usize = 4 << 20;
/// A file, with its repeats, is cut here.
const LONGEST: Duration = Duration::from_secs(120);
/// What `loop: 0` stands for.
const MOST_LOOPS: u32 = 1000;

/// The file at `source`, `loops` times over. An error is for the application to read.
pub(super) async fn audio(source: Url, loops: u32) -> anyhow::Result<Audio> {
    let bytes = timeout(FETCH, fetch(source)).await.context("it took too long to fetch")??;
    let loops = if loops == 0 { MOST_LOOPS } else { loops.min(MOST_LOOPS) };
    spawn_blocking(move || {
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(&bytes)?;
        let once = recording::mixed(file.path())?.resampled(G711::RATE).into_samples();
        let length = once.len().saturating_mul(loops as usize).min(G711::RATE.samples_in(LONGEST));
        Ok(Audio::new(G711::RATE, once.iter().copied().cycle().take(length).collect()))
    })
    .await?
}

async fn fetch(source: Url) -> anyhow::Result<Vec<u8>> {
    let (mut response, mut bytes) = (cloud::send(cloud::client(&source).get(source)).await?, Vec::new());
    while let Some(chunk) = response.chunk().await.map_err(VendorError::from)? {
        bytes.extend_from_slice(&chunk);
        ensure!(bytes.len() <= LARGEST, "it is larger than {} MiB", LARGEST >> 20);
    }
    Ok(bytes)
}
