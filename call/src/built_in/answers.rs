//! Answers to the callee's questions, from the contract's `input` and within its `permissions`.

use earwitness_evidence::text::Folded;
use earwitness_evidence::{Act, Action, Clause, FieldState, Open, Reason};

use super::fact::Fact;
use super::line::Line;
use super::plan::{Floor, Plan, TRIES};
use crate::topic::{Topic, Topics};

/// Under this recogniser score, a question that makes no sense was more likely misheard than unanswerable.
const GARBLED: f64 = 0.75;
/// Words of a key that say nothing of what it holds.
const VAGUE: [&str; 8] = ["name", "number", "type", "info", "details", "needs", "the", "for"];
/// Labels and the words that people use for them.
const SYNONYMS: [(&[&str], &[&str]); 3] = [
    (&["allerg", "diet"], &["allerg", "diet", "vegetarian", "vegan", "あれるぎ"]),
    (&["seat"], &["seat", "inside", "outside", "indoor", "outdoor", "terrace", "patio", "booth", "席"]),
    (&["occasion"], &["occasion", "celebrat", "birthday", "anniversary", "記念"]),
];

impl<'a> Plan<'a> {
    pub(super) fn answer_questions(&mut self) -> Floor {
        let mut lines = Vec::new();
        for (clause, topics) in self.clauses.iter().filter(|(_, topics)| topics.are_asked()) {
            lines.extend(self.answer(clause, topics));
        }
        // A name is checked in a read-back that is no question too.
        for (clause, topics) in
            self.clauses.iter().filter(|(clause, topics)| !topics.are_asked() && !clause.values.is_empty())
        {
            lines.extend(
                self.names(clause, topics).into_iter().filter(|line| matches!(line, Line::Name(_)) && !self.is_done()),
            );
        }
        if self.must_refuse_payment() {
            if self.times(&Line::CannotPay) >= TRIES {
                return Floor::Leave;
            }
            lines.retain(|line| !matches!(line, Line::FineIfFree));
            lines.insert(0, Line::CannotPay);
        }
        let [identity, closing] = [Topic::Identity, Topic::AnythingElse].map(|topic| self.is_asked(topic));
        let repeat = self.is_asked(Topic::Repeat) || self.is_asked(Topic::Missed);
        let greets_anew = self.any(Act::Greeting) && self.clauses.iter().all(|(clause, _)| clause.values.is_empty());
        // These answer nothing that the callee will build on, so the agent goes on to lead.
        let leads_on = lines.iter().all(|line| matches!(line, Line::Here | Line::Well | Line::Recorded));
        lines.iter().for_each(|line| self.say(line));
        if identity || !leads_on {
            self.answer_identity();
            return if closing && self.is_done() { Floor::Ours } else { Floor::Theirs };
        }
        if repeat && !self.has_spoken() {
            return self.repeat();
        }
        if closing && self.is_done() {
            self.say(&Line::NothingElse);
        } else if greets_anew && lines.is_empty() && !self.has_spoken() && !self.is_done() {
            self.request(true);
            return Floor::Theirs;
        } else if !closing && !self.has_spoken() {
            return self.answer_unknown();
        }
        Floor::Ours
    }

    pub(super) fn answer_identity(&mut self) {
        if self.is_asked(Topic::Identity) {
            self.say(&Line::Introduction(self.job.name()));
        }
    }

    pub(super) fn is_asked(&self, topic: Topic) -> bool {
        self.clauses.iter().any(|(_, topics)| topics.are_asked() && topics.has(topic))
    }

    fn answer(&self, clause: &'a Clause, topics: &Topics) -> Vec<Line<'a>> {
        let mut lines: Vec<Line<'a>> = clause.asks.iter().filter_map(|field| self.give(field, topics)).collect();
        if clause.values.is_empty() {
            lines.extend(topics.terms().filter_map(|field| self.give(field, topics)));
        }
        if topics.has(Topic::Flexibility) && clause.values.is_empty() && lines.is_empty() {
            lines.extend(self.job.opening_terms().find_map(|(field, _)| self.job.alternatives(self.contract, field)));
        }
        if !topics.has(Topic::Identity) {
            lines.extend(self.names(clause, topics));
        }
        for topic in [Topic::Phone, Topic::Email, Topic::Address].into_iter().filter(|topic| topics.has(*topic)) {
            lines.push(
                self.job.detail(topic).map_or(if topic == Topic::Phone { Line::NoPhone } else { Line::Unknown }, tell),
            );
        }
        if topics.has(Topic::Payment) && self.contract.permits(Action::Payment) {
            lines.push(Line::CanPay);
        }
        lines.extend(self.facts_about(clause));
        let small_talk =
            [(Topic::Presence, Line::Here), (Topic::Wellbeing, Line::Well), (Topic::Recording, Line::Recorded)];
        lines.extend(small_talk.into_iter().filter(|(topic, _)| topics.has(*topic)).map(|(_, line)| line));
        if topics.has(Topic::Purpose)
            && lines.iter().all(|line| *line == Line::Well)
            && !self.is_asked(Topic::AnythingElse)
            && !self.is_done()
        {
            lines.push(Line::Request(self.job));
        }
        lines
    }

    /// The entries of `input`, other than personal details, that `clause` asks about.
    pub(super) fn facts_about(&self, clause: &Clause) -> Vec<Line<'a>> {
        let folded = Folded::new(&clause.text);
        let facts = self.job.facts.iter().filter(|fact| fact.topic.is_none() && is_about(folded.as_str(), &fact.label));
        facts.map(tell).collect()
    }

    fn give(&self, field: &'a str, topics: &Topics) -> Option<Line<'a>> {
        // In an order, "how many?" is about the goods.
        let field = if field == "partySize" && self.job.wanted(field).is_none() { "quantity" } else { field };
        let refused =
            matches!(self.dialogue.evidence().field(field), FieldState::Open(Open { reason: Reason::Refused(_), .. }));
        let alternatives = || self.job.alternatives(self.contract, field);
        let instead = alternatives().filter(|_| refused || topics.has(Topic::Flexibility));
        instead.or_else(|| self.target(field).map(|value| Line::Give(field, value))).or_else(alternatives)
    }

    fn names(&self, clause: &Clause, topics: &Topics) -> Vec<Line<'a>> {
        let (first, last) = (topics.has(Topic::FirstName), topics.has(Topic::LastName));
        let Some(name) = self.job.name() else {
            let asked = first || last || topics.has(Topic::Name) || topics.has(Topic::Spelling);
            return Vec::from_iter(asked.then(|| self.job.detail(Topic::Name).map_or(Line::Unknown, tell)));
        };
        let folded = Folded::new(&clause.text);
        let is_heard = |word: &&str| folded.as_str().contains(Folded::new(word).as_str());
        let mut words = name.split_whitespace();
        let (given, surname) = (words.clone().next().unwrap_or(name), words.next_back().unwrap_or(name));
        let names_us = is_heard(&given) || is_heard(&surname);
        let asked = first || last || topics.has(Topic::Name);
        if topics.has(Topic::Spelling) || (topics.has(Topic::Letter) && names_us) {
            let part = if !last && !is_heard(&surname) && (first || is_heard(&given)) { given } else { surname };
            let whole = (asked && self.times(&Line::Name(name)) == 0).then_some(Line::Name(name));
            return whole.into_iter().chain([Line::Spelled(part)]).collect();
        }
        match (is_heard(&surname), self.has_spoken()) {
            _ if asked && topics.has(Topic::Preference) => vec![Line::Name(name)],
            (true, false) if clause.act != Act::Offer && clause.asks.iter().all(|field| field == "name") => {
                vec![Line::Right]
            }
            (true, _) => Vec::new(),
            // "Under Martin?" is put right along with whatever else was read back.
            (false, _) => Vec::from_iter((asked || names_us || topics.has(Topic::Under)).then_some(Line::Name(name))),
        }
    }

    fn repeat(&mut self) -> Floor {
        let asides =
            [Line::Pardon, Line::StillThere, Line::Waiting, Line::Introduction(self.job.name()), Line::Recorded];
        let asides = asides.map(|line| self.text(&line));
        let mut turns = self.dialogue.agent_turns().rev().map(|turn| {
            turn.sentences.iter().filter(|sentence| !asides.contains(sentence)).cloned().collect::<Vec<_>>()
        });
        turns
            .find(|sentences| !sentences.is_empty())
            .into_iter()
            .flatten()
            .for_each(|sentence| self.say_text(sentence));
        Floor::Theirs
    }

    /// Words that come out no better a second time are not asked for a third.
    fn may_have_misheard(&self) -> bool {
        let score = self.dialogue.unanswered().last().and_then(|turn| turn.said.asr);
        let has_asked = self
            .dialogue
            .agent_turns()
            .next_back()
            .is_some_and(|turn| turn.sentences.contains(&self.text(&Line::Pardon)));
        score.is_some_and(|asr| asr.primary < GARBLED) && !has_asked
    }

    /// A question that nothing in the contract answers.
    fn answer_unknown(&mut self) -> Floor {
        let asked = self.clauses.iter().rfind(|(clause, topics)| {
            (topics.are_plainly_asked() || topics.has(Topic::Needs))
                && !matches!(clause.act, Act::Greeting | Act::Yes | Act::Thanks | Act::Commitment)
        });
        match asked {
            None => Floor::Ours,
            Some((_, topics)) if topics.has(Topic::Needs) => self.ask(&Line::Unknown),
            Some((_, topics)) if topics.has(Topic::Preference) => self.ask(&Line::NoPreference),
            Some((clause, topics))
                if topics.has(Topic::Consent)
                    && !topics.has(Topic::Open)
                    && clause.asks.is_empty()
                    && !self.any(Act::Hedge) =>
            {
                self.ask(&Line::FineIfFree)
            }
            // A waiting list is no booking, whatever we answer.
            Some(_) if self.any(Act::Hedge) => Floor::Ours,
            Some(_) if self.may_have_misheard() => self.ask(&Line::Pardon),
            Some(_) => self.ask(&Line::Unknown),
        }
    }
}

fn tell(fact: &Fact) -> Line<'_> {
    if fact.shareable { Line::Fact(&fact.label, &fact.text) } else { Line::Private }
}

/// Whether a question is about the `input` entry with this label, going by the stems of its words.
fn is_about(question: &str, label: &str) -> bool {
    let mentions = |stem: &str| {
        question
            .split(|c: char| !c.is_alphanumeric())
            .any(|word| word.starts_with(stem) || (!stem.is_ascii() && word.contains(stem)))
    };
    let stems = label.split(' ').filter(|word| word.len() > 2 && !VAGUE.contains(word));
    stems.map(|word| word.get(..6).unwrap_or(word)).any(mentions)
        || SYNONYMS
            .iter()
            .any(|(labels, words)| labels.iter().any(|l| label.contains(l)) && words.iter().any(|word| mentions(word)))
}
