//! Turns a call's events into the lines that are stored: masked, in order, and with no hole.

use earwitness_call::{EndReason, Event};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::calls::Judged;
use crate::events::StoredEvent;
use crate::mask::Masker;

#[derive(Default)]
pub(crate) struct Journal {
    masker: Masker,
    next_seq: u64,
    /// An event was missed. A log with a hole could prove a booking that was retracted in it.
    stopped: bool,
    reason: Option<EndReason>,
    /// Held back, to be stored in the transaction that ends the call.
    result: Option<Event>,
    /// New lines.
    pub lines: Vec<StoredEvent>,
    /// Earlier lines that turned out to hold part of a card number, masked now.
    pub revised: Vec<StoredEvent>,
}

impl Journal {
    /// The journal of a whole log.
    pub fn of(events: impl IntoIterator<Item = Json>) -> Self {
        let mut journal = Self::default();
        events.into_iter().for_each(|event| journal.push(event));
        journal
    }

    pub fn push(&mut self, mut event: Json) {
        self.stopped |= event["seq"] != self.next_seq;
        if self.stopped || self.result.is_some() {
            return;
        }
        self.next_seq += 1;
        if event["type"] == "result" {
            self.result = serde_json::from_value(event).ok();
            self.stopped = self.result.is_none();
            return;
        }
        if event["type"] == "call.ended" {
            self.reason = EndReason::deserialize(&event["reason"]).ok();
        }
        for earlier in self.masker.event(&mut event) {
            let earlier = StoredEvent::of(&earlier);
            if let Some(line) = self.lines.iter_mut().rev().find(|line| line.seq == earlier.seq) {
                line.clone_from(&earlier);
            }
            self.revised.push(earlier);
        }
        self.lines.push(StoredEvent::of(&event));
    }

    /// How the call ended, if the log is whole.
    pub fn judged(&self) -> Option<Judged> {
        Some(Judged { reason: self.reason?, result: self.result.clone()?, masked: self.masker.has_masked() })
    }
}
