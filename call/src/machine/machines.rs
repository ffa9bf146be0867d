//! What the call does while a machine has the line: wait, leave a message, introduce itself or choose.

use std::time::Duration;

use super::floor::Idle;
use super::{Call, HOLD_LIMIT};
use crate::agent::Cue;
use crate::ending::EndReason;
use crate::event::EventKind;
use crate::message::Command;
use crate::party::menu::{self, Choice};
use crate::party::{self, Party};
use crate::reply::Purpose;
use crate::stock::Stock;
use crate::time::Moment;

const RING_LIMIT: Duration = Duration::from_secs(120);
/// Longer than the gap between two rings anywhere. After it, someone has picked up in silence.
pub(super) const AFTER_RINGING: Duration = Duration::from_secs(6);
/// A mailbox that has not beeped after this much silence has no beep.
const AWAIT_BEEP: Duration = Duration::from_secs(4);
const AFTER_BEEP: Duration = Duration::from_millis(300);
/// A recording that has been quiet for this long has said all it has to say.
const PROMPT_OVER: Duration = Duration::from_secs(2);
/// A screener listens only briefly.
const SCREENER_OVER: Duration = Duration::from_millis(1200);
const AWAIT_PICK_UP: Duration = Duration::from_secs(60);
const AFTER_CHOICE: Duration = Duration::from_secs(20);
/// A menu that takes more choices than this is going round in a circle.
const MOST_CHOICES: u32 = 6;
/// A mailbox may talk over the message once, if we began too early.
const MOST_MESSAGES: u32 = 2;

/// What to do when a machine falls silent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    LeaveMessage,
    Choose,
    Introduce,
    Greet,
    End(EndReason),
}

impl Call {
    /// A machine has the line. Strikes out the provisional turns, and waits for it to finish.
    pub(super) fn meet(&mut self, now: Moment, party: Party) {
        let was_machine = self.far.is_machine() && !self.far.is_doubtful;
        self.drop_draft();
        self.close_reply_now(now);
        let voided = self.void_provisional_turns();
        self.log_party(now, party, voided);
        self.far.is_new |= party != Party::Hold;
        if self.far.gives_up.is_some_and(|(_, reason)| reason == EndReason::NoAnswer) && party != Party::Ringback {
            self.far.gives_up = None;
        }
        let after = |silence, step| Idle::Waiting { until: self.last_sound + silence, step };
        let beeped = self.signs(Duration::ZERO).beep;
        let has_words = !self.far.heard.is_empty() && self.far.backdrop.is_none();
        let is_doubtful = !was_machine && !beeped && has_words && !party::is_surely_machine(&self.far.heard);
        self.far.is_doubtful = is_doubtful;
        self.idle = match party {
            _ if matches!(self.idle, Idle::Leaving(_)) => self.idle,
            // A recording would beep, go on or hang up. This may be a person who is waiting for us.
            Party::Voicemail | Party::Announcement | Party::Hold if is_doubtful => after(PROMPT_OVER, Step::Greet),
            Party::Voicemail if self.message().is_none() || self.far.messages >= MOST_MESSAGES => {
                after(if beeped { Duration::ZERO } else { PROMPT_OVER }, Step::End(EndReason::Voicemail))
            }
            Party::Voicemail => after(if beeped { AFTER_BEEP } else { AWAIT_BEEP }, Step::LeaveMessage),
            Party::Screener => after(if beeped { AFTER_BEEP } else { SCREENER_OVER }, Step::Introduce),
            Party::Menu if menu::choose(&self.far.heard, self.dialogue.contract()).1 => {
                after(Duration::ZERO, Step::Choose)
            }
            Party::Menu => after(PROMPT_OVER, Step::Choose),
            Party::Announcement => after(PROMPT_OVER, Step::End(EndReason::Announcement)),
            Party::Fax => after(Duration::ZERO, Step::End(EndReason::Fax)),
            Party::Ringback => {
                self.far.gives_up = self.far.gives_up.filter(|(_, reason)| *reason == EndReason::NoAnswer);
                self.far.gives_up.get_or_insert((now.clock + RING_LIMIT, EndReason::NoAnswer));
                self.far.forget();
                let wait = if self.far.backdrop.is_some() { RING_LIMIT } else { AFTER_RINGING };
                Idle::Waiting { until: now.clock + wait, step: Step::Greet }
            }
            Party::Hold | Party::Person => {
                self.far.forget();
                after(HOLD_LIMIT, Step::End(EndReason::HoldLimit))
            }
        };
        self.far.beep = None;
        self.begin_hold(now);
    }

    fn message(&self) -> Option<&str> {
        self.dialogue.contract().input.get("voicemail")?.as_str().filter(|message| !message.trim().is_empty())
    }

    /// The machine has fallen silent.
    pub(super) fn take_step(&mut self, now: Moment, step: Step) {
        let language = self.dialogue.contract().language;
        match step {
            Step::End(reason) => self.close(now, reason),
            Step::Greet => {
                (self.far.party, self.far.gives_up) = (None, None);
                self.far.forget();
                self.idle = Idle::Listening { until: now.clock, cue: Cue::Silence };
                self.take_free_floor(now);
            }
            Step::LeaveMessage => {
                self.far.messages += 1;
                let text = format!("{} {}", Stock::Disclosure.text(language), self.message().unwrap_or_default());
                self.say(now, Purpose::Voicemail, &text);
            }
            Step::Introduce => {
                self.far.forget();
                self.idle = Idle::Waiting { until: now.clock + AWAIT_PICK_UP, step: Step::End(EndReason::Screened) };
                let mut stranger = self.dialogue.clone();
                stranger.change_listener();
                let mut reply = self.ask_agent(now, Cue::Silence, Some(&stranger));
                reply.purpose = Purpose::Machine;
                self.give_floor(now, reply);
            }
            Step::Choose if self.far.choices >= MOST_CHOICES => self.close(now, EndReason::MenuFailed),
            Step::Choose => {
                let (choice, _) = menu::choose(&self.far.heard, self.dialogue.contract());
                self.far.forget();
                self.far.choices += 1;
                self.far.by_voice = matches!(choice, Choice::Say(_));
                self.idle = Idle::Waiting { until: now.clock + AFTER_CHOICE, step: Step::Greet };
                match choice {
                    Choice::Wait => self.meet(now, Party::Hold),
                    Choice::Say(words) => self.say(now, Purpose::Machine, &words),
                    Choice::Press(key) => {
                        self.out.log(now, EventKind::AgentKeys { keys: key.into() });
                        self.out.send(Command::Digits(key.into()));
                    }
                }
            }
        }
    }
}
