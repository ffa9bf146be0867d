//! What could follow each text that a search has tried, worked out once.

use std::collections::HashMap;

use rten_simd::SimdOp;
use rten_vecmath::Softmax;

use super::Vocabulary;
use crate::transformer::{Decoding, Node, Token};

/// How likely "no speech" must be to stand. Being the likeliest is not enough: the chance that there was a word is
/// spread over its many spellings, so short answers would be lost.
const NO_SPEECH: f32 = 0.6;
/// The most tokens kept as choices, and how likely each must be.
const CHOICES: usize = 64;
pub(super) const LEAST_CHANCE: f32 = 1e-5;

/// A token, and the node that it comes after.
pub(super) type Edge = (Node, Token);

/// What a model is fed before it writes.
pub(crate) struct Opening {
    pub tokens: Vec<Token>,
    /// After which of them the model says that there is no speech, and with which token.
    pub no_speech: Edge,
}

pub(super) struct Tree<'a> {
    pub vocabulary: &'a Vocabulary,
    decoding: Decoding<'a>,
    root: Node,
    silence: f32,
    children: HashMap<Edge, Node>,
    /// For each node from the root on.
    choices: Vec<Vec<(Token, f32)>>,
}

impl<'a> Tree<'a> {
    /// `guesses` at the first tokens are fed in the same pass as the opening.
    pub fn new(decoding: Decoding<'a>, vocabulary: &'a Vocabulary, opening: &Opening, guesses: &[Token]) -> Self {
        let root = opening.tokens.len() - 1;
        let mut tree = Self { vocabulary, decoding, root, silence: 0.0, children: HashMap::new(), choices: Vec::new() };
        let tokens = opening.tokens.iter().chain(guesses).enumerate();
        tree.decoding.feed(&tokens.map(|(node, &token)| (node.checked_sub(1), token)).collect::<Vec<_>>());
        tree.children.extend(guesses.iter().zip(root..).map(|(&token, node)| ((node, token), node + 1)));

        let (asked, no_speech) = opening.no_speech;
        let mut rows = tree.chances([asked].into_iter().chain(root..tree.decoding.next_node()));
        let size = tree.decoding.vocabulary_size();
        tree.silence = rows[no_speech];
        // Whether there is any text at all is settled by `seems_silent`.
        rows[size + vocabulary.end] = 0.0;
        tree.keep_choices(&rows[size..]);
        tree
    }

    /// The empty text.
    pub fn root(&self) -> Node {
        self.root
    }

    pub fn seems_silent(&self) -> bool {
        self.silence >= NO_SPEECH
    }

    /// The tokens that could follow `node` and the chance of each, the likeliest first.
    pub fn choices(&self, node: Node) -> &[(Token, f32)] {
        &self.choices[node - self.root]
    }

    /// The node for `token` after `parent`. If that takes a pass, `guesses` at what follows are fed in it too.
    pub fn child(&mut self, parent: Node, token: Token, guesses: &[Token]) -> Node {
        let chain = (self.decoding.next_node()..).zip(guesses.iter().copied());
        match self.children.get(&(parent, token)) {
            Some(&node) => node,
            None => self.children(&[(parent, token)].into_iter().chain(chain).collect::<Vec<_>>())[0],
        }
    }

    /// The node at the end of each edge, in at most one pass.
    pub fn children(&mut self, edges: &[Edge]) -> Vec<Node> {
        let (first, mut new) = (self.decoding.next_node(), Vec::new());
        let mut find = |&(parent, token): &Edge| {
            *self.children.entry((parent, token)).or_insert_with(|| {
                new.push((Some(parent), token));
                first + new.len() - 1
            })
        };
        let nodes = edges.iter().map(&mut find).collect();
        if !new.is_empty() {
            self.decoding.feed(&new);
            self.keep_choices(&self.chances(first..first + new.len()));
        }
        nodes
    }

    fn chances(&self, nodes: impl Iterator<Item = Node>) -> Vec<f32> {
        let mut rows = self.decoding.scores(&nodes.collect::<Vec<_>>());
        rows.chunks_exact_mut(self.decoding.vocabulary_size()).for_each(|row| _ = Softmax::new_mut(row).dispatch());
        rows
    }

    fn keep_choices(&mut self, rows: &[f32]) {
        let writable = |token| token == self.vocabulary.end || !self.vocabulary.spelling(token).is_empty();
        for row in rows.chunks_exact(self.decoding.vocabulary_size()) {
            let likely = row.iter().copied().enumerate().filter(|&(_, chance)| chance > LEAST_CHANCE);
            let mut choices: Vec<_> = likely.filter(|&(token, _)| writable(token)).collect();
            choices.sort_by(|a, b| b.1.total_cmp(&a.1));
            choices.truncate(CHOICES);
            self.choices.push(choices);
        }
    }
}
