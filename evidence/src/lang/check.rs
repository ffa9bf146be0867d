//! Questions about a number that may have been misheard, apart from any language.

use crate::value::{Kind, Value};

/// One way of asking. They are listed from the quickest to the surest.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Step {
    /// Asks for the rest of a code that stopped short.
    GoOn,
    /// Asks which of two characters is at this index, in a code of this length.
    Which { at: usize, of: usize, options: [char; 2] },
    /// Asks for this many characters at the start.
    Head(usize),
    /// Asks for this many at the end.
    Tail(usize),
    /// Reads the value back for a yes or a no. `plainly` is for when that has been tried.
    ReadBack { value: Value, plainly: bool },
    /// Asks for it all again, a character at a time.
    Slowly,
    /// Asks for it on the keypad.
    Keypad,
}

/// A step, and what it is about.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Query<'a> {
    pub field: &'a str,
    pub kind: Kind,
    pub step: &'a Step,
    /// The value has letters in it.
    pub lettered: bool,
}

/// `code` in the groups that it is said in: digits in threes and fours, and each letter alone.
pub(super) fn groups(code: &str, singly: bool) -> Vec<&str> {
    let (mut groups, mut rest) = (Vec::new(), code);
    while let Some(first) = rest.chars().next() {
        let length = match rest.bytes().take_while(u8::is_ascii_digit).count() {
            digits if digits == 0 || singly => first.len_utf8(),
            digits @ ..=4 => digits,
            8 => 4,
            _ => 3,
        };
        groups.push(&rest[..length]);
        rest = &rest[length..];
    }
    groups
}

/// The entry of `names` for a digit or a capital: ten digits, then the alphabet.
pub(super) fn name_of(c: char, names: &'static str) -> Option<&'static str> {
    names.split_whitespace().nth(c.to_digit(36)? as usize)
}
