//! Any text for the voice, as far as its phonemes.

#![no_main]

// The module is private to the engines, whose inference this need not build.
#[path = "../../engines/src/english/mod.rs"]
mod english;

use english::{Accent, clauses, phonemes, spoken_form};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let spoken = spoken_form(text);
    assert!(spoken.is_ascii(), "clauses are cut at any byte");
    for clause in clauses(&spoken) {
        phonemes(&clause, [Accent::American, Accent::British][text.len() % 2]);
    }
});
