//! The data folder. Only its owner can read any of it.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use earwitness_call::Event;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use crate::error::disk;
use crate::{Result, StoreError, secret};

/// The name of a call's stereo recording, in its folder. The callee is on the left.
pub const RECORDING: &str = "recording.wav";
/// The name of a call's event log, in its folder.
pub const EVENTS: &str = "events.jsonl";
pub(crate) const CONTRACT: &str = "contract.json";

/// The folder that holds every call's folder.
pub fn calls_dir(data_dir: &Path) -> PathBuf {
    data_dir.join("calls")
}

/// The saved API token, which is made on first use.
pub fn api_token(data_dir: &Path) -> Result<String> {
    create_private_dir(data_dir)?;
    saved_secret(data_dir, "api-token")
}

/// Reads the log in a call's folder. A last line that a crash cut short is left out.
pub fn read_events(folder: &Path) -> Result<Vec<Event>> {
    read_lines(folder)
}

pub(crate) fn read_lines<T: DeserializeOwned>(folder: &Path) -> Result<Vec<T>> {
    let path = folder.join(EVENTS);
    let bytes = fs::read(&path).map_err(disk(&path))?;
    let lines =
        bytes.split_inclusive(|byte| *byte == b'\n').enumerate().filter(|(_, line)| !line.trim_ascii().is_empty());
    lines
        .filter_map(|(index, line)| match serde_json::from_slice(line) {
            Err(cause) if cause.is_eof() && !line.ends_with(b"\n") => None,
            read => Some(read.map_err(|cause| StoreError::Corrupt(path.clone(), index + 1, cause))),
        })
        .collect()
}

pub(crate) fn saved_secret(folder: &Path, name: &str) -> Result<String> {
    let path = folder.join(name);
    if !path.exists() {
        // Written whole and then linked into place, so that two processes starting at once agree.
        let mut file = NamedTempFile::new_in(folder).map_err(disk(folder))?;
        writeln!(file, "{}", secret::random()).and_then(|()| file.as_file().sync_all()).map_err(disk(&path))?;
        _ = file.persist_noclobber(&path);
    }
    let secret = fs::read_to_string(&path).map_err(disk(&path))?.trim().to_owned();
    if secret.is_empty() {
        return Err(StoreError::Disk(path, io::Error::other("the file is empty; delete it to get a new one")));
    }
    Ok(secret)
}

pub(crate) fn create_private_dir(path: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(path).map_err(disk(path))
}

/// Options that open a file for writing, and make it owner-only if it is new.
pub(crate) fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    options.mode(0o600);
    options.write(true).create(true);
    options
}

/// Writes a file so that a reader sees either all of the old one or all of the new.
pub(crate) fn replace(folder: &Path, name: &str, text: &str) -> Result<()> {
    let path = folder.join(name);
    let write = || {
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        file.persist(&path).map(drop).map_err(io::Error::from)
    };
    write().map_err(disk(&path))
}

/// Runs work that blocks on a thread that may.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|cause| StoreError::Disk(PathBuf::new(), cause.into()))?
}
