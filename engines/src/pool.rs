//! The threads that all embedded inference runs on.

use std::collections::VecDeque;
use std::io;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use rten::{RunOptions, ThreadPool};
use rustix::time::{ClockId, clock_gettime};
use tokio::sync::oneshot;

use crate::{EngineError, Job, Priority};

/// A fixed set of inference threads, shared by every engine and call. Clones share the same threads.
///
/// Live jobs run first: the one that has had the fewest steps, and of those the oldest. So a recognition, which is
/// one step, never waits for the whole of a long sentence. Speculative jobs leave one worker free; a pool of one runs
/// them only when no live job waits.
///
/// A job that finds its priority's queue full fails with [`EngineError::Overloaded`].
#[derive(Clone)]
pub struct Pool(Arc<Owner>);

/// What a pool is doing, for metrics and admission.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PoolLoad {
    /// Inference threads in all.
    pub workers: usize,
    /// Jobs being run.
    pub running: usize,
    /// Live jobs waiting for a thread.
    pub queued_live: usize,
    /// Speculative jobs waiting for a thread.
    pub queued_speculative: usize,
}

/// What a pool has spent, and how far behind it is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct PoolWork {
    /// Processor time that live jobs have taken since the pool started. Other programs' load does not lengthen it.
    pub live: Duration,
    /// The same for speculative jobs.
    pub speculative: Duration,
    /// How long the live job that has waited longest has been waiting for a thread. Zero if none is.
    pub delay: Duration,
}

/// What a running job knows of the thread it is on.
pub struct Worker<'a> {
    threads: &'a Arc<ThreadPool>,
    ticket: &'a Ticket,
    shared: &'a Shared,
}

impl Worker<'_> {
    /// Whether the job was dropped, so that nobody will see its result.
    pub fn is_cancelled(&self) -> bool {
        self.ticket.cancelled.load(Relaxed)
    }

    /// Does `work`, and adds its processor time to the pool's before anyone can have its result.
    fn counted<T>(&self, work: impl FnOnce() -> T) -> T {
        let now = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
        let (before, result) = (now(), work());
        let mut state = self.shared.lock();
        let spent = if self.ticket.is_live() { &mut state.work.live } else { &mut state.work.speculative };
        *spent += now().saturating_sub(before);
        result
    }

    /// Keeps a model's run on this worker, off rten's global threads.
    pub(crate) fn run_options(&self) -> Option<RunOptions> {
        Some(RunOptions::default().with_thread_pool(Some(self.threads.clone())))
    }
}

impl Pool {
    /// The most jobs of each priority that may wait.
    pub const QUEUE_LIMIT: usize = 256;

    /// Starts `workers` threads. They end when the last clone of the pool, and of any engine on it, is dropped.
    pub fn new(workers: NonZeroUsize) -> io::Result<Self> {
        let shared = Arc::new(Shared { workers: workers.get(), state: Mutex::default(), changed: Condvar::new() });
        let pool = Self(Arc::new(Owner(shared.clone())));
        for index in 0..workers.get() {
            let shared = shared.clone();
            thread::Builder::new().name(format!("inference-{index}")).spawn(move || shared.work())?;
        }
        Ok(pool)
    }

    /// Starts a thread for each core that this process may use.
    pub fn per_core() -> io::Result<Self> {
        Self::new(thread::available_parallelism()?)
    }

    /// The jobs running and waiting now.
    pub fn load(&self) -> PoolLoad {
        let shared = &self.0.0;
        let mut state = shared.lock();
        PoolLoad {
            workers: shared.workers,
            running: state.running.len(),
            queued_live: state.waiting(true),
            queued_speculative: state.waiting(false),
        }
    }

    /// The work done so far, and the present delay.
    pub fn work(&self) -> PoolWork {
        let mut state = self.0.0.lock();
        state.drop_cancelled();
        let waits = state.queue.iter().filter(|task| task.ticket.is_live()).map(|task| task.since.elapsed());
        PoolWork { delay: waits.max().unwrap_or_default(), ..state.work }
    }

    /// Queues a job that calls `step` until it breaks with a result or fails.
    ///
    /// A step cannot be interrupted, but between two steps the job gives way to more urgent ones.
    pub fn submit<T: Send + 'static>(
        &self,
        priority: Priority,
        mut step: impl FnMut(&Worker) -> Result<ControlFlow<T>, EngineError> + Send + 'static,
    ) -> Job<T> {
        let (sender, receiver) = oneshot::channel();
        let mut sender = Some(sender);
        let step = Box::new(move |worker: &Worker| {
            let outcome = worker.counted(|| catch_unwind(AssertUnwindSafe(|| step(worker))));
            let outcome = outcome.unwrap_or(Err(EngineError::Panicked));
            let Some(result) = outcome.map(ControlFlow::break_value).transpose() else {
                return ControlFlow::Continue(());
            };
            // Sending fails only when the job was dropped.
            let _ = sender.take().map(|sender| sender.send(result));
            ControlFlow::Break(())
        });

        let live = priority == Priority::Live;
        let ticket = Arc::new(Ticket { live: live.into(), cancelled: false.into() });
        let shared = self.0.0.clone();
        {
            let mut state = shared.lock();
            if state.waiting(live) >= Self::QUEUE_LIMIT {
                return Job::ready(Err(EngineError::Overloaded));
            }
            state.queue.push_back(Task { ticket: ticket.clone(), step, steps: 0, since: Instant::now() });
        }
        shared.changed.notify_one();

        let guard = CancelOnDrop(ticket.clone());
        let result = async move {
            let _guard = guard;
            receiver.await.unwrap_or(Err(EngineError::ShutDown))
        };
        Job::new(result).on_promote(move || {
            // Under the lock, or a worker about to sleep could miss it.
            let mut state = shared.lock();
            if ticket.live.swap(true, Relaxed) {
                return;
            }
            if let Some(task) = state.queue.iter_mut().find(|task| Arc::ptr_eq(&task.ticket, &ticket)) {
                task.since = Instant::now();
            }
            shared.changed.notify_all();
        })
    }
}

struct Ticket {
    live: AtomicBool,
    cancelled: AtomicBool,
}

impl Ticket {
    fn is_live(&self) -> bool {
        self.live.load(Relaxed)
    }
}

struct CancelOnDrop(Arc<Ticket>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancelled.store(true, Relaxed);
    }
}

type Step = Box<dyn FnMut(&Worker) -> ControlFlow<()> + Send>;

struct Task {
    ticket: Arc<Ticket>,
    step: Step,
    /// How many it has had.
    steps: u32,
    /// When it began to wait at its present priority.
    since: Instant,
}

#[derive(Default)]
struct State {
    queue: VecDeque<Task>,
    running: Vec<Arc<Ticket>>,
    work: PoolWork,
    closed: bool,
}

impl State {
    fn drop_cancelled(&mut self) {
        self.queue.retain(|task| !task.ticket.cancelled.load(Relaxed));
    }

    fn waiting(&mut self, live: bool) -> usize {
        self.drop_cancelled();
        self.queue.iter().filter(|task| task.ticket.is_live() == live).count()
    }

    fn start_next(&mut self, workers: usize) -> Option<Task> {
        self.drop_cancelled();
        let speculating = self.running.iter().filter(|ticket| !ticket.is_live()).count();
        let may_speculate = speculating < (workers - 1).max(1);
        let live = self.queue.iter().enumerate().filter(|(_, task)| task.ticket.is_live());
        let next = live.min_by_key(|(_, task)| task.steps).map(|(index, _)| index).or(may_speculate.then_some(0))?;
        let mut task = self.queue.remove(next)?;
        task.steps += 1;
        self.running.push(task.ticket.clone());
        Some(task)
    }
}

struct Shared {
    workers: usize,
    state: Mutex<State>,
    changed: Condvar,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        // Jobs run outside the lock, so a panic cannot leave the state half changed.
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn work(&self) {
        let threads = &Arc::new(ThreadPool::with_num_threads(1));
        let mut state = self.lock();
        while !state.closed {
            let Some(mut task) = state.start_next(self.workers) else {
                state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            if !state.queue.is_empty() {
                // Leaving a speculative job for a live one frees a place that a sleeping worker can take.
                self.changed.notify_one();
            }
            drop(state);
            let worker = Worker { threads, ticket: &task.ticket, shared: self };
            let flow = threads.run(|| (task.step)(&worker));
            state = self.lock();
            state.running.retain(|ticket| !Arc::ptr_eq(ticket, &task.ticket));
            if flow.is_continue() {
                state.queue.push_front(Task { since: Instant::now(), ..task });
            }
        }
        state.queue.clear();
    }
}

/// Stops the workers once the last handle is gone.
struct Owner(Arc<Shared>);

impl Drop for Owner {
    fn drop(&mut self) {
        self.0.lock().closed = true;
        self.0.changed.notify_all();
    }
}
