//! The contract's extra questions: asked only once the job is done, only with consent, and never
//! again after the first sign of unwillingness.

use super::Engine;
use super::choices::find_choices;
use super::memory::letters;
use super::turn::{Said, Turn};
use crate::contract::{Intake, IntakeField};
use crate::document::Source;
use crate::speech::{Marks, Sense, Stem};
use crate::text::Folded;
use crate::verdict::{Answer, Consent, IntakeStatus, IntakeView};

/// The most characters of a free answer that are kept.
const LONGEST_ANSWER: usize = 500;

/// How far intake has got.
#[derive(Clone, Debug, PartialEq)]
pub struct IntakeProgress {
    /// What has been asked and answered.
    pub view: IntakeView,
    /// The words to say next, if there is something to ask now. The engine knows that a question
    /// was asked when it hears the caller say these words.
    pub next: Option<String>,
}

impl Engine {
    /// How far intake has got, and what to ask next.
    pub fn intake(&self) -> IntakeProgress {
        let next = self.contract.intake.as_ref().filter(|intake| self.is_ready(intake)).and_then(|intake| {
            match self.intake.status {
                IntakeStatus::NotStarted if intake.consent_prompt.contains(&intake.purpose) => {
                    Some(intake.consent_prompt.clone())
                }
                IntakeStatus::NotStarted => Some(format!("{} {}", intake.purpose, intake.consent_prompt)),
                IntakeStatus::Active if self.intake.pending_field.is_none() => {
                    askable(intake, &self.intake).next().map(|field| field.question.clone())
                }
                _ => None,
            }
        });
        IntakeProgress { view: self.intake.clone(), next }
    }

    /// Whether the job is done, with every constraint known to hold.
    fn is_ready(&self, intake: &Intake) -> bool {
        let more = intake.start_after.iter().chain(self.contract.constraints.keys()).map(String::as_str);
        self.contract.required().chain(more).all(|name| {
            let slot = self.slots.iter().position(|slot| slot.name == name);
            slot.and_then(|slot| self.value(slot).ok()).is_some_and(|value| self.contract.allows(name, &value))
        })
    }

    /// Moves intake on, and returns whether `turn` was a part of it.
    pub(super) fn hear_intake(&mut self, turn: &mut Turn) -> bool {
        let contract = std::sync::Arc::clone(&self.contract);
        let Some(intake) = &contract.intake else { return false };
        let taken = match turn.utterance.source {
            Source::Caller => self.hear_question(intake, turn),
            Source::Callee => self.hear_answer(intake, turn),
        };
        if taken {
            self.floor.step_aside();
            // An answer is about its question. Only words aimed at the booking still reach it.
            let answers = self.intake.status != IntakeStatus::Declined && !turn.any(&[Sense::Apology]);
            let aimed = |said: &Said| {
                let changes = !said.terms.is_empty() && (!answers || said.has(Marks::NEED));
                changes || said.has(Marks::BOOKING | Marks::REPAIR | Marks::SLOT)
            };
            for said in turn.clauses.iter_mut().filter(|said| !aimed(said)) {
                said.terms.clear();
                if !said.sense.assents() && !matches!(said.sense, Sense::Cancel | Sense::No) {
                    said.sense = Sense::Aside;
                }
            }
        }
        taken
    }

    fn hear_question(&mut self, intake: &Intake, turn: &Turn) -> bool {
        let said = letters(turn.folded.as_str());
        let asks = |question: &str| said.contains(&letters(Folded::new(question).as_str()));
        match self.intake.status {
            IntakeStatus::NotStarted if asks(&intake.consent_prompt) && self.is_ready(intake) => {
                self.intake.status = IntakeStatus::AwaitingConsent;
            }
            IntakeStatus::Active if self.intake.pending_field.is_none() => {
                let Some(field) = askable(intake, &self.intake).find(|field| asks(&field.question)) else {
                    return false;
                };
                self.intake.pending_field = Some(field.key.clone());
                self.intake.asked_questions += 1;
            }
            _ => return false,
        }
        true
    }

    fn hear_answer(&mut self, intake: &Intake, turn: &Turn) -> bool {
        let view = &mut self.intake;
        let (utterance_id, t) = (turn.utterance.id.clone(), turn.utterance.t);
        let pending = view.pending_field.take().and_then(|key| intake.fields.iter().find(|field| field.key == key));
        let goes_on = match pending {
            Some(field) => {
                let (key, label, transcript) = (field.key.clone(), field.label.clone(), turn.utterance.text.clone());
                let value = answer(field, turn);
                match value.clone() {
                    Some(value) => view.answers.push(Answer { key, label, value, utterance_id, transcript, t }),
                    None => view.declined.push(key),
                }
                value.is_some()
            }
            None if view.status == IntakeStatus::AwaitingConsent => {
                let granted = consents(turn);
                view.consent = Some(Consent { granted, utterance_id, t });
                granted
            }
            None => return false,
        };
        view.status = match goes_on {
            true if askable(intake, view).next().is_some() => IntakeStatus::Active,
            true => IntakeStatus::Complete,
            false => IntakeStatus::Declined,
        };
        if view.status != IntakeStatus::Active {
            let unasked = |key: &&String| !is_answered(view, key) && !view.declined.contains(key);
            view.skipped = intake.fields.iter().map(|field| &field.key).filter(unasked).cloned().collect();
        }
        true
    }
}

fn is_answered(view: &IntakeView, key: &str) -> bool {
    view.answers.iter().any(|answer| answer.key == key)
}

/// The questions that may be asked now, in order.
fn askable<'a>(intake: &'a Intake, view: &IntakeView) -> impl Iterator<Item = &'a IntakeField> {
    intake.fields.iter().filter(move |field| {
        view.asked_questions < intake.max_questions
            && !is_answered(view, &field.key)
            && field.depends_on.iter().all(|key| is_answered(view, key))
    })
}

/// Anything but a clean yes declines.
fn consents(turn: &Turn) -> bool {
    let polite =
        |said: &Said| said.sense.assents() || matches!(said.sense, Sense::Able | Sense::Thanks | Sense::Courtesy);
    let yes = |said: &Said| said.sense.assents() || said.sense == Sense::Able;
    !turn.unclear && turn.clauses.iter().any(yes) && turn.clauses.iter().all(polite)
}

/// The answer to `field`, unless the callee refused, hedged, asked something or gave none.
fn answer(field: &IntakeField, turn: &Turn) -> Option<String> {
    use Sense::*;
    let unwilling = |said: &Said| {
        // A negative may be one of the choices, but in a free answer it mostly withholds.
        let withholds = said.has(Marks::NEGATIVE)
            && (field.choices.is_none() || said.has(Marks::WISH | Marks::CAN | Marks::QUOTED));
        let stalls =
            matches!(said.sense, Hedge | Provisional | Decline | Cancel | Wait | Check | Repeat | Machine | Goodbye);
        stalls || withholds || said.is_question() || said.has(Marks::DOUBT) || said.frame.stem == Some(Stem::Full)
    };
    if turn.unclear || turn.clauses.iter().any(unwilling) {
        return None;
    }
    let Some(choices) = &field.choices else {
        let empty = |said: &Said| said.sense.assents() || matches!(said.sense, No | Apology | Thanks | Courtesy);
        let text = turn.utterance.text.trim().chars().take(LONGEST_ANSWER).collect();
        return (!turn.clauses.iter().all(empty)).then_some(text);
    };
    match find_choices(choices, turn.folded.as_str()).as_slice() {
        [(choice, place)] => {
            // "Not the terrace" names a choice without making it.
            let negates = |said: &Said| {
                let around = said.frame.range.start < place.start || place.end + 3 < said.frame.range.end;
                said.has(Marks::NEGATIVE) && said.frame.range.contains(&place.start) && around
            };
            (!turn.clauses.iter().any(negates)).then(|| (*choice).clone())
        }
        _ => None,
    }
}
