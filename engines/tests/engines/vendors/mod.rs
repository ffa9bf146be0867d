//! The conformance suites: every cloud engine of a kind passes the same tests, against the vendors' stand-ins.

mod config;
mod recognisers;
mod voices;

use std::num::NonZeroUsize;
use std::time::Duration;

use earwitness_engines::stand_in::StandIn;
use earwitness_engines::{Choice, Loader, Pool, Reading, Readings};
use futures_util::FutureExt;

/// Long enough for a loaded machine. Tests of stalls set less.
const PATIENCE_MS: u64 = 6_000;

/// Runs each of `tests` once for each engine, which it is given by name.
macro_rules! conformance {
    ($tests:tt for $($module:ident: $name:expr),+ $(,)?) => {
        $(mod $module { crate::vendors::conformance!(@each $tests $name); })+
    };
    (@each [$($test:ident),+ $(,)?] $name:expr) => {
        $(#[tokio::test] async fn $test() { super::$test($name).await })+
    };
}
pub(crate) use conformance;

fn loader() -> Loader {
    Loader::new(crate::store(), Pool::new(NonZeroUsize::MIN).unwrap())
}

/// Tests set a `price` of one dollar for each second or character, so that the bill is the count.
fn choice(vendor: &StandIn, name: &str, price: f64) -> Choice {
    Choice { patience_ms: Some(PATIENCE_MS), price: Some(price), ..vendor.choice(name) }
}

/// What the call has been charged since this was last asked, and the faults in its log.
fn bill(readings: &mut Readings) -> (f64, Vec<String>) {
    let (mut total, mut faults) = (0.0, Vec::new());
    for reading in readings.next().now_or_never().unwrap_or_default() {
        match reading {
            Reading::Used { usd, .. } => total += usd,
            Reading::Fault(fault) => faults.push(fault),
        }
    }
    (total, faults)
}

async fn until(mut holds: impl FnMut() -> bool) {
    let waiting = async {
        while !holds() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), waiting).await.expect("it never came to hold");
}
