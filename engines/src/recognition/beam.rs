//! The likeliest readings of speech that should hold a number.
//!
//! A model spreads its belief in one number over many spellings ("47", "4, 7", "four seven"), so token by token a
//! wrong word can beat each of them. This search steps by what was said instead, a digit or a piece of a word at a
//! time, and adds up the spellings.

use std::collections::{BTreeMap, HashSet};
use std::iter::zip;

use super::rivals::{Candidate, REACH};
use super::tree::{Edge, LEAST_CHANCE, Tree};
use super::{Vocabulary, expectation, figures};
use crate::transformer::Token;
use crate::{Expect, Worker};

/// The most readings followed at once.
const WIDTH: usize = 4;
/// The most spellings followed for one reading, and the least share of its chance that each must have.
const SPELLINGS: usize = 3;
const LEAST_SHARE: f32 = 0.05;
/// The most tokens of punctuation in a row.
const MARKS: usize = 2;

/// One step of what was said.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    End,
    Digit(u64),
    Piece(String),
}

/// One way to write a reading.
#[derive(Clone)]
struct Spelling {
    tokens: Vec<Token>,
    /// The last token and its parent, or `None` for the empty text.
    edge: Option<Edge>,
    /// The digits of the last token that are still to be stepped over, last first.
    ahead: Vec<Step>,
    /// Its part of the reading's chance.
    share: f32,
}

struct Reading {
    spellings: Vec<Spelling>,
    /// The likeliest spelling's text.
    text: String,
    log_chance: f32,
    steps: usize,
    ended: bool,
}

/// The likeliest whole readings. There are none if the text does not end within `limit` steps.
pub(super) fn search(tree: &mut Tree, expect: Expect, limit: usize, worker: &Worker) -> Vec<Candidate> {
    let empty = Spelling { tokens: Vec::new(), edge: None, ahead: Vec::new(), share: 1.0 };
    let mut beam =
        vec![Reading { spellings: vec![empty], text: String::new(), log_chance: 0.0, steps: 0, ended: false }];
    let mut ended: Vec<Reading> = Vec::new();
    while let Some(leader) = beam.first() {
        if leader.steps > limit || worker.is_cancelled() {
            return Vec::new();
        }
        let steps = next_steps(tree, &beam);
        let mut next = Vec::new();
        for (reading, steps) in zip(&beam, steps) {
            next.extend(reading.extended(steps, expect, tree.vocabulary));
        }
        ended.extend(next.extract_if(.., |reading| reading.ended));
        let best = next.iter().chain(&ended).map(|reading| reading.log_chance).fold(f32::MIN, f32::max);
        next.retain(|reading| reading.log_chance > best - REACH);
        next.sort_by(|a, b| b.log_chance.total_cmp(&a.log_chance));
        // Readings that differ only in their words are no rivals, and the likeliest stands for them all.
        let mut seen = HashSet::new();
        beam = next.into_iter().filter(|reading| seen.insert(reading.gist(expect))).take(WIDTH).collect();
    }
    ended.into_iter().map(|Reading { text, log_chance, steps, .. }| Candidate { text, log_chance, steps }).collect()
}

/// For each reading, the steps that could come next and the ways to write each, looking past punctuation.
fn next_steps(tree: &mut Tree, beam: &[Reading]) -> Vec<BTreeMap<Step, Vec<Spelling>>> {
    let mut found: Vec<BTreeMap<Step, Vec<Spelling>>> = vec![BTreeMap::new(); beam.len()];
    let spellings = beam.iter().enumerate().flat_map(|(at, it)| it.spellings.iter().map(move |way| (at, way.clone())));
    let mut open: Vec<(usize, Spelling)> = spellings.collect();
    for _ in 0..=MARKS + 1 {
        open.retain_mut(|(reading, spelling)| {
            let Some(step) = spelling.ahead.pop() else { return spelling.share >= LEAST_SHARE };
            found[*reading].entry(step).or_default().push(spelling.clone());
            false
        });
        let mut nodes = tree.children(&open.iter().filter_map(|(_, it)| it.edge).collect::<Vec<_>>()).into_iter();
        for (reading, spelling) in std::mem::take(&mut open) {
            let node = spelling.edge.and_then(|_| nodes.next()).unwrap_or(tree.root());
            let likely = tree.choices(node).iter().take_while(|(_, chance)| spelling.share * chance > LEAST_CHANCE);
            open.extend(likely.map(|&(token, chance)| {
                let (tokens, ahead) = ([&spelling.tokens[..], &[token]].concat(), steps_of(token, tree.vocabulary));
                (reading, Spelling { tokens, edge: Some((node, token)), ahead, share: spelling.share * chance })
            }));
        }
    }
    found
}

/// What a token says, last first. Punctuation says nothing.
fn steps_of(token: Token, vocabulary: &Vocabulary) -> Vec<Step> {
    let spelling = String::from_utf8_lossy(vocabulary.spelling(token)).to_lowercase();
    let piece = spelling.trim_matches(|symbol: char| symbol.is_ascii_punctuation() || " £€¥…".contains(symbol));
    let digits = piece.chars().rev().map(|symbol| symbol.to_digit(10).map(|digit| Step::Digit(digit.into())));
    match figures::digit(piece) {
        _ if token == vocabulary.end => vec![Step::End],
        Some(digit) => vec![Step::Digit(digit)],
        None => digits.collect::<Option<_>>().unwrap_or_else(|| vec![Step::Piece(piece.to_owned())]),
    }
}

impl Reading {
    /// This reading with each of `steps` that is within reach of the likeliest.
    fn extended(&self, steps: BTreeMap<Step, Vec<Spelling>>, expect: Expect, vocabulary: &Vocabulary) -> Vec<Self> {
        let mut options: Vec<Choice> = steps.into_iter().map(|it| Choice::new(it, expect, vocabulary)).collect();
        let total = |test: fn(&Choice) -> bool| options.iter().filter(|it| test(it)).map(|it| it.chance).sum::<f32>();
        let (digits, strays) = (total(|it| matches!(it.step, Step::Digit(_))), total(|it| it.is_stray));
        let words = options.iter().filter(|it| matches!(it.step, Step::Piece(_)));
        let likeliest_word = words.map(|it| it.chance).fold(0.0, f32::max);
        // A shorter text is always likelier, so it may not end where a word is likelier than the end.
        options.retain(|it| it.step != Step::End || it.chance >= likeliest_word);

        // The chance moves from stray words to digits alone, so the lean never makes a word drop out.
        let lean = expectation::lean(&last_word(&self.text), expect);
        let kept = (digits + strays) / (digits * lean + strays);
        for option in &mut options {
            match option.step {
                Step::Digit(_) => option.chance *= kept * lean,
                _ if option.is_stray => option.chance *= kept,
                _ => {}
            }
        }
        let least = options.iter().map(|it| it.chance).fold(0.0, f32::max) / REACH.exp();
        let extend = |Choice { step, spellings, chance, .. }| Self {
            text: vocabulary.text(&spellings[0].tokens),
            spellings,
            log_chance: self.log_chance + chance.ln(),
            steps: self.steps + 1,
            ended: step == Step::End,
        };
        options.into_iter().filter(|it| it.chance > least).map(extend).collect()
    }

    /// What sets it apart as a rival: its figures, and a number that it may be in the middle of.
    fn gist(&self, expect: Expect) -> (String, Option<String>) {
        let unfinished = |word: &String| figures::begins_number(word) || word.len() == 1 && expect == Expect::Code;
        (figures::figures(&self.text, expect), Some(last_word(&self.text)).filter(unfinished))
    }
}

/// A step that a reading could take next.
struct Choice {
    step: Step,
    spellings: Vec<Spelling>,
    chance: f32,
    is_stray: bool,
}

impl Choice {
    fn new((step, mut spellings): (Step, Vec<Spelling>), expect: Expect, vocabulary: &Vocabulary) -> Self {
        let total = |spellings: &[Spelling]| spellings.iter().map(|it| it.share).sum::<f32>();
        let chance = total(&spellings);
        spellings.sort_by(|a, b| b.share.total_cmp(&a.share));
        spellings.truncate(spellings.partition_point(|it| it.share >= chance * LEAST_SHARE).clamp(1, SPELLINGS));
        let followed = total(&spellings);
        spellings.iter_mut().for_each(|it| it.share /= followed);

        // A piece with no space before it goes on with a word, as "teen" does.
        let starts_word = match spellings[0].tokens[..] {
            [.., before, last] => {
                vocabulary.spelling(last).starts_with(b" ")
                    || !vocabulary.spelling(before).last().is_some_and(u8::is_ascii_alphanumeric)
            }
            _ => true,
        };
        let is_stray = starts_word && matches!(&step, Step::Piece(piece) if expectation::is_stray(piece, expect));
        Self { step, spellings, chance, is_stray }
    }
}

fn last_word(text: &str) -> String {
    figures::words(text).pop().map(|place| text[place].to_ascii_lowercase()).unwrap_or_default()
}
