//! Picks one of a search's readings, and says how safe its number is from the others.
//!
//! Every weight here is a log of the odds.

use super::{DOUBTFUL, Hypothesis, expectation, figures};
use crate::Expect;

/// A reading this far behind the best is dropped, so no lead is known to be greater.
pub(super) const REACH: f32 = 5.0;
/// Against words amid figures that say nothing, and against a rival whose length does not fit the sound.
const UNLIKELY: f32 = 3.0;
/// With nothing else among figures, these are "four", "two" or "seven", misheard.
const SLIPS: [&str; 6] = ["for", "to", "too", "and", "eleven", "second"];

/// A whole reading.
pub(super) struct Candidate {
    pub text: String,
    pub log_chance: f32,
    pub steps: usize,
}

/// What a reading is made of.
struct Shape<'a> {
    candidate: &'a Candidate,
    figures: String,
    has_string: bool,
    /// The words that are slips or not figures, in lower case.
    others: Vec<String>,
    /// How many bursts of speech it can account for.
    beats: usize,
}

/// The best of `candidates` for audio with `bursts` of speech. A lead of `margin` gives a confidence of 0.5.
pub(super) fn weigh(candidates: &[Candidate], expect: Expect, bursts: usize, margin: f32) -> Option<Hypothesis> {
    let shapes: Vec<Shape> = candidates.iter().map(|candidate| Shape::new(candidate, expect)).collect();
    let best = shapes.iter().max_by(|a, b| a.score().total_cmp(&b.score()))?;
    let (alike, rivals): (Vec<&Shape>, Vec<_>) = shapes.iter().partition(|other| other.figures == best.figures);
    let odds = |other: &Shape| (other.score() - best.score()).exp();
    let support = alike.into_iter().map(odds).sum::<f32>().ln();
    let against = rivals.into_iter().map(|rival| odds(rival) / best.edge_over(rival, bursts).exp());
    let lead = support - (against.sum::<f32>() + (-REACH).exp()).ln();

    let Candidate { text, log_chance, steps } = best.candidate;
    let mut ceiling = if best.figures.is_empty() { 1.0 } else { (1.0 + (margin - lead).exp()).recip() };
    // Both families can skip the same quick digit and be sure of the rest, which only the sound itself shows.
    if best.has_string && best.beats < bursts || expectation::has_loose_end(text, expect) {
        ceiling = ceiling.min(DOUBTFUL);
    }
    let fluency = ((log_chance + support) / *steps as f32).exp().min(1.0);
    Some(Hypothesis { text: expectation::punctuated(text, expect), fluency, ceiling })
}

impl<'a> Shape<'a> {
    fn new(candidate: &'a Candidate, expect: Expect) -> Self {
        let text = &candidate.text;
        let words: Vec<String> = figures::words(text).into_iter().map(|it| text[it].to_ascii_lowercase()).collect();
        let (runs, beats) = (figures::runs(text, expect), words.iter().map(|word| beats(word)).sum());
        let others = words
            .into_iter()
            .enumerate()
            .filter(|(at, word)| SLIPS.contains(&word.as_str()) || !runs.iter().any(|run| run.words.contains(at)));
        Self {
            candidate,
            figures: figures::figures(text, expect),
            has_string: expectation::strings(text, expect).next().is_some(),
            others: others.map(|(_, word)| word).collect(),
            beats,
        }
    }

    fn has_only_slips(&self) -> bool {
        !self.others.is_empty() && self.others.iter().all(|word| SLIPS.contains(&word.as_str()))
    }

    fn score(&self) -> f32 {
        self.candidate.log_chance - if self.has_string && self.has_only_slips() { UNLIKELY } else { 0.0 }
    }

    /// What speaks for this reading against `rival`, beyond the model.
    ///
    /// It never picks the best reading: made to fill a gap, both families guess the same wrong digit.
    fn edge_over(&self, rival: &Self, bursts: usize) -> f32 {
        let is_wordy = !rival.others.is_empty() && !rival.others.iter().any(|word| expectation::is_remark(word));
        let edges = [
            self.others.is_empty() && is_wordy && !(rival.has_string && rival.has_only_slips()),
            // Words that run together make fewer bursts, so a longer rival is unlikely only beside an exact fit.
            rival.beats < bursts || self.beats == bursts && rival.beats > bursts,
        ];
        edges.into_iter().filter(|&applies| applies && self.has_string).map(|_| UNLIKELY).sum()
    }
}

/// The most bursts that `word` makes: one for each digit, or else for each syllable.
fn beats(word: &str) -> usize {
    let is_vowel = |byte: &u8| b"aeiouy".contains(byte);
    match word.as_bytes() {
        digits @ [b'0'..=b'9', ..] => digits.len(),
        _ if figures::digit(word).is_some() => 1,
        letters => letters.split(|byte| !is_vowel(byte)).filter(|vowels| !vowels.is_empty()).count().max(1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The text that is picked, and whether it is safe.
    fn pick(readings: &[(&str, f32)], bursts: usize) -> (String, bool) {
        let candidate = |&(text, log_chance): &(&str, f32)| Candidate { text: text.into(), log_chance, steps: 5 };
        let found = weigh(&readings.iter().map(candidate).collect::<Vec<_>>(), Expect::Digits, bursts, 1.0).unwrap();
        (found.text, found.ceiling >= 0.5)
    }

    #[test]
    fn a_number_must_lead_all_its_rivals_together() {
        assert_eq!(pick(&[("4719", -0.5), ("4715", -2.0)], 4), ("4719".into(), true));
        assert_eq!(pick(&[("4719", -0.5), ("4715", -2.0), ("4219", -2.0)], 4), ("4719".into(), false));
        assert_eq!(pick(&[("4719", -0.5), ("Forty-seven nineteen.", -0.6)], 4), ("4719".into(), true));
    }

    #[test]
    fn a_burst_with_no_digit_is_doubted_and_never_filled() {
        assert_eq!(pick(&[("2699", -0.2), ("22699", -2.5)], 5), ("2699".into(), false));
        assert_eq!(pick(&[("22699", -0.9), ("2699", -1.0)], 5), ("22699".into(), true));
    }

    #[test]
    fn a_slip_gives_way_to_a_digit_and_a_denial_does_not() {
        assert_eq!(pick(&[("For 2 2 7", -1.0), ("4 2 2 7", -2.0)], 4), ("4 2 2 7".into(), true));
        assert_eq!(pick(&[("Not 2 2 7", -1.0), ("9 2 2 7", -1.5)], 4), ("Not 2 2 7".into(), false));
        assert_eq!(pick(&[("9 2 2 7", -1.0), ("Not 2 2 7", -1.5)], 4), ("9 2 2 7".into(), false));
    }
}
