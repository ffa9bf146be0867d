//! A real-time media server for AI phone calls that proves what was agreed.
//!
//! This crate wires the others together. A [`Server`] answers carriers' calls and places those that its API accepts.
//! Each call runs on its own task with the shared [`Engines`], and its event log and recording go to the [`Store`].

mod accounts;
mod admission;
mod agents;
mod api;
mod carriers;
pub mod cli;
mod config;
mod console;
mod desk;
mod dialler;
mod doctor;
mod engines;
mod job;
mod metrics;
mod owner;
mod policy;
mod practice;
mod recording;
mod rehearsal;
mod rendering;
mod server;
mod session;
mod sockets;
mod speech_cache;
mod switchboard;
mod telemetry;
mod tunnel;
mod upkeep;
mod webhooks;

pub use agents::AgentSettings;
pub use config::{Config, ConfigError};
pub use earwitness_sip_bridge::twilio::Settings as TwilioSettings;
pub use earwitness_store::{Store, StoreError};
pub use engines::{EngineSettings, Engines};
pub use job::{Answering, Job, JobError};
pub use owner::{Contact, Contacts, PathSecret};
pub use policy::{CallingHours, Country, DiallingSettings};
pub use recording::{Channel, Recording, RecordingError};
pub use rehearsal::{FarEnd, Rehearsal, RehearsalError, Rehearsed, Stage, Telephone};
pub use server::{ServeError, Server};
pub use switchboard::Notice;
pub use telemetry::{LogFormat, LogLevel, LogSettings};
pub use webhooks::WebhookError;
