//! What the process holds, under Prometheus's usual names. Those that come from `/proc` are there on Linux only.

use std::time::Duration;
use std::{fmt, fs};

use jiff::Timestamp;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric};
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use rustix::time::{ClockId, clock_gettime};

#[derive(Debug)]
pub(super) struct Process {
    started: Timestamp,
}

impl Process {
    pub fn new() -> Self {
        Self { started: Timestamp::now() }
    }
}

impl Collector for Process {
    fn encode(&self, mut page: DescriptorEncoder) -> fmt::Result {
        let cpu = Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).unwrap_or_default();
        put(&mut page, "process_cpu_seconds", "Processor time spent.", ConstCounter::new(cpu.as_secs_f64()))?;

        let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
        let field =
            |name| status.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse().ok());
        let (files, sockets) = open_files().unzip();
        let most_files = rlimit::Resource::NOFILE.get_soft().ok().and_then(|most| most.try_into().ok());
        for (name, help, value) in [
            ("process_start_time_seconds", "When the server started.", Some(self.started.as_second())),
            ("process_resident_memory_bytes", "Memory in use.", field("VmRSS:").map(|kib: i64| kib * 1024)),
            ("process_threads", "Threads of all kinds.", field("Threads:")),
            ("process_open_fds", "Open files, sockets included.", files),
            ("process_open_sockets", "Open sockets.", sockets),
            ("process_max_fds", "The most files that may be open.", most_files),
        ] {
            value.map_or(Ok(()), |value| put(&mut page, name, help, ConstGauge::new(value)))?;
        }
        Ok(())
    }
}

fn put(page: &mut DescriptorEncoder, name: &str, help: &str, metric: impl EncodeMetric) -> fmt::Result {
    metric.encode(page.encode_descriptor(name, help, None, metric.metric_type())?)
}

/// How many files are open, and how many of them are sockets.
fn open_files() -> Option<(i64, i64)> {
    let targets = fs::read_dir("/proc/self/fd").ok()?.flatten().flat_map(|file| fs::read_link(file.path()));
    let is_socket = targets.map(|target| target.as_os_str().as_encoded_bytes().starts_with(b"socket:"));
    Some(is_socket.fold((0, 0), |(files, sockets), is_socket| (files + 1, sockets + i64::from(is_socket))))
}
