//! Times `get` and `list` among 100,000 stored calls, and the saving of 500 live ones, on SQLite and on PostgreSQL.
//!
//! It fails if any 95th percentile is over 20 ms. It needs about 2 GB in the temporary folder.

use std::error::Error;
use std::fs;
use std::sync::Arc;
use std::time::{Duration, Instant};

use earwitness_call::{EndReason, Event};
use earwitness_evidence::{Contract, Status as Outcome};
use earwitness_media_core::{MediaTime, SampleRate};
use earwitness_store::testing::Postgres;
use earwitness_store::{Direction, EVENTS, Filter, Live, NewCall, Settings, Status, Store, new_call_id};
use futures_util::future::try_join_all;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const CALLS: usize = 100_000;
const PAGE: u32 = 50;
const SAMPLES: usize = 60;
const LIMIT: Duration = Duration::from_millis(20);
const LIVE_CALLS: usize = 500;
const LIVE_SECONDS: u64 = 10;
/// A whole booking, whose contract and verdict every stored call gets.
const LOG: &str = include_str!("../tests/store/released.jsonl");

/// Stores one real call, and copies it with a spread of numbers, tokens and endings.
async fn fill(store: &Store, url: &str) -> Result<()> {
    let folder = store.folder(&new_call_id());
    fs::create_dir(&folder)?;
    fs::write(folder.join(EVENTS), LOG)?;
    store.import().await?;
    let copies = format!(
        "WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < {CALLS})
         INSERT INTO calls (id, status, direction, to_number, number, token_id, due_at, created_at, end_reason, outcome)
         SELECT 'call_' || n, 'ended', CASE WHEN n % 4 = 0 THEN 'inbound' ELSE 'outbound' END,
            '+1415555' || (n % 5000), '+1415555' || (n % 5000), 'tok_' || (n % 3), n, n,
            CASE WHEN n % 1000 = 0 THEN 'server_lost' WHEN n % 5 = 0 THEN 'no_answer' ELSE 'agent_hangup' END,
            CASE WHEN n % 5 = 0 THEN 'failed' ELSE 'completed' END FROM copies;
         INSERT INTO documents (call_id, contract, options, result)
         SELECT c.id, d.contract, d.options, d.result FROM calls c, (SELECT * FROM documents LIMIT 1) d WHERE c.id <> d.call_id"
    );
    let mut connection = AnyConnection::connect(url).await?;
    connection.execute(AssertSqlSafe(copies)).await?;
    // PostgreSQL does this by itself as a table grows.
    connection
        .execute(if url.starts_with("sqlite") { "PRAGMA wal_checkpoint(TRUNCATE)" } else { "VACUUM ANALYZE" })
        .await?;
    Ok(())
}

/// Prints the times of `read`, which is given the number of a call and returns how many it found.
async fn time(name: &str, expected: usize, read: impl AsyncFn(usize) -> Result<usize>) -> Result<bool> {
    let mut times = Vec::new();
    for sample in 1..=SAMPLES {
        let began = Instant::now();
        assert_eq!(read(sample * 7919 % (CALLS - 1000) + 1000).await?, expected, "{name}");
        times.push(began.elapsed());
    }
    times.sort();
    let (median, p95) = (times[SAMPLES / 2], times[SAMPLES * 95 / 100 - 1]);
    println!("  {name:44} p50 {median:>8.2?}   p95 {p95:>8.2?}");
    Ok(p95 <= LIMIT)
}

async fn time_reads(store: &Store) -> Result<bool> {
    let (all, page) = (Filter::default, PAGE as usize);
    let list = async |filter: &Filter, cursor: Option<&str>| Ok(store.list(filter, cursor, PAGE).await?.items.len());
    let mut quick = time("get", 1, async |n| Ok(store.get(&format!("call_{n}")).await?.result.iter().count())).await?;
    quick &= time("list, first page", page, async |_| list(&all(), None).await).await?;
    quick &= time("list, deep page", page, async |n| list(&all(), Some(&format!("{n}.call_{n}"))).await).await?;
    let (ended, completed) = (Some(Status::Ended), Some(Outcome::Completed));
    let filters = [
        ("one number", 20, Filter { number: Some("+141555542".into()), status: ended, ..all() }),
        ("a status that none has", 0, Filter { status: Some(Status::Live), ..all() }),
        ("a rare ending", page, Filter { end_reason: Some(EndReason::ServerLost), ..all() }),
        (
            "token, direction and outcome",
            page,
            Filter { token_id: Some("tok_1".into()), direction: Some(Direction::Inbound), outcome: completed, ..all() },
        ),
        (
            "two common values, never together",
            0,
            Filter { end_reason: Some(EndReason::NoAnswer), outcome: completed, ..all() },
        ),
        (
            "a common outcome, an unused token",
            0,
            Filter { token_id: Some("tok_9".into()), outcome: completed, ..all() },
        ),
    ];
    for (name, expected, filter) in filters {
        quick &= time(&format!("list, {name}"), expected, async |_| list(&filter, None).await).await?;
    }
    Ok(quick)
}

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
    let (postgres, folders) = (Postgres::start_durable(), [tempfile::tempdir()?, tempfile::tempdir()?]);
    let mut stores = Vec::new();
    for ((name, database_url), folder) in
        [("SQLite", None), ("PostgreSQL", Some(postgres.url()))].into_iter().zip(&folders)
    {
        println!("Storing {CALLS} calls in {name}.");
        let url = database_url.clone().unwrap_or(format!("sqlite://{}/earwitness.db", folder.path().display()));
        let store = Store::open(folder.path(), &Settings { database_url, ..Settings::default() }).await?;
        fill(&store, &url).await?;
        stores.push((name, store));
    }
    println!("Waiting for the disk to settle.");
    tokio::time::sleep(Duration::from_secs(3)).await;
    let mut quick = true;
    for (name, store) in &stores {
        println!("{name}");
        quick &= time_reads(store).await?;
    }
    for (name, store) in &stores {
        println!("{name}");
        time_live(store).await?;
    }
    if quick { Ok(()) } else { Err(format!("a read took over {LIMIT:?}").into()) }
}
