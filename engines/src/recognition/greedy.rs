//! The likeliest token at each step, sped up by a draft.

use super::tree::Tree;
use super::{DOUBTFUL, Hypothesis};
use crate::Worker;
use crate::transformer::Token;

/// The most draft tokens checked in one pass, which bounds the work lost to a wrong draft.
const GUESSES: usize = 24;
/// How far ahead in the draft to look for a token that was not its next.
const LOOK_AHEAD: usize = 4;

/// Reads up to `limit` tokens. The result does not depend on `draft`.
pub(super) fn search(tree: &mut Tree, mut draft: &[Token], limit: usize, worker: &Worker) -> Hypothesis {
    if tree.seems_silent() {
        return Hypothesis::default();
    }
    let (mut node, mut tokens, mut log_probabilities, mut ceiling) = (tree.root(), Vec::new(), Vec::new(), 1.0);
    while let Some(&(token, probability)) = tree.choices(node).first() {
        if token == tree.vocabulary.end || worker.is_cancelled() {
            break;
        }
        if tokens.len() == limit {
            tokens.truncate(length_before_repeats(&tokens));
            ceiling = DOUBTFUL;
            break;
        }
        tokens.push(token);
        log_probabilities.push(probability.ln());
        // After a changed word, the draft usually holds again.
        let rejoin = draft.iter().take(LOOK_AHEAD).position(|&guess| guess == token);
        draft = &draft[rejoin.map_or(0, |at| at + 1)..];
        node = tree.child(node, token, &draft[..rejoin.map_or(0, |_| draft.len().min(GUESSES))]);
    }
    let fluency = (log_probabilities[..tokens.len()].iter().sum::<f32>() / tokens.len().max(1) as f32).exp();
    Hypothesis { text: tree.vocabulary.text(&tokens), fluency, ceiling }
}

/// How many tokens are left once a phrase that repeats to the end is kept only the first time.
fn length_before_repeats(tokens: &[Token]) -> usize {
    let kept = |period: usize| {
        let repeated = tokens.iter().rev().zip(tokens.iter().rev().skip(period)).take_while(|(a, b)| a == b).count();
        (repeated >= period).then(|| tokens.len() - repeated)
    };
    (1..=tokens.len() / 2).filter_map(kept).min().unwrap_or(tokens.len())
}

#[cfg(test)]
mod tests {
    use super::length_before_repeats;

    #[test]
    fn a_loop_is_kept_once_even_when_cut_in_mid_phrase() {
        assert_eq!(length_before_repeats(&[9, 8, 1, 2, 3, 1, 2, 3, 1, 2]), 5);
        assert_eq!(length_before_repeats(&[7, 7, 7, 7]), 1);
    }

    #[test]
    fn text_that_does_not_loop_is_kept_whole() {
        assert_eq!(length_before_repeats(&[1, 2, 3, 1, 2, 4]), 6);
        assert_eq!(length_before_repeats(&[]), 0);
    }
}
