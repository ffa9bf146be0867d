//! The server and its command line, as users meet them.

mod agents;
mod api;
mod calls;
mod client;
mod command;
mod console;
mod crashes;
mod demo;
mod doctor;
mod goals;
mod japanese;
#[cfg(feature = "livekit")]
mod livekit;
mod metrics;
mod nodes;
mod outages;
mod overload;
mod owner;
mod placing;
mod real_line;
mod receiver;
mod recordings;
mod released;
mod routes;
mod serve;
mod serving;
mod setup;
mod simulator;
mod support;
mod tls_proxy;
mod transcribe;
mod transcripts;
mod vendors;
mod webhooks;
