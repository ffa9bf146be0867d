//! What the call does for an agent that answers in its own time, and may fail.

use std::time::Duration;

use super::Call;
use super::Life;
use super::floor::{Idle, PATIENCE};
use crate::agent::{Agent, Cue, News, Part, Then};
use crate::dialogue::Dialogue;
use crate::event::EventKind;
use crate::message::ReplyId;
use crate::reply::{Phase, Purpose, Reply};
use crate::stock::Stock;
use crate::time::Moment;

pub(super) type Fallbacks = Box<dyn Iterator<Item = Box<dyn Agent>> + Send>;

/// Takes over when no other agent is left, so that nobody is left listening to silence.
struct Apology;

impl Agent for Apology {
    fn name(&self) -> &str {
        "apology"
    }

    fn reply(&mut self, _: ReplyId, _: Cue, dialogue: &Dialogue) -> Vec<Part> {
        let text = Stock::Trouble.text(dialogue.contract().language);
        let words = (dialogue.times_said(text) == 0).then(|| Part::Say(text.to_owned().into()));
        words.into_iter().chain([Part::End(Then::HangUp)]).collect()
    }
}

impl Call {
    /// Names the agents that take over, in order, when one fails. Each is made only once it is needed.
    #[must_use]
    pub fn with_fallbacks(mut self, agents: impl Iterator<Item = Box<dyn Agent>> + Send + 'static) -> Self {
        self.fallbacks = Box::new(agents);
        self
    }

    pub(super) fn give_floor(&mut self, now: Moment, reply: Reply) {
        if matches!(reply.purpose, Purpose::Agent(_)) {
            self.owed = None;
        }
        self.agent.commit(reply.id);
        self.reply.insert(reply).play(now, &mut self.out);
    }

    pub(super) fn add_part(&mut self, now: Moment, id: ReplyId, part: Part) {
        let held = self.draft.as_mut().map(|draft| &mut draft.reply);
        let Some(reply) = self.reply.as_mut().or(held).filter(|reply| reply.id == id) else { return };
        let is_first = reply.is_empty();
        reply.add(now, part, &mut self.out);
        if is_first && reply.phase == Phase::Held {
            reply.prepare(&mut self.out);
        }
    }

    pub(super) fn hear_agent(&mut self, now: Moment, news: News) {
        match news {
            News::Did { action, detail } => self.out.log(now, EventKind::AgentAction { action, detail }),
            _ if self.life != Life::Live => {}
            News::HasMore => self.owed = self.owed.or(Some(Cue::Silence)),
            News::Withdraws(id) => {
                if let Some(reply) = self.reply.as_mut().filter(|reply| reply.id == id) {
                    reply.is_withdrawn = true;
                    reply.stop(now, &mut self.out);
                }
            }
            News::Failed(cause) => self.replace_agent(now, &cause),
        }
    }

    pub(super) fn close_if_withdrawn(&mut self, now: Moment) {
        if self.reply.as_ref().is_some_and(|reply| reply.is_withdrawn && reply.phase == Phase::Stopped) {
            self.close_reply(now);
            if !self.far.is_machine() {
                self.idle = Idle::Listening { until: now.clock + PATIENCE, cue: Cue::Silence };
            }
        }
    }

    /// What the failed agent has already given is played, and the next one goes on from there.
    pub(super) fn replace_agent(&mut self, now: Moment, cause: &str) {
        let message = format!("the agent `{}` failed: {cause}", self.agent.name());
        self.out.log(now, EventKind::Error { message, fatal: false });
        self.drop_draft();
        let next = self.fallbacks.next();
        self.has_no_agent = next.is_none();
        self.agent = next.unwrap_or_else(|| Box::new(Apology));
        self.out.log(now, EventKind::AgentChanged { brain: self.agent.name().into() });
        if let Some(reply) = self.reply.as_mut().filter(|reply| reply.is_open()) {
            reply.add(now, Part::End(Then::Listen(Duration::ZERO)), &mut self.out);
            if let Purpose::Agent(cue) = reply.purpose {
                self.owed = Some(cue);
            }
        }
    }
}
