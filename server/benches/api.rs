//! Times getting, listing and searching calls, and `GET /v1/latency`, over HTTP among 100,000 stored calls, on SQLite and on PostgreSQL.
//!
//! It fails if any 95th percentile is over 20 ms. It needs about 2 GB in the temporary folder. An argument names
//! another `earwitness` binary to time.

use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use earwitness_store::testing::Postgres;
use earwitness_store::{EVENTS, Scope, Settings, Store, Trial, new_call_id};
use serde_json::Value as Json;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

const CALLS: usize = 100_000;
const SAMPLES: usize = 100;
const LIMIT: Duration = Duration::from_millis(20);
/// A whole booking, whose contract and 10 kB verdict every stored call gets.
const LOG: &str = include_str!("../../store/tests/store/released.jsonl");
const REPLIES: &str = "[[210,40,3],[180,0,2],[260,310,4],[190,20,2],[240,0,3],[200,60,2]]";

/// Stores one real call, and copies it with a spread of numbers and endings. A third are the `trial` token's.
async fn fill(store: &Store, url: &str, trial: &str) -> Result<()> {
    let folder = store.folder(&new_call_id());
    fs::create_dir(&folder)?;
    fs::write(folder.join(EVENTS), LOG)?;
    store.import().await?;
    let copies = format!(
        "WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < {CALLS})
         INSERT INTO calls (id, status, direction, to_number, number, token_id, due_at, created_at, end_reason, outcome)
         SELECT 'call_' || n, 'ended', CASE WHEN n % 4 = 0 THEN 'inbound' ELSE 'outbound' END,
            '+1415555' || (n % 5000), '+1415555' || (n % 5000), CASE WHEN n % 3 = 0 THEN '{trial}' END, n, n,
            CASE WHEN n % 1000 = 0 THEN 'server_lost' WHEN n % 5 = 0 THEN 'no_answer' ELSE 'agent_hangup' END,
            CASE WHEN n % 5 = 0 THEN 'failed' ELSE 'completed' END FROM copies;
         INSERT INTO documents (call_id, contract, options, result)
         SELECT c.id, d.contract, d.options, d.result FROM calls c, (SELECT * FROM documents LIMIT 1) d WHERE c.id <> d.call_id;
         INSERT INTO digests (call_id, created_at, words, replies)
         SELECT c.id, c.created_at, d.words || ' ' || c.number, '{REPLIES}'
         FROM calls c, (SELECT * FROM digests LIMIT 1) d WHERE c.id <> d.call_id"
    );
    let mut connection = AnyConnection::connect(url).await?;
    connection.execute(AssertSqlSafe(copies)).await?;
    // Both databases do this by themselves as a table grows.
    let settle = if url.starts_with("sqlite") { "PRAGMA wal_checkpoint(TRUNCATE)" } else { "VACUUM ANALYZE" };
    connection.execute(settle).await?;
    Ok(())
}

/// Runs `earwitness serve` until it is dropped, and returns its address once it is ready.
async fn serve(data: &Path, database_url: Option<String>) -> Result<(Child, String)> {
    let binary = env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let mut command = Command::new(binary.as_deref().unwrap_or(env!("CARGO_BIN_EXE_earwitness")));
    let is_kept = |name: &str| !name.starts_with("EARWITNESS_") || name == "EARWITNESS_MODELS_DIR";
    command.env_clear().envs(env::vars().filter(|(name, _)| is_kept(name)));
    command.env("EARWITNESS_DATA_DIR", data).env("EARWITNESS_DATABASE_URL", database_url.unwrap_or_default());
    let mut server =
        command.args(["serve", "--listen", "127.0.0.1:0"]).stderr(Stdio::piped()).kill_on_drop(true).spawn()?;
    let mut log = BufReader::new(server.stderr.take().context("it has a log")?).lines();
    while let Some(line) = log.next_line().await? {
        if let Some(address) = line.split_once("POST ").and_then(|(_, url)| url.strip_suffix("/twilio/voice")) {
            tokio::spawn(async move { tokio::io::copy(&mut log.into_inner(), &mut tokio::io::sink()).await });
            return Ok((server, address.into()));
        }
    }
    bail!("the server did not start")
}

/// Prints how long each request takes to its last byte, and returns whether all are within the limit.
async fn measure(database_url: Option<String>) -> Result<bool> {
    let data = tempfile::tempdir()?;
    let url = database_url.clone().unwrap_or(format!("sqlite://{}/earwitness.db", data.path().display()));
    let store =
        Store::open(data.path(), &Settings { database_url: database_url.clone(), ..Settings::default() }).await?;
    // Stored tokens, since each of their requests costs one more query.
    let scope = Scope::Trial(Trial { calls: 1, minutes: 1, numbers: vec!["sim:".into()], until: jiff::Timestamp::MAX });
    let (read, unused) =
        (store.create_token("a", Scope::Read).await?.1, store.create_token("b", scope.clone()).await?.1);
    let (token, trial) = store.create_token("c", scope).await?;
    fill(&store, &url, &token.id).await?;

    let (_server, address) = serve(data.path(), database_url).await?;
    #[allow(deprecated, reason = "it is the provider that the server uses")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let (http, mut quick) = (reqwest::Client::builder().no_proxy().build()?, true);
    for (name, token, path, expected) in [
        ("get", &read, "calls/call_{n}", 1),
        ("list, first page", &read, "calls", 20),
        ("list, any page", &read, "calls?cursor={n}.call_{n}", 20),
        ("list, any page of 100", &read, "calls?limit=100&cursor={n}.call_{n}", 100),
        ("list, one number", &read, "calls?status=ended&number=%2B141555542", 20),
        ("list, a status that none has", &read, "calls?status=live", 0),
        ("list, a rare ending", &read, "calls?endReason=server_lost", 20),
        ("list, two common values, never together", &read, "calls?endReason=no_answer&outcome=completed", 0),
        ("list, a trial's, by two filters", &trial, "calls?direction=inbound&outcome=completed", 20),
        ("list, a trial's that has none", &unused, "calls?outcome=completed", 0),
        ("search, a word that all have", &read, "calls?q=table&outcome=completed&cursor={n}.call_{n}", 20),
        ("search, a word that none has", &read, "calls?q=zebra&cursor={n}.call_{n}", 0),
        ("latency, the latest 2,000 calls", &read, "latency", 0),
    ] {
        let mut times = Vec::new();
        for sample in 1..=SAMPLES {
            let path = path.replace("{n}", &(sample * 7919 % (CALLS - 1000) + 1000).to_string());
            let request = http.get(format!("{address}/v1/{path}")).bearer_auth(token);
            let began = Instant::now();
            let body = request.send().await?.error_for_status()?.bytes().await?;
            times.push(began.elapsed());
            let body: Json = serde_json::from_slice(&body)?;
            let calls = body["items"].as_array().map_or(std::slice::from_ref(&body), Vec::as_slice);
            ensure!(calls.iter().filter(|call| call["result"]["complete"] == true).count() == expected, "{name}");
            ensure!(path != "latency" || body["calls"] == 2000, "{name}");
        }
        times.sort();
        let (median, p95) = (times[SAMPLES / 2], times[SAMPLES * 95 / 100 - 1]);
        println!("  {name:44} p50 {median:>8.2?}   p95 {p95:>8.2?}");
        quick &= p95 <= LIMIT;
    }
    Ok(quick)
}

#[tokio::main]
async fn main() -> Result<()> {
    println!("{CALLS} calls in SQLite");
    let sqlite = measure(None).await?;
    println!("{CALLS} calls in PostgreSQL");
    let postgres = Postgres::start_durable();
    ensure!(measure(Some(postgres.url())).await? && sqlite, "a read took over {LIMIT:?}");
    Ok(())
}
