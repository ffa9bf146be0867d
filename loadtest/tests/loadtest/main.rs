//! The `loadtest` command, as its users run it.

mod bad_servers;
mod cluster;
mod mistakes;
mod real_server;
mod support;
mod telemetry;
