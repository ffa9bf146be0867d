//! Whether this node has room for one more call. `docs/operations.md` explains it for readers.

mod headroom;
mod watch;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use earwitness_store::Unhealthy;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub(crate) use watch::{cost_of_a_turn, watch};

/// More lines than any machine could hold.
const LINES: u32 = 1 << 24;

/// Why a call is not taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Busy {
    #[error("the server is stopping")]
    Stopping,
    #[error("the models are loading")]
    Loading,
    #[error(transparent)]
    Store(#[from] Unhealthy),
    #[error("`earwitness call` answers no calls")]
    NotAnswering,
    #[error("max_calls are in progress")]
    Cap,
    #[error("the speech engines have no headroom")]
    Inference,
    #[error("the threads that carry audio have no headroom")]
    Runtime,
}

impl Busy {
    pub const LABELS: [&str; 7] =
        ["stopping", "loading", "store", "not_answering", "max_calls", "inference", "runtime"];

    pub fn label(self) -> &'static str {
        let [stopping, loading, store, not_answering, cap, inference, runtime] = Self::LABELS;
        match self {
            Self::Stopping => stopping,
            Self::Loading => loading,
            Self::Store(_) => store,
            Self::NotAnswering => not_answering,
            Self::Cap => cap,
            Self::Inference => inference,
            Self::Runtime => runtime,
        }
    }
}

/// A call's place on this node, from its webhook or its claim until it is saved.
pub(crate) type Line = OwnedSemaphorePermit;

/// This node's lines, and how many of them may be in use.
pub(crate) struct Lines {
    free: Arc<Semaphore>,
    cap: usize,
    inference: AtomicUsize,
    runtime: AtomicUsize,
    talking: AtomicUsize,
}

impl Lines {
    pub fn new(cap: Option<NonZeroUsize>) -> Self {
        Self {
            free: Arc::new(Semaphore::new(LINES as usize)),
            cap: cap.map_or(usize::MAX, NonZeroUsize::get),
            inference: usize::MAX.into(),
            runtime: usize::MAX.into(),
            talking: 0.into(),
        }
    }

    /// The most calls that may be held now, and what one more would be told.
    pub fn limit(&self) -> (usize, Busy) {
        let measured = [(self.inference.load(Relaxed), Busy::Inference), (self.runtime.load(Relaxed), Busy::Runtime)];
        measured.into_iter().fold((self.cap, Busy::Cap), |least, next| if next.0 < least.0 { next } else { least })
    }

    pub fn has_room(&self) -> bool {
        self.held() < self.limit().0
    }

    pub fn take(&self) -> Result<Line, Busy> {
        // Taken before it is counted, so that two at once cannot both have the last.
        let line = self.free.clone().try_acquire_owned().map_err(|_| Busy::Stopping)?;
        let (limit, why) = self.limit();
        if self.held() <= limit { Ok(line) } else { Err(why) }
    }

    /// Counts a call as in conversation until the result is dropped. One that is ringing costs nothing yet.
    pub fn talk(&self) -> impl Drop {
        struct Talking<'a>(&'a AtomicUsize);
        impl Drop for Talking<'_> {
            fn drop(&mut self) {
                self.0.fetch_sub(1, Relaxed);
            }
        }
        self.talking.fetch_add(1, Relaxed);
        Talking(&self.talking)
    }

    /// Waits until no line is held, or they are closed.
    pub async fn all_free(&self) {
        _ = self.free.acquire_many(LINES).await;
    }

    pub fn close(&self) {
        self.free.close();
    }

    fn held(&self) -> usize {
        LINES as usize - self.free.available_permits()
    }
}
