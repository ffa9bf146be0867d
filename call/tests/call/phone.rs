//! The far end of a call, with a recogniser and a voice that take a fixed time.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use earwitness_call::*;
use earwitness_evidence::Contract;
use earwitness_media_core::{MediaTime, Sound, SoundEvent};
use jiff::civil::{Date, date};

pub const TODAY: Date = date(2027, 9, 1);
pub const BOOKING: &str = r#"
goal: restaurant.reservation
language: en
input: {name: Alex Morgan, phone: "202-555-0143", date: 2027-09-12, time: "19:00", partySize: 2, allergies: peanuts}
require: {date: true, time: true, partySize: true, confirmed: true}
constraints: {time: {gte: "19:00", lte: "20:30"}, partySize: {eq: 2}}
permissions: {ask: true, reserve: true, share_name: true}
"#;
pub const REQUEST: &str = "I'd like to book a table for 2 people on September 12th at 7 PM.";

const STEP: u64 = 10;
const MS_PER_LETTER: u64 = 60;
/// A pause is noticed this long after it begins.
const PAUSE_NOTICED: u64 = 60;

pub struct Phone {
    call: Call,
    pub now: u64,
    media: u64,
    /// Audio is held up in the network.
    pub stalled: bool,
    /// How long recognition takes, or `None` for a recogniser that never answers.
    pub recognition_ms: Option<u64>,
    /// The same for the second recogniser.
    pub second_ms: Option<u64>,
    /// What the second recogniser hears in place of what.
    pub second_mishears: (&'static str, &'static str),
    /// The recognisers' score for all that they hear.
    pub confidence: f64,
    pub echoes_marks: bool,
    /// Each stretch of speech: its end and its words.
    spoken: Vec<(u64, String)>,
    recognising: Vec<(u64, JobId, String)>,
    /// Each line with its words and how long it takes.
    queue: VecDeque<(LineId, String, u64)>,
    playing_since: Option<u64>,
    /// Each sentence that was heard whole.
    pub heard: Vec<String>,
    /// When each sentence began.
    pub starts: Vec<u64>,
    pub flushes: Vec<u64>,
    pub spans: Vec<u64>,
    pub second_readings: usize,
    pub prepared: Vec<String>,
    pub pressed: String,
    pub transfers: Vec<String>,
    /// How long the agent has been audible in all.
    pub talked: u64,
    pub hung_up: Option<u64>,
    pub events: Vec<Event>,
}

impl Phone {
    pub fn with_agent(contract: &str, incoming: bool, agent: impl FnOnce(Arc<Contract>) -> Box<dyn Agent>) -> Self {
        Self::with_call(contract, incoming, |setup| Call::new(setup.clone(), agent(setup.contract)))
    }

    pub fn with_call(contract: &str, incoming: bool, call: impl FnOnce(Setup) -> Call) -> Self {
        let contract = Arc::new(Contract::parse(contract).unwrap());
        let setup = Setup { call_id: "call_1".into(), contract, today: TODAY, transport: "test".into(), incoming };
        let mut phone = Self {
            call: call(setup),
            now: 0,
            media: 0,
            stalled: false,
            recognition_ms: Some(100),
            second_ms: Some(100),
            second_mishears: ("", ""),
            confidence: 0.9,
            echoes_marks: true,
            spoken: Vec::new(),
            recognising: Vec::new(),
            queue: VecDeque::new(),
            playing_since: None,
            heard: Vec::new(),
            starts: Vec::new(),
            flushes: Vec::new(),
            spans: Vec::new(),
            second_readings: 0,
            prepared: Vec::new(),
            pressed: String::new(),
            transfers: Vec::new(),
            talked: 0,
            hung_up: None,
            events: Vec::new(),
        };
        phone.obey();
        phone
    }

    pub fn new(contract: &str, incoming: bool) -> Self {
        Self::with_agent(contract, incoming, |contract| Box::new(BuiltIn::new(contract, TODAY).unwrap()))
    }

    /// A call in which the request has been made.
    pub fn asked(contract: &str) -> Self {
        let mut phone = Self::new(contract, false);
        phone.turn("Good evening, how can I help you?");
        phone
    }

    pub fn input(&mut self, input: Input) {
        self.call.handle(self.moment(), input);
        self.obey();
    }

    /// Speaks for `ms`, then is quiet until the pause has been noticed.
    pub fn sound(&mut self, text: &str, ms: u64) {
        self.input(Input::SpeechStarted(MediaTime::from_millis(self.media)));
        self.wait(ms);
        let end = self.media;
        self.spoken.push((end, text.into()));
        self.wait(PAUSE_NOTICED);
        self.input(Input::SpeechPaused(MediaTime::from_millis(end)));
    }

    /// Says `text`, and returns when it ended.
    pub fn say(&mut self, text: &str) -> u64 {
        self.sound(text, text.chars().count() as u64 * MS_PER_LETTER);
        self.now - PAUSE_NOTICED
    }

    /// Says `text`, and returns the whole reply.
    pub fn turn(&mut self, text: &str) -> String {
        self.say(text);
        self.listen()
    }

    /// What is heard until the line has been quiet for two seconds.
    pub fn listen(&mut self) -> String {
        let (before, mut quiet) = (self.heard.len(), 0);
        while quiet < 2000 {
            self.wait(STEP);
            quiet = if self.queue.is_empty() { quiet + STEP } else { 0 };
        }
        self.heard[before..].join(" ")
    }

    pub fn wait(&mut self, ms: u64) {
        for _ in 0..ms / STEP {
            self.now += STEP;
            self.talked += if self.playing_since.is_some() { STEP } else { 0 };
            if !self.stalled {
                self.media = self.now;
            }
            while let Some(index) = self.recognising.iter().position(|(due, ..)| *due <= self.now) {
                let (_, job, text) = self.recognising.remove(index);
                self.input(Input::Recognised(job, Ok(Transcript { text, confidence: Some(self.confidence) })));
            }
            if self
                .playing_since
                .zip(self.queue.front())
                .is_some_and(|(since, (.., length))| since + length <= self.now)
            {
                let (line, text, _) = self.queue.pop_front().unwrap();
                self.heard.push(text);
                self.playing_since = None;
                if self.echoes_marks {
                    self.input(Input::LinePlayed(line));
                }
            }
            let deadline = self.call.poll_timeout();
            assert_eq!(deadline.is_none(), self.call.is_over(), "every live state has a deadline");
            if deadline.is_some_and(|deadline| deadline <= self.moment().clock) {
                self.call.handle_timeout(self.moment());
            }
            self.obey();
            let next = self.call.poll_timeout();
            assert!(
                next.is_none_or(|next| next > self.moment().clock),
                "a deadline that has passed would spin the driver"
            );
        }
    }

    pub fn hang_up(&mut self) -> Record {
        self.input(Input::Ended(EndReason::CalleeHangup));
        self.record()
    }

    /// Waits for the call to end.
    pub fn record(&mut self) -> Record {
        while !self.call.is_over() {
            self.wait(STEP);
        }
        Record::from_events(&self.events).unwrap()
    }

    /// A tone or music that voice detection takes for speech, and that is named after `named_ms`.
    pub fn begin_sound(&mut self, sound: Sound, named_ms: u64) {
        let at = MediaTime::from_millis(self.media);
        self.input(Input::SpeechStarted(at));
        self.wait(named_ms);
        self.input(Input::Sound(SoundEvent::Began { sound, at }));
    }

    /// Ends that sound, in which the recogniser hears `words`.
    pub fn end_sound(&mut self, sound: Sound, words: &str) {
        let at = MediaTime::from_millis(self.media);
        self.spoken
            .push((self.media.saturating_sub(500).max(self.spoken.last().map_or(0, |last| last.0)), words.into()));
        self.wait(PAUSE_NOTICED);
        self.input(Input::SpeechPaused(at));
        self.input(Input::Sound(SoundEvent::Ended { sound, at }));
    }

    /// Beeps, and returns when the beep ended.
    pub fn beep(&mut self) -> u64 {
        self.begin_sound(Sound::Beep, 400);
        self.end_sound(Sound::Beep, "");
        self.now - PAUSE_NOTICED
    }

    pub fn press(&mut self, keys: &str) {
        for key in keys.chars() {
            self.input(Input::Key(key));
            self.wait(800);
        }
    }

    /// Who the log says had the far end, in order.
    pub fn parties(&self) -> Vec<Party> {
        let party = |event: &Event| if let EventKind::Party { party, .. } = event.kind { Some(party) } else { None };
        self.events.iter().filter_map(party).collect()
    }

    fn enqueue(&mut self, line: LineId, text: String, from: Duration) {
        let length = text.chars().count() as u64 * MS_PER_LETTER - from.as_millis() as u64;
        self.queue.push_back((line, text, length));
    }

    fn moment(&self) -> Moment {
        Moment { clock: CallTime(Duration::from_millis(self.now)), media: MediaTime::from_millis(self.media) }
    }

    fn obey(&mut self) {
        while let Some(command) = self.call.poll_command() {
            match command {
                Command::Recognise { job, ear, from, to, .. } => {
                    let (from, to) = (from.as_millis(), to.as_millis());
                    let inside = self.spoken.iter().filter(|(end, _)| from < *end && *end <= to);
                    let text = inside.map(|(_, text)| text.as_str()).collect::<Vec<_>>().join(" ");
                    let (takes, text) = if ear == Ear::First {
                        self.spans.push(to - from);
                        (self.recognition_ms, text)
                    } else {
                        self.second_readings += 1;
                        (self.second_ms, text.replace(self.second_mishears.0, self.second_mishears.1))
                    };
                    self.recognising.extend(takes.map(|ms| (self.now + ms, job, text)));
                }
                Command::CancelRecognition(job) => self.recognising.retain(|(_, other, _)| *other != job),
                Command::Prepare(text) => self.prepared.push(text),
                Command::Say(line, speech) => self.enqueue(line, speech.text, Duration::ZERO),
                Command::Resume(line, speech, from) => self.enqueue(line, speech.text, from),
                Command::Digits(keys) => self.pressed += &keys,
                Command::Transfer(to) => self.transfers.push(to),
                Command::Flush => {
                    let playing = self.playing_since.take().zip(self.queue.front());
                    let cut = playing.map(|(since, (line, ..))| Cut {
                        line: *line,
                        played: Duration::from_millis(self.now - since),
                    });
                    self.queue.clear();
                    self.flushes.push(self.now);
                    self.call.handle(self.moment(), Input::Flushed(cut));
                }
                Command::HangUp => self.hung_up = Some(self.now),
                Command::Log(event) => self.events.push(event),
            }
        }
        if let (None, Some((line, _, length))) = (self.playing_since, self.queue.front()) {
            let started = Input::LineStarted(*line, Duration::from_millis(*length));
            self.playing_since = Some(self.now);
            self.starts.push(self.now);
            self.input(started);
        }
    }
}
