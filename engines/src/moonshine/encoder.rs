//! Moonshine's audio encoder. Its graph would lay out every matrix afresh for each utterance.

use rten_gemm::{BiasVector, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Sum, SumSquareSub, Tanh};

use super::{FREQUENCIES, LAYOUT};
use crate::transformer::{Activation, Attention, Encoded, FLOATS, FeedForward, NORM_EPSILON, Norm, Weights, add};

const FEED_FORWARD: [&str; 3] = ["post_attention_layernorm", "mlp.fc1", "mlp.fc2"];

pub(super) struct Encoder {
    convolutions: [Convolution; 3],
    /// Each channel's scale and offset, after the first convolution is normalised as a whole.
    channels: Vec<(f32, f32)>,
    frequencies: Vec<f32>,
    layers: Vec<(Attention, FeedForward)>,
    norm: Norm,
}

/// With a row for each moment, a window is one run of values, so the windows need no copying.
struct Convolution {
    kernels: PackedBMatrix<f32>,
    bias: Vec<f32>,
    /// The values from one window to the next.
    step: usize,
}

impl Encoder {
    pub fn new(weights: &Weights) -> Result<Self, String> {
        let layers = weights.layers(|layer| {
            let attention = Attention::parse(weights, layer, LAYOUT.text, LAYOUT.heads)?;
            Ok((attention, FeedForward::parse(weights, layer, FEED_FORWARD, Activation::Gelu)?))
        })?;
        let convolution = |name, stride| Convolution::new(weights, name, stride);
        let (scales, offsets) = (weights.numbered("onnx::Mul_")?, weights.numbered("onnx::Add_")?);
        Ok(Self {
            convolutions: [convolution("conv1", 64)?, convolution("conv2", 3)?, convolution("conv3", 2)?],
            channels: scales.into_iter().zip(offsets).collect(),
            frequencies: weights.floats(FREQUENCIES)?,
            layers,
            norm: Norm::parse(weights, "layer_norm")?,
        })
    }

    /// `samples` are at 16 kHz, and at least 60 ms long.
    pub fn run(&self, samples: &[f32]) -> Encoded {
        let [first, rest @ ..] = &self.convolutions;
        let mut rows = first.apply(samples);
        Tanh {}.map_mut(&mut rows);
        let mean = Sum::new(&rows).dispatch() / rows.len() as f32;
        let spread = (SumSquareSub::new(&rows, mean).dispatch() / rows.len() as f32 + NORM_EPSILON).sqrt().recip();
        for row in rows.chunks_exact_mut(self.channels.len()) {
            for (value, (scale, offset)) in row.iter_mut().zip(&self.channels) {
                *value = (*value - mean) * spread * scale + offset;
            }
        }
        for convolution in rest {
            rows = convolution.apply(&rows);
            Gelu {}.map_mut(&mut rows);
        }
        for (attention, feed_forward) in &self.layers {
            let found = attention.among(&attention.norm.apply(&rows), &self.frequencies, &[]);
            add(&mut rows, &found);
            feed_forward.add_to(&mut rows);
        }
        Encoded { rows: self.norm.apply(&rows), log_counts: Vec::new() }
    }
}

impl Convolution {
    fn new(weights: &Weights, name: &str, stride: usize) -> Result<Self, String> {
        let ([outputs, inputs, taps], values) = weights.widened(&format!("{name}.weight"))?;
        let weight = |index: usize| {
            values[(index % outputs * inputs + index / outputs % inputs) * taps + index / outputs / inputs]
        };
        let kernels: Vec<f32> = (0..values.len()).map(weight).collect();
        let kernels = FLOATS.with(|gemm| gemm.prepack_b(Matrix::from_data([taps * inputs, outputs], &kernels[..])));
        Ok(Self { kernels, bias: weights.bias(name, outputs), step: stride * inputs })
    }

    fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let kernels = GemmInputB::Packed(&self.kernels);
        let count = (rows.len() - kernels.rows()) / self.step + 1;
        let windows: Matrix = Matrix::from_slice_with_strides([count, kernels.rows()], rows, [self.step, 1])
            .expect("every window lies within the rows");
        let mut output = vec![0.0; count * self.bias.len()];
        let options = GemmOptions { bias: Some(BiasVector::Row(&self.bias[..])), ..GemmOptions::default() };
        FLOATS
            .with(|gemm| gemm.gemm(&mut output, GemmInputA::Unpacked(windows), kernels, options))
            .expect("the shapes are the kernels' own");
        output
    }
}
