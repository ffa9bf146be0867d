//! The state machine that follows a call, in either language, and knows what has been agreed.

mod answer;
mod ask;
mod asking;
mod callee;
mod caller;
mod choices;
mod commitment;
mod confirmation;
mod dictation;
mod doubt;
mod ears;
mod floor;
mod intake;
mod memory;
mod numbers;
mod objection;
mod placing;
mod record;
mod report;
mod reread;
mod resolve;
mod slot;
mod spoken;
mod state;
mod turn;

use std::sync::Arc;

use jiff::civil::Date;

pub use ask::{Ask, Wish};
pub use asking::Check;
pub use intake::IntakeProgress;
pub use state::{FieldState, Open, Reason};

use crate::contract::Contract;
use crate::document::{Document, Source, Utterance};
use crate::read::DayPart;
use crate::speech::{Marks, Reading, Sense};
use crate::text::Folded;
use crate::value::Kind;
use crate::verdict::{IntakeView, Verdict};
use confirmation::Standing;
use dictation::Dictation;
use floor::Floor;
use memory::Memory;
use record::Record;
use slot::Slot;
use turn::{Said, Term, Turn};

/// The recogniser score under which words settle nothing, unless [`Engine::with_lowest_score`] sets another.
pub const LOWEST_SCORE: f64 = 0.5;

/// Follows one call. Give it each utterance of both sides in order with [`Engine::hear`], and ask it
/// at any time for a [`Engine::field`] or the whole [`Engine::verdict`]. Clone it to try out words
/// that may yet change.
///
/// ```
/// use std::sync::Arc;
/// use earwitness_evidence::{Contract, Engine, FieldState, Reason, Source, Utterance};
///
/// let contract = Contract::parse("{goal: table, language: en, require: {time: true, confirmed: true}}")?;
/// let mut engine = Engine::new(Arc::new(contract), jiff::civil::date(2027, 3, 1));
/// engine.hear(Utterance::new("1", Source::Caller, "Could I book a table at 7 pm?", 0.0));
/// engine.hear(Utterance::new("2", Source::Callee, "Seven is full, but I can do eight.", 3000.0));
///
/// let FieldState::Open(open) = engine.field("time") else { panic!("nobody has accepted eight") };
/// assert!(matches!(open.reason, Reason::Offered(_)));
/// assert_eq!(open.question, "That's 8 PM, is that right?");
/// # Ok::<(), earwitness_evidence::ContractError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Engine {
    contract: Arc<Contract>,
    today: Date,
    lowest_score: f64,
    /// One for each of the contract's known fields, in its order.
    slots: Vec<Slot>,
    /// The index of `confirmed` among the slots.
    confirmed: usize,
    standing: Standing,
    floor: Floor,
    intake: IntakeView,
    dictation: Dictation,
    ask: Option<Ask>,
    /// The caller's words.
    memory: Memory,
    callee_words: Memory,
    record: Record,
    /// The part of the day that was last named.
    day_part: Option<DayPart>,
    /// The number of the latest utterance, from 1. Order comes from this, never from timestamps.
    turns: usize,
    /// The number of the last utterance that brought a new value.
    changed: usize,
}

impl Engine {
    /// An engine for a call made on `today`, from which "tomorrow" and "Friday" are counted.
    pub fn new(contract: Arc<Contract>, today: Date) -> Self {
        let wanted = |name: &str| {
            contract.required().any(|required| required == name)
                || contract.constraints.contains_key(name)
                || contract.input.contains_key(name)
        };
        let slots: Vec<Slot> =
            contract.known_fields().map(|(name, kind)| Slot::new(name, kind, wanted(name))).collect();
        let mut memory = Memory::default();
        // The callee may use the contract's own words before the caller has said them.
        let given = contract.input.values().filter_map(|value| value.as_str());
        let choices = slots.iter().flat_map(|slot| contract.choices(&slot.name)).map(String::as_str);
        for words in given.chain(choices).chain(contract.target.name.as_deref()) {
            memory.learn_word(Folded::new(words).as_str());
        }
        Self {
            confirmed: slots.iter().position(|slot| slot.kind == Kind::Confirmed).unwrap_or_default(),
            intake: IntakeView::new(contract.intake.as_ref()),
            dictation: Dictation::new(&contract),
            ask: Ask::new(&contract),
            contract,
            today,
            lowest_score: LOWEST_SCORE,
            slots,
            standing: Standing::default(),
            floor: Floor::default(),
            memory,
            callee_words: Memory::default(),
            record: Record::default(),
            day_part: None,
            turns: 0,
            changed: 0,
        }
    }

    /// Sets the recogniser score under which words settle nothing. Text with no score is taken as written.
    #[must_use]
    pub fn with_lowest_score(mut self, score: f64) -> Self {
        self.lowest_score = score;
        self
    }

    /// The contract that it follows.
    pub fn contract(&self) -> &Contract {
        &self.contract
    }

    /// Takes the next utterance of either side, and says what it made of it.
    pub fn hear(&mut self, utterance: Utterance) -> Reading {
        let utterance = Arc::new(utterance);
        let folded = Folded::new(&utterance.text);
        if let Some(ask) = self.ask.take() {
            return self.hear_ask(ask, &utterance, &folded);
        }
        if utterance.keyed {
            return self.hear_keys(&utterance, &folded);
        }
        if utterance.after_cut {
            self.floor.lose_thread();
        }
        let other = ears::second_utterance(&utterance);
        let other = other.as_ref().map(|other| (other, Folded::new(&other.text)));
        let second = other.as_ref().map(|(other, folded)| self.trial_turn(other, folded));
        let anchors: Vec<_> = self.slots.iter().map(|slot| slot.anchor.clone()).collect();
        let mut turn = self.turn(&utterance, &folded);
        // "Is it cancelled?" may really be answered in its own words, so an echo can still take a booking back.
        let takes_back = self.confirmation().is_ok() && turn.any(&[Sense::Cancel, Sense::Refuse, Sense::Provisional]);
        if utterance.source == Source::Callee && !takes_back && self.memory.is_echo(folded.as_str()) {
            return Reading { echo: true, ..Reading::default() };
        }
        self.turns += 1;
        let as_read: Vec<_> = turn.stated().map(|term| (term.slot, term.readings.clone())).collect();
        let for_intake = self.hear_intake(&mut turn);
        let mut new_number = None;
        let answers_check = self.floor.checks.iter().any(|asked| asked.alone);
        match utterance.source {
            Source::Caller => {
                self.memory.learn(folded.as_str());
                self.memory.set_latest(folded.as_str());
                self.floor.put = self.hear_put(&mut turn);
                self.floor.checks = self.hear_checks(&mut turn);
            }
            Source::Callee => {
                let mut second = second.filter(|_| !for_intake);
                self.hear_dictation(&mut turn, second.as_mut());
                new_number = self.weigh_numbers(&mut turn, second);
            }
        }
        // Later words are not placed by a value that turned out to be something else, or is in doubt.
        for (slot, readings) in as_read {
            let stands = |term: &Term| term.slot == slot && term.readings == readings && !term.unsure;
            if !for_intake && turn.find(|said| !said.spent && said.terms.iter().any(stands)).is_none() {
                self.slots[slot].anchor.clone_from(&anchors[slot]);
            }
        }
        let spent: Vec<Said> = turn.clauses.extract_if(.., |said| said.spent).collect();
        match utterance.source {
            Source::Caller if for_intake => {}
            Source::Caller => self.hear_caller(&turn),
            Source::Callee => {
                self.hear_callee(&mut turn);
                // The question has had its answer, so a further "no" is about the job or the number.
                self.floor.side_matter &= !answers_check;
            }
        }
        self.after(&turn, !spent.is_empty());
        turn.clauses.extend(spent);
        turn.clauses.sort_by_key(|said| said.frame.range.start);
        let clauses = turn.clauses.iter().map(|said| self.clause(&turn, said)).collect();
        Reading { clauses, new_number, ..Reading::default() }
    }

    /// Remembers the words of `turn`, and what it leaves to be answered. `aside` says that some of it was spent.
    fn after(&mut self, turn: &Turn, aside: bool) {
        let by_caller = turn.utterance.source == Source::Caller;
        let memory = if by_caller { &mut self.memory } else { &mut self.callee_words };
        for word in turn.clauses.iter().flat_map(|said| said.frame.unknown.iter().chain(&said.frame.names)) {
            memory.learn_word(&turn.folded.as_str()[word.clone()]);
        }
        self.floor.staff_named |= turn.clauses.iter().any(|said| said.has(Marks::STAFF));
        self.drop_stale_doubts();
        self.review_confirmation();
        let mut asked: Vec<usize> = turn.clauses.iter().flat_map(|said| self.asked_slots(turn, said)).collect();
        asked.truncate(self.slots.len());
        if let [only] = self.floor.checks.as_slice() {
            asked = vec![only.slot];
        }
        self.floor.asked = asked;
        match (by_caller, aside) {
            (true, true) => self.floor.step_aside(),
            (true, false) => {}
            (false, _) => self.floor.callee_turn = self.turns,
        }
    }
}

/// The verdict on a whole call.
///
/// ```
/// use earwitness_evidence::{Document, verify};
///
/// let document = Document::parse(r#"{
///   "contract": {"goal": "haircut", "require": {"confirmed": true}},
///   "referenceDate": "2027-03-01", "connection": "completed",
///   "utterances": [
///     {"id": "a", "source": "caller", "text": "Can I book a cut on Friday at 3 pm?", "t": 0},
///     {"id": "b", "source": "callee", "text": "I'll pencil you in.", "t": 2500}]}"#)?;
/// assert!(!verify(&document).complete);
/// # Ok::<(), earwitness_evidence::FormatError>(())
/// ```
pub fn verify(document: &Document) -> Verdict {
    let mut engine = Engine::new(Arc::new(document.contract.clone()), document.reference_date);
    for utterance in &document.utterances {
        engine.hear(utterance.clone());
    }
    engine.verdict(document.connection)
}
