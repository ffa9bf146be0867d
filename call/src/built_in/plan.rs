//! One reply: deal with what the callee just said, then take the next step towards the verdict.

use std::time::Duration;

use earwitness_evidence::{Act, Clause, Contract, Errand, FieldState, Kind, Open, Reason, Source};

use super::job::{Job, Subject};
use super::line::Line;
use crate::agent::{Cue, Then};
use crate::dialogue::Dialogue;
use crate::topic::{Topic, Topics};

/// Silence after which the agent asks whether anyone is there.
pub(super) const PATIENCE: Duration = Duration::from_secs(7);
/// After our greeting, the party who dialled gets this long to speak before we state the request.
const AFTER_GREETING: Duration = Duration::from_secs(3);
/// The same question is asked this many times before the agent gives up.
pub(super) const TRIES: usize = 3;

/// Where a step leaves the reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Floor {
    /// Nothing was said that the callee has to act on, so the agent may lead.
    Ours,
    /// The callee is leading, or has been asked something.
    Theirs,
    /// No deal is possible.
    Leave,
    /// A number cannot be made out, though the rest may stand.
    Stuck,
}

pub(super) struct Plan<'a> {
    pub job: &'a Job,
    pub dialogue: &'a Dialogue,
    pub contract: &'a Contract,
    /// What the callee has said since the agent last spoke.
    pub clauses: Vec<(&'a Clause, Topics)>,
    sentences: Vec<String>,
}

impl<'a> Plan<'a> {
    pub fn new(job: &'a Job, dialogue: &'a Dialogue) -> Self {
        let clauses = dialogue.unanswered().iter().flat_map(|turn| Topics::of(turn)).collect();
        Self { job, dialogue, contract: dialogue.contract(), clauses, sentences: Vec::new() }
    }

    pub fn make(mut self, cue: Cue) -> (Vec<String>, Then) {
        let then = self.decide(cue);
        // The callee's "bye" in answer to ours needs no second goodbye.
        let last = self.dialogue.agent_turns().next_back().and_then(|turn| turn.sentences.last());
        if then == Then::HangUp && last == Some(&self.text(&Line::Goodbye)) {
            self.sentences.clear();
        }
        (self.sentences, then)
    }

    fn decide(&mut self, cue: Cue) -> Then {
        let errand = self.contract.errand();
        for line in [Line::Introduction(self.job.name()), Line::Recorded] {
            if self.times(&line) == 0 {
                self.say(&line);
            }
        }
        let floor = match cue {
            Cue::PickedUp if errand.takes_down() => Floor::Ours,
            Cue::PickedUp => return Then::Listen(AFTER_GREETING),
            Cue::GivingUp | Cue::OutOfBudget if self.is_done() => return self.goodbye(&Line::Thanks),
            Cue::GivingUp | Cue::OutOfBudget => return self.goodbye(&Line::MustGo),
            Cue::Turn if self.is_asked_to_wait() && !self.is_dictating() => {
                self.say(&Line::Waiting);
                return Then::Hold(crate::HOLD_LIMIT);
            }
            Cue::Turn if errand.takes_down() => self.attend(),
            Cue::Turn => self.respond(),
            Cue::Unheard if self.has_requested() => self.ask(&Line::Pardon),
            Cue::Silence if self.has_requested() && !self.is_done() => {
                self.say(&Line::StillThere);
                Floor::Ours
            }
            Cue::Unheard | Cue::Silence => Floor::Ours,
        };
        match if floor == Floor::Ours { self.lead() } else { floor } {
            Floor::Theirs => Then::Listen(PATIENCE),
            Floor::Ours if errand.takes_down() => self.goodbye(&Line::Noted),
            Floor::Ours => self.goodbye(&Line::Thanks),
            Floor::Stuck => self.goodbye(&Line::CannotHear),
            Floor::Leave if errand.takes_down() => self.goodbye(&Line::CannotHelp),
            Floor::Leave if errand == Errand::Message => self.goodbye(&Line::MustGo),
            Floor::Leave => {
                let declines = self.text(&Line::WontWork);
                self.sentences.retain(|sentence| *sentence == declines);
                self.goodbye(&Line::NoDeal)
            }
        }
    }

    fn respond(&mut self) -> Floor {
        if !self.has_requested() {
            self.answer_identity();
            return Floor::Ours;
        }
        if let Some(floor) = self.check_numbers() {
            return floor;
        }
        if self.wants_message_again() {
            if self.times(&Line::Request(self.job)) > TRIES {
                return Floor::Leave;
            }
            self.request(true);
            return Floor::Ours;
        }
        // Only the callee can know, and our "yes" would be a false claim.
        if self.is_asked(Topic::Status) && !self.is_done() {
            self.say(&Line::NotYet);
            return Floor::Ours;
        }
        let terms = self.weigh_terms();
        if terms == Floor::Leave {
            return terms;
        }
        let answers = self.answer_questions();
        match (terms, answers) {
            (Floor::Ours, Floor::Ours) if self.is_lost() => self.restate(),
            (_, Floor::Ours) => terms,
            _ => answers,
        }
    }

    /// The callee did not get our message. A no to one that proposes terms is about those.
    fn wants_message_again(&self) -> bool {
        let missed = [Topic::Repeat, Topic::Missed, Topic::Purpose].into_iter().any(|topic| self.is_asked(topic));
        self.contract.errand() == Errand::Message && (missed || (self.any(Act::No) && self.job.terms.is_empty()))
    }

    /// States the request. A message that was cut short goes on from there, unless it is wanted `again`.
    pub fn request(&mut self, again: bool) {
        let opening = self.text(&Line::Request(self.job));
        let sentences = [opening.as_str()].into_iter().chain(self.contract.message());
        let unheard = sentences.skip_while(|sentence| !again && self.dialogue.times_said(sentence) > 0);
        self.sentences.extend(unheard.map(str::to_owned));
    }

    /// Reads out a summary, or the question of what was wrong with one.
    pub fn read_out(&mut self, summary: Vec<String>) {
        if summary.len() > 1 {
            self.say(&Line::ReadingBack);
        }
        self.sentences.extend(summary);
    }

    /// The callee leads, and nothing that they said was understood.
    fn is_lost(&self) -> bool {
        let we_asked = self.dialogue.agent_asked();
        let is_plain = |clause: &Clause| matches!(clause.act, Act::Yes | Act::Apology | Act::Greeting | Act::Thanks);
        let mut rest = self.clauses.iter().map(|(clause, _)| *clause).filter(|clause| !is_plain(clause)).peekable();
        let garbled = rest.peek().is_some() && rest.all(|clause| clause.act == Act::Other && clause.values.is_empty());
        let has_request = self.contract.errand() == Errand::Request;
        garbled
            && has_request
            && !we_asked
            && !self.has_spoken()
            && !self.is_done()
            && self.times(&Line::Lost) < TRIES - 1
    }

    /// They were most likely asking for one of the details, so all of them are given, as they now stand.
    fn restate(&mut self) -> Floor {
        let mut job = self.job.clone();
        for (field, value) in &mut job.terms {
            *value = self.target(field).unwrap_or(value.clone());
        }
        self.say(&Line::Lost);
        self.say(&Line::Request(&job));
        job.name().into_iter().for_each(|name| self.say(&Line::Name(name)));
        Floor::Theirs
    }

    /// Asks for what is still open. The floor stays ours only when nothing is.
    fn lead(&mut self) -> Floor {
        if self.contract.errand().takes_down() {
            return self.take_down();
        }
        if !self.has_requested() {
            self.request(false);
            if !matches!(self.job.subject, Subject::Enquiry | Subject::Errand(_)) {
                return Floor::Theirs;
            }
        }
        if let Some(floor) = self.check_numbers() {
            return floor;
        }
        let question = match self.next_open() {
            Some((_, Open { reason: Reason::Refused(_), .. })) => return self.after_refusal(),
            Some((_, Open { reason: Reason::Declined, .. }))
                if self.clauses.iter().any(|(c, _)| c.act == Act::Goodbye) =>
            {
                return Floor::Leave;
            }
            Some((field, open)) => match open.reason.values() {
                all @ [.., last] if !all.iter().any(|value| self.job.accepts(self.contract, field, value)) => {
                    return self.decline(field, last);
                }
                _ => open.question,
            },
            None if !self.is_done() => return Floor::Leave,
            None => match self.dialogue.evidence().intake().next {
                Some(question) => question,
                None => return Floor::Ours,
            },
        };
        if self.is_spent(&question, TRIES) {
            return Floor::Leave;
        }
        self.say_text(question);
        Floor::Theirs
    }

    /// The open field to ask about next. One "yes" to the booking settles every term that we have
    /// proposed, so those come after it, as does the reference, which only a booking has.
    fn next_open(&self) -> Option<(&'a str, Open)> {
        let limited = self.contract.constraints.keys().map(String::as_str).filter(|_| !self.is_done());
        let open =
            self.contract.required().chain(limited).filter_map(|field| match self.dialogue.evidence().field(field) {
                FieldState::Open(open) => Some((field, open)),
                FieldState::Settled(_) => None,
            });
        let is_required = |field: &str| self.contract.required().any(|required| required == field);
        open.filter(|(field, open)| is_required(field) || self.dialogue.times_said(&open.question) == 0).min_by_key(
            |(field, open)| match (self.contract.kind(field), &open.reason) {
                (_, Reason::Refused(_)) => 0,
                (Some(Kind::Confirmed), _) => 2,
                // A booking is made whether or not these were heard.
                (Some(Kind::Breakfast | Kind::Smoking | Kind::Choice), _) => 1,
                (Some(Kind::Reference), Reason::NeverMentioned) | (_, Reason::Proposed(_)) => 3,
                _ => 1,
            },
        )
    }

    /// Every required field is settled, on terms that the contract accepts.
    pub fn is_done(&self) -> bool {
        let state = |field| self.dialogue.evidence().field(field);
        let acceptable = |field| match state(field) {
            FieldState::Settled(value) => self.job.accepts(self.contract, field, &value),
            FieldState::Open(_) => true,
        };
        self.contract.required().all(|field| matches!(state(field), FieldState::Settled(_)))
            && self.contract.known_fields().all(|(field, _)| acceptable(field))
    }

    pub fn is_asked_to_wait(&self) -> bool {
        let mut said = self.clauses.iter().rev();
        let last = said.find(|(c, topics)| {
            topics.are_asked() || !c.values.is_empty() || !matches!(c.act, Act::Thanks | Act::Other)
        });
        last.is_some_and(|(clause, topics)| clause.act == Act::Wait && !topics.are_asked())
    }

    pub fn has_requested(&self) -> bool {
        match self.contract.errand() {
            // Whoever rings may state their business before they are asked.
            Errand::Reception => {
                let greeting = [Line::Introduction(self.job.name()), Line::Recorded].map(|line| self.text(&line));
                self.dialogue.agent_turns().flat_map(|turn| &turn.sentences).any(|said| !greeting.contains(said))
            }
            _ => {
                let heard = |sentence: &&str| self.dialogue.times_said(sentence) > 0;
                let has_opened = self.times(&Line::Request(self.job)) > 0 || self.was_requested_for_us();
                has_opened && self.contract.message().iter().all(heard)
            }
        }
    }

    fn goodbye(&mut self, parting: &Line) -> Then {
        self.say(parting);
        self.say(&Line::Goodbye);
        Then::HangUp
    }

    pub fn text(&self, line: &Line) -> String {
        line.text(self.contract.language)
    }

    /// How many times the callee has heard this line.
    pub fn times(&self, line: &Line) -> usize {
        self.dialogue.times_said(&self.text(line))
    }

    /// Whether a question has had its `tries` answers. A hold, a "pardon?" or a question in return is
    /// no answer, though those too come to an end.
    pub fn is_spent(&self, question: &str, tries: usize) -> bool {
        let dodges = |clause: &Clause| {
            matches!(clause.act, Act::Wait | Act::Repeat | Act::Greeting | Act::Question | Act::ReadBack)
        };
        let answered = self.dialogue.turns().windows(2).filter(|pair| {
            let (asked, answer) = (&pair[0], &pair[1]);
            asked.sentences.iter().any(|sentence| sentence == question)
                && answer.said.source == Source::Callee
                && !answer.reading.clauses.iter().any(dodges)
        });
        answered.count() >= tries || self.dialogue.times_said(question) >= tries + TRIES
    }

    pub fn say(&mut self, line: &Line) {
        self.say_text(self.text(line));
    }

    pub fn say_text(&mut self, text: String) {
        if !self.sentences.contains(&text) {
            self.sentences.push(text);
        }
    }

    pub fn ask(&mut self, line: &Line) -> Floor {
        self.say(line);
        Floor::Theirs
    }

    pub fn has_spoken(&self) -> bool {
        !self.sentences.is_empty()
    }
}
