//! Makes the sounds that the detector knows, for tests and simulated calls.

use std::f64::consts::TAU;
use std::time::Duration;

use super::melody::melody;
use super::plan::{self, COLUMN_HZ, Cadence, KEYS, ROW_HZ, SIT_HZ, SIT_MS, V21_BAUD, V21_FLAG, V21_HZ};
use crate::{Audio, SampleRate};

/// Every signal sounds at this RMS level, 20 dB under full scale, like ordinary speech.
pub(super) const LEVEL: f64 = 0.1;
/// A key sounds for this long, and the same silence follows.
const PRESS: Duration = Duration::from_millis(100);

/// Whose network makes a tone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Region {
    /// The United States and Canada.
    NorthAmerica,
    /// The United Kingdom.
    Britain,
    /// Most of continental Europe.
    Europe,
    /// Japan.
    Japan,
    /// Australia.
    Australia,
}

impl Region {
    /// Every region.
    pub const ALL: [Self; 5] = [Self::NorthAmerica, Self::Britain, Self::Europe, Self::Japan, Self::Australia];

    /// Its ringback, busy and reorder tones.
    fn cadences(self) -> [&'static Cadence; 3] {
        match self {
            Self::NorthAmerica => [&plan::RING_US, &plan::BUSY_US, &plan::REORDER_US],
            Self::Britain => [&plan::RING_UK, &plan::BUSY_UK, &plan::REORDER_UK],
            Self::Europe => [&plan::RING_EUROPE, &plan::BUSY_EUROPE, &plan::REORDER_EUROPE],
            Self::Japan => [&plan::RING_JAPAN, &plan::BUSY_JAPAN, &plan::BUSY_JAPAN],
            Self::Australia => [&plan::RING_AUSTRALIA, &plan::BUSY_AUSTRALIA, &plan::BUSY_AUSTRALIA],
        }
    }
}

/// A sound that can be made to order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Signal {
    /// One unbroken tone. A voicemail's is commonly 1,000 Hz for half a second.
    Beep {
        /// Its pitch.
        hz: u16,
    },
    /// A phone ringing.
    Ringback(Region),
    /// The line is busy.
    Busy(Region),
    /// The network is busy.
    Reorder(Region),
    /// The special information tones, which take a second, and then silence.
    Sit,
    /// A fax that calls (CNG).
    FaxCalling,
    /// A fax or a modem that answers (CED).
    FaxAnswer,
    /// The flags that open a fax's messages (V.21).
    FaxPreamble,
    /// Made-up hold music.
    Music {
        /// Chooses the key, the tempo, the instruments and the tune.
        seed: u64,
    },
}

impl Signal {
    /// The first `duration` of the signal, at the level of ordinary speech.
    pub fn audio(self, rate: SampleRate, duration: Duration) -> Audio {
        let cadence = match self {
            Self::Ringback(region) => region.cadences()[0],
            Self::Busy(region) => region.cadences()[1],
            Self::Reorder(region) => region.cadences()[2],
            Self::FaxCalling => &plan::FAX_CALLING,
            Self::FaxAnswer => &plan::FAX_ANSWER,
            Self::Beep { hz } => return render(rate, duration, |time| chord(&[f32::from(hz)], time)),
            Self::Sit => {
                let tone = |time: f64| SIT_HZ.get((time * 1e3 / f64::from(SIT_MS)) as usize);
                return render(rate, duration, |time| tone(time).map_or(0.0, |&hz| chord(&[hz], time)));
            }
            Self::FaxPreamble => return preamble(rate, duration),
            Self::Music { seed } => return melody(seed, rate, duration),
        };
        render(rate, duration, |time| cadence.sample(time))
    }
}

/// A character that is on no keypad.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a key: the keys are 0 to 9, *, # and A to D")]
pub struct NoSuchKey(pub char);

/// The tones of `keys` pressed in turn, each for 100 ms with 100 ms of silence after it.
pub fn key_tones(keys: &str, rate: SampleRate) -> Result<Audio, NoSuchKey> {
    let mut samples = Vec::new();
    for key in keys.chars() {
        let place = KEYS.as_flattened().iter().position(|&known| known == key).ok_or(NoSuchKey(key))?;
        let hz = [ROW_HZ[place / COLUMN_HZ.len()], COLUMN_HZ[place % COLUMN_HZ.len()]];
        samples.extend(render(rate, PRESS, |time| chord(&hz, time)).samples());
        samples.extend(Audio::silence(rate, PRESS).samples());
    }
    Ok(Audio::new(rate, samples))
}

/// Samples a function of the time in seconds.
fn render(rate: SampleRate, duration: Duration, mut sample: impl FnMut(f64) -> f64) -> Audio {
    Audio::new(rate, (0..rate.samples_in(duration)).map(|i| sample(i as f64 / f64::from(rate.hz())) as f32).collect())
}

fn chord(hz: &[f32], time: f64) -> f64 {
    LEVEL * (2.0 / hz.len() as f64).sqrt() * hz.iter().map(|&hz| (TAU * f64::from(hz) * time).sin()).sum::<f64>()
}

impl Cadence {
    fn sample(&self, time: f64) -> f64 {
        let mut millis = (time * 1e3) as u64 % self.steps.iter().map(|&(on, off)| u64::from(on + off)).sum::<u64>();
        for &(on, off) in self.steps {
            if millis < u64::from(on) {
                return chord(self.hz, time) * (1.0 + 0.85 * (TAU * f64::from(self.tremolo_hz) * time).sin());
            }
            let Some(rest) = millis.checked_sub(u64::from(on + off)) else { break };
            millis = rest;
        }
        0.0
    }
}

fn preamble(rate: SampleRate, duration: Duration) -> Audio {
    let mut cycles = 0.0;
    render(rate, duration, |time| {
        let bit = V21_FLAG >> ((time * V21_BAUD) as u64 % 8) & 1;
        cycles += f64::from(V21_HZ[usize::from(bit)]) / f64::from(rate.hz());
        chord(&[1.0], cycles)
    })
}
