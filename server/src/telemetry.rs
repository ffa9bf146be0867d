//! Where logs and spans go.

use std::io;

use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::{
    ExporterBuildError, OTEL_EXPORTER_OTLP_ENDPOINT, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT, SpanExporter,
};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;
use serde::Deserialize;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::{FilterExt, Targets, filter_fn};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{Layer, fmt};

use crate::config::variable;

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

/// Sends the last spans when it is dropped.
pub(crate) struct Spans(Option<SdkTracerProvider>);

impl Drop for Spans {
    fn drop(&mut self) {
        // The exporter logs its own failures.
        _ = self.0.as_ref().map(SdkTracerProvider::shutdown);
    }
}

/// Sends logs to standard error for the rest of the process's life, and spans to a collector if one is named.
pub(crate) fn start(settings: LogSettings) -> Result<Spans, ExporterBuildError> {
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
    let our_spans =
        filter_fn(|it| it.is_span() && it.target().starts_with(OURS)).with_max_level_hint(LevelFilter::INFO);
    let collector = collector()?;
    let spans = collector.as_ref().map(|collector| {
        let layer = tracing_opentelemetry::layer().with_tracer(collector.tracer(OURS));
        layer
            .with_location(false)
            .with_threads(false)
            .with_tracked_inactivity(false)
            .with_filter(our_spans.clone())
            .boxed()
    });
    let layers: Vec<_> = spans.into_iter().chain([lines.with_filter(events.or(our_spans)).boxed()]).collect();
    tracing_subscriber::registry().with(layers).init();
    Ok(Spans(collector))
}

/// OpenTelemetry's usual variables set it up. A thread of its own sends spans in batches, and drops them if it falls
/// behind.
fn collector() -> Result<Option<SdkTracerProvider>, ExporterBuildError> {
    if variable(OTEL_EXPORTER_OTLP_ENDPOINT).or_else(|| variable(OTEL_EXPORTER_OTLP_TRACES_ENDPOINT)).is_none() {
        return Ok(None);
    }
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let service = Resource::builder().with_service_name(variable("OTEL_SERVICE_NAME").unwrap_or(OURS.into()));
    let exporter = SpanExporter::builder().with_http().build()?;
    Ok(Some(SdkTracerProvider::builder().with_resource(service.build()).with_batch_exporter(exporter).build()))
}
