//! Tokens, and the text that they spell.

use std::collections::HashMap;

use serde::Deserialize;

use crate::transformer::Token;

pub(crate) struct Vocabulary {
    /// The token that ends a text.
    pub end: Token,
    tokens: HashMap<Vec<u8>, Token>,
    spellings: Vec<Vec<u8>>,
}

impl Vocabulary {
    /// Reads a `tokenizer.json`. `spell` gives a piece's bytes, or nothing for one that must not be written.
    pub fn parse(json: &[u8], end: Token, spell: impl Fn(Token, &str) -> Vec<u8>) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Tokenizer {
            model: Model,
        }
        #[derive(Deserialize)]
        struct Model {
            vocab: HashMap<String, Token>,
        }

        let pieces = serde_json::from_slice::<Tokenizer>(json).map_err(|error| error.to_string())?.model.vocab;
        let mut spellings = vec![Vec::new(); pieces.len()];
        for (piece, token) in pieces.into_iter().filter(|&(_, token)| token != end) {
            *spellings.get_mut(token).ok_or("its tokens have gaps")? = spell(token, &piece);
        }
        // Where a byte and a piece are spelled alike, the piece comes later, and is the one that the model writes.
        Ok(Self { end, tokens: spellings.iter().cloned().zip(0..).collect(), spellings })
    }

    pub fn spelling(&self, token: Token) -> &[u8] {
        self.spellings.get(token).map_or(&[], Vec::as_slice)
    }

    pub fn text(&self, tokens: &[Token]) -> String {
        let bytes: Vec<u8> = tokens.iter().flat_map(|&token| self.spelling(token)).copied().collect();
        String::from_utf8_lossy(&bytes).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The tokens that the model would most likely write `text` with. Bytes it has no token for are left out.
    pub fn tokens(&self, text: &str) -> Vec<Token> {
        text.split_whitespace().flat_map(|word| self.word_tokens(format!(" {word}").as_bytes())).collect()
    }

    /// Byte-pair encoding. Tokens are numbered in the order that their merges apply.
    fn word_tokens(&self, word: &[u8]) -> Vec<Token> {
        let token = |from: usize, to: usize| self.tokens.get(&word[from..to]).copied();
        let mut cuts: Vec<usize> = (0..=word.len()).collect();
        while let Some((_, cut)) =
            cuts.windows(3).zip(1..).filter_map(|(at, cut)| token(at[0], at[2]).zip(Some(cut))).min()
        {
            cuts.remove(cut);
        }
        cuts.windows(2).filter_map(|at| token(at[0], at[1])).collect()
    }
}
