//! The `loadtest` command, as its users run it.

mod bad_servers;
mod mistakes;
mod real_server;
mod support;
