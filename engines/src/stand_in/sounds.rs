//! Sounds that stand for words, so that audio which is lost, doubled or cut shows in the text.

use std::f32::consts::TAU;
use std::ops::Range;

use earwitness_media_core::{Audio, G711, SampleRate};

/// The words that [`tones`] can say.
pub const WORDS: [&str; 8] = ["yes", "no", "not", "seven", "eight", "table", "for", "two"];
/// What a tone is heard as if part of it is missing.
const GARBLED: &str = "garbled";
/// Too quiet for a voice detector.
const LEVEL: f32 = 0.001_5;
const FLOOR: f32 = 0.000_5;
/// In frames of 10 ms.
const WORD_FRAMES: usize = 30;
const GAP_FRAMES: usize = 5;

fn pitch(index: usize) -> f32 {
    400.0 + 150.0 * index as f32
}

/// A tone of 300 ms for each of the [`WORDS`] in `text`, each after 60 ms of silence. Any other word is silent.
pub fn tones(text: &str) -> Audio {
    let word = |word| {
        let hz = WORDS.iter().position(|known| *known == word).map_or(0.0, pitch);
        [0.0; 480]
            .into_iter()
            .chain((0..2_400).map(move |at| LEVEL * (TAU * hz * at as f32 / 8_000.0).cos() * hz.min(1.0)))
    };
    Audio::new(G711::RATE, text.split(' ').flat_map(word).collect())
}

/// What the voices say for `text`: a tone that lasts 20 ms for each character.
pub fn speech(text: &str, rate: SampleRate) -> Audio {
    let (hz, length) = (rate.hz() as f32, text.chars().count() * rate.hz() as usize / 50);
    Audio::new(rate, (0..length).map(|at| 0.3 * (TAU * 440.0 * at as f32 / hz).cos()).collect())
}

/// A word, and its place in seconds.
pub(super) struct Heard {
    pub word: String,
    pub at: Range<f64>,
}

/// The words in `samples`, whose first is at `offset` seconds. `told` stands for all of their sound.
pub(super) fn words(samples: &[f32], rate: usize, offset: f64, told: Option<&str>) -> Vec<Heard> {
    let (frame, mut bursts) = (rate / 100, Vec::<Range<usize>>::new());
    for (at, _) in samples.chunks(frame).enumerate().filter(|(_, it)| it.iter().any(|sample| sample.abs() > FLOOR)) {
        match bursts.last_mut() {
            Some(burst) if at < burst.end + GAP_FRAMES - 2 => burst.end = at + 1,
            _ => bursts.push(at..at + 1),
        }
    }
    let heard = |word: &str, frames: &Range<usize>| Heard {
        word: word.to_owned(),
        at: offset + frames.start as f64 / 100.0..offset + frames.end as f64 / 100.0,
    };
    if let (Some(told), [first, ..], [.., last]) = (told, &bursts[..], &bursts[..]) {
        return told.split_whitespace().map(|word| heard(word, &(first.start..last.end))).collect();
    }
    let name = |burst: &Range<usize>| {
        let middle = samples.get((burst.start + 5) * frame..(burst.start + 25) * frame)?;
        let signs: Vec<bool> = middle.iter().filter(|it| it.abs() > FLOOR).map(|it| *it > 0.0).collect();
        let hz = signs.windows(2).filter(|pair| pair[0] != pair[1]).count() as f32 * 2.5;
        let index = (0..WORDS.len()).find(|&index| (pitch(index) - hz).abs() < 30.0)?;
        (burst.len().abs_diff(WORD_FRAMES) <= 2).then_some(WORDS[index])
    };
    bursts.iter().map(|burst| heard(name(burst).unwrap_or(GARBLED), burst)).collect()
}

pub(super) fn text(words: &[Heard]) -> String {
    words.iter().map(|heard| heard.word.as_str()).collect::<Vec<_>>().join(" ")
}
