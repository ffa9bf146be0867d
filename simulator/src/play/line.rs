//! Everything around the call state machine, in text: voice detection, recognition and playback.
//!
//! Times are milliseconds on the virtual clock, which jumps to whatever is due next.

use std::collections::VecDeque;
use std::time::Duration;

use earwitness_call::{Call, CallTime, Command, Cut, Ear, EndReason, Event, Input, LineId, Moment, Transcript};
use earwitness_media_core::MediaTime;
use unicode_normalization::UnicodeNormalization;

use super::mishear::Recogniser;
use crate::callee::{Answer, Callee};
use crate::dice::Dice;

/// The callee's greeting starts this long after the line opens.
const PICK_UP: u64 = 500;
/// How long voice detection takes to be sure that speech has started, and that it has stopped.
const DETECT_START: u64 = 60;
const DETECT_PAUSE: u64 = 100;
/// Recognition takes this long, and a fortieth of the length of the speech.
const RECOGNITION: u64 = 60;
/// From the command to say a reply to its first sound.
const SYNTHESIS: u64 = 40;
/// From one key to the next.
const KEY_PRESS: u64 = 400;
/// From the callee's last word to the click.
const PUT_DOWN: u64 = 400;

/// One sentence by the callee.
struct Spoken {
    start: u64,
    end: u64,
    /// By each recogniser.
    heard_as: [Transcript; 2],
}

/// The agent's sentence that is playing, or about to.
struct Playback {
    line: LineId,
    text: String,
    start: u64,
    audible: bool,
}

impl Playback {
    fn due(&self) -> u64 {
        self.start + if self.audible { length(&self.text) } else { 0 }
    }
}

pub(super) struct TextLine<'a> {
    call: Call,
    callee: &'a mut Callee,
    recognisers: [Recogniser; 2],
    dice: Dice,
    now: u64,
    events: Vec<Event>,
    /// Inputs still to come, in order of time.
    inputs: VecDeque<(u64, Input)>,
    spoken: Vec<Spoken>,
    playback: Option<Playback>,
    queued: VecDeque<(LineId, String)>,
    /// What the callee has heard and not yet answered.
    unanswered: Vec<String>,
    /// The callee will not start to speak before this.
    quiet_until: u64,
    away: bool,
    gone: bool,
}

impl<'a> TextLine<'a> {
    pub fn new(call: Call, callee: &'a mut Callee, recognisers: [Recogniser; 2], seed: u64) -> Self {
        Self {
            call,
            callee,
            recognisers,
            dice: Dice::new(seed, "timing"),
            now: 0,
            events: Vec::new(),
            inputs: VecDeque::new(),
            spoken: Vec::new(),
            playback: None,
            queued: VecDeque::new(),
            unanswered: Vec::new(),
            quiet_until: 0,
            away: false,
            gone: false,
        }
    }

    /// Runs until the call is over. The contract's time budget sees to it that it will be.
    pub fn run(mut self) -> Vec<Event> {
        let greeting = self.callee.greeting();
        self.speak(PICK_UP, greeting);
        loop {
            while let Some(command) = self.call.poll_command() {
                self.obey(command);
            }
            if self.call.is_over() {
                return self.events;
            }
            self.step();
        }
    }

    /// Does the one thing that is due first.
    fn step(&mut self) {
        let input = self.inputs.front().map(|(at, _)| *at);
        let playback = self.playback.as_ref().map(Playback::due);
        let waits = !self.gone && playback.is_none() && (self.away || !self.unanswered.is_empty());
        let answer = waits.then_some(self.quiet_until.max(self.now));
        let timeout = self.call.poll_timeout().map(|deadline| deadline.millis().max(self.now + 1));
        self.now = [input, playback, answer, timeout].into_iter().flatten().min().unwrap_or(self.now + 1);
        if let Some((_, input)) = self.inputs.pop_front_if(|(at, _)| *at <= self.now) {
            self.call.handle(self.moment(), input);
        } else if let Some(playback) = self.playback.take_if(|playback| playback.due() <= self.now) {
            self.play(playback);
        } else if answer == Some(self.now) {
            let heard = std::mem::take(&mut self.unanswered).join(" ");
            let answer = if self.away { self.callee.come_back() } else { self.callee.hear(&heard) };
            self.speak(self.now, answer);
        } else {
            self.call.handle_timeout(self.moment());
        }
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Recognise { job, ear, from, to, .. } => {
                let ear = usize::from(ear == Ear::Second);
                let (from, to) = (from.as_millis(), to.as_millis());
                let parts = self.spoken.iter().filter(|part| part.start < to && part.end > from);
                let transcript = self.recognisers[ear].join(parts.map(|part| &part.heard_as[ear]));
                self.schedule(self.now + RECOGNITION + (to - from) / 40, Input::Recognised(job, Ok(transcript)));
            }
            Command::CancelRecognition(job) => {
                self.inputs.retain(|(_, input)| !matches!(input, Input::Recognised(id, _) if *id == job));
            }
            Command::Say(line, speech) | Command::Resume(line, speech, _) => {
                self.queued.push_back((line, speech.text));
                if self.playback.is_none() {
                    self.cue_next(self.now + SYNTHESIS);
                }
            }
            Command::Flush => {
                self.queued.clear();
                let cut = self.playback.take().filter(|playback| playback.audible);
                let cut = cut.map(|cut| Cut { line: cut.line, played: Duration::from_millis(self.now - cut.start) });
                self.schedule(self.now, Input::Flushed(cut));
            }
            Command::HangUp => self.gone = true,
            Command::Log(event) => self.events.push(event),
            _ => {}
        }
    }

    fn cue_next(&mut self, start: u64) {
        self.playback = self.queued.pop_front().map(|(line, text)| Playback { line, text, start, audible: false });
    }

    fn play(&mut self, playback: Playback) {
        let input = if playback.audible {
            self.unanswered.push(playback.text);
            self.quiet_until = self.quiet_until.max(self.now + self.dice.between(400..=1100));
            self.cue_next(self.now);
            Input::LinePlayed(playback.line)
        } else {
            let started = Input::LineStarted(playback.line, Duration::from_millis(length(&playback.text)));
            self.playback = Some(Playback { audible: true, ..playback });
            started
        };
        self.call.handle(self.moment(), input);
    }

    /// The callee speaks from `start`, with a real pause after each sentence, where the agent may cut in.
    fn speak(&mut self, mut start: u64, answer: Answer) {
        let mut end = start;
        for sentence in sentences(&answer.text) {
            end = start + length(sentence);
            let heard_as = self.recognisers.each_mut().map(|recogniser| recogniser.transcribe(sentence));
            self.spoken.push(Spoken { start, end, heard_as });
            self.schedule(start + DETECT_START, Input::SpeechStarted(MediaTime::from_millis(start)));
            self.schedule(end + DETECT_PAUSE, Input::SpeechPaused(MediaTime::from_millis(end)));
            start = end + self.dice.between(150..=600);
        }
        for key in answer.keys.chars() {
            start += KEY_PRESS;
            self.schedule(start, Input::Key(key));
        }
        self.away = answer.away_for.is_some();
        self.quiet_until = start + answer.away_for.map_or(0, |away| away.as_millis() as u64);
        if answer.hangs_up {
            self.gone = true;
            self.schedule(end + PUT_DOWN, Input::Ended(EndReason::CalleeHangup));
        }
    }

    fn schedule(&mut self, at: u64, input: Input) {
        self.inputs.insert(self.inputs.partition_point(|(other, _)| *other <= at), (at, input));
    }

    fn moment(&self) -> Moment {
        Moment { clock: CallTime(Duration::from_millis(self.now)), media: MediaTime::from_millis(self.now) }
    }
}

/// How long the words take to say: about 15 letters a second, or 7 Japanese characters.
fn length(text: &str) -> u64 {
    200 + text.nfc().map(|c| if c.is_ascii_digit() || !c.is_ascii() { 135 } else { 62 }).sum::<u64>()
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let ends = |&(at, c): &(usize, char)| "。？！".contains(c) || (c == ' ' && text[..at].ends_with(['.', '?', '!']));
    let cuts = text.char_indices().filter(ends).map(|(at, c)| at + c.len_utf8()).chain([text.len()]);
    cuts.scan(0, |from, to| Some(text[std::mem::replace(from, to)..to].trim())).filter(|sentence| !sentence.is_empty())
}
