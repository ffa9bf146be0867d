//! The call: its inputs, its deadlines and its ending. Each other module here adds one side of its behaviour.

mod agents;
mod far_end;
mod floor;
mod keypad;
mod machines;
mod sounds;
mod turns;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use earwitness_evidence::Contract;
use earwitness_media_core::MediaTime;
use jiff::civil::Date;

use crate::agent::{Agent, Cue};
use crate::dialogue::Dialogue;
use crate::ending::EndReason;
use crate::event::{EventKind, LOG_FORMAT};
use crate::hearing::{Hearing, RECOGNITION_LIMIT};
use crate::message::{Command, Input};
use crate::outbox::Outbox;
use crate::reply::{Phase, Reply};
use crate::spending::Spending;
use crate::time::{CallTime, Moment};
use agents::Fallbacks;
use far_end::{FarEnd, Voice};
use floor::{Errand, Idle};
use keypad::Keypad;
use turns::{Draft, Missed};

/// The longest that a call waits for a person, on hold or at a machine.
pub const HOLD_LIMIT: Duration = Duration::from_secs(8 * 60);
/// Whoever picks up speaks first. This leaves the line a moment to open.
const GREET_AFTER: Duration = Duration::from_millis(500);
/// When we dialled, the other party's "Hello?" is awaited for this long.
const AWAIT_HELLO: Duration = Duration::from_secs(3);
/// The goodbye is due this long before the time budget ends, or in its last quarter if that is shorter.
const WRAP_UP: Duration = Duration::from_secs(10);
/// Once the money is spent, the goodbye has this long.
const AFTER_LAST_CENT: Duration = Duration::from_secs(15);

/// What a call starts from.
#[derive(Debug, Clone)]
pub struct Setup {
    /// The call's id in the log.
    pub call_id: String,
    /// The job.
    pub contract: Arc<Contract>,
    /// The callee's date, which anchors "tomorrow".
    pub today: Date,
    /// The carrier's name in the log.
    pub transport: String,
    /// True when the other party dialled.
    pub incoming: bool,
}

impl Setup {
    /// The first event of the log.
    pub(crate) fn started(&self, brain: &str) -> EventKind {
        let Self { call_id, contract, today: reference_date, transport, .. } = self.clone();
        EventKind::CallStarted { format: LOG_FORMAT, call_id, contract, reference_date, transport, brain: brain.into() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Life {
    Live,
    /// The line is gone. The callee's last words are still being recognised, as they may be a retraction.
    Closing(EndReason),
    Over,
}

/// One call. See the crate's documentation for the calling rule.
pub struct Call {
    agent: Box<dyn Agent>,
    fallbacks: Fallbacks,
    /// Every agent has failed, and so has the call.
    has_no_agent: bool,
    /// The agent is to be asked with this cue as soon as the floor is free.
    owed: Option<Cue>,
    dialogue: Dialogue,
    out: Outbox,
    life: Life,
    hearing: Option<Hearing>,
    /// Earlier sound that music or ringing cut off, whose words are not in yet.
    set_aside: VecDeque<Hearing>,
    /// When to look again at words that are in, and are waiting for more silence.
    weigh_at: Option<CallTime>,
    draft: Option<Draft>,
    reply: Option<Reply>,
    /// The far end last heard the start of a sentence that is not on record, and that a yes could answer.
    after_cut: bool,
    idle: Idle,
    /// Prompts in a row that got no words in answer.
    unanswered: u32,
    /// When the callee was last heard to stop speaking.
    last_sound: CallTime,
    missed: Missed,
    far: FarEnd,
    keypad: Keypad,
    errands: VecDeque<Errand>,
    do_not_call: bool,
    spending: Spending,
    /// The required fields that the log last gave as settled.
    verified: Vec<String>,
}

impl Call {
    /// Starts a call whose line has just opened, at time zero on both clocks.
    pub fn new(setup: Setup, agent: Box<dyn Agent>) -> Self {
        let mut out = Outbox::default();
        let dialogue = Dialogue::new(setup.contract.clone(), setup.today);
        out.log(Moment::default(), setup.started(agent.name()));
        agent.likely_lines().into_iter().for_each(|line| out.send(Command::Prepare(line)));
        let (wait, cue) = if setup.incoming { (GREET_AFTER, Cue::PickedUp) } else { (AWAIT_HELLO, Cue::Silence) };
        let idle = Idle::Listening { until: CallTime(wait), cue };
        Self {
            agent,
            fallbacks: Box::new(std::iter::empty()),
            has_no_agent: false,
            owed: None,
            after_cut: false,
            far: FarEnd::new(&dialogue),
            dialogue,
            out,
            life: Life::Live,
            hearing: None,
            set_aside: VecDeque::new(),
            weigh_at: None,
            draft: None,
            reply: None,
            idle,
            unanswered: 0,
            last_sound: CallTime::default(),
            missed: Missed::default(),
            keypad: Keypad::default(),
            errands: VecDeque::new(),
            do_not_call: false,
            spending: Spending::default(),
            verified: Vec::new(),
        }
    }

    /// Tells the call what happened.
    pub fn handle(&mut self, now: Moment, input: Input) {
        if self.is_over() {
            return;
        }
        let live = self.life == Life::Live;
        match (input, &mut self.hearing, &mut self.reply) {
            (Input::SpeechStarted(at), ..) if live => self.speech_started(now, at),
            (Input::SpeechPaused(at), Some(hearing), _) => {
                self.last_sound = now.back_to(at).clock;
                hearing.expect = self.dialogue.expects();
                hearing.pause(now, at, &mut self.out);
            }
            (Input::Recognised(job, result), hearing, _) => {
                for hearing in self.set_aside.iter_mut().chain(hearing) {
                    hearing.recognised(now, job, &result, &mut self.out);
                }
            }
            (Input::Typed(text), ..) if live => {
                self.speech_started(now, now.media);
                if let Some(hearing) = &mut self.hearing {
                    hearing.write(now, text, &mut self.out);
                }
                self.last_sound = now.clock;
            }
            (Input::Typing, ..) => self.be_patient(now),
            (Input::Stirring, ..) => self.hold_back(now),
            (Input::AudioLost, Some(hearing), _) => hearing.has_hole = true,
            (Input::Key(key), ..) if live => self.key(now, key, false),
            (Input::Sound(event), ..) if live => self.sound(now, event),
            (Input::AnsweredBy(verdict), ..) if live => self.carrier_heard(now, verdict),
            (Input::Say(text), ..) if live => self.add_errand(now, Errand::Say(text)),
            (Input::Transfer(to), ..) if live => self.add_errand(now, Errand::Transfer(to)),
            (Input::TransferFailed(cause), ..) if live => self.transfer_failed(now, &cause),
            (Input::Reply(id, part), ..) => self.add_part(now, id, part),
            (Input::Agent(news), ..) => self.hear_agent(now, news),
            (Input::LineStarted(line, length), _, Some(reply)) => reply.line_started(now, line, length, &mut self.out),
            (Input::LineLength(line, length), _, Some(reply)) => reply.line_grew(line, length),
            (Input::LinePlayed(line), _, Some(reply)) => reply.line_played(now, line),
            (Input::Flushed(cut), _, Some(reply)) => reply.flushed(now, cut),
            (Input::Used(usage), ..) => {
                self.spending.add(now, usage, self.dialogue.contract().budget.max_cost_usd, &mut self.out);
            }
            (Input::Trouble(message), ..) => self.out.log(now, EventKind::Error { message, fatal: false }),
            (Input::Ended(reason), ..) => self.close(now, reason),
            (Input::Failed(reason, message), ..) => self.fail(now, reason, message),
            // The rest answer something that has since been dropped.
            _ => {}
        }
        self.handle_timeout(now);
    }

    /// Tells the call that time has passed. Calling it early does no harm.
    pub fn handle_timeout(&mut self, now: Moment) {
        if self.is_over() {
            return;
        }
        for hearing in self.set_aside.iter_mut().chain(&mut self.hearing) {
            hearing.expire(now, &mut self.out);
        }
        self.weigh_set_aside(now);
        if let Some(reply) = self.reply.as_ref().filter(|reply| reply.stalls_at().is_some_and(|at| at <= now.clock)) {
            if reply.awaits_agent() {
                self.replace_agent(now, "its reply stalled");
            } else {
                self.close_reply(now);
                self.fail(now, EndReason::Error, "the reply stalled".into());
            }
        }
        if self.time_limit() <= now.clock {
            let cuts_a_person = self.hearing.is_some() && !self.far.is_machine();
            self.close(now, if cuts_a_person { EndReason::CutOff } else { EndReason::BudgetExceeded });
        }
        if let Some((_, reason)) = self.far.gives_up.take_if(|(at, _)| *at <= now.clock) {
            self.close(now, reason);
        }
        if self.life == Life::Live {
            self.take_turns(now);
            self.weigh_set_aside(now);
        }
        if let Life::Closing(reason) = self.life {
            self.finish(now, reason);
        }
    }

    /// The next thing for the driver to do.
    pub fn poll_command(&mut self) -> Option<Command> {
        let command = self.out.poll()?;
        if let Command::Log(event) = &command {
            self.agent.observe(event);
        }
        Some(command)
    }

    /// When to call [`Call::handle_timeout`]. Only a call that is over has no deadline.
    pub fn poll_timeout(&self) -> Option<CallTime> {
        let live = self.life == Life::Live;
        let deadlines = [
            self.set_aside.iter().chain(&self.hearing).filter_map(Hearing::deadline).min(),
            self.far.gives_up.filter(|_| live).map(|(at, _)| at),
            self.reply.as_ref().and_then(Reply::stalls_at),
            self.holds_at().filter(|_| live),
            self.turn_deadline().filter(|_| live),
            live.then(|| self.time_limit()),
        ];
        deadlines.into_iter().flatten().min()
    }

    /// True once the verdict is in the log.
    pub fn is_over(&self) -> bool {
        self.life == Life::Over
    }

    fn time_limit(&self) -> CallTime {
        let limit = CallTime(Duration::from_millis(self.dialogue.contract().budget.max_duration_ms));
        self.spending.ran_out_at.map_or(limit, |at| limit.min(at + AFTER_LAST_CENT))
    }

    fn wrap_up_at(&self) -> CallTime {
        let due = self.time_limit() - WRAP_UP.min(self.time_limit().0 / 4);
        self.spending.ran_out_at.map_or(due, |at| due.min(at))
    }

    fn speech_started(&mut self, now: Moment, at: MediaTime) {
        self.drop_draft();
        match &mut self.hearing {
            Some(hearing) => hearing.resume(now, at, &mut self.out),
            None => {
                let began = now.back_to(at).clock;
                let overlaps = self.reply.as_ref().is_some_and(|reply| !reply.is_nearly_over(began));
                let hearing = self.hearing.insert(Hearing::begin(now, at, overlaps, &mut self.out));
                hearing.in_backdrop = self.far.backdrop.is_some();
            }
        }
    }

    fn fail(&mut self, now: Moment, reason: EndReason, message: String) {
        if self.life == Life::Live {
            self.out.log(now, EventKind::Error { message, fatal: true });
            self.close(now, reason);
        }
    }

    fn close(&mut self, now: Moment, reason: EndReason) {
        if self.life != Life::Live {
            return;
        }
        self.life = Life::Closing(reason);
        self.drop_draft();
        if let Some(reply) = &mut self.reply {
            reply.stop(now, &mut self.out);
        }
        if let Some(hearing) = &mut self.hearing {
            hearing.pause(now, now.media, &mut self.out);
        }
        self.out.send(Command::HangUp);
    }

    /// Gives the verdict, once all that either side said is in.
    fn finish(&mut self, now: Moment, reason: EndReason) {
        if self.reply.as_ref().is_some_and(|reply| reply.phase == Phase::Flushing) || !self.set_aside.is_empty() {
            return;
        }
        let last_words = match self.hearing.as_ref().map(Hearing::said) {
            Some(None) => return,
            Some(Some(said)) => self.keep_if_turn(now, said),
            None => None,
        };
        self.close_reply(now);
        self.file_keys(now, true);
        if let Some(said) = last_words {
            match self.voice(&said, self.hearing.as_ref().is_some_and(|hearing| hearing.in_backdrop)) {
                Voice::Machine(party) => self.hear_machine(now, said, party),
                _ if self.awaits_second(now, &self.with_turn(&said), now.clock + RECOGNITION_LIMIT) => return,
                _ => {
                    self.missed.answered();
                    self.hear_person(now, &said, false);
                    self.add_turn(now, said, Vec::new());
                }
            }
        }
        self.hearing = None;
        self.void_if_never_answered(now);
        let reason = match reason {
            _ if self.missed.lost || self.has_no_agent => EndReason::Error,
            EndReason::CalleeHangup if self.do_not_call => EndReason::DoNotCall,
            EndReason::CalleeHangup => self.far.ending().unwrap_or(reason),
            _ => reason,
        };
        self.spending.log(now, &mut self.out);
        self.out.log(now, EventKind::CallEnded { reason, duration_ms: now.clock.millis() });
        let result = Box::new(self.dialogue.evidence().verdict(reason.connection()));
        self.out.log(now, EventKind::Result { result });
        self.life = Life::Over;
    }
}
