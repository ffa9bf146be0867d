//! The agent that puts one question to its owner. Like any agent, it has no say in whether the answer approves.

use std::fmt;
use std::time::Duration;

use earwitness_evidence::{Ask, Asking, FieldState, Reason, Wish};

use crate::agent::{Agent, Cue, Part, Then};
use crate::dialogue::Dialogue;
use crate::message::ReplyId;

/// The first wait for an answer, which is short in case one was given over the question and so not counted.
const PATIENCE: Duration = Duration::from_secs(7);
/// The wait after "let me think".
const THINKING: Duration = Duration::from_secs(20);
/// An answer may go on after a silence this long.
const PAUSE: Duration = Duration::from_millis(2500);
const PIN_TRIES: u32 = 3;
/// After this many unclear answers to the plain question, the request is left unapproved.
const PLAIN_QUESTIONS: usize = 2;

const RECORDED: &str = "This call is recorded.";
const KEY_PIN: &str = "Please key in your PIN, then press the pound key.";
const WRONG_PIN: &str = "That PIN is wrong.";
const RIGHT_PIN: &str = "PIN accepted.";
const HOW: &str = "When I have finished, say yes or no, or press 1 for yes and 2 for no.";
const PLAINLY: &str = "I need a plain yes or no.";
const PARDON: &str = "Sorry, I didn't catch that.";
const APPROVED: &str = "Thank you, that is approved.";
const NOT_APPROVED: &str = "I will leave it unapproved.";
const PASSED_ON: &str = "Thank you, I will pass that on.";
const GOODBYE: &str = "Goodbye.";

/// Reads out a contract's [question](earwitness_evidence::Contract::asking), and hears the answer out.
#[derive(Clone)]
pub struct Asker {
    greeting: String,
    /// We rang them, so they do not know what is coming.
    announces: bool,
    lock: Option<Lock>,
}

/// The question is not read until the PIN has been keyed, so nobody else can hear it or answer it.
#[derive(Clone)]
struct Lock {
    pin: String,
    entry: String,
    wrong: u32,
}

impl Lock {
    fn is_open(&self) -> bool {
        self.entry == self.pin
    }
}

impl fmt::Debug for Asker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Asker").finish_non_exhaustive()
    }
}

impl Asker {
    /// What it asks after each part of an open answer.
    pub const MORE: &str = "Anything else?";

    /// For a call that we place on behalf of `from`. With a `pin`, the call must not be recorded.
    pub fn calling(from: &str, pin: Option<&str>) -> Self {
        Self {
            greeting: format!("Hello, this is an AI assistant calling for {from}."),
            announces: true,
            ..Self::answering(pin)
        }
    }

    /// For an owner who calls back.
    pub fn answering(pin: Option<&str>) -> Self {
        let lock = pin.map(|pin| Lock { pin: pin.into(), entry: String::new(), wrong: 0 });
        Self { greeting: "Hello, this is your AI assistant.".into(), announces: false, lock }
    }

    /// Whether the call's audio may be kept. A PIN's tones would be in it.
    pub fn may_be_recorded(&self) -> bool {
        self.lock.is_none()
    }

    fn opening(&self, asking: Option<Asking>) -> Vec<&str> {
        let how = (asking == Some(Asking::Approval)).then_some(HOW);
        let second = if self.may_be_recorded() { RECORDED } else { RIGHT_PIN };
        [self.greeting.as_str(), second].into_iter().chain(how).chain(self.announces.then_some(Ask::LEAD_IN)).collect()
    }

    fn unlock(&self, lock: &Lock, cue: Cue, dialogue: &Dialogue) -> (Vec<String>, Then) {
        let greeting = Some(self.greeting.as_str()).filter(|greeting| dialogue.times_said(greeting) == 0);
        let wrong = (dialogue.times_said(WRONG_PIN) < lock.wrong as usize).then_some(WRONG_PIN);
        let (last, then) = match cue {
            Cue::GivingUp | Cue::OutOfBudget => (GOODBYE, Then::HangUp),
            _ if lock.wrong >= PIN_TRIES => (GOODBYE, Then::HangUp),
            // Keys that come as tones sound like speech with no words.
            Cue::Unheard if !lock.entry.is_empty() => return (Vec::new(), Then::Listen(PATIENCE)),
            _ => (KEY_PIN, Then::Listen(PATIENCE * 2)),
        };
        (greeting.into_iter().chain(wrong).chain([last]).map(str::to_owned).collect(), then)
    }

    fn converse(&self, cue: Cue, dialogue: &Dialogue) -> (Vec<String>, Then) {
        let (contract, evidence) = (dialogue.contract(), dialogue.evidence());
        let (Some(asking), Some(ask)) = (contract.asking(), evidence.ask()) else { return (Vec::new(), Then::HangUp) };
        let last_said = dialogue.agent_turns().next_back().map(|turn| turn.said.text.as_str()).unwrap_or_default();
        let say = |lines: &[&str], then| (lines.iter().map(|line| (*line).to_owned()).collect::<Vec<_>>(), then);
        let leave = |line: &str| match last_said.contains(line) {
            true => say(&[], Then::HangUp),
            false => say(&[line, GOODBYE], Then::HangUp),
        };
        let is_over = matches!(cue, Cue::GivingUp | Cue::OutOfBudget);
        let wish = ask.wish().filter(|_| cue == Cue::Turn);
        let open = match (asking, evidence.field(asking.field())) {
            (_, FieldState::Open(open)) => open,
            _ if cue == Cue::Unheard => return say(&[PARDON], Then::Listen(PATIENCE)),
            (Asking::Approval, _) => return leave(APPROVED),
            _ if is_over || wish == Some(Wish::End) => return leave(PASSED_ON),
            _ if wish == Some(Wish::Repeat) => return say(&contract.question(), Then::Listen(PATIENCE)),
            _ if cue == Cue::Turn => return say(&[], Then::Listen(if wish.is_some() { PATIENCE } else { PAUSE })),
            _ if last_said == Self::MORE && dialogue.unanswered().is_empty() => return leave(PASSED_ON),
            _ => return say(&[Self::MORE], Then::Listen(PAUSE * 2)),
        };

        let (question, is_unclear) = (contract.question(), matches!(open.reason, Reason::Ambiguous(_)));
        let asked = dialogue.times_said(&open.question);
        let is_lost = if is_unclear { asked >= PLAIN_QUESTIONS } else { open.reason != Reason::NeverMentioned };
        match (asking, cue) {
            // A no is mostly followed by its reason.
            (_, Cue::Turn) if is_lost && !last_said.contains(NOT_APPROVED) => return say(&[], Then::Listen(PAUSE)),
            (_, Cue::Unheard) if is_lost => return say(&[PARDON], Then::Listen(PAUSE)),
            (Asking::Approval, _) if is_over || is_lost => return leave(NOT_APPROVED),
            _ if is_over => return leave("I heard no answer."),
            _ if wish == Some(Wish::Time) => return say(&[], Then::Listen(THINKING)),
            _ => {}
        }
        let mut lines = self.opening(Some(asking));
        lines.retain(|line| dialogue.times_said(line) == 0 && ask.played() == 0);
        match (wish, &question[ask.played()..]) {
            (Some(Wish::Repeat), _) => lines.extend([self.greeting.as_str()].iter().chain(&question)),
            (_, []) if is_unclear => lines.push(PLAINLY),
            (_, []) if cue == Cue::Unheard => lines.push(PARDON),
            (_, unheard) => lines.extend(unheard),
        }
        if asking == Asking::Approval || !lines.last().is_some_and(|line| line.ends_with('?')) {
            lines.push(&open.question);
        }
        let rest = Duration::from_millis(contract.budget.max_duration_ms);
        say(&lines, Then::Listen(if asked > 0 && cue == Cue::Silence { rest } else { PATIENCE }))
    }
}

impl Agent for Asker {
    fn name(&self) -> &str {
        "asker"
    }

    fn reply(&mut self, _: ReplyId, cue: Cue, dialogue: &Dialogue) -> Vec<Part> {
        let (sentences, then) = match self.lock.as_ref().filter(|lock| !lock.is_open()) {
            Some(lock) => self.unlock(lock, cue, dialogue),
            None => self.converse(cue, dialogue),
        };
        sentences.into_iter().map(|text| Part::Say(text.into())).chain([Part::End(then)]).collect()
    }

    fn secret_key(&mut self, key: char) -> bool {
        let Some(lock) = self.lock.as_mut().filter(|lock| !lock.is_open() && lock.wrong < PIN_TRIES) else {
            return false;
        };
        if key == '#' {
            lock.entry.clear();
            lock.wrong += 1;
        } else if lock.entry.len() <= lock.pin.len() {
            lock.entry.push(key);
        }
        key == '#' || lock.is_open()
    }

    fn likely_lines(&self) -> Vec<String> {
        self.opening(None).into_iter().chain([APPROVED, PASSED_ON, GOODBYE]).map(str::to_owned).collect()
    }
}
