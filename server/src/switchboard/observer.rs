//! Turns one call's events into metrics, log lines and a span for each turn. None of them holds what was said.

use std::sync::Arc;

use earwitness_call::{EventKind, Said};
use earwitness_evidence::{Contract, Second, value_in};
use jiff::civil::Date;
use tracing::Span;
use tracing::field::Empty;

use crate::metrics::{Metrics, fault_of};

pub(super) struct Observer<'a> {
    metrics: &'a Metrics,
    contract: Arc<Contract>,
    today: Date,
    /// The callee's latest turn, from its first sound until the reply's.
    turn: Option<(String, Span)>,
}

impl<'a> Observer<'a> {
    pub fn new(metrics: &'a Metrics, contract: Arc<Contract>, today: Date) -> Self {
        Self { metrics, contract, today, turn: None }
    }

    /// Call it inside the call's span.
    pub fn observe(&mut self, event: &EventKind) {
        self.metrics.observe(event);
        match event {
            EventKind::CalleeStarted { turn_id, .. } => {
                let span = tracing::info_span!(
                    "turn",
                    turn_id,
                    reply_ms = Empty,
                    recognition_ms = Empty,
                    turn_end_ms = Empty,
                    speech_ms = Empty,
                );
                self.turn = Some((turn_id.clone(), span));
            }
            EventKind::Trace { trace } => {
                let Some(span) = self.close_turn(&trace.turn_id) else { return };
                let fields = ["recognition_ms", "turn_end_ms", "speech_ms"].into_iter().zip(trace.stages_ms());
                // Signed, as OpenTelemetry would make text of an unsigned number.
                fields.chain([("reply_ms", trace.ttfa_ms)]).for_each(|(name, ms)| _ = span.record(name, ms as i64));
                span.in_scope(|| tracing::debug!("replied"));
            }
            EventKind::Ignored(said) | EventKind::Machine(said) => _ = self.close_turn(&said.turn_id),
            EventKind::Final(Said { text, second: Some(Second::Heard(second)), .. }) => {
                self.metrics.second_reading(self.differ(text, second));
            }
            EventKind::CallEnded { reason, duration_ms } => {
                self.turn = None;
                Span::current().record("reason", reason.as_str());
                tracing::info!(reason = reason.as_str(), fault = fault_of(*reason), duration_ms, "call ended");
            }
            _ => {}
        }
    }

    fn close_turn(&mut self, id: &str) -> Option<Span> {
        self.turn.take_if(|(open, _)| open == id).map(|(_, span)| span)
    }

    /// Whether a number that the contract asks for is in the first reading, and not the same in the second.
    fn differ(&self, first: &str, second: &str) -> bool {
        let kinds = self.contract.required().filter_map(|field| self.contract.kind(field));
        kinds.filter(|kind| kind.is_number()).any(|kind| {
            let agrees = |heard| value_in(kind, second, self.today).is_some_and(|again| again.agrees(&heard));
            value_in(kind, first, self.today).is_some_and(|heard| !agrees(heard))
        })
    }
}
