//! For tests: a private PostgreSQL server, and a bucket in memory, whose `recordings_url` is `memory://PREFIX`.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use object_store::ObjectStore;
use object_store::memory::InMemory;
use tempfile::TempDir;

use crate::Store;
use crate::audio::Place;

pub(crate) static BUCKET: LazyLock<Arc<dyn ObjectStore>> = LazyLock::new(|| Arc::new(InMemory::new()));

/// The bucket that the store's recordings go to, from its prefix on.
pub fn bucket(store: &Store) -> Option<Arc<dyn ObjectStore>> {
    store.0.audio.at(Place::S3).ok()
}

/// The user `nobody`. PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

/// Runs the server until a line comes. If its input closes first, the tests are gone, and it removes the folder too.
const SUPERVISOR: &str = r#""$0" -D data -k "$PWD" -c listen_addresses= -c max_connections=400 -c fsync="$1" &
read -r stop; kill -QUIT $!; wait; [ "$stop" ] || rm -rf "$2""#;

/// A new, empty server that listens only on a socket in its own folder. It stops when dropped.
///
/// Every method panics if the server cannot be run.
pub struct Postgres {
    folder: TempDir,
    durable: bool,
    supervisor: Mutex<Option<Child>>,
}

impl Postgres {
    /// Starts one that does not wait for the disk, which is safe unless the machine itself fails.
    pub fn start() -> Self {
        Self::new(false)
    }

    /// Starts one that waits for the disk at each commit, as a real one does.
    pub fn start_durable() -> Self {
        Self::new(true)
    }

    fn new(durable: bool) -> Self {
        // Under /tmp, as a socket's path must be short and `nobody` must be able to reach it.
        let folder = tempfile::Builder::new().prefix("postgres").tempdir_in("/tmp").expect("a temporary folder");
        if folder.path().metadata().is_ok_and(|folder| folder.uid() == 0) {
            chown(folder.path(), Some(NOBODY), Some(NOBODY)).expect("root can give a folder away");
        }
        let server = Self { folder, durable, supervisor: Mutex::default() };
        let options = ["-D", "data", "-U", "postgres", "--auth=trust", "--no-sync", "--no-locale", "-E", "UTF8"];
        let made = server.command(program("initdb")).args(options).output().expect("initdb runs");
        assert!(made.status.success(), "initdb failed: {}", String::from_utf8_lossy(&made.stderr));
        server.resume();
        server
    }

    /// The URL of its first database.
    pub fn url(&self) -> String {
        self.url_of("postgres")
    }

    /// Adds an empty database, and returns its URL.
    pub fn new_database(&self) -> String {
        let name = crate::calls::new_id("test");
        let made = self.client("createdb").arg(&name).output().expect("createdb runs");
        assert!(made.status.success(), "createdb failed: {}", String::from_utf8_lossy(&made.stderr));
        self.url_of(&name)
    }

    /// Stops the server as a crash would.
    pub fn stop(&self) {
        if let Some(mut supervisor) = self.supervisor.lock().unwrap_or_else(PoisonError::into_inner).take() {
            _ = supervisor.stdin.as_mut().map(|input| input.write_all(b"stop\n"));
            _ = supervisor.wait();
        }
    }

    /// Starts it again with the same data, and waits until it answers.
    pub fn resume(&self) {
        self.stop();
        let log = self.folder.path().join("log");
        let supervisor = self
            .command("sh".into())
            .args(["-c", SUPERVISOR])
            .arg(program("postgres"))
            .arg(if self.durable { "on" } else { "off" })
            .arg(self.folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(File::create(&log).expect("a log file"))
            .spawn();
        *self.supervisor.lock().unwrap_or_else(PoisonError::into_inner) = Some(supervisor.expect("sh runs"));
        let began = Instant::now();
        while !self.client("pg_isready").output().expect("pg_isready runs").status.success() {
            assert!(began.elapsed().as_secs() < 120, "PostgreSQL did not start: {:?}", fs::read_to_string(&log));
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    fn url_of(&self, database: &str) -> String {
        format!("postgres://postgres@localhost:5432/{database}?host={}&sslmode=disable", self.folder.path().display())
    }

    fn client(&self, name: &str) -> Command {
        let mut command = self.command(program(name));
        command.args(["-U", "postgres", "-h"]).arg(self.folder.path());
        command
    }

    /// A command that runs as the folder's owner, with none of the user's own PostgreSQL settings.
    fn command(&self, program: PathBuf) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env_clear().env("LC_ALL", "C");
        command.envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "LD_LIBRARY_PATH"));
        if self.folder.path().metadata().is_ok_and(|folder| folder.uid() == NOBODY) {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Debian keeps the server's programs off the PATH.
fn program(name: &str) -> PathBuf {
    let debian =
        fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten().map(|version| version.path().join("bin"));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folder = debian.chain(std::env::split_paths(&path)).find(|folder| folder.join("initdb").is_file());
    folder.expect("PostgreSQL is not installed; `make test` installs it").join(name)
}
