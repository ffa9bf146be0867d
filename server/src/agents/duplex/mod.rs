//! A model that hears the callee's own audio and answers in its own voice. Its words are not checked.
//!
//! The call still decides who has the floor, and our recognisers alone supply the callee's words for the verdict.

mod settings;
mod streams;
mod tape;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use earwitness_call::{Cue, Heard, News, OwnAudio, Part, Said, Sentences, Speech, Vetting};
use earwitness_engines::cloud::VendorError;
use earwitness_engines::duplex::{Opening, Output, Session};
use earwitness_evidence::Source;
use earwitness_media_core::{Audio, Codec, MediaTime};
use earwitness_sip_bridge::Leg;
use tokio::sync::mpsc;
use tokio::time::{Instant, MissedTickBehavior, interval, timeout};

use super::remote::{Ask, Case, Remote, Told};
pub(super) use settings::{Settings, vendor};
pub(crate) use streams::Streams;
pub(super) use tape::Feed;
use tape::Tape;

const TICK: Duration = Duration::from_millis(20);
/// The audio on either side of a turn that goes with it, for soft sounds.
const MARGIN: Duration = Duration::from_millis(200);
/// An answer that was over this long before it got the floor has been overtaken.
const STALE: Duration = Duration::from_secs(3);
/// A model that goes on for longer has run away.
const LONGEST_ANSWER: Duration = Duration::from_secs(120);
const MOST_BYTES: usize = 16 << 10;
const MOST_NOTES: usize = 16;

/// The way between one call's audio and any duplex model that takes the call.
pub(super) struct Link {
    tape: Mutex<Tape>,
    streams: Streams,
    codec: Codec,
}

impl Link {
    pub fn new(leg: &Leg, streams: Streams) -> (Feed, Arc<Self>) {
        let (feed, tape) = tape::tape(leg.rate());
        (feed, Arc::new(Self { tape: Mutex::new(tape), streams, codec: leg.codec() }))
    }

    fn tape(&self) -> MutexGuard<'_, Tape> {
        self.tape.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn start(settings: Arc<Settings>, link: Arc<Link>, case: Arc<Case>) -> Remote {
    Remote::start(settings.model.endpoint.label.clone(), case, |case, told| async move {
        settings.model.admits(&case.meter)?;
        let session = connect(&settings, &link, &case).await?;
        let state = State { is_new: true, may_reconnect: true, ..State::default() };
        Duplex { settings, link, case, session, state }.run(told).await
    })
}

/// Tries twice, if the first failure is of a kind that may pass.
async fn connect(settings: &Settings, link: &Link, case: &Case) -> Result<Session, String> {
    let (model, mut may_retry) = (&settings.model, true);
    let instructions = format!("{}\nYou have no tools. To end the call, say goodbye.", model.instructions(case));
    let opening = Opening { instructions: &instructions, voice: settings.voice.as_deref() };
    loop {
        model.await_leave().await?;
        let session = timeout(model.patience, Session::open(settings.dialect, &model.endpoint, opening, &case.meter));
        match session.await.unwrap_or(Err(VendorError::Stalled)) {
            Ok(session) => {
                // A model that listens throughout begins with the present.
                link.tape().advance();
                return Ok(session);
            }
            Err(error) if model.failed(&error) && std::mem::take(&mut may_retry) => {
                case.meter.fault(&model.endpoint.label, &error);
            }
            Err(error) => return Err(error.to_string()),
        }
    }
}

struct Duplex {
    settings: Arc<Settings>,
    link: Arc<Link>,
    case: Arc<Case>,
    session: Session,
    state: State,
}

#[derive(Default)]
struct State {
    asked: Option<Box<Ask>>,
    floor: Option<Floor>,
    /// The model's latest answer, until the call has been given all of it.
    answer: Option<Answer>,
    /// What the model is to be told before its next answer.
    notes: Vec<String>,
    /// The session knows nothing of the call so far.
    is_new: bool,
    may_reconnect: bool,
    /// The call has given us the floor before, so someone is listening.
    has_begun: bool,
    /// Where the last turn that the model was given ends.
    told_to_ms: Option<u64>,
    /// Since when the model owes more of an answer, and whether it has been reminded.
    owes: Option<(Instant, bool)>,
}

/// The reply that has the floor.
struct Floor {
    ask: Box<Ask>,
    /// How many lines come before the model's latest.
    before: usize,
    is_open: bool,
}

struct Answer {
    number: u64,
    audio: Option<mpsc::UnboundedSender<Audio>>,
    length: Duration,
    words: String,
    began: MediaTime,
    /// When it was over, and whether it is whole.
    ended: Option<(Instant, bool)>,
    /// How many bytes of its words the call has, once it has the line.
    given: Option<usize>,
    is_offered: bool,
}

impl Duplex {
    async fn run(mut self, mut told: mpsc::Receiver<Told>) -> Result<(), String> {
        let mut ticks = interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        loop {
            let outcome = tokio::select! {
                biased;
                told = told.recv() => match told {
                    Some(told) => {
                        self.obey_call(told);
                        Ok(())
                    }
                    None => break,
                },
                _ = ticks.tick() => self.tick(),
                output = self.session.next() => output.and_then(|output| self.take(output)),
            };
            self.speak().await;
            let sent = timeout(self.settings.model.patience, self.session.flush()).await;
            if let Err(error) = outcome.and(sent.unwrap_or(Err(VendorError::Stalled))) {
                self.reconnect(error).await?;
            }
        }
        _ = timeout(TICK, self.session.close()).await;
        Ok(())
    }

    fn obey_call(&mut self, told: Told) {
        match told {
            Told::Asked(ask) => self.state.asked = Some(ask),
            Told::Commit(id) => {
                self.state.has_begun = true;
                if let Some(ask) = self.state.asked.take_if(|ask| ask.id == id) {
                    self.take_floor(ask);
                }
            }
            Told::Heard(id, heard) => match self.state.floor.take_if(|floor| floor.ask.id == id) {
                Some(floor) => self.leave_floor(&floor, &heard),
                None if heard.sentences.is_empty() => {}
                None => self.note(format!("The system said for you: \"{}\"", heard.sentences.join(" "))),
            },
            Told::Cancel(_) | Told::Key(_) | Told::Event(_) => {}
        }
    }

    fn take_floor(&mut self, ask: Box<Ask>) {
        let turn_end = ask.dialogue.turns().last().filter(|_| ask.cue == Cue::Turn).map(|turn| turn.said.end_ms);
        let is_continuous = self.settings.dialect.is_continuous();
        // What a model said while the callee was still speaking, such as "mm-hm", is no answer to them.
        let is_timely = |answer: &Answer| match (turn_end, answer.ended) {
            (Some(_), _) if !is_continuous => false,
            (_, None) => true,
            (end, Some((at, _))) => {
                at.elapsed() < STALE && end.is_none_or(|end| (answer.began + MARGIN).as_millis() >= end)
            }
        };
        if self.state.answer.take_if(|answer| !is_timely(answer)).is_some() {
            self.session.cut(Duration::ZERO);
            self.note("Your last words were not played.".into());
        }
        if self.state.answer.is_none() || turn_end.is_some() {
            self.prompt(&ask);
        }
        self.state.owes = Some((Instant::now(), false));
        self.state.floor = Some(Floor { before: ask.opening.len(), ask, is_open: true });
    }

    /// Tells the model how things stand, and hands it the callee's turn.
    fn prompt(&mut self, ask: &Ask) {
        self.follow();
        let (state, turns) = (&mut self.state, ask.dialogue.turns());
        let is_news = |said: &&Said| Some(said.end_ms) > state.told_to_ms;
        let news: Vec<_> = ask.dialogue.unanswered().iter().map(|turn| &turn.said).filter(is_news).collect();
        let spoken = news.last().filter(|said| !said.keyed);
        let span = spoken
            .map(|said| MediaTime::from_millis(said.start_ms) - MARGIN..MediaTime::from_millis(said.end_ms) + MARGIN);
        let has_missed_it = state.is_new && self.settings.dialect.is_continuous();
        let audio = span.filter(|_| !has_missed_it).and_then(|span| self.link.tape().excerpt(span));

        // Whatever it does not get as audio, it gets as text.
        let unknown = if std::mem::take(&mut state.is_new) { turns.len() } else { news.len() };
        let as_text = &turns[turns.len() - unknown..turns.len() - usize::from(audio.is_some())];
        let quoted = as_text.iter().map(|turn| match turn.said.source {
            Source::Caller => format!("You said: \"{}\"", turn.said.text),
            Source::Callee => format!("The other party said: \"{}\"", turn.said.text),
        });
        let mut notes: Vec<String> = state.notes.drain(..).chain(quoted).collect();
        notes.push(self.case.brief.standing(&ask.dialogue));
        if !ask.opening.is_empty() {
            notes.push(format!(
                "You have just said \"{}\" Go on from there, without repeating it.",
                ask.opening.join(" ")
            ));
        } else if ask.cue != Cue::Turn {
            notes.push("The other party is silent.".into());
        }
        state.told_to_ms = news.last().map(|said| said.end_ms).or(state.told_to_ms);
        if let Some(note) = Some(notes.join(" ").trim()).filter(|note| !note.is_empty()) {
            self.session.note(&format!("[{note}]"));
        }
        if state.answer.is_none() {
            self.session.ask(audio.as_ref());
        }
    }

    /// Cuts the model's memory back to what the far end heard.
    fn leave_floor(&mut self, floor: &Floor, heard: &Heard) {
        self.state.owes = None;
        if heard.is_whole || heard.sentences.len() > floor.before {
            return;
        }
        let has_begun = heard.sentences.len() == floor.before;
        self.session.cut(if has_begun { heard.cut_at } else { Duration::ZERO });
        self.state.answer = None;
        self.note(match heard.cut_off.as_ref().filter(|_| has_begun) {
            Some(words) => format!("You were interrupted. Of your last answer they heard only: \"{words}\""),
            None => "You were interrupted, and your last answer was not heard.".into(),
        });
    }

    fn note(&mut self, note: String) {
        if self.state.notes.len() < MOST_NOTES && !self.state.notes.contains(&note) {
            self.state.notes.push(note);
        }
    }

    fn follow(&mut self) {
        let audio = self.link.tape().advance();
        self.session.follow(&audio);
    }

    fn tick(&mut self) -> Result<(), VendorError> {
        self.follow();
        let Some((since, is_reminded)) = &mut self.state.owes else { return Ok(()) };
        let (waited, patience) = (since.elapsed(), self.settings.model.patience);
        let has_let_it_pass = self.settings.dialect.is_continuous() && self.state.answer.is_none();
        if has_let_it_pass && waited >= patience / 2 && !std::mem::replace(is_reminded, true) {
            self.session.ask(None);
        }
        if waited < patience { Ok(()) } else { Err(VendorError::Stalled) }
    }

    fn take(&mut self, output: Output) -> Result<(), VendorError> {
        let (state, link) = (&mut self.state, &self.link);
        // Only the latest of the answers that never got the floor is kept.
        state.answer.take_if(|answer| answer.ended.is_some());
        let answer = state.answer.get_or_insert_with(|| {
            let ((number, audio), began) = (link.streams.begin(link.codec), link.tape().position());
            let (length, words, ended, given, is_offered) = Default::default();
            Answer { number, audio: Some(audio), length, words, began, ended, given, is_offered }
        });
        state.owes.iter_mut().for_each(|(since, _)| *since = Instant::now());
        match output {
            Output::Audio(audio) => {
                answer.length += audio.duration();
                _ = answer.audio.as_ref().map(|stream| stream.send(audio));
            }
            Output::Words(words) => answer.words += &words,
            Output::Done { is_whole } => {
                (answer.audio, answer.ended, state.may_reconnect) = (None, Some((Instant::now(), is_whole)), true);
                self.settings.model.succeeded();
            }
        }
        if answer.length > LONGEST_ANSWER || answer.words.len() > MOST_BYTES {
            return Err(VendorError::Protocol("it goes on for more than 2 minutes".into()));
        }
        Ok(())
    }

    /// Gives the call what there is of the answer, or asks it for the floor.
    async fn speak(&mut self) {
        let (state, case) = (&mut self.state, &self.case);
        let Some(answer) = &mut state.answer else { return };
        let (has_sound, is_whole) = (!answer.length.is_zero(), answer.ended.is_some_and(|(_, is_whole)| is_whole));
        let floor = match &mut state.floor {
            Some(floor) if floor.is_open => floor,
            None if has_sound && state.has_begun && !std::mem::replace(&mut answer.is_offered, true) => {
                return case.tell(News::HasMore).await;
            }
            _ => return,
        };
        let id = floor.ask.id;
        if has_sound && answer.given.is_none() {
            let audio = Some(OwnAudio::Stream(answer.number));
            case.add(id, Part::Say(Speech { text: String::new(), audio })).await;
        }
        if has_sound && (answer.given.replace(answer.words.len()) != Some(answer.words.len()) || is_whole) {
            case.add(id, Part::Words { text: answer.words.trim().into(), is_whole }).await;
        }
        if answer.ended.is_none() {
            return;
        }
        let mut said = Vetting::new(&case.brief, floor.ask.cue, &floor.ask.dialogue, &floor.ask.opening);
        if has_sound {
            Sentences::of(&answer.words).into_iter().for_each(|sentence| said.add(sentence));
        } else if floor.before == 0 {
            case.add(id, Part::Say(case.brief.pardon().into())).await;
        }
        case.add(id, Part::End(said.finish(false).1)).await;
        (floor.is_open, state.answer, state.owes) = (false, None, None);
    }

    /// Opens a new session, and asks again for an answer that was broken off.
    async fn reconnect(&mut self, error: VendorError) -> Result<(), String> {
        let (model, given) = (&self.settings.model, self.state.answer.take().and_then(|answer| answer.given));
        if !(model.failed(&error) && std::mem::take(&mut self.state.may_reconnect)) {
            return Err(error.to_string());
        }
        self.case.meter.fault(&model.endpoint.label, &error);
        self.session = connect(&self.settings, &self.link, &self.case).await?;
        (self.state.is_new, self.state.told_to_ms) = (true, None);
        if let Some(mut floor) = self.state.floor.take_if(|floor| floor.is_open) {
            floor.before += usize::from(given.is_some());
            self.prompt(&floor.ask);
            (self.state.floor, self.state.owes) = (Some(floor), Some((Instant::now(), false)));
        }
        Ok(())
    }
}
