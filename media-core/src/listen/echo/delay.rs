//! Finds how late an echo is, by correlating what came in with what was sent.

use super::TAIL_HOPS;
use crate::dsp::{Complex32, Fft, Recent, dot};

/// The search hears a hop as this many samples, which is 2 kHz: most of a voice's power, for little work.
const COARSE_HOP: usize = 20;
const LAGS: usize = TAIL_HOPS * COARSE_HOP;
/// The last second that was sent is searched for the last 384 ms that came in.
const SENT: usize = 2_048;
const RECEIVED: usize = SENT - LAGS;
/// Hops between searches: at first, while someone may be an echo, and otherwise.
const OFTEN: usize = 10;
const SELDOM: usize = 50;
const EAGER_SEARCHES: u32 = 20;
/// How much of the earlier searches each one keeps.
const MEMORY: f32 = 0.6;
/// A peak must be this many standard deviations high, twice in a row.
const CLEAR: f32 = 9.0;

pub(super) struct DelayFinder {
    hop: usize,
    sent: Recent,
    received: Recent,
    fft: Fft,
    bins: [Vec<Complex32>; 2],
    /// How well each delay fits.
    fits: Box<[f32]>,
    candidate: Option<usize>,
    waited: usize,
    eager: u32,
}

fn coarse(hop: &[f32]) -> impl ExactSizeIterator<Item = f32> {
    (0..COARSE_HOP).map(|i| hop[i * hop.len() / COARSE_HOP..(i + 1) * hop.len() / COARSE_HOP].iter().sum())
}

impl DelayFinder {
    pub(super) fn new(hop: usize) -> Self {
        let fft = Fft::new(SENT);
        Self {
            hop,
            sent: Recent::new(SENT),
            received: Recent::new(RECEIVED),
            bins: [fft.bins(), fft.bins()],
            fft,
            fits: vec![0.0; LAGS].into(),
            candidate: None,
            waited: 0,
            eager: EAGER_SEARCHES,
        }
    }

    /// The delay may have changed.
    pub(super) fn hurry(&mut self) {
        self.eager = EAGER_SEARCHES;
    }

    /// Takes a hop of each direction. Returns the delay in samples whenever it is plain.
    pub(super) fn push(&mut self, sent: &[f32], received: &[f32], speaking: bool) -> Option<usize> {
        self.sent.push(coarse(sent));
        self.received.push(coarse(received));
        self.waited += 1;
        if self.waited < if speaking || self.eager > 0 { OFTEN } else { SELDOM } {
            return None;
        }
        self.waited = 0;
        let received = self.received.last(RECEIVED);
        if dot(received, received) == 0.0 {
            return None;
        }
        self.eager = self.eager.saturating_sub(1);
        let (before, now) = (self.candidate, self.search());
        self.candidate = now;
        let lag = now.filter(|now| before.is_some_and(|before| before.abs_diff(*now) <= 1))?;
        self.eager = 0;
        Some(lag * self.hop / COARSE_HOP)
    }

    fn search(&mut self) -> Option<usize> {
        let [sent, cross] = &mut self.bins;
        // The sent audio fades in, or its cut edge would match that of the received audio.
        let faded = |(i, sample): (usize, &f32)| sample * (i as f32 / 64.0).min(1.0);
        self.fft.forward(self.sent.last(SENT).iter().enumerate().map(faded), sent);
        let tapered = |(i, sample): (usize, &f32)| sample * (i.min(RECEIVED - 1 - i) as f32 / 64.0).min(1.0);
        self.fft.forward(self.received.last(RECEIVED).iter().enumerate().map(tapered), cross);
        // Only the phases count. Otherwise a voice's pitch would give a peak for each of its periods.
        for (cross, sent) in cross.iter_mut().zip(sent) {
            let product = *cross * sent.conj();
            *cross = product.unscale(product.norm_sqr().sqrt() + 1e-9);
        }
        self.fits.iter_mut().zip(self.fft.inverse(cross)).for_each(|(fit, new)| *fit = MEMORY * *fit + new);
        let (lag, peak) = self.fits.iter().enumerate().max_by_key(|(_, fit)| fit.abs().to_bits())?;
        (peak * peak > CLEAR.powi(2) * dot(&self.fits, &self.fits) / LAGS as f32).then_some(lag)
    }
}
