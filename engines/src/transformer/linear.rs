//! A projection by 8-bit weights, on rten's kernels.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::MinMax;

use super::weights::Quantised;

type Gemm = GemmExecutor<u8, i8, i32>;

pub(crate) struct Linear {
    packed: PackedBMatrix<i8>,
    scale: f32,
    bias: Vec<f32>,
}

impl Linear {
    /// From a matrix with a row for each input.
    pub fn new(weights: &Quantised) -> Self {
        Self::pack(Matrix::from_data(weights.shape, &weights.values[..]), weights)
    }

    /// From a matrix with a row for each output.
    pub fn transposed(weights: &Quantised) -> Self {
        Self::pack(Matrix::from_data(weights.shape, &weights.values[..]).transposed(), weights)
    }

    fn pack(matrix: Matrix<i8>, weights: &Quantised) -> Self {
        let outputs = GemmInputB::Unpacked(matrix).cols();
        let packed = Gemm::new().prepack_b_quantized(matrix, QuantParams { zero_point: &vec![weights.zero; outputs] });
        Self { packed: packed.expect("each column has a zero point"), scale: weights.scale, bias: vec![0.0; outputs] }
    }

    pub fn with_bias(self, bias: Vec<f32>) -> Self {
        Self { bias, ..self }
    }

    pub fn outputs(&self) -> usize {
        self.bias.len()
    }

    /// Projects each row of `input`.
    ///
    /// Each row is quantised by its own range and summed in integers, so its result is the same to the bit
    /// whichever rows go with it. That is what lets a draft be checked in one pass without changing the text.
    pub fn apply(&self, input: &[f32]) -> Vec<f32> {
        let gemm = Gemm::new();
        // Processors without VNNI overflow on more than seven bits.
        let top = if gemm.may_saturate() { 127.0 } else { 255.0 };
        let width = GemmInputB::Packed(&self.packed).rows();
        let (mut bytes, mut zeros, mut scales) = (Vec::with_capacity(input.len()), Vec::new(), Vec::new());
        for row in input.chunks_exact(width) {
            let (low, high) = MinMax::new(row).dispatch();
            let step = ((high.max(0.0) - low.min(0.0)) / top).max(f32::MIN_POSITIVE);
            let (zero, per_step) = ((-low.min(0.0) / step).round(), step.recip());
            bytes.extend(row.iter().map(|value| (value * per_step + zero + 0.5).min(top) as u8));
            zeros.push(zero as u8);
            scales.push(step * self.scale);
        }

        let mut sums = vec![0; zeros.len() * self.outputs()];
        let rows = GemmInputA::Unpacked(Matrix::from_data([zeros.len(), width], &bytes[..]));
        let options = GemmOptions { a_quant: Some(QuantParams { zero_point: &zeros }), ..GemmOptions::default() };
        gemm.gemm(&mut sums, rows, GemmInputB::Packed(&self.packed), options).expect("the shapes are the matrix's own");

        let mut output = Vec::with_capacity(sums.len());
        for (row, scale) in sums.chunks_exact(self.outputs()).zip(scales) {
            output.extend(row.iter().zip(&self.bias).map(|(&sum, bias)| sum as f32 * scale + bias));
        }
        output
    }
}
