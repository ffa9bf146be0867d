//! Writes the engine's state out as a [`Verdict`].

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::{Map, Value as Json};

use super::Engine;
use super::record::{NodeId, Relation};
use super::state::{FieldState, Open, Reason};
use crate::document::{Connection, Source};
use crate::value::{Kind, Value};
use crate::verdict::{Breach, Confidence, Constraints, Edge, Evidence, Graph, OpenField, Status, Superseded, Verdict};

/// The semantic scores of a value in so many words, of a yes to one, and of an ambiguous one.
const STATED: f64 = 0.95;
const AGREED: f64 = 0.9;
const AMBIGUOUS: f64 = 0.5;

impl Engine {
    /// The verdict on the call so far. Only one whose `connection` has completed can be complete.
    pub fn verdict(&self, connection: Connection) -> Verdict {
        let mut fields = Map::new();
        let (mut currency, mut violations) = (None, Vec::new());
        let mut verified = vec![false; self.record.nodes.len()];
        for (index, slot) in self.slots.iter().enumerate() {
            let Ok(value) = self.value(index) else { continue };
            if let (Value::Price { currency: named, .. }, "price") = (&value, slot.name.as_str()) {
                currency = *named;
            }
            violations.extend(self.contract.violations(&slot.name, &value).into_iter().map(|violation| Breach {
                actual: violation.actual.to_json(),
                field: violation.field,
                rule: violation.rule,
                expected: violation.expected,
            }));
            fields.insert(slot.name.clone(), value.to_json());
            let node = match slot.kind {
                Kind::Confirmed => self.confirmation().ok(),
                _ => slot.agreed.as_ref().map(|claim| claim.node),
            };
            for node in node.into_iter().chain(node.and_then(|node| self.record.nodes[node].agreed_by)) {
                verified[node] = true;
            }
        }
        self.answering_nodes().iter().for_each(|&node| verified[node] = true);
        // The callee's own clear statement of a settled value supports it too.
        for (node, verified) in self.record.nodes.iter().zip(&mut verified) {
            let settled = fields.get(&self.slots[node.slot].name).filter(|_| node.slot != self.confirmed);
            let same =
                settled.is_some_and(|settled| node.value.as_ref().is_some_and(|value| value.to_json() == *settled));
            *verified |=
                same && node.explicit && node.utterance.source == Source::Callee && !self.is_unclear(&node.utterance);
        }
        let unsettled = |name: &&str| !fields.contains_key(*name);
        let missing: Vec<String> = self.contract.required().filter(unsettled).map(str::to_owned).collect();
        let unknown: Vec<String> =
            self.contract.constraints.keys().map(String::as_str).filter(unsettled).map(str::to_owned).collect();
        let open = missing.iter().chain(&unknown).filter_map(|name| match self.field(name) {
            FieldState::Open(open) => Some((name.clone(), written(open))),
            FieldState::Settled(_) => None,
        });
        // Free conversation requires nothing, but somebody must have taken part.
        let has_callee = self.floor.callee_turn > 0 || self.contract.required().next().is_some();
        let status = match connection {
            Connection::Failed => Status::Failed,
            _ if !violations.is_empty() => Status::ConstraintViolation,
            Connection::Completed if missing.is_empty() && has_callee => Status::Completed,
            _ => Status::Incomplete,
        };
        let evidence = self.evidence(&verified, &fields);
        let edges = self.record.edges.iter().map(|&(from, to, relation)| Edge { from: id(from), to: id(to), relation });
        Verdict {
            status,
            complete: status == Status::Completed,
            open: open.collect(),
            confidence: self.confidence(&evidence),
            constraints: Constraints { satisfied: violations.is_empty(), violations, unknown },
            history: self.history(&evidence),
            graph: Graph { nodes: evidence.clone(), edges: edges.collect() },
            intake: self.intake.clone(),
            fields,
            currency,
            missing,
            evidence,
        }
    }

    fn evidence(&self, verified: &[bool], fields: &Map<String, Json>) -> Vec<Evidence> {
        let mut evidence: Vec<Evidence> = Vec::with_capacity(verified.len());
        for (index, node) in self.record.nodes.iter().enumerate() {
            let (utterance, field) = (&node.utterance, &self.slots[node.slot].name);
            let shared =
                index.checked_sub(1).filter(|&last| Arc::ptr_eq(&self.record.nodes[last].utterance, utterance));
            let settled = fields.get(field).filter(|_| verified[index]).cloned();
            let value = settled.or(node.value.as_ref().map(Value::to_json)).unwrap_or_default();
            let semantic = match (&value, node.explicit) {
                (Json::Null, _) => AMBIGUOUS,
                (_, true) => STATED,
                (_, false) => AGREED,
            };
            evidence.push(Evidence {
                id: id(index),
                field: field.clone(),
                value,
                source: utterance.source,
                utterance_id: utterance.id.clone(),
                transcript: shared
                    .map_or_else(|| utterance.text.as_str().into(), |last| Arc::clone(&evidence[last].transcript)),
                span: utterance.text[node.span.clone()].to_owned(),
                confidence: Confidence {
                    primary_asr: utterance.asr.map_or(1.0, |asr| asr.primary),
                    secondary_asr: utterance.asr.and_then(|asr| asr.secondary),
                    semantic,
                },
                explicit: node.explicit,
                verified: verified[index],
                t: utterance.t,
                audio: utterance.audio,
                note: node.note.map(str::to_owned),
            });
        }
        evidence
    }

    fn history(&self, evidence: &[Evidence]) -> Vec<Superseded> {
        let mut listed = HashSet::new();
        let replaced = self
            .record
            .edges
            .iter()
            .filter(|&&(_, old, relation)| relation == Relation::Supersedes && listed.insert(old));
        replaced
            .map(|&(new, old, _)| Superseded {
                field: evidence[old].field.clone(),
                value: evidence[old].value.clone(),
                evidence: id(old),
                superseded_by: id(new),
            })
            .collect()
    }

    /// A field is as sure as the weakest of the words that settle it.
    fn confidence(&self, evidence: &[Evidence]) -> f64 {
        let score = |Confidence { primary_asr, secondary_asr, semantic }| {
            primary_asr.min(secondary_asr.unwrap_or(1.0)) * semantic
        };
        let weakest = |name: &str| {
            let settling = evidence.iter().filter(|evidence| evidence.verified && evidence.field == name);
            settling.map(|evidence| score(evidence.confidence)).reduce(f64::min)
        };
        let scores: Vec<f64> = self.contract.required().filter_map(weakest).collect();
        let total = scores.iter().fold(0.0, |total, score| total + score);
        (total / scores.len().max(1) as f64 * 1000.0).round() / 1000.0
    }
}

fn id(node: NodeId) -> String {
    format!("ev_{}", node + 1)
}

fn written(Open { reason, question }: Open) -> OpenField {
    let (name, explanation) = match reason {
        Reason::NeverMentioned => ("never_mentioned", "nobody gave a value"),
        Reason::Proposed(_) => ("proposed", "the caller asked for it, and the callee did not agree"),
        Reason::Offered(_) => ("offered", "the callee offered it, and the caller did not accept"),
        Reason::Refused(_) => ("refused", "the callee turned it down"),
        Reason::Ambiguous(_) => ("ambiguous", "what was said has no one reading"),
        Reason::Unclear(_) => ("unclear", "the recogniser was unsure of the words"),
        Reason::Disputed(_) => ("disputed", "the recognisers heard different numbers"),
        Reason::Unchecked(_) => ("unchecked", "two recognisers did not surely hear it, and no read-back was confirmed"),
        Reason::Misheard => ("misheard", "the callee said that the read-back was wrong"),
        Reason::NotStated => ("not_stated", "the callee did not say that it is done"),
        Reason::Hedged => ("hedged", "the callee left it in doubt, conditional or provisional"),
        Reason::Declined => ("declined", "the callee turned the request down"),
        Reason::Retracted => ("retracted", "the callee took it back"),
        Reason::Voided => ("voided", "the terms changed after it was confirmed"),
        Reason::AwaitsTerms => ("awaits_terms", "the callee confirmed terms that the caller did not accept"),
    };
    let values = reason.values().iter().map(Value::to_json).collect();
    OpenField { reason: name.into(), explanation: explanation.into(), values, question }
}
