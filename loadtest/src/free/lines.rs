//! Finds which of the generator's lines some audio is a part of.
//!
//! A recogniser is given no call, only audio. But the generator sends whole frames and the server cuts at 10 ms, so
//! the loudness of each 10 ms comes through unchanged, and is a fingerprint that survives noise and lost frames.

use std::sync::Arc;
use std::time::Duration;

use earwitness_engines::spoken_form;
use earwitness_media_core::{Audio, G711, SampleRate};

use crate::script::Phrase;
use crate::sound::{AUDIBLE, level};

const HOP: Duration = Duration::from_millis(10);
/// Only hops this near to the loudest are compared. The rest may be noise, or lost.
const STRONG: f32 = 0.2;
const FEWEST_STRONG: usize = 4;
/// How far levels may differ, on average and at the loudest hop.
const TOLERANCE: f32 = 0.04;
/// Speakers pause at punctuation, so a place there is preferred to one that is this many times nearer.
const PUNCTUATION_PULL: f32 = 4.0;

struct Line {
    levels: Vec<f32>,
    /// Each word, with the share of the line that has been spoken by its end.
    words: Vec<(String, f32)>,
}

#[derive(Clone, Default)]
pub(crate) struct Lines {
    lines: Vec<Arc<Line>>,
    /// Every audible hop's level, line and place, by level.
    hops: Vec<(f32, u32, u32)>,
}

impl Lines {
    pub fn extend(&mut self, phrases: impl IntoIterator<Item = Phrase>) {
        for phrase in phrases.into_iter().filter(|phrase| !phrase.text.is_empty()) {
            let (line, number) = (Line::new(&phrase), self.lines.len() as u32);
            self.hops.extend(line.levels.iter().zip(0..).filter(|it| *it.0 > AUDIBLE).map(|it| (*it.0, number, it.1)));
            self.lines.push(Arc::new(line));
        }
        self.hops.sort_by(|a, b| a.0.total_cmp(&b.0));
    }

    /// The words of the line, as far as `audio` covers it.
    pub fn words_in(&self, audio: &Audio) -> Option<String> {
        let levels = levels(audio);
        let (peak_at, peak) = levels.iter().copied().enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let strong: Vec<_> = levels.iter().copied().enumerate().filter(|(_, level)| *level > STRONG * peak).collect();
        if strong.len() < FEWEST_STRONG {
            return None;
        }
        let [from, to] = [-TOLERANCE, TOLERANCE].map(|by| self.hops.partition_point(|hop| hop.0 < peak * (1.0 + by)));
        let (mut best, mut least) = (None, TOLERANCE * strong.iter().map(|(_, level)| level).sum::<f32>());
        for &(_, line, at) in &self.hops[from..to] {
            let (line, offset) = (&self.lines[line as usize], at as isize - peak_at as isize);
            let error = strong.iter().try_fold(0.0, |error, (hop, level)| {
                let known = hop.checked_add_signed(offset).and_then(|hop| line.levels.get(hop));
                Some(error + (level - known.unwrap_or(&0.0)).abs()).filter(|error| *error < least)
            });
            if let Some(error) = error {
                (best, least) = (Some((line, offset)), error);
            }
        }
        let (line, offset) = best?;
        let [first, end] = [0, levels.len()].map(|hop| line.words_before(hop.saturating_add_signed(offset)));
        Some(line.words[first..end.max(first)].iter().map(|(word, _)| word.as_str()).collect::<Vec<_>>().join(" "))
    }
}

impl Line {
    fn new(phrase: &Phrase) -> Self {
        let mut length = 0.0;
        let with_length = |word: &str| {
            length += spoken_form(word).len() as f32;
            (word.to_owned(), length)
        };
        let mut words: Vec<_> = phrase.text.split_whitespace().map(with_length).collect();
        words.iter_mut().for_each(|(_, share)| *share /= length.max(1.0));
        Self {
            levels: levels(&G711::MuLaw.decode(phrase.frames.as_flattened()).resampled(SampleRate::HZ_16000)),
            words,
        }
    }

    /// An estimate, which is exact at both ends of the line.
    fn words_before(&self, hop: usize) -> usize {
        let audible = |hops| self.levels.iter().take(hops).filter(|level| **level > AUDIBLE).count() as f32;
        let spoken = audible(hop) / audible(usize::MAX).max(1.0);
        let distance = |(word, share): &(String, f32)| {
            (share - spoken).abs() / if word.ends_with(['.', ',', '?', '!']) { PUNCTUATION_PULL } else { 1.0 }
        };
        let distances = [spoken].into_iter().chain(self.words.iter().map(distance));
        distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(words, _)| words)
    }
}

fn levels(audio: &Audio) -> Vec<f32> {
    audio.samples().chunks_exact(audio.rate().samples_in(HOP)).map(|hop| level(hop.iter().copied())).collect()
}

#[cfg(test)]
mod tests {
    use earwitness_simulator::{BadLine, Impairments};

    use super::*;
    use crate::sound::{FRAME_BYTES, frames, synthesise};

    /// Two seconds of a tone whose loudness wanders in a way of its own.
    fn phrase(seed: u64) -> Phrase {
        let loudness = |time: f32| 0.02 + 0.3 * fastrand::Rng::with_seed(seed * 1000 + (time * 50.0) as u64).f32();
        let audio = synthesise(Duration::from_secs(2), |time| loudness(time) * (time * 2000.0).sin());
        Phrase { text: format!("Hello there, number {}?", ["one", "two"][seed as usize % 2]), frames: frames(&audio) }
    }

    fn heard(lines: &Lines, phrase: &Phrase, frames: std::ops::Range<usize>, line: Impairments) -> Option<String> {
        let mut samples = G711::MuLaw.decode(phrase.frames[frames].as_flattened()).into_samples();
        let mut line = BadLine::new(line, G711::RATE, 1).unwrap();
        samples.chunks_mut(FRAME_BYTES).for_each(|frame| _ = line.pass(frame, &[]));
        let padded = [vec![0.0; 1680], samples].concat();
        lines.words_in(&Audio::new(G711::RATE, padded).resampled(SampleRate::HZ_16000))
    }

    #[test]
    fn it_finds_a_line_or_its_part_on_a_bad_line_and_no_other_speech() {
        let mut lines = Lines::default();
        lines.extend((0..20).map(phrase));
        let (clean, bad) =
            (Impairments::default(), Impairments { noise_dbfs: Some(-40.0), loss: 0.05, ..Default::default() });
        for phrase in (0..20).map(phrase) {
            assert_eq!(heard(&lines, &phrase, 0..100, clean).as_ref(), Some(&phrase.text));
            assert_eq!(heard(&lines, &phrase, 0..100, bad).as_ref(), Some(&phrase.text));
        }
        assert_eq!(heard(&lines, &phrase(3), 0..50, clean).as_deref(), Some("Hello there,"));
        assert_eq!(heard(&lines, &phrase(3), 50..100, clean).as_deref(), Some("number two?"));
        assert_eq!(heard(&lines, &phrase(77), 0..100, clean), None);
    }
}
