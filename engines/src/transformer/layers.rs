//! The steps of a layer that work on each row by itself.

use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Silu, Sum, SumSquareSub};

use super::{Linear, Weights};

pub(crate) const NORM_EPSILON: f32 = 1e-5;

pub(crate) struct Norm {
    weights: Vec<f32>,
    bias: Vec<f32>,
}

impl Norm {
    pub fn parse(weights: &Weights, name: &str) -> Result<Self, String> {
        let scales = weights.floats(&format!("{name}.weight"))?;
        Ok(Self { bias: weights.bias(name, scales.len()), weights: scales })
    }

    pub fn width(&self) -> usize {
        self.weights.len()
    }

    pub fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let mut output = rows.to_vec();
        for row in output.chunks_exact_mut(self.width()) {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + NORM_EPSILON).sqrt().recip(),
                element_scale: Some(&self.weights),
                element_bias: Some(&self.bias),
                bias: 0.0,
            };
            Normalize::new_mut(row, options).dispatch();
        }
        output
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Activation {
    Gelu,
    /// The second half of each row gates the first.
    GatedSilu,
}

pub(crate) struct FeedForward {
    norm: Norm,
    up: Linear,
    activation: Activation,
    down: Linear,
}

impl FeedForward {
    /// `names` are those of the norm and the two projections within `layer`.
    pub fn parse(weights: &Weights, layer: &str, names: [&str; 3], activation: Activation) -> Result<Self, String> {
        let [norm, up, down] = names.map(|name| format!("{layer}.{name}"));
        let norm = Norm::parse(weights, &norm)?;
        Ok(Self { norm, up: weights.linear(&up)?, activation, down: weights.linear(&down)? })
    }

    pub fn add_to(&self, state: &mut [f32]) {
        let mut hidden = self.up.apply(&self.norm.apply(state));
        match self.activation {
            Activation::Gelu => Gelu {}.map_mut(&mut hidden),
            Activation::GatedSilu => {
                let mut gated = Vec::with_capacity(hidden.len() / 2);
                for row in hidden.chunks_exact_mut(self.up.outputs()) {
                    let (values, gates) = row.split_at_mut(row.len() / 2);
                    Silu {}.map_mut(gates);
                    gated.extend(values.iter().zip(gates).map(|(value, gate)| value * *gate));
                }
                hidden = gated;
            }
        }
        add(state, &self.down.apply(&hidden));
    }
}

pub(crate) fn add(state: &mut [f32], change: &[f32]) {
    state.iter_mut().zip(change).for_each(|(value, change)| *value += change);
}
