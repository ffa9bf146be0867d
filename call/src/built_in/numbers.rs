//! Numbers that may have been misheard come before everything else: nothing is accepted over one.

use earwitness_evidence::{Check, FieldState, Kind};

use super::line::Line;
use super::plan::{Floor, Plan, TRIES};

/// Answers about one number, from the doubtful part to the keypad, before the line is given up as too bad.
const MOST_ANSWERS: usize = 9;
/// The same for a number that the job can do without.
const SPARE_ANSWERS: usize = 2;

impl Plan<'_> {
    /// Asks the question that is due about a number, if one is.
    pub(super) fn check_numbers(&mut self) -> Option<Floor> {
        for Check { field, question, asked, in_doubt } in self.dialogue.evidence().checks() {
            let needed = self.contract.required().any(|name| name == field) || self.job.minds(self.contract, &field);
            // The times and sums in a message are part of its words.
            if !needed && (!in_doubt || self.contract.errand().takes_down()) {
                continue;
            }
            // A price that we will turn down needs no check.
            if !in_doubt && !self.would_accept(&field) {
                continue;
            }
            let most = if needed { MOST_ANSWERS } else { SPARE_ANSWERS };
            let repeats = if in_doubt { 2 * TRIES } else { SPARE_ANSWERS };
            if asked < most && self.dialogue.times_said(&question) < repeats {
                self.answer_identity();
                self.say(&Line::ToBeSure);
                self.say_text(question);
                return Some(Floor::Theirs);
            }
            if needed && in_doubt {
                // A booking is no worse for a code that we missed, but it is for a price.
                let is_code = self.contract.kind(&field).is_some_and(Kind::is_code);
                return Some(if is_code { Floor::Stuck } else { Floor::Leave });
            }
        }
        None
    }

    fn would_accept(&self, field: &str) -> bool {
        match self.dialogue.evidence().field(field) {
            FieldState::Settled(value) => self.job.accepts(self.contract, field, &value),
            FieldState::Open(open) => {
                open.reason.values().iter().any(|value| self.job.accepts(self.contract, field, value))
            }
        }
    }

    /// Whether the callee is answering a question about a number, which they had put forward before it.
    pub(super) fn has_just_checked(&self) -> bool {
        let lead_in = self.text(&Line::ToBeSure);
        self.dialogue.agent_turns().next_back().is_some_and(|turn| turn.sentences.contains(&lead_in))
    }
}
