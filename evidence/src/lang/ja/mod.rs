//! Japanese.

mod aside;
mod check;
mod context;
mod endings;
mod grammar;
mod speak;
mod stems;
mod surnames;
mod tokens;
pub(crate) mod values;
mod word;
mod words;

pub(super) use grammar::frames;
pub(super) use speak::{question, spoken};
pub(crate) use surnames::surname;
pub(super) use words::STARTS;
