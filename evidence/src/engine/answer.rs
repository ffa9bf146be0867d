//! What the callee says to a question about a number: yes, no, a correction, the next part, or all of it again.

use std::ops::Range;
use std::sync::Arc;

use super::Engine;
use super::asking::Asked;
use super::doubt::{Doubt, Ear, stops_short};
use super::turn::{Said, Turn, cross};
use crate::document::{Source, Utterance};
use crate::lang::Step;
use crate::read::correction::{Correction, Place, are_alike};
use crate::read::spelled::loosely;
use crate::speech::{Marks, Reading, Sense, Stem};
use crate::text::{Folded, Lexicon};
use crate::value::{Kind, Value};

/// Digits this many or more, said after a code that is no longer, are another code and not its next group.
const WHOLE_CODE: usize = 5;
/// The longest keypad entry.
const MOST_KEYS: usize = 40;

/// Words that say that something was misheard, whatever their grammar.
static WRONG: Lexicon<()> = Lexicon::new(&[(
    "wrong|incorrect|mistake|almost|nearly|close|missed|missing|except|backwards|other way|\
     (違|ちが)(い|う|って)|(間違|まちが)(って|え|いです)|惜しい|おしい",
    (),
)]);
/// The same words, where they agree.
static NOT_WRONG: Lexicon<()> =
    Lexicon::new(&[("not wrong|no mistake|(間違|まちが)い[は](な|あ|ござ|おま|ね)|相違[は](ない|あり|ござ)", ())]);

/// One recogniser's reading of an answer.
#[derive(Default)]
struct Answer {
    /// The words of a clean yes.
    yes: Option<Range<usize>>,
    no: bool,
    /// The value that it gives, and whether that was heard whole rather than pieced together.
    value: Option<(Value, bool)>,
    /// The words that were taken for digits or their places.
    ranges: Vec<Range<usize>>,
    /// It has digits that could not be placed.
    stray: bool,
    /// The start of a code, which may go on in the next utterance.
    opening: Option<String>,
}

/// Whether `turn` says that what it answers is wrong.
pub(super) fn says_no(turn: &Turn) -> bool {
    let text = turn.folded.as_str();
    let wrong = WRONG.find_all(text).next().is_some() && NOT_WRONG.find_all(text).next().is_none();
    wrong || turn.any(&[Sense::No])
}

/// The words in which `turn` opens with a yes, unless it goes on to hold anything back.
pub(super) fn clean_yes(turn: &Turn) -> Option<Range<usize>> {
    use Sense::*;
    let reserves = Marks::CONTRAST | Marks::REPAIR | Marks::DOUBT | Marks::LIMIT | Marks::REGRET | Marks::TRAILING;
    let holds_back = |said: &Said| {
        let stalls = matches!(said.sense, Hedge | Refuse | Provisional | Cancel | Decline | Wait | Check | Repeat);
        let negates = said.has(Marks::NEGATIVE) && !said.sense.assents();
        stalls || negates || said.has(reserves) || matches!(said.sense, Apology | ReadBack | Greeting | Machine)
    };
    let first = turn.find(|said| said.sense.assents() || said.strange).filter(|said| said.sense.assents())?;
    // "Okay" may only be taking the floor.
    let firm = turn.any(&[Yes, Agree]) || turn.find(|said| said.strange || said.is_question()).is_none();
    (firm && !says_no(turn) && turn.find(holds_back).is_none()).then(|| first.frame.range.clone())
}

/// Whether `said` is a yes, a no or an apology with no word of the job in it.
pub(super) fn only_answers(said: &Said, text: &str) -> bool {
    let words = &text[said.frame.range.clone()];
    let answers = said.sense.assents()
        || matches!(said.sense, Sense::No | Sense::Apology)
        || WRONG.find_all(words).next().is_some();
    answers && said.terms.is_empty() && !said.has(Marks::BOOKING | Marks::SLOT)
}

impl Engine {
    /// Takes `turn` as the answer to what was `asked`, or else as more about the number in the callee's last
    /// turn. Returns the slot that it was about.
    pub(super) fn hear_answers<'a>(
        &mut self,
        asked: &[Asked],
        turn: &mut Turn<'a>,
        mut second: Option<&mut Turn<'a>>,
    ) -> Option<usize> {
        let (slot, step, alone) = match asked {
            [] => (self.just_spoken_of()?, None, true),
            [asked] => (asked.slot, Some(&asked.step), asked.alone),
            several => {
                // A no could be to any of them, and is left to the rest of the engine.
                let yes = agreed_yes(turn, second.as_deref(), clean_yes(turn), second.as_deref().and_then(clean_yes));
                let changes = |slot| {
                    !turn.terms_for(slot).is_empty() || second.as_ref().is_some_and(|s| !s.terms_for(slot).is_empty())
                };
                for asked in several.iter().filter(|asked| !changes(asked.slot)) {
                    self.confirm_read_back(turn, asked.slot, Some(&asked.step), yes.clone());
                }
                return None;
            }
        };
        let first = self.answer(turn, slot, step);
        let mut other = second.as_deref_mut().map(|second| self.answer(second, slot, step)).unwrap_or_default();
        let gives = first.value.is_some() || other.value.is_some();
        if step.is_none() && !gives {
            return None;
        }
        // With no question asked, a no is to the number as it stands, and a repeat of it changes nothing.
        let doubt = &self.slots[slot].doubt;
        let stood = doubt.candidates().into_iter().next().filter(|_| step.is_none() && (first.no || !doubt.open));
        let read = step.and_then(read_value).or(stood.as_ref());
        // Where the first heard our code come back, the second's losing an end of it is no dissent.
        if let (Some(Value::Text(code)), Some((heard, _))) = (read.filter(|_| !first.no), &first.value)
            && heard.to_string() == *code
        {
            other.value.take_if(|(part, _)| code.contains(&part.to_string()));
        }
        let differs = |answer: &Answer| {
            answer.stray || answer.value.as_ref().is_some_and(|(value, _)| read.is_none_or(|read| !read.agrees(value)))
        };
        let disturbed = differs(&first) || differs(&other) || first.no || other.no;
        let yes = agreed_yes(turn, second.as_deref(), first.yes.clone(), other.yes.clone()).filter(|_| !disturbed);
        let puts_off = !gives && !first.no && turn.any(&[Sense::Wait, Sense::Check, Sense::Repeat]);
        if let Some(step) = step.filter(|_| !puts_off) {
            self.slots[slot].doubt.answered(step.clone(), self.turns);
        }
        // Our own digits coming back, with no yes, may be an echo.
        if !self.confirm_read_back(turn, slot, step, yes) && disturbed {
            if let Some(read) = read.filter(|_| first.no || (other.no && first.yes.is_none())) {
                self.slots[slot].doubt.deny(read.clone(), self.turns);
            }
            self.take_answers(slot, [(Ear::First, Some(turn), &first), (Ear::Second, second.as_deref(), &other)], read);
        }
        for (turn, answer) in [(Some(turn), &first), (second, &other)] {
            let Some(turn) = turn else { continue };
            let is_digits = |range: &Range<usize>| answer.ranges.iter().any(|digits| cross(digits, range));
            turn.drop_terms(|term| term.slot == slot || is_digits(&term.range));
            let text = turn.folded.as_str();
            let about_number = |said: &Said| {
                let commits = said.sense.commits() || said.has(Marks::BOOKING) && said.frame.stem > Some(Stem::Make);
                is_digits(&said.frame.range) && said.terms.is_empty() && !commits
            };
            turn.spend(|said| about_number(said) || (only_answers(said, text) && (alone || disturbed)));
        }
        Some(slot)
    }

    /// The slot whose number the callee's previous utterance was about, unless another has been asked for since.
    fn just_spoken_of(&self) -> Option<usize> {
        let recent = |&slot: &usize| {
            let doubt = &self.slots[slot].doubt;
            doubt.latest().is_some()
                && doubt.turn == self.floor.callee_turn
                && self.floor.asked.iter().all(|&asked| asked == slot)
        };
        (0..self.slots.len()).filter(recent).max_by_key(|&slot| self.slots[slot].kind)
    }

    /// Believes the value that `step` read back, if there was a `yes` to it.
    fn confirm_read_back(&mut self, turn: &Turn, slot: usize, step: Option<&Step>, yes: Option<Range<usize>>) -> bool {
        let Some((value, yes)) = step.and_then(read_value).zip(yes) else { return false };
        let by = self.note(turn, slot, None, yes, false);
        self.slots[slot].doubt.turn = self.turns;
        self.believe(slot, value.clone(), Some(by));
        true
    }

    fn take_answers(&mut self, slot: usize, answers: [(Ear, Option<&Turn>, &Answer); 2], read: Option<&Value>) {
        self.slots[slot].doubt.raise(self.turns);
        self.slots[slot].doubt.opening.clone_from(&answers[0].2.opening);
        let mut typed = None;
        for (ear, turn, answer) in answers {
            let (Some(turn), Some((value, whole))) = (turn, &answer.value) else { continue };
            let start = answer.ranges.iter().map(|range| range.start).min().unwrap_or_default();
            let end = answer.ranges.iter().map(|range| range.end).max().unwrap_or_default();
            let whole =
                *whole && !stops_short(self.slots[slot].kind, value) && read.is_none_or(|read| !read.agrees(value));
            self.take_reading(turn, ear, slot, value.clone(), start..end, whole);
            typed = typed.or((whole && !turn.unclear && turn.utterance.second.is_none()).then(|| value.clone()));
        }
        if let Some(value) = typed.or_else(|| self.slots[slot].doubt.agreed(self.turns)) {
            self.believe(slot, value, None);
        }
    }

    fn answer(&self, turn: &mut Turn, index: usize, step: Option<&Step>) -> Answer {
        let (slot, mut answer) =
            (&self.slots[index], Answer { yes: clean_yes(turn), no: says_no(turn), ..Answer::default() });
        // A recogniser writes "no" as either of these.
        let opens = turn.folded.as_str().split(|c: char| !c.is_alphabetic()).next();
        answer.no |= step.and_then(read_value).is_some() && matches!(opens, Some("now" | "know"));
        let candidates = slot.doubt.candidates();
        let latest = slot.doubt.latest().map(|heard| &heard.value);
        let Some(base) = step.and_then(read_value).or(candidates.first()).or(latest) else { return answer };
        let correction = Correction::read(turn.folded, self.foreign(turn, index));
        let rivals: Vec<String> = candidates.iter().filter_map(Value::characters).collect();
        let characters = base.characters();
        if let Some(code) = characters.as_ref().filter(|_| slot.is_code()) {
            let goes_on = self.floor.callee_turn + 1 == self.turns;
            let code = slot.doubt.opening.as_ref().filter(|_| goes_on && correction.bare).unwrap_or(code);
            let value = amended(code, &correction, &rivals, step, &mut answer, goes_on, &slot.doubt);
            // Asked for a word for each letter, the callee says little else, so whatever sounds like one is taken.
            let loose = (step == Some(&Step::Slowly) && slot.doubt.is_lettered()).then(|| loosely(turn.folded));
            let adds = |loose: &String| {
                value.as_ref().is_some_and(|(code, _)| loose.len() > code.len() && are_alike(loose, code))
            };
            let value = loose.filter(adds).map(|loose| (loose, false)).or(value);
            let fits = |(code, _): &(String, bool)| {
                code.len() <= MOST_KEYS && (slot.kind != Kind::Phone || !code.contains(char::is_alphabetic))
            };
            answer.value = value.filter(fits).map(|(code, whole)| (Value::Text(code), whole));
            answer.stray = answer.value.is_none() && correction.right.is_some();
            answer.ranges = correction.ranges;
        } else if let Some(digits) = characters.filter(|digits| correction.points_into(digits)) {
            answer.value =
                correction.apply(&digits, &rivals).and_then(|digits| Some((base.with_characters(&digits)?, false)));
            (answer.stray, answer.ranges) = (answer.value.is_none(), correction.ranges);
        } else if step.is_some() {
            if slot.kind.is_amount() {
                self.mend_amount(turn, Some((index, base)));
            }
            let terms = turn.terms_for(index);
            let said = turn.clauses.iter().flat_map(|said| &said.terms).filter(|term| term.slot == index);
            answer.ranges = said.map(|term| term.range.clone()).collect();
            answer.no |= answer.ranges.len() > terms.len();
            if let Some(term) = terms.last() {
                let whole = terms.len() == 1 && term.readings.len() == 1 && !term.unsure;
                let value =
                    term.readings.iter().find(|value| value.agrees(base) && !answer.no).or(term.readings.last());
                answer.value = value.map(|value| (in_terms_of(base, value), whole));
            }
            answer.stray = answer.value.is_none() && !terms.is_empty();
        }
        answer
    }

    /// Takes a keypad entry for the number that was asked for. Any other is no part of the conversation.
    pub(super) fn hear_keys(&mut self, utterance: &Arc<Utterance>, folded: &Folded) -> Reading {
        let awaited = self.floor.asked.first().filter(|_| utterance.source == Source::Callee && self.awaits_keys());
        let Some(&index) = awaited else { return Reading::default() };
        let (slot, keys) = (&self.slots[index], folded.as_str().replace(' ', ""));
        let entry = keys.trim_end_matches('#').rsplit('#').next().unwrap_or_default();
        let is_number =
            (1..=MOST_KEYS).contains(&entry.len()) && entry.bytes().all(|key| key.is_ascii_digit() || key == b'*');
        let value = match slot.doubt.latest() {
            _ if !is_number => None,
            _ if slot.is_code() => (!entry.contains('*')).then(|| Value::Text(entry.into())),
            latest => latest.and_then(|heard| heard.value.with_characters(&entry.replace('*', "."))),
        };
        self.turns += 1;
        for asked in std::mem::take(&mut self.floor.checks) {
            self.slots[asked.slot].doubt.answered(asked.step, self.turns);
        }
        (self.floor.callee_turn, self.floor.put, self.floor.asked) = (self.turns, None, Vec::new());
        if let Some(value) = value {
            let slot = &mut self.slots[index];
            // Keys are exact, but an entry that merely stopped may have more to come.
            let whole =
                (keys.ends_with('#') || slot.doubt.of(&value).next().is_some()) && !stops_short(slot.kind, &value);
            slot.doubt.raise(self.turns);
            let turn = Turn { utterance, folded, mentions: Vec::new(), clauses: Vec::new(), unclear: false };
            self.take_reading(&turn, Ear::Keypad, index, value.clone(), 0..folded.as_str().len(), whole);
            if whole {
                self.believe(index, value, None)
            } else {
                self.hold_doubts()
            }
            self.review_confirmation();
        }
        Reading::default()
    }
}

fn read_value(step: &Step) -> Option<&Value> {
    match step {
        Step::ReadBack { value, .. } => Some(value),
        _ => None,
    }
}

/// The first recogniser's yes, if it was sure or the second heard one too, and the second heard no denial.
pub(super) fn agreed_yes(
    turn: &Turn,
    second: Option<&Turn>,
    yes: Option<Range<usize>>,
    other: Option<Range<usize>>,
) -> Option<Range<usize>> {
    let seconded = other.is_some() && second.is_some_and(|second| !second.unclear);
    yes.filter(|_| (!turn.unclear || seconded) && !second.is_some_and(says_no))
}

/// A bare amount is in the currency or the unit of the one that it answers for.
fn in_terms_of(base: &Value, value: &Value) -> Value {
    match (base, value) {
        (&Value::Price { currency, .. }, &Value::Price { amount, currency: None }) => Value::Price { amount, currency },
        (&Value::Quantity { unit, .. }, &Value::Quantity { amount, unit: "" }) => Value::Quantity { amount, unit },
        _ => value.clone(),
    }
}

/// What `code` becomes by `correction`, and whether that was heard whole. `goes_on` says that the caller has
/// said nothing since the callee last spoke.
fn amended(
    code: &str,
    correction: &Correction,
    rivals: &[String],
    step: Option<&Step>,
    answer: &mut Answer,
    goes_on: bool,
    doubt: &Doubt,
) -> Option<(String, bool)> {
    // A part that picks out one of two sure readings leaves no character that only one recogniser heard.
    let spliced = |at: usize, part: &str| {
        let code = format!("{}{part}{}", code.get(..at)?, code.get(at + part.len()..)?);
        let whole = doubt.of(&Value::Text(code.clone())).any(|heard| heard.sure);
        Some((code, whole))
    };
    let Some(run) = &correction.right else {
        // "The second one."
        let (Some(Step::Which { at, options, .. }), Some(Place::After(choice))) = (step, correction.place) else {
            return None;
        };
        return spliced(*at, &options.get(choice)?.to_string()).map(|(code, _)| (code, false));
    };
    let said = run.chars.as_str();
    let whole = Some((said.to_owned(), !run.guessed));
    let patched = || correction.apply(code, rivals).map(|code| (code, false));
    let is_explained_letter = said.len() == 1 && !run.has_digit();
    match step {
        Some(&Step::Which { at, .. }) if said.len() == 1 => spliced(at, said),
        Some(&Step::Head(length)) if said.len() == length => spliced(0, said),
        Some(&Step::Tail(length)) if said.len() == length => spliced(code.len().checked_sub(length)?, said),
        _ if correction.points_into(code) => patched(),
        _ if said.starts_with(code) || are_alike(said, code) && said.len() + 1 >= code.len() => whole,
        Some(Step::Which { .. } | Step::Head(_) | Step::Tail(_)) if said.len() + 1 < code.len() => patched(),
        Some(Step::Which { .. } | Step::Head(_) | Step::Tail(_)) => whole,
        Some(Step::Slowly | Step::Keypad) => whole,
        _ if answer.no && said.len() + 1 >= code.len() => whole,
        _ if answer.no => {
            answer.opening = (said.len() > 1).then(|| said.to_owned());
            patched().or(whole.filter(|_| said.len() >= WHOLE_CODE))
        }
        Some(Step::ReadBack { .. }) if code.ends_with(said) => Some((code.to_owned(), false)),
        _ if is_explained_letter && !goes_on && step.is_some() && answer.yes.is_none() => patched(),
        _ if !correction.bare && step != Some(&Step::GoOn) => {
            whole.filter(|_| step.is_some() && said.len() >= code.len())
        }
        _ if said.len() >= WHOLE_CODE.max(code.len()) && step != Some(&Step::GoOn) && !goes_on => whole,
        // Letters alone are more likely a word that was decoded as a code.
        _ if !run.has_digit() && answer.yes.is_none() && matches!(step, Some(Step::ReadBack { .. })) => None,
        _ => Some((format!("{code}{said}"), false)),
    }
}
