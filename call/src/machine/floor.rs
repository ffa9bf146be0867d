//! What happens while nobody has the floor: errands, prompts, holds and leaving.

use std::time::Duration;

use earwitness_evidence::text::sentences;

use super::Call;
use super::machines::Step;
use crate::HOLD_LIMIT;
use crate::agent::{Cue, Part, Then};
use crate::dialogue::Dialogue;
use crate::ending::EndReason;
use crate::event::EventKind;
use crate::message::{Command, ReplyId};
use crate::reply::{Phase, Purpose, Reply};
use crate::stock::Stock;
use crate::time::{CallTime, Moment};

/// A callee who spoke over the goodbye may only be drawing breath, and "oh, wait" may follow.
const LAST_WORD: Duration = Duration::from_millis(1200);
/// The agent gives up when this many prompts in a row get no words in answer.
const PROMPTS: u32 = 3;
/// After words of the call's own, the callee gets this long to answer.
pub(super) const PATIENCE: Duration = Duration::from_secs(7);
/// How long a carrier may take over a transfer.
const TRANSFER: Duration = Duration::from_secs(45);
/// More errands than this are refused, until some have been run.
const MOST_ERRANDS: usize = 8;

/// What happens if nobody speaks.
#[derive(Debug, Clone, Copy)]
pub(super) enum Idle {
    Listening {
        until: CallTime,
        cue: Cue,
    },
    /// A person asked us to wait.
    Holding {
        until: CallTime,
    },
    /// A machine has the line.
    Waiting {
        until: CallTime,
        step: Step,
    },
    /// The goodbye has been played.
    Leaving(EndReason),
}

/// Something that the call's owner has asked for. It stays due until its words have been heard whole.
#[derive(Debug, Clone)]
pub(super) enum Errand {
    Say(String),
    Transfer(String),
}

impl Call {
    pub(super) fn idle_until(&self) -> CallTime {
        match self.idle {
            Idle::Listening { until, .. } | Idle::Holding { until } => {
                self.keypad.due().unwrap_or(until).min(self.wrap_up_at())
            }
            Idle::Waiting { until, .. } => until,
            Idle::Leaving(_) => self.last_sound + LAST_WORD,
        }
    }

    pub(super) fn be_patient(&mut self, now: Moment) {
        if let Idle::Listening { until, cue: Cue::Silence } = &mut self.idle {
            *until = (now.clock + PATIENCE).max(*until);
        }
    }

    /// How the call is about to end, if the goodbye has begun.
    pub(super) fn leaving(&self) -> Option<EndReason> {
        match (&self.reply, self.idle) {
            (Some(reply), _) => reply.ending(),
            (None, Idle::Leaving(reason)) => Some(reason),
            (None, _) => None,
        }
    }

    pub(super) fn add_errand(&mut self, now: Moment, errand: Errand) {
        if self.errands.len() < MOST_ERRANDS {
            self.errands.push_back(errand);
        } else {
            let message = "a request to speak or transfer was dropped, as too many are waiting".into();
            self.out.log(now, EventKind::Error { message, fatal: false });
        }
    }

    pub(super) fn transfer_failed(&mut self, now: Moment, cause: &str) {
        self.out.log(now, EventKind::Error { message: format!("the transfer failed: {cause}"), fatal: false });
        self.idle = Idle::Listening { until: now.clock, cue: Cue::Silence };
        self.errands.push_back(Errand::Say(Stock::TransferFailed.text(self.dialogue.contract().language).into()));
    }

    /// Decides what follows a reply that has been heard whole.
    pub(super) fn after_reply(&mut self, now: Moment) {
        let Some((reply, then)) = self.reply.as_ref().and_then(|reply| Some((reply, reply.finished()?))) else {
            return;
        };
        let (purpose, ending, keys, transfer) =
            (reply.purpose, reply.ending(), reply.keys.clone(), reply.transfer.clone());
        self.close_reply(now);
        if !keys.is_empty() {
            self.out.log(now, EventKind::AgentKeys { keys: keys.clone() });
            self.out.send(Command::Digits(keys));
        }
        if let Some(to) = transfer {
            self.add_errand(now, Errand::Transfer(to));
        }
        self.missed.to_ask &= purpose != Purpose::Agent(Cue::Unheard);
        self.idle = match (purpose, ending, then) {
            (Purpose::Machine, ..) => self.idle,
            (Purpose::Errand, ..) => self.after_errand(now),
            (_, Some(EndReason::AgentHangup), _) if self.missed.to_ask => {
                Idle::Listening { until: now.clock, cue: Cue::Unheard }
            }
            (_, Some(reason), _) => Idle::Leaving(reason),
            (.., Then::Hold(limit)) => {
                self.begin_hold(now);
                Idle::Holding { until: now.clock + limit }
            }
            (.., Then::Listen(patience)) => Idle::Listening { until: now.clock + patience, cue: Cue::Silence },
            (.., Then::HangUp) => Idle::Leaving(EndReason::AgentHangup),
        };
    }

    fn after_errand(&mut self, now: Moment) -> Idle {
        match (self.errands.pop_front(), self.idle) {
            (Some(Errand::Transfer(to)), _) => {
                self.out.log(now, EventKind::Transfer);
                self.out.send(Command::Transfer(to));
                Idle::Holding { until: now.clock + TRANSFER }
            }
            (_, Idle::Listening { .. }) => Idle::Listening { until: now.clock + PATIENCE, cue: Cue::Silence },
            (_, idle) => idle,
        }
    }

    pub(super) fn take_free_floor(&mut self, now: Moment) {
        self.weigh_beep(now);
        self.close_if_withdrawn(now);
        if let Some(reply) = &mut self.reply {
            if reply.phase == Phase::Stopped {
                reply.play(now, &mut self.out);
            }
            return;
        }
        self.take_keys(now);
        if self.reply.is_some() {
            return;
        }
        if let Some(errand) = self.errands.front() {
            let text = match errand {
                Errand::Say(text) => text.clone(),
                Errand::Transfer(_) => Stock::Transferring.text(self.dialogue.contract().language).into(),
            };
            return self.say(now, Purpose::Errand, &text);
        }
        if let (Some(cue), Idle::Listening { .. }) = (self.owed, self.idle) {
            return self.prompt(now, cue);
        }
        let cue = match self.idle {
            _ if now.clock < self.idle_until() => return,
            Idle::Leaving(reason) => return self.close(now, reason),
            _ if self.holds_at().is_some() => return,
            Idle::Waiting { step, .. } => return self.take_step(now, step),
            _ if self.unanswered >= PROMPTS => Cue::GivingUp,
            Idle::Listening { cue, .. } => cue,
            Idle::Holding { .. } => Cue::Silence,
        };
        self.unanswered += u32::from(cue != Cue::PickedUp);
        if std::mem::take(&mut self.far.is_new) {
            self.dialogue.change_listener();
        }
        self.prompt(now, cue);
    }

    /// Plays the agent's reply to `cue` at once.
    pub(super) fn prompt(&mut self, now: Moment, cue: Cue) {
        let reply = self.ask_agent(now, cue, None);
        self.begin_reply(now, reply);
    }

    /// Plays words of the call's own at once.
    pub(super) fn say(&mut self, now: Moment, purpose: Purpose, text: &str) {
        let reply = self.own_reply(now, purpose, text);
        self.begin_reply(now, reply);
    }

    fn begin_reply(&mut self, now: Moment, reply: Reply) {
        self.give_floor(now, reply);
        // A reply with no words is over as soon as it is given.
        self.after_reply(now);
        if self.reply.is_none() && (matches!(self.idle, Idle::Leaving(_)) || !self.errands.is_empty()) {
            self.take_free_floor(now);
        }
    }

    /// The agent's reply to `dialogue`, or to the dialogue as it stands.
    pub(super) fn ask_agent(&mut self, now: Moment, cue: Cue, dialogue: Option<&Dialogue>) -> Reply {
        let last_turn = self.dialogue.agent_turns().count() + 1 >= self.dialogue.contract().budget.max_turns as usize;
        let cue = if last_turn || self.wrap_up_at() <= now.clock { Cue::OutOfBudget } else { cue };
        let id = ReplyId(self.out.next_id());
        let parts = self.agent.reply(id, cue, dialogue.unwrap_or(&self.dialogue));
        Reply::new(id, Purpose::Agent(cue), parts, now, &mut self.out)
    }

    pub(super) fn own_reply(&mut self, now: Moment, purpose: Purpose, text: &str) -> Reply {
        let then = if purpose == Purpose::WillHold { Then::Hold(HOLD_LIMIT) } else { Then::Listen(PATIENCE) };
        let parts = sentences(text).into_iter().map(|text| Part::Say(text.to_owned().into())).chain([Part::End(then)]);
        Reply::new(ReplyId(self.out.next_id()), purpose, parts.collect(), now, &mut self.out)
    }
}
