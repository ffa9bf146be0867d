//! English.

mod check;
mod content_words;
mod fluent;
mod formulas;
mod function_words;
mod grammar;
mod parser;
mod predicate;
mod speak;
mod split;
mod tokens;
pub(crate) mod values;
mod word;

pub(crate) use check::letter_like;
pub(super) use formulas::STARTS;
pub(super) use grammar::frames;
pub(super) use speak::{question, spoken};
