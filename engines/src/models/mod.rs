//! Model files: found in a folder, or fetched into it from the Hugging Face hub.

mod download;
mod file;

use std::env;
use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use file::ModelFile;

const HUB: &str = "https://huggingface.co";
const STALL_TIMEOUT: Duration = Duration::from_secs(30);

/// A folder of model files, laid out as `<owner>/<repository>/<path in the repository>`.
///
/// Files that are there are used with no network. Missing ones are downloaded, and appear only once whole.
#[derive(Clone)]
pub struct ModelStore {
    folder: PathBuf,
    endpoint: String,
    stall_timeout: Duration,
    quiet: bool,
}

/// Why a model could not be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// No folder was named, and there is no home folder to default to.
    #[error("there is no home folder to keep the models in; set EARWITNESS_MODELS_DIR")]
    NoFolder,
    /// The name is not that of a model that can be run here.
    #[error("{name:?} is not {expected}")]
    UnknownName {
        /// The name given.
        name: String,
        /// What a right name looks like.
        expected: &'static str,
    },
    /// An engine's settings are wrong.
    #[error("the engine {engine:?} cannot be used: {problem}")]
    Setting {
        /// Its name.
        engine: String,
        /// What is wrong.
        problem: String,
    },
    /// The hub answered that it has no such file.
    #[error("the hub does not offer {url} (HTTP {status}); check the name, or put the file at {}", path.display())]
    NotOnHub {
        /// What was asked for.
        url: String,
        /// The hub's answer.
        status: u16,
        /// Where the file belongs.
        path: PathBuf,
    },
    /// The download did not start, stalled, was cut or was not the right file.
    #[error(
        "could not download {url}: {cause}. Check the network and try again, set HF_ENDPOINT to a mirror, \
         or put the file at {}",
        path.display()
    )]
    Download {
        /// What was asked for.
        url: String,
        /// What went wrong.
        cause: String,
        /// Where the file belongs.
        path: PathBuf,
    },
    /// A file in the folder is not the model it should be.
    #[error("{} is damaged: {cause}. Delete it, and it will be downloaded again", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The files are whole, but the model does not run.
    #[error("the model {name} cannot be run: {cause}")]
    Unusable {
        /// The model.
        name: String,
        /// Why not.
        cause: String,
    },
    /// The folder cannot be read or written.
    #[error("cannot use {}: {cause}. Mend that, or set EARWITNESS_MODELS_DIR to another folder", path.display())]
    Disk {
        /// The file.
        path: PathBuf,
        /// The system's error.
        cause: io::Error,
    },
}

impl ModelError {
    pub(crate) fn setting(engine: &str, problem: impl Into<String>) -> Self {
        Self::Setting { engine: engine.to_owned(), problem: problem.into() }
    }

    pub(crate) fn unusable(name: &str, cause: impl Display) -> Self {
        Self::Unusable { name: name.to_owned(), cause: cause.to_string() }
    }

    fn disk(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Disk { path: path.to_owned(), cause }
    }
}

impl ModelStore {
    /// Uses `folder`, or else `earwitness/models` in `$XDG_CACHE_HOME` or `~/.cache`.
    ///
    /// It honours the hub's usual `HF_ENDPOINT` and `HF_HUB_DOWNLOAD_TIMEOUT`.
    pub fn new(folder: Option<PathBuf>) -> Result<Self, ModelError> {
        let setting = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let cache = setting("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
        let timeout = setting("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse::<u32>().ok());
        Ok(Self {
            folder: folder.or(cache.map(|cache| cache.join("earwitness/models"))).ok_or(ModelError::NoFolder)?,
            endpoint: setting("HF_ENDPOINT").unwrap_or_else(|| HUB.to_owned()),
            stall_timeout: timeout.map_or(STALL_TIMEOUT, |seconds| Duration::from_secs(seconds.into())),
            quiet: false,
        })
    }

    /// Downloads from this hub or mirror.
    pub fn with_endpoint(self, endpoint: impl Into<String>) -> Self {
        Self { endpoint: endpoint.into(), ..self }
    }

    /// Gives up on a download after this long without a byte.
    pub fn with_stall_timeout(self, stall_timeout: Duration) -> Self {
        Self { stall_timeout, ..self }
    }

    /// Shows no progress on stderr.
    pub fn quiet(self) -> Self {
        Self { quiet: true, ..self }
    }

    /// The folder in use.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The checked contents of `file`, downloaded first if it is not in the folder.
    pub async fn read(&self, file: &ModelFile) -> Result<Vec<u8>, ModelError> {
        let path = self.folder.join(&file.repository).join(&file.path);
        match read_present(file, &path).await? {
            Some(bytes) => Ok(bytes),
            None => download::fetch(self, file, &path).await,
        }
    }
}

async fn read_present(file: &ModelFile, path: &Path) -> Result<Option<Vec<u8>>, ModelError> {
    let bytes = match tokio::fs::read(path).await {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.map_err(ModelError::disk(path))?,
    };
    file.checked(bytes).await.map(Some).map_err(|cause| ModelError::Damaged { path: path.to_owned(), cause })
}

/// Runs slow start-up work where it does not hold up the async runtime.
pub(crate) async fn off_runtime<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(|error| error.try_into_panic()) {
        Ok(result) => result,
        Err(Ok(panic)) => resume_unwind(panic),
        // The runtime is shutting down, and is about to drop this task.
        Err(Err(_)) => std::future::pending().await,
    }
}
