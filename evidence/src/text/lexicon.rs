//! Longest-match lookup of words and phrases.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use super::{Folded, is_japanese, is_latin};

/// A table of phrases and their meanings, for a `static`.
///
/// Each entry lists its spellings with `|` between them; `(a|b)` is one of two, `[a|b]` is one or neither, and
/// groups nest. Spellings are folded as text is, so one covers katakana and hiragana. A space also matches a
/// hyphen, a space between Japanese characters is passed over, and a match never ends inside a Latin word.
///
/// ```
/// use earwitness_evidence::text::Lexicon;
///
/// static SEATS: Lexicon<u8> = Lexicon::new(&[("bar|カウンター", 1), ("bar [side] (table|seat)", 2)]);
/// assert_eq!(SEATS.longest("bar-table please"), Some((2, 9)));
/// assert_eq!(SEATS.longest("barn"), None);
/// ```
#[derive(Debug)]
pub struct Lexicon<T: 'static> {
    entries: &'static [(&'static str, T)],
    trie: OnceLock<Vec<Node>>,
}

#[derive(Debug, Default, PartialEq, Eq, Hash)]
struct Node {
    /// Sorted by character.
    edges: Vec<(char, u32)>,
    /// One bit for each edge's character modulo 128, so that most misses cost no search.
    sieve: u128,
    entry: Option<usize>,
}

impl Node {
    fn edge(&self, c: char) -> Result<usize, usize> {
        self.edges.binary_search_by_key(&c, |edge| edge.0)
    }
}

fn bit(c: char) -> u128 {
    1 << (c as u32 % 128)
}

fn unhyphenated(c: char) -> char {
    if c == '-' { ' ' } else { c }
}

/// Every spelling of `pattern`, up to the bracket that closes the current group.
fn expand(pattern: &mut std::str::Chars) -> Vec<String> {
    let mut finished = Vec::new();
    let mut open = vec![String::new()];
    while let Some(c) = pattern.next() {
        match c {
            ')' | ']' => break,
            '|' => finished.append(&mut std::mem::replace(&mut open, vec![String::new()])),
            '(' | '[' => {
                let mut endings = expand(pattern);
                endings.extend((c == '[').then(String::new));
                open = open.iter().flat_map(|start| endings.iter().map(move |end| format!("{start}{end}"))).collect();
            }
            _ => open.iter_mut().for_each(|spelling| spelling.push(c)),
        }
    }
    finished.append(&mut open);
    finished
}

impl<T: Copy> Lexicon<T> {
    /// A lexicon of `entries`. Where a spelling is listed twice, the first holds.
    pub const fn new(entries: &'static [(&'static str, T)]) -> Self {
        Self { entries, trie: OnceLock::new() }
    }

    /// The meaning and the length in bytes of the longest phrase that folded `text` starts with.
    pub fn longest(&self, text: &str) -> Option<(T, usize)> {
        let trie = self.trie.get_or_init(|| self.build());
        let mut node = &trie[trie.len() - 1];
        let mut found = None;
        for (at, c) in text.char_indices() {
            // Recognisers put spaces between the parts of a Japanese word.
            if c == ' '
                && text[..at].ends_with(is_japanese)
                && text[at + 1..].starts_with(is_japanese)
                && node.edge(c).is_err()
            {
                continue;
            }
            let key = unhyphenated(c);
            if node.sieve & bit(key) == 0 {
                break;
            }
            let Ok(edge) = node.edge(key) else { break };
            node = &trie[node.edges[edge].1 as usize];
            let end = at + c.len_utf8();
            if let Some(entry) = node.entry
                && !(is_latin(c) && text[end..].starts_with(is_latin))
            {
                found = Some((self.entries[entry].1, end));
            }
        }
        found
    }

    /// Every phrase in folded `text`, left to right: the longest at each place, never starting inside a Latin word.
    ///
    /// ```
    /// use earwitness_evidence::text::Lexicon;
    ///
    /// static SEATS: Lexicon<u8> = Lexicon::new(&[("bar", 1), ("個室", 2)]);
    /// assert!(SEATS.find_all("sidebar, barか個室").eq([(1, 9..12), (2, 15..21)]));
    /// ```
    pub fn find_all<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (T, Range<usize>)> + 'a {
        let mut taken = 0;
        text.char_indices().filter_map(move |(at, c)| {
            if at < taken || is_latin(c) && text[..at].ends_with(is_latin) {
                return None;
            }
            let (meaning, length) = self.longest(&text[at..])?;
            taken = at + length;
            Some((meaning, at..taken))
        })
    }

    /// The root comes last.
    fn build(&self) -> Vec<Node> {
        let mut spellings = Vec::new();
        for (entry, (pattern, _)) in self.entries.iter().enumerate() {
            let plain = |it: String| it.split_whitespace().collect::<Vec<_>>().join(" ").replace('-', " ");
            spellings
                .extend(expand(&mut Folded::new(pattern).as_str().chars()).into_iter().map(|it| (plain(it), entry)));
        }
        spellings.sort_unstable();
        let mut places = HashMap::new();
        add_node(&spellings, 0, &mut places);
        let mut nodes: Vec<_> = places.into_iter().collect();
        nodes.sort_unstable_by_key(|(_, place)| *place);
        nodes.into_iter().map(|(node, _)| node).collect()
    }
}

/// The place of the node for sorted `spellings` that share their first `depth` bytes.
///
/// Patterns multiply out to many phrases that end alike, so equal nodes are kept once.
fn add_node(spellings: &[(String, usize)], depth: usize, places: &mut HashMap<Node, u32>) -> u32 {
    let next = |(spelling, _): &(String, usize)| spelling[depth..].chars().next();
    let mut node = Node::default();
    for alike in spellings.chunk_by(|a, b| next(a) == next(b)) {
        match next(&alike[0]) {
            None => node.entry = Some(alike[0].1),
            Some(c) => {
                node.edges.push((c, add_node(alike, depth + c.len_utf8(), places)));
                node.sieve |= bit(c);
            }
        }
    }
    let fresh = places.len() as u32;
    *places.entry(node).or_insert(fresh)
}
