//! A language model as the agent. It is asked at each pause, afresh, and none of its words is voiced unchecked.

use std::sync::Arc;
use std::time::Duration;

use earwitness_call::{Cue, EventKind, Part, ReplyId, Sentences, Then, Vetting};
use earwitness_engines::chat::{ChatModel, Message, Piece};
use earwitness_engines::cloud::VendorError;
use earwitness_engines::{Price, Tool, ToolCall};
use earwitness_evidence::Source;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, OptionFuture};
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, timeout, timeout_at};

use super::model::{Keys, Model, OPENAI, Vendor};
use super::remote::{Ask, Case, Remote, Told};
use super::tools::Outcome;

/// A model that goes on for longer is stopped. Nobody listens to more on the phone.
const MOST_SENTENCES: usize = 12;
/// Requests in one turn, each after the tools that the last one asked for.
const MOST_ROUNDS: usize = 4;
/// The vendor's count of tokens follows the last word. Without it, they are estimated.
const COUNT_WAIT: Duration = Duration::from_millis(200);

const FREE: Price = Price::tokens(0.0, 0.0);

/// The vendor that a name such as `openai` stands for. To add one that speaks the same protocol, add a line.
pub(super) fn vendor(name: &str) -> Option<Vendor> {
    let (url, url_env, key_env, price) = match name {
        "openai" => return Some(OPENAI),
        "gemini" => (
            "https://generativelanguage.googleapis.com/v1beta/openai",
            "EARWITNESS_GEMINI_CHAT_URL",
            Some("GEMINI_API_KEY"),
            OPENAI.price,
        ),
        "ollama" => ("http://127.0.0.1:11434/v1", "EARWITNESS_OLLAMA_API_URL", None, FREE),
        "llama.cpp" => ("http://127.0.0.1:8080/v1", "EARWITNESS_LLAMA_CPP_API_URL", None, FREE),
        _ => return None,
    };
    Some(Vendor { url, url_env, key_env, price })
}

pub(super) struct Settings {
    pub model: Model,
    client: ChatModel,
}

impl Settings {
    pub fn new(label: &str, vendor: &Vendor, mut keys: Keys) -> Result<Self, String> {
        if keys.voice.is_some() || keys.price.is_some_and(|price| price.minute != 0.0) {
            return Err("a language model takes no `voice`, and no `price` by the minute".into());
        }
        let options = std::mem::take(&mut keys.options);
        let model = Model::new(label, vendor, keys)?;
        Ok(Self { client: ChatModel::new(model.endpoint.clone(), options), model })
    }
}

pub(super) fn start(settings: Arc<Settings>, case: Arc<Case>) -> Remote {
    Remote::start(settings.model.endpoint.label.clone(), case, |case, told| run(settings, case, told))
}

async fn run(settings: Arc<Settings>, case: Arc<Case>, mut told: mpsc::Receiver<Told>) -> Result<(), String> {
    settings.model.admits(&case.meter)?;
    let (instructions, tools) = (settings.model.instructions(&case), settings.model.tools.offered(&case));
    let (committed, mut asked) = (watch::Sender::new(None), None);
    let connect = timeout(settings.model.patience, settings.client.connect()).map(|_| Ok(()));
    // Dropping the work is what cancels it.
    let mut work: Option<BoxFuture<'_, Result<(), String>>> = Some(connect.boxed());
    loop {
        tokio::select! {
            biased;
            told = told.recv() => match told {
                Some(Told::Asked(ask)) => {
                    asked = Some(ask.id);
                    let (settings, case, committed) = (&*settings, &*case, committed.subscribe());
                    let (instructions, tools) = (instructions.as_str(), tools.as_slice());
                    work = Some(Box::pin(async move {
                        let vetting = Vetting::new(&case.brief, ask.cue, &ask.dialogue, &ask.opening);
                        Reply { settings, case, instructions, tools, committed, ask: &ask, vetting }.give().await
                    }));
                }
                Some(Told::Commit(id)) => _ = committed.send_replace(Some(id)),
                Some(Told::Cancel(id)) if asked == Some(id) => work = None,
                Some(Told::Event(event)) => {
                    if let EventKind::AgentKeys { keys } = &event.kind {
                        case.ledger.pressed(keys);
                    }
                }
                Some(_) => {}
                None => return Ok(()),
            },
            Some(done) = OptionFuture::from(work.as_mut()) => {
                work = None;
                done?;
            }
        }
    }
}

struct Reply<'a> {
    settings: &'a Settings,
    case: &'a Case,
    instructions: &'a str,
    tools: &'a [Tool],
    committed: watch::Receiver<Option<ReplyId>>,
    ask: &'a Ask,
    vetting: Vetting<'a>,
}

/// How one request ended.
enum Round {
    /// The reply has been given to its end.
    Over,
    Calls(Vec<ToolCall>),
}

impl Reply<'_> {
    async fn give(mut self) -> Result<(), String> {
        if let Some(refusal) = self.vetting.refusal() {
            self.say(refusal.to_owned()).await;
        }
        let (model, own) = (&self.settings.model, self.vetting.said().len());
        // A tool that an interrupted reply set going is waited for, so that the model knows of it.
        let mut messages = self.prompt(&self.case.ledger.history().await);
        let mut may_retry = true;
        for _ in 0..MOST_ROUNDS {
            model.await_leave().await?;
            let before = self.vetting.said().len();
            match self.stream(&messages, own).await {
                Ok(Round::Over) => return Ok(()),
                Ok(Round::Calls(calls)) => {
                    messages.push(Message::Assistant(self.vetting.said()[before..].join(" "), calls.clone()));
                    if !self.use_tools(&calls, &mut messages).await {
                        return Ok(());
                    }
                }
                Err(error) if model.failed(&error) && std::mem::take(&mut may_retry) => {
                    self.case.meter.fault(&model.endpoint.label, &error);
                    // The new prompt has the sentences that were whole, and the model goes on from them.
                    messages = self.prompt(&self.case.ledger.history().await);
                }
                Err(error) => return Err(error.to_string()),
            }
        }
        self.stand_in("too many tool calls".into()).await;
        Ok(())
    }

    /// Sides take turns and the user's comes first, as some models' templates take nothing else.
    fn prompt(&self, history: &str) -> Vec<Message> {
        let mut messages = vec![Message::System(self.instructions.into()), Message::User("[The call begins.]".into())];
        let turns = self.ask.dialogue.turns().iter().map(|turn| (turn.said.source, turn.said.text.clone()));
        for (source, text) in turns.chain([(Source::Callee, format!("[{}]", self.note(history)))]) {
            match (messages.last_mut(), source) {
                (Some(Message::User(last)), Source::Callee) | (Some(Message::Assistant(last, _)), Source::Caller) => {
                    last.extend(["\n", &text]);
                }
                (_, Source::Callee) => messages.push(Message::User(text)),
                (_, Source::Caller) => messages.push(Message::Assistant(text, Vec::new())),
            }
        }
        messages
    }

    fn note(&self, history: &str) -> String {
        let said = self.vetting.said().join(" ");
        let next = match self.ask.cue {
            _ if !said.is_empty() => format!("You have just said \"{said}\" Go on from there, without repeating it."),
            Cue::Turn => "It is your turn.".into(),
            _ => "The other party is silent.".into(),
        };
        [&self.case.brief.standing(&self.ask.dialogue), history, &next].map(str::trim).join(" ").trim().into()
    }

    /// Makes one request, and passes on each sentence that may be said. `own` sentences came before the model's.
    async fn stream(&mut self, messages: &[Message], own: usize) -> Result<Round, VendorError> {
        let (settings, case) = (self.settings, self.case);
        let mut due = Instant::now() + settings.model.patience;
        let asking = settings.client.ask(messages, self.tools, &case.meter);
        let mut answer = timeout_at(due, asking).await.map_err(|_| VendorError::Stalled)??;
        let (mut splitter, known) = (Sentences::default(), case.ledger.outputs());
        loop {
            let (sentences, calls) = match timeout_at(due, answer.next()).await.map_err(|_| VendorError::Stalled)?? {
                // Emphasis and headings have no sound.
                Piece::Text(text) => (splitter.push(&text.replace(['*', '#', '`'], "")), None),
                Piece::End { calls, is_whole } => {
                    (splitter.finish().filter(|_| is_whole).into_iter().collect(), Some(calls))
                }
            };
            for sentence in sentences {
                if self.vetting.said().contains(&sentence) {
                    continue;
                }
                if let Err(breach) = self.vetting.check(&sentence, &known) {
                    drop(answer);
                    self.stand_in(format!("{breach}: {sentence}")).await;
                    return Ok(Round::Over);
                }
                self.say(sentence).await;
                due = Instant::now() + settings.model.patience;
                if self.vetting.said().len() >= own + MOST_SENTENCES {
                    self.end(self.vetting.finish(false)).await;
                    return Ok(Round::Over);
                }
            }
            let Some(calls) = calls else { continue };
            settings.model.succeeded();
            if calls.is_empty() {
                let has_spoken = self.vetting.said().len() > own;
                self.end(if has_spoken { self.vetting.finish(false) } else { self.vetting.instead() }).await;
            }
            _ = timeout(COUNT_WAIT, answer.finish()).await;
            return Ok(if calls.is_empty() { Round::Over } else { Round::Calls(calls) });
        }
    }

    /// Runs the tools, and says whether the model is to be asked again with their output.
    async fn use_tools(&mut self, calls: &[ToolCall], messages: &mut Vec<Message>) -> bool {
        // Until now the turn may have gone on, and nothing has been done that cannot be undone.
        self.await_commit().await;
        let (mut has_deed, mut hangs_up, mut has_output) = (false, false, false);
        for call in calls {
            let output = match self.settings.model.tools.begin(self.case, call, self.vetting.is_clear()).await {
                Outcome::HangUp => {
                    hangs_up = true;
                    "Say goodbye to end the call.".into()
                }
                Outcome::Deed(part) => {
                    has_deed = true;
                    self.case.add(self.ask.id, part).await;
                    "That happens after your next words.".into()
                }
                Outcome::Refused(why) => {
                    has_output = true;
                    why
                }
                Outcome::Running(run) => {
                    if self.vetting.said().is_empty() {
                        self.add(self.case.brief.one_moment().into()).await;
                    }
                    let output = run.await;
                    if let Some(source) = output.source {
                        self.add(source).await;
                    }
                    has_output = true;
                    output.text
                }
            };
            messages.push(Message::Tool(call.id.clone(), output));
        }
        if !has_output {
            self.end(self.vetting.finish(hangs_up && !has_deed)).await;
        }
        has_output
    }

    /// Lets the built-in agent finish the reply.
    async fn stand_in(&mut self, why: String) {
        self.end(self.vetting.instead()).await;
        self.await_commit().await;
        self.case.note("withheld", Some(why)).await;
    }

    async fn await_commit(&mut self) {
        let id = Some(self.ask.id);
        _ = self.committed.wait_for(|committed| *committed == id).await;
    }

    /// Says words of the call's own.
    async fn add(&mut self, sentence: String) {
        self.vetting.add(sentence.clone());
        self.say(sentence).await;
    }

    async fn say(&self, sentence: String) {
        self.case.add(self.ask.id, Part::Say(sentence.into())).await;
    }

    async fn end(&self, (sentences, then): (Vec<String>, Then)) {
        for sentence in sentences {
            self.say(sentence).await;
        }
        self.case.add(self.ask.id, Part::End(then)).await;
    }
}
