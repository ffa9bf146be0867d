//! How one hook process calls another off. Each that waits holds a file, and a later event deletes it.

use std::fs::{self, DirBuilder};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;
use tokio::time::sleep;

const POLL: Duration = Duration::from_millis(200);

/// The files of one of the agent's sessions.
pub(super) struct Session {
    folder: PathBuf,
    name: String,
}

/// A hook that is waiting, until this is dropped.
pub(super) struct Waiting(NamedTempFile);

/// Any text as part of a file's name.
fn digest(text: &str) -> String {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

impl Session {
    pub fn open(data_dir: &Path, id: &str) -> io::Result<Self> {
        let folder = data_dir.join("hooks");
        DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
        Ok(Self { folder, name: digest(id) })
    }

    pub fn wait_on(&self, matter: &str) -> io::Result<Waiting> {
        NamedTempFile::with_prefix_in(self.prefix(matter), &self.folder).map(Waiting)
    }

    pub fn cancel(&self, matter: &str) -> io::Result<()> {
        self.remove(&self.prefix(matter))
    }

    pub fn cancel_all(&self) -> io::Result<()> {
        self.remove(&format!("{}-", self.name))
    }

    pub fn note_replied(&self) -> io::Result<()> {
        fs::write(self.replied(), "")
    }

    /// Whether a reply from the phone has woken the run since this was last asked.
    pub fn take_replied(&self) -> bool {
        fs::remove_file(self.replied()).is_ok()
    }

    fn replied(&self) -> PathBuf {
        self.folder.join(format!("{}.replied", self.name))
    }

    fn prefix(&self, matter: &str) -> String {
        format!("{}-{}", self.name, digest(matter))
    }

    fn remove(&self, prefix: &str) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)?.flatten() {
            if entry.file_name().to_string_lossy().starts_with(prefix) {
                // Its own process may have just removed it.
                _ = fs::remove_file(entry.path());
            }
        }
        Ok(())
    }
}

impl Waiting {
    /// Whether this many seconds pass with nobody at the keyboard.
    pub async fn outlasts(&self, seconds: u32) -> bool {
        self.unless_cancelled(sleep(Duration::from_secs(seconds.into()))).await.is_some() && self.0.path().exists()
    }

    pub async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let cancelled = async {
            while self.0.path().exists() {
                sleep(POLL).await;
            }
        };
        tokio::select! {
            done = work => Some(done),
            () = cancelled => None,
        }
    }
}
