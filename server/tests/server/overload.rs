//! How many calls a node takes.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use earwitness::Engines;
use earwitness_engines::{Job, Pool, Priority, Recogniser, Transcript};
use earwitness_media_core::Audio;
use earwitness_sip_bridge::twilio::{StandIn, StandInError};
use rustix::time::{ClockId, clock_gettime};

use crate::client::eventually;
use crate::support::{CONTRACT, Hum, Rig, hold_on, stand_in};

/// Its first job takes this much processor time, however busy the machine is.
struct Costly(Pool, Duration, AtomicBool);

impl Recogniser for Costly {
    fn name(&self) -> &str {
        "costly"
    }

    fn recognise(&self, _: Audio, _: Option<&str>, priority: Priority) -> Job<Transcript> {
        let cost = if self.2.swap(true, Relaxed) { Duration::ZERO } else { self.1 };
        self.0.submit(priority, move |_| {
            let spent = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap();
            let until = spent() + cost;
            while spent() < until {}
            Ok(ControlFlow::Break(Transcript::default()))
        })
    }
}

async fn with_turns_that_cost(cost: Duration) -> (Rig, Pool) {
    let (rig, pool) = (Rig::loading(CONTRACT, |_| {}).await, Pool::new(NonZeroUsize::MIN).unwrap());
    let ear = Arc::new(Costly(pool.clone(), cost, false.into()));
    rig.server.open(Engines::new(ear, Arc::new(Hum), pool.clone())).await;
    (rig, pool)
}

/// How many of `calls` that ring at once are taken. The rest must get a busy signal.
async fn burst(rig: &Rig, calls: usize) -> usize {
    let twilio = stand_in(rig.server.webhook().as_str());
    let rings = (0..calls).map(async |_| twilio.post_webhook(&StandIn::new_call()).await);
    let answers = futures_util::future::join_all(rings).await;
    assert!(answers.iter().all(|answer| matches!(answer, Ok(_) | Err(StandInError::Busy))));
    answers.iter().flatten().count()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_burst_is_held_to_what_the_engines_were_measured_to_carry() {
    let (slow, _) = with_turns_that_cost(Duration::from_millis(1000)).await;
    let limit = slow.metric("calls_limit").await;
    assert!((1.0..5.0).contains(&limit), "{limit}");
    assert_eq!(burst(&slow, 12).await as f64, limit);
    assert_eq!(slow.metric("refusals_total{reason=\"inference\"}").await, 12.0 - limit);
    assert_eq!(slow.get("/readyz", None).await.0, 200, "a full node still answers, so that callers hear busy");

    let (quick, _) = with_turns_that_cost(Duration::from_millis(50)).await;
    assert_eq!(burst(&quick, 12).await, 12);
}

#[tokio::test(flavor = "multi_thread")]
async fn calls_are_refused_while_live_work_waits_and_taken_again_once_it_has_run() {
    let (rig, pool) = with_turns_that_cost(Duration::ZERO).await;
    for _ in 0..4 {
        tokio::spawn(hold_on(rig.dial().await.unwrap()));
    }
    let (release, released) = mpsc::channel::<()>();
    let _blocking = pool.submit(Priority::Live, move |_| Ok(ControlFlow::Break(released.recv().is_ok())));
    let _waiting = pool.submit(Priority::Live, |_| Ok(ControlFlow::Break(())));
    eventually("the limit to fall", async || (rig.metric("calls_limit").await == 4.0).then_some(())).await;
    assert_eq!(burst(&rig, 1).await, 0);
    drop(release);
    eventually("a call to be taken", async || rig.dial().await.ok()).await;
}
