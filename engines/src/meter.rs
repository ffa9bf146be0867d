//! What one call's paid engines use, and whether the call can pay for more.

use std::fmt::Display;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::mpsc;

/// Faults that can wait for the call. Any more are left out of its log. Use is summed, so none of it is lost.
const FAULTS: usize = 8;
/// The share of a call's limit that may go on lines which are rendered in case they are needed.
const AT_RISK: f64 = 0.25;

/// Counts one call's use of paid engines. Clones count together.
#[derive(Clone)]
pub struct Meter {
    account: Arc<Mutex<Account>>,
    changed: mpsc::Sender<()>,
    has_limit: bool,
}

/// The call's end of a [`Meter`].
pub struct Readings {
    account: Arc<Mutex<Account>>,
    changed: mpsc::Receiver<()>,
}

/// Something that an engine did for the call.
#[derive(Debug, Clone, PartialEq)]
pub enum Reading {
    /// Work that has a price.
    Used {
        /// Which engine.
        engine: String,
        /// What is counted, such as `seconds`.
        unit: &'static str,
        /// How many.
        amount: f64,
        /// Their price in US dollars.
        usd: f64,
    },
    /// An engine failed, and the call goes on without it.
    Fault(String),
}

struct Account {
    usd: f64,
    /// Set aside for work that may never be needed.
    risked_usd: f64,
    limit_usd: f64,
    unread: Vec<Reading>,
    /// The engines of whose trouble the call has been told.
    failed: Vec<String>,
}

impl Meter {
    /// A meter for a call that may cost up to `limit_usd`.
    pub fn new(limit_usd: f64) -> (Self, Readings) {
        let account = Arc::new(Mutex::new(Account {
            usd: 0.0,
            risked_usd: 0.0,
            limit_usd,
            unread: Vec::new(),
            failed: Vec::new(),
        }));
        let (sender, receiver) = mpsc::channel(1);
        (Self { account: account.clone(), changed: sender, has_limit: true }, Readings { account, changed: receiver })
    }

    /// A meter for work that belongs to no call.
    pub fn unlimited() -> Self {
        Self::new(f64::INFINITY).0
    }

    /// The same meter, for work that the call cannot do without. The call ends by itself once its money is spent.
    pub(crate) fn overdrawn(&self) -> Self {
        Self { has_limit: false, ..self.clone() }
    }

    /// Whether a paid engine may be asked for more.
    pub fn can_spend(&self) -> bool {
        let account = lock(&self.account);
        !self.has_limit || account.usd < account.limit_usd
    }

    /// Sets `usd` aside for work that may never be needed, if the call can spare it.
    pub(crate) fn risk(&self, usd: f64) -> bool {
        let mut account = lock(&self.account);
        let can_spare = account.risked_usd + usd <= account.limit_usd * AT_RISK;
        if can_spare {
            account.risked_usd += usd;
        }
        can_spare
    }

    /// Counts `amount` of `unit`, which together cost `usd`.
    pub fn used(&self, engine: &str, unit: &'static str, amount: f64, usd: f64) {
        let mut account = lock(&self.account);
        account.usd += usd;
        let same = account.unread.iter_mut().find_map(|reading| match reading {
            Reading::Used { engine: name, unit: kind, amount, usd } if name == engine && *kind == unit => {
                Some((amount, usd))
            }
            _ => None,
        });
        match same {
            Some((total, cost)) => (*total, *cost) = (*total + amount, *cost + usd),
            None => account.unread.push(Reading::Used { engine: engine.to_owned(), unit, amount, usd }),
        }
        _ = self.changed.try_send(());
    }

    /// Reports a failure that the call survives, to its own log and to the server's.
    pub fn fault(&self, engine: &str, error: &impl Display) {
        let message = format!("{engine} failed: {error}");
        tracing::warn!("{message}");
        self.report(engine, message);
    }

    /// Says, once, that the call does without an engine because of a failure elsewhere.
    pub(crate) fn passed_over(&self, engine: &str, cause: &impl Display) {
        let is_known = lock(&self.account).failed.iter().any(|name| name == engine);
        if !is_known {
            self.report(engine, format!("{engine} is passed over for now: {cause}"));
        }
    }

    fn report(&self, engine: &str, message: String) {
        let mut account = lock(&self.account);
        if !account.failed.iter().any(|name| name == engine) {
            account.failed.push(engine.to_owned());
        }
        if account.unread.iter().filter(|reading| matches!(reading, Reading::Fault(_))).count() < FAULTS {
            account.unread.push(Reading::Fault(message));
        }
        _ = self.changed.try_send(());
    }
}

impl Readings {
    /// What has happened since this last returned. Cancel-safe, and it takes no lock while there is nothing.
    pub async fn next(&mut self) -> Vec<Reading> {
        match self.changed.recv().await {
            Some(()) => std::mem::take(&mut lock(&self.account).unread),
            None => std::future::pending().await,
        }
    }
}

fn lock(account: &Mutex<Account>) -> MutexGuard<'_, Account> {
    account.lock().unwrap_or_else(PoisonError::into_inner)
}
