//! What both sides have really heard so far, and what it proves.

use std::sync::Arc;

use earwitness_evidence::{Act, Clause, Contract, Engine, FieldState, Kind, Reading, Source, Utterance};
use jiff::civil::Date;

use crate::event::Said;
use crate::reply::UNKNOWN_WORDS;

/// One side's turn.
#[derive(Debug)]
pub struct Turn {
    /// The words and their place in the recording.
    pub said: Said,
    /// The agent's sentences, as it gave them. Empty for the callee.
    pub sentences: Vec<String>,
    /// What the evidence engine made of the words.
    pub reading: Reading,
    /// The kind of number that had just been asked for.
    pub(crate) expected: Option<Kind>,
}

/// The conversation so far. It is cloned to try out a turn that may not be over yet.
#[derive(Clone)]
pub struct Dialogue {
    contract: Arc<Contract>,
    evidence: Engine,
    turns: Vec<Arc<Turn>>,
    /// The first turn that the person who is listening now has heard.
    listener_since: usize,
}

impl Dialogue {
    /// A conversation that has not begun. `today` anchors "tomorrow" and "the 12th".
    pub fn new(contract: Arc<Contract>, today: Date) -> Self {
        Self { evidence: Engine::new(contract.clone(), today), contract, turns: Vec::new(), listener_since: 0 }
    }

    /// Adds a turn.
    pub fn push(&mut self, said: Said, sentences: Vec<String>) {
        let expected = self.expects();
        let reading = self.evidence.hear(said.utterance());
        self.turns.push(Arc::new(Turn { said, sentences, reading, expected }));
    }

    /// The dialogue as it would be after one more turn by the callee.
    pub(crate) fn with(&self, said: &Said) -> Self {
        let mut longer = self.clone();
        longer.push(said.clone(), Vec::new());
        longer
    }

    /// Whether a yes to the first words of the agent's `sentence` could be taken for a yes to something before it.
    pub(crate) fn would_change_subject(&self, sentence: &str) -> bool {
        let raises = |clause: &Clause| {
            let is_courtesy =
                matches!(clause.act, Act::Apology | Act::Thanks | Act::Greeting | Act::Goodbye | Act::Yes | Act::Wait);
            clause.question || !clause.values.is_empty() || !is_courtesy
        };
        let is_repeat =
            self.agent_turns().next_back().and_then(|turn| turn.sentences.last()).is_some_and(|last| last == sentence);
        let reading = || self.evidence.clone().hear(Utterance::new("", Source::Caller, sentence, 0.0));
        sentence == UNKNOWN_WORDS || (!is_repeat && reading().clauses.iter().any(raises))
    }

    /// Someone else has taken the phone. Once the job is done they are not asked again, as that could book twice.
    pub(crate) fn change_listener(&mut self) {
        if !self.is_promised() {
            self.listener_since = self.turns.len();
        }
    }

    /// The kind of number that the agent has just asked for.
    pub(crate) fn expects(&self) -> Option<Kind> {
        self.evidence.expects().filter(|kind| kind.is_number())
    }

    /// Whether every required field is settled.
    pub(crate) fn is_done(&self) -> bool {
        self.progress().1.is_empty()
    }

    pub(crate) fn is_promised(&self) -> bool {
        self.is_done() || matches!(self.evidence.field("confirmed"), FieldState::Settled(_))
    }

    /// Whether `later` takes back a job that is done here.
    pub(crate) fn is_undone_in(&self, later: &Self) -> bool {
        self.is_promised() && !later.is_promised()
    }

    /// The job.
    pub fn contract(&self) -> &Contract {
        &self.contract
    }

    /// What is settled and what is open.
    pub fn evidence(&self) -> &Engine {
        &self.evidence
    }

    /// Every turn, in order.
    pub fn turns(&self) -> &[Arc<Turn>] {
        &self.turns
    }

    /// The agent's turns, in order.
    pub fn agent_turns(&self) -> impl DoubleEndedIterator<Item = &Turn> {
        self.turns.iter().map(Arc::as_ref).filter(|turn| turn.said.source == Source::Caller)
    }

    /// Whether the agent's last turn ended in a question.
    pub(crate) fn agent_asked(&self) -> bool {
        self.agent_turns().next_back().is_some_and(|turn| turn.said.text.ends_with(['?', '？']))
    }

    /// The callee's turns since the agent last finished a sentence.
    pub fn unanswered(&self) -> &[Arc<Turn>] {
        let answered = self.turns.iter().rposition(|turn| turn.said.source == Source::Caller);
        &self.turns[answered.map_or(0, |last| last + 1)..]
    }

    /// How many times the person who is listening now has heard this sentence whole.
    pub fn times_said(&self, sentence: &str) -> usize {
        self.sentences_heard().filter(|said| *said == sentence).count()
    }

    /// The agent's sentences that the person who is listening now has heard whole.
    pub fn sentences_heard(&self) -> impl Iterator<Item = &String> {
        self.turns[self.listener_since..].iter().flat_map(|turn| &turn.sentences)
    }

    /// The required fields that are settled, and those that are not.
    pub(crate) fn progress(&self) -> (Vec<String>, Vec<String>) {
        let settled = |field: &String| matches!(self.evidence.field(field), FieldState::Settled(_));
        self.contract.required().map(str::to_owned).partition(settled)
    }
}
