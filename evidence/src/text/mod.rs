//! Text as both languages read it: folded to one spelling, with a way back to the words as written.

mod lexicon;
mod sentences;

use std::ops::Range;

use unicode_normalization::char::{compose, decompose_compatible};

pub use lexicon::Lexicon;
pub use sentences::sentences;

/// Text folded for matching.
///
/// Full-width and other compatibility forms become plain (NFKC), letters become lower case, katakana
/// becomes hiragana, curly quotes and dashes become ASCII, and a run of white space becomes one space.
///
/// ```
/// use earwitness_evidence::text::Folded;
///
/// let folded = Folded::new("５０ケース, We’re OK");
/// assert_eq!(folded.as_str(), "50けーす, we're ok");
/// assert_eq!(folded.quote(0..2), "５０");
/// ```
#[derive(Clone, Debug)]
pub struct Folded<'a> {
    original: &'a str,
    text: String,
    /// For each folded byte, where its character starts in the original.
    origins: Vec<usize>,
}

impl<'a> Folded<'a> {
    /// Folds `original`.
    pub fn new(original: &'a str) -> Self {
        let size = original.len();
        let mut folded = Self { original, text: String::with_capacity(size), origins: Vec::with_capacity(size) };
        for (at, c) in original.char_indices() {
            match c {
                '!'..='~' => folded.push(c.to_ascii_lowercase(), at),
                'ぁ'..='ゖ' | '一'..='鿿' | '、' | '。' | 'ー' => folded.push(c, at),
                ' ' | 'ァ'..='ヶ' | '´' => folded.push_plain(c, at),
                _ => decompose_compatible(c, |part| part.to_lowercase().for_each(|c| folded.push_plain(c, at))),
            }
        }
        folded
    }

    fn push(&mut self, c: char, at: usize) {
        self.text.push(c);
        self.origins.resize(self.text.len(), at);
    }

    fn push_plain(&mut self, c: char, at: usize) {
        match c {
            'ァ'..='ヶ' => self.push(char::from_u32(c as u32 - ('ァ' as u32 - 'ぁ' as u32)).unwrap_or(c), at),
            '‘' | '’' | 'ʼ' | '´' => self.push('\'', at),
            '“' | '”' => self.push('"', at),
            '‐'..='―' | '−' => self.push('-', at),
            '〜' => self.push('~', at),
            '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{ad}' => {}
            _ if c.is_whitespace() || c.is_control() => {
                if !self.text.ends_with(' ') {
                    self.push(' ', at);
                }
            }
            _ => match self.text.chars().next_back().and_then(|last| compose(last, c)) {
                Some(joined) => {
                    self.text.pop();
                    let start = self.origins[self.text.len()];
                    self.origins.truncate(self.text.len());
                    self.push(joined, start);
                }
                None => self.push(c, at),
            },
        }
    }

    /// The folded text. Every range in this crate's readers is in its bytes.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The bytes of the original text that a folded range came from.
    pub fn original_range(&self, range: Range<usize>) -> Range<usize> {
        let origin = |at: usize| self.origins.get(at).copied().unwrap_or(self.original.len());
        let start = origin(range.start);
        if range.is_empty() {
            return start..start;
        }
        // One original character can fold to several, and a quote must not end inside it.
        let last = origin(range.end - 1);
        let end = self.origins.iter().skip(range.end).copied().find(|&at| at > last);
        start..end.unwrap_or(self.original.len())
    }

    /// The exact words that a folded range came from.
    pub fn quote(&self, range: Range<usize>) -> &'a str {
        &self.original[self.original_range(range)]
    }

    /// The tokens in order, without the spaces between them.
    pub fn tokens(&self) -> Tokens<'_> {
        Tokens { text: &self.text, at: 0 }
    }
}

/// What a token is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// Latin letters, with any apostrophe inside them: `we're`.
    Word,
    /// Digits.
    Number,
    /// A run of kana and kanji, left whole for a [`Lexicon`] to match inside.
    Japanese,
    /// Any other single character.
    Punctuation,
}

/// A piece of folded text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    /// What it is made of.
    pub kind: TokenKind,
    /// Its folded text.
    pub text: &'a str,
    /// Where it is in the folded text.
    pub range: Range<usize>,
}

/// The iterator behind [`Folded::tokens`].
#[derive(Clone, Debug)]
pub struct Tokens<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let rest = self.text[self.at..].trim_start_matches(' ');
        let start = self.text.len() - rest.len();
        let first = rest.chars().next()?;
        let run = |within: fn(char) -> bool| rest.find(|c| !within(c)).unwrap_or(rest.len());
        let (kind, length) = match first {
            '0'..='9' => (TokenKind::Number, run(|c| c.is_ascii_digit())),
            _ if is_latin(first) => (TokenKind::Word, word_length(rest)),
            _ if is_japanese(first) => (TokenKind::Japanese, run(is_japanese)),
            _ => (TokenKind::Punctuation, first.len_utf8()),
        };
        self.at = start + length;
        Some(Token { kind, text: &rest[..length], range: start..self.at })
    }
}

/// The length of the Latin word that `text` starts with.
pub(crate) fn word_length(text: &str) -> usize {
    let inside = |at: usize, c: char| is_latin(c) || (c == '\'' && at > 0 && text[at + 1..].starts_with(is_latin));
    text.char_indices().find(|&(at, c)| !inside(at, c)).map_or(text.len(), |(at, _)| at)
}

/// Whether a folded character is a Latin letter.
pub fn is_latin(c: char) -> bool {
    c.is_ascii_lowercase() || (matches!(c, 'ß'..='ɏ') && c != '÷')
}

/// Whether a folded character is kana or kanji.
pub fn is_japanese(c: char) -> bool {
    matches!(c, 'ぁ'..='ゟ' | 'ー' | '々' | '〇' | '㐀'..='鿿')
}
