//! A projection by 8-bit weights, on rten's kernels.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::{Isa, SimdOp};
use rten_tensor::Matrix;
use rten_vecmath::MinMax;

use super::weights::Quantised;

thread_local! {
    /// Making one asks the processor what it can do, which is slow in a virtual machine.
    static BYTES: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
}

/// Added to a small whole number, this leaves it in the lowest bits. Unlike a cast, that compiles to vector code.
const TO_LOW_BITS: f32 = 8_388_608.0;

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
        let zero_point = &vec![weights.zero; outputs];
        let packed = BYTES.with(|gemm| gemm.prepack_b_quantized(matrix, QuantParams { zero_point }));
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
        Projection(self, input).dispatch()
    }
}

/// Has the plain loops below compiled for the processor's widest vectors.
struct Projection<'a>(&'a Linear, &'a [f32]);

impl SimdOp for Projection<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) -> Vec<f32> {
        let Self(Linear { packed, scale, bias }, input) = self;
        // Processors without VNNI overflow on more than seven bits.
        let top = if BYTES.with(|gemm| gemm.may_saturate()) { 127.0 } else { 255.0 };
        let width = GemmInputB::Packed(packed).rows();
        let (mut bytes, mut zeros, mut scales) = (vec![0; input.len()], Vec::new(), Vec::new());
        for (row, bytes) in input.chunks_exact(width).zip(bytes.chunks_exact_mut(width)) {
            let (low, high) = MinMax::new(row).dispatch();
            let step = ((high.max(0.0) - low.min(0.0)) / top).max(f32::MIN_POSITIVE);
            let (zero, per_step) = ((-low.min(0.0) / step).round(), step.recip());
            for (byte, value) in bytes.iter_mut().zip(row) {
                *byte = ((value * per_step + zero + 0.5).clamp(0.0, top).floor() + TO_LOW_BITS).to_bits() as u8;
            }
            zeros.push(zero as u8);
            scales.push(step * scale);
        }

        let mut sums = vec![0_i32; zeros.len() * bias.len()];
        let rows = GemmInputA::Unpacked(Matrix::from_data([zeros.len(), width], &bytes[..]));
        let options = GemmOptions { a_quant: Some(QuantParams { zero_point: &zeros }), ..GemmOptions::default() };
        BYTES
            .with(|gemm| gemm.gemm(&mut sums, rows, GemmInputB::Packed(packed), options))
            .expect("the shapes are the matrix's own");

        // The floats take the sums' own memory.
        for (row, scale) in sums.chunks_exact_mut(bias.len()).zip(scales) {
            for (sum, bias) in row.iter_mut().zip(bias) {
                *sum = (*sum as f32 * scale + bias).to_bits().cast_signed();
            }
        }
        sums.into_iter().map(|bits| f32::from_bits(bits.cast_unsigned())).collect()
    }
}
