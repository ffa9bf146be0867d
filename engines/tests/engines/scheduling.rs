//! The order in which the pool runs jobs.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use earwitness_engines::Priority::{self, Live, Speculative};
use earwitness_engines::{EngineError, Job, Pool, PoolLoad};
use tokio::sync::oneshot;

fn pool(workers: usize) -> Pool {
    Pool::new(workers.try_into().unwrap()).unwrap()
}

/// The names of the jobs that ran, in order.
#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<&'static str>>>);

impl Log {
    fn submit(&self, pool: &Pool, priority: Priority, name: &'static str) -> Job<()> {
        let log = self.clone();
        pool.submit(priority, move |_| {
            log.0.lock().unwrap().push(name);
            Ok(Break(()))
        })
    }

    fn names(&self) -> Vec<&'static str> {
        self.0.lock().unwrap().clone()
    }
}

/// Holds a worker in a job's first step until the sender is dropped. Its second step logs "held".
async fn hold(pool: &Pool, priority: Priority, log: &Log) -> (mpsc::Sender<()>, Job<()>) {
    let ((release, released), (started, running)) = (mpsc::channel(), oneshot::channel());
    let (mut started, log) = (Some(started), log.clone());
    let job = pool.submit(priority, move |_| {
        let Some(started) = started.take() else {
            log.0.lock().unwrap().push("held");
            return Ok(Break(()));
        };
        started.send(()).unwrap();
        released.recv().unwrap_err();
        Ok(Continue(()))
    });
    running.await.unwrap();
    (release, job)
}

#[tokio::test]
async fn live_jobs_run_first_even_between_the_steps_of_a_speculative_one() {
    let (pool, log) = (pool(1), Log::default());
    let (release, _held) = hold(&pool, Speculative, &log).await;
    let last = log.submit(&pool, Speculative, "guess");
    let _live = [log.submit(&pool, Live, "first"), log.submit(&pool, Live, "second")];
    assert_eq!(pool.load(), PoolLoad { workers: 1, running: 1, queued_live: 2, queued_speculative: 1 });
    drop(release);
    last.await.unwrap();
    assert_eq!(log.names(), ["first", "second", "held", "guess"]);
}

#[tokio::test]
async fn a_new_live_job_goes_ahead_of_the_rest_of_a_long_one() {
    let (pool, log) = (pool(1), Log::default());
    let (release, held) = hold(&pool, Live, &log).await;
    let _new = log.submit(&pool, Live, "new");
    drop(release);
    held.await.unwrap();
    assert_eq!(log.names(), ["new", "held"]);
}

#[tokio::test]
async fn speculative_jobs_leave_a_worker_free_until_they_are_promoted() {
    let (pool, log) = (pool(2), Log::default());
    let _held = hold(&pool, Speculative, &log).await;
    let (_waiting, wanted) = (log.submit(&pool, Speculative, "waiting"), log.submit(&pool, Speculative, "wanted"));
    log.submit(&pool, Live, "live").await.unwrap();
    assert_eq!(pool.load().queued_speculative, 2);

    wanted.promoter().promote();
    wanted.await.unwrap();
    assert_eq!(log.names(), ["live", "wanted"]);
}

#[tokio::test]
async fn a_job_counts_as_delayed_only_from_when_someone_waits_for_it() {
    let (pool, log) = (pool(1), Log::default());
    let (release, held) = hold(&pool, Live, &log).await;
    let guess = log.submit(&pool, Speculative, "guess");
    tokio::time::sleep(Duration::from_millis(20)).await;
    assert_eq!(pool.work().delay, Duration::ZERO);

    let promoted = Instant::now();
    guess.promoter().promote();
    tokio::time::sleep(Duration::from_millis(5)).await;
    let delay = pool.work().delay;
    assert!(delay >= Duration::from_millis(5) && delay <= promoted.elapsed(), "{delay:?}");
    drop(release);
    guess.await.unwrap();
    held.await.unwrap();
    let work = pool.work();
    assert!(work.live > Duration::ZERO && (work.speculative + work.delay).is_zero(), "{work:?}");
}

#[tokio::test]
async fn a_dropped_job_is_skipped_and_one_under_way_stops() {
    let (pool, log) = (pool(1), Log::default());
    let (release, held) = hold(&pool, Live, &log).await;
    let dropped = log.submit(&pool, Live, "dropped");
    let _promoter = dropped.promoter();
    drop((dropped, held, release));
    log.submit(&pool, Speculative, "kept").await.unwrap();
    assert_eq!(log.names(), ["kept"]);
}

#[tokio::test]
async fn a_running_step_can_see_that_it_was_cancelled() {
    let (pool, (started, running)) = (pool(1), mpsc::channel());
    let endless = pool.submit(Live, move |worker| {
        started.send(()).unwrap();
        while !worker.is_cancelled() {
            std::thread::yield_now();
        }
        Ok(Break(()))
    });
    running.recv().unwrap();
    drop(endless);
    assert_eq!(pool.submit(Live, |_| Ok(Break(7))).await, Ok(7));
}

#[tokio::test]
async fn a_full_queue_refuses_new_jobs_of_its_own_priority_only() {
    let (pool, log) = (pool(1), Log::default());
    let (release, _held) = hold(&pool, Live, &log).await;
    let mut queued = Vec::new();
    for priority in [Speculative, Live] {
        queued.extend((0..Pool::QUEUE_LIMIT).map(|_| log.submit(&pool, priority, "queued")));
        assert_eq!(log.submit(&pool, priority, "refused").await, Err(EngineError::Overloaded));
    }
    drop(release);
    for job in queued {
        assert_eq!(job.await, Ok(()));
    }
}

#[tokio::test]
async fn a_panic_costs_only_its_own_job() {
    let pool = pool(1);
    assert_eq!(pool.submit::<()>(Speculative, |_| panic!("a bug")).await, Err(EngineError::Panicked));
    assert_eq!(pool.submit(Speculative, |_| Ok(Break(7))).await, Ok(7));
}

#[tokio::test]
async fn dropping_the_pool_fails_the_jobs_that_wait() {
    let (pool, log) = (pool(1), Log::default());
    let (release, _held) = hold(&pool, Live, &log).await;
    let waiting = log.submit(&pool, Live, "waiting");
    drop((pool, release));
    assert_eq!(waiting.await, Err(EngineError::ShutDown));
}
