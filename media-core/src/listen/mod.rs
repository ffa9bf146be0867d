//! The inbound path: finds where speech starts and pauses, and keeps the audio for recognisers.

mod background;
mod echo;
mod gate;
mod history;
mod level;
mod utterances;
mod vad;

use std::ops::Range;
use std::time::Duration;

use self::echo::Echo;
use self::gate::Gate;
use self::history::History;
use self::level::Meter;
pub use self::utterances::{Utterance, utterances};
pub use self::vad::Vad;
use crate::blocks::Blocks;
use crate::dsp::from_db;
use crate::{Audio, MediaTime, SampleRate};

/// Decisions are made this often.
const HOP: Duration = Duration::from_millis(10);

/// Settings of a [`Listener`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ListenerConfig {
    /// Quiet this long is reported as a pause. It is shorter than some gaps inside words: a pause is a chance
    /// to start recognising, and whether it ends the turn is for the call to decide.
    pub pause: Duration,
    /// Audio before the speech that an excerpt includes, for soft first sounds.
    pub pre_roll: Duration,
    /// Audio after the speech that an excerpt includes, as far as it has arrived.
    pub tail: Duration,
    /// How much audio is kept.
    pub history: Duration,
}

impl Default for ListenerConfig {
    fn default() -> Self {
        Self {
            pause: Duration::from_millis(60),
            pre_roll: Duration::from_millis(200),
            tail: Duration::from_millis(200),
            history: Duration::from_secs(30),
        }
    }
}

/// A change between speech and quiet. The two alternate, starting with speech.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SpeechEvent {
    /// Someone started to speak, or went on after a pause.
    SpeechStarted {
        /// Where the sound began, which is a little before it was known to be speech.
        at: MediaTime,
    },
    /// The speech stopped, for now at least.
    PauseBegan {
        /// Where the speech ended, which is [`ListenerConfig::pause`] before this is reported, or 40 ms more in loud
        /// noise.
        at: MediaTime,
    },
}

/// Listens to one side of a call. Its first sample is [`MediaTime::ZERO`], so push every sample, with silence
/// in place of any that were lost. Any split of the audio gives the same events.
pub struct Listener {
    rate: SampleRate,
    config: ListenerConfig,
    history: History,
    hops: Blocks,
    /// The hop being judged, less any echo.
    hop: Box<[f32]>,
    judged: usize,
    meter: Meter,
    vad: Vad,
    echo: Echo,
    gate: Gate,
}

impl Listener {
    /// A listener for audio at `rate`, with the default settings.
    pub fn new(rate: SampleRate) -> Self {
        Self::with_config(rate, ListenerConfig::default())
    }

    /// A listener for audio at `rate`.
    pub fn with_config(rate: SampleRate, config: ListenerConfig) -> Self {
        Self {
            rate,
            config,
            history: History::new(rate.samples_in(config.history)),
            hops: Blocks::new(rate.samples_in(HOP)),
            hop: vec![0.0; rate.samples_in(HOP)].into(),
            judged: 0,
            meter: Meter::new(rate),
            vad: Vad::new(rate),
            echo: Echo::new(rate),
            gate: Gate::new(config.pause),
        }
    }

    /// Takes what our side played during the frame that is pushed next, so that its echo is neither taken for
    /// speech nor left in excerpts. Of a frame longer than a second, only the first second is taken.
    pub fn set_sent(&mut self, samples: &[f32]) {
        self.echo.set_sent(self.history.held().end - self.judged, samples);
    }

    /// Takes the next samples, of any number, and reports what they change. Allocates nothing.
    pub fn push(&mut self, samples: &[f32], mut on_event: impl FnMut(SpeechEvent)) {
        self.history.push(samples);
        self.hops.push(samples, |hop| {
            let start = MediaTime::from_samples(self.judged, self.rate);
            self.judged += hop.len();
            let end = MediaTime::from_samples(self.judged, self.rate);
            self.hop.copy_from_slice(hop);
            let cancelled = self.echo.cancel(&mut self.hop, self.gate.is_speaking());
            let level = self.meter.measure(&self.hop);
            let ceiling = self.echo.ceiling(level, self.gate.floor_db());
            if let Some(event) = self.gate.step(start, end, level, ceiling, self.vad.push(&self.hop)) {
                on_event(event);
            }
            if cancelled {
                // A recogniser can make out words in what is left of an echo, so that sinks into the background.
                if level < ceiling && !self.gate.is_speaking() {
                    let gain = from_db(self.gate.floor_db() - level).min(1.0).sqrt();
                    self.hop.iter_mut().for_each(|sample| *sample *= gain);
                }
                self.history.replace(self.judged - hop.len(), &self.hop);
            }
        });
    }

    /// The end of the audio pushed so far.
    pub fn position(&self) -> MediaTime {
        MediaTime::from_samples(self.history.held().end, self.rate)
    }

    /// The earliest time that an excerpt can still reach.
    pub fn earliest(&self) -> MediaTime {
        MediaTime::from_samples(self.history.held().start, self.rate)
    }

    /// Whether the latest event was [`SpeechEvent::SpeechStarted`].
    pub fn is_speaking(&self) -> bool {
        self.gate.is_speaking()
    }

    /// Whether a sound has just begun that is not yet known to be speech.
    pub fn is_stirring(&self) -> bool {
        self.gate.is_stirring(self.position())
    }

    /// The 16-bit samples from number `first` on, less any echo, as far as they have been judged.
    pub fn cleaned(&self, first: usize) -> impl ExactSizeIterator<Item = i16> {
        self.history.read(first..self.judged)
    }

    /// Copies `speech` with its pre-roll and tail, less any echo, at 16 kHz, for a recogniser. This allocates.
    ///
    /// Whatever lies before [`earliest`](Self::earliest) or after [`position`](Self::position) is left out.
    pub fn excerpt(&self, speech: Range<MediaTime>) -> Audio {
        let (from, to) = (speech.start - self.config.pre_roll, speech.end + self.config.tail);
        let samples = self.history.copy(from.as_samples(self.rate)..to.as_samples(self.rate));
        Audio::new(self.rate, samples).resampled(SampleRate::HZ_16000)
    }
}
