//! What is waiting for an answer. A "yes" means nothing without it.

use super::asking::Asked;
use super::dictation::Put;
use super::turn::{Said, Turn};
use crate::speech::{Marks, Sense};

/// What the caller last put to the callee.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Pending {
    #[default]
    Nothing,
    /// Terms, stated but not asked about: a "yes" may only mean "go on".
    Statement,
    /// Whether the terms are acceptable.
    Proposal,
    /// Whether the booking is made.
    Confirmation,
    /// A side matter.
    Aside,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Floor {
    pub pending: Pending,
    /// Nothing but a stray fragment has been said since `pending` was raised.
    pub fresh: bool,
    /// The caller's last turn raised a side matter, so "no, we don't" may be its answer.
    pub side_matter: bool,
    /// It named that matter in words of its own, so that an "it" in the answer is not the booking.
    pub side_named: bool,
    /// The caller has walked away or put off their answer, and has proposed nothing since.
    pub left: bool,
    /// The caller's last turn was only thanks or small talk, which "no, no" waves away.
    pub thanked: bool,
    /// The caller has asked for a booking, and has not been turned away since.
    pub requested: bool,
    /// For each slot, whether the caller's last turn gave a value for it.
    pub stated: Vec<bool>,
    /// The slots that the last question asked for.
    pub asked: Vec<usize>,
    /// The number of the caller's previous utterance. Only offers made since then are open to a plain yes.
    pub answered: usize,
    /// The callee's last turn asked a question.
    pub callee_asked: bool,
    /// It offered something else, or offered to book.
    pub callee_offered: bool,
    /// It asked only about a side matter.
    pub callee_aside: bool,
    /// The callee has asked the caller to wait, and has not yet come back to the job.
    pub callee_away: bool,
    /// One of the staff has been named, so that "she" may be them.
    pub staff_named: bool,
    /// The callee's last turn spoke as if the job were done.
    pub callee_concluded: bool,
    /// What the caller's last turn asked about numbers that the callee gave.
    pub checks: Vec<Asked>,
    /// What it asked the callee to dictate, check or acknowledge.
    pub put: Option<Put>,
    /// The number of the callee's previous utterance.
    pub callee_turn: usize,
}

impl Floor {
    /// Records what the callee's `turn` leaves for the caller to answer.
    pub fn callee_spoke(&mut self, turn: &Turn) {
        let asks = |said: &&Said| said.is_question() || said.sense == Sense::Ask;
        let mut questions = turn.clauses.iter().filter(asks).peekable();
        self.callee_asked = questions.peek().is_some();
        self.callee_aside =
            self.callee_asked && questions.all(|said| said.has(Marks::SIDE) && said.frame.subjects.is_empty());
        self.callee_offered = turn.any(&[Sense::Suggest, Sense::AskToBook]) && !turn.any(&[Sense::Provisional]);
        self.callee_concluded = turn.find(|said| said.sense.commits()).is_some();
        self.callee_away = turn.any(&[Sense::Wait, Sense::Check])
            || (self.callee_away && turn.stated().next().is_none() && !self.callee_asked);
        self.fresh &= turn.clauses.iter().all(|said| said.sense == Sense::Remark && !said.strange);
        // A question in reply to "is it booked?" takes its place.
        if self.pending == Pending::Confirmation && turn.any(&[Sense::ReadBack, Sense::AskToBook, Sense::Suggest]) {
            self.pending = Pending::Nothing;
        }
    }

    /// The caller has asked something whose yes or no is not about the job.
    pub fn step_aside(&mut self) {
        (self.pending, self.fresh, self.side_matter) = (Pending::Aside, true, true);
    }

    /// Something unknown has been put to the callee. A yes may answer that, but a no still counts against the job.
    pub fn lose_thread(&mut self) {
        (self.pending, self.fresh, self.put) = (Pending::Aside, true, None);
        self.checks.clear();
    }

    /// Whether the terms are before the callee, even if they have put off answering.
    pub fn has_terms(&self) -> bool {
        matches!(self.pending, Pending::Statement | Pending::Proposal | Pending::Confirmation)
    }

    /// Whether the very last thing said to the callee was `pending`.
    pub fn just(&self, pending: Pending) -> bool {
        self.fresh && self.pending == pending
    }
}
