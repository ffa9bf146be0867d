//! A text decoder that follows many readings of one utterance at once.

use std::iter::successors;

use rten_simd::SimdOp;
use rten_vecmath::Softmax;

use super::attention::Frames;
use super::weights::Quantised;
use super::{Activation, Attention, Encoded, FeedForward, Linear, Norm, Weights, add};

pub(crate) type Token = usize;

/// A token that has been fed, numbered in the order of feeding. It also stands for the text that it ends.
pub(crate) type Node = usize;

/// What a family of models calls the parts of its decoder.
pub(crate) struct Layout {
    pub heads: usize,
    pub text: [&'static str; 3],
    pub audio: [&'static str; 3],
    pub feed_forward: [&'static str; 3],
    pub activation: Activation,
    pub last_norm: &'static str,
}

/// How a token is told its place in the text.
pub(crate) enum Positions {
    /// The angle by which each pair of a head's values turns from one place to the next.
    Rotary(Vec<f32>),
    /// A row for each place, added to the token's own.
    Learned(Vec<f32>),
}

pub(crate) struct Decoder {
    embedding: Quantised,
    positions: Positions,
    layers: Vec<Layer>,
    norm: Norm,
    scores: Linear,
}

struct Layer {
    text: Attention,
    audio: Attention,
    feed_forward: FeedForward,
}

/// One layer's keys and values: a row of each for every node.
#[derive(Default)]
struct Text {
    keys: Vec<f32>,
    values: Vec<f32>,
}

/// The decoding of one utterance: a tree of tokens, in which each sees only those that lead to it.
pub(crate) struct Decoding<'a> {
    decoder: &'a Decoder,
    audio: Vec<Frames>,
    text: Vec<Text>,
    parents: Vec<Option<Node>>,
    /// The last layer's row for every node.
    states: Vec<f32>,
}

impl Decoder {
    pub fn new(weights: &Weights, layout: &Layout, positions: Positions) -> Result<Self, String> {
        let layers = weights.layers(|layer| {
            Ok(Layer {
                text: Attention::parse(weights, layer, layout.text, layout.heads)?,
                audio: Attention::parse(weights, layer, layout.audio, layout.heads)?,
                feed_forward: FeedForward::parse(weights, layer, layout.feed_forward, layout.activation)?,
            })
        })?;
        let (embedding, norm) = (weights.quantised("embed_tokens.weight")?, Norm::parse(weights, layout.last_norm)?);
        Ok(Self { positions, layers, norm, scores: Linear::transposed(&embedding), embedding })
    }

    /// Begins on the encoder's output.
    pub fn start(&self, encoded: &Encoded) -> Decoding<'_> {
        Decoding {
            decoder: self,
            audio: self.layers.iter().map(|layer| layer.audio.frames(&encoded.rows, &encoded.log_counts)).collect(),
            text: self.layers.iter().map(|_| Text::default()).collect(),
            parents: Vec::new(),
            states: Vec::new(),
        }
    }

    fn embed(&self, token: Token, place: usize) -> Vec<f32> {
        let (Quantised { values, zero, scale, .. }, width) = (&self.embedding, self.norm.width());
        let real = |&value| (f32::from(value) - f32::from(*zero)) * scale;
        let mut row: Vec<f32> = values[token * width..][..width].iter().map(real).collect();
        if let Positions::Learned(table) = &self.positions {
            add(&mut row, table.get(place * width..).unwrap_or_default());
        }
        row
    }

    fn frequencies(&self) -> &[f32] {
        if let Positions::Rotary(frequencies) = &self.positions { frequencies } else { &[] }
    }
}

impl Decoding<'_> {
    /// The length of each row that [`Self::scores`] returns.
    pub fn vocabulary_size(&self) -> usize {
        self.decoder.scores.outputs()
    }

    /// The node that the next token fed will be.
    pub fn next_node(&self) -> Node {
        self.parents.len()
    }

    /// Puts each token after its parent, which may be one of those before it in `tokens`. It must not be empty.
    pub fn feed(&mut self, tokens: &[(Option<Node>, Token)]) {
        let (decoder, first) = (self.decoder, self.next_node());
        self.parents.extend(tokens.iter().map(|(parent, _)| parent));
        let path = |node| successors(Some(node), |&node| self.parents[node]).collect();
        let paths: Vec<Vec<Node>> = (first..self.next_node()).map(path).collect();
        let rows = tokens.iter().zip(&paths).map(|(&(_, token), path)| decoder.embed(token, path.len() - 1));
        let mut state: Vec<f32> = rows.flatten().collect();
        for ((layer, text), audio) in decoder.layers.iter().zip(&mut self.text).zip(&self.audio) {
            let (input, head_width) = (layer.text.norm.apply(&state), layer.text.head_width());
            let rotated = |rows| layer.text.rotated(rows, decoder.frequencies(), paths.iter().map(|it| it.len() - 1));
            text.keys.extend(rotated(layer.text.key.apply(&input)));
            text.values.extend(layer.text.value.apply(&input));
            let queries = rotated(layer.text.query.apply(&input));
            add(&mut state, &layer.text.output.apply(&text.attend(&queries, &paths, head_width)));

            let heard = layer.audio.attend(&layer.audio.norm.apply(&state), audio);
            add(&mut state, &heard);
            layer.feed_forward.add_to(&mut state);
        }
        self.states.extend(state);
    }

    /// Scores every token that could follow each of `nodes`.
    pub fn scores(&self, nodes: &[Node]) -> Vec<f32> {
        let Decoder { norm, scores, .. } = self.decoder;
        let rows = nodes.iter().flat_map(|node| &self.states[node * norm.width()..][..norm.width()]);
        scores.apply(&norm.apply(&rows.copied().collect::<Vec<_>>()))
    }
}

impl Text {
    /// Attends with each row of `queries` to the nodes on its path.
    fn attend(&self, queries: &[f32], paths: &[Vec<Node>], head_width: usize) -> Vec<f32> {
        let width = queries.len() / paths.len();
        let (heads, scale) = (width / head_width, (head_width as f32).sqrt().recip());
        let (mut output, mut weights) = (vec![0.0; queries.len()], Vec::new());
        for (index, (query, mixed)) in queries.chunks(head_width).zip(output.chunks_mut(head_width)).enumerate() {
            let starts = paths[index / heads].iter().map(|node| node * width + index % heads * head_width);
            weights.clear();
            weights.extend(starts.clone().map(|start| dot(query, &self.keys[start..]) * scale));
            Softmax::new_mut(&mut weights).dispatch();
            for (weight, start) in weights.iter().zip(starts) {
                mixed.iter_mut().zip(&self.values[start..]).for_each(|(sum, value)| *sum += weight * value);
            }
        }
        output
    }
}

/// Sums in four lanes so that it vectorises. Every head's width is a multiple of four.
fn dot(left: &[f32], right: &[f32]) -> f32 {
    let pairs = left.as_chunks::<4>().0.iter().zip(right.as_chunks::<4>().0);
    let [a, b, c, d] = pairs
        .fold([0.0; 4], |[a, b, c, d], (x, y)| [a + x[0] * y[0], b + x[1] * y[1], c + x[2] * y[2], d + x[3] * y[3]]);
    (a + c) + (b + d)
}
