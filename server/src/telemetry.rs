//! Where logs and spans go.

use std::io;

use serde::Deserialize;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::{FilterExt, Targets, filter_fn};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{Layer, fmt};

/// The start of every target in our own crates.
const OURS: &str = "earwitness";

/// The `[log]` table.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LogSettings {
    /// How lines are written.
    pub format: LogFormat,
    /// The least that is worth a line.
    pub level: LogLevel,
}

/// How log lines are written.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    /// For people.
    #[default]
    Text,
    /// One object a line.
    Json,
}

/// The least that is worth a log line.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogLevel {
    /// What cost a call or its record.
    Error,
    /// Also refusals and faults.
    Warn,
    /// Also each call's start and end.
    #[default]
    Info,
    /// Also each reply's times.
    Debug,
}

/// Sends logs to standard error, for the rest of the process's life.
pub(crate) fn start(settings: LogSettings) {
    let level = match settings.level {
        LogLevel::Error => LevelFilter::ERROR,
        LogLevel::Warn => LevelFilter::WARN,
        LogLevel::Info => LevelFilter::INFO,
        LogLevel::Debug => LevelFilter::DEBUG,
    };
    let lines = fmt::layer().with_writer(io::stderr).with_target(false);
    let lines = match settings.format {
        LogFormat::Text => lines.boxed(),
        LogFormat::Json => lines.json().flatten_event(true).with_current_span(false).boxed(),
    };
    // Libraries' debug lines hold what they send, which can be a secret or speech.
    let events = Targets::new().with_target(OURS, level).with_default(level.min(LevelFilter::INFO));
    // At any level, a line says which call it is about.
    let our_spans = filter_fn(|it| it.is_span() && it.target().starts_with(OURS));
    tracing_subscriber::registry().with(lines.with_filter(events.or(our_spans))).init();
}
