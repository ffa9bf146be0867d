//! A phone number to dial. One that is accepted must be read the same again from what is stored.

#![no_main]

// The module is private to the server, which this need not build.
#[path = "../../server/src/policy/number.rs"]
#[expect(dead_code, reason = "the server uses the rest")]
mod number;

use number::Number;
use phonenumber::country::Id;

/// Stands in for the server's own, which the module names.
#[derive(Debug)]
enum Forbidden {
    NotANumber,
    ShortCode,
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    number::country_of(text);
    for home in [None, Some(Id::US), Some(Id::GB), Some(Id::JP), Some(Id::IT)] {
        if let Ok(Number { e164, .. }) = Number::parse(text, home) {
            assert_eq!(Number::parse(&e164, home).expect("a stored number can be read").e164, e164);
        }
    }
});
