//! Convolution over time, straight from the input's rows.
//!
//! A general runtime first copies every window into a matrix. With as few channels as a vocoder has, that copy costs
//! more than the arithmetic.

use std::ops::Range;

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp};

/// The kernel keeps three vectors of columns for several channels in registers.
const VECTORS: usize = 3;
/// The most columns that makes, with the widest vectors.
const TILE: usize = VECTORS * 16;
/// Channels are padded to a multiple of this.
const GROUP: usize = 8;

/// A stretch of a signal: a row for each channel, and a column for each moment.
pub(super) struct Block {
    pub columns: Range<isize>,
    channels: usize,
    /// Rows are whole tiles, and a spare tile follows the last, so that the kernel has no ragged edge.
    stride: usize,
    values: Vec<f32>,
}

impl Block {
    fn zeros(channels: usize, columns: Range<isize>) -> Self {
        let stride = columns.len().next_multiple_of(TILE);
        Self { values: vec![0.0; channels.next_multiple_of(GROUP) * stride + TILE], columns, channels, stride }
    }

    /// A whole signal, from its `channels` rows one after another.
    pub fn new(channels: usize, values: Vec<f32>) -> Self {
        let stride = values.len() / channels;
        Self { columns: 0..stride as isize, channels, stride, values }
    }

    pub fn row(&self, channel: usize, columns: &Range<isize>) -> &[f32] {
        &self.values[channel * self.stride + (columns.start - self.columns.start) as usize..][..columns.len()]
    }

    /// A leaky ReLU of `columns`, which is zero outside the signal's `length`, as a convolution's padding is.
    pub fn activated(&self, columns: Range<isize>, length: isize, slope: f32) -> Self {
        let inside = columns.start.max(0)..columns.end.min(length);
        let skipped = (inside.start - columns.start) as usize;
        let mut output = Self::zeros(self.channels, columns);
        for (channel, row) in output.values.chunks_exact_mut(output.stride).take(self.channels).enumerate() {
            row[skipped..].iter_mut().zip(self.row(channel, &inside)).for_each(|(slot, &value)| {
                *slot = if value > 0.0 { value } else { value * slope };
            });
        }
        output
    }

    /// Makes one channel of each `factor` rows, which take turns, and moves it `earlier`.
    pub fn interleaved(&self, factor: usize, earlier: isize) -> Self {
        let place = |column| column * factor as isize - earlier;
        let mut output = Self::zeros(self.channels / factor, place(self.columns.start)..place(self.columns.end));
        for channel in 0..self.channels {
            let slots = output.values[channel / factor * output.stride + channel % factor..].iter_mut().step_by(factor);
            slots.zip(self.row(channel, &self.columns)).for_each(|(slot, value)| *slot = *value);
        }
        output
    }
}

pub(super) struct Convolution {
    /// For each group of outputs, each input and each tap.
    weights: Vec<[f32; GROUP]>,
    bias: Vec<f32>,
    inputs: usize,
    taps: usize,
    dilation: usize,
}

impl Convolution {
    /// `weight` is given an output, an input and a tap. There is an output for each value of `bias`.
    pub fn new(bias: Vec<f32>, [inputs, taps, dilation]: [usize; 3], weight: impl Fn([usize; 3]) -> f32) -> Self {
        let mut weights = vec![[0.0; GROUP]; bias.len().div_ceil(GROUP) * inputs * taps];
        for (index, group) in weights.iter_mut().enumerate() {
            let outputs = index / (inputs * taps) * GROUP..bias.len();
            let (input, tap) = (index / taps % inputs, index % taps);
            group.iter_mut().zip(outputs).for_each(|(slot, output)| *slot = weight([output, input, tap]));
        }
        Self { weights, bias, inputs, taps, dilation }
    }

    pub fn inputs(&self) -> usize {
        self.inputs
    }

    pub fn outputs(&self) -> usize {
        self.bias.len()
    }

    /// How many columns before its own an output sees. It sees as many after it, or one fewer with even taps.
    pub fn radius(&self) -> isize {
        (self.taps / 2 * self.dilation) as isize
    }

    /// The columns whose whole windows lie in `input`, each with the same column of every block of `onto` added.
    pub fn apply(&self, input: &Block, onto: &[&Block]) -> Block {
        let (first, span) = (input.columns.start + self.radius(), (self.taps - 1) * self.dilation);
        let mut output = Block::zeros(self.outputs(), first..first + (input.columns.len() - span) as isize);
        Kernel { convolution: self, input, onto, output: &mut output }.dispatch();
        output
    }
}

struct Kernel<'a> {
    convolution: &'a Convolution,
    input: &'a Block,
    onto: &'a [&'a Block],
    output: &'a mut Block,
}

impl SimdOp for Kernel<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        // AVX2 has half the registers of AVX-512 and NEON.
        if isa.f32().len() == 8 { self.run::<I, { GROUP / 2 }>(isa) } else { self.run::<I, GROUP>(isa) }
    }
}

impl Kernel<'_> {
    #[inline(always)]
    fn run<I: Isa, const ROWS: usize>(self, isa: I) {
        let Self { convolution: Convolution { weights, bias, inputs, taps, dilation }, input, onto, output } = self;
        let (ops, lanes) = (isa.f32(), isa.f32().len());
        for column in (0..output.columns.len()).step_by(VECTORS * lanes) {
            for first in (0..bias.len()).step_by(ROWS) {
                let mut sums = [[ops.zero(); VECTORS]; ROWS];
                let group = weights[first / GROUP * inputs * taps..][..inputs * taps].chunks_exact(*taps);
                for (channel, weights) in group.enumerate() {
                    let mut at = channel * input.stride + column;
                    for weights in weights {
                        let values = &input.values[at..at + VECTORS * lanes];
                        let values = [ops.load(values), ops.load(&values[lanes..]), ops.load(&values[2 * lanes..])];
                        for row in 0..ROWS {
                            let weight = ops.splat(weights[first % GROUP / ROWS * ROWS + row]);
                            for vector in 0..VECTORS {
                                sums[row][vector] = ops.mul_add(weight, values[vector], sums[row][vector]);
                            }
                        }
                        at += dilation;
                    }
                }
                let mut tile = [[0.0; TILE]; ROWS];
                for row in 0..ROWS {
                    for vector in 0..VECTORS {
                        ops.store(sums[row][vector], &mut tile[row][vector * lanes..]);
                    }
                }
                for ((channel, bias), sums) in bias.iter().enumerate().skip(first).zip(&tile) {
                    for offset in (0..VECTORS).map(|vector| vector * lanes) {
                        let mut sum = ops.add(ops.load(&sums[offset..]), ops.splat(*bias));
                        for block in onto {
                            let at = channel * block.stride + (output.columns.start - block.columns.start) as usize;
                            sum = ops.add(sum, ops.load(&block.values[at + column + offset..]));
                        }
                        ops.store(sum, &mut output.values[channel * output.stride + column + offset..]);
                    }
                }
            }
        }
    }
}
