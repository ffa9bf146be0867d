//! The handle to a piece of speech work.

use std::future::ready;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use tokio::task::JoinSet;

use crate::EngineError;

/// How soon a job's result is needed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Priority {
    /// Someone is waiting for it.
    Live,
    /// It may be needed later, like a likely next line.
    Speculative,
}

/// A result on its way. Await it for the result; drop it to cancel the work.
#[must_use = "dropping a job cancels it"]
pub struct Job<T> {
    result: Pin<Box<dyn Future<Output = Result<T, EngineError>> + Send>>,
    promoter: Promoter,
}

impl<T: Send + 'static> Job<T> {
    /// A job for an engine that has no queue of its own, such as one across the network.
    pub fn new(result: impl Future<Output = Result<T, EngineError>> + Send + 'static) -> Self {
        Self { result: Box::pin(result), promoter: Promoter::default() }
    }

    /// A job on a task of its own, so that its work holds up no frame of the call that awaits it.
    pub(crate) fn spawn(work: impl Future<Output = Result<T, EngineError>> + Send + 'static) -> Self {
        let mut task = JoinSet::new();
        task.spawn(work);
        Self::new(async move { task.join_next().await.and_then(Result::ok).unwrap_or(Err(EngineError::Panicked)) })
    }

    /// A job that has already finished.
    pub fn ready(result: Result<T, EngineError>) -> Self {
        Self::new(ready(result))
    }

    /// Sets what promoting this job does.
    pub fn on_promote(self, promote: impl Fn() + Send + Sync + 'static) -> Self {
        Self { promoter: Promoter::new(promote), ..self }
    }

    /// A handle that can make this job live, also once the job has moved into a task.
    pub fn promoter(&self) -> Promoter {
        self.promoter.clone()
    }
}

impl<T> Future for Job<T> {
    type Output = Result<T, EngineError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        self.result.as_mut().poll(context)
    }
}

/// Raises one job to [`Priority::Live`]. It does not keep the job from being cancelled.
#[derive(Clone, Default)]
pub struct Promoter(Option<Arc<dyn Fn() + Send + Sync>>);

impl Promoter {
    pub(crate) fn new(promote: impl Fn() + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(promote)))
    }

    /// Makes the job live. Nothing happens if it is live already, or over.
    pub fn promote(&self) {
        if let Some(promote) = &self.0 {
            promote();
        }
    }
}
