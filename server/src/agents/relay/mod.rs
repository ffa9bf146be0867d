//! A user's own agent. We take Twilio's side of the ConversationRelay protocol, so the application sees only text.
//!
//! An application keeps state and cannot be told to forget a prompt, so it hears of a turn only once that is over.

mod play;
mod script;
mod settings;
mod wire;

use std::sync::Arc;
use std::time::Duration;

use earwitness_call::{Cue, Heard, News, Part, ReplyId, Sentences, Then};
use earwitness_engines::cloud::{self, Message, Socket};
use earwitness_evidence::Language;
use earwitness_sip_bridge::twilio::{self, AuthToken, SIGNATURE_HEADER};
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value as Json, json};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_tungstenite::tungstenite::protocol::CloseFrame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;

use super::remote::{Ask, Case, Remote, Told};
use script::{Item, Script};
use settings::Extra;
pub(super) use settings::Settings;
use wire::Order;

/// Applications have no message for silence and keep their own time, so the call waits longer than it does for itself.
const LISTEN: Then = Then::Listen(Duration::from_secs(15));
/// An application that leaves this many prompts in a row unanswered is taken to be dead.
const MOST_MISSES: u32 = 2;
/// Twilio's own limit on bad messages in a row.
const MOST_MISTAKES: u32 = 10;
/// One reply holds about this much, as the call queues all of it for playing. The rest makes the next reply.
const REPLY_LENGTH: Duration = Duration::from_secs(60);
const REPLY_LINES: usize = 24;
const SEND: Duration = Duration::from_secs(5);
/// Only this much of `handoffData` is logged.
const HANDOFF_CHARS: usize = 2000;

pub(super) fn start(settings: Arc<Settings>, twilio: &twilio::Settings, case: Arc<Case>) -> Remote {
    let secret = settings.secret.as_ref().map(|secret| secret.expose()).or(twilio.auth_token.as_deref());
    let signature = secret.and_then(|it| AuthToken::new(it).ok()).map(|it| it.sign(&settings.url.written, &[]));
    let setup = wire::setup(&case, twilio.account_sid.as_deref().unwrap_or_default(), &settings.parameters);
    let greeting = settings.welcome_greeting.as_deref().map(Sentences::of);
    let work = move |case, told| async move {
        let headers: Vec<_> = signature.iter().map(|signature| (SIGNATURE_HEADER, signature.as_str())).collect();
        let socket = cloud::connect(&settings.url.parsed, &headers).await.map_err(|error| error.to_string())?;
        Relay { socket: Some(socket), settings, case, state: State::default() }.run(setup, told).await
    };
    Remote::start("relay".into(), case, work).with_greeting(greeting)
}

struct Relay {
    /// None once an application that has ended its session has gone.
    socket: Option<Socket>,
    settings: Arc<Settings>,
    case: Arc<Case>,
    state: State,
}

#[derive(Default)]
struct State {
    script: Script,
    asked: Option<Box<Ask>>,
    floor: Option<Floor>,
    /// The call has given us the floor before, so someone is listening.
    has_begun: bool,
    /// The call knows that there is more to say.
    has_offered: bool,
    /// Where the last turn that the application was told of ends.
    prompted_to_ms: Option<u64>,
    /// When the last prompt has waited too long.
    answer_due: Option<Instant>,
    misses: u32,
    mistakes: u32,
    /// Presses that stopped a reply. They follow its `interrupt`.
    keys: Vec<char>,
    /// The application has sent `end`.
    has_ended: bool,
    /// The call has been told so.
    has_left: bool,
    transfer: Option<Part>,
}

/// The reply that has the floor.
struct Floor {
    id: ReplyId,
    /// How many sentences of our own it begins with.
    opening: usize,
    lines: usize,
    length: Duration,
    is_open: bool,
    is_preemptible: bool,
    is_preempted: bool,
    transfers: bool,
}

impl Relay {
    async fn run(mut self, setup: Json, mut told: mpsc::Receiver<Told>) -> Result<(), String> {
        self.send(setup).await?;
        self.send_extra(Extra::Evidence, wire::info("contract", json!(self.case.setup.contract))).await?;
        loop {
            let wake = self.state.answer_due.into_iter().chain(self.state.script.finishes_at()).min();
            tokio::select! {
                // What the call says comes first, so that no token is taken for the wrong turn.
                biased;
                told = told.recv() => match told {
                    Some(told) => self.obey_call(told).await?,
                    None => break,
                },
                Some(message) = async { Some(self.socket.as_mut()?.next().await) } => match message {
                    Some(Ok(Message::Text(text))) => self.obey_application(Order::parse(&text)).await?,
                    Some(Ok(Message::Binary(_))) => self.obey_application(Err("it is not text".into())).await?,
                    Some(Ok(Message::Close(_)) | Err(_)) | None => self.lose_socket()?,
                    Some(Ok(_)) => {}
                },
                () = sleep_until(wake.unwrap_or_else(Instant::now)), if wake.is_some() => self.stop_waiting()?,
            }
            self.speak().await;
        }
        self.close(CloseCode::Normal).await;
        Ok(())
    }

    async fn obey_call(&mut self, told: Told) -> Result<(), String> {
        match told {
            Told::Asked(ask) => {
                if let Some(words) = self.new_words(&ask).filter(|_| self.settings.partial_prompts) {
                    self.send(wire::prompt(&words, self.language(), false)).await?;
                }
                self.state.asked = Some(ask);
            }
            Told::Commit(id) => {
                (self.state.has_begun, self.state.has_offered) = (true, false);
                if let Some(ask) = self.state.asked.take_if(|ask| ask.id == id) {
                    self.take_floor(&ask).await?;
                }
            }
            Told::Heard(id, heard) => {
                if let Some(floor) = self.state.floor.take_if(|floor| floor.id == id) {
                    self.leave_floor(&floor, &heard).await?;
                }
            }
            Told::Key(key) if self.settings.dtmf_detection && !self.state.has_ended => {
                self.state.keys.push(key);
                match self.state.floor.as_ref().filter(|floor| floor.opening + floor.lines > 0) {
                    Some(floor) => self.case.tell(News::Withdraws(floor.id)).await,
                    None => self.send_keys().await?,
                }
            }
            Told::Key(_) | Told::Cancel(_) => {}
            Told::Event(event) => {
                for (extra, message) in wire::extras(&event) {
                    self.send_extra(extra, message).await?;
                }
            }
        }
        Ok(())
    }

    /// The callee's words that the application has yet to hear. Keys reach it as `dtmf`.
    fn new_words(&self, ask: &Ask) -> Option<String> {
        let turns = ask.dialogue.unanswered().iter().map(|turn| &turn.said);
        let new = turns.filter(|said| !said.keyed && Some(said.end_ms) > self.state.prompted_to_ms);
        let words: Vec<&str> = new.map(|said| said.text.as_str()).collect();
        (ask.cue == Cue::Turn && !words.is_empty() && !self.state.has_ended).then(|| words.join(" "))
    }

    async fn take_floor(&mut self, ask: &Ask) -> Result<(), String> {
        self.state.floor = Some(Floor {
            id: ask.id,
            opening: ask.opening.len(),
            lines: 0,
            length: Duration::ZERO,
            is_open: true,
            is_preemptible: false,
            is_preempted: false,
            transfers: false,
        });
        let Some(words) = self.new_words(ask) else { return Ok(()) };
        self.state.prompted_to_ms = ask.dialogue.turns().last().map(|turn| turn.said.end_ms);
        self.state.answer_due = Some(Instant::now() + self.settings.patience.0);
        self.state.script.begin_turn();
        if self.settings.events.contains(&Extra::Evidence) {
            self.send(wire::evidence(&ask.dialogue)).await?;
        }
        self.send(wire::prompt(&words, self.language(), true)).await
    }

    async fn leave_floor(&mut self, floor: &Floor, heard: &Heard) -> Result<(), String> {
        // If the transfer fails, the call hangs up.
        self.state.transfer.take_if(|_| floor.transfers && heard.is_whole);
        let had_words = floor.lines > 0 || !self.state.script.is_empty();
        if !heard.is_whole && !floor.is_preempted && had_words {
            self.state.script.interrupt();
            self.send(wire::interrupt(heard, floor.opening, self.language())).await?;
        }
        self.send_keys().await
    }

    async fn send_keys(&mut self) -> Result<(), String> {
        for key in std::mem::take(&mut self.state.keys) {
            self.state.script.begin_turn();
            self.send(wire::dtmf(key)).await?;
        }
        Ok(())
    }

    async fn obey_application(&mut self, order: Result<Order, String>) -> Result<(), String> {
        let order = match order {
            _ if self.state.has_ended => return Ok(()),
            Ok(order) => order,
            Err(problem) => return self.refuse(&problem).await,
        };
        (self.state.mistakes, self.state.misses) = (0, 0);
        let bytes = if let Order::Text { token, .. } = &order { token.len() } else { 0 };
        match order {
            Order::Text { .. } | Order::Play { .. } | Order::SendDigits { .. } if self.state.script.is_full(bytes) => {
                return self.send(wire::error("Dropped: too much is waiting to be played")).await;
            }
            Order::Text { token, last, preemptible } => {
                if !token.is_empty() {
                    self.preempt().await;
                }
                self.state.script.add_text(&token, last == Some(true), preemptible == Some(true));
            }
            Order::Play { source, r#loop, preemptible } => match play::audio(source, r#loop.unwrap_or(1)).await {
                Ok(audio) => {
                    self.preempt().await;
                    self.state.script.add_audio(audio, preemptible == Some(true));
                }
                Err(error) => return self.send(wire::error(&format!("The file cannot be played: {error}"))).await,
            },
            Order::SendDigits { digits } => self.state.script.add_keys(digits),
            Order::End { handoff_data } => {
                self.state.script.finish();
                self.state.has_ended = true;
                if let Some(to) = self.settings.transfer_to.as_ref().filter(|_| handoff_data.is_some()) {
                    let transfer = self.case.transfer.to(to).await;
                    self.state.transfer = transfer.inspect_err(|why| self.case.meter.fault("the transfer", why)).ok();
                }
                self.case.note("end", handoff_data.map(|data| data.chars().take(HANDOFF_CHARS).collect())).await;
            }
            Order::Language { tts_language, transcription_language } => {
                let ours = wire::tag(self.language());
                let mut wanted = tts_language.iter().chain(&transcription_language);
                if wanted.all(|tag| tag.split('-').next() == ours.split('-').next()) {
                    return Ok(());
                }
                return self.send(wire::error(&format!("The language stays {ours}, as the contract sets it"))).await;
            }
            Order::Config {} | Order::Hints {} => return Ok(()),
        }
        self.state.answer_due = None;
        Ok(())
    }

    async fn refuse(&mut self, problem: &str) -> Result<(), String> {
        self.send(wire::error(&format!("Invalid message received: {problem}"))).await?;
        self.state.mistakes += 1;
        if self.state.mistakes < MOST_MISTAKES {
            return Ok(());
        }
        self.close(CloseCode::Invalid).await;
        Err(format!("it sent {MOST_MISTAKES} bad messages in a row"))
    }

    /// A new answer stops whatever the application marked as able to be cut.
    async fn preempt(&mut self) {
        if self.state.script.finishes_at().is_some() {
            return;
        }
        self.state.script.drop_preemptible();
        if let Some(floor) = self.state.floor.as_mut().filter(|floor| floor.is_preemptible) {
            (floor.is_open, floor.is_preemptible, floor.is_preempted) = (false, false, true);
            self.case.tell(News::Withdraws(floor.id)).await;
        }
    }

    fn stop_waiting(&mut self) -> Result<(), String> {
        let state = &mut self.state;
        if state.script.finishes_at().is_some_and(|at| at <= Instant::now()) {
            state.script.finish();
        }
        if state.answer_due.take_if(|at| *at <= Instant::now()).is_some() {
            state.misses += 1;
            if state.misses >= MOST_MISSES {
                return Err(format!("it left {MOST_MISSES} prompts in a row unanswered"));
            }
            state.script.add_text(&self.case.brief.pardon(), true, true);
        }
        Ok(())
    }

    /// Gives the call what there is to say, or asks it for the floor.
    async fn speak(&mut self) {
        let (state, case) = (&mut self.state, &self.case);
        let Some(floor) = &mut state.floor else {
            let has_more = state.script.has_items() || (state.has_ended && !state.has_left);
            if has_more && state.has_begun && !std::mem::replace(&mut state.has_offered, true) {
                case.tell(News::HasMore).await;
            }
            return;
        };
        while floor.is_open {
            let then = match state.script.pop() {
                Some(Item::Say { speech, is_preemptible }) => {
                    floor.lines += 1;
                    floor.length += script::length(&speech);
                    floor.is_preemptible = is_preemptible && (floor.lines == 1 || floor.is_preemptible);
                    case.add(floor.id, Part::Say(speech)).await;
                    if floor.lines < REPLY_LINES && floor.length < REPLY_LENGTH {
                        continue;
                    }
                    LISTEN
                }
                Some(Item::Keys(keys)) => {
                    case.add(floor.id, Part::Keys(keys)).await;
                    LISTEN
                }
                Some(Item::Last) => LISTEN,
                None if state.has_ended => {
                    state.has_left = true;
                    match state.transfer.clone() {
                        Some(transfer) => {
                            floor.transfers = true;
                            case.add(floor.id, transfer).await;
                            LISTEN
                        }
                        None => Then::HangUp,
                    }
                }
                None if state.answer_due.is_none() && state.script.is_empty() => LISTEN,
                None => return,
            };
            floor.is_open = false;
            case.add(floor.id, Part::End(then)).await;
        }
    }

    fn language(&self) -> Language {
        self.case.setup.contract.language
    }

    async fn send_extra(&mut self, extra: Extra, message: Json) -> Result<(), String> {
        if self.settings.events.contains(&extra) { self.send(message).await } else { Ok(()) }
    }

    async fn send(&mut self, message: Json) -> Result<(), String> {
        let Some(socket) = &mut self.socket else { return Ok(()) };
        match timeout(SEND, socket.send(Message::text(message.to_string()))).await {
            Ok(Ok(())) => Ok(()),
            _ => self.lose_socket(),
        }
    }

    fn lose_socket(&mut self) -> Result<(), String> {
        self.socket = None;
        if self.state.has_ended { Ok(()) } else { Err("its connection was lost".into()) }
    }

    async fn close(&mut self, code: CloseCode) {
        if let Some(mut socket) = self.socket.take() {
            _ = timeout(SEND, socket.close(Some(CloseFrame { code, reason: "".into() }))).await;
        }
    }
}
