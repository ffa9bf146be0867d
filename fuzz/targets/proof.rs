//! An expectation and the records that may prove it, as a JSON pair.

#![no_main]

use earwitness_evidence::proof::{Expectation, Observation, prove};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok((expected, records)) = serde_json::from_str::<(Expectation, Vec<Observation>)>(text) {
        let proof = prove(&expected, &records, "2026-09-01T12:00:00Z".parse().unwrap());
        serde_json::to_string(&proof).expect("a proof can be written");
    }
});
