//! All that has been heard of one number, whether it can be believed, and what to ask next if not.

use super::record::NodeId;
use super::state::Reason;
use crate::lang::Step;
use crate::read::SHORTEST_CODE;
use crate::value::{Kind, Value};

/// The most readings, denials and questions that are remembered for one number.
const REMEMBERED: usize = 24;
/// The longest part of a code that is asked for by itself.
const LONGEST_PART: usize = 4;
/// "The tenth digit" is more than anyone can count to.
const COUNTABLE: usize = 9;
/// The keypad is offered this many times, as some telephones have none to hand.
const KEYPAD_TRIES: usize = 2;

/// Where a reading came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Ear {
    Second,
    First,
    Keypad,
}

/// One reading of a number.
#[derive(Clone, Debug)]
pub(super) struct Heard {
    pub value: Value,
    pub ear: Ear,
    pub turn: usize,
    /// Its score was high enough, and no part of it was guessed or pieced together.
    pub sure: bool,
    pub node: NodeId,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Doubt {
    /// The number is in doubt.
    pub open: bool,
    /// The callee has confirmed a read-back of it, or keyed it in.
    pub confirmed: bool,
    /// The utterance in which the doubt arose.
    pub since: usize,
    /// The callee's last utterance about it.
    pub turn: usize,
    /// What that utterance gave of the code's start, where it may yet go on.
    pub opening: Option<String>,
    /// The reading that the callee last confirmed. It outlasts a new doubt, which may only be a repeat misheard.
    pub vouched: Option<Heard>,
    heard: Vec<Heard>,
    /// Each value that the callee said was wrong, and when.
    denied: Vec<(Value, usize)>,
    /// The questions that have been answered.
    steps: Vec<Step>,
}

/// Adds `item`, and forgets the oldest if there are too many.
fn remember<T>(items: &mut Vec<T>, item: T) {
    if items.len() == REMEMBERED {
        items.remove(0);
    }
    items.push(item);
}

/// Whether `value` can only be the start of a code of `kind`.
pub(super) fn stops_short(kind: Kind, value: &Value) -> bool {
    match (kind, value) {
        (Kind::Phone, Value::Text(number)) => number.len() < if number.starts_with('0') { 10 } else { 7 },
        (_, Value::Text(code)) => code.len() < SHORTEST_CODE,
        _ => false,
    }
}

impl Doubt {
    pub fn add(&mut self, heard: Heard) {
        (self.turn, self.confirmed) = (heard.turn, false);
        remember(&mut self.heard, heard);
    }

    pub fn deny(&mut self, value: Value, turn: usize) {
        self.vouched.take_if(|vouched| vouched.value.agrees(&value));
        remember(&mut self.denied, (value, turn));
    }

    pub fn answered(&mut self, step: Step, turn: usize) {
        self.turn = turn;
        remember(&mut self.steps, step);
    }

    /// Makes way for a new number. What the callee said of earlier ones is kept, as a recogniser repeats its mistakes.
    pub fn start_again(&mut self) {
        *self = Self { vouched: self.vouched.take(), denied: std::mem::take(&mut self.denied), ..Self::default() };
    }

    /// Puts the number in doubt, as of utterance `turn`.
    pub fn raise(&mut self, turn: usize) {
        self.since = if self.open { self.since } else { turn };
        (self.open, self.confirmed, self.turn) = (true, false, turn);
    }

    /// How many questions have been answered.
    pub fn asked(&self) -> usize {
        self.steps.len()
    }

    pub fn was_denied(&self, value: &Value) -> bool {
        self.denied.iter().any(|(denied, _)| denied.agrees(value))
    }

    /// The readings of `value`, the latest first.
    pub fn of<'a>(&'a self, value: &'a Value) -> impl Iterator<Item = &'a Heard> {
        self.heard.iter().rev().filter(move |heard| heard.value.agrees(value))
    }

    pub fn latest(&self) -> Option<&Heard> {
        self.heard.last()
    }

    /// Every value that was heard, denied or not.
    pub fn all(&self) -> Vec<Value> {
        distinct(self.heard.iter())
    }

    /// The values that it may still be, the likeliest first.
    pub fn candidates(&self) -> Vec<Value> {
        let stands =
            |heard: &&Heard| !self.denied.iter().any(|(value, at)| *at > heard.turn && value.agrees(&heard.value));
        let mut live: Vec<&Heard> = self.heard.iter().filter(stands).collect();
        live.sort_by_key(|heard| {
            let at_once = self.of(&heard.value).filter(|other| other.turn == heard.turn).count();
            let votes = self.of(&heard.value).count();
            std::cmp::Reverse((heard.turn, !self.was_denied(&heard.value), at_once, votes, heard.sure, heard.ear))
        });
        distinct(live.into_iter())
    }

    /// The value that the readings of utterance `turn` put beyond doubt, if they do.
    ///
    /// Both recognisers must have been sure of it, in this utterance or one each in two. The same one hearing it
    /// twice proves nothing, since it repeats its mistakes; nor do both, once the callee has said that it is wrong.
    pub fn agreed(&self, turn: usize) -> Option<Value> {
        let now: Vec<&Heard> = self.heard.iter().filter(|heard| heard.turn == turn).collect();
        let value = &now.first()?.value;
        let by_both = |value: &Value| {
            [Ear::First, Ear::Second].iter().all(|&ear| self.of(value).any(|heard| heard.ear == ear && heard.sure))
        };
        let unanimous = now.iter().all(|heard| heard.value.agrees(value)) && now.iter().any(|heard| heard.sure);
        let at_once = now.len() > 1 && now.iter().all(|heard| heard.sure);
        let contested = self.candidates().iter().any(|rival| !rival.agrees(value) && by_both(rival));
        // A bare "ninety five" does not choose between dollars and euros.
        let vague = self.of(value).any(|one| self.of(value).any(|other| !one.value.agrees(&other.value)));
        let believed = unanimous && by_both(value) && (at_once || !contested) && !vague && !self.was_denied(value);
        believed.then(|| value.clone())
    }

    pub fn reason(&self) -> Reason {
        let mut values = self.candidates();
        match values.len() {
            0 => Reason::Misheard,
            1 => Reason::Unchecked(values.remove(0)),
            _ => Reason::Disputed(values),
        }
    }

    /// Whether it was mostly heard with letters in it.
    pub fn is_lettered(&self) -> bool {
        let has_letters =
            |heard: &&Heard| matches!(&heard.value, Value::Text(code) if code.contains(char::is_alphabetic));
        self.heard.iter().filter(has_letters).count() * 2 > self.heard.len()
    }

    /// The question to ask next: the doubtful part or a read-back, then digit by digit, then the keypad.
    pub fn step(&self, kind: Kind) -> Step {
        let candidates = self.candidates();
        let count = |step: Step| self.steps.iter().filter(|asked| **asked == step).count();
        let (asked, last) = (self.steps.len() - count(Step::GoOn), self.steps.last());
        let news = self.latest().is_some_and(|heard| heard.turn == self.turn);
        let just_given = news && matches!(last, Some(Step::Slowly | Step::Keypad));
        let whole = self.latest().is_some_and(|heard| heard.value.characters().is_some());
        let keyable = whole && !self.is_lettered() && count(Step::Keypad) < KEYPAD_TRIES;
        let is_of = |step: &&Step, best: &Value| matches!(step, Step::ReadBack { value, .. } if value.agrees(best));
        let Some(best) = candidates.first().cloned() else {
            return if keyable && count(Step::Slowly) > count(Step::Keypad) { Step::Keypad } else { Step::Slowly };
        };
        let unanswered = self.steps.iter().rev().take_while(|step| is_of(step, &best)).count();
        let denials = self.denied.iter().filter(|(_, turn)| *turn >= self.since).count();
        let stuck = unanswered > 1 || denials > 1 || asked > 2 || self.was_denied(&best);
        let part = part(&candidates).filter(|_| asked == 0 && kind.is_code());
        let read_back =
            Step::ReadBack { plainly: self.steps.iter().any(|step| is_of(&step, &best)), value: best.clone() };
        match (part, count(Step::Slowly)) {
            _ if !self.open => read_back,
            _ if news && stops_short(kind, &best) => Step::GoOn,
            (Some(part), _) => part,
            _ if just_given || !stuck => read_back,
            (_, 0) => Step::Slowly,
            _ if keyable => Step::Keypad,
            _ if news && unanswered < 2 || last == Some(&Step::Slowly) => read_back,
            _ => Step::Slowly,
        }
    }
}

fn distinct<'a>(heard: impl Iterator<Item = &'a Heard>) -> Vec<Value> {
    let mut values: Vec<Value> = Vec::new();
    for heard in heard {
        if !values.iter().any(|value| value.agrees(&heard.value)) {
            values.push(heard.value.clone());
        }
    }
    values
}

/// The question about just the place where two codes differ, if that is a small part of them.
fn part(candidates: &[Value]) -> Option<Step> {
    let [Value::Text(one), Value::Text(other)] = candidates else { return None };
    let (one, other, of) = (one.as_bytes(), other.as_bytes(), one.len());
    let mut differing = (0..of).filter(|&at| other.len() == of && one[at] != other[at]);
    let first = differing.next()?;
    let last = differing.next_back().unwrap_or(first);
    let is_small = |length: usize| length <= LONGEST_PART && length * 2 <= of;
    if first == last && (first < COUNTABLE || first + 1 == of) {
        Some(Step::Which { at: first, of, options: [one[first].into(), other[first].into()] })
    } else if is_small(of - first) {
        Some(Step::Tail(of - first))
    } else {
        is_small(last + 1).then_some(Step::Head(last + 1))
    }
}
