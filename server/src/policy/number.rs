//! Phone numbers, read with libphonenumber's tables.

use phonenumber::country::Id;
use phonenumber::metadata::DATABASE;
use phonenumber::{Metadata, Mode, PhoneNumber, Type};

use super::Forbidden;

const MAX_CHARS: usize = 20;
/// What people put between digits, with the marks that come along when a number is copied from a contact.
const SEPARATORS: &str = "-./()‐‑‒–—―−ー－（）．\u{200b}\u{200e}\u{202a}\u{202c}\u{202d}";
/// No subscriber's number is this short, while every emergency number and short code is.
const SHORT_CODE_DIGITS: usize = 6;

/// A valid subscriber's number.
pub(crate) struct Number {
    pub e164: String,
    /// None for satellite phones and other services that belong to no country.
    pub country: Option<Id>,
    pub is_premium: bool,
}

impl Number {
    /// Reads a number with its country code, or one of `home` as it is written there.
    ///
    /// This compiles patterns on first use, so keep it off the threads that carry audio.
    pub fn parse(text: &str, home: Option<Id>) -> Result<Self, Forbidden> {
        let text = dialled(text).ok_or(Forbidden::NotANumber)?;
        if (1..=SHORT_CODE_DIGITS).contains(&text.trim_start_matches('+').len()) {
            return Err(Forbidden::ShortCode);
        }
        // Given a home, the library strips that country's trunk prefix from foreign numbers too.
        let home = home.filter(|_| !text.starts_with('+'));
        let home_code = home.and_then(|home| DATABASE.by_id(home.as_ref())).map(Metadata::country_code);
        let number = phonenumber::parse(home, text).map_err(|_| Forbidden::NotANumber)?;
        let is_foreign = home_code.is_some_and(|code| code != number.code().value());
        if is_foreign || !number.is_valid() {
            return Err(Forbidden::NotANumber);
        }
        let premium = region(&number).and_then(|region| region.descriptors().get(Type::PremiumRate));
        Ok(Self {
            e164: number.format().mode(Mode::E164).to_string(),
            country: country(&number),
            is_premium: premium.is_some_and(|premium| premium.is_match(&number.national().to_string())),
        })
    }
}

/// The digits and the plus. The library itself would pick a number out of a sentence, and turn letters into digits.
fn dialled(text: &str) -> Option<String> {
    let keys = text.chars().filter(|c| !c.is_whitespace() && !SEPARATORS.contains(*c)).enumerate();
    let ascii = |(place, key): (usize, char)| match key {
        _ if place >= MAX_CHARS => None,
        '+' | '＋' if place == 0 => Some('+'),
        '0'..='9' => Some(key),
        '０'..='９' => char::from_digit(key as u32 - '０' as u32, 10),
        _ => None,
    };
    keys.map(ascii).collect()
}

/// The country of one of our own numbers. It need not be valid: carriers' test numbers are not.
pub(crate) fn country_of(own: &str) -> Option<Id> {
    country(&phonenumber::parse(None, format!("+{}", own.trim_start_matches('+'))).ok()?)
}

fn country(number: &PhoneNumber) -> Option<Id> {
    region(number)?.id().parse().ok()
}

/// The library finds no region for a number that keeps a leading zero, as Italy's do.
fn region(number: &PhoneNumber) -> Option<&'static Metadata> {
    let main = || DATABASE.by_code(&number.code().value())?.into_iter().next();
    number.metadata(&DATABASE).or_else(main)
}
