//! A document for `verify`, in JSON.

#![no_main]

use earwitness_evidence::{Document, verify};

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = Document::parse(text).map(|document| earwitness_fuzz::check(&verify(&document))).map_err(|it| it.to_string());
});
