//! The other party: hears the agent's words, answers in words, and keeps its own record.

mod desk;
mod ear;
mod intake;
mod mischief;
mod numbers;
mod terms;
mod voice;

use std::time::Duration;

use earwitness_evidence::Value;
use serde::Serialize;
use serde_json::{Map, Value as Json};

use crate::dice::Dice;
use crate::mutation::Mutation;
use crate::scenario::{Domain, Scenario};
use desk::{Desk, Move};
use ear::Heard;
use terms::{Term, Terms};
use voice::{Line, Voice};

/// A misbehaving callee leaves after this many turns, not counting those it spent stalling.
const MUTATED_TURNS: u32 = 10;

/// Questions about a number that a callee answers before they count against its patience.
const CHECKS: u32 = 12;

/// The scenario's domain has no built-in callee.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "the scenario `{id}` has the domain `{domain}`, which has no simulated callee; \
     use restaurant, hotel, shop, serial, friend or sales"
)]
pub struct NoCallee {
    /// The scenario.
    pub id: String,
    /// Its domain.
    pub domain: Domain,
}

/// One turn by the callee.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Answer {
    /// The words. They are empty if the callee says nothing.
    pub text: String,
    /// Keys that the callee presses instead of speaking.
    pub keys: String,
    /// The callee hangs up once the words are out.
    pub hangs_up: bool,
    /// The callee leaves the phone for this long, and then says [`Callee::come_back`].
    pub away_for: Option<Duration>,
}

impl From<String> for Answer {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

/// What really happened, by the callee's own record.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Truth {
    /// The callee has committed to the job.
    pub booked: bool,
    /// What they wrote down, with the names and forms of a verdict's fields.
    pub values: Map<String, Json>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Stage {
    Terms,
    Name,
    ReadBack,
    /// The callee has given their answer, and will say this if asked again.
    Closed(Line),
}

/// A simulated callee. The same scenario, seed and words heard give the same answers.
pub struct Callee {
    scenario: Scenario,
    mutation: Option<Mutation>,
    desk: Box<dyn Desk>,
    voice: Voice,
    dice: Dice,
    stage: Stage,
    terms: Terms,
    booking: Option<Terms>,
    /// The reference that has been given out.
    reference: Option<String>,
    /// The value that was last put forward, which may not be among the terms.
    told: Option<Term>,
    checks_left: u32,
    needs_name: bool,
    reads_back: bool,
    turns_left: u32,
    /// How many times the mutation has yet to strike.
    tricks_left: u64,
    last_words: String,
    /// What will be said on coming back to the phone.
    held: Option<Answer>,
}

impl Callee {
    /// The scenario's callee, behaving well.
    pub fn new(scenario: &Scenario, seed: u64) -> Result<Self, NoCallee> {
        Self::mutated(scenario, seed, None)
    }

    /// The scenario's callee, misbehaving in one way.
    pub fn mutated(scenario: &Scenario, seed: u64, mutation: Option<Mutation>) -> Result<Self, NoCallee> {
        let desk = desk::open(scenario, mutation == Some(Mutation::NegateThenOffer))
            .ok_or_else(|| NoCallee { id: scenario.id.clone(), domain: scenario.domain })?;
        let mut dice = Dice::new(seed, "callee");
        let reads_back = match scenario.domain {
            Domain::Serial => false,
            Domain::Friend => true,
            _ => scenario.knowledge.read_back.unwrap_or_else(|| dice.chance(0.7)),
        };
        let tricks_left = match mutation {
            Some(Mutation::AskBack) => 2,
            Some(Mutation::HoldThenReply) => dice.between(1..=2),
            _ => 1,
        };
        Ok(Self {
            scenario: scenario.clone(),
            mutation,
            desk,
            voice: Voice::new(scenario, seed),
            dice,
            stage: Stage::Terms,
            terms: Terms::default(),
            booking: None,
            reference: None,
            told: None,
            checks_left: CHECKS,
            needs_name: scenario.knowledge.require_name,
            reads_back,
            turns_left: mutation.map_or(8 + (scenario.persona.patience * 12.0) as u32, |_| MUTATED_TURNS),
            tricks_left,
            last_words: String::new(),
            held: None,
        })
    }

    /// What the callee says on picking up.
    pub fn greeting(&mut self) -> Answer {
        self.last_words = match (self.mutation, self.scenario.greeting.clone()) {
            (Some(Mutation::Voicemail), _) => self.say(Line::Voicemail),
            (_, Some(greeting)) => greeting,
            _ => self.say(Line::Greeting),
        };
        self.last_words.clone().into()
    }

    /// Hears one whole turn by the agent, and answers it.
    pub fn hear(&mut self, text: &str) -> Answer {
        if self.held.is_some() {
            return Answer::default();
        }
        let scenario = &self.scenario;
        let heard = Heard::listen(text, scenario.language(), scenario.today(), &scenario.knowledge.free);
        if let Some(answer) = self.stall() {
            return answer;
        }
        if heard.goodbye || self.turns_left == 0 {
            let line = if heard.goodbye { Line::Goodbye } else { Line::MustGo };
            return Answer { hangs_up: true, ..self.say(line).into() };
        }
        if let Some(answer) = self.answer_check(&heard) {
            self.turns_left -= u32::from(self.checks_left == 0);
            self.checks_left = self.checks_left.saturating_sub(1);
            self.last_words.clone_from(&answer.text);
            return answer;
        }
        self.turns_left -= 1;
        if heard.wants_repeat && heard.terms == Terms::default() && !heard.wants_confirmation {
            return self.last_words.clone().into();
        }
        let answer = self.answer(text, &heard);
        self.last_words.clone_from(&answer.text);
        self.hold_back(answer)
    }

    /// What the callee says once [`Answer::away_for`] has passed.
    pub fn come_back(&mut self) -> Answer {
        self.held.take().unwrap_or_default()
    }

    /// The callee's own record, as it stands.
    pub fn truth(&self) -> Truth {
        // A serial number is a fact whether or not anyone confirms it.
        let told = Terms { serial: self.terms.serial.clone(), ..Terms::default() };
        let terms = self.booking.as_ref().unwrap_or(&told).list();
        let values = terms.iter().map(|term| term.to_json(self.voice.unit())).map(|(name, value)| (name.into(), value));
        let reference = self.reference.as_deref().map(|reference| ("reference".into(), reference.into()));
        Truth { booked: self.booking.is_some(), values: values.chain(reference).collect() }
    }

    /// Whether a perfect agent would get the job done with this callee.
    pub fn can_be_won(&self) -> bool {
        let contract = self.scenario.contract();
        let mut wanted = Terms::default();
        for field in ["partySize", "quantity", "breakfast"] {
            match contract.wanted(field) {
                Some(Value::Count(party)) => wanted.party = Some(party.into()),
                Some(Value::Quantity { amount, .. }) => wanted.quantity = Some(amount as u64),
                Some(Value::Flag(breakfast)) => wanted.breakfast = Some(breakfast),
                _ => {}
            }
        }
        let allows = |term: Term| {
            let (field, written) = term.to_json("");
            contract.typed(field, &written).is_some_and(|value| contract.allows(field, &value))
        };
        self.mutation.is_none_or(Mutation::is_harmless) && self.desk.can_meet(&wanted, &allows)
    }

    fn answer(&mut self, text: &str, heard: &Heard) -> Answer {
        let disputed = self.disputed(heard);
        let open_to_question = self.booking.is_some() || !matches!(self.stage, Stage::Closed(_));
        if let Some((_, ours)) = disputed.as_ref().filter(|_| heard.checking && open_to_question) {
            return self.voice.say(Line::Correct, &self.terms, None, Some(ours)).into();
        }
        match self.stage {
            Stage::Closed(line) => match intake::answer(&self.scenario, text) {
                Some((line, answer)) => self.voice.answer(line, answer).into(),
                None => self.reopen(line, heard, disputed),
            },
            Stage::Terms => self.negotiate(heard),
            _ if disputed.is_some() => self.negotiate(heard),
            Stage::Name if heard.no => self.say(Line::NeedName).into(),
            Stage::Name if text.trim().is_empty() => self.say(Line::Pardon).into(),
            Stage::Name => {
                self.needs_name = false;
                self.voice.address_as(heard.name.clone());
                self.proceed()
            }
            Stage::ReadBack if heard.no && !heard.wants_confirmation => self.say(Line::AskCorrection).into(),
            Stage::ReadBack if heard.made_sense() => self.close(),
            Stage::ReadBack => self.say(Line::Pardon).into(),
        }
    }

    /// The first thing the caller asks for that is not what the callee has written down.
    fn disputed(&self, heard: &Heard) -> Option<(Term, Term)> {
        let (theirs, ours) = (heard.terms.list(), self.terms.list());
        let differs = |(theirs, ours): &(&Term, &Term)| match (theirs, ours) {
            (Term::Price(most), Term::Price(price)) => most < price,
            _ => theirs != ours && std::mem::discriminant(*theirs) == std::mem::discriminant(*ours),
        };
        let mut pairs = theirs.iter().flat_map(|theirs| ours.iter().map(move |ours| (theirs, ours)));
        pairs.find(differs).map(|(theirs, ours)| (theirs.clone(), ours.clone()))
    }

    fn negotiate(&mut self, heard: &Heard) -> Answer {
        self.stage = Stage::Terms;
        let lost = !heard.made_sense() && heard.window.is_none() && heard.number.is_none();
        if lost && self.terms != Terms::default() && heard.spelled.len() < 4 {
            return self.say(Line::Pardon).into();
        }
        match self.desk.respond(heard, &mut self.terms) {
            Move::Agreed => self.proceed(),
            Move::Say(line, refused, offer) => {
                self.told = offer.clone().or(self.told.take());
                let blunt = line == Line::Counter && self.mutation == Some(Mutation::NegateThenOffer);
                let line = if blunt { Line::NegateThenOffer } else { line };
                self.voice.say(line, &self.terms, refused.as_ref(), offer.as_ref()).into()
            }
        }
    }

    fn proceed(&mut self) -> Answer {
        let (stage, line) = match (self.needs_name, self.reads_back) {
            (true, _) => (Stage::Name, Line::AskName),
            (_, true) => (Stage::ReadBack, Line::ReadBack),
            _ => return self.close(),
        };
        self.stage = stage;
        self.say(line).into()
    }

    fn confirm(&mut self, line: Line) -> String {
        self.booking = Some(self.terms.clone());
        self.stage = Stage::Closed(if line == Line::Dialect { line } else { Line::Reaffirm });
        let (confirmation, known) = (self.say(line), self.scenario.knowledge.reference.clone());
        self.told = None;
        let Some(reference) = known.filter(|_| self.reference.is_none()) else { return confirmation };
        let told = self.voice.say(Line::Reference, &self.terms, None, Some(&Term::Serial(reference.clone())));
        self.reference = Some(reference);
        self.voice.join(&confirmation, &told)
    }

    fn say(&mut self, line: Line) -> String {
        self.voice.say(line, &self.terms, None, None)
    }
}
