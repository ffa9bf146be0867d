//! Subtracts an echo whose delay is known, with a short filter around that delay.
//!
//! The filter learns as a Kalman filter does, one frequency at a time: quickly while it is unsure, and hardly at
//! all where something that it cannot explain is loud. So it needs no detector for both sides talking at once.

use crate::dsp::{Complex32, Fft, Recent, dot};

/// The filter learns from this many hops at a time.
const BLOCK_HOPS: usize = 2;
/// How wrong the filter may be at first, as a power gain: as wrong as the loudest echo is loud.
const FIRST_DOUBT: f32 = 0.1;
/// The share of the filter that may change from one block to the next.
const DRIFT: f32 = 0.005;
/// The filter no longer fits if subtracting makes the line this much louder, for this many hops.
const WORSE: f32 = 1.5;
const WORSE_HOPS: u32 = 3;
/// The share of an echo that is left at best: a codec's noise is not far below it.
const LEFT: f32 = 0.003;

pub(super) struct Canceller {
    /// Samples from now back to the filter's newest tap, once an echo has been found.
    offset: Option<usize>,
    /// Oldest first. They cover 12 ms, which is as long as a line smears its echo.
    taps: Box<[f32]>,
    estimate: Box<[f32]>,
    errors: Vec<f32>,
    fft: Fft,
    bins: [Vec<Complex32>; 2],
    /// For each frequency, how wrong the filter may be, and the power that it does not explain.
    doubt: Box<[f32]>,
    unexplained: Box<[f32]>,
    /// The recent power before and after subtracting.
    before: f32,
    after: f32,
    /// The most that may have been left of the echo lately.
    left: f32,
    /// The filter has removed most of a sound since it was started.
    proven: bool,
    worse_for: u32,
}

impl Canceller {
    pub(super) fn new(hop: usize) -> Self {
        let taps = hop * 6 / 5;
        let fft = Fft::new((BLOCK_HOPS * hop + taps).next_power_of_two());
        let bins = fft.bins();
        Self {
            offset: None,
            taps: vec![0.0; taps].into(),
            estimate: vec![0.0; hop].into(),
            errors: Vec::with_capacity(BLOCK_HOPS * hop),
            doubt: vec![FIRST_DOUBT; bins.len()].into(),
            unexplained: vec![0.0; bins.len()].into(),
            bins: [bins.clone(), bins],
            fft,
            before: 0.0,
            after: 0.0,
            left: 0.0,
            proven: false,
            worse_for: 0,
        }
    }

    /// How much sent audio it needs, beyond the delay.
    pub(super) fn span(&self) -> usize {
        self.fft.len()
    }

    /// The taps that come before the echo's peak.
    fn lead(&self) -> usize {
        self.taps.len() / 3
    }

    pub(super) fn delay(&self) -> Option<usize> {
        self.offset.map(|offset| offset + self.lead())
    }

    /// The most power that may be left of the echo that the filter covers.
    pub(super) fn left(&self) -> f32 {
        self.left
    }

    /// Starts afresh at `delay` samples, unless the filter covers that already. Tells whether it did.
    pub(super) fn aim(&mut self, delay: usize) -> bool {
        if self.delay().is_some_and(|known| known.abs_diff(delay) <= self.lead()) {
            return false;
        }
        self.offset = Some(delay.saturating_sub(self.lead()));
        self.restart();
        true
    }

    fn restart(&mut self) {
        self.taps.fill(0.0);
        self.doubt.fill(FIRST_DOUBT);
        self.errors.clear();
        (self.before, self.after, self.worse_for, self.proven) = (0.0, 0.0, 0, false);
    }

    /// Subtracts the echo from `hop`, unless it is a `lost` one. Returns false if the line has changed.
    pub(super) fn subtract(&mut self, sent: &Recent, hop: &mut [f32], lost: bool) -> bool {
        let Some(offset) = self.offset else { return true };
        let sent = &sent.last(offset + self.span())[..self.span()];
        let heard = &sent[sent.len() + 1 - hop.len() - self.taps.len()..];
        self.left = if self.left > 1e-12 { 0.7 * self.left } else { 0.0 };
        if lost || heard.iter().all(|&sample| sample == 0.0) {
            self.errors.clear();
            return true;
        }
        self.estimate(heard);
        let start = self.errors.len();
        self.errors.extend(hop.iter().zip(&self.estimate).map(|(sample, echo)| sample - echo));
        let errors = &self.errors[start..];
        let (before, after, echo) = (dot(hop, hop), dot(errors, errors), dot(&self.estimate, &self.estimate));
        // If subtracting does no good, the echo may have moved, and all of it is still there.
        let share = if after > 0.9 * before { 2.0 } else { LEFT };
        self.left = self.left.max(share * echo / hop.len() as f32);
        if after < 2.0 * before {
            hop.copy_from_slice(errors);
        }
        if self.errors.len() == BLOCK_HOPS * hop.len() {
            self.learn(sent);
        }

        (self.before, self.after) = (0.7 * self.before + before, 0.7 * self.after + after);
        self.worse_for = if self.after > WORSE * self.before { self.worse_for + 1 } else { 0 };
        self.proven |= self.after < self.before / 4.0;
        let fits = !self.proven || self.worse_for < WORSE_HOPS;
        if !fits {
            self.restart();
        }
        fits
    }

    /// Filters what was sent, sixteen samples at a time so that their sums stay in vector registers.
    fn estimate(&mut self, heard: &[f32]) {
        let (groups, rest) = self.estimate.as_chunks_mut::<16>();
        for (i, group) in groups.iter_mut().enumerate() {
            let mut sums = [0.0; 16];
            for (tap, samples) in self.taps.iter().zip(heard[16 * i..].windows(16)) {
                sums = std::array::from_fn(|lane| sums[lane] + tap * samples[lane]);
            }
            *group = sums;
        }
        for (sum, samples) in rest.iter_mut().zip(heard[16 * groups.len()..].windows(self.taps.len())) {
            *sum = dot(&self.taps, samples);
        }
    }

    fn learn(&mut self, sent: &[f32]) {
        let [sent_bins, error_bins] = &mut self.bins;
        let (share, scale) = (self.errors.len() as f32 / sent.len() as f32, 1.0 / sent.len() as f32);
        self.fft.forward(sent.iter().copied(), sent_bins);
        self.fft.forward(self.errors.drain(..), error_bins);
        let drift = DRIFT * dot(&self.taps, &self.taps) + 1e-8;
        let mut unlearnt = 0.0;
        let states = self.doubt.iter_mut().zip(&mut self.unexplained);
        for ((doubt, unexplained), (error, sent)) in states.zip(error_bins.iter_mut().zip(sent_bins)) {
            *unexplained = 0.5 * (*unexplained + error.norm_sqr()) + 1e-9;
            unlearnt += *doubt * sent.norm_sqr();
            let step = *doubt / (*doubt * sent.norm_sqr() + *unexplained / share);
            *doubt = (*doubt * (1.0 - 0.5 * share * step * sent.norm_sqr()) + drift).min(FIRST_DOUBT);
            *error *= sent.conj() * (step * scale);
        }
        // A sound unlike any before it, such as the first "s", meets a part of the filter that is still wrong.
        self.left = self.left.max(unlearnt * scale * scale);
        self.taps.iter_mut().rev().zip(self.fft.inverse(error_bins)).for_each(|(tap, change)| *tap += change);
    }
}
