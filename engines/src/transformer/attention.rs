//! Attention to the frames of an utterance.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::Softmax;

use super::{Linear, Norm, Weights, add};

thread_local! {
    /// Making one asks the processor what it can do, which is slow in a virtual machine.
    pub(crate) static FLOATS: GemmExecutor<f32> = GemmExecutor::new();
}

/// Audio as a model holds it: a row for each frame.
pub(crate) struct Encoded {
    pub rows: Vec<f32>,
    /// For each row, the log of how many frames it stands for. Empty if each stands for one.
    pub log_counts: Vec<f32>,
}

pub(crate) struct Attention {
    pub heads: usize,
    pub norm: Norm,
    pub query: Linear,
    pub key: Linear,
    pub value: Linear,
    pub output: Linear,
}

/// What attention looks at: the keys and the values of each head.
///
/// They are packed, which also keeps rten from summing a lone row in another order than it sums several.
pub(crate) struct Frames {
    heads: Vec<[PackedBMatrix<f32>; 2]>,
    log_counts: Vec<f32>,
}

impl Attention {
    /// `names` are those of the norm, the block and its last projection within `layer`.
    pub fn parse(weights: &Weights, layer: &str, names: [&str; 3], heads: usize) -> Result<Self, String> {
        let [norm, block, output] = names;
        let linear = |name| weights.linear(&format!("{layer}.{block}.{name}"));
        Ok(Self {
            heads,
            norm: Norm::parse(weights, &format!("{layer}.{norm}"))?,
            query: linear("q_proj")?,
            key: linear("k_proj")?,
            value: linear("v_proj")?,
            output: linear(output)?,
        })
    }

    pub fn head_width(&self) -> usize {
        self.norm.width() / self.heads
    }

    /// Marks each of `rows` with its place, by turning each pair of a head's values at its own frequency.
    pub fn rotated(&self, mut rows: Vec<f32>, frequencies: &[f32], places: impl Iterator<Item = usize>) -> Vec<f32> {
        let head_width = self.head_width();
        for (row, place) in rows.chunks_exact_mut(self.norm.width()).zip(places) {
            for (pair, frequency) in frequencies.iter().enumerate() {
                let (sin, cos) = (place as f32 * frequency).sin_cos();
                for head in row.chunks_exact_mut(head_width) {
                    let (x, y) = (head[2 * pair], head[2 * pair + 1]);
                    (head[2 * pair], head[2 * pair + 1]) = (x * cos - y * sin, y * cos + x * sin);
                }
            }
        }
        rows
    }

    pub fn frames(&self, rows: &[f32], log_counts: &[f32]) -> Frames {
        self.packed(&self.key.apply(rows), &self.value.apply(rows), log_counts)
    }

    /// What each of the normalised `rows` finds in `frames`.
    pub fn attend(&self, rows: &[f32], frames: &Frames) -> Vec<f32> {
        self.answer(&self.query.apply(rows), frames)
    }

    /// What each of the normalised `rows` finds among them all. With no `frequencies`, they are not rotated.
    pub fn among(&self, rows: &[f32], frequencies: &[f32], log_counts: &[f32]) -> Vec<f32> {
        let [queries, keys] = [&self.query, &self.key].map(|it| self.rotated(it.apply(rows), frequencies, 0..));
        self.answer(&queries, &self.packed(&keys, &self.value.apply(rows), log_counts))
    }

    fn packed(&self, keys: &[f32], values: &[f32], log_counts: &[f32]) -> Frames {
        let pack = |head| {
            [self.head(keys, head).transposed(), self.head(values, head)]
                .map(|it| FLOATS.with(|gemm| gemm.prepack_b(it)))
        };
        Frames { heads: (0..self.heads).map(pack).collect(), log_counts: log_counts.to_vec() }
    }

    fn answer(&self, queries: &[f32], frames: &Frames) -> Vec<f32> {
        let multiply = |output: &mut [f32], left: Matrix, right: &PackedBMatrix<f32>, alpha| {
            let options = GemmOptions { alpha, ..GemmOptions::default() };
            FLOATS
                .with(|gemm| gemm.gemm(output, GemmInputA::Unpacked(left), GemmInputB::Packed(right), options))
                .expect("every shape comes from the model's width and the number of frames");
        };
        let (width, head_width) = (self.norm.width(), self.head_width());
        let shape = [queries.len() / width, GemmInputB::Packed(&frames.heads[0][0]).cols()];
        let (mut weights, mut mixed) = (vec![0.0; shape[0] * shape[1]], vec![0.0; shape[0] * head_width]);
        let mut output = vec![0.0; queries.len()];
        for (head, [keys, values]) in frames.heads.iter().enumerate() {
            multiply(&mut weights, self.head(queries, head), keys, (head_width as f32).sqrt().recip());
            for row in weights.chunks_exact_mut(shape[1]) {
                add(row, &frames.log_counts);
                Softmax::new_mut(row).dispatch();
            }
            multiply(&mut mixed, Matrix::from_data(shape, &weights[..]), values, 1.0);
            for (row, part) in output.chunks_exact_mut(width).zip(mixed.chunks_exact(head_width)) {
                row[head * head_width..][..head_width].copy_from_slice(part);
            }
        }
        self.output.apply(&output)
    }

    /// One head's columns of `rows`.
    fn head<'a>(&self, rows: &'a [f32], head: usize) -> Matrix<'a> {
        let (width, head_width) = (self.norm.width(), self.head_width());
        Matrix::from_slice_with_strides([rows.len() / width, head_width], &rows[head * head_width..], [width, 1])
            .expect("the rows are whole, and there is at least one")
    }
}
