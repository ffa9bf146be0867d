//! A transcript in any of the forms that `verify` reads.

#![no_main]

use earwitness_evidence::transcript::{Options, parse};
use earwitness_evidence::verify;
use earwitness_fuzz::{TODAY, check};

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = parse(text, &Options::new(TODAY)).map(|document| check(&verify(&document))).map_err(|error| error.to_string());
});
