//! A real-time media server for AI phone calls that proves what was agreed.
//!
//! This crate wires the others together: carriers' legs come in through a [`Server`], each call runs
//! on its own task with the shared [`Engines`], and its event log and recording go to the [`Store`].

pub mod cli;
mod config;
mod engines;
mod http;
mod metrics;
mod recording;
mod rehearsal;
mod server;
mod session;
mod speech_cache;
mod store;
mod switchboard;
mod tunnel;

pub use config::{Config, ConfigError, EngineSettings, TwilioSettings};
pub use engines::Engines;
pub use recording::{Channel, Recording, RecordingError};
pub use rehearsal::{Rehearsal, RehearsalError, Rehearsed, Stage};
pub use server::{ServeError, Server};
pub use store::{Store, StoreError};
pub use switchboard::{Job, JobError, Notice};
