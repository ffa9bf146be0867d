//! Where Earwitness keeps calls: SQLite or PostgreSQL, and recordings on disk or S3.
//!
//! Any process can open the [`Store`] to create, read and delete calls. One that carries calls also
//! joins as a [`Node`], which claims queued calls, saves live ones, and closes those of dead nodes.
//! Card numbers and PINs are masked on the way in, so nothing that is read back holds them.
//!
//! ```
//! use std::sync::Arc;
//! use std::time::Duration;
//! use earwitness_evidence::Contract;
//! use earwitness_store::{Limits, NewCall, Settings, Status, Store};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let store = Store::open(folder.path(), &Settings::default()).await?;
//! let contract = Arc::new(Contract::parse("{goal: table, require: {confirmed: true}}")?);
//! store.create(NewCall::new("+14155550132", contract), &Limits::default()).await?;
//!
//! let node = store.join(Duration::from_secs(10)).await?;
//! let call = node.claim(&Limits::default()).await?.expect("the call is due");
//! assert_eq!(call.status, Status::Dialling);
//! assert!(node.claim(&Limits::default()).await?.is_none());
//! # Ok(())
//! # }
//! ```

mod audio;
mod calls;
mod contacts;
mod db;
mod digest;
mod do_not_call;
mod error;
mod events;
mod export;
mod files;
mod health;
mod import;
mod journal;
mod live;
mod mask;
mod node;
mod outbox;
mod proofs;
mod secret;
mod settings;
mod sign_in;
mod sweep;
#[cfg(all(unix, feature = "testing"))]
pub mod testing;
mod tokens;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use earwitness_call::Event;
use tokio::sync::watch;

pub use audio::Recording;
pub use calls::{
    Attempt, Created, Direction, Filter, Idempotency, Limits, MAX_PAGE, NewCall, Page, SEARCH_WINDOW, Status,
    StoredCall, new_call_id,
};
pub use contacts::{Medium, Pace, Reply, Thread, TooSoon};
pub use digest::Replies;
pub use do_not_call::Blocked;
pub use error::StoreError;
pub use events::StoredEvent;
pub use export::save_folder;
pub use files::{EVENTS, RECORDING, api_token, calls_dir, read_events};
pub use health::Unhealthy;
pub use import::Imported;
pub use live::{CallLog, EVENT_BACKLOG, Live};
pub use node::Node;
pub use outbox::{Outbox, Webhook};
pub use settings::Settings;
pub use sign_in::{Issued, Session, SignIns};
pub use tokens::{Scope, Token, Trial, TrialRefusal};

type Result<T, E = StoreError> = std::result::Result<T, E>;

/// The database, the recordings and the data folder. Clones share them.
#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    root: PathBuf,
    settings: Settings,
    db: db::Database,
    audio: audio::Places,
    seal: secret::Seal,
    health: health::Health,
    /// Changes whenever this process has added to a log.
    logged: watch::Sender<()>,
}

impl Store {
    /// The name of a call's stereo recording, in its folder. The callee is on the left.
    pub const RECORDING: &str = RECORDING;
    /// The name of a call's event log, in its folder.
    pub const EVENTS: &str = EVENTS;

    /// Opens the store, making the folder and bringing the database up to date if need be.
    pub async fn open(data_dir: &Path, settings: &Settings) -> Result<Self> {
        let root = std::path::absolute(data_dir).map_err(error::disk(data_dir))?;
        files::create_private_dir(&calls_dir(&root))?;
        let secret = match settings.secret.as_deref().filter(|secret| !secret.is_empty()) {
            Some(secret) => secret.to_owned(),
            None => files::saved_secret(&root, "secret")?,
        };
        let store = Self(Arc::new(Shared {
            audio: audio::Places::open(&root, settings)?,
            db: db::Database::open(&root, settings.database_url.as_deref()).await?,
            seal: secret::Seal::new(&secret),
            health: health::Health::default(),
            logged: watch::Sender::default(),
            settings: settings.clone(),
            root,
        }));
        store.watch_health().await;
        Ok(store)
    }

    /// Where the files of the call with this id are, unless recordings go to S3.
    pub fn folder(&self, call_id: &str) -> PathBuf {
        calls_dir(&self.0.root).join(call_id)
    }

    /// Reads the log in a call's folder, as [`read_events`] does.
    pub fn read_events(folder: &Path) -> Result<Vec<Event>> {
        read_events(folder)
    }

    fn db(&self) -> &db::Database {
        &self.0.db
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store").field("root", &self.0.root).finish_non_exhaustive()
    }
}
