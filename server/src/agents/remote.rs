//! An agent that is across the network. It works on a task of its own, so the call never waits for it.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use earwitness_call::{Agent, Brief, Cue, Dialogue, Event, EventKind, Heard, Input, News, Part, ReplyId, Setup};
use earwitness_engines::Meter;
use earwitness_sip_bridge::CallInfo;
use futures_util::FutureExt;
use tokio::sync::mpsc;
use tracing::Instrument;

use super::tools::Ledger;
use super::transfer::Transfer;

/// What can wait for the agent. Any more is dropped, and a reply that then never comes makes way for the next agent.
const BACKLOG: usize = 256;

/// What all the agents of one call share.
pub(super) struct Case {
    pub setup: Setup,
    pub info: CallInfo,
    pub brief: Brief,
    pub meter: Meter,
    pub ledger: Ledger,
    /// Whether the user's own tools may run.
    pub may_act: bool,
    pub transfer: Transfer,
    pub inputs: mpsc::Sender<Input>,
}

impl Case {
    /// A call that is over takes nothing more, and its agent learns of that by itself.
    pub async fn add(&self, id: ReplyId, part: Part) {
        _ = self.inputs.send(Input::Reply(id, part)).await;
    }

    pub async fn tell(&self, news: News) {
        _ = self.inputs.send(Input::Agent(news)).await;
    }

    pub async fn note(&self, action: &str, detail: Option<String>) {
        self.tell(News::Did { action: action.into(), detail }).await;
    }
}

/// A request for a reply.
pub(super) struct Ask {
    pub id: ReplyId,
    pub cue: Cue,
    pub dialogue: Dialogue,
    /// The sentences that the reply already begins with.
    pub opening: Vec<String>,
}

/// What the call tells its agent, as [`Agent`] describes it. A reply's id may be one that was never asked for.
pub(super) enum Told {
    Asked(Box<Ask>),
    Commit(ReplyId),
    Cancel(ReplyId),
    Heard(ReplyId, Heard),
    Key(char),
    Event(Box<Event>),
}

/// The call's end of such an agent. Dropping it ends the agent's work.
pub(super) struct Remote {
    name: String,
    case: Arc<Case>,
    told: mpsc::Sender<Told>,
    /// Said to each new listener, in place of the disclosure.
    greeting: Option<Vec<String>>,
}

impl Remote {
    /// Starts `work`, which returns once it is told nothing more, or with the cause if it cannot go on.
    pub fn start<F>(name: String, case: Arc<Case>, work: impl FnOnce(Arc<Case>, mpsc::Receiver<Told>) -> F) -> Self
    where
        F: Future<Output = Result<(), String>> + Send + 'static,
    {
        let (told, backlog) = mpsc::channel(BACKLOG);
        let (work, watcher, is_wanted) = (work(case.clone(), backlog), case.clone(), told.downgrade());
        let watch = async move {
            let outcome = AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|_| Err("it crashed".into()));
            if let (Err(cause), 1..) = (outcome, is_wanted.strong_count()) {
                tracing::warn!("the agent failed: {cause}");
                watcher.tell(News::Failed(cause)).await;
            }
        };
        tokio::spawn(watch.in_current_span());
        Self { name, case, told, greeting: None }
    }

    pub fn with_greeting(self, greeting: Option<Vec<String>>) -> Self {
        Self { greeting, ..self }
    }

    fn tell(&self, told: Told) {
        _ = self.told.try_send(told);
    }
}

impl Agent for Remote {
    fn name(&self) -> &str {
        &self.name
    }

    fn reply(&mut self, id: ReplyId, cue: Cue, dialogue: &Dialogue) -> Vec<Part> {
        if let Some(parts) = self.case.brief.routine(cue, dialogue) {
            return parts;
        }
        let opening = match &self.greeting {
            Some(greeting) if dialogue.sentences_heard().any(|said| !greeting.contains(said)) => Vec::new(),
            Some(greeting) => greeting.iter().filter(|line| dialogue.times_said(line) == 0).cloned().collect(),
            None => self.case.brief.disclosure(dialogue),
        };
        let parts = opening.iter().map(|text| Part::Say(text.clone().into())).collect();
        self.tell(Told::Asked(Box::new(Ask { id, cue, dialogue: dialogue.clone(), opening })));
        parts
    }

    fn commit(&mut self, id: ReplyId) {
        self.tell(Told::Commit(id));
    }

    fn cancel(&mut self, id: ReplyId) {
        self.tell(Told::Cancel(id));
    }

    fn heard(&mut self, id: ReplyId, heard: Heard) {
        self.tell(Told::Heard(id, heard));
    }

    fn key(&mut self, key: char) -> bool {
        self.tell(Told::Key(key));
        true
    }

    fn observe(&mut self, event: &Event) {
        if matches!(event.kind, EventKind::Transfer) {
            self.case.transfer.spend();
        }
        self.tell(Told::Event(Box::new(event.clone())));
    }

    fn likely_lines(&self) -> Vec<String> {
        let unbegun = || Dialogue::new(self.case.setup.contract.clone(), self.case.setup.today);
        self.greeting.clone().unwrap_or_else(|| self.case.brief.disclosure(&unbegun()))
    }
}
