//! A small linear text classifier that learns from examples on first use.
//!
//! Phrase lists miss about a third of the wordings that they were not written for. Weights on single
//! words and pairs carry further, and cost microseconds.

use std::collections::HashMap;

use earwitness_evidence::text::Folded;
use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

const PASSES: usize = 12;
const STEP: f32 = 0.15;
/// Words that share this many letters count as one too: "calls", "calling".
const STEM: usize = 4;
/// Examples are taken this far apart, since those of one label are listed together. It is a prime.
const STRIDE: usize = 7919;

/// Softmax regression over the labels `L`.
pub(crate) struct Classifier<L> {
    labels: Vec<L>,
    /// Where each feature's weights start.
    rows: HashMap<String, usize>,
    weights: Vec<f32>,
}

impl<L: Copy + PartialEq + DeserializeOwned> Classifier<L> {
    /// Learns from lines of a label, a tab and a text. Other lines are comments. The result is always the same.
    pub fn learn(examples: &str) -> Self {
        let mut model = Self { labels: Vec::new(), rows: HashMap::new(), weights: Vec::new() };
        let label = |name| L::deserialize(StrDeserializer::<Error>::new(name));
        let examples: Vec<(L, &str)> = (examples.lines().filter_map(|line| line.split_once('\t')))
            .map(|(name, text)| (label(name).expect("the examples are built in, and a test reads them"), text))
            .collect();
        for (label, _) in &examples {
            if !model.labels.contains(label) {
                model.labels.push(*label);
            }
        }
        let width = model.labels.len();
        let mut row_of = |feature| {
            let next = model.rows.len() * width;
            *model.rows.entry(feature).or_insert(next)
        };
        let examples: Vec<(L, Vec<usize>)> = examples
            .iter()
            .map(|(label, text)| (*label, features(text).into_iter().map(&mut row_of).collect()))
            .collect();
        model.weights = vec![0.0; model.rows.len() * width];
        for turn in 0..PASSES * examples.len() {
            let (label, rows) = &examples[turn * STRIDE % examples.len()];
            for (index, (other, chance)) in model.weigh(rows).into_iter().enumerate() {
                let change = STEP * (f32::from(other == *label) - chance);
                rows.iter().for_each(|row| model.weights[row + index] += change);
            }
        }
        model
    }

    /// The chance of each label.
    pub fn chances(&self, text: &str) -> Vec<(L, f32)> {
        self.weigh(&features(text).iter().filter_map(|feature| self.rows.get(feature).copied()).collect::<Vec<_>>())
    }

    fn weigh(&self, rows: &[usize]) -> Vec<(L, f32)> {
        let scores: Vec<f32> =
            (0..self.labels.len()).map(|index| rows.iter().map(|row| self.weights[row + index]).sum()).collect();
        let best = scores.iter().copied().fold(f32::MIN, f32::max);
        let total: f32 = scores.iter().map(|score| (score - best).exp()).sum();
        self.labels.iter().zip(scores).map(|(label, score)| (*label, (score - best).exp() / total)).collect()
    }
}

/// Words, their stems, and neighbouring pairs. In Japanese each character is a word.
fn features(text: &str) -> Vec<String> {
    let folded = Folded::new(text);
    let mut words = vec![String::from("^")];
    let mut is_open = false;
    for c in folded.as_str().chars() {
        let is_latin = c.is_ascii_alphanumeric() || c == '\'';
        match words.last_mut() {
            Some(word) if is_open && is_latin => word.push(c),
            _ if c.is_alphanumeric() || c == '?' => words.push(c.into()),
            _ => {}
        }
        is_open = is_latin;
    }
    words.push("$".into());
    let stems =
        words.iter().filter(|word| word.is_ascii() && word.len() >= STEM).map(|word| format!("{}~", &word[..STEM]));
    let mut all: Vec<String> = words.windows(2).map(|pair| pair.join(" ")).chain(stems).collect();
    all.append(&mut words);
    all.sort_unstable();
    all.dedup();
    all
}
