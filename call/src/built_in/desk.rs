//! Answering the telephone: ask for each of the contract's fields, read them back, and promise nothing else.

use earwitness_evidence::{Act, Errand, FieldState, Kind, Open, Reason, Value};

use super::job;
use super::line::Line;
use super::plan::{Floor, Plan, TRIES};
use crate::topic::Topic;

/// Times that the summary is read, as each correction calls for another.
const SUMMARIES: usize = 5;

impl<'a> Plan<'a> {
    /// Answers what can be answered of the callee's turn, which otherwise only fills fields.
    pub(super) fn attend(&mut self) -> Floor {
        self.answer_identity();
        let asked =
            self.clauses.iter().filter(|(clause, topics)| topics.are_plainly_asked() && clause.values.is_empty());
        let mut lines = Vec::new();
        for (clause, topics) in asked.filter(|_| !self.is_dictating()) {
            let facts = self.facts_about(clause);
            let unknown = facts.is_empty() && topics.has(Topic::Open) && !topics.has(Topic::Repeat);
            lines.extend(facts.into_iter().chain(unknown.then_some(Line::Unknown)));
        }
        lines.iter().for_each(|line| self.say(line));
        Floor::Ours
    }

    /// Whether the callee's last words went into a message, where they ask nothing of us.
    pub(super) fn is_dictating(&self) -> bool {
        let Some(turn) = self.dialogue.unanswered().last() else { return false };
        let texts = self.contract.known_fields().filter(|(_, kind)| *kind == Kind::Text);
        texts.flat_map(|(field, _)| self.given(field)).any(|text| text.to_string().ends_with(turn.said.text.trim()))
    }

    /// Asks for the next thing that is missing. The floor stays ours only when nothing is.
    pub(super) fn take_down(&mut self) -> Floor {
        let opening = Line::Request(self.job);
        let has_begun = self.clauses.iter().any(|(clause, _)| !clause.values.is_empty());
        if self.contract.errand() == Errand::Inbound && self.times(&opening) == 0 {
            self.say(&opening);
        } else if !self.has_requested() && !has_begun {
            return self.ask(&opening);
        }
        if let Some(floor) = self.check_numbers().filter(|floor| *floor == Floor::Theirs) {
            return floor;
        }
        let fields = self.contract.required().chain(self.contract.constraints.keys().map(String::as_str));
        let barred = fields.map(|field| (field, self.given(field))).find_map(|(field, mut values)| {
            let allowed = values.iter().any(|value| self.contract.allows(field, value));
            values.pop().filter(|_| !allowed).map(|value| (field, value))
        });
        if let Some((field, value)) = barred {
            return self.turn_down(field, value);
        }
        let missing: Vec<String> = self.contract.required().filter_map(|field| self.missing(field)).collect();
        let refuses = self.any(Act::No) || self.any(Act::Refusal);
        // Nor is a detail that was withheld asked for again once the rest has been agreed.
        let has_agreed = self.any(Act::Yes) && self.times(&Line::ReadingBack) > 0;
        let tries = if refuses || has_agreed { TRIES - 1 } else { TRIES };
        if let Some(question) = missing.iter().find(|question| !self.is_spent(question, tries)) {
            self.say_text(question.clone());
            return Floor::Theirs;
        }
        // A message with no number is still worth having, but half a booking is not.
        if !missing.is_empty() && self.contract.errand() == Errand::Reception {
            return Floor::Leave;
        }
        let summary = self.dialogue.evidence().summary();
        match (summary.last(), self.dialogue.evidence().intake().next) {
            (Some(question), _) if self.is_spent(question, SUMMARIES) => return Floor::Leave,
            (Some(_), _) => self.read_out(summary),
            (None, Some(question)) => self.say_text(question),
            (None, None) if self.contract.required().all(|field| self.given(field).is_empty()) => return Floor::Leave,
            (None, None) => return Floor::Ours,
        }
        Floor::Theirs
    }

    /// The values that the callee has given for `field`, whether or not they have been read back.
    fn given(&self, field: &str) -> Vec<Value> {
        match self.dialogue.evidence().field(field) {
            FieldState::Settled(value) => vec![value],
            FieldState::Open(Open { reason: Reason::Offered(values) | Reason::Ambiguous(values), .. }) => values,
            FieldState::Open(_) => Vec::new(),
        }
    }

    /// The question for `field`, unless it has its one value.
    fn missing(&self, field: &str) -> Option<String> {
        let FieldState::Open(open) = self.dialogue.evidence().field(field) else { return None };
        // A number that is still in doubt has had its questions.
        let in_doubt = matches!(open.reason, Reason::Disputed(_) | Reason::Unchecked(_) | Reason::Misheard);
        (self.contract.kind(field) != Some(Kind::Confirmed) && self.given(field).len() != 1 && !in_doubt)
            .then_some(open.question)
    }

    /// Refuses a value that the constraints rule out, and says what they allow.
    fn turn_down(&mut self, field: &'a str, value: Value) -> Floor {
        let instead = Line::Instead(field);
        if self.is_spent(&self.text(&instead), TRIES) {
            return Floor::Leave;
        }
        let rule = self.contract.constraints.get(field);
        let listed = rule.into_iter().flat_map(|rule| rule.eq.iter().chain(rule.one_of.iter().flatten()));
        let listed: Vec<Value> = listed.filter_map(|written| self.contract.typed(field, written)).collect();
        self.say(&Line::CannotDo(field, value));
        match job::bounds(self.contract, field) {
            _ if !listed.is_empty() => self.say(&Line::MustBe(field, listed)),
            (None, None) => {}
            (low, high) => self.say(&Line::MustLie(low, high)),
        }
        self.ask(&instead)
    }
}
