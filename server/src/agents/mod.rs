//! Who does the talking on a call: the agents that the config names, and last the built-in one.

mod chat;
mod duplex;
mod model;
mod relay;
mod remote;
mod settings;
mod tools;
mod transfer;

use std::future::pending;
use std::sync::Arc;

use earwitness_call::{Agent, Brief, BuiltIn, Call, Input, Setup};
use earwitness_engines::{Meter, Readings};
use earwitness_media_core::Listener;
use earwitness_sip_bridge::{Direction, Leg};
use tokio::sync::mpsc;

use crate::config::ConfigError;
use crate::job::Job;
use crate::switchboard::Switchboard;
pub(crate) use duplex::Streams;
use remote::Case;
pub use settings::AgentSettings;
use settings::Kind;
use transfer::Transfer;

/// Inputs that can wait for the call. An agent with more waits too.
const INBOX: usize = 64;

/// A call with its agents, and the meter for whatever works on it.
pub(crate) struct Staff {
    pub call: Call,
    pub inbox: Inbox,
    pub meter: Meter,
    pub readings: Readings,
}

impl Staff {
    pub fn alone(setup: Setup, agent: impl Agent + 'static) -> Self {
        let (meter, readings) = Meter::new(setup.contract.budget.max_cost_usd);
        Self { call: Call::new(setup, Box::new(agent)), inbox: Inbox::default(), meter, readings }
    }
}

/// What a call's agents send it. The built-in agent sends nothing.
#[derive(Default)]
pub(crate) struct Inbox {
    inputs: Option<mpsc::Receiver<Input>>,
    /// The audio of a duplex model's lines.
    pub streams: Streams,
    feed: Option<duplex::Feed>,
}

impl Inbox {
    /// Passes what `listener` has just taken in to any duplex model. It takes no lock and allocates nothing.
    pub fn follow(&mut self, listener: &Listener) {
        self.feed.iter_mut().for_each(|feed| feed.follow(listener));
    }

    /// Cancel-safe, and pending for as long as there is nothing.
    pub async fn next(&mut self) -> Option<Input> {
        match &mut self.inputs {
            Some(inputs) => inputs.recv().await,
            None => pending().await,
        }
    }
}

/// The agents for a call with this goal on our number `ours`, in order, up to the built-in one.
fn chain<'a>(agents: &'a [AgentSettings], goal: &'a str, ours: &'a str) -> impl Iterator<Item = &'a Kind> {
    agents.iter().filter(|agent| agent.takes(goal, ours)).map_while(|agent| agent.kind.as_ref())
}

/// Whether some agent other than the built-in one gets such a call. `ours` is empty if it is not known yet.
pub(crate) fn is_taken(agents: &[AgentSettings], goal: &str, ours: &str) -> bool {
    chain(agents, goal, ours).next().is_some()
}

/// Checks that each agent has its keys. Only a command that holds calls needs them.
pub(crate) fn check(agents: &[AgentSettings]) -> Result<(), ConfigError> {
    let models = agents.iter().filter_map(|agent| agent.kind.as_ref()?.model());
    let mut missing =
        models.flat_map(|model| model.missing_keys().map(|name| (name.into(), model.endpoint.label.clone())));
    missing.next().map_or(Ok(()), |(variable, agent)| Err(ConfigError::AgentKey { variable, agent }))
}

/// Starts a call with its first agent. There is none if the config names none and the built-in one cannot do the job.
pub(crate) fn staff(board: &Switchboard, setup: Setup, job: &Job, leg: &Leg) -> Option<Staff> {
    // A question to an owner is never handed to a model or an application.
    if let Some(asker) = job.asker.clone() {
        return Some(Staff::alone(setup, asker));
    }
    let config = &board.config;
    let (built_in, info) = (BuiltIn::new(setup.contract.clone(), setup.today).ok(), leg.call());
    let ours = if info.direction == Direction::Inbound { &info.to } else { &info.from };
    let kinds: Vec<Kind> = chain(&config.agents, &setup.contract.goal, ours).cloned().collect();
    if kinds.is_empty() {
        return Some(Staff::alone(setup, built_in?));
    }
    let (inputs, inbox) = mpsc::channel(INBOX);
    let brief = Brief::new(setup.contract.clone(), setup.today);
    let (meter, readings) = Meter::new(setup.contract.budget.max_cost_usd);
    let (transfer, may_act) = (Transfer::new(board, ours, job.may_act), job.may_act);
    let (info, ledger) = (info.clone(), tools::Ledger::default());
    let case =
        Arc::new(Case { setup: setup.clone(), info, brief, meter: meter.clone(), ledger, may_act, transfer, inputs });
    let twilio = config.twilio.clone();
    let (streams, has_duplex) = (Streams::default(), kinds.iter().any(|kind| matches!(kind, Kind::Duplex(_))));
    let (feed, link) = has_duplex.then(|| duplex::Link::new(leg, streams.clone())).unzip();
    let start = move |kind| -> Option<Box<dyn Agent>> {
        Some(Box::new(match kind {
            Kind::Relay(settings) => relay::start(settings, &twilio, case.clone()),
            Kind::Chat(settings) => chat::start(settings, case.clone()),
            Kind::Duplex(settings) => duplex::start(settings, link.clone()?, case.clone()),
        }))
    };
    let last = built_in.map(|agent| Box::new(agent.standing_in()) as Box<dyn Agent>);
    let mut agents = kinds.into_iter().filter_map(start).chain(last);
    let call = Call::new(setup, agents.next()?).with_fallbacks(agents);
    Some(Staff { call, inbox: Inbox { inputs: Some(inbox), streams, feed }, meter, readings })
}
