//! The callee's audio on its way from the call's task to a duplex model's.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use earwitness_media_core::{Audio, Listener, MediaTime, SampleRate, sample_from_i16};

const BLOCK: usize = 80;
/// What can wait for the agent. Any more is dropped, and the tape starts afresh after the gap.
const RING: Duration = Duration::from_secs(15);
/// A longer turn reaches the model as text.
const KEPT: Duration = Duration::from_secs(60);

/// Samples, with the number of the first.
type Block = (usize, [i16; BLOCK]);

/// The call's end.
pub(in crate::agents) struct Feed {
    ring: rtrb::Producer<Block>,
    followed: usize,
}

/// The agent's end.
pub(in crate::agents) struct Tape {
    ring: rtrb::Consumer<Block>,
    rate: SampleRate,
    /// The samples from number `first` on.
    samples: VecDeque<i16>,
    first: usize,
}

pub(in crate::agents) fn tape(rate: SampleRate) -> (Feed, Tape) {
    let (producer, ring) = rtrb::RingBuffer::new(rate.samples_in(RING) / BLOCK);
    (Feed { ring: producer, followed: 0 }, Tape { ring, rate, samples: VecDeque::new(), first: 0 })
}

impl Feed {
    /// Passes on what `listener` has just taken in. It takes no lock and allocates nothing.
    pub fn follow(&mut self, listener: &Listener) {
        let mut samples = listener.cleaned(self.followed);
        while samples.len() >= BLOCK {
            _ = self.ring.push((self.followed, std::array::from_fn(|_| samples.next().unwrap_or(0))));
            self.followed += BLOCK;
        }
    }
}

impl Tape {
    /// Takes in what is waiting, and returns that.
    pub fn advance(&mut self) -> Audio {
        let mut new = Vec::new();
        while let Ok((at, block)) = self.ring.pop() {
            if at != self.first + self.samples.len() {
                (self.first, self.samples) = (at, VecDeque::new());
            }
            self.samples.extend(block);
            new.extend(block.map(sample_from_i16));
        }
        let old = self.samples.len().saturating_sub(self.rate.samples_in(KEPT));
        self.samples.drain(..old);
        self.first += old;
        Audio::new(self.rate, new)
    }

    pub fn position(&self) -> MediaTime {
        MediaTime::from_samples(self.first + self.samples.len(), self.rate)
    }

    /// The audio of `span` as far as it has arrived, unless its start is gone.
    pub fn excerpt(&self, span: Range<MediaTime>) -> Option<Audio> {
        let from = span.start.as_samples(self.rate).checked_sub(self.first)?;
        let to = span.end.as_samples(self.rate).saturating_sub(self.first).min(self.samples.len());
        (from < to).then(|| Audio::new(self.rate, self.samples.range(from..to).copied().map(sample_from_i16).collect()))
    }
}
