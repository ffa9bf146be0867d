//! Times the saving of 500 live calls, on SQLite and on PostgreSQL.

use std::error::Error;
use std::fs;
use std::sync::Arc;
use std::time::{Duration, Instant};

use earwitness_call::Event;
use earwitness_evidence::Contract;
use earwitness_media_core::{MediaTime, SampleRate};
use earwitness_store::testing::Postgres;
use earwitness_store::{Live, NewCall, Settings, Store};
use futures_util::future::try_join_all;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const LIVE_CALLS: usize = 500;
const LIVE_SECONDS: u64 = 10;
/// A whole booking, which every call logs.
const LOG: &str = include_str!("../tests/store/released.jsonl");

/// This process's CPU time, where Linux gives it.
fn cpu_time() -> Option<Duration> {
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    let ticks = stat.rsplit_once(") ")?.1.split(' ').skip(11).take(2).map(|ticks| ticks.parse::<u64>().ok());
    Some(Duration::from_millis(10 * ticks.sum::<Option<u64>>()?))
}

/// Feeds live calls in real time, each with audio and an event a second.
async fn time_live(store: &Store) -> Result<()> {
    let events: Vec<Arc<Event>> = LOG.lines().map(serde_json::from_str).collect::<serde_json::Result<_>>()?;
    let (node, contract) = (store.join(Duration::from_secs(10)).await?, Arc::new(Contract::parse("{goal: table}")?));
    let new = || Live::New(Box::new(NewCall::new("sim:table", contract.clone())));
    let mut calls: Vec<_> = (0..LIVE_CALLS).map(|_| node.begin(new(), SampleRate::HZ_8000, true)).collect();
    let (mut clock, cpu) = (tokio::time::interval(Duration::from_millis(20)), cpu_time());
    for frame in 0..LIVE_SECONDS * 50 {
        clock.tick().await;
        for (place, (log, tap)) in calls.iter_mut().enumerate() {
            tap.push(MediaTime::from_millis(frame * 20), &[0.1; 160], &[0.1; 160]);
            if frame % 50 == place as u64 % 50 {
                log.append(events[frame as usize / 50].clone());
            }
        }
    }
    let used = cpu_time().zip(cpu).map(|(now, then)| (now - then) / (LIVE_CALLS as u32 * LIVE_SECONDS as u32));
    let (dropped, began) = (calls.iter().map(|(_, tap)| tap.dropped()).sum::<Duration>(), Instant::now());
    try_join_all(calls.into_iter().map(|(log, _)| {
        events[LIVE_SECONDS as usize..].iter().for_each(|event| log.append(event.clone()));
        log.finish()
    }))
    .await?;
    println!("  {LIVE_CALLS} live calls: {used:.0?} of CPU per call-second, {dropped:?} of audio dropped");
    println!("  all of them ending at once: {:.2?}", began.elapsed());
    Ok(())
}

#[tokio::main]
async fn main() -> Result<()> {
    let postgres = Postgres::start_durable();
    for (name, database_url) in [("SQLite", None), ("PostgreSQL", Some(postgres.url()))] {
        println!("{name}");
        let folder = tempfile::tempdir()?;
        time_live(&Store::open(folder.path(), &Settings { database_url, ..Settings::default() }).await?).await?;
    }
    Ok(())
}
