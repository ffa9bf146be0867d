//! The arithmetic that the detectors share. Only the constructors allocate.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

pub(crate) use realfft::num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

/// A power ratio in dB.
pub(crate) fn to_db(power: f32) -> f32 {
    10.0 * power.max(1e-12).log10()
}

/// The power ratio of so many dB.
pub(crate) fn from_db(db: f32) -> f32 {
    (db * (std::f32::consts::LN_10 / 10.0)).exp()
}

/// A sample that cannot poison a filter.
#[inline]
pub(crate) fn tamed(sample: f32) -> f32 {
    if sample.is_nan() { 0.0 } else { sample.clamp(-1.0, 1.0) }
}

/// The sum of products of two equally long slices, in eight lanes so that it compiles to vector code.
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        lanes = std::array::from_fn(|i| lanes[i] + a[i] * b[i]);
    }
    lanes.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// The latest values of a stream, in one piece. It starts full of zeros.
pub(crate) struct Recent {
    values: Vec<f32>,
    kept: usize,
}

impl Recent {
    pub(crate) fn new(kept: usize) -> Self {
        let mut values = Vec::with_capacity(kept + kept / 2);
        values.resize(kept, 0.0);
        Self { values, kept }
    }

    /// Takes no more values than are kept.
    pub(crate) fn push(&mut self, values: impl ExactSizeIterator<Item = f32>) {
        if self.values.len() + values.len() > self.values.capacity() {
            self.values.drain(..self.values.len() + values.len() - self.kept);
        }
        self.values.extend(values);
    }

    /// The last `count` values, oldest first.
    pub(crate) fn last(&self, count: usize) -> &[f32] {
        &self.values[self.values.len() - count..]
    }
}

/// Keeps the tables of each size, so that all calls share them. It is locked only while a call is set up.
static PLANNER: LazyLock<Mutex<RealFftPlanner<f32>>> = LazyLock::new(Mutex::default);

/// The Fourier transform of real signals of one length. There and back multiplies by that length.
pub(crate) struct Fft {
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
    signal: Vec<f32>,
    scratch: Vec<Complex32>,
}

impl Fft {
    pub(crate) fn new(len: usize) -> Self {
        let mut planner = PLANNER.lock().unwrap_or_else(PoisonError::into_inner);
        let (forward, inverse) = (planner.plan_fft_forward(len), planner.plan_fft_inverse(len));
        let scratch = vec![Complex32::ZERO; forward.get_scratch_len().max(inverse.get_scratch_len())];
        Self { forward, inverse, signal: vec![0.0; len], scratch }
    }

    pub(crate) fn len(&self) -> usize {
        self.signal.len()
    }

    /// Room for one spectrum.
    pub(crate) fn bins(&self) -> Vec<Complex32> {
        self.forward.make_output_vec()
    }

    /// Transforms `signal`, with zeros before it if it is short.
    pub(crate) fn forward(&mut self, signal: impl ExactSizeIterator<Item = f32>, bins: &mut [Complex32]) {
        let padding = self.signal.len() - signal.len();
        let (zeros, rest) = self.signal.split_at_mut(padding);
        zeros.fill(0.0);
        rest.iter_mut().zip(signal).for_each(|(slot, sample)| *slot = sample);
        self.forward.process_with_scratch(&mut self.signal, bins, &mut self.scratch).expect("sized by the plan");
    }

    /// Transforms `bins` back, and spoils them.
    pub(crate) fn inverse(&mut self, bins: &mut [Complex32]) -> &[f32] {
        (bins[0].im, bins[bins.len() - 1].im) = (0.0, 0.0);
        self.inverse.process_with_scratch(bins, &mut self.signal, &mut self.scratch).expect("sized by the plan");
        &self.signal
    }
}
