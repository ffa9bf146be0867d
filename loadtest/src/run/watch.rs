//! A sample of the run, and of the server's process, each second.

use std::fs;

use serde::Serialize;
use tokio::task::spawn_blocking;

use super::Run;

/// Linux reports CPU time in these, on every architecture that the server runs on.
const TICKS_PER_SECOND: f64 = 100.0;

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Sample {
    pub seconds: f64,
    pub live_calls: u64,
    pub reply_p50_ms: Option<f64>,
    pub reply_p95_ms: Option<f64>,
    /// The latest that the generator woke for a frame.
    pub late_ms: f64,
    pub generator_cpu_seconds: Option<f64>,
    pub server: Option<Usage>,
    pub server_tasks: Option<f64>,
}

/// What a process holds.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Usage {
    pub cpu_seconds: f64,
    pub memory_mib: f64,
    /// Sockets included.
    pub open_files: usize,
    pub sockets: usize,
}

impl Usage {
    pub fn of(pid: u32) -> Option<Self> {
        let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
        let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"))?;
        let files = fs::read_dir(format!("/proc/{pid}/fd")).ok()?.flatten().flat_map(|file| fs::read_link(file.path()));
        let files: Vec<_> = files.collect();
        Some(Self {
            cpu_seconds: cpu_seconds(pid)?,
            memory_mib: resident.trim().parse::<f64>().ok()? / 1024.0,
            open_files: files.len(),
            sockets: files.iter().filter(|file| file.to_string_lossy().starts_with("socket:")).count(),
        })
    }
}

fn cpu_seconds(pid: u32) -> Option<f64> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    // User and system time are the 12th and 13th fields after the name, which may itself hold anything.
    let times = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    Some(times.map(|ticks| ticks.parse::<f64>().ok()).sum::<Option<f64>>()? / TICKS_PER_SECOND)
}

impl Sample {
    pub(super) async fn take(run: &Run) -> Self {
        let pid = run.load.pid;
        let server_tasks = run.load.target.tasks().await;
        let usage = spawn_blocking(move || (pid.and_then(Usage::of), cpu_seconds(std::process::id())));
        let (server, generator_cpu_seconds) = usage.await.unwrap_or_default();
        let mut tally = run.tally();
        let [reply_p50_ms, reply_p95_ms] = [50.0, 95.0].map(|percent| tally.recent_replies.percentile(percent));
        tally.recent_replies.reset();
        Self {
            seconds: run.started.elapsed().as_secs_f64(),
            live_calls: tally.live,
            reply_p50_ms,
            reply_p95_ms,
            late_ms: std::mem::take(&mut tally.recent_lateness).as_secs_f64() * 1000.0,
            generator_cpu_seconds,
            server,
            server_tasks,
        }
    }
}
