//! The simulated callee's telephone. Only audio passes between it and the server.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use earwitness_engines::{EngineError, Priority, Recogniser, Voice};
use earwitness_media_core::{Audio, G711, Listener, MediaTime, SpeechEvent};
use earwitness_simulator::{Answer, BadLine, Callee, Delivery, Truth};
use earwitness_sip_bridge::twilio::{FRAME_BYTES, StandInCall, StandInError};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use super::RehearsalError;

/// The callee takes the agent's turn to be over after this much quiet.
const TURN_GAP: Duration = Duration::from_millis(600);
/// From one key to the next.
const KEY_GAP: Duration = Duration::from_millis(300);
const FRAME: Duration = G711::RATE.duration_of(FRAME_BYTES);
/// A frame is audible above this RMS level, about -44 dBFS. Reply times run between such frames.
const AUDIBLE: f32 = 200.0 / 32_768.0;

/// The callee's end of a line, which carries 20 ms of mu-law each way at a time.
pub trait Telephone: Send {
    /// Takes 20 ms: says `said`, and gives what was heard meanwhile. None once the agent has hung up.
    fn tick(
        &mut self,
        said: &[u8; FRAME_BYTES],
    ) -> impl Future<Output = Result<Option<[u8; FRAME_BYTES]>, RehearsalError>> + Send;

    /// Presses a key.
    fn press(&mut self, key: char) -> impl Future<Output = Result<(), RehearsalError>> + Send;

    /// Ends the call.
    fn hang_up(self) -> impl Future<Output = Result<(), RehearsalError>> + Send;
}

impl Telephone for StandInCall {
    async fn tick(&mut self, said: &[u8; FRAME_BYTES]) -> Result<Option<[u8; FRAME_BYTES]>, RehearsalError> {
        match Self::tick(self, said).await {
            Err(StandInError::HungUp { .. }) => Ok(None),
            heard => Ok(Some(heard?)),
        }
    }

    async fn press(&mut self, key: char) -> Result<(), RehearsalError> {
        Ok(self.dtmf(key).await?)
    }

    async fn hang_up(self) -> Result<(), RehearsalError> {
        Ok(self.stop().await?)
    }
}

/// What the callee is doing.
enum State {
    Listening,
    Recognising(BoxFuture<'static, Result<String, EngineError>>),
    Rendering(BoxFuture<'static, Result<Audio, EngineError>>, Answer),
    Speaking(VecDeque<f32>, Answer),
    /// The keys that are left, and when the next is pressed.
    Keying(VecDeque<char>, MediaTime),
    Away {
        until: MediaTime,
    },
}

/// A simulated callee that listens and speaks in real audio.
pub struct FarEnd {
    callee: Callee,
    line: BadLine,
    recogniser: Arc<dyn Recogniser>,
    voice: Arc<dyn Voice>,
    listener: Listener,
    /// The agent's speech that has not been answered: its start, and its end if it has paused.
    unheard: Option<(MediaTime, Option<MediaTime>)>,
}

impl FarEnd {
    /// A callee behind `line`, who hears with `recogniser` and speaks with `voice`.
    pub fn new(callee: Callee, line: BadLine, recogniser: Arc<dyn Recogniser>, voice: Arc<dyn Voice>) -> Self {
        Self { callee, line, recogniser, voice, listener: Listener::new(G711::RATE), unheard: None }
    }

    /// Talks until either side hangs up, adding each reply's time to `reply_times`.
    pub async fn talk(
        mut self,
        mut call: impl Telephone,
        reply_times: &watch::Sender<Vec<Duration>>,
    ) -> Result<Truth, RehearsalError> {
        let (greeting, started) = (self.callee.greeting(), Instant::now());
        let mut state = Some(self.say(greeting));
        let (mut heard, mut turn_ended, mut cut_in) = (Vec::new(), None, false);
        while let Some(mut current) = state {
            let mut frame = [0.0; FRAME_BYTES];
            if let State::Speaking(samples, _) = &mut current {
                frame.iter_mut().for_each(|sample| *sample = samples.pop_front().unwrap_or_default());
            }
            if let State::Keying(keys, due) = &mut current
                && let Some(key) = keys.pop_front_if(|_| *due <= self.listener.position())
            {
                *due = self.listener.position() + KEY_GAP;
                call.press(key).await?;
            }
            let began = self.listener.position();
            if let Delivery::Late(late) = self.line.pass(&mut frame, &heard)
                && !late.is_zero()
            {
                sleep_until(started + began.since_start() + FRAME + late).await;
            }
            match call.tick(&frame.map(|sample| G711::MuLaw.encode_sample(sample))).await? {
                Some(bytes) => G711::MuLaw.decode_into(&bytes, &mut heard),
                None => return self.hear_last_words().await,
            }
            if let State::Speaking(rest, _) = &current {
                // A reply that cuts in is a fault, not a fast reply.
                cut_in |= is_audible(&heard);
                turn_ended = (rest.is_empty() && !std::mem::take(&mut cut_in)).then(|| began + FRAME);
            } else if let Some(ended) = turn_ended.take_if(|_| is_audible(&heard)) {
                reply_times.send_modify(|times| times.push(began - ended));
            }
            self.listener.push(&heard, |event| match (event, &mut self.unheard) {
                (SpeechEvent::SpeechStarted { at }, None) => self.unheard = Some((at, None)),
                (SpeechEvent::SpeechStarted { .. }, Some((_, end))) => *end = None,
                (SpeechEvent::PauseBegan { at }, Some((_, end))) => *end = Some(at),
                (SpeechEvent::PauseBegan { .. }, None) => {}
            });
            state = self.advance(current)?;
        }
        call.hang_up().await?;
        Ok(self.callee.truth())
    }

    /// The state for the next frame, or none to hang up. It never waits, since the line's clock runs on.
    fn advance(&mut self, state: State) -> Result<Option<State>, EngineError> {
        let now = self.listener.position();
        Ok(Some(match state {
            State::Listening => match self.unheard.take_if(|(_, end)| end.is_some_and(|end| end + TURN_GAP <= now)) {
                Some((start, end)) => State::Recognising(self.recognise(start, end.unwrap_or(now))),
                None => State::Listening,
            },
            State::Recognising(mut job) => match (&mut job).now_or_never().transpose()? {
                Some(text) => {
                    let answer = self.callee.hear(&text);
                    self.say(answer)
                }
                None => State::Recognising(job),
            },
            State::Rendering(mut job, answer) => match (&mut job).now_or_never().transpose()? {
                Some(audio) => State::Speaking(up_to_last_sound(&audio), answer),
                None => State::Rendering(job, answer),
            },
            State::Speaking(samples, answer) if samples.is_empty() => {
                // Whatever the agent began and broke off meanwhile was no turn.
                self.unheard.take_if(|(_, end)| end.is_some_and(|end| end + TURN_GAP <= now));
                match answer.away_for {
                    _ if answer.hangs_up => return Ok(None),
                    Some(away) => State::Away { until: now + away },
                    None => State::Listening,
                }
            }
            State::Keying(keys, _) if keys.is_empty() => State::Listening,
            State::Away { until } if until <= now => {
                self.unheard = None;
                let answer = self.callee.come_back();
                self.say(answer)
            }
            unchanged => unchanged,
        }))
    }

    /// The agent hangs up as soon as its last turn has played, and that turn may call the booking off.
    async fn hear_last_words(mut self) -> Result<Truth, RehearsalError> {
        if let Some((start, end)) = self.unheard {
            let text = self.recognise(start, end.unwrap_or(self.listener.position())).await?;
            self.callee.hear(&text);
        }
        Ok(self.callee.truth())
    }

    fn recognise(&self, start: MediaTime, end: MediaTime) -> BoxFuture<'static, Result<String, EngineError>> {
        let job = self.recogniser.recognise(self.listener.excerpt(start..end), None, Priority::Live);
        job.map(|heard| Ok(heard?.text)).boxed()
    }

    fn say(&self, answer: Answer) -> State {
        if !answer.keys.is_empty() {
            return State::Keying(answer.keys.chars().collect(), self.listener.position());
        }
        State::Rendering(self.voice.speak(&answer.text, Priority::Live).boxed(), answer)
    }
}

fn up_to_last_sound(speech: &Audio) -> VecDeque<f32> {
    let mut samples = speech.resampled(G711::RATE).into_samples();
    samples.truncate(samples.chunks(FRAME_BYTES).rposition(is_audible).map_or(0, |last| (last + 1) * FRAME_BYTES));
    samples.into()
}

pub(crate) fn is_audible(frame: &[f32]) -> bool {
    frame.iter().map(|sample| sample * sample).sum::<f32>() > AUDIBLE * AUDIBLE * frame.len() as f32
}
