//! Drives one call: carries audio between its leg and the engines, and gives the state machine its time.
//!
//! Everything here runs on the call's own task. A frame touches only what the session owns.

mod recognitions;
mod speaker;

use std::pin::pin;
use std::time::{Duration, Instant};

use earwitness_call::{AnsweredBy, Call, CallTime, Command, Ear, EndReason, Event, Input, Moment, Usage};
use earwitness_engines::{Ears, Reading, Readings, Request};
use earwitness_media_core::{Listener, MediaClock, MediaTime, RecordingTap, SoundDetector, SpeechEvent};
use earwitness_sip_bridge::{Leg, LegCommand, LegEnd, LegEvent};
use tokio::sync::mpsc;
use tokio::time::sleep;

use crate::agents::{Inbox, Staff};
use crate::engines::{self, Engines};
use crate::sockets::Counted;
use recognitions::Recognitions;
pub(crate) use recognitions::score;
use speaker::{Output, Speaker};

/// A hole this long in the callee's speech may have swallowed a "not".
const A_WORD: Duration = Duration::from_millis(140);

pub(crate) struct Session {
    leg: Leg,
    leg_open: bool,
    call: Call,
    ears: Ears,
    started: Instant,
    clock: MediaClock,
    listener: Listener,
    sounds: SoundDetector,
    recognitions: Recognitions,
    speaker: Speaker,
    tap: RecordingTap,
    readings: Readings,
    inbox: Inbox,
    /// What has happened and the call has yet to be told. Its room is used again.
    inputs: Vec<Input>,
}

impl Session {
    pub fn new(leg: Leg, staff: Staff, engines: &Engines, tap: RecordingTap) -> Self {
        let Staff { call, inbox, meter, readings } = staff;
        Self {
            started: leg.started(),
            clock: MediaClock::new(leg.started()),
            listener: Listener::new(leg.rate()),
            sounds: SoundDetector::new(leg.rate()),
            recognitions: Recognitions::default(),
            ears: Ears::open(engines.recogniser.clone(), engines.second.clone(), leg.rate(), meter.clone()),
            speaker: Speaker::new(engines.speech.clone(), inbox.streams.clone(), leg.codec(), meter),
            inputs: Vec::with_capacity(8),
            leg_open: true,
            leg,
            call,
            tap,
            readings,
            inbox,
        }
    }

    /// Runs the call to its verdict, and returns how many holes the far end heard inside sentences.
    pub async fn run(mut self, mut control: mpsc::Receiver<Input>, mut record: impl FnMut(Event)) -> u64 {
        let mut timer = pin!(sleep(Duration::ZERO));
        let (mut armed, _counted) = (None, Counted::call());
        loop {
            self.settle(&mut record).await;
            let Some(deadline) = self.call.poll_timeout() else { return self.speaker.underruns() };
            // Moving a timer takes the runtime's lock, so it is left alone until a deadline changes.
            let wake = (deadline, self.speaker.next_wake());
            if armed.replace(wake) != Some(wake) {
                let speaker = wake.1.map(|at| self.clock.instant_of(at));
                let call = self.started + deadline.0.min(Duration::from_secs(86_400) + self.elapsed());
                timer.as_mut().reset(speaker.map_or(call, |speaker| speaker.min(call)).into());
            }
            tokio::select! {
                event = self.leg.recv(), if self.leg_open => match event {
                    LegEvent::Audio { at, samples } => {
                        let sent = self.speaker.played(at, samples.len());
                        self.listener.set_sent(sent);
                        self.listener.push(samples, |event| self.inputs.push(speech_input(event)));
                        self.ears.follow(&self.listener, sent);
                        self.inbox.follow(&self.listener);
                        self.sounds.push(samples, |event| self.inputs.push(Input::Sound(event)));
                        self.clock.observe(instant(), self.listener.position());
                        self.tap.push(at, samples, sent);
                        self.inputs.extend(self.listener.is_stirring().then_some(Input::Stirring));
                        if self.listener.is_speaking() && self.leg.hole() >= A_WORD {
                            self.inputs.push(Input::AudioLost);
                        }
                    }
                    LegEvent::Mark(mark) => self.speaker.handle_mark(self.clock.at(instant()), mark),
                    LegEvent::Digit(digit) => self.inputs.push(Input::Key(digit)),
                    LegEvent::AnsweredBy(verdict) => self.inputs.extend(answered_by(verdict).map(Input::AnsweredBy)),
                    // The menu will say its options again, and the call then chooses again.
                    LegEvent::DigitsSent(Err(error)) => tracing::warn!("a key was not pressed: {error}"),
                    LegEvent::DigitsSent(Ok(())) => {}
                    LegEvent::TransferFailed(error) => self.inputs.push(Input::TransferFailed(error.to_string())),
                    LegEvent::Ended(end) => {
                        self.leg_open = false;
                        self.inputs.push(end_input(end));
                    }
                },
                input = self.recognitions.next() => self.inputs.push(input),
                rendered = self.speaker.rendered() => {
                    self.inputs.extend(rendered.unwrap_or_else(|cause| Some(Input::Failed(EndReason::Error, cause))));
                }
                span = self.ears.stray() => {
                    self.inputs.extend([Input::SpeechStarted(span.start), Input::SpeechPaused(span.end)]);
                }
                readings = self.readings.next() => self.inputs.extend(readings.into_iter().map(meter_input)),
                Some(input) = self.inbox.next() => self.inputs.push(input),
                Some(input) = control.recv() => self.inputs.push(input),
                () = &mut timer => {
                    armed = None;
                    self.call.handle_timeout(self.now());
                }
            }
        }
    }

    /// Passes everything on, until neither the call nor the speaker has more to say.
    async fn settle(&mut self, record: &mut impl FnMut(Event)) {
        loop {
            if let Some(output) = self.speaker.poll(self.playing_at()) {
                match output {
                    Output::Audio(bytes) => self.leg.send(LegCommand::Audio(&bytes)).await,
                    Output::Mark(mark) => self.leg.send(LegCommand::Mark(mark)).await,
                    Output::Input(input) => self.inputs.push(input),
                }
            } else if !self.inputs.is_empty() {
                let now = self.now();
                self.inputs.drain(..).for_each(|input| self.call.handle(now, input));
            } else if let Some(command) = self.call.poll_command() {
                self.obey(command, record).await;
            } else {
                return;
            }
        }
    }

    async fn obey(&mut self, command: Command, record: &mut impl FnMut(Event)) {
        match command {
            Command::Recognise { job, ear, expect, from, to, draft } => {
                let (is_second, expect) = (ear == Ear::Second, engines::expect(expect));
                let request = Request { span: from..to, is_second, expect, draft };
                self.recognitions.start(job, self.ears.recognise(&self.listener, request));
            }
            Command::CancelRecognition(job) => self.recognitions.cancel(job),
            Command::Prepare(text) => self.speaker.prepare(text),
            Command::Say(line, speech) => self.speaker.say(line, speech),
            Command::Resume(line, speech, from) => self.speaker.say_from(line, speech, from),
            Command::Digits(keys) => self.leg.send(LegCommand::Digits(&keys)).await,
            Command::Transfer(to) => self.leg.send(LegCommand::Transfer(&to)).await,
            Command::Flush => {
                self.speaker.flush(self.playing_at(), &mut self.inputs);
                self.leg.send(LegCommand::Clear).await;
            }
            Command::HangUp => {
                self.leg_open = false;
                self.ears.end();
                self.leg.send(LegCommand::HangUp).await;
            }
            Command::Log(event) => record(event),
        }
    }

    fn now(&self) -> Moment {
        Moment { clock: CallTime(self.elapsed()), media: self.listener.position() }
    }

    fn elapsed(&self) -> Duration {
        instant() - self.started
    }

    fn playing_at(&self) -> MediaTime {
        self.clock.at(instant())
    }
}

/// The runtime's clock, which the timers keep to. A benchmark runs it faster than the wall's.
fn instant() -> Instant {
    tokio::time::Instant::now().into_std()
}

fn speech_input(event: SpeechEvent) -> Input {
    match event {
        SpeechEvent::SpeechStarted { at } => Input::SpeechStarted(at),
        SpeechEvent::PauseBegan { at } => Input::SpeechPaused(at),
    }
}

fn meter_input(reading: Reading) -> Input {
    match reading {
        Reading::Used { engine, unit, amount, usd } => Input::Used(Usage { engine, unit: unit.into(), amount, usd }),
        Reading::Fault(message) => Input::Trouble(message),
    }
}

fn answered_by(verdict: earwitness_sip_bridge::AnsweredBy) -> Option<AnsweredBy> {
    use earwitness_sip_bridge::AnsweredBy::*;
    match verdict {
        Human => Some(AnsweredBy::Person),
        Machine => Some(AnsweredBy::Machine),
        MachineReady => Some(AnsweredBy::MachineAfterBeep),
        Fax => Some(AnsweredBy::Fax),
        Unknown => None,
    }
}

fn end_input(end: LegEnd) -> Input {
    match end {
        LegEnd::RemoteHangUp => Input::Ended(EndReason::CalleeHangup),
        LegEnd::LocalHangUp => Input::Ended(EndReason::AgentHangup),
        LegEnd::Transferred => Input::Ended(EndReason::Transferred),
        LegEnd::Fault(fault) => Input::Failed(EndReason::CarrierError, fault.to_string()),
    }
}
