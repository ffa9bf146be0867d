//! Takes calls that are due from the store, and places them.
//!
//! A call is marked `dialling` on disk before any carrier hears of it, and nothing but its own attempt puts it back
//! in the queue. So a crash can lose a ring, but never repeat one.

mod attempt;
mod simulated;

use std::sync::Arc;
use std::time::Duration;

use earwitness_store::StoreError;
use tokio::sync::{Mutex, OnceCell};
use tokio::time::{sleep, timeout};

use crate::desk::Desk;
use crate::rehearsal::Stage;
use attempt::Attempt;

/// How often the store is asked for scheduled calls, and for those that other processes accepted.
const LOOK: Duration = Duration::from_millis(500);

pub(crate) struct Dialler {
    desk: Arc<Desk>,
    /// Loaded by the first simulated call in audio.
    stage: OnceCell<Stage>,
    /// Held from a claim until its call is on the switchboard.
    claiming: Mutex<()>,
}

impl Dialler {
    pub fn new(desk: Arc<Desk>) -> Arc<Self> {
        Arc::new(Self { desk, stage: OnceCell::new(), claiming: Mutex::new(()) })
    }

    /// Places every call as it falls due, or `only` that one.
    pub async fn run(self: Arc<Self>, only: Option<String>) {
        loop {
            match self.claim(only.as_deref()).await {
                Ok(true) => continue,
                Ok(false) => {}
                Err(error) => tracing::warn!("cannot look for calls to place: {error}"),
            }
            _ = timeout(LOOK, self.desk.due.notified()).await;
        }
    }

    /// Waits for a claim that is under way, so that a server that stops strands no call.
    pub async fn idle(&self) {
        drop(self.claiming.lock().await);
    }

    async fn claim(self: &Arc<Self>, only: Option<&str>) -> Result<bool, StoreError> {
        let (board, limits, _claiming) = (&self.desk.board, self.desk.limits(), self.claiming.lock().await);
        // Whoever names a call has loaded the models if it needs them.
        let ready = if only.is_some() { board.accepting() } else { board.readiness() };
        if ready.is_err() || !board.lines.has_room() {
            return Ok(false);
        }
        let claimed = match only {
            Some(id) => board.node.claim_call(id, &limits).await?,
            None => board.node.claim(&limits).await?,
        };
        let Some(call) = claimed else { return Ok(false) };
        // Taken only now, or looking at an empty queue could give an incoming call a busy signal.
        match board.take_line() {
            Ok(line) => {
                let dialler = self.clone();
                board.start(call.id.as_str().into(), line, |control| Attempt::new(dialler, call, control).run());
                Ok(true)
            }
            Err(why) => {
                // It keeps its time, or one that is overdue would pass for fresh and ring at night.
                let due = call.not_before.unwrap_or(call.created_at);
                persist(|| board.node.requeue(&call.id, due, false, why.label())).await.map(|_| false)
            }
        }
    }
}

/// Waits out a store that is down: no other node will touch a call while its owner is alive.
async fn persist<T, F: Future<Output = Result<T, StoreError>>>(write: impl Fn() -> F) -> Result<T, StoreError> {
    loop {
        match write().await {
            Err(error) if error.is_unavailable() => sleep(LOOK).await,
            done => return done,
        }
    }
}
